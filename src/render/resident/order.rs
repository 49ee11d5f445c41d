//! Puts batches in drawing order. That order decides ties in depth, and the pages that pieces lie in
//! depend on what a renderer held before. So states tell pages apart, but orders mostly do not.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{Batch, Item};
use crate::shader::Features;

/// Up to this size, a model or the posed copies may be drawn from their pages in any order.
pub(super) const UNORDERED_BYTES: u64 = 32 << 20;

/// What a batch is ordered by, besides its pipeline and look.
pub(super) struct Rank {
    pub material: usize,
    pub model: u64,
    /// Only for geometry so large that drawing must keep to one page at a time.
    pub pages: Option<[u32; 2]>,
}

pub(super) fn ordered_by_state(batches: Vec<Batch>, mut items: Vec<Item>) -> (Vec<Batch>, Vec<Item>) {
    let shading = |batch: &Batch| {
        let pipeline = (batch.layer, batch.features, batch.double_sided, batch.piece.shape.topology);
        (pipeline, batch.look, batch.rank.material, batch.posed.is_some())
    };
    let mut numbered: Vec<(usize, Batch)> = batches.into_iter().enumerate().collect();
    numbered.sort_by_cached_key(|(_, batch)| (shading(batch), batch.rank.pages));
    let mut places = vec![0; numbered.len()];
    let (mut states, mut depth_states, mut depth_orders) = Default::default();
    for ((old, batch), place) in numbered.iter_mut().zip(0..) {
        places[*old] = place;
        let (shape, pages) = (&batch.piece.shape, [batch.vertices.serial, batch.piece.slice.page.serial]);
        let material = batch.features.intersects(Features::CUT_OUT | Features::HULL).then(|| shading(batch));
        let normals = batch.features & (Features::NORMALS | Features::FLAT);
        let depth = (material, normals, shape.rows, shape.topology, batch.double_sided, batch.posed.is_some());
        batch.state = number_of(&mut states, (shading(batch), pages));
        batch.depth_state = number_of(&mut depth_states, (depth, pages));
        batch.depth_order = number_of(&mut depth_orders, (depth, batch.rank.model, batch.rank.pages));
    }
    items.iter_mut().for_each(|item| item.batch = places[item.batch as usize]);
    items.sort_by_key(|item| item.batch);
    (numbered.into_iter().map(|(_, batch)| batch).collect(), items)
}

/// Numbers keys in the order in which they first come.
fn number_of<K: Eq + Hash>(numbers: &mut FxHashMap<K, u32>, key: K) -> u32 {
    let count = numbers.len() as u32;
    *numbers.entry(key).or_insert(count)
}
