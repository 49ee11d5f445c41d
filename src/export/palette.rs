//! One palette for a picture, or for all the frames of a clip or sheet.

use quantette::{
    PaletteSize,
    deps::palette::Srgb,
    wu::{BinnerU8x3, WuU8x3},
};
use rustc_hash::FxHashMap;

use crate::{Image, Pass, Scene};

pub(super) struct Palette {
    pub colors: Vec<[u8; 3]>,
    nearest: FxHashMap<[u8; 3], u8>,
}

impl Palette {
    /// The number of colours that a scene's style asks a pass to be reduced to.
    pub fn size_for(scene: &Scene, pass: Pass) -> Option<u32> {
        let pixel = &scene.style().pixel;
        (pixel.enabled && matches!(pass, Pass::Final | Pass::Cel)).then_some(pixel.colors)
    }

    /// At most `size` colours for the pixels that are not clear.
    pub fn new<'a>(pictures: impl IntoIterator<Item = &'a [[u8; 4]]>, size: u32) -> Self {
        let mut counts: FxHashMap<[u8; 3], usize> = FxHashMap::default();
        for run in pictures.into_iter().flat_map(|pixels| pixels.chunk_by(PartialEq::eq)).filter(|run| run[0][3] > 0) {
            *counts.entry([run[0][0], run[0][1], run[0][2]]).or_default() += run.len();
        }
        let mut by_use: Vec<([u8; 3], usize)> = counts.into_iter().collect();
        by_use.sort_unstable_by_key(|&(color, count)| (std::cmp::Reverse(count), color));
        let mut palette = Self {
            colors: by_use.iter().take(size as usize).map(|&(color, _)| color).collect(),
            nearest: FxHashMap::default(),
        };
        if by_use.len() > size as usize {
            // Weighing by the root of the count keeps small things, such as eyes, from losing their colours.
            let weighed: Vec<Srgb<u8>> =
                by_use.iter().flat_map(|&(color, count)| std::iter::repeat_n(color.into(), count.isqrt())).collect();
            if let Ok(boxes) = WuU8x3::run_slice(&weighed, BinnerU8x3::rgb()) {
                palette.colors = boxes
                    .palette(PaletteSize::from_u16_clamped(size as u16))
                    .iter()
                    .map(|&color| color.into())
                    .collect();
            }
            // Each entry becomes the commonest colour that it stands for, so flat areas keep theirs exactly.
            let mut chosen = palette.colors.clone();
            by_use.iter().take(4096).rev().for_each(|&(color, _)| chosen[usize::from(palette.index(color))] = color);
            palette = Self { colors: chosen, nearest: FxHashMap::default() };
        }
        palette
    }

    pub fn index(&mut self, color: [u8; 3]) -> u8 {
        let distance =
            |entry: &[u8; 3]| (0..3).map(|i| [3, 4, 2][i] * u32::from(entry[i].abs_diff(color[i])).pow(2)).sum::<u32>();
        let search =
            || self.colors.iter().zip(0..=255).min_by_key(|(entry, _)| distance(entry)).map_or(0, |(_, index)| index);
        *self.nearest.entry(color).or_insert_with(search)
    }

    pub fn reduce(&mut self, image: &Image) -> Image {
        let mut pixels = image.pixels().to_vec();
        for run in pixels.chunk_by_mut(|a, b| a == b).filter(|run| run[0][3] > 0) {
            let [red, green, blue, alpha] = run[0];
            let index = usize::from(self.index([red, green, blue]));
            run.fill(self.colors.get(index).map_or(run[0], |&[red, green, blue]| [red, green, blue, alpha]));
        }
        Image::new(image.size(), pixels)
    }
}
