//! Buffers that grow to what a frame needs, and stay that large.

use std::ops::Range;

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
        // The slack keeps a count that drifts from frame to frame from making buffers.
        self.reserve_with_slack::<T>(context, count, count / 2)
    }

    /// Likewise, for a count that holds steady.
    pub fn reserve_exact<T>(&mut self, context: &Context, count: usize) -> Result<wgpu::Buffer, RenderError> {
        self.reserve_with_slack::<T>(context, count, 0)
    }

    /// Sends the stretches of `items` that have changed, which must be all of them if there are more than before.
    pub fn update<T: Pod>(
        &mut self,
        context: &Context,
        items: &[T],
        changed: impl Iterator<Item = Range<usize>>,
    ) -> Result<wgpu::Buffer, RenderError> {
        let (buffer, changed) = (self.reserve::<T>(context, items.len())?, Vec::from_iter(changed));
        for near in changed.chunk_by(|before, after| (after.start - before.end) * size_of::<T>() < GAP_BYTES) {
            let (first, end) = (near[0].start, near[near.len() - 1].end);
            context.write(&buffer, (first * size_of::<T>()) as u64, bytemuck::cast_slice(&items[first..end]));
        }
        Ok(buffer)
    }

    fn reserve_with_slack<T>(
        &mut self,
        context: &Context,
        count: usize,
        slack: usize,
    ) -> Result<wgpu::Buffer, RenderError> {
        RenderError::check_limit(self.label, count as u64, context.largest_storage() / size_of::<T>() as u64)?;
        let bytes = (count.max(1) * size_of::<T>()) as u64;
        if self.buffer.as_ref().is_some_and(|buffer| buffer.size() < bytes) {
            self.buffer = None;
        }
        let size = (bytes + (slack * size_of::<T>()) as u64).next_multiple_of(4096).min(context.largest_storage());
        Ok(self.buffer.get_or_insert_with(|| context.buffer(self.label, size, self.usage)).clone())
    }
}

const BLOCK_BYTES: usize = 1024;
/// Changes closer than this go in one write, since each has a cost of its own.
const GAP_BYTES: usize = 32 << 10;

/// A buffer whose contents are kept on the CPU too, so that only the stretches that changed are sent.
pub(crate) struct Mirror<T> {
    buffer: Stretchy,
    sent: Vec<T>,
    /// Whether `spare` is in use, and so the list before `sent` is worth keeping.
    recycles: bool,
    replaced: Vec<T>,
}

impl<T: Pod> Mirror<T> {
    pub fn new(label: &'static str, usage: BufferUsages) -> Self {
        Self { buffer: Stretchy::new(label, usage), sent: Vec::new(), recycles: false, replaced: Vec::new() }
    }

    /// A list that it has finished with, to fill for the next upload. A large new one would cost its page faults.
    pub fn spare(&mut self) -> Vec<T> {
        self.recycles = true;
        std::mem::take(&mut self.replaced)
    }

    pub fn upload(&mut self, context: &Context, items: Vec<T>) -> Result<wgpu::Buffer, RenderError> {
        // A longer list may be in a new buffer, which holds nothing yet.
        let old = if items.len() > self.sent.len() { &[] } else { &self.sent[..] };
        let length = BLOCK_BYTES.div_ceil(size_of::<T>());
        let blocks = (0..items.len()).step_by(length).map(|start| start..(start + length).min(items.len()));
        let bytes = bytemuck::cast_slice::<T, u8>;
        let changed = blocks.filter(|block| old.get(block.clone()).map(bytes) != Some(bytes(&items[block.clone()])));
        let buffer = self.buffer.update(context, &items, changed)?;
        self.replaced = Some(std::mem::replace(&mut self.sent, items)).filter(|_| self.recycles).unwrap_or_default();
        Ok(buffer)
    }
}
