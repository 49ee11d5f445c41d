//! The keys that decide a surface's colour.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Color;

/// Bands of light and shade. Lights are summed first, to a level that is 1 on a fully lit surface.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Shade {
    /// The shaded bands, in any order.
    #[schemars(length(max = 64))]
    pub bands: Vec<Band>,
    /// Multiplies the surface where no band applies.
    pub lit: Color,
    /// How much shade deepens a surface's own hue.
    #[schemars(range(min = 0, max = 2))]
    pub hue: f32,
    /// An image, from dark at the left to lit at the right, that replaces the bands; empty for none.
    #[schemars(extend("format" = "path"))]
    pub ramp: PathBuf,
    /// Multiplies the effect of normal maps.
    #[schemars(range(min = 0, max = 4))]
    pub normal_maps: f32,
    /// Multiplies materials' emission.
    #[schemars(range(min = 0, max = 16))]
    pub emissive: f32,
    /// Whether MToon materials keep their author's shading and outline, or take this style's.
    pub mtoon: bool,
}

/// One band of shade.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Band {
    /// The light level under which it applies.
    #[schemars(range(min = 0, max = 1))]
    pub threshold: f32,
    /// The range of levels over which its border fades; 0 smooths it over one pixel.
    #[schemars(range(min = 0, max = 1))]
    pub softness: f32,
    /// Multiplies the surface.
    pub color: Color,
    /// How the colour is laid over the next lighter band's.
    pub fill: Fill,
    /// The share of the band that dots or strokes cover.
    #[schemars(range(min = 0, max = 1))]
    pub coverage: f32,
}

/// How a [`Band`] is filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Fill {
    /// Evenly.
    Solid,
    /// With dots.
    Halftone,
    /// With parallel strokes.
    Hatch,
    /// With strokes in two directions.
    Crosshatch,
}

/// What becomes of a surface's own colours.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Paint {
    /// How surfaces are painted.
    pub mode: PaintMode,
    /// 0 is grey, and 1 the authored colour.
    #[schemars(range(min = 0, max = 3))]
    pub saturation: f32,
    /// How far colours are thinned towards `paper`.
    #[schemars(range(min = 0, max = 1))]
    pub wash: f32,
    /// The colour under `wash` and screentone.
    pub paper: Color,
}

/// How surfaces are painted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PaintMode {
    /// In their colours, with banded light.
    Color,
    /// In black dots on paper.
    Screentone,
    /// By the well-known recipe that bands the lit colour instead of the light.
    Classic,
    /// Not at all: the background shows through, and only lines are drawn.
    None,
}

/// The grid of halftone dots and hatching.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Pattern {
    /// The distance between dots or strokes, in pixels at 720 high; never under 3 output pixels.
    #[schemars(range(min = 1, max = 100))]
    pub spacing: f32,
    /// The grid's turn, in degrees.
    #[schemars(range(min = -180, max = 180))]
    pub angle: f32,
}

/// A stepped specular highlight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Highlight {
    /// How much of its colour it adds; 0 turns it off.
    #[schemars(range(min = 0, max = 1))]
    pub strength: f32,
    /// Its colour.
    pub color: Color,
    /// Its radius, in degrees of the surface's normal.
    #[schemars(range(min = 1, max = 60))]
    pub size: f32,
    /// The number of rings.
    #[schemars(range(min = 1, max = 8))]
    pub steps: u32,
}

/// Light along the lit side of silhouettes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rim {
    /// How much of its colour it adds; 0 turns it off.
    #[schemars(range(min = 0, max = 1))]
    pub strength: f32,
    /// Its colour.
    pub color: Color,
    /// It covers normals whose cosine to the eye is under this.
    #[schemars(range(min = 0, max = 1))]
    pub width: f32,
}

/// An image of a lit ball, looked up by the surface's normal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Matcap {
    /// The image; empty for none.
    #[schemars(extend("format" = "path"))]
    pub image: PathBuf,
    /// How it meets the shaded colour.
    pub blend: MatcapBlend,
    /// How much effect it has.
    #[schemars(range(min = 0, max = 1))]
    pub strength: f32,
}

/// How a [`Matcap`] meets the shaded colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MatcapBlend {
    /// It lightens.
    Add,
    /// It darkens.
    Multiply,
}

impl Default for Shade {
    fn default() -> Self {
        Self {
            bands: vec![Band::default()],
            lit: Color::WHITE,
            hue: 0.2,
            ramp: PathBuf::new(),
            normal_maps: 1.0,
            emissive: 1.0,
            mtoon: true,
        }
    }
}

impl Default for Band {
    fn default() -> Self {
        // Linear (0.52, 0.47, 0.62).
        Self { threshold: 0.2, softness: 0.0, color: Color::rgb(0xbf, 0xb6, 0xce), fill: Fill::Solid, coverage: 0.4 }
    }
}

impl Default for Paint {
    fn default() -> Self {
        Self { mode: PaintMode::Color, saturation: 1.0, wash: 0.0, paper: Color::WHITE }
    }
}

impl Default for Pattern {
    fn default() -> Self {
        Self { spacing: 6.0, angle: 45.0 }
    }
}

impl Default for Highlight {
    fn default() -> Self {
        Self { strength: 0.0, color: Color::WHITE, size: 12.0, steps: 1 }
    }
}

impl Default for Rim {
    fn default() -> Self {
        Self { strength: 0.0, color: Color::WHITE, width: 0.35 }
    }
}

impl Default for Matcap {
    fn default() -> Self {
        Self { image: PathBuf::new(), blend: MatcapBlend::Add, strength: 1.0 }
    }
}
