//! A wait-free ring of frames, from a thread that decodes to the mixer.

use std::sync::Arc;

use rtrb::{Consumer, Producer, RingBuffer};

use crate::atomic::Atomic;

/// Places in the sequence of all frames ever written.
#[derive(Debug, Default)]
pub struct Marks {
    pub written: Atomic<u64>,
    /// Frames before this are to be dropped unheard.
    pub flushed: Atomic<u64>,
}

impl Marks {
    pub fn flush(&self) {
        self.flushed.update(|flushed| Some(flushed.max(self.written.get())));
    }
}

/// A ring with room for `frames`. Mono fills both sides.
pub fn ring(frames: usize) -> (RingWriter, RingReader) {
    let ((producer, consumer), marks) = (RingBuffer::new(frames.max(1)), Arc::<Marks>::default());
    (RingWriter { producer, marks: marks.clone() }, RingReader { consumer, marks, position: 0 })
}

#[derive(Debug)]
pub struct RingWriter {
    producer: Producer<[f32; 2]>,
    pub marks: Arc<Marks>,
}

impl RingWriter {
    pub fn room(&self) -> usize {
        self.producer.slots()
    }

    pub fn is_abandoned(&self) -> bool {
        self.producer.is_abandoned()
    }

    /// Takes as many frames as fit, and says how many.
    pub fn write(&mut self, frames: impl ExactSizeIterator<Item = [f32; 2]>) -> usize {
        let chunk = self.producer.write_chunk_uninit(frames.len().min(self.room()));
        let count = chunk.map_or(0, |chunk| chunk.fill_from_iter(frames));
        self.marks.written.set(self.marks.written.get() + count as u64);
        count
    }
}

pub struct RingReader {
    consumer: Consumer<[f32; 2]>,
    pub marks: Arc<Marks>,
    /// Frames read or dropped so far.
    pub position: u64,
}

impl RingReader {
    /// Drops frames up to the place `until`, or as many of them as have been written.
    pub fn skip_to(&mut self, until: u64) {
        let count = until.saturating_sub(self.position).min(self.consumer.slots() as u64);
        if let Ok(chunk) = self.consumer.read_chunk(count as usize) {
            chunk.commit_all();
            self.position += count;
        }
    }

    /// Fills the start of the planes, and says with how many frames.
    pub fn read(&mut self, left: &mut [f32], right: &mut [f32]) -> usize {
        let count = left.len().min(self.consumer.slots());
        if let Ok(chunk) = self.consumer.read_chunk(count) {
            for ((left, right), frame) in left.iter_mut().zip(right).zip(chunk) {
                [*left, *right] = frame;
            }
            self.position += count as u64;
        }
        count
    }
}
