//! Reads `content.toml`.

use camino::Utf8Path;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use crate::{Diagnostic, Project, Result, Rule, Setting, Span, Text, paths};

/// The name of a folder's project file.
pub const MANIFEST_NAME: &str = "content.toml";

/// The keys that this file reads itself. All others belong to parts.
pub(crate) const OWN_KEYS: [&str; 6] =
    ["output", "ignored-folders", "rule", "match", "as", "output-name"];

impl Project {
    /// The folder that holds the `content.toml` at `path`, as that file describes it.
    pub fn from_manifest(path: &Utf8Path) -> Result<Self> {
        let root = path.parent().unwrap_or(path);
        Self::from_manifest_text(
            root,
            Text::read(root, path.file_name().unwrap_or_default().into())?,
        )
    }

    /// The folder `root`, as the text of a `content.toml` in it describes it.
    pub fn from_manifest_text(root: &Utf8Path, text: Text) -> Result<Self> {
        let mut project = Self::folder(root);
        project.files.push(text.path().to_owned());
        let table = DeTable::parse(&text).map_err(|error| syntax_error(&text, &error))?;
        for (key, value) in table.into_inner() {
            match key.get_ref().as_ref() {
                "output" => {
                    let (folder, _) = string(&text, &value, "output = \"../Game/Content\"")?;
                    project.output = project.root.join(folder.replace('\\', "/"));
                }
                "ignored-folders" => {
                    let folders =
                        strings(&text, &value, "ignored-folders = [\"bin\", \"Drafts\"]")?;
                    project.ignored_folders =
                        folders.iter().map(|(folder, _)| paths::join("", folder)).collect();
                }
                "rule" => project.rules = rules(&text, value)?,
                "match" | "as" | "output-name" => {
                    return Err(invalid(&text, key.span(), format!("`{key}` belongs in a rule"))
                        .with_help("put a line `[[rule]]` above it"));
                }
                _ => project.settings.push(setting(&text, key, value)?),
            }
        }
        Ok(project)
    }
}

impl std::str::FromStr for Setting {
    type Err = Diagnostic;

    /// Parses `key=value` or `table.key=value`. A value that is not TOML is a string.
    fn from_str(assignment: &str) -> Result<Self> {
        let Some((key, value)) = assignment.split_once('=') else {
            return Err(Diagnostic::error("bad-setting", "expected key=value"));
        };
        let parsed = DeValue::parse(value.trim()).ok();
        let value = parsed
            .and_then(|parsed| Value::deserialize(parsed.into_deserializer()).ok())
            .unwrap_or_else(|| value.trim().into());
        Ok(match key.trim().split_once('.') {
            Some((table, key)) => Self::new(table, Value::from_iter([(key, value)])),
            None => Self::new(key.trim(), value),
        })
    }
}

fn rules(text: &Text, value: Spanned<DeValue>) -> Result<Vec<Rule>> {
    let not_rules = |span| {
        invalid(text, span, "`rule` must be a list of tables")
            .with_help("start each rule with `[[rule]]`, in two pairs of brackets")
    };
    let span = value.span();
    let DeValue::Array(entries) = value.into_inner() else {
        return Err(not_rules(span));
    };
    let rules = entries.into_iter().map(|entry| match (entry.span(), entry.into_inner()) {
        (span, DeValue::Table(table)) => rule(text, span, table),
        (span, _) => Err(not_rules(span)),
    });
    rules.collect()
}

fn rule(text: &Text, span: std::ops::Range<usize>, table: DeTable) -> Result<Rule> {
    let mut rule = Rule::default();
    for (key, value) in table {
        match key.get_ref().as_ref() {
            "match" => rule.patterns = strings(text, &value, "match = \"Textures/**\"")?,
            "as" => rule.kind = Some(string(text, &value, "as = \"copy\"")?),
            "output-name" => {
                let (name, span) = string(text, &value, "output-name = \"Art/Player.xnb\"")?;
                let name = paths::join("", &name);
                paths::check_output(&name).map_err(|error| error.maybe_at(span.as_ref()))?;
                rule.output_name = Some(name);
            }
            "output" | "ignored-folders" | "rule" => {
                return Err(invalid(text, key.span(), format!("`{key}` cannot be in a rule"))
                    .with_help("move it above the first `[[rule]]`"));
            }
            _ => rule.settings.push(setting(text, key, value)?),
        }
    }
    let misspelt = |setting: &&Setting| strsim::damerau_levenshtein(&setting.key, "match") <= 2;
    if rule.patterns.is_empty() {
        return Err(invalid(text, span, "this rule has no `match`")
            .maybe_at(rule.settings.iter().find(misspelt).and_then(|key| key.span.as_ref()))
            .with_help("say which files it is for, as in `match = \"Textures/**\"`"));
    }
    Ok(rule)
}

fn setting(text: &Text, key: Spanned<DeString>, value: Spanned<DeValue>) -> Result<Setting> {
    let span = text.span(key.span().start..value.span().end.max(key.span().end));
    let value = Value::deserialize(value.into_deserializer());
    Ok(Setting {
        key: key.into_inner().into_owned(),
        value: value.map_err(|error| syntax_error(text, &error))?,
        span: Some(span),
    })
}

/// One string, or a list of them.
fn strings(
    text: &Text,
    value: &Spanned<DeValue>,
    example: &str,
) -> Result<Vec<(String, Option<Span>)>> {
    let several = value.get_ref().as_array().map(|array| &array[..]);
    several
        .unwrap_or(std::slice::from_ref(value))
        .iter()
        .map(|it| string(text, it, example))
        .collect()
}

fn string(text: &Text, value: &Spanned<DeValue>, example: &str) -> Result<(String, Option<Span>)> {
    let found = value.get_ref();
    let Some(string) = found.as_str() else {
        let message = format!("expected a string, found {}", found.type_str());
        return Err(invalid(text, value.span(), message).with_help(format!("write `{example}`")));
    };
    // TOML reads the `\t` of "Art\tiles" as a tab.
    if string.contains(char::is_control) {
        return Err(invalid(text, value.span(), "a backslash here makes a control character")
            .with_help(BACKSLASH_HELP));
    }
    Ok((string.to_owned(), Some(text.span(value.span()))))
}

const BACKSLASH_HELP: &str = "write paths with forward slashes, or inside 'single quotes'";

fn syntax_error(text: &Text, error: &toml::de::Error) -> Diagnostic {
    let diagnostic = invalid(text, error.span().unwrap_or(0..0), error.message());
    match diagnostic.location() {
        Some(at) if at.excerpt.contains('\\') => diagnostic.with_help(BACKSLASH_HELP),
        _ => diagnostic,
    }
}

fn invalid(
    text: &Text,
    range: std::ops::Range<usize>,
    message: impl std::fmt::Display,
) -> Diagnostic {
    Diagnostic::error("bad-project", message).at(&text.span(range))
}
