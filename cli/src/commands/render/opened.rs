//! Finds what to show of a compiled file or a source, which is built in a folder of its own.

use std::sync::Mutex;

use cna::ContentManager;
use cna_formats::verify::Finding;
use cna_formats::{Effect, EffectKind, Header, Value, Xnb};
use cna_pipeline::*;
use tempfile::TempDir;

use crate::commands::listing::is_bank;
use crate::commands::verify::diagnostic;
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
    _scratch: Option<TempDir>,
}

impl Opened {
    pub fn new(compiler: &Compiler, path: &Utf8Path, console: &Console) -> Result<Self> {
        if path.is_dir() {
            let error = Diagnostic::error("not-a-file", format!("{path} is a folder"));
            return Err(error.with_help("name one compiled file, or one source"));
        }
        let has_extension =
            |wanted| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
        if has_extension("xnb") || is_bank(path) {
            return Self::compiled(path, path);
        }
        let scratch = tempfile::tempdir()?;
        let folder =
            Utf8PathBuf::try_from(scratch.path().to_owned()).map_err(|it| it.into_io_error())?;
        let file = if has_extension("fxb") {
            wrap_effect(path, &folder)?
        } else {
            build(compiler, project_of(path, &folder)?, console)?
        };
        Ok(Self { _scratch: Some(scratch), ..Self::compiled(&file, path)? })
    }

    fn compiled(file: &Utf8Path, shown: &Utf8Path) -> Result<Self> {
        let unreadable = |error| Diagnostic::io("read", shown, &error);
        let file = file.canonicalize_utf8().map_err(unreadable)?;
        let (mut value, mut climbs) = (Value::Null, 0);
        if file.extension().is_some_and(|it| it.eq_ignore_ascii_case("xnb")) {
            let xnb = cna_formats::xnb::read(&std::fs::read(&file).map_err(unreadable)?);
            let xnb = xnb.map_err(|error| diagnostic(&Finding::from(&error), shown))?;
            let climb = |path: &str| path.split(['/', '\\']).filter(|part| *part == "..").count();
            climbs = xnb.references().iter().map(|it| climb(&it.path)).max().unwrap_or(0);
            value = xnb.root;
        }
        let root = file.ancestors().take(climbs + 2).last().unwrap_or(&file).to_owned();
        let name = file.strip_prefix(&root).unwrap_or(&file).with_extension("").into_string();
        Ok(Self { shown: shown.to_owned(), file, root, name, value, _scratch: None })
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

/// Puts a bare effect binary in an `.xnb` file.
fn wrap_effect(path: &Utf8Path, folder: &Utf8Path) -> Result<Utf8PathBuf> {
    let bytecode = std::fs::read(path).map_err(|error| Diagnostic::io("read", path, &error))?;
    let (file, kind) = (folder.join("effect.xnb"), EffectKind::of(&bytecode));
    let bytes = cna_writers::xnb::to_vec(&Xnb::new(Header::default(), Effect { bytecode }));
    let too_large =
        |error| Diagnostic::error("cannot-render", format!("{kind}: {error}")).in_file(path);
    std::fs::write(&file, bytes.map_err(too_large)?)?;
    Ok(file)
}

/// A project of one source, with the settings of the nearest `content.toml` above it.
pub fn project_of(source: &Utf8Path, output: &Utf8Path) -> Result<Project> {
    let source =
        source.canonicalize_utf8().map_err(|error| Diagnostic::io("read", source, &error))?;
    let manifest =
        source.ancestors().skip(1).map(|it| it.join(MANIFEST_NAME)).find(|it| it.is_file());
    let mut project = match manifest {
        Some(manifest) => Project::from_manifest(&manifest)?,
        None => Project::file(&source),
    };
    let source = source.strip_prefix(&project.root).unwrap_or(&source).to_string();
    project.sources = Sources::Listed(vec![Item { source, ..Item::default() }]);
    (project.output, project.state) = (output.to_owned(), None);
    project.overrides = vec![Setting::new("target", "fna"), Setting::new("compress", "none")];
    Ok(project)
}

/// Builds a project of one source, and gives the file that is made of it.
fn build(compiler: &Compiler, project: Project, console: &Console) -> Result<Utf8PathBuf> {
    let (folder, made) = (project.output.clone(), Mutex::new(None));
    let summary =
        Session::new(compiler, project, Options::default())?.build(&|event: Event<'_>| {
            event.diagnostics().iter().for_each(|it| console.diagnostic(it));
            // What the source asks for, such as a model's textures, is built after it.
            if let Event::Built { output, .. } = event {
                made.lock().expect("no holder panics").get_or_insert(folder.join(output));
            }
        })?;
    let made = made.into_inner().expect("no holder panics").filter(|_| summary.failed == 0);
    made.ok_or_else(|| Diagnostic::error("build-failed", "the source could not be built"))
}
