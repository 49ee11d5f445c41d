//! The `line` keys.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::auto;
use crate::Color;

/// Ink lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Line {
    /// Whether the surface draws lines. Without them it still hides the lines behind it.
    pub enabled: bool,
    /// Makes every line exactly this many output pixels wide, with no thinning; 0 for none.
    #[serde(serialize_with = "auto::serialize", deserialize_with = "auto::deserialize")]
    #[schemars(schema_with = "auto::schema::<f32>", extend("minimum" = 0, "maximum" = 256))]
    pub width: Option<f32>,
    /// One flat colour for the ink, whose alpha fades it; `auto` darkens the surface's own colour.
    #[serde(serialize_with = "auto::serialize", deserialize_with = "auto::deserialize")]
    #[schemars(schema_with = "auto::schema::<Color>")]
    pub color: Option<Color>,
    /// Multiplies the five widths below.
    #[schemars(range(min = 0, max = 32))]
    pub scale: f32,
    /// The unit of the five widths below.
    pub unit: LineUnit,
    /// Silhouettes against the background, or against things far behind.
    pub outer: LineKind,
    /// Silhouettes against things close behind.
    pub inner: LineKind,
    /// Folds sharper than `crease_angle`.
    pub crease: LineKind,
    /// Where two nodes touch.
    pub object: LineKind,
    /// Where two materials of one node touch.
    pub material: LineKind,
    /// The least fold that is inked, in degrees.
    #[schemars(range(min = 5, max = 180), extend("x-whole-picture" = true))]
    pub crease_angle: f32,
    /// The least step in depth that is inked, as a share of the view's height at that distance.
    #[schemars(range(min = 0.0001, max = 1), extend("x-whole-picture" = true))]
    pub depth_gap: f32,
    /// Which side of a silhouette its line lies on.
    #[schemars(extend("x-whole-picture" = true))]
    pub align: LineAlign,
    /// Whether lines thin and fade on things that are small or crowded on screen.
    pub thinning: bool,
    /// How much the weight varies along a line, as a share of its width.
    #[schemars(range(min = 0, max = 1))]
    pub variation: f32,
    /// How far a line strays from its edge, in pixels at 720 high.
    #[schemars(range(min = 0, max = 8))]
    pub wobble: f32,
    /// The length of one wave of wobble and variation, in pixels at 720 high.
    #[schemars(range(min = 4, max = 400), extend("x-whole-picture" = true))]
    pub wavelength: f32,
    /// How many times a second wobble and variation are drawn anew; 0 for never.
    #[schemars(range(min = 0, max = 60), extend("x-whole-picture" = true))]
    pub redraws: f32,
    /// Adds these lines to MToon materials, which otherwise have only their author's outline.
    pub on_mtoon: bool,
}

/// One kind of line.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LineKind {
    /// Whether it is drawn.
    pub enabled: bool,
    /// Its width, in `line.unit`.
    #[schemars(range(min = 0, max = 256))]
    pub width: f32,
}

/// What line widths are measured in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LineUnit {
    /// Pixels at 720 high, scaled with the picture.
    Scaled,
    /// Output pixels.
    Pixel,
    /// Shares of the picture's height.
    Height,
    /// Scene units, so that lines shrink with distance.
    World,
}

/// Which side of a silhouette its line lies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LineAlign {
    /// Half on each side.
    Center,
    /// Beside the surface that owns it.
    Outside,
    /// On the surface that owns it.
    Inside,
}

impl Line {
    pub(crate) fn kinds(&self) -> [LineKind; 5] {
        [self.outer, self.inner, self.crease, self.object, self.material]
    }
}

impl Default for LineKind {
    fn default() -> Self {
        Self { enabled: true, width: 1.5 }
    }
}

impl Default for Line {
    fn default() -> Self {
        let inner = LineKind::default();
        Self {
            enabled: true,
            width: None,
            color: None,
            scale: 1.0,
            unit: LineUnit::Scaled,
            outer: LineKind { width: 3.0, ..inner },
            inner,
            crease: inner,
            object: inner,
            material: inner,
            crease_angle: 50.0,
            depth_gap: 0.006,
            align: LineAlign::Center,
            thinning: true,
            variation: 0.0,
            wobble: 0.0,
            wavelength: 48.0,
            redraws: 0.0,
            on_mtoon: false,
        }
    }
}
