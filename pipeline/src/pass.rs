//! One pass over a plan: check every job, build the stale ones, delete orphans.
//!
//! A pass runs in waves. The first is the project's own plan; each later one holds the assets that
//! the wave before asked for.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::budget::Budget;
use crate::cache::Cache;
use crate::execute::Executor;
use crate::journal::Journal;
use crate::output::OutputFolder;
use crate::plan::{Job, Plan};
use crate::planner::Planner;
use crate::query::World;
use crate::record::{Changes, Reason, Record};
use crate::{Diagnostic, Event, Reporter, Result, Severity, Summary, clean};

/// How deep assets may ask for assets. A model that asks for textures needs two waves.
const MAX_WAVES: usize = 16;

pub(crate) struct Pass<'a> {
    pub planner: &'a Planner<'a>,
    pub world: &'a World<'a>,
    pub output: &'a OutputFolder,
    pub journal: &'a mut Journal,
    pub cache: Option<&'a Cache>,
    pub budget: &'a Budget,
    pub rebuild: bool,
    /// The only files and folders that can have changed since the last pass, if that is known.
    pub changed: Option<&'a Changes>,
    /// How many of the plan's jobs the last pass had, if the plan has only grown since.
    pub old_jobs: Option<usize>,
    pub report: &'a Reporter<'a>,
    pub summary: Summary,
}

enum Verdict<'a> {
    Restamped(Box<Record>),
    Stale(Stale<'a>),
}

struct Stale<'a> {
    job: &'a Job,
    reason: Reason,
    source_len: u64,
}

impl Pass<'_> {
    pub fn run(mut self, plan: &Plan) -> Result<Summary> {
        self.output.discard_staging();
        let unlisted =
            plan.diagnostics.iter().filter(|it| it.severity() == Severity::Error).count();
        self.summary.failed += unlisted;
        let prune = unlisted == 0 && !self.planner.project.keep_orphans;
        let mut requested: Vec<Plan> = Vec::new();
        loop {
            let plans: Vec<_> = std::iter::once(plan).chain(&requested).collect();
            if prune && (self.old_jobs.is_none() || plans.len() > 1) {
                self.remove_orphans(&plans, false);
            }
            self.wave(&plans)?;
            let next = self.next_wave(&plans);
            if next.jobs.is_empty() {
                if prune {
                    self.remove_orphans(&plans, true);
                }
                break;
            }
            requested.push(next);
        }
        self.journal.save()?;
        Ok(self.summary)
    }

    /// Orphans go before anything is built, since a new output may take an old one's place. Those
    /// that were asked for wait until `last`, when it is known that nothing asks any more.
    fn remove_orphans(&mut self, plans: &[&Plan], last: bool) {
        let is_orphan = |record: &&Record| {
            if last && !record.requested {
                return false;
            }
            match plans.iter().find_map(|plan| plan.claimant(&record.output)) {
                Some(job) => job.output != record.output,
                None => last || !record.requested,
            }
        };
        let records = self.journal.records.par_iter().map(|(_, record)| record);
        let mut orphans: Vec<_> = records.filter(is_orphan).map(|it| it.output.clone()).collect();
        orphans.sort_unstable();
        let spare = |path: &str| plans[0].is_source(path);
        clean::remove_assets(
            &orphans,
            spare,
            self.journal,
            self.output,
            self.report,
            &mut self.summary,
        );
    }

    /// Brings the last of `plans` up to date.
    fn wave(&mut self, plans: &[&Plan]) -> Result<()> {
        let jobs = &plans[plans.len() - 1].jobs;
        let check = |job| self.check(job);
        let verdicts: Vec<_> = match (plans, self.changed, self.old_jobs) {
            // A save in a large project: going by the records spares a lookup for each job.
            ([plan], Some(changed), Some(old_jobs)) => {
                let touched =
                    self.journal.records.par_iter().filter(|(_, it)| it.is_touched(changed));
                let touched = touched.filter_map(|(output, _)| {
                    plan.claimant(output).filter(|job| job.output == *output)
                });
                let added = jobs[old_jobs..].par_iter().filter(|job| {
                    self.journal.records.get(&job.output).is_none_or(|it| !it.is_touched(changed))
                });
                touched.chain(added).filter_map(check).collect()
            }
            _ => jobs.par_iter().with_min_len(16).filter_map(check).collect(),
        };
        let mut stale = Vec::new();
        for verdict in verdicts {
            match verdict {
                Verdict::Restamped(record) => self.journal.update(*record),
                Verdict::Stale(job) => stale.push(job),
            }
        }
        self.summary.unchanged += jobs.len() - stale.len();
        if stale.is_empty() {
            return Ok(());
        }
        // The largest go first, so that none is left running alone at the end.
        stale.sort_by_key(|stale| Reverse(stale.source_len.checked_ilog2()));
        (self.report)(Event::Queued(stale.len()));
        self.journal.prepare(stale.iter().filter_map(|stale| stale.job.recipe.as_deref().ok()))?;
        let mut undecided = Vec::new();
        for (stale, record, cached) in self.build(&stale, plans)? {
            match (record.failed, cached) {
                (true, _) if self.planner.may_be_include(stale.job) => undecided.push(stale),
                (true, _) => self.summary.failed += 1,
                (false, true) => self.summary.cached += 1,
                (false, false) => self.summary.built += 1,
            }
            self.journal.update(record);
        }
        self.fail_unless_included(&undecided);
        Ok(())
    }

    /// Reports the failed jobs whose sources no asset includes. The errors of one that is included
    /// show where it is. Files that only include each other excuse none of themselves.
    fn fail_unless_included(&mut self, failed: &[&Stale]) {
        if failed.is_empty() {
            return;
        }
        let records = &self.journal.records;
        let includes = |record: &Record, source: &str| {
            record.inputs.iter().skip(1).any(|it| it.path == source)
        };
        let mut includers: HashMap<&str, Vec<&Record>> = HashMap::default();
        for record in records.values() {
            record
                .inputs
                .iter()
                .skip(1)
                .for_each(|it| includers.entry(&it.path).or_default().push(record));
        }
        for Stale { job: Job { source, output, .. }, reason, .. } in failed {
            let own = &records[output];
            if !includers
                .get(source.as_str())
                .into_iter()
                .flatten()
                .any(|other| !includes(own, &other.source))
            {
                self.summary.failed += 1;
                (self.report)(Event::Failed {
                    source,
                    output,
                    reason,
                    diagnostics: &own.diagnostics,
                });
            } else {
                (self.report)(Event::Included(source));
            }
        }
    }

    /// `None` if the job is up to date, and so is its record.
    fn check<'j>(&self, job: &'j Job) -> Option<Verdict<'j>> {
        let reason = match self.journal.records.get(&job.output) {
            None => Reason::New,
            Some(_) if self.rebuild => Reason::Forced,
            Some(record)
                if self.changed.is_some_and(|it| record.is_of(job) && !record.is_touched(it)) =>
            {
                return None;
            }
            Some(record) => {
                match record.check(job, self.world, &self.output.path, &self.journal.recipes) {
                    Err(reason) => reason,
                    Ok(restamped) => {
                        if self.changed.is_none() {
                            record
                                .diagnostics
                                .iter()
                                .for_each(|it| (self.report)(Event::Diagnostic(it)));
                        }
                        return restamped.map(Verdict::Restamped);
                    }
                }
            }
        };
        let source_len = self.world.root.join(&job.source).metadata().map_or(0, |it| it.len());
        Some(Verdict::Stale(Stale { job, reason, source_len }))
    }

    /// Each thread takes whole jobs from a queue, and helps inside the others' jobs once that is
    /// empty. Were jobs themselves stolen, a thread that waits for part of one asset would start
    /// another, and the number in memory would have no bound.
    fn build<'s>(
        &self,
        stale: &'s [Stale<'s>],
        plans: &[&Plan],
    ) -> Result<Vec<(&'s Stale<'s>, Record, bool)>> {
        let _staging = self.output.begin()?;
        let executor = Executor {
            world: self.world,
            output: self.output,
            journal: self.journal,
            plans,
            budget: self.budget,
            cache: self.cache,
            rebuild: self.rebuild,
        };
        let next = AtomicUsize::new(0);
        let per_thread = rayon::broadcast(|_| {
            let queue = std::iter::from_fn(|| stale.get(next.fetch_add(1, Ordering::Relaxed)));
            let results = queue.map(|stale @ Stale { job, reason, .. }| {
                let started = Instant::now();
                let (record, cached) = executor.run(job);
                if record.failed && self.planner.may_be_include(job) {
                    return (stale, record, cached);
                }
                let (source, output, diagnostics) =
                    (&*job.source, record.main_output(), &*record.diagnostics);
                let duration = started.elapsed();
                (self.report)(match record.failed {
                    true => Event::Failed { source, output, reason, diagnostics },
                    false => Event::Built { source, output, reason, cached, duration, diagnostics },
                });
                if let Some(asker) =
                    job.requested_by.as_ref().filter(|it| record.failed && *it != source)
                {
                    let message = format!("its asset will not load without {output}, which failed");
                    let note = Diagnostic::note("needs-failed-asset", message).in_file(asker);
                    (self.report)(Event::Diagnostic(&note));
                }
                (stale, record, cached)
            });
            results.collect::<Vec<_>>()
        });
        Ok(per_thread.into_iter().flatten().collect())
    }

    /// The assets that the last of `plans` asks for and none of them holds.
    fn next_wave(&mut self, plans: &[&Plan]) -> Plan {
        let wave = plans[plans.len() - 1];
        let askers = self.journal.records.values().filter(|record| !record.requests.is_empty());
        let mut askers: Vec<_> = askers
            .filter(|record| {
                wave.claimant(&record.output).is_some_and(|job| job.output == record.output)
            })
            .collect();
        askers.sort_unstable_by_key(|record| &record.output);
        let (mut next, mut seen) = (Plan::default(), HashSet::default());
        for asker in askers {
            for request in asker.requests.iter().filter(|request| seen.insert(*request)) {
                let job = self.planner.requested_job(request, &asker.source);
                let error = match plans.iter().find_map(|plan| plan.claimant(&job.output)) {
                    Some(holder) if holder.is_same_as(&job) => continue,
                    Some(holder) => holder.clash_with(&job),
                    None if plans.len() < MAX_WAVES => {
                        next.add(job, None, Job::is_same_as);
                        continue;
                    }
                    None => {
                        let message = format!("assets ask for assets more than {MAX_WAVES} deep");
                        Diagnostic::error("request-depth", message).in_file(&asker.source)
                    }
                };
                (self.report)(Event::Diagnostic(&error));
                self.summary.failed += 1;
            }
        }
        next
    }
}
