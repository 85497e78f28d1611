//! `build`, `watch` and `clean`, and MGCB's command line.

use cna_pipeline::{Compiler, Diagnostic, Options, Result, Session, Utf8Path};
use cna_projects::{Handover, Mode};

use super::Outcome;
use crate::arguments::{Build, Place};
use crate::locate::{self, Choices, Located};
use crate::report::{BuildLog, Console, Detail};

impl Place {
    fn choices(&self) -> Choices {
        Choices {
            output: self.output.clone(),
            target: self.target,
            overrides: Vec::new(),
            mgcb: self.mgcb.clone(),
        }
    }
}

impl Build {
    fn choices(&self) -> Choices {
        Choices { overrides: self.overrides(), ..self.place.choices() }
    }
}

/// Reads the project, and sets the console up to speak of it.
fn open(path: &Utf8Path, choices: &Choices, console: &mut Console) -> Result<Located> {
    let file = locate::project_file(path)?;
    console.for_ide = cna_projects::is_project_file(&file);
    console.root = if file.is_dir() { &file } else { file.parent().unwrap_or(&file) }.to_owned();
    let located = Located::read(&file, choices)?;
    console.root.clone_from(&located.project.root);
    Ok(located)
}

pub(super) fn build(
    compiler: &Compiler,
    build: &Build,
    depfile: Option<&Utf8Path>,
    console: &mut Console,
) -> Result<Outcome> {
    let located = open(&build.place.path, &build.choices(), console)?;
    build_located(compiler, located, build, depfile, console)
}

pub(super) fn as_mgcb(
    compiler: &Compiler,
    words: &[String],
    console: &mut Console,
) -> Result<Outcome> {
    console.for_ide = true;
    let imported = cna_projects::from_mgcb_arguments(words, Utf8Path::new("."))?;
    if imported.switches.help {
        console.print(cna_projects::MGCB_HELP);
        return Ok(Outcome::Success);
    }
    console.root.clone_from(&imported.project.root);
    let located = Located::imported(imported, &Choices::default())?;
    build_located(compiler, located, &Build::from_environment(), None, console)
}

fn build_located(
    compiler: &Compiler,
    located: Located,
    build: &Build,
    depfile: Option<&Utf8Path>,
    console: &mut Console,
) -> Result<Outcome> {
    console.quiet |= located.switches.quiet;
    if located.switches.clean {
        return clean_located(&located, console);
    }
    let rebuild = build.rebuild || located.switches.rebuild;
    let log = BuildLog::new(console, if build.explain { Detail::Reasons } else { Detail::Summary });
    let mut session =
        Session::new(compiler, located.project, Options { rebuild, ..build.options() })?;
    let mut summary = match session.build(&|event| log.event(event)) {
        // A full or read-only disk is no fault of the command line.
        Err(error) if error.code() == "io" => return Ok(console.failure(&error)),
        built => built?,
    };
    summary.failed += hand_over(
        located.handover.as_ref(),
        if rebuild { Mode::Rebuild } else { Mode::Build },
        console,
    );
    if let Some(depfile) = depfile {
        session.write_depfile(depfile)?;
    }
    log.summary(&summary, &session.project().output);
    // The process is about to end, and freeing 50,000 records one by one is a tenth of a build that
    // finds nothing to do.
    std::mem::forget(session);
    Ok(Outcome::of(summary.failed))
}

/// Runs the user's MGCB, if asked to, and gives the number of failures.
fn hand_over(handover: Option<&Handover>, mode: Mode, console: &Console) -> usize {
    let result = handover.map_or(Ok(()), |handover| handover.run(mode));
    result.inspect_err(|error| console.diagnostic(error)).map_or(1, |()| 0)
}

pub(super) fn watch(compiler: &Compiler, build: &Build, console: &mut Console) -> Result<Outcome> {
    let (path, choices) = (&build.place.path, build.choices());
    let located = open(path, &choices, console)?;
    if hand_over(located.handover.as_ref(), Mode::Build, console) == 0 && located.handover.is_some()
    {
        let message = "the items that MGCB builds were built once, and are not watched";
        console.diagnostic(&Diagnostic::note("mgcb-not-watched", message));
    }
    let log = BuildLog::watching(console, build.explain, located.project.output.clone());
    let load = || Ok(Located::read(&locate::project_file(path)?, &choices)?.project);
    match cna_pipeline::watch(compiler, &load, &build.options(), &|event| log.event(event))? {}
}

pub(super) fn clean(place: &Place, console: &mut Console) -> Result<Outcome> {
    let located = open(&place.path, &place.choices(), console)?;
    clean_located(&located, console)
}

fn clean_located(located: &Located, console: &Console) -> Result<Outcome> {
    let failures = hand_over(located.handover.as_ref(), Mode::Clean, console);
    let log = BuildLog::new(console, Detail::Summary);
    let summary = cna_pipeline::clean(&located.project, &|event| log.event(event))?;
    log.summary(&summary, &located.project.output);
    Ok(Outcome::of(failures + summary.failed))
}
