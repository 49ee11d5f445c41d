//! Where an instance's nodes are at a time, and which of them have moved.

use glam::Affine3A;

use super::{
    constraints, expressions,
    instance::{Change, Choices},
    next_stamp,
    playback::Values,
    springs::Springs,
};
use crate::{Transform, asset::ModelData};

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
    pub world_from_model: Affine3A,
    transform: Transform,
    time: f64,
    was_single: bool,
    springs: Springs,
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
        for &index in &model.order {
            let node = &model.nodes[index];
            if node.parent.map_or(root_moved, |parent| self.changed[parent] == self.stamp) {
                self.changed[index] = self.stamp;
            }
            let moved = self.changed[index] == self.stamp;
            if moved {
                let parent = node.parent.map_or(world_from_model, |parent| self.world[parent]);
                self.world[index] = parent * node.parent_from_node(&self.values.locals[index]);
            }
            if moved || chosen_anew {
                let allowed = node
                    .parent
                    .filter(|&parent| !model.nodes[parent].off_stage)
                    .is_none_or(|parent| self.shown[parent]);
                let shown =
                    allowed && !node.off_stage && !self.values.invisible[index] && !choices.hidden.contains(&index);
                if std::mem::replace(&mut self.shown[index], shown) != shown {
                    self.changed[index] = self.stamp;
                }
            }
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
