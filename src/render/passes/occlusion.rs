//! Gathers candidates into instance data, keeping only those that may be seen. See `occlusion.wesl`.

use std::ops::Range;

use glam::UVec2;
use wgpu::{BufferUsages, util::DrawIndexedIndirectArgs};

use super::over_blocks;
use crate::{
    gpu::{Mirror, Recorder, RenderError, Stretchy, gpu_struct},
    render::{Plan, draw_list::DrawList, runs::Candidate},
    shader::{Features, Program},
};

/// One bit for each stored id.
const SEEN_WORDS: usize = (1 << 21) / 32;
const PYRAMID_LEVELS: usize = 3;

gpu_struct! {
    struct Batch {
        first: u32,
        end: u32,
        bits: u32,
    }
}

pub(in crate::render) struct Culling {
    candidates: Mirror<Candidate>,
    indirect_draws: Mirror<DrawIndexedIndirectArgs>,
    /// For the compute rasteriser: one for each run, in their order.
    scanned_draws: Mirror<DrawIndexedIndirectArgs>,
    draw_orders: [Mirror<u32>; 2],
    placements: Stretchy,
}

pub(in crate::render) struct Gathered {
    pub placements: wgpu::Buffer,
    pub indirect_draws: wgpu::Buffer,
}

impl Culling {
    pub fn new() -> Self {
        Self {
            candidates: Mirror::new("pieces in view", BufferUsages::empty()),
            indirect_draws: Mirror::new("draws", BufferUsages::INDIRECT),
            scanned_draws: Mirror::new("draws", BufferUsages::empty()),
            draw_orders: ["draws"; 2].map(|label| Mirror::new(label, BufferUsages::empty())),
            placements: Stretchy::new("pieces in view", BufferUsages::VERTEX),
        }
    }

    /// Sends the candidates, and gathers all that are not tested for occlusion.
    pub fn gather(&mut self, recorder: &mut Recorder<'_>, list: &mut DrawList) -> Result<Gathered, RenderError> {
        let (context, count, solid) = (recorder.context, list.candidates.len(), list.solid());
        // The pre-pass's draws, then the cel pass's.
        let tested = if list.tests_occlusion && !solid.computed { solid.runs } else { 0..0 };
        let draws = list.near_first[tested.clone()].iter().map(|&run| run as usize).chain(tested.clone());
        let mut slots = vec![0; tested.len()];
        list.near_first[tested].iter().zip(0..).for_each(|(&run, slot)| slots[run as usize] = slot);
        recorder.offer("draw_of_run", &self.draw_orders[0].upload(context, slots)?);
        let gathered = Gathered {
            placements: self.placements.reserve::<[u8; 64]>(context, count)?,
            indirect_draws: self.indirect_draws.upload(context, draws.map(|run| list.runs[run].draw).collect())?,
        };
        recorder.offer("candidates", &self.candidates.upload(context, std::mem::take(&mut list.candidates))?);
        recorder.offer("placements", &gathered.placements);
        recorder.offer("placed", &gathered.placements);
        recorder.offer("indirect_draws", &gathered.indirect_draws);
        let scans = solid.computed || list.shadows.iter().any(|(_, span)| span.computed);
        if scans {
            let draws = list.runs.iter().map(|run| run.draw).collect();
            let draws = self.scanned_draws.upload(context, draws)?;
            recorder.offer("draws", &draws);
            recorder.offer("scanned_draws", &draws);
        }

        let program = Program::kernel("gather", "gather", Features::COMPUTED.when(scans));
        if list.tests_occlusion {
            // One set of bits for the pre-pass, and one for the cel pass.
            let words = 2 * bit_words(list) as usize;
            recorder.offer_zeros("survivors", words)?;
            over_candidates(recorder, &program, list.waves[0].candidates.clone(), 0);
            over_candidates(recorder, &program, solid.candidates.end..count as u32, 0);
        } else {
            over_candidates(recorder, &program, 0..count as u32, 0);
        }
        Ok(gathered)
    }

    /// Keeps the solid candidates whose ids the finished pre-pass shows.
    pub fn keep_seen(&mut self, recorder: &mut Recorder<'_>, plan: &Plan, list: &DrawList) -> Result<(), RenderError> {
        let runs = list.solid().runs.len() as u32;
        recorder.offer("draw_of_run", &self.draw_orders[1].upload(recorder.context, (runs..2 * runs).collect())?);
        recorder.offer_zeros("seen", SEEN_WORDS)?;
        recorder.dispatch(
            "cull",
            &Program::kernel("occlusion", "mark_seen", plan.gbuffer()),
            over_blocks(plan, UVec2::splat(4)),
        );
        filter(recorder, plan, "test_seen", list.solid().candidates, bit_words(list));
        Ok(())
    }
}

/// Keeps those of a wave that the depth so far does not hide.
pub(super) fn keep_unhidden(recorder: &mut Recorder<'_>, plan: &Plan, wave: Range<u32>) -> Result<(), RenderError> {
    let words = PYRAMID_LEVELS * (plan.size() / 4 + 1).element_product() as usize;
    recorder.offer_zeros("pyramid", words)?;
    recorder.dispatch(
        "cull",
        &Program::kernel("occlusion", "reduce", plan.gbuffer()),
        over_blocks(plan, UVec2::splat(4)),
    );
    filter(recorder, plan, "test_depth", wave, 0);
    Ok(())
}

/// The words of the pre-pass's bits, after which the cel pass's begin.
fn bit_words(list: &DrawList) -> u32 {
    list.solid().candidates.end / 32 + 1
}

fn filter(recorder: &mut Recorder<'_>, plan: &Plan, test: &'static str, candidates: Range<u32>, bits: u32) {
    over_candidates(recorder, &Program::kernel("occlusion", test, Features::empty()), candidates.clone(), bits);
    let features = Features::FILTERED | Features::COMPUTED.when(plan.is_computed());
    over_candidates(recorder, &Program::kernel("gather", "gather", features), candidates, bits);
}

fn over_candidates(recorder: &mut Recorder<'_>, program: &Program, candidates: Range<u32>, bits: u32) {
    const PER_DISPATCH: u32 = 64 * 65_535;
    for first in candidates.clone().step_by(PER_DISPATCH as usize) {
        let end = candidates.end.min(first + PER_DISPATCH);
        recorder.offer_uniform("batch", &Batch { first, end, bits });
        recorder.dispatch("cull", program, UVec2::new((end - first).div_ceil(64), 1));
    }
}
