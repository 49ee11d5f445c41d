//! The keys for what surrounds the surfaces: light, shadow, fog and the pixel grid.

use glam::{Vec2, Vec4};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Color;

/// The key light and ambient light.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Lighting {
    /// Whether the lights in model files shine. The key light shines when nothing else does.
    pub from_files: bool,
    /// The key light's angle to the right of the camera, in degrees.
    #[schemars(range(min = -180, max = 180))]
    pub yaw: f32,
    /// The key light's angle above the camera, in degrees.
    #[schemars(range(min = -90, max = 90))]
    pub pitch: f32,
    /// The key light's colour.
    pub color: Color,
    /// Multiplies every light.
    #[schemars(range(min = 0, max = 100))]
    pub exposure: f32,
    /// Ambient light from above, added after banding.
    pub sky: Color,
    /// Ambient light from below, added after banding.
    pub ground: Color,
}

/// Cast shadows and the ground shadow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Shadow {
    /// Whether the surface casts a shadow from the strongest light.
    pub cast: bool,
    /// Whether cast shadows fall on the surface.
    pub receive: bool,
    /// Whether the surface has a shadow straight below it, with the automatic camera.
    pub ground: bool,
    /// Multiplies the background under the ground shadow.
    #[schemars(extend("x-whole-picture" = true))]
    pub ground_color: Color,
    /// Texels along a side of each shadow map.
    #[schemars(range(min = 256, max = 8192), extend("x-whole-picture" = true))]
    pub resolution: u32,
}

/// Fading with distance. Lines fade with their surfaces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Fog {
    /// How much of its colour shows at `end`; 0 turns it off.
    #[schemars(range(min = 0, max = 1))]
    pub strength: f32,
    /// Its colour.
    pub color: Color,
    /// Where it begins, in scene units along the line of sight.
    #[schemars(range(min = 0, max = 1e7))]
    pub start: f32,
    /// Where it is thickest, in scene units along the line of sight.
    #[schemars(range(min = 0, max = 1e7))]
    pub end: f32,
}

/// Hard pixels and a small palette.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PixelArt {
    /// Turns off all anti-aliasing, and makes every line one pixel wide.
    pub enabled: bool,
    /// Pixels are enlarged by the largest whole number that leaves at least this many rows.
    #[schemars(range(min = 16, max = 16384))]
    pub rows: u32,
    /// The size of the one palette that a written still, clip or sheet is reduced to.
    #[schemars(range(min = 2, max = 255))]
    pub colors: u32,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            from_files: true,
            yaw: -40.0,
            pitch: 25.0,
            color: Color::WHITE,
            exposure: 1.0,
            sky: Color::BLACK,
            ground: Color::BLACK,
        }
    }
}

impl Default for Shadow {
    fn default() -> Self {
        // Linear (0.55, 0.53, 0.66).
        Self { cast: false, receive: true, ground: true, ground_color: Color::rgb(0xc4, 0xc0, 0xd4), resolution: 2048 }
    }
}

impl Fog {
    pub(crate) fn color_and_strength(&self) -> Vec4 {
        self.color.linear_rgb().extend(self.strength)
    }

    /// Never empty.
    pub(crate) fn range(&self) -> Vec2 {
        Vec2::new(self.start, self.end.max(self.start * 1.0001 + 1e-6))
    }
}

impl Default for Fog {
    fn default() -> Self {
        Self { strength: 0.0, color: Color::PAPER, start: 10.0, end: 100.0 }
    }
}

impl Default for PixelArt {
    fn default() -> Self {
        Self { enabled: false, rows: 144, colors: 32 }
    }
}
