//! One file for each step of the frame.

pub mod blended;
pub mod cel;
pub mod compose;
pub mod compute;
pub mod deform;
pub mod edges;
mod flood;
pub mod ground;
pub mod in_place;
pub mod occlusion;
pub mod prepass;
pub mod shadow;
pub mod upload;

use glam::UVec2;
use wgpu::TextureFormat;

use super::{Plan, lights::LightBuffers, overlay::OverlayPass};
use crate::gpu::{Context, TextureShape};

/// What the passes keep between frames.
pub(super) struct Passes {
    pub upload: upload::Upload,
    pub deform: deform::Deform,
    pub solids: Solids,
    pub lighting: LightBuffers,
    pub edges: edges::Edges,
    pub overlay: OverlayPass,
}

/// What the passes that draw solid triangles keep.
pub(super) struct Solids {
    pub culling: occlusion::Culling,
    pub scanner: compute::scan::Scanner,
    pub shader: compute::shade::Shader,
}

impl Passes {
    pub fn new(context: &Context) -> Self {
        Self {
            upload: upload::Upload::new(),
            deform: deform::Deform::new(),
            solids: Solids {
                culling: occlusion::Culling::new(),
                scanner: compute::scan::Scanner::new(),
                shader: compute::shade::Shader::new(),
            },
            lighting: LightBuffers::new(context),
            edges: edges::Edges::new(),
            overlay: OverlayPass::new(context),
        }
    }
}

/// The workgroups for a kernel whose threads each take a block of pixels. See `block_corner`.
fn over_blocks(plan: &Plan, block: UVec2) -> UVec2 {
    let group = block * 8;
    (plan.size() + group - 1) / group
}

/// The length of a buffer that `blocked_index` indexes.
fn blocked_pixels(size: UVec2) -> usize {
    size.map(|side| side.next_multiple_of(4)).as_usizevec2().element_product()
}

const CLEAR: wgpu::LoadOp<wgpu::Color> = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);

fn attach(view: &wgpu::TextureView, load: wgpu::LoadOp<wgpu::Color>) -> wgpu::RenderPassColorAttachment<'_> {
    wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
    }
}

/// A colour layer that ends with one sample a pixel.
struct ColorLayer {
    resolved: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
}

impl ColorLayer {
    fn new(context: &Context, plan: &Plan, [name, samples_name]: [&'static str; 2], format: TextureFormat) -> Self {
        let resolved = context.target(name, TextureShape::attachment(plan.size(), format, 1));
        Self::ending_in(resolved, context, plan, samples_name, format)
    }

    fn ending_in(
        resolved: wgpu::TextureView,
        context: &Context,
        plan: &Plan,
        samples_name: &'static str,
        format: TextureFormat,
    ) -> Self {
        let samples = || context.target(samples_name, TextureShape::attachment(plan.size(), format, plan.samples));
        Self { resolved, multisampled: (plan.samples > 1).then(samples) }
    }

    fn attachment(&self, load: wgpu::LoadOp<wgpu::Color>) -> wgpu::RenderPassColorAttachment<'_> {
        match &self.multisampled {
            Some(view) => wgpu::RenderPassColorAttachment {
                resolve_target: Some(&self.resolved),
                ops: wgpu::Operations { load, store: wgpu::StoreOp::Discard },
                ..attach(view, load)
            },
            None => attach(&self.resolved, load),
        }
    }
}

/// The columns and rows of the tiles that `strokes.wesl` describes.
fn ink_tiles(plan: &Plan) -> UVec2 {
    const SIDE: u32 = 16;
    (plan.size() + (SIDE - 1)) / SIDE
}
