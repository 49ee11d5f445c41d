//! Lays one piece of a primitive out as the GPU reads it: vertices, morph offsets, then indices.

use glam::{Vec2Swizzles, Vec3, Vec3Swizzles, Vec4};
use rustc_hash::FxHashMap;

use super::{detail, pages::Slice};
use crate::{
    Bounds,
    asset::{Morph, Primitive, Surface, Topology},
    gpu::{snorm16, unorm16},
};

type Row = [u32; 4];

/// A piece on the GPU.
pub(in crate::render) struct Piece {
    pub slice: Slice,
    pub shape: Shape,
}

/// Places are counted from the start of the piece.
pub(in crate::render) struct Shape {
    pub topology: Topology,
    /// Rows in a drawable vertex: 2, or 3 with more UV sets.
    pub rows: u32,
    /// Rows of joint influences after each vertex.
    pub sets: u32,
    /// The row at which the morph offsets' table begins, if there is one.
    pub morph_table: Option<u32>,
    pub bounds: Bounds,
    /// About how many times its triangles cover its box, from a random direction.
    pub layers: f32,
    /// From the finest.
    pub levels: Vec<Level>,
}

#[derive(Clone, Copy)]
pub(in crate::render) struct Level {
    /// In 16-bit indices.
    pub first_index: u32,
    pub index_count: u32,
    /// It uses only the first so many vertices.
    pub vertex_count: u32,
    pub error: f32,
}

pub(super) fn is_deformable(primitive: &Primitive) -> bool {
    !primitive.influences.is_empty() || !primitive.morphs.is_empty()
}

pub(super) fn vertex_rows(primitive: &Primitive) -> usize {
    if primitive.uv_sets > 1 { 3 } else { 2 }
}

pub(super) fn bake(primitive: &Primitive, surface: &Surface, elements: &[u32], with_detail: bool) -> (Shape, Vec<Row>) {
    let corners = primitive.topology.corners();
    let mut vertices: Vec<u32> = Vec::new();
    let mut numbers: FxHashMap<u32, u32> = FxHashMap::with_capacity_and_hasher(elements.len(), Default::default());
    let corners_of = |&element: &u32| &surface.indices[element as usize * corners..][..corners];
    let number = |&vertex: &u32| {
        *numbers.entry(vertex).or_insert_with(|| {
            vertices.push(vertex);
            vertices.len() as u32 - 1
        })
    };
    let full: Vec<u32> = elements.iter().flat_map(corners_of).map(number).collect();
    let mut levels = if with_detail && primitive.topology == Topology::Triangles {
        detail::levels(primitive, surface, &vertices, full, elements.len() == primitive.element_count)
    } else {
        vec![(full, 0.0)]
    };
    let (vertices, vertex_counts) = coarsest_first(&vertices, &mut levels);

    let mut rows: Vec<Row> = Vec::with_capacity(vertices.len() * 4);
    vertices.iter().for_each(|&vertex| push_vertex(&mut rows, primitive, surface, vertex));
    let morph_table = (!primitive.morphs.is_empty()).then_some(rows.len() as u32);
    if morph_table.is_some() {
        push_morphs(&mut rows, primitive, &vertices);
    }
    let level = |((indices, error), vertex_count): ((Vec<u32>, f32), u32)| {
        let first_index = 8 * rows.len() as u32;
        let pair = |two: &[u32]| two[0] | two.get(1).map_or(0, |second| second << 16);
        push_words(&mut rows, &indices.chunks(2).map(pair).collect::<Vec<u32>>());
        Level { first_index, index_count: indices.len() as u32, vertex_count, error }
    };
    let bounds = Bounds::around(vertices.iter().map(|&vertex| primitive.positions[vertex]));
    let shape = Shape {
        topology: primitive.topology,
        rows: vertex_rows(primitive) as u32,
        sets: primitive.influences.len() as u32,
        morph_table,
        bounds,
        layers: layers(primitive, surface, elements, bounds),
        levels: levels.into_iter().zip(vertex_counts).map(level).collect(),
    };
    (shape, rows)
}

/// The mean shadow of a surface, and of a box, is in proportion to its area.
fn layers(primitive: &Primitive, surface: &Surface, elements: &[u32], bounds: Bounds) -> f32 {
    let (half, triangles) = (bounds.half_size(), surface.indices.as_chunks::<3>().0);
    let area = |&element: &u32| {
        let [a, b, c] = triangles[element as usize].map(|corner| primitive.positions[corner as usize]);
        (b - a).cross(c - a).length() / 2.0
    };
    let whole: f32 = elements.iter().filter(|_| primitive.topology == Topology::Triangles).map(area).sum();
    Some(whole / (8.0 * half.dot(half.yzx()))).filter(|layers| layers.is_finite()).unwrap_or(0.0)
}

/// Renumbers vertices so that each level uses a prefix of them, and only that prefix need be skinned.
fn coarsest_first(vertices: &[u32], levels: &mut [(Vec<u32>, f32)]) -> (Vec<usize>, Vec<u32>) {
    let mut numbers: Vec<Option<u32>> = vec![None; vertices.len()];
    let mut ordered = Vec::with_capacity(vertices.len());
    let mut counts = vec![0; levels.len()];
    for ((indices, _), count) in levels.iter_mut().zip(&mut counts).rev() {
        for index in indices {
            let old = *index as usize;
            *index = *numbers[old].get_or_insert_with(|| {
                ordered.push(vertices[old] as usize);
                ordered.len() as u32 - 1
            });
        }
        *count = ordered.len() as u32;
    }
    (ordered, counts)
}

fn push_words(rows: &mut Vec<Row>, words: &[u32]) {
    rows.extend(words.chunks(4).map(|four| std::array::from_fn(|i| four.get(i).copied().unwrap_or(0))));
}

fn halves(low: u16, high: u16) -> u32 {
    u32::from(low) | u32::from(high) << 16
}

/// The inverse of `unfold_normal` in `octahedral.wesl`.
fn fold_normal(normal: Vec3) -> u32 {
    let flat = normal.xy() / normal.abs().element_sum();
    let folded = if normal.z < 0.0 { (1.0 - flat.yx().abs()).copysign(flat) } else { flat };
    halves(snorm16(folded.x), snorm16(folded.y))
}

fn push_vertex(rows: &mut Vec<Row>, primitive: &Primitive, surface: &Surface, vertex: usize) {
    let uv = |set: usize| {
        surface.uvs.get(set).and_then(|uvs| uvs.get(vertex)).map_or([0; 2], |uv| uv.to_array().map(f32::to_bits))
    };
    let [x, y, z] = primitive.positions[vertex].to_array().map(f32::to_bits);
    let [red, green, blue, alpha] = surface.colors.get(vertex).unwrap_or(&Vec4::ONE).to_array().map(unorm16);
    rows.push([x, y, z, surface.normals.get(vertex).map_or(0, |&normal| fold_normal(normal))]);
    rows.push([uv(0)[0], uv(0)[1], halves(red, green), halves(blue, alpha)]);
    if vertex_rows(primitive) == 3 {
        rows.push(bytemuck::cast([uv(1), uv(2)]));
    }
    let first = rows.len();
    for set in &primitive.influences {
        let mut pulls: Row = std::array::from_fn(|i| halves(set[vertex].joints[i], unorm16(set[vertex].weights[i])));
        pulls.sort_unstable_by(|a, b| b.cmp(a));
        rows.push(pulls);
    }
    // The heaviest takes up the rounding, so that the weights add up to exactly one.
    let total: u32 = rows[first..].iter().flatten().map(|pull| pull >> 16).sum();
    if let Some(heaviest) = rows[first..].iter_mut().map(|row| &mut row[0]).max() {
        *heaviest = heaviest.wrapping_add(65535_u32.wrapping_sub(total) << 16);
    }
}

/// A table of where each vertex's offsets begin, then the offsets that are not zero. See `deform.wesl`.
fn push_morphs(rows: &mut Vec<Row>, primitive: &Primitive, vertices: &[usize]) {
    let first = rows.len() + (vertices.len() + 1).div_ceil(4);
    let (mut starts, mut offsets) = (vec![first as u32], Vec::new());
    for &vertex in vertices {
        for (Morph { positions, normals, uvs, colors, .. }, target) in primitive.morphs.iter().zip(0_u32..) {
            let color = colors.get(vertex).copied().unwrap_or_default();
            let fixed = [
                positions.get(vertex).copied(),
                normals.get(vertex).copied(),
                Some(color.truncate()),
                Some(Vec3::X * color.w),
            ];
            let all = fixed.into_iter().chain(uvs.iter().map(|set| set.get(vertex).map(|uv| uv.extend(0.0))));
            for (offset, kind) in
                all.zip(0..).filter_map(|(offset, kind)| Some((offset.filter(|&o| o != Vec3::ZERO)?, kind)))
            {
                offsets.push([offset.x.to_bits(), offset.y.to_bits(), offset.z.to_bits(), target << 3 | kind]);
            }
        }
        starts.push((first + offsets.len()) as u32);
    }
    push_words(rows, &starts);
    rows.extend(offsets);
}
