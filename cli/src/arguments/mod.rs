//! The command line.

mod help;
#[cfg(feature = "runtime")]
mod show;

use std::num::NonZeroUsize;

use bytesize::ByteSize;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use cna_formats::{Compression, Profile, Target};
use cna_pipeline::{CacheOptions, Options, Setting, Utf8PathBuf};

#[cfg(feature = "runtime")]
pub use self::show::{Render, View};

/// Compiles game content to XNB for XNA, FNA, MonoGame and CNA.
#[derive(Debug, Parser)]
#[command(name = "cna-content", version, after_help = help::PROGRAM)]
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
    /// Write a content.toml for a folder, or convert a .mgcb or .contentproj to one
    #[command(after_help = help::INIT)]
    Init(Init),
    /// Compile what has changed
    #[command(after_help = help::BUILD)]
    Build {
        #[command(flatten)]
        build: Build,
        /// Write the files that the build read, for Make or Ninja
        #[arg(long, value_name = "FILE")]
        depfile: Option<Utf8PathBuf>,
    },
    /// Build, then rebuild as files are saved
    #[command(after_help = help::WATCH)]
    Watch(Build),
    /// Delete the files that builds have made, and no others
    #[command(after_help = help::CLEAN)]
    Clean(Place),
    /// Show what a compiled file holds
    #[command(after_help = help::INSPECT)]
    Inspect {
        /// An .xnb file, an XACT bank, or a bare effect binary
        file: Utf8PathBuf,
    },
    /// Check that compiled files, and those they refer to, would load
    #[command(after_help = help::VERIFY)]
    Verify {
        /// Compiled files, or folders of them
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<Utf8PathBuf>,
        /// The runtime that will load them
        #[arg(long, default_value_t, value_parser = choice::<Target>(Target::NAMES), ignore_case = true)]
        target: Target,
    },
    /// Turn compiled files into editable sources that build back to the same content
    #[command(after_help = help::UNPACK)]
    Unpack(Unpack),
    /// Draw an asset to a PNG, or play it to a WAV
    #[cfg(feature = "runtime")]
    #[command(after_help = help::RENDER)]
    Render(Render),
    /// Show an asset in a window, again at each save
    #[cfg(feature = "runtime")]
    #[command(after_help = help::VIEW)]
    View(View),
    /// Describe a game's own data types, for build and unpack, without running the game
    #[command(after_help = help::SCHEMA)]
    Schema {
        /// The game's .dll or .exe files
        #[arg(required = true, value_name = "ASSEMBLY")]
        assemblies: Vec<Utf8PathBuf>,
        /// Write to this file, such as Content/Game.cnaschema [default: standard output]
        #[arg(short, long, value_name = "FILE")]
        output: Option<Utf8PathBuf>,
    },
    /// Print a script that has a shell complete these commands and options
    #[command(after_help = help::COMPLETIONS)]
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
    /// Write manual pages for `man`
    #[command(after_help = help::MAN)]
    Man {
        /// The folder for the pages
        #[arg(short, long, value_name = "DIR")]
        output: Utf8PathBuf,
    },
}

#[derive(Debug, Args)]
pub struct Init {
    /// A folder, which is created if need be, or a .mgcb or .contentproj
    #[arg(default_value = "Content")]
    pub path: Utf8PathBuf,
    /// The runtime that will load the content [default: the project's, or fna]
    #[arg(long, value_parser = choice::<Target>(Target::NAMES), ignore_case = true)]
    pub target: Option<Target>,
    /// Convert a project even if some of its items must be left out
    #[arg(long)]
    pub partial: bool,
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
    /// The game's runtime, which edits and new sources are built for [default: what its files show, or fna]
    #[arg(long, value_parser = choice::<Target>(Target::NAMES), ignore_case = true)]
    pub target: Option<Target>,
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
        // A variable that is set to nothing is not set.
        let cache = self.cache.clone().filter(|folder| folder != "");
        let cache = cache.map(|folder| CacheOptions { folder, limit: self.cache_size.as_u64() });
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
