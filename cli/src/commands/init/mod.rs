//! `init`: writes a `content.toml`, from nothing or from a project of MGCB or XNA.

mod convert;
mod patterns;
mod starter;

use std::fs::{self, File};
use std::io::Write;

use cna_pipeline::{Compiler, Diagnostic, MANIFEST_NAME, Project, Result, Utf8Path};
use serde_json::json;

use super::Outcome;
use crate::arguments::Init;
use crate::locate::{self, Choices, Located};
use crate::report::{Console, count};

pub(super) fn init(
    compiler: &Compiler,
    arguments: &Init,
    console: &mut Console,
) -> Result<Outcome> {
    let path = &arguments.path;
    if !path.exists() && !locate::is_project(path) {
        fs::create_dir_all(path).map_err(|error| Diagnostic::io("create", path, &error))?;
    }
    let file = locate::project_file(path)?;
    if cna_projects::is_project_file(&file) {
        return convert(compiler, &file, arguments, console);
    }
    refuse_to_replace(&file)?;
    if !file.is_dir() {
        return Err(Diagnostic::error("not-a-project", format!("{file} is not a project"))
            .with_help("name a folder of sources, a .mgcb or a .contentproj"));
    }
    console.root.clone_from(&file);
    let survey = compiler.survey(Project::folder(&file))?;
    let text = starter::text(&survey, arguments.target.unwrap_or_default());
    create(&file, &text, survey.assets.len(), console)
}

fn convert(
    compiler: &Compiler,
    file: &Utf8Path,
    arguments: &Init,
    console: &mut Console,
) -> Result<Outcome> {
    let choices = Choices { target: arguments.target, ..Choices::default() };
    let project = Located::read(file, &choices)?.project;
    let root = project.root.clone();
    console.root.clone_from(&root);
    // Several projects of other tools are no obstacle, since one of them was named.
    locate::project_file(&root).map_or(Ok(()), |found| refuse_to_replace(&found))?;
    project.diagnostics.iter().for_each(|diagnostic| console.diagnostic(diagnostic));
    let conversion = convert::convert(compiler, project, file.file_name().unwrap_or_default())?;
    conversion.losses.iter().for_each(|loss| console.diagnostic(loss));
    // A build of the folder would prefer the new file, and lose those assets without a word.
    if !conversion.losses.is_empty() && !arguments.partial {
        let message =
            format!("{MANIFEST_NAME} was not written, since it would build other content");
        let help = format!("`--partial` converts the rest; or go on building {file} as it is");
        return Ok(console.failure(&Diagnostic::error("not-converted", message).with_help(help)));
    }
    create(&root, &conversion.text, conversion.assets, console)
}

fn refuse_to_replace(file: &Utf8Path) -> Result<()> {
    if !locate::is_manifest(file) {
        return Ok(());
    }
    Err(Diagnostic::error("project-exists", format!("{file} is there already"))
        .with_help("edit it, or delete it to start again"))
}

fn create(folder: &Utf8Path, text: &str, assets: usize, console: &Console) -> Result<Outcome> {
    let path = folder.join(MANIFEST_NAME);
    let unwritable = |error| Diagnostic::io("write", &path, &error);
    let written = File::create_new(&path).map_err(unwritable)?.write_all(text.as_bytes());
    // Half a file would be a project too.
    written.inspect_err(|_| drop(fs::remove_file(&path))).map_err(unwritable)?;
    console.event(|| json!({"event": "initialised", "file": path, "assets": assets}));
    console.status(&format!("wrote {path}, for {}", count(assets, "asset")));
    Ok(Outcome::Success)
}
