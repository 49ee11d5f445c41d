//! Axis-aligned boxes.

use glam::{Affine3A, BVec3A, Vec3, Vec3A};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub(crate) min: Vec3A,
    pub(crate) max: Vec3A,
}

impl Default for Bounds {
    /// A box around nothing.
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    pub(crate) const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    /// The corner with the lowest coordinates.
    pub fn min(&self) -> Vec3 {
        self.min.into()
    }

    /// The corner with the highest coordinates.
    pub fn max(&self) -> Vec3 {
        self.max.into()
    }

    /// The middle of the box.
    pub fn center(&self) -> Vec3 {
        self.middle().into()
    }

    /// Half the diagonal.
    pub fn radius(&self) -> f32 {
        self.half_size().length()
    }

    pub(crate) fn middle(&self) -> Vec3A {
        (self.min + self.max) * 0.5
    }

    pub(crate) fn half_size(&self) -> Vec3A {
        (self.max - self.min) * 0.5
    }

    pub(crate) fn is_empty(&self) -> bool {
        !(self.min.cmple(self.max).all() && self.half_size().is_finite())
    }

    pub(crate) fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::including)
    }

    pub(crate) fn including(self, point: Vec3) -> Self {
        self.union(Self { min: point.into(), max: point.into() })
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn padded(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub(crate) fn transformed(&self, by: &Affine3A) -> Self {
        let center = by.transform_point3a(self.middle());
        let half = by.matrix3.abs() * self.half_size();
        Self { min: center - half, max: center + half }
    }

    pub(crate) fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|i| {
            Vec3A::select(BVec3A::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min).into()
        })
    }
}

/// The most that a transform stretches any of its axes.
pub(crate) fn largest_scale(transform: &Affine3A) -> f32 {
    let axes = &transform.matrix3;
    let [x, y, z] = [axes.x_axis, axes.y_axis, axes.z_axis].map(Vec3A::length_squared);
    x.max(y).max(z).sqrt()
}
