//! `VRMC_node_constraint`.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use crate::asset::{
    LoadCause, ModelData,
    gltf::{
        Document,
        json::{Json, within},
    },
};

#[derive(Clone, Copy)]
pub(crate) struct Constraint {
    pub node: usize,
    pub source: usize,
    pub weight: f32,
    pub kind: ConstraintKind,
}

#[derive(Clone, Copy)]
pub(crate) enum ConstraintKind {
    /// Copies the source's turn from rest.
    Rotation,
    /// Copies the part of that turn which is about an axis.
    Roll(Vec3),
    /// Points an axis at the source.
    Aim(Vec3),
}

/// The constraints, each after the one that moves its source.
pub(super) fn load(document: &Document, model: &ModelData) -> Result<Vec<Constraint>, LoadCause> {
    let mut by_node = BTreeMap::new();
    for node in 0..document.nodes.len() {
        for (name, json) in super::members(&document.node_extension(node, "VRMC_node_constraint")["constraint"]) {
            let kind = match name.as_str() {
                "rotation" => ConstraintKind::Rotation,
                "roll" => ConstraintKind::Roll(axis(json["rollAxis"].text())),
                "aim" => ConstraintKind::Aim(axis(json["aimAxis"].text())),
                _ => continue,
            };
            if let Some(source) = json["source"].index_in("nodes", model.nodes.len()).map_err(within("nodes", node))? {
                by_node.insert(
                    node,
                    Constraint { node, source, weight: json["weight"].number(1.0).clamp(0.0, 1.0), kind },
                );
            }
        }
    }
    let (mut ordered, mut queued) = (Vec::new(), BTreeSet::new());
    for node in model.order.iter().filter(|node| by_node.contains_key(node)) {
        let chain = std::iter::successors(by_node.get(node), |constraint| by_node.get(&constraint.source));
        let chain: Vec<&Constraint> = chain.take_while(|constraint| queued.insert(constraint.node)).collect();
        ordered.extend(chain.into_iter().rev());
    }
    Ok(ordered)
}

fn axis(name: &str) -> Vec3 {
    let sign = if name.starts_with("Negative") { -1.0 } else { 1.0 };
    sign * match name.chars().last() {
        Some('Y') => Vec3::Y,
        Some('Z') => Vec3::Z,
        _ => Vec3::X,
    }
}
