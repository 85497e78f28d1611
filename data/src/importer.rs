//! The importer of the kind `data`.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use cna_formats::xnb::ReaderEntry;
use cna_formats::{Header, Target, Xnb};
use cna_pipeline::{Context, Diagnostic, Importer, Result, Settings, Source, Text, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::schema::files::{self, File};
use crate::{ExternalFile, SCHEMA_EXTENSION, Schema, TypeError, XmlError, XmlErrorKind};

/// How many names one question to the build asks about, to keep its pattern small.
const NAMES_A_PATTERN: usize = 64;

/// The settings of [`XmlImporter`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct DataSettings {
    /// Schema files and .NET assemblies, from the project's root, besides the schema files that
    /// lie in the project.
    #[serde(deserialize_with = "one_or_several")]
    pub schema: Vec<Utf8PathBuf>,
    /// The runtime that will load the file.
    pub target: Target,
}

impl Settings for DataSettings {}

fn one_or_several<'de, D: serde::Deserializer<'de>>(
    input: D,
) -> Result<Vec<Utf8PathBuf>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a path or a list of paths")]
    enum Paths {
        One(Utf8PathBuf),
        Several(Vec<Utf8PathBuf>),
    }
    Ok(match Paths::deserialize(input)? {
        Paths::One(path) => vec![path],
        Paths::Several(paths) => paths,
    })
}

/// What a schema was made from.
type Origin = (Vec<File>, Target);

/// Compiles `.xml` files whose root element is `XnaContent`.
///
/// The output's header is a placeholder, for the writer to replace.
#[derive(Debug, Default)]
pub struct XmlImporter {
    /// The latest schema. Assets mostly share one.
    latest: Mutex<Option<(Origin, Arc<Schema>)>>,
}

impl Importer for XmlImporter {
    type Settings = DataSettings;
    type Output = Xnb;

    const RECOGNISE: Option<fn(&str) -> bool> = Some(crate::is_xna_content);

    fn import(
        &self,
        source: Source,
        settings: &DataSettings,
        context: &mut Context,
    ) -> Result<Xnb> {
        self.compile(&source.into_text()?, settings, context)
    }
}

impl XmlImporter {
    /// Compiles a document that is an asset's source, or a part of one, such as a model's `Tag`.
    ///
    /// Only a document that names a type which is not built in depends on the project's schemas.
    pub fn compile(
        &self,
        text: &Text,
        settings: &DataSettings,
        context: &mut Context,
    ) -> Result<Xnb> {
        let (document, readers) = match crate::parse(text) {
            Ok(document) => (document, Vec::new()),
            Err(error) if !names_unknown_type(&error) => return Err(error.diagnostic(text)),
            Err(first) => {
                let mut absent = Vec::new();
                let schema = self.schema(settings, context, &mut absent)?;
                let report = |error: XmlError| {
                    let notes = absent.iter().filter(|_| names_unknown_type(&error));
                    notes.fold(error.diagnostic(text), |diagnostic, path| {
                        diagnostic.with_note(format!("{path} is missing; build the game first"))
                    })
                };
                let document = crate::parse_with(text, &schema).map_err(report)?;
                let values = std::iter::once(&document.root).chain(&document.shared);
                let readers = schema.readers(values);
                let readers = readers.map_err(|it| report(XmlError::new(first.span, it.into())))?;
                (document, readers)
            }
        };
        for (member, span) in &document.unstored {
            let message = format!("`{member}` is not stored, so the game will not see this value");
            let warning = Diagnostic::warning("xml-unstored", message).at(&text.span(span.clone()));
            context.report(warning.with_help("remove the element, or make the member writable"));
        }
        warn_of_missing(&document.external, text, context)?;
        Ok(Xnb { header: Header::default(), readers, root: document.root, shared: document.shared })
    }

    /// The table of readers for an asset that holds what [`compile`](Self::compile) made. It is
    /// needed only if that had readers of its own.
    pub fn readers(
        &self,
        xnb: &Xnb,
        settings: &DataSettings,
        context: &mut Context,
    ) -> Result<Vec<ReaderEntry>> {
        let schema = self.schema(settings, context, &mut Vec::new())?;
        let readers = schema.readers(std::iter::once(&xnb.root).chain(&xnb.shared));
        readers.map_err(|error| Diagnostic::error("xml-type", error))
    }

    /// A project may refer to assemblies that its data does not need, so one that is missing only
    /// goes into `absent`.
    fn schema(
        &self,
        settings: &DataSettings,
        context: &mut Context,
        absent: &mut Vec<Utf8PathBuf>,
    ) -> Result<Arc<Schema>> {
        let mut paths = context.list("", &format!("**/*.{SCHEMA_EXTENSION}"))?;
        paths.extend_from_slice(&settings.schema);
        let files =
            files::gather(paths, |path, is_named| match context.find("", path.as_str())? {
                Some(found) => context.read(&found).map(|bytes| Some((found, bytes))),
                None if files::is_assembly(path) => {
                    absent.extend(is_named.then(|| path.to_owned()));
                    Ok(None)
                }
                None => Err(Diagnostic::error(
                    "schema-not-found",
                    format!("there is no file {path}"),
                )
                .with_help(
                    "correct the `schema` setting, whose paths start at the project's folder",
                )),
            })?;
        let origin = (files, settings.target);
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, schema)) = latest.as_ref().filter(|(known, _)| *known == origin) {
            return Ok(schema.clone());
        }
        let schema = Arc::new(Schema::from_files(&origin.0)?.for_target(settings.target));
        *latest = Some((origin, schema.clone()));
        Ok(schema)
    }
}

fn names_unknown_type(error: &XmlError) -> bool {
    matches!(
        *error.kind,
        XmlErrorKind::UnknownType(_) | XmlErrorKind::Schema(TypeError::Missing { .. })
    )
}

impl XmlError {
    /// The fault as a build reports it, given the text that was parsed.
    pub fn diagnostic(&self, text: &Text) -> Diagnostic {
        let diagnostic = Diagnostic::error(self.code(), self).at(&text.span(self.span.clone()));
        match self.remedy() {
            Some(remedy) => diagnostic.with_help(remedy),
            None => diagnostic,
        }
    }
}

/// A reference is satisfied by the file that it names, or by one that differs only in extension:
/// `grass.xnb` is what `grass.png` will become.
fn warn_of_missing(files: &[ExternalFile], text: &Text, context: &mut Context) -> Result<()> {
    let home = text.path().parent().unwrap_or("".into());
    let mut unseen: BTreeMap<String, Vec<(String, &ExternalFile)>> = BTreeMap::new();
    for file in files.iter().filter(|file| !file.path.is_empty()) {
        if context.find(home, &file.path)?.is_none() {
            let asset = file.asset().to_lowercase();
            let (folder, name) = asset.split_at(asset.rfind(['/', '\\']).map_or(0, |at| at + 1));
            let entry = (name.to_owned(), file);
            unseen.entry(folder.into()).or_default().push(entry);
        }
    }
    for (folder, files) in &unseen {
        for files in files.chunks(NAMES_A_PATTERN) {
            let names: Vec<_> = files.iter().map(|(name, _)| literal(name)).collect();
            let found = context.list(home.join(folder), &format!("{{{}}}.*", names.join(",")))?;
            let found: HashSet<_> =
                found.iter().filter_map(|path| Some(path.file_stem()?.to_lowercase())).collect();
            for (_, file) in files.iter().filter(|(name, _)| !found.contains(name)) {
                context.report(missing(file, text));
            }
        }
    }
    Ok(())
}

fn missing(file: &ExternalFile, text: &Text) -> Diagnostic {
    let message = format!(
        "no source or compiled file is named `{}`, so the game may fail to load this asset",
        file.asset()
    );
    Diagnostic::warning("missing-reference", message)
        .at(&text.span(file.span.clone()))
        .with_help("correct the path, which starts at this file's folder, or add the file")
}

/// A glob that matches only this name.
fn literal(name: &str) -> String {
    let mut glob = String::new();
    for character in name.chars() {
        match character {
            '*' | '?' | '[' | ']' | '{' | '}' | ',' => glob.extend(['[', character, ']']),
            _ => glob.push(character),
        }
    }
    glob
}
