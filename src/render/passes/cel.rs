//! The cel pass: forward shading on the pre-pass's depth, which also gives each surface's ink.

use glam::Vec4;
use wgpu::{CompareFunction, LoadOp, TextureFormat};

use super::{CLEAR, ColorLayer, attach, ground::Ground, in_place::InPlace};
use crate::{
    gpu::{Recorder, RenderError, TextureShape},
    render::{
        Pass,
        drawing::{Counts, Geometry, Stage},
        lights::Lit,
        resident::Batch,
    },
    shader::Features,
};

const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const INK_FORMAT: TextureFormat = TextureFormat::R16Uint;

/// The features that shade a batch under a frame's lighting.
pub(super) fn lit_features(geometry: &Geometry<'_>, batch: &Batch, lit: &Lit) -> Features {
    let receives = geometry.resident.looks[batch.look].style.shadow.receive;
    let centroid = Features::CENTROID_UV.when(geometry.plan.samples > 1 && batch.features.contains(Features::BASE_MAP));
    (batch.features - Features::CUT_OUT) | (lit.features - Features::SHADOWS.when(!receives)) | centroid
}

/// The features that give a batch's colour in the frame's pass.
fn features(geometry: &Geometry<'_>, batch: &Batch, lit: &Lit, with_ink: bool) -> Features {
    let all = lit_features(geometry, batch, lit);
    let base =
        Features::BASE_MAP | Features::COLORS | Features::MORE_UVS | Features::UV_TRANSFORM | Features::CENTROID_UV;
    Features::INK.when(with_ink)
        | match geometry.plan.pass {
            Pass::Final | Pass::Cel => all,
            Pass::Albedo => (all & base) | Features::UNLIT | Features::ALBEDO,
            Pass::Edges => (all & (base | Features::HULL)) | Features::UNLIT | Features::HULL_MASK,
            _ => Features::UNLIT,
        }
}

pub(in crate::render) fn run(
    recorder: &mut Recorder<'_>,
    geometry: &mut Geometry<'_>,
    lit: &Lit,
    ground: Option<&Ground>,
    in_place: Option<&InPlace<'_>>,
    with_ink: bool,
) -> Result<Features, RenderError> {
    let (plan, lighting) = (geometry.plan, lit.bind_group(recorder, &geometry.resident.layouts));
    let mut layers = Features::empty();
    if plan.is_computed() {
        // This also finds the normals, which a pass with no colour still needs.
        let shading: Vec<Features> =
            geometry.resident.batches.iter().map(|batch| features(geometry, batch, lit, with_ink)).collect();
        let drawn = (geometry.resident, &geometry.list);
        *geometry.draw_calls.get_mut() += geometry.solids.shader.shade(recorder, drawn, plan, &lighting, &shading)?;
        layers |= Features::PAINTED.when(plan.has_cel_pass());
    }
    if ground.is_some() || (plan.has_cel_pass() && !plan.is_computed()) {
        layers |= draw(recorder, geometry, (lit, &lighting), ground, in_place, with_ink && !plan.is_computed());
    }
    Ok(layers)
}

/// The hardware's share: the ground shadow, and the surfaces unless they were computed.
fn draw(
    recorder: &mut Recorder<'_>,
    geometry: &Geometry<'_>,
    (lit, lighting): (&Lit, &wgpu::BindGroup),
    ground: Option<&Ground>,
    in_place: Option<&InPlace<'_>>,
    with_ink: bool,
) -> Features {
    let (context, plan) = (recorder.context, geometry.plan);
    let format = in_place.map_or(FORMAT, |in_place| in_place.target.format);
    let color = match in_place {
        Some(in_place) => ColorLayer::ending_in(in_place.target.view.clone(), context, plan, "shaded samples", format),
        None => ColorLayer::new(context, plan, ["shaded", "shaded samples"], format),
    };
    let inks =
        with_ink.then(|| context.target("inks", TextureShape::attachment(plan.size(), INK_FORMAT, plan.samples)));
    recorder.offer("shaded", &color.resolved);
    inks.iter().for_each(|inks| recorder.offer("inks", inks));

    let stage = Stage {
        module: "cel",
        features: &|batch| features(geometry, batch, lit, with_ink),
        groups: 4,
        // The pre-pass has cut out what is to be cut, so this pass never discards.
        compare: CompareFunction::Equal,
        writes_depth: |_| false,
        culls_faces: true,
        samples: plan.samples,
        targets: [Some(format.into()), with_ink.then(|| INK_FORMAT.into())],
    };
    let flat = ground.map(|ground| geometry.view_group(recorder, ground.clip_from_view, ground.color));
    let projection = geometry.view_group(recorder, plan.clip_from_view(), Vec4::ZERO);
    // Depth tells where a surface was drawn, so only a resolve or a ground shadow needs a clear.
    // For a software rasteriser, clearing is cheaper than looking.
    let clears = plan.samples > 1 || ground.is_some() || context.is_cpu;
    let load =
        in_place.map_or(if clears { CLEAR } else { LoadOp::Load }, |in_place| LoadOp::Clear(in_place.background));
    let attachments: Vec<_> =
        [color.attachment(load)].into_iter().chain(inks.iter().map(|inks| attach(inks, LoadOp::Load))).collect();
    let mut pass = recorder.render_pass("cel", &attachments, Some((&geometry.depth_target(context), None)));
    if let Some(flat) = &flat {
        pass.set_bind_group(0, flat, &[]);
        Ground::draw(context, &mut pass, geometry, &stage);
    }
    if !plan.is_computed() {
        let counts = if geometry.list.tests_occlusion { Counts::Seen } else { Counts::All };
        pass.set_bind_group(0, &projection, &[]);
        pass.set_bind_group(3, lighting, &[]);
        geometry.draw(context, &mut pass, &stage, &geometry.list.solid(), counts);
    }
    Features::SHADED | Features::UNCLEARED.when(!clears)
}
