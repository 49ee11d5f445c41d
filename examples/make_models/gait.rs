//! The spider's clips. Each says where the body and feet are; the legs follow by two-bone IK.

use std::f32::consts::{PI, TAU};

use inkpass::glam::{EulerRot, Mat3, Quat, Vec3, vec3};
use serde_json::json;

use crate::{
    glb::Glb,
    spider::{ABDOMEN, BODY, EYES, FIRST_LEG, HEAD, Joint, leg},
};

const KEYS_PER_SECOND: f32 = 24.0;

/// Offsets from rest. Turns are yaw, pitch and roll in radians.
#[derive(Default)]
struct Stance {
    shift: Vec3,
    body_turn: Vec3,
    head_turn: Vec3,
    abdomen_turn: Vec3,
    /// 1 shuts the eyes.
    blink: f32,
    feet: [Vec3; 8],
}

fn walk(phase: f32) -> Stance {
    let wave = |cycles: f32, lag: f32| (TAU * (cycles * phase - lag)).sin();
    // Alternate legs step together, each a little after the one in front.
    let foot = |number: usize| {
        let own = (phase + 0.5 * (number + number / 4) as f32 - 0.05 * (number % 4) as f32).rem_euclid(1.0);
        let swing = own / 0.42;
        if swing < 1.0 {
            vec3(0.0, 0.2 * (PI * swing).sin(), -0.19 * (PI * swing).cos())
        } else {
            Vec3::Z * (0.19 - 0.38 * (own - 0.42) / 0.58)
        }
    };
    Stance {
        shift: vec3(0.02 * wave(1.0, 0.0), 0.035 * wave(2.0, 0.1), 0.0),
        body_turn: vec3(0.04 * wave(1.0, 0.2), 0.0, 0.035 * wave(1.0, 0.0)),
        head_turn: vec3(0.0, 0.035 * wave(2.0, 0.3), 0.06 * wave(1.0, 0.15)),
        abdomen_turn: vec3(0.1 * wave(1.0, 0.4), 0.06 * wave(2.0, 0.4), 0.0),
        blink: 0.0,
        feet: std::array::from_fn(foot),
    }
}

fn idle(phase: f32) -> Stance {
    let (breath, glance) = ((2.0 * TAU * phase).sin(), (TAU * phase).sin());
    let mut stance = Stance {
        shift: Vec3::Y * 0.025 * breath,
        head_turn: vec3(0.2 * glance, 0.0, -0.1 * glance),
        abdomen_turn: Vec3::Y * 0.04 * breath,
        blink: (1.4 - (phase - 0.625).abs() * 32.0).clamp(0.0, 1.0),
        ..Stance::default()
    };
    stance.feet[0].y = 0.12 * (6.0 * PI * phase).sin().powi(2) * f32::from(phase < 0.5);
    stance
}

fn hop(phase: f32) -> Stance {
    let arc = |from: f32, to: f32| (PI * ((phase - from) / (to - from)).clamp(0.0, 1.0)).sin().max(0.0);
    let (crouch, air) = (arc(0.0, 0.28) + 0.7 * arc(0.74, 1.0), arc(0.28, 0.74));
    Stance {
        shift: Vec3::Y * (0.85 * air - 0.24 * crouch),
        head_turn: Vec3::Y * (0.15 * crouch - 0.2 * air),
        abdomen_turn: Vec3::Y * (0.25 * air - 0.15 * crouch),
        blink: 0.6 * crouch,
        feet: [Vec3::Y * 0.8 * arc(0.32, 0.72); 8],
        ..Stance::default()
    }
}

fn turn(angles: Vec3) -> Quat {
    Quat::from_euler(EulerRot::YXZ, angles.x, angles.y, angles.z)
}

/// The thigh's and shin's turns, in the body's space, that put the ankle at `target` with the knee up.
fn reach([hip, knee, ankle]: [Vec3; 3], target: Vec3) -> [Quat; 2] {
    let (upper, lower) = (hip.distance(knee), knee.distance(ankle));
    let (distance, toward) = (hip.distance(target).min(0.999 * (upper + lower)), (target - hip).normalize());
    let along = (upper * upper - lower * lower + distance * distance) / (2.0 * distance);
    let bent = hip + toward * along + Vec3::Y.reject_from(toward).normalize() * (upper * upper - along * along).sqrt();
    let basis = |bone: Vec3, line: Vec3| {
        let (bone, hinge) = (bone.normalize(), line.cross(Vec3::Y).normalize());
        Quat::from_mat3(&Mat3::from_cols(bone, hinge, bone.cross(hinge)))
    };
    [(knee - hip, bent - hip), (ankle - knee, hip + toward * distance - bent)]
        .map(|(rest, posed)| basis(posed, toward) * basis(rest, ankle - hip).inverse())
}

/// Every joint's rotation in its parent.
fn rotations(stance: &Stance, joints: &[Joint]) -> Vec<[f32; 4]> {
    let (mut all, body, centre) =
        (vec![Quat::IDENTITY; joints.len()], turn(stance.body_turn), joints[usize::from(BODY)].place);
    for (joint, angles) in [(BODY, stance.body_turn), (HEAD, stance.head_turn), (ABDOMEN, stance.abdomen_turn)] {
        all[usize::from(joint)] = turn(angles);
    }
    for (number, step) in (0..).zip(stance.feet) {
        let [thigh, shin] =
            reach(leg(number), centre + body.inverse() * (leg(number)[2] + step - centre - stance.shift));
        // The boot stays level.
        all[usize::from(FIRST_LEG + 3 * number)..][..3].copy_from_slice(&[
            thigh,
            thigh.inverse() * shin,
            (body * shin).inverse(),
        ]);
    }
    all.into_iter().map(|rotation| rotation.normalize().to_array()).collect()
}

pub fn add_clips(glb: &mut Glb, joints: &[Joint]) {
    for (name, seconds, stance_at) in [("Walk", 1.0, walk as fn(f32) -> Stance), ("Idle", 4.0, idle), ("Hop", 1.0, hop)]
    {
        let steps = (seconds * KEYS_PER_SECOND) as usize;
        let stances: Vec<Stance> = (0..=steps).map(|key| stance_at((key % steps) as f32 / steps as f32)).collect();
        let times = glb.bounded(&(0..=steps).map(|key| [key as f32 / KEYS_PER_SECOND]).collect::<Vec<_>>());
        let clip = glb.add("animations", json!({ "name": name }));
        let poses: Vec<Vec<[f32; 4]>> = stances.iter().map(|stance| rotations(stance, joints)).collect();
        for joint in 0..joints.len() {
            let values = glb.accessor(&poses.iter().map(|pose| pose[joint]).collect::<Vec<_>>());
            glb.channel(clip, json!({ "node": joint, "path": "rotation" }), times, values);
        }
        let places = glb.accessor(
            &stances.iter().map(|s| (joints[usize::from(BODY)].place + s.shift).to_array()).collect::<Vec<_>>(),
        );
        glb.channel(clip, json!({ "node": BODY, "path": "translation" }), times, places);
        let lids = glb.accessor(&stances.iter().map(|stance| [1.0, 1.0 - 0.9 * stance.blink, 1.0]).collect::<Vec<_>>());
        EYES.into_iter().for_each(|eye| glb.channel(clip, json!({ "node": eye, "path": "scale" }), times, lids));
    }
}
