//! Placed models, with their poses, lights and style.

mod camera;
mod constraints;
mod expressions;
mod framing;
mod instance;
mod playback;
mod pose;
mod skinning;
mod springs;

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::atomic::{AtomicU64, Ordering},
};

use rayon::prelude::*;

pub use camera::Camera;
pub(crate) use framing::VERTEX_BUDGET;
pub use framing::{Extent, Framing};
pub use instance::Instance;
pub(crate) use pose::Pose;

use crate::{Bounds, Color, Image, Light, Model, Overlay, Style, StyleError, UnknownName};

/// A number that no earlier call gave, for telling whether something has changed.
pub(crate) fn next_stamp() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

/// An [`Instance`] in one [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstanceId {
    pub(crate) scene: u64,
    pub(crate) serial: u64,
}

/// A handle or name that does not belong where it was used.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// The instance was removed, or is in another scene.
    #[error("the instance is not in this scene")]
    StaleInstance,
    /// The node or clip is another model's.
    #[error("the {0} belongs to another model")]
    OtherModel(&'static str),
    /// The model has no humanoid bones.
    #[error("the model is not a VRM avatar")]
    NotAnAvatar,
    /// Nothing has that name.
    #[error(transparent)]
    Unknown(#[from] UnknownName),
}

/// Everything that a frame shows. A frame depends only on this and on its [`View`](crate::View).
///
/// ```
/// # use inkpass::*;
/// let mut scene = Scene::new();
/// let spider = scene.add(&demo::spider());
/// scene.instance_mut(spider)?.play_named("Walk")?;
/// scene.time = 0.25;
/// scene.remove(spider)?;
/// assert_eq!(scene.remove(spider), Err(SceneError::StaleInstance));
/// # Ok::<(), SceneError>(())
/// ```
pub struct Scene {
    /// The moment to show, in seconds.
    pub time: f64,
    /// What lies behind everything.
    pub background: Color,
    /// Lights besides those in the models.
    pub lights: Vec<Light>,
    /// The sprites drawn over the picture.
    pub overlay: Overlay,
    /// In the order that they were added.
    pub(crate) instances: Vec<Instance>,
    pub(crate) style_images: HashMap<PathBuf, Image>,
    pub(crate) style_stamp: u64,
    style: Style,
    next_id: InstanceId,
}

impl Scene {
    /// An empty scene with the default style and a transparent background.
    pub fn new() -> Self {
        Self {
            time: 0.0,
            background: Color::TRANSPARENT,
            lights: Vec::new(),
            overlay: Overlay::default(),
            instances: Vec::new(),
            style_images: HashMap::new(),
            style_stamp: next_stamp(),
            style: Style::default(),
            next_id: InstanceId { scene: next_stamp(), serial: 0 },
        }
    }

    /// Places a model at the origin, in its rest pose.
    pub fn add(&mut self, model: &Model) -> InstanceId {
        self.place(model).id()
    }

    /// [`add`](Self::add), giving the instance itself.
    pub fn place(&mut self, model: &Model) -> &mut Instance {
        let id = self.next_id;
        self.next_id.serial += 1;
        self.instances.push_mut(Instance::new(id, model))
    }

    /// Takes an instance out. A model's GPU memory is freed when its last instance goes.
    pub fn remove(&mut self, id: InstanceId) -> Result<(), SceneError> {
        self.position(id).map(|at| drop(self.instances.remove(at)))
    }

    /// One instance.
    pub fn instance(&self, id: InstanceId) -> Result<&Instance, SceneError> {
        self.position(id).map(|at| &self.instances[at])
    }

    /// One instance, to change.
    pub fn instance_mut(&mut self, id: InstanceId) -> Result<&mut Instance, SceneError> {
        self.position(id).map(|at| &mut self.instances[at])
    }

    /// Every instance, oldest first.
    pub fn instances(&self) -> impl Iterator<Item = &Instance> {
        self.instances.iter()
    }

    /// Every instance, oldest first, to change.
    pub fn instances_mut(&mut self) -> impl Iterator<Item = &mut Instance> {
        self.instances.iter_mut()
    }

    /// The look.
    pub fn style(&self) -> &Style {
        &self.style
    }

    /// Checks a style and reads its images. On an error the scene keeps the style that it had.
    pub fn set_style(&mut self, style: Style) -> Result<(), StyleError> {
        style.check()?;
        let mut images = HashMap::new();
        for chosen in [None].into_iter().chain((0..style.overrides.len()).map(Some)) {
            let look = style.overridden(chosen.into_iter());
            for path in [look.shade.ramp, look.matcap.image] {
                if !path.as_os_str().is_empty() && !images.contains_key(&path) {
                    images.insert(path.clone(), Image::load(path)?);
                }
            }
        }
        (self.style, self.style_images, self.style_stamp) = (style, images, next_stamp());
        Ok(())
    }

    /// A box around everything that shows, as it is posed now.
    pub fn bounds(&mut self) -> Option<Bounds> {
        self.extent(&[self.time]).bounds()
    }

    /// How long it takes the longest clip that is playing to loop, in seconds; 0 if none is.
    pub fn duration(&self) -> f64 {
        self.instances.iter().map(Instance::period).fold(0.0, f64::max)
    }

    /// The files that its models and style images were read from.
    pub fn sources(&self) -> Vec<PathBuf> {
        let models = self.instances.iter().flat_map(|instance| instance.model().sources());
        models.chain(self.style_images.keys()).cloned().collect()
    }

    /// Brings every instance's pose up to date.
    pub(crate) fn pose(&mut self) {
        let time = self.time;
        self.instances.par_iter_mut().with_min_len(32).for_each(|instance| instance.pose_at(time));
    }

    fn position(&self, id: InstanceId) -> Result<usize, SceneError> {
        self.instances.binary_search_by_key(&id, Instance::id).map_err(|_| SceneError::StaleInstance)
    }
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}
