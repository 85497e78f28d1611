//! Finds what to show of a compiled file or a source, which is built in a folder of its own.

use cna::ContentManager;
use cna_formats::verify::Finding;
use cna_formats::{Target, Value};
use cna_pipeline::paths::has_extension;
use cna_pipeline::*;
use parking_lot::Mutex;

use super::scratch::Scratch;
use crate::commands::listing::is_bank;
use crate::commands::verify::diagnostic;
use crate::locate::{self, Choices, Located};
use crate::report::Console;

/// A compiled asset.
pub struct Opened {
    /// What the user named.
    pub shown: Utf8PathBuf,
    /// The `.xnb` file, or an XACT bank.
    pub file: Utf8PathBuf,
    /// The folder that holds it and all that it refers to.
    pub root: Utf8PathBuf,
    /// Its path in `root`, without the extension.
    pub name: String,
    /// What it holds; null for a bank.
    pub value: Value,
    /// Where a source was built.
    scratch: Option<Scratch>,
}

impl Opened {
    pub fn new(compiler: &Compiler, path: &Utf8Path, console: &Console) -> Result<Self> {
        if path.is_dir() {
            let error = Diagnostic::error("not-a-file", format!("{path} is a folder"));
            return Err(error.with_help("name one compiled file, or one source"));
        }
        if has_extension(path, "xnb") || is_bank(path) {
            return Self::compiled(path, path);
        }
        let scratch = Scratch::new()?;
        let folder = scratch.path().to_owned();
        let file = build(compiler, project_of(path, &folder)?, console)?;
        let name = file.strip_prefix(&folder).unwrap_or(&file).with_extension("").into_string();
        Ok(Self { scratch: Some(scratch), root: folder, name, ..Self::compiled(&file, path)? })
    }

    fn compiled(file: &Utf8Path, shown: &Utf8Path) -> Result<Self> {
        let unreadable = |error| Diagnostic::io("read", shown, &error);
        let file = paths::canonical(file)?;
        let (mut value, mut climbs) = (Value::Null, 0);
        if has_extension(&file, "xnb") {
            let xnb = cna_formats::xnb::read(&std::fs::read(&file).map_err(unreadable)?);
            let xnb = xnb.map_err(|error| match diagnostic(&Finding::from(&error), shown) {
                damage if damage.severity() == Severity::Error => damage,
                // A game's own type is no fault of the file's, but it cannot be shown.
                _ => Diagnostic::error("cannot-render", error).in_file(shown),
            })?;
            let climb = |path: &str| path.split(['/', '\\']).filter(|part| *part == "..").count();
            climbs = xnb.references().iter().map(|it| climb(&it.path)).max().unwrap_or(0);
            value = xnb.root;
        }
        let root = file.ancestors().take(climbs + 2).last().unwrap_or(&file).to_owned();
        let name = file.strip_prefix(&root).unwrap_or(&file).with_extension("").into_string();
        Ok(Self { shown: shown.to_owned(), file, root, name, value, scratch: None })
    }

    /// The folder that it was built in, if it is a source.
    pub fn built_in(&self) -> Option<&Utf8Path> {
        self.scratch.as_ref().map(|_| &*self.root)
    }

    /// The error for an asset that is neither seen nor heard.
    pub fn nothing_to_show(&self) -> Diagnostic {
        let error = self.fault(format!("{} has no picture or sound", self.value.type_name()));
        error.with_help("`cna-content inspect` shows what a compiled file holds")
    }

    /// A manager for [`root`](Self::root).
    pub fn content(&self) -> Result<ContentManager> {
        ContentManager::new(&self.root).map_err(|error| self.fault(error))
    }

    /// Blames the user's file for an error of the runtime.
    pub fn fault(&self, error: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error("cannot-render", error).in_file(&self.shown)
    }
}

/// A project of one source, with the settings of the nearest project above it that builds it.
pub fn project_of(source: &Utf8Path, output: &Utf8Path) -> Result<Project> {
    let source = paths::canonical(source)?;
    let mut folders = source.ancestors().skip(1);
    let found = folders.find_map(|folder| in_project(&source, folder).transpose()).transpose()?;
    let (mut project, mut item) = found.unwrap_or_else(|| alone(&source));
    // A build would only copy a bare effect binary.
    if has_extension(&source, "fxb") {
        item.kind = Some("effect-binary".into());
    }
    project.sources = Sources::Listed(vec![item]);
    (project.output, project.state) = (output.to_owned(), None);
    project.overrides = vec![Setting::new("target", "fna"), Setting::new("compress", "none")];
    Ok(project)
}

/// Nothing says where a lone source's project ends, and what a model shows here is not shipped, so
/// it may take its maps from anywhere.
fn alone(source: &Utf8Path) -> (Project, Item) {
    let (mut project, top) = (Project::file(source), source.ancestors().last().unwrap_or(source));
    project.settings.push(Setting::new("allow-folders", vec![top.as_str()]));
    (project, Item { source: source.file_name().unwrap_or_default().into(), ..Item::default() })
}

/// The project in `folder` and its item for `source`, if there are both.
fn in_project(source: &Utf8Path, folder: &Utf8Path) -> Result<Option<(Project, Item)>> {
    let Some(file) = locate::project_file(folder).ok().filter(|it| it != folder) else {
        return Ok(None);
    };
    let choices = Choices { target: Some(Target::Fna), ..Choices::default() };
    let mut project = match Located::read(&file, &choices) {
        // It cannot be known to list the source, whereas a `content.toml` covers its whole folder.
        Err(_) if !locate::is_manifest(&file) => return Ok(None),
        located => located?.project,
    };
    let Ok(path) = source.strip_prefix(&project.root) else { return Ok(None) };
    let item = match &project.sources {
        Sources::Folder => Some(Item { source: path.to_string(), ..Item::default() }),
        Sources::Listed(items) => {
            // The project's own warnings are about its other items.
            project.diagnostics.clear();
            let folded = |path: &str| paths::fold(&paths::join("", path));
            let is_built = |item: &&Item| item.kind.as_deref() != Some("copy");
            items
                .iter()
                .filter(is_built)
                .find(|it| folded(&it.source) == folded(path.as_str()))
                .cloned()
        }
    };
    Ok(item.map(|item| (project, item)))
}

/// Builds a project of one source, and gives the file that is made of it.
fn build(compiler: &Compiler, project: Project, console: &Console) -> Result<Utf8PathBuf> {
    let (folder, made) = (project.output.clone(), Mutex::new(None));
    let summary =
        Session::new(compiler, project, Options::default())?.build(&|event: Event<'_>| {
            // The project's other rules are for its other sources.
            let diagnostics = event.diagnostics().iter().filter(|it| it.code() != "unmatched-rule");
            diagnostics.for_each(|it| console.diagnostic(it));
            // What the source asks for, such as a model's textures, is built after it.
            if let Event::Built { output, .. } = event {
                made.lock().get_or_insert(folder.join(output));
            }
        })?;
    let made = made.into_inner().filter(|_| summary.failed == 0);
    made.ok_or_else(|| Diagnostic::error("build-failed", "the source could not be built"))
}
