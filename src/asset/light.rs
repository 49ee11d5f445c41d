//! Punctual lights.

use glam::{Affine3A, Vec3};

/// A light. An intensity of 1 lights a facing surface fully: at any distance for a directional
/// light, and from one unit away for the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// How the light spreads.
    pub kind: LightKind,
    /// Where it is; unused by a directional light.
    pub position: Vec3,
    /// The way that it shines; unused by a point light.
    pub direction: Vec3,
    /// Linear RGB.
    pub color: Vec3,
    /// Multiplies the colour.
    pub intensity: f32,
    /// The distance at which it has faded to nothing. May be infinite.
    pub range: f32,
}

/// How a [`Light`] spreads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// Parallel rays, like the sun's.
    Directional,
    /// In all directions from a point.
    Point,
    /// In a cone from a point.
    Spot {
        /// The angle from the axis within which it is at full strength.
        inner_degrees: f32,
        /// The angle from the axis at which it ends.
        outer_degrees: f32,
    },
}

impl Light {
    /// A white sun that shines along `direction`.
    pub fn directional(direction: Vec3) -> Self {
        Self { kind: LightKind::Directional, direction, ..Self::point(Vec3::ZERO, 1.0) }
    }

    /// A white bulb.
    pub fn point(position: Vec3, intensity: f32) -> Self {
        Self {
            kind: LightKind::Point,
            position,
            direction: Vec3::NEG_Z,
            color: Vec3::ONE,
            intensity,
            range: f32::INFINITY,
        }
    }

    pub(crate) fn transformed(&self, by: &Affine3A) -> Self {
        Self {
            position: by.transform_point3(self.position),
            direction: by.transform_vector3(self.direction).normalize_or(Vec3::NEG_Z),
            ..*self
        }
    }

    /// Roughly how brightly it lights a surface at `point` that faces it.
    pub(crate) fn strength_at(&self, point: Vec3) -> f32 {
        let peak = self.intensity * self.color.max_element();
        let ray = point - self.position;
        match self.kind {
            LightKind::Directional => peak,
            LightKind::Spot { outer_degrees, .. } if ray.angle_between(self.direction) > outer_degrees.to_radians() => {
                0.0
            }
            _ if ray.length() >= self.range => 0.0,
            _ => peak / ray.length_squared(),
        }
    }
}
