//! Finds the items inside a frustum, and the level of detail that each needs.

use glam::{Mat4, UVec2, Vec2, Vec3A, Vec3Swizzles, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::{
    Plan,
    resident::{Batch, Item, Place, Resident},
};
use crate::shader::Features;

/// The most that a level of detail may stray from the full mesh, in the distance between samples.
const DETAIL_ERROR: f32 = 0.5;
/// Items in one parallel task.
const CHUNK: usize = 512;

/// What a pass sees.
#[derive(Clone, Copy)]
pub(super) struct Frustum {
    /// For positions that have the camera's eye subtracted.
    pub clip_from_relative: Mat4,
    pub size: UVec2,
    /// Pixels across one unit at a clip-space w of one.
    pub pixels_per_unit: f32,
}

/// An item in view.
#[derive(Clone, Copy)]
pub(super) struct Seen {
    pub item: Item,
    pub level: u8,
    pub mirrored: bool,
    pub triangles: u32,
    /// About how many times they cover its box.
    pub layers: f32,
    /// No point of its box is nearer; 1 if the box reaches the eye's plane.
    pub depth: f32,
    /// Of its box's far end.
    pub far_depth: f32,
    /// The first and last pixels of its box.
    pub corners: [u16; 4],
    /// Along the camera's line of sight, to its box's middle; and from there to the box's ends.
    pub distance: f32,
    pub half_depth: f32,
}

/// Looks at the items of some of the batches.
pub(super) struct Culler<'a> {
    resident: &'a Resident,
    plan: &'a Plan,
    wanted: Vec<bool>,
}

impl<'a> Culler<'a> {
    pub fn new(resident: &'a Resident, plan: &'a Plan, wanted: impl Fn(&Batch) -> bool) -> Self {
        Self { resident, plan, wanted: resident.batches.iter().map(wanted).collect() }
    }

    /// Runs `task` on stretches of the items in parallel, and gives its results in their order.
    pub fn in_chunks<T: Send>(&self, task: impl Fn(&[(Item, Place)]) -> T + Sync + Send) -> Vec<T> {
        let items = if self.wanted.contains(&true) { &self.resident.items[..] } else { &[] };
        items.par_chunks(CHUNK).map(|items| task(&self.fetch(items.iter()))).collect()
    }

    /// Places lie scattered in memory, and a loop that only copies them waits for many at once.
    pub fn fetch<'i>(&self, items: impl Iterator<Item = &'i Item>) -> Vec<(Item, Place)> {
        let mut fetched = Vec::with_capacity(items.size_hint().0);
        let wanted = items.filter(|item| self.wanted[item.batch as usize]);
        fetched.extend(wanted.map(|&item| (item, self.resident.placed.places[item.part()])));
        fetched
    }

    pub fn see(&self, frustum: &Frustum, items: &[(Item, Place)]) -> Vec<Seen> {
        let (plan, clip, size) = (self.plan, &frustum.clip_from_relative, frustum.size.as_vec2());
        let (eye_high, eye_low) = plan.eye();
        let (eye, forward) = ([eye_high, eye_low].map(Vec3A::from), plan.camera.rotation * Vec3A::NEG_Z);
        let error_per_w = DETAIL_ERROR / (plan.samples as f32).sqrt() / frustum.pixels_per_unit;
        let whole = (1.0, [0, 0, frustum.size.x as u16 - 1, frustum.size.y as u16 - 1]);
        let mut seen = Vec::with_capacity(items.len());
        for items in items.chunk_by(|a, b| a.0.batch == b.0.batch) {
            let batch = &self.resident.batches[items[0].0.batch as usize];
            let shape = &batch.piece.shape;
            let coarser = if plan.optimize { &shape.levels[1..] } else { &[] };
            // A hull reaches outside its box.
            let exempt = batch.features.contains(Features::HULL);
            for &(item, ref place) in items {
                let bounds = if batch.posed.is_some() { &place.bounds } else { &shape.bounds };
                let middle = (place.world.translation - eye[0] - eye[1]) + place.world.matrix3 * bounds.middle();
                let (turn, half) = (&place.world.matrix3, bounds.half_size());
                let (x, y, z) = (turn.x_axis * half.xxx(), turn.y_axis * half.yyy(), turn.z_axis * half.zzz());
                let turned = |axis: Vec3A| {
                    let axis = axis.extend(0.0);
                    clip.x_axis * axis.xxxx() + clip.y_axis * axis.yyyy() + clip.z_axis * axis.zzzz()
                };
                let projected =
                    Projected { middle: turned(middle) + clip.w_axis, axes: [turned(x), turned(y), turned(z)] };
                if !place.shown || (plan.optimize && !exempt && projected.is_outside()) {
                    continue;
                }
                let reach = projected.reach(|axis| axis);
                let nearest_w = projected.middle.w - reach.w;
                let allowed = error_per_w * nearest_w;
                let level = coarser.iter().filter(|level| level.error * place.scale <= allowed).count();
                let (depth, corners) =
                    if exempt || nearest_w <= 0.0 { whole } else { projected.footprint(nearest_w, size) };
                seen.push(Seen {
                    item,
                    level: level as u8,
                    mirrored: place.mirrored,
                    triangles: shape.levels[level].index_count / 3,
                    layers: shape.layers,
                    depth,
                    far_depth: (projected.middle.z - reach.z) / (projected.middle.w + reach.w),
                    corners,
                    distance: middle.dot(forward),
                    half_depth: x.dot(forward).abs() + y.dot(forward).abs() + z.dot(forward).abs(),
                });
            }
        }
        seen
    }
}

/// A box in clip space.
struct Projected {
    middle: Vec4,
    axes: [Vec4; 3],
}

impl Projected {
    /// How far four linear measures can stray over the box from their values at its middle.
    fn reach(&self, measures: impl Fn(Vec4) -> Vec4) -> Vec4 {
        measures(self.axes[0]).abs() + measures(self.axes[1]).abs() + measures(self.axes[2]).abs()
    }

    fn is_outside(&self) -> bool {
        let sides = |clip: Vec4| clip.wwww() + clip.xxyy() * Vec4::new(1.0, -1.0, 1.0, -1.0);
        let ends =
            |clip: Vec4| clip.wwww() * Vec4::new(0.0, 1.0, 0.0, 1.0) + clip.zzzz() * Vec4::new(1.0, -1.0, 1.0, -1.0);
        let inmost =
            (sides(self.middle) + self.reach(sides) * 1.0001).min(ends(self.middle) + self.reach(ends) * 1.0001);
        inmost.cmplt(Vec4::ZERO).any()
    }

    /// The nearest depth and the pixels covered, both rounded outwards. The box must be before the eye.
    fn footprint(&self, nearest_w: f32, size: Vec2) -> (f32, [u16; 4]) {
        let middle = self.middle / self.middle.wwww();
        let half = self.reach(|axis| axis - middle * axis.wwww()) / nearest_w;
        let clip = middle.xyxy() * Vec4::new(1.0, -1.0, 1.0, -1.0) + half.xyxy() * Vec4::new(-1.0, -1.0, 1.0, 1.0);
        let sides = size.extend(size.x).extend(size.y);
        let pixels = (clip + 1.0) * 0.5 * sides + Vec4::new(-0.1, -0.1, 0.1, 0.1);
        ((middle.z + half.z) * 1.0001, pixels.clamp(Vec4::ZERO, sides - 1.0).to_array().map(|pixel| pixel as u16))
    }
}
