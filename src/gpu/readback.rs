//! Brings a texture of 4-byte texels back to the CPU.

use std::sync::mpsc;

use glam::UVec2;
use wgpu::BufferUsages;

use super::{Context, RenderError};

/// A copy that is on its way. Its buffer can serve the next one.
pub(crate) struct Readback {
    buffer: wgpu::Buffer,
    size: UVec2,
    submission: wgpu::SubmissionIndex,
}

fn row_bytes(size: UVec2) -> u32 {
    (4 * size.x).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

impl Readback {
    pub fn start(context: &Context, texture: &wgpu::Texture, spare: Option<Self>) -> Self {
        let size = UVec2::new(texture.width(), texture.height());
        let bytes = u64::from(row_bytes(size)) * u64::from(size.y);
        let buffer = spare.map(|spare| spare.buffer).filter(|buffer| buffer.size() >= bytes);
        let buffer = buffer
            .unwrap_or_else(|| context.buffer("readback", bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST));
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes(size)), rows_per_image: None };
        let mut encoder = context.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        Self { buffer, size, submission: context.queue.submit([encoder.finish()]) }
    }

    /// Waits, and calls `take` with each row from the top.
    pub fn rows(&self, context: &Context, mut take: impl FnMut(u32, &[[u8; 4]])) -> Result<(), RenderError> {
        context.read_mapped(&self.buffer, Some(self.submission.clone()), |bytes| {
            for (y, row) in (0..self.size.y).zip(bytes.chunks(row_bytes(self.size) as usize)) {
                take(y, &row.as_chunks().0[..self.size.x as usize]);
            }
        })
    }
}

impl Context {
    pub(super) fn read_mapped<T>(
        &self,
        buffer: &wgpu::Buffer,
        after: Option<wgpu::SubmissionIndex>,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, RenderError> {
        let (done, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| _ = done.send(outcome));
        self.wait_for(after)?;
        if !matches!(mapped.recv(), Ok(Ok(()))) {
            return Err(RenderError::DeviceLost);
        }
        let value = read(&buffer.get_mapped_range(..).map_err(|_| RenderError::DeviceLost)?);
        buffer.unmap();
        Ok(value)
    }
}
