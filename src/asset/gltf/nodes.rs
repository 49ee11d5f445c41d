//! The hierarchy, with its skins, cameras and GPU instances.

use glam::{Affine3A, Mat4, Vec3, Vec4};
use gltf::json;
use serde_json::Value;

use super::{
    buffers::Buffers,
    document::Document,
    json::{Json, checked, item, within},
};
use crate::asset::{
    Lens, LoadCause, ModelData, Transform,
    clip::unit_quaternion,
    limits,
    node::{FileCamera, Node, Skin},
};

pub(super) fn load(document: &Document, buffers: &Buffers<'_>, model: &mut ModelData) -> Result<(), LoadCause> {
    for (index, skin) in document.skins.iter().enumerate() {
        model.skins.push(read_skin(skin, buffers).map_err(within("skins", index))?);
    }
    for index in 0..document.nodes.len() {
        let node = read_node(document, buffers, index, model).map_err(within("nodes", index))?;
        model.nodes.push(node);
    }
    for index in 0..document.nodes.len() {
        adopt_children(document, index, &mut model.nodes).map_err(within("nodes", index))?;
        add_gpu_instances(buffers, index, &mut model.nodes).map_err(within("nodes", index))?;
    }
    model.order = depth_first(&model.nodes)?;
    choose_scene(document, model)?;
    let placed: usize = (0..model.nodes.len()).map(|node| model.primitives(node).len()).sum();
    LoadCause::check_limit("placed primitives", placed as u64, limits::NODES)?;
    read_cameras(document, model)
}

fn read_skin(skin: &json::Skin, buffers: &Buffers<'_>) -> Result<Skin, LoadCause> {
    let node_count = buffers.document.nodes.len();
    let joints: Vec<usize> =
        skin.joints.iter().map(|j| checked("nodes", j.value(), node_count)).collect::<Result<_, _>>()?;
    let mut joint_from_mesh = vec![Affine3A::IDENTITY; joints.len()];
    if let Some(accessor) = skin.inverse_bind_matrices {
        let (values, width) = buffers.floats(accessor.value())?;
        if width != 16 || values.len() < 16 * joints.len() {
            return Err(LoadCause::invalid(format!("inverseBindMatrices must hold {} MAT4 values", joints.len())));
        }
        for (matrix, columns) in joint_from_mesh.iter_mut().zip(values.as_chunks().0) {
            *matrix = Affine3A::from_mat4(Mat4::from_cols_array(columns));
        }
    }
    Ok(Skin { joints, joint_from_mesh })
}

fn read_node(
    document: &Document,
    buffers: &Buffers<'_>,
    index: usize,
    model: &mut ModelData,
) -> Result<Node, LoadCause> {
    let json = &document.nodes[index];
    let mut node = Node {
        name: json.name.clone().unwrap_or_default(),
        rest: Transform {
            translation: json.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: unit_quaternion(json.rotation.map_or(Vec4::W, |rotation| rotation.0.into())),
            scale: json.scale.map_or(Vec3::ONE, Vec3::from),
        },
        mesh: json.mesh.map(|mesh| checked("meshes", mesh.value(), model.meshes.len())).transpose()?,
        skin: json.skin.map(|skin| checked("skins", skin.value(), model.skins.len())).transpose()?,
        invisible: document.node_extension(index, "KHR_node_visibility")["visible"] == false,
        ..Node::default()
    };
    if let Some(matrix) =
        json.matrix.map(|m| Affine3A::from_mat4(Mat4::from_cols_array(&m))).filter(|m| *m != Affine3A::IDENTITY)
    {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        node.rest = Transform { translation, rotation: rotation.normalize(), scale };
        if !node.rest.affine().matrix3.abs_diff_eq(matrix.matrix3, 1e-6 * scale.abs().max_element()) {
            (node.rest, node.shear) = (Transform::at(translation), Some(Box::new(matrix.matrix3)));
        }
    }
    let Some(mesh) = node.mesh else { return Ok(node) };

    let primitives = &model.meshes[mesh];
    let targets = primitives.iter().map(|primitive| primitive.morphs.len()).max().unwrap_or(0);
    buffers.spend(targets, 4)?;
    let weights = json.weights.as_ref().unwrap_or(&document.meshes[mesh].weights);
    node.weights = model.rest_weights.len()..model.rest_weights.len() + targets;
    model.rest_weights.extend((0..targets).map(|target| weights.get(target).copied().unwrap_or(0.0)));

    let highest_joint = primitives.iter().filter_map(|p| p.joint_bounds.last()).map(|&(joint, _)| joint).max();
    match (node.skin, highest_joint) {
        (Some(skin), Some(joint)) => drop(checked("its skin's joints", joint, model.skins[skin].joints.len())?),
        _ => node.skin = None,
    }
    Ok(node)
}

fn adopt_children(document: &Document, parent: usize, nodes: &mut [Node]) -> Result<(), LoadCause> {
    for child in document.nodes[parent].children.iter().flatten() {
        let child = checked("nodes", child.value(), document.nodes.len())?;
        if let Some(other) = nodes[child].parent.replace(parent).filter(|&other| other != parent) {
            return Err(LoadCause::invalid(format!("its child nodes[{child}] already has the parent nodes[{other}]")));
        }
    }
    Ok(())
}

/// Hands a node's mesh to one new child for each `EXT_mesh_gpu_instancing` instance.
fn add_gpu_instances(buffers: &Buffers<'_>, index: usize, nodes: &mut Vec<Node>) -> Result<(), LoadCause> {
    let attributes = &buffers.document.node_extension(index, "EXT_mesh_gpu_instancing")["attributes"];
    if attributes.is_null() {
        return Ok(());
    }
    let read =
        |name: &str| attributes[name].index().map_or(Ok(Vec::new()), |at| buffers.floats(at).map(|(values, _)| values));
    let (translations, rotations, scales) = (read("TRANSLATION")?, read("ROTATION")?, read("SCALE")?);
    let (translations, rotations, scales) = (translations.as_chunks().0, rotations.as_chunks().0, scales.as_chunks().0);
    let count = translations.len().max(rotations.len()).max(scales.len());
    LoadCause::check_limit("nodes and instances", (nodes.len() + count) as u64, limits::NODES)?;
    if count == 0 {
        return Ok(());
    }
    let holder = &mut nodes[index];
    let copy = Node {
        parent: Some(index),
        mesh: holder.mesh.take(),
        skin: holder.skin,
        weights: holder.weights.clone(),
        ..Node::default()
    };
    nodes.extend((0..count).map(|i| Node {
        rest: Transform {
            translation: translations.get(i).map_or(Vec3::ZERO, |&t| Vec3::from_array(t)),
            rotation: unit_quaternion(rotations.get(i).map_or(Vec4::W, |&r| Vec4::from_array(r))),
            scale: scales.get(i).map_or(Vec3::ONE, |&s| Vec3::from_array(s)),
        },
        ..copy.clone()
    }));
    Ok(())
}

fn depth_first(nodes: &[Node]) -> Result<Vec<usize>, LoadCause> {
    // Children are threaded through two arrays; the slot after the last node holds the roots.
    let mut first_child = vec![None; nodes.len() + 1];
    let mut next_sibling = vec![None; nodes.len()];
    for (index, node) in nodes.iter().enumerate().rev() {
        next_sibling[index] = first_child[node.parent.unwrap_or(nodes.len())].replace(index);
    }
    let mut order = Vec::with_capacity(nodes.len());
    let mut reached = vec![false; nodes.len()];
    let mut pending = Vec::from_iter(first_child[nodes.len()]);
    while let Some(index) = pending.pop() {
        order.push(index);
        reached[index] = true;
        pending.extend(next_sibling[index].into_iter().chain(first_child[index]));
    }
    match reached.iter().position(|reached| !reached) {
        Some(index) => Err(within("nodes", index)(LoadCause::invalid("its ancestors form a cycle"))),
        None => Ok(order),
    }
}

/// Marks the nodes outside the default scene. A file with no scenes shows everything.
fn choose_scene(document: &Document, model: &mut ModelData) -> Result<(), LoadCause> {
    if document.scenes.is_empty() {
        return Ok(());
    }
    let scene = document.scene.index().unwrap_or(0);
    let mut shown = vec![false; model.nodes.len()];
    for root in item("scenes", &document.scenes, scene)?["nodes"].items() {
        if let Some(root) = root.index_in("nodes", document.nodes.len()).map_err(within("scenes", scene))? {
            shown[root] = true;
        }
    }
    for &index in &model.order {
        shown[index] |= model.nodes[index].parent.is_some_and(|parent| shown[parent]);
        model.nodes[index].off_stage = !shown[index];
    }
    Ok(())
}

fn read_cameras(document: &Document, model: &mut ModelData) -> Result<(), LoadCause> {
    let camera = |json: &Value| FileCamera { name: json["name"].text().into(), node: None, lens: lens(json) };
    model.cameras = document.cameras.iter().map(camera).collect();
    for (index, node) in document.nodes.iter().enumerate() {
        let Some(camera) = node.camera else { continue };
        let camera = checked("cameras", camera.value(), model.cameras.len()).map_err(within("nodes", index))?;
        let camera = &mut model.cameras[camera];
        if camera.node.is_none_or(|other| model.nodes[other].off_stage) {
            camera.node = Some(index);
        }
        if camera.name.is_empty() {
            camera.name.clone_from(&model.nodes[index].name);
        }
    }
    Ok(())
}

fn lens(camera: &Value) -> Lens {
    let (flat, deep) = (&camera["orthographic"], &camera["perspective"]);
    if flat.is_object() && !deep.is_object() {
        let height = 2.0 * flat["ymag"].number(1.0).abs();
        return Lens::Orthographic { height, near: flat["znear"].number(0.0), far: flat["zfar"].number(1000.0) };
    }
    let near = Some(deep["znear"].number(0.0)).filter(|&near| near > 0.0).unwrap_or(0.01);
    let far = Some(deep["zfar"].number(0.0)).filter(|&far| far > near).unwrap_or(f32::INFINITY);
    Lens::Perspective { fov_degrees: deep["yfov"].number(0.8).to_degrees(), near, far }
}
