//! Changing a stage's sprites by key, so that an editor's changes can be saved.

use serde_json::Value;

use super::{Drawable, Keyed, Stage, drawables::with_entry, keyframes::typed, read::entry_schema};
use crate::{
    LoadCause, LoadError,
    style::{StyleKey, exact_value, keys_of, set_key},
};

impl Stage {
    /// The file's `sprite`, `text`, `rain` and `panel` entries in drawing order: each one's table
    /// and values. They are also the first of the scene's sprites.
    pub fn sprite_entries(&self) -> impl ExactSizeIterator<Item = (&'static str, Value)> {
        self.drawables
            .iter()
            .map(|drawable| (drawable.table(), with_entry!(drawable, entry => exact_value(&entry.base))))
    }

    /// The keys of one of those tables that take a switch, a bounded number, a colour or a choice.
    pub fn sprite_keys(table: &str) -> Vec<StyleKey> {
        keys_of(entry_schema(table), "", true)
    }

    /// Sets a dotted key of the sprite entry at `index`. `{}` adds an effect, and null removes one.
    pub fn set_sprite_key(&mut self, index: usize, key: &str, value: Value) -> Result<(), LoadError> {
        let set = || {
            let drawable = self
                .drawables
                .get_mut(index)
                .ok_or_else(|| LoadCause::invalid(format!("there is no sprite entry {index}")))?;
            let schema = entry_schema(drawable.table());
            with_entry!(drawable, entry => {
                let mut all = exact_value(&entry.base);
                match all.get_mut(key).filter(|_| value.is_null()) {
                    Some(effect) => *effect = Value::Null,
                    None => set_key(&mut all, key, value).map_err(LoadCause::invalid)?,
                }
                *entry = Keyed::new(typed(all)?, schema)?;
            });
            self.apply_keys(true)
        };
        set().map_err(|cause| cause.in_file(&self.file))
    }
}
