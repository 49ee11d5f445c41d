//! Turns sprites into the records that `overlay.wesl` reads, in drawing order.

use glam::{Affine2, BVec2, Mat2, UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    atlas::{Atlases, Key, Patch},
    bins::PixelBox,
    effects::{self, flags},
};
use crate::{
    Anchor, Blend, Effect, Filter, Image, Region, Scene, SceneError,
    gpu::{Context, RenderError, gpu_struct},
    overlay::{self, Cel},
    render::Plan,
    shader::Features,
};

/// Sprites in one parallel task.
const CHUNK: usize = 4096;

gpu_struct! {
    pub(super) struct Sprite {
        texel_from_pixel: Mat2,
        texel_offset: Vec2,
        place: [u16; 2],
        size: [u16; 2],
        tint: [u8; 4],
        flags: u32,
        parameters: u32,
        group: u32,
    }
}

gpu_struct! {
    pub(super) struct Grid {
        corner: Vec2,
        size: Vec2,
        scale: f32,
        unused: f32,
    }
}

/// One thing to draw: a sprite, or its share of a group's outline.
#[derive(Clone, Copy)]
struct Turn {
    sprite: u32,
    /// 0 for the sprite itself.
    group: u32,
}

pub(super) struct Packer<'a> {
    scene: &'a Scene,
    plan: &'a Plan,
    order: Vec<Turn>,
    /// The output's own pixels first, then each virtual resolution.
    pub grids: Vec<Grid>,
    grid_of_layer: FxHashMap<i32, usize>,
    pub user_effects: Vec<Effect>,
    /// The longest side that an image may have in the atlas.
    largest_side: u32,
}

#[derive(Default)]
pub(super) struct Packed {
    sprites: Vec<Sprite>,
    pub boxes: Vec<PixelBox>,
    pub parameters: Vec<Vec4>,
    pub features: Features,
    /// What the atlases lack. Unless this is empty, the rest is incomplete.
    pub missing: FxHashMap<Key, Image>,
    last_found: Option<(Key, Patch)>,
}

impl Packed {
    pub fn patch(&mut self, atlases: &Atlases, image: &Image, key: Key) -> Patch {
        // Neighbouring sprites mostly share their image.
        let known = self.last_found.filter(|(last, _)| *last == key).or_else(|| Some((key, atlases.find(&key)?)));
        self.last_found = known;
        known.map(|(_, patch)| patch).unwrap_or_else(|| {
            self.missing.entry(key).or_insert_with(|| image.clone());
            Patch::default()
        })
    }
}

impl<'a> Packer<'a> {
    pub fn new(context: &Context, scene: &'a Scene, plan: &'a Plan) -> Result<Self, RenderError> {
        let sprites = &scene.overlay.sprites;
        let mut order: Vec<Turn> = (0..sprites.len() as u32).map(|sprite| Turn { sprite, group: 0 }).collect();
        // One parallel look at each sprite, since most need nothing more here.
        let glance = |sprite: &overlay::Sprite| (sprite.layer, sprite.follow.is_some() || sprite.effects.is_some());
        let (layers, is_special): (Vec<i32>, Vec<bool>) = sprites.par_iter().with_min_len(CHUNK).map(glance).unzip();
        if !layers.is_sorted() {
            order.sort_by_key(|turn| layers[turn.sprite as usize]);
        }
        let mut user_effects: Vec<Effect> = Vec::new();
        let mut groups: FxHashMap<&str, (usize, Vec<Turn>)> = FxHashMap::default();
        for (at, turn) in order.iter().enumerate().filter(|(_, turn)| is_special[turn.sprite as usize]) {
            let sprite = &sprites[turn.sprite as usize];
            sprite.follow.iter().try_for_each(|anchor| anchor_point(scene, anchor).map(drop))?;
            let Some(effects) = &sprite.effects else { continue };
            for effect in effects.user.iter().map(|user| user.effect()) {
                if !user_effects.contains(effect) {
                    user_effects.push(effect.clone());
                }
            }
            if let Some(outline) = effects.outline.as_ref().filter(|outline| !outline.group.is_empty()) {
                let (first, members) = groups.entry(&outline.group).or_insert((at, Vec::new()));
                members.push(Turn { group: *first as u32 + 1, ..*turn });
            }
        }
        if !groups.is_empty() {
            // A group's outline goes just behind its hindmost member.
            let before: FxHashMap<usize, Vec<Turn>> = groups.into_values().collect();
            order = order
                .iter()
                .enumerate()
                .flat_map(|(at, turn)| before.get(&at).into_iter().flatten().chain([turn]))
                .copied()
                .collect();
        }

        let full = plan.full_size;
        let grid = |size: UVec2| {
            let scale = (full / size.max(UVec2::ONE)).min_element().max(1) as f32;
            Grid {
                corner: ((full.as_vec2() - size.as_vec2() * scale) / 2.0).floor(),
                size: size.as_vec2(),
                scale,
                unused: 0.0,
            }
        };
        let resolutions = &scene.overlay.resolutions;
        RenderError::check_limit("layers with a virtual resolution", resolutions.len() as u64, 0xffff)?;
        Ok(Self {
            scene,
            plan,
            order,
            grids: [full].iter().chain(resolutions.values()).copied().map(grid).collect(),
            grid_of_layer: resolutions.keys().copied().zip(1..).collect(),
            user_effects,
            largest_side: context.limits.max_texture_dimension_2d.min(16_384) - 256,
        })
    }

    /// The records come apart and in chunks, so that they can be joined while the boxes are put to use.
    pub fn pack(&self, atlases: &Atlases) -> (Packed, Vec<Vec<Sprite>>) {
        let chunk = |turns: &[Turn]| {
            let mut packed = Packed {
                sprites: Vec::with_capacity(turns.len()),
                boxes: Vec::with_capacity(turns.len()),
                ..Packed::default()
            };
            turns.iter().for_each(|&turn| _ = self.pack_one(atlases, turn, &mut packed));
            packed
        };
        let mut chunks: Vec<Packed> = self.order.par_chunks(CHUNK).map(chunk).collect();
        let mut all = Packed { features: Features::GRIDS.when(self.grids.len() > 1), ..Packed::default() };
        all.boxes.reserve(self.order.len());
        for chunk in &mut chunks {
            let before = all.parameters.len() as u32;
            if before > 0 {
                chunk.sprites.iter_mut().for_each(|sprite| sprite.parameters += before);
            }
            all.boxes.append(&mut chunk.boxes);
            all.parameters.append(&mut chunk.parameters);
            all.missing.extend(chunk.missing.drain());
            all.features |= chunk.features;
        }
        (all, chunks.into_iter().map(|chunk| chunk.sprites).collect())
    }

    /// The key of an image that is drawn at `scale`. Small drawings use halved copies.
    pub fn key(&self, image: &Image, region: Region, scale: f32) -> Key {
        let mut level =
            if scale <= 0.5 { (scale.recip() as u32).ilog2().min(region.size.max_element().ilog2()) } else { 0 };
        while region.size.max_element() >> level > self.largest_side {
            level += 1;
        }
        Key { image: image.identity(), region, level, field: None }
    }

    /// `None` if the sprite does not show.
    fn pack_one(&self, atlases: &Atlases, turn: Turn, out: &mut Packed) -> Option<()> {
        let sprite = &self.scene.overlay.sprites[turn.sprite as usize];
        let grid_index =
            if self.grids.len() > 1 { self.grid_of_layer.get(&sprite.layer).copied().unwrap_or(0) } else { 0 };
        let grid = &self.grids[grid_index];
        let opacity =
            Some((f32::from(sprite.tint.0[3]) * sprite.opacity + 0.5) as u8).filter(|&opacity| opacity > 0)?;
        let (source, whole) = match sprite.art.at(self.scene.time - f64::from(sprite.start)) {
            Cel::Picture(image, region) => {
                let scale = if sprite.filter == Filter::Linear { sprite.scale.abs().max_element() } else { 1.0 };
                (Some((image, self.key(image, region, scale))), region.size)
            }
            Cel::Blank(size) => (None, size.unwrap_or(grid.size.as_uvec2()).clamp(UVec2::ONE, UVec2::splat(0xffff))),
        };
        let size = source.map_or(whole, |(_, key)| key.image_size());
        let scale = sprite.scale * whole.as_vec2() / size.as_vec2();
        let pixel_from_texel = self.placement(sprite, grid, scale, size.as_vec2())?;
        let reach = sprite
            .effects
            .as_ref()
            .map_or(Vec2::ZERO, |effects| effects::outline_reach(effects, scale, size.as_vec2() / whole.as_vec2()));
        let pixels = self.pixel_box(&pixel_from_texel, size.as_vec2(), reach, grid)?;

        let mut flags = (grid_index as u32) << 16 | if sprite.blend == Blend::Additive { flags::ADDITIVE } else { 0 };
        flags |=
            [0, flags::NEAREST, flags::SHARP][sprite.filter as usize] | if source.is_none() { flags::BLANK } else { 0 };
        let parameters = out.parameters.len() as u32;
        if let Some(effects) = &sprite.effects {
            flags |= effects::write(
                effects,
                &effects::Setting { packer: self, atlases, source, reach, outline_only: turn.group > 0 },
                out,
            );
        }
        let [red, green, blue, _] = sprite.tint.0;
        out.features |=
            Features::TINT.when(red & green & blue < 255) | Features::SHARP_FILTER.when(sprite.filter == Filter::Sharp);
        let corner = source.map_or(UVec2::ZERO, |(image, key)| out.patch(atlases, image, key).corner);
        let texel_from_pixel = pixel_from_texel.inverse();
        out.boxes.push(pixels);
        out.sprites.push(Sprite {
            texel_from_pixel: texel_from_pixel.matrix2,
            texel_offset: texel_from_pixel.translation,
            place: corner.as_u16vec2().into(),
            size: size.as_u16vec2().into(),
            tint: [red, green, blue, opacity],
            flags,
            parameters,
            group: turn.group,
        });
        Some(())
    }

    /// From the sprite's texels to its layer's pixels.
    fn placement(&self, sprite: &overlay::Sprite, grid: &Grid, scale: Vec2, size: Vec2) -> Option<Affine2> {
        let mut position = sprite.position;
        if let Some(anchor) = &sprite.follow {
            let on_screen =
                self.plan.camera.project(anchor_point(self.scene, anchor).ok()?, self.plan.full_size.as_vec2())?;
            position += (on_screen - grid.corner) / grid.scale;
        }
        let mut turn = Mat2::from_diagonal(Vec2::select(BVec2::from(sprite.flip), -scale, scale));
        if sprite.rotation_degrees != 0.0 {
            turn = Mat2::from_angle(sprite.rotation_degrees.to_radians()) * turn;
        }
        let placed = Affine2::from_mat2_translation(turn, position - turn * (sprite.pivot * size));
        (turn.determinant().abs() > 1e-12 && placed.is_finite()).then_some(placed)
    }

    /// The target's pixels that a sprite, and `reach` texels around it, may touch.
    fn pixel_box(&self, pixel_from_texel: &Affine2, size: Vec2, reach: Vec2, grid: &Grid) -> Option<PixelBox> {
        let centre = pixel_from_texel.transform_point2(size / 2.0);
        let half = pixel_from_texel.matrix2.abs() * (size / 2.0 + reach) + if reach == Vec2::ZERO { 0.0 } else { 1.0 };
        let to_target = |pixel: Vec2| pixel * grid.scale + grid.corner - self.plan.tile.origin.as_vec2();
        // Rounding to whole pixels of the layer matters only where those are larger than the output's.
        let slack = Vec2::splat(grid.scale - 1.0);
        let low = (to_target(centre - half) - slack).max(Vec2::ZERO);
        let high = (to_target(centre + half) + slack - 0.001).min(self.plan.tile.size.as_vec2() - 0.5);
        low.cmple(high).all().then_some([low.x as u16, low.y as u16, high.x as u16, high.y as u16])
    }
}

fn anchor_point(scene: &Scene, anchor: &Anchor) -> Result<Vec3, SceneError> {
    let instance = scene.instance(anchor.instance)?;
    let node = anchor.node.map(|node| instance.index_of(node)).transpose()?;
    Ok(node.map_or(instance.transform.translation, |node| instance.pose.world[node].translation.into()) + anchor.offset)
}
