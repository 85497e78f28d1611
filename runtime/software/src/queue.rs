//! Clears and draws that wait to be done together.
//!
//! Waiting lets many small draws share the cores, and lets each tile be finished while it is in
//! the cache.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64};

use cna_render::*;

use crate::geometry::{Chunk, Piece};
use crate::shader::{Environment, Program};
use crate::simd::Level;
use crate::texture::Texture;
use crate::texture::surface::Grid;

/// Zeros after the end of vertex data, since every attribute is read as 16 bytes.
pub const PADDING: usize = 16;
/// About how many primitives one thread takes at a time.
const CHUNK_WEIGHT: usize = 2048;
/// What a draw costs besides its primitives, counted in primitives.
const PIECE_WEIGHT: usize = 16;
/// How much may wait, which bounds the memory that it takes.
const MAX_CHUNKS: usize = 128;
const MAX_COPIED: usize = 32 << 20;

pub struct Buffer {
    /// Its contents, and then [`PADDING`].
    pub bytes: Vec<u8>,
    /// The last round of vertex work that reads it.
    pub last_use: u64,
}

#[derive(Default)]
pub struct Query {
    pub samples: AtomicU64,
    /// The last batch of queued work that adds to it.
    pub last_use: u64,
}

/// What queued work refers to.
#[derive(Default)]
pub struct Resources {
    pub textures: Table<Texture>,
    pub buffers: Table<Buffer>,
    pub queries: Table<Query>,
}

/// Where vertices or indices lie until they are used.
#[derive(Debug, Clone)]
pub enum Source {
    Buffer(BufferId, usize),
    Copied(Range<usize>),
}

/// What a draw's shaders read, in [`Queue::numbers`].
#[derive(Debug, Clone, Default)]
pub struct Numbers {
    uniforms: usize,
    constants: [Range<usize>; 2],
}

/// A draw. Its numbers are places in the lists of the [`Queue`].
pub struct Job {
    pub program: Arc<Program>,
    numbers: Numbers,
    state: usize,
    bindings: [usize; 2],
    streams: usize,
    /// The indices, and whether they have 32 bits.
    pub indices: Option<(Source, bool)>,
    pub base_vertex: i32,
    pub primitive: PrimitiveType,
    pub query: Option<QueryId>,
}

/// A clear, with the words that it stores.
pub struct Fill {
    pub colors: [Option<[u32; 4]>; 4],
    pub depth: Option<u32>,
    pub stencil: Option<u32>,
}

#[derive(Default)]
pub struct Queue {
    pub jobs: Vec<Job>,
    pub fills: Vec<Fill>,
    states: Vec<DrawState>,
    numbers: Vec<f32>,
    bindings: Vec<Binding>,
    streams: Vec<Source>,
    copied: Vec<u8>,
    /// The revisions of the last job's constants.
    revisions: [u64; 2],
    pub overrun: AtomicBool,
}

impl Queue {
    fn keep(&mut self, data: Data) -> Source {
        match data {
            Data::Buffer(buffer, offset) => Source::Buffer(buffer, offset),
            Data::User(bytes) => {
                let start = self.copied.len();
                self.copied.extend_from_slice(bytes);
                self.copied.extend([0; PADDING]);
                Source::Copied(start..self.copied.len())
            }
        }
    }

    fn evaluate(&mut self, program: &Program, stages: [&Stage; 2]) -> Numbers {
        let uniforms = self.numbers.len();
        program.uniforms.evaluate(stages.map(|it| it.constants), &mut self.numbers);
        let constants = [0, 1].map(|stage| {
            let start = self.numbers.len();
            if program.indexes_constants[stage] {
                self.numbers.extend_from_slice(stages[stage].constants.floats.as_flattened());
                self.numbers.extend([0.0; 4]);
            }
            start..self.numbers.len()
        });
        Numbers { uniforms, constants }
    }

    /// Copies all that a draw borrows, and gives its job's number.
    pub fn push(
        &mut self,
        draw: &Draw,
        stages: [&Stage; 2],
        program: Arc<Program>,
        query: Option<QueryId>,
    ) -> u32 {
        let revisions = stages.map(|it| it.revision);
        let numbers = match self.jobs.last() {
            Some(last) if revisions == self.revisions && Arc::ptr_eq(&last.program, &program) => {
                last.numbers.clone()
            }
            _ => self.evaluate(&program, stages),
        };
        self.revisions = revisions;
        if self.states.last() != Some(draw.state) {
            self.states.push(*draw.state);
        }
        let bindings = stages.map(|stage| {
            self.bindings.extend_from_slice(stage.bindings);
            self.bindings.len() - stage.bindings.len()
        });
        let streams = self.streams.len();
        for &stream in draw.streams {
            let source = self.keep(stream);
            self.streams.push(source);
        }
        let indices = draw.indices.map(|it| (self.keep(it.data), it.wide));
        let (state, base_vertex, primitive) =
            (self.states.len() - 1, draw.base_vertex, draw.primitive);
        self.jobs.push(Job {
            program,
            numbers,
            state,
            bindings,
            streams,
            indices,
            base_vertex,
            primitive,
            query,
        });
        self.jobs.len() as u32 - 1
    }

    pub fn is_full(&self) -> bool {
        self.copied.len() + 4 * self.numbers.len() > MAX_COPIED
    }

    pub fn clear(&mut self) {
        self.jobs.clear();
        self.fills.clear();
        self.states.clear();
        self.numbers.clear();
        self.bindings.clear();
        self.streams.clear();
        self.copied.clear();
    }
}

/// The queue's primitives, in order and in equal shares. Their memory is used again.
#[derive(Default)]
pub struct Chunks {
    all: Vec<Chunk>,
    used: usize,
    /// How many need no more vertex work.
    finished: usize,
    /// What the last one has been given.
    weight: usize,
}

impl Chunks {
    /// Splits a draw into pieces.
    pub fn pieces(job: u32, primitives: u32, instances: u32) -> impl Iterator<Item = Piece> {
        let most = CHUNK_WEIGHT as u32;
        let together = (most / primitives.max(1)).max(1);
        let shares = |len: u32, step: u32| {
            (0..len).step_by(step as usize).map(move |it| it..len.min(it.saturating_add(step)))
        };
        shares(instances, together).flat_map(move |instances| {
            shares(primitives, most).map(move |primitives| Piece::Draw {
                job,
                primitives,
                instances: instances.clone(),
            })
        })
    }

    pub fn push(&mut self, piece: Piece) {
        if self.used == self.finished || self.weight >= CHUNK_WEIGHT {
            (self.used, self.weight) = (self.used + 1, 0);
            self.all.resize_with(self.all.len().max(self.used), Chunk::default);
            self.all[self.used - 1].clear();
        }
        self.weight += PIECE_WEIGHT + piece.primitive_count();
        self.all[self.used - 1].pieces.push(piece);
    }

    pub fn is_full(&self) -> bool {
        self.used >= MAX_CHUNKS
    }

    /// The chunks that are due for vertex work, each with whether it will get no more pieces.
    pub fn take_unfinished(&mut self, close: bool) -> Vec<(&mut Chunk, bool)> {
        let start = self.finished;
        self.finished = if close { self.used } else { self.used.saturating_sub(1).max(start) };
        self.all[start..self.used].iter_mut().zip((start..).map(|it| it < self.finished)).collect()
    }

    pub fn used(&self) -> &[Chunk] {
        &self.all[..self.used]
    }

    pub fn clear(&mut self) {
        (self.used, self.finished) = (0, 0);
    }
}

/// All that the threads read while they work through the queue.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub level: Level,
    pub grid: Grid,
    pub queue: &'a Queue,
    pub resources: &'a Resources,
}

impl<'a> Scene<'a> {
    pub fn state(&self, job: &Job) -> &'a DrawState {
        &self.queue.states[job.state]
    }

    pub fn bytes(&self, source: &Source) -> &'a [u8] {
        match source {
            Source::Buffer(buffer, offset) => {
                self.resources.buffers[buffer.0].bytes.get(*offset..).unwrap_or(&[])
            }
            Source::Copied(range) => &self.queue.copied[range.clone()],
        }
    }

    pub fn stream(&self, job: &Job, stream: u8) -> &'a [u8] {
        self.bytes(&self.queue.streams[job.streams + usize::from(stream)])
    }

    pub fn environment(&self, job: &Job) -> Environment<'a> {
        let queue = self.queue;
        Environment {
            level: self.level,
            uniforms: &queue.numbers[job.numbers.uniforms..],
            constants: job.numbers.constants.clone().map(|it| queue.numbers[it].as_chunks().0),
            bindings: job.bindings.map(|it| &queue.bindings[it..]),
            textures: &self.resources.textures,
            overrun: &queue.overrun,
        }
    }
}
