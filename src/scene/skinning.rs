//! What a pose does to meshes, as far as the CPU needs to know: joint matrices, bounds and extents.

use glam::{Affine3A, Vec3};

use super::Pose;
use crate::{
    Bounds,
    asset::{ModelData, Primitive},
};

impl Pose {
    /// Every visible primitive, with its node.
    pub fn shown_parts<'a>(&'a self, model: &'a ModelData) -> impl Iterator<Item = (usize, &'a Primitive)> {
        (0..model.nodes.len())
            .filter(|&node| self.shown[node])
            .flat_map(|node| model.primitives(node).iter().map(move |part| (node, part)))
    }

    pub fn morph_weights(&self, model: &ModelData, node: usize) -> &[f32] {
        &self.values.weights[model.nodes[node].weights.clone()]
    }

    /// Places a primitive's vertices once they are morphed and skinned. Skinned vertices are kept
    /// relative to their first joint, so that they keep their precision far from the origin.
    pub fn world_from_vertices(&self, model: &ModelData, node: usize, part: &Primitive) -> Affine3A {
        match model.skin_of(node, part) {
            Some(skin) => Affine3A::from_translation(self.world[model.skins[skin].joints[0]].translation.into()),
            None => self.world[node],
        }
    }

    pub fn joint_matrix(&self, model: &ModelData, skin: usize, joint: usize) -> Affine3A {
        let skin = &model.skins[skin];
        let mut placed = self.world[skin.joints[joint]];
        placed.translation -= self.world[skin.joints[0]].translation;
        placed * skin.joint_from_mesh[joint]
    }

    /// A box that holds a primitive's morphed and skinned vertices, before `world_from_vertices`.
    pub fn deformed_bounds(&self, model: &ModelData, node: usize, part: &Primitive) -> Bounds {
        let reach = part
            .morphs
            .iter()
            .zip(self.morph_weights(model, node))
            .map(|(morph, weight)| morph.reach * weight.abs())
            .sum();
        let Some(skin) = model.skin_of(node, part) else { return part.bounds.padded(reach) };
        // A skinned vertex is a weighted mean of points that each lie in one of these boxes.
        let boxes = part
            .joint_bounds
            .iter()
            .map(|(joint, bounds)| bounds.padded(reach).transformed(&self.joint_matrix(model, skin, *joint)));
        boxes.fold(Bounds::EMPTY, Bounds::union)
    }

    pub fn bounds(&self, model: &ModelData, node: usize, part: &Primitive) -> Bounds {
        self.deformed_bounds(model, node, part).transformed(&self.world_from_vertices(model, node, part))
    }

    /// Where one vertex is in the world.
    pub fn vertex(&self, model: &ModelData, node: usize, part: &Primitive, vertex: usize) -> Vec3 {
        let morphs = part.morphs.iter().zip(self.morph_weights(model, node));
        let offsets = morphs.filter_map(|(morph, &weight)| Some(morph.positions.get(vertex)? * weight));
        let mut position = part.positions[vertex] + offsets.sum::<Vec3>();
        if let Some(skin) = model.skin_of(node, part) {
            let pulls = part.influences.iter().flat_map(|set| set[vertex].joints.into_iter().zip(set[vertex].weights));
            let pulled = |(joint, weight): (u16, f32)| {
                self.joint_matrix(model, skin, joint.into()).transform_point3(position) * weight
            };
            position = pulls.filter(|&(_, weight)| weight > 0.0).map(pulled).sum();
        }
        self.world_from_vertices(model, node, part).transform_point3(position)
    }
}
