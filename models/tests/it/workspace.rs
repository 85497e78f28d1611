//! A temporary project with the kinds that models need.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use cna_formats::{Header, Value, Xnb};
use cna_fx::pipeline::{EffectProcessor, PbrImporter};
use cna_importers::image::ImageImporter;
use cna_models::*;
use cna_pipeline::*;
use cna_processors::texture::TextureProcessor;

use crate::drawn::Built;

fn write_asset(xnb: Xnb, _: &NoSettings, mut out: &mut dyn Write) -> Result<()> {
    cna_writers::xnb::write(&xnb, &mut out).map_err(|error| Diagnostic::error("unwritable", error))
}

fn write_value(value: Value, settings: &NoSettings, out: &mut dyn Write) -> Result<()> {
    write_asset(Xnb::new(Header::default(), value), settings, out)
}

fn compiler() -> Compiler {
    let images = ImageImporter::EXTENSIONS;
    Compiler::new("test")
        .kind(
            Kind::new("texture", TextureProcessor, "xnb", write_value)
                .importer(images, ImageImporter),
        )
        .kind(
            Kind::new("model", ModelProcessor, "xnb", write_asset)
                .importer(ModelImporter::EXTENSIONS, ModelImporter)
                .companion("texture"),
        )
        .kind(
            Kind::new(TEXTURE_KIND, ModelTextureProcessor, "xnb", write_value)
                .importer_on_request(images, ModelImageImporter),
        )
        .kind(
            Kind::new(PBR_KIND, EffectProcessor, "xnb", write_value)
                .importer_on_request(&[], PbrImporter),
        )
        .kind(
            Kind::new(UNPACKED_KIND, PassThrough::new(), "xnb", write_asset)
                .importer_on_request(&["gltf"], UnpackedImporter::default()),
        )
}

/// A folder that holds the project `Content` and its output `bin`.
pub struct Workspace(tempfile::TempDir);

/// What a build said, and which outputs it made anew.
#[derive(Default)]
pub struct Log {
    pub diagnostics: Vec<Diagnostic>,
    pub built: Vec<String>,
}

impl Log {
    pub fn codes(&self) -> Vec<&str> {
        self.diagnostics.iter().map(Diagnostic::code).collect()
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|it| it.severity() == Severity::Error)
    }
}

impl Workspace {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A project that is a copy of a folder.
    pub fn copy_of(folder: &Path) -> Self {
        let workspace = Self::new();
        cna_testkit::copy_folder(folder, &workspace.path(""));
        workspace
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("Content").join(name)
    }

    pub fn output(&self, name: &str) -> PathBuf {
        self.0.path().join("bin").join(name)
    }

    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        cna_testkit::write_file(self.path(name), contents);
        self
    }

    /// Builds the whole folder. `settings` is a JSON object.
    pub fn build(&self, settings: serde_json::Value) -> Log {
        self.run(None, settings)
    }

    /// Builds one source as a kind.
    pub fn build_as(&self, kind: &str, source: &str, settings: serde_json::Value) -> Log {
        self.run(
            Some(Item { source: source.into(), kind: Some(kind.into()), ..Item::default() }),
            settings,
        )
    }

    fn run(&self, item: Option<Item>, settings: serde_json::Value) -> Log {
        let mut project = Project::folder(&Utf8PathBuf::try_from(self.path("")).unwrap());
        project.output = self.output("").try_into().unwrap();
        if let Some(item) = item {
            project.sources = Sources::Listed(vec![item]);
        }
        let settings = settings.as_object().unwrap().iter();
        project.settings.extend(settings.map(|(key, value)| Setting::new(key, value.clone())));
        let log = Mutex::new(Log::default());
        let report = |event: Event<'_>| {
            let mut log = log.lock().unwrap();
            log.diagnostics.extend_from_slice(event.diagnostics());
            if let Event::Built { output, .. } = event {
                log.built.push(output.into());
            }
        };
        Session::new(&compiler(), project, Options::default()).unwrap().build(&report).unwrap();
        let mut log = log.into_inner().unwrap();
        log.built.sort();
        log
    }

    /// Builds one model, which must succeed.
    #[track_caller]
    pub fn model(&self, source: &str, settings: serde_json::Value) -> Built {
        let log = self.build_as("model", source, settings);
        assert_eq!(log.errors().next(), None);
        Built::read(&self.output(source).with_extension("xnb"))
    }

    /// Builds one model, which must fail.
    #[track_caller]
    pub fn error(&self, source: &str) -> Diagnostic {
        let log = self.build_as("model", source, serde_json::json!({}));
        log.errors().next().expect("the build should fail").clone()
    }

    #[track_caller]
    pub fn texture(&self, name: &str) -> cna_formats::Texture2D {
        let bytes = std::fs::read(self.output(&format!("{name}.xnb"))).unwrap();
        cna_formats::xnb::read(&bytes).unwrap().root.try_into().unwrap()
    }
}

/// An image of one colour as a TGA file.
pub fn tga(width: u16, height: u16, [red, green, blue, alpha]: [u8; 4]) -> Vec<u8> {
    let header = [
        &[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0][..],
        &width.to_le_bytes(),
        &height.to_le_bytes(),
        &[32, 0x28],
    ];
    [header.concat(), [blue, green, red, alpha].repeat(usize::from(width) * usize::from(height))]
        .concat()
}
