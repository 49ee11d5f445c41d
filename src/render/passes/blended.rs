//! See-through surfaces, back to front, into a layer that goes over the lines.

use glam::{UVec2, Vec4};
use wgpu::{BlendState, ColorTargetState, TextureFormat};

use super::{CLEAR, ColorLayer, cel::lit_features};
use crate::{
    Region,
    gpu::{Raster, Recorder},
    render::{
        Plan,
        drawing::{Counts, DEPTH_FORMAT, Geometry, Stage},
        lights::Lit,
    },
    shader::{Features, Program},
};

const FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// `layers` says what the edge pass drew.
pub(in crate::render) fn run(
    recorder: &mut Recorder<'_>,
    geometry: &Geometry<'_>,
    lit: &Lit,
    layers: Features,
) -> Features {
    let Some(used) = geometry.list.blended_region else { return Features::empty() };
    let depth = &geometry.depth_target(recorder.context);
    if geometry.plan.is_computed() {
        store_depth(recorder, geometry.plan, used, depth);
    }
    let layer = ColorLayer::new(recorder.context, geometry.plan, ["blended", "blended samples"], FORMAT);
    recorder.offer("blended", &layer.resolved);
    let stage = Stage {
        module: "cel",
        features: &|batch| lit_features(geometry, batch, lit) | (layers & (Features::LINES | Features::FLOOD)),
        groups: 4,
        // Strictly, so that a surface's solid core is not drawn again.
        compare: wgpu::CompareFunction::Greater,
        writes_depth: |batch| batch.writes_depth,
        culls_faces: true,
        samples: geometry.plan.samples,
        targets: [
            Some(ColorTargetState { blend: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..FORMAT.into() }),
            None,
        ],
    };
    let projection = geometry.view_group(recorder, geometry.plan.clip_from_view(), Vec4::ZERO);
    let lighting = lit.bind_group(recorder, &geometry.resident.layouts);
    let mut pass = recorder.render_pass("blended", &[layer.attachment(CLEAR)], Some((depth, Some(wgpu::LoadOp::Load))));
    pass.set_bind_group(0, &projection, &[]);
    pass.set_bind_group(3, &lighting, &[]);
    geometry.draw(recorder.context, &mut pass, &stage, &geometry.list.blended, Counts::All);
    Features::BLEND_LAYER
}

/// Copies the compute rasteriser's depths into part of an attachment.
fn store_depth(recorder: &mut Recorder<'_>, plan: &Plan, used: Region, depth: &wgpu::TextureView) {
    let program = Program::raster("store_depth", plan.gbuffer());
    let raster = Raster { samples: plan.samples, ..Raster::flat(program, None, Some(DEPTH_FORMAT)) };
    let mut pass = recorder.flat_pass("blended", &raster, &[], Some(depth));
    // Points and lines reach a little outside their boxes.
    let (first, end) = (used.origin.saturating_sub(UVec2::ONE), plan.size().min(used.end() + 1));
    pass.set_scissor_rect(first.x, first.y, end.x - first.x, end.y - first.y);
    pass.draw(0..3, 0..1);
}
