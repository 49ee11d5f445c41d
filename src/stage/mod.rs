//! The scene file: models, camera, lights, style and sprites as TOML, with keyframes.

mod drawables;
mod edit;
mod entries;
mod keyframes;
mod library;
mod models;
mod read;
mod shot;
mod write;

use std::path::{Path, PathBuf};

use glam::UVec2;

pub use shot::Shot;

use crate::{Camera, Extent, InstanceId, LoadCause, LoadError, LoadOptions, Scene, demo};
use drawables::Drawable;
use entries::{LightEntry, ModelEntry};
use keyframes::Keyed;
use library::Library;

/// A [`Scene`] with a camera and keyframes: what a scene file holds, and what clips are made from.
///
/// ```
/// let mut stage = inkpass::Stage::from_toml("[[model]]\nfile = 'builtin:spider'\nanimation = 'Walk'", ".")?;
/// stage.set_time(0.5)?;
/// let camera = stage.camera([1280, 720])?;
/// assert!(camera.ground.is_some());
/// # Ok::<(), inkpass::LoadError>(())
/// ```
pub struct Stage {
    /// The scene as it stands at the last time set. The file's sprites and lights come first in
    /// their lists; add your own after them.
    pub scene: Scene,
    /// The size that the file asks for.
    pub size: Option<UVec2>,
    /// The camera's settings.
    pub shot: Shot,
    /// The name that errors use.
    file: PathBuf,
    loop_seconds: f64,
    models: Vec<(InstanceId, Keyed<ModelEntry>)>,
    lights: Vec<Keyed<LightEntry>>,
    drawables: Vec<Drawable>,
    library: Library,
}

impl Stage {
    /// Loads a scene file if the name ends in `.toml`, and otherwise one model.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// [`load`](Self::load), with options for the models.
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, LoadError> {
        let path = path.as_ref();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            let text = crate::asset::read_text(path).map_err(|cause| cause.in_file(path))?;
            return read::scene_file(&text, path, options);
        }
        let mut stage = Self::named(path, Library::new("".as_ref(), options));
        let entry = ModelEntry {
            file: path.into(),
            variant: options.variant.clone().map(entries::Name),
            ..ModelEntry::default()
        };
        let model = crate::Model::load_with(path, options)?;
        stage.models.push((stage.scene.add(&model), Keyed::still(entry)));
        Ok(stage)
    }

    /// Reads a scene from TOML text, whose paths are relative to `folder`.
    pub fn from_toml(text: &str, folder: impl AsRef<Path>) -> Result<Self, LoadError> {
        read::scene_file(text, &folder.as_ref().join("(scene)"), &LoadOptions::default())
    }

    /// The bundled demo.
    pub fn demo() -> Self {
        read::scene_file(demo::SCENE, "demo".as_ref(), &LoadOptions::default()).expect("the demo is tested")
    }

    /// The JSON Schema of a scene file.
    pub fn schema() -> serde_json::Value {
        crate::style::schema_of::<entries::SceneFile>()
    }

    /// Moves the scene, with every keyframed value, to a time in seconds.
    pub fn set_time(&mut self, time: f64) -> Result<(), LoadError> {
        self.scene.time = time;
        self.apply_keys(false).map_err(|cause| cause.in_file(&self.file))
    }

    /// The length of one loop of the scene, in seconds; 0 if nothing in it has a length.
    pub fn duration(&self) -> f64 {
        let keys =
            self.models.iter().map(|(_, model)| model.last_time()).chain(self.lights.iter().map(Keyed::last_time));
        let shot = Keyed::new(self.shot.clone(), &serde_json::Value::Null).map(|shot| shot.last_time());
        let keys = keys.chain(self.drawables.iter().map(Drawable::last_time)).chain(shot);
        let flip_books = self.scene.overlay.sprites.iter().map(|sprite| f64::from(sprite.art.duration()));
        if self.loop_seconds > 0.0 {
            self.loop_seconds
        } else {
            keys.chain(flip_books).fold(self.scene.duration(), f64::max)
        }
    }

    /// The camera for a picture of `size`, as the scene stands now.
    pub fn camera(&mut self, size: impl Into<UVec2>) -> Result<Camera, LoadError> {
        let extent = self.extent(&[self.scene.time])?;
        self.camera_for(&extent, size)
    }

    /// The space that the scene takes up over `times`, as far as its camera needs to know.
    pub fn extent(&mut self, times: &[f64]) -> Result<Extent, LoadError> {
        if self.shot.name.is_some() {
            return Ok(Extent::default());
        }
        self.extent_within(times, crate::scene::VERTEX_BUDGET)
    }

    /// [`camera`](Self::camera), where the automatic camera is to hold all of `extent`.
    pub fn camera_for(&mut self, extent: &Extent, size: impl Into<UVec2>) -> Result<Camera, LoadError> {
        self.shot.camera(&mut self.scene, extent, size.into()).map_err(|cause| cause.in_file(&self.file))
    }

    /// Every file that it was read from.
    pub fn sources(&self) -> Vec<PathBuf> {
        let mut all = [vec![self.file.clone()], self.scene.sources(), self.library.opened.clone()].concat();
        all.retain(|path| path.is_file());
        all.sort();
        all.dedup();
        all
    }

    /// What was left out of its models, each with the file's name.
    pub fn warnings(&self) -> Vec<String> {
        let mut all = Vec::new();
        for (instance, entry) in
            self.models.iter().filter_map(|(id, entry)| Some((self.scene.instance(*id).ok()?, entry)))
        {
            all.extend(
                instance.model().warnings().iter().map(|warning| format!("{}: {warning}", entry.base.file.display())),
            );
        }
        all.dedup();
        all
    }

    pub(crate) fn extent_within(&mut self, times: &[f64], vertex_budget: usize) -> Result<Extent, LoadError> {
        let (now, mut extent) = (self.scene.time, Extent::default());
        for &time in times {
            self.set_time(time)?;
            extent.include(self.scene.extent_within(&[time], vertex_budget / times.len()));
        }
        self.set_time(now).map(|()| extent)
    }

    pub(crate) fn file(&self) -> &Path {
        &self.file
    }

    fn named(file: &Path, library: Library) -> Self {
        Self {
            scene: Scene::new(),
            size: None,
            shot: Shot::default(),
            file: file.into(),
            loop_seconds: 0.0,
            models: Vec::new(),
            lights: Vec::new(),
            drawables: Vec::new(),
            library,
        }
    }

    /// With `all`, entries that have no keyframes are applied too.
    fn apply_keys(&mut self, all: bool) -> Result<(), LoadCause> {
        let time =
            if self.loop_seconds > 0.0 { self.scene.time.rem_euclid(self.loop_seconds) } else { self.scene.time };
        if !self.shot.keys.is_empty() {
            self.shot = Keyed::new(self.shot.clone(), read::entry_schema("camera"))?.at(time)?;
        }
        for (id, entry) in self.models.iter().filter(|(_, entry)| all || entry.is_keyed()) {
            if let Ok(instance) = self.scene.instance_mut(*id) {
                models::place(&entry.at(time)?, instance, &mut self.library)?;
            }
        }
        for (light, entry) in
            self.scene.lights.iter_mut().zip(&self.lights).filter(|(_, entry)| all || entry.is_keyed())
        {
            *light = entry.at(time)?.light();
        }
        for (at, drawable) in self.drawables.iter().enumerate().filter(|(_, drawable)| all || drawable.is_keyed()) {
            let sprite = drawable.sprite(time, &mut self.library, &self.scene, &self.models)?;
            if let Some(place) = self.scene.overlay.sprites.get_mut(at) {
                *place = sprite;
            }
        }
        Ok(())
    }
}

impl From<Scene> for Stage {
    /// The scene with the automatic camera.
    fn from(scene: Scene) -> Self {
        Self { scene, ..Self::named("(scene)".as_ref(), Library::new("".as_ref(), &LoadOptions::default())) }
    }
}
