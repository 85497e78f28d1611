//! Unpacks one file.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};

use cna_data::Schema;
use cna_formats::verify::Finding;
use cna_formats::xnb::{Container, ReadError, ReadErrorKind};
use cna_formats::{Compression, Header, Target, Value, Xnb};
use cna_pipeline::paths::fold;
use cna_pipeline::{Diagnostic, Result, Utf8Path, Utf8PathBuf};
use cna_writers::export::{self, Export, Style};

use crate::commands::verify::diagnostic;

/// What became of a compiled file.
pub(super) struct Asset {
    /// Its path in the game's folder.
    pub file: Utf8PathBuf,
    /// `None` if it is kept as it is.
    pub sources: Option<Sources>,
    /// Why it is kept as it is.
    pub problem: Option<Diagnostic>,
}

pub(super) struct Sources {
    /// The source, then its sidecars.
    pub files: Vec<Utf8PathBuf>,
    pub kind: &'static str,
    pub settings: Vec<(&'static str, toml::Value)>,
    pub header: Header,
    /// The hash of the original file, were it not compressed.
    pub hash: blake3::Hash,
}

pub(super) struct Unpacker<'a> {
    pub root: &'a Utf8Path,
    pub output: &'a Utf8Path,
    /// The folded paths of the game's loose files.
    pub taken: &'a HashSet<String>,
    /// The game's runtime.
    pub game: Target,
    /// The game's own types, as each target stores them.
    pub schemas: HashMap<Target, Schema>,
}

fn is_of_game(error: &ReadError) -> bool {
    matches!(*error.kind, ReadErrorKind::UnknownReader(_))
}

impl Unpacker<'_> {
    pub fn unpack(&self, file: &Utf8Path, style: Style) -> Asset {
        match cna_pipeline::catch_panic(self.root.join(file), || self.try_unpack(file, style)) {
            Ok(sources) => Asset { file: file.to_owned(), sources: Some(sources), problem: None },
            Err(problem) => self.keep(file, problem),
        }
    }

    /// Replaces sources that did not build back, for `reason`, by those of another style, or by none.
    pub fn retry(&self, asset: &Asset, style: Option<Style>, reason: &str) -> Asset {
        self.discard(asset.sources.iter().flat_map(|sources| &sources.files));
        match style {
            Some(style) => self.unpack(&asset.file, style),
            None => self.keep(
                &asset.file,
                self.kept_raw(&asset.file, format!("its sources do not give it back: {reason}")),
            ),
        }
    }

    fn keep(&self, file: &Utf8Path, problem: Diagnostic) -> Asset {
        Asset {
            file: file.to_owned(),
            sources: None,
            problem: Some(self.copy(file).err().unwrap_or(problem)),
        }
    }

    fn kept_raw(&self, file: &Utf8Path, reason: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::warning("kept-raw", format!("kept as it is, because {reason}"))
            .in_file(self.root.join(file))
    }

    fn unreadable(&self, file: &Utf8Path, error: &ReadError) -> Diagnostic {
        if !error.is_unsupported() {
            let damage = diagnostic(&Finding::from(error), &self.root.join(file));
            return damage.with_note("it is kept as it is");
        }
        let kept = self.kept_raw(file, error);
        match (is_of_game(error), self.schemas[&self.game].is_empty()) {
            (false, _) => kept,
            (true, true) => kept.with_help("name the game's assembly or a schema with `--schema`"),
            (true, false) => kept.with_help("describe the type in a schema, with its `[Reader]`"),
        }
    }

    fn try_unpack(&self, file: &Utf8Path, style: Style) -> Result<Sources> {
        let path = self.root.join(file);
        let bytes = fs::read(&path).map_err(|error| Diagnostic::io("read", &path, &error))?;
        let container = Container::open(&bytes).map_err(|error| self.unreadable(file, &error))?;
        let header = container.header;
        let schema = &self.schemas[&super::target::of_file(header, self.game)];
        let needs_schema =
            || container.read_with(&Schema::default()).is_err_and(|it| is_of_game(&it));
        let mut xnb = container.read_with(schema).map_err(|error| {
            if error.is_unsupported() || !needs_schema() {
                return self.unreadable(file, &error);
            }
            self.kept_raw(file, format!("it does not fit the schema: {error}"))
                .with_help("check the members and their order against this version of the game")
        })?;
        let Export { kind, mut settings, files } = self
            .sources_of(&xnb, file, style, schema)
            .map_err(|reason| self.kept_raw(file, reason))?;

        xnb.header.compression = Compression::None;
        let mut hasher = blake3::Hasher::new();
        let plain = Container { header: xnb.header, ..container };
        cna_writers::xnb::write_container(&plain, &mut hasher)
            .map_err(|error| self.kept_raw(file, error))?;
        let hash = hasher.finalize();
        let usual = schema.readers([&xnb.root].into_iter().chain(&xnb.shared)).unwrap_or_default();
        let readers = std::mem::replace(&mut xnb.readers, usual);
        if cna_writers::xnb::write(&xnb, hasher.reset()).is_err() || hasher.finalize() != hash {
            settings.push((
                "readers",
                readers.into_iter().map(|reader| reader.name).collect::<Vec<_>>().into(),
            ));
        }

        let name = file.with_extension("");
        let paths: Vec<Utf8PathBuf> =
            files.iter().map(|(suffix, _)| format!("{name}{suffix}").into()).collect();
        if let Some(taken) = paths.iter().find(|path| self.taken.contains(&fold(path.as_str()))) {
            return Err(self.kept_raw(file, format!("the game has a file {taken} of its own")));
        }
        for (index, (_, contents)) in files.iter().enumerate() {
            self.create(&paths[index], |out| out.write_all(contents))
                .inspect_err(|_| self.discard(&paths[..index]))?;
        }
        Ok(Sources { files: paths, kind, settings, header, hash })
    }

    fn sources_of(
        &self,
        xnb: &Xnb,
        file: &Utf8Path,
        style: Style,
        schema: &Schema,
    ) -> Result<Export, Box<dyn std::error::Error>> {
        Ok(match (&xnb.root, export::export(xnb, style)) {
            (_, Some(export)) => export?,
            (Value::Model(_), _) => super::model::sources(xnb, self.root, file, schema)?,
            _ => Export::new("data", "xml", cna_data::write_with(&xnb.root, &xnb.shared, schema)?),
        })
    }

    pub fn copy(&self, file: &Utf8Path) -> Result<()> {
        let from = self.root.join(file);
        let mut source =
            File::open(&from).map_err(|error| Diagnostic::io("read", &from, &error))?;
        self.create(file, |out| io::copy(&mut source, out).map(drop))
    }

    fn create(
        &self,
        file: &Utf8Path,
        fill: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<()> {
        let path = self.output.join(file);
        fs::create_dir_all(path.parent().unwrap_or(self.output))
            .and_then(|()| fill(&mut File::create_new(&path)?))
            .map_err(|error| Diagnostic::io("write", &path, &error))
    }

    fn discard<'a>(&self, files: impl IntoIterator<Item = &'a Utf8PathBuf>) {
        for file in files {
            let _ = fs::remove_file(self.output.join(file));
        }
    }
}
