//! `unpack`: compiled files to sources and a `content.toml`.
//!
//! The promise is that the folder builds back to the same headers and payloads. It is kept by
//! trying: the sources are built, and an asset that comes out otherwise is unpacked in a more exact
//! style, or failing that kept as it is.

mod asset;
mod banks;
mod manifest;
mod model;
mod proof;
mod target;

use std::collections::{BTreeSet, HashSet};
use std::time::Instant;

use cna_data::Schema;
use cna_formats::verify::verify;
use cna_formats::{ReferenceKind, Target};
use cna_pipeline::{
    Compiler, Diagnostic, FileFinder, MANIFEST_NAME, Options, Result, Severity, Utf8Path,
    Utf8PathBuf, paths,
};
use cna_writers::export::Style;
use rayon::prelude::*;
use serde_json::json;

use self::asset::{Asset, Unpacker};
use super::Outcome;
use super::listing::Listing;
use crate::arguments::Unpack;
use crate::report::{Console, time};

/// The build finds it by its extension.
const SCHEMA_NAME: &str = "Game.cnaschema";

pub(super) fn unpack(
    compiler: &Compiler,
    arguments: &Unpack,
    console: &Console,
) -> Result<Outcome> {
    let (started, output) = (Instant::now(), &arguments.output);
    let mut listing = Listing::of(&arguments.path)?;
    let banks = banks::take(&mut listing);
    if !arguments.path.is_dir() {
        add_references(&mut listing);
    }
    let schema = Schema::load(&arguments.schema)?;
    if output.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Diagnostic::error("output-not-empty", format!("{output} is not empty"))
            .with_help("name a new folder; unpacking never overwrites a file"));
    }
    std::fs::create_dir_all(output).map_err(|error| Diagnostic::io("create", output, &error))?;
    if !schema.is_empty() {
        let path = output.join(SCHEMA_NAME);
        std::fs::write(&path, schema.to_string())
            .map_err(|error| Diagnostic::io("write", &path, &error))?;
    }
    let mut problems = Vec::new();
    listing.loose.retain(|file| {
        let is_project = file.as_str().eq_ignore_ascii_case(MANIFEST_NAME);
        let left_out = || {
            Diagnostic::warning(
                "not-unpacked",
                "the project file needs this name, so the file is left out",
            )
        };
        problems.extend(is_project.then(|| left_out().in_file(listing.root.join(file))));
        !is_project
    });

    let taken: HashSet<_> = listing.loose.iter().map(|file| paths::fold(file.as_str())).collect();
    let options = Options { jobs: arguments.jobs, ..Options::default() };
    let pool = options.thread_pool()?;
    let game = arguments.target.unwrap_or_else(|| pool.install(|| target::of_game(&listing)));
    let unpacker = Unpacker {
        root: &listing.root,
        output,
        taken: &taken,
        game,
        schemas: [Target::Xna, Target::Fna, Target::MonoGame]
            .map(|target| (target, schema.for_target(target)))
            .into(),
    };
    let mut assets: Vec<_> = pool.install(|| {
        problems.par_extend(listing.loose.par_iter().filter_map(|file| unpacker.copy(file).err()));
        listing
            .compiled
            .par_iter()
            .with_max_len(1)
            .map(|file| unpacker.unpack(file, Style::Natural))
            .collect()
    });
    let mut banks = pool.install(|| banks::unpack(&listing.root, banks, output));
    problems.append(&mut banks.diagnostics);
    problems.extend(banks.kept.iter().filter_map(|file| unpacker.copy(file).err()));
    let copied = listing.loose.len();
    listing.loose.extend_from_slice(&banks.kept);

    let mut unproven: BTreeSet<_> =
        (0..assets.len()).filter(|&index| assets[index].sources.is_some()).collect();
    for next_style in [Some(Style::Exact), None] {
        if unproven.is_empty() {
            break;
        }
        manifest::write(output, &assets, &listing.loose, game)?;
        let failures = proof::failures(compiler, output, &options, &assets, &unproven)?;
        unproven.clear();
        let retried: Vec<_> = pool.install(|| {
            let retry = |(index, reason): (usize, String)| {
                (index, unpacker.retry(&assets[index], next_style, &reason))
            };
            failures.into_par_iter().map(retry).collect()
        });
        for (index, asset) in retried {
            unproven.extend(asset.sources.is_some().then_some(index));
            assets[index] = asset;
        }
    }
    manifest::write(output, &assets, &listing.loose, game)?;

    for (file, project) in &banks.banks {
        console.event(|| json!({"event": "unpacked", "file": file, "sources": [project]}));
    }
    let failed = report(&assets, problems, console);
    let unpacked = assets.iter().filter(|asset| asset.sources.is_some()).count();
    let (unpacked, raw) =
        (unpacked + banks.banks.len(), assets.len() - unpacked + banks.kept.len());
    console.event(|| json!({"event": "summary", "unpacked": unpacked, "raw": raw, "copied": copied, "failed": failed}));
    let counts = [(unpacked, "unpacked"), (raw, "kept raw"), (copied, "copied")];
    console.status(&format!(
        "{output}: {} ({})",
        crate::report::counts(&counts),
        time(started.elapsed())
    ));
    Ok(Outcome::of(failed))
}

/// Reports each asset, and gives the number of errors.
fn report(assets: &[Asset], mut problems: Vec<Diagnostic>, console: &Console) -> usize {
    for asset in assets {
        let files = asset.sources.as_ref().map(|sources| &sources.files);
        console.event(|| json!({"event": "unpacked", "file": asset.file, "sources": files}));
        problems.extend(asset.problem.clone());
    }
    problems.iter().for_each(|problem| console.diagnostic(problem));
    problems.iter().filter(|problem| problem.severity() == Severity::Error).count()
}

/// Adds what a lone file refers to, such as a model's textures, as far as that lies in its folder.
fn add_references(listing: &mut Listing) {
    let finder = FileFinder::new(&listing.root);
    let mut seen: HashSet<Utf8PathBuf> = listing.compiled.iter().cloned().collect();
    let mut pending = listing.compiled.clone();
    while let Some(file) = pending.pop() {
        let bytes = std::fs::read(listing.root.join(&file)).unwrap_or_default();
        // FNA looks for a song under other extensions than the one that it names.
        for need in
            [Target::Fna, Target::Xna].into_iter().flat_map(|target| verify(&bytes, target).needs)
        {
            let found = need
                .candidates
                .iter()
                .filter_map(|it| finder.find(file.parent().unwrap_or(&file), it));
            for found in found
                .map(|it| it.path)
                .filter(|path| is_inside(&listing.root, path) && seen.insert(path.clone()))
            {
                if need.kind == ReferenceKind::Asset {
                    pending.push(found.clone());
                    listing.compiled.push(found);
                } else {
                    listing.loose.push(found);
                }
            }
        }
    }
}

/// Whether a path that a compiled file names leads, links and all, to a file below `root`.
fn is_inside(root: &Utf8Path, file: &Utf8Path) -> bool {
    !paths::leaves_root(file.as_str()) && paths::resolves_within(&root.join(file), root)
}
