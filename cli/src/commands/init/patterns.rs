//! Finds few patterns that match just some of a folder's files.

use std::collections::{BTreeSet, HashMap};

use cna_pipeline::{Rule, paths};

/// How many of a folder's files each pattern that might be chosen matches, by its folded form.
pub(super) struct Patterns(HashMap<String, usize>);

impl Patterns {
    pub fn among<'a>(files: impl IntoIterator<Item = &'a str>) -> Self {
        let mut counts = HashMap::new();
        for pattern in files.into_iter().flat_map(wildcards) {
            *counts.entry(paths::fold(&pattern)).or_default() += 1;
        }
        Self(counts)
    }

    /// Patterns for the `chosen` files and no others.
    pub fn only(&self, chosen: &[&str]) -> Vec<String> {
        let own = Self::among(chosen.iter().copied());
        let fits = |pattern: &String| {
            let folded = paths::fold(pattern);
            own.0[&folded] > 1 && own.0.get(&folded) == self.0.get(&folded)
        };
        let mut seen = BTreeSet::new();
        let patterns = chosen.iter().map(|file| {
            wildcards(file).into_iter().find(fits).unwrap_or_else(|| Rule::pattern_for(file))
        });
        patterns.filter(|pattern| seen.insert(paths::fold(pattern))).collect()
    }
}

/// The patterns for files of the same type as `file` that lie near it, widest first.
fn wildcards(file: &str) -> Vec<String> {
    let extension = paths::extension(file);
    if extension.is_empty() {
        return Vec::new();
    }
    let pattern = |folder: &str, wildcard: &str| {
        let name = format!("{wildcard}.{}", Rule::pattern_for(&extension));
        paths::child(&Rule::pattern_for(folder), &name)
    };
    let folder = paths::parent(file);
    let mut patterns = vec![pattern(folder, "*")];
    patterns.extend(paths::ancestors(folder).chain([""]).map(|above| pattern(above, "**/*")));
    patterns.reverse();
    patterns
}
