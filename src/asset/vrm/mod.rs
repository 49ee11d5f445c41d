//! VRM avatars and VRM Animation. Version 0.x is rewritten as 1.0's JSON, so one reader serves both.

mod constraints;
mod expressions;
mod legacy;
mod legacy_materials;
mod retarget;
mod springs;

use std::collections::BTreeMap;

use serde_json::Value;

pub(crate) use constraints::{Constraint, ConstraintKind};
pub(crate) use expressions::{Expression, Override};
pub(super) use legacy_materials::upgrade_materials;
pub(crate) use springs::{Collider, SpringJoint};

use super::{
    LoadCause, ModelData,
    gltf::{Document, json::Json},
};

pub(crate) struct Avatar {
    /// VRM 0.x faces -Z; everything else faces +Z.
    pub faces_back: bool,
    /// Nodes, by their VRM 1.0 bone names.
    pub bones: BTreeMap<String, usize>,
    pub expressions: Vec<Expression>,
    /// Parents before children.
    pub springs: Vec<SpringJoint>,
    /// In a `.vrma` file, the nodes whose X translation is an expression's weight.
    pub expression_nodes: Vec<(String, usize)>,
}

pub(super) fn load(document: &Document, model: &mut ModelData) -> Result<(), LoadCause> {
    model.constraints = constraints::load(document, model)?;
    let extensions = &document.extensions;
    let modern = [&extensions["VRMC_vrm"], &extensions["VRMC_vrm_animation"]].into_iter().find(|vrm| vrm.is_object());
    let upgraded;
    let (vrm, springs) = match modern {
        Some(vrm) => (vrm, &extensions["VRMC_springBone"]),
        None if extensions["VRM"].is_object() => {
            upgraded = legacy::upgrade(&extensions["VRM"], model);
            (&upgraded.0, &upgraded.1)
        }
        None => return Ok(()),
    };
    let read = || {
        Ok(Avatar {
            faces_back: modern.is_none(),
            bones: named_nodes(members(&vrm["humanoid"]["humanBones"]), model)?.into_iter().collect(),
            expressions: expressions::load(all_expressions(vrm), model)?,
            springs: springs::load(springs, model)?,
            expression_nodes: named_nodes(all_expressions(vrm), model)?,
        })
    };
    model.avatar = Some(read().map_err(|cause: LoadCause| cause.at("VRM"))?);
    model.terms = members(&vrm["meta"]).filter_map(term).collect();
    Ok(())
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn all_expressions(vrm: &Value) -> impl Iterator<Item = (&String, &Value)> {
    members(&vrm["expressions"]["preset"]).chain(members(&vrm["expressions"]["custom"]))
}

fn named_nodes<'a>(
    entries: impl Iterator<Item = (&'a String, &'a Value)>,
    model: &ModelData,
) -> Result<Vec<(String, usize)>, LoadCause> {
    let mut found = Vec::new();
    for (name, entry) in entries {
        let node = entry["node"].index_in("nodes", model.nodes.len()).map_err(|cause| cause.at(name))?;
        found.extend(node.map(|node| (name.clone(), node)));
    }
    Ok(found)
}

fn term((key, value): (&String, &Value)) -> Option<(String, String)> {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Bool(allowed) => allowed.to_string(),
        Value::Array(items) => items.iter().map(Json::text).collect::<Vec<_>>().join(", "),
        _ => return None,
    };
    (!text.is_empty()).then(|| (key.clone(), text))
}
