//! Lists the sprites that touch each tile of the screen, front to back.

use glam::UVec2;
use rayon::prelude::*;

use crate::gpu::RenderError;

pub(super) const TILE: u32 = 16;
/// Rows of tiles that one task lists.
const BAND_ROWS: u32 = 4;
/// Sprites that one task sorts into bands.
const CHUNK: usize = 32_768;

/// A sprite's first column and row of pixels, and its last.
pub(super) type PixelBox = [u16; 4];

/// The table that `overlay.wesl` calls `tiles`, in the memory of `table`. `boxes` are in drawing order.
pub(super) fn list_by_tile(
    boxes: &[PixelBox],
    size: UVec2,
    most_words: u64,
    mut table: Vec<u32>,
) -> Result<Vec<u32>, RenderError> {
    let tiles = (size + TILE - 1) / TILE;
    let band_count = tiles.y.div_ceil(BAND_ROWS) as usize;
    let by_band = |(chunk, boxes): (usize, &[PixelBox])| {
        let (mut bands, mut entries) = (vec![Vec::new(); band_count], 0_u64);
        for (at, pixels) in boxes.iter().enumerate().rev() {
            let [left, top, right, bottom] = pixels.map(|pixel| u32::from(pixel) / TILE);
            entries += u64::from((right - left + 1) * (bottom - top + 1));
            bands[(top / BAND_ROWS) as usize..=(bottom / BAND_ROWS) as usize]
                .iter_mut()
                .for_each(|band| band.push((chunk * CHUNK + at) as u32));
        }
        (bands, entries)
    };
    let chunks: Vec<(Vec<Vec<u32>>, u64)> = boxes.par_chunks(CHUNK).enumerate().map(by_band).collect();
    let sprites_of = |band: usize| chunks.iter().rev().flat_map(move |(bands, _)| &bands[band]).copied();
    let total: u64 = chunks.iter().map(|(_, entries)| entries).sum();
    let header = tiles.element_product() as usize + 1;
    RenderError::check_limit("tiles under sprites", total + header as u64, most_words)?;

    let rows_of = |band: usize| band as u32 * BAND_ROWS..((band as u32 + 1) * BAND_ROWS).min(tiles.y);
    let counts: Vec<Vec<u32>> = ((0..band_count).into_par_iter())
        .map(|band| {
            let mut counts = vec![0; rows_of(band).len() * tiles.x as usize];
            for_each_entry(boxes, sprites_of(band), rows_of(band), tiles.x, |tile, _| counts[tile] += 1);
            counts
        })
        .collect();

    table.resize(header + total as usize, 0);
    let (starts, mut rest) = table.split_at_mut(header);
    starts[0] = header as u32;
    counts.iter().flatten().enumerate().for_each(|(tile, count)| starts[tile + 1] = starts[tile] + count);
    let stretches: Vec<&mut [u32]> =
        counts.iter().filter_map(|band| rest.split_off_mut(..band.iter().sum::<u32>() as usize)).collect();
    stretches.into_par_iter().enumerate().for_each(|(band, entries)| {
        let starts = &starts[(rows_of(band).start * tiles.x) as usize..(rows_of(band).end * tiles.x) as usize];
        let mut next: Vec<u32> = starts.iter().map(|start| start - starts[0]).collect();
        for_each_entry(boxes, sprites_of(band), rows_of(band), tiles.x, |tile, entry| {
            entries[next[tile] as usize] = entry;
            next[tile] += 1;
        });
    });
    Ok(table)
}

/// Calls `visit` with each tile of a band that a sprite touches, and the sprite's entry for it.
#[inline]
fn for_each_entry(
    boxes: &[PixelBox],
    sprites: impl Iterator<Item = u32>,
    rows: std::ops::Range<u32>,
    columns: u32,
    mut visit: impl FnMut(usize, u32),
) {
    // The first and last pairs of pixels that a span covers within one tile.
    let pairs = |first: u32, last: u32, tile: u32| {
        (first.saturating_sub(tile * TILE) / 2) | ((last - tile * TILE).min(TILE - 1) / 2) << 6
    };
    for index in sprites {
        let [left, top, right, bottom] = boxes[index as usize].map(u32::from);
        for row in (top / TILE).max(rows.start)..(bottom / TILE + 1).min(rows.end) {
            let in_row = index << 12 | pairs(top, bottom, row) << 3;
            for column in left / TILE..right / TILE + 1 {
                visit(((row - rows.start) * columns + column) as usize, in_row | pairs(left, right, column));
            }
        }
    }
}
