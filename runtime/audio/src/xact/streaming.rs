//! Streams waves from their banks' files, through a ring of constant size.
//!
//! The mixer asks for a passage and keeps its own place in it. If the frames are late, it plays
//! silence and drops them when they come, so that tracks stay together.

use std::ops::Range;
use std::sync::Arc;

use rtrb::{Consumer, Producer, RingBuffer};

use super::Notification;
use super::engine::Settings;
use super::wave_bank::{StreamedWave, Wave};
use crate::AudioError;
use crate::atomic::Atomic;
use crate::cursor::Cursor;
use crate::device::Feeder;
use crate::ring::{RingReader, RingWriter, ring};
use crate::samples::Decoder;
use crate::voice::Source;

/// Two thirds of a second at 48 kHz.
const RING_FRAMES: usize = 1 << 15;
/// About how many frames are read at once.
const CHUNK_FRAMES: usize = 1 << 12;

struct Request {
    ticket: u64,
    wave: usize,
    cursor: Cursor,
}

/// The mixer's end.
pub struct Stream {
    ring: RingReader,
    requests: Producer<Request>,
    /// The last request's, and that of the one whose frames follow the ring's last flush.
    ticket: u64,
    served: Arc<Atomic<u64>>,
    /// The frames of the passage that have had their time.
    taken: u64,
}

impl Stream {
    pub fn new(waves: Arc<[Arc<Wave>]>, settings: Arc<Settings>) -> (Self, StreamFeeder) {
        let ((writer, ring), (requests, asked)) = (ring(RING_FRAMES), RingBuffer::new(16));
        let served = Arc::<Atomic<u64>>::default();
        let chunk = Chunk {
            decoder: Decoder::new(waves.iter().map(|wave| wave.layout())),
            bytes: Vec::new(),
            planes: Default::default(),
            frames: 0..0,
        };
        let feeder = StreamFeeder {
            waves,
            settings,
            ring: writer,
            requests: asked,
            served: served.clone(),
            request: None,
            chunk,
        };
        (Self { ring, requests, ticket: 0, served, taken: 0 }, feeder)
    }

    pub fn request(&mut self, wave: usize, cursor: Cursor) {
        (self.ticket, self.taken) = (self.ticket + 1, 0);
        self.ring.skip_to(u64::MAX);
        let _ = self.requests.push(Request { ticket: self.ticket, wave, cursor });
    }

    /// The passage that was asked for, as far as `cursor` goes.
    pub fn source<'a>(&'a mut self, cursor: &'a mut Cursor) -> impl Source {
        struct Reading<'a>(&'a mut Stream, &'a mut Cursor);

        impl Source for Reading<'_> {
            fn read(&mut self, left: &mut [f32], right: &mut [f32]) -> usize {
                let (Self(stream, cursor), mut ready) = (self, 0);
                let frames = cursor.skip(left.len());
                if stream.served.get() == stream.ticket {
                    let place = stream.ring.marks.flushed.get() + stream.taken;
                    stream.ring.skip_to(place);
                    if stream.ring.position == place {
                        ready = stream.ring.read(&mut left[..frames], right);
                    }
                }
                left[ready..frames].fill(0.0);
                right[ready..frames].fill(0.0);
                stream.taken += frames as u64;
                frames
            }
        }
        Reading(self, cursor)
    }
}

/// The end that reads the file.
pub struct StreamFeeder {
    waves: Arc<[Arc<Wave>]>,
    settings: Arc<Settings>,
    ring: RingWriter,
    requests: Consumer<Request>,
    served: Arc<Atomic<u64>>,
    request: Option<Request>,
    chunk: Chunk,
}

/// The frames that were read last, which serve a short loop again and again.
struct Chunk {
    decoder: Decoder,
    bytes: Vec<u8>,
    planes: [Vec<f32>; 2],
    frames: Range<usize>,
}

impl Chunk {
    fn load(&mut self, wave: &StreamedWave, frame: usize) -> Result<(), AudioError> {
        let (unit_frames, unit_len) = wave.layout.unit();
        let (first, units) = (frame / unit_frames, CHUNK_FRAMES.div_ceil(unit_frames));
        wave.read(first as u64 * unit_len as u64, units * unit_len, &mut self.bytes)?;
        self.frames = first * unit_frames..wave.layout.frames.min((first + units) * unit_frames);
        self.planes.iter_mut().for_each(|plane| plane.resize(self.frames.len(), 0.0));
        self.decoder.forget();
        let layout = wave.layout.clone().cut_to(self.frames.len());
        self.decoder.decode(
            &layout,
            &self.bytes,
            0,
            self.planes.each_mut().map(|plane| &mut plane[..]),
        );
        Ok(())
    }
}

impl StreamFeeder {
    /// Reads enough for a cue to start on, on the thread that prepares it.
    pub fn fill_start(&mut self) {
        self.fill(RING_FRAMES - 2 * CHUNK_FRAMES);
    }

    /// Writes until the ring has only `spare` frames of room.
    fn fill(&mut self, spare: usize) {
        loop {
            while let Ok(request) = self.requests.pop() {
                self.ring.marks.flush();
                self.served.set(request.ticket);
                (self.request, self.chunk.frames) = (Some(request), 0..0);
            }
            let Some(Request { wave, cursor, .. }) = &mut self.request else { return };
            let Wave::Streamed(wave) = &*self.waves[*wave] else { return };
            let next = cursor.clone().advance(self.ring.room().saturating_sub(spare));
            if next.is_empty() {
                return;
            }
            if !self.chunk.frames.contains(&next.start)
                && let Err(error) = self.chunk.load(wave, next.start)
            {
                self.request = None;
                return self.settings.notify(Notification::StreamFailed(error));
            }
            let frames = cursor.advance(next.end.min(self.chunk.frames.end) - next.start);
            let [left, right] = self
                .chunk
                .planes
                .each_ref()
                .map(|plane| &plane[frames.start - self.chunk.frames.start..][..frames.len()]);
            self.ring.write(left.iter().zip(right).map(|(left, right)| [*left, *right]));
        }
    }
}

impl Feeder for StreamFeeder {
    fn feed(&mut self) -> bool {
        self.fill(0);
        !self.ring.is_abandoned()
    }
}
