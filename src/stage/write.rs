//! Writes a stage as a scene file.

use std::path::Path;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{
    Drawable, Stage,
    drawables::with_entry,
    library::{BUILT_IN, resolve},
    models,
};
use crate::style::{difference, exact_value, relative_path};

impl Stage {
    /// The scene file's text, for a file in `folder`. It has the entries that were loaded, with the
    /// style, shot, time, clips, hidden nodes and expressions as they are now.
    pub fn to_toml(&self, folder: &Path) -> String {
        let placed = self
            .models
            .iter()
            .filter_map(|(id, entry)| Some(models::recorded(&entry.base, self.scene.instance(*id).ok()?)));
        let layers = self
            .scene
            .overlay
            .resolutions
            .iter()
            .map(|(index, resolution)| json!({ "index": index, "resolution": resolution }));
        let head = json!({
            "size": self.size,
            "background": self.scene.background,
            "time": Some(self.scene.time).filter(|&time| time != 0.0),
            "loop": Some(self.loop_seconds).filter(|&seconds| seconds > 0.0),
            "style": self.scene.style().clone().map_paths(|path| relative_path(path, folder)).changes(),
            "camera": changes(&self.shot),
            "model": placed.map(|entry| self.moved_to(folder, changes(&entry))).collect::<Value>(),
            "light": self.lights.iter().map(|light| changes(&light.base)).collect::<Value>(),
            "layer": layers.collect::<Value>(),
        });
        // One at a time, since the four kinds are drawn in the order that they are written.
        let drawables = self.drawables.iter().map(|drawable| {
            let entry = self.moved_to(folder, with_entry!(drawable, entry => changes(&entry.base)));
            json!({ drawable.table(): [entry] })
        });
        let tables = [head]
            .into_iter()
            .chain(drawables)
            .map(|table| toml::to_string(&without_empties(table)).expect("nulls are gone"));
        tables.collect::<Vec<_>>().join("\n")
    }

    /// An entry with its paths made relative to `folder`.
    fn moved_to(&self, folder: &Path, mut entry: Value) -> Value {
        self.move_paths(folder, &mut entry);
        entry
    }

    fn move_paths(&self, folder: &Path, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.move_paths(folder, item)),
            Value::Object(members) => {
                for (key, member) in members {
                    let is_path = |text: &&str| match key.as_str() {
                        "file" | "image" | "font" => true,
                        "noise" => text.contains('.'),
                        "animation" => models::is_motion_file(text),
                        _ => false,
                    };
                    match member.as_str().filter(is_path).filter(|path| !path.starts_with(BUILT_IN)) {
                        Some(path) => {
                            *member = relative_path(&resolve(&self.library.folder, path.as_ref()), folder)
                                .to_string_lossy()
                                .into()
                        }
                        None => self.move_paths(folder, member),
                    }
                }
            }
            _ => {}
        }
    }
}

fn changes<T: Default + Serialize>(entry: &T) -> Value {
    difference(&exact_value(entry), &exact_value(&T::default())).unwrap_or_else(|| Map::new().into())
}

/// Drops nulls, which TOML lacks, and empty lists at the top.
fn without_empties(mut table: Value) -> Value {
    fn drop_nulls(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(drop_nulls),
            Value::Object(members) => {
                members.retain(|_, member| !member.is_null());
                members.values_mut().for_each(drop_nulls);
            }
            _ => {}
        }
    }
    drop_nulls(&mut table);
    if let Some(members) = table.as_object_mut() {
        members.retain(|_, member| *member != json!([]));
    }
    table
}
