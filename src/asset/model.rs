//! A loaded model, and what users can ask of it.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use glam::Affine3A;

use super::{
    Avatar, Clip, Constraint, Light, LoadCause, LoadError, Material, Mesh, NodeId, Primitive, Transform, UnknownName,
    files::Files,
    find_named, gltf,
    node::{FileCamera, Node, Skin},
    read_file,
};

/// A checked, unchanging model. Clones share their data, on the GPU too.
#[derive(Clone)]
pub struct Model(pub(crate) Arc<ModelData>);

/// Choices made while loading a model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LoadOptions {
    /// The folder that the model's buffers and images must lie under. By default buffers must lie
    /// under the model's folder, and images under that folder's parent.
    pub asset_root: Option<PathBuf>,
    /// A `KHR_materials_variants` variant, by name or index.
    pub variant: Option<String>,
    /// Saves memory in a program with one renderer. The first to draw the model takes its triangles and
    /// images, and keeps them for as long as the model lives. Any other gives
    /// [`RenderError::ModelTaken`](crate::RenderError::ModelTaken).
    pub one_renderer: bool,
}

/// One node of a [`Model`].
#[derive(Clone, Copy, Debug)]
pub struct NodeInfo<'a> {
    /// Its handle.
    pub id: NodeId,
    /// Its name; it may be empty.
    pub name: &'a str,
    /// The node that it hangs on.
    pub parent: Option<NodeId>,
    /// Its transform in the file.
    pub rest: Transform,
    /// The triangles of its own mesh.
    pub triangles: usize,
}

#[derive(Default)]
pub(crate) struct ModelData {
    pub id: u64,
    pub nodes: Vec<Node>,
    /// Every node, depth first.
    pub order: Vec<usize>,
    /// Made when the model is first posed.
    pub hierarchy: std::sync::OnceLock<super::Hierarchy>,
    pub meshes: Vec<Vec<Primitive>>,
    pub materials: Vec<Material>,
    pub skins: Vec<Skin>,
    pub rest_weights: Vec<f32>,
    pub clips: Vec<Clip>,
    pub cameras: Vec<FileCamera>,
    /// In the file's units.
    pub lights: Vec<Light>,
    /// Nodes, and the light on each.
    pub lit_nodes: Vec<(usize, usize)>,
    /// What brings the file's light units to ours.
    pub exposure: f32,
    /// In an order that lets one follow another.
    pub constraints: Vec<Constraint>,
    pub avatar: Option<Avatar>,
    /// Whether a clip or an expression changes a material.
    pub drives_materials: bool,
    pub one_renderer: bool,
    pub variants: Vec<String>,
    pub terms: Vec<(String, String)>,
    pub warnings: Vec<String>,
    pub sources: Vec<PathBuf>,
}

impl ModelData {
    pub fn new() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), ..Self::default() }
    }

    pub fn hierarchy(&self) -> &super::Hierarchy {
        self.hierarchy.get_or_init(|| super::Hierarchy::new(self))
    }

    pub fn primitives(&self, node: usize) -> &[Primitive] {
        self.nodes[node].mesh.map_or(&[], |mesh| &self.meshes[mesh])
    }

    /// The skin that moves one of a node's primitives, if any does.
    pub fn skin_of(&self, node: usize, part: &Primitive) -> Option<usize> {
        self.nodes[node].skin.filter(|_| !part.influences.is_empty())
    }

    /// Each node's place in the model, given each one's place in its parent.
    pub fn model_from_nodes(&self, local: impl Fn(usize) -> Transform) -> Vec<Affine3A> {
        let mut placed = vec![Affine3A::IDENTITY; self.nodes.len()];
        for &index in &self.order {
            let node = &self.nodes[index];
            placed[index] =
                node.parent.map_or(Affine3A::IDENTITY, |p| placed[p]) * node.parent_from_node(&local(index));
        }
        placed
    }

    pub fn rest_pose(&self) -> Vec<Affine3A> {
        self.model_from_nodes(|node| self.nodes[node].rest)
    }

    /// For each node, whether it or an ancestor has a name that `matches`.
    pub fn subtrees(&self, matches: impl Fn(&str) -> bool) -> Vec<bool> {
        let mut inside = vec![false; self.nodes.len()];
        for &index in &self.order {
            let node = &self.nodes[index];
            inside[index] = node.parent.is_some_and(|parent| inside[parent]) || matches(&node.name);
        }
        inside
    }
}

impl Model {
    /// Loads a `.gltf`, `.glb`, `.vrm` or `.vrma` file, whatever its name.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// [`load`](Self::load), with options.
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let load = || gltf::load(&read_file(path)?, &Files::beside(path, options.asset_root.as_deref())?, options);
        load().map(|data| Self(Arc::new(data))).map_err(|cause| cause.in_file(path))
    }

    /// Loads a self-contained file from memory, opening nothing. Errors call it `name`.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, LoadError> {
        let data = gltf::load(bytes, &Files::default(), &LoadOptions::default());
        data.map(|data| Self(Arc::new(data))).map_err(|cause| cause.in_file(name.as_ref()))
    }

    /// A model with one node for each name, mesh and material.
    ///
    /// ```
    /// use inkpass::{Color, Material, Mesh, Model, glam::Vec3};
    /// let mesh = Mesh { positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y], indices: vec![0, 1, 2], ..Mesh::default() };
    /// let model = Model::from_meshes([("sail", mesh, Material::from_color(Color::WHITE))])?;
    /// assert_eq!(model.triangles(), 1);
    /// # Ok::<(), inkpass::LoadError>(())
    /// ```
    pub fn from_meshes<'a>(parts: impl IntoIterator<Item = (&'a str, Mesh, Material)>) -> Result<Self, LoadError> {
        let mut data = ModelData::new();
        for (index, (name, mesh, material)) in parts.into_iter().enumerate() {
            let (mut primitive, surface) = mesh.into_parts(index);
            let dropped = primitive.finish(surface).map_err(|cause: LoadCause| cause.in_file(name.as_ref()))?;
            data.warnings.extend(non_finite_warning(name, dropped));
            data.nodes.push(Node { name: name.into(), mesh: Some(index), ..Node::default() });
            data.order.push(index);
            data.meshes.push(vec![primitive]);
            data.materials.push(material);
        }
        Ok(Self(Arc::new(data)))
    }

    /// The damaged textures and triangles that were left out.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// The files that it was read from.
    pub fn sources(&self) -> &[PathBuf] {
        &self.0.sources
    }

    /// The nodes of its scene, depth first.
    pub fn nodes(&self) -> impl Iterator<Item = NodeInfo<'_>> {
        self.0.order.iter().filter(|&&index| !self.0.nodes[index].off_stage).map(|&index| {
            let node = &self.0.nodes[index];
            NodeInfo {
                id: self.node_id(index),
                name: &node.name,
                parent: node.parent.map(|parent| self.node_id(parent)),
                rest: node.rest,
                triangles: self.0.primitives(index).iter().map(|primitive| primitive.element_count).sum(),
            }
        })
    }

    /// A node, by name or index.
    pub fn node(&self, name: &str) -> Result<NodeId, UnknownName> {
        find_named("node", name, self.0.nodes.iter().map(|node| node.name.as_str())).map(|index| self.node_id(index))
    }

    /// The triangles of all its nodes.
    pub fn triangles(&self) -> usize {
        self.nodes().map(|node| node.triangles).sum()
    }

    /// Its materials.
    pub fn materials(&self) -> &[Material] {
        &self.0.materials
    }

    /// Its animations.
    pub fn clips(&self) -> &[Clip] {
        &self.0.clips
    }

    /// An animation, by name or index.
    pub fn clip(&self, name: &str) -> Result<Clip, UnknownName> {
        find_named("animation", name, self.clips().iter().map(Clip::name)).map(|index| self.clips()[index].clone())
    }

    /// The names of its cameras; they may be empty.
    pub fn cameras(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.cameras.iter().map(|camera| camera.name.as_str())
    }

    /// The names of its material variants.
    pub fn variants(&self) -> &[String] {
        &self.0.variants
    }

    /// The names of an avatar's expressions.
    pub fn expressions(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.avatar.iter().flat_map(|avatar| &avatar.expressions).map(|expression| expression.name.as_str())
    }

    /// Its authors and licence terms, as the file's keys and values.
    pub fn terms(&self) -> &[(String, String)] {
        &self.0.terms
    }

    pub(crate) fn node_id(&self, index: usize) -> NodeId {
        NodeId { model: self.0.id, index }
    }
}

pub(super) fn non_finite_warning(mesh: &str, dropped: usize) -> Option<String> {
    (dropped > 0).then(|| format!("{mesh}: left out {dropped} triangle(s) with a non-finite vertex"))
}

impl fmt::Debug for Model {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Model({} nodes)", self.0.nodes.len())
    }
}
