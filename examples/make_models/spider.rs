//! The spider's body and skeleton. It faces +Z and stands on y = 0.

use std::f32::consts::FRAC_PI_2;

use inkpass::glam::{Mat4, Quat, Vec2, Vec3, vec3};
use serde_json::json;

use crate::{
    gait,
    glb::Glb,
    shapes::{Paint, Parts, Shape, curve},
};

const FUR: Paint = ("Fur", "#8f6fe8");
const LEGS: Paint = ("Legs", "#6a4cc0");
const STRIPE: Paint = ("Stripe", "#ffb23e");
const WHITE: Paint = ("White", "#fffdf6");
const IRIS: Paint = ("Iris", "#23b5a0");
const DARK: Paint = ("Dark", "#2a1a4a");
const CHEEK: Paint = ("Cheek", "#ff9cc2");
const BOOT: Paint = ("Boot", "#f2503f");

pub const BODY: u8 = 0;
pub const HEAD: u8 = 1;
pub const ABDOMEN: u8 = 2;
pub const EYES: [u8; 2] = [3, 4];
/// Each leg has a thigh, a shin and a foot, from here on.
pub const FIRST_LEG: u8 = 5;

const HEAD_CENTRE: Vec3 = vec3(0.0, 1.02, 0.42);
const HEAD_RADII: Vec3 = vec3(0.62, 0.54, 0.52);

pub struct Joint {
    pub name: String,
    pub parent: Option<u8>,
    /// In the model, at rest.
    pub place: Vec3,
}

/// A leg's hip, knee and ankle. Legs 0 to 3 are on the left, from the front.
pub fn leg(number: u8) -> [Vec3; 3] {
    let (row, mirror) = (usize::from(number % 4), vec3(if number < 4 { 1.0 } else { -1.0 }, 1.0, 1.0));
    let (sin, cos) = [47.0_f32, 77.0, 107.0, 137.0][row].to_radians().sin_cos();
    let (hip, out) = (vec3(0.26, 0.68, 0.3 - 0.16 * row as f32), vec3(sin, 0.0, cos));
    [hip, hip + out * 0.82 + Vec3::Y * 0.46, (hip + out * 1.22).with_y(0.3)].map(|point| point * mirror)
}

fn skeleton() -> Vec<Joint> {
    let joint = |name: &str, parent: Option<u8>, place: Vec3| Joint { name: name.into(), parent, place };
    let mut joints = vec![
        joint("body", None, vec3(0.0, 0.75, 0.0)),
        joint("head", Some(BODY), vec3(0.0, 0.85, 0.25)),
        joint("abdomen", Some(BODY), vec3(0.0, 0.9, -0.15)),
        joint("eye.L", Some(HEAD), on_head(0.4, 0.14).0),
        joint("eye.R", Some(HEAD), on_head(-0.4, 0.14).0),
    ];
    for number in 0..8 {
        let (thigh, suffix) =
            (joints.len() as u8, format!("{}.{}", number % 4 + 1, if number < 4 { "L" } else { "R" }));
        let bones = ["thigh", "shin", "foot"].into_iter().zip([BODY, thigh, thigh + 1]).zip(leg(number));
        joints.extend(bones.map(|((name, parent), place)| joint(&format!("{name}{suffix}"), Some(parent), place)));
    }
    joints
}

/// A point of the head by its angles from straight ahead, and the turn that faces out from there.
fn on_head(across: f32, up: f32) -> (Vec3, Quat) {
    let turn = Quat::from_rotation_y(across) * Quat::from_rotation_x(-up);
    (HEAD_CENTRE + turn * Vec3::Z * HEAD_RADII, turn)
}

fn face(parts: &mut Parts) {
    // A ball whose poles lie along Z, so that it is round from the front.
    let disc = |sides: u16, radii: Vec3, turn: Quat, centre: Vec3| {
        Shape::zone(sides, 0.0, 1.0).placed(
            vec3(radii.x, radii.z, radii.y),
            turn * Quat::from_rotation_x(FRAC_PI_2),
            centre,
        )
    };
    for (side, eye) in [1.0, -1.0].into_iter().zip(EYES) {
        let (centre, turn) = (on_head(0.4 * side, 0.14).0, Quat::from_rotation_y(0.26 * side));
        let at = |x: f32, y: f32, z: f32| centre + turn * vec3(x, y, z);
        parts.add(WHITE, disc(32, vec3(0.215, 0.245, 0.13), turn, at(0.0, 0.0, -0.02)).on(eye));
        parts.add(IRIS, disc(28, vec3(0.135, 0.16, 0.05), turn, at(-0.025 * side, -0.012, 0.075)).on(eye));
        parts.add(DARK, disc(24, vec3(0.085, 0.105, 0.035), turn, at(-0.028 * side, -0.012, 0.1)).on(eye));
        parts.add(WHITE, disc(14, vec3(0.042, 0.046, 0.016), turn, at(-0.028 * side - 0.045, 0.05, 0.124)).on(eye));

        for (across, up, size) in [(0.2, 0.78, 0.062), (0.62, 0.7, 0.05)] {
            let (centre, turn) = on_head(across * side, up);
            parts.add(DARK, disc(16, vec3(size, size, 0.6 * size), turn, centre).on(HEAD));
            parts.add(
                WHITE,
                disc(8, Vec3::splat(0.3 * size), turn, centre + turn * vec3(-0.3, 0.2, 0.42) * size).on(HEAD),
            );
        }
        let (cheek, turn) = on_head(0.74 * side, -0.3);
        parts.add(CHEEK, disc(20, vec3(0.105, 0.07, 0.025), turn, cheek - turn * Vec3::Z * 0.004).on(HEAD));
        let root = on_head(0.17 * side, -0.5).0;
        let fang = curve(root, root + vec3(0.0, -0.05, 0.025), root + vec3(-0.012 * side, -0.12, 0.0));
        parts.add(WHITE, Shape::tube(10, 14, fang, |along| 0.04 - 0.031 * along).on(HEAD));
    }
    let smile = |along: f32| on_head(0.72 * (along - 0.5), -0.52 + 0.56 * (along - 0.5).powi(2)).0;
    parts.add(DARK, Shape::tube(8, 28, smile, |_| 0.017).on(HEAD));
    for (lean, length) in [(-0.16, 0.2), (0.02, 0.3), (0.19, 0.18)] {
        let root = HEAD_CENTRE + vec3(0.25 * lean, 0.5, 0.0);
        let tuft = curve(root, root + vec3(0.2 * lean, 0.8 * length, -0.02), root + vec3(lean * 1.2, length, 0.12));
        parts.add(FUR, Shape::tube(10, 16, tuft, |along| 0.065 * (1.0 - along) + 0.008).on(HEAD));
    }
}

fn trunk(parts: &mut Parts) {
    parts.add(FUR, Shape::ball(48, HEAD_CENTRE, HEAD_RADII).on(HEAD));
    parts.add(LEGS, Shape::ball(24, vec3(0.0, 0.72, 0.05), vec3(0.4, 0.26, 0.48)).on(BODY));
    let (tilt, borders) = (Quat::from_rotation_x(-1.12), [0.0, 0.36, 0.45, 0.55, 0.64, 0.74, 0.82, 1.0]);
    for (band, paint) in borders.windows(2).zip([FUR, STRIPE].into_iter().cycle()) {
        parts.add(
            paint,
            Shape::zone(48, band[0], band[1]).placed(vec3(0.72, 0.82, 0.7), tilt, vec3(0.0, 1.36, -0.72)).on(ABDOMEN),
        );
    }
}

fn limb(parts: &mut Parts, number: u8) {
    let ([hip, knee, ankle], thigh) = (leg(number), FIRST_LEG + 3 * number);
    // Two straight bones, joined by a short curve.
    let bend = curve(hip.lerp(knee, 0.72), knee, knee.lerp(ankle, 0.28));
    let path = |along: f32| match along {
        ..0.36 => hip.lerp(knee, 2.0 * along),
        ..0.64 => bend((along - 0.36) / 0.28),
        _ => knee.lerp(ankle, 2.0 * along - 1.0),
    };
    let across_knee = ((knee - hip).normalize() + (ankle - knee).normalize()).normalize();
    let pull = |point: Vec3| ([thigh, thigh + 1], ((point - knee).dot(across_knee) / 0.24 + 0.5).clamp(0.0, 1.0));
    parts.add(LEGS, Shape::tube(12, 36, path, |along| 0.088 - 0.03 * along).pulled(pull));

    let (ground, turn) =
        (ankle.with_y(0.0), Quat::from_rotation_y(0.45 * (ankle.x - hip.x).atan2(ankle.z - hip.z).clamp(-1.2, 1.2)));
    let mut add = |paint: Paint, shape: Shape, scale: Vec3, offset: Vec3| {
        parts.add(paint, shape.placed(scale, turn, ground + turn * offset).on(thigh + 2))
    };
    let drum = || {
        Shape::lathe(20, 10, |along| {
            Vec2::from_angle((along - 0.5) * std::f32::consts::PI).map(|v| v.abs().powf(0.45).copysign(v))
        })
    };
    add(BOOT, Shape::zone(20, 0.5, 1.0), vec3(0.135, 0.155, 0.2), vec3(0.0, 0.045, 0.075));
    add(
        BOOT,
        Shape::lathe(20, 2, |along| Vec2::new(1.0 - 0.1 * along, along)),
        vec3(0.108, 0.24, 0.108),
        vec3(0.0, 0.045, -0.01),
    );
    add(WHITE, drum(), vec3(0.15, 0.03, 0.22), vec3(0.0, 0.03, 0.07));
    add(WHITE, drum(), vec3(0.122, 0.04, 0.122), vec3(0.0, 0.29, -0.01));
}

pub fn build() -> Glb {
    let (mut glb, joints, mut parts) = (Glb::new(), skeleton(), Parts::default());
    for joint in &joints {
        let offset = joint.place - joint.parent.map_or(Vec3::ZERO, |parent| joints[usize::from(parent)].place);
        glb.node(joint.parent.map(usize::from), json!({ "name": joint.name, "translation": offset }));
    }
    let inverses: Vec<[f32; 16]> =
        joints.iter().map(|joint| Mat4::from_translation(-joint.place).to_cols_array()).collect();
    let inverses = glb.accessor(&inverses);
    let skin = glb.add("skins", json!({ "joints": Vec::from_iter(0..joints.len()), "inverseBindMatrices": inverses }));

    trunk(&mut parts);
    face(&mut parts);
    (0..8).for_each(|number| limb(&mut parts, number));
    let mesh = parts.write(&mut glb, "Spider");
    glb.node(None, json!({ "name": "Spider", "mesh": mesh, "skin": skin }));
    gait::add_clips(&mut glb, &joints);
    glb
}
