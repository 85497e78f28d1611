//! Flattens included files, variables and conditionals into a list of switches.

use std::collections::HashMap;

use cna_pipeline::paths::{follow, has_extension};
use cna_pipeline::{Diagnostic, Result, Span, Text, Utf8Path, Utf8PathBuf, find_file};

use super::switch::{self, Switch};
use crate::listing::Word;

/// The most times that files may be included in all. Real projects include a handful.
const MAX_INCLUDES: usize = 1000;
const MAX_INCLUDE_DEPTH: usize = 32;

#[derive(Default)]
pub(super) struct Preprocessor {
    pub switches: Vec<(Switch, Word)>,
    /// Each file that was read, once for each time.
    pub files: Vec<Utf8PathBuf>,
    variables: HashMap<String, String>,
    /// For each open `$if`, whether its lines count.
    conditions: Vec<bool>,
    open_files: Vec<Utf8PathBuf>,
}

impl Preprocessor {
    pub fn command_line(&mut self, arguments: &[String], folder: &Utf8Path) -> Result<()> {
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            // Our own two options may be written as they are for our other commands.
            let is_ours = matches!(argument.as_str(), "--set" | "--mgcb");
            match is_ours.then(|| arguments.next()).flatten() {
                Some(value) => self.argument(&format!("{argument}={value}"), None, folder)?,
                None => self.argument(argument, None, folder)?,
            }
        }
        Ok(())
    }

    pub fn file(&mut self, path: &Utf8Path) -> Result<()> {
        let folder = path.parent().unwrap_or(path);
        let text = Text::read(folder, path)?;
        self.files.push(path.to_owned());
        self.open_files.push(path.to_owned());
        let mut offset = 0;
        for line in text.split_inclusive(['\n', '\r']) {
            let (start, trimmed) = (offset + line.len() - line.trim_start().len(), line.trim());
            offset += line.len();
            let span = text.span(start..start + trimmed.len());
            match trimmed.chars().next() {
                None | Some('#') => {}
                Some('$') => self.directive(trimmed).map_err(|error| error.at(&span))?,
                _ if self.is_skipping() => {}
                _ => self.argument(trimmed, Some(span), folder)?,
            }
        }
        self.open_files.pop();
        Ok(())
    }

    fn is_skipping(&self) -> bool {
        self.conditions.last() == Some(&false)
    }

    fn directive(&mut self, line: &str) -> Result<()> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (name, value) = assignment(rest);
        match word {
            "$set" if !name.is_empty() => self.define(rest),
            "$if" if !name.is_empty() => {
                let actual = self.variables.get(name);
                let holds = actual.is_some_and(|actual| value.is_empty() || actual == value);
                self.conditions.push(holds && !self.is_skipping());
            }
            "$endif" => {
                let stray = || Diagnostic::error("mgcb-syntax", "this `$endif` has no `$if`");
                self.conditions.pop().ok_or_else(stray)?;
            }
            _ => {
                return Err(Diagnostic::error(
                    "mgcb-syntax",
                    format!("`{line}` is not a directive"),
                )
                .with_help("write `$set NAME=VALUE`, `$if NAME[=VALUE]` or `$endif`"));
            }
        }
        Ok(())
    }

    fn define(&mut self, text: &str) {
        let (name, value) = assignment(text);
        if !self.is_skipping() {
            self.variables.insert(name.to_owned(), value.to_owned());
        }
    }

    fn argument(&mut self, argument: &str, span: Option<Span>, folder: &Utf8Path) -> Result<()> {
        let error = |code, message| Diagnostic::error(code, message).maybe_at(span.as_ref());
        let (switches, value) = match switch::parse(argument) {
            Some(parsed) => parsed,
            None if has_extension(argument, "mgcb") => (vec![Switch::Include], Some(argument)),
            None if find_file(folder, argument)?.is_some() => (vec![Switch::Build], Some(argument)),
            None => {
                let message = format!("`{argument}` is neither a switch of MGCB's nor a file");
                let help = "`cna-content /help` lists the switches";
                return Err(error("unknown-switch", message).with_help(help));
            }
        };
        for switch in switches {
            let Some(value) = value.or(switch.is_flag().then_some("true")) else {
                let help = format!("write `{argument}:VALUE`, with no space");
                return Err(
                    error("mgcb-syntax", format!("`{argument}` needs a value")).with_help(help)
                );
            };
            let value = Word { text: value.to_owned(), span: span.clone() };
            match switch {
                Switch::Define => self.define(&value.text),
                Switch::Include => self.include(&value, folder)?,
                Switch::Set | Switch::Mgcb if span.is_some() => {
                    let message = format!("`{argument}` is allowed only on the command line");
                    return Err(error("mgcb-syntax", message));
                }
                _ => self.switches.push((switch, value)),
            }
        }
        Ok(())
    }

    fn include(&mut self, name: &Word, folder: &Utf8Path) -> Result<()> {
        let error =
            |message| Diagnostic::error("bad-include", message).maybe_at(name.span.as_ref());
        // A search finds nothing on a network share or by one of Windows's short names.
        let found = find_file(folder, &name.text)?;
        let path = follow(folder, found.as_ref().map_or(&name.text, |it| it.as_str()));
        if !path.is_file() {
            return Err(error(format!("there is no file {path}")));
        }
        if self.open_files.contains(&path) {
            return Err(error(format!("{path} includes itself")));
        }
        if self.files.len() >= MAX_INCLUDES || self.open_files.len() >= MAX_INCLUDE_DEPTH {
            return Err(error(format!(
                "files are included over {MAX_INCLUDES} times or {MAX_INCLUDE_DEPTH} deep"
            )));
        }
        // As in MGCB, a file in the same folder leaves an earlier `/workingDir` in force.
        let own_folder = path.parent().filter(|own| *own != folder);
        self.change_folder(own_folder);
        self.file(&path)?;
        self.change_folder(own_folder.and(Some(folder)));
        Ok(())
    }

    fn change_folder(&mut self, folder: Option<&Utf8Path>) {
        let word = |folder: &Utf8Path| Word { text: folder.to_string(), span: None };
        let switch = folder.map(|folder| (Switch::WorkingDir, word(folder)));
        self.switches.extend(switch);
    }
}

fn assignment(text: &str) -> (&str, &str) {
    let (name, value) = text.split_once('=').unwrap_or((text, ""));
    (name.trim(), value.trim())
}
