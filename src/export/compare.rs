//! Tells whether two pictures look alike. A mean would hide a thin line, so this looks for
//! connected runs of wrong pixels, after forgiving what a shift of part of a pixel explains.

use std::fmt;

use glam::{Mat3, UVec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::{Color, Image};

/// The difference in Oklab, or in alpha, above which a pixel is wrong.
const WRONG: f32 = 0.06;
/// The least difference that can be seen over a wide area.
const TINTED: f32 = 0.015;
/// Wrong pixels that must touch to make a fault.
const FAULT_PIXELS: usize = 10;
/// The shares of the picture that may be wrong, and tinted.
const WRONG_SHARE: f32 = 0.004;
const TINTED_SHARE: f32 = 0.05;
/// What is left, after blurring, of moving a full-contrast edge by about half a pixel.
const SHIFT_ALLOWANCE: f32 = 0.16;

/// How two pictures differ.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// Their sizes. If these differ, nothing else was measured.
    pub sizes: [UVec2; 2],
    /// The pixels that plainly differ.
    pub wrong_pixels: usize,
    /// The most of them that touch one another.
    pub largest_fault: usize,
    /// The share of pixels that differ enough to be seen in a wide area.
    pub tinted_share: f32,
    /// The first picture in faint grey, with slight differences in yellow and wrong pixels in red.
    pub heat_map: Image,
}

impl Comparison {
    /// Whether a person would take the two for the same picture.
    pub fn is_alike(&self) -> bool {
        let allowed = (WRONG_SHARE * self.sizes[0].element_product() as f32) as usize;
        self.sizes[0] == self.sizes[1]
            && self.largest_fault < FAULT_PIXELS
            && self.wrong_pixels <= allowed
            && self.tinted_share <= TINTED_SHARE
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b] = self.sizes;
        if a != b {
            return write!(out, "different: the sizes are {}x{} and {}x{}", a.x, a.y, b.x, b.y);
        }
        let (verdict, percent) = (if self.is_alike() { "alike" } else { "different" }, 100.0 * self.tinted_share);
        write!(
            out,
            "{verdict}: {} wrong pixels, at most {} together; {percent:.2}% tinted",
            self.wrong_pixels, self.largest_fault
        )
    }
}

/// Compares two pictures as a person sees them, alpha included. It forgives the small differences
/// between GPUs, and catches one missing thin line.
///
/// ```
/// use inkpass::{Image, compare};
/// let blank = Image::from_fn(64, 64, |_, _| [255; 4]);
/// let ruled = Image::from_fn(64, 64, |x, y| if y == 20 && x < 16 { [0, 0, 0, 255] } else { [255; 4] });
/// assert!(compare(&blank, &blank).is_alike());
/// assert!(!compare(&blank, &ruled).is_alike());
/// ```
pub fn compare(a: &Image, b: &Image) -> Comparison {
    let (sizes, size) = ([a.size(), b.size()], a.size());
    if sizes[0] != sizes[1] {
        return Comparison {
            sizes,
            wrong_pixels: 0,
            largest_fault: 0,
            tinted_share: 0.0,
            heat_map: Image::from_fn(size.x, size.y, |_, _| [255, 0, 0, 255]),
        };
    }
    let rows: Vec<u32> = (0..size.y).collect();
    let errors: Vec<f32> = rows.par_chunks(32).flat_map_iter(|rows| band_errors(a, b, rows)).collect();
    let heat = |(&error, &pixel): (&f32, &[u8; 4])| {
        let grey = 190 + super::encode::over_paper(pixel)[1] / 4;
        if error > WRONG {
            [220, 0, 0, 255]
        } else if error > TINTED {
            [250, 200, 40, 255]
        } else {
            [grey, grey, grey, 255]
        }
    };
    let mut wrong: Vec<bool> = errors.iter().map(|&error| error > WRONG).collect();
    Comparison {
        sizes,
        wrong_pixels: wrong.iter().filter(|&&wrong| wrong).count(),
        largest_fault: largest_group(&mut wrong, size),
        tinted_share: errors.iter().filter(|&&error| error > TINTED).count() as f32 / errors.len() as f32,
        heat_map: Image::new(size, errors.iter().zip(a.pixels()).map(heat).collect()),
    }
}

/// The error of each pixel of some neighbouring rows.
fn band_errors(a: &Image, b: &Image, rows: &[u32]) -> Vec<f32> {
    const REACH: i32 = 2;
    let (size, top) = (a.size().as_ivec2(), rows[0] as i32 - REACH);
    let [seen_a, seen_b] = [a, b].map(|image| {
        let band = (top..top + rows.len() as i32 + 2 * REACH)
            .flat_map(|y| &image.pixels()[(y.clamp(0, size.y - 1) as usize * size.x as usize)..][..size.x as usize]);
        let mut last = ([0; 4], appearance([0; 4]));
        band.map(|&pixel| {
            last = if pixel == last.0 { last } else { (pixel, appearance(pixel)) };
            last.1
        })
        .collect::<Vec<Vec4>>()
    });
    let error = |x: i32, y: i32| {
        let index = |dx: i32, dy: i32| ((y - top + dy) * size.x + (x + dx).clamp(0, size.x - 1)) as usize;
        let square = |reach: i32| (-reach..=reach).flat_map(move |dy| (-reach..=reach).map(move |dx| (dx, dy)));
        if seen_a[index(0, 0)] == seen_b[index(0, 0)] {
            return 0.0;
        }
        // How far a pixel lies outside the range that the other picture has around it.
        let excess = |own: &[Vec4], other: &[Vec4]| {
            let (low, high) = square(1)
                .map(|(dx, dy)| other[index(dx, dy)])
                .fold((Vec4::MAX, Vec4::MIN), |(low, high), v| (low.min(v), high.max(v)));
            (own[index(0, 0)] - own[index(0, 0)].clamp(low, high)).length()
        };
        // That forgives a whole pixel's shift, or a line a pixel too wide. Blurring does not.
        let weight = |offset: i32| [6.0, 4.0, 1.0][offset.unsigned_abs() as usize] / 16.0;
        let blurred: Vec4 = square(REACH)
            .map(|(dx, dy)| (seen_a[index(dx, dy)] - seen_b[index(dx, dy)]) * weight(dx) * weight(dy))
            .sum();
        excess(&seen_a, &seen_b).max(excess(&seen_b, &seen_a)).max(blurred.length() - SHIFT_ALLOWANCE)
    };
    rows.iter().flat_map(|&y| (0..size.x).map(move |x| (x, y as i32))).map(|(x, y)| error(x, y)).collect()
}

/// Oklab (Ottosson, 2020) scaled by alpha, and half of alpha.
fn appearance(pixel: [u8; 4]) -> Vec4 {
    let cones = Mat3::from_cols_array(&[
        0.412_221, 0.211_903, 0.088_302, 0.536_333, 0.680_7, 0.281_719, 0.051_446, 0.107_397, 0.629_979,
    ]);
    let opponents = Mat3::from_cols_array(&[
        0.210_454, 1.977_998, 0.025_904, 0.793_618, -2.428_592, 0.782_772, -0.004_072, 0.450_594, -0.808_676,
    ]);
    let linear = Color(pixel).linear();
    // A little stray light, as any screen has, keeps differences among near-blacks from counting for much.
    let lab = opponents * (cones * linear.truncate() + 0.01).map(f32::cbrt);
    ((lab - Vec3::X * 0.6) * linear.w).extend(0.5 * linear.w)
}

/// The size of the largest 8-connected group. It clears `marked`.
fn largest_group(marked: &mut [bool], size: UVec2) -> usize {
    let (width, mut largest) = (size.x as usize, 0);
    for start in 0..marked.len() {
        if !std::mem::take(&mut marked[start]) {
            continue;
        }
        let (mut pending, mut count) = (vec![start], 0);
        while let Some(at) = pending.pop() {
            count += 1;
            let (x, y) = (at % width, at / width);
            let rows = y.saturating_sub(1)..(y + 2).min(size.y as usize);
            let around = rows.flat_map(|y| (x.saturating_sub(1)..(x + 2).min(width)).map(move |x| y * width + x));
            pending.extend(around.filter(|&near| std::mem::take(&mut marked[near])));
        }
        largest = largest.max(count);
    }
    largest
}
