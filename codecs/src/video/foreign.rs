//! Videos that FFmpeg examines and decodes.

use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use super::{Codec, Info, MAX_FRAMES_A_SECOND, Pictures, Rate, damaged};
use crate::ffmpeg::Ffmpeg;
use crate::sound::{PIPED_WAV, Stream, decode_piped};
use crate::{CodecError, Result};

/// For a file of one frame that states no rate.
const USUAL_RATE: Rate = Rate { frames: 30, seconds: 1 };
/// Keeps a sound track that starts late, or has gaps, in step with the picture.
pub const SOUND_FILTER: &str = "aresample=async=1:first_pts=0";

/// A file, and how FFmpeg is to take it apart.
#[derive(Clone)]
pub(super) struct Input {
    pub path: PathBuf,
    pub demuxer: &'static str,
}

impl Input {
    pub fn probe(&self, ffprobe: Option<PathBuf>) -> Result<Info> {
        let ffprobe = ffprobe.ok_or(CodecError::VideoNeedsFfmpeg)?;
        let found = self.ask(&ffprobe, &["-show_streams", "-show_format"])?;
        let streams = || found["streams"].as_array().into_iter().flatten();
        let picture = streams()
            .find(|it| it["codec_type"] == "video" && it["disposition"]["attached_pic"] != 1)
            .ok_or(CodecError::NoPicture)?;
        let ratio = |key: &str| {
            let (above, below) = picture[key].as_str()?.split_once(['/', ':'])?;
            Some((above.parse::<u32>().ok()?, below.parse::<u32>().ok()?))
                .filter(|it| it.0 > 0 && it.1 > 0)
        };

        let [width, height] = ["width", "height"].map(|key| picture[key].as_f64().unwrap_or(0.0));
        let stretch =
            ratio("sample_aspect_ratio").map_or(1.0, |it| f64::from(it.0) / f64::from(it.1));
        let mut size = [(width * stretch).round() as u32, height as u32];
        let mut sides = picture["side_data_list"].as_array().into_iter().flatten();
        if sides.any(|it| it["rotation"].as_i64().is_some_and(|it| it.rem_euclid(180) == 90)) {
            size.reverse();
        }

        // The mean is only close to a steady rate, and the base rate may be that of the clock.
        let rates = ["r_frame_rate", "avg_frame_rate"].map(|key| {
            let rate = ratio(key).map(|(frames, seconds)| Rate { frames, seconds });
            rate.filter(|it| it.per_second() <= MAX_FRAMES_A_SECOND)
        });
        let rate = match rates {
            [Some(base), Some(mean)]
                if (base.per_second() / mean.per_second() - 1.0).abs() < 0.02 =>
            {
                base
            }
            [_, Some(rate)] | [Some(rate), None] => rate,
            [None, None] => self.measure_rate(&ffprobe)?,
        };
        let duration = match seconds(&found["format"]["duration"]) {
            Some(stated) => Duration::try_from_secs_f64(stated).unwrap_or_default(),
            None => {
                let times = self.frame_times(&ffprobe, "%")?;
                let span =
                    times.last().zip(times.first()).map_or(0.0, |(last, first)| last - first);
                Duration::try_from_secs_f64(span + 1.0 / rate.per_second()).unwrap_or_default()
            }
        };
        let sound = streams().find(|it| it["codec_type"] == "audio");
        let names =
            [Some(picture), sound].map(|it| it.map(|it| it["codec_name"].as_str().unwrap_or("")));
        let codec = match (self.demuxer, names) {
            (
                "asf",
                [Some("wmv1" | "wmv2" | "wmv3" | "vc1"), None | Some("wmav1" | "wmav2" | "wmapro")],
            ) => Some(Codec::Wmv),
            ("mov", [Some("h264"), None | Some("aac")]) if picture["pix_fmt"] == "yuv420p" => {
                Some(Codec::H264)
            }
            _ => None,
        };
        Ok(Info {
            codec,
            size,
            rate,
            duration,
            has_sound: sound.is_some(),
            states_colors: picture["color_space"].as_str().is_some_and(|it| it != "unknown"),
        })
    }

    /// The whole rate that is nearest to the usual gap between the first frames.
    fn measure_rate(&self, ffprobe: &Path) -> Result<Rate> {
        let times = self.frame_times(ffprobe, "%+#64")?;
        let mut gaps: Vec<_> = times.windows(2).map(|it| it[1] - it[0]).collect();
        gaps.sort_by(f64::total_cmp);
        Ok(gaps.get(gaps.len() / 2).map_or(USUAL_RATE, |gap| Rate {
            frames: gap.recip().round().clamp(1.0, MAX_FRAMES_A_SECOND) as u32,
            seconds: 1,
        }))
    }

    fn frame_times(&self, ffprobe: &Path, interval: &str) -> Result<Vec<f64>> {
        let entries = "packet=pts_time";
        let options =
            ["-select_streams", "V:0", "-show_entries", entries, "-read_intervals", interval];
        let found = self.ask(ffprobe, &options)?;
        let packets = found["packets"].as_array().into_iter().flatten();
        let mut times: Vec<_> = packets.filter_map(|it| seconds(&it["pts_time"])).collect();
        times.sort_by(f64::total_cmp);
        Ok(times)
    }

    fn ask(&self, ffprobe: &Path, options: &[&str]) -> Result<Value> {
        let mut command = Command::new(ffprobe);
        command.env_remove("FFREPORT").args(["-loglevel", "error", "-of", "json"]).args(options);
        Ffmpeg::read_from(&mut command, self.demuxer, &self.path);
        serde_json::from_reader(io::BufReader::new(start(&mut command)?)).map_err(damaged)
    }

    fn decoder(&self, from: f64) -> Command {
        let mut command = Ffmpeg::command("ffmpeg");
        if from > 0.0 {
            command.args(["-ss", &format!("{from:.6}")]);
        }
        Ffmpeg::read_from(command.arg("-xerror"), self.demuxer, &self.path);
        command
    }

    pub fn sound(&self, from: Duration) -> Result<Stream> {
        let mut command = self.decoder(from.as_secs_f64());
        decode_piped(start(command.args(["-af", SOUND_FILTER]).args(PIPED_WAV))?)
    }

    pub fn frames(&self, info: Info, first: u64) -> Result<Frames> {
        // A little early, so that a rounded time does not lose the frame.
        let mut command = self.decoder((first as f64 - 0.25) / info.rate.per_second());
        command.args(["-map", "0:V:0", "-vf", &info.picture_filter(), "-pix_fmt", "rgba"]);
        let ffmpeg = start(command.args(["-f", "rawvideo", "pipe:1"]))?;
        Ok(Frames { input: self.clone(), info, ffmpeg, first, next: first })
    }
}

fn seconds(value: &Value) -> Option<f64> {
    value.as_str()?.parse().ok()
}

fn start(command: &mut Command) -> Result<Ffmpeg> {
    match Ffmpeg::start(command) {
        Err(error) if error.kind() == ErrorKind::NotFound => Err(CodecError::VideoNeedsFfmpeg),
        started => Ok(started?.0),
    }
}

pub(super) struct Frames {
    input: Input,
    info: Info,
    ffmpeg: Ffmpeg,
    first: u64,
    next: u64,
}

impl Pictures for Frames {
    fn read(&mut self, frame: u64, rgba: &mut [u8]) -> Result<()> {
        while self.next <= frame {
            match self.ffmpeg.read_exact(rgba) {
                Ok(()) => self.next += 1,
                Err(error) if error.kind() != ErrorKind::UnexpectedEof => {
                    return Err(damaged(error));
                }
                Err(_) if self.next > self.first => break,
                Err(_) if self.first == 0 => return Err(damaged("it has no frames")),
                // The sound outlasts the picture, whose last frame lies somewhere before.
                Err(_) => *self = self.input.frames(self.info, self.first / 2)?,
            }
        }
        Ok(())
    }
}
