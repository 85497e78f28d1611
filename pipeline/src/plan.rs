//! A plan: jobs, of which no two have the same output.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use blake3::Hash;
use foldhash::{HashMap, HashSet};

use crate::recipe::Recipe;
use crate::{Diagnostic, Result, Span, paths};

/// One asset to build.
pub(crate) struct Job {
    pub source: String,
    /// Its main output's path in the output folder.
    pub output: String,
    /// How to build it, or why it cannot be built.
    pub recipe: Result<Arc<Recipe>>,
    /// The source of the first asset that asks for this one.
    pub requested_by: Option<String>,
}

impl Job {
    pub fn recipe_hash(&self) -> Option<Hash> {
        self.recipe.as_ref().ok().map(|recipe| recipe.hash)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.source, &self.output, self.recipe_hash())
            == (&other.source, &other.output, other.recipe_hash())
    }

    fn origin(&self) -> String {
        match &self.requested_by {
            Some(asker) => format!("{} (for {asker})", self.source),
            None => self.source.clone(),
        }
    }

    /// The error for `other` wanting this job's output.
    pub fn clash_with(&self, other: &Self) -> Diagnostic {
        let (first, second) = (self.origin(), other.origin());
        let message = format!("{first} and {second} would both become {}", self.output);
        let error = Diagnostic::error("name-clash", message).in_file(&other.source);
        let error = match self.output == other.output {
            true => error,
            false => error.with_note("asset names that differ only in letter case are the same"),
        };
        error.with_help(match self.source == other.source {
            true => "give both the same settings, or use a copy of the file under another name",
            false => {
                "rename one, or leave it out: in content.toml, by a rule with `as = \"ignore\"`"
            }
        })
    }
}

#[derive(Default)]
pub(crate) struct Plan {
    pub jobs: Vec<Job>,
    /// Each job's index, by its [folded](paths::fold) output.
    claims: HashMap<String, usize>,
    /// Folded paths in the output folder, at or below which sources lie.
    pub sources_in_output: HashSet<String>,
    /// Warnings about the project, and errors for the folders that could not be listed.
    pub diagnostics: Vec<Diagnostic>,
    pub not_shipped: BTreeMap<String, usize>,
    /// Whether a new file might belong to a bundle, and so not be an asset.
    pub has_bundles: bool,
}

impl Plan {
    pub fn with_capacity(jobs: usize) -> Self {
        Self {
            jobs: Vec::with_capacity(jobs),
            claims: HashMap::with_capacity_and_hasher(jobs, Default::default()),
            ..Self::default()
        }
    }

    /// Adds a job. If its output is taken, `yields(a, b)` says whether `a` gives way to `b`; when
    /// neither does, they become one job that fails.
    pub fn add(&mut self, job: Job, span: Option<&Span>, yields: impl Fn(&Job, &Job) -> bool) {
        match self.claims.entry(paths::fold(&job.output)) {
            Entry::Vacant(entry) => {
                entry.insert(self.jobs.len());
                self.jobs.push(job);
            }
            Entry::Occupied(entry) => {
                let holder = &mut self.jobs[*entry.get()];
                if yields(holder, &job) {
                    *holder = job;
                } else if !yields(&job, holder) {
                    holder.recipe = Err(holder.clash_with(&job).maybe_at(span));
                }
            }
        }
    }

    /// The job whose main output has this path, in any letter case.
    pub fn claimant(&self, output: &str) -> Option<&Job> {
        self.claims.get(&paths::fold(output)).map(|&index| &self.jobs[index])
    }

    /// Whether writing this path in the output folder would overwrite a source.
    pub fn is_source(&self, output: &str) -> bool {
        !self.sources_in_output.is_empty()
            && paths::ancestors(&paths::fold(output)).any(|it| self.sources_in_output.contains(it))
    }
}
