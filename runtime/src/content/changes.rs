//! Gathers the system's word of changes below the content folder.
//!
//! Events only say where to look: whether a file really changed is decided by its stamp.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cna_formats::names::fold;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;

/// With more paths than this to remember, it is cheaper to look at every loaded asset.
const MAX_PATHS: usize = 10_000;

/// Folded paths from the root, of files and folders. The empty path stands for all.
#[derive(Default)]
pub(super) struct Changes(HashSet<String>);

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the file with this folded name may have changed.
    pub fn cover(&self, file: &str) -> bool {
        let folders = file.match_indices('/').map(|(slash, _)| &file[..slash]);
        folders.chain(["", file]).any(|path| self.0.contains(path))
    }

    fn add(&mut self, folded: String) {
        let fits = self.0.len() < MAX_PATHS;
        self.0.insert(if fits { folded } else { String::new() });
    }
}

#[derive(Default)]
struct Inbox {
    changes: Changes,
    /// A watch ends with its folder, which a clean build may delete and make again.
    root_replaced: bool,
}

pub(super) struct ChangeFeed {
    root: PathBuf,
    inbox: Arc<Mutex<Inbox>>,
    watcher: RecommendedWatcher,
}

impl ChangeFeed {
    pub fn start(root: &Path) -> io::Result<Self> {
        let inbox = Arc::<Mutex<Inbox>>::default();
        let receive = {
            let (inbox, root) = (inbox.clone(), root.to_owned());
            move |event| inbox.lock().receive(event, &root)
        };
        let mut feed = Self {
            root: root.to_owned(),
            inbox,
            watcher: notify::recommended_watcher(receive).map_err(io::Error::other)?,
        };
        feed.watch().map_err(io::Error::other)?;
        Ok(feed)
    }

    fn watch(&mut self) -> notify::Result<()> {
        self.watcher.watch(&self.root, RecursiveMode::Recursive)
    }

    /// What may have changed since the last call.
    pub fn take(&mut self) -> Changes {
        let mut inbox = std::mem::take(&mut *self.inbox.lock());
        if inbox.root_replaced {
            if self.root.is_dir() && self.watch().is_ok() {
                inbox.changes.add(String::new());
            } else {
                self.inbox.lock().root_replaced = true;
            }
        }
        inbox.changes
    }

    /// Has the next [`take`](Self::take) name this path again.
    pub fn postpone(&self, folded: String) {
        self.inbox.lock().changes.add(folded);
    }
}

impl Inbox {
    fn receive(&mut self, event: notify::Result<Event>, root: &Path) {
        let event = match event {
            Ok(event) if event.kind.is_access() => return,
            Ok(event) if !event.need_rescan() => event,
            _ => return self.changes.add(String::new()),
        };
        for path in &event.paths {
            let inside = path.strip_prefix(root).unwrap_or(Path::new(""));
            self.root_replaced |= inside.as_os_str().is_empty();
            let parts: Vec<_> = inside.iter().map(|part| part.to_string_lossy()).collect();
            self.changes.add(fold(&parts.join("/")));
        }
    }
}
