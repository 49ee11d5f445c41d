//! Keeps a software rasteriser's threads busy. It sets up all of a pass's triangles on one thread
//! before the others may fill any, unless a timestamp makes it hand over what it has so far.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// More than one pass hands over, since a pass may use each query only once.
const QUERIES: u32 = 256;

pub(crate) struct Relay {
    queries: wgpu::QuerySet,
    next: AtomicU32,
}

impl Relay {
    /// `None` on a GPU, which needs no help.
    pub(super) fn new(device: &wgpu::Device) -> Option<Self> {
        let needed = wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES;
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: QUERIES };
        (device.adapter_info().device_type == wgpu::DeviceType::Cpu && device.features().contains(needed))
            .then(|| Self { queries: device.create_query_set(&descriptor), next: AtomicU32::new(0) })
    }

    pub fn hand_over(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.write_timestamp(&self.queries, self.next.fetch_add(1, Relaxed) % QUERIES);
    }
}
