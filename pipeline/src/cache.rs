//! A content-addressed cache of built assets that checkouts and machines share.
//!
//! An asset's first key covers its recipe, its names and its source. Its other dependencies are
//! known only after it has been built, so the entry at the first key lists them, and their present
//! state gives the key of the entry with the outputs. An asset that has none needs one entry.
//!
//! Entries appear by rename and nothing is locked, so any number of builds may write at once, over
//! a network too. An entry that fails its checksums is a miss, and is replaced.

mod trim;

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use blake3::Hash;
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::context::Trace;
use crate::output::OutputFolder;
use crate::query::{Query, World};
use crate::record::{Record, Request};
use crate::{Diagnostic, Result, sharing};

/// The folder, inside the one that the user names, for entries in this layout.
const LAYOUT: &str = "cna-content-1";
const MAX_HEADER_LEN: u32 = 16 << 20;
const READ_BUFFER_LEN: u64 = 1 << 20;
/// An entry's date says when it was last used, to this precision.
const TOUCH_INTERVAL: Duration = Duration::from_secs(3600);

/// Where a shared cache is, and how large it may grow.
#[derive(Debug, Clone)]
pub struct CacheOptions {
    /// Its folder, which is created if need be.
    pub folder: Utf8PathBuf,
    /// The size in bytes above which the entries that were used longest ago are deleted.
    pub limit: u64,
}

/// An entry is this header's length, hash and bytes, and then the outputs' contents.
#[derive(Serialize, Deserialize)]
struct Header {
    key: Hash,
    inputs: Vec<String>,
    queries: Vec<Query>,
    /// Path, length and hash. There are none in an entry that only lists dependencies.
    outputs: Vec<(String, u64, Hash)>,
    requests: Vec<Request>,
    diagnostics: Vec<Diagnostic>,
}

pub(crate) struct Cache {
    folder: Utf8PathBuf,
    limit: u64,
    added: AtomicU64,
    first_failure: Mutex<Option<io::Error>>,
}

fn hash_of(value: &impl Serialize) -> Hash {
    blake3::hash(&postcard::to_stdvec(value).expect("keys serialise"))
}

fn first_key(record: &Record) -> Hash {
    hash_of(&(record.recipe, &record.source, &record.output, record.inputs[0].hash))
}

fn second_key<'a>(
    first: Hash,
    inputs: impl Iterator<Item = (&'a String, &'a Hash)>,
    queries: impl Iterator<Item = (&'a Query, &'a Hash)>,
) -> Hash {
    let (inputs, queries): (Vec<_>, Vec<_>) = (inputs.collect(), queries.collect());
    if inputs.is_empty() && queries.is_empty() { first } else { hash_of(&(first, inputs, queries)) }
}

impl Cache {
    pub fn new(options: CacheOptions) -> Self {
        Self {
            folder: options.folder.join(LAYOUT),
            limit: options.limit,
            added: AtomicU64::new(0),
            first_failure: Mutex::default(),
        }
    }

    fn path(&self, key: Hash) -> Utf8PathBuf {
        let name = key.to_hex();
        self.folder.join(&name[..2]).join(&name[2..])
    }

    /// Stages the outputs of the asset whose `record` so far holds its source.
    pub fn restore(&self, record: &Record, world: &World, output: &OutputFolder) -> Option<Trace> {
        let first = first_key(record);
        let (mut header, mut contents) = self.open(first)?;
        let mut trace = Trace::default();
        for path in &header.inputs {
            trace.inputs.insert(path.clone(), world.shared_file(path)?);
        }
        for query in &header.queries {
            trace.queries.insert(query.clone(), world.answer(query).hash);
        }
        let inputs = trace.inputs.iter().map(|(path, state)| (path, &state.hash));
        let second = second_key(first, inputs, trace.queries.iter());
        if second != first {
            (header, contents) = self.open(second)?;
        }
        for (path, len, hash) in &header.outputs {
            let mut staged = output.stage(path).ok()?;
            let mut file = (&mut contents).take(*len);
            while let chunk @ [_, ..] = file.fill_buf().ok()? {
                let written = staged.write(chunk).ok()?;
                file.consume(written);
            }
            staged.flush().ok().filter(|()| staged.hash() == *hash)?;
            trace.outputs.push(staged);
        }
        (trace.requests, trace.diagnostics) = (header.requests, header.diagnostics);
        Some(trace)
    }

    fn open(&self, key: Hash) -> Option<(Header, BufReader<File>)> {
        let path = self.path(key);
        let metadata = path.metadata().ok().filter(fs::Metadata::is_file)?;
        let file = File::open(&path).ok()?;
        if metadata.modified().ok()?.elapsed().is_ok_and(|age| age > TOUCH_INTERVAL) {
            // A cache that we may only read serves all the same.
            let writable = File::options().append(true).open(&path);
            let _ = writable.and_then(|file| file.set_modified(SystemTime::now()));
        }
        let mut reader =
            BufReader::with_capacity(metadata.len().min(READ_BUFFER_LEN) as usize, file);
        let (mut len, mut checksum) = ([0; 4], [0; blake3::OUT_LEN]);
        reader.read_exact(&mut len).and_then(|()| reader.read_exact(&mut checksum)).ok()?;
        let len = Some(u32::from_le_bytes(len)).filter(|len| *len <= MAX_HEADER_LEN)?;
        let mut bytes = vec![0; len as usize];
        reader.read_exact(&mut bytes).ok().filter(|()| blake3::hash(&bytes) == checksum)?;
        let header: Header = postcard::from_bytes(&bytes).ok()?;
        (header.key == key).then_some((header, reader))
    }

    /// Adds a freshly built asset. A failure is kept for [`finish`](Self::finish).
    pub fn store(&self, record: &Record, world: &World, output: &OutputFolder) {
        // A file that a part opened for itself may have been saved again since it was hashed.
        if !record.inputs.iter().all(|input| input.holds(world.root)) {
            return;
        }
        if let Err(error) = self.try_store(record, output) {
            self.failure().get_or_insert(error);
        }
    }

    fn try_store(&self, record: &Record, output: &OutputFolder) -> io::Result<()> {
        let first = first_key(record);
        let inputs = record.inputs[1..].iter().map(|input| (&input.path, &input.hash));
        let queries = record.queries.iter().map(|(query, answer)| (query, answer));
        let mut header = Header {
            key: second_key(first, inputs.clone(), queries.clone()),
            inputs: inputs.map(|(path, _)| path.clone()).collect(),
            queries: queries.map(|(query, _)| query.clone()).collect(),
            outputs: Vec::new(),
            requests: record.requests.clone(),
            diagnostics: record.diagnostics.clone(),
        };
        let mut files = Vec::new();
        for state in &record.outputs {
            let file = File::open(output.path.join(&state.path))?;
            header.outputs.push((state.path.clone(), file.metadata()?.len(), state.hash));
            files.push(file);
        }
        self.write(&header, &mut files)?;
        if header.key != first {
            self.write(&Header { key: first, outputs: Vec::new(), ..header }, &mut [])?;
        }
        Ok(())
    }

    fn write(&self, header: &Header, contents: &mut [File]) -> io::Result<()> {
        let bytes = postcard::to_stdvec(header).expect("headers serialise");
        let head =
            [&(bytes.len() as u32).to_le_bytes()[..], blake3::hash(&bytes).as_bytes(), &bytes]
                .concat();
        let path = self.path(header.key);
        let temporary = path.with_extension(format!("{:x}", RandomState::new().hash_one(())));
        let mut file = File::create_new(&temporary).or_else(|_| {
            fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
            File::create_new(&temporary)
        })?;
        let mut len = head.len() as u64;
        let mut fill = || {
            file.write_all(&head)?;
            for content in &mut *contents {
                len += io::copy(content, &mut file)?;
            }
            Ok(())
        };
        let filled = fill();
        drop(file);
        filled.and_then(|()| sharing::rename(&temporary, &path)).inspect_err(|_| {
            let _ = fs::remove_file(&temporary);
        })?;
        self.added.fetch_add(len, Ordering::Relaxed);
        Ok(())
    }

    fn failure(&self) -> std::sync::MutexGuard<'_, Option<io::Error>> {
        self.first_failure.lock().expect("nothing panics under this lock")
    }

    /// Keeps the cache within its limit after a build. The `Err` is a warning that it could not be
    /// written, which never fails the build.
    pub fn finish(&self) -> Result<()> {
        let trimmed = match self.added.swap(0, Ordering::Relaxed) {
            0 => Ok(()),
            added => trim::account(&self.folder, added, self.limit),
        };
        self.failure().take().map_or(trimmed, Err).map_err(|error| {
            let message = format!("cannot write to the cache in {}: {error}", self.folder);
            Diagnostic::warning("cache-unwritable", message)
        })
    }
}
