//! Carries a VRM Animation over to an avatar of any proportions and bone axes.

use std::{f32::consts::PI, sync::Arc};

use glam::{Affine3A, Quat, Vec3};

use super::Avatar;
use crate::asset::{Channel, Clip, ClipData, Interpolation, LoadCause, Model, ModelData, Property, Transform};

const KEYS_PER_SECOND: f32 = 60.0;
const LONGEST_SECONDS: u64 = 3600;

impl Model {
    /// The first clip of `motion`, a loaded `.vrma` file, fitted to this avatar.
    pub fn retarget(&self, motion: &Model) -> Result<Clip, LoadCause> {
        let avatar =
            self.0.avatar.as_ref().ok_or_else(|| LoadCause::invalid("only a VRM avatar can play a VRM Animation"))?;
        let (Some(actor), Some(clip)) = (&motion.0.avatar, motion.clips().first()) else {
            return Err(LoadCause::Format("it is not a VRM Animation".into()));
        };
        LoadCause::check_limit("seconds", clip.duration() as u64, LONGEST_SECONDS)?;
        let steps = (clip.duration() * KEYS_PER_SECOND).ceil().max(1.0);
        let times: Arc<[f32]> = (0..=steps as usize).map(|key| clip.duration() * key as f32 / steps).collect();

        let mut fitter = Fitter::new(&motion.0, actor, &self.0, avatar);
        times.iter().for_each(|&time| fitter.add_key(&locals_at(&motion.0, clip, time)));
        let channel = |(property, values): (Property, Vec<f32>)| Channel {
            property,
            interpolation: Interpolation::Linear,
            width: values.len() / times.len(),
            times: times.clone(),
            values,
        };
        let channels = fitter.tracks.into_iter().map(channel).collect();
        Ok(Clip(Arc::new(ClipData {
            model: self.0.id,
            name: clip.name().into(),
            duration_seconds: clip.duration(),
            channels,
        })))
    }
}

fn locals_at(model: &ModelData, clip: &Clip, time: f32) -> Vec<Transform> {
    let mut locals: Vec<Transform> = model.nodes.iter().map(|node| node.rest).collect();
    for channel in &clip.0.channels {
        channel.move_node(channel.span(time), &mut locals);
    }
    locals
}

fn rotation_of(placed: &Affine3A) -> Quat {
    placed.to_scale_rotation_translation().1.normalize()
}

/// Gives each bone the same turn from its T-pose, in model space, as the actor's bone has.
/// That also folds in the bones which the avatar lacks.
struct Fitter<'a> {
    source: &'a ModelData,
    target: &'a ModelData,
    source_rest: Vec<Affine3A>,
    target_rest: Vec<Affine3A>,
    /// For each of the avatar's nodes, the actor's node for the same bone.
    partner: Vec<Option<usize>>,
    hips: Option<usize>,
    /// The actor's nodes that carry expression weights, with the avatar's expressions.
    faces: Vec<(usize, usize)>,
    facing: Quat,
    tracks: Vec<(Property, Vec<f32>)>,
}

impl<'a> Fitter<'a> {
    fn new(source: &'a ModelData, actor: &Avatar, target: &'a ModelData, avatar: &Avatar) -> Self {
        let mut partner = vec![None; target.nodes.len()];
        avatar.bones.iter().for_each(|(name, &node)| partner[node] = actor.bones.get(name).copied());
        let face =
            |(name, node): &(String, usize)| Some((*node, avatar.expressions.iter().position(|e| e.name == *name)?));
        Self {
            source,
            target,
            source_rest: source.rest_pose(),
            target_rest: target.rest_pose(),
            partner,
            hips: avatar.bones.get("hips").copied(),
            faces: actor.expression_nodes.iter().filter_map(face).collect(),
            facing: Quat::from_rotation_y(if avatar.faces_back == actor.faces_back { 0.0 } else { PI }),
            tracks: Vec::new(),
        }
    }

    fn add_key(&mut self, source_locals: &[Transform]) {
        let posed = self.source.model_from_nodes(|node| source_locals[node]);
        let mut key: Vec<(Property, Vec<f32>)> = Vec::new();
        let mut turns = vec![Quat::IDENTITY; self.target.nodes.len()];
        for &node in &self.target.order {
            let parent = self.target.nodes[node].parent;
            let inherited = parent.map_or(Quat::IDENTITY, |parent| turns[parent]);
            turns[node] = inherited;
            let Some(partner) = self.partner[node] else { continue };
            let turn = rotation_of(&posed[partner]) * rotation_of(&self.source_rest[partner]).inverse();
            turns[node] = self.facing * turn * self.facing.inverse();
            let parent_rest = parent.map_or(Affine3A::IDENTITY, |parent| self.target_rest[parent]);
            let local =
                (inherited * rotation_of(&parent_rest)).inverse() * turns[node] * rotation_of(&self.target_rest[node]);
            key.push((Property::Rotation(node), local.normalize().to_array().into()));
            if Some(node) == self.hips {
                let (from, to) = (self.source_rest[partner].translation, self.target_rest[node].translation);
                let stature = Some(to.y / from.y).filter(|ratio| ratio.is_normal()).unwrap_or(1.0);
                let place = Vec3::from(to + self.facing * (posed[partner].translation - from) * stature);
                key.push((
                    Property::Translation(node),
                    parent_rest.inverse().transform_point3(place).to_array().into(),
                ));
            }
        }
        key.extend(
            self.faces
                .iter()
                .map(|&(node, face)| (Property::Expression(face), vec![source_locals[node].translation.x])),
        );
        if self.tracks.is_empty() {
            self.tracks = key;
        } else {
            self.tracks.iter_mut().zip(key).for_each(|((_, track), (_, value))| track.extend(value));
        }
    }
}
