//! Culls a crowd's triangles one by one for the cel pass. A figure has one box, so culling whole
//! pieces draws all of it if only its head shows. See `sift.wesl`.

use std::ops::Range;

use glam::{Mat4, UVec2};
use wgpu::{BufferUsages, util::DrawIndexedIndirectArgs};

use super::occlusion::{bit_words, offer_batch};
use crate::{
    gpu::{Mirror, Recorder, RenderError, Stretchy, gpu_struct},
    render::{Plan, draw_list::DrawList, drawing::draw_of, resident::Resident},
    shader::Program,
};

/// What one workgroup can take: 32 triangles for each thread.
const SIEVE_TRIANGLES: u32 = 2048;
const SIEVES_PER_DISPATCH: usize = 65_535;

gpu_struct! {
    struct Sieve {
        candidate: u32,
        first_index: u32,
        triangles: u32,
        base_vertex: u32,
        rows: u32,
        first_kept: u32,
        facing: f32,
    }
}

pub(in crate::render) struct Sifting {
    sieves: Mirror<Sieve>,
    draws: Stretchy,
    indices: Stretchy,
}

/// The index lists of a frame's sifted runs.
pub(in crate::render) struct Sifted {
    pub draws: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    /// For each solid run and one more, the draws before it.
    starts: Vec<u32>,
}

impl Sifted {
    pub fn draws_of(&self, runs: Range<usize>) -> Range<u32> {
        self.starts[runs.start]..self.starts[runs.end]
    }
}

impl Sifting {
    pub fn new() -> Self {
        Self {
            sieves: Mirror::new("sieves", BufferUsages::empty()),
            draws: Stretchy::new("sieves", BufferUsages::INDIRECT),
            indices: Stretchy::new("sifted triangles", BufferUsages::INDEX),
        }
    }

    /// It follows the test of which candidates the pre-pass shows.
    pub fn run(
        &mut self,
        recorder: &mut Recorder<'_>,
        resident: &Resident,
        plan: &Plan,
        list: &DrawList,
    ) -> Result<Sifted, RenderError> {
        let (mut sieves, mut starts, mut first_kept) = (Vec::new(), vec![0], 0);
        let mut dispatches: Vec<([&wgpu::Buffer; 2], Range<u32>)> = Vec::new();
        for run in &list.runs[list.solid().runs] {
            let (batch, draw, first_sieve) =
                (&resident.batches[run.batch as usize], draw_of(resident, run), sieves.len() as u32);
            let triangles = if run.sifted { draw.index_count / 3 } else { 0 };
            let share = triangles.div_ceil(triangles.div_ceil(SIEVE_TRIANGLES).max(1)).max(1);
            sieves.extend((0..triangles).step_by(share as usize).map(|first| Sieve {
                candidate: run.first,
                first_index: draw.first_index + 3 * first,
                triangles: share.min(triangles - first),
                base_vertex: draw.base_vertex as u32,
                rows: batch.piece.shape.rows,
                first_kept: first_kept + first,
                facing: f32::from(!batch.double_sided) * if run.mirrored { -1.0 } else { 1.0 },
            }));
            first_kept += triangles;
            starts.push(sieves.len() as u32);
            let pages = [&batch.vertices.buffer, &batch.piece.slice.page.buffer];
            match dispatches.last_mut() {
                _ if !run.sifted => {}
                Some((same, range)) if *same == pages && sieves.len() - range.start as usize <= SIEVES_PER_DISPATCH => {
                    range.end = sieves.len() as u32
                }
                _ => dispatches.push((pages, first_sieve..sieves.len() as u32)),
            }
        }
        let (context, half) = (recorder.context, plan.size().as_vec2() / 2.0);
        let draws = self.draws.reserve::<DrawIndexedIndirectArgs>(context, sieves.len())?;
        let indices = self.indices.reserve::<[u32; 3]>(context, first_kept as usize)?;
        let pixel_from_clip =
            Mat4::from_translation(half.extend(0.0)) * Mat4::from_scale(half.with_y(-half.y).extend(1.0));
        recorder.offer_uniform("screen", &(pixel_from_clip * plan.clip_from_view()));
        recorder.offer("sieves", &self.sieves.upload(context, sieves)?);
        recorder.offer("sifted_draws", &draws);
        recorder.offer("kept_indices", &indices);
        for ([vertices, indices], sieves) in dispatches {
            recorder.offer("vertex_page", vertices);
            recorder.offer("index_page", indices);
            offer_batch(recorder, sieves.clone(), bit_words(list));
            recorder.dispatch(
                "cull",
                &Program::kernel("sift", "sift", plan.msaa()),
                UVec2::new(sieves.len() as u32, 1),
            );
        }
        Ok(Sifted { draws, indices, starts })
    }
}
