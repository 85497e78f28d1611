//! Decodes frames ahead, on a thread of their own.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};

use cna_codecs::video::Movie;
use cna_codecs::{CodecError, Result};

/// How many frames may wait to be shown.
const AHEAD: usize = 3;

/// The frames from one on. Dropping it ends the thread.
pub(super) struct Pictures {
    frames: mpsc::Receiver<Result<(u64, Vec<u8>)>>,
    /// Frames before this one are decoded, but neither converted nor sent.
    wanted: Arc<AtomicU64>,
}

impl Pictures {
    pub fn start(movie: Arc<Movie>, first: u64) -> Self {
        let (sender, frames) = mpsc::sync_channel(AHEAD);
        let wanted = Arc::new(AtomicU64::new(first));
        let pictures = Self { frames, wanted: wanted.clone() };
        std::thread::spawn(move || {
            let decode = || {
                let [width, height] = movie.info.size.map(|it| it as usize);
                let (mut source, mut rgba) = (movie.pictures(first)?, vec![0; width * height * 4]);
                let mut frame = first;
                loop {
                    frame = frame.max(wanted.load(Relaxed));
                    source.read(frame, &mut rgba)?;
                    if sender.send(Ok((frame, rgba.clone()))).is_err() {
                        return Ok(());
                    }
                    frame += 1;
                }
            };
            // If nobody listens, nobody minds.
            let _ = decode().map_err(|error| sender.send(Err(error)));
        });
        pictures
    }

    /// The frame that was asked for last, or else the first.
    pub fn place(&self) -> u64 {
        self.wanted.load(Relaxed)
    }

    /// Waits for a frame, which follows the one that was taken before.
    pub fn take(&self, frame: u64) -> Result<Vec<u8>> {
        self.wanted.store(frame, Relaxed);
        for decoded in &self.frames {
            match decoded? {
                (number, rgba) if number >= frame => return Ok(rgba),
                _ => {}
            }
        }
        Err(CodecError::DamagedVideo("decoding has stopped".into()))
    }
}
