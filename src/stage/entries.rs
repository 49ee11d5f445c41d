//! The tables of a scene file, apart from its sprites.

use std::{collections::BTreeMap, path::PathBuf};

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::{
    Shot,
    drawables::{PanelEntry, RainEntry, SpriteEntry, TextEntry},
    keyframes::Keys,
};
use crate::{Color, Flash, Light, LightKind, Style};

/// A scene for inkpass. Paths are relative to this file.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SceneFile {
    /// The picture's width and height in pixels.
    pub size: Option<[u32; 2]>,
    /// What lies behind everything.
    pub background: Option<Color>,
    /// The moment that a still shows, and that a clip starts from, in seconds.
    pub time: f64,
    /// The seconds after which keyframes start again; 0 for never.
    #[serde(rename = "loop")]
    pub loop_seconds: f64,
    /// The look.
    pub style: Style,
    /// The camera; automatic by default.
    #[schemars(with = "Shot")]
    pub camera: Option<Spanned<Shot>>,
    /// Placed models.
    #[schemars(with = "Vec<ModelEntry>")]
    pub model: Vec<Spanned<ModelEntry>>,
    /// Lights. With none here or in the models, a key light follows the camera.
    #[schemars(with = "Vec<LightEntry>")]
    pub light: Vec<Spanned<LightEntry>>,
    /// Images on the overlay.
    #[schemars(with = "Vec<SpriteEntry>")]
    pub sprite: Vec<Spanned<SpriteEntry>>,
    /// Text on the overlay.
    #[schemars(with = "Vec<TextEntry>")]
    pub text: Vec<Spanned<TextEntry>>,
    /// Matrix rain.
    #[schemars(with = "Vec<RainEntry>")]
    pub rain: Vec<Spanned<RainEntry>>,
    /// Plain rectangles, for water and full-screen effects.
    #[schemars(with = "Vec<PanelEntry>")]
    pub panel: Vec<Spanned<PanelEntry>>,
    /// Virtual resolutions.
    pub layer: Vec<LayerEntry>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct LayerEntry {
    /// The `layer` of the sprites that it holds.
    #[serde(default)]
    pub index: i32,
    /// Its own width and height in pixels; it is enlarged by a whole number and centred.
    pub resolution: [u32; 2],
}

/// A name, or an index written as a number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "NameOrIndex")]
pub(super) struct Name(pub String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a name or an index")]
pub(super) enum NameOrIndex {
    Name(String),
    Index(usize),
}

impl From<NameOrIndex> for Name {
    fn from(either: NameOrIndex) -> Self {
        match either {
            NameOrIndex::Name(name) => Self(name),
            NameOrIndex::Index(index) => Self(index.to_string()),
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected one number, or a list with one for each axis")]
pub(super) enum Scale<T> {
    Even(f32),
    Axes(T),
}

impl<T> Scale<T> {
    pub fn axes(self, splat: fn(f32) -> T) -> T {
        match self {
            Self::Even(scale) => splat(scale),
            Self::Axes(axes) => axes,
        }
    }
}

/// Removes the parts whose noise is under `amount`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct DissolveEntry {
    /// From 0 for untouched to 1 for gone.
    #[schemars(range(min = 0, max = 1))]
    pub amount: f32,
    /// `perlin`, `voronoi`, `gradient` or an image's path.
    #[schemars(extend("examples" = ["perlin", "voronoi", "gradient"]))]
    pub noise: String,
    /// Cells of noise along the longest side.
    #[schemars(range(min = 0, max = 200))]
    pub scale: f32,
    /// The range of noise above `amount` that fades from `edge_color`.
    #[schemars(range(min = 0, max = 1))]
    pub edge_width: f32,
    /// The colour of the edge.
    pub edge_color: Color,
}

impl Default for DissolveEntry {
    fn default() -> Self {
        let crate::Dissolve { amount, scale, edge_width, edge_color, .. } = Default::default();
        Self { amount, noise: "perlin".into(), scale, edge_width, edge_color }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum PoseName {
    #[default]
    Rest,
    Relaxed,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ModelEntry {
    /// A `.gltf`, `.glb` or `.vrm` file.
    pub file: PathBuf,
    /// What a sprite's `follow` calls it.
    pub name: String,
    /// Its place.
    pub position: [f32; 3],
    /// Degrees about X, Y and Z; Z applies first, then X, then Y.
    pub rotation: [f32; 3],
    /// One number, or one for each axis.
    pub scale: Scale<[f32; 3]>,
    /// A clip's name or index, or a `.vrma` file. It loops.
    pub animation: Option<Name>,
    /// The scene time at which the clip starts.
    pub start: f64,
    /// How fast the clip plays.
    pub speed: f32,
    /// Takes the clip's horizontal travel out.
    pub in_place: bool,
    /// Nodes to hide with their children: globs, or indices.
    pub hide: Vec<NameOrIndex>,
    /// A material variant's name or index.
    pub variant: Option<Name>,
    /// `relaxed` lowers an avatar's arms.
    pub pose: PoseName,
    /// An avatar's expressions, with weights from 0 to 1.
    pub expressions: BTreeMap<String, f32>,
    /// Blends it towards a flat colour.
    pub flash: Option<Flash>,
    /// Eats it away.
    pub dissolve: Option<DissolveEntry>,
    /// Keyframes for the values above.
    pub keys: Keys,
}

impl Default for ModelEntry {
    fn default() -> Self {
        Self {
            file: PathBuf::new(),
            name: String::new(),
            position: [0.0; 3],
            rotation: [0.0; 3],
            scale: Scale::Even(1.0),
            animation: None,
            start: 0.0,
            speed: 1.0,
            in_place: false,
            hide: Vec::new(),
            variant: None,
            pose: PoseName::Rest,
            expressions: BTreeMap::new(),
            flash: None,
            dissolve: None,
            keys: Keys::default(),
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum LightName {
    Directional,
    Point,
    Spot,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct LightEntry {
    /// How it spreads.
    #[serde(rename = "type")]
    kind: LightName,
    /// Where a point or spot light is.
    position: [f32; 3],
    /// The way that a directional or spot light shines.
    direction: [f32; 3],
    /// Its colour.
    color: Color,
    /// 1 lights a facing surface fully: from one unit away, for a point or spot light.
    #[schemars(range(min = 0, max = 1e12))]
    intensity: f32,
    /// The distance at which it has faded to nothing; 0 for no limit.
    #[schemars(range(min = 0, max = 1e12))]
    range: f32,
    /// A spot light's angles from its axis: where it starts to fade and where it ends, in degrees.
    cone: [f32; 2],
    /// Keyframes for the values above.
    keys: Keys,
}

impl Default for LightEntry {
    fn default() -> Self {
        let (position, direction, keys) = ([0.0; 3], [0.0, -1.0, 0.0], Keys::default());
        Self {
            kind: LightName::Directional,
            position,
            direction,
            color: Color::WHITE,
            intensity: 1.0,
            range: 0.0,
            cone: [25.0, 30.0],
            keys,
        }
    }
}

impl LightEntry {
    pub fn light(&self) -> Light {
        Light {
            kind: match self.kind {
                LightName::Directional => LightKind::Directional,
                LightName::Point => LightKind::Point,
                LightName::Spot => LightKind::Spot { inner_degrees: self.cone[0], outer_degrees: self.cone[1] },
            },
            position: self.position.into(),
            direction: Vec3::from(self.direction).normalize_or(Vec3::NEG_Y),
            color: self.color.linear_rgb(),
            intensity: self.intensity,
            range: if self.range > 0.0 { self.range } else { f32::INFINITY },
        }
    }
}
