//! The sprites of `bench --sprites`: translucent discs of four colours, one layer each, bouncing off the frame.

use inkpass::{
    Art, Image, Scene, Sprite,
    glam::{UVec2, Vec2},
};
use rayon::prelude::*;

const COLORS: [[u8; 3]; 4] = [[235, 80, 70], [90, 200, 110], [70, 120, 240], [250, 210, 70]];
const FASTEST_PIXELS_PER_SECOND: f32 = 200.0;

pub struct Bouncing {
    first: usize,
    velocities: Vec<Vec2>,
    frame: Vec2,
}

fn disc(color: [u8; 3]) -> Art {
    let texel = |x: u32, y: u32| {
        let radius = UVec2::new(x, y).as_vec2().distance(Vec2::splat(15.5)) / 16.0;
        let [red, green, blue] = if radius > 0.7 { color.map(|channel| channel / 3) } else { color };
        [red, green, blue, (255.0 * (6.0 - 6.0 * radius).clamp(0.0, 0.85)) as u8]
    };
    Image::from_fn(32, 32, texel).into()
}

impl Bouncing {
    pub fn add(scene: &mut Scene, count: u32, frame: Vec2) -> Self {
        let (discs, first, mut random) = (COLORS.map(disc), scene.overlay.sprites.len(), fastrand::Rng::with_seed(1));
        let mut in_square = || Vec2::new(random.f32(), random.f32());
        let velocities = (0..count).map(|_| (2.0 * in_square() - 1.0) * FASTEST_PIXELS_PER_SECOND).collect();
        scene.overlay.sprites.extend((0..count).map(|index| {
            let layer = index * COLORS.len() as u32 / count;
            Sprite { layer: layer as i32, ..Sprite::new(discs[layer as usize].clone()).at(in_square() * frame) }
        }));
        Self { first, velocities, frame }
    }

    pub fn advance(&mut self, scene: &mut Scene, seconds: f32) {
        let sprites = scene.overlay.sprites[self.first..].par_iter_mut().zip(&mut self.velocities);
        sprites.with_min_len(8192).for_each(|(sprite, velocity)| {
            let next = sprite.position + *velocity * seconds;
            *velocity = Vec2::select(next.cmplt(Vec2::ZERO) | next.cmpgt(self.frame), -*velocity, *velocity);
            sprite.position += *velocity * seconds;
        });
    }
}
