//! Builds unpacked sources, to see that they give their assets back.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use cna_pipeline::{
    Compiler, Event, Item, MANIFEST_NAME, Options, Project, Result, Session, Setting, Sources,
    Utf8Path,
};

use super::asset::Asset;

/// Which of the `chosen` assets come out differently, and why.
pub(super) fn failures(
    compiler: &Compiler,
    folder: &Utf8Path,
    options: &Options,
    assets: &[Asset],
    chosen: &BTreeSet<usize>,
) -> Result<BTreeMap<usize, String>> {
    let sources = chosen.iter().filter_map(|&index| Some((index, assets[index].sources.as_ref()?)));
    let by_source: BTreeMap<_, _> =
        sources.map(|(index, it)| (it.files[0].as_str(), (index, it.hash))).collect();
    let mut project = Project::from_manifest(&folder.join(MANIFEST_NAME))?;
    let trial = folder.join(".trial");
    project.output.clone_from(&trial);
    project.sources = Sources::Listed(
        by_source.keys().map(|&source| Item { source: source.into(), ..Item::default() }).collect(),
    );
    // The codecs lose nothing, and compressing would take longer than all the rest.
    project.overrides.push(Setting::new("compress", "none"));

    let failures = Mutex::new(
        chosen.iter().map(|&index| (index, "its name clashes with another's".to_owned())).collect(),
    );
    let judge = |event: Event<'_>| {
        let (source, failure) = match event {
            Event::Built { source, output, .. } => {
                let output = trial.join(output);
                let hash = std::fs::File::open(&output)
                    .and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
                // At once, so that the trial needs room for only a few files.
                let _ = std::fs::remove_file(output);
                let is_same = hash.ok() == by_source.get(source).map(|it| it.1);
                (source, (!is_same).then(|| "the bytes differ".to_owned()))
            }
            Event::Failed { source, diagnostics, .. } => {
                (source, diagnostics.last().map(|it| it.message().to_owned()))
            }
            _ => return,
        };
        let failures: &mut BTreeMap<_, _> =
            &mut failures.lock().expect("nothing panics under this lock");
        match (by_source.get(source), failure) {
            (Some(&(index, _)), Some(failure)) => drop(failures.insert(index, failure)),
            (Some((index, _)), None) => drop(failures.remove(index)),
            (None, _) => {}
        }
    };
    let built = Session::new(compiler, project, options.clone())
        .and_then(|mut session| session.build(&judge));
    let _ = std::fs::remove_dir_all(&trial);
    built.map(|_| failures.into_inner().expect("nothing panics under this lock"))
}
