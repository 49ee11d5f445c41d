//! Shapes text into an image, which is then a sprite like any other.

use std::{
    fmt,
    path::Path,
    sync::{Arc, LazyLock, Mutex},
};

use cosmic_text::{
    Align, Attrs, Buffer, Family, FontSystem, Metrics, Shaping, SwashCache,
    fontdb::{Database, Source},
};
use glam::{IVec2, UVec2};

use crate::{
    Image,
    asset::{LoadCause, LoadError, read_file},
};

/// The largest size of text, and the longest side of its image, in pixels.
const LARGEST_SIZE: f32 = 1024.0;
const LONGEST_SIDE: f32 = 8192.0;

/// A typeface. The default is DejaVu Sans Bold, which also supplies the letters that another lacks.
/// System fonts are never used, so text is the same on every machine.
#[derive(Clone)]
pub struct Font(Arc<Mutex<Shaper>>);

struct Shaper {
    fonts: FontSystem,
    glyphs: SwashCache,
    face: cosmic_text::fontdb::FaceInfo,
}

impl Font {
    /// Reads a TrueType or OpenType file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        read_file(path).and_then(Self::from_bytes).map_err(|cause| cause.in_file(path))
    }

    /// Takes a TrueType or OpenType file that is in memory.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, LoadCause> {
        let mut database = Database::new();
        database.load_font_source(Source::Binary(Arc::new(bytes)));
        let face = database
            .faces()
            .next()
            .cloned()
            .ok_or_else(|| LoadCause::Format("it is not a TrueType or OpenType font".into()))?;
        database.load_font_source(Source::Binary(Arc::new(dejavu::sans::bold())));
        let fonts = FontSystem::new_with_locale_and_db("en".into(), database);
        Ok(Self(Arc::new(Mutex::new(Shaper { fonts, glyphs: SwashCache::new(), face }))))
    }

    /// White text on transparency, with an em of `size` pixels, at most 1024. Lines are centred,
    /// and wrap at 8192 pixels. Colour it with the sprite's tint.
    pub fn text(&self, text: &str, size: f32) -> Image {
        let size = if size >= 1.0 { size.min(LARGEST_SIZE) } else { 1.0 };
        let mut shaper = self.0.lock().expect("shaping does not panic");
        let Shaper { fonts, glyphs, face } = &mut *shaper;
        let family = face.families.first().map_or(Family::SansSerif, |(name, _)| Family::Name(name));
        let attributes = Attrs::new().family(family).weight(face.weight).style(face.style).stretch(face.stretch);
        let mut buffer = Buffer::new(fonts, Metrics::new(size, (size * 1.25).ceil()));
        let mut buffer = buffer.borrow_with(fonts);
        buffer.set_size(Some(LONGEST_SIDE), Some(LONGEST_SIDE));
        buffer.set_text(text, &attributes, Shaping::Advanced, Some(Align::Center));
        let height = buffer.layout_runs().map(|run| run.line_top + run.line_height).fold(1.0, f32::max);

        let mut dots: Vec<(IVec2, [u8; 4])> = Vec::new();
        buffer.draw(glyphs, cosmic_text::Color::rgb(255, 255, 255), |x, y, _, _, color| {
            if color.a() > 0 {
                dots.push((IVec2::new(x, y), color.as_rgba()));
            }
        });
        // Animated sizes would otherwise fill the cache without end.
        if glyphs.image_cache.len() > 4096 {
            *glyphs = SwashCache::new();
        }
        // The lines' own height is kept, so that labels share a baseline.
        let low = dots.iter().fold(IVec2::new(LONGEST_SIDE as i32 / 2, 0), |low, (at, _)| low.min(*at)) - 1;
        let high = dots.iter().fold(IVec2::new(low.x + 1, height as i32), |high, (at, _)| high.max(*at + 1)) + 1;
        // Even sides put a centred label's texels on whole pixels, which keeps it sharp.
        let size = ((high - low + 1).as_uvec2() / 2 * 2).min(UVec2::splat(2 * LONGEST_SIDE as u32));
        let mut rgba = vec![[255, 255, 255, 0]; size.element_product() as usize];
        for (at, color) in
            dots.into_iter().map(|(at, color)| ((at - low).as_uvec2(), color)).filter(|(at, _)| at.cmplt(size).all())
        {
            let pixel = &mut rgba[(at.y * size.x + at.x) as usize];
            *pixel = [color[0], color[1], color[2], pixel[3].saturating_add(color[3])];
        }
        Image::new(size, rgba)
    }
}

impl Default for Font {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Font> =
            LazyLock::new(|| Font::from_bytes(dejavu::sans::bold()).expect("it is a font"));
        BUILT_IN.clone()
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Font")
    }
}
