//! One placed model, and the choices that pose it.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Quat, Vec3};
use wildmatch::WildMatch;

use super::{InstanceId, Pose, SceneError, playback::Playback};
use crate::{Bounds, Clip, Dissolve, Flash, Model, NodeId, Transform, UnknownName, asset::find_named};

/// How far `relax` lowers each upper arm from the T-pose.
const RELAXED_ARM_DEGREES: f32 = 68.0;

/// A model placed in a [`Scene`](crate::Scene).
pub struct Instance {
    /// Its place in the scene.
    pub transform: Transform,
    /// Blends it towards a flat colour.
    pub flash: Option<Flash>,
    /// Eats it away; the ink follows the edge.
    pub dissolve: Option<Dissolve>,
    pub(crate) pose: Box<Pose>,
    id: InstanceId,
    model: Model,
    choices: Box<Choices>,
    /// Of `choices`, since the pose was made.
    change: Change,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    None,
    /// Expressions alone, which springs do not feel.
    Face,
    Body,
}

/// What a pose depends on, besides the time and the instance's transform.
#[derive(Default)]
pub(super) struct Choices {
    pub playback: Playback,
    pub hidden: BTreeSet<usize>,
    /// Transforms that take the place of the rest pose, where no clip drives them.
    pub resting: BTreeMap<usize, Transform>,
    /// Transforms that win over clips.
    pub pinned: BTreeMap<usize, Transform>,
    pub expressions: BTreeMap<usize, f32>,
    pub in_place: bool,
}

impl Instance {
    pub(super) fn new(id: InstanceId, model: &Model) -> Self {
        Self {
            transform: Transform::IDENTITY,
            flash: None,
            dissolve: None,
            pose: Box::default(),
            id,
            model: model.clone(),
            choices: Box::default(),
            change: Change::Body,
        }
    }

    /// Its handle.
    pub fn id(&self) -> InstanceId {
        self.id
    }

    /// The model that it shows.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Loops a clip, which starts at scene time 0.
    pub fn play(&mut self, clip: &Clip) -> Result<(), SceneError> {
        self.cross_fade(clip, 0.0, 0.0)
    }

    /// [`play`](Self::play), by the clip's name or index.
    pub fn play_named(&mut self, name: &str) -> Result<(), SceneError> {
        self.play(&self.model.clip(name)?)
    }

    /// Starts a looping clip at the scene time `start`, fading from the one before over `seconds`.
    pub fn cross_fade(&mut self, clip: &Clip, start: f64, seconds: f32) -> Result<(), SceneError> {
        if clip.0.model != self.model.0.id {
            return Err(SceneError::OtherModel("clip"));
        }
        self.choose().playback.start(clip, start, seconds);
        Ok(())
    }

    /// Sets how fast the newest clip plays; 1 is as authored.
    pub fn set_speed(&mut self, speed: f32) {
        self.choose().playback.set_speed(speed);
    }

    /// Returns to the rest pose.
    pub fn stop(&mut self) {
        self.choose().playback = Playback::default();
    }

    /// The newest clip that is playing.
    pub fn clip(&self) -> Option<&Clip> {
        self.choices.playback.clip()
    }

    /// Takes a clip's horizontal travel out, so that a walk stays on the spot.
    pub fn set_in_place(&mut self, in_place: bool) {
        self.choose().in_place = in_place;
    }

    /// Places a node in its parent, whatever clips say; `None` lets it go again.
    pub fn set_node_transform(&mut self, node: NodeId, transform: Option<Transform>) -> Result<(), SceneError> {
        let index = self.index_of(node)?;
        match transform {
            Some(transform) => self.choose().pinned.insert(index, transform),
            None => self.choose().pinned.remove(&index),
        };
        Ok(())
    }

    /// Shows or hides a node with its children.
    pub fn set_visible(&mut self, node: NodeId, visible: bool) -> Result<(), SceneError> {
        let index = self.index_of(node)?;
        let hidden = &mut self.choose().hidden;
        _ = if visible { hidden.remove(&index) } else { hidden.insert(index) };
        Ok(())
    }

    /// Whether a node has been hidden itself, rather than through an ancestor.
    pub fn is_hidden(&self, node: NodeId) -> bool {
        self.index_of(node).is_ok_and(|index| self.choices.hidden.contains(&index))
    }

    /// Hides the nodes whose names match a glob with `*` and `?`, and their children.
    pub fn hide(&mut self, glob: &str) -> Result<(), UnknownName> {
        let (pattern, model) = (WildMatch::new(glob), self.model.clone());
        let found: Vec<usize> =
            model.nodes().filter(|node| pattern.matches(node.name)).map(|node| node.id.index).collect();
        if found.is_empty() {
            let drawn = model.nodes().filter(|node| node.triangles > 0 && !node.name.is_empty());
            return Err(UnknownName {
                kind: "node",
                name: glob.into(),
                known: drawn.map(|node| node.name.into()).collect(),
            });
        }
        self.choose().hidden.extend(found);
        Ok(())
    }

    /// Sets an avatar's expression, such as `happy`, to a weight from 0 to 1.
    pub fn set_expression(&mut self, name: &str, weight: f32) -> Result<(), UnknownName> {
        let index = find_named("expression", name, self.model.expressions())?;
        if self.choices.expressions.get(&index) != Some(&weight) {
            self.choices.expressions.insert(index, weight);
            self.change = self.change.max(Change::Face);
        }
        Ok(())
    }

    /// The expressions that have been set, with their weights.
    pub fn expressions(&self) -> impl Iterator<Item = (&str, f32)> {
        self.model
            .expressions()
            .enumerate()
            .filter_map(|(index, name)| Some((name, *self.choices.expressions.get(&index)?)))
    }

    /// Lowers an avatar's arms from the T-pose, or raises them again.
    pub fn set_relaxed(&mut self, relaxed: bool) -> Result<(), SceneError> {
        let model = self.model.0.clone();
        let avatar = model.avatar.as_ref().ok_or(SceneError::NotAnAvatar)?;
        let (placed, resting) = (model.rest_pose(), &mut self.choose().resting);
        resting.clear();
        for side in ["left", "right"].into_iter().filter(|_| relaxed) {
            let bones = ["UpperArm", "LowerArm"].map(|bone| avatar.bones.get(&format!("{side}{bone}")));
            let [Some(&upper), Some(&lower)] = bones else { continue };
            let reach = Vec3::from(placed[lower].translation - placed[upper].translation).normalize_or(Vec3::X);
            let (sin, cos) = RELAXED_ARM_DEGREES.to_radians().sin_cos();
            let turn = Quat::from_rotation_arc(reach, Vec3::new(cos * reach.x.signum(), -sin, 0.0));
            let (own, rest) = (placed[upper].to_scale_rotation_translation().1, model.nodes[upper].rest);
            resting.insert(
                upper,
                Transform { rotation: (rest.rotation * own.inverse() * turn * own).normalize(), ..rest },
            );
        }
        Ok(())
    }

    /// Whether the arms have been lowered.
    pub fn is_relaxed(&self) -> bool {
        !self.choices.resting.is_empty()
    }

    /// Where a node is in the scene at a time.
    pub fn world_from_node(&mut self, node: NodeId, time: f64) -> Result<Affine3A, SceneError> {
        let index = self.index_of(node)?;
        self.pose_at(time);
        Ok(self.pose.world[index])
    }

    /// A box around the model's meshes in their rest pose, in the model's own space.
    pub(crate) fn rest_bounds(&self) -> Bounds {
        let mut rest = Pose::default();
        rest.update(&self.model.0, &Choices::default(), Change::Body, Transform::IDENTITY, 0.0);
        rest.shown_parts(&self.model.0)
            .map(|(node, part)| rest.bounds(&self.model.0, node, part))
            .fold(Bounds::EMPTY, Bounds::union)
    }

    pub(super) fn period(&self) -> f64 {
        self.choices.playback.period()
    }

    pub(super) fn pose_at(&mut self, time: f64) {
        let change = std::mem::replace(&mut self.change, Change::None);
        self.pose.update(&self.model.0, &self.choices, change, self.transform, time);
    }

    pub(crate) fn index_of(&self, node: NodeId) -> Result<usize, SceneError> {
        if node.model == self.model.0.id { Ok(node.index) } else { Err(SceneError::OtherModel("node")) }
    }

    fn choose(&mut self) -> &mut Choices {
        self.change = Change::Body;
        &mut self.choices
    }
}
