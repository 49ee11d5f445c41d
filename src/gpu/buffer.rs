//! Buffers that grow to what a frame needs, and stay that large.

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::{Context, RenderError};

pub(crate) struct Stretchy {
    /// Also names the contents in the error for too many of them.
    label: &'static str,
    usage: BufferUsages,
    buffer: Option<wgpu::Buffer>,
}

impl Stretchy {
    /// A storage buffer, which may have other uses too.
    pub fn new(label: &'static str, usage: BufferUsages) -> Self {
        Self { label, usage: usage | BufferUsages::STORAGE | BufferUsages::COPY_DST, buffer: None }
    }

    /// The buffer, with room for `count` of `T`. Growing loses its contents.
    pub fn reserve<T>(&mut self, context: &Context, count: usize) -> Result<wgpu::Buffer, RenderError> {
        RenderError::check_limit(self.label, count as u64, context.largest_storage() / size_of::<T>() as u64)?;
        let bytes = (count.max(1) * size_of::<T>()) as u64;
        if self.buffer.as_ref().is_some_and(|buffer| buffer.size() < bytes) {
            self.buffer = None;
        }
        // The slack keeps a count that drifts from frame to frame from making buffers.
        let size = (bytes + bytes / 2).next_multiple_of(4096).min(context.largest_storage());
        Ok(self.buffer.get_or_insert_with(|| context.buffer(self.label, size, self.usage)).clone())
    }
}

const BLOCK_BYTES: usize = 1024;
/// Changes closer than this go in one write, since each has a cost of its own.
const GAP_BYTES: usize = 64 << 10;

/// A buffer whose contents are kept on the CPU too, so that only the stretches that changed are sent.
pub(crate) struct Mirror<T> {
    buffer: Stretchy,
    sent: Vec<T>,
}

impl<T: Pod> Mirror<T> {
    pub fn new(label: &'static str, usage: BufferUsages) -> Self {
        Self { buffer: Stretchy::new(label, usage), sent: Vec::new() }
    }

    pub fn upload(&mut self, context: &Context, items: Vec<T>) -> Result<wgpu::Buffer, RenderError> {
        let buffer = self.buffer.reserve::<T>(context, items.len())?;
        let (new, old): (&[u8], &[u8]) = (bytemuck::cast_slice(&items), bytemuck::cast_slice(&self.sent));
        // A longer list may be in a new buffer, which holds nothing yet.
        let old = if new.len() > old.len() { &[] } else { old };
        let block = |start: usize| start..(start + BLOCK_BYTES).min(new.len());
        let blocks = (0..new.len()).step_by(BLOCK_BYTES).map(block);
        let changed: Vec<_> = blocks.filter(|block| new.get(block.clone()) != old.get(block.clone())).collect();
        for near in changed.chunk_by(|before, after| after.start - before.end < GAP_BYTES) {
            context.write(&buffer, near[0].start as u64, &new[near[0].start..near[near.len() - 1].end]);
        }
        self.sent = items;
        Ok(buffer)
    }
}
