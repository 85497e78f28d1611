//! An incremental, parallel build graph for game content. It knows no asset type.
//!
//! A [`Kind`] joins typed [`Importer`]s, a [`Processor`] and a writer. A [`Compiler`] is a set of
//! kinds. A [`Project`] says which sources to build, with which [`Settings`]. A [`Session`] brings
//! the project's output folder up to date.
//!
//! Parts read the outside world only through their [`Context`], which records what they saw. That
//! record decides when an asset is stale, what to watch, and what may come from a shared cache.
//!
//! ```
//! use cna_pipeline::*;
//!
//! struct Lines;
//! impl Importer for Lines {
//!     type Settings = NoSettings;
//!     type Output = Vec<String>;
//!     fn import(&self, source: Source, _: &NoSettings, _: &mut Context) -> Result<Vec<String>> {
//!         Ok(source.into_text()?.lines().map(String::from).collect())
//!     }
//! }
//!
//! fn write_count(lines: Vec<String>, _: &NoSettings, out: &mut dyn std::io::Write) -> Result<()> {
//!     Ok(write!(out, "{}", lines.len())?)
//! }
//!
//! let kind = Kind::new("count", PassThrough::new(), "n", write_count).importer(&["poem"], Lines);
//! let compiler = Compiler::new("1.0").kind(kind);
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let folder = camino::Utf8Path::from_path(folder.path()).unwrap();
//! std::fs::write(folder.join("ode.poem"), "one\ntwo\n")?;
//! let project = Project::folder(folder);
//! Session::new(&compiler, project, Options::default())?.build(&|_| {})?;
//! assert_eq!(std::fs::read_to_string(folder.join("bin/ode.n"))?, "2");
//! # Ok::<(), Diagnostic>(())
//! ```

mod budget;
mod cache;
mod clean;
mod compiler;
mod context;
mod depfile;
mod diagnostic;
mod event;
mod execute;
mod journal;
mod kind;
mod manifest;
mod output;
mod panic;
mod parts;
mod pass;
pub mod paths;
mod plan;
mod planner;
mod project;
mod query;
mod recipe;
mod record;
mod rules;
mod scan;
mod session;
mod sharing;
mod stamp;
mod survey;
mod text;
mod watch;

pub use cache::CacheOptions;
pub use camino::{Utf8Path, Utf8PathBuf};
pub use clean::clean;
pub use compiler::Compiler;
pub use context::{Context, NO_SOURCE};
pub use diagnostic::{Diagnostic, Location, Result, Severity};
pub use event::{Event, Reporter, Summary};
pub use kind::{Kind, KindBuilder};
pub use manifest::MANIFEST_NAME;
pub use panic::catch_panic;
pub use parts::{Importer, NoSettings, PassThrough, Processor, Settings, Source};
pub use project::{Item, Project, Rule, Setting, Sources};
pub use query::{FileFinder, Found, find_file};
pub use record::Reason;
pub use session::{Options, Session};
pub use survey::{Asset, Survey};
pub use text::{Span, Text};
pub use watch::watch;
