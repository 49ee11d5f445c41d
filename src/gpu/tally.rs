//! A list's length as one kernel counts it, which sizes the next kernel's dispatch. See `tally.wesl`.

use wgpu::BufferUsages;

use super::{Groups, Recorder, RenderError, Stretchy};

const WORDS: usize = 5;

pub(crate) struct Tally(Stretchy);

impl Tally {
    pub fn new() -> Self {
        Self(Stretchy::new("workgroups", BufferUsages::INDIRECT))
    }

    /// Starts a new count, and gives the dispatch over it.
    pub fn offer(&mut self, recorder: &mut Recorder<'_>) -> Result<Groups, RenderError> {
        let buffer = self.0.reserve::<u32>(recorder.context, WORDS)?;
        recorder.offer_zeroed("tally", &buffer, WORDS);
        recorder.offer("tallied", &buffer);
        Ok(Groups::Counted { buffer, offset: 0 })
    }
}
