//! Plays a sound effect, a song or the cues of a bank, and shows the waveform.
//!
//! What is heard is the recording that is drawn, so the two agree even for a cue that varies.

use cna::audio::{SoundEffect, SoundEffectInstance};
use cna::game::*;
use cna::graphics::*;
use cna::input::Keys;
use cna::{Color, Rectangle, Reload};
use cna_formats::Value;
use cna_preview::BACKDROP;

use super::{Open, Opened, Pane, cycle};
use crate::arguments::View;
use crate::commands::render::Recorder;

/// The columns that a waveform is reduced to.
const COLUMNS: usize = 2048;
/// The seconds between two looks at the banks' folder.
const POLL_PERIOD: f32 = 0.2;
const WAVE: Color = Color::rgb(120, 200, 255);

pub(super) fn opener(opened: &Opened, arguments: &View) -> Option<Open> {
    let (file, name, cue) = (opened.file.clone(), opened.name.clone(), arguments.cue.clone());
    let is_song = matches!(opened.value, Value::Song(_));
    let open: Open = Box::new(move |host| {
        let recorder = Recorder::load(&file, &name, is_song, &host.content)?;
        let cue = cue.map_or(Ok(0), |cue| {
            recorder.choose(Some(&cue)).map_err(|it| it.message().to_owned())
        })?;
        let pane = Sound {
            recorder,
            cue,
            batch: SpriteBatch::new(&host.device)?,
            white: Texture2D::from_colors(&host.device, 1, 1, &[Color::WHITE])?,
            peaks: Vec::new(),
            seconds: 0.0,
            playing: None,
            since_poll: 0.0,
            is_due: true,
        };
        Ok(Box::new(pane))
    });
    Recorder::takes(opened).then_some(open)
}

struct Sound {
    recorder: Recorder,
    cue: usize,
    batch: SpriteBatch,
    white: Texture2D,
    /// The least and greatest sample of each side, in each column.
    peaks: Vec<[[i16; 2]; 2]>,
    seconds: f32,
    /// With the frame of the device's clock at which it began.
    playing: Option<(SoundEffectInstance, u64)>,
    since_poll: f32,
    /// Whether to play at the next update, where a failure does not close the window.
    is_due: bool,
}

impl Sound {
    fn replay(&mut self, host: &Host) -> GameResult {
        (self.playing, self.peaks) = Default::default();
        let (samples, rate) = (self.recorder.record(self.cue, None, &[])?, self.recorder.rate());
        let frames = samples.as_chunks::<2>().0;
        let range = |column: &[[i16; 2]], side: usize| {
            column.iter().fold([0, 0], |[least, most]: [i16; 2], it| {
                [least.min(it[side]), most.max(it[side])]
            })
        };
        let columns = frames.chunks(frames.len().div_ceil(COLUMNS).max(1));
        self.peaks = columns.map(|column| [range(column, 0), range(column, 1)]).collect();
        self.seconds = frames.len() as f32 / rate as f32;
        let mut instance = SoundEffect::from_pcm(&samples, rate, 2)?.create_instance(host.audio());
        instance.play()?;
        self.playing = Some((instance, host.audio().frames_mixed()));
        Ok(())
    }
}

impl Game for Sound {
    fn update(&mut self, host: &mut Host, time: GameTime) -> GameResult {
        self.since_poll += time.seconds();
        if self.since_poll >= POLL_PERIOD {
            self.since_poll = 0.0;
            self.is_due |= self.recorder.refresh()?;
        }
        let cue = cycle(host, [Keys::Left, Keys::Right], self.cue, self.recorder.cues().len());
        self.is_due |= std::mem::replace(&mut self.cue, cue) != cue
            || host.input.keyboard.was_pressed(Keys::Space);
        if std::mem::take(&mut self.is_due) { self.replay(host) } else { Ok(()) }
    }

    fn draw(&mut self, host: &mut Host, _: GameTime) -> GameResult {
        host.device.clear(BACKDROP)?;
        let (window, mut sprites) = (host.device.viewport().bounds, self.batch.begin());
        for x in 0..window.width {
            let [first, end] =
                [x, x + 1].map(|x| x as usize * self.peaks.len() / window.width as usize);
            for column in self.peaks.iter().skip(first).take((end - first).max(1)) {
                for (quarter, range) in [1, 3].into_iter().zip(column) {
                    let [bottom, top] = range
                        .map(|it| (quarter * 32768 - i32::from(it)) / 128 * window.height / 1024);
                    sprites.draw(
                        &self.white,
                        Sprite::within(Rectangle::new(x, top, 1, bottom - top + 1)).color(WAVE),
                    );
                }
            }
        }
        if let Some((_, start)) = &self.playing {
            let seconds =
                (host.audio().frames_mixed() - start) as f32 / host.audio().sample_rate() as f32;
            let x = (seconds / self.seconds).min(1.0) * window.width as f32;
            sprites
                .draw(&self.white, Sprite::within(Rectangle::new(x as i32, 0, 2, window.height)));
        }
        Ok(sprites.end()?)
    }

    fn reloaded(&mut self, _: &mut Host, reload: Reload) -> GameResult {
        self.is_due = reload.result.is_ok();
        Ok(reload.result?)
    }
}

impl Pane for Sound {
    fn caption(&self) -> String {
        let cue = self.recorder.cues().get(self.cue).map(|name| format!("cue {name} (arrows), "));
        format!("{}{:.2} s; Space plays", cue.unwrap_or_default(), self.seconds)
    }
}
