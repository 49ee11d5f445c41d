//! Fits shadow maps to the view. A map's size comes from a fixed ladder and its place is snapped
//! to its texels, so shadows hold still while the camera moves and turns.

use glam::{DVec3, Mat4, Quat, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4Swizzles};

use super::{
    Plan,
    cull::{Frustum, Seen},
    plan::crop,
};
use crate::{Bounds, Camera, Lens, Light, LightKind, Region};

const CASCADES: usize = 4;
/// How much further each cascade reaches than the one before.
const CASCADE_RATIO: f32 = 4.0;

/// A lamp's near plane, and the largest thing that counts as its housing, as shares of the scene's radius.
const LAMP_NEAR: f32 = 0.005;
const HOUSING_RADIUS: f32 = 0.1;

pub(super) struct ShadowView {
    /// From the camera's view space.
    pub clip_from_view: Mat4,
    /// The texels that the camera can use, and the frustum behind them.
    pub used: Region,
    pub casters: Frustum,
    /// A texel's world size is x + y * w.
    pub texel: Vec2,
    /// It serves up to this distance from the camera.
    pub reach: f32,
}

/// The distances along the line of sight between which there is something to shade.
#[derive(Clone, Copy)]
pub(super) struct Receivers {
    nearest: f32,
    furthest: f32,
}

impl Receivers {
    pub const NONE: Self = Self { nearest: f32::MAX, furthest: 0.0 };

    pub fn of(seen: &[Seen]) -> Self {
        let each = seen.iter().map(|&Seen { distance, half_depth, .. }| Self {
            // A floor under the camera is not a reason for the finest map; things that stand near it are.
            nearest: (distance - half_depth).max(0.5 * distance.max(half_depth)),
            furthest: distance + half_depth,
        });
        each.fold(Self::NONE, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self { nearest: self.nearest.min(other.nearest), furthest: self.furthest.max(other.furthest) }
    }
}

struct Fitter<'a> {
    plan: &'a Plan,
    scene: Bounds,
    resolution: u32,
}

pub(super) fn fit(plan: &Plan, light: &Light, scene: Bounds, receivers: Receivers, resolution: u32) -> Vec<ShadowView> {
    if receivers.nearest == Receivers::NONE.nearest || scene.is_empty() || !scene.radius().is_normal() {
        return Vec::new();
    }
    let fitter = Fitter { plan, scene, resolution };
    let direction = light.direction.normalize_or(Vec3::NEG_Y);
    match light.kind {
        LightKind::Directional => fitter.cascades(direction, receivers),
        LightKind::Spot { outer_degrees, .. } if outer_degrees <= 60.0 => {
            vec![fitter.cone(light, direction, 2.0 * outer_degrees.max(0.5) + 2.0)]
        }
        _ => Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|axis| fitter.cone(light, axis, 92.0)).collect(),
    }
}

/// Whether a thing is a bulb or shade round a lamp. Its shadow would put the lamp out, so it casts none.
pub(super) fn is_housing(light: &Light, thing: Bounds, scene: Bounds) -> bool {
    let around = thing.padded(0.1 * thing.radius());
    thing.radius() < HOUSING_RADIUS * scene.radius()
        && light.position.clamp(around.min(), around.max()) == light.position
}

impl Fitter<'_> {
    fn cascades(&self, direction: Vec3, receivers: Receivers) -> Vec<ShadowView> {
        let (nearest, furthest) = (receivers.nearest, receivers.furthest.min(self.plan.camera.lens.planes().1));
        let rung = |distance: f32| CASCADE_RATIO.powf((distance.max(1e-20).ln() / CASCADE_RATIO.ln()).ceil());
        let (mut views, mut start, mut reach) =
            (Vec::new(), self.plan.camera.lens.planes().0.min(0.0), rung(2.0 * nearest));
        let whole = (self.scene.center().as_dvec3(), self.scene.radius());
        loop {
            if views.len() + 1 == CASCADES || !self.plan.is_perspective() {
                reach = rung(furthest);
            }
            let ball = self.ball_around_view(reach);
            if whole.1 <= 1.5 * ball.1 {
                views.push(self.sun(direction, whole, start..furthest, f32::MAX));
                return views;
            }
            views.push(self.sun(direction, ball, start..reach.min(furthest), reach));
            if reach >= furthest || !reach.is_finite() {
                return views;
            }
            (start, reach) = (reach, reach * CASCADE_RATIO);
        }
    }

    /// The smallest ball around the view out to a distance. It does not change as the camera turns.
    fn ball_around_view(&self, reach: f32) -> (DVec3, f32) {
        let camera = &self.plan.camera;
        let corner = camera.lens.height_at(reach) / 2.0 * self.plan.aspect().hypot(1.0);
        let ahead =
            if self.plan.is_perspective() { ((reach + corner * corner / reach) / 2.0).min(reach) } else { reach / 2.0 };
        (camera.eye + (camera.rotation * Vec3::NEG_Z * ahead).as_dvec3(), corner.hypot(reach - ahead))
    }

    fn sun(
        &self,
        direction: Vec3,
        (centre, radius): (DVec3, f32),
        served: std::ops::Range<f32>,
        reach: f32,
    ) -> ShadowView {
        let height = 2.0 * (((1.03 * radius).log2() * 4.0).ceil() / 4.0).exp2();
        let texel = height / self.resolution as f32;
        let rotation = Camera::looking_at(Vec3::ZERO, direction, self.plan.camera.lens).rotation;
        let light_from_world = rotation.as_dquat().normalize().inverse();
        let snapped = ((light_from_world * centre).xy() / f64::from(texel)).round() * f64::from(texel);
        // Depth spans the whole scene, since anything in it may cast into the ball.
        let depth = 1.5 * self.scene.radius() + 8.0 * texel;
        let eye = light_from_world.inverse() * snapped.extend((light_from_world * self.scene.center().as_dvec3()).z);
        let sun = Camera { eye, rotation, lens: Lens::Orthographic { height, near: -depth, far: depth }, ground: None };
        let mut view = self.view(&sun, Vec2::X * texel, reach);

        // Only the texels that both the served slice of the view and the scene fall on are drawn.
        let size = Vec2::new(self.plan.aspect(), 1.0);
        let slice = Bounds::around([Vec3::ZERO.with_z(served.start), size.extend(served.end)]).corners();
        let slice = slice.map(|corner| self.plan.camera.unproject(corner.xy(), corner.z, size));
        let on_map = |points: [Vec3; 8]| {
            let clip =
                points.map(|point| (view.casters.clip_from_relative * (point - self.plan.eye().0).extend(1.0)).xyz());
            Bounds::around(clip.map(|point| (point * Vec3::new(0.5, -0.5, 0.0) + 0.5) * self.resolution as f32))
                .padded(12.0)
        };
        let (slice, scene) = (on_map(slice), on_map(self.scene.corners()));
        let last = UVec2::splat(self.resolution - 1);
        let origin = slice.min().max(scene.min()).xy().as_uvec2().min(last);
        view.used =
            Region { origin, size: slice.max().min(scene.max()).xy().as_uvec2().clamp(origin, last) + 1 - origin };
        let [low, high] = [view.used.origin, view.used.end()].map(|texel| texel.as_vec2() / self.resolution as f32);
        view.casters.clip_from_relative = crop(low, high) * view.casters.clip_from_relative;
        view
    }

    fn cone(&self, light: &Light, direction: Vec3, fov_degrees: f32) -> ShadowView {
        let lens = Lens::Perspective { fov_degrees, near: LAMP_NEAR * self.scene.radius(), far: f32::INFINITY };
        let lamp = Camera { eye: light.position.as_dvec3(), ..Camera::looking_at(Vec3::ZERO, direction, lens) };
        self.view(&lamp, Vec2::Y * lens.height_at(1.0) / self.resolution as f32, f32::MAX)
    }

    fn view(&self, light: &Camera, texel: Vec2, reach: f32) -> ShadowView {
        let clip_from_relative =
            light.clip_from_relative(1.0) * Mat4::from_translation((self.plan.camera.eye - light.eye).as_vec3());
        let (size, rotation): (UVec2, Quat) = (UVec2::splat(self.resolution), self.plan.camera.rotation);
        ShadowView {
            clip_from_view: clip_from_relative * Mat4::from_quat(rotation),
            used: Region::whole(size),
            casters: Frustum { clip_from_relative, size, pixels_per_unit: texel.element_sum().recip() },
            texel,
            reach,
        }
    }
}
