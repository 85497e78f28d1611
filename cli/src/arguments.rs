//! The command line.

use std::num::NonZeroUsize;

use bytesize::ByteSize;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use cna_formats::{Compression, Profile, Target};
use cna_pipeline::{CacheOptions, Options, Setting, Utf8PathBuf};

const EXAMPLES: &str = "\
Examples:
  cna-content build Content/                      compile a folder into Content/bin
  cna-content build Content.mgcb -o Game/Content  compile an existing project
  cna-content watch --set format=dxt              rebuild ./Content as files are saved
  cna-content verify Game/Content --target xna    check before shipping
  cna-content unpack Game/Content -o Mod          get editable sources back
  cna-content render Content/ship.glb -o ship.png see an asset as a game would draw it

MGCB's own command line works too: cna-content /@:Content.mgcb /platform:DesktopGL
So does mgfxc's:                   cna-content mgfxc Bloom.fx Bloom.mgfxo /Profile:OpenGL";

/// Compiles game content to XNB for XNA, FNA, MonoGame and CNA.
#[derive(Debug, Parser)]
#[command(name = "cna-content", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print one JSON event a line
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
    /// Print only errors and warnings
    #[arg(short, long, global = true, display_order = 100)]
    pub quiet: bool,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Compile what has changed
    Build {
        #[command(flatten)]
        build: Build,
        /// Write the files that the build read, for Make or Ninja
        #[arg(long, value_name = "FILE")]
        depfile: Option<Utf8PathBuf>,
    },
    /// Build, then rebuild as files are saved
    Watch(Build),
    /// Delete the files that builds have made, and no others
    Clean(Place),
    /// Show what a compiled file holds
    Inspect {
        /// An .xnb file, or a bare effect binary
        file: Utf8PathBuf,
    },
    /// Check that compiled files, and those they refer to, would load
    Verify {
        /// .xnb files, or folders of them
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<Utf8PathBuf>,
        /// The runtime that will load them
        #[arg(long, default_value_t, value_parser = choice::<Target>(Target::NAMES), ignore_case = true)]
        target: Target,
    },
    /// Turn compiled files into editable sources that build back to the same content
    Unpack(Unpack),
    /// Draw an asset to a PNG, or play it to a WAV
    #[cfg(feature = "runtime")]
    Render(Render),
    /// Show an asset in a window, again at each save
    #[cfg(feature = "runtime")]
    View(View),
    /// Describe a game's own data types, for build and unpack, without running the game
    Schema {
        /// The game's .dll or .exe files
        #[arg(required = true, value_name = "ASSEMBLY")]
        assemblies: Vec<Utf8PathBuf>,
        /// Write to this file, such as Content/Game.cnaschema [default: standard output]
        #[arg(short, long, value_name = "FILE")]
        output: Option<Utf8PathBuf>,
    },
}

#[cfg(feature = "runtime")]
#[derive(Debug, Args)]
pub struct Render {
    /// A compiled file or a source: a texture, font, model, effect, sound or sound bank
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

#[cfg(feature = "runtime")]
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

#[cfg(feature = "runtime")]
fn variable(text: &str) -> Result<(String, f32), &'static str> {
    let setting =
        text.rsplit_once('=').and_then(|(name, value)| Some((name.into(), value.parse().ok()?)));
    setting.ok_or("give a name and a number, such as Distance=20")
}

#[cfg(feature = "runtime")]
fn seconds(text: &str) -> Result<f32, &'static str> {
    let seconds = text.parse().ok().filter(|it| (0.0..1e9).contains(it));
    seconds.ok_or("give a number of seconds, from 0")
}

#[cfg(feature = "runtime")]
fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|it| *it > 0);
    let sides = text.split_once(['x', 'X']).and_then(|it| Some([side(it.0)?, side(it.1)?]));
    sides.ok_or("give a width and a height in pixels, such as 1280x720")
}

#[derive(Debug, Args)]
pub struct Unpack {
    /// An .xnb file, or a game's content folder
    pub path: Utf8PathBuf,
    /// A new or empty folder for the sources
    #[arg(short, long, value_name = "DIR")]
    pub output: Utf8PathBuf,
    /// The game's .dll or .exe, or a .cnaschema file, so that its own types become XML
    #[arg(long, value_name = "FILE")]
    pub schema: Vec<Utf8PathBuf>,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

/// Which project, and where its output goes.
#[derive(Debug, Args)]
pub struct Place {
    /// A folder, one source file, or a content.toml, .mgcb or .contentproj
    #[arg(default_value = "Content")]
    pub path: Utf8PathBuf,
    /// The output folder [default: PATH/bin, unless the project says otherwise]
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<Utf8PathBuf>,
    /// The runtime that will load the content [default: fna]
    #[arg(long, value_parser = choice::<Target>(Target::NAMES), ignore_case = true)]
    pub target: Option<Target>,
    /// Hand the items that need C# importers or processors to this MGCB program
    #[arg(long, value_name = "PROGRAM")]
    pub mgcb: Option<Utf8PathBuf>,
}

#[derive(Debug, Args)]
pub struct Build {
    #[command(flatten)]
    pub place: Place,
    /// XNA's level of graphics hardware [default: hidef]
    #[arg(long, value_parser = choice::<Profile>(Profile::NAMES), ignore_case = true)]
    pub profile: Option<Profile>,
    /// How .xnb files are compressed [default: none]
    #[arg(long, value_parser = choice::<Compression>(Compression::NAMES), ignore_case = true)]
    pub compress: Option<Compression>,
    /// Give every asset a setting, as in mipmaps=true or "substitute-fonts.Segoe UI=DejaVu Sans"
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    pub set: Vec<Setting>,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Compile every asset, changed or not
    #[arg(long)]
    pub rebuild: bool,
    /// Say why each asset is built
    #[arg(long)]
    pub explain: bool,
    /// Share built assets with other checkouts and machines through this folder
    #[arg(long, value_name = "DIR", env = "CNA_CONTENT_CACHE")]
    pub cache: Option<Utf8PathBuf>,
    /// The size that the cache is kept below
    #[arg(long, value_name = "SIZE", default_value = "10GB")]
    pub cache_size: ByteSize,
}

impl Build {
    /// What `build` means with no arguments, which the environment still has a say in.
    pub fn from_environment() -> Self {
        match Arguments::parse_from(["cna-content", "build"]).command {
            Command::Build { build, .. } => build,
            _ => unreachable!("the command is `build`"),
        }
    }

    pub fn options(&self) -> Options {
        let cache = self
            .cache
            .clone()
            .map(|folder| CacheOptions { folder, limit: self.cache_size.as_u64() });
        Options { jobs: self.jobs, rebuild: self.rebuild, cache, memory: None }
    }

    /// The settings that override the project's.
    pub fn overrides(&self) -> Vec<Setting> {
        let flags = [
            ("target", self.place.target.map(Target::name)),
            ("profile", self.profile.map(Profile::name)),
            ("compress", self.compress.map(Compression::name)),
        ];
        let flags = flags.into_iter().filter_map(|(key, value)| Some(Setting::new(key, value?)));
        self.set.iter().cloned().chain(flags).collect()
    }
}

fn choice<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err = cna_formats::UnknownChoice> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

fn setting(assignment: &str) -> Result<Setting, String> {
    assignment.parse().map_err(|error: cna_pipeline::Diagnostic| error.message().to_owned())
}
