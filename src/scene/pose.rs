//! Where an instance's nodes are at a time, and which of them have moved.

use glam::Affine3A;
use rayon::prelude::*;

use super::{
    constraints, expressions,
    instance::{Change, Choices},
    next_stamp,
    playback::Values,
    springs::Springs,
};
use crate::{
    Transform,
    asset::{BRANCH_NODES, ModelData, Parent, Step},
};

#[derive(Default)]
pub(crate) struct Pose {
    pub values: Values,
    /// `world_from_node`, for each node.
    pub world: Vec<Affine3A>,
    pub shown: Vec<bool>,
    /// For each node, the stamp of its last change.
    pub changed: Vec<u64>,
    /// The stamp of the last change to anything.
    pub stamp: u64,
    /// Of the last change to a node with a mesh. A moving camera or light leaves it alone.
    pub meshes_stamp: u64,
    pub world_from_model: Affine3A,
    transform: Transform,
    time: f64,
    was_single: bool,
    springs: Springs,
}

/// What a node hands down to its children.
#[derive(Clone, Copy)]
struct Inherited<'a> {
    world: &'a Affine3A,
    moved: bool,
    shown: bool,
}

impl Pose {
    pub(super) fn update(
        &mut self,
        model: &ModelData,
        choices: &Choices,
        change: Change,
        transform: Transform,
        time: f64,
    ) {
        let chosen_anew = change != Change::None;
        let playing = choices.playback.clip().is_some();
        let advanced = playing && time != self.time;
        if !(chosen_anew || advanced || transform != self.transform) {
            return;
        }
        self.stamp = next_stamp();
        self.changed.resize(model.nodes.len(), 0);

        // A lone clip rewrites the same values every frame, so the rest can stay as they are.
        let single = choices.playback.is_single(time);
        let simple = single && self.was_single && model.avatar.is_none() && model.constraints.is_empty();
        if chosen_anew || (advanced && !simple) {
            let before = std::mem::replace(&mut self.values, solve(model, choices, time));
            if playing && let Some(avatar) = model.avatar.as_ref().filter(|avatar| !avatar.springs.is_empty()) {
                if change == Change::Body {
                    self.springs = Springs::default();
                }
                self.springs.swing(model, avatar, &mut self.values.locals, time, |at| solve(model, choices, at).locals);
            }
            self.stamp_differences(model, &before);
        } else if advanced {
            choices.playback.apply(model, &mut self.values, time, |node| self.changed[node] = self.stamp);
            choices.pinned.iter().for_each(|(&node, &pinned)| self.values.locals[node] = pinned);
        }

        let mut world_from_model = transform.affine();
        if choices.in_place {
            world_from_model *= Affine3A::from_translation(-choices.playback.travel(model, time));
        }
        self.place_nodes(model, choices, world_from_model, chosen_anew);
        (self.transform, self.time, self.was_single) = (transform, time, single);
    }

    fn stamp_differences(&mut self, model: &ModelData, before: &Values) {
        for (index, node) in model.nodes.iter().enumerate() {
            let same = before.locals.get(index) == Some(&self.values.locals[index])
                && before.invisible[index] == self.values.invisible[index]
                && before.weights[node.weights.clone()] == self.values.weights[node.weights.clone()];
            if !same {
                self.changed[index] = self.stamp;
            }
        }
    }

    fn place_nodes(&mut self, model: &ModelData, choices: &Choices, world_from_model: Affine3A, chosen_anew: bool) {
        let root_moved = std::mem::replace(&mut self.world_from_model, world_from_model) != world_from_model;
        self.world.resize(model.nodes.len(), Affine3A::IDENTITY);
        self.shown.resize(model.nodes.len(), false);
        let (values, stamp, hierarchy) = (&self.values, self.stamp, model.hierarchy());
        // Gives a node's place if that has changed.
        let place = |step: &Step, parent: Inherited<'_>, changed: &mut u64, shown: &mut bool| {
            let index = step.node as usize;
            let moved = parent.moved || *changed == stamp;
            if moved || chosen_anew {
                let was_shown = *shown;
                *shown = (parent.shown || !step.has_staged_parent)
                    && !(step.off_stage || values.invisible[index] || choices.hidden.contains(&index));
                if moved || *shown != was_shown {
                    *changed = stamp;
                }
            }
            moved.then(|| {
                let local = &values.locals[index];
                *parent.world * if step.has_shear { model.nodes[index].parent_from_node(local) } else { local.affine() }
            })
        };
        let mut trunk: Vec<(Affine3A, bool, bool)> = Vec::with_capacity(hierarchy.trunk.len());
        let root = (world_from_model, root_moved, true);
        for step in &hierarchy.trunk {
            let index = step.node as usize;
            let &(ref world, moved, shown) =
                if let Parent::Trunk(at) = step.parent { &trunk[at as usize] } else { &root };
            let placed =
                place(step, Inherited { world, moved, shown }, &mut self.changed[index], &mut self.shown[index]);
            self.world[index] = placed.unwrap_or(self.world[index]);
            trunk.push((self.world[index], self.changed[index] == stamp, self.shown[index]));
        }
        let all_are_due = chosen_anew || root_moved || trunk.iter().any(|&(_, moved, _)| moved);
        let mut meshes_changed =
            hierarchy.trunk.iter().zip(&trunk).any(|(step, &(_, moved, _))| moved && step.has_mesh);
        let places = self.world.chunks_mut(BRANCH_NODES).zip(self.shown.chunks_mut(BRANCH_NODES));
        let branches = hierarchy.branches.iter().zip(self.changed.chunks_mut(BRANCH_NODES)).zip(places);
        let due: Vec<_> = branches.filter(|((_, changed), _)| all_are_due || changed.contains(&stamp)).collect();
        let due = due.into_par_iter().with_min_len(2).map(|((steps, changed), (worlds, showing))| {
            let mut meshes_changed = false;
            for step in steps {
                let (world, moved, shown) = match step.parent {
                    Parent::None => (&root.0, root.1, root.2),
                    Parent::Trunk(at) => (&trunk[at as usize].0, trunk[at as usize].1, trunk[at as usize].2),
                    Parent::Branch(at) => (&worlds[at as usize], changed[at as usize] == stamp, showing[at as usize]),
                };
                let at = step.node as usize % BRANCH_NODES;
                if let Some(placed) = place(step, Inherited { world, moved, shown }, &mut changed[at], &mut showing[at])
                {
                    worlds[at] = placed;
                }
                meshes_changed |= step.has_mesh & (changed[at] == stamp);
            }
            meshes_changed
        });
        meshes_changed |= due.reduce(|| false, |a, b| a | b);
        if meshes_changed {
            self.meshes_stamp = stamp;
        }
    }
}

/// A model's values at a time, from scratch and without springs.
fn solve(model: &ModelData, choices: &Choices, time: f64) -> Values {
    let mut values = Values::at_rest(model);
    choices.resting.iter().for_each(|(&node, &resting)| values.locals[node] = resting);
    choices.playback.apply(model, &mut values, time, drop);
    choices.pinned.iter().for_each(|(&node, &pinned)| values.locals[node] = pinned);
    choices.expressions.iter().for_each(|(&expression, &weight)| values.expressions[expression] = weight);
    if let Some(avatar) = &model.avatar {
        expressions::apply(avatar, &mut values);
    }
    constraints::apply(model, &mut values.locals);
    values
}
