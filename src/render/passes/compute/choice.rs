//! Decides which of a frame's passes the compute rasteriser draws.

use super::shade::{bins_of, target_size};
use crate::{
    asset::Topology,
    gpu::Context,
    render::{
        Plan, Rasterizer,
        draw_list::{DrawList, Span},
        drawing::draw_of,
        resident::Resident,
    },
};

/// A sample costs the compute rasteriser more than hardware, by about what it saves on so many triangles.
const SAMPLE_TRIANGLES: f64 = 0.5;
/// Likewise for a dispatch, of which each material needs one.
const DISPATCH_TRIANGLES: f64 = 10_000.0;
/// One thread lays the bins out.
const MOST_BINS: usize = 4096;
/// A fragment's x and y have 15 bits each.
const LONGEST_SIDE: u32 = 1 << 15;

pub(in crate::render) fn choose(context: &Context, resident: &Resident, plan: &mut Plan, list: &mut DrawList) {
    if plan.rasterizer == Rasterizer::Hardware || !context.has_wide_atomics {
        return;
    }
    let forced = plan.rasterizer == Rasterizer::Compute;
    let pays = |span: &Span, samples: u64, dispatches: usize| {
        let runs = &list.runs[span.runs.clone()];
        let draws = runs.iter().map(|run| draw_of(resident, run));
        let triangles: f64 = draws.map(|draw| f64::from(draw.index_count / 3) * f64::from(draw.instance_count)).sum();
        let for_samples = samples as f64 * if context.rasterizes_weakly { -SAMPLE_TRIANGLES } else { SAMPLE_TRIANGLES };
        runs.iter().all(|run| resident.batches[run.batch as usize].piece.shape.topology == Topology::Triangles)
            && (forced || (plan.optimize && triangles > for_samples + DISPATCH_TRIANGLES * dispatches as f64))
    };

    let (solid, size, bins) = (list.solid(), target_size(plan), bins_of(resident, list).len());
    let samples = size.as_u64vec2().element_product();
    let most_indices = list.runs[solid.runs.clone()].iter().map(|run| draw_of(resident, run).index_count).max();
    let triangle_bits = (most_indices.unwrap_or(0) / 3).next_power_of_two().ilog2();
    let fits = 8 * samples <= context.largest_storage()
        && size.max_element() <= context.limits.max_texture_dimension_2d.min(LONGEST_SIDE)
        && u64::from(solid.candidates.end) << triangle_bits < u64::from(u32::MAX)
        && (1..=MOST_BINS).contains(&bins);
    let view_pays = fits && pays(&solid, samples, bins);

    // The maps share one texture, so all go the same way.
    let maps = list.shadows.first().zip(list.shadows.last()).is_some_and(|((view, first), (_, last))| {
        let texels = view.casters.size.as_u64vec2().element_product();
        let all = Span { runs: first.runs.start..last.runs.end, ..Span::default() };
        let states = list.near_first[all.runs.clone()]
            .chunk_by(|&a, &b| list.depth_state(resident, a) == list.depth_state(resident, b));
        4 * texels <= context.largest_storage() && pays(&all, texels * list.shadows.len() as u64, 2 * states.count())
    });
    list.shadows.iter_mut().for_each(|(_, span)| span.computed = maps);
    list.waves.iter_mut().for_each(|span| span.computed = view_pays);
    plan.triangle_bits = view_pays.then_some(triangle_bits);
}
