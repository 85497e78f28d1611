//! XNA's Media namespace: songs, the user's library, and video. Games use it as `cna::media`.

mod effect;
mod error;
mod library;
mod loudness;
mod playback;
mod player;
mod queue;
mod song;
mod video;
mod visualization;

pub use cna_audio::SoundState as MediaState;
pub use cna_formats::VideoSoundtrackType;
pub use effect::read_sound_effect;
pub use error::MediaError;
pub use library::*;
pub use player::{MediaEvent, MediaPlayer};
pub use queue::MediaQueue;
pub use song::{LoopPoints, Song};
pub use video::Video;
#[cfg(feature = "video")]
pub use video::VideoPlayer;
pub use visualization::VisualizationData;
