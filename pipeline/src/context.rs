//! A part's only window on the world.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

use blake3::Hash;
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use crate::budget::Share;
use crate::output::{OutputFolder, Staged};
use crate::plan::Job;
use crate::query::{self, Answer, Query, World};
use crate::record::Request;
use crate::stamp::{FileState, Opened};
use crate::{Diagnostic, Result, Text, paths, rules};

/// The source to [request](Context::request_asset) an asset from that its importer makes of nothing.
pub const NO_SOURCE: &str = "<built in>";

/// What a job has read, asked and made so far.
#[derive(Default)]
pub(crate) struct Trace {
    /// The files read, other than the source.
    pub inputs: BTreeMap<String, FileState>,
    pub queries: BTreeMap<Query, Hash>,
    pub outputs: Vec<Staged>,
    pub requests: Vec<Request>,
    pub diagnostics: Vec<Diagnostic>,
}

/// What an importer or processor may do besides compute.
///
/// Every file read and every question asked here becomes a dependency of the asset. Paths are
/// relative to the project's root, or absolute.
pub struct Context<'a> {
    pub(crate) job: &'a Job,
    pub(crate) world: &'a World<'a>,
    pub(crate) output: &'a OutputFolder,
    pub(crate) memory: Share<'a>,
    pub(crate) trace: Trace,
}

impl Context<'_> {
    /// The path of the asset's source.
    pub fn source_path(&self) -> &Utf8Path {
        Utf8Path::new(&self.job.source)
    }

    /// The folder that holds the asset's source.
    pub fn source_folder(&self) -> Utf8PathBuf {
        paths::parent(&self.job.source).into()
    }

    /// The name that a game loads the asset by, such as `Art/hero`.
    pub fn asset_name(&self) -> &str {
        paths::split_extension(&self.job.output).0
    }

    /// Reads a file by its exact path, as [`find`](Self::find) or [`list`](Self::list) gave it.
    pub fn read(&mut self, path: impl AsRef<Utf8Path>) -> Result<Vec<u8>> {
        let path = paths::join("", path.as_ref().as_str());
        let read = Opened::new(self.world.root, &path).and_then(|opened| {
            self.memory.grow(opened.len);
            opened.read()
        });
        match read {
            Ok((bytes, state)) => {
                self.trace.inputs.entry(path).or_insert(state);
                Ok(bytes)
            }
            Err(error) => {
                let error = Diagnostic::io("read", &path, &error);
                self.ask(Query::Find(path));
                Err(error)
            }
        }
    }

    /// Reads a text file.
    pub fn read_text(&mut self, path: impl AsRef<Utf8Path>) -> Result<Text> {
        Text::decode(path.as_ref(), &self.read(path.as_ref())?)
    }

    /// Makes a file a dependency without loading it, and gives the path that another program or a
    /// library can open it by. That path must not find its way into the output.
    pub fn depend_on(&mut self, path: impl AsRef<Utf8Path>) -> Result<Utf8PathBuf> {
        let path = paths::join("", path.as_ref().as_str());
        let real = self.peek(&path);
        if path != self.job.source {
            match self.world.shared_file(&path) {
                Some(state) => drop(self.trace.inputs.entry(path).or_insert(state)),
                None => drop(self.read(path)?),
            }
        }
        Ok(real)
    }

    /// The path to open a file by without depending on its contents. This is for choosing among
    /// the files of a [`list`](Self::list); the chosen one must then be read or depended on.
    pub fn peek(&self, path: impl AsRef<Utf8Path>) -> Utf8PathBuf {
        self.world.root.join(path)
    }

    /// A path at which another program may write a file. It is deleted after the build.
    pub fn scratch_file(&self, extension: &str) -> Utf8PathBuf {
        self.output.temporary().with_extension(extension)
    }

    /// Finds the file that `reference` names when it is written in a file in `folder`. It may have
    /// either slash and any letter case; it is an error if it could mean several files.
    pub fn find(
        &mut self,
        folder: impl AsRef<Utf8Path>,
        reference: &str,
    ) -> Result<Option<Utf8PathBuf>> {
        let answer = self.ask(Query::Find(paths::join(folder.as_ref().as_str(), reference)));
        Ok(query::only(reference, &answer.values)?.map(Into::into))
    }

    /// The files below `folder` whose paths from there match the glob `pattern`, sorted. Letter
    /// case is ignored. A folder that does not exist has none.
    pub fn list(
        &mut self,
        folder: impl AsRef<Utf8Path>,
        pattern: &str,
    ) -> Result<Vec<Utf8PathBuf>> {
        rules::glob(pattern)?;
        // The pattern's leading plain folders narrow the scan, and may be `..`.
        let pattern = pattern.replace('\\', "/");
        let plain = pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len());
        let (below, pattern) = pattern.split_at(pattern[..plain].rfind('/').map_or(0, |at| at + 1));
        let folder = paths::join(folder.as_ref().as_str(), below);
        let answer = self.ask(Query::List { folder, pattern: pattern.to_owned() });
        Ok(answer.values.iter().map(Into::into).collect())
    }

    /// Whether the file `path` lies inside `folder` once links are resolved. The folder `""` is
    /// the project's root.
    pub fn is_inside(&mut self, path: impl AsRef<Utf8Path>, folder: impl AsRef<Utf8Path>) -> bool {
        let [path, folder] =
            [path.as_ref(), folder.as_ref()].map(|it| paths::join("", it.as_str()));
        !self.ask(Query::Inside { path, folder }).values.is_empty()
    }

    /// The value of an environment variable.
    pub fn variable(&mut self, name: &str) -> Option<String> {
        self.ask(Query::Variable(name.to_owned())).values.first().cloned()
    }

    /// Finds a program on `PATH`. Another build of it makes the asset stale.
    pub fn program(&mut self, name: &str) -> Option<Utf8PathBuf> {
        let answer = self.ask(Query::Program(name.to_owned()));
        self.depend_on(answer.values.first()?).ok()
    }

    /// Reports a warning or a note. It is repeated by every build until the asset changes.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.trace.diagnostics.push(diagnostic.or_in_file(&self.job.source));
    }

    /// Runs `work`, whose warnings are then about the file `path` and not the source.
    pub fn about<T>(&mut self, path: &Utf8Path, work: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.trace.diagnostics.len();
        let result = work(self);
        for diagnostic in &mut self.trace.diagnostics[known..] {
            *diagnostic = diagnostic.clone().in_file(path);
        }
        result
    }

    /// Announces that about `bytes` more are about to be allocated, and waits until other large
    /// assets have left room. Files that were read through this context are already counted.
    pub fn reserve(&mut self, bytes: u64) {
        self.memory.grow(bytes);
    }

    /// Writes another file for this asset, at `path` in the output folder. It appears only if the
    /// asset builds, and goes when the asset does.
    pub fn side_file<T>(
        &mut self,
        path: &str,
        write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
    ) -> Result<T> {
        let mut staged = self.output.stage(path)?;
        let result = write(&mut staged)?;
        staged.flush()?;
        self.trace.outputs.push(staged);
        Ok(result)
    }

    /// Has `source` built as another asset, called `name`, of the named kind. However many assets
    /// ask for it, it is built once, and it stays for as long as any of them asks.
    ///
    /// It gets the project-wide settings, overridden by `settings`.
    pub fn request_asset(
        &mut self,
        name: &str,
        source: impl AsRef<Utf8Path>,
        kind: &str,
        settings: impl IntoIterator<Item = (impl Into<String>, Value)>,
    ) {
        let settings = settings.into_iter().map(|(key, value)| (key.into(), value));
        self.trace.requests.push(Request {
            name: name.to_owned(),
            source: paths::join("", source.as_ref().as_str()),
            kind: kind.to_owned(),
            settings: Value::Object(settings.collect()).to_string(),
        });
    }

    fn ask(&mut self, query: Query) -> Arc<Answer> {
        let answer = self.world.answer(&query);
        self.trace.queries.insert(query, answer.hash);
        answer
    }
}
