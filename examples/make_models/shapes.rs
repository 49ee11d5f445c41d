//! Smooth shapes, gathered by colour into a glTF mesh.

use std::f32::consts::{PI, TAU};

use inkpass::{
    Color,
    glam::{Affine3A, Quat, Vec2, Vec3},
};
use serde_json::json;

use crate::glb::Glb;

#[derive(Clone, Default)]
pub struct Shape {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    indices: Vec<u16>,
    /// Two joints for each vertex, and the second one's weight.
    pulls: Vec<([u8; 2], f32)>,
}

impl Shape {
    /// A closed grid over `point(around, along)`, with both from 0 to 1.
    pub fn surface(sides: u16, rings: u16, point: impl Fn(f32, f32) -> Vec3) -> Self {
        let mut shape = Self::default();
        for (ring, side) in (0..=rings).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
            let (around, along) = (f32::from(side) / f32::from(sides), f32::from(ring) / f32::from(rings));
            // Normals are taken just off the poles, where the surface still has two directions.
            let inner = along.clamp(0.004, 0.996);
            let slopes = [
                point(around + 0.002, inner) - point(around - 0.002, inner),
                point(around, inner + 0.002) - point(around, inner - 0.002),
            ];
            shape.positions.push(point(around, along));
            shape.normals.push(slopes[0].normalize().cross(slopes[1].normalize()).normalize());
            if ring < rings {
                let [here, next] = [side, (side + 1) % sides].map(|side| ring * sides + side);
                shape.indices.extend([here, next, next + sides, here, next + sides, here + sides]);
            }
        }
        shape
    }

    /// Turns `profile(along)`, a radius and a height, about the Y axis.
    pub fn lathe(sides: u16, rings: u16, profile: impl Fn(f32) -> Vec2) -> Self {
        Self::surface(sides, rings, |around, along| {
            let (at, (sin, cos)) = (profile(along), (around * TAU).sin_cos());
            Vec3::new(at.x * sin, at.y, at.x * cos)
        })
    }

    /// The part of a unit ball between two latitudes, from 0 at the bottom to 1 at the top.
    pub fn zone(sides: u16, from: f32, to: f32) -> Self {
        let rings = (f32::from(sides) * 0.55 * (to - from)).ceil() as u16;
        Self::lathe(sides, rings, |along| Vec2::from_angle((from + (to - from) * along - 0.5) * PI))
    }

    pub fn ball(sides: u16, centre: Vec3, radii: Vec3) -> Self {
        Self::zone(sides, 0.0, 1.0).placed(radii, Quat::IDENTITY, centre)
    }

    /// A tube with round ends along a curve.
    pub fn tube(sides: u16, rings: u16, path: impl Fn(f32) -> Vec3, radius: impl Fn(f32) -> f32) -> Self {
        const CAP: f32 = 0.14;
        let bend = (path(0.5) - path(0.0)).cross(path(1.0) - path(0.5));
        let side = bend
            .try_normalize()
            .filter(|_| bend.length() > 1e-5)
            .unwrap_or((path(1.0) - path(0.0)).normalize().any_orthonormal_vector());
        Self::surface(sides, rings, |around, along| {
            let on_path = ((along - CAP) / (1.0 - 2.0 * CAP)).clamp(0.0, 1.0);
            let (past, girth) = (PI / 2.0 * (along - along.clamp(CAP, 1.0 - CAP)) / CAP).sin_cos();
            let ahead = (path((on_path + 0.01).min(1.0)) - path((on_path - 0.01).max(0.0))).normalize();
            let out = Quat::from_axis_angle(ahead, around * TAU) * side.reject_from(ahead).normalize();
            path(on_path) + (out * girth + ahead * past) * radius(on_path)
        })
    }

    pub fn placed(mut self, scale: Vec3, rotation: Quat, translation: Vec3) -> Self {
        let by = Affine3A::from_scale_rotation_translation(scale, rotation, translation);
        self.positions.iter_mut().for_each(|position| *position = by.transform_point3(*position));
        self.normals.iter_mut().for_each(|normal| *normal = rotation * (*normal / scale).normalize());
        self
    }

    /// With a normal for each face, after moving each corner.
    pub fn faceted(self, moved: impl Fn(Vec3) -> Vec3) -> Self {
        let mut flat = Self::default();
        for corners in self
            .indices
            .as_chunks::<3>()
            .0
            .iter()
            .map(|triangle| triangle.map(|i| moved(self.positions[usize::from(i)])))
        {
            let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
            if normal.length() > 1e-4 {
                flat.positions.extend(corners);
                flat.normals.extend([normal.normalize(); 3]);
            }
        }
        Self { indices: (0..flat.positions.len() as u16).collect(), ..flat }
    }

    pub fn pulled(self, pull: impl Fn(Vec3) -> ([u8; 2], f32)) -> Self {
        Self { pulls: self.positions.iter().map(|&position| pull(position)).collect(), ..self }
    }

    pub fn on(self, joint: u8) -> Self {
        self.pulled(|_| ([joint, 0], 0.0))
    }
}

/// A curve from `from` to `to` that leans towards `via`.
pub fn curve(from: Vec3, via: Vec3, to: Vec3) -> impl Fn(f32) -> Vec3 {
    move |along| from.lerp(via, along).lerp(via.lerp(to, along), along)
}

/// A material's name and sRGB colour.
pub type Paint = (&'static str, &'static str);

/// The shapes of one mesh.
#[derive(Default)]
pub struct Parts(Vec<(Paint, Shape)>);

impl Parts {
    pub fn add(&mut self, paint: Paint, shape: Shape) {
        let at = self.0.iter().position(|(other, _)| *other == paint).unwrap_or(self.0.len());
        self.0.resize(self.0.len().max(at + 1), (paint, Shape::default()));
        let all = &mut self.0[at].1;
        all.indices.extend(shape.indices.iter().map(|index| index + all.positions.len() as u16));
        all.positions.extend(shape.positions);
        all.normals.extend(shape.normals);
        all.pulls.extend(shape.pulls);
    }

    /// Gives the mesh's index.
    pub fn write(self, glb: &mut Glb, name: &str) -> usize {
        let mut primitives = Vec::new();
        for (paint, shape) in self.0 {
            let arrays = |vectors: &[Vec3]| vectors.iter().map(Vec3::to_array).collect::<Vec<_>>();
            let mut attributes = json!({ "POSITION": glb.bounded(&arrays(&shape.positions)),
                "NORMAL": glb.accessor(&arrays(&shape.normals)) });
            if !shape.pulls.is_empty() {
                let used = |joint: u8, weight: f32| if weight > 0.0 { joint } else { 0 };
                let (joints, weights): (Vec<_>, Vec<_>) = shape
                    .pulls
                    .iter()
                    .map(|&([a, b], weight)| {
                        ([used(a, 1.0 - weight), used(b, weight), 0, 0], [1.0 - weight, weight, 0.0, 0.0])
                    })
                    .unzip();
                (attributes["JOINTS_0"], attributes["WEIGHTS_0"]) =
                    (glb.accessor(&joints).into(), glb.accessor(&weights).into());
            }
            let indices = glb.accessor(shape.indices.as_chunks::<1>().0);
            primitives.push(json!({ "attributes": attributes, "indices": indices, "material": material(glb, paint) }));
        }
        glb.add("meshes", json!({ "name": name, "primitives": primitives }))
    }
}

fn material(glb: &mut Glb, (name, color): Paint) -> usize {
    let known =
        glb.json["materials"].as_array().and_then(|all| all.iter().position(|material| material["name"] == name));
    known.unwrap_or_else(|| {
        let color = color
            .parse::<Color>()
            .expect("it is a colour")
            .linear()
            .to_array()
            .map(|c| (f64::from(c) * 1e4).round() / 1e4);
        glb.add(
            "materials",
            json!({ "name": name, "pbrMetallicRoughness": { "baseColorFactor": color, "metallicFactor": 0 } }),
        )
    })
}
