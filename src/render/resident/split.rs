//! Cuts large primitives into compact pieces, which are culled and simplified one by one.

use glam::Vec3;

use crate::{Bounds, asset::Primitive};

/// So many triangles have fewer vertices than 16-bit indices can name.
const PIECE_ELEMENTS: usize = 16_384;
/// The most bytes that morph targets may give one piece.
const PIECE_MORPH_BYTES: usize = 64 << 20;

/// The elements of each piece. With `in_order`, pieces keep the file's order, which blending needs.
pub(super) fn split(primitive: &Primitive, indices: &[u32], in_order: bool) -> Vec<Vec<u32>> {
    // Three vertices to a triangle, each with up to seven offsets of 16 bytes for a target.
    let most = PIECE_ELEMENTS.min(PIECE_MORPH_BYTES / (3 * 7 * 16 * primitive.morphs.len()).max(1));
    let count = primitive.element_count;
    if in_order || count <= most {
        return (0..count)
            .step_by(most)
            .map(|first| (first as u32..(first + most).min(count) as u32).collect())
            .collect();
    }
    let corners = indices.iter().step_by(primitive.topology.corners());
    let mut places: Vec<(Vec3, u32)> =
        corners.zip(0..).map(|(&corner, element)| (primitive.positions[corner as usize], element)).collect();
    halves(&mut places, most)
}

fn halves(places: &mut [(Vec3, u32)], most: usize) -> Vec<Vec<u32>> {
    if places.len() <= most {
        let mut elements: Vec<u32> = places.iter().map(|&(_, element)| element).collect();
        elements.sort_unstable();
        return vec![elements];
    }
    let axis = Bounds::around(places.iter().step_by(61).map(|&(place, _)| place)).half_size().max_position();
    let middle = places.len() / 2;
    places.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = places.split_at_mut(middle);
    let (mut pieces, more) = rayon::join(|| halves(low, most), || halves(high, most));
    pieces.extend(more);
    pieces
}
