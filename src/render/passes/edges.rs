//! The edge pass: find, trace and stroke. See `shaders/edges/`.

use glam::{IVec2, UVec2, Vec2, Vec4};
use wgpu::{BufferUsages, TextureFormat};

use super::{flood, ink_tiles};
use crate::{
    Color, Style,
    gpu::{Mirror, Recorder, RenderError, Stretchy, TextureShape, Workspace, gpu_struct},
    render::{
        Plan,
        resident::{GpuLook, Resident},
    },
    shader::{Features, Program},
    style::{LineAlign, LineUnit},
};

/// Up to this radius in pixels, drawing each segment directly is cheaper than a flood.
const SCATTER_RADIUS: f32 = 7.0;
/// How far a stroke's key can point to its pen.
const KEY_REACH: f32 = 15.0;
/// Lines in world units stop growing at this width, in pixels at 720 high.
const WIDEST_WORLD_LINE: f32 = 64.0;
/// The side of a crowding cell, in pixels at 720 high.
const CROWDING_CELL: f32 = 24.0;

gpu_struct! {
    struct Inking {
        depth_gap: f32,
        crease_cosine: f32,
        widest_radius: f32,
        scatter_radius: f32,
        wavelength: f32,
        drawing: i32,
        side: f32,
        cell_size: i32,
        first_cell: IVec2,
        cell_columns: i32,
        least_fold: i32,
        only_nib: Nib,
    }
}

gpu_struct! {
    struct Nib {
        widths: Vec4,
        ink: Vec4,
        fog: Vec4,
        fog_range: Vec2,
        unit: Vec2,
        outer_width: f32,
        thinning: f32,
        variation: f32,
        wobble: f32,
    }
}

/// The lines of every look, in a frame's pixels.
pub(in crate::render) struct Inks {
    nibs: Vec<Nib>,
    inking: Inking,
    features: Features,
    wobble: f32,
}

impl Inks {
    pub fn new(plan: &Plan, style: &Style, resident: &Resident) -> Self {
        let nibs: Vec<Nib> = resident.looks.iter().filter(|_| plan.has_lines()).map(|look| nib(plan, look)).collect();
        let most = |value: &dyn Fn(&Nib) -> f32| nibs.iter().map(value).fold(0.0, f32::max);
        let sided = style.line.align != LineAlign::Center && !style.pixel.enabled;
        let widest = most(&|nib| match nib.widths.max_element().max(nib.outer_width) {
            width if width > 0.0 && nib.unit.y > 0.0 => WIDEST_WORLD_LINE * plan.pixels_per_scaled(),
            width => width * nib.unit.x,
        });
        let widest_radius = (widest * if sided { 1.0 } else { 0.5 }).min(plan.full_pixels().max_element() / 2.0);
        let (wobble, variation) = (most(&|nib| nib.wobble), most(&|nib| nib.variation));
        let scatter_radius = SCATTER_RADIUS.min(KEY_REACH - 2.0 - wobble).max(0.0);
        // A step must also stand out from what one pixel's slope can be, or small pictures find false ones.
        let depth_gap = style.line.depth_gap.max(2.2 * plan.supersampling as f32 / plan.full_pixels().y);
        let inking = Inking {
            depth_gap,
            crease_cosine: style.line.crease_angle.to_radians().cos(),
            // The disc's radius of 127 spans two radians near its middle, and is squeezed further out.
            least_fold: (0.55 * 127.0 * (style.line.crease_angle.to_radians() / 2.0).sin()) as i32,
            widest_radius,
            scatter_radius,
            wavelength: style.line.wavelength * plan.pixels_per_scaled(),
            drawing: (plan.time * f64::from(style.line.redraws) + 1e-6).floor() as i32,
            side: if style.line.align == LineAlign::Inside { -1.0 } else { 1.0 },
            cell_size: ((CROWDING_CELL * plan.pixels_per_scaled() / 8.0).round() as i32).clamp(1, 16) * 8,
            only_nib: nibs.first().copied().unwrap_or_default(),
            ..Inking::default()
        };
        let features = if style.pixel.enabled {
            Features::CRISP
        } else {
            Features::THINNING.when(most(&|nib| nib.thinning) > 0.0)
                | Features::HAND_DRAWN.when(wobble + variation > 0.0)
                | Features::FLOOD.when(widest_radius * (1.0 + variation) > scatter_radius)
                | Features::SIDED.when(sided)
        };
        let features =
            features | Features::FOG.when(most(&|nib| nib.fog.w) > 0.0) | Features::MANY_LOOKS.when(nibs.len() > 1);
        Self { features, nibs, inking, wobble }
    }

    pub fn are_drawn(&self) -> bool {
        self.inking.widest_radius > 0.0
    }

    /// Whether the stroke kernel draws all of the ink.
    pub fn are_stroked(&self) -> bool {
        !self.features.intersects(Features::FLOOD | Features::CRISP)
    }

    /// How far from a pixel things can change its lines.
    pub fn reach_pixels(&self) -> f32 {
        let crowding = if self.features.contains(Features::THINNING) { 2 * self.inking.cell_size } else { 0 };
        if self.are_drawn() { self.line_reach_pixels() + crowding as f32 + 6.0 } else { 0.0 }
    }

    /// Find, trace and stroke, as far as they run. `readers` says which of `INK_TILES` and `BLEND_LAYER` follow.
    pub fn kernels(&self, plan: &Plan, readers: Features) -> Vec<Program> {
        use Features as F;
        let traced = F::MANY_LOOKS | F::THINNING | F::SIDED | F::CRISP | F::FOG | F::BLEND_LAYER;
        let stages = [("find", F::THINNING), ("trace", traced), ("stroke", !F::BLEND_LAYER)];
        let count = if self.features.contains(F::CRISP) { 2 } else { 3 } * usize::from(self.are_drawn());
        let kernel = |&(name, used): &(&'static str, Features)| {
            Program::kernel(name, name, plan.gbuffer() | ((self.features | readers) & used))
        };
        stages[..count].iter().map(kernel).collect()
    }

    /// How far from its edge a line can lie.
    fn line_reach_pixels(&self) -> f32 {
        let varied = if self.features.contains(Features::HAND_DRAWN) { 2.0 } else { 1.0 };
        varied * self.inking.widest_radius + self.wobble
    }
}

fn nib(plan: &Plan, look: &GpuLook) -> Nib {
    let line = &look.style.line;
    if !look.allows_lines() || (look.is_mtoon && !line.on_mtoon) {
        return Nib::default();
    }
    let [outer_width, inner, crease, object, material] =
        line.kinds().map(|kind| if kind.enabled { line.width.unwrap_or(kind.width * line.scale) } else { 0.0 });
    Nib {
        widths: Vec4::new(inner, crease, object, material),
        outer_width,
        unit: match line.width.map_or(line.unit, |_| LineUnit::Pixel) {
            LineUnit::Scaled => Vec2::X * plan.pixels_per_scaled(),
            LineUnit::Pixel => Vec2::X * plan.pixels_per_output(),
            LineUnit::Height => Vec2::X * plan.full_pixels().y,
            LineUnit::World => Vec2::Y,
        },
        thinning: f32::from(line.thinning && line.width.is_none()),
        variation: if line.width.is_none() { line.variation } else { 0.0 },
        wobble: line.wobble * plan.pixels_per_scaled(),
        ink: line.color.map_or(Vec4::NEG_W, Color::linear),
        fog: look.style.fog.color_and_strength(),
        fog_range: look.style.fog.range(),
    }
}

pub(in crate::render) struct Edges {
    nibs: Mirror<Nib>,
    strokes: Stretchy,
}

impl Edges {
    pub fn new() -> Self {
        let strokes = Stretchy::new("offscreen pixels", BufferUsages::empty());
        Self { nibs: Mirror::new("looks", BufferUsages::empty()), strokes }
    }

    /// `kernels` are those of `inks`. Gives the features with which later passes read the lines.
    pub fn run(
        &mut self,
        recorder: &mut Recorder<'_>,
        plan: &Plan,
        inks: &Inks,
        kernels: &[Program],
    ) -> Result<Features, RenderError> {
        let [find, trace, stroke @ ..] = kernels else { return Ok(Features::empty()) };
        let (context, pixels) = (recorder.context, super::blocked_pixels(plan.size()));
        let first_cell = plan.region.origin.as_ivec2() / inks.inking.cell_size - 1;
        let cells = plan.region.end().as_ivec2() / inks.inking.cell_size + 2 - first_cell;
        let cell_words = 2 * cells.element_product() as usize;
        let strokes = self.strokes.reserve_exact::<u32>(context, pixels)?;
        let words = TextureShape::storage(plan.size(), TextureFormat::R32Uint);
        recorder.offer_layer("pens_out", "pens", words);
        if trace.features.contains(Features::BLEND_LAYER) {
            recorder.offer_layer("pen_depths_out", "pen_depths", words);
        }
        let over_suspects = recorder.offer_tally()?;
        recorder.offer_uniform("inking", &Inking { first_cell, cell_columns: cells.x, ..inks.inking });
        recorder.offer("nibs", &self.nibs.upload(context, inks.nibs.clone())?);
        let suspects = recorder.workspace::<u32>(Workspace::List, pixels)?;
        let crossing_words = if plan.samples > 1 { pixels } else { pixels / 2 };
        let crossings = recorder.workspace::<u32>(Workspace::Pixels, crossing_words)?;
        recorder.offer("suspects", &suspects);
        recorder.offer_zeroed("crossings_out", &crossings, crossing_words);
        recorder.offer("crossings", &crossings);
        let crowding = recorder.offer_zeros("crowding", cell_words)?;
        recorder.offer("crowded", &crowding);
        recorder.offer_zeroed("stroke_keys", &strokes, pixels);
        recorder.offer("strokes", &strokes);
        if stroke.iter().any(|stroke| stroke.features.intersects(Features::INK_TILES | Features::FLOOD)) {
            let tiles = ink_tiles(plan).element_product() as usize;
            let inked_tiles = recorder.offer_zeros("inked_tiles_out", tiles)?;
            recorder.offer("inked_tiles", &inked_tiles);
        }

        recorder.dispatch("edges: find", find, super::over_blocks(plan, UVec2::new(4, 8)));
        recorder.dispatch("edges: trace", trace, over_suspects.clone());
        let [stroke] = stroke else { return Ok(Features::LINES) };
        let seeds = (!inks.are_stroked()).then(|| flood::offer_seeds(recorder, plan));
        recorder.dispatch("edges: stroke", stroke, over_suspects);
        let Some(seeds) = seeds else { return Ok(Features::LINES) };
        let reach_pixels = inks.line_reach_pixels() as u32 + 2;
        flood::run(recorder, plan, seeds, inks.features & Features::SIDED, reach_pixels)?;
        Ok(Features::LINES | Features::FLOOD)
    }
}
