//! Every style key as a live control, for the whole picture or for one material.

use egui::Ui;
use inkpass::{Preset, Style, style::StyleKey};

use super::{panel::section, studio::Open, widgets};
use crate::report::{Outcome, printable};

pub fn show(ui: &mut Ui, open: &mut Open) -> Outcome {
    let current = open.stage().scene.style().preset;
    let clicked = ui.horizontal_wrapped(|ui| {
        Preset::ALL.into_iter().filter(|&one| ui.selectable_label(one == current, one.to_string()).clicked()).last()
    });
    clicked.inner.map_or(Ok(()), |preset| open.restyle(|style| Ok(style.set("preset", &preset.to_string())?)))?;

    let glob = scope(ui, open)?;
    let style = open.loaded.stage.scene.style();
    let values = serde_json::to_value(open.material.as_ref().map_or(style.clone(), |name| style.for_material(name)))?;
    let keys: Vec<&StyleKey> =
        Style::keys().iter().filter(|key| key.name != "preset" && (key.overridable || glob.is_none())).collect();
    let table_of = |key: &StyleKey| key.name.split('.').next().unwrap_or_default().to_owned();
    keys.chunk_by(|a, b| table_of(a) == table_of(b)).try_for_each(|table| {
        let name = table_of(table[0]);
        section(ui, &name, false, |ui| {
            for key in table {
                let Some(value) = widgets::control(ui, key, &format!("{name}."), widgets::value_at(&values, &key.name))
                else {
                    continue;
                };
                let text = toml::Value::try_from(value)?.to_string();
                open.restyle(|style| match &glob {
                    Some(glob) => Ok(style.set_for(Some(glob), None, &key.name, &text)?),
                    None => Ok(style.set(&key.name, &text)?),
                })?;
            }
            Ok(())
        })
    })
}

/// Says what the controls apply to, and gives the chosen material's name as a glob.
fn scope(ui: &mut Ui, open: &mut Open) -> Outcome<Option<String>> {
    let Some(name) = open.material.clone() else {
        ui.weak("Click a surface to style its material alone.");
        return Ok(None);
    };
    let glob = name.replace('*', "?");
    let (reset, leave) = ui
        .horizontal_wrapped(|ui| {
            ui.strong(if name.is_empty() { "Unnamed materials".into() } else { printable(&name) });
            (ui.button("Reset").clicked(), ui.button("Whole picture").clicked())
        })
        .inner;
    if reset {
        open.restyle(|style| {
            style.overrides.retain(|each| each.node.is_some() || each.material.as_ref() != Some(&glob));
            Ok(())
        })?;
    }
    open.material.take_if(|_| leave);
    Ok(open.material.is_some().then_some(glob))
}
