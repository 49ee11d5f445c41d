//! `VRMC_springBone`.

use std::{collections::HashMap, sync::Arc};

use glam::Vec3;
use serde_json::Value;

use crate::asset::{
    LoadCause, ModelData,
    gltf::json::{Json, item},
};

/// A bone that swings.
pub(crate) struct SpringJoint {
    pub node: usize,
    /// The bone's far end, in the node's own space.
    pub tail: Vec3,
    /// The node whose movement it does not feel.
    pub center: Option<usize>,
    pub radius: f32,
    pub stiffness: f32,
    pub drag: f32,
    pub gravity: Vec3,
    pub colliders: Arc<[Collider]>,
}

/// A capsule in a node's space; a sphere has both ends together.
#[derive(Clone, Copy)]
pub(crate) struct Collider {
    pub node: usize,
    pub ends: [Vec3; 2],
    pub radius: f32,
}

/// Colliders that one spring may have; real avatars have tens.
const COLLIDERS: usize = 1024;

pub(super) fn load(json: &Value, model: &ModelData) -> Result<Vec<SpringJoint>, LoadCause> {
    let node = |index: &Value| index.index_in("nodes", model.nodes.len());
    let rest = model.rest_pose();
    let mut by_node = HashMap::new();
    for spring in json["springs"].items() {
        let mut colliders = Vec::new();
        for group in spring["colliderGroups"].items().iter().filter_map(Json::index) {
            for collider in item("colliderGroups", json["colliderGroups"].items(), group)?["colliders"]
                .items()
                .iter()
                .filter_map(Json::index)
            {
                let collider = item("colliders", json["colliders"].items(), collider)?;
                let shape = collider["shape"].get("capsule").unwrap_or(&collider["shape"]["sphere"]);
                let offset = shape["offset"].numbers([0.0; 3]);
                let ends = [offset.into(), shape["tail"].numbers(offset).into()];
                colliders.extend(node(&collider["node"])?.map(|node| Collider {
                    node,
                    ends,
                    radius: shape["radius"].number(0.0),
                }));
                LoadCause::check_limit("colliders on a spring", colliders.len() as u64, COLLIDERS as u64)?;
            }
        }
        let colliders: Arc<[Collider]> = colliders.into();
        for pair in spring["joints"].items().windows(2) {
            let (joint, Some(head)) = (&pair[0], node(&pair[0]["node"])?) else { continue };
            // A 0.x chain ends in a point rather than a node.
            let end = node(&pair[1]["node"])?
                .map_or(pair[1]["point"].numbers([0.0; 3]).into(), |tail| rest[tail].translation.into());
            let swinging = SpringJoint {
                node: head,
                tail: rest[head].inverse().transform_point3(end),
                center: node(&spring["center"])?,
                radius: joint["hitRadius"].number(0.0),
                stiffness: joint["stiffness"].number(1.0),
                drag: joint["dragForce"].number(0.5).clamp(0.0, 1.0),
                gravity: Vec3::from(joint["gravityDir"].numbers([0.0, -1.0, 0.0])) * joint["gravityPower"].number(0.0),
                colliders: colliders.clone(),
            };
            if swinging.tail.length_squared().is_normal() {
                by_node.insert(head, swinging);
            }
        }
    }
    Ok(model.order.iter().filter_map(|node| by_node.remove(node)).collect())
}
