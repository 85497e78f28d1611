//! Vertex and index buffers, whose writes never interrupt a render pass.
//!
//! The bytes are kept in memory, and what changed is copied to the device ahead of all the passes
//! of a submission. Once a write replaces what a draw of the same submission needs, the buffer has
//! *diverged*: until the next submission, each draw takes the bytes it needs from memory.

use std::ops::Range;

use cna_render::{BufferKind, Result, SetDataOptions};
use wgpu::BufferUsages;

use crate::MAX_ARENA_LEN;
use crate::commands::Commands;
use crate::context::Context;

/// Larger writes go through wgpu, as do those that the arena has no room left for, so that loading
/// a level does not make the arena large for good.
const MAX_ARENA_UPLOAD: usize = 8 << 20;

pub struct Buffer {
    /// Padded to a multiple of 4, the unit of copies.
    pub bytes: Vec<u8>,
    pub on_device: wgpu::Buffer,
    /// Whether it may hold the 16-bit index at which today's GPUs restart a strip.
    pub may_restart: bool,
    pub has_diverged: bool,
    /// Whether a draw that is not yet submitted reads the device's bytes.
    pub is_in_use: bool,
    kind: BufferKind,
    /// What the device lacks.
    changed: Option<Range<usize>>,
}

pub fn has_restart(indices: &[u8]) -> bool {
    // Without an early exit the loop is vectorised.
    indices.as_chunks().0.iter().fold(false, |found, &it| found | (it == [u8::MAX; 2]))
}

impl Buffer {
    pub fn new(context: &Context, kind: BufferKind, len: usize) -> Result<Self> {
        let usage = match kind {
            BufferKind::Vertex => BufferUsages::VERTEX,
            BufferKind::Index => BufferUsages::INDEX,
        };
        let len = len.max(1).next_multiple_of(4);
        Ok(Self {
            on_device: context.buffer(len, usage | BufferUsages::COPY_DST)?,
            bytes: vec![0; len],
            may_restart: false,
            has_diverged: false,
            is_in_use: false,
            kind,
            changed: None,
        })
    }

    pub fn write(
        &mut self,
        context: &Context,
        commands: &mut Commands,
        offset: usize,
        data: &[u8],
        options: SetDataOptions,
    ) {
        if options != SetDataOptions::NoOverwrite && self.is_in_use {
            self.upload(context, commands);
            self.has_diverged = true;
        }
        self.bytes[offset..offset + data.len()].copy_from_slice(data);
        let (start, end) = (offset & !3, (offset + data.len()).next_multiple_of(4));
        self.may_restart |= self.kind == BufferKind::Index && has_restart(&self.bytes[start..end]);
        let before = self.changed.take().unwrap_or(start..end);
        self.changed = Some(before.start.min(start)..before.end.max(end));
    }

    /// Sends what the draws of this submission need, at most once.
    pub fn upload(&mut self, context: &Context, commands: &mut Commands) {
        if !self.is_in_use || self.has_diverged {
            return;
        }
        let room = MAX_ARENA_LEN.saturating_sub(commands.arena.len()).min(MAX_ARENA_UPLOAD);
        match self.changed.take() {
            Some(range) if range.len() > room => {
                context.queue.write_buffer(&self.on_device, range.start as u64, &self.bytes[range]);
            }
            Some(range) => commands.upload(&self.on_device, range.start, &self.bytes[range]),
            None => {}
        }
    }
}
