//! Writes the `content.toml` of an unpacked folder.

use std::collections::{BTreeMap, BTreeSet};

use cna_formats::{Header, Target};
use cna_pipeline::{Diagnostic, MANIFEST_NAME, Result, Rule, Utf8Path, Utf8PathBuf};
use toml::Value;

use super::asset::Asset;
use super::model::PREVIEW_SUFFIX;
use crate::manifest_text::{line, lines, rule};

const PREAMBLE: &str = "\
# `cna-content build` on this folder gives the original files back.
# Edit the sources, and only their assets change. New sources need no rule.

";

/// The commonest header's settings stand at the top, and assets with equal settings share a rule.
pub(super) fn write(
    folder: &Utf8Path,
    assets: &[Asset],
    loose: &[Utf8PathBuf],
    game: Target,
) -> Result<()> {
    let unpacked = || assets.iter().filter_map(|asset| asset.sources.as_ref());
    let mut tallies: BTreeMap<[u8; 6], (usize, Header)> = BTreeMap::new();
    unpacked().for_each(|it| tallies.entry(it.header.to_bytes()).or_insert((0, it.header)).0 += 1);
    let commonest = tallies.into_values().max_by_key(|(tally, _)| *tally).map(|(_, header)| header);
    let common = header_settings(commonest.unwrap_or_default(), game);

    let mut rules: BTreeMap<String, Vec<&Utf8PathBuf>> = BTreeMap::new();
    for sources in unpacked() {
        let own = header_settings(sources.header, game)
            .into_iter()
            .filter(|setting| !common.contains(setting));
        let kind = ("as", sources.kind.into());
        let needs = lines([kind].into_iter().chain(own).chain(sources.settings.iter().cloned()));
        rules.entry(needs).or_default().push(&sources.files[0]);
        for preview in
            sources.files[1..].iter().filter(|file| file.as_str().ends_with(PREVIEW_SUFFIX))
        {
            rules.entry(line("as", "ignore")).or_default().push(preview);
        }
    }
    loose.iter().for_each(|file| rules.entry(line("as", "copy")).or_default().push(file));

    let files = assets.iter().map(|asset| &asset.file).chain(loose);
    let mut text = PREAMBLE.to_owned() + &lines(folder_settings(files).into_iter().chain(common));
    for (needs, files) in rules {
        let patterns: Vec<_> = files.iter().map(|file| Rule::pattern_for(file.as_str())).collect();
        text += &rule(&patterns, &needs);
    }
    let path = folder.join(MANIFEST_NAME);
    std::fs::write(&path, text).map_err(|error| Diagnostic::io("write", &path, &error))
}

/// Makes room for a game that keeps content in the folders that a build would pass over.
fn folder_settings<'a>(files: impl Iterator<Item = &'a Utf8PathBuf>) -> Vec<(&'static str, Value)> {
    let tops: BTreeSet<_> =
        files.filter_map(|file| file.iter().next()).map(str::to_lowercase).collect();
    if !tops.contains("bin") && !tops.contains("obj") {
        return Vec::new();
    }
    let mut outputs =
        std::iter::successors(Some("bin".to_owned()), |name| Some(format!("{name}_")));
    let output = outputs.find(|name| !tops.contains(name)).expect("the names never end");
    vec![("output", output.into()), ("ignored-folders", Value::Array(Vec::new()))]
}

fn header_settings(header: Header, game: Target) -> Vec<(&'static str, Value)> {
    let values = [
        ("target", Value::try_from(super::target::of_file(header, game))),
        ("platform", Value::try_from(header.platform)),
        ("profile", Value::try_from(header.profile)),
        ("compress", Value::try_from(header.compression)),
        ("xna-version", Value::try_from(header.version)),
    ];
    values.into_iter().map(|(key, value)| (key, value.expect("each is a word"))).collect()
}
