//! Images in memory, decoded from PNG, JPEG, WebP or KTX2.

use std::{fmt, io::Cursor, path::Path, sync::Arc};

use glam::UVec2;
use image::{ColorType, DynamicImage, ImageDecoder, ImageReader, ImageResult, Limits};

use super::{LoadCause, LoadError, limits, read_file};

const KTX2_MAGIC: &[u8] = b"\xabKTX 20\xbb";

/// An 8-bit sRGB image with straight alpha. Clones share their pixels.
#[derive(Clone)]
pub struct Image(Arc<Pixels>);

struct Pixels {
    size: UVec2,
    rgba: Vec<[u8; 4]>,
    lowest_alpha: u8,
}

impl Image {
    /// Reads a PNG, JPEG, WebP or KTX2 file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        read_file(path).and_then(|bytes| Self::decode(&bytes)).map_err(|cause| cause.in_file(path))
    }

    /// Decodes a PNG, JPEG, WebP or KTX2 file that is in memory.
    pub fn decode(bytes: &[u8]) -> Result<Self, LoadCause> {
        Self::decode_within(bytes, |_| Ok(()))
    }

    /// An image of at least one pixel, whose colours are `color(x, y)`.
    ///
    /// ```
    /// let ramp = inkpass::Image::from_fn(256, 1, |x, _| [x as u8, 0, 0, 255]);
    /// assert_eq!(ramp.pixel(7, 0), [7, 0, 0, 255]);
    /// ```
    pub fn from_fn(width: u32, height: u32, mut color: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let size = UVec2::new(width, height).max(UVec2::ONE);
        let places = (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y)));
        Self::new(size, places.map(|(x, y)| color(x, y)).collect())
    }

    /// Width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.0.size
    }

    /// The pixels, row by row from the top.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.0.rgba
    }

    /// One pixel; transparent outside the image.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        let size = self.size();
        if x < size.x && y < size.y { self.0.rgba[y as usize * size.x as usize + x as usize] } else { [0; 4] }
    }

    pub(crate) fn new(size: UVec2, rgba: Vec<[u8; 4]>) -> Self {
        assert_eq!(rgba.len() as u64, size.as_u64vec2().element_product());
        let all = rgba.iter().fold(u32::MAX, |all, &pixel| all.min(u32::from_le_bytes(pixel)));
        Self(Arc::new(Pixels { size, rgba, lowest_alpha: (all >> 24) as u8 }))
    }

    pub(crate) fn is_opaque(&self) -> bool {
        self.0.lowest_alpha == 255
    }

    /// The same for all clones, and unique while one of them lives.
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// Decodes, if `admit` accepts the declared pixel count.
    pub(super) fn decode_within(
        bytes: &[u8],
        admit: impl FnOnce(u64) -> Result<(), LoadCause>,
    ) -> Result<Self, LoadCause> {
        let check = |(width, height): (u32, u32)| {
            let pixels = u64::from(width) * u64::from(height);
            if pixels == 0 {
                return Err(unreadable("it has no pixels"));
            }
            LoadCause::check_limit("pixels a side", width.max(height).into(), limits::IMAGE_SIDE)?;
            LoadCause::check_limit("pixels", pixels, limits::IMAGE_PIXELS)?;
            admit(pixels).map(|()| UVec2::new(width, height))
        };
        let (size, rgba) = if bytes.starts_with(KTX2_MAGIC) {
            let size = check(ktx2_size(bytes).ok_or_else(|| unreadable("bad KTX2 header"))?)?;
            let rgba = basisu::Transcoder::new(bytes)
                .and_then(|file| file.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE));
            (size, rgba.map_err(|error| unreadable(format!("KTX2: {error:?}")))?)
        } else {
            let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
            let mut memory = Limits::no_limits();
            memory.max_alloc = Some(limits::IMAGE_PIXELS * 8);
            reader.limits(memory);
            let decoder = reader.into_decoder().map_err(unreadable)?;
            let size = check(decoder.dimensions())?;
            (size, read_rgba(decoder).map_err(unreadable)?)
        };
        if rgba.len() as u64 != size.as_u64vec2().element_product() * 4 {
            return Err(unreadable("its data does not match its size"));
        }
        let rgba = bytemuck::try_cast_vec(rgba).unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec());
        Ok(Self::new(size, rgba))
    }
}

fn read_rgba(decoder: impl ImageDecoder) -> ImageResult<Vec<u8>> {
    const RUN_PIXELS: usize = 1024;
    if decoder.color_type() != ColorType::Rgb8 {
        return Ok(DynamicImage::from_decoder(decoder)?.into_rgba8().into_raw());
    }
    // Most textures are RGB. Widening them in place, from the buffer's end, saves a second buffer.
    let count = decoder.total_bytes() as usize / 3;
    let (mut bytes, mut run) = (vec![0; 4 * count], [0; 3 * RUN_PIXELS]);
    decoder.read_image(&mut bytes[count..])?;
    for first in (0..count).step_by(RUN_PIXELS) {
        let length = RUN_PIXELS.min(count - first);
        run[..3 * length].copy_from_slice(&bytes[count + 3 * first..][..3 * length]);
        for (at, rgba) in bytes.as_chunks_mut().0[first..][..length].iter_mut().enumerate() {
            *rgba = [run[3 * at], run[3 * at + 1], run[3 * at + 2], 255];
        }
    }
    Ok(bytes)
}

fn unreadable(why: impl fmt::Display) -> LoadCause {
    LoadCause::Format(format!("not a readable PNG, JPEG, WebP or KTX2 image: {why}"))
}

/// The declared size, if every level's declared length is in proportion to it.
/// The transcoder allocates those lengths on trust, and would abort.
fn ktx2_size(bytes: &[u8]) -> Option<(u32, u32)> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let (width, height, layers, levels) = (word(20)?, word(24)?, word(32)?, word(40)?);
    let most_bytes = (u64::from(width) + 16).saturating_mul(u64::from(height) + 16).saturating_mul(4);
    let level_fits = |level: usize| {
        let length = bytes.get(96 + 24 * level..).and_then(|rest| rest.first_chunk());
        length.is_some_and(|&length| u64::from_le_bytes(length) <= most_bytes)
    };
    (layers <= 1 && levels <= 32 && (0..levels.max(1) as usize).all(level_fits)).then_some((width, height))
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || (self.size() == other.size() && self.pixels() == other.pixels())
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Image({}x{})", self.size().x, self.size().y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_rgb_file_of_any_size_keeps_its_pixels() {
        let mut random = fastrand::Rng::with_seed(3);
        for (width, height) in [(1, 1), (3, 1), (32, 32), (1025, 1), (61, 83)] {
            let rgb = image::RgbImage::from_fn(width, height, |_, _| [(); 3].map(|()| random.u8(..)).into());
            let mut file = Cursor::new(Vec::new());
            rgb.write_to(&mut file, image::ImageFormat::Png).unwrap();
            let decoded = Image::decode(file.get_ref()).unwrap();
            assert_eq!(decoded.pixels().as_flattened(), DynamicImage::from(rgb).into_rgba8().into_raw());
        }
    }
}
