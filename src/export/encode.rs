//! Still pictures as files.

use std::{io::Cursor, path::Path};

use glam::UVec2;
use image::{ExtendedColorType, ImageEncoder, codecs};

use super::{ExportError, files::extension, write_file};
use crate::{Color, Image};

/// Larger pictures are compressed quickly rather than tightly.
const TIGHT_PIXELS: u32 = 1 << 24;

impl Image {
    /// Writes a `.png`, a lossless `.webp`, or a `.jpg` over paper. An earlier file stays whole if it fails.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), ExportError> {
        let (path, size, mut bytes) = (path.as_ref(), self.size(), Vec::new());
        let rgba = self.pixels().as_flattened();
        match extension(path).as_str() {
            "png" => return save_png(path, size, (png::ColorType::Rgba, png::BitDepth::Eight), rgba),
            "webp" => codecs::webp::WebPEncoder::new_lossless(&mut bytes).write_image(
                rgba,
                size.x,
                size.y,
                ExtendedColorType::Rgba8,
            ),
            "jpg" | "jpeg" => {
                let rgb: Vec<[u8; 3]> = self.pixels().iter().map(|&pixel| over_paper(pixel)).collect();
                codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 95).write_image(
                    rgb.as_flattened(),
                    size.x,
                    size.y,
                    ExtendedColorType::Rgb8,
                )
            }
            _ => return Err(unknown_format(path)),
        }
        .map_err(|error| ExportError::format(path, error))?;
        write_file(path, &bytes[..])
    }
}

pub(super) fn unknown_format(path: &Path) -> ExportError {
    ExportError::format(path, "a still must be named .png, .jpg or .webp, or .exr for depth")
}

/// As an image viewer would show it.
pub(super) fn over_paper([red, green, blue, alpha]: [u8; 4]) -> [u8; 3] {
    let blend = |own: u8, paper: u8| {
        ((u32::from(own) * u32::from(alpha) + u32::from(paper) * u32::from(255 - alpha) + 127) / 255) as u8
    };
    [blend(red, Color::PAPER.0[0]), blend(green, Color::PAPER.0[1]), blend(blue, Color::PAPER.0[2])]
}

pub(super) fn png_encoder<W: std::io::Write>(
    out: W,
    size: UVec2,
    (color, depth): (png::ColorType, png::BitDepth),
) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(out, size.x, size.y);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if size.element_product() > TIGHT_PIXELS {
        encoder.set_compression(png::Compression::Fast);
    } else {
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.set_filter(png::Filter::Up);
    }
    encoder
}

pub(super) fn save_png(
    path: &Path,
    size: UVec2,
    kind: (png::ColorType, png::BitDepth),
    samples: &[u8],
) -> Result<(), ExportError> {
    let mut bytes = Vec::new();
    let written = png_encoder(&mut bytes, size, kind)
        .write_header()
        .and_then(|mut writer| writer.write_image_data(samples).and_then(|()| writer.finish()));
    written.map_err(|error| ExportError::format(path, error))?;
    write_file(path, &bytes[..])
}

/// One float a pixel, in all three colour channels so that any viewer shows it.
pub(super) fn save_exr(path: &Path, size: UVec2, values: &[f32]) -> Result<(), ExportError> {
    use exr::prelude::{Encoding, SpecificChannels, Vec2, WritableImage};
    let channels =
        SpecificChannels::rgb(|Vec2(x, y): Vec2<usize>| <(f32, f32, f32)>::from([values[y * size.x as usize + x]; 3]));
    let mut bytes = Cursor::new(Vec::new());
    let image = exr::prelude::Image::from_encoded_channels(
        (size.x as usize, size.y as usize),
        Encoding::SMALL_LOSSLESS,
        channels,
    );
    image.write().to_buffered(&mut bytes).map_err(|error| ExportError::format(path, error))?;
    write_file(path, &bytes.into_inner()[..])
}
