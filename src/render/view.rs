//! What to draw, and where.

use std::{fmt, str::FromStr};

use glam::UVec2;
use serde::{Deserialize, Serialize};

use crate::{Camera, gpu::TextureShape};

/// What a frame shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pass {
    /// The finished picture.
    #[default]
    Final,
    /// Grey, from white at the scene's nearest to dark at its furthest; black for nothing.
    Depth,
    /// The distance along the line of sight, for a float target; 0 for nothing.
    Distance,
    /// Camera-space normals: +X right, +Y up, +Z to the viewer, stored as 0.5 + n / 2.
    Normal,
    /// A steady colour for each node and material.
    Id,
    /// Base colours, with no light. Blended surfaces are cut at half alpha.
    Albedo,
    /// The shaded picture without lines.
    Cel,
    /// Ink coverage as linear grey; white is full ink.
    Edges,
    /// The sprites alone.
    Overlay,
}

impl Pass {
    /// Every pass.
    pub const ALL: [Self; 9] = [
        Self::Final,
        Self::Depth,
        Self::Distance,
        Self::Normal,
        Self::Id,
        Self::Albedo,
        Self::Cel,
        Self::Edges,
        Self::Overlay,
    ];
}

/// How edges are smoothed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Aa {
    /// One sample a pixel.
    None,
    /// Four samples a pixel, fit for real time.
    #[default]
    Standard,
    /// Thirty-six samples a pixel, for print.
    High,
}

/// What turns solid triangles into samples. Their pictures differ only in a few pixels along triangles' edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rasterizer {
    /// Whichever should be faster for each frame.
    #[default]
    Auto,
    /// The GPU's own.
    Hardware,
    /// Compute shaders, which are faster for small triangles. Hardware still draws the frames that
    /// these cannot, which the manual's page on embedding lists.
    Compute,
}

impl Rasterizer {
    /// Every choice.
    pub const ALL: [Self; 3] = [Self::Auto, Self::Hardware, Self::Compute];
}

macro_rules! named_by_serde {
    ($($name:ident)*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(out)
            }
        }

        impl FromStr for $name {
            type Err = serde::de::value::Error;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                Self::deserialize(serde::de::value::StrDeserializer::new(name))
            }
        }
    )*};
}

named_by_serde!(Pass Aa Rasterizer);

/// One way of looking at a [`Scene`](crate::Scene).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Where from.
    pub camera: Camera,
    /// What to show.
    pub pass: Pass,
    /// How edges are smoothed.
    pub aa: Aa,
    /// Makes the target one part of a larger picture. Tiles join without seams.
    pub tile: Option<Tile>,
    /// Whether to use culling and levels of detail. Turn it off only to check that they change nothing.
    pub optimize: bool,
}

impl View {
    /// The finished picture from a camera, with standard anti-aliasing.
    pub fn new(camera: Camera) -> Self {
        Self { camera, pass: Pass::Final, aa: Aa::Standard, tile: None, optimize: true }
    }
}

/// Where a target lies in a larger picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    /// The whole picture's size.
    pub full_size: UVec2,
    /// The target's top left corner in it.
    pub origin: UVec2,
}

/// A texture to draw into: any common 8-bit or float colour format, with one sample a pixel.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    /// The whole of a texture's first level.
    pub view: &'a wgpu::TextureView,
    /// The view's format, which is the texture's unless the view reinterprets it.
    pub format: wgpu::TextureFormat,
    /// How the picture's alpha is written.
    pub alpha: Alpha,
    /// A depth texture of the same size, which receives the scene's depth for passes of your own.
    /// See [`Camera::clip_from_world`].
    pub depth: Option<&'a wgpu::TextureView>,
}

/// How a [`Target`] receives alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Alpha {
    /// The picture replaces the target's contents, premultiplied.
    #[default]
    Premultiplied,
    /// It replaces them, with straight alpha as image files have.
    Straight,
    /// It is blended over them.
    Over,
}

impl<'a> From<&'a wgpu::TextureView> for Target<'a> {
    fn from(view: &'a wgpu::TextureView) -> Self {
        Self { view, format: view.texture().format(), alpha: Alpha::default(), depth: None }
    }
}

impl Target<'_> {
    /// A new colour or depth texture to draw into, which can also be sampled and copied from.
    pub fn texture(device: &wgpu::Device, size: impl Into<UVec2>, format: wgpu::TextureFormat) -> wgpu::TextureView {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        TextureShape::new(size.into(), format, usage).create(device, "target").create_view(&Default::default())
    }

    pub(super) fn size(&self) -> UVec2 {
        UVec2::new(self.view.texture().width(), self.view.texture().height())
    }
}
