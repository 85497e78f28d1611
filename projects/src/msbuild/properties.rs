//! MSBuild's properties, and the text that uses them.

use std::collections::HashMap;

use cna_pipeline::{Diagnostic, Result};

/// Stops properties that double each other from filling memory. Real values are paths.
const MAX_VALUE_LEN: usize = 1 << 16;

/// Names ignore letter case. A property that cannot be evaluated holds its error, which matters
/// only if something uses the property. The environment is not consulted.
#[derive(Default)]
pub(crate) struct Properties(HashMap<String, Result<String>>);

impl Properties {
    pub fn set(&mut self, name: &str, value: Result<String>) {
        self.0.insert(name.to_ascii_lowercase(), value);
    }

    pub fn get(&self, name: &str) -> Result<&str> {
        match self.0.get(&name.to_ascii_lowercase()) {
            Some(value) => value.as_deref().map_err(Clone::clone),
            None => Ok(""),
        }
    }
}

/// Replaces each name that stands between `opening` and `)`.
pub(super) fn substitute<'a>(
    text: &str,
    opening: &str,
    value_of: impl Fn(&str) -> Result<&'a str>,
) -> Result<String> {
    let mut pieces = text.split(opening);
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
        let Some((name, rest)) = piece.split_once(')').filter(|(name, _)| is_name(name)) else {
            let message = format!("`{opening}{piece}` cannot be evaluated");
            return Err(Diagnostic::error("msbuild-unsupported", message)
                .with_help("write the value out: functions are not run"));
        };
        expanded.extend([value_of(name)?, rest]);
        if expanded.len() > MAX_VALUE_LEN {
            let message = format!("this expands to over {MAX_VALUE_LEN} bytes");
            return Err(Diagnostic::error("limit", message));
        }
    }
    Ok(expanded)
}

/// Keeps a real path from being read as a list or a pattern.
pub(super) fn escape(text: &str) -> String {
    let special = ['%', ';', '*', '?', '@'].into_iter();
    special.fold(text.to_owned(), |text, c| text.replace(c, &format!("%{:02x}", c as u8)))
}

/// Undoes escapes such as `%3b`.
pub(super) fn unescape(text: &str) -> String {
    let bytes = percent_encoding::percent_decode_str(text);
    bytes.decode_utf8_lossy().into_owned()
}
