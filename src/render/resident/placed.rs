//! Where each part is: kept for culling on the CPU, and sent to the GPU as it changes.

use std::ops::Range;

use glam::{Affine3A, Mat4, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use wgpu::BufferUsages;

use super::{bake::is_deformable, models::GpuMesh};
use crate::{
    Bounds, Instance, Scene,
    asset::{ModelData, Primitive},
    bounds::largest_scale,
    gpu::{Mirror, Recorder, RenderError, Stretchy, gpu_struct},
    scene::next_stamp,
};

/// Parts in one parallel task, and in the smallest gap between two uploads.
const CHUNK: usize = 1024;

gpu_struct! {
    struct Part {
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

pub(in crate::render) struct Placed {
    pub sources: Vec<Source>,
    pub places: Vec<Place>,
    parts: Vec<Part>,
    /// Instances with their skins, and instances with morphs, in the order of the two tables.
    skins: Vec<(usize, usize)>,
    morphing: Vec<usize>,
    synced: u64,
    part_buffer: Stretchy,
    joints: Mirror<[Vec4; 3]>,
    weights: Mirror<f32>,
}

fn rows_of(transform: &Affine3A) -> [Vec4; 3] {
    let rows = Mat4::from(*transform).transpose();
    [rows.x_axis, rows.y_axis, rows.z_axis]
}

impl Placed {
    pub(super) fn new() -> Self {
        Self {
            sources: Vec::new(),
            places: Vec::new(),
            parts: Vec::new(),
            skins: Vec::new(),
            morphing: Vec::new(),
            synced: 0,
            part_buffer: Stretchy::new("placed primitives", BufferUsages::empty()),
            joints: Mirror::new("joints", BufferUsages::empty()),
            weights: Mirror::new("morph weights", BufferUsages::empty()),
        }
    }

    pub(super) fn reset(&mut self, mut sources: Vec<Source>, scene: &Scene) {
        (self.skins, self.morphing) = (Vec::new(), Vec::new());
        let (mut first_joints, mut joint_count, mut weights) = (FxHashMap::default(), 0, 0..0);
        for source in sources.iter_mut().filter(|source| source.deformable) {
            let (at, node) = (source.instance as usize, source.node as usize);
            let model = &scene.instances[at].model().0;
            if let Some(skin) = model.skin_of(node, source.primitive(model)) {
                source.first_joint = *first_joints.entry((at, skin)).or_insert_with(|| {
                    self.skins.push((at, skin));
                    let after = joint_count + model.skins[skin].joints.len() as u32;
                    std::mem::replace(&mut joint_count, after)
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
        (self.sources, self.synced) = (sources, 0);
    }

    pub(super) fn update(&mut self, recorder: &mut Recorder<'_>, scene: &Scene) -> Result<(), RenderError> {
        let (context, synced) = (recorder.context, std::mem::replace(&mut self.synced, next_stamp()));
        let chunks =
            self.sources.par_chunks(CHUNK).zip(self.places.par_chunks_mut(CHUNK)).zip(self.parts.par_chunks_mut(CHUNK));
        let changed: Vec<Range<usize>> = (chunks.enumerate())
            .filter_map(|(chunk, ((sources, places), parts))| {
                let mut changed: Option<Range<usize>> = None;
                for (at, source) in sources.iter().enumerate() {
                    let pose = &scene.instances[source.instance as usize].pose;
                    if if source.deformable { pose.stamp } else { pose.changed[source.node as usize] } > synced {
                        (places[at], parts[at]) = place(source, &scene.instances[source.instance as usize]);
                        changed.get_or_insert(chunk * CHUNK + at..0).end = chunk * CHUNK + at + 1;
                    }
                }
                changed
            })
            .collect();
        let buffer = self.part_buffer.reserve::<Part>(context, self.parts.len())?;
        for near in changed.chunk_by(|before, after| after.start - before.end < CHUNK / 4) {
            let (first, end) = (near[0].start, near[near.len() - 1].end);
            context.write(&buffer, (first * size_of::<Part>()) as u64, bytemuck::cast_slice(&self.parts[first..end]));
        }
        recorder.offer("parts", &buffer);

        if !self.morphing.is_empty() {
            let joints = self.skins.par_iter().with_min_len(64).flat_map_iter(|&(at, skin)| {
                let (model, pose) = (&scene.instances[at].model().0, &scene.instances[at].pose);
                (0..model.skins[skin].joints.len()).map(move |joint| rows_of(&pose.joint_matrix(model, skin, joint)))
            });
            let weights = self.morphing.iter().flat_map(|&at| &scene.instances[at].pose.values.weights).copied();
            recorder.offer("joints", &self.joints.upload(context, joints.collect())?);
            recorder.offer("weights", &self.weights.upload(context, weights.collect())?);
        }
        Ok(())
    }

    /// A box around all that shows.
    pub fn bounds(&self) -> Bounds {
        let shown = self.places.par_iter().with_min_len(4 * CHUNK).filter(|place| place.shown);
        shown.map(|place| place.bounds.transformed(&place.world)).reduce(|| Bounds::EMPTY, Bounds::union)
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
