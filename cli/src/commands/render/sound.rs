//! The WAV of a sound effect, a song or a cue.

use cna::audio::{AudioDevice, AudioError, Banks, CueState, OfflineMixer, SoundEffect};
use cna::game::GameResult;
use cna::media::{MediaEvent, MediaPlayer, MediaState, Song};
use cna::{ContentManager, Handle};
use cna_formats::{Value, WaveFormat};
use cna_importers::audio::Sound;
use cna_pipeline::{Diagnostic, Result, Utf8Path, paths};

use super::{Opened, Rendered};
use crate::arguments::Render;
use crate::commands::listing::is_bank;

const CUE_RATE: u32 = 48_000;
/// The seconds that are recorded of a cue that never ends.
const ENDLESS_SECONDS: f32 = 10.0;
/// A recording is held in memory.
const MAX_SECONDS: f32 = 1800.0;
const STEP_FRAMES: usize = 512;

/// None if the asset has no sound.
pub(super) fn render(opened: &Opened, arguments: &Render) -> Option<Result<Rendered>> {
    Recorder::takes(opened).then(|| {
        let is_song = matches!(opened.value, Value::Song(_));
        let recorder = Recorder::load(&opened.file, &opened.name, is_song, &opened.content()?);
        let mut recorder = recorder.map_err(|it| opened.fault(it))?;
        let cue =
            recorder.choose(arguments.cue.as_deref()).map_err(|it| it.in_file(&opened.shown))?;
        let seconds = Some(arguments.time).filter(|seconds| *seconds > 0.0);
        let samples =
            recorder.record(cue, seconds, &arguments.variable).map_err(|it| opened.fault(it))?;
        let bytes: Vec<_> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
        let format = WaveFormat::pcm(2, recorder.rate(), 16);
        Ok(("wav", cna_writers::export::wav_file(&format, &bytes, None, None)))
    })
}

/// Plays an asset on an offline device.
pub struct Recorder {
    device: AudioDevice,
    mixer: OfflineMixer,
    subject: Subject,
}

enum Subject {
    Effect(Handle<SoundEffect>),
    Song(Handle<Song>),
    Banks(Box<Banks>),
}

impl Recorder {
    /// Whether [`load`](Self::load) takes the asset.
    pub fn takes(opened: &Opened) -> bool {
        matches!(opened.value, Value::SoundEffect(_) | Value::Song(_)) || is_bank(&opened.file)
    }

    /// A sound is mixed at its own rate, so that its samples come out as they are.
    pub fn load(
        file: &Utf8Path,
        name: &str,
        is_song: bool,
        content: &ContentManager,
    ) -> std::result::Result<Self, String> {
        if paths::has_extension(file, "xwb") {
            return Err(
                "a wave bank has no cues; name its sound bank, or unpack it to WAV files".into()
            );
        }
        if is_song {
            let song = content.load::<Song>(name).map_err(|it| it.to_string())?;
            let stream =
                Sound::read(&song.get().path).and_then(|it| it.decode(|| Some("ffmpeg".into())));
            let (device, mixer) =
                AudioDevice::offline(stream.map_err(|it| it.to_string())?.layout.rate);
            return Ok(Self { device, mixer, subject: Subject::Song(song) });
        }
        if !is_bank(file) {
            let sound = content.load::<SoundEffect>(name).map_err(|it| it.to_string())?;
            let (device, mixer) = AudioDevice::offline(sound.get().sample_rate());
            return Ok(Self { device, mixer, subject: Subject::Effect(sound) });
        }
        let (device, mixer) = AudioDevice::offline(CUE_RATE);
        let banks = Banks::open(&device, file).map_err(|it| it.to_string())?;
        banks.engine().set_seed(0);
        Ok(Self { device, mixer, subject: Subject::Banks(Box::new(banks)) })
    }

    pub fn rate(&self) -> u32 {
        self.device.sample_rate()
    }

    /// Empty for a sound effect or a song.
    pub fn cues(&self) -> Vec<&str> {
        match &self.subject {
            Subject::Effect(_) | Subject::Song(_) => Vec::new(),
            Subject::Banks(banks) => {
                banks.sound_banks().flat_map(|bank| bank.cue_names()).collect()
            }
        }
    }

    /// The place among [`cues`](Self::cues) of the one that is named, or of the only one.
    pub fn choose(&self, name: Option<&str>) -> Result<usize> {
        const MAX_LISTED: usize = 20;
        let cues = self.cues();
        let message = match (name, &self.subject) {
            (None, Subject::Effect(_) | Subject::Song(_)) => return Ok(0),
            (None, _) if cues.len() == 1 => return Ok(0),
            (None, _) => format!("there are {} cues, so one must be named", cues.len()),
            (Some(name), _) => match cues.iter().position(|cue| *cue == name) {
                Some(index) => return Ok(index),
                None => format!("there is no cue `{name}`"),
            },
        };
        let help = match cues.len() {
            0 => "only a sound bank has cues".into(),
            1..=MAX_LISTED => format!("`--cue` takes one of: {}", cues.join(", ")),
            _ => "`cna-content inspect --json` lists what `--cue` takes".into(),
        };
        Err(Diagnostic::error("no-such-cue", message).with_help(help))
    }

    /// Reloads banks that have changed, and says whether any had.
    pub fn refresh(&mut self) -> std::result::Result<bool, AudioError> {
        let Subject::Banks(banks) = &mut self.subject else { return Ok(false) };
        banks.reload_changed().into_iter().try_fold(false, |_, (_, result)| result.map(|()| true))
    }

    /// Stereo samples of the sound, or of a cue with these variables, up to its end or `seconds`.
    pub fn record(
        &mut self,
        cue: usize,
        seconds: Option<f32>,
        variables: &[(String, f32)],
    ) -> GameResult<Vec<i16>> {
        let rate = f64::from(self.rate());
        let frames = |seconds: f64| (seconds.min(MAX_SECONDS.into()) * rate).round() as usize;
        let output = match &self.subject {
            Subject::Effect(sound) => {
                let (mut instance, length) =
                    (sound.get().create_instance(&self.device), sound.get().duration());
                instance.play()?;
                self.mixer
                    .render(frames(length.as_secs_f64().min(seconds.unwrap_or(MAX_SECONDS).into())))
            }
            Subject::Song(song) => {
                let player = MediaPlayer::new(&self.device);
                player.play(&song.get())?;
                let most = frames(seconds.unwrap_or(MAX_SECONDS).into());
                let output =
                    record_until(&mut self.mixer, most, |_| player.state() == MediaState::Stopped);
                for event in player.events() {
                    if let MediaEvent::Failed(error) = event {
                        return Err(error.into());
                    }
                }
                output
            }
            Subject::Banks(banks) => {
                let cue = banks.cue(self.cues().get(cue).copied().unwrap_or_default())?;
                for (name, value) in variables {
                    cue.set_variable(name, *value)
                        .or_else(|_| banks.engine().set_global_variable(name, *value))?;
                }
                let most = frames(
                    seconds
                        .unwrap_or(if cue.is_endless() { ENDLESS_SECONDS } else { MAX_SECONDS })
                        .into(),
                );
                // An earlier recording may have been cut off.
                while self.mixer.is_ringing() {
                    self.mixer.render(STEP_FRAMES);
                }
                cue.play()?;
                record_until(&mut self.mixer, most, |mixer| {
                    cue.state() == CueState::Stopped && !mixer.is_ringing()
                })
            }
        };
        Ok(output.as_flattened().iter().map(|sample| (sample * 32768.0).round() as i16).collect())
    }
}

/// At most `most` frames, without the silence that follows the end.
fn record_until(
    mixer: &mut OfflineMixer,
    most: usize,
    has_ended: impl Fn(&OfflineMixer) -> bool,
) -> Vec<[f32; 2]> {
    let mut output = Vec::new();
    while output.len() < most {
        let mut step = mixer.render(STEP_FRAMES.min(most - output.len()));
        let has_ended = has_ended(mixer);
        while has_ended && step.pop_if(|frame| *frame == [0.0; 2]).is_some() {}
        output.append(&mut step);
        if has_ended {
            break;
        }
    }
    output
}
