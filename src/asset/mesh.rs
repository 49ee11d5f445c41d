//! Geometry, and the repairs that make any of it safe to draw.

use std::sync::{Arc, Mutex};

use glam::{Vec2, Vec3, Vec4};

use super::LoadCause;
use crate::Bounds;

/// Triangles built in code, for [`Model::from_meshes`](crate::Model::from_meshes).
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// One for each vertex.
    pub positions: Vec<Vec3>,
    /// One for each vertex, or none for flat shading.
    pub normals: Vec<Vec3>,
    /// One for each vertex, or none.
    pub uvs: Vec<Vec2>,
    /// Linear RGBA; one for each vertex, or none.
    pub colors: Vec<Vec4>,
    /// Three for each triangle, anticlockwise from the front.
    pub indices: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Topology {
    Points = 1,
    Lines = 2,
    #[default]
    Triangles = 3,
}

impl Topology {
    pub fn corners(self) -> usize {
        self as usize
    }
}

/// Four of a vertex's joints, and their weights.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Influence {
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

/// A morph target's offsets. Each list is empty or has one entry a vertex.
#[derive(Default)]
pub(crate) struct Morph {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec<Vec2>>,
    pub colors: Vec<Vec4>,
    /// The longest position offset.
    pub reach: f32,
}

/// The share of a primitive that only a renderer reads.
#[derive(Default)]
pub(crate) struct Surface {
    pub indices: Vec<u32>,
    pub normals: Vec<Vec3>,
    /// The sets that the material reads; a set may be empty.
    pub uvs: Vec<Vec<Vec2>>,
    pub colors: Vec<Vec4>,
}

/// Indexed geometry of one material.
#[derive(Default)]
pub(crate) struct Primitive {
    pub topology: Topology,
    pub material: usize,
    pub positions: Vec<Vec3>,
    /// Sets of four; a vertex's weights add up to one over all of them.
    pub influences: Vec<Vec<Influence>>,
    pub morphs: Vec<Morph>,
    /// Triangles, lines or points.
    pub element_count: usize,
    /// For each vertex, whether an element has it.
    pub is_used: Vec<bool>,
    pub bounds: Bounds,
    /// For each joint in use, a box around the vertices that it moves.
    pub joint_bounds: Vec<(usize, Bounds)>,
    pub uv_sets: usize,
    pub has_normals: bool,
    pub has_colors: bool,
    pub has_vertex_alpha: bool,
    surface: Mutex<Option<Arc<Surface>>>,
}

impl Mesh {
    pub(super) fn into_parts(self, material: usize) -> (Primitive, Surface) {
        let Self { positions, normals, uvs, colors, indices } = self;
        let uvs = if uvs.is_empty() { Vec::new() } else { vec![uvs] };
        (Primitive::new(Topology::Triangles, material, positions), Surface { indices, normals, uvs, colors })
    }
}

impl Primitive {
    pub fn new(topology: Topology, material: usize, positions: Vec<Vec3>) -> Self {
        Self { topology, material, positions, ..Self::default() }
    }

    /// `None` once a renderer has taken it.
    pub fn surface(&self) -> Option<Arc<Surface>> {
        self.surface.lock().expect("no holder panics").clone()
    }

    pub fn take_surface(&self) -> Option<Arc<Surface>> {
        self.surface.lock().expect("no holder panics").take()
    }

    /// Checks and repairs the data. Gives the number of elements dropped for a non-finite vertex.
    pub fn finish(&mut self, mut surface: Surface) -> Result<usize, LoadCause> {
        let (count, corners) = (self.positions.len(), self.topology.corners());
        let lengths = [surface.normals.len(), surface.colors.len()].into_iter().chain(surface.uvs.iter().map(Vec::len));
        if let Some(length) = lengths.into_iter().find(|&length| length != 0 && length != count) {
            return Err(LoadCause::invalid(format!("an attribute has {length} values for {count} positions")));
        }
        check_indices(&surface.indices, count)?;
        let given = surface.indices.len() / corners;
        surface.indices.truncate(given * corners);

        self.drop_non_finite(&mut surface.indices);
        self.mend_normals(&mut surface);
        self.normalise_weights();
        for morph in &mut self.morphs {
            for offset in morph.positions.iter_mut().chain(&mut morph.normals).filter(|o| !o.is_finite()) {
                *offset = Vec3::ZERO;
            }
            morph.reach = morph.positions.iter().map(|offset| offset.length_squared()).fold(0.0, f32::max).sqrt();
        }
        self.measure(&surface.indices);
        (self.element_count, self.uv_sets) = (surface.indices.len() / corners, surface.uvs.len());
        (self.has_normals, self.has_colors) = (!surface.normals.is_empty(), !surface.colors.is_empty());
        self.has_vertex_alpha = surface.colors.iter().any(|color| color.w < 1.0);
        self.surface = Mutex::new(Some(Arc::new(surface)));
        Ok(given - self.element_count)
    }

    fn drop_non_finite(&self, indices: &mut Vec<u32>) {
        if !self.positions.iter().all(|position| position.is_finite()) {
            let whole = |element: &&[u32]| element.iter().all(|&i| self.positions[i as usize].is_finite());
            *indices = indices.chunks(self.topology.corners()).filter(whole).flatten().copied().collect();
        }
    }

    /// Replaces zero and non-finite normals by the mean of the faces around them.
    fn mend_normals(&self, Surface { indices, normals, .. }: &mut Surface) {
        let usable = |normal: &Vec3| normal.length_squared().is_normal();
        if normals.iter().all(usable) {
            return;
        }
        let mut sums = vec![Vec3::ZERO; normals.len()];
        if self.topology == Topology::Triangles {
            for triangle in indices.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|i| self.positions[i as usize]);
                triangle.iter().for_each(|&i| sums[i as usize] += (b - a).cross(c - a));
            }
        }
        for (normal, sum) in normals.iter_mut().zip(sums).filter(|(normal, _)| !usable(normal)) {
            *normal = sum.normalize_or(Vec3::Y);
        }
    }

    fn normalise_weights(&mut self) {
        if self.influences.is_empty() {
            return;
        }
        for vertex in 0..self.positions.len() {
            let positive = |weight: f32| if weight.is_finite() { weight.max(0.0) } else { 0.0 };
            let total: f32 = self.influences.iter().flat_map(|set| set[vertex].weights).map(positive).sum();
            for influence in self.influences.iter_mut().map(|set| &mut set[vertex]) {
                for (joint, weight) in influence.joints.iter_mut().zip(&mut influence.weights) {
                    *weight = if total.is_normal() { positive(*weight) / total } else { 0.0 };
                    // Exporters leave rubbish in unweighted joints.
                    *joint = if *weight > 0.0 { *joint } else { 0 };
                }
            }
            if !total.is_normal() {
                self.influences[0][vertex].weights[0] = 1.0;
            }
        }
    }

    /// Bounds of the vertices in use, whatever the file claims.
    fn measure(&mut self, indices: &[u32]) {
        self.is_used = vec![false; self.positions.len()];
        indices.iter().for_each(|&index| self.is_used[index as usize] = true);
        self.bounds = Bounds::around(self.used_vertices(1).map(|vertex| self.positions[vertex]));
        let mut by_joint: Vec<Bounds> = Vec::new();
        for (set, vertex) in
            self.influences.iter().flat_map(|set| self.used_vertices(1).map(move |vertex| (set, vertex)))
        {
            let Influence { joints, weights } = set[vertex];
            for (joint, _) in joints.map(usize::from).into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
                by_joint.resize(by_joint.len().max(joint + 1), Bounds::EMPTY);
                by_joint[joint] = by_joint[joint].including(self.positions[vertex]);
            }
        }
        self.joint_bounds = by_joint.into_iter().enumerate().filter(|(_, bounds)| *bounds != Bounds::EMPTY).collect();
    }

    /// The first vertex in use of each `stride`.
    pub fn used_vertices(&self, stride: usize) -> impl Iterator<Item = usize> {
        let runs = self.is_used.chunks(stride).enumerate();
        runs.filter_map(move |(run, flags)| Some(run * stride + flags.iter().position(|&is_used| is_used)?))
    }
}

pub(super) fn check_indices(indices: &[u32], vertex_count: usize) -> Result<(), LoadCause> {
    match indices.iter().copied().max().filter(|&highest| highest as usize >= vertex_count) {
        Some(index) => Err(LoadCause::invalid(format!("index {index} is out of range for {vertex_count} vertices"))),
        None => Ok(()),
    }
}
