//! Plays a video over and over, as large as the window allows.

use std::time::Duration;

use cna::game::*;
use cna::graphics::*;
use cna::input::Keys;
use cna::media::{MediaState, Video, VideoPlayer};
use cna::{Color, Handle, Rectangle, Reload};
use cna_formats::Value;

use super::{Open, Opened, Pane};

/// How far an arrow key moves.
const STEP: Duration = Duration::from_secs(5);

pub(super) fn opener(opened: &Opened) -> Option<Open> {
    let name = opened.name.clone();
    let open: Open = Box::new(move |host| {
        let video = host.content.load::<Video>(&name)?;
        let graphics = host.device.clone();
        let mut player = VideoPlayer::new(&graphics, host.audio());
        player.set_looped(true);
        player.play(&video.get())?;
        Ok(Box::new(Cinema { video, player, batch: SpriteBatch::new(&graphics)? }))
    });
    matches!(opened.value, Value::Video(_)).then_some(open)
}

struct Cinema {
    video: Handle<Video>,
    player: VideoPlayer,
    batch: SpriteBatch,
}

impl Game for Cinema {
    fn update(&mut self, host: &mut Host, _: GameTime) -> GameResult {
        let (keys, player) = (&host.input.keyboard, &mut self.player);
        if keys.was_pressed(Keys::Space) {
            match player.state() {
                MediaState::Playing => player.pause(),
                MediaState::Paused => player.resume(),
                MediaState::Stopped => player.play(&self.video.get())?,
            }
        }
        if keys.was_pressed(Keys::Left) {
            player.seek(player.position().saturating_sub(STEP))?;
        }
        if keys.was_pressed(Keys::Right) {
            player.seek(player.position() + STEP)?;
        }
        Ok(())
    }

    fn draw(&mut self, host: &mut Host, _: GameTime) -> GameResult {
        host.device.clear(Color::BLACK)?;
        let (frame, window) = (self.player.texture()?, host.device.viewport().bounds);
        let size = frame.bounds();
        let width = window.width.min(window.height * size.width / size.height);
        let height = width * size.height / size.width;
        let place =
            Rectangle::new((window.width - width) / 2, (window.height - height) / 2, width, height);
        let mut sprites = self.batch.begin();
        sprites.draw(&frame, Sprite::within(place));
        Ok(sprites.end()?)
    }

    fn reloaded(&mut self, _: &mut Host, reload: Reload) -> GameResult {
        reload.result?;
        Ok(self.player.play(&self.video.get())?)
    }
}

impl Pane for Cinema {
    fn caption(&self) -> String {
        let (position, length) = (self.player.position(), self.video.get().duration);
        format!("{} of {:.1} s (arrows); Space pauses", position.as_secs(), length.as_secs_f32())
    }
}
