//! The set of kinds that a program can build, and which of them a file gets.

use std::collections::BTreeMap;
use std::io::Read;

use camino::Utf8Path;
use serde_json::Value;

use crate::diagnostic::suggest;
use crate::kind::Route;
use crate::{Diagnostic, Kind, Result};

/// How much of a file an importer's recogniser sees.
const HEAD_LEN: u64 = 16 << 10;

/// What is done with a source file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Handling {
    /// Indices into the compiler's kinds and that kind's routes.
    Compile {
        kind: usize,
        route: usize,
    },
    Copy,
    Ignore,
}

/// The kinds of asset that a program can build.
///
/// Two kinds are always there: `copy` ships a file unchanged, and `ignore` leaves it out.
#[derive(Clone)]
pub struct Compiler {
    pub(crate) version: String,
    pub(crate) kinds: Vec<Kind>,
    copied: Vec<&'static str>,
    pub(crate) dependencies: Vec<&'static str>,
}

impl Compiler {
    /// A compiler with no kinds. Assets built under another `version` are stale.
    pub fn new(version: impl Into<String>) -> Self {
        Self {
            version: version.into(),
            kinds: Vec::new(),
            copied: Vec::new(),
            dependencies: Vec::new(),
        }
    }

    /// Adds to the version. A program that adds its own parts passes something that changes when
    /// they do, such as their source code: `include_str!("main.rs")`.
    #[must_use]
    pub fn revision(mut self, revision: &str) -> Self {
        self.version =
            format!("{}+{}", self.version, &blake3::hash(revision.as_bytes()).to_hex()[..16]);
        self
    }

    /// Adds a kind. It takes its name and its extensions over from kinds added earlier.
    #[must_use]
    pub fn kind(mut self, kind: impl Into<Kind>) -> Self {
        let kind = kind.into();
        self.kinds.retain(|earlier| earlier.name != kind.name);
        self.kinds.insert(0, kind);
        self
    }

    /// Ships files with these lower-case extensions unchanged, unless an importer takes them.
    #[must_use]
    pub fn copied(mut self, extensions: &[&'static str]) -> Self {
        self.copied.extend(extensions);
        self
    }

    /// Passes over files with these lower-case extensions in silence: other sources read them.
    #[must_use]
    pub fn dependencies(mut self, extensions: &[&'static str]) -> Self {
        self.dependencies.extend(extensions);
        self
    }

    /// Every kind's settings, with their defaults.
    pub fn settings(&self) -> BTreeMap<&str, BTreeMap<&str, &Value>> {
        let keys = self.kinds.iter().map(|kind| {
            let defaults = kind.routes.iter().flat_map(|route| &route.defaults);
            (kind.name, defaults.map(|(key, value)| (key.as_str(), value)).collect())
        });
        keys.collect()
    }

    pub(crate) fn routes(&self) -> impl Iterator<Item = (Handling, &Route)> {
        self.kinds.iter().enumerate().flat_map(|(kind, entry)| {
            let routes = entry.routes.iter().enumerate();
            routes.map(move |(route, entry)| (Handling::Compile { kind, route }, entry))
        })
    }

    /// The routes that this extension chooses by itself, most preferred first.
    pub(crate) fn default_routes(
        &self,
        extension: &str,
    ) -> impl Iterator<Item = (Handling, &Route)> {
        self.routes()
            .filter(move |(_, route)| route.by_default && route.extensions.contains(&extension))
    }

    /// Whether the handling of files with this extension depends on their contents.
    pub(crate) fn looks_inside(&self, extension: &str) -> bool {
        self.default_routes(extension).any(|(_, route)| route.recognise.is_some())
    }

    /// What happens to a file that the project says nothing about. `None`: it is not shipped.
    pub(crate) fn default_handling(
        &self,
        root: &Utf8Path,
        source: &str,
        extension: &str,
    ) -> Option<Handling> {
        for (handling, route) in self.default_routes(extension) {
            // An unreadable file goes to the importer, which reports it.
            let ours = |recognise: fn(&str) -> bool| {
                head(&root.join(source)).ok().is_none_or(|head| recognise(&head))
            };
            if route.recognise.is_none_or(ours) {
                return Some(handling);
            }
        }
        if self.copied.contains(&extension) {
            Some(Handling::Copy)
        } else {
            self.dependencies.contains(&extension).then_some(Handling::Ignore)
        }
    }

    /// The handling that the kind `name` gives to files with this extension, and whether the kind
    /// expects such files. One that it does not expect goes to its first importer.
    pub(crate) fn named_handling(&self, name: &str, extension: &str) -> Result<(Handling, bool)> {
        let name = &*name.to_ascii_lowercase();
        match name {
            "copy" => return Ok((Handling::Copy, true)),
            "ignore" => return Ok((Handling::Ignore, true)),
            _ => {}
        }
        let Some(kind) = self.kinds.iter().position(|kind| kind.name == name) else {
            let known = self.kinds.iter().map(|kind| kind.name).chain(["copy", "ignore"]);
            let message = format!("there is no kind of asset named `{name}`");
            return Err(Diagnostic::error("unknown-kind", message).with_help(suggest(name, known)));
        };
        let route = self.kinds[kind].route_for(extension);
        Ok((Handling::Compile { kind, route: route.unwrap_or(0) }, route.is_some()))
    }
}

fn head(path: &Utf8Path) -> std::io::Result<String> {
    let mut bytes = Vec::with_capacity(HEAD_LEN as usize);
    std::fs::File::open(path)?.take(HEAD_LEN).read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
