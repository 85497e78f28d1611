//! Finds the rules that match a path.

use foldhash::HashMap;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::{Diagnostic, Result, Rule, paths};

/// A glob that takes either slash, for matching against [folded](paths::fold) paths.
pub(crate) fn glob(pattern: &str) -> Result<globset::Glob> {
    let folded = paths::fold(&paths::join("", pattern.trim_start_matches(['/', '\\'])));
    let glob = GlobBuilder::new(&folded).literal_separator(true).backslash_escape(false).build();
    glob.map_err(|error| {
        Diagnostic::error("bad-pattern", format!("`{pattern}`: {}", error.kind()))
            .with_help("put a literal `[`, `{`, `*` or `?` in brackets, as in `[[]`")
    })
}

/// What matches folded paths against one pattern. A set, unlike a lone glob, reports a pattern
/// that is too large instead of panicking.
pub(crate) fn matcher(pattern: &str) -> Result<GlobSet> {
    GlobSet::new([glob(pattern)?]).map_err(|error| Diagnostic::error("bad-pattern", error.kind()))
}

/// A pattern, as the index of its rule and its index in that rule.
pub(crate) type PatternId = (usize, usize);

/// The patterns of a project's rules, matched all at once.
pub(crate) struct RuleSet {
    /// Plain paths, of which an unpacked game has thousands, cost one lookup in all.
    literals: HashMap<String, Vec<PatternId>>,
    globs: GlobSet,
    glob_ids: Vec<PatternId>,
}

impl RuleSet {
    pub fn new(rules: &[Rule]) -> Result<Self> {
        let mut literals: HashMap<_, Vec<_>> = HashMap::default();
        let (mut globs, mut glob_ids) = (GlobSetBuilder::new(), Vec::new());
        for (rule, entry) in rules.iter().enumerate() {
            for (index, (pattern, span)) in entry.patterns.iter().enumerate() {
                let glob = glob(pattern).map_err(|error| error.maybe_at(span.as_ref()))?;
                if pattern.contains(['*', '?', '[', '{']) {
                    globs.add(glob);
                    glob_ids.push((rule, index));
                } else {
                    literals.entry(glob.glob().to_owned()).or_default().push((rule, index));
                }
            }
        }
        let globs = globs.build().map_err(|error| Diagnostic::error("bad-pattern", error))?;
        Ok(Self { literals, globs, glob_ids })
    }

    /// The patterns that match `path`, in the order they were written.
    pub fn matches(&self, path: &str) -> Vec<PatternId> {
        if self.literals.is_empty() && self.globs.is_empty() {
            return Vec::new();
        }
        let path = paths::fold(path);
        let mut found = self.literals.get(&path).cloned().unwrap_or_default();
        found.extend(self.globs.matches(&path).into_iter().map(|glob| self.glob_ids[glob]));
        found.sort_unstable();
        found
    }
}

/// A pattern like this one that matches one of `sources`.
pub(crate) fn similar<'a>(
    pattern: &str,
    sources: impl Iterator<Item = &'a str> + Clone,
) -> Option<String> {
    let would_match = |candidate: &String| {
        matcher(candidate)
            .is_ok_and(|glob| sources.clone().any(|source| glob.is_match(paths::fold(source))))
    };
    let folder = pattern.trim_end_matches(['/', '\\']);
    let candidates = [format!("{folder}/**"), format!("**/{pattern}"), format!("{pattern}.*")];
    candidates.into_iter().find(would_match)
}

/// The warning for a pattern that matches no source, though a [`similar`] one may.
pub(crate) fn unmatched(pattern: &str, similar: Option<String>) -> Diagnostic {
    let help = match similar {
        Some(candidate) => format!("did you mean \"{candidate}\"?"),
        None => "patterns start at the project's folder; `*` stays inside one folder, and `**` \
                 crosses folders"
            .to_owned(),
    };
    Diagnostic::warning("unmatched-rule", format!("no file matches \"{pattern}\"")).with_help(help)
}
