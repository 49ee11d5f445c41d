//! Geometry lives in a few large buffers, each small enough to bind as storage.

use std::{
    ops::Range,
    sync::{Arc, Mutex, Weak},
};

use range_alloc::RangeAllocator;
use wgpu::BufferUsages;

use crate::gpu::{Context, RenderError};

/// Space is counted in rows of this many bytes.
pub(super) const ROW_BYTES: u64 = 16;
/// Vertices have two or three rows, so that a slice starts on a whole vertex of either size.
const ALIGNMENT_ROWS: u32 = 6;
const SMALLEST_PAGE_BYTES: u64 = 1 << 20;
const LARGEST_PAGE_BYTES: u64 = 128 << 20;

pub(in crate::render) struct Page {
    pub buffer: wgpu::Buffer,
    /// Orders pages the same way in every run.
    pub serial: u32,
    free: Mutex<RangeAllocator<u32>>,
}

/// Rows of a page. Dropping it frees them, and the page with its last slice.
pub(in crate::render) struct Slice {
    pub page: Arc<Page>,
    pub rows: Range<u32>,
}

impl Drop for Slice {
    fn drop(&mut self) {
        if let Ok(mut free) = self.page.free.lock() {
            free.free_range(self.rows.clone());
        }
    }
}

#[derive(Default)]
pub(super) struct Pages {
    pages: Vec<Weak<Page>>,
    made: u32,
}

impl Pages {
    /// `bytes_to_come` estimates this and the next allocations, and sizes a new page.
    pub fn allocate(&mut self, context: &Context, rows: usize, bytes_to_come: u64) -> Result<Slice, RenderError> {
        let rows = rows.max(1).next_multiple_of(ALIGNMENT_ROWS as usize) as u64;
        let largest = LARGEST_PAGE_BYTES.min(context.largest_storage());
        RenderError::check_limit("bytes in one piece of a mesh", rows * ROW_BYTES, largest)?;
        self.pages.retain(|page| page.strong_count() > 0);
        let take = |page: Arc<Page>| {
            let rows = page.free.lock().ok()?.allocate_range(rows as u32).ok()?;
            Some(Slice { page, rows })
        };
        if let Some(slice) = self.pages.iter().rev().filter_map(Weak::upgrade).find_map(take) {
            return Ok(slice);
        }
        let page_rows = bytes_to_come.max(rows * ROW_BYTES).max(SMALLEST_PAGE_BYTES).min(largest) / ROW_BYTES;
        let usage = BufferUsages::VERTEX | BufferUsages::INDEX | BufferUsages::STORAGE | BufferUsages::COPY_DST;
        let buffer = context.buffer("geometry", page_rows * ROW_BYTES, usage);
        let page =
            Arc::new(Page { buffer, serial: self.made, free: Mutex::new(RangeAllocator::new(0..page_rows as u32)) });
        self.made += 1;
        self.pages.push(Arc::downgrade(&page));
        take(page).ok_or(RenderError::OutOfMemory)
    }
}
