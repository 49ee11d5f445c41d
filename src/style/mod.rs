//! The look, as serde data. A key's field is its only definition: `--set`, the viewer's panel,
//! the JSON Schema and the reference all follow from it.

mod auto;
mod file;
mod keys;
mod line;
mod overrides;
mod preset;
mod shading;
mod surroundings;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use file::StyleError;
pub use keys::{KeyKind, StyleKey};
pub use line::{Line, LineAlign, LineKind, LineUnit};
pub use overrides::StyleOverride;
pub use preset::Preset;
pub use shading::{Band, Fill, Highlight, Matcap, MatcapBlend, Paint, PaintMode, Pattern, Rim, Shade};
pub use surroundings::{Fog, Lighting, PixelArt, Shadow};

pub(crate) use file::{difference, exact_value, line_at, parse_toml, relative_path, set_key};
pub(crate) use keys::{check_ranges, keys_of, schema_of};

/// The height in pixels at which scaled lengths are stated.
pub(crate) const REFERENCE_HEIGHT: f32 = 720.0;

/// Everything about how a scene looks. The default is the `anime` preset.
///
/// ```
/// let mut style = inkpass::Preset::Comic.style();
/// style.line.outer.width = 6.0;
/// style.set("rim.strength", "0.5")?;
/// assert_eq!(inkpass::Style::from_toml(&style.to_toml())?, style);
/// # Ok::<(), inkpass::StyleError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Style {
    /// The preset that the other keys start from.
    #[schemars(extend("x-whole-picture" = true))]
    pub preset: Preset,
    /// Ink lines.
    pub line: Line,
    /// Bands of light and shade.
    pub shade: Shade,
    /// What becomes of a surface's own colours.
    pub paint: Paint,
    /// The grid of halftone dots and hatching.
    pub pattern: Pattern,
    /// A stepped specular highlight.
    pub highlight: Highlight,
    /// Light along the lit side of silhouettes.
    pub rim: Rim,
    /// An image of a lit ball, looked up by the surface's normal.
    pub matcap: Matcap,
    /// Fading with distance.
    pub fog: Fog,
    /// Cast shadows and the ground shadow.
    pub shadow: Shadow,
    /// The key light and ambient light.
    #[schemars(extend("x-whole-picture" = true))]
    pub light: Lighting,
    /// Hard pixels and a small palette.
    #[schemars(extend("x-whole-picture" = true))]
    pub pixel: PixelArt,
    /// Other values for some materials or nodes. Later ones win.
    #[serde(rename = "override")]
    pub overrides: Vec<StyleOverride>,
}
