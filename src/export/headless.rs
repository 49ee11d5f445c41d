//! Pictures with no window: tiled when they are large, and read back while the next part draws.

use std::{collections::VecDeque, path::Path};

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use super::{
    ExportError,
    encode::{save_exr, save_png, unknown_format},
    files::extension,
    palette::Palette,
};
use crate::{
    Alpha, Gpu, Image, Pass, Region, RenderError, Renderer, Scene, Target, Tile, View,
    gpu::{Readback, TextureShape},
    render::Plan,
};

/// A picture with more offscreen samples than this is drawn in tiles.
const WHOLE_SAMPLES: u64 = 18 << 20;
/// A tile's side in offscreen pixels, before its guard band.
const TILE_SIDE: u32 = 1536;
/// Tiles and frames that may be on the GPU at once.
const IN_FLIGHT: usize = 2;

/// Draws scenes to images in memory and to files.
pub struct Headless {
    renderer: Renderer,
    spare: Vec<Readback>,
}

/// A picture whose last tiles are still on the GPU.
pub(super) struct Pending {
    size: UVec2,
    texels: Vec<[u8; 4]>,
    tiles: VecDeque<(UVec2, Readback)>,
}

impl Headless {
    /// Opens a device of its own.
    pub fn new() -> Result<Self, RenderError> {
        Gpu::headless().map(|gpu| Self::on(&gpu.device, &gpu.queue))
    }

    /// Uses your device.
    pub fn on(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self { renderer: Renderer::new(device, queue), spare: Vec::new() }
    }

    /// The renderer inside, for its statistics, timing and picking.
    pub fn renderer(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    /// Any pass as 8-bit RGBA with straight alpha, at up to 32,768 pixels a side.
    pub fn render(&mut self, scene: &mut Scene, view: &View, size: impl Into<UVec2>) -> Result<Image, RenderError> {
        let pending = self.start(scene, view, size.into(), TextureFormat::Rgba8Unorm)?;
        self.finish(pending)
    }

    /// The first channel of a pass as floats, row by row. For [`Pass::Distance`], these are true distances.
    pub fn render_floats(
        &mut self,
        scene: &mut Scene,
        view: &View,
        size: impl Into<UVec2>,
    ) -> Result<Vec<f32>, RenderError> {
        let pending = self.start(scene, view, size.into(), TextureFormat::R32Float)?;
        Ok(self.finish_texels(pending)?.into_iter().map(f32::from_le_bytes).collect())
    }

    /// Writes a pass as its file's name asks. Edges are 8-bit grey in PNG; depth is 16-bit grey in
    /// PNG and true distance in `.exr`. Pixel art is reduced to its palette.
    pub fn save(
        &mut self,
        scene: &mut Scene,
        view: &View,
        size: impl Into<UVec2>,
        path: impl AsRef<Path>,
    ) -> Result<(), ExportError> {
        let (path, size) = (path.as_ref(), size.into());
        match (view.pass, extension(path).as_str()) {
            (Pass::Depth | Pass::Distance, "exr") => {
                save_exr(path, size, &self.render_floats(scene, &View { pass: Pass::Distance, ..*view }, size)?)
            }
            (Pass::Distance, _) => Err(ExportError::format(path, "true distance needs a .exr file")),
            (Pass::Depth, "png") => {
                let grey = self
                    .render_floats(scene, view, size)?
                    .into_iter()
                    .map(|grey| ((grey * 65535.0).round() as u16).to_be_bytes());
                save_png(
                    path,
                    size,
                    (png::ColorType::Grayscale, png::BitDepth::Sixteen),
                    grey.collect::<Vec<_>>().as_flattened(),
                )
            }
            (Pass::Edges, "png") => {
                let grey: Vec<u8> = self.render(scene, view, size)?.pixels().iter().map(|pixel| pixel[0]).collect();
                save_png(path, size, (png::ColorType::Grayscale, png::BitDepth::Eight), &grey)
            }
            (_, "png" | "jpg" | "jpeg" | "webp") => {
                let image = self.render(scene, view, size)?;
                let palette = Palette::size_for(scene, view.pass).map(|colors| Palette::new([image.pixels()], colors));
                palette.map_or(image.clone(), |mut palette| palette.reduce(&image)).save(path)
            }
            _ => Err(unknown_format(path)),
        }
    }

    pub(super) fn start(
        &mut self,
        scene: &mut Scene,
        view: &View,
        size: UVec2,
        format: TextureFormat,
    ) -> Result<Pending, RenderError> {
        let plan = Plan::new(view, size, scene.style(), scene.time)?;
        let largest = self.renderer.context.limits.max_texture_dimension_2d;
        let samples = plan.size().as_u64vec2().element_product() * u64::from(plan.samples);
        let is_whole = samples <= WHOLE_SAMPLES
            && size.max(plan.size()).max_element() <= largest
            && size.element_product() as u64 <= WHOLE_SAMPLES;
        let side = if is_whole { size } else { UVec2::splat(TILE_SIDE.min(largest / 2) / plan.supersampling) };

        let mut pending = Pending { size, texels: Vec::new(), tiles: VecDeque::new() };
        for origin in (0..size.y)
            .step_by(side.y as usize)
            .flat_map(|y| (0..size.x).step_by(side.x as usize).map(move |x| UVec2::new(x, y)))
        {
            if pending.tiles.len() >= IN_FLIGHT {
                self.collect(&mut pending)?;
            }
            let region = Region { origin, size: side.min(size - origin) };
            let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
            let context = &self.renderer.context;
            let target =
                context.guarded(|| Ok(context.target("picture", TextureShape::new(region.size, format, usage))))?;
            let tile = Some(Tile { full_size: plan.full_size, origin: plan.tile.origin + origin });
            self.renderer.render(
                scene,
                &View { tile, ..*view },
                Target { alpha: Alpha::Straight, ..Target::from(&target) },
            )?;
            let context = &self.renderer.context;
            pending.tiles.push_back((
                origin,
                context.guarded(|| Ok(Readback::start(context, target.texture(), self.spare.pop())))?,
            ));
        }
        Ok(pending)
    }

    pub(super) fn finish(&mut self, pending: Pending) -> Result<Image, RenderError> {
        Ok(Image::new(pending.size, self.finish_texels(pending)?))
    }

    fn finish_texels(&mut self, mut pending: Pending) -> Result<Vec<[u8; 4]>, RenderError> {
        while !pending.tiles.is_empty() {
            self.collect(&mut pending)?;
        }
        Ok(pending.texels)
    }

    /// Waits for the oldest tile, and copies it into the picture.
    fn collect(&mut self, pending: &mut Pending) -> Result<(), RenderError> {
        let (Some((origin, readback)), width) = (pending.tiles.pop_front(), pending.size.x as usize) else {
            return Ok(());
        };
        pending.texels.resize(width * pending.size.y as usize, [0; 4]);
        let context = &self.renderer.context;
        let place = |y: u32, row: &[[u8; 4]]| {
            pending.texels[(origin.y + y) as usize * width + origin.x as usize..][..row.len()].copy_from_slice(row)
        };
        context.guarded(|| readback.rows(context, place))?;
        self.spare.push(readback);
        Ok(())
    }
}
