//! Swaps changed assets in behind their handles.

use std::collections::HashMap;
use std::path::Path;
use std::time::SystemTime;

use parking_lot::Mutex;

use super::cache::{Key, Presence};
use super::changes::{ChangeFeed, Changes};
use super::handle::AnySlot;
use super::name::Name;
use super::{ContentManager, LoadContext, LoadError, RootError};

/// An asset whose files changed.
#[derive(Debug)]
pub struct Reload {
    /// Its name, as [`Handle::name`](super::Handle::name) gives it.
    pub name: String,
    /// On an error, its handles still show the old asset.
    pub result: Result<(), LoadError>,
}

pub(super) struct Reloader {
    /// Also keeps two threads from reloading at once.
    feed: Mutex<ChangeFeed>,
    sources: Mutex<HashMap<Key, Sources>>,
}

/// The files that an asset's latest load looked for.
#[derive(Default, Clone)]
struct Sources {
    /// By their folded names. A file that was missing has no stamp.
    files: HashMap<String, (Name, Option<Stamp>)>,
    /// The last reload's error. Any change may cure it, as when a missing texture appears.
    failure: Option<String>,
}

#[derive(Clone, PartialEq)]
struct Stamp {
    len: u64,
    modified: Option<SystemTime>,
    /// What tells a replaced file from the old one when its size and date are the same.
    #[cfg(unix)]
    identity: (u64, i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let file = path.metadata().ok()?;
        Some(Self {
            len: file.len(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            identity: (file.ino(), file.ctime(), file.ctime_nsec()),
        })
    }
}

impl Reloader {
    /// Notes that an asset is about to use `file`, which was found at `path` or not at all.
    pub fn record(&self, key: &Key, file: Name, path: Option<&Path>) {
        let stamp = path.and_then(Stamp::of);
        let mut sources = self.sources.lock();
        let files = &mut sources.entry(key.clone()).or_default().files;
        files.insert(file.folded(), (file, stamp));
    }

    /// Drops what an earlier load of the asset recorded.
    pub fn forget(&self, key: &Key) {
        self.sources.lock().remove(key);
    }

    fn suspects(&self, changes: &Changes) -> Vec<Key> {
        let sources = self.sources.lock();
        let suspects = sources.iter().filter(|(_, sources)| {
            sources.failure.is_some() || sources.files.keys().any(|file| changes.cover(file))
        });
        suspects.map(|(key, _)| key.clone()).collect()
    }

    fn sources_of(&self, key: &Key) -> Sources {
        self.sources.lock().get(key).cloned().unwrap_or_default()
    }
}

impl ContentManager {
    /// Like [`new`](Self::new), and watches the folder for
    /// [`reload_changed`](Self::reload_changed).
    pub fn with_hot_reload(root: impl AsRef<Path>) -> Result<Self, RootError> {
        let mut manager = Self::new(root)?;
        let feed = ChangeFeed::start(manager.root())
            .map_err(|reason| RootError { path: manager.root().to_owned(), reason })?;
        manager.reloader = Some(Reloader { feed: Mutex::new(feed), sources: Mutex::default() });
        Ok(manager)
    }

    /// Reloads the assets whose files changed, on this thread, and lists them by name. Call it
    /// once a frame: when nothing changed it neither allocates nor asks the system.
    ///
    /// A manager that [`with_hot_reload`](Self::with_hot_reload) did not make lists nothing.
    pub fn reload_changed(&self) -> Vec<Reload> {
        let mut reloads = Vec::new();
        let Some(reloader) = &self.reloader else {
            return reloads;
        };
        let mut feed = reloader.feed.lock();
        let changes = feed.take();
        if changes.is_empty() {
            return reloads;
        }
        for key in reloader.suspects(&changes) {
            let (presence, sources) = (self.cache.presence(&key), reloader.sources_of(&key));
            match presence {
                Presence::Loaded(slot) => {
                    reloads.extend(self.refresh(reloader, &key, &*slot, sources));
                }
                // Another thread may have read the file just before it changed.
                Presence::Loading => sources.files.into_keys().for_each(|it| feed.postpone(it)),
                Presence::Absent => {}
            }
        }
        reloads.sort_by(|a, b| a.name.cmp(&b.name));
        reloads
    }

    /// Reloads one asset if it needs that, and reports it unless it only failed as before.
    fn refresh(
        &self,
        reloader: &Reloader,
        key: &Key,
        slot: &dyn AnySlot,
        before: Sources,
    ) -> Option<Reload> {
        let stamp_now = |file| Stamp::of(&self.root.find(file).ok()?);
        let mut files = before.files.values();
        let changed = files.any(|(file, stamp)| stamp_now(file) != *stamp);
        if !changed && before.failure.is_none() {
            return None;
        }

        let old_references = self.cache.replace_references(key, Vec::new());
        let name = slot.name();
        let result = slot.reload(&mut LoadContext::new(self, name, key, 0));
        if let Err(error) = &result {
            self.cache.replace_references(key, old_references);
            let failure = Some(error.to_string());
            let is_news = changed || failure != before.failure;
            let mut sources = reloader.sources.lock();
            sources.entry(key.clone()).or_default().failure = failure;
            if !is_news {
                return None;
            }
        }
        Some(Reload {
            name: name.to_string(),
            result: result.map_err(LoadError::of(name.as_str())),
        })
    }
}
