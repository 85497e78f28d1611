//! `verify`: checks each file by itself, then follows what it refers to.

use std::collections::BTreeMap;

use cna_formats::verify::{self, Finding, Need};
use cna_formats::xact::{Bank, SoundBank, WaveBank};
use cna_formats::{ReferenceKind, Target};
use cna_pipeline::paths::has_extension;
use cna_pipeline::{Diagnostic, FileFinder, Result, Severity, Utf8Path, Utf8PathBuf, catch_panic};
use rayon::prelude::*;
use serde_json::json;

use super::Outcome;
use super::listing::{Listing, banks_beside, is_bank};
use crate::report::{Console, count};

/// What is known of one file.
#[derive(Default)]
struct Checked {
    diagnostics: Vec<Diagnostic>,
    /// The assets that it refers to.
    assets: Vec<(Utf8PathBuf, Need)>,
}

pub(super) fn verify(paths: &[Utf8PathBuf], target: Target, console: &Console) -> Result<Outcome> {
    let (mut files, mut failed) = (0, 0);
    for path in paths {
        let Listing { root, compiled: mut listed, loose } = Listing::of(path)?;
        let is_effect =
            |file: &Utf8Path| has_extension(file, "fxb") || has_extension(file, "mgfxo");
        listed.extend(loose.into_iter().filter(|file| is_bank(file) || is_effect(file)));
        for (file, checked) in check_all(&root, listed, target) {
            checked.diagnostics.iter().for_each(|diagnostic| console.diagnostic(diagnostic));
            let loads = checked.diagnostics.iter().all(|it| it.severity() != Severity::Error);
            console.event(|| json!({"event": "verified", "file": root.join(file), "ok": loads}));
            (files, failed) = (files + 1, failed + usize::from(!loads));
        }
    }
    console.event(|| json!({"event": "summary", "files": files, "failed": failed}));
    console.status(&match failed {
        0 => format!("{} would load in {}", count(files, "file"), target.title()),
        _ => format!("{failed} of {} would not load in {}", count(files, "file"), target.title()),
    });
    Ok(Outcome::of(failed))
}

fn check_all(
    root: &Utf8Path,
    mut wave: Vec<Utf8PathBuf>,
    target: Target,
) -> BTreeMap<Utf8PathBuf, Checked> {
    let finder = FileFinder::new(root);
    let mut all = BTreeMap::new();
    while !wave.is_empty() {
        let check = |file: &Utf8PathBuf| {
            catch_panic(root.join(file), || check(root, file, target, &finder))
                .unwrap_or_else(|error| Checked { diagnostics: vec![error], ..Checked::default() })
        };
        let checked: Vec<_> = wave.par_iter().map(check).collect();
        let needed = checked.iter().flat_map(|it| &it.assets).map(|(asset, _)| asset.clone());
        let mut next: Vec<_> = needed.collect();
        all.extend(wave.into_iter().zip(checked));
        next.sort_unstable();
        next.dedup();
        next.retain(|asset| !all.contains_key(asset));
        wave = next;
    }
    for (file, finding) in cycles(&all) {
        let diagnostic = diagnostic(&finding, &root.join(&file));
        all.entry(file).or_default().diagnostics.push(diagnostic);
    }
    all
}

fn check(root: &Utf8Path, file: &Utf8Path, target: Target, finder: &FileFinder) -> Result<Checked> {
    let shown = root.join(file);
    let bytes = std::fs::read(&shown).map_err(|error| Diagnostic::io("read", &shown, &error))?;
    let mut report = verify::verify(&bytes, target);
    if let Ok(sounds) = SoundBank::read(&bytes) {
        let others =
            banks_beside(root, file).into_iter().filter(|it| it.extension() != file.extension());
        let others: Vec<_> = others.filter_map(|it| read_tables(&root.join(it))).collect();
        report.findings.extend(verify::verify_together(&sounds, &others));
    }
    let mut assets = Vec::new();
    let folder = file.parent().unwrap_or(file);
    for need in report.needs {
        let spellings =
            need.candidates.iter().map(|candidate| (candidate, finder.find(folder, candidate)));
        let found = spellings.filter_map(|(candidate, found)| Some((candidate, found?)));
        let Some((candidate, found)) = found.min_by_key(|(_, found)| !found.is_exact) else {
            report.findings.push(need.missing());
            continue;
        };
        if !found.is_exact {
            report.findings.push(need.wrong_case(candidate, found.path.as_str()));
        }
        if need.kind == ReferenceKind::Asset {
            assets.push((found.path, need));
        }
    }
    Ok(Checked {
        diagnostics: report.findings.iter().map(|finding| diagnostic(finding, &shown)).collect(),
        assets,
    })
}

/// Settings, or a wave bank without its samples. Its own faults are reported when it is checked.
fn read_tables(path: &Utf8Path) -> Option<Bank> {
    let file = std::fs::File::open(path).ok()?;
    match WaveBank::read(&WaveBank::read_start(&file).ok()?, file.metadata().ok()?.len()) {
        Ok(waves) => Some(Bank::Waves(waves)),
        Err(_) => Bank::read(&std::fs::read(path).ok()?)?.ok(),
    }
}

/// A finding for each reference that closes a circle, by a depth-first search with its own stack.
fn cycles(all: &BTreeMap<Utf8PathBuf, Checked>) -> Vec<(Utf8PathBuf, Finding)> {
    let mut findings = Vec::new();
    let mut is_open: BTreeMap<&Utf8PathBuf, bool> = BTreeMap::new();
    for (start, checked) in all {
        if is_open.contains_key(start) {
            continue;
        }
        is_open.insert(start, true);
        let mut stack = vec![(start, checked.assets.iter())];
        while let Some((file, references)) = stack.last_mut() {
            let Some((asset, need)) = references.next() else {
                is_open.insert(file, false);
                stack.pop();
                continue;
            };
            match is_open.get(asset) {
                Some(true) => findings.push(((*file).clone(), need.circular(&need.candidates[0]))),
                Some(false) => {}
                None => {
                    is_open.insert(asset, true);
                    stack.push((asset, all[asset].assets.iter()));
                }
            }
        }
    }
    findings
}

pub(super) fn diagnostic(finding: &Finding, file: &Utf8Path) -> Diagnostic {
    let severity = match finding.severity {
        verify::Severity::Error => Severity::Error,
        verify::Severity::Warning => Severity::Warning,
        verify::Severity::Note => Severity::Note,
    };
    Diagnostic::new(severity, finding.code, &finding.message)
        .in_file(file)
        .with_help(&finding.remedy)
}
