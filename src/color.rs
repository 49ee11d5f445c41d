//! Colours as people write them, and the sRGB transfer function.

use std::{borrow::Cow, fmt, str::FromStr};

use glam::{Vec3, Vec4};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

/// An sRGB colour with straight alpha, written `#rrggbb`, `#rrggbbaa` or `transparent`.
///
/// ```
/// assert_eq!("#ff8000".parse(), Ok(inkpass::Color::rgb(255, 128, 0)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Color(pub [u8; 4]);

/// Text that is not a [`Color`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a colour; write #rrggbb, #rrggbbaa or transparent")]
pub struct ParseColorError(String);

impl Color {
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0, 0, 0);
    /// Opaque white.
    pub const WHITE: Self = Self::rgb(255, 255, 255);
    /// The warm paper that the default look is made for.
    pub const PAPER: Self = Self::rgb(0xef, 0xeb, 0xe2);
    /// Nothing at all.
    pub const TRANSPARENT: Self = Self([0; 4]);

    /// An opaque colour.
    pub const fn rgb(red: u8, green: u8, blue: u8) -> Self {
        Self([red, green, blue, 255])
    }

    /// Linear light, with straight alpha.
    pub fn linear(self) -> Vec4 {
        let encoded = Vec4::from(self.0.map(f32::from)) / 255.0;
        encoded.truncate().map(linear_from_srgb).extend(encoded.w)
    }

    pub(crate) fn linear_rgb(self) -> Vec3 {
        self.linear().truncate()
    }

    pub(crate) fn premultiplied(self) -> Vec4 {
        let linear = self.linear();
        (linear.truncate() * linear.w).extend(linear.w)
    }
}

pub(crate) fn linear_from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

pub(crate) fn srgb_from_linear(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

impl FromStr for Color {
    type Err = ParseColorError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "transparent" {
            return Ok(Self::TRANSPARENT);
        }
        let digits = text.strip_prefix('#').filter(|d| d.bytes().all(|b| b.is_ascii_hexdigit()));
        match digits.map(|d| (d.len(), u32::from_str_radix(d, 16))) {
            Some((6, Ok(rgb))) => Ok(Self((rgb << 8 | 0xff).to_be_bytes())),
            Some((8, Ok(rgba))) => Ok(Self(rgba.to_be_bytes())),
            _ => Err(ParseColorError(text.into())),
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match u32::from_be_bytes(self.0) {
            0 => write!(out, "transparent"),
            rgba if rgba & 0xff == 0xff => write!(out, "#{:06x}", rgba >> 8),
            rgba => write!(out, "#{rgba:08x}"),
        }
    }
}

impl TryFrom<String> for Color {
    type Error = ParseColorError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Color> for String {
    fn from(color: Color) -> Self {
        color.to_string()
    }
}

impl JsonSchema for Color {
    fn schema_name() -> Cow<'static, str> {
        "Color".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "string",
            "format": "color",
            "pattern": "^(#[0-9a-fA-F]{6}([0-9a-fA-F]{2})?|transparent)$",
        })
    }
}
