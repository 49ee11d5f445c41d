//! Sprite sheets: a row for each clip and direction, and a column for each frame.

use std::{f32::consts::TAU, path::Path};

use glam::{Quat, UVec2, Vec2, Vec3, Vec3Swizzles};

use super::{ExportError, Headless, palette::Palette, write_file};
use crate::{
    Aa, Camera, Clip, Extent, Framing, Image, Lens, Pass, Region, RenderError, SheetIndex, Stage, Style, View, limits,
    overlay::{SheetFrame, SheetTag},
    style::{LineUnit, REFERENCE_HEIGHT},
};

/// In cells lower than this, scaled lines stop getting thinner, so that a sprite keeps its outline.
const LOWEST_SCALED_HEIGHT: f32 = 320.0;
/// High enough that no model a sheet is made of has vertices left out of its extent.
const VERTEX_BUDGET: usize = 20_000_000;

/// What a sprite sheet shows.
#[derive(Clone, Debug, PartialEq)]
pub struct SheetOptions {
    /// One cell's size.
    pub cell: UVec2,
    /// Clips of the stage's first model. With none, the sheet shows what the stage is playing.
    pub clips: Vec<Clip>,
    /// Directions, evenly round. Direction 0 faces the viewer, and the next turn to the viewer's left.
    pub directions: u32,
    /// Frames for each clip, evenly over one loop, without repeating the first.
    pub frames: u32,
    /// Takes the clips' horizontal travel out.
    pub in_place: bool,
    /// Whether cells have the ground shadow.
    pub ground_shadow: bool,
    /// The passes to make matching sheets of.
    pub passes: Vec<Pass>,
    /// How edges are smoothed.
    pub aa: Aa,
}

impl Default for SheetOptions {
    fn default() -> Self {
        let (cell, passes) = (UVec2::splat(128), vec![Pass::Final]);
        Self {
            cell,
            clips: Vec::new(),
            directions: 8,
            frames: 8,
            in_place: false,
            ground_shadow: false,
            passes,
            aa: Aa::Standard,
        }
    }
}

/// A finished sprite sheet.
#[derive(Clone, Debug)]
pub struct Sheet {
    /// One image for each pass asked for, in that order.
    pub images: Vec<Image>,
    /// Its frames and tags.
    pub index: SheetIndex,
}

impl Sheet {
    /// Writes the JSON for a sheet whose image is called `image_name`.
    pub fn save_index(&self, path: impl AsRef<Path>, image_name: &str) -> Result<(), ExportError> {
        let json = serde_json::to_vec_pretty(&self.index.for_image(image_name));
        write_file(&path, &json.map_err(|error| ExportError::format(path.as_ref(), error))?[..])
    }
}

impl Headless {
    /// Renders a sheet, orthographically, with one scale and one pivot for all its cells. The stage's
    /// shot gives the pitch, and the yaw of direction 0. `progress` is told the cells done and in all.
    pub fn render_sheet(
        &mut self,
        stage: &mut Stage,
        options: &SheetOptions,
        mut progress: impl FnMut(u32, u32),
    ) -> Result<Sheet, ExportError> {
        let style = stage.scene.style().clone();
        let mut heavier = style.clone();
        if style.line.unit == LineUnit::Scaled && !style.pixel.enabled {
            heavier.line.scale = (style.line.scale * (LOWEST_SCALED_HEIGHT / options.cell.y as f32).max(1.0)).min(32.0);
        }
        let restyle = |stage: &mut Stage, style: Style| {
            stage.scene.set_style(style).map_err(|error| ExportError::Options(error.to_string()))
        };
        restyle(stage, heavier)?;
        let sheet = self.fill_sheet(stage, options, &mut progress);
        restyle(stage, style).and(sheet)
    }

    fn fill_sheet(
        &mut self,
        stage: &mut Stage,
        options: &SheetOptions,
        progress: &mut dyn FnMut(u32, u32),
    ) -> Result<Sheet, ExportError> {
        let takes: Vec<Option<&Clip>> =
            if options.clips.is_empty() { vec![None] } else { options.clips.iter().map(Some).collect() };
        let grid = glam::U64Vec2::new(options.frames.into(), takes.len() as u64 * u64::from(options.directions));
        if grid.min_element() == 0 || options.cell.min_element() == 0 {
            return Err(ExportError::Options("a sheet needs at least one frame, one direction and one pixel".into()));
        }
        RenderError::check_limit(
            "pixels a side",
            grid.saturating_mul(options.cell.as_u64vec2()).max_element(),
            limits::PICTURE_SIDE,
        )?;
        let (size, cells) = (grid.as_uvec2() * options.cell, grid.element_product() as u32);

        let mut extent = Extent::default();
        for &take in &takes {
            let times = begin_take(stage, take, options)?.0;
            extent.include(stage.extent_within(&times, VERTEX_BUDGET / takes.len())?);
        }
        let (camera, pivot) = sheet_camera(stage, &extent, options)?;

        let mut sheets = vec![vec![[0_u8; 4]; size.element_product() as usize]; options.passes.len()];
        let (mut frames, mut tags) = (Vec::new(), Vec::<SheetTag>::new());
        for (number, &take) in takes.iter().enumerate() {
            let (times, seconds) = begin_take(stage, take, options)?;
            let playing =
                stage.scene.instances().next().and_then(|first| first.clip()).map_or("rest", Clip::name).to_owned();
            let is_taken = playing.is_empty() || tags.iter().any(|tag| tag.name == format!("{playing}_0"));
            let name = if is_taken { format!("{playing}{number}") } else { playing };
            for direction in 0..options.directions {
                let turned =
                    camera.orbited(pivot, Quat::from_rotation_y(TAU * direction as f32 / options.directions as f32));
                let (row, from) = (tags.len() as u32, frames.len());
                tags.push(SheetTag {
                    name: format!("{name}_{direction}"),
                    from,
                    to: from + times.len() - 1,
                    direction: "forward".into(),
                });
                for (column, &time) in (0..).zip(&times) {
                    stage.set_time(time)?;
                    let region = Region { origin: UVec2::new(column, row) * options.cell, size: options.cell };
                    for (sheet, &pass) in sheets.iter_mut().zip(&options.passes) {
                        let cell = self.render(
                            &mut stage.scene,
                            &View { pass, aa: options.aa, ..View::new(turned) },
                            options.cell,
                        )?;
                        for (y, pixels) in (region.origin.y..).zip(cell.pixels().chunks(options.cell.x as usize)) {
                            sheet[(y * size.x + region.origin.x) as usize..][..pixels.len()].copy_from_slice(pixels);
                        }
                    }
                    let end =
                        |frames: u32| (1000.0 * seconds * f64::from(frames) / f64::from(options.frames)).round() as u32;
                    frames.push(SheetFrame { region, milliseconds: (end(column + 1) - end(column)).max(1) });
                    progress(frames.len() as u32, cells);
                }
            }
        }

        let finish = |(pixels, &pass): (Vec<[u8; 4]>, &Pass)| {
            let image = Image::new(size, pixels);
            Palette::size_for(&stage.scene, pass)
                .map_or(image.clone(), |colors| Palette::new([image.pixels()], colors).reduce(&image))
        };
        let on_cell =
            camera.project(pivot, options.cell.as_vec2()).unwrap_or_default().round() / options.cell.as_vec2();
        Ok(Sheet {
            images: sheets.into_iter().zip(&options.passes).map(finish).collect(),
            index: SheetIndex::new(size, on_cell, frames, tags),
        })
    }
}

/// Starts a clip, and gives its frames' times and its length.
fn begin_take(stage: &mut Stage, clip: Option<&Clip>, options: &SheetOptions) -> Result<(Vec<f64>, f64), ExportError> {
    if let Some(first) = stage.scene.instances_mut().next() {
        clip.map_or(Ok(()), |clip| first.play(clip)).map_err(|error| ExportError::Options(error.to_string()))?;
        if options.in_place {
            first.set_in_place(true);
        }
    }
    let seconds = clip.map_or(stage.duration(), |clip| clip.duration().into());
    let times = (0..options.frames).map(|frame| seconds * f64::from(frame) / f64::from(options.frames)).collect();
    Ok((times, if seconds > 0.0 { seconds } else { 0.1 * f64::from(options.frames) }))
}

/// The camera of direction 0, and the point that the others turn about, which falls on a pixel's corner.
fn sheet_camera(stage: &Stage, extent: &Extent, options: &SheetOptions) -> Result<(Camera, Vec3), ExportError> {
    let bounds = extent.bounds().ok_or_else(|| {
        ExportError::Options(format!("{}: it shows nothing to make a sheet of", stage.file().display()))
    })?;
    // The model's origin, unless the model stands well away from it.
    let origin = stage.scene.instances().next().map_or(Vec3::ZERO, |first| first.transform.translation);
    let is_near = origin.xz().distance(bounds.center().xz()) <= bounds.radius()
        && (origin.y - bounds.center().y).abs() <= 2.0 * bounds.radius();
    let pivot = if is_near { origin } else { bounds.center().with_y(bounds.min().y) };

    let cell = options.cell.as_vec2();
    let framing = Framing {
        yaw_degrees: stage.shot.yaw.unwrap_or(0.0),
        orthographic: true,
        ground_shadow: options.ground_shadow,
        fill: 1.0,
        ..stage.shot.framing()
    };
    let all_ways = extent.turned(pivot, options.directions);
    let tight = all_ways.frame(&framing, options.cell).lens.height_at(0.0);
    // An empty pixel, the lines, their smoothing, and half a pixel to put the pivot on the grid.
    let room = cell - 2.0 * (2.0 + line_reach_pixels(stage.scene.style(), options, tight).ceil());
    if room.min_element() < 1.0 {
        return Err(ExportError::Options(format!("cells of {}x{} have no room inside their lines", cell.x, cell.y)));
    }
    let mut camera = all_ways.frame(&framing, room.as_uvec2());
    if let Lens::Orthographic { height, .. } = &mut camera.lens {
        *height *= cell.y / room.y;
    }
    let at = camera.project(pivot, cell).unwrap_or_default();
    let nudge = (at - at.round()) * Vec2::new(1.0, -1.0) * camera.lens.height_at(0.0) / cell.y;
    camera.eye += (camera.rotation * nudge.extend(0.0)).as_dvec3();
    Ok((camera, pivot))
}

/// How far lines can reach outside the model.
fn line_reach_pixels(style: &Style, options: &SheetOptions, view_height: f32) -> f32 {
    let height = options.cell.y as f32;
    if style.pixel.enabled {
        return (options.cell.y / style.pixel.rows).max(1) as f32 * 2.0 - 1.5;
    }
    let reach = |look: Style| {
        let line = look.line;
        let unit = match line.unit {
            LineUnit::Scaled => height / REFERENCE_HEIGHT,
            LineUnit::Pixel => 1.0,
            LineUnit::Height => height,
            LineUnit::World => height / view_height,
        };
        let width =
            line.width.unwrap_or(line.kinds().iter().map(|kind| kind.width).fold(0.0, f32::max) * line.scale * unit);
        let sided = if line.align == crate::style::LineAlign::Outside { 1.0 } else { 0.5 };
        width * sided * (1.0 + line.variation) + line.wobble * height / REFERENCE_HEIGHT
    };
    let looks = [None]
        .into_iter()
        .chain((0..style.overrides.len()).map(Some))
        .map(|chosen| style.overridden(chosen.into_iter()));
    // MToon hulls are seldom wider than a hundredth of the picture.
    looks.map(reach).fold(0.007 * height, f32::max) + if options.aa == Aa::High { 0.5 } else { 0.0 }
}
