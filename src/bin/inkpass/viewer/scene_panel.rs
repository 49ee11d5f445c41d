//! The panel's sections for clips, expressions and the node tree.

use std::{
    collections::{HashMap, HashSet},
    time::Instant,
};

use egui::{ScrollArea, Slider, SliderClamping, Ui};
use inkpass::{Instance, InstanceId, NodeId, Scene};

use super::{loader::extent_of, panel::section, studio::Open, widgets};
use crate::report::{Outcome, printable};

/// Scenes with more instances than this list clips for the first ones only.
const LISTED_INSTANCES: usize = 32;

/// The node tree as a list, so that only the rows in view cost anything.
pub struct NodeRows {
    all: Vec<Row>,
    folded: HashSet<usize>,
    shown: Vec<usize>,
}

struct Row {
    instance: InstanceId,
    node: NodeId,
    depth: usize,
    label: String,
}

impl NodeRows {
    pub fn new(scene: &Scene) -> Self {
        let mut all = Vec::new();
        for instance in scene.instances() {
            let mut depths: HashMap<NodeId, usize> = HashMap::new();
            all.extend(instance.model().nodes().map(|node| {
                let depth = node.parent.and_then(|parent| depths.get(&parent)).map_or(0, |depth| depth + 1);
                depths.insert(node.id, depth);
                let label =
                    if node.name.is_empty() { format!("node {}", node.id.index()) } else { printable(node.name) };
                Row { instance: instance.id(), node: node.id, depth, label }
            }));
        }
        Self { shown: (0..all.len()).collect(), all, folded: HashSet::new() }
    }

    fn toggle_fold(&mut self, row: usize) {
        _ = self.folded.remove(&row) || self.folded.insert(row);
        let mut hidden_below = usize::MAX;
        let unfolded = |&row: &usize| {
            let shows = self.all[row].depth <= hidden_below;
            if shows {
                hidden_below = if self.folded.contains(&row) { self.all[row].depth } else { usize::MAX };
            }
            shows
        };
        self.shown = (0..self.all.len()).filter(unfolded).collect();
    }
}

pub fn nodes(ui: &mut Ui, open: &mut Open) -> Outcome {
    let (rows, scene, mut folding) = (&open.rows, &mut open.loaded.stage.scene, None);
    let list = |ui: &mut Ui, visible: std::ops::Range<usize>| {
        for &index in &rows.shown[visible] {
            let Row { instance, node, depth, label } = &rows.all[index];
            let instance = scene.instance_mut(*instance)?;
            let mut shown = !instance.is_hidden(*node);
            let toggled = ui.horizontal(|ui| {
                ui.add_space(10.0 * (*depth).min(16) as f32);
                let has_children = rows.all.get(index + 1).is_some_and(|next| next.depth > *depth);
                let arrow = ui.allocate_response(egui::Vec2::splat(ui.spacing().icon_width), egui::Sense::click());
                if has_children {
                    let openness = f32::from(u8::from(!rows.folded.contains(&index)));
                    egui::collapsing_header::paint_default_icon(
                        ui,
                        openness,
                        &arrow.clone().with_new_rect(arrow.rect.shrink(2.0)),
                    );
                    folding = folding.or(arrow.clicked().then_some(index));
                }
                ui.checkbox(&mut shown, label).changed()
            });
            if toggled.inner {
                instance.set_visible(*node, shown)?;
                open.is_stale = true;
            }
        }
        Outcome::Ok(())
    };
    ScrollArea::both()
        .max_height(300.0)
        .min_scrolled_height(300.0)
        .show_rows(ui, ui.spacing().interact_size.y, rows.shown.len(), list)
        .inner?;
    folding.into_iter().for_each(|row| open.rows.toggle_fold(row));
    Ok(())
}

/// With nothing chosen yet, playing starts each model's first clip.
pub fn toggle_playing(open: &mut Open) -> Outcome {
    open.playing = open.playing.xor(Some(Instant::now()));
    if open.playing.is_some() && open.stage().duration() == 0.0 {
        open.stage().scene.instances_mut().for_each(|instance| _ = instance.play_named("0"));
    }
    Ok(())
}

pub fn animation(ui: &mut Ui, open: &mut Open) -> Outcome {
    let mut has_new_clip = false;
    for (number, instance) in open.loaded.stage.scene.instances_mut().take(LISTED_INSTANCES).enumerate() {
        has_new_clip |= ui.push_id(number, |ui| clips(ui, instance)).inner?;
        open.is_stale |= ui.push_id((number, "avatar"), |ui| avatar(ui, instance)).inner?;
    }
    if has_new_clip {
        open.loaded.extent = extent_of(open.stage())?;
        (open.playing, open.is_stale) = ((open.stage().duration() > 0.0).then(Instant::now), true);
    }
    let duration = Some(open.stage().duration()).filter(|&duration| duration > 0.0).unwrap_or(10.0);
    let mut time = open.stage().scene.time.rem_euclid(duration);
    let (toggled, scrubbed) = ui
        .horizontal(|ui| {
            let toggled = ui.button(if open.playing.is_some() { "Pause" } else { "Play" }).clicked();
            (
                toggled,
                ui.add(
                    Slider::new(&mut time, 0.0..=duration)
                        .clamping(SliderClamping::Edits)
                        .fixed_decimals(2)
                        .suffix(" s"),
                )
                .changed(),
            )
        })
        .inner;
    ui.add(Slider::new(&mut open.speed, 0.0..=4.0).text("speed"));
    if scrubbed {
        open.playing = None;
        open.stage().set_time(time)?;
    }
    if toggled { toggle_playing(open) } else { Ok(()) }
}

/// Gives whether the clip was changed.
fn clips(ui: &mut Ui, instance: &mut Instance) -> Outcome<bool> {
    let (model, mut chosen) = (instance.model().clone(), instance.clip().cloned());
    let named = model
        .clips()
        .iter()
        .enumerate()
        .map(|(index, clip)| (Some(clip.clone()), format!("{index} {}", printable(clip.name()))));
    if model.clips().is_empty()
        || !widgets::choice(ui, "clip", &mut chosen, [(None, "rest pose".into())].into_iter().chain(named))
    {
        return Ok(false);
    }
    instance.stop();
    chosen.map_or(Ok(()), |clip| instance.play(&clip))?;
    Ok(true)
}

/// Gives whether anything was changed.
fn avatar(ui: &mut Ui, instance: &mut Instance) -> Outcome<bool> {
    let (model, mut changed) = (instance.model().clone(), false);
    if model.expressions().next().is_none() {
        return Ok(false);
    }
    let mut relaxed = instance.is_relaxed();
    if ui.checkbox(&mut relaxed, "lower the arms").changed() {
        changed = true;
        instance.set_relaxed(relaxed)?;
    }
    section(ui, "expressions", false, |ui| {
        for name in model.expressions() {
            let mut weight = instance.expressions().find(|&(set, _)| set == name).map_or(0.0, |(_, weight)| weight);
            if ui.add(Slider::new(&mut weight, 0.0..=1.0).text(printable(name))).changed() {
                changed = true;
                instance.set_expression(name, weight)?;
            }
        }
        Ok(())
    })?;
    Ok(changed)
}
