//! An avatar's facial expressions.

use glam::Vec4;
use serde_json::Value;

use crate::asset::{LoadCause, MaterialProperty, ModelData, Slot, gltf::json::Json};

pub(crate) struct Expression {
    pub name: String,
    /// Fully on above a weight of one half, and otherwise off.
    pub binary: bool,
    /// Places among the model's morph weights, and what full weight adds to each.
    pub morphs: Vec<(usize, f32)>,
    /// Materials' properties, and what full weight adds to each.
    pub materials: Vec<(usize, MaterialProperty, Vec4)>,
    /// Which of blink, look and mouth it is, if any.
    pub group: Option<usize>,
    /// What it does to the expressions of each of those groups.
    pub overrides: [Override; 3],
}

#[derive(Clone, Copy)]
pub(crate) enum Override {
    None,
    Block,
    Blend,
}

pub(super) fn load<'a>(
    entries: impl Iterator<Item = (&'a String, &'a Value)>,
    model: &ModelData,
) -> Result<Vec<Expression>, LoadCause> {
    entries.map(|(name, json)| expression(name, json, model).map_err(|cause| cause.at(name))).collect()
}

fn expression(name: &str, json: &Value, model: &ModelData) -> Result<Expression, LoadCause> {
    let mut morphs = Vec::new();
    for bind in json["morphTargetBinds"].items() {
        let Some(node) = bind["node"].index_in("nodes", model.nodes.len())? else { continue };
        // Optimisers strip unused targets and leave their binds behind.
        let place = bind["index"].index().and_then(|target| model.nodes[node].weights.clone().nth(target));
        morphs.extend(place.map(|place| (place, bind["weight"].number(1.0))));
    }
    let mut materials = Vec::new();
    let mut aim = |bind: &Value, property: MaterialProperty, target: [f32; 4]| {
        if let Some(material) = bind["material"].index_in("materials", model.materials.len())? {
            let mut change = target;
            change
                .iter_mut()
                .zip(model.materials[material].clone().property(property))
                .for_each(|(to, from)| *to -= *from);
            materials.push((material, property, Vec4::from(change)));
        }
        Ok::<(), LoadCause>(())
    };
    for bind in json["materialColorBinds"].items() {
        let property = match bind["type"].text() {
            "color" => MaterialProperty::BaseColor,
            "emissionColor" => MaterialProperty::Emissive,
            "shadeColor" => MaterialProperty::ShadeColor,
            "matcapColor" => MaterialProperty::MatcapColor,
            "rimColor" => MaterialProperty::RimColor,
            "outlineColor" => MaterialProperty::OutlineColor,
            _ => continue,
        };
        aim(bind, property, bind["targetValue"].numbers([1.0; 4]))?;
    }
    for bind in json["textureTransformBinds"].items() {
        for slot in Slot::ALL.into_iter().filter(|&slot| slot != Slot::Matcap) {
            aim(bind, MaterialProperty::UvOffset(slot), bind["offset"].numbers([0.0; 4]))?;
            aim(bind, MaterialProperty::UvScale(slot), bind["scale"].numbers([1.0; 4]))?;
        }
    }
    Ok(Expression {
        name: name.into(),
        binary: json["isBinary"].is_true(),
        morphs,
        materials,
        group: match name {
            "blink" | "blinkLeft" | "blinkRight" => Some(0),
            "lookUp" | "lookDown" | "lookLeft" | "lookRight" => Some(1),
            "aa" | "ih" | "ou" | "ee" | "oh" => Some(2),
            _ => None,
        },
        overrides: ["overrideBlink", "overrideLookAt", "overrideMouth"].map(|key| match json[key].text() {
            "block" => Override::Block,
            "blend" => Override::Blend,
            _ => Override::None,
        }),
    })
}
