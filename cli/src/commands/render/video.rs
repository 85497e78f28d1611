//! The PNG of a video's frame.

use std::time::Duration;

use cna::audio::AudioDevice;
use cna::media::{Video, VideoPlayer};
use cna_formats::Value;
use cna_pipeline::Result;

use super::{Opened, Rendered, picture};
use crate::arguments::Render;

/// None if the asset is not a video.
pub(super) fn render(opened: &Opened, arguments: &Render) -> Option<Result<Rendered>> {
    matches!(opened.value, Value::Video(_)).then(|| {
        let video = opened.content()?.load::<Video>(&opened.name).map_err(|it| opened.fault(it))?;
        // Its clock stands still, since nothing is mixed.
        let (audio, _mixer) = AudioDevice::offline(48_000);
        let mut player = VideoPlayer::new(&picture::device(arguments)?, &audio);
        // The nearest `f32` to the time at which a frame begins may lie in the frame before.
        let time = Duration::try_from_secs_f32(arguments.time.next_up()).unwrap_or(Duration::MAX);
        let frame = player.play(&video.get()).and_then(|()| player.seek(time));
        let frame = frame.and_then(|()| player.texture()).map_err(|it| opened.fault(it))?;
        let mut bytes = Vec::new();
        frame.save_as_png(&mut bytes).map_err(|it| opened.fault(it))?;
        Ok(("png", bytes))
    })
}
