//! Groups the items in view into runs, each of which one instanced draw serves.

use wgpu::util::DrawIndexedIndirectArgs;

use super::{cull::Seen, resident::Resident};
use crate::gpu::gpu_struct;

/// Bounds the counting that finds a survivor's slot.
const LONGEST_RUN: u32 = 256;

gpu_struct! {
    pub(super) struct Candidate {
        id: u32,
        run_start: u32,
        run_and_end: u32,
        depth: f32,
        corners: [u16; 4],
    }
}

#[derive(Clone, Copy)]
pub(super) struct Run {
    pub batch: u32,
    pub level: u8,
    pub mirrored: bool,
    /// Of its first candidate's far end, so that floors and rooms come after what stands in them.
    pub far_depth: f32,
    /// Its instances are its candidates.
    pub draw: DrawIndexedIndirectArgs,
    /// The same for runs that need no change of state between them: in passes that shade, and in those that draw depth.
    pub state: u32,
    pub depth_state: u32,
    pub depth_order: u32,
}

impl Run {
    fn starting_with(
        resident: &Resident,
        &Seen { item, level, mirrored, far_depth, .. }: &Seen,
        first_instance: u32,
    ) -> Self {
        let batch = &resident.batches[item.batch as usize];
        let indices = batch.piece.shape.levels[usize::from(level)];
        let draw = DrawIndexedIndirectArgs {
            index_count: indices.index_count,
            instance_count: 0,
            first_index: 8 * batch.piece.slice.rows.start + indices.first_index,
            base_vertex: batch.base_vertex,
            first_instance,
        };
        let [state, depth_state, depth_order] =
            [batch.state, batch.depth_state, batch.depth_order].map(|state| 2 * state + u32::from(mirrored));
        Self { batch: item.batch, level, mirrored, far_depth, draw, state, depth_state, depth_order }
    }
}

/// The runs of one task's items.
#[derive(Default)]
pub(super) struct Runs {
    pub runs: Vec<Run>,
    pub candidates: Vec<Candidate>,
    pub triangles: u64,
    /// About how many pixels they cover, with overdraw.
    pub covered_pixels: f32,
}

impl Runs {
    /// Keeps the items' order.
    pub fn in_order<'a>(resident: &Resident, seen: impl Iterator<Item = &'a Seen>) -> Self {
        let mut made = Self::default();
        made.candidates.reserve(seen.size_hint().0);
        for seen @ &Seen { item, level, mirrored, triangles, layers, depth, corners, .. } in seen {
            let first = made.candidates.len() as u32;
            let joins = |run: &&mut Run| {
                (run.batch, run.level, run.mirrored) == (item.batch, level, mirrored)
                    && run.draw.instance_count < LONGEST_RUN
            };
            let run = match made.runs.last_mut().filter(joins) {
                Some(run) => run,
                None => made.runs.push_mut(Run::starting_with(resident, seen, first)),
            };
            run.draw.instance_count += 1;
            let (run_start, run_and_end) = (run.draw.first_instance, 2 * (made.runs.len() as u32 - 1));
            made.candidates.push(Candidate { id: item.id, run_start, run_and_end, depth, corners });
            let [left, top, right, bottom] = corners.map(f32::from);
            made.covered_pixels += (right - left + 1.0) * (bottom - top + 1.0) * layers;
            made.triangles += u64::from(triangles);
        }
        made.runs.iter().for_each(|run| {
            made.candidates[(run.draw.first_instance + run.draw.instance_count) as usize - 1].run_and_end |= 1
        });
        made
    }

    /// The fewest runs for each of `N` groups, of items that are in the order of their batches.
    pub fn grouped<const N: usize>(resident: &Resident, seen: &[Seen], group_of: impl Fn(&Seen) -> usize) -> [Self; N] {
        let mut keys = [const { Vec::new() }; N];
        for (seen, at) in seen.iter().zip(0_u64..) {
            let run = u64::from(seen.item.batch) << 8 | u64::from(seen.mirrored) << 7 | u64::from(seen.level);
            keys[group_of(seen)].push(run << 24 | at);
        }
        keys.map(|mut keys| {
            keys.chunk_by_mut(|a, b| a >> 32 == b >> 32).for_each(<[u64]>::sort_unstable);
            Self::in_order(resident, keys.iter().map(|key| &seen[*key as usize & 0xff_ffff]))
        })
    }
}
