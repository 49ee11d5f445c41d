//! Sprites, text and their effects, as data.

mod art;
mod effects;
mod glyphs;
mod sheet_index;
mod text;

use std::collections::BTreeMap;

use glam::{UVec2, Vec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use art::{Art, Region};
pub use effects::{Dissolve, Effects, Flash, Noise, Outline, OutlineShape, OutlineUnit, Rain, UserEffect, Water};
pub use glyphs::Glyphs;
pub use sheet_index::SheetIndex;
pub use text::Font;

pub(crate) use art::Cel;
pub(crate) use sheet_index::{SheetFrame, SheetTag};

use crate::{Color, InstanceId, NodeId};

/// The 2D layer over the picture.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    /// Drawn by layer, lowest first, and in this order within a layer.
    pub sprites: Vec<Sprite>,
    /// Virtual resolutions, such as 384x192, by layer. Such a layer's positions are in its own
    /// pixels; it is enlarged by the largest whole number that fits, and centred.
    pub resolutions: BTreeMap<i32, UVec2>,
}

/// One picture on the overlay.
///
/// ```
/// # use inkpass::*;
/// let mut hit = Sprite::new(Font::default().text("-42", 48.0)).at([320.0, 120.0]);
/// hit.effects_mut().outline = Some(Outline { width: 3.0, color: Color::BLACK, ..Outline::default() });
/// Scene::new().overlay.sprites.push(hit);
/// ```
#[derive(Clone, Debug)]
pub struct Sprite {
    /// What it shows.
    pub art: Art,
    /// Where its pivot is, in pixels from the top left; or from its anchor, if it follows one.
    pub position: Vec2,
    /// The point that it turns and scales about, from (0, 0) at its top left to (1, 1).
    pub pivot: Vec2,
    /// Pixels for each texel.
    pub scale: Vec2,
    /// Clockwise.
    pub rotation_degrees: f32,
    /// Mirrors it left to right, and top to bottom, about its pivot.
    pub flip: [bool; 2],
    /// Multiplies its colours and alpha.
    pub tint: Color,
    /// Fades it, with its effects.
    pub opacity: f32,
    /// Higher layers are drawn over lower ones.
    pub layer: i32,
    /// How its texels are sampled.
    pub filter: Filter,
    /// How it meets what is behind it.
    pub blend: Blend,
    /// The scene time at which its flip-book starts.
    pub start: f32,
    /// A point in 3D that it follows.
    pub follow: Option<Box<Anchor>>,
    /// Its effects; see [`effects_mut`](Self::effects_mut).
    pub effects: Option<Box<Effects>>,
}

/// A point on a 3D instance. A sprite that follows it is hidden while it is behind the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    /// The instance.
    pub instance: InstanceId,
    /// One of its nodes; `None` for its origin.
    pub node: Option<NodeId>,
    /// Added to that point, along the world's axes.
    pub offset: Vec3,
}

/// How a sprite's texels are sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    /// Smoothly, also when it is drawn small.
    #[default]
    Linear,
    /// As hard squares.
    Nearest,
    /// As squares with anti-aliased borders, for pixel art that turns or has an uneven scale.
    Sharp,
}

/// How a sprite meets what is behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Blend {
    /// It covers it.
    #[default]
    Alpha,
    /// It adds light to it.
    Additive,
}

impl Sprite {
    /// A sprite at its own size, centred on the picture's top left corner.
    pub fn new(art: impl Into<Art>) -> Self {
        Self {
            art: art.into(),
            position: Vec2::ZERO,
            pivot: Vec2::splat(0.5),
            scale: Vec2::ONE,
            rotation_degrees: 0.0,
            flip: [false; 2],
            tint: Color::WHITE,
            opacity: 1.0,
            layer: 0,
            filter: Filter::Linear,
            blend: Blend::Alpha,
            start: 0.0,
            follow: None,
            effects: None,
        }
    }

    /// A white sprite that covers the frame, for rain and other full-screen effects.
    pub fn full_frame(effects: Effects) -> Self {
        Self {
            pivot: Vec2::ZERO,
            filter: Filter::Nearest,
            effects: Some(Box::new(effects)),
            ..Self::new(Art::blank(None))
        }
    }

    /// The same sprite at a position.
    pub fn at(self, position: impl Into<Vec2>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Its effects, which start as none.
    pub fn effects_mut(&mut self) -> &mut Effects {
        self.effects.get_or_insert_default()
    }
}
