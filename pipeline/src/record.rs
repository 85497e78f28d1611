//! What is remembered of an asset, and whether that still holds.
//!
//! One function both decides staleness and explains it, so `--explain` cannot drift from the truth.

use std::fmt;

use blake3::Hash;
use camino::Utf8Path;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::plan::Job;
use crate::query::{Query, World};
use crate::recipe::Description;
use crate::stamp::FileState;
use crate::{Diagnostic, paths};

/// An asset that another asks for. See [`Context::request_asset`](crate::Context::request_asset).
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Request {
    pub name: String,
    pub source: String,
    pub kind: String,
    /// A JSON object.
    pub settings: String,
}

/// The last attempt to build an asset.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    /// The main output, by which the asset is known.
    pub output: String,
    pub source: String,
    /// `None` if the plan could not give it one.
    pub recipe: Option<Hash>,
    /// The source, then the other files that were read.
    pub inputs: Vec<FileState>,
    pub queries: Vec<(Query, Hash)>,
    /// The files that it owns. After a failure these are from the last success, like `requests`.
    pub outputs: Vec<FileState>,
    pub requests: Vec<Request>,
    pub diagnostics: Vec<Diagnostic>,
    pub failed: bool,
    /// Whether it exists because another asset asks for it.
    pub requested: bool,
}

/// The project paths at or below which something has changed, and whether each is now a file.
pub(crate) type Changes = HashMap<String, bool>;

/// Why an asset is stale.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reason {
    /// It has not been built.
    New,
    /// Everything is being rebuilt.
    Forced,
    /// It failed last time.
    Failed,
    /// The project no longer says how to build it.
    Blocked,
    /// It was built from this other source.
    OtherSource(String),
    /// It was built by another version of the compiler.
    OtherVersion,
    /// It was built as this other kind.
    OtherKind(String),
    /// A setting has another value.
    Setting {
        /// The key.
        key: String,
        /// The old value, as JSON.
        from: String,
        /// The new value, as JSON.
        to: String,
    },
    /// This input has other contents.
    InputChanged(String),
    /// This input cannot be read.
    InputMissing(String),
    /// A search would now find something else.
    Lookup(String),
    /// This output has other contents.
    OutputChanged(String),
    /// This output cannot be read.
    OutputMissing(String),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::New => write!(f, "not built before"),
            Self::Forced => write!(f, "a rebuild was asked for"),
            Self::Failed => write!(f, "it failed last time"),
            Self::Blocked => write!(f, "the project has an error that concerns it"),
            Self::OtherSource(source) => write!(f, "its source was {source}"),
            Self::OtherVersion => write!(f, "another version of the compiler built it"),
            Self::OtherKind(kind) => write!(f, "it was built as `{kind}`"),
            Self::Setting { key, from, to } => write!(f, "`{key}` changed from {from} to {to}"),
            Self::InputChanged(path) => write!(f, "{path} changed"),
            Self::InputMissing(path) => write!(f, "{path} is gone"),
            Self::Lookup(what) => write!(f, "{what}"),
            Self::OutputChanged(path) => write!(f, "the output {path} was altered"),
            Self::OutputMissing(path) => write!(f, "the output {path} is missing"),
        }
    }
}

impl Reason {
    fn between(old: Option<&Description>, new: &Description) -> Self {
        let Some(old) = old.filter(|old| old.kind != new.kind || old.version == new.version) else {
            return Self::OtherVersion;
        };
        let differing = old.settings.iter().zip(&new.settings).find(|(old, new)| old != new);
        match differing {
            Some(((key, from), (_, to))) if old.kind == new.kind => {
                Self::Setting { key: key.clone(), from: from.clone(), to: to.clone() }
            }
            _ => Self::OtherKind(old.kind.clone()),
        }
    }
}

/// How a file compares with what is remembered of it.
enum Comparison {
    Same,
    /// The same contents under other metadata.
    Restamped(FileState),
    Changed,
    Missing,
}

fn compare(
    known: &FileState,
    folder: &Utf8Path,
    observe: impl FnOnce() -> Option<FileState>,
) -> Comparison {
    match known.verdict(folder) {
        Err(_) => Comparison::Missing,
        Ok(Some(true)) => Comparison::Same,
        Ok(Some(false)) => Comparison::Changed,
        Ok(None) => match observe() {
            None => Comparison::Missing,
            Some(now) if now.hash != known.hash => Comparison::Changed,
            Some(now) if now.stamp == known.stamp => Comparison::Same,
            Some(now) => Comparison::Restamped(now),
        },
    }
}

impl Record {
    /// The file that stands for the asset. A bundle has none of its own, so its first does.
    pub fn main_output(&self) -> &str {
        let is_made = self.outputs.iter().any(|file| file.path == self.output);
        self.outputs.first().filter(|_| !is_made).map_or(&self.output, |file| &file.path)
    }

    /// A record of `job` that has read and made nothing.
    pub fn blank(job: &Job) -> Self {
        Self {
            output: job.output.clone(),
            source: job.source.clone(),
            recipe: job.recipe_hash(),
            inputs: Vec::new(),
            queries: Vec::new(),
            outputs: Vec::new(),
            requests: Vec::new(),
            diagnostics: Vec::new(),
            failed: false,
            requested: job.requested_by.is_some(),
        }
    }

    /// Whether the asset is up to date. If so, this may give a copy with newer stamps, which will
    /// spare the next build some hashing.
    pub fn check(
        &self,
        job: &Job,
        world: &World,
        output: &Utf8Path,
        recipes: &HashMap<Hash, Description>,
    ) -> Result<Option<Box<Self>>, Reason> {
        let recipe = job.recipe.as_ref().map_err(|_| Reason::Blocked)?;
        if self.source != job.source {
            return Err(Reason::OtherSource(self.source.clone()));
        }
        if let Some(old) = self.recipe.filter(|old| *old != recipe.hash) {
            return Err(Reason::between(recipes.get(&old), &recipe.description));
        }
        let mut restamped: Option<Box<Self>> = None;
        for (index, input) in
            self.inputs.iter().enumerate().filter(|it| it.1.path != crate::NO_SOURCE)
        {
            let observe = || match index {
                0 => FileState::observe(world.root, &input.path).ok(),
                _ => world.shared_file(&input.path),
            };
            match compare(input, world.root, observe) {
                Comparison::Same => {}
                Comparison::Restamped(now) => self.copy(&mut restamped).inputs[index] = now,
                Comparison::Changed => return Err(Reason::InputChanged(input.path.clone())),
                Comparison::Missing => return Err(Reason::InputMissing(input.path.clone())),
            }
        }
        for (query, answer) in &self.queries {
            if world.answer(query).hash != *answer {
                return Err(Reason::Lookup(query.to_string()));
            }
        }
        if self.failed {
            return Err(Reason::Failed);
        }
        for (index, file) in self.outputs.iter().enumerate() {
            match compare(file, output, || FileState::observe(output, &file.path).ok()) {
                Comparison::Same => {}
                Comparison::Restamped(now) => self.copy(&mut restamped).outputs[index] = now,
                Comparison::Changed => return Err(Reason::OutputChanged(file.path.clone())),
                Comparison::Missing => return Err(Reason::OutputMissing(file.path.clone())),
            }
        }
        Ok(restamped)
    }

    fn copy<'a>(&self, copy: &'a mut Option<Box<Self>>) -> &'a mut Self {
        copy.get_or_insert_with(|| Box::new(self.clone()))
    }

    /// Whether it read or looked for one of the files and folders in `changed`.
    pub fn is_touched(&self, changed: &Changes) -> bool {
        let touched = |path: &str| paths::ancestors(path).any(|path| changed.contains_key(path));
        touched(&self.source)
            || self.inputs.iter().skip(1).any(|input| touched(&input.path))
            || self.queries.iter().any(|(query, _)| {
                changed.iter().any(|(path, &is_file)| query.concerns(path, is_file))
            })
    }

    /// Whether `job` is the one that this is a record of.
    pub fn is_of(&self, job: &Job) -> bool {
        let same_error =
            job.recipe.as_ref().err().is_none_or(|error| self.diagnostics.last() == Some(error));
        self.source == job.source && self.recipe == job.recipe_hash() && same_error
    }
}
