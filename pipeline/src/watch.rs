//! Rebuilds as files are saved.
//!
//! The system's notifications only say where to look; what is stale is decided as in any build.
//! A save is built 2 ms after its file is closed or renamed into place. A deletion, and a failure,
//! are believed only after a quarter of a second, because editors pass through both while saving.

mod places;
mod queue;

use std::convert::Infallible;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Instant;

use foldhash::HashSet;

use self::places::Places;
use self::queue::{Batch, Queue};
use crate::{
    Compiler, Diagnostic, Event, MANIFEST_NAME, Options, Project, Reporter, Result, Session, paths,
};

/// Beyond this many changed paths, looking at the whole project is quicker than at each.
const MAX_SINGLE_CHANGES: usize = 200;

/// Builds the project that `load` gives, and then each change to it, for as long as the program
/// runs. `load` is called again whenever a project file changes.
///
/// This returns only if the first build cannot run or the system cannot watch.
pub fn watch(
    compiler: &Compiler,
    load: &dyn Fn() -> Result<Project>,
    options: &Options,
    report: &Reporter,
) -> Result<Infallible> {
    let (sender, notifications) = mpsc::channel();
    let mut places = Places::new(sender)?;
    let mut queue = Queue::default();
    let session = Session::new(compiler, load()?, options.clone())?;
    // Before the first build, so that nothing saved during it is missed.
    places.follow(&session)?;
    let options = Options { rebuild: false, ..options.clone() };
    let mut watcher =
        Watcher { compiler, load, options, report, session, project_is_broken: false };
    let summary = watcher.session.build(report)?;
    let mut first_summary = Some(summary);
    loop {
        // What a newly watched place held may have changed since it was read.
        places.follow(&watcher.session)?.into_iter().for_each(|path| queue.add_now(path));
        if let Some(summary) = first_summary.take() {
            report(Event::Checked(&summary));
        }
        let batch = loop {
            let notification = match queue.next_due() {
                Some(due) => {
                    notifications.recv_timeout(due.saturating_duration_since(Instant::now()))
                }
                None => notifications.recv().map_err(RecvTimeoutError::from),
            };
            for notification in notification.into_iter().chain(notifications.try_iter()) {
                places.interpret(notification, &mut queue);
            }
            if let Some(batch) = queue.take_due() {
                break batch;
            }
        };
        watcher.handle(batch, &mut queue);
    }
}

struct Watcher<'a> {
    compiler: &'a Compiler,
    load: &'a dyn Fn() -> Result<Project>,
    options: Options,
    report: &'a Reporter<'a>,
    session: Session<'a>,
    /// While a project file has an error nothing is built, since the old settings may be wrong.
    project_is_broken: bool,
}

impl Watcher<'_> {
    fn handle(&mut self, batch: Batch, queue: &mut Queue) {
        let reload =
            self.project_is_broken || batch.paths.iter().any(|path| self.is_project_file(path));
        let result = if reload { self.reload() } else { self.update(&batch, queue) };
        self.project_is_broken = result.is_err();
        match result {
            Ok(()) => {}
            Err(error) if batch.paths == batch.retried => (self.report)(Event::Diagnostic(&error)),
            Err(_) => batch.paths.into_iter().for_each(|path| queue.retry(path)),
        }
    }

    /// Whether `path` is or holds a project file, or has just become one.
    fn is_project_file(&self, path: &str) -> bool {
        let files = &self.session.project().files;
        let may_be_new = !path.contains('/')
            && (path.eq_ignore_ascii_case(MANIFEST_NAME)
                || self.compiler.dependencies.contains(&paths::extension(path).as_str()));
        path.is_empty()
            || files.iter().any(|file| paths::is_within(file.as_str(), path))
            || (may_be_new && !(self.load)().is_ok_and(|project| project.files == *files))
    }

    fn reload(&mut self) -> Result<()> {
        self.session = Session::new(self.compiler, (self.load)()?, self.options.clone())?;
        let summary = self.session.build(self.report)?;
        (self.report)(Event::Checked(&summary));
        Ok(())
    }

    fn update(&mut self, batch: &Batch, queue: &mut Queue) -> Result<(), Diagnostic> {
        let doubtful = Mutex::new(HashSet::default());
        let report = self.report;
        let hold_first_failures = |event: Event<'_>| match event {
            Event::Failed { source, .. } if !batch.retried.contains(source) => {
                doubtful.lock().expect("nothing panics under this lock").insert(source.to_owned());
            }
            event => report(event),
        };
        let changed = Some(&batch.paths).filter(|paths| paths.len() <= MAX_SINGLE_CHANGES);
        self.session.pass(changed, &hold_first_failures)?;
        let doubtful = doubtful.into_inner().expect("nothing panics under this lock");
        // A new folder may have gained a file after it was listed and before it was watched.
        let root = &self.session.project().root;
        let folders =
            batch.paths.difference(&batch.retried).filter(|path| root.join(path).is_dir());
        doubtful.into_iter().chain(folders.cloned()).for_each(|path| queue.retry(path));
        Ok(())
    }
}
