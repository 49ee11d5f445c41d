//! The files that a scene refers to, each read once.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use super::entries::DissolveEntry;
use crate::{Dissolve, Effect, Font, Image, LoadCause, LoadError, LoadOptions, Model, Noise, SheetIndex, demo};

pub(super) const BUILT_IN: &str = "builtin:";

pub(super) struct Library {
    pub folder: PathBuf,
    options: LoadOptions,
    /// Apart from models, which list their own files.
    pub opened: Vec<PathBuf>,
    models: HashMap<(PathBuf, Option<String>), Model>,
    images: HashMap<PathBuf, Image>,
    fonts: HashMap<PathBuf, Font>,
    effects: HashMap<PathBuf, Effect>,
    sheets: HashMap<PathBuf, SheetIndex>,
    /// Text that has been drawn, by font, words and size.
    pub texts: HashMap<(PathBuf, String, u32), Image>,
}

/// The error's place is the path as the scene file has it, by which its line is found.
fn cached<T: Clone>(
    known: &mut HashMap<PathBuf, T>,
    opened: &mut Vec<PathBuf>,
    folder: &Path,
    written: &Path,
    load: impl FnOnce(&Path) -> Result<T, LoadError>,
) -> Result<T, LoadCause> {
    if let Some(found) = known.get(written) {
        return Ok(found.clone());
    }
    let path = resolve(folder, written);
    let loaded = load(&path).map_err(|error| error.cause.at(written.display()))?;
    opened.push(path);
    Ok(known.entry(written.into()).or_insert(loaded).clone())
}

/// Scene files from Windows have backslashes.
pub(super) fn resolve(folder: &Path, written: &Path) -> PathBuf {
    folder.join(written.to_string_lossy().replace('\\', "/"))
}

impl Library {
    pub fn new(folder: &Path, options: &LoadOptions) -> Self {
        Self {
            folder: folder.into(),
            options: options.clone(),
            opened: Vec::new(),
            models: HashMap::new(),
            images: HashMap::new(),
            fonts: HashMap::new(),
            effects: HashMap::new(),
            sheets: HashMap::new(),
            texts: HashMap::new(),
        }
    }

    pub fn model(&mut self, written: &Path, variant: Option<&str>) -> Result<Model, LoadCause> {
        let key = (written.to_owned(), variant.map(String::from));
        if let Some(model) = self.models.get(&key) {
            return Ok(model.clone());
        }
        let (path, mut options) =
            (resolve(&self.folder, written), LoadOptions { variant: key.1.clone(), ..self.options.clone() });
        let load =
            |options: &LoadOptions| Model::load_with(&path, options).map_err(|error| error.cause.at(written.display()));
        let mut model = match written.to_str().and_then(|name| name.strip_prefix(BUILT_IN)) {
            Some("spider") => demo::spider(),
            Some("set") => demo::set(),
            _ => load(&options)?,
        };
        // A variant asked of the whole scene applies to the models that have any.
        if variant.is_none() && self.options.variant.is_some() && !model.variants().is_empty() {
            options.variant.clone_from(&self.options.variant);
            model = load(&options)?;
        }
        self.opened.extend_from_slice(model.sources());
        Ok(self.models.entry(key).or_insert(model).clone())
    }

    pub fn image(&mut self, written: &Path) -> Result<Image, LoadCause> {
        let built_in = written.to_str().and_then(|name| name.strip_prefix(BUILT_IN)) == Some("icons");
        cached(&mut self.images, &mut self.opened, &self.folder, written, |path| {
            if built_in { Ok(demo::icons()) } else { Image::load(path) }
        })
    }

    /// An empty path is the default font.
    pub fn font(&mut self, written: &Path) -> Result<Font, LoadCause> {
        if written.as_os_str().is_empty() {
            return Ok(Font::default());
        }
        cached(&mut self.fonts, &mut self.opened, &self.folder, written, |path| Font::load(path))
    }

    pub fn effect(&mut self, written: &Path) -> Result<Effect, LoadCause> {
        cached(&mut self.effects, &mut self.opened, &self.folder, written, |path| Effect::load(path))
    }

    pub fn sheet(&mut self, written: &Path) -> Result<SheetIndex, LoadCause> {
        cached(&mut self.sheets, &mut self.opened, &self.folder, written, |path| SheetIndex::load(path))
    }

    pub fn dissolve(&mut self, entry: &DissolveEntry) -> Result<Dissolve, LoadCause> {
        let noise = match entry.noise.as_str() {
            "perlin" => Noise::Perlin,
            "voronoi" => Noise::Voronoi,
            "gradient" => Noise::Gradient,
            path if path.contains(['.', ':']) => Noise::Image(self.image(path.as_ref())?),
            other => return Err(LoadCause::invalid("expected perlin, voronoi, gradient or an image's path").at(other)),
        };
        Ok(Dissolve {
            amount: entry.amount,
            noise,
            scale: entry.scale,
            edge_width: entry.edge_width,
            edge_color: entry.edge_color,
        })
    }
}
