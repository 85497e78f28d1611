//! Dependency files, in the syntax that Make and Ninja share.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use crate::query::{Query, World};
use crate::scan::Tree;
use crate::{Diagnostic, Result, Session, Sources, paths};

impl Session<'_> {
    /// Every file that the last build read, and every folder in which another file would change its
    /// result. Paths are absolute or relative to the working directory.
    pub fn inputs(&self) -> BTreeSet<Utf8PathBuf> {
        let project = self.project();
        let world = World::new(Tree::of(project, &self.output));
        let mut inputs: BTreeSet<String> = project.files.iter().map(ToString::to_string).collect();
        let mut listed: Vec<String> = Vec::new();
        for record in self.records() {
            inputs.insert(record.source.clone());
            inputs.extend(record.inputs.iter().map(|input| input.path.clone()));
            for (query, _) in &record.queries {
                if let Query::List { folder, .. } = query {
                    inputs.insert(folder.clone());
                    listed.extend(world.answer(query).values.iter().cloned());
                }
            }
        }
        if let (Sources::Folder, Some(known)) = (&project.sources, &self.known) {
            inputs.insert(String::new());
            listed.extend(known.scan.files.iter().cloned());
        }
        inputs.extend(listed.iter().map(|file| paths::parent(file).to_owned()));
        let inputs = inputs.iter().map(|path| tidy(&project.root.join(path)));
        inputs.filter(|path| path.exists()).collect()
    }

    /// Writes a rule by which the main outputs of the last build depend on its [`inputs`](Self::inputs).
    pub fn write_depfile(&self, path: &Utf8Path) -> Result<()> {
        let mut outputs: Vec<_> = self.records().filter(|record| !record.requested).collect();
        outputs.sort_unstable_by_key(|record| &record.output);
        let outputs = outputs
            .iter()
            .map(|record| escape(&tidy(&self.output.path.join(record.main_output()))));
        let targets = outputs.collect::<Result<Vec<_>>>()?.join(" ");
        let inputs = self.inputs().iter().map(|input| escape(input)).collect::<Result<Vec<_>>>()?;
        let mut text = format!("{targets}: {}\n", inputs.join(" \\\n  "));
        // Without a rule of its own, an input that has been deleted stops Make.
        text.extend(inputs.iter().map(|input| format!("{input}:\n")));
        std::fs::write(path, text).map_err(|error| Diagnostic::io("write", path, &error))
    }
}

/// Build tools compare paths as text, so `./a` must be `a`.
fn tidy(path: &Utf8Path) -> Utf8PathBuf {
    paths::or_current(path.strip_prefix(".").unwrap_or(path)).components().collect()
}

fn escape(path: &Utf8Path) -> Result<String> {
    let mut escaped = String::new();
    for character in path.as_str().replace(std::path::MAIN_SEPARATOR, "/").chars() {
        match character {
            ' ' | '#' | ':' => escaped.extend(['\\', character]),
            '$' => escaped.push_str("$$"),
            // Make would run what follows `;`, and the two tools share no escape for these.
            ';' | '=' | '|' | '\\' | '\0'..='\x1f' => {
                let message = format!("a dependency file cannot name {path:?}");
                return Err(Diagnostic::error("depfile-name", message)
                    .with_help(format!("rename it without {character:?}")));
            }
            _ => escaped.push(character),
        }
    }
    Ok(escaped)
}
