//! Why a frame could not be drawn.

use crate::{Lens, SceneError};

/// Why a frame could not be drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// There is no GPU driver, not even a software one.
    #[error(
        "no GPU adapter was found; install your GPU's Vulkan driver, or Mesa's software one \
         (Debian and Ubuntu: `sudo apt install mesa-vulkan-drivers libvulkan1`)"
    )]
    NoAdapter,
    /// The adapter would not give a device.
    #[error("the GPU would not open: {0}")]
    NoDevice(#[from] wgpu::RequestDeviceError),
    /// The GPU has no room for the scene or its targets.
    #[error("the GPU is out of memory; try a smaller size or less anti-aliasing")]
    OutOfMemory,
    /// The device is gone. Open another, and make a new renderer on it.
    #[error("the GPU device was lost")]
    DeviceLost,
    /// The device refused a call, as it does for a target that cannot be drawn to.
    #[error("the GPU refused the frame: {0}")]
    Refused(String),
    /// Something is larger than inkpass or the device allows.
    #[error("{found} {what} is over the limit of {limit}")]
    OverLimit {
        /// What was counted.
        what: &'static str,
        /// The count.
        found: u64,
        /// The most that is allowed.
        limit: u64,
    },
    /// The picture has no pixels, or its tile does not fit it and the target.
    #[error("the size is empty, or the tile lies outside it")]
    BadSize,
    /// The camera sees nothing.
    #[error(
        "the camera is not valid: it needs a finite place, a field of view under 180 degrees, and near under far; it has {0:?}"
    )]
    BadCamera(Lens),
    /// A model loaded with [`one_renderer`](crate::LoadOptions::one_renderer) has nothing left to give: another
    /// renderer has taken it, or the GPU failed while this one did.
    #[error("a model that was loaded for one renderer has already been taken; load it again")]
    ModelTaken,
    /// A sprite follows something that is not in the scene.
    #[error("a sprite's anchor: {0}")]
    Anchor(#[from] SceneError),
}

impl RenderError {
    pub(crate) fn check_limit(what: &'static str, found: u64, limit: u64) -> Result<(), Self> {
        if found > limit { Err(Self::OverLimit { what, found, limit }) } else { Ok(()) }
    }
}

impl From<wgpu::Error> for RenderError {
    fn from(error: wgpu::Error) -> Self {
        match error {
            wgpu::Error::OutOfMemory { .. } => Self::OutOfMemory,
            wgpu::Error::Validation { description, .. } | wgpu::Error::Internal { description, .. } => {
                Self::Refused(description.split_whitespace().collect::<Vec<_>>().join(" "))
            }
        }
    }
}
