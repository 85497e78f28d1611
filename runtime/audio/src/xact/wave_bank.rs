//! Wave banks, in memory or streamed.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use cna_formats::xact::{self, ByteOrder, PackedFormat};
use parking_lot::Mutex;

use super::AudioEngine;
use super::engine::Engine;
use crate::AudioError;
use crate::samples::{Layout, Samples};

/// The waves that sound banks play. Cues can use them while this lives, and one that has been
/// prepared keeps its own.
#[must_use = "dropping a wave bank unloads it"]
pub struct WaveBank {
    waves: Arc<Waves>,
    engine: Weak<Engine>,
}

pub struct Waves {
    data: xact::WaveBank,
    /// `None` for those that cannot be played.
    waves: Vec<Option<Arc<Wave>>>,
}

pub enum Wave {
    InMemory(Samples),
    Streamed(StreamedWave),
}

impl Wave {
    pub fn layout(&self) -> &Layout {
        match self {
            Self::InMemory(samples) => &samples.layout,
            Self::Streamed(wave) => &wave.layout,
        }
    }
}

pub struct StreamedWave {
    pub layout: Layout,
    file: Arc<(PathBuf, Mutex<File>)>,
    bytes: std::ops::Range<u64>,
    /// The format, if its bytes need swapping.
    swapped: Option<PackedFormat>,
}

impl StreamedWave {
    /// Reads up to `len` bytes of the wave, from `offset` in it.
    pub fn read(&self, offset: u64, len: usize, bytes: &mut Vec<u8>) -> Result<(), AudioError> {
        let (path, file) = &*self.file;
        let (start, mut file) = (self.bytes.start + offset, file.lock());
        bytes.resize(self.bytes.end.saturating_sub(start).min(len as u64) as usize, 0);
        file.seek(SeekFrom::Start(start))
            .and_then(|_| file.read_exact(bytes))
            .map_err(AudioError::io(path))?;
        self.swapped.iter().for_each(|format| format.swap_bytes(bytes));
        self.layout.check(bytes).map_err(|error| AudioError::io(path)(io::Error::other(error)))
    }
}

impl Waves {
    pub fn get(&self, index: u16) -> Result<Arc<Wave>, AudioError> {
        let bank = || self.data.name.clone();
        match self.waves.get(usize::from(index)) {
            Some(Some(wave)) => Ok(wave.clone()),
            Some(None) => {
                let codec = self.data.waves[usize::from(index)].format.unpack().codec_name();
                Err(AudioError::UnplayableWave { bank: bank(), index, codec })
            }
            None => {
                Err(AudioError::Mismatch(format!("the wave bank `{}` has no wave {index}", bank())))
            }
        }
    }
}

impl WaveBank {
    /// Opens an `.xwb` file. It is streamed if it was built for that, and else read whole.
    pub fn open(engine: &AudioEngine, path: impl AsRef<Path>) -> Result<Self, AudioError> {
        let path = path.as_ref();
        let file = File::open(path).map_err(AudioError::io(path))?;
        let len = file.metadata().map_err(AudioError::io(path))?.len();
        let mut bytes = xact::WaveBank::read_start(&file).map_err(AudioError::io(path))?;
        let data = xact::WaveBank::read(&bytes, len).map_err(AudioError::damaged(path))?;
        if !data.is_streaming {
            (&file).read_to_end(&mut bytes).map_err(AudioError::io(path))?;
            return Self::in_memory(engine, bytes, path);
        }
        let file = Arc::new((path.to_owned(), Mutex::new(file)));
        let is_swapped = data.header.byte_order == ByteOrder::Big;
        let stream = |wave: &xact::Wave| {
            let (file, bytes, swapped) =
                (file.clone(), wave.data.clone(), is_swapped.then_some(wave.format));
            Some(Arc::new(Wave::Streamed(StreamedWave {
                layout: layout_of(wave)?,
                file,
                bytes,
                swapped,
            })))
        };
        Ok(Self::register(engine, Waves { waves: data.waves.iter().map(stream).collect(), data }))
    }

    /// Takes over the bytes of an `.xwb` file.
    pub fn from_bytes(engine: &AudioEngine, bytes: Vec<u8>) -> Result<Self, AudioError> {
        Self::in_memory(engine, bytes, Path::new("the wave bank"))
    }

    fn in_memory(
        engine: &AudioEngine,
        mut bytes: Vec<u8>,
        path: &Path,
    ) -> Result<Self, AudioError> {
        let data =
            xact::WaveBank::read(&bytes, bytes.len() as u64).map_err(AudioError::damaged(path))?;
        let range = |wave: &xact::Wave| wave.data.start as usize..wave.data.end as usize;
        let mut layouts = Vec::new();
        for (index, wave) in data.waves.iter().enumerate() {
            if data.header.byte_order == ByteOrder::Big {
                wave.format.swap_bytes(&mut bytes[range(wave)]);
            }
            let layout = layout_of(wave);
            if let Some(Err(AudioError::BadBlock { offset })) =
                layout.as_ref().map(|it| it.check(&bytes[range(wave)]))
            {
                let (part, problem) =
                    (format!("wave {index}"), "an ADPCM block has a bad header".into());
                return Err(AudioError::damaged(path)(xact::BankError {
                    offset: wave.data.start + offset as u64,
                    part,
                    problem,
                }));
            }
            layouts.push(layout);
        }
        let bytes = Arc::new(bytes);
        let waves = data.waves.iter().zip(layouts).map(|(wave, layout)| {
            Some(Arc::new(Wave::InMemory(Samples {
                layout: layout?,
                bytes: bytes.clone(),
                range: range(wave),
            })))
        });
        Ok(Self::register(engine, Waves { waves: waves.collect(), data }))
    }

    /// It takes the place of any other of its name.
    fn register(engine: &AudioEngine, waves: Waves) -> Self {
        let waves = Arc::new(waves);
        engine.0.state.lock().wave_banks.insert(waves.data.name.clone(), Arc::downgrade(&waves));
        Self { waves, engine: Arc::downgrade(&engine.0) }
    }

    /// The name by which sound banks know it.
    pub fn name(&self) -> &str {
        &self.waves.data.name
    }

    /// Whether a cue that has a wave in it is playing, paused or stopping.
    pub fn is_in_use(&self) -> bool {
        self.engine.upgrade().is_some_and(|it| it.is_playing(|cue| cue.plays_from(self.name())))
    }

    /// An error for each wave that is in XMA or xWMA. Only the cues that use those fail.
    pub fn unplayable(&self) -> impl Iterator<Item = AudioError> {
        (0..=u16::MAX).take(self.waves.waves.len()).filter_map(|index| self.waves.get(index).err())
    }
}

impl fmt::Debug for WaveBank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("WaveBank").field(&self.name()).finish()
    }
}

fn layout_of(wave: &xact::Wave) -> Option<Layout> {
    let len = (wave.data.end - wave.data.start) as usize;
    let layout =
        Layout::new(&wave.format.unpack(), len, (wave.loop_start, wave.loop_length)).ok()?;
    // The stated length leaves out what pads the last block of ADPCM.
    Some(if wave.frames == 0 { layout } else { layout.cut_to(wave.frames as usize) })
}
