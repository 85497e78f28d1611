//! Builds one stale asset: from the cache or through its parts, then into the output folder.

use std::io::{self, BufReader, Read, Write};

use camino::Utf8Path;

use crate::budget::Budget;
use crate::cache::Cache;
use crate::context::Trace;
use crate::journal::Journal;
use crate::output::{OutputFolder, Staged};
use crate::plan::{Job, Plan};
use crate::query::World;
use crate::recipe::Recipe;
use crate::record::Record;
use crate::stamp::{FileState, Opened};
use crate::{Context, Diagnostic, Result, Source, catch_panic, paths};

const COPY_BUFFER_LEN: u64 = 1 << 20;

/// What the jobs of one wave share.
pub(crate) struct Executor<'a> {
    pub world: &'a World<'a>,
    pub output: &'a OutputFolder,
    pub journal: &'a Journal,
    pub plans: &'a [&'a Plan],
    pub budget: &'a Budget,
    pub cache: Option<&'a Cache>,
    /// Whether to compile even what the cache has.
    pub rebuild: bool,
}

impl Executor<'_> {
    /// Builds `job`. Gives its new record, and whether it came from the cache.
    pub fn run(&self, job: &Job) -> (Record, bool) {
        let mut context = Context {
            job,
            world: self.world,
            output: self.output,
            memory: self.budget.share(),
            trace: Trace::default(),
        };
        let mut record = Record::blank(job);
        let made = job.recipe.clone().and_then(|recipe| {
            paths::check_output(&job.output).map_err(|error| error.in_file(&job.source))?;
            catch_panic(&job.source, || self.make(&recipe, &mut context, &mut record))
                .map_err(|error| lfs_pointer(&self.world.root.join(&job.source)).unwrap_or(error))
                .map_err(|error| error.or_in_file(&job.source))
        });
        let Trace { inputs, queries, outputs, requests, diagnostics } = context.trace;
        record.inputs.extend(inputs.into_values());
        record.queries = queries.into_iter().collect();
        (record.requests, record.diagnostics) = (requests, diagnostics);

        let previous = self.journal.records.get(&job.output);
        let published = made.and_then(|cached| {
            let published = self.publish(job, &mut record, outputs, previous);
            published.map(|()| cached).map_err(|error| error.or_in_file(&job.source))
        });
        match published {
            Ok(cached) => {
                if let Some(cache) = self.cache_for(job).filter(|_| !cached) {
                    cache.store(&record, self.world, self.output);
                }
                (record, cached)
            }
            Err(error) => {
                record.failed = true;
                record.diagnostics.push(error);
                // If publishing failed midway, either version of a file may be the one in place.
                let old_files = previous.map_or(&[][..], |it| &it.outputs);
                record.outputs.retain(|new| {
                    !old_files.iter().any(|old| (&old.path, old.hash) == (&new.path, new.hash))
                });
                record.outputs.extend_from_slice(old_files);
                record.requests = previous.map(|it| it.requests.clone()).unwrap_or_default();
                (record, false)
            }
        }
    }

    /// A copy is as quick to make again as to fetch.
    fn cache_for(&self, job: &Job) -> Option<&Cache> {
        self.cache.filter(|_| job.recipe.as_ref().is_ok_and(|recipe| recipe.action.is_some()))
    }

    /// Stages the outputs in `context`, and gives whether they came from the cache.
    fn make(&self, recipe: &Recipe, context: &mut Context, record: &mut Record) -> Result<bool> {
        let (job, root) = (context.job, self.world.root);
        let unreadable = |error| Diagnostic::io("read", "the file", &error);
        let mut main = self.output.stage(&job.output)?;
        if let Some(action) = &recipe.action {
            let (bytes, state) = if job.source == crate::NO_SOURCE {
                (
                    Vec::new(),
                    FileState { path: job.source.clone(), hash: blake3::hash(&[]), stamp: None },
                )
            } else if recipe.streams {
                (Vec::new(), FileState::observe(root, &job.source).map_err(unreadable)?)
            } else {
                let opened = Opened::new(root, &job.source).map_err(unreadable)?;
                context.memory.grow(opened.len);
                opened.read().map_err(unreadable)?
            };
            record.inputs.push(state);
            let cache = self.cache.filter(|_| !self.rebuild);
            let is_whole = |trace: &Trace| {
                recipe.is_bundle || trace.outputs.last().is_some_and(|it| it.path == job.output)
            };
            if let Some(trace) =
                cache.and_then(|it| it.restore(record, self.world, self.output)).filter(is_whole)
            {
                context.trace = trace;
                return Ok(true);
            }
            action(Source { path: job.source.as_str().into(), bytes }, context, &mut main)?;
            main.flush()?;
        } else {
            let opened = Opened::new(root, &job.source).map_err(unreadable)?;
            let capacity = opened.len.clamp(1, COPY_BUFFER_LEN) as usize;
            io::copy(&mut BufReader::with_capacity(capacity, &opened.file), &mut main)?;
            main.flush()?;
            record.inputs.push(opened.state(main.hash()));
        }
        // Last, so that a game which sees the main file finds its side files ready.
        context.trace.outputs.extend(Some(main).filter(|_| !recipe.is_bundle));
        Ok(false)
    }

    fn publish(
        &self,
        job: &Job,
        record: &mut Record,
        staged: Vec<Staged>,
        previous: Option<&Record>,
    ) -> Result<()> {
        let mut owned = Vec::with_capacity(staged.len());
        for file in staged {
            if self.may_write(job, record, &file)? {
                owned.push(file);
            }
        }
        let old_files = previous.map_or(&[][..], |previous| &previous.outputs);
        for old in old_files {
            if !owned.iter().any(|file| file.path == old.path) && !self.is_anothers(job, &old.path)
            {
                self.output.remove(old)?;
            }
        }
        record.outputs = owned.iter().map(Staged::state).collect();
        self.journal.announce(record)?;
        for (index, file) in owned.into_iter().enumerate() {
            let known = old_files.iter().find(|old| old.path == file.path);
            record.outputs[index] = self.output.publish(file, known)?;
        }
        Ok(())
    }

    fn claimant(&self, job: &Job, path: &str) -> Option<&Job> {
        let claimant = self.plans.iter().find_map(|plan| plan.claimant(path));
        claimant.filter(|claimant| !std::ptr::eq(*claimant, job))
    }

    fn is_anothers(&self, job: &Job, path: &str) -> bool {
        self.claimant(job, path).is_some() || self.plans[0].is_source(path)
    }

    /// Refuses to overwrite a source or another asset. Gives `false` when the very same bytes are
    /// there already as a source, as when a project builds into its own folder.
    fn may_write(&self, job: &Job, record: &Record, file: &Staged) -> Result<bool> {
        let is_input = |input: &FileState| {
            let there = self.output.locate(&input.path);
            there.is_some_and(|there| paths::fold(&there) == paths::fold(&file.path))
        };
        if self.plans[0].is_source(&file.path) || record.inputs[1..].iter().any(is_input) {
            if self.output.already_holds(file, None) {
                return Ok(false);
            }
            let message = format!("the output {} would overwrite a source", file.path);
            return Err(Diagnostic::error("output-is-source", message)
                .with_help("build into a folder that holds no sources"));
        }
        match self.claimant(job, &file.path).filter(|_| file.path != job.output) {
            // A rule that copies a song's source as well makes the same file twice.
            Some(other) if other.source == job.source && file.hash() == record.inputs[0].hash => {
                Ok(false)
            }
            Some(other) => Err(other.clash_with(job)),
            None => Ok(true),
        }
    }
}

/// The real reason for a failure, if `source` is only Git LFS's stand-in for the file.
fn lfs_pointer(source: &Utf8Path) -> Option<Diagnostic> {
    const SIGNATURE: &[u8] = b"version https://git-lfs";
    let mut head = [0; SIGNATURE.len()];
    Opened::new(source.parent()?, source.file_name()?).ok()?.file.read_exact(&mut head).ok()?;
    (head == SIGNATURE).then(|| {
        Diagnostic::error("lfs-pointer", "the file is a Git LFS pointer")
            .with_help("run `git lfs pull`")
    })
}
