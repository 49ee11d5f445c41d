//! A control for any key, made from what the schema says of it.

use egui::{ComboBox, Slider, SliderClamping, Ui};
use inkpass::{
    Color,
    style::{KeyKind, StyleKey},
};
use serde_json::{Value, json};

/// The value at a dotted key; null if there is none.
pub fn value_at<'a>(values: &'a Value, key: &str) -> &'a Value {
    key.split('.').fold(values, |table, part| &table[part])
}

/// Gives whether it changed.
pub fn choice<T: PartialEq>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    all: impl IntoIterator<Item = (T, String)>,
) -> bool {
    let all: Vec<(T, String)> = all.into_iter().collect();
    let shown = all.iter().find(|(one, _)| one == value).map_or(String::new(), |(_, name)| name.clone());
    let list = |ui: &mut Ui| {
        all.into_iter().fold(false, |changed, (one, name)| ui.selectable_value(value, one, name).changed() | changed)
    };
    ComboBox::from_label(label).selected_text(shown).show_ui(ui, list).inner == Some(true)
}

pub fn color(ui: &mut Ui, color: &mut Color) -> bool {
    ui.color_edit_button_srgba_unmultiplied(&mut color.0).changed()
}

/// Shows a key under the part of its name after `prefix`, and gives its new value if it was changed.
pub fn control(ui: &mut Ui, key: &StyleKey, prefix: &str, value: &Value) -> Option<Value> {
    let label = key.name.strip_prefix(prefix).unwrap_or(&key.name).replace(['_', '.'], " ");
    if let KeyKind::List(keys) = &key.kind {
        return list(ui, keys, value);
    }
    let row = ui.push_id(&key.name, |ui| {
        ui.horizontal(|ui| {
            let mut auto = *value == "auto";
            if key.has_auto
                && ui
                    .checkbox(&mut auto, if *value == "auto" { format!("auto {label}") } else { "auto".into() })
                    .changed()
            {
                return Some(if auto {
                    "auto".into()
                } else if matches!(key.kind, KeyKind::Color) {
                    "#000000".into()
                } else {
                    2.into()
                });
            }
            if auto { None } else { scalar(ui, &key.kind, &label, value) }
        })
        .inner
    });
    row.response.on_hover_text(&key.description);
    row.inner
}

fn scalar(ui: &mut Ui, kind: &KeyKind, label: &str, value: &Value) -> Option<Value> {
    let mut text = value.as_str().unwrap_or_default().to_owned();
    match kind {
        KeyKind::Switch => {
            let mut on = *value == true;
            ui.checkbox(&mut on, label).changed().then(|| on.into())
        }
        &KeyKind::Number { min, max, whole } => {
            let mut number = value.as_f64().unwrap_or(min);
            let slider =
                Slider::new(&mut number, min..=max).text(label).clamping(SliderClamping::Edits).max_decimals(4);
            let slider = if whole { slider.integer() } else { slider.smallest_positive(0.05) };
            let changed =
                ui.add(slider.logarithmic(min >= 0.0 && (max > 15.0 || (min > 0.0 && max / min > 100.0)))).changed();
            changed.then(|| if whole { (number as i64).into() } else { number.into() })
        }
        KeyKind::Color => {
            let mut chosen = text.parse().unwrap_or(Color::BLACK);
            (color(ui, &mut chosen) | ui.label(label).changed()).then(|| chosen.to_string().into())
        }
        KeyKind::Choice(choices) => {
            choice(ui, label, &mut text, choices.iter().map(|one| (one.clone(), one.clone()))).then(|| text.into())
        }
        KeyKind::Path => {
            // A path is taken when it is finished, not at each letter.
            let mut typed = ui.data(|data| data.get_temp(ui.scope_id())).unwrap_or(text);
            let field =
                ui.add(egui::TextEdit::singleline(&mut typed).desired_width(150.0).hint_text("an image's path"));
            ui.label(label);
            ui.data_mut(|data| {
                if field.has_focus() {
                    data.insert_temp(ui.scope_id(), typed.clone());
                } else {
                    data.remove::<String>(ui.scope_id())
                }
            });
            field.lost_focus().then(|| typed.into())
        }
        KeyKind::List(_) => None,
    }
}

fn list(ui: &mut Ui, keys: &[StyleKey], value: &Value) -> Option<Value> {
    let (mut entries, mut removed) = (value.as_array()?.clone(), None);
    for (index, entry) in entries.iter_mut().enumerate() {
        ui.push_id(index, |ui| {
            ui.group(|ui| {
                for key in keys {
                    if let Some(changed) = control(ui, key, "", &entry[&key.name]) {
                        entry[&key.name] = changed;
                    }
                }
                removed = removed.or(ui.button("Remove").clicked().then_some(index));
            })
        });
    }
    removed.map(|index| entries.remove(index));
    if ui.button("Add a band").clicked() {
        entries.push(json!({ "threshold": 0.6, "color": "#e6e0ec" }));
    }
    Some(Value::from(entries)).filter(|entries| entries != value)
}
