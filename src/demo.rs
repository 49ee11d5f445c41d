//! The bundled models and art, all CC0. Scene files name them `builtin:spider`, `builtin:set` and `builtin:icons`.

use crate::{Image, Model};

/// A rigged cartoon spider, with the clips `Walk`, `Idle` and `Hop`.
pub fn spider() -> Model {
    Model::from_bytes("builtin:spider", include_bytes!("../models/spider.glb")).expect("the bundled models are tested")
}

/// A patch of forest floor for it to stand on.
pub fn set() -> Model {
    Model::from_bytes("builtin:set", include_bytes!("../models/set.glb")).expect("the bundled models are tested")
}

/// Pixel art in cells of 16x16. The top row is a heart, a star, a gem and a ghost; the bottom row, a spinning coin.
pub fn icons() -> Image {
    Image::decode(include_bytes!("../models/icons.png")).expect("the bundled art is tested")
}

pub(crate) const SCENE: &str = include_str!("../models/demo.toml");
