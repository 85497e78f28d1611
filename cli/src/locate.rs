//! Works out which project a path means.

use cna_formats::Target;
use cna_pipeline::{
    Diagnostic, MANIFEST_NAME, Project, Result, Setting, Settings, Utf8Path, Utf8PathBuf,
};
use cna_projects::{Handover, Imported, Switches};
use serde_json::Value;

use crate::ContainerSettings;

/// What the user says of a project, over what its file says.
#[derive(Debug, Clone, Default)]
pub struct Choices {
    pub output: Option<Utf8PathBuf>,
    pub target: Option<Target>,
    pub overrides: Vec<Setting>,
    pub mgcb: Option<Utf8PathBuf>,
}

/// A project that is ready to build.
pub struct Located {
    pub project: Project,
    /// What a `.mgcb` file asks of this run.
    pub switches: Switches,
    /// The items that the user's MGCB is to build.
    pub handover: Option<Handover>,
}

/// The project file of `path`, or else `path` itself: a bare folder or a source.
pub fn project_file(path: &Utf8Path) -> Result<Utf8PathBuf> {
    if !path.exists() {
        return Err(Diagnostic::error("not-found", format!("there is no file or folder {path}"))
            .with_help("name a folder of sources, one source, or a project file"));
    }
    let entries =
        path.read_dir_utf8().into_iter().flatten().flatten().map(|entry| entry.into_path());
    let is_hidden = |file: &Utf8Path| file.file_name().is_some_and(|name| name.starts_with('.'));
    let mut files: Vec<_> =
        entries.filter(|file| is_project(file) && !is_hidden(file) && file.is_file()).collect();
    if files.iter().any(|file| is_manifest(file)) {
        files.retain(|file| is_manifest(file));
    }
    files.sort();
    match &files[..] {
        [] => Ok(path.to_owned()),
        [only] => Ok(only.clone()),
        several => {
            let names: Vec<_> = several.iter().filter_map(|file| file.file_name()).collect();
            Err(Diagnostic::error(
                "several-projects",
                format!("{path} has several project files: {}", names.join(", ")),
            )
            .with_help(format!("name the one to build, such as {}", several[0])))
        }
    }
}

/// Whether `file` is named as a project file of any kind.
pub fn is_project(file: &Utf8Path) -> bool {
    is_manifest(file) || cna_projects::is_project_file(file)
}

pub fn is_manifest(file: &Utf8Path) -> bool {
    file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(MANIFEST_NAME))
}

impl Located {
    /// Reads the project at `path`, which [`project_file`] gave.
    pub fn read(path: &Utf8Path, choices: &Choices) -> Result<Self> {
        let mut project = if path.is_dir() {
            Project::folder(path)
        } else if is_manifest(path) {
            Project::from_manifest(path)?
        } else if cna_projects::is_project_file(path) {
            return Self::imported(cna_projects::read(path, choices.target)?, choices);
        } else {
            Project::file(path)
        };
        choices.apply(&mut project)?;
        Ok(Self { project, switches: Switches::default(), handover: None })
    }

    pub fn imported(mut imported: Imported, choices: &Choices) -> Result<Self> {
        choices.apply(&mut imported.project)?;
        let program = choices.mgcb.clone().or_else(|| imported.switches.mgcb.clone());
        let handover = program.map(|program| imported.hand_over(&program)).transpose()?;
        Ok(Self { project: imported.project, switches: imported.switches, handover })
    }
}

impl Choices {
    fn apply(&self, project: &mut Project) -> Result<()> {
        if let Some(output) = &self.output {
            project.output.clone_from(output);
            project.state = None;
        }
        project.overrides.extend(self.overrides.iter().cloned());
        check_container(project)
    }
}

/// Refuses, once and before anything is built, a compression that the whole project cannot have.
fn check_container(project: &Project) -> Result<()> {
    let mut table = serde_json::to_value(ContainerSettings::default()).expect("settings serialise");
    let mut span = None;
    for setting in project.settings.iter().chain(&project.overrides) {
        if let Some(value) = table.get_mut(&setting.key) {
            Value::clone_from(value, &setting.value);
            span = if setting.key == "compress" { setting.span.as_ref() } else { span };
        }
    }
    // The pipeline reports a value that does not parse.
    let settings = serde_json::from_value::<ContainerSettings>(table).unwrap_or_default();
    settings.check().map_err(|error| error.maybe_at(span))
}
