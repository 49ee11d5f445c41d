//! Reads a scene file, giving each mistake its line.

use std::{path::Path, sync::LazyLock};

use glam::UVec2;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use toml::Spanned;

use super::{Drawable, Keyed, Library, Stage, entries::SceneFile, models};
use crate::{
    Color, LoadCause, LoadError, LoadOptions, StyleError,
    style::{line_at, parse_toml},
};

static SCHEMA: LazyLock<Value> = LazyLock::new(Stage::schema);

/// The schema of one entry of a table.
pub(super) fn entry_schema(table: &str) -> &'static Value {
    let schema = &SCHEMA["properties"][table];
    schema.get("items").unwrap_or(schema)
}

pub(super) fn scene_file(text: &str, file: &Path, options: &LoadOptions) -> Result<Stage, LoadError> {
    let mut stage = Stage::named(file, Library::new(file.parent().unwrap_or(file), options));
    Reader { text }.fill(&mut stage).map_err(|cause| cause.in_file(file))?;
    Ok(stage)
}

struct Reader<'a> {
    text: &'a str,
}

impl Reader<'_> {
    fn fill(&self, stage: &mut Stage) -> Result<(), LoadCause> {
        let file: SceneFile = parse_toml(self.text).map_err(LoadCause::invalid)?;
        let written: Value = parse_toml(self.text).map_err(LoadCause::invalid)?;
        let style =
            file.style.preset.style().with(&written["style"]).map(|style| style.found_in(&stage.library.folder));
        style.and_then(|style| stage.scene.set_style(style)).map_err(|error| self.style_error(error))?;
        if file.size.is_some_and(|size| size.contains(&0)) {
            return Err(self.locate(0, LoadCause::invalid("it must be at least 1x1").at("size")));
        }
        stage.size = file.size.map(UVec2::from);
        stage.scene.background = file.background.unwrap_or(Color::TRANSPARENT);
        (stage.scene.time, stage.loop_seconds) = (file.time, file.loop_seconds);
        stage.scene.overlay.resolutions =
            file.layer.iter().map(|layer| (layer.index, layer.resolution.into())).collect();

        if let Some(camera) = file.camera {
            stage.shot = self.keyed(camera, "camera")?.1.base;
        }
        for entry in file.model {
            let (start, entry) = self.keyed(entry, "model")?;
            let mut add = || {
                if entry.base.file.as_os_str().is_empty() {
                    return Err(LoadCause::invalid("a model needs a `file`"));
                }
                let model =
                    stage.library.model(&entry.base.file, entry.base.variant.as_ref().map(|name| name.0.as_str()))?;
                let instance = stage.scene.place(&model);
                models::prepare(&entry.base, instance, &mut stage.library)?;
                models::place(&entry.at(0.0)?, instance, &mut stage.library).map(|()| instance.id())
            };
            let id = add().map_err(|cause| self.locate(start, cause))?;
            stage.models.push((id, entry));
        }
        for entry in file.light {
            let (_, entry) = self.keyed(entry, "light")?;
            stage.scene.lights.push(entry.base.light());
            stage.lights.push(entry);
        }

        let mut drawables = self.all(file.sprite, "sprite", Drawable::Sprite)?;
        drawables.extend(self.all(file.text, "text", Drawable::Text)?);
        drawables.extend(self.all(file.rain, "rain", Drawable::Rain)?);
        drawables.extend(self.all(file.panel, "panel", Drawable::Panel)?);
        drawables.sort_by_key(|&(start, _)| start);
        for (start, drawable) in drawables {
            let sprite = drawable.sprite(0.0, &mut stage.library, &stage.scene, &stage.models);
            stage.scene.overlay.sprites.push(sprite.map_err(|cause| self.locate(start, cause))?);
            stage.drawables.push(drawable);
        }
        stage.apply_keys(false)
    }

    fn all<T: Clone + Serialize + DeserializeOwned>(
        &self,
        entries: Vec<Spanned<T>>,
        table: &str,
        wrap: fn(Keyed<T>) -> Drawable,
    ) -> Result<Vec<(usize, Drawable)>, LoadCause> {
        entries.into_iter().map(|entry| self.keyed(entry, table).map(|(start, keyed)| (start, wrap(keyed)))).collect()
    }

    /// With the offset at which the entry starts.
    fn keyed<T: Clone + Serialize + DeserializeOwned>(
        &self,
        entry: Spanned<T>,
        table: &str,
    ) -> Result<(usize, Keyed<T>), LoadCause> {
        let start = entry.span().start;
        Ok((start, Keyed::new(entry.into_inner(), entry_schema(table)).map_err(|cause| self.locate(start, cause))?))
    }

    fn style_error(&self, error: StyleError) -> LoadCause {
        let cause = match error {
            StyleError::Image(LoadError { file, cause }) => cause.at(file.file_name().unwrap_or_default().display()),
            other => LoadCause::invalid(other),
        };
        self.locate(self.text.find("style").unwrap_or(0), cause)
    }

    /// Adds the line: that of the path, name or key which the cause begins with, or else the entry's own.
    fn locate(&self, start: usize, cause: LoadCause) -> LoadCause {
        let named = match &cause {
            LoadCause::At { place, .. } => place.clone(),
            LoadCause::Unknown(unknown) => unknown.name.clone(),
            other => {
                other.to_string().split(':').next().and_then(|key| key.rsplit('.').next()).unwrap_or_default().into()
            }
        };
        let entry = self.text[start..].split("\n[[").next().unwrap_or_default();
        cause.at(format_args!("line {}", line_at(self.text, start + entry.find(&named).unwrap_or(0))))
    }
}
