//! The compute rasteriser: the shadow maps, pre-pass and cel pass as kernels, for frames whose
//! triangles are small. Hardware sets up each triangle twice and shades it in whole blocks of
//! pixels; these draw it once, and shade only the samples that show. See `shaders/compute/`.

pub mod choice;
pub mod scan;
pub mod shade;

use glam::{UVec2, Vec2};

use crate::{
    Region,
    gpu::{Recorder, gpu_struct},
    render::resident::Batch,
    shader::Features,
};

gpu_struct! {
    struct Setup {
        size: Vec2,
        low: Vec2,
        high: Vec2,
        first: u32,
        rows: u32,
        winding: f32,
        sides: f32,
    }
}

/// A target's size, and the part of it that may be drawn.
#[derive(Clone, Copy)]
pub(in crate::render) struct Canvas {
    pub size: UVec2,
    pub used: Region,
    pub culls_faces: bool,
}

impl Canvas {
    pub fn whole(size: UVec2) -> Self {
        Self { size, used: Region::whole(size), culls_faces: true }
    }

    /// Offers what `triangles.wesl` needs to draw batches of one state.
    fn offer(&self, recorder: &mut Recorder<'_>, batch: &Batch, mirrored: bool, first: u32) {
        let shown_side = if batch.features.contains(Features::HULL) { -1.0 } else { f32::from(!batch.double_sided) };
        let setup = Setup {
            size: self.size.as_vec2(),
            low: self.used.origin.as_vec2(),
            high: self.used.end().as_vec2(),
            first,
            rows: batch.piece.shape.rows,
            winding: if mirrored { -1.0 } else { 1.0 },
            sides: if self.culls_faces { shown_side } else { 0.0 },
        };
        recorder.offer_uniform("setup", &setup);
        recorder.offer("vertex_page", &batch.vertices.buffer);
        recorder.offer("index_page", &batch.piece.slice.page.buffer);
    }
}
