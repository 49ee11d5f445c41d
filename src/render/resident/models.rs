//! One model's geometry and textures on the GPU, shared by its instances.

use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;

use super::{
    bake::{Piece, bake, vertex_rows},
    materials::may_blend,
    pages::{Pages, ROW_BYTES},
    split::split,
    textures::{GpuTexture, Textures},
};
use crate::{
    Bounds, Model,
    asset::{Primitive, Slot, Topology},
    gpu::{Context, RenderError},
};

/// Elements that each thread bakes before they are sent, which bounds the memory in flight.
const ELEMENTS_PER_THREAD: usize = 1 << 16;

pub(super) struct GpuModel {
    pub has_detail: bool,
    /// About how much geometry it has.
    pub bytes: u64,
    pub meshes: Vec<GpuMesh>,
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
        let model = &*model.0;
        let maps = model.materials.iter().flat_map(|material| {
            Slot::ALL.into_iter().filter_map(|slot| Some((&material.map(slot)?.image, slot.is_srgb())))
        });
        let _textures = textures.upload(context, maps)?;

        let primitives: Vec<&Primitive> = model.meshes.iter().flatten().collect();
        let blends = |primitive: &Primitive| may_blend(model, primitive);
        let tasks: Vec<(usize, Vec<u32>)> = (primitives.par_iter().enumerate())
            .flat_map_iter(|(index, primitive)| {
                split(primitive, blends(primitive)).into_iter().map(move |elements| (index, elements))
            })
            .collect();
        let mut elements_left: usize = tasks.iter().map(|(_, elements)| elements.len()).sum();
        let estimate = |p: &&Primitive| {
            17 * p.positions.len() * (vertex_rows(p) + p.influences.len())
                + p.indices.len() * if has_detail { 4 } else { 2 }
                + 128
        };
        let bytes = primitives.iter().map(estimate).sum::<usize>() as u64;
        let bytes_per_element = bytes as f64 / elements_left.max(1) as f64;

        let mut pieces: Vec<Vec<Arc<Piece>>> = vec![Vec::new(); primitives.len()];
        let (mut rest, batch_elements) = (&tasks[..], ELEMENTS_PER_THREAD * rayon::current_num_threads());
        while !rest.is_empty() {
            let sizes =
                rest.iter().scan(0, |total, (_, elements)| Some(std::mem::replace(total, *total + elements.len())));
            let group =
                rest.split_off(..sizes.take_while(|&before| before < batch_elements).count()).unwrap_or_default();
            let baked: Vec<_> = group
                .par_iter()
                .map(|(index, elements)| bake(primitives[*index], elements, has_detail && !blends(primitives[*index])))
                .collect();
            for ((index, elements), (shape, rows)) in group.iter().zip(baked) {
                let slice = pages.allocate(context, rows.len(), (elements_left as f64 * bytes_per_element) as u64)?;
                context.write(&slice.page.buffer, u64::from(slice.rows.start) * ROW_BYTES, bytemuck::cast_slice(&rows));
                pieces[*index].push(Arc::new(Piece { slice, shape }));
                elements_left -= elements.len();
            }
            if !rest.is_empty() {
                context.flush()?;
            }
        }

        let mut pieces = pieces.into_iter();
        let mesh = |primitives: &Vec<Primitive>| {
            let half = primitives.iter().fold(Bounds::EMPTY, |all, primitive| all.union(primitive.bounds)).half_size();
            GpuMesh {
                size: 2.0 * (half.element_sum() - half.min_element() - half.max_element()),
                primitives: primitives
                    .iter()
                    .zip(&mut pieces)
                    .map(|(primitive, pieces)| GpuPrimitive { pieces, bulge: bulge(primitive) })
                    .collect(),
            }
        };
        Ok(Self { has_detail, bytes, meshes: model.meshes.iter().map(mesh).collect(), _textures })
    }
}

/// How far shadow lookups must rise for the facets not to shade the smooth surface that the normals
/// describe: a few times the area-weighted mean height of that surface over the triangles' edges.
fn bulge(primitive: &Primitive) -> f32 {
    const SAMPLED: usize = 256;
    if primitive.normals.is_empty() || primitive.topology != Topology::Triangles {
        return 0.0;
    }
    let (mut sum, mut total_area) = (0.0, f32::MIN_POSITIVE);
    for triangle in primitive.indices.as_chunks::<3>().0.iter().step_by(primitive.element_count() / SAMPLED * 2 + 1) {
        let corners: [Vec3; 3] = triangle.map(|i| primitive.positions[i as usize]);
        let normals = triangle.map(|i| primitive.normals[i as usize].normalize_or_zero());
        let height = |a: usize| (corners[a] - corners[(a + 1) % 3]).dot(normals[a] - normals[(a + 1) % 3]) / 8.0;
        let area = (corners[1] - corners[0]).cross(corners[2] - corners[0]).length();
        sum += area * height(0).max(height(1)).max(height(2)).max(0.0);
        total_area += area;
    }
    2.0 * sum / total_area
}
