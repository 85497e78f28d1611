//! What to watch, and which project paths a notification is about.
//!
//! A place is the root, or something outside it that an asset depends on. Each is watched through
//! the nearest folder above it that exists, so it may be replaced, deleted or yet to be made.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::Sender;

use camino::{Utf8Path, Utf8PathBuf};
use notify::event::{EventKindMask, ModifyKind};
use notify::{Config, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::queue::Queue;
use crate::query::Query;
use crate::{Diagnostic, Result, Session, paths};

type Notification = notify::Result<notify::Event>;

pub(super) struct Places {
    watcher: RecommendedWatcher,
    /// Each place's project path, by its folded real path.
    places: BTreeSet<(String, String)>,
    /// The real folders being watched, and whether with all that is below them.
    watched: BTreeMap<Utf8PathBuf, bool>,
    /// The real folders that builds write to.
    written: Vec<Utf8PathBuf>,
    has_links: bool,
    /// What watching has failed on. Trying again would fail again, as on a loop of links.
    failures: BTreeSet<String>,
}

impl Places {
    pub fn new(notifications: Sender<Notification>) -> Result<Self> {
        // Opening and reading are left out, or each build would set off the next.
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let watcher =
            RecommendedWatcher::new(notifications, Config::default().with_event_kinds(kinds));
        Ok(Self {
            watcher: watcher.map_err(cannot_watch)?,
            places: BTreeSet::new(),
            watched: BTreeMap::new(),
            written: Vec::new(),
            has_links: false,
            failures: BTreeSet::new(),
        })
    }

    /// Watches what `session` depends on. Gives the project paths that were not watched before.
    pub fn follow(&mut self, session: &Session) -> Result<Vec<String>> {
        let (root, output) = (&session.project().root, &session.output);
        self.written =
            vec![resolve(&output.state), resolve(&output.path.join(paths::STATE_FOLDER))];
        if output.locate("").is_none() {
            self.written.push(resolve(&output.path));
        }
        self.has_links = session.known.iter().any(|known| !known.scan.links.is_empty());
        let earlier = std::mem::take(&mut self.places);
        let mut fresh = Vec::new();
        for (path, is_tree) in wanted(session) {
            let mut real = resolve(&root.join(path));
            // A link that is broken for now must be noticed when its target comes back.
            if let Ok(target) = real.read_link_utf8() {
                real = resolve(&real.with_file_name(target));
            }
            let above = real.ancestors().skip(1).find(|folder| folder.is_dir());
            let mut is_fresh = is_tree && real.is_dir() && self.watch(&real, true)?;
            is_fresh |= above.map_or(Ok(false), |above| self.watch(above, false))?;
            let place = (key(&real), path.to_owned());
            if !earlier.is_empty() && (is_fresh || !earlier.contains(&place)) {
                fresh.push(path.to_owned());
            }
            self.places.insert(place);
        }
        Ok(fresh)
    }

    /// Gives whether `folder` was not watched so before.
    fn watch(&mut self, folder: &Utf8Path, deep: bool) -> Result<bool> {
        let covers = |above: &Utf8Path| {
            self.watched.get(above).is_some_and(|&is_deep| is_deep || (above == folder && !deep))
        };
        if folder.ancestors().any(covers) {
            return Ok(false);
        }
        let mode = if deep { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        match self.watcher.watch(folder.as_std_path(), mode) {
            Ok(()) => drop(self.watched.insert(folder.to_owned(), deep)),
            Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                return Err(cannot_watch(error).with_help("raise fs.inotify.max_user_watches"));
            }
            // It has just gone, which the folder above will report; or it is not ours to read.
            Err(_) => return Ok(false),
        }
        Ok(true)
    }

    pub fn interpret(&mut self, notification: Notification, queue: &mut Queue) {
        if notification.as_ref().is_err_and(|error| !self.failures.insert(error.to_string())) {
            return;
        }
        let is_new_link = |event: &notify::Event| {
            matches!(event.kind, EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)))
                && event.paths.iter().any(|path| path.is_symlink() && path.is_dir())
        };
        let Some(event) = notification.ok().filter(|it| !it.need_rescan() && !is_new_link(it))
        else {
            // There may be folders that nothing watches, so start again.
            self.forget(|_| true);
            return queue.add_now(String::new());
        };
        let is_structural = matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        for real in event.paths.iter().filter_map(|path| Utf8Path::from_path(path)) {
            if self.written.iter().any(|folder| real.starts_with(folder)) {
                continue;
            }
            if is_structural {
                self.forget(|folder| folder.starts_with(real));
            } else if real.is_dir() {
                continue;
            }
            // A folder that a link also leads to is reported under only one of its names.
            let mut changed = self.project_paths(real);
            if let (true, Some(folder), Some(name)) =
                (self.has_links, real.parent(), real.file_name())
            {
                changed.extend(self.project_paths(&resolve(folder).join(name)));
            }
            for path in changed {
                queue.add(path, event.kind, || real.is_file() && !real.is_symlink());
            }
        }
    }

    /// A watch stays with a folder that is moved or deleted, so its path must be watched anew.
    fn forget(&mut self, gone: impl Fn(&Utf8Path) -> bool) {
        for (folder, _) in self.watched.extract_if(.., |folder, _| gone(folder)) {
            let _ = self.watcher.unwatch(folder.as_std_path());
        }
    }

    /// The project paths of `real` in each place that holds it, and those of the places below it.
    fn project_paths(&self, real: &Utf8Path) -> Vec<String> {
        let from = |key: String| self.places.range((key, String::new())..);
        let mut found = Vec::new();
        for above in real.ancestors() {
            let above_key = key(above);
            let rest = real.strip_prefix(above).unwrap_or(real);
            let here = from(above_key.clone()).take_while(|(place, _)| *place == above_key);
            found.extend(here.map(|(_, path)| paths::join(path, rest.as_str())));
        }
        let prefix = key(real) + "/";
        let below = from(prefix.clone()).take_while(|(place, _)| place.starts_with(&prefix));
        found.extend(below.map(|(_, path)| path.clone()));
        found
    }
}

/// The project paths to watch, and whether each is a folder whose whole contents matter.
fn wanted<'a>(session: &'a Session) -> BTreeMap<&'a str, bool> {
    let mut wanted = BTreeMap::new();
    let mut want = |path: &'a str, is_tree: bool| {
        if paths::leaves_root(path) {
            *wanted.entry(path).or_default() |= is_tree;
        }
    };
    session.project().files.iter().for_each(|file| want(file.as_str(), false));
    for record in session.records() {
        want(&record.source, false);
        record.inputs.iter().skip(1).for_each(|input| want(&input.path, false));
        for (query, _) in &record.queries {
            match query {
                Query::Find(path) => want(path, false),
                Query::List { folder, .. } => want(folder, true),
                Query::Variable(_) | Query::Program(_) | Query::Inside { .. } => {}
            }
        }
    }
    let links = session.known.iter().flat_map(|known| &known.scan.links);
    wanted.extend(links.map(|link| (link.as_str(), true)));
    wanted.insert("", true);
    wanted
}

/// The canonical form of `path`, of which the end need not exist.
fn resolve(path: &Utf8Path) -> Utf8PathBuf {
    let real = path.ancestors().find_map(|above| {
        let real = paths::canonical(above).ok()?;
        Some(real.join(path.strip_prefix(above).ok()?))
    });
    real.unwrap_or_else(|| path.to_owned()).components().collect()
}

fn key(real: &Utf8Path) -> String {
    paths::fold(real.as_str()).replace(std::path::MAIN_SEPARATOR, "/")
}

fn cannot_watch(error: notify::Error) -> Diagnostic {
    Diagnostic::error("cannot-watch", format!("cannot watch for changes: {error}"))
}
