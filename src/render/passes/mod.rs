//! One file for each step of the frame.

pub mod blended;
pub mod cel;
pub mod compose;
pub mod compute;
pub mod deform;
pub mod edges;
pub mod ground;
pub mod occlusion;
pub mod prepass;
pub mod shadow;

use glam::UVec2;

use super::{lights::LightBuffers, overlay::OverlayPass};
use crate::gpu::Context;

/// What the passes keep between frames.
pub(super) struct Passes {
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

/// The workgroups for a kernel whose threads each take a block of pixels. A group is a row of 64
/// blocks, which a software rasteriser reads faster than a square.
fn over_blocks(plan: &super::Plan, block: UVec2) -> UVec2 {
    let group = block * UVec2::new(64, 1);
    (plan.size() + group - 1) / group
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
    fn new(context: &Context, plan: &super::Plan, names: [&'static str; 2], format: wgpu::TextureFormat) -> Self {
        let target = |name: &'static str, samples: u32| {
            context.target(name, crate::gpu::TextureShape::attachment(plan.size(), format, samples))
        };
        Self { resolved: target(names[0], 1), multisampled: (plan.samples > 1).then(|| target(names[1], plan.samples)) }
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
