//! The values of each effect. The defaults are those of the well-known versions.

use glam::Vec4;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Glyphs;
use crate::{Color, Effect, Image, UnknownName, asset::find_named};

/// A sprite's effects. They apply in this order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effects {
    /// Waves.
    pub water: Option<Water>,
    /// Falling glyphs.
    pub rain: Option<Rain>,
    /// Users' own effects, one after another.
    pub user: Vec<UserEffect>,
    /// A flat colour.
    pub flash: Option<Flash>,
    /// A border.
    pub outline: Option<Outline>,
    /// Holes, which take the outline with them.
    pub dissolve: Option<Dissolve>,
}

/// Blends the colour towards a flat one. Alpha stays.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Flash {
    /// The flat colour.
    pub color: Color,
    /// From 0 for none to 1.
    #[schemars(range(min = 0, max = 1))]
    pub amount: f32,
}

/// A flat colour under the sprite, wherever the sprite is within `width`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Outline {
    /// In `unit`; at most 120 texels.
    #[schemars(range(min = 0, max = 120))]
    pub width: f32,
    /// Its colour.
    pub color: Color,
    /// How distance is measured.
    pub shape: OutlineShape,
    /// What `width` counts.
    pub unit: OutlineUnit,
    /// Sprites with the same group name share one outline, behind all of them; empty for none.
    pub group: String,
}

/// How an [`Outline`] measures distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OutlineShape {
    /// True distance.
    Round,
    /// Along the two axes, as a 4-way outline.
    Cross,
    /// Within the width on both axes, as an 8-way outline without its gaps.
    Square,
}

/// What an [`Outline`]'s width counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OutlineUnit {
    /// The sprite's texels, so that it scales with the sprite.
    Texel,
    /// The layer's pixels.
    Pixel,
}

/// Removes the pixels whose noise is under `amount`.
#[derive(Clone, Debug, PartialEq)]
pub struct Dissolve {
    /// From 0 for untouched to 1 for gone.
    pub amount: f32,
    /// What decides the order.
    pub noise: Noise,
    /// Cells of noise along the longest side.
    pub scale: f32,
    /// The range of noise above `amount` that fades from `edge_color`.
    pub edge_width: f32,
    /// The colour of the edge.
    pub edge_color: Color,
}

/// What decides the order in which a [`Dissolve`] removes pixels.
#[derive(Clone, Debug, PartialEq)]
pub enum Noise {
    /// A burn.
    Perlin,
    /// A shatter.
    Voronoi,
    /// A wipe from the top.
    Gradient,
    /// An image's red channel, stretched over the sprite; dark goes first.
    Image(Image),
}

/// Shifts v by A sin(f u + s t) + A/2 sin(f u / 2 + 1.3 s t), and multiplies by a gradient.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Water {
    /// A, as a share of the sprite's height.
    #[schemars(range(min = 0, max = 1))]
    pub amplitude: f32,
    /// f, in radians across the sprite.
    #[schemars(range(min = 0, max = 1000))]
    pub frequency: f32,
    /// s, in radians a second.
    #[schemars(range(min = -100, max = 100))]
    pub speed: f32,
    /// The colour at the top.
    pub shallow: Color,
    /// The colour at the bottom.
    pub deep: Color,
    /// Ripples and tints the 3D picture behind the sprite's shape, instead of drawing the sprite.
    pub behind: bool,
}

/// Matrix rain.
#[derive(Clone, Debug, PartialEq)]
pub struct Rain {
    /// The width of a column, and the height of a glyph, in pixels.
    pub cell: f32,
    /// Multiplies how fast it falls.
    pub speed: f32,
    /// About how many times a second a glyph changes.
    pub changes: f32,
    /// Its colour.
    pub color: Color,
    /// Gives each column a gradient of its own instead.
    pub gradients: bool,
    /// The glyphs.
    pub glyphs: Glyphs,
}

/// An [`Effect`] with one sprite's values for it.
#[derive(Clone, Debug, PartialEq)]
pub struct UserEffect {
    /// The image that `sample_image` reads.
    pub image: Option<Image>,
    effect: Effect,
    values: Vec<Vec4>,
}

impl UserEffect {
    /// The effect with its default values.
    pub fn new(effect: &Effect) -> Self {
        Self { image: None, effect: effect.clone(), values: effect.parameters().iter().map(|p| p.default).collect() }
    }

    /// The effect.
    pub fn effect(&self) -> &Effect {
        &self.effect
    }

    /// The values, in the order of the effect's parameters.
    pub fn values(&self) -> &[Vec4] {
        &self.values
    }

    /// Sets a parameter from its leading numbers. Give a colour as [`Color::linear`].
    pub fn set(&mut self, name: &str, value: &[f32]) -> Result<(), UnknownName> {
        let index = find_named("parameter", name, self.effect.parameters().iter().map(|p| p.name.as_str()))?;
        self.values[index].as_mut().iter_mut().zip(value).for_each(|(to, from)| *to = *from);
        Ok(())
    }
}

impl Noise {
    /// As the shaders number it.
    pub(crate) fn kind(&self) -> f32 {
        match self {
            Self::Perlin => 0.0,
            Self::Voronoi => 1.0,
            Self::Gradient => 2.0,
            Self::Image(_) => 3.0,
        }
    }

    pub(crate) fn image(&self) -> Option<&Image> {
        if let Self::Image(image) = self { Some(image) } else { None }
    }
}

impl Dissolve {
    /// The amount, the edge's width, the noise's kind and its scale, as the shaders take them.
    pub(crate) fn form(&self) -> Vec4 {
        Vec4::new(self.amount, self.edge_width, self.noise.kind(), self.scale)
    }
}

impl Flash {
    /// The linear colour, and the amount.
    pub(crate) fn form(&self) -> Vec4 {
        self.color.linear() * Vec4::ONE.with_w(self.amount.clamp(0.0, 1.0))
    }
}

impl Default for Flash {
    fn default() -> Self {
        Self { color: Color::WHITE, amount: 1.0 }
    }
}

impl Default for Outline {
    fn default() -> Self {
        Self {
            width: 1.0,
            color: Color::WHITE,
            shape: OutlineShape::Round,
            unit: OutlineUnit::Texel,
            group: String::new(),
        }
    }
}

impl Default for Dissolve {
    fn default() -> Self {
        Self {
            amount: 0.5,
            noise: Noise::Perlin,
            scale: 6.0,
            edge_width: 0.05,
            edge_color: Color::rgb(0xff, 0x80, 0x00),
        }
    }
}

impl Default for Water {
    fn default() -> Self {
        let (shallow, deep) = (Color::rgb(0xb8, 0xec, 0xff), Color::rgb(0x3c, 0x78, 0xc8));
        Self { amplitude: 0.02, frequency: 20.0, speed: 2.0, shallow, deep, behind: false }
    }
}

impl Default for Rain {
    fn default() -> Self {
        Self {
            cell: 16.0,
            speed: 1.0,
            changes: 4.0,
            color: Color::rgb(0x1a, 0xff, 0x59),
            gradients: false,
            glyphs: Glyphs::default(),
        }
    }
}
