//! `KHR_lights_punctual`, and the exposure that makes any file's units work.

use std::f32::consts::FRAC_PI_4;

use glam::Vec3;
use serde_json::Value;

use super::{
    document::Document,
    json::{Json, within},
};
use crate::asset::{Light, LightKind, LoadCause, ModelData, limits};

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

/// Scales the lights so that, over half the lit area, the strongest has a level of at least one.
fn exposure(model: &ModelData) -> f32 {
    const PROBES: usize = 1024;
    if model.lit_nodes.is_empty() {
        return 1.0;
    }
    let placed = model.rest_pose();
    let lights = model.lit_nodes.iter().take(limits::LIGHTS as usize);
    let lights: Vec<Light> = lights.map(|&(node, light)| model.lights[light].transformed(&placed[node])).collect();
    let parts: Vec<_> =
        (0..placed.len()).flat_map(|node| model.primitives(node).iter().map(move |p| (node, p))).collect();
    // A level, and the area that it stands for.
    let probe = |i: usize| {
        let (node, primitive) = parts.get(i * parts.len() / PROBES)?;
        let (corners, surface) = (primitive.topology.corners(), primitive.surface()?);
        let element = &surface.indices[i * 7919 % primitive.element_count * corners..];
        let [a, b, c] =
            [0, 1, 2].map(|k| placed[*node].transform_point3(primitive.positions[element[k % corners] as usize]));
        // Inside the triangle, since a lit floor may have all its corners in the dark.
        let point = a.lerp(b.lerp(c, (i as f32 * 0.755).fract()), (i as f32 * 0.57).fract().sqrt());
        let level = lights.iter().map(|light| light.strength_at(point)).fold(0.0, f32::max);
        level.is_normal().then(|| (level, (b - a).cross(c - a).length() * primitive.element_count as f32))
    };
    let mut probes: Vec<(f32, f32)> = (0..PROBES).filter_map(probe).collect();
    probes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut darker_half = probes.iter().map(|&(_, area)| area).sum::<f32>() / 2.0;
    let median = probes.into_iter().find(|(_, area)| {
        darker_half -= area;
        darker_half <= 0.0
    });
    median.map_or(1.0, |(level, _)| level.recip())
}
