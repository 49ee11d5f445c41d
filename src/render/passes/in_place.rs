//! A plain frame needs no composing: its cel pass draws straight into the caller's target, and
//! lines are blended over that where there are any. See `ink_over.wesl`.

use wgpu::{BlendState, ColorTargetState, LoadOp, TextureFormat};

use super::{attach, edges::Inks, ink_tiles};
use crate::{
    Scene,
    gpu::{Raster, Recorder},
    render::{Pass, Plan, Target, drawing::Geometry},
    shader::{Features, Program},
};

/// A target that the cel pass draws into, and what it clears that to.
pub(in crate::render) struct InPlace<'a> {
    pub target: &'a Target<'a>,
    pub background: wgpu::Color,
}

impl<'a> InPlace<'a> {
    /// `None` if the frame has more layers than paint and thin lines, or they do not match the target.
    pub fn new(scene: &Scene, geometry: &Geometry<'_>, inks: &Inks, target: &'a Target<'a>) -> Option<Self> {
        let plan = geometry.plan;
        let matches_target = matches!(target.format, TextureFormat::Rgba8UnormSrgb | TextureFormat::Bgra8UnormSrgb)
            && target.depth.is_none()
            && !plan.is_tiled()
            && (plan.supersampling, plan.enlargement) == (1, 1);
        // These leave the background showing through what they draw.
        let see_through = Features::NO_PAINT | Features::SCREENTONE;
        let is_opaque = scene.background.0[3] == 255
            && !geometry.resident.looks.iter().any(|look| look.features.intersects(see_through));
        let is_plain = plan.pass == Pass::Final
            && !plan.is_computed()
            && inks.are_stroked()
            && geometry.list.blended.runs.is_empty()
            && scene.overlay.sprites.is_empty();
        let [r, g, b, a] = scene.background.premultiplied().as_dvec4().to_array();
        (matches_target && is_opaque && is_plain).then_some(Self { target, background: wgpu::Color { r, g, b, a } })
    }

    pub fn ink_over(&self, recorder: &mut Recorder<'_>, plan: &Plan) {
        let blend = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let color = ColorTargetState { blend, ..self.target.format.into() };
        let raster = Raster::flat(Program::raster("ink_over", Features::empty()), Some(color), None);
        let mut pass = recorder.flat_pass("compose", &raster, &[attach(self.target.view, LoadOp::Load)], None);
        pass.draw(0..6 * ink_tiles(plan).element_product(), 0..1);
    }
}
