//! The songs that a player goes through, and their order.

use std::sync::Arc;

use crate::Song;

/// The songs that a [`MediaPlayer`](crate::MediaPlayer) was given, and which is playing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct MediaQueue {
    /// The songs, in the order given, even while they are shuffled.
    pub songs: Arc<[Song]>,
    /// The place of the one that is playing, paused or stopped at.
    pub active_song_index: usize,
}

impl MediaQueue {
    /// The song that is playing, paused or stopped at.
    pub fn active_song(&self) -> Option<&Song> {
        self.songs.get(self.active_song_index)
    }
}

/// The order of a queue's songs. A shuffle plays each once before any comes again.
#[derive(Debug, Default)]
pub(crate) struct Order {
    songs: Vec<usize>,
    pub is_shuffled: bool,
    pub random: fastrand::Rng,
}

impl Order {
    /// Orders `len` songs anew. A shuffle starts with `first`.
    pub fn deal(&mut self, len: usize, first: usize) {
        self.songs = (0..len).collect();
        if self.is_shuffled && first < len {
            self.songs.swap(0, first);
            self.random.shuffle(&mut self.songs[1..]);
        }
    }

    fn place(&self, song: usize) -> usize {
        self.songs.iter().position(|it| *it == song).unwrap_or(0)
    }

    /// The song after this one. After the last, it starts over only if it `wraps`.
    pub fn after(&mut self, song: usize, wraps: bool) -> Option<usize> {
        let len = self.songs.len();
        match self.songs.get(self.place(song) + 1) {
            Some(&next) => Some(next),
            None if !wraps || len == 0 => None,
            None => {
                let other = if len > 1 { (song + self.random.usize(1..len)) % len } else { song };
                self.deal(len, other);
                Some(self.songs[0])
            }
        }
    }

    /// The song before this one, or the last.
    pub fn before(&self, song: usize) -> Option<usize> {
        self.songs[..self.place(song)].last().or(self.songs.last()).copied()
    }
}
