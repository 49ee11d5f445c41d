//! Decides which of a frame's passes the compute rasteriser draws.

use super::shade::{bins_of, target_size};
use crate::{
    asset::Topology,
    gpu::Context,
    render::{
        Plan, Rasterizer,
        draw_list::{DrawList, Span},
        passes::blocked_pixels,
        resident::Resident,
    },
};

/// What costs the compute rasteriser more than hardware, in the triangles whose saving pays for it: a
/// sample of the target, a sample that a triangle covers, and a dispatch, of which each material needs one.
const TARGET_SAMPLE_COST: f32 = 0.25;
const COVERED_SAMPLE_COST: f32 = 0.1;
const DISPATCH_COST: f32 = 10_000.0;
/// Where hardware is weak, a sample of the target is a saving too.
const WEAK_SAMPLE_COST: f32 = -0.5;
/// A fragment's x and y have 15 bits each.
const LONGEST_SIDE: u32 = 1 << 15;

pub(in crate::render) fn choose(context: &Context, resident: &Resident, plan: &mut Plan, list: &mut DrawList) {
    if plan.rasterizer == Rasterizer::Hardware || !context.has_wide_atomics {
        return;
    }
    let forced = plan.rasterizer == Rasterizer::Compute;
    let pays = |span: &Span, samples: u64, per_pixel: u32, dispatches: usize| {
        let runs = &list.runs[span.runs.clone()];
        let for_samples = if context.rasterizes_weakly {
            WEAK_SAMPLE_COST * samples as f32
        } else {
            let cost =
                TARGET_SAMPLE_COST * samples as f32 + COVERED_SAMPLE_COST * span.covered_pixels * per_pixel as f32;
            // A GPU's hardware makes light work of MSAA; a software rasteriser's does not.
            if context.is_cpu { cost / per_pixel as f32 } else { cost }
        };
        runs.iter().all(|run| resident.batches[run.batch as usize].piece.shape.topology == Topology::Triangles)
            && (forced || span.triangles as f32 > for_samples + DISPATCH_COST * dispatches as f32)
    };

    let (solid, size, bins) = (list.solid(), target_size(plan), bins_of(list).len());
    let samples = blocked_pixels(plan.size()) as u64 * u64::from(plan.samples);
    let most_indices = list.runs[solid.runs.clone()].iter().map(|run| run.draw.index_count).max();
    let triangle_bits = (most_indices.unwrap_or(0) / 3).next_power_of_two().ilog2();
    let fits = 8 * samples <= context.largest_storage()
        && size.max_element() <= context.limits.max_texture_dimension_2d.min(LONGEST_SIDE)
        && u64::from(solid.candidates.end) << triangle_bits < u64::from(u32::MAX)
        && bins > 0;
    // Depth that blended surfaces write would not reach the compute rasteriser's targets.
    let blends_depth =
        list.runs[list.blended.runs.clone()].iter().any(|run| resident.batches[run.batch as usize].writes_depth);
    let view_pays = fits && !blends_depth && pays(&solid, samples, plan.samples, bins);

    // The maps share one texture, so all go the same way.
    let maps = list.shadows.first().is_some_and(|(view, first)| {
        let texels = blocked_pixels(view.casters.size) as u64;
        let all = list.shadows[1..].iter().fold(first.clone(), |all, (_, span)| all.through(span));
        4 * texels <= context.largest_storage()
            && pays(&all, texels * list.shadows.len() as u64, 1, 2 * list.depth_groups(&all).count())
    });
    list.shadows.iter_mut().for_each(|(_, span)| span.computed = maps);
    list.waves.iter_mut().for_each(|span| span.computed = view_pays);
    plan.triangle_bits = view_pays.then_some(triangle_bits);
}
