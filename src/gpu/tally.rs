//! A list's length as one kernel counts it, which sizes the next kernel's dispatch. See `tally.wesl`.

use super::{Groups, Recorder, RenderError};

const WORDS: usize = 5;

impl Recorder<'_> {
    /// Starts a new count, and gives the dispatch over it.
    pub fn offer_tally(&mut self) -> Result<Groups, RenderError> {
        let buffer = self.offer_zeros("tally", WORDS)?;
        self.offer("tallied", &buffer);
        Ok(Groups::Counted { buffer, offset: 0 })
    }
}
