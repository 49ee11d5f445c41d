//! Solves `VRMC_node_constraint`.

use glam::{Affine3A, Quat, Vec3};

use crate::{
    Transform,
    asset::{Constraint, ConstraintKind, ModelData},
};

pub(super) fn apply(model: &ModelData, locals: &mut [Transform]) {
    for constraint in &model.constraints {
        let rest = model.nodes[constraint.node].rest.rotation;
        locals[constraint.node].rotation = rest.slerp(wanted(model, constraint, locals), constraint.weight);
    }
}

fn wanted(model: &ModelData, constraint: &Constraint, locals: &[Transform]) -> Quat {
    let &Constraint { node, source, .. } = constraint;
    let (rest, source_rest) = (model.nodes[node].rest.rotation, model.nodes[source].rest.rotation);
    match constraint.kind {
        ConstraintKind::Rotation => rest * source_rest.inverse() * locals[source].rotation,
        ConstraintKind::Roll(axis) => {
            let turn = rest.inverse() * locals[source].rotation * source_rest.inverse() * rest;
            rest * Quat::from_rotation_arc(axis, (turn * axis).normalize_or(axis)).inverse() * turn
        }
        ConstraintKind::Aim(axis) => {
            let parent_from_model = model_from_node(model, locals, model.nodes[node].parent).inverse();
            let target =
                parent_from_model.transform_point3(model_from_node(model, locals, Some(source)).translation.into());
            let from: Vec3 = rest * axis;
            Quat::from_rotation_arc(from, (target - locals[node].translation).normalize_or(from)) * rest
        }
    }
}

fn model_from_node(model: &ModelData, locals: &[Transform], node: Option<usize>) -> Affine3A {
    let chain = std::iter::successors(node, |&node| model.nodes[node].parent);
    chain.fold(Affine3A::IDENTITY, |below, node| model.nodes[node].parent_from_node(&locals[node]) * below)
}
