//! Reading files, and the rule for which ones a model may refer to.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Mutex,
};

use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT};
use percent_encoding::percent_decode_str;

use super::{LoadCause, limits};

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, LoadCause> {
    let metadata = fs::metadata(path)?;
    // A pipe or device could block or never end.
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { "a folder" } else { "a pipe or device" };
        return Err(LoadCause::Format(format!("it is {kind}, not a file")));
    }
    LoadCause::check_limit("bytes", metadata.len(), limits::FILE_BYTES)?;
    Ok(fs::read(path)?)
}

pub(crate) fn read_text(path: &Path) -> Result<String, LoadCause> {
    String::from_utf8(read_file(path)?).map_err(|_| LoadCause::Format("it is not UTF-8 text; save it as UTF-8".into()))
}

#[derive(Clone, Copy)]
pub(super) enum Use {
    Buffer,
    Image,
}

/// Resolves a model's URIs, and remembers the files that it opened.
#[derive(Default)]
pub(super) struct Files {
    /// `None` for a model loaded from bytes, which may open nothing.
    folder: Option<PathBuf>,
    asset_root: Option<PathBuf>,
    opened: Mutex<Vec<PathBuf>>,
}

impl Files {
    pub fn beside(model: &Path, asset_root: Option<&Path>) -> Result<Self, LoadCause> {
        let canonical = |root: &Path| root.canonicalize().map_err(|e| LoadCause::Io(e).at(root.display()));
        Ok(Self {
            folder: std::path::absolute(model)?.parent().map(canonical).transpose()?,
            asset_root: asset_root.map(canonical).transpose()?,
            opened: Mutex::new(vec![model.into()]),
        })
    }

    pub fn read(&self, uri: &str, usage: Use) -> Result<Vec<u8>, LoadCause> {
        if let Some(data) = uri.strip_prefix("data:") {
            return decode_data_uri(data);
        }
        let path = self.resolve(uri, usage).map_err(|cause| cause.at(uri))?;
        let bytes = read_file(&path).map_err(|cause| cause.at(uri))?;
        self.opened.lock().expect("no holder panics").push(path);
        Ok(bytes)
    }

    pub fn opened(&self) -> Vec<PathBuf> {
        let mut paths = self.opened.lock().expect("no holder panics").clone();
        paths.sort();
        paths.dedup();
        paths
    }

    fn resolve(&self, uri: &str, usage: Use) -> Result<PathBuf, LoadCause> {
        let forbid = |why: &str| Err(LoadCause::Forbidden(why.into()));
        let relative = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        let has_scheme = relative.split('/').next().is_some_and(|first| first.contains(':'));
        if relative.starts_with('/') || has_scheme {
            return forbid("only relative and data: URIs are opened");
        }
        let Some(folder) = &self.folder else {
            return forbid("a model loaded from bytes cannot open files");
        };
        let root = self.asset_root.as_deref().unwrap_or(match usage {
            Use::Buffer => folder,
            // Packs share ../textures/.
            Use::Image => folder.parent().unwrap_or(folder),
        });
        let path = folder.join(relative).canonicalize()?;
        if !path.starts_with(root) {
            return forbid("it lies outside the model's folder; give an asset root to allow it");
        }
        Ok(path)
    }
}

fn decode_data_uri(data: &str) -> Result<Vec<u8>, LoadCause> {
    match data.split_once(',') {
        Some((kind, payload)) if kind.ends_with(";base64") => STANDARD_PAD_INDIFFERENT
            .decode(payload)
            .map_err(|error| LoadCause::invalid(format!("bad base64 in a data: URI: {error}"))),
        Some((_, payload)) => Ok(percent_decode_str(payload).collect()),
        None => Err(LoadCause::invalid("a data: URI has no comma")),
    }
}
