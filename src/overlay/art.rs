//! What a sprite shows: part of an image, a flip-book of such parts, or plain white.

use std::sync::Arc;

use glam::UVec2;

use crate::{Image, LoadCause};

/// A rectangle of whole pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// Its top left corner.
    pub origin: UVec2,
    /// Its width and height.
    pub size: UVec2,
}

impl From<[u32; 4]> for Region {
    fn from([x, y, width, height]: [u32; 4]) -> Self {
        Self { origin: UVec2::new(x, y), size: UVec2::new(width, height) }
    }
}

impl Region {
    pub(crate) fn whole(size: UVec2) -> Self {
        Self { origin: UVec2::ZERO, size }
    }

    pub(crate) fn end(&self) -> UVec2 {
        self.origin.saturating_add(self.size)
    }

    pub(crate) fn lies_in(&self, size: UVec2) -> bool {
        self.size.min_element() > 0 && self.end().cmple(size).all()
    }
}

/// What a [`Sprite`](crate::Sprite) shows. Clones are cheap, and share their place on the GPU.
#[derive(Clone, Debug)]
pub struct Art(Arc<Kind>);

#[derive(Debug)]
enum Kind {
    /// Each frame has the time at which it ends.
    Frames {
        image: Image,
        frames: Vec<(Region, f32)>,
        looping: bool,
    },
    Blank(Option<UVec2>),
}

/// What an [`Art`] shows at one time.
pub(crate) enum Cel<'a> {
    Picture(&'a Image, Region),
    /// With no size, it has the frame's.
    Blank(Option<UVec2>),
}

impl Art {
    /// One cell of an atlas.
    pub fn region(image: &Image, region: impl Into<Region>) -> Result<Self, LoadCause> {
        Self::flip_book(image, [(region.into(), 1.0)], false)
    }

    /// Cells of an atlas, each shown for its seconds. Without `looping`, the last one stays.
    pub fn flip_book(
        image: &Image,
        frames: impl IntoIterator<Item = (Region, f32)>,
        looping: bool,
    ) -> Result<Self, LoadCause> {
        let ending = |end: &mut f32, (region, seconds): (Region, f32)| {
            *end += seconds.max(0.0);
            Some((region, *end))
        };
        let frames: Vec<(Region, f32)> = frames.into_iter().scan(0.0, ending).collect();
        match frames.iter().find(|(region, _)| !region.lies_in(image.size())) {
            Some((Region { origin, size }, _)) => {
                let (region, whole) = ([origin.x, origin.y, size.x, size.y], image.size());
                Err(LoadCause::invalid(format!(
                    "the region {region:?} is empty or outside the {}x{} image",
                    whole.x, whole.y
                )))
            }
            None if frames.is_empty() => Err(LoadCause::invalid("a flip-book needs at least one frame")),
            None => Ok(Self(Arc::new(Kind::Frames { image: image.clone(), frames, looping }))),
        }
    }

    /// A white rectangle; `None` for one the size of the frame.
    pub fn blank(size: Option<UVec2>) -> Self {
        Self(Arc::new(Kind::Blank(size)))
    }

    /// How long a flip-book runs, in seconds; 0 for a still.
    pub fn duration(&self) -> f32 {
        match &*self.0 {
            Kind::Frames { frames, .. } if frames.len() > 1 => frames[frames.len() - 1].1,
            _ => 0.0,
        }
    }

    pub(crate) fn at(&self, seconds: f64) -> Cel<'_> {
        match &*self.0 {
            Kind::Blank(size) => Cel::Blank(*size),
            Kind::Frames { image, frames, .. } if frames.len() == 1 => Cel::Picture(image, frames[0].0),
            Kind::Frames { image, frames, looping } => {
                // A time on a border belongs to the later frame, however it was rounded.
                let seconds = seconds + 1e-4;
                let seconds = if *looping { seconds.rem_euclid(self.duration().into()) } else { seconds };
                let frame = frames.partition_point(|&(_, end)| f64::from(end) <= seconds);
                Cel::Picture(image, frames[frame.min(frames.len() - 1)].0)
            }
        }
    }
}

impl From<Image> for Art {
    fn from(image: Image) -> Self {
        let frames = vec![(Region::whole(image.size()), 0.0)];
        Self(Arc::new(Kind::Frames { image, frames, looping: false }))
    }
}
