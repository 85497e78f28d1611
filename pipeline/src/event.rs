//! What a build tells its caller.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

use crate::{Diagnostic, Reason};

/// Receives a build's events, from any of its threads.
pub type Reporter<'a> = dyn Fn(Event<'_>) + Sync + 'a;

/// Something that happened. Sources are named from the root, and outputs from the output folder.
#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// Another build of this project is running, and this one waits for it.
    Waiting,
    /// This many more assets were found stale.
    Queued(usize),
    /// An asset was built.
    Built {
        /// Its source.
        source: &'a str,
        /// Its main output.
        output: &'a str,
        /// Why it was stale.
        reason: &'a Reason,
        /// Whether it came from the shared cache.
        cached: bool,
        /// How long it took.
        duration: Duration,
        /// Its warnings and notes.
        diagnostics: &'a [Diagnostic],
    },
    /// An asset could not be built. Its earlier output, if any, is still there.
    Failed {
        /// Its source.
        source: &'a str,
        /// Its main output.
        output: &'a str,
        /// Why it was stale.
        reason: &'a Reason,
        /// Its error, after any warnings. Assets with a common cause have an equal error.
        diagnostics: &'a [Diagnostic],
    },
    /// A queued source turned out to be no asset, but a part of others.
    Included(&'a str),
    /// An output that no asset makes any more was deleted.
    Removed(&'a str),
    /// A diagnostic about the project, or one that an unchanged asset had when it was built.
    Diagnostic(&'a Diagnostic),
    /// A watch has been over the whole project.
    Checked(&'a Summary),
}

impl<'a> Event<'a> {
    /// The diagnostics that it carries.
    pub fn diagnostics(&self) -> &'a [Diagnostic] {
        match *self {
            Self::Built { diagnostics, .. } | Self::Failed { diagnostics, .. } => diagnostics,
            Self::Diagnostic(diagnostic) => std::slice::from_ref(diagnostic),
            _ => &[],
        }
    }
}

/// What a build did.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize)]
pub struct Summary {
    /// Assets that were compiled or copied.
    pub built: usize,
    /// Assets that came from the shared cache.
    pub cached: usize,
    /// Assets that were up to date.
    pub unchanged: usize,
    /// Assets that could not be built, and folders that could not be listed.
    pub failed: usize,
    /// Orphaned outputs that were deleted.
    pub removed: usize,
    /// How many files were not shipped because nothing takes them, by lower-case extension.
    pub not_shipped: BTreeMap<String, usize>,
    /// The ignored folders that were passed over although they hold sources.
    pub ignored_folders: Vec<String>,
    /// How long it took.
    #[serde(skip)]
    pub duration: Duration,
}
