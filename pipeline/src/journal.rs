//! The build's state on disk, and the lock that guards it.
//!
//! The journal is a header and then entries, of which later ones replace earlier ones. A record is
//! appended before its outputs are renamed into place, so even a killed build knows every file that
//! it made. Reading stops at a torn entry. Nothing here is trusted beyond what a stamp or a hash
//! confirms, so damage costs only a rebuild.

use std::borrow::Cow;
use std::collections::hash_map;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::sync::Mutex;
use std::time::SystemTime;

use blake3::Hash;
use camino::Utf8PathBuf;
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::output::OutputFolder;
use crate::recipe::{Description, Recipe};
use crate::record::Record;
use crate::{Diagnostic, Event, Reporter, Result, sharing};

const HEADER: &[u8] = b"cna-content journal 1\n";

/// The sole right to build a project into its output folder. The system releases it at exit.
pub(crate) struct Lock {
    path: Utf8PathBuf,
    _file: File,
}

impl Lock {
    pub fn acquire(output: &OutputFolder, report: &Reporter) -> Result<Self> {
        let path = output.state.join(format!("{}.lock", output.id));
        let attempt = || -> io::Result<Option<File>> {
            fs::create_dir_all(&output.state)?;
            // Windows cannot lock a file that is open only to append.
            let file = match File::options().read(true).append(true).create(true).open(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
                opened => opened?,
            };
            match file.try_lock() {
                Ok(()) => Ok(Some(file).filter(|_| path.exists())),
                Err(TryLockError::Error(error)) => Err(error),
                Err(TryLockError::WouldBlock) => {
                    report(Event::Waiting);
                    // `clean` may delete this file meanwhile, so open it again afterwards.
                    file.lock().map(|()| None)
                }
            }
        };
        loop {
            if let Some(file) = attempt().map_err(|error| Diagnostic::io("lock", &path, &error))? {
                return Ok(Self { path, _file: file });
            }
        }
    }

    pub fn remove(self) {
        let _ = fs::remove_file(&self.path);
    }
}

#[derive(Serialize, Deserialize)]
enum Entry<'a> {
    Recipe(Cow<'a, Description>),
    Record(Cow<'a, Record>),
    Forget(Cow<'a, str>),
}

impl Entry<'_> {
    fn encode(&self, bytes: &mut Vec<u8>) {
        postcard::to_io(self, bytes).expect("entries serialise");
    }
}

pub(crate) struct Journal {
    /// By main output.
    pub records: HashMap<String, Record>,
    pub recipes: HashMap<Hash, Description>,
    path: Utf8PathBuf,
    appender: Mutex<Appender>,
    /// Records that differ from their last entry.
    dirty: HashSet<String>,
    /// The file's size and date when we left it.
    left_as: Option<(u64, SystemTime)>,
}

#[derive(Default)]
struct Appender {
    file: Option<File>,
    entries: usize,
    /// Whether the file ends with a whole entry. What followed part of one would never be read.
    is_whole: bool,
}

impl Journal {
    pub fn load(output: &OutputFolder) -> Self {
        Self::at(output.state.join(format!("{}.journal", output.id)))
    }

    fn at(path: Utf8PathBuf) -> Self {
        let bytes = fs::read(&path).unwrap_or_default();
        let mut journal = Self {
            records: HashMap::with_capacity_and_hasher(bytes.len() / 200, Default::default()),
            recipes: HashMap::default(),
            path,
            appender: Mutex::default(),
            dirty: HashSet::default(),
            left_as: None,
        };
        journal.left_as = journal.mark();
        let Some(mut rest) = bytes.strip_prefix(HEADER) else {
            return journal;
        };
        let mut entries = 0;
        while let Ok((entry, after)) = postcard::take_from_bytes(rest) {
            match entry {
                Entry::Recipe(recipe) => {
                    drop(journal.recipes.insert(recipe.hash(), recipe.into_owned()))
                }
                Entry::Record(record) => {
                    journal.records.insert(record.output.clone(), record.into_owned());
                }
                Entry::Forget(output) => drop(journal.records.remove(&*output)),
            }
            (rest, entries) = (after, entries + 1);
        }
        journal.appender = Mutex::new(Appender { file: None, entries, is_whole: rest.is_empty() });
        journal
    }

    fn mark(&self) -> Option<(u64, SystemTime)> {
        let metadata = self.path.metadata().ok()?;
        Some((metadata.len(), metadata.modified().ok()?))
    }

    /// Whether nobody else has written or deleted the file since we did.
    pub fn is_current(&self) -> bool {
        self.left_as.is_some() && self.left_as == self.mark()
    }

    /// Gets ready for records that use these recipes.
    pub fn prepare<'a>(&mut self, recipes: impl Iterator<Item = &'a Recipe>) -> Result<()> {
        if !self.appender().is_whole {
            self.rewrite()?;
        }
        for recipe in recipes {
            if let hash_map::Entry::Vacant(entry) = self.recipes.entry(recipe.hash) {
                entry.insert(recipe.description.clone());
                self.append([Entry::Recipe(Cow::Borrowed(&recipe.description))])?;
            }
        }
        Ok(())
    }

    /// Writes down, from any thread, that a record's outputs are about to appear.
    pub fn announce(&self, record: &Record) -> Result<()> {
        self.append([Entry::Record(Cow::Borrowed(record))])
    }

    pub fn update(&mut self, record: Record) {
        self.dirty.insert(record.output.clone());
        self.records.insert(record.output.clone(), record);
    }

    pub fn forget(&mut self, output: &str) -> Option<Record> {
        self.dirty.insert(output.to_owned());
        self.records.remove(output)
    }

    /// Writes what has changed, and compacts the file once a fifth of it is out of date.
    pub fn save(&mut self) -> Result<()> {
        let dirty = std::mem::take(&mut self.dirty);
        let now = SystemTime::now();
        for output in &dirty {
            for file in self.records.get_mut(output).into_iter().flat_map(|it| &mut it.outputs) {
                file.stamp = file.stamp.filter(|stamp| stamp.is_settled(now));
            }
        }
        let entries = self.appender().entries + dirty.len();
        let is_whole = self.appender().is_whole;
        if !is_whole || entries > (self.records.len() + self.recipes.len()) * 5 / 4 + 256 {
            self.rewrite()?;
        } else if !dirty.is_empty() {
            self.append(dirty.iter().map(|output| match self.records.get(output) {
                Some(record) => Entry::Record(Cow::Borrowed(record)),
                None => Entry::Forget(output.into()),
            }))?;
        }
        self.appender().file = None;
        self.left_as = self.mark();
        Ok(())
    }

    pub fn delete(self) -> Result<()> {
        let _ = fs::remove_file(self.path.with_extension("new"));
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Diagnostic::io("delete", &self.path, &error))
            }
            _ => Ok(()),
        }
    }

    fn appender(&self) -> std::sync::MutexGuard<'_, Appender> {
        self.appender.lock().expect("nothing panics under this lock")
    }

    fn append<'a>(&self, entries: impl IntoIterator<Item = Entry<'a>>) -> Result<()> {
        let mut bytes = Vec::with_capacity(512);
        let count = entries.into_iter().map(|entry| entry.encode(&mut bytes)).count();
        let mut appender = self.appender();
        if !appender.is_whole {
            let error = io::Error::other("an earlier write to it failed");
            return Err(Diagnostic::io("write", &self.path, &error));
        }
        appender.entries += count;
        let file =
            appender.file.take().map_or_else(|| File::options().append(true).open(&self.path), Ok);
        let written = file.and_then(|file| appender.file.insert(file).write_all(&bytes));
        appender.is_whole = written.is_ok();
        written.map_err(|error| Diagnostic::io("write", &self.path, &error))
    }

    fn rewrite(&mut self) -> Result<()> {
        let used: HashSet<_> = self.records.values().filter_map(|record| record.recipe).collect();
        self.recipes.retain(|hash, _| used.contains(hash));
        let recipes = self.recipes.values().map(|recipe| Entry::Recipe(Cow::Borrowed(recipe)));
        let records = self.records.values().map(|record| Entry::Record(Cow::Borrowed(record)));
        let mut bytes = HEADER.to_vec();
        let entries = recipes.chain(records).map(|entry| entry.encode(&mut bytes)).count();
        self.appender().file = None;
        let temporary = self.path.with_extension("new");
        fs::write(&temporary, bytes)
            .and_then(|()| sharing::rename(&temporary, &self.path))
            .map_err(|error| Diagnostic::io("write", &self.path, &error))?;
        *self.appender() = Appender { file: None, entries, is_whole: true };
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A full disk takes part of an entry, and has room again once a staged file is deleted.
    #[test]
    fn nothing_is_appended_after_a_failed_write() {
        let folder = tempfile::tempdir().unwrap();
        let path = Utf8PathBuf::try_from(folder.path().join("journal")).unwrap();
        let (mut journal, entry) = (Journal::at(path.clone()), || [Entry::Forget("a.xnb".into())]);
        journal.save().unwrap();
        journal.appender().file = Some(File::open(&path).unwrap());
        assert!(journal.append(entry()).is_err());
        journal.appender().file = None;
        assert!(journal.append(entry()).is_err());
        assert_eq!(fs::read(&path).unwrap(), HEADER);
        journal.save().unwrap();
        journal.append(entry()).unwrap();
    }
}
