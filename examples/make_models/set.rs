//! A round patch of forest floor, with its top at y = 0.

use std::f32::consts::{PI, TAU};

use inkpass::glam::{Quat, Vec2, Vec3, vec3};
use serde_json::json;

use crate::{
    glb::Glb,
    shapes::{Paint, Parts, Shape, curve},
};

const MOSS: Paint = ("Moss", "#a5d66a");
const SOIL: Paint = ("Soil", "#a9744f");
const GRASS: Paint = ("Grass", "#5cb85a");
const STONE: Paint = ("Stone", "#b3b7c6");
const CAP: Paint = ("Cap", "#f0604d");
const STEM: Paint = ("Stem", "#fcefd4");
const PETAL: Paint = ("Petal", "#fffdf6");
const POLLEN: Paint = ("Pollen", "#ffc93e");

fn island(parts: &mut Parts) {
    let slab = |radius: f32, top: f32, depth: f32, scallop: f32| {
        Shape::surface(96, 20, move |around, along| {
            let profile = Vec2::from_angle((along - 0.5) * PI).map(|v| v.abs().powf(0.3).copysign(v));
            let (sin, cos) = (around * TAU).sin_cos();
            let reach =
                radius * (1.0 + 0.025 * (3.0 * TAU * around).sin() + scallop * (16.0 * TAU * around).sin()) * profile.x;
            let height = if along > 0.75 { 1.0 } else { (profile.y / 0.9).min(1.0) };
            vec3(reach * sin, top + depth * (height - 1.0) / 2.0, reach * cos)
        })
    };
    parts.add(MOSS, slab(2.9, 0.0, 0.22, 0.012));
    parts.add(SOIL, slab(2.72, -0.1, 0.42, 0.0));
}

fn mushroom(parts: &mut Parts) {
    parts.add(
        STEM,
        Shape::tube(20, 22, curve(Vec3::ZERO, vec3(-0.06, 0.45, 0.0), vec3(0.0, 0.92, 0.0)), |along| {
            0.2 - 0.07 * along
        }),
    );
    let (radii, centre) = (vec3(0.62, 0.46, 0.62), Vec3::Y * 0.9);
    parts.add(CAP, Shape::zone(40, 0.47, 1.0).placed(radii, Quat::IDENTITY, centre));
    parts.add(STEM, Shape::zone(40, 0.0, 0.5).placed(vec3(0.617, 0.1, 0.617), Quat::IDENTITY, centre - Vec3::Y * 0.04));
    for spot in 0..9 {
        let out = Quat::from_rotation_y(2.4 * spot as f32)
            * Quat::from_rotation_x(0.25 + 0.34 * (spot as f32).sqrt())
            * Vec3::Y;
        let (size, facing) =
            (0.085 + 0.025 * (spot % 3) as f32, Quat::from_rotation_arc(Vec3::Y, (out / radii).normalize()));
        parts
            .add(STEM, Shape::zone(16, 0.0, 1.0).placed(vec3(size, 0.032, size), facing, centre + out * radii * 0.985));
    }
}

fn stone(parts: &mut Parts) {
    let rough = |point: Vec3| {
        point * (1.0 + 0.14 * point.dot(vec3(5.1, 3.7, 7.3)).sin()) * vec3(0.36, 0.27, 0.3) + Vec3::Y * 0.08
    };
    parts.add(STONE, Shape::zone(7, 0.0, 1.0).faceted(rough));
}

fn tuft(parts: &mut Parts) {
    for blade in 0..5 {
        let (out, height) = (Quat::from_rotation_y(2.4 * blade as f32) * Vec3::Z, 0.5 - 0.06 * blade as f32);
        let path = curve(
            out * 0.04,
            out * 0.06 + Vec3::Y * height * 0.7,
            out * (0.1 + 0.05 * blade as f32) + Vec3::Y * height,
        );
        parts.add(GRASS, Shape::tube(7, 14, path, |along| 0.042 * (1.0 - along * along) + 0.004));
    }
}

fn daisy(parts: &mut Parts) {
    let (head, tilt) = (vec3(0.0, 0.72, 0.1), Quat::from_rotation_x(1.0));
    parts.add(GRASS, Shape::tube(8, 16, curve(Vec3::ZERO, vec3(0.05, 0.5, -0.08), head - Vec3::Z * 0.04), |_| 0.022));
    parts.add(POLLEN, Shape::zone(16, 0.0, 1.0).placed(vec3(0.085, 0.05, 0.085), tilt, head));
    for turn in (0..7).map(|petal| tilt * Quat::from_rotation_y(TAU * petal as f32 / 7.0)) {
        parts
            .add(PETAL, Shape::zone(12, 0.0, 1.0).placed(vec3(0.062, 0.022, 0.11), turn, head + turn * Vec3::Z * 0.16));
    }
}

pub fn build() -> Glb {
    // Each place is x, z and a scale.
    type Prop = (&'static str, fn(&mut Parts), &'static [[f32; 3]]);
    let props: [Prop; 5] = [
        ("Island", island, &[[0.0, 0.0, 1.0]]),
        ("Mushroom", mushroom, &[[-1.95, -1.05, 1.55], [-2.3, 0.25, 0.72], [1.35, -2.0, 0.9]]),
        ("Stone", stone, &[[2.3, -0.65, 1.2], [2.42, -0.05, 0.6], [-1.1, 2.2, 0.7]]),
        ("Tuft", tuft, &[[-1.75, 1.75, 1.0], [2.2, 1.15, 0.8], [0.3, -2.4, 1.3], [1.95, -1.4, 1.1], [0.5, 2.45, 0.55]]),
        ("Daisy", daisy, &[[-2.15, 1.15, 1.0], [2.1, -1.25, 1.35]]),
    ];
    let mut glb = Glb::new();
    for (name, make, places) in props {
        let mut parts = Parts::default();
        make(&mut parts);
        let mesh = parts.write(&mut glb, name);
        for (number, &[x, z, scale]) in places.iter().enumerate() {
            let rotation = Quat::from_rotation_y(0.7 * number as f32);
            let node = json!({ "name": format!("{name}{number}"), "mesh": mesh, "translation": [x, 0.0, z],
                "rotation": rotation, "scale": Vec3::splat(scale) });
            glb.node(None, node);
        }
    }
    glb
}
