//! Halving images on the CPU, in linear light.

use std::sync::LazyLock;

use glam::UVec2;

use crate::color::{linear_from_srgb, srgb_from_linear};

/// Linear light is held in this many steps, which is enough to give back every sRGB level.
const STEPS: usize = 1 << 13;

/// Tables between stored bytes and linear steps.
pub(super) struct Transfer {
    pub linear: [u16; 256],
    pub encoded: Vec<u8>,
}

impl Transfer {
    pub fn of(srgb: bool) -> &'static Self {
        static BOTH: LazyLock<[Transfer; 2]> =
            LazyLock::new(|| [Transfer::new(|v| v, |v| v), Transfer::new(linear_from_srgb, srgb_from_linear)]);
        &BOTH[usize::from(srgb)]
    }

    fn new(decode: fn(f32) -> f32, encode: fn(f32) -> f32) -> Self {
        let top = (STEPS - 1) as f32;
        Self {
            linear: std::array::from_fn(|byte| (decode(byte as f32 / 255.0) * top).round() as u16),
            encoded: (0..STEPS).map(|step| (encode(step as f32 / top) * 255.0).round() as u8).collect(),
        }
    }
}

pub(super) fn halved_size(size: UVec2) -> UVec2 {
    (size / 2).max(UVec2::ONE)
}

/// The next mipmap level. Alpha is always linear.
pub(super) fn halve(size: UVec2, texels: &[[u8; 4]], srgb: bool) -> Vec<[u8; 4]> {
    let (half, Transfer { linear, encoded }) = (halved_size(size), Transfer::of(srgb));
    // The first and last source texels under each new one; neighbours, unless the size is odd.
    let spans = |from: u32, to: u32| -> Vec<[usize; 2]> {
        let (from, to) = (from as usize, to as usize);
        (0..to).map(|at| [at * from / to, (at + 1) * from / to - 1]).collect()
    };
    let (columns, width) = (spans(size.x, half.x), size.x as usize);
    let mut out = Vec::with_capacity(half.element_product() as usize);
    for rows in spans(size.y, half.y) {
        let [top, bottom] = rows.map(|row| &texels[row * width..][..width]);
        out.extend(columns.iter().map(|&[left, right]| {
            let four = [top[left], top[right], bottom[left], bottom[right]];
            let color = |channel: usize| {
                encoded[(four.iter().map(|t| usize::from(linear[usize::from(t[channel])])).sum::<usize>() + 2) / 4]
            };
            [color(0), color(1), color(2), ((four.iter().map(|t| u32::from(t[3])).sum::<u32>() + 2) / 4) as u8]
        }));
    }
    out
}
