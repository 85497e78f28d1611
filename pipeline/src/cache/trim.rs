//! Keeps a cache below its size limit without listing it after every build.
//!
//! A ledger holds the size at the last listing, then what each build has added. Writers that race
//! may lose an addition, which the next listing makes good.

use std::fs::{self, File};
use std::io::{self, Write};

use camino::Utf8Path;

/// The cache is listed again after this many builds, whatever the ledger says.
const MAX_LEDGER_LINES: usize = 1000;

/// Notes that `added` bytes went into the cache in `folder`, and trims it if it has outgrown `limit`.
pub(super) fn account(folder: &Utf8Path, added: u64, limit: u64) -> io::Result<()> {
    let path = folder.join("size");
    let ledger = fs::read_to_string(&path).unwrap_or_default();
    let total = ledger.lines().try_fold(added, |sum, line| sum.checked_add(line.parse().ok()?));
    let trusted = (1..MAX_LEDGER_LINES).contains(&ledger.lines().count());
    if trusted && total.is_some_and(|total| total <= limit) {
        return File::options()
            .append(true)
            .open(&path)?
            .write_all(format!("{added}\n").as_bytes());
    }
    fs::write(&path, format!("{}\n", trim(folder, limit)?))
}

/// Deletes the entries used longest ago, leaving a fifth of `limit` free. Gives the size that is left.
fn trim(folder: &Utf8Path, limit: u64) -> io::Result<u64> {
    let mut entries = Vec::new();
    for shard in folder.read_dir()?.flatten() {
        if !shard.file_type().is_ok_and(|kind| kind.is_dir()) {
            continue;
        }
        // Other builds delete entries too, so any may be gone by now.
        for entry in shard.path().read_dir().into_iter().flatten().flatten() {
            if let Ok(metadata) = entry.metadata() {
                entries.push((metadata.modified()?, metadata.len(), entry.path()));
            }
        }
    }
    let mut total: u64 = entries.iter().map(|(_, len, _)| len).sum();
    if total > limit {
        entries.sort_unstable();
        for (_, len, path) in entries {
            if total <= limit - limit / 5 {
                break;
            }
            if fs::remove_file(&path).is_ok() || !path.exists() {
                total -= len;
            }
        }
    }
    Ok(total)
}
