//! Levels of detail. They reuse a piece's vertices, and keep its creases, seams and borders.

use glam::{Vec2, Vec3};
use meshoptimizer_rs::{
    Attributes, Positions, SimplifyOptions, SimplifySettings, Workspace, optimize_vertex_cache,
    simplify_with_attributes,
};

use crate::{
    Bounds,
    asset::{Primitive, Surface},
};

/// Levels for one piece, with the full one.
pub(super) const LEVELS: usize = 8;
/// The simplifier reports a mean distance from planes; the worst distance is up to this many times it.
const WORST_PER_MEAN: f32 = 1.5;

/// A slight turn of the normal can erase an island of shade, but none much larger than a triangle. So a
/// level's error also counts this share of its edges, up to so many times the simplifier's error.
const ERROR_PER_EDGE: f32 = 0.2;
const ERASING_PER_ERROR: f32 = 12.0;

/// Indices into `vertices` for each level from the finest, and how far each strays from the full mesh.
pub(super) fn levels(
    primitive: &Primitive,
    surface: &Surface,
    vertices: &[u32],
    full: Vec<u32>,
    is_whole: bool,
) -> Vec<(Vec<u32>, f32)> {
    let positions: Vec<[f32; 3]> = vertices.iter().map(|&vertex| primitive.positions[vertex as usize].into()).collect();
    let (attributes, weights) = attributes(primitive, surface, vertices, is_whole);
    let radius = Bounds::around(positions.iter().map(|&position| position.into())).radius();
    let options =
        SimplifyOptions::ERROR_ABSOLUTE | if is_whole { SimplifyOptions::EMPTY } else { SimplifyOptions::LOCK_BORDER };
    let space = &mut Workspace::default();

    let mut levels = vec![(full, 0.0_f32)];
    while levels.len() < LEVELS {
        let (last, last_error) = &levels[levels.len() - 1];
        // The pieces of a large mesh take long steps, since each step costs as much as its input.
        let share = match last.len() / 3 {
            4096.. if !is_whole => 0.3,
            256.. => 0.55,
            _ => 0.78,
        };
        let settings = SimplifySettings {
            target_index_count: (last.len() as f32 * share / 3.0) as usize * 3,
            target_error: 0.2 * radius,
            options,
        };
        let simplified = Attributes::from_interleaved(&attributes, vertices.len(), weights.len(), weights.len(), 0)
            .and_then(|attributes| {
                simplify_with_attributes(
                    last,
                    Positions::from_packed(&positions),
                    attributes,
                    &weights,
                    None,
                    settings,
                    space,
                )
            });
        match simplified {
            Ok(level) if !level.indices.is_empty() && level.indices.len() * 10 <= last.len() * 9 => {
                let strayed = last_error.hypot(WORST_PER_MEAN * level.error);
                let erased =
                    (ERROR_PER_EDGE * mean_edge(&level.indices, &positions)).min(ERASING_PER_ERROR * level.error);
                levels.push((level.indices, strayed.max(erased)));
            }
            _ => break,
        }
    }
    // A mesh large enough to split is mostly left to the compute rasteriser, which has no vertex cache.
    for (indices, _) in levels.iter_mut().filter(|_| is_whole) {
        if let Ok(reordered) = optimize_vertex_cache(indices, vertices.len(), space) {
            *indices = reordered;
        }
    }
    levels
}

fn mean_edge(indices: &[u32], positions: &[[f32; 3]]) -> f32 {
    let around = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| Vec3::from(positions[corner as usize]));
        a.distance(b) + b.distance(c) + c.distance(a)
    };
    indices.as_chunks().0.iter().map(around).sum::<f32>() / indices.len() as f32
}

/// What besides position must stay put: rows of numbers for each vertex, and the weight of each column.
fn attributes(primitive: &Primitive, surface: &Surface, vertices: &[u32], is_whole: bool) -> (Vec<f32>, Vec<f32>) {
    let mut columns: Vec<(Vec<f32>, f32)> = Vec::new();
    let mut add = |width: usize, weight: f32, value: &dyn Fn(usize) -> Vec3| {
        let values: Vec<Vec3> = vertices.iter().map(|&vertex| value(vertex as usize)).collect();
        columns.extend((0..width).map(|axis| (values.iter().map(|value| value[axis]).collect(), weight)));
    };
    // Weights are relative to a piece's size, and on a large surface a slight turn of the normal moves a band far.
    add(3, if is_whole { 0.25 } else { 1.2 }, &|vertex| {
        surface.normals.get(vertex).map_or(Vec3::ZERO, |normal| normal.normalize_or_zero())
    });
    for uvs in surface.uvs.iter().filter(|uvs| !uvs.is_empty()) {
        let uv = |vertex: usize| if uvs[vertex].is_finite() { uvs[vertex] } else { Vec2::ZERO }.extend(0.0);
        let span = 2.0 * Bounds::around(vertices.iter().map(|&vertex| uv(vertex as usize))).radius();
        add(2, 2.0 / span.max(0.01), &uv);
    }
    if !surface.colors.is_empty() {
        add(3, 1.0, &|vertex| surface.colors[vertex].truncate() * surface.colors[vertex].w);
    }
    // Each joint and each morph target stands for a direction, so that vertices which move alike look alike.
    let direction = |index: usize| (Vec3::new(0.8191, 0.6710, 0.5497) * index as f32).fract();
    if !primitive.influences.is_empty() {
        let pulls = |vertex: usize| {
            primitive.influences.iter().flat_map(move |set| set[vertex].joints.into_iter().zip(set[vertex].weights))
        };
        add(3, 0.25, &|vertex| pulls(vertex).map(|(joint, weight)| direction(joint.into()) * weight).sum());
    }
    if !primitive.morphs.is_empty() {
        let offsets = |vertex: usize| {
            primitive
                .morphs
                .iter()
                .enumerate()
                .filter_map(move |(i, m)| Some(m.positions.get(vertex)? * (0.5 + direction(i))))
        };
        add(3, 8.0 / primitive.bounds.radius().max(1e-20), &|vertex| offsets(vertex).sum());
    }
    let rows = (0..vertices.len()).flat_map(|vertex| columns.iter().map(move |(values, _)| values[vertex]));
    (rows.collect(), columns.iter().map(|&(_, weight)| weight).collect())
}
