//! A project, with what is known of it kept in memory from one build to the next.

use std::num::NonZeroUsize;
use std::time::Instant;

use foldhash::HashSet;

use crate::budget::Budget;
use crate::cache::Cache;
use crate::journal::{Journal, Lock};
use crate::output::OutputFolder;
use crate::pass::Pass;
use crate::plan::Plan;
use crate::planner::Planner;
use crate::query::World;
use crate::record::{Changes, Record};
use crate::scan::{self, Scan, Tree};
use crate::{
    CacheOptions, Compiler, Diagnostic, Event, Project, Reporter, Result, Sources, Summary, paths,
};

const MEMORY_PER_THREAD: u64 = 128 << 20;
const MAX_MEMORY: u64 = 2 << 30;
/// Parsers recurse, within their own limits on nesting.
const STACK_LEN: usize = 16 << 20;

/// How a session works. None of this changes what it makes.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// How many threads to use, if not one for each core.
    pub jobs: Option<NonZeroUsize>,
    /// Whether the first build compiles every asset, stale or not.
    pub rebuild: bool,
    /// A cache that is shared with other checkouts.
    pub cache: Option<CacheOptions>,
    /// The bytes that assets in progress may announce in all, if not 128 MiB for each thread, up
    /// to 2 GiB. An asset that needs more is built alone.
    pub memory: Option<u64>,
}

impl Options {
    /// Starts the threads that these options ask for.
    pub fn thread_pool(&self) -> Result<rayon::ThreadPool> {
        let threads = self.jobs.map_or(0, NonZeroUsize::get);
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_LEN).build();
        pool.map_err(|error| Diagnostic::error("threads", format!("cannot start threads: {error}")))
    }
}

/// Builds one project, any number of times.
pub struct Session<'c> {
    pub(crate) planner: Planner<'c>,
    pub(crate) output: OutputFolder,
    pub(crate) known: Option<Known>,
    pool: rayon::ThreadPool,
    budget: Budget,
    cache: Option<Cache>,
    rebuild: bool,
}

/// The state that the last pass left.
pub(crate) struct Known {
    pub scan: Scan,
    pub plan: Plan,
    pub journal: Journal,
}

impl<'c> Session<'c> {
    /// Checks the project's rules and settings, and creates its output folder.
    pub fn new(compiler: &'c Compiler, project: Project, options: Options) -> Result<Self> {
        let planner = Planner::new(compiler, project)?;
        let output = OutputFolder::open(&planner.project)?;
        if output.from_root.is_empty() && matches!(planner.project.sources, Sources::Folder) {
            return Err(Diagnostic::error(
                "output-is-source",
                "the output folder is the source folder",
            )
            .with_help("choose another; without one, output goes to `bin` inside it"));
        }
        let pool = options.thread_pool()?;
        let memory = (MEMORY_PER_THREAD * pool.current_num_threads() as u64).min(MAX_MEMORY);
        Ok(Self {
            planner,
            output,
            known: None,
            pool,
            budget: Budget::new(options.memory.unwrap_or(memory).max(1)),
            cache: options.cache.map(Cache::new),
            rebuild: options.rebuild,
        })
    }

    /// The project.
    pub fn project(&self) -> &Project {
        &self.planner.project
    }

    /// Brings the output folder up to date.
    ///
    /// An asset that fails is reported and counted, and the rest are built. An `Err` means that
    /// the build could not run at all.
    pub fn build(&mut self, report: &Reporter) -> Result<Summary> {
        self.pass(None, report)
    }

    pub(crate) fn records(&self) -> impl Iterator<Item = &Record> {
        self.known.iter().flat_map(|known| known.journal.records.values())
    }

    /// Builds, trusting that only the project paths in `changed`, if given, have changed.
    pub(crate) fn pass(
        &mut self,
        changed: Option<&HashSet<String>>,
        report: &Reporter,
    ) -> Result<Summary> {
        let started = Instant::now();
        let _lock = Lock::acquire(&self.output, report)?;
        let earlier = self.known.take().filter(|known| known.journal.is_current());
        let listed_whole = earlier.as_ref().is_some_and(|known| known.scan.errors.is_empty());
        let changed = changed.filter(|_| listed_whole);
        let (known, summary) = self.pool.install(|| {
            let world = World::new(Tree::of(self.project(), &self.output));
            let mut old_jobs = None;
            let (mut known, ignored_folders) = match (earlier, changed) {
                (Some(mut known), Some(changed)) => {
                    old_jobs = self.refresh(&mut known, changed, &world, report);
                    (known, Vec::new())
                }
                (earlier, _) => self.survey(earlier.map(|known| known.journal), &world, report),
            };
            let describe = |path: &String| (path.clone(), world.root.join(path).is_file());
            let changes: Option<Changes> =
                changed.map(|paths| paths.iter().map(describe).collect());
            let not_shipped = known.plan.not_shipped.clone();
            let pass = Pass {
                planner: &self.planner,
                world: &world,
                output: &self.output,
                journal: &mut known.journal,
                cache: self.cache.as_ref(),
                budget: &self.budget,
                rebuild: self.rebuild,
                changed: changes.as_ref(),
                old_jobs,
                report,
                summary: Summary { not_shipped, ignored_folders, ..Summary::default() },
            };
            pass.run(&known.plan).map(|summary| (known, summary))
        })?;
        (self.known, self.rebuild) = (Some(known), false);
        if let Some(Err(warning)) = self.cache.as_ref().map(Cache::finish) {
            report(Event::Diagnostic(&warning));
        }
        Ok(Summary { duration: started.elapsed(), ..summary })
    }

    /// Looks at the whole project. Also gives the ignored folders that hold sources.
    fn survey(
        &self,
        journal: Option<Journal>,
        world: &World,
        report: &Reporter,
    ) -> (Known, Vec<String>) {
        let plan = || {
            let scan = self.planner.scan(&self.output);
            let plan = self.planner.plan(&scan, world, &self.output);
            (scan, plan)
        };
        let load = || journal.unwrap_or_else(|| Journal::load(&self.output));
        let ((scan, plan), journal) = rayon::join(plan, load);
        plan.diagnostics.iter().for_each(|diagnostic| report(Event::Diagnostic(diagnostic)));
        let ignored =
            scan.ignored_folders.iter().filter(|folder| self.holds_sources(folder, &journal));
        let ignored = ignored.cloned().collect();
        (Known { scan, plan, journal }, ignored)
    }

    /// Whether an ignored folder has a file that could be compiled and that no build put there.
    fn holds_sources(&self, folder: &str, journal: &Journal) -> bool {
        let (compiler, root) = (self.planner.compiler, &self.project().root);
        let is_compiled =
            |extension: &str| compiler.kinds.iter().any(|it| it.output_extension == extension);
        let keep =
            |name: &str, is_folder: bool| is_folder || !is_compiled(paths::split_extension(name).1);
        scan::scan_where(Tree::whole(root), folder, &keep).files.iter().any(|file| {
            let is_ours =
                self.output.locate(file).is_some_and(|it| journal.records.contains_key(&it));
            let extension = paths::extension(file);
            let mut routes = compiler.default_routes(&extension);
            // A song lies beside its compiled file.
            let beside =
                |kind: &crate::Kind| root.join(file).with_extension(kind.output_extension).exists();
            !is_ours
                && routes.any(|(_, it)| it.recognise.is_none())
                && !compiler.kinds.iter().any(beside)
        })
    }

    /// Looks only at `changed`. Gives the number of jobs that the plan had, unless it was made anew.
    fn refresh(
        &self,
        known: &mut Known,
        changed: &HashSet<String>,
        world: &World,
        report: &Reporter,
    ) -> Option<usize> {
        let old_jobs = known.plan.jobs.len();
        let unsettled = changed.iter().filter(|path| !self.absorb(known, path));
        if unsettled.count() == 0 {
            return Some(old_jobs);
        }
        let plan = self.planner.plan(&known.scan, world, &self.output);
        let news = plan.diagnostics.iter().filter(|it| !known.plan.diagnostics.contains(it));
        news.for_each(|diagnostic| report(Event::Diagnostic(diagnostic)));
        known.plan = plan;
        None
    }

    /// Takes note of a change at `path`. Gives `false` if the plan must be made anew.
    fn absorb(&self, known: &mut Known, path: &String) -> bool {
        let root = &self.project().root;
        let may_change_kind = self.planner.compiler.looks_inside(&paths::extension(path));
        if matches!(self.project().sources, Sources::Listed(_)) {
            let mut sources = known.plan.jobs.iter().map(|job| (&job.source, job.recipe.is_ok()));
            return match root.join(path).exists() {
                true => !may_change_kind && sources.any(|source| source == (path, true)),
                false => !sources.any(|(source, _)| paths::is_within(source, path)),
            };
        }
        let earlier_len = known.scan.files.len();
        let list_changed = known.scan.refresh(Tree::of(self.project(), &self.output), path);
        let is_source = known.scan.files.binary_search(path).is_ok();
        let is_new = list_changed && known.scan.files.len() == earlier_len + 1;
        let may_change_kind = may_change_kind || self.planner.bundle_kind(path).is_some();
        if is_source && (is_new || (may_change_kind && !list_changed)) {
            return self.planner.amend(&mut known.plan, path, is_new);
        }
        !list_changed
    }
}
