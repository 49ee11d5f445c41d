//! What a surface is made of, as far as a toon look needs to know.

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::{Image, Texture};
use crate::Color;

/// The UV sets that one material can use at once.
pub(crate) const UV_SETS: usize = 3;

/// How a material's alpha is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AlphaMode {
    /// It is ignored.
    #[default]
    Opaque,
    /// The surface is cut away where alpha is under the cutoff.
    Mask,
    /// The surface is see-through.
    Blend,
}

/// What a surface is made of.
#[derive(Clone, Debug)]
pub struct Material {
    /// The name that style overrides match.
    pub name: String,
    /// Linear RGB and alpha; it multiplies the texture and the vertex colours.
    pub base_color: Vec4,
    /// Linear RGB that is added after shading.
    pub emissive: Vec3,
    /// How alpha is used.
    pub alpha_mode: AlphaMode,
    /// For [`AlphaMode::Mask`].
    pub alpha_cutoff: f32,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Whether it always shows its base colour.
    pub unlit: bool,
    pub(crate) emissive_strength: f32,
    pub(crate) normal_scale: f32,
    pub(crate) transmission: f32,
    pub(crate) maps: [Option<Map>; Slot::ALL.len()],
    pub(crate) mtoon: Option<MToon>,
}

impl Material {
    /// An opaque material of one colour; see-through if the colour is.
    pub fn from_color(color: Color) -> Self {
        let alpha_mode = if color.0[3] < 255 { AlphaMode::Blend } else { AlphaMode::Opaque };
        Self { base_color: color.linear(), alpha_mode, ..Self::default() }
    }

    /// The same material with a base colour texture, repeated and smoothly filtered.
    pub fn with_texture(mut self, image: Image) -> Self {
        self.maps[Slot::Base as usize] = Some(Map::new(Texture::Pixels(image)));
        self
    }

    /// Whether it is one of a VRM avatar's MToon materials.
    pub fn is_mtoon(&self) -> bool {
        self.mtoon.is_some()
    }

    pub(crate) fn map(&self, slot: Slot) -> Option<&Map> {
        self.maps[slot as usize].as_ref()
    }

    /// The numbers behind a property that clips and expressions can drive; empty if it has none.
    pub(crate) fn property(&mut self, property: MaterialProperty) -> &mut [f32] {
        use {MaterialProperty::*, std::slice::from_mut};
        let found: Option<&mut [f32]> = match property {
            BaseColor => Some(self.base_color.as_mut()),
            Emissive => Some(self.emissive.as_mut()),
            EmissiveStrength => Some(from_mut(&mut self.emissive_strength)),
            AlphaCutoff => Some(from_mut(&mut self.alpha_cutoff)),
            NormalScale => Some(from_mut(&mut self.normal_scale)),
            UvOffset(slot) => self.maps[slot as usize].as_mut().map(|map| &mut map.offset.as_mut()[..]),
            UvScale(slot) => self.maps[slot as usize].as_mut().map(|map| &mut map.scale.as_mut()[..]),
            UvRotation(slot) => self.maps[slot as usize].as_mut().map(|map| from_mut(&mut map.rotation_radians)),
            ShadeColor => self.mtoon.as_mut().map(|mtoon| &mut mtoon.shade_color.as_mut()[..]),
            MatcapColor => self.mtoon.as_mut().map(|mtoon| &mut mtoon.matcap_color.as_mut()[..]),
            RimColor => self.mtoon.as_mut().map(|mtoon| &mut mtoon.rim_color.as_mut()[..]),
            OutlineColor => self.mtoon.as_mut().map(|mtoon| &mut mtoon.outline_color.as_mut()[..]),
        };
        found.unwrap_or_default()
    }
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec4::ONE,
            emissive: Vec3::ZERO,
            alpha_mode: AlphaMode::Opaque,
            alpha_cutoff: 0.5,
            double_sided: false,
            unlit: false,
            emissive_strength: 1.0,
            normal_scale: 1.0,
            transmission: 0.0,
            maps: Default::default(),
            mtoon: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MaterialProperty {
    BaseColor,
    Emissive,
    EmissiveStrength,
    AlphaCutoff,
    NormalScale,
    UvOffset(Slot),
    UvScale(Slot),
    UvRotation(Slot),
    ShadeColor,
    MatcapColor,
    RimColor,
    OutlineColor,
}

/// What a texture is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    Base,
    Emissive,
    Normal,
    Shade,
    ShadingShift,
    Matcap,
    Rim,
    OutlineWidth,
    UvMask,
}

impl Slot {
    pub const ALL: [Self; 9] = {
        use Slot::*;
        [Base, Emissive, Normal, Shade, ShadingShift, Matcap, Rim, OutlineWidth, UvMask]
    };

    pub fn is_srgb(self) -> bool {
        matches!(self, Self::Base | Self::Emissive | Self::Shade | Self::Matcap | Self::Rim)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Map {
    pub image: Texture,
    pub sampling: Sampling,
    /// Which of a primitive's `uvs` it reads.
    pub uv_set: usize,
    pub offset: Vec2,
    pub rotation_radians: f32,
    pub scale: Vec2,
}

impl Map {
    pub fn new(image: Texture) -> Self {
        Self {
            image,
            sampling: Sampling::default(),
            uv_set: 0,
            offset: Vec2::ZERO,
            rotation_radians: 0.0,
            scale: Vec2::ONE,
        }
    }

    pub fn texture_from_uv(&self) -> Affine2 {
        // V runs down, so glTF's anticlockwise turn is a negative angle.
        Affine2::from_scale_angle_translation(self.scale, -self.rotation_radians, self.offset)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    pub wrap: [Wrap; 2],
    pub magnify_nearest: bool,
    pub minify_nearest: bool,
    pub mipmap_nearest: bool,
    pub no_mipmaps: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

/// The factors of `VRMC_materials_mtoon` 1.0, in linear colour.
#[derive(Clone, Debug)]
pub(crate) struct MToon {
    pub writes_depth: bool,
    pub queue_offset: i32,
    pub shade_color: Vec3,
    pub shading_shift: f32,
    pub shading_shift_scale: f32,
    pub shading_toony: f32,
    pub gi_equalization: f32,
    pub matcap_color: Vec3,
    pub rim_color: Vec3,
    pub rim_power: f32,
    pub rim_lift: f32,
    pub rim_lighting_mix: f32,
    pub outline: Option<Outline>,
    pub outline_color: Vec3,
    pub outline_lighting_mix: f32,
    pub scroll_uv_per_second: Vec2,
    pub spin_radians_per_second: f32,
}

/// The width of an MToon hull.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Outline {
    Metres(f32),
    ShareOfHeight(f32),
}
