//! The importer of the kind `data`.

use std::collections::{BTreeMap, HashSet};

use cna_formats::{Header, Xnb};
use cna_pipeline::{Context, Diagnostic, Importer, NoSettings, Result, Source, Text};

use crate::{ExternalFile, XmlError};

/// How many names one question to the build asks about, to keep its pattern small.
const NAMES_A_PATTERN: usize = 64;

/// Compiles `.xml` files whose root element is `XnaContent`.
///
/// The output's header is a placeholder, for the writer to replace.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct XmlImporter {}

impl Importer for XmlImporter {
    type Settings = NoSettings;
    type Output = Xnb;

    const RECOGNISE: Option<fn(&str) -> bool> = Some(crate::is_xna_content);

    fn import(&self, source: Source, _: &NoSettings, context: &mut Context) -> Result<Xnb> {
        let text = source.into_text()?;
        let document = crate::parse(&text).map_err(|error| error.diagnostic(&text))?;
        warn_of_missing(&document.external, &text, context)?;
        let header = Header::new(Default::default(), Default::default(), Default::default());
        Ok(Xnb {
            shared: document.shared,
            ..Xnb::new(header, document.root)
        })
    }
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
    let home = context.source_folder();
    let mut unseen: BTreeMap<String, Vec<(String, &ExternalFile)>> = BTreeMap::new();
    for file in files.iter().filter(|file| !file.path.is_empty()) {
        if context.find(&home, &file.path)?.is_none() {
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
            let found: HashSet<_> = found
                .iter()
                .filter_map(|path| Some(path.file_stem()?.to_lowercase()))
                .collect();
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
