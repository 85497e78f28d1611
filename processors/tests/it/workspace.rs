//! A temporary project in which one asset at a time is built.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use cna_formats::{Header, Value, Xnb};
use cna_importers::audio::SoundImporter;
use cna_importers::font::FontDescriptionImporter;
use cna_importers::image::ImageImporter;
use cna_pipeline::*;
use cna_processors::audio::{SongProcessor, SoundEffectProcessor};
use cna_processors::font::{BitmapFontProcessor, FontProcessor};

fn write(value: impl Into<Value>, _: &NoSettings, mut out: &mut dyn Write) -> Result<()> {
    cna_writers::xnb::write(&Xnb::new(Header::default(), value.into()), &mut out).unwrap();
    Ok(())
}

fn compiler() -> Compiler {
    Compiler::new("test")
        .kind(
            Kind::new("bitmap-font", BitmapFontProcessor, "xnb", write)
                .importer(&["png"], ImageImporter),
        )
        .kind(
            Kind::new("font", FontProcessor, "xnb", write)
                .importer(&["spritefont"], FontDescriptionImporter),
        )
        .kind(
            Kind::new("sound-effect", SoundEffectProcessor, "xnb", write)
                .importer(&["wav"], SoundImporter),
        )
        .kind(Kind::new("song", SongProcessor, "xnb", write).importer(&["ogg"], SoundImporter))
}

pub struct Workspace(tempfile::TempDir);

impl Workspace {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        cna_testkit::write_file(self.path(name), contents);
        self
    }

    pub fn output(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path("bin").join(name)).unwrap()
    }

    /// Builds `source` as `kind`. `settings` is a JSON object.
    pub fn build(&self, kind: &str, source: &str, settings: serde_json::Value) -> Built {
        let settings = settings.as_object().unwrap().iter();
        let item = Item {
            source: source.into(),
            kind: Some(kind.into()),
            settings: settings.map(|(key, value)| Setting::new(key, value.clone())).collect(),
            ..Item::default()
        };
        let project =
            Project::listed(&Utf8PathBuf::try_from(self.path("project")).unwrap(), vec![item]);
        let built = Mutex::new(Built { bytes: None, diagnostics: Vec::new() });
        let report = |event: Event<'_>| {
            let mut built = built.lock().unwrap();
            built.diagnostics.extend_from_slice(event.diagnostics());
            if let Event::Built { output, .. } = event {
                built.bytes = Some(self.output(output));
            }
        };
        Session::new(&compiler(), project, Options::default()).unwrap().build(&report).unwrap();
        built.into_inner().unwrap()
    }
}

pub struct Built {
    bytes: Option<Vec<u8>>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Built {
    pub fn was_built(&self) -> bool {
        self.bytes.is_some()
    }

    pub fn codes(&self) -> Vec<&str> {
        self.diagnostics.iter().map(Diagnostic::code).collect()
    }

    /// The asset, whatever the warnings.
    #[track_caller]
    pub fn value<T: TryFrom<Value>>(self) -> T {
        let Some(bytes) = self.bytes else { panic!("the build failed: {:?}", self.diagnostics) };
        parse(&bytes)
    }

    /// The asset, which must have built without a word.
    #[track_caller]
    pub fn clean<T: TryFrom<Value>>(self) -> T {
        assert_eq!(self.diagnostics, []);
        self.value()
    }

    #[track_caller]
    pub fn error(self) -> Diagnostic {
        self.diagnostics
            .into_iter()
            .find(|it| it.severity() == Severity::Error)
            .expect("the build should fail")
    }
}

fn parse<T: TryFrom<Value>>(bytes: &[u8]) -> T {
    let root = cna_formats::xnb::read(bytes).unwrap().root;
    T::try_from(root).unwrap_or_else(|_| panic!("the asset is of another type"))
}

pub fn read_xnb<T: TryFrom<Value>>(path: &Path) -> T {
    parse(&std::fs::read(path).unwrap())
}

/// The corpus's sources that XNA built with `processor`, each with its result.
pub fn pairs(processor: &str) -> Vec<(PathBuf, PathBuf)> {
    let all = cna_testkit::xna_pairs().into_iter();
    all.filter(|it| it.2.starts_with(processor)).map(|it| (it.0, it.1)).collect()
}

/// Runs the calling test again in a process where `variable` names a new, empty folder. Returns
/// that folder in that process, and `None` in this one once the other has passed.
pub fn with_empty_folder_in(variable: &str) -> Option<PathBuf> {
    if std::env::var_os("CNA_TEST_IS_CHILD").is_some() {
        return std::env::var_os(variable).map(PathBuf::from);
    }
    let folder = tempfile::tempdir().unwrap();
    let output = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .envs([("CNA_TEST_IS_CHILD", Path::new("1")), (variable, folder.path())])
        .output()
        .unwrap();
    let log = String::from_utf8_lossy(&output.stdout);
    assert!(log.contains("ok. 1 passed"), "{log}");
    None
}
