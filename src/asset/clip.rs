//! Animation clips, and sampling their keyframes.

use std::{fmt, sync::Arc};

use glam::{Quat, Vec3, Vec4};

use super::{MaterialProperty, Transform};

/// An animation of one [`Model`](crate::Model). Clones share their keyframes.
#[derive(Clone)]
pub struct Clip(pub(crate) Arc<ClipData>);

pub(crate) struct ClipData {
    pub model: u64,
    pub name: String,
    pub duration_seconds: f32,
    pub channels: Vec<Channel>,
}

impl Clip {
    /// The name in the file; it may be empty.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The time of its last keyframe, in seconds.
    pub fn duration(&self) -> f32 {
        self.0.duration_seconds
    }
}

impl PartialEq for Clip {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Clip({:?})", self.name())
    }
}

/// What a channel drives, with the index of its node, material, camera, light or expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Property {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    Weights(usize),
    Visible(usize),
    Material(usize, MaterialProperty),
    FieldOfView(usize),
    OrthographicHalfHeight(usize),
    LightColor(usize),
    LightIntensity(usize),
    LightRange(usize),
    Expression(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// Each key holds an in-tangent, a value and an out-tangent.
    Cubic,
}

pub(crate) struct Channel {
    pub property: Property,
    pub interpolation: Interpolation,
    /// At least one, and in order.
    pub times: Arc<[f32]>,
    pub values: Vec<f32>,
    /// Numbers in one value.
    pub width: usize,
}

/// A time among keys: the keys on either side, and how far between them it lies.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    before: usize,
    after: usize,
    share: f32,
    seconds: f32,
}

/// A new value for part of a node's transform.
#[derive(Clone, Copy)]
pub(crate) enum Motion {
    Translation(usize, Vec3),
    Rotation(usize, Quat),
    Scale(usize, Vec3),
}

impl Motion {
    /// Gives the node.
    #[inline]
    pub fn apply(self, locals: &mut [Transform]) -> usize {
        let (Self::Translation(node, _) | Self::Rotation(node, _) | Self::Scale(node, _)) = self;
        match self {
            Self::Translation(_, translation) => locals[node].translation = translation,
            Self::Rotation(_, rotation) => locals[node].rotation = rotation,
            Self::Scale(_, scale) => locals[node].scale = scale,
        }
        node
    }
}

impl Channel {
    pub fn span(&self, time: f32) -> Span {
        let next = self.times.partition_point(|&key| key <= time);
        let (before, after) = (next.saturating_sub(1), next.min(self.times.len() - 1));
        let seconds = self.times[after] - self.times[before];
        let share = if seconds > 0.0 { (time - self.times[before]) / seconds } else { 0.0 };
        Span { before, after, share, seconds }
    }

    /// Writes as much of the value as fits in `out`.
    #[inline]
    pub fn sample(&self, span: Span, out: &mut [f32]) {
        let Span { before, after, share: t, seconds } = span;
        let at = |row: usize, column: usize| self.values[row * self.width + column];
        for (i, out) in out.iter_mut().enumerate().take(self.width) {
            *out = match self.interpolation {
                Interpolation::Step => at(before, i),
                Interpolation::Linear => at(before, i) + (at(after, i) - at(before, i)) * t,
                Interpolation::Cubic => {
                    let (from, to) = (at(3 * before + 1, i), at(3 * after + 1, i));
                    let (leaving, arriving) = (at(3 * before + 2, i), at(3 * after, i));
                    let tangents = seconds * t * (1.0 - t) * ((1.0 - t) * leaving - t * arriving);
                    from + (to - from) * t * t * (3.0 - 2.0 * t) + tangents
                }
            };
        }
    }

    /// Applies the channel if it drives a node's transform, and gives that node.
    pub fn move_node(&self, span: Span, locals: &mut [Transform]) -> Option<usize> {
        self.motion(span).map(|motion| motion.apply(locals))
    }

    /// Its value, if it drives a node's transform.
    #[inline]
    pub fn motion(&self, span: Span) -> Option<Motion> {
        match self.property {
            Property::Translation(node) => Some(Motion::Translation(node, self.vector(span))),
            Property::Rotation(node) => Some(Motion::Rotation(node, self.rotation(span))),
            Property::Scale(node) => Some(Motion::Scale(node, self.vector(span))),
            _ => None,
        }
    }

    pub fn scalar(&self, span: Span) -> f32 {
        self.vector(span).x
    }

    pub fn vector(&self, span: Span) -> Vec3 {
        let mut value = Vec3::ZERO;
        self.sample(span, value.as_mut());
        value
    }

    fn rotation(&self, span: Span) -> Quat {
        if self.interpolation == Interpolation::Linear {
            let key = |index: usize| Quat::from_slice(&self.values[4 * index..]);
            return key(span.before).slerp(key(span.after), span.share);
        }
        let mut value = Vec4::ZERO;
        self.sample(span, value.as_mut());
        unit_quaternion(value)
    }
}

pub(super) fn unit_quaternion(xyzw: Vec4) -> Quat {
    Quat::from_vec4(xyzw.normalize_or(Vec4::W))
}
