//! A material's image. One that came from a file keeps at most that file once a renderer has taken its pixels.

use std::sync::{Arc, Mutex};

use glam::UVec2;

use super::Image;

#[derive(Clone, Debug)]
pub(crate) enum Texture {
    Pixels(Image),
    File(Arc<Encoded>),
}

pub(crate) struct Encoded {
    bytes: Option<Vec<u8>>,
    size: UVec2,
    is_opaque: bool,
    /// From when the file was checked, so that the first renderer need not decode it again.
    decoded: Mutex<Option<Image>>,
}

impl std::fmt::Debug for Encoded {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Encoded({})", self.size)
    }
}

impl From<&Image> for Texture {
    fn from(image: &Image) -> Self {
        Self::Pixels(image.clone())
    }
}

impl Texture {
    /// `image` must be what `bytes` decode to.
    pub(super) fn from_file(bytes: Option<Vec<u8>>, image: Image) -> Self {
        let (size, is_opaque) = (image.size(), image.is_opaque());
        Self::File(Arc::new(Encoded { bytes, size, is_opaque, decoded: Mutex::new(Some(image)) }))
    }

    pub fn size(&self) -> UVec2 {
        match self {
            Self::Pixels(image) => image.size(),
            Self::File(file) => file.size,
        }
    }

    pub fn is_opaque(&self) -> bool {
        match self {
            Self::Pixels(image) => image.is_opaque(),
            Self::File(file) => file.is_opaque,
        }
    }

    /// The same for all clones, and unique while one of them lives.
    pub fn identity(&self) -> usize {
        match self {
            Self::Pixels(image) => image.identity(),
            Self::File(file) => Arc::as_ptr(file) as usize,
        }
    }

    /// `None` if its pixels have been taken before, and it kept no file.
    pub fn take_image(&self) -> Option<Image> {
        match self {
            Self::Pixels(image) => Some(image.clone()),
            Self::File(file) => {
                let decode = |bytes: &[u8]| Image::decode(bytes).expect("it decoded when the model loaded");
                let decoded = file.decoded.lock().expect("no holder panics").take();
                decoded.or_else(|| file.bytes.as_deref().map(decode))
            }
        }
    }
}
