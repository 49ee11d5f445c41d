//! Cameras: explicit ones, and those in a model's file.

use glam::{DAffine3, DVec3, Mat3, Mat4, Quat, Vec2, Vec3, Vec4};

use super::{InstanceId, Scene, SceneError};
use crate::{Lens, asset::find_named};

/// A place to look from. It looks along its own -Z, with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Its position. It has double precision, so that the picture is steady far from the origin.
    pub eye: DVec3,
    /// Its turn from looking along the world's -Z.
    pub rotation: Quat,
    /// How it projects.
    pub lens: Lens,
    /// The height of the plane that takes the ground shadow. The automatic camera sets it.
    pub ground: Option<f32>,
}

impl Camera {
    /// A camera at `eye` that looks at `target`, with the world's +Y up.
    pub fn looking_at(eye: Vec3, target: Vec3, lens: Lens) -> Self {
        let back = (eye - target).normalize_or(Vec3::Z);
        Self { eye: eye.as_dvec3(), rotation: upright(back, Vec3::Y), lens, ground: None }
    }

    /// The same camera, carried round `pivot` by a turn.
    pub fn orbited(self, pivot: Vec3, turn: Quat) -> Self {
        Self {
            eye: pivot.as_dvec3() + turn.as_dquat() * (self.eye - pivot.as_dvec3()),
            rotation: (turn * self.rotation).normalize(),
            ..self
        }
    }

    /// The matrix that the depth buffer is drawn with: reversed Z, so 1 is near and 0 is far.
    pub fn clip_from_world(&self, aspect: f32) -> Mat4 {
        self.clip_from_relative(aspect) * Mat4::from_translation(-self.eye.as_vec3())
    }

    /// Where a point appears in a picture of `size`, in pixels from the top left; `None` behind the eye.
    pub fn project(&self, point: Vec3, size: Vec2) -> Option<Vec2> {
        let clip = self.clip_from_relative(size.x / size.y) * (point.as_dvec3() - self.eye).as_vec3().extend(1.0);
        (clip.w > 0.0).then(|| (Vec2::new(clip.x, -clip.y) / clip.w + 1.0) * size / 2.0)
    }

    /// The point that appears at `pixel`, at a distance along the line of sight.
    pub fn unproject(&self, pixel: Vec2, distance: f32, size: Vec2) -> Vec3 {
        let across = (pixel - size / 2.0) / size.y * self.lens.height_at(distance);
        (self.eye + (self.rotation * Vec3::new(across.x, -across.y, -distance)).as_dvec3()).as_vec3()
    }

    /// For positions that already have the eye subtracted.
    pub(crate) fn clip_from_relative(&self, aspect: f32) -> Mat4 {
        self.clip_from_view(aspect) * Mat4::from_quat(self.rotation.inverse())
    }

    pub(crate) fn clip_from_view(&self, aspect: f32) -> Mat4 {
        let (near, far) = self.lens.planes();
        let scale = 2.0 / self.lens.height_at(1.0);
        let (z_axis, w_axis) = match self.lens {
            Lens::Perspective { .. } => {
                let slope = if far.is_finite() { near / (far - near) } else { 0.0 };
                (Vec4::new(0.0, 0.0, slope, -1.0), Vec4::Z * near * (1.0 + slope))
            }
            Lens::Orthographic { .. } => (Vec4::Z / (far - near), Vec4::new(0.0, 0.0, far / (far - near), 1.0)),
        };
        Mat4::from_cols(Vec4::X * scale / aspect, Vec4::Y * scale, z_axis, w_axis)
    }
}

/// The rotation whose +Z is `back`, with its +Y as near to `up` as can be.
fn upright(back: Vec3, up: Vec3) -> Quat {
    let right = up.cross(back).normalize_or(Vec3::X.reject_from(back).normalize_or(Vec3::Z));
    Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)).normalize()
}

impl Scene {
    /// A camera in an instance's file, by name or index, as it is posed now.
    pub fn camera(&mut self, id: InstanceId, name: &str) -> Result<Camera, SceneError> {
        let time = self.time;
        let instance = self.instance_mut(id)?;
        let index = find_named("camera", name, instance.model().cameras())?;
        instance.pose_at(time);
        let (model, pose) = (&instance.model().0, &instance.pose);
        let chain = std::iter::successors(model.cameras[index].node, |&node| model.nodes[node].parent);
        let steps = chain
            .map(|node| model.nodes[node].parent_from_node(&pose.values.locals[node]))
            .chain([pose.world_from_model]);
        let placed = steps.fold(DAffine3::IDENTITY, |below, step| step.as_daffine3() * below);
        let [up, back] = [placed.matrix3.y_axis, placed.matrix3.z_axis].map(|axis| axis.normalize_or_zero().as_vec3());
        let rotation = upright(back.normalize_or(Vec3::Z), up);
        Ok(Camera { eye: placed.translation, rotation, lens: pose.values.lenses[index], ground: None })
    }
}
