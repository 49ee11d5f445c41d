//! The fields behind outlines: from each texel, the way to the sprite's nearest solid one.

use glam::UVec2;
use rayon::prelude::*;

use crate::OutlineShape;

/// The offset that means "none in reach".
const FAR: i32 = 127;

/// A field `margin` larger than the image on each side, as signed bytes. See `outline.wesl`.
/// A texel is solid from a quarter of the image's `peak` alpha, so faint sprites have outlines too.
pub(super) fn nearest_solid(
    size: UVec2,
    texels: &[[u8; 4]],
    peak: u8,
    shape: OutlineShape,
    margin: u32,
) -> Vec<[u8; 4]> {
    let (margin, [width, height]) = (margin as i32, (size + 2 * margin).as_ivec2().to_array());
    let alpha = |x: i32, y: i32| {
        let (x, y) = ((x - margin) as u32, (y - margin) as u32);
        if x < size.x && y < size.y { texels[(y * size.x + x) as usize][3] } else { 0 }
    };
    let solid = |x: i32, y: i32| alpha(x, y) > peak / 4;
    let rows: Vec<Vec<[i32; 2]>> = (0..height).map(|y| steps_to_solid(width, |x| solid(x, y))).collect();

    if shape == OutlineShape::Cross {
        let columns: Vec<Vec<[i32; 2]>> = (0..width).map(|x| steps_to_solid(height, |y| solid(x, y))).collect();
        let texel = |x: usize, y: usize| {
            [rows[y][x][0], rows[y][x][1], columns[x][y][0], columns[x][y][1]].map(|steps| steps as u8)
        };
        return (0..height as usize).flat_map(|y| (0..width as usize).map(move |x| texel(x, y))).collect();
    }
    // Distances to texels' squares, doubled to keep them whole. Under either metric the nearest
    // texel is also the nearest in its own row, so only rows need searching.
    let gap = |steps: i32| (2 * steps.abs() - 1).max(0);
    let length = |dx: i32, dy: i32| {
        if shape == OutlineShape::Round { gap(dx).pow(2) + gap(dy).pow(2) } else { gap(dx).max(gap(dy)).pow(2) }
    };
    let texel = |x: i32, y: i32| {
        let mut best = (i32::MAX, FAR, FAR);
        for dy in (0..=margin).flat_map(|away| [away, -away]) {
            if length(0, dy) >= best.0 {
                break;
            }
            let Some(&[left, right]) = rows.get((y + dy) as usize).map(|row| &row[x as usize]) else { continue };
            let dx = if left <= right { -left } else { right };
            if dx.abs() < FAR && length(dx, dy) < best.0 {
                best = (length(dx, dy), dx, dy);
            }
        }
        [best.1 as u8, best.2 as u8, (i32::from(alpha(x + best.1, y + best.2)) * 127 / i32::from(peak.max(1))) as u8, 0]
    };
    (0..height).into_par_iter().flat_map_iter(|y| (0..width).map(move |x| texel(x, y))).collect()
}

/// For each place along a line, the steps back and forward to a solid one.
fn steps_to_solid(length: i32, solid: impl Fn(i32) -> bool) -> Vec<[i32; 2]> {
    let mut steps = vec![[FAR; 2]; length as usize];
    let mut since = [FAR; 2];
    for at in 0..length {
        for (side, at) in [at, length - 1 - at].into_iter().enumerate() {
            since[side] = if solid(at) { 0 } else { (since[side] + 1).min(FAR) };
            steps[at as usize][side] = since[side];
        }
    }
    steps
}
