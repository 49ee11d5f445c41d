//! One model's geometry and textures on the GPU, shared by its instances.

use std::sync::{Arc, Weak};

use glam::Vec3;
use rayon::prelude::*;

use super::{
    bake::{Piece, bake, vertex_rows},
    materials::may_blend,
    pages::{Pages, ROW_BYTES},
    split::split,
    staging::in_batches,
    textures::{GpuTexture, Textures},
};
use crate::{
    Bounds, Model,
    asset::{ModelData, Primitive, Slot, Surface, Topology},
    gpu::{Context, RenderError},
};

/// Elements that each thread bakes before they are sent, which bounds the memory in flight.
const ELEMENTS_PER_THREAD: usize = 1 << 16;

pub(super) struct GpuModel {
    pub has_detail: bool,
    /// About how much geometry it has.
    pub bytes: u64,
    pub meshes: Vec<GpuMesh>,
    /// The model, if this is the one copy of it.
    pub taken_from: Option<Weak<ModelData>>,
    /// Keeps the textures that its materials look up.
    _textures: Vec<Arc<GpuTexture>>,
}

pub(super) struct GpuMesh {
    /// The middle one of its box's three sides.
    pub size: f32,
    pub primitives: Vec<GpuPrimitive>,
}

pub(super) struct GpuPrimitive {
    pub pieces: Vec<Arc<Piece>>,
    pub bulge: f32,
}

impl GpuModel {
    pub fn new(
        context: &Context,
        model: &Model,
        has_detail: bool,
        pages: &mut Pages,
        textures: &mut Textures,
    ) -> Result<Self, RenderError> {
        let taken_from = model.0.one_renderer.then(|| Arc::downgrade(&model.0));
        let model = &*model.0;
        // Geometry goes first, since it has no use for the staging memory that a large image would leave behind.
        let (primitives, bytes) = upload_primitives(context, model, has_detail, pages)?;
        let maps = model.materials.iter().flat_map(|material| {
            Slot::ALL.into_iter().filter_map(|slot| Some((&material.map(slot)?.image, slot.is_srgb())))
        });
        let _textures = textures.upload(context, maps)?;

        let mut uploaded = primitives.into_iter();
        let mesh = |primitives: &Vec<Primitive>| {
            let half = primitives.iter().fold(Bounds::EMPTY, |all, primitive| all.union(primitive.bounds)).half_size();
            GpuMesh {
                size: 2.0 * (half.element_sum() - half.min_element() - half.max_element()),
                primitives: uploaded.by_ref().take(primitives.len()).collect(),
            }
        };
        Ok(Self { has_detail, bytes, meshes: model.meshes.iter().map(mesh).collect(), taken_from, _textures })
    }
}

/// The primitives of all a model's meshes, and about how many bytes they take.
fn upload_primitives(
    context: &Context,
    model: &ModelData,
    has_detail: bool,
    pages: &mut Pages,
) -> Result<(Vec<GpuPrimitive>, u64), RenderError> {
    let surface_of = if model.one_renderer { Primitive::take_surface } else { Primitive::surface };
    let sources = model.meshes.iter().flatten().map(|primitive| Some((primitive, surface_of(primitive)?)));
    let sources: Vec<(&Primitive, Arc<Surface>)> = sources.collect::<Option<_>>().ok_or(RenderError::ModelTaken)?;
    let tasks: Vec<(usize, Vec<u32>)> = (sources.par_iter().enumerate())
        .flat_map_iter(|(index, (primitive, surface))| {
            let pieces = split(primitive, &surface.indices, may_blend(model, primitive));
            pieces.into_iter().map(move |elements| (index, elements))
        })
        .collect();
    let mut elements_left: usize = tasks.iter().map(|(_, elements)| elements.len()).sum();
    let estimate = |(p, surface): &(&Primitive, Arc<Surface>)| {
        let moved = |offsets: &[Vec3]| offsets.iter().filter(|&&offset| offset != Vec3::ZERO).count();
        let morph_rows: usize = p.morphs.iter().map(|morph| moved(&morph.positions) + moved(&morph.normals)).sum();
        17 * (p.positions.len() * (vertex_rows(p) + p.influences.len()) + morph_rows)
            + surface.indices.len() * if has_detail { 4 } else { 2 }
            + 128
    };
    let bytes = sources.iter().map(estimate).sum::<usize>() as u64;
    let bytes_per_element = bytes as f64 / elements_left.max(1) as f64;

    let unbaked = |(primitive, surface): &(&Primitive, Arc<Surface>)| GpuPrimitive {
        pieces: Vec::new(),
        bulge: bulge(primitive, surface),
    };
    let mut uploaded: Vec<GpuPrimitive> = sources.iter().map(unbaked).collect();
    let bake_task = |(index, elements): &(usize, Vec<u32>)| {
        let (primitive, surface) = &sources[*index];
        bake(primitive, surface, elements, has_detail && !may_blend(model, primitive))
    };
    let send = |batch: &[(usize, Vec<u32>)]| {
        for ((index, elements), (shape, rows)) in batch.iter().zip(Vec::from_par_iter(batch.par_iter().map(bake_task)))
        {
            let slice = pages.allocate(context, rows.len(), (elements_left as f64 * bytes_per_element) as u64)?;
            context.write(&slice.page.buffer, u64::from(slice.rows.start) * ROW_BYTES, bytemuck::cast_slice(&rows));
            uploaded[*index].pieces.push(Arc::new(Piece { slice, shape }));
            elements_left -= elements.len();
        }
        Ok(())
    };
    in_batches(context, &tasks, ELEMENTS_PER_THREAD, |(_, elements)| elements.len(), send)?;
    Ok((uploaded, bytes))
}

/// How far shadow lookups must rise for the facets not to shade the smooth surface that the normals
/// describe: a few times the area-weighted mean height of that surface over the triangles' edges.
fn bulge(primitive: &Primitive, surface: &Surface) -> f32 {
    const SAMPLED: usize = 256;
    if surface.normals.is_empty() || primitive.topology != Topology::Triangles {
        return 0.0;
    }
    let (mut sum, mut total_area) = (0.0, f32::MIN_POSITIVE);
    for triangle in surface.indices.as_chunks::<3>().0.iter().step_by(primitive.element_count / SAMPLED * 2 + 1) {
        let corners: [Vec3; 3] = triangle.map(|i| primitive.positions[i as usize]);
        let normals = triangle.map(|i| surface.normals[i as usize].normalize_or_zero());
        let height = |a: usize| (corners[a] - corners[(a + 1) % 3]).dot(normals[a] - normals[(a + 1) % 3]) / 8.0;
        let area = (corners[1] - corners[0]).cross(corners[2] - corners[0]).length();
        sum += area * height(0).max(height(1)).max(height(2)).max(0.0);
        total_area += area;
    }
    2.0 * sum / total_area
}
