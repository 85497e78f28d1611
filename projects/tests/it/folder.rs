//! A folder of project files, and plain views of what is read from it.

use cna_pipeline::{
    Compiler, Context, Diagnostic, Importer, Item, Kind, NoSettings, Options, PassThrough, Project,
    Result, Session, Setting, Source, Sources, Utf8Path, Utf8PathBuf,
};
use cna_projects::Imported;
use cna_testkit::{files_below, write_file};
use serde_json::Value;

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, relative: &str) -> Utf8PathBuf {
        Utf8Path::from_path(self.0.path()).unwrap().join(relative)
    }

    pub fn put(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        write_file(self.path(name), contents);
        self
    }

    /// Writes a project file and reads it.
    pub fn read(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<Imported> {
        cna_projects::read(&self.put(name, contents).path(name), None)
    }

    /// Reads a command line whose arguments have no spaces.
    pub fn arguments(&self, line: &str) -> Result<Imported> {
        cna_projects::from_mgcb_arguments(&words(line), &self.path(""))
    }

    /// The files below a folder, less the build's state.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let folder = self.path(folder);
        let files = files_below(folder.as_std_path());
        let names = files.iter().map(|it| it.strip_prefix(&folder).unwrap());
        let names = names.map(|it| it.to_str().unwrap().replace('\\', "/"));
        names.filter(|it| !it.contains(".cna-content")).collect()
    }
}

pub fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(str::to_owned).collect()
}

/// Reads a `.mgcb` whose lines are separated by `|`.
pub fn mgcb(lines: &str) -> Result<Imported> {
    Folder::new().read("Content.mgcb", lines.replace('|', "\n"))
}

pub fn items(imported: &Imported) -> &[Item] {
    match &imported.project.sources {
        Sources::Listed(items) => items,
        Sources::Folder => panic!("a project file lists its items"),
    }
}

/// Each item as `source`, or `source > destination`.
pub fn names(imported: &Imported) -> Vec<String> {
    let name = |item: &Item| match &item.destination {
        Some(destination) => format!("{} > {destination}", item.source),
        None => item.source.clone(),
    };
    items(imported).iter().map(name).collect()
}

/// The settings in force, as a JSON object.
pub fn table(settings: &[Setting]) -> Value {
    let pairs = settings.iter().map(|it| (it.key.clone(), it.value.clone()));
    pairs.collect()
}

pub fn code_and_line(error: &Diagnostic) -> (&str, usize) {
    (error.code(), error.location().map_or(0, |at| at.line))
}

struct Unread;

impl Importer for Unread {
    type Settings = NoSettings;
    type Output = ();

    fn import(&self, _: Source, _: &NoSettings, _: &mut Context) -> Result<()> {
        Ok(())
    }
}

/// Builds empty assets under their real names, and returns how many failed.
pub fn build_names(mut project: Project) -> usize {
    let mut compiler = Compiler::new("test");
    for name in ["sound-effect", "song", "font", "data", "model", "effect", "texture"] {
        let write = |(), _: &NoSettings, _: &mut dyn std::io::Write| Ok(());
        let kind = Kind::new(name, PassThrough::new(), "xnb", write);
        compiler = compiler.kind(kind.importer(&["png"], Unread));
    }
    project.settings.clear();
    let mut session = Session::new(&compiler, project, Options::default()).unwrap();
    session.build(&|_| {}).unwrap().failed
}
