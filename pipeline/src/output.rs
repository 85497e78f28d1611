//! The output folder. Files are staged out of sight and appear whole, by rename.

use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use blake3::Hash;
use camino::Utf8PathBuf;

use crate::paths::{self, STATE_FOLDER};
use crate::stamp::{self, FileState, Stamp};
use crate::{Diagnostic, Project, Result, sharing};

/// Writes are gathered up to this size. A smaller output that turns out unchanged costs no file.
const BUFFER_LEN: usize = 256 << 10;

pub(crate) struct OutputFolder {
    /// As the project gives it.
    pub path: Utf8PathBuf,
    /// Its project path.
    pub from_root: String,
    /// The folder of the journal and the lock.
    pub state: Utf8PathBuf,
    /// The stem of this project's files among those of others that share the folder.
    pub id: String,
    real: String,
    real_root: String,
    staging: Utf8PathBuf,
    next_temporary: AtomicU64,
}

impl OutputFolder {
    /// Creates the project's output folder if need be.
    pub fn open(project: &Project) -> Result<Self> {
        let root = paths::canonical(&project.root)?;
        let path = paths::or_current(&project.output).to_owned();
        let state = project.state.as_deref().map_or(&*path, paths::or_current).to_owned();
        let [real, real_state] = [&path, &state].map(|folder| {
            fs::create_dir_all(folder).map_err(|error| Diagnostic::io("create", folder, &error))?;
            paths::canonical(folder)
        });
        let (real, real_state) = (real?, real_state?);
        let from_root = paths::relative(&real, &root);
        // Relative paths, so that the state stays valid when the whole checkout moves.
        let (root_name, output_name) =
            (paths::relative(&root, &real), paths::relative(&real, &real_state));
        let identity = [root_name, output_name, project.name.clone()].join("\0");
        let id = blake3::hash(identity.as_bytes()).to_hex()[..16].to_owned();
        Ok(Self {
            staging: path.join(STATE_FOLDER).join(format!("{id}.staging")),
            state: state.join(STATE_FOLDER),
            path,
            from_root,
            id,
            real: paths::join("", real.as_str()),
            real_root: paths::join("", root.as_str()),
            next_temporary: AtomicU64::new(0),
        })
    }

    /// The path in this folder of the project path `path`, if it lies here.
    pub fn locate(&self, path: &str) -> Option<String> {
        let real = paths::join(&self.real_root, path);
        paths::is_within(&real, &self.real)
            .then(|| real[self.real.len()..].trim_start_matches('/').to_owned())
    }

    /// Makes the staging folder, which lasts as long as the result. The lock must be held.
    pub fn begin(&self) -> Result<Staging<'_>> {
        let create = || fs::create_dir_all(&self.staging);
        // Twice, since another project may have just removed the empty folder that we share.
        let created = create().or_else(|_| create());
        created.map_err(|error| Diagnostic::io("create", &self.staging, &error))?;
        Ok(Staging(self))
    }

    /// Deletes staged files, which a killed build may have left.
    pub fn discard_staging(&self) {
        let _ = fs::remove_dir_all(&self.staging);
        let _ = fs::remove_dir(self.path.join(STATE_FOLDER));
    }

    pub fn temporary(&self) -> Utf8PathBuf {
        self.staging.join(self.next_temporary.fetch_add(1, Ordering::Relaxed).to_string())
    }

    pub fn stage(&self, path: &str) -> Result<Staged> {
        paths::check_output(path)?;
        Ok(Staged {
            path: path.to_owned(),
            temporary: self.temporary(),
            buffer: Vec::new(),
            file: None,
            hasher: blake3::Hasher::new(),
            len: 0,
        })
    }

    /// Whether the file at `staged`'s path already has its contents. `known` may spare hashing it.
    pub fn already_holds(&self, staged: &Staged, known: Option<&FileState>) -> bool {
        match self.path.join(&staged.path).metadata() {
            Ok(metadata) if metadata.len() == staged.len => {
                let stamp = known.filter(|it| it.hash == staged.hash()).and_then(|it| it.stamp);
                FileState { stamp, ..staged.state() }.holds(&self.path)
            }
            _ => false,
        }
    }

    /// Puts `staged` in its place, unless an equal file is there.
    pub fn publish(&self, mut staged: Staged, known: Option<&FileState>) -> Result<FileState> {
        let target = self.path.join(&staged.path);
        let mut state = staged.state();
        let mut place = || {
            if !self.already_holds(&staged, known) {
                staged.spill()?;
                staged.file = None;
                if fs::rename(&staged.temporary, &target).is_err() {
                    fs::create_dir_all(target.parent().unwrap_or(&self.path))?;
                    sharing::rename(&staged.temporary, &target)?;
                }
            }
            target.metadata()
        };
        let metadata = place().map_err(|error| sharing::failure("write", &target, &error))?;
        state.stamp = Stamp::of(&target, &metadata);
        Ok(state)
    }

    /// Deletes an output. Gives `false` if the file is not there, or is no longer the one that the
    /// build made.
    pub fn remove(&self, file: &FileState) -> Result<bool> {
        if paths::check_output(&file.path).is_err() || !file.holds(&self.path) {
            return Ok(false);
        }
        let target = self.path.join(&file.path);
        sharing::remove(&target).map_err(|error| sharing::failure("delete", &target, &error))?;
        Ok(true)
    }

    /// Deletes the folders above a deleted output that are now empty. No job may be running.
    pub fn remove_empty_folders(&self, above: &str) {
        for folder in paths::ancestors(above).skip(1) {
            if fs::remove_dir(self.path.join(folder)).is_err() {
                break;
            }
        }
    }
}

/// Keeps the staging folder in being.
pub(crate) struct Staging<'a>(&'a OutputFolder);

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        self.0.discard_staging();
    }
}

/// An output that is being written, and hashed on the way.
pub(crate) struct Staged {
    pub path: String,
    pub len: u64,
    temporary: Utf8PathBuf,
    buffer: Vec<u8>,
    file: Option<File>,
    hasher: blake3::Hasher,
}

impl Staged {
    /// The hash of what was written up to the last `flush`.
    pub fn hash(&self) -> Hash {
        self.hasher.finalize()
    }

    pub fn state(&self) -> FileState {
        FileState { path: self.path.clone(), hash: self.hash(), stamp: None }
    }

    /// Moves the buffer into the temporary file.
    fn spill(&mut self) -> io::Result<&mut File> {
        self.flush()?;
        let file = match self.file.take() {
            Some(file) => file,
            None => File::create(&self.temporary)?,
        };
        let file = self.file.insert(file);
        file.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(file)
    }
}

impl Write for Staged {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.buffer.len() + bytes.len() > BUFFER_LEN {
            self.spill()?;
        }
        match &mut self.file {
            Some(file) if bytes.len() > BUFFER_LEN => {
                let hash = || stamp::hash_into(&mut self.hasher, bytes);
                rayon::join(|| file.write_all(bytes), hash).0?;
            }
            _ => self.buffer.extend_from_slice(bytes),
        }
        self.len += bytes.len() as u64;
        Ok(bytes.len())
    }

    /// Brings the hash up to date. Hashing whole buffers is several times faster than small writes.
    fn flush(&mut self) -> io::Result<()> {
        let unhashed = (self.len - self.hasher.count()) as usize;
        self.hasher.update(&self.buffer[self.buffer.len() - unhashed..]);
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        // Now, not with the staging folder, so that unused files do not add up over a build.
        if self.file.take().is_some() {
            let _ = fs::remove_file(&self.temporary);
        }
    }
}
