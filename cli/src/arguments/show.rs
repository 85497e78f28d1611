//! The arguments of `render` and `view`.

use clap::Args;
use cna_pipeline::Utf8PathBuf;

#[derive(Debug, Args)]
pub struct Render {
    /// A compiled file or a source: a texture, font, model, effect, video, sound, song or sound bank
    pub file: Utf8PathBuf,
    /// The .png or .wav file to write
    #[arg(short, long, value_name = "FILE")]
    pub output: Utf8PathBuf,
    /// What draws
    #[arg(long, default_value = "software", value_name = "software|gpu")]
    pub renderer: cna::graphics::RendererKind,
    /// The moment to show; or the most of a sound to record [default: all, or 10 of an endless cue]
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = seconds)]
    pub time: f32,
    /// The picture's size, such as 1280x720 [default: a texture's or a font's own, else 512x512]
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// The mipmap level of a texture
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub level: usize,
    /// The cue of a sound bank
    #[arg(long, value_name = "NAME")]
    pub cue: Option<String>,
    /// Set one of XACT's variables before the cue plays
    #[arg(long, value_name = "NAME=VALUE", value_parser = variable)]
    pub variable: Vec<(String, f32)>,
    /// The clip of a model to pose it by [default: its first]
    #[arg(long, value_name = "NAME|N")]
    pub clip: Option<String>,
    /// The material variant of a model
    #[arg(long, value_name = "NAME|N")]
    pub variant: Option<String>,
    /// A model's own camera to look through, under its own lights if it has any
    #[arg(long, value_name = "NAME|N")]
    pub camera: Option<String>,
}

#[derive(Debug, Args)]
pub struct View {
    /// A source or a compiled file, of any kind that `render` takes
    pub file: Utf8PathBuf,
    /// What draws [default: the GPU, if there is one]
    #[arg(long, value_name = "software|gpu")]
    pub renderer: Option<cna::graphics::RendererKind>,
    /// The cue of a sound bank to start with
    #[arg(long, value_name = "NAME")]
    pub cue: Option<String>,
}

fn variable(text: &str) -> Result<(String, f32), &'static str> {
    let setting =
        text.rsplit_once('=').and_then(|(name, value)| Some((name.into(), value.parse().ok()?)));
    setting.ok_or("give a name and a number, such as Distance=20")
}

fn seconds(text: &str) -> Result<f32, &'static str> {
    let seconds = text.parse().ok().filter(|it| (0.0..1e9).contains(it));
    seconds.ok_or("give a number of seconds, from 0")
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|it| *it > 0);
    let sides = text.split_once(['x', 'X']).and_then(|it| Some([side(it.0)?, side(it.1)?]));
    sides.ok_or("give a width and a height in pixels, such as 1280x720")
}
