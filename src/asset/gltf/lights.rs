//! `KHR_lights_punctual`, and the exposure that makes any file's units work.

use std::f32::consts::FRAC_PI_4;

use glam::Vec3;
use serde_json::Value;

use super::{
    document::Document,
    json::{Json, within},
};
use crate::asset::{Light, LightKind, LoadCause, ModelData};

const EXTENSION: &str = "KHR_lights_punctual";

pub(super) fn load(document: &Document, model: &mut ModelData) -> Result<(), LoadCause> {
    model.lights = document.extensions[EXTENSION]["lights"].items().iter().map(light).collect();
    for node in (0..document.nodes.len()).filter(|&node| !model.nodes[node].off_stage) {
        let light = document.node_extension(node, EXTENSION)["light"].index_in("lights", model.lights.len());
        model.lit_nodes.extend(light.map_err(within("nodes", node))?.map(|light| (node, light)));
    }
    model.exposure = exposure(model);
    Ok(())
}

fn light(json: &Value) -> Light {
    Light {
        kind: match json["type"].text() {
            "directional" => LightKind::Directional,
            "spot" => LightKind::Spot {
                inner_degrees: json["spot"]["innerConeAngle"].number(0.0).to_degrees(),
                outer_degrees: json["spot"]["outerConeAngle"].number(FRAC_PI_4).to_degrees(),
            },
            _ => LightKind::Point,
        },
        color: json["color"].numbers([1.0; 3]).into(),
        range: Some(json["range"].number(0.0)).filter(|&range| range > 0.0).unwrap_or(f32::INFINITY),
        ..Light::point(Vec3::ZERO, json["intensity"].number(1.0))
    }
}

/// Scales the lights so that, on the median lit vertex, the strongest of them has a level of one.
fn exposure(model: &ModelData) -> f32 {
    const PROBES: usize = 512;
    if model.lit_nodes.is_empty() {
        return 1.0;
    }
    let placed = model.rest_pose();
    let lights: Vec<Light> =
        model.lit_nodes.iter().map(|&(node, light)| model.lights[light].transformed(&placed[node])).collect();
    let parts: Vec<_> =
        (0..placed.len()).flat_map(|node| model.primitives(node).iter().map(move |p| (node, p))).collect();
    let probe = |i: usize| {
        let (node, primitive) = parts.get(i * parts.len() / PROBES)?;
        // A blend of three corners, since a lit floor may have all its vertices in the dark.
        let first = i * 7919 % primitive.element_count() * primitive.topology.corners();
        let corner =
            |k: usize| primitive.positions[primitive.indices[first + k % primitive.topology.corners()] as usize];
        let (along, across) = ((i as f32 * 0.755).fract(), (i as f32 * 0.57).fract().sqrt());
        let point = placed[*node].transform_point3(corner(0).lerp(corner(1).lerp(corner(2), along), across));
        Some(lights.iter().map(|light| light.strength_at(point)).fold(0.0, f32::max)).filter(|level| level.is_normal())
    };
    let mut levels: Vec<f32> = (0..PROBES).filter_map(probe).collect();
    levels.sort_by(f32::total_cmp);
    levels.get(levels.len() / 2).map_or(1.0, |level| level.recip())
}
