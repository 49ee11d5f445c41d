//! The automatic camera.

use std::f32::consts::{PI, TAU};

use glam::{EulerRot, Quat, UVec2, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::{Camera, Scene};
use crate::{Bounds, Lens};

/// Vertices that are posed to find an extent. Larger scenes are sampled, which the margin hides.
pub(crate) const VERTEX_BUDGET: usize = 400_000;

/// How the automatic camera looks at a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Framing {
    /// The angle round from the model's front, towards +X.
    pub yaw_degrees: f32,
    /// The angle above the horizon.
    pub pitch_degrees: f32,
    /// The vertical field of view.
    pub fov_degrees: f32,
    /// Whether to look without perspective.
    pub orthographic: bool,
    /// The share of the picture's width or height that the models and their shadow take up.
    pub fill: f32,
    /// Whether to leave room for the ground shadow, and have it drawn.
    pub ground_shadow: bool,
}

impl Default for Framing {
    fn default() -> Self {
        Self {
            yaw_degrees: 30.0,
            pitch_degrees: 12.0,
            fov_degrees: 25.0,
            orthographic: false,
            fill: 0.82,
            ground_shadow: true,
        }
    }
}

/// The space that a scene's posed vertices take up, over one time or several.
#[derive(Clone, Debug, Default)]
pub struct Extent {
    points: Vec<Vec3>,
    /// The yaw that shows the models' front.
    front_radians: f32,
    has_ground_shadow: bool,
}

impl Scene {
    /// The automatic camera for a picture of `size`, as the scene is posed now.
    pub fn frame(&mut self, framing: &Framing, size: impl Into<UVec2>) -> Camera {
        self.extent(&[self.time]).frame(framing, size)
    }

    /// The space that the scene takes up over `times`.
    pub fn extent(&mut self, times: &[f64]) -> Extent {
        self.extent_within(times, VERTEX_BUDGET)
    }

    pub(crate) fn extent_within(&mut self, times: &[f64], vertex_budget: usize) -> Extent {
        let (now, mut points) = (self.time, Vec::new());
        for &time in times {
            self.time = time;
            self.pose();
            let shown = self
                .instances
                .iter()
                .flat_map(|i| i.pose.shown_parts(&i.model().0).map(move |(node, part)| (i, node, part)));
            let parts: Vec<_> = shown.collect();
            let vertices: usize = parts.iter().map(|(_, _, part)| part.positions.len()).sum();
            let stride = (vertices * times.len()).div_ceil(vertex_budget.max(1)).max(1);
            points.par_extend(parts.into_par_iter().flat_map_iter(|(instance, node, part)| {
                let posed = part
                    .used_vertices(stride)
                    .map(move |vertex| instance.pose.vertex(&instance.model().0, node, part, vertex));
                posed.filter(|point| point.length_squared().is_finite())
            }));
        }
        self.time = now;
        let faces_back = self
            .instances
            .first()
            .and_then(|first| first.model().0.avatar.as_ref())
            .is_some_and(|avatar| avatar.faces_back);
        let style = self.style();
        let has_ground_shadow =
            style.shadow.ground || (0..style.overrides.len()).any(|i| style.overridden(i..=i).shadow.ground);
        Extent { points, front_radians: if faces_back { PI } else { 0.0 }, has_ground_shadow }
    }
}

impl Extent {
    /// A box around it; `None` if nothing shows.
    pub fn bounds(&self) -> Option<Bounds> {
        Some(Bounds::around(self.points.iter().copied())).filter(|bounds| !bounds.is_empty())
    }

    /// Adds the space that another takes up.
    pub(crate) fn include(&mut self, other: Self) {
        self.points.extend(other.points);
        (self.front_radians, self.has_ground_shadow) = (other.front_radians, other.has_ground_shadow);
    }

    /// The space that it sweeps when turned about the upright line through `pivot`.
    pub(crate) fn swept(&self, pivot: Vec3) -> Self {
        const SLICES: usize = 512;
        const SIDES: usize = 64;
        let Some(bounds) = self.bounds() else { return self.clone() };
        let thickness = (bounds.max.y - bounds.min.y) / SLICES as f32;
        let mut radii = [None::<f32>; SLICES];
        for point in &self.points {
            let slice = &mut radii[(((point.y - bounds.min.y) / thickness) as usize).min(SLICES - 1)];
            *slice = Some(slice.unwrap_or(0.0).max(point.xz().distance(pivot.xz())));
        }
        let mut points = Vec::new();
        for (slice, radius) in radii.iter().enumerate().filter_map(|(slice, radius)| Some((slice, (*radius)?))) {
            for (side, face) in (0..SIDES).flat_map(|side| [(side, slice), (side, slice + 1)]) {
                let rim = pivot.xz()
                    + Vec2::from_angle(side as f32 * TAU / SIDES as f32) * radius / (PI / SIDES as f32).cos();
                points.push(Vec3::new(rim.x, bounds.min.y + face as f32 * thickness, rim.y));
            }
        }
        Self { points, ..*self }
    }

    /// The space that it takes up in `count` even turns about the upright line through `pivot`.
    pub(crate) fn turned(&self, pivot: Vec3, count: u32) -> Self {
        if self.points.len() * count as usize > 10 * VERTEX_BUDGET {
            return self.swept(pivot);
        }
        let turns = (0..count).map(|turn| Quat::from_rotation_y(TAU * turn as f32 / count as f32));
        Self {
            points: turns
                .flat_map(|turn| self.points.iter().map(move |point| pivot + turn * (point - pivot)))
                .collect(),
            ..*self
        }
    }

    /// The camera that fits it in a picture of `size`.
    pub fn frame(&self, framing: &Framing, size: impl Into<UVec2>) -> Camera {
        let yaw = framing.yaw_degrees.to_radians() + self.front_radians;
        let rotation = Quat::from_euler(EulerRot::YXZ, yaw, -framing.pitch_degrees.to_radians(), 0.0);
        let unit_box = Bounds::around([Vec3::NEG_ONE, Vec3::ONE]);
        let bounds = self.bounds().filter(|bounds| bounds.radius() > 0.0).unwrap_or(unit_box);
        let (center, radius) = (bounds.center(), bounds.radius());
        let ground = (framing.ground_shadow && self.has_ground_shadow).then_some(bounds.min.y);

        let corners = unit_box.corners();
        let points = if bounds == unit_box { &corners[..] } else { &self.points };
        let shadows = ground
            .filter(|_| framing.pitch_degrees > 0.0)
            .into_iter()
            .flat_map(|y| points.iter().map(move |p| p.with_y(y)));
        let seen: Vec<Vec3> =
            points.iter().copied().chain(shadows).map(|point| rotation.inverse() * (point - center)).collect();

        let size = size.into().max(UVec2::ONE).as_vec2();
        let room = Vec2::new(size.x / size.y, 1.0) * framing.fill;
        let (eye, lens) = if framing.orthographic {
            let flat = Bounds::around(seen);
            let height = ((flat.max() - flat.min()).xy() / room).max_element().max(radius * 1e-3);
            (flat.center().with_z(4.0 * radius), Lens::Orthographic { height, near: 0.0, far: 8.0 * radius })
        } else {
            let eye = fit_eye(&seen, room * (framing.fov_degrees.to_radians() / 2.0).tan(), radius);
            (eye, Lens::Perspective { fov_degrees: framing.fov_degrees, near: radius * 1e-3, far: f32::INFINITY })
        };
        Camera { eye: center.as_dvec3() + (rotation * eye).as_dvec3(), rotation, lens, ground }
    }
}

/// The nearest eye from which all the points lie within `slope` of its axis, centred.
fn fit_eye(points: &[Vec3], slope: Vec2, radius: f32) -> Vec3 {
    let span = |low: &dyn Fn(Vec3) -> Vec2, high: &dyn Fn(Vec3) -> Vec2| {
        points
            .iter()
            .fold((Vec2::MAX, Vec2::MIN), |(least, most), &point| (least.min(low(point)), most.max(high(point))))
    };
    // Each side of the frustum slides in until it touches a point; the eye is where they meet.
    let (low, high) = span(&|point| point.xy() - slope * point.z, &|point| point.xy() + slope * point.z);
    let front = points.iter().map(|point| point.z).fold(f32::MIN, f32::max);
    let mut eye = ((low + high) / 2.0).extend(((high - low) / (2.0 * slope)).max_element().max(front + 0.05 * radius));
    // That centres the tighter axis; the other is centred by what it shows.
    for _ in 0..2 {
        let on_screen = |point: Vec3| (point.xy() - eye.xy()) / (eye.z - point.z);
        let (low, high) = span(&on_screen, &on_screen);
        eye += ((low + high) / 2.0 * (eye.z - front.max(0.0) / 2.0)).extend(0.0);
    }
    eye
}
