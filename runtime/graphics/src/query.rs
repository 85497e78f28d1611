//! Counts the pixels that draws reach.

use cna_render::QueryId;

use crate::error::require;
use crate::resource::Owned;
use crate::{GraphicsDevice, Result};

/// Counts the samples that pass the depth and stencil tests between [`begin`](Self::begin) and
/// [`end`](Self::end). A device runs one at a time.
#[derive(Debug)]
pub struct OcclusionQuery {
    query: Owned<QueryId>,
    phase: Phase,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Phase {
    Unused,
    Counting,
    Ended,
}

impl OcclusionQuery {
    /// A query that has not run.
    pub fn new(device: &GraphicsDevice) -> Result<Self> {
        let id = device.lock().renderer.create_query()?;
        Ok(Self { query: Owned::new(device, id), phase: Phase::Unused })
    }

    /// Starts counting from zero.
    pub fn begin(&mut self) -> Result<()> {
        let device = self.query.owner.device()?;
        let mut core = device.lock();
        require!(!core.is_querying, State, "an occlusion query has begun and not ended");
        core.renderer.set_query(Some(self.query.id))?;
        (core.is_querying, self.phase) = (true, Phase::Counting);
        Ok(())
    }

    /// Stops counting.
    pub fn end(&mut self) -> Result<()> {
        require!(self.phase == Phase::Counting, State, "the occlusion query has not begun");
        let device = self.query.owner.device()?;
        let mut core = device.lock();
        (core.is_querying, self.phase) = (false, Phase::Ended);
        Ok(core.renderer.set_query(None)?)
    }

    /// Whether the count is known, so that [`pixel_count`](Self::pixel_count) will not wait.
    pub fn is_complete(&self) -> Result<bool> {
        Ok(self.phase == Phase::Ended && self.result(false)?.is_some())
    }

    /// The count. This waits for the draws if need be.
    pub fn pixel_count(&self) -> Result<u64> {
        require!(self.phase == Phase::Ended, State, "the occlusion query has not ended");
        Ok(self.result(true)?.unwrap_or_default())
    }

    fn result(&self, wait: bool) -> Result<Option<u64>> {
        Ok(self.query.owner.device()?.lock().renderer.query_result(self.query.id, wait)?)
    }
}

impl Drop for OcclusionQuery {
    fn drop(&mut self) {
        // This fails when the query is not counting or its device is gone, and then nothing is owed.
        let _ = self.end();
    }
}
