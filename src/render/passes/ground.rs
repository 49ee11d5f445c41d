//! The ground shadow, drawn at the start of the cel pass.

use glam::{Mat4, Vec3, Vec4};

use crate::{
    Color, Scene,
    color::{linear_from_srgb, srgb_from_linear},
    gpu::Context,
    render::{
        Pass, Plan,
        drawing::{Counts, Geometry, Stage, shape_features},
    },
    shader::Features,
};

pub(in crate::render) struct Ground {
    /// Presses geometry onto the plane, then projects it.
    pub clip_from_view: Mat4,
    /// Premultiplied.
    pub color: Vec4,
}

impl Ground {
    /// `None` where there is no plane, or the camera is under it.
    pub fn new(scene: &Scene, plan: &Plan) -> Option<Self> {
        let below_eye =
            (f64::from(plan.camera.ground.filter(|_| plan.pass == Pass::Final)?) - plan.camera.eye.y) as f32;
        let from_above = if plan.is_perspective() { below_eye < 0.0 } else { (plan.camera.rotation * Vec3::Z).y > 0.0 };
        let flatten = Mat4::from_translation(Vec3::Y * below_eye) * Mat4::from_scale(Vec3::new(1.0, 0.0, 1.0));
        let rotation = Mat4::from_mat3(plan.view_from_world());
        // With no depth it lies behind everything, and the far plane cannot cut it.
        let no_depth = Mat4::from_scale(Vec3::new(1.0, 1.0, 0.0));
        from_above.then(|| Self {
            clip_from_view: no_depth * plan.clip_from_view() * rotation * flatten * rotation.transpose(),
            color: color(scene.background, scene.style().shadow.ground_color.linear_rgb()),
        })
    }

    /// Draws it in the cel pass, whose stage it is given.
    pub(super) fn draw(context: &Context, pass: &mut wgpu::RenderPass<'_>, geometry: &Geometry<'_>, cel: &Stage<'_>) {
        let [color, ink] = cel.targets.clone();
        let stage = Stage {
            module: "ground",
            features: &|batch| shape_features(batch, geometry.plan.msaa()) | (batch.features & Features::SCREENTONE),
            groups: 3,
            compare: wgpu::CompareFunction::Always,
            culls_faces: false,
            targets: [color, ink.map(|ink| wgpu::ColorTargetState { write_mask: wgpu::ColorWrites::empty(), ..ink })],
            ..*cel
        };
        geometry.draw(context, pass, &stage, &geometry.list.ground, Counts::All);
    }
}

fn color(background: Color, multiplier: Vec3) -> Vec4 {
    if background.0[3] == 255 {
        return (background.linear_rgb() * multiplier).extend(1.0);
    }
    // A translucent colour that gives the same over paper. Image viewers blend sRGB values, so it is solved in those.
    let paper = Color::PAPER.linear_rgb();
    let [bare, shaded] = [paper, paper * multiplier].map(|color| color.map(srgb_from_linear));
    let alpha = (1.0 - shaded / bare).max_element().max(0.4);
    ((bare + (shaded - bare) / alpha).map(linear_from_srgb) * alpha).extend(alpha)
}
