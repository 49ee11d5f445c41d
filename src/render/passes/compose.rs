//! Writes the caller's target.

use glam::{IVec2, Vec2, Vec3, Vec4};
use wgpu::{BlendState, ColorTargetState, LoadOp, TextureFormat};

use super::attach;
use crate::{
    Scene,
    gpu::{Raster, Recorder, gpu_struct},
    render::{Alpha, Pass, Plan, Target, resident::Resident},
    shader::{Features, Program},
};

gpu_struct! {
    struct Composition {
        background: Vec4,
        tile_origin: IVec2,
        grey_range: Vec2,
        enlargement: u32,
        _padding: [u32; 3],
    }
}

/// What is read straight from the pre-pass.
pub(in crate::render) fn data_layer(plan: &Plan, target: &Target<'_>) -> Features {
    Features::WRITE_DEPTH.when(target.depth.is_some())
        | match plan.pass {
            Pass::Depth => Features::SHOW_DEPTH,
            Pass::Distance => Features::SHOW_DISTANCE,
            Pass::Normal => Features::SHOW_NORMAL,
            Pass::Id if plan.picking => Features::SHOW_PART,
            Pass::Id => Features::SHOW_ID,
            Pass::Edges => Features::SHOW_EDGES,
            _ => Features::empty(),
        }
}

pub(in crate::render) fn run(
    recorder: &mut Recorder<'_>,
    scene: &Scene,
    resident: &Resident,
    plan: &Plan,
    layers: Features,
    target: &Target<'_>,
) {
    use TextureFormat::{R16Float, R32Float, Rg11b10Ufloat, Rgba16Float, Rgba32Float};
    let is_float = matches!(target.format, R16Float | R32Float | Rg11b10Ufloat | Rgba16Float | Rgba32Float);
    let is_data = matches!(plan.pass, Pass::Depth | Pass::Distance | Pass::Normal | Pass::Id | Pass::Edges);
    let reads_samples =
        layers.intersects(Features::SHOW_NORMAL | Features::SHOW_ID | Features::SHOW_PART | Features::WRITE_DEPTH);
    let features = layers
        | plan.gbuffer().when(reads_samples || plan.is_computed())
        | Features::SUPERSAMPLED.when(plan.supersampling > 1)
        | Features::ENLARGED.when(plan.enlargement > 1)
        | Features::SHOW_DATA.when(is_data)
        | Features::RAW_TARGET.when(plan.picking || (is_data && is_float))
        | Features::LINEAR_TARGET.when(is_float || target.format.is_srgb())
        | Features::STRAIGHT.when(target.alpha == Alpha::Straight);
    let composition = Composition {
        background: match plan.pass {
            Pass::Edges | Pass::Depth => Vec4::W,
            _ if is_data => Vec4::ZERO,
            _ => scene.background.premultiplied(),
        },
        tile_origin: plan.tile.origin.as_ivec2(),
        grey_range: if plan.pass == Pass::Depth { depth_range(resident, plan) } else { Vec2::Y },
        enlargement: plan.enlargement,
        ..Composition::default()
    };
    recorder.offer_uniform("composition", &composition);

    let over = target.alpha == Alpha::Over;
    let color =
        ColorTargetState { blend: over.then_some(BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..target.format.into() };
    let depth_format = target.depth.map(|depth| depth.texture().format());
    let raster = Raster::flat(Program::raster("compose", features), Some(color), depth_format);
    // Every pixel is written, so a clear would be wasted.
    recorder.flat_pass("compose", &raster, &[attach(target.view, LoadOp::Load)], target.depth).draw(0..3, 0..1);
}

/// The nearest and furthest that the scene's box lies along the line of sight.
fn depth_range(resident: &Resident, plan: &Plan) -> Vec2 {
    let (bounds, (near, far)) = (resident.placed.bounds(), plan.camera.lens.planes());
    let forward = plan.camera.rotation * Vec3::NEG_Z;
    let (middle, half) = ((bounds.center() - plan.eye().0).dot(forward), bounds.half_size().dot(forward.abs().into()));
    let nearest = (middle - half).max(near);
    Vec2::new(nearest, (middle + half).min(far).max(nearest + 1e-4 * nearest.abs() + 1e-20))
}
