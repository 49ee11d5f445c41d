//! Applies a `[[model]]` entry to its instance, and reads one back from it.

use glam::{EulerRot, Quat};

use super::{
    entries::{ModelEntry, Name, NameOrIndex, PoseName},
    library::Library,
};
use crate::{Instance, LoadCause, Transform};

pub(super) fn is_motion_file(animation: &str) -> bool {
    animation.to_ascii_lowercase().ends_with(".vrma")
}

/// What is set once.
pub(super) fn prepare(entry: &ModelEntry, instance: &mut Instance, library: &mut Library) -> Result<(), LoadCause> {
    let model = instance.model().clone();
    if let Some(Name(animation)) = &entry.animation {
        let clip = match is_motion_file(animation) {
            true => model.retarget(&library.model(animation.as_ref(), None)?).map_err(|cause| cause.at(animation))?,
            false => model.clip(animation)?,
        };
        instance.cross_fade(&clip, entry.start, 0.0).map_err(LoadCause::invalid)?;
        instance.set_speed(entry.speed);
    }
    instance.set_in_place(entry.in_place);
    if entry.pose == PoseName::Relaxed {
        instance.set_relaxed(true).map_err(LoadCause::invalid)?;
    }
    for hidden in &entry.hide {
        match hidden {
            NameOrIndex::Name(glob) => instance.hide(glob)?,
            NameOrIndex::Index(index) => {
                let node = model
                    .nodes()
                    .find(|node| node.id.index() == *index)
                    .ok_or_else(|| LoadCause::invalid(format!("hide: no node {index}")))?;
                instance.set_visible(node.id, false).map_err(LoadCause::invalid)?;
            }
        }
    }
    Ok(())
}

/// What keyframes can change.
pub(super) fn place(entry: &ModelEntry, instance: &mut Instance, library: &mut Library) -> Result<(), LoadCause> {
    let [x, y, z] = entry.rotation.map(f32::to_radians);
    let scale = entry.scale.axes(|even| [even; 3]).into();
    instance.transform =
        Transform { translation: entry.position.into(), rotation: Quat::from_euler(EulerRot::YXZ, y, x, z), scale };
    instance.flash = entry.flash;
    instance.dissolve = entry.dissolve.as_ref().map(|dissolve| library.dissolve(dissolve)).transpose()?;
    Ok(entry.expressions.iter().try_for_each(|(name, &weight)| instance.set_expression(name, weight))?)
}

/// The entry, with the clip, hidden nodes, pose and expressions that the instance has now.
pub(super) fn recorded(entry: &ModelEntry, instance: &Instance) -> ModelEntry {
    let model = instance.model();
    let animation = instance.clip().and_then(|playing| match model.clips().iter().position(|clip| clip == playing) {
        Some(_) if model.clip(playing.name()).is_ok_and(|named| named == *playing) => Some(Name(playing.name().into())),
        Some(index) => Some(Name(index.to_string())),
        None => entry.animation.clone(),
    });
    let hide = model.nodes().filter(|node| instance.is_hidden(node.id)).map(|node| {
        let is_own_glob =
            !node.name.contains(['*', '?']) && model.nodes().filter(|other| other.name == node.name).count() == 1;
        if is_own_glob { NameOrIndex::Name(node.name.into()) } else { NameOrIndex::Index(node.id.index()) }
    });
    ModelEntry {
        animation,
        hide: hide.collect(),
        pose: if instance.is_relaxed() { PoseName::Relaxed } else { PoseName::Rest },
        expressions: instance
            .expressions()
            .filter(|&(_, weight)| weight != 0.0)
            .map(|(name, weight)| (name.into(), weight))
            .collect(),
        ..entry.clone()
    }
}
