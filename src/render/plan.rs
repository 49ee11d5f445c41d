//! What a view comes to in offscreen pixels: their scale, the rectangle drawn and its projection.

use glam::{IVec2, Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};

use super::{Aa, Pass, Rasterizer, View};
use crate::{
    Camera, Lens, Region, Style,
    gpu::{RenderError, gpu_struct},
    shader::Features,
    style::REFERENCE_HEIGHT,
};

pub(crate) const SUPERSAMPLING: u32 = 3;
/// Tiles start on multiples of this, so that their blocks of pixels are those of the whole picture.
const TILE_ALIGNMENT: u32 = 8;

gpu_struct! {
    pub(super) struct Frame {
        view_from_world: [Vec4; 3],
        eye_high: Vec3,
        time: f32,
        eye_low: Vec3,
        perspective: f32,
        size: UVec2,
        origin: IVec2,
        distance_from_depth: Vec4,
        depth_per_height: Vec2,
        height_from_distance: Vec2,
        full_height: f32,
        pixels_per_output: f32,
        pixels_per_scaled: f32,
        part_mask: u32,
        id_mask: u32,
        triangle_bits: u32,
        _padding: [u32; 2],
    }
}

pub(crate) struct Plan {
    pub camera: Camera,
    pub pass: Pass,
    pub optimize: bool,
    pub is_on_cpu: bool,
    pub time: f64,
    /// In output pixels, as `tile` is.
    pub full_size: UVec2,
    pub tile: Region,
    /// The part of the offscreen picture that is drawn: the tile and its guard band.
    pub region: Region,
    pub samples: u32,
    pub supersampling: u32,
    pub enlargement: u32,
    /// Whether the id pass gives part numbers for picking, instead of colours.
    pub picking: bool,
    /// The scene's placed primitives, once it is known.
    pub parts: u32,
    pub rasterizer: Rasterizer,
    /// If the compute rasteriser draws the view, the bits that number a draw's triangles.
    pub triangle_bits: Option<u32>,
}

impl Plan {
    /// A plan with no guard band yet.
    pub fn new(view: &View, target_size: UVec2, style: &Style, time: f64) -> Result<Self, RenderError> {
        let (full_size, origin) = view.tile.map_or((target_size, UVec2::ZERO), |tile| (tile.full_size, tile.origin));
        let tile = Region { origin, size: target_size };
        if !tile.lies_in(full_size) {
            return Err(RenderError::BadSize);
        }
        RenderError::check_limit("pixels a side", full_size.max_element().into(), crate::limits::PICTURE_SIDE)?;
        let camera = view.camera;
        if !(camera.lens.is_valid() && camera.eye.is_finite() && camera.rotation.is_finite()) {
            return Err(RenderError::BadCamera(camera.lens));
        }
        // Depths and ids cannot be averaged.
        let exact = style.pixel.enabled || matches!(view.pass, Pass::Depth | Pass::Distance | Pass::Id);
        let aa = if exact { Aa::None } else { view.aa };
        let mut plan = Self {
            camera,
            pass: view.pass,
            optimize: view.optimize,
            is_on_cpu: false,
            time,
            full_size,
            tile,
            region: tile,
            samples: if aa == Aa::None { 1 } else { 4 },
            supersampling: if aa == Aa::High { SUPERSAMPLING } else { 1 },
            enlargement: if style.pixel.enabled { (full_size.y / style.pixel.rows).max(1) } else { 1 },
            picking: false,
            parts: 0,
            rasterizer: Rasterizer::Auto,
            triangle_bits: None,
        };
        plan.set_guard(0.0);
        Ok(plan)
    }

    /// Draws this many offscreen pixels around the tile too, as far as the picture goes.
    pub fn set_guard(&mut self, pixels: f32) {
        let guard = UVec2::splat(pixels.ceil().min(1e6) as u32 + self.supersampling);
        let after = |output: UVec2| (output * self.supersampling + self.enlargement - 1) / self.enlargement;
        let origin = (self.tile.origin * self.supersampling / self.enlargement).saturating_sub(guard) / TILE_ALIGNMENT
            * TILE_ALIGNMENT;
        self.region = Region { origin, size: (after(self.tile.end()) + guard).min(after(self.full_size)) - origin };
    }

    pub fn size(&self) -> UVec2 {
        self.region.size
    }

    pub fn pixels_per_output(&self) -> f32 {
        self.supersampling as f32 / self.enlargement as f32
    }

    /// The full image's size in offscreen pixels.
    pub fn full_pixels(&self) -> Vec2 {
        self.full_size.as_vec2() * self.pixels_per_output()
    }

    pub fn pixels_per_scaled(&self) -> f32 {
        self.full_pixels().y / REFERENCE_HEIGHT
    }

    /// Offscreen pixels across one unit at a clip-space w of one.
    pub fn pixels_per_unit(&self) -> f32 {
        self.full_pixels().y / self.camera.lens.height_at(1.0)
    }

    pub fn aspect(&self) -> f32 {
        self.full_size.x as f32 / self.full_size.y as f32
    }

    pub fn is_tiled(&self) -> bool {
        self.tile.size != self.full_size
    }

    pub fn is_perspective(&self) -> bool {
        matches!(self.camera.lens, Lens::Perspective { .. })
    }

    pub fn view_from_world(&self) -> Mat3 {
        Mat3::from_quat(self.camera.rotation.inverse())
    }

    /// The projection onto the region.
    pub fn clip_from_view(&self) -> Mat4 {
        let full = self.full_pixels();
        crop(self.region.origin.as_vec2() / full, self.region.end().as_vec2() / full)
            * self.camera.clip_from_view(self.aspect())
    }

    /// The eye as a sum of two `f32` vectors.
    pub fn eye(&self) -> (Vec3, Vec3) {
        let high = self.camera.eye.as_vec3();
        (high, (self.camera.eye - high.as_dvec3()).as_vec3())
    }

    /// Whether blended surfaces are cut at half alpha and drawn as solid ones.
    pub fn is_data_pass(&self) -> bool {
        !matches!(self.pass, Pass::Final | Pass::Cel | Pass::Edges)
    }

    pub fn has_cel_pass(&self) -> bool {
        !self.is_data_pass() || self.pass == Pass::Albedo
    }

    pub fn has_lines(&self) -> bool {
        matches!(self.pass, Pass::Final | Pass::Edges)
    }

    pub fn has_light(&self) -> bool {
        matches!(self.pass, Pass::Final | Pass::Cel)
    }

    pub fn msaa(&self) -> Features {
        Features::MSAA.when(self.samples > 1)
    }

    /// Whether the pre-pass needs more than 16 bits each for a sample's id and normal.
    pub fn has_wide_surfaces(&self) -> bool {
        self.parts > 0xffff || self.pass == Pass::Normal
    }

    pub fn is_computed(&self) -> bool {
        self.triangle_bits.is_some()
    }

    /// The features of a shader that reads the pre-pass.
    pub fn gbuffer(&self) -> Features {
        // Storage textures have one sample, and the compute rasteriser's have a texel for each.
        let can_be_levelless = !self.has_wide_surfaces() && (self.samples == 1 || self.is_computed());
        self.msaa()
            | Features::WIDE_SURFACES.when(self.has_wide_surfaces())
            | Features::COMPUTED.when(self.is_computed())
            | Features::LEVELLESS.when(self.is_on_cpu && can_be_levelless)
    }

    pub(super) fn frame(&self) -> Frame {
        let (eye_high, eye_low) = self.eye();
        let projection = self.camera.clip_from_view(1.0);
        let (slope, offset, height) = (projection.z_axis.z, projection.w_axis.z, self.camera.lens.height_at(1.0));
        let (distance_from_depth, depth_per_height, height_from_distance) = if self.is_perspective() {
            (Vec4::new(offset, 0.0, slope, 1.0), Vec2::new(height, height * slope), Vec2::X * height)
        } else {
            (Vec4::new(offset, -1.0, slope, 0.0), Vec2::Y * height * slope, Vec2::Y * height)
        };
        let rotation = self.view_from_world();
        Frame {
            view_from_world: [rotation.x_axis, rotation.y_axis, rotation.z_axis].map(|axis| axis.extend(0.0)),
            eye_high,
            time: self.time as f32,
            eye_low,
            perspective: f32::from(self.is_perspective()),
            size: self.size(),
            origin: self.region.origin.as_ivec2(),
            distance_from_depth,
            depth_per_height,
            height_from_distance,
            full_height: self.full_pixels().y,
            pixels_per_output: self.pixels_per_output(),
            pixels_per_scaled: self.pixels_per_scaled(),
            part_mask: (self.parts + 1).next_power_of_two() - 1,
            id_mask: if self.has_wide_surfaces() { (1 << 21) - 1 } else { 0xffff },
            triangle_bits: self.triangle_bits.unwrap_or(0),
            ..Frame::default()
        }
    }
}

/// Stretches a rectangle of a picture, given from (0, 0) at its top left to (1, 1), over all of clip space.
pub(super) fn crop(low: Vec2, high: Vec2) -> Mat4 {
    let centre = (low + high - 1.0) * Vec2::new(1.0, -1.0);
    Mat4::from_scale((high - low).recip().extend(1.0)) * Mat4::from_translation(-centre.extend(0.0))
}
