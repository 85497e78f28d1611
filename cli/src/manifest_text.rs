//! Writes the parts of a `content.toml`.

use serde::Serialize;
use toml::{Table, Value};

/// A longer list has a line for each entry.
const WIDEST_LIST: usize = 80;

/// A line `key = value` for each setting.
pub(crate) fn lines(
    settings: impl IntoIterator<Item = (impl AsRef<str>, impl Serialize)>,
) -> String {
    settings.into_iter().map(|(key, value)| line(key.as_ref(), value)).collect()
}

pub(crate) fn line(key: &str, value: impl Serialize) -> String {
    let value = Value::try_from(value).expect("settings that are given are not null");
    let inline = value.to_string();
    if value.is_array() && inline.len() > WIDEST_LIST {
        let table = Table::from_iter([(key.to_owned(), value)]);
        return toml::to_string_pretty(&table).expect("plain values serialise");
    }
    format!("{key} = {inline}\n")
}

/// A rule, after an empty line. `body` is made of [`lines`].
pub(crate) fn rule(patterns: &[String], body: &str) -> String {
    let patterns = match patterns {
        [only] => line("match", only),
        several => line("match", several),
    };
    format!("\n[[rule]]\n{patterns}{body}")
}
