//! Finds the items inside a frustum, and the level of detail that each needs.

use glam::{Mat4, UVec2, Vec2, Vec3A, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::{
    Plan,
    resident::{Batch, Item, Resident},
};
use crate::shader::Features;

/// The most that a level of detail may stray from the full mesh, in the distance between samples.
const DETAIL_ERROR: f32 = 0.5;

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
    pub wave: u8,
    pub triangles: u32,
    /// Of its box's nearest corner; 1 if the box reaches the near plane.
    pub depth: f32,
    /// Of its box's furthest corner.
    pub far_depth: f32,
    /// The first and last pixels of its box.
    pub corners: [u16; 4],
    /// Along the camera's line of sight, to its box's middle; and from there to the box's ends.
    pub distance: f32,
    pub half_depth: f32,
}

/// In the order of their batches.
pub(super) fn cull(
    resident: &Resident,
    plan: &Plan,
    frustum: &Frustum,
    wanted: impl Fn(&Batch) -> bool + Sync,
) -> Vec<Seen> {
    let wanted: Vec<bool> = resident.batches.iter().map(wanted).collect();
    if !wanted.contains(&true) {
        return Vec::new();
    }
    let (eye_high, eye_low) = plan.eye();
    let (eye, forward) = ([eye_high, eye_low].map(Vec3A::from), plan.camera.rotation * Vec3A::NEG_Z);
    let error_pixels = DETAIL_ERROR / (plan.samples as f32).sqrt();
    let see = |&item: &Item| {
        let place =
            Some(&resident.placed.places[item.part()]).filter(|place| wanted[item.batch as usize] && place.shown)?;
        let batch = &resident.batches[item.batch as usize];
        let shape = &batch.piece.shape;
        let bounds = if batch.posed.is_some() { &place.bounds } else { &shape.bounds };
        let middle = (place.world.translation - eye[0] - eye[1]) + place.world.matrix3 * bounds.middle();
        let (turn, half) = (&place.world.matrix3, bounds.half_size());
        let axes = [turn.x_axis * half.x, turn.y_axis * half.y, turn.z_axis * half.z];

        let clip = &frustum.clip_from_relative;
        let projected =
            Projected { middle: *clip * middle.extend(1.0), axes: axes.map(|axis| *clip * axis.extend(0.0)) };
        // A hull reaches outside its box.
        let exempt = !plan.optimize || batch.features.contains(Features::HULL);
        if !exempt && projected.is_outside() {
            return None;
        }
        let nearest_w = projected.middle.w - projected.axes.iter().map(|axis| axis.w.abs()).sum::<f32>();
        let allowed = error_pixels * nearest_w / (frustum.pixels_per_unit * place.scale);
        let level = shape.levels[1..].iter().take_while(|level| level.error <= allowed).count();
        let whole = (1.0, [0, 0, frustum.size.x as u16 - 1, frustum.size.y as u16 - 1]);
        let (depth, corners) =
            if exempt || nearest_w <= 0.0 { whole } else { projected.footprint(frustum.size.as_vec2()) };
        Some(Seen {
            item,
            level: level as u8,
            mirrored: place.mirrored,
            wave: 0,
            triangles: shape.levels[level].index_count / 3,
            depth,
            far_depth: projected.furthest_depth(),
            corners,
            distance: middle.dot(forward),
            half_depth: axes.iter().map(|axis| axis.dot(forward).abs()).sum(),
        })
    };
    let chunks: Vec<Vec<Seen>> =
        resident.items.par_chunks(2048).map(|items| items.iter().filter_map(see).collect()).collect();
    chunks.concat()
}

/// A box in clip space.
struct Projected {
    middle: Vec4,
    axes: [Vec4; 3],
}

impl Projected {
    fn is_outside(&self) -> bool {
        let beyond = |distances: fn(Vec4) -> Vec4| {
            let reach: Vec4 = self.axes.iter().map(|&axis| distances(axis).abs()).sum();
            (distances(self.middle) + reach * 1.0001).cmplt(Vec4::ZERO).any()
        };
        beyond(|clip| clip.wwww() + clip.xxyy() * Vec4::new(1.0, -1.0, 1.0, -1.0))
            || beyond(|clip| {
                clip.wwww() * Vec4::new(0.0, 1.0, 0.0, 1.0) + clip.zzzz() * Vec4::new(1.0, -1.0, 1.0, -1.0)
            })
    }

    fn furthest_depth(&self) -> f32 {
        let reach = |of: fn(&Vec4) -> f32| self.axes.iter().map(of).map(f32::abs).sum::<f32>();
        (self.middle.z - reach(|axis| axis.z)) / (self.middle.w + reach(|axis| axis.w))
    }

    /// The nearest depth and the pixels covered, both rounded outwards. The box must be before the eye.
    fn footprint(&self, size: Vec2) -> (f32, [u16; 4]) {
        let (mut low, mut high) = (Vec4::MAX, Vec4::MIN);
        let [x, y, z] = self.axes;
        for edge in [x + y, x - y, y - x, -x - y] {
            for corner in [self.middle + edge + z, self.middle + edge - z] {
                let point = corner / corner.wwww();
                (low, high) = (low.min(point), high.max(point));
            }
        }
        let pixels = (Vec4::new(low.x, -high.y, high.x, -low.y) + 1.0) * 0.5 * size.extend(size.x).extend(size.y);
        let pixels =
            (pixels + Vec4::new(-0.1, -0.1, 0.1, 0.1)).clamp(Vec4::ZERO, size.extend(size.x).extend(size.y) - 1.0);
        (high.z * 1.0001, pixels.to_array().map(|pixel| pixel as u16))
    }
}
