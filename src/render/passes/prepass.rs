//! The depth pre-pass: reversed-Z depth, with each sample's id and normal.

use glam::Vec4;
use wgpu::{LoadOp, TextureFormat};

use super::attach;
use crate::{
    gpu::{Recorder, RenderError, TextureShape},
    render::drawing::{Counts, DEPTH_FORMAT, Geometry, Stage, shape_features},
    shader::Features,
};

/// Gives the depth target.
pub(in crate::render) fn run(
    recorder: &mut Recorder<'_>,
    geometry: &mut Geometry<'_>,
) -> Result<wgpu::TextureView, RenderError> {
    let (context, plan) = (recorder.context, geometry.plan);
    // No 32-bit integer format is sure to multisample.
    let format = if plan.has_wide_surfaces() { TextureFormat::Rgba16Uint } else { TextureFormat::Rg16Uint };
    let depth = context.target("depth", TextureShape::attachment(plan.size(), DEPTH_FORMAT, plan.samples));
    let surfaces = context.target("surfaces", TextureShape::attachment(plan.size(), format, plan.samples));
    recorder.offer("depths", &depth);
    recorder.offer("surfaces", &surfaces);

    let sampling = plan.msaa() | Features::DATA_PASS.when(plan.is_data_pass());
    let stage = Stage {
        module: "prepass",
        features: &|batch| {
            shape_features(batch, sampling)
                | Features::IDS
                | (plan.gbuffer() - Features::MSAA)
                | (batch.features & (Features::NORMALS | Features::FLAT))
        },
        groups: 2,
        compare: wgpu::CompareFunction::Greater,
        writes_depth: |_| true,
        culls_faces: true,
        samples: plan.samples,
        targets: [Some(format.into()), None],
    };
    let projection = geometry.view_group(recorder, plan.clip_from_view(), Vec4::ZERO);
    for (index, wave) in
        geometry.list.waves.clone().iter().enumerate().filter(|(index, wave)| *index == 0 || !wave.runs.is_empty())
    {
        if index > 0 {
            geometry.culling.keep_unhidden(recorder, plan, wave.candidates.clone())?;
        }
        // Depth alone marks the background, so surfaces need no clearing.
        let depth_load = if index == 0 { LoadOp::Clear(0.0) } else { LoadOp::Load };
        let mut pass =
            recorder.render_pass("pre-pass", &[attach(&surfaces, LoadOp::Load)], Some((&depth, Some(depth_load))));
        pass.set_bind_group(0, &projection, &[]);
        geometry.draw(context, &mut pass, &stage, wave, if index > 0 { Counts::Unhidden } else { Counts::NearFirst });
    }
    if geometry.list.tests_occlusion && plan.has_cel_pass() {
        geometry.gathered.sifted =
            Some(geometry.culling.keep_seen(recorder, geometry.resident, plan, &geometry.list)?);
    }
    Ok(depth)
}
