//! Small scenes whose pictures are known. Under `flat()`, one unit is one pixel and the origin is the centre.

use std::{
    f32::consts::{PI, TAU},
    sync::{LazyLock, Mutex},
};

pub use inkpass::{glam::*, *};
pub use serde_json::{Value, json};

pub use crate::glb::Glb;

pub const SIDE: u32 = 128;
pub const RED: Color = Color::rgb(255, 0, 0);
pub const GREEN: Color = Color::rgb(0, 255, 0);
pub const BLUE: Color = Color::rgb(0, 0, 255);
pub const WHITE: Color = Color::WHITE;
/// White in the default shade band.
pub const SHADE: [u8; 4] = [0xbf, 0xb6, 0xce, 255];

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().expect("the tests need a GPU adapter"));

/// Renderers are reused, which saves compiling their pipelines again.
pub fn with_headless<T>(work: impl FnOnce(&mut Headless) -> T) -> T {
    static IDLE: Mutex<Vec<Headless>> = Mutex::new(Vec::new());
    let idle = IDLE.lock().unwrap().pop();
    let mut headless = idle.unwrap_or_else(|| Headless::on(&GPU.device, &GPU.queue));
    let outcome = work(&mut headless);
    IDLE.lock().unwrap().push(headless);
    outcome
}

/// A device of its own, with no optional features.
pub fn plain_device(required_limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue) {
    pollster::block_on(GPU.adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }))
        .unwrap()
}

pub fn flat() -> Camera {
    Camera::looking_at(Vec3::Z * 200.0, Vec3::ZERO, Lens::Orthographic { height: SIDE as f32, near: 0.0, far: 400.0 })
}

pub fn deep(eye: Vec3) -> Camera {
    Camera::looking_at(eye, Vec3::ZERO, Lens::Perspective { fov_degrees: 40.0, near: 0.1, far: 1000.0 })
}

pub fn draw_view(scene: &mut Scene, view: View, size: impl Into<UVec2>) -> Image {
    with_headless(|headless| headless.render(scene, &view, size)).unwrap()
}

pub fn draw(scene: &mut Scene, pass: Pass) -> Image {
    draw_view(scene, View { pass, ..View::new(flat()) }, [SIDE; 2])
}

/// The pixel whose lower left corner is at a point of the world.
pub fn at(image: &Image, x: i32, y: i32) -> [u8; 4] {
    image.pixel((64 + x) as u32, (63 - y) as u32)
}

/// Every pixel, with its centre in the world.
pub fn pixels(image: &Image) -> impl Iterator<Item = (Vec2, [u8; 4])> {
    (-64..64).flat_map(move |y| (-64..64).map(move |x| (ivec2(x, y).as_vec2() + 0.5, at(image, x, y))))
}

/// The pixels' worth of ink along a row of an edges pass.
pub fn ink_across(edges: &Image, xs: std::ops::Range<i32>, y: i32) -> f32 {
    xs.map(|x| f32::from(at(edges, x, y)[0]) / 255.0).sum()
}

pub fn count(image: &Image, wanted: impl Fn([u8; 4]) -> bool) -> usize {
    image.pixels().iter().filter(|&&pixel| wanted(pixel)).count()
}

pub fn srgb(linear: Vec3) -> [u8; 4] {
    let encode = |v: f32| 255.0 * if v <= 0.003_130_8 { v * 12.92 } else { 1.055 * v.min(1.0).powf(1.0 / 2.4) - 0.055 };
    linear.map(encode).round().extend(255.0).to_array().map(|level| level as u8)
}

pub fn gap(a: [u8; 4], b: [u8; 4]) -> u8 {
    (0..4).map(|i| a[i].abs_diff(b[i])).max().unwrap()
}

#[track_caller]
pub fn assert_color(found: [u8; 4], wanted: [u8; 4], levels: u8) {
    assert!(gap(found, wanted) <= levels, "found {found:?}, wanted {wanted:?}");
}

#[track_caller]
pub fn assert_near(found: f32, wanted: f32, tolerance: f32) {
    assert!((found - wanted).abs() <= tolerance, "found {found}, wanted {wanted} within {tolerance}");
}

#[track_caller]
pub fn assert_alike(a: &Image, b: &Image) {
    let comparison = compare(a, b);
    assert!(comparison.is_alike(), "{comparison}");
}

#[track_caller]
pub fn assert_says(error: impl ToString, words: &[&str]) {
    let text = error.to_string();
    assert!(words.iter().all(|word| text.contains(word)), "{text:?} lacks one of {words:?}");
}

pub fn quad([left, bottom, right, top]: [f32; 4], z: f32) -> Mesh {
    Mesh {
        positions: vec![vec3(left, bottom, z), vec3(right, bottom, z), vec3(right, top, z), vec3(left, top, z)],
        normals: vec![Vec3::Z; 4],
        uvs: vec![Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO],
        indices: vec![0, 1, 2, 0, 2, 3],
        ..Mesh::default()
    }
}

pub fn square(half: f32, z: f32) -> Mesh {
    quad([-half, -half, half, half], z)
}

pub fn joined(mut a: Mesh, b: Mesh) -> Mesh {
    a.indices.extend(b.indices.iter().map(|index| index + a.positions.len() as u32));
    a.positions.extend(b.positions);
    a.normals.extend(b.normals);
    a.uvs.extend(b.uvs);
    a
}

pub fn sphere(radius: f32, sides: u32) -> Mesh {
    let (mut mesh, rings) = (Mesh::default(), sides / 2);
    for (ring, side) in (0..=rings).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
        let normal = Quat::from_rotation_y(TAU * side as f32 / sides as f32)
            * Quat::from_rotation_x(PI * ring as f32 / rings as f32)
            * Vec3::Y;
        mesh.normals.push(normal);
        mesh.positions.push(normal * radius);
        let [here, next] = [side, (side + 1) % sides].map(|side| ring * sides + side);
        mesh.indices
            .extend([here, here + sides, next + sides, here, next + sides, next].into_iter().filter(|_| ring < rings));
    }
    mesh
}

/// The normal of a sphere at the origin, under a pixel of `flat()`.
pub fn sphere_normal(point: Vec2, radius: f32) -> Option<Vec3> {
    (point.length() < radius - 2.5).then(|| (point / radius).extend((1.0 - (point / radius).length_squared()).sqrt()))
}

pub fn model(parts: impl IntoIterator<Item = (&'static str, Mesh, Color)>) -> Model {
    Model::from_meshes(parts.into_iter().map(|(name, mesh, color)| {
        let mut material = Material::from_color(color);
        material.name = format!("{name} paint");
        (name, mesh, material)
    }))
    .unwrap()
}

/// A scene of one model in a style, lit from the camera unless the style says otherwise.
pub fn scene_of(model: &Model, style: &str) -> Scene {
    let mut scene = Scene::new();
    scene.add(model);
    let mut style = Style::from_toml(style).unwrap();
    if style.light == Style::default().light {
        (style.light.yaw, style.light.pitch) = (0.0, 0.0);
    }
    scene.set_style(style).unwrap();
    scene
}

pub fn scene(parts: impl IntoIterator<Item = (&'static str, Mesh, Color)>, style: &str) -> Scene {
    scene_of(&model(parts), style)
}

impl Glb {
    pub fn primitive(&mut self, mesh: &Mesh, material: Value) -> Value {
        let arrays = |vectors: &[Vec3]| vectors.iter().map(Vec3::to_array).collect::<Vec<_>>();
        let mut attributes = json!({ "POSITION": self.bounded(&arrays(&mesh.positions)),
            "NORMAL": self.accessor(&arrays(&mesh.normals)) });
        if !mesh.uvs.is_empty() {
            attributes["TEXCOORD_0"] = self.accessor(&mesh.uvs.iter().map(Vec2::to_array).collect::<Vec<_>>()).into();
        }
        let indices = self.accessor(&mesh.indices.iter().map(|&index| [index as u16]).collect::<Vec<_>>());
        json!({ "attributes": attributes, "indices": indices, "material": self.add("materials", material) })
    }

    /// Node 0 has mesh 0, with material 0.
    pub fn showing(mesh: &Mesh, material: Value) -> Self {
        let mut glb = Self::new();
        let primitive = glb.primitive(mesh, material);
        glb.add("meshes", json!({ "primitives": [primitive] }));
        glb.node(None, json!({ "mesh": 0, "name": "thing" }));
        glb
    }

    pub fn first(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Gives a texture info for the image, sampled as hard squares.
    pub fn texture(&mut self, image: &Image, extension: &str) -> Value {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("image").with_extension(extension);
        image.save(&file).unwrap();
        let view = self.view(&std::fs::read(file).unwrap());
        let (source, sampler) =
            (self.add("images", json!({ "bufferView": view })), self.add("samplers", json!({ "magFilter": 9728 })));
        json!({ "index": self.add("textures", json!({ "source": source, "sampler": sampler })) })
    }

    /// Adds a clip of one linear channel, with keys a second apart.
    pub fn animate<const N: usize>(&mut self, target: Value, values: &[[f32; N]]) {
        let times = self.bounded(&(0..values.len()).map(|key| [key as f32]).collect::<Vec<_>>());
        let (clip, values) = (self.add("animations", json!({})), self.accessor(values));
        self.channel(clip, target, times, values);
    }

    pub fn load(&self) -> Model {
        Model::from_bytes("test.glb", &self.bytes()).unwrap()
    }
}

pub fn solid(color: Color) -> Image {
    Image::from_fn(1, 1, |_, _| color.0)
}

pub fn halves(left: Color, right: Color) -> Image {
    Image::from_fn(2, 1, |x, _| [left, right][x as usize].0)
}

pub fn played(model: &Model, style: &str, time: f64) -> Scene {
    let mut scene = scene_of(model, style);
    scene.instances_mut().next().unwrap().play_named("0").unwrap();
    scene.time = time;
    scene
}
