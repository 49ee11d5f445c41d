//! The JSON beside a sprite sheet, in the array form that Aseprite and TexturePacker share.

use std::path::{Path, PathBuf};

use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::{Art, Region};
use crate::{
    Image,
    asset::{LoadCause, LoadError, find_named, read_text},
};

/// The frames and animations of a sprite sheet. It serialises to the sheet's JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SheetIndex {
    frames: Vec<Frame>,
    meta: Meta,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Frame {
    /// The frame's index: Phaser looks a tag's frames up by this name.
    filename: String,
    frame: Rectangle,
    rotated: bool,
    trimmed: bool,
    sprite_source_size: Rectangle,
    source_size: Size,
    /// In milliseconds.
    duration: u32,
    pivot: Option<Point>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Rectangle {
    x: u32,
    y: u32,
    w: u32,
    h: u32,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Size {
    w: u32,
    h: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    app: String,
    image: String,
    format: String,
    size: Size,
    scale: serde_json::Value,
    frame_tags: Vec<SheetTag>,
}

/// An animation: a range of frames, both ends included.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SheetTag {
    pub name: String,
    pub from: usize,
    pub to: usize,
    pub direction: String,
}

pub(crate) struct SheetFrame {
    pub region: Region,
    pub milliseconds: u32,
}

impl SheetIndex {
    pub(crate) fn new(size: UVec2, pivot: Vec2, frames: Vec<SheetFrame>, frame_tags: Vec<SheetTag>) -> Self {
        let frame =
            |(index, SheetFrame { region: Region { origin, size }, milliseconds }): (usize, SheetFrame)| Frame {
                filename: index.to_string(),
                frame: Rectangle { x: origin.x, y: origin.y, w: size.x, h: size.y },
                sprite_source_size: Rectangle { x: 0, y: 0, w: size.x, h: size.y },
                source_size: Size { w: size.x, h: size.y },
                duration: milliseconds,
                pivot: Some(Point { x: pivot.x, y: pivot.y }),
                ..Frame::default()
            };
        let size = Size { w: size.x, h: size.y };
        let meta = Meta {
            app: "inkpass".into(),
            image: String::new(),
            format: "RGBA8888".into(),
            size,
            scale: "1".into(),
            frame_tags,
        };
        Self { frames: frames.into_iter().enumerate().map(frame).collect(), meta }
    }

    pub(crate) fn for_image(&self, name: &str) -> Self {
        Self { frames: self.frames.clone(), meta: Meta { image: name.into(), ..self.meta.clone() } }
    }

    /// Reads a sheet's JSON.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let parse = |text: String| {
            serde_json::from_str(text.trim_start_matches('\u{feff}'))
                .map_err(|error| LoadCause::Format(format!("it is not a sprite sheet's JSON in array form: {error}")))
        };
        read_text(path).and_then(parse).map_err(|cause| cause.in_file(path))
    }

    /// The sheet's image, relative to the JSON.
    pub fn image(&self) -> PathBuf {
        self.meta.image.replace('\\', "/").into()
    }

    /// The point of a cell that stands on the model's origin, from (0, 0) to (1, 1).
    pub fn pivot(&self) -> Vec2 {
        self.frames.first().and_then(|frame| frame.pivot).map_or(Vec2::splat(0.5), |pivot| Vec2::new(pivot.x, pivot.y))
    }

    /// The flip-book of one tag, by name or index; or of the first tag, or all frames if there is none.
    pub fn flip_book(&self, image: &Image, tag: Option<&str>, looping: bool) -> Result<Art, LoadCause> {
        let tags = &self.meta.frame_tags;
        let tag =
            tags.get(tag.map_or(Ok(0), |name| find_named("tag", name, tags.iter().map(|tag| tag.name.as_str())))?);
        let frames = tag.map_or(Some(&self.frames[..]), |tag| self.frames.get(tag.from..=tag.to));
        let mut frames: Vec<&Frame> =
            frames.ok_or_else(|| LoadCause::invalid("a tag runs past the last frame"))?.iter().collect();
        if frames.iter().any(|frame| frame.rotated || frame.trimmed) {
            return Err(LoadCause::Unsupported("a sheet with rotated or trimmed frames".into()));
        }
        match tag.map(|tag| tag.direction.as_str()) {
            Some("reverse") => frames.reverse(),
            Some("pingpong") => frames.extend(frames.clone().into_iter().skip(1).rev().skip(1)),
            _ => {}
        }
        let timed = |&Frame { frame: Rectangle { x, y, w, h }, duration, .. }: &Frame| {
            (Region::from([x, y, w, h]), if duration > 0 { duration as f32 / 1000.0 } else { 0.1 })
        };
        Art::flip_book(image, frames.into_iter().map(timed), looping)
    }
}
