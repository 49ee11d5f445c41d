//! The built-in looks.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Style, StyleError, parse_toml};

/// A built-in look.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// Two bands, and ink in the surface's own hue.
    #[default]
    Anime,
    /// The well-known tutorial recipe.
    Classic,
    /// Heavy black ink, strong colour and halftone shade.
    Comic,
    /// Black and white, with screentone.
    Manga,
    /// Pencil lines, hatching and a thin wash.
    Sketch,
    /// Lines alone.
    Lineart,
    /// Hard pixels with a one-pixel outline.
    Pixel,
}

impl Preset {
    /// Every preset.
    pub const ALL: [Self; 7] =
        [Self::Anime, Self::Classic, Self::Comic, Self::Manga, Self::Sketch, Self::Lineart, Self::Pixel];

    /// The preset's keys.
    pub fn style(self) -> Style {
        let text = match self {
            Self::Anime => return Style::default(),
            Self::Classic => include_str!("presets/classic.toml"),
            Self::Comic => include_str!("presets/comic.toml"),
            Self::Manga => include_str!("presets/manga.toml"),
            Self::Sketch => include_str!("presets/sketch.toml"),
            Self::Lineart => include_str!("presets/lineart.toml"),
            Self::Pixel => include_str!("presets/pixel.toml"),
        };
        let mut style = Style { preset: self, ..Style::default() };
        style.merge(&parse_toml(text).expect("presets are tested")).expect("presets are tested");
        style
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

impl FromStr for Preset {
    type Err = StyleError;

    fn from_str(name: &str) -> Result<Self, StyleError> {
        serde_json::from_value(name.into()).map_err(|error| StyleError::key("preset", error))
    }
}
