//! A camera as a scene file or a command line describes it.

use glam::{UVec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::keyframes::Keys;
use crate::{Camera, Extent, Framing, Lens, LoadCause, Scene, SceneError};

/// The camera's settings. With `name` it is a model's camera; with `eye`, an explicit one; and
/// otherwise the automatic one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Shot {
    /// A camera in a model's file, by name or index.
    #[serde(deserialize_with = "name_or_index")]
    #[schemars(with = "Option<super::entries::NameOrIndex>")]
    pub name: Option<String>,
    /// Where the camera is.
    pub eye: Option<[f32; 3]>,
    /// What it looks at; by default the middle of the scene.
    pub target: Option<[f32; 3]>,
    /// The vertical field of view, in degrees; by default 25.
    #[schemars(range(min = 0.01, max = 179))]
    pub fov: Option<f32>,
    /// Nothing nearer is drawn.
    pub near: Option<f32>,
    /// Nothing further is drawn.
    pub far: Option<f32>,
    /// The automatic camera's angle round from the front, in degrees; by default 30.
    pub yaw: Option<f32>,
    /// The automatic camera's angle above the horizon, in degrees; by default 12.
    pub pitch: Option<f32>,
    /// Whether to look without perspective.
    pub ortho: bool,
    /// The share of the picture that the automatic camera fills; by default 0.82.
    #[schemars(range(min = 0.01, max = 10))]
    pub fill: Option<f32>,
    /// The height of the plane for an explicit camera's ground shadow; by default it has none.
    pub ground: Option<f32>,
    /// Keyframes for the values above.
    pub keys: Keys,
}

fn name_or_index<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    Option::<super::entries::Name>::deserialize(input).map(|name| name.map(|name| name.0))
}

impl Shot {
    /// The automatic camera's part of the settings.
    pub fn framing(&self) -> Framing {
        let usual = Framing::default();
        Framing {
            yaw_degrees: self.yaw.unwrap_or(usual.yaw_degrees),
            pitch_degrees: self.pitch.unwrap_or(usual.pitch_degrees),
            fov_degrees: self.fov.unwrap_or(usual.fov_degrees),
            orthographic: self.ortho,
            fill: self.fill.unwrap_or(usual.fill),
            ..usual
        }
    }

    /// Whether the camera is fitted to the scene.
    pub fn is_automatic(&self) -> bool {
        self.name.is_none() && self.eye.is_none()
    }

    pub(super) fn camera(&self, scene: &mut Scene, extent: &Extent, size: UVec2) -> Result<Camera, LoadCause> {
        let mut camera = match (&self.name, self.eye) {
            (Some(name), _) => file_camera(scene, name)?,
            (None, Some(eye)) => self.explicit(eye.into(), extent),
            (None, None) => {
                let fitted = extent.frame(&self.framing(), size);
                let aim = self
                    .target
                    .zip(extent.bounds())
                    .map_or(Vec3::ZERO, |(target, bounds)| Vec3::from(target) - bounds.center());
                Camera { eye: fitted.eye + aim.as_dvec3(), ..fitted }
            }
        };
        let (Lens::Perspective { near, far, .. } | Lens::Orthographic { near, far, .. }) = &mut camera.lens;
        (*near, *far) = (self.near.unwrap_or(*near), self.far.unwrap_or(*far));
        if let Lens::Perspective { fov_degrees, .. } = &mut camera.lens {
            *fov_degrees = self.fov.unwrap_or(*fov_degrees);
        }
        camera.ground = self.ground.or(camera.ground);
        Ok(camera)
    }

    fn explicit(&self, eye: Vec3, extent: &Extent) -> Camera {
        let (center, radius) = extent.bounds().map_or((Vec3::ZERO, 1.0), |bounds| (bounds.center(), bounds.radius()));
        let target = self.target.map_or(center, Vec3::from);
        let distance = Some(eye.distance(target)).filter(|&distance| distance > 0.0).unwrap_or(1.0);
        let lens =
            Lens::Perspective { fov_degrees: self.framing().fov_degrees, near: 1e-3 * distance, far: f32::INFINITY };
        // Without perspective, the view is as high as the field of view makes it at the target.
        let depth = eye.distance(center) + 2.0 * radius;
        let flat = Lens::Orthographic { height: lens.height_at(distance), near: -depth, far: depth };
        Camera::looking_at(eye, target, if self.ortho { flat } else { lens })
    }
}

/// From the first model that has it.
fn file_camera(scene: &mut Scene, name: &str) -> Result<Camera, LoadCause> {
    let ids: Vec<_> = scene
        .instances()
        .filter(|instance| instance.model().cameras().next().is_some())
        .map(|instance| instance.id())
        .collect();
    let none = Err(SceneError::Unknown(crate::UnknownName { kind: "camera", name: name.into(), known: Vec::new() }));
    ids.into_iter().fold(none, |found, id| found.or_else(|_| scene.camera(id, name))).map_err(LoadCause::invalid)
}
