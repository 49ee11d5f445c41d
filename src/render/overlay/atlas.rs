//! The overlay's two atlases: premultiplied images, and the fields behind their outlines.
//! A full atlas is emptied and refilled with what the frame needs, so unused images leave.

use std::cmp::Reverse;

use etagere::{AtlasAllocator, size2};
use glam::{UVec2, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use wgpu::{TextureFormat, TextureUsages};

use super::field;
use crate::{
    Image, OutlineShape, Region,
    gpu::{Context, Recorder, RenderError, TextureShape},
    render::mipmaps::{Transfer, halve, halved_size},
};

const FIRST_SIDE: u32 = 512;

/// What an atlas entry is made from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub image: usize,
    pub region: Region,
    /// How many times the region is halved.
    pub level: u32,
    /// For an outline's field, its shape and its margin in texels.
    pub field: Option<(OutlineShape, u32)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Patch {
    pub corner: UVec2,
    pub size: UVec2,
    /// For a field, the highest alpha in its image.
    pub peak_alpha: f32,
}

impl Patch {
    pub fn parameter(&self) -> Vec4 {
        self.corner.extend(self.size.x).extend(self.size.y).as_vec4()
    }
}

struct Atlas {
    format: TextureFormat,
    side: u32,
    view: Option<wgpu::TextureView>,
    space: AtlasAllocator,
    /// Each keeps the image whose identity is in its key.
    entries: FxHashMap<Key, (Patch, Image)>,
}

impl Atlas {
    fn new(format: TextureFormat, side: u32) -> Self {
        Self {
            format,
            side,
            view: None,
            space: AtlasAllocator::new(size2(side as i32, side as i32)),
            entries: FxHashMap::default(),
        }
    }

    fn view(&mut self, context: &Context) -> &wgpu::TextureView {
        let shape = TextureShape::new(UVec2::splat(self.side), self.format, TextureUsages::COPY_DST);
        self.view.get_or_insert_with(|| context.texture("atlas", &shape).create_view(&Default::default()))
    }

    /// Empties it, and doubles it if emptying alone has already failed or little would be freed.
    fn make_room(&mut self, context: &Context, attempts: u32) -> Result<(), RenderError> {
        let largest = context.limits.max_texture_dimension_2d.min(16_384);
        if attempts == 0 && self.side >= 2048 {
            self.space.clear();
            self.entries.clear();
            return Ok(());
        }
        RenderError::check_limit("texels a side of sprite atlas", 2 * u64::from(self.side), largest.into())?;
        *self = Self::new(self.format, 2 * self.side);
        Ok(())
    }
}

pub(super) struct Atlases([Atlas; 2]);

impl Atlases {
    pub fn new() -> Self {
        Self([TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Sint].map(|format| Atlas::new(format, FIRST_SIDE)))
    }

    pub fn find(&self, key: &Key) -> Option<Patch> {
        self.0[usize::from(key.field.is_some())].entries.get(key).map(|(patch, _)| *patch)
    }

    /// Adds what it can. If it had to make room, the caller must look everything up again.
    /// `attempts` counts the times that it has done so in this frame.
    pub fn add(
        &mut self,
        context: &Context,
        missing: FxHashMap<Key, Image>,
        attempts: &mut u32,
    ) -> Result<(), RenderError> {
        let mut missing: Vec<(Key, Image)> = missing.into_iter().collect();
        // Where an entry lies can change its rounding, so the order must not depend on addresses.
        let order = |key: &Key| {
            let Key { region, level, field, .. } = key;
            (
                Reverse(key.size().y),
                region.origin.to_array(),
                region.size.to_array(),
                *level,
                field.map(|(shape, _)| shape as u8),
            )
        };
        missing.sort_by(|a, b| (order(&a.0), a.1.pixels()).cmp(&(order(&b.0), b.1.pixels())));
        let mut placed = Vec::new();
        for (key, image) in missing {
            let (atlas, size) = (&mut self.0[usize::from(key.field.is_some())], key.size());
            let Some(space) = atlas.space.allocate(size2(size.x as i32, size.y as i32)) else {
                atlas.make_room(context, *attempts)?;
                *attempts += 1;
                placed.retain(|(other, ..): &(Key, Image, UVec2)| other.field.is_some() != key.field.is_some());
                break;
            };
            placed.push((key, image, UVec2::new(space.rectangle.min.x as u32, space.rectangle.min.y as u32)));
        }
        let made: Vec<(Vec<[u8; 4]>, f32)> = placed.par_iter().map(|(key, image, _)| key.texels(image)).collect();
        for ((key, image, corner), (texels, peak_alpha)) in placed.into_iter().zip(made) {
            let atlas = &mut self.0[usize::from(key.field.is_some())];
            context.write_texels(atlas.view(context).texture(), 0, corner, key.size(), &texels);
            atlas.entries.insert(key, (Patch { corner, size: key.size(), peak_alpha }, image));
        }
        Ok(())
    }

    pub fn offer(&mut self, recorder: &mut Recorder<'_>) {
        for (atlas, name) in self.0.iter_mut().zip(["atlas", "fields"]) {
            recorder.offer(name, atlas.view(recorder.context));
        }
    }
}

impl Key {
    pub fn image_size(&self) -> UVec2 {
        (self.region.size >> self.level).max(UVec2::ONE)
    }

    fn size(&self) -> UVec2 {
        self.image_size() + self.field.map_or(0, |(_, margin)| 2 * margin)
    }

    /// The entry's texels, and its image's highest alpha.
    fn texels(&self, image: &Image) -> (Vec<[u8; 4]>, f32) {
        let Transfer { linear, encoded } = Transfer::of(true);
        let premultiplied = |[red, green, blue, alpha]: [u8; 4]| {
            let scaled =
                |channel: u8| encoded[(usize::from(linear[usize::from(channel)]) * usize::from(alpha) + 127) / 255];
            [scaled(red), scaled(green), scaled(blue), alpha]
        };
        let (origin, end, mut size) = (self.region.origin, self.region.end(), self.region.size);
        let mut texels: Vec<[u8; 4]> =
            (origin.y..end.y).flat_map(|y| (origin.x..end.x).map(move |x| premultiplied(image.pixel(x, y)))).collect();
        for _ in 0..self.level {
            (texels, size) = (halve(size, &texels, true), halved_size(size));
        }
        let peak = texels.iter().map(|texel| texel[3]).max().unwrap_or(0);
        if let Some((shape, margin)) = self.field {
            texels = field::nearest_solid(size, &texels, peak, shape, margin);
        }
        (texels, f32::from(peak) / 255.0)
    }
}
