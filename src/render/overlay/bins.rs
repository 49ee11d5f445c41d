//! Lists the sprites that touch each tile of the screen, front to back.

use glam::UVec2;
use rayon::prelude::*;

use crate::gpu::RenderError;

pub(super) const TILE: u32 = 16;
/// Rows of tiles that one task lists.
const BAND_ROWS: u32 = 4;

/// A sprite's first column and row of pixels, and its last.
pub(super) type PixelBox = [u16; 4];

/// The table that `overlay.wesl` calls `tiles`. `boxes` are in drawing order.
pub(super) fn list_by_tile(boxes: &[PixelBox], size: UVec2, most_words: u64) -> Result<Vec<u32>, RenderError> {
    let tiles = (size + TILE - 1) / TILE;
    let mut bands: Vec<Vec<u32>> = vec![Vec::new(); tiles.y.div_ceil(BAND_ROWS) as usize];
    let mut total = 0_u64;
    for (index, pixels) in boxes.iter().enumerate().rev() {
        let [left, top, right, bottom] = pixels.map(|pixel| u32::from(pixel) / TILE);
        total += u64::from((right - left + 1) * (bottom - top + 1));
        bands[(top / BAND_ROWS) as usize..=(bottom / BAND_ROWS) as usize]
            .iter_mut()
            .for_each(|band| band.push(index as u32));
    }
    let header = tiles.element_product() as usize + 1;
    RenderError::check_limit("tiles under sprites", total + header as u64, most_words)?;

    let rows_of = |band: usize| band as u32 * BAND_ROWS..((band as u32 + 1) * BAND_ROWS).min(tiles.y);
    let counts: Vec<Vec<u32>> = (bands.par_iter().enumerate())
        .map(|(band, sprites)| {
            let mut counts = vec![0; rows_of(band).len() * tiles.x as usize];
            for_each_entry(boxes, sprites, rows_of(band), tiles.x, |tile, _| counts[tile] += 1);
            counts
        })
        .collect();

    let mut table = vec![0; header + total as usize];
    let (starts, mut rest) = table.split_at_mut(header);
    starts[0] = header as u32;
    counts.iter().flatten().enumerate().for_each(|(tile, count)| starts[tile + 1] = starts[tile] + count);
    let stretches: Vec<&mut [u32]> =
        counts.iter().filter_map(|band| rest.split_off_mut(..band.iter().sum::<u32>() as usize)).collect();
    stretches.into_par_iter().zip(&bands).enumerate().for_each(|(band, (entries, sprites))| {
        let starts = &starts[(rows_of(band).start * tiles.x) as usize..(rows_of(band).end * tiles.x) as usize];
        let mut next: Vec<u32> = starts.iter().map(|start| start - starts[0]).collect();
        for_each_entry(boxes, sprites, rows_of(band), tiles.x, |tile, entry| {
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
    sprites: &[u32],
    rows: std::ops::Range<u32>,
    columns: u32,
    mut visit: impl FnMut(usize, u32),
) {
    // The first and last pairs of pixels that a span covers within one tile.
    let pairs = |first: u32, last: u32, tile: u32| {
        (first.saturating_sub(tile * TILE) / 2) | ((last - tile * TILE).min(TILE - 1) / 2) << 6
    };
    for &index in sprites {
        let [left, top, right, bottom] = boxes[index as usize].map(u32::from);
        for row in (top / TILE).max(rows.start)..(bottom / TILE + 1).min(rows.end) {
            let in_row = index << 12 | pairs(top, bottom, row) << 3;
            for column in left / TILE..right / TILE + 1 {
                visit(((row - rows.start) * columns + column) as usize, in_row | pairs(left, right, column));
            }
        }
    }
}
