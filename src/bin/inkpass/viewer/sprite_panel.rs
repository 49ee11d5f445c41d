//! Controls for a scene file's sprites and their effects, users' own included.

use egui::{DragValue, Ui};
use inkpass::{Stage, UserEffect};
use serde_json::{Value, json};

use super::{panel::section, studio::Open, widgets};
use crate::report::{Outcome, printable};

const EFFECTS: [&str; 4] = ["flash", "outline", "dissolve", "water"];
/// Longer lists show only so many.
const LISTED: usize = 200;

pub fn show(ui: &mut Ui, open: &mut Open) -> Outcome {
    let entries: Vec<(&str, Value)> = open.stage().sprite_entries().take(LISTED).collect();
    for (index, (table, values)) in entries.into_iter().enumerate() {
        let name = values["text"].as_str().or(values["image"].as_str()).unwrap_or_default();
        section(ui, &format!("{index} {table} {}", printable(name)), false, |ui| {
            let effects =
                open.loaded.stage.scene.overlay.sprites[index].effects.as_ref().map(|effects| effects.user.clone());
            let mut changes = built_in(ui, table, &values);
            changes.extend(
                effects.iter().flatten().enumerate().filter_map(|(number, effect)| users_own(ui, number, effect)),
            );
            open.is_stale |= !changes.is_empty();
            changes.into_iter().try_for_each(|(key, value)| Ok(open.stage().set_sprite_key(index, &key, value)?))
        })?;
    }
    Ok(())
}

/// Gives the keys that were changed, with their values.
fn built_in(ui: &mut Ui, table: &str, values: &Value) -> Vec<(String, Value)> {
    let (keys, mut changes) = (Stage::sprite_keys(table), Vec::new());
    let controls = |ui: &mut Ui, prefix: &str, changes: &mut Vec<(String, Value)>| {
        for key in keys.iter().filter(|key| key.name.strip_prefix(prefix).is_some_and(|rest| !rest.contains('.'))) {
            let is_keyed =
                !values["keys"][&key.name].is_null() || !widgets::value_at(&values["keys"], &key.name).is_null();
            let row = ui.add_enabled_ui(!is_keyed, |ui| {
                widgets::control(ui, key, prefix, widgets::value_at(values, &key.name))
            });
            row.response.on_disabled_hover_text("It has keyframes.");
            changes.extend(row.inner.map(|value| (key.name.clone(), value)));
        }
    };
    controls(ui, "", &mut changes);
    for effect in EFFECTS {
        let mut on = values[effect].is_object();
        if ui.checkbox(&mut on, effect).changed() {
            changes.push((effect.into(), if on { json!({}) } else { Value::Null }));
        } else if on {
            ui.indent(effect, |ui| controls(ui, &format!("{effect}."), &mut changes));
        }
    }
    changes
}

fn users_own(ui: &mut Ui, number: usize, effect: &UserEffect) -> Option<(String, Value)> {
    ui.strong(printable(effect.effect().file().file_name().unwrap_or_default().display()));
    let rows = effect.effect().parameters().iter().zip(effect.values()).filter_map(|(parameter, value)| {
        let mut numbers = value.to_array()[..parameter.components].to_vec();
        let row = ui.horizontal(|ui| {
            let changed = numbers
                .iter_mut()
                .fold(false, |changed, number| ui.add(DragValue::new(number).speed(0.01)).changed() | changed);
            changed | ui.label(&parameter.name).changed()
        });
        row.inner.then(|| (format!("effects.{number}.values.{}", parameter.name), numbers.into()))
    });
    rows.last()
}
