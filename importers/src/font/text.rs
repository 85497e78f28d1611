//! The text that a game will show, out of the files that it keeps it in.

use cna_pipeline::{Diagnostic, Result, Text};
use serde_json::Value;

/// The strings in a file, run together. Escapes in `.resx`, `.xml` and `.json` files are resolved
/// and their markup is left out; any other file is taken whole.
pub fn game_text(text: &Text) -> Result<String> {
    let extension = text.path().extension().unwrap_or_default().to_ascii_lowercase();
    Ok(match extension.as_str() {
        "resx" => {
            let document = super::parse_xml(text)?;
            // Entries with a type are images, files and other objects.
            let strings = document.root_element().children().filter(|entry| {
                entry.has_tag_name("data")
                    && !entry.has_attribute("type")
                    && !entry.has_attribute("mimetype")
            });
            let values = strings
                .flat_map(|entry| entry.children())
                .filter(|part| part.has_tag_name("value"));
            values.filter_map(|value| value.text()).collect()
        }
        "xml" => {
            let document = super::parse_xml(text)?;
            let strings = document.descendants().flat_map(|node| {
                let attributes = node.attributes().map(|attribute| attribute.value());
                attributes.chain(node.text().filter(|_| node.is_text()))
            });
            strings.collect()
        }
        "json" => json_text(&serde_json::from_str(text).map_err(|error| {
            Diagnostic::error("json-syntax", format!("the file is not valid JSON: {error}"))
                .at(&text.span_at(error.line(), error.column()))
        })?),
        _ => text.to_string(),
    })
}

fn json_text(value: &Value) -> String {
    match value {
        Value::String(string) => string.clone(),
        Value::Array(items) => items.iter().map(json_text).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, value)| json_text(value) + key).collect()
        }
        other => other.to_string(),
    }
}
