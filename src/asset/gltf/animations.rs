//! Animations, including `KHR_animation_pointer`.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
};

use glam::Vec4;
use gltf::json::{animation, validation::Checked};
use rayon::prelude::*;

use super::{
    buffers::Buffers,
    document::{Animation, Document, Target, in_order},
    json::{Json, checked, item, within},
    materials,
};
use crate::asset::{
    Channel, Clip, ClipData, Interpolation, LoadCause, MaterialProperty, ModelData, Property, Slot,
    clip::unit_quaternion,
};

pub(super) fn load(document: &Document, buffers: &Buffers<'_>, model: &ModelData) -> Result<Vec<Clip>, LoadCause> {
    let animations = document.animations.par_iter().enumerate();
    in_order(animations.map(|(index, animation)| clip(animation, buffers, model).map_err(within("animations", index))))
}

fn clip(animation: &Animation, buffers: &Buffers<'_>, model: &ModelData) -> Result<Clip, LoadCause> {
    let mut clocks: HashMap<usize, Arc<[f32]>> = HashMap::new();
    let mut channels = Vec::new();
    for (index, described) in animation.channels.iter().enumerate() {
        let mut read = || {
            let sampler = item("samplers", &animation.samplers, described.sampler)?;
            let times = match clocks.entry(sampler.input.value()) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(new) => new.insert(key_times(buffers, sampler.input.value())?).clone(),
            };
            match property(&described.target, model)?.filter(|_| !times.is_empty()) {
                Some(property) => channel(property, times, sampler, buffers).map(Some),
                None => Ok(None),
            }
        };
        channels.extend(read().map_err(within("channels", index))?);
    }
    let duration_seconds = clocks.values().filter_map(|times| times.last().copied()).fold(0.0, f32::max);
    Ok(Clip(Arc::new(ClipData { model: model.id, name: animation.name.clone(), duration_seconds, channels })))
}

fn key_times(buffers: &Buffers<'_>, accessor: usize) -> Result<Arc<[f32]>, LoadCause> {
    let (mut times, _) = buffers.floats(accessor)?;
    if !times.iter().all(|time| time.is_finite()) {
        return Err(LoadCause::invalid("a key's time is not finite"));
    }
    // Rounding in exporters leaves keys slightly out of order.
    (1..times.len()).for_each(|key| times[key] = times[key].max(times[key - 1]));
    Ok(times.into())
}

fn channel(
    property: Property,
    times: Arc<[f32]>,
    sampler: &animation::Sampler,
    buffers: &Buffers<'_>,
) -> Result<Channel, LoadCause> {
    let (interpolation, rows) = match sampler.interpolation {
        Checked::Valid(animation::Interpolation::Step) => (Interpolation::Step, times.len()),
        Checked::Valid(animation::Interpolation::CubicSpline) => (Interpolation::Cubic, 3 * times.len()),
        _ => (Interpolation::Linear, times.len()),
    };
    let (mut values, element_width) = buffers.floats(sampler.output.value())?;
    let width = match property {
        Property::Weights(_) => values.len() / rows,
        Property::Rotation(_) => 4,
        _ => element_width,
    };
    if values.len() < rows * width.max(1) {
        return Err(LoadCause::invalid(format!("its output has {} numbers for {} keys", values.len(), times.len())));
    }
    if matches!(property, Property::Rotation(_)) && interpolation == Interpolation::Linear {
        values.as_chunks_mut().0.iter_mut().for_each(|key| *key = unit_quaternion(Vec4::from_array(*key)).to_array());
    }
    Ok(Channel { property, interpolation, times, values, width })
}

/// `None` for a property that has no effect on a toon picture.
fn property(target: &Target, model: &ModelData) -> Result<Option<Property>, LoadCause> {
    let (list, index, rest) = match target.node {
        Some(node) => ("nodes", node, target.path.as_str()),
        None => {
            let pointer = target.extensions["KHR_animation_pointer"]["pointer"].text();
            let pointer = pointer.strip_prefix("/extensions/KHR_lights_punctual").unwrap_or(pointer);
            let [_, list, index, rest] = pointer.splitn(4, '/').collect::<Vec<_>>()[..] else { return Ok(None) };
            let Ok(index) = index.parse() else { return Ok(None) };
            (list, index, rest)
        }
    };
    let (count, found) = match (list, rest) {
        ("nodes", "translation") => (model.nodes.len(), Some(Property::Translation(index))),
        ("nodes", "rotation") => (model.nodes.len(), Some(Property::Rotation(index))),
        ("nodes", "scale") => (model.nodes.len(), Some(Property::Scale(index))),
        ("nodes", "weights") => (model.nodes.len(), Some(Property::Weights(index))),
        ("nodes", "extensions/KHR_node_visibility/visible") => (model.nodes.len(), Some(Property::Visible(index))),
        ("cameras", "perspective/yfov") => (model.cameras.len(), Some(Property::FieldOfView(index))),
        ("cameras", "orthographic/ymag") => (model.cameras.len(), Some(Property::OrthographicHalfHeight(index))),
        ("lights", "color") => (model.lights.len(), Some(Property::LightColor(index))),
        ("lights", "intensity") => (model.lights.len(), Some(Property::LightIntensity(index))),
        ("lights", "range") => (model.lights.len(), Some(Property::LightRange(index))),
        ("materials", _) => (model.materials.len(), material_property(rest).map(|p| Property::Material(index, p))),
        _ => return Ok(None),
    };
    checked(list, index, count).map(|_| found)
}

fn material_property(path: &str) -> Option<MaterialProperty> {
    use MaterialProperty::*;
    if let Some((texture, part)) = path.split_once("/extensions/KHR_texture_transform/") {
        let slot = Slot::ALL.into_iter().find(|&slot| materials::pointer(slot)[1..] == *texture)?;
        let parts = [("offset", UvOffset(slot)), ("scale", UvScale(slot)), ("rotation", UvRotation(slot))];
        return parts.into_iter().find(|(name, _)| *name == part).map(|(_, property)| property);
    }
    Some(match path {
        "pbrMetallicRoughness/baseColorFactor" => BaseColor,
        "emissiveFactor" => Emissive,
        "extensions/KHR_materials_emissive_strength/emissiveStrength" => EmissiveStrength,
        "alphaCutoff" => AlphaCutoff,
        "normalTexture/scale" => NormalScale,
        _ => return None,
    })
}
