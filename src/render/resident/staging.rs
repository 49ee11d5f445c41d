//! Bounds the memory that large uploads hold while they are on their way.

use crate::gpu::{Context, RenderError};

/// Sends `items` in batches of about `size_per_thread` for each thread, and waits for the GPU between them.
pub(super) fn in_batches<T>(
    context: &Context,
    mut items: &[T],
    size_per_thread: usize,
    size: impl Fn(&T) -> usize,
    mut send: impl FnMut(&[T]) -> Result<(), RenderError>,
) -> Result<(), RenderError> {
    let batch_size = size_per_thread * rayon::current_num_threads();
    while !items.is_empty() {
        let starts = items.iter().scan(0, |total, item| Some(std::mem::replace(total, *total + size(item))));
        send(items.split_off(..starts.take_while(|&start| start < batch_size).count()).unwrap_or_default())?;
        if !items.is_empty() {
            context.flush()?;
        }
    }
    Ok(())
}

/// Frees what loading and sending have used, so that the frame's targets can take its place.
pub(super) fn free(context: &Context) -> Result<(), RenderError> {
    context.flush()?;
    // glibc keeps freed memory for the thread that had it, where the driver's threads cannot reuse it.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: it takes no pointer, and locks each heap while it works.
    unsafe {
        libc::malloc_trim(0);
    }
    Ok(())
}
