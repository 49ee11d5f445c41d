//! The tables of a scene file that become sprites: `sprite`, `text`, `rain` and `panel`.

use std::{collections::BTreeMap, path::PathBuf};

use glam::{UVec2, Vec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    entries::{DissolveEntry, ModelEntry, Name, Scale},
    keyframes::{Keyed, Keys},
    library::Library,
};
use crate::{
    Anchor, Art, Blend, Color, Effects, Filter, Flash, Glyphs, InstanceId, LoadCause, Outline, Rain, Region, Scene,
    Sprite, UserEffect, Water, asset::find_named,
};

/// Drawn texts that are kept; keyframed sizes would otherwise add one every frame.
const TEXTS_KEPT: usize = 4096;
const FLIP_BOOK_FRAMES: u64 = 1 << 16;

/// A point on a model.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Follow {
    /// A model's `name` or index; by default the first.
    model: Option<Name>,
    /// A node's name or index; by default the model's origin.
    node: Option<Name>,
    /// Added along the world's axes.
    offset: [f32; 3],
}

/// One of your own effects.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct EffectEntry {
    /// Its WGSL file.
    pub file: PathBuf,
    /// The image that `sample_image` reads.
    pub image: Option<PathBuf>,
    /// Its parameters, by name.
    values: BTreeMap<String, EffectValue>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number, a list of numbers or a colour")]
enum EffectValue {
    Number(f32),
    Numbers(Vec<f32>),
    Color(Color),
}

/// Declares an entry with its own keys, then the ones that all four have.
macro_rules! drawable {
    ($name:ident { $($(#[$own:meta])* $field:ident: $kind:ty = $default:expr,)* }) => {
        #[derive(Clone, Serialize, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub(super) struct $name {
            $($(#[$own])* $field: $kind,)*
            /// Of its pivot, in pixels from the top left; or from the point that it follows.
            position: [f32; 2],
            /// The point that it turns about, from [0, 0] at its top left to [1, 1]; by default its centre.
            pivot: Option<[f32; 2]>,
            /// One number, or one for each axis.
            scale: Scale<[f32; 2]>,
            /// Clockwise, in degrees.
            rotation: f32,
            /// Mirrors it left to right, and top to bottom.
            flip: [bool; 2],
            /// Multiplies its colours.
            tint: Color,
            /// Fades it, with its effects.
            #[schemars(range(min = 0, max = 1))]
            opacity: f32,
            /// Higher layers are drawn over lower ones; within one, the file's order holds.
            layer: i32,
            /// How its texels are sampled.
            filter: Filter,
            /// How it meets what is behind it.
            blend: Blend,
            /// A point on a model that it follows.
            follow: Option<Follow>,
            /// Waves.
            water: Option<Water>,
            /// Your own effects, in order.
            effects: Vec<EffectEntry>,
            /// A flat colour.
            flash: Option<Flash>,
            /// A border.
            outline: Option<Outline>,
            /// Holes.
            dissolve: Option<DissolveEntry>,
            /// Keyframes for the values above.
            keys: Keys,
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    $($field: $default,)*
                    position: [0.0; 2], pivot: None, scale: Scale::Even(1.0), rotation: 0.0, flip: [false; 2],
                    tint: Color::WHITE, opacity: 1.0, layer: 0, filter: Filter::Linear, blend: Blend::Alpha, follow: None,
                    water: None, effects: Vec::new(), flash: None, outline: None, dissolve: None, keys: Keys::default(),
                }
            }
        }

        impl $name {
            fn sprite(self, library: &mut Library, scene: &Scene, models: &Models) -> Result<Sprite, LoadCause> {
                let bare = self.bare(library)?;
                let effects = Effects {
                    water: self.water,
                    user: self.effects.iter().map(|entry| user_effect(entry, library)).collect::<Result<_, _>>()?,
                    flash: self.flash,
                    outline: self.outline,
                    dissolve: self.dissolve.map(|entry| library.dissolve(&entry)).transpose()?,
                    rain: bare.effects.and_then(|effects| effects.rain),
                };
                Ok(Sprite {
                    position: bare.position + Vec2::from(self.position),
                    pivot: self.pivot.map_or(bare.pivot, Vec2::from),
                    scale: self.scale.axes(|even| [even; 2]).into(),
                    rotation_degrees: self.rotation,
                    flip: self.flip,
                    tint: Color(std::array::from_fn(|i| (u16::from(self.tint.0[i]) * u16::from(bare.tint.0[i]) / 255) as u8)),
                    opacity: self.opacity,
                    layer: self.layer,
                    filter: self.filter,
                    blend: self.blend,
                    follow: self.follow.map(|follow| anchor(&follow, scene, models).map(Box::new)).transpose()?,
                    effects: (effects != Effects::default()).then(|| Box::new(effects)),
                    ..bare
                })
            }
        }
    };
}

drawable!(SpriteEntry {
    /// A PNG, JPEG or WebP file, or a sprite sheet's JSON.
    image: PathBuf = PathBuf::new(),
    /// The x, y, width and height of its cell in the image; by default all of it.
    region: Option<[u32; 4]> = None,
    /// Makes a flip-book of this many cells like `region`, left to right and then down.
    frames: u32 = 1,
    /// A flip-book's frames a second.
    #[schemars(range(min = 0.001, max = 1000))]
    fps: f32 = 12.0,
    /// The animation to play from a sheet, by name or index; by default the first.
    tag: Option<Name> = None,
    /// Whether a flip-book starts again.
    repeat: bool = true,
    /// The scene time at which a flip-book starts.
    start: f32 = 0.0,
});

drawable!(TextEntry {
    /// The words.
    text: String = String::new(),
    /// The em, in pixels.
    #[schemars(range(min = 1, max = 1024))]
    size: f32 = 32.0,
    /// A TrueType or OpenType file; by default DejaVu Sans Bold.
    font: PathBuf = PathBuf::new(),
    /// The letters' colour.
    color: Color = Color::WHITE,
});

drawable!(RainEntry {
    /// The x, y, width and height that it covers; by default the frame.
    rect: Option<[i32; 4]> = None,
    /// The width of a column, in pixels.
    #[schemars(range(min = 1, max = 512))]
    cell: f32 = 16.0,
    /// Multiplies how fast it falls.
    #[schemars(range(min = -10, max = 10))]
    speed: f32 = 1.0,
    /// About how many times a second a glyph changes.
    #[schemars(range(min = 0, max = 60))]
    changes: f32 = Rain::default().changes,
    /// Its colour.
    color: Color = Rain::default().color,
    /// Gives each column a gradient of its own instead.
    gradients: bool = false,
    /// Characters to use as glyphs, in `font`.
    glyphs: String = String::new(),
    /// A TrueType or OpenType file for `glyphs`.
    font: PathBuf = PathBuf::new(),
    /// An image that is one row of square glyphs.
    image: Option<PathBuf> = None,
});

drawable!(PanelEntry {
    /// The x, y, width and height that it covers; by default the frame.
    rect: Option<[i32; 4]> = None,
    /// Its colour.
    color: Color = Color::WHITE,
});

impl SpriteEntry {
    fn bare(&self, library: &mut Library) -> Result<Sprite, LoadCause> {
        if self.image.as_os_str().is_empty() {
            return Err(LoadCause::invalid("a sprite needs an `image`"));
        }
        if self.image.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
            let sheet = library.sheet(&self.image)?;
            let image = library.image(&self.image.with_file_name(sheet.image()))?;
            let art = sheet.flip_book(&image, self.tag.as_ref().map(|tag| tag.0.as_str()), self.repeat)?;
            return Ok(Sprite { pivot: sheet.pivot(), start: self.start, ..Sprite::new(art) });
        }
        LoadCause::check_limit("frames", self.frames.into(), FLIP_BOOK_FRAMES)?;
        let image = library.image(&self.image)?;
        let strip_cell = Region::whole(UVec2::new(image.size().x / self.frames.max(1), image.size().y));
        let first = self.region.map_or(strip_cell, Region::from);
        let columns = (image.size().x.saturating_sub(first.origin.x) / first.size.x.max(1)).max(1);
        let cell = |frame: u32| {
            first.origin.saturating_add(first.size.saturating_mul(UVec2::new(frame % columns, frame / columns)))
        };
        let frames = (0..self.frames).map(|frame| (Region { origin: cell(frame), ..first }, self.fps.recip()));
        Ok(Sprite {
            start: self.start,
            ..Sprite::new(Art::flip_book(&image, frames, self.repeat).map_err(|cause| cause.at("region"))?)
        })
    }
}

impl TextEntry {
    fn bare(&self, library: &mut Library) -> Result<Sprite, LoadCause> {
        let font = library.font(&self.font)?;
        if library.texts.len() > TEXTS_KEPT {
            library.texts.clear();
        }
        let drawn = library.texts.entry((self.font.clone(), self.text.clone(), self.size.to_bits()));
        Ok(Sprite {
            tint: self.color,
            ..Sprite::new(drawn.or_insert_with(|| font.text(&self.text, self.size)).clone())
        })
    }
}

impl RainEntry {
    fn bare(&self, library: &mut Library) -> Result<Sprite, LoadCause> {
        let glyphs = match &self.image {
            Some(image) => Glyphs::from_strip(library.image(image)?),
            None if self.glyphs.is_empty() => Glyphs::default(),
            None => {
                let font = library.font(&self.font)?;
                let strip = library.texts.entry((self.font.clone(), self.glyphs.clone(), 0));
                Glyphs::from_strip(strip.or_insert_with(|| Glyphs::from_text(&font, &self.glyphs).0).clone())
            }
        };
        let rain = Rain {
            cell: self.cell,
            speed: self.speed,
            changes: self.changes,
            color: self.color,
            gradients: self.gradients,
            glyphs,
        };
        blank(self.rect, Effects { rain: Some(rain), ..Effects::default() })
    }
}

impl PanelEntry {
    fn bare(&self, _: &mut Library) -> Result<Sprite, LoadCause> {
        Ok(Sprite { tint: self.color, ..blank(self.rect, Effects::default())? })
    }
}

fn blank(rect: Option<[i32; 4]>, effects: Effects) -> Result<Sprite, LoadCause> {
    match rect {
        None => Ok(Sprite::full_frame(effects)),
        Some([x, y, width, height]) if width > 0 && height > 0 => {
            let art = Art::blank(Some(UVec2::new(width as u32, height as u32)));
            Ok(Sprite { art, ..Sprite::full_frame(effects) }.at([x as f32, y as f32]))
        }
        Some(_) => Err(LoadCause::invalid("its width and height must be at least 1").at("rect")),
    }
}

type Models = [(InstanceId, Keyed<ModelEntry>)];

fn anchor(follow: &Follow, scene: &Scene, models: &Models) -> Result<Anchor, LoadCause> {
    let names = models.iter().map(|(_, entry)| entry.base.name.as_str());
    let instance = models[find_named("model", follow.model.as_ref().map_or("0", |name| &name.0), names)?].0;
    let model = scene.instance(instance).map_err(LoadCause::invalid)?.model();
    Ok(Anchor {
        instance,
        node: follow.node.as_ref().map(|name| model.node(&name.0)).transpose()?,
        offset: follow.offset.into(),
    })
}

fn user_effect(entry: &EffectEntry, library: &mut Library) -> Result<UserEffect, LoadCause> {
    let mut effect = UserEffect::new(&library.effect(&entry.file)?);
    effect.image = entry.image.as_ref().map(|image| library.image(image)).transpose()?;
    for (name, value) in &entry.values {
        match value {
            EffectValue::Number(number) => effect.set(name, &[*number; 4]),
            EffectValue::Numbers(numbers) => effect.set(name, numbers),
            EffectValue::Color(color) => effect.set(name, color.linear().as_ref()),
        }?;
    }
    Ok(effect)
}

pub(super) enum Drawable {
    Sprite(Keyed<SpriteEntry>),
    Text(Keyed<TextEntry>),
    Rain(Keyed<RainEntry>),
    Panel(Keyed<PanelEntry>),
}

/// Evaluates an expression with the `Keyed` inside any [`Drawable`].
macro_rules! with_entry {
    ($drawable:expr, $entry:ident => $body:expr) => {
        match $drawable {
            Drawable::Sprite($entry) => $body,
            Drawable::Text($entry) => $body,
            Drawable::Rain($entry) => $body,
            Drawable::Panel($entry) => $body,
        }
    };
}

pub(super) use with_entry;

impl Drawable {
    /// The name of its table.
    pub fn table(&self) -> &'static str {
        match self {
            Self::Sprite(_) => "sprite",
            Self::Text(_) => "text",
            Self::Rain(_) => "rain",
            Self::Panel(_) => "panel",
        }
    }

    pub fn is_keyed(&self) -> bool {
        with_entry!(self, entry => entry.is_keyed())
    }

    pub fn last_time(&self) -> f64 {
        with_entry!(self, entry => entry.last_time())
    }

    pub fn sprite(
        &self,
        time: f64,
        library: &mut Library,
        scene: &Scene,
        models: &Models,
    ) -> Result<Sprite, LoadCause> {
        with_entry!(self, entry => entry.at(time)?.sprite(library, scene, models))
    }
}
