//! GPU time for each pass.

use wgpu::BufferUsages;

use super::{Context, RenderError};

const QUERIES: u32 = 256;

/// The GPU's time in one pass of a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassTime {
    /// The pass.
    pub name: &'static str,
    /// Its time.
    pub milliseconds: f64,
}

pub(crate) struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    labels: Vec<&'static str>,
}

impl Timer {
    pub(super) fn new(context: &Context) -> Self {
        let descriptor =
            wgpu::QuerySetDescriptor { label: Some("pass times"), ty: wgpu::QueryType::Timestamp, count: QUERIES };
        let buffer = |usage: BufferUsages| context.buffer("pass times", 8 * u64::from(QUERIES), usage);
        Self {
            queries: context.device.create_query_set(&descriptor),
            resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            labels: Vec::new(),
        }
    }

    pub(super) fn restart(&mut self) {
        self.labels.clear();
    }

    /// The first of two queries for a pass.
    pub(super) fn next(&mut self, label: &'static str) -> Option<(&wgpu::QuerySet, u32)> {
        let first = Some(2 * self.labels.len() as u32).filter(|&first| first < QUERIES)?;
        self.labels.push(label);
        Some((&self.queries, first))
    }

    pub(super) fn resolve(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.resolve_query_set(&self.queries, 0..2 * self.labels.len() as u32, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, None);
    }

    /// Waits for the last frame. Passes of one name are added together.
    pub fn read(&self, context: &Context) -> Result<Vec<PassTime>, RenderError> {
        if self.labels.is_empty() {
            return Ok(Vec::new());
        }
        let ticks: Vec<[u64; 2]> = context.read_mapped(&self.readable, None, bytemuck::pod_collect_to_vec)?;
        let mut times: Vec<PassTime> = Vec::new();
        for (&name, [begin, end]) in self.labels.iter().zip(ticks) {
            let milliseconds = end.saturating_sub(begin) as f64 * f64::from(context.queue.get_timestamp_period()) / 1e6;
            match times.iter_mut().find(|time| time.name == name) {
                Some(time) => time.milliseconds += milliseconds,
                None => times.push(PassTime { name, milliseconds }),
            }
        }
        Ok(times)
    }
}
