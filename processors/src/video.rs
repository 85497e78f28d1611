//! Videos: a file in the codec that the target plays, beside an asset that names it.

use std::fs::File;
use std::io;
use std::path::Path;

use cna_formats::{Platform, Target, Video, VideoSoundtrackType};
use cna_importers::audio::{Ffmpeg, ffmpeg};
use cna_importers::video::{BT709_COMMENT, Codec, Info, Movie, SOUND_FILTER, may_be_damaged};
use cna_pipeline::{Context, Diagnostic, Processor, Result, Settings, paths};
use serde::{Deserialize, Serialize};

use crate::audio::Quality;

/// What a video's sound holds.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "they are XNA's names")]
pub enum Soundtrack {
    #[default]
    Music,
    Dialog,
    MusicAndDialog,
}

/// The settings of [`VideoProcessor`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
pub struct VideoSettings {
    /// The runtime.
    pub target: Target,
    /// MonoGame's platform.
    pub platform: Option<Platform>,
    /// The fidelity, if the source has to be encoded.
    pub quality: Quality,
    /// What the asset tells the game of the sound.
    pub soundtrack: Soundtrack,
}

impl Settings for VideoSettings {}

impl VideoSettings {
    fn codec(&self, source: Option<Codec>) -> Codec {
        use Platform::*;
        match (self.target, self.platform, source) {
            (Target::Fna, ..) => Codec::Theora,
            (Target::Xna, ..) | (_, Some(Windows | WindowsStore), Some(Codec::Wmv)) => Codec::Wmv,
            (Target::MonoGame, ..) => Codec::H264,
        }
    }
}

/// Makes a [`Video`] and the file that it streams.
#[derive(Debug, Clone, Copy, Default)]
pub struct VideoProcessor;

impl Processor for VideoProcessor {
    type Settings = VideoSettings;
    type Input = Movie;
    type Output = Video;

    fn process(
        &self,
        movie: Movie,
        settings: &VideoSettings,
        context: &mut Context,
    ) -> Result<Video> {
        if settings.target == Target::MonoGame
            && matches!(settings.platform, None | Some(Platform::DesktopGl))
        {
            let message = "MonoGame's DesktopGL platform does not play videos";
            let help =
                "leave the video out with `as = \"ignore\"`, unless the game plays the file itself";
            context.report(Diagnostic::warning("video-unplayable", message).with_help(help));
        }
        let codec = settings.codec(movie.info.codec);
        let path = format!("{}.{}", context.asset_name(), codec.extension());
        let (info, made) = if movie.info.codec == Some(codec) {
            (movie.info, movie.path().to_owned())
        } else {
            let made = context.scratch_file(codec.extension()).into_std_path_buf();
            (convert(&movie, codec, settings.quality, &made, context)?, made)
        };
        context.side_file(&path, |out| Ok(io::copy(&mut File::open(&made)?, out)?))?;
        Ok(Video {
            file: paths::file_name(&path).to_owned(),
            duration_ms: (info.duration.as_secs_f64() * 1000.0).round() as u32,
            width: info.size[0],
            height: info.size[1],
            frames_per_second: info.rate.per_second() as f32,
            soundtrack: match settings.soundtrack {
                Soundtrack::Music => VideoSoundtrackType::Music,
                Soundtrack::Dialog => VideoSoundtrackType::Dialog,
                Soundtrack::MusicAndDialog => VideoSoundtrackType::MusicAndDialog,
            },
        })
    }
}

/// Writes `file`, and gives its shape.
fn convert(
    movie: &Movie,
    codec: Codec,
    quality: Quality,
    file: &Path,
    context: &mut Context,
) -> Result<Info> {
    let level = |[best, medium, low]: [&'static str; 3]| match quality {
        Quality::Best => best,
        Quality::Medium => medium,
        Quality::Low => low,
    };
    let bit_rate = ["-b:a", level(["192k", "128k", "96k"])];
    let (muxer, picture, sound, sound_quality) = match codec {
        Codec::Theora => {
            let picture = ["libtheora", "-q:v", level(["8", "6", "4"])];
            ("ogg", picture, "libvorbis", ["-q:a", level(["5.5", "3", "1"])])
        }
        Codec::Wmv => ("asf", ["wmv2", "-q:v", level(["2", "4", "8"])], "wmav2", bit_rate),
        Codec::H264 => ("mp4", ["libx264", "-crf", level(["18", "23", "28"])], "aac", bit_rate),
    };
    let mut info = movie.info;
    if codec != Codec::Theora {
        // These codecs have no odd sizes.
        info.size = info.size.map(|side| side.next_multiple_of(2));
    }

    let mut command = ffmpeg(&format!("convert a video to .{}", codec.extension()), context)?;
    // Without these, decoders and encoders may round as the processor likes.
    movie.give_to(command.args(["-xerror", "-flags", "+bitexact"]));
    command.args(["-map", "0:V:0", "-map", "0:a:0?", "-map_metadata", "-1", "-map_chapters", "-1"]);
    let mut filter = info.picture_filter() + ":flags=bicubic+accurate_rnd+bitexact:out_range=tv";
    if codec == Codec::Theora && info.states_colors {
        // FNA shows every video as BT.709.
        filter += ":out_color_matrix=bt709";
        command.args(["-metadata:s:v", BT709_COMMENT]);
    }
    command.args(["-vf", &format!("{filter},format=yuv420p,setsar=1"), "-c:v"]).args(picture);
    let layout = "aformat=channel_layouts=mono|stereo:sample_rates=44100|48000";
    command.args(["-af", &format!("{SOUND_FILTER},{layout}"), "-c:a", sound]).args(sound_quality);
    // An encoder's output depends on its count of threads, so that is fixed.
    command.args(["-g", "64", "-threads", "4", "-bitexact", "-f", muxer, "-y"]);
    let (mut running, _) = Ffmpeg::start(command.arg(Ffmpeg::file_argument(file)))?;
    running.finish().map_err(|error| {
        Diagnostic::error("video-encoding", error).with_help(format!(
            "check that the source plays, and that FFmpeg has the encoders {} and {sound}",
            picture[0]
        ))
    })?;
    let complaints = running.complaints();
    if !complaints.is_empty() {
        context.report(may_be_damaged(format!("FFmpeg reports: {complaints}")));
        info.duration =
            Movie::read(file, || context.program("ffprobe").map(Into::into))?.info.duration;
    }
    Ok(info)
}
