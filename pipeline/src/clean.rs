//! Deletes outputs: only files that a build made, and that nobody has changed since.

use std::time::Instant;

use crate::journal::{Journal, Lock};
use crate::output::OutputFolder;
use crate::{Diagnostic, Event, Project, Reporter, Result, Summary};

/// Deletes everything that builds of `project` have made, and their state.
pub fn clean(project: &Project, report: &Reporter) -> Result<Summary> {
    let started = Instant::now();
    let mut summary = Summary::default();
    if !project.output.exists() {
        return Ok(summary);
    }
    let output = OutputFolder::open(project)?;
    let lock = Lock::acquire(&output, report)?;
    let mut journal = Journal::load(&output);
    let mut assets: Vec<_> = journal.records.keys().cloned().collect();
    assets.sort_unstable();
    remove_assets(&assets, |_| false, &mut journal, &output, report, &mut summary);
    if summary.failed > 0 {
        journal.save()?;
    } else {
        journal.delete()?;
        lock.remove();
        output.discard_staging();
        let _ = std::fs::remove_dir(&output.state);
        if !output.from_root.is_empty() {
            let _ = std::fs::remove_dir(&output.path);
        }
    }
    summary.duration = started.elapsed();
    Ok(summary)
}

/// Deletes the files of the assets with these main outputs, except those to `spare`, and forgets
/// the assets. One that cannot be deleted is remembered for next time.
pub(crate) fn remove_assets(
    assets: &[String],
    spare: impl Fn(&str) -> bool,
    journal: &mut Journal,
    output: &OutputFolder,
    report: &Reporter,
    summary: &mut Summary,
) {
    for asset in assets {
        let Some(record) = journal.forget(asset) else {
            continue;
        };
        let failures = summary.failed;
        let mut altered = None;
        for file in record.outputs.iter().filter(|file| !spare(&file.path)) {
            match output.remove(file) {
                Ok(true) => {
                    output.remove_empty_folders(&file.path);
                    summary.removed += 1;
                    report(Event::Removed(&file.path));
                }
                Ok(false) => altered = Some(output.path.join(&file.path)),
                Err(error) => {
                    summary.failed += 1;
                    report(Event::Diagnostic(&error));
                }
            }
        }
        if let Some(path) = altered.filter(|path| path.exists()) {
            let message = format!("{path} was changed after it was built, so it is left alone");
            report(Event::Diagnostic(&Diagnostic::note("output-kept", message)));
        }
        if summary.failed > failures {
            journal.update(record);
        }
    }
}
