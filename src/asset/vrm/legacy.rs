//! Rewrites VRM 0.x's avatar, in the file's own coordinates, as 1.0's JSON.

use glam::Vec3;
use serde_json::{Map, Value, json};

use super::legacy_materials::{linear_color, uv_transform};
use crate::asset::{ModelData, gltf::json::Json};

/// How far past a chain's last node its tail lies, as the 0.x specification has it.
const TAIL_METRES: f32 = 0.07;

/// The equivalents of `VRMC_vrm` and `VRMC_springBone`.
pub(super) fn upgrade(vrm: &Value, model: &ModelData) -> (Value, Value) {
    let bone = |bone: &Value| {
        let name = bone["bone"]
            .text()
            .replace("ThumbProximal", "ThumbMetacarpal")
            .replace("ThumbIntermediate", "ThumbProximal");
        (name, json!({ "node": bone["node"] }))
    };
    let bones: Map<String, Value> = vrm["humanoid"]["humanBones"].items().iter().map(bone).collect();
    let groups = vrm["blendShapeMaster"]["blendShapeGroups"].items();
    let expressions: Map<String, Value> = groups.iter().map(|group| expression(group, model)).collect();
    let avatar =
        json!({ "meta": vrm["meta"], "humanoid": { "humanBones": bones }, "expressions": { "preset": expressions } });
    (avatar, springs(&vrm["secondaryAnimation"], model))
}

fn expression(group: &Value, model: &ModelData) -> (String, Value) {
    let name = match group["presetName"].text() {
        "" | "unknown" => group["name"].text(),
        "joy" => "happy",
        "sorrow" => "sad",
        "fun" => "relaxed",
        "a" => "aa",
        "i" => "ih",
        "u" => "ou",
        "e" => "ee",
        "o" => "oh",
        "blink_l" => "blinkLeft",
        "blink_r" => "blinkRight",
        "lookup" => "lookUp",
        "lookdown" => "lookDown",
        "lookleft" => "lookLeft",
        "lookright" => "lookRight",
        same => same,
    };
    let mut morphs = Vec::new();
    for bind in group["binds"].items() {
        let nodes = (0..model.nodes.len())
            .filter(|&node| model.nodes[node].mesh.is_some_and(|m| Some(m) == bind["mesh"].index()));
        morphs.extend(nodes.map(
            |node| json!({ "node": node, "index": bind["index"], "weight": bind["weight"].number(100.0) / 100.0 }),
        ));
    }
    let (mut colors, mut transforms) = (Vec::new(), Vec::new());
    for bind in group["materialValues"].items() {
        let material = model.materials.iter().position(|material| material.name == bind["materialName"].text());
        let value = &bind["targetValue"];
        let (kind, target) = match bind["propertyName"].text() {
            "_Color" => ("color", linear_color(value, 1.0)),
            "_ShadeColor" => ("shadeColor", linear_color(value, 1.0)),
            "_RimColor" => ("rimColor", linear_color(value, 0.0)),
            "_OutlineColor" => ("outlineColor", linear_color(value, 0.0)),
            "_EmissionColor" => ("emissionColor", value.numbers([0.0; 4])),
            "_MainTex_ST" => {
                let [scale_u, scale_v, offset_u, offset_v] = value.numbers([1.0, 1.0, 0.0, 0.0]);
                let mut transform = uv_transform([offset_u, offset_v, scale_u, scale_v]);
                transform["material"] = json!(material);
                transforms.push(transform);
                continue;
            }
            _ => continue,
        };
        colors.push(json!({ "material": material, "type": kind, "targetValue": target }));
    }
    let binds = json!({
        "isBinary": group["isBinary"],
        "morphTargetBinds": morphs,
        "materialColorBinds": colors,
        "textureTransformBinds": transforms,
    });
    (name.into(), binds)
}

/// 0.x stores vectors in Unity's space, which is the file's with Z reversed.
fn vector(json: &Value) -> [f32; 3] {
    [json["x"].number(0.0), json["y"].number(0.0), -json["z"].number(0.0)]
}

fn springs(secondary: &Value, model: &ModelData) -> Value {
    let (mut colliders, mut groups) = (Vec::new(), Vec::new());
    for group in secondary["colliderGroups"].items() {
        let first = colliders.len();
        colliders.extend(group["colliders"].items().iter().map(|sphere| {
            json!({ "node": group["node"], "shape": { "sphere": { "offset": vector(&sphere["offset"]),
                "radius": sphere["radius"] } } })
        }));
        groups.push(json!({ "colliders": Vec::from_iter(first..colliders.len()) }));
    }

    // Every node under a listed bone swings, towards its first child.
    let mut settings: Vec<Option<&Value>> = vec![None; model.nodes.len()];
    for group in secondary["boneGroups"].items() {
        for bone in group["bones"].items().iter().filter_map(Json::index).filter(|&bone| bone < model.nodes.len()) {
            settings[bone] = Some(group);
        }
    }
    let rest = model.rest_pose();
    let mut springs = Vec::new();
    for (place, &node) in model.order.iter().enumerate() {
        let parent = model.nodes[node].parent;
        settings[node] = settings[node].or(parent.and_then(|parent| settings[parent]));
        let Some(group) = settings[node] else { continue };
        let tail = match model.order.get(place + 1).filter(|&&next| model.nodes[next].parent == Some(node)) {
            Some(child) => json!({ "node": child }),
            None => {
                let [from, to] = [parent.unwrap_or(node), node].map(|at| Vec3::from(rest[at].translation));
                json!({ "point": to + (to - from).normalize_or_zero() * TAIL_METRES })
            }
        };
        let head = json!({
            "node": node,
            "hitRadius": group["hitRadius"],
            "stiffness": group["stiffiness"],
            "dragForce": group["dragForce"],
            "gravityPower": group["gravityPower"],
            "gravityDir": vector(&group["gravityDir"]),
        });
        springs.push(
            json!({ "joints": [head, tail], "center": group["center"], "colliderGroups": group["colliderGroups"] }),
        );
    }
    json!({ "colliders": colliders, "colliderGroups": groups, "springs": springs })
}
