//! The glyphs of matrix rain.

use std::sync::LazyLock;

use glam::Vec2;

use super::Font;
use crate::Image;

const SIDE: u32 = 32;

/// Invented letters. Each word is a stroke through points of a 5x5 grid, as x and y digits.
const STROKES: [&str; 24] = [
    "004021 212314",
    "4002 2124",
    "020141421424 2021",
    "0040 2024 0444",
    "0141 303424 3103",
    "01413424 101104",
    "0141 0343 1034",
    "1002 114114",
    "1002 1141 313314",
    "00404404",
    "0141 1012 303214",
    "0010 0212 0441",
    "004004 2244",
    "0142 101444",
    "0012 404214",
    "3010 0242 202314",
    "0001 2021 404214",
    "1030 0242 222314",
    "1014 1243",
    "1131 0444",
    "004004 1143",
    "2021 014103 2224 3243",
    "1104 3144",
    "0040 0242 101444",
];

/// A set of glyphs for [`Rain`](crate::Rain), light on dark or on transparency.
#[derive(Clone, Debug, PartialEq)]
pub struct Glyphs(pub(crate) Image);

impl Glyphs {
    /// From an image that is one row of square glyphs.
    pub fn from_strip(strip: Image) -> Self {
        Self(strip)
    }

    /// The first 256 characters of `text`.
    pub fn from_text(font: &Font, text: &str) -> Self {
        let drawn: Vec<Image> =
            text.chars().take(256).map(|letter| font.text(&letter.to_string(), 0.85 * SIDE as f32)).collect();
        Self(Image::from_fn(SIDE * drawn.len() as u32, SIDE, |x, y| {
            let Some(glyph) = drawn.get((x / SIDE) as usize) else { return [0; 4] };
            let centred = |at: u32, size: u32| (at + size / 2).wrapping_sub(SIDE / 2);
            glyph.pixel(centred(x % SIDE, glyph.size().x), centred(y, glyph.size().y))
        }))
    }

    pub(crate) fn count(&self) -> u32 {
        (self.0.size().x / self.0.size().y).max(1)
    }
}

impl Default for Glyphs {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Image> = LazyLock::new(|| {
            Image::from_fn(SIDE * STROKES.len() as u32, SIDE, |x, y| {
                let away = distance_to(STROKES[(x / SIDE) as usize], Vec2::new((x % SIDE) as f32, y as f32) + 0.5);
                [255, 255, 255, ((2.5 - away).clamp(0.0, 1.0) * 255.0) as u8]
            })
        });
        Self(BUILT_IN.clone())
    }
}

fn distance_to(strokes: &str, pixel: Vec2) -> f32 {
    let point = |digits: &[u8]| {
        Vec2::new(f32::from(digits[0] - b'0'), f32::from(digits[1] - b'0')) * Vec2::new(4.5, 5.5) + Vec2::new(7.0, 5.0)
    };
    let segments = strokes.split(' ').flat_map(|stroke| stroke.as_bytes().windows(4).step_by(2));
    let distances = segments.map(|digits| {
        let (from, to) = (point(digits), point(&digits[2..]));
        pixel.distance(from.lerp(to, ((pixel - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)))
    });
    distances.fold(f32::MAX, f32::min)
}
