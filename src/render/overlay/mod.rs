//! The overlay pass: sprites are packed and listed by screen tile, then drawn by one dispatch.

mod atlas;
mod bins;
mod effects;
mod field;
mod pack;

use glam::{IVec2, UVec2, Vec4};
use rayon::prelude::*;
use wgpu::{BufferUsages, TextureFormat};

use super::{Pass, Plan};
use crate::{
    Scene,
    gpu::{Context, Mirror, Recorder, RenderError, TextureShape, gpu_struct},
    shader::{Features, Program},
};
use atlas::Atlases;
use pack::{Grid, Packer};

gpu_struct! {
    struct Overlay {
        size: UVec2,
        origin: IVec2,
        time: f32,
        tile_columns: u32,
    }
}

pub(super) struct OverlayPass {
    atlases: Atlases,
    sampler: wgpu::Sampler,
    sprites: Mirror<pack::Sprite>,
    parameters: Mirror<Vec4>,
    grids: Mirror<Grid>,
    tiles: Mirror<u32>,
}

/// How far from a pixel water may look for the 3D picture, in offscreen pixels.
pub(super) fn ripple_reach(scene: &Scene, plan: &Plan) -> f32 {
    let sprites = scene.overlay.sprites.iter().take_while(|_| plan.is_tiled());
    let amplitudes = sprites
        .filter_map(|sprite| sprite.effects.as_ref()?.water.filter(|water| water.behind))
        .map(|water| water.amplitude);
    1.5 * amplitudes.sum::<f32>() * plan.full_pixels().y
}

impl OverlayPass {
    pub fn new(context: &Context) -> Self {
        let linear = wgpu::FilterMode::Linear;
        Self {
            atlases: Atlases::new(),
            sampler: context.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: linear,
                min_filter: linear,
                ..Default::default()
            }),
            sprites: Mirror::new("sprites", BufferUsages::empty()),
            parameters: Mirror::new("effect parameters", BufferUsages::empty()),
            grids: Mirror::new("layers", BufferUsages::empty()),
            tiles: Mirror::new("sprite tiles", BufferUsages::empty()),
        }
    }

    /// Gives the features with which the sprites are composed.
    pub fn run(&mut self, recorder: &mut Recorder<'_>, scene: &Scene, plan: &Plan) -> Result<Features, RenderError> {
        if scene.overlay.sprites.is_empty() || !matches!(plan.pass, Pass::Final | Pass::Overlay) {
            return Ok(Features::empty());
        }
        let context = recorder.context;
        let packer = Packer::new(context, scene, plan)?;
        let (mut packed, mut records) = packer.pack(&self.atlases);
        let mut attempts = 0;
        while !packed.missing.is_empty() {
            self.atlases.add(context, std::mem::take(&mut packed.missing), &mut attempts)?;
            (packed, records) = packer.pack(&self.atlases);
        }
        RenderError::check_limit("sprites on screen", packed.boxes.len() as u64, crate::limits::SPRITES)?;

        let size = plan.tile.size;
        // The scope keeps this thread working, where a join would put it to sleep.
        let (mut tiles, table) = (Ok(Vec::new()), self.tiles.spare());
        let sprites = rayon::in_place_scope(|scope| {
            scope.spawn(|_| tiles = bins::list_by_tile(&packed.boxes, size, context.largest_storage() / 4, table));
            let all = joined(&records, self.sprites.spare());
            self.sprites.upload(context, all)
        });
        let overlay = Overlay {
            size,
            origin: plan.tile.origin.as_ivec2(),
            time: scene.time as f32,
            tile_columns: size.x.div_ceil(bins::TILE),
        };
        recorder.offer_uniform("overlay", &overlay);
        recorder.offer("tiles", &self.tiles.upload(context, tiles?)?);
        recorder.offer("sprite_table", &sprites?);
        recorder.offer("parameters", &self.parameters.upload(context, packed.parameters)?);
        recorder.offer("grids", &self.grids.upload(context, packer.grids)?);
        recorder.offer("atlas_sampler", &self.sampler);
        self.atlases.offer(recorder);

        let ripples = packed.features & Features::RIPPLES;
        for [written, read] in [["sprites_out", "sprites"], ["ripples_out", "ripples"]]
            .into_iter()
            .take(if ripples.is_empty() { 1 } else { 2 })
        {
            recorder.offer_layer(written, read, TextureShape::storage(size, TextureFormat::Rgba16Float));
        }
        let program =
            Program { effects: packer.user_effects, ..Program::kernel("overlay", "draw_sprites", packed.features) };
        recorder.dispatch("overlay", &program, (size + 7) / 8);
        Ok(Features::SPRITES | ripples)
    }
}

/// Puts chunks end to end, in the memory of `all`.
fn joined(chunks: &[Vec<pack::Sprite>], mut all: Vec<pack::Sprite>) -> Vec<pack::Sprite> {
    all.resize(chunks.iter().map(Vec::len).sum(), pack::Sprite::default());
    let mut rest = &mut all[..];
    let places: Vec<_> = chunks.iter().filter_map(|chunk| rest.split_off_mut(..chunk.len())).collect();
    places.into_par_iter().zip(chunks).for_each(|(place, chunk)| place.copy_from_slice(chunk));
    all
}
