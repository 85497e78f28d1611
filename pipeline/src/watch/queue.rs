//! Changed paths, each waiting until its save has probably finished.

use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use notify::EventKind;
use notify::event::{AccessKind, CreateKind, ModifyKind, RenameMode};

/// Only Linux says when a writer closes a file. Elsewhere a short silence has to stand for that.
const REPORTS_CLOSE: bool = cfg!(target_os = "linux");
const AFTER_FINISHED: Duration = Duration::from_millis(if REPORTS_CLOSE { 2 } else { 15 });
const AFTER_UNFINISHED: Duration = Duration::from_millis(if REPORTS_CLOSE { 2000 } else { 15 });
const AFTER_DOUBTFUL: Duration = Duration::from_millis(250);

/// Paths whose time has come. The empty path is the whole project.
pub(super) struct Batch {
    pub paths: HashSet<String>,
    /// Those that are here for a second try, and have not changed since the first.
    pub retried: HashSet<String>,
}

#[derive(Default)]
pub(super) struct Queue(HashMap<String, Waiting>);

struct Waiting {
    due: Instant,
    is_retry: bool,
}

impl Queue {
    /// Notes that `kind` of thing happened at `path`. `is_file` says that a file with no other name
    /// is there now, as one is when a program has just created it in order to write.
    pub fn add(&mut self, path: String, kind: EventKind, is_file: impl FnOnce() -> bool) {
        let delay = match kind {
            EventKind::Modify(ModifyKind::Metadata(_)) if self.0.contains_key(&path) => return,
            EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(RenameMode::From)) => {
                AFTER_DOUBTFUL
            }
            EventKind::Modify(ModifyKind::Data(_)) => AFTER_UNFINISHED,
            EventKind::Create(CreateKind::File) if is_file() => AFTER_UNFINISHED,
            // Both halves have been reported by themselves.
            EventKind::Modify(ModifyKind::Name(RenameMode::Both)) if REPORTS_CLOSE => return,
            EventKind::Access(kind) if !matches!(kind, AccessKind::Close(_)) => return,
            _ => AFTER_FINISHED,
        };
        self.0.insert(path, Waiting { due: Instant::now() + delay, is_retry: false });
    }

    pub fn add_now(&mut self, path: String) {
        self.0.entry(path).or_insert(Waiting { due: Instant::now(), is_retry: false });
    }

    /// Has `path` tried once more, unless a change to it is already waiting.
    pub fn retry(&mut self, path: String) {
        self.0
            .entry(path)
            .or_insert(Waiting { due: Instant::now() + AFTER_DOUBTFUL, is_retry: true });
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.0.values().map(|waiting| waiting.due).min()
    }

    pub fn take_due(&mut self) -> Option<Batch> {
        let now = Instant::now();
        let mut batch = Batch { paths: HashSet::default(), retried: HashSet::default() };
        for (path, waiting) in self.0.extract_if(|_, waiting| waiting.due <= now) {
            batch.retried.extend(waiting.is_retry.then(|| path.clone()));
            batch.paths.insert(path);
        }
        Some(batch).filter(|batch| !batch.paths.is_empty())
    }
}
