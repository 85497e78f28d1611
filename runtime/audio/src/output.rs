//! Plays the mix on a sound card.

use std::sync::Weak;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use maudio::audio::sample_rate::SampleRate;

use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};
use maudio::device::{Device, DeviceOps};
use rtrb::{Consumer, Producer, RingBuffer};

use crate::device::{CHORE_PERIOD, Inner, RATE, play_to_nobody};
use crate::mixer::{BLOCK, Mixer};
use crate::{AudioDevice, AudioError, SoundCard, cards};

const RETRY_PERIOD: Duration = Duration::from_secs(2);
/// On ALSA, miniaudio retries an unplugged card for ever, and only the missing callbacks show it.
const MAX_STALL: Duration = Duration::from_secs(1);

impl AudioDevice {
    /// The system's default output, in stereo at 48 kHz.
    ///
    /// If that is unplugged later, sounds go on in silence and on time, and are heard again when
    /// there is an output to open.
    pub fn open() -> Result<Self, AudioError> {
        Self::connect(None)
    }

    /// The same, on one of the [`outputs`](SoundCard::outputs).
    pub fn open_on(card: &SoundCard) -> Result<Self, AudioError> {
        Self::connect(Some(card.clone()))
    }

    fn connect(card: Option<SoundCard>) -> Result<Self, AudioError> {
        let (device, mixer) = Self::with_mixer(RATE);
        let (report, outcome) = mpsc::channel();
        // A device must be closed by the thread that opened it on Windows.
        device.spawn(move |device| match Output::open(card.as_ref()) {
            Ok(output) => run(&device, mixer, card, output, report),
            Err(error) => drop(report.send(Err(error.to_string()))),
        });
        let outcome = outcome.recv().unwrap_or_else(|error| Err(error.to_string()));
        outcome.map(|()| device).map_err(AudioError::NoDevice)
    }

    /// [`open`](Self::open), or else [`silent`](Self::silent).
    pub fn open_or_silent() -> Self {
        Self::open().unwrap_or_else(|_| Self::silent())
    }
}

fn run(
    device: &Weak<Inner>,
    mut mixer: Mixer,
    card: Option<SoundCard>,
    first: Output,
    report: Sender<Result<(), String>>,
) {
    let mut output = Some(first);
    loop {
        if let Some(output) = output {
            device.upgrade().inspect(|device| device.is_connected.set(true));
            let _ = report.send(Ok(()));
            let Some(returned) = output.play(device, mixer) else { return };
            mixer = returned;
        }
        if !play_to_nobody(device, &mut mixer, RETRY_PERIOD) {
            return;
        }
        output = Output::open(card.as_ref()).ok();
    }
}

/// A running sound card, whose callback borrows the mixer until the card is closed.
struct Output {
    card: Device<f32>,
    lend: Producer<Mixer>,
    returned: Receiver<Mixer>,
}

struct Callback {
    lent: Consumer<Mixer>,
    mixer: Option<Mixer>,
    give_back: Sender<Mixer>,
}

impl Callback {
    fn fill(&mut self, samples: &mut [f32]) {
        self.mixer = self.mixer.take().or_else(|| self.lent.pop().ok());
        match &mut self.mixer {
            Some(mixer) => mixer.mix(samples.as_chunks_mut().0),
            None => samples.fill(0.0),
        }
    }
}

impl Drop for Callback {
    fn drop(&mut self) {
        if let Some(mixer) = self.mixer.take().or_else(|| self.lent.pop().ok()) {
            let _ = self.give_back.send(mixer);
        }
    }
}

impl Output {
    fn open(chosen: Option<&SoundCard>) -> maudio::MaResult<Self> {
        let ((lend, lent), (give_back, returned)) = (RingBuffer::new(1), mpsc::channel());
        let mut callback = Callback { lent, mixer: None, give_back };
        let mut builder = DeviceBuilder::playback().f32();
        if let Some(chosen) = chosen {
            builder.playback_device_id(&chosen.id);
        }
        let mut card = builder
            .context(&cards::context()?)
            .playback_channels(2)
            .sample_rate(SampleRate::Sr48000)
            .period_size_frames(BLOCK as u32)
            .with_callback(move |_, samples| callback.fill(samples))?;
        card.device_start()?;
        Ok(Self { card, lend, returned })
    }

    /// Gives the mixer back when the card stops. `None` if the device was dropped first.
    fn play(mut self, device: &Weak<Inner>, mixer: Mixer) -> Option<Mixer> {
        self.lend.push(mixer).ok()?;
        let (mut clock, mut waited) = (0, Duration::ZERO);
        while self.card.is_started() && waited < MAX_STALL {
            std::thread::sleep(CHORE_PERIOD);
            let device = device.upgrade()?;
            device.do_chores();
            let has_moved = std::mem::replace(&mut clock, device.shared.clock.get()) != clock;
            waited = if has_moved { Duration::ZERO } else { waited + CHORE_PERIOD };
        }
        device.upgrade()?.is_connected.set(false);
        let _ = self.card.device_stop();
        drop(self.card);
        self.returned.try_recv().ok()
    }
}
