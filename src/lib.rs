//! A toon renderer for glTF: banded light, ink lines and 2D sprite effects, on wgpu.
//!
//! ```
//! use inkpass::{Framing, Headless, Scene, View};
//! # let folder = tempfile::tempdir()?;
//! # let (model, picture) = (concat!(env!("CARGO_MANIFEST_DIR"), "/models/spider.glb"), folder.path().join("spider.png"));
//!
//! let mut scene = Scene::new();
//! scene.add(&inkpass::Model::load(model)?);
//! let view = View::new(scene.frame(&Framing::default(), [640, 360]));
//! Headless::new()?.render(&mut scene, &view, [640, 360])?.save(picture)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | load or build a model | [`Model`], [`Mesh`], [`Material`] |
//! | place and pose it | [`Scene`], [`Instance`], [`Camera`] |
//! | choose the look | [`Style`], [`Preset`] |
//! | add 2D | [`Sprite`], [`Effects`], [`Font`], [`Effect`] |
//! | read a scene file | [`Stage`] |
//! | draw on your own device | [`Renderer`], [`View`], [`Target`] |
//! | make stills, clips and sheets | [`Headless`] |
//! | compare pictures in tests | [`compare`] |

#![warn(missing_docs)]
#![deny(unsafe_code)]

// Each layer imports only from those above it here.
mod bounds;
mod color;

mod asset;
pub mod style;

mod shader;

mod overlay;
mod scene;

pub mod demo;
mod stage;

mod gpu;

mod render;

mod export;

pub use glam;
pub use wgpu;

pub use asset::{
    AlphaMode, Clip, Image, Lens, Light, LightKind, LoadCause, LoadError, LoadOptions, Material, Mesh, Model, NodeId,
    NodeInfo, Transform, UnknownName, limits,
};
pub use bounds::Bounds;
pub use color::{Color, ParseColorError};
pub use export::{
    ClipOptions, Comparison, ExportError, Headless, Sheet, SheetOptions, check_output, compare, write_file,
};
pub use gpu::{Gpu, PassTime, RenderError};
pub use overlay::{
    Anchor, Art, Blend, Dissolve, Effects, Filter, Flash, Font, Glyphs, Noise, Outline, OutlineShape, OutlineUnit,
    Overlay, Rain, Region, SheetIndex, Sprite, UserEffect, Water,
};
pub use render::{Aa, Alpha, FrameStats, Pass, Pick, Rasterizer, Renderer, Target, Tile, View};
pub use scene::{Camera, Extent, Framing, Instance, InstanceId, Scene, SceneError};
pub use shader::{Effect, EffectParameter};
pub use stage::{Shot, Stage};
pub use style::{Preset, Style, StyleError};

/// Runs the manual's Rust.
#[cfg(doctest)]
#[doc = concat!(include_str!("../README.md"), include_str!("../docs/embedding.md"), include_str!("../docs/testing.md"))]
struct Manual;
