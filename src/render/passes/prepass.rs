//! The depth pre-pass: reversed-Z depth, with each sample's id and normal.

use glam::Vec4;
use wgpu::{LoadOp, TextureFormat, TextureUsages};

use super::{attach, blocked_pixels, compute::Canvas, occlusion};
use crate::{
    gpu::{Recorder, RenderError, TextureShape, Workspace},
    render::{
        Plan,
        draw_list::Span,
        drawing::{Counts, Geometry, Stage, shape_features},
        resident::Batch,
    },
    shader::Features,
};

pub(in crate::render) fn run(recorder: &mut Recorder<'_>, geometry: &mut Geometry<'_>) -> Result<(), RenderError> {
    let plan = geometry.plan;
    let projection = geometry.view_group(recorder, plan.clip_from_view(), Vec4::ZERO);
    if plan.is_computed() {
        let count = blocked_pixels(plan.size()) * plan.samples as usize;
        let samples = recorder.workspace::<u64>(Workspace::Pixels, count)?;
        recorder.offer_zeroed("nearest", &samples, 2 * count);
        recorder.offer("scanned", &samples);
    }
    for (index, wave) in geometry.list.waves.clone().iter().enumerate() {
        if index > 0 {
            if wave.runs.is_empty() {
                continue;
            }
            occlusion::keep_unhidden(recorder, plan, wave.candidates.clone())?;
        }
        if wave.computed {
            let features = |batch: &Batch| features(plan, batch) | plan.msaa();
            geometry.scan(recorder, "pre-pass", wave, Canvas::whole(plan.size()), &features)?;
        } else {
            draw(recorder, geometry, &projection, wave, index == 0);
        }
    }
    if geometry.list.tests_occlusion && plan.has_cel_pass() && !plan.is_computed() {
        geometry.solids.culling.keep_seen(recorder, plan, &geometry.list)?;
    }
    Ok(())
}

fn features(plan: &Plan, batch: &Batch) -> Features {
    shape_features(batch, plan.msaa() | Features::DATA_PASS.when(plan.is_data_pass())) | Features::IDS
}

fn draw(
    recorder: &mut Recorder<'_>,
    geometry: &Geometry<'_>,
    projection: &wgpu::BindGroup,
    wave: &Span,
    is_first: bool,
) {
    let (context, plan) = (recorder.context, geometry.plan);
    // No 32-bit integer format is sure to multisample.
    let format = if plan.has_wide_surfaces() { TextureFormat::Rgba16Uint } else { TextureFormat::Rg16Uint };
    let mut shape = TextureShape::attachment(plan.size(), format, plan.samples);
    if plan.gbuffer().contains(Features::LEVELLESS) {
        (shape.format, shape.usage) = (TextureFormat::R32Uint, shape.usage | TextureUsages::STORAGE_BINDING);
        recorder.offer("nearest_texel", &context.nearest_texel);
    }
    let depth = geometry.depth_target(context);
    let surfaces = context.target("surfaces", shape);
    recorder.offer("depths", &depth);
    recorder.offer("surfaces", &surfaces);
    let stage = Stage {
        module: "prepass",
        features: &|batch| {
            features(plan, batch)
                | (plan.gbuffer() - Features::MSAA)
                | (batch.features & (Features::NORMALS | Features::FLAT))
        },
        groups: 2,
        compare: wgpu::CompareFunction::Greater,
        writes_depth: |_| true,
        culls_faces: true,
        samples: plan.samples,
        targets: [Some(shape.format.into()), None],
    };
    // Depth alone marks the background, so surfaces need no clearing.
    let depth_load = if is_first { LoadOp::Clear(0.0) } else { LoadOp::Load };
    let mut pass =
        recorder.render_pass("pre-pass", &[attach(&surfaces, LoadOp::Load)], Some((&depth, Some(depth_load))));
    pass.set_bind_group(0, projection, &[]);
    geometry.draw(context, &mut pass, &stage, wave, if is_first { Counts::NearFirst } else { Counts::Unhidden });
}
