//! Where each part is, as culling on the CPU needs it and as the GPU reads it.

use std::ops::Range;

use glam::{Affine3A, Mat4, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{bake::is_deformable, models::GpuMesh};
use crate::{
    Bounds, Instance, Scene,
    asset::{ModelData, Primitive},
    bounds::largest_scale,
    gpu::gpu_struct,
    scene::next_stamp,
};

/// Parts that are bounded and sent together.
const CHUNK: usize = 64;

gpu_struct! {
    pub(in crate::render) struct Part {
        rows: [Vec4; 3],
        object: u32,
        material_and_look: u32,
        size: f32,
        bulge: f32,
    }
}

/// What a part is.
pub(in crate::render) struct Source {
    pub instance: u32,
    pub node: u32,
    primitive: u32,
    deformable: bool,
    object: u32,
    material_and_look: u32,
    size: f32,
    bulge: f32,
    /// Its places in the joint and weight tables; `u32::MAX` for no skin.
    pub first_joint: u32,
    pub first_weight: u32,
}

impl Source {
    pub(super) fn new(at: usize, instance: &Instance, node: usize, index: usize, look: usize, mesh: &GpuMesh) -> Self {
        let primitive = &instance.model().0.primitives(node)[index];
        Self {
            instance: at as u32,
            node: node as u32,
            primitive: index as u32,
            deformable: is_deformable(primitive),
            // It stays the same while other instances come and go.
            object: (instance.id().serial as u32).wrapping_mul(0x9e37_79b1).wrapping_add(node as u32),
            material_and_look: (primitive.material as u32 & 0xffff) | (look as u32) << 16,
            size: mesh.size,
            bulge: mesh.primitives[index].bulge,
            first_joint: u32::MAX,
            first_weight: 0,
        }
    }

    pub fn primitive<'a>(&self, model: &'a ModelData) -> &'a Primitive {
        &model.primitives(self.node as usize)[self.primitive as usize]
    }
}

/// Where a part is.
#[derive(Clone, Copy)]
pub(in crate::render) struct Place {
    pub world: Affine3A,
    /// Of the whole primitive as it is posed, before `world`.
    pub bounds: Bounds,
    /// World units in one of the mesh's.
    pub scale: f32,
    pub shown: bool,
    pub mirrored: bool,
    /// The stamp of the pose that it has.
    pub stamp: u64,
}

#[derive(Default)]
pub(in crate::render) struct Placed {
    pub sources: Vec<Source>,
    pub places: Vec<Place>,
    pub parts: Vec<Part>,
    chunks: Vec<Chunk>,
    /// The rows of every skin's joint matrices.
    pub joints: Vec<[Vec4; 3]>,
    skins: Vec<PlacedSkin>,
    /// Instances with morphs, in the order of the table of weights.
    pub morphing: Vec<usize>,
    /// The stamp of the last update.
    pub synced: u64,
}

#[derive(Clone, Copy)]
struct Chunk {
    /// Of the last update that changed one of its parts.
    stamp: u64,
    bounds: Bounds,
}

struct PlacedSkin {
    instance: usize,
    skin: usize,
    joints: Range<usize>,
    /// Of the last update that moved it.
    stamp: u64,
}

fn rows_of(transform: &Affine3A) -> [Vec4; 3] {
    let rows = Mat4::from(*transform).transpose();
    [rows.x_axis, rows.y_axis, rows.z_axis]
}

impl Placed {
    pub(super) fn reset(&mut self, mut sources: Vec<Source>, scene: &Scene) {
        (self.skins, self.morphing) = (Vec::new(), Vec::new());
        let (mut first_joints, mut joint_count, mut weights) = (FxHashMap::default(), 0, 0..0);
        for source in sources.iter_mut().filter(|source| source.deformable) {
            let (at, node) = (source.instance as usize, source.node as usize);
            let model = &scene.instances[at].model().0;
            if let Some(skin) = model.skin_of(node, source.primitive(model)) {
                source.first_joint = *first_joints.entry((at, skin)).or_insert_with(|| {
                    let joints = joint_count..joint_count + model.skins[skin].joints.len();
                    self.skins.push(PlacedSkin { instance: at, skin, joints: joints.clone(), stamp: 0 });
                    joint_count = joints.end;
                    joints.start as u32
                });
            }
            if self.morphing.last() != Some(&at) {
                self.morphing.push(at);
                weights = weights.end..weights.end + model.rest_weights.len();
            }
            source.first_weight = (weights.start + model.nodes[node].weights.start) as u32;
        }
        let unplaced = Place {
            world: Affine3A::IDENTITY,
            bounds: Bounds::EMPTY,
            scale: 1.0,
            shown: false,
            mirrored: false,
            stamp: 0,
        };
        (self.places, self.parts) = (vec![unplaced; sources.len()], vec![Part::default(); sources.len()]);
        self.joints = vec![[Vec4::ZERO; 3]; joint_count];
        self.chunks = vec![Chunk { stamp: 0, bounds: Bounds::EMPTY }; sources.len().div_ceil(CHUNK)];
        (self.sources, self.synced) = (sources, 0);
    }

    pub(super) fn update(&mut self, scene: &Scene) {
        let synced = std::mem::replace(&mut self.synced, next_stamp());
        let deformed = self.morphing.iter().any(|&at| scene.instances[at].pose.stamp > synced);
        if !deformed && scene.instances.iter().all(|instance| instance.pose.meshes_stamp <= synced) {
            return;
        }
        self.update_joints(scene, synced);
        let chunks = (
            self.sources.par_chunks(CHUNK),
            self.places.par_chunks_mut(CHUNK),
            self.parts.par_chunks_mut(CHUNK),
            &mut self.chunks,
        );
        chunks.into_par_iter().with_min_len(if self.skins.len() > CHUNK { 1 } else { 16 }).for_each(
            |(sources, places, parts, chunk)| {
                for (at, source) in sources.iter().enumerate() {
                    let pose = &scene.instances[source.instance as usize].pose;
                    if if source.deformable { pose.stamp } else { pose.changed[source.node as usize] } > synced {
                        (places[at], parts[at]) = place(source, &scene.instances[source.instance as usize]);
                        chunk.stamp = self.synced;
                    }
                }
                if chunk.stamp == self.synced {
                    let shown = places.iter().filter(|place| place.shown);
                    chunk.bounds =
                        shown.map(|place| place.bounds.transformed(&place.world)).fold(Bounds::EMPTY, Bounds::union);
                }
            },
        );
    }

    fn update_joints(&mut self, scene: &Scene, synced: u64) {
        let mut rest = &mut self.joints[..];
        let tables: Vec<_> = self.skins.iter().filter_map(|skin| rest.split_off_mut(..skin.joints.len())).collect();
        (&mut self.skins, tables).into_par_iter().with_min_len(CHUNK).for_each(|(skin, table)| {
            let instance = &scene.instances[skin.instance];
            if instance.pose.stamp > synced {
                for (joint, rows) in table.iter_mut().enumerate() {
                    *rows = rows_of(&instance.pose.joint_matrix(&instance.model().0, skin.skin, joint));
                }
                skin.stamp = self.synced;
            }
        });
    }

    /// The stretches of `joints` that have changed since a stamp.
    pub fn joints_changed_since(&self, stamp: u64) -> impl Iterator<Item = Range<usize>> {
        self.skins.iter().filter(move |skin| skin.stamp > stamp).map(|skin| skin.joints.clone())
    }

    /// Likewise of `parts`.
    pub fn parts_changed_since(&self, stamp: u64) -> impl Iterator<Item = Range<usize>> {
        let changed = (0..self.chunks.len()).filter(move |&chunk| self.chunks[chunk].stamp > stamp);
        changed.map(|chunk| chunk * CHUNK..self.parts.len().min((chunk + 1) * CHUNK))
    }

    /// A box around all that shows.
    pub fn bounds(&self) -> Bounds {
        self.chunks.iter().map(|chunk| chunk.bounds).fold(Bounds::EMPTY, Bounds::union)
    }
}

fn place(source: &Source, instance: &Instance) -> (Place, Part) {
    let (model, pose, node) = (&*instance.model().0, &instance.pose, source.node as usize);
    let primitive = source.primitive(model);
    let (mut world, mut bounds) = (pose.world[node], primitive.bounds);
    let mut stretch = world;
    if source.deformable {
        (world, bounds) =
            (pose.world_from_vertices(model, node, primitive), pose.deformed_bounds(model, node, primitive));
        // A skin's scale and handedness are its joints'.
        if let (Some(skin), Some(&(joint, _))) = (model.skin_of(node, primitive), primitive.joint_bounds.first()) {
            stretch = pose.joint_matrix(model, skin, joint);
        }
    }
    let mut scale = largest_scale(&stretch);
    if source.deformable {
        scale = scale.max(0.5 * largest_scale(&world) * bounds.radius() / primitive.bounds.radius());
    }
    let shown = pose.shown[node] && scale.is_normal() && world.translation.is_finite() && !bounds.is_empty();
    let place = Place { world, bounds, scale, shown, mirrored: stretch.matrix3.determinant() < 0.0, stamp: pose.stamp };
    let (object, material_and_look) = (source.object, source.material_and_look);
    (
        place,
        Part {
            rows: rows_of(&world),
            object,
            material_and_look,
            size: source.size * scale,
            bulge: source.bulge * scale,
        },
    )
}
