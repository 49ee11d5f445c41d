//! Keeps a software rasteriser's threads busy. It sets up all of a pass's triangles on one thread
//! before the others may fill any, unless a timestamp makes it hand over what it has so far.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// More than one pass hands over, since a pass may use each query only once.
const QUERIES: u32 = 256;
/// Draws are handed over in this many legs, if those are long enough.
const LEGS: u64 = 32;
const LEAST_LEG_INDICES: u64 = 40_000;

pub(crate) struct Relay {
    queries: wgpu::QuerySet,
    next: AtomicU32,
}

/// Counts a pass's indices towards its next handover.
pub(crate) struct Legs<'a> {
    relay: &'a Relay,
    leg_indices: u64,
    counted: u64,
}

impl Relay {
    /// `None` if the device cannot take timestamps inside a pass.
    pub(super) fn new(device: &wgpu::Device) -> Option<Self> {
        let needed = wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES;
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: QUERIES };
        let make = || Self { queries: device.create_query_set(&descriptor), next: AtomicU32::new(0) };
        device.features().contains(needed).then(make)
    }

    pub fn legs(&self, indices: u64) -> Legs<'_> {
        Legs { relay: self, leg_indices: (indices / LEGS).max(LEAST_LEG_INDICES), counted: 0 }
    }
}

impl Legs<'_> {
    /// Counts a draw, unless the leg is full.
    pub fn take(&mut self, indices: u64) -> bool {
        let has_room = self.counted < self.leg_indices;
        self.counted += if has_room { indices } else { 0 };
        has_room
    }

    pub fn hand_over_if_full(&mut self, pass: &mut wgpu::RenderPass<'_>) {
        if self.counted >= self.leg_indices {
            pass.write_timestamp(&self.relay.queries, self.relay.next.fetch_add(1, Relaxed) % QUERIES);
            self.counted = 0;
        }
    }
}
