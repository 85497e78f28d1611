//! A first `content.toml`. It builds as the bare folder does, and suggests rules for what is there.

use std::collections::BTreeMap;

use cna_formats::Target;
use cna_pipeline::{Rule, Survey, paths};

use super::patterns::Patterns;
use crate::manifest_text::{line, rule};

const PREAMBLE: &str = "\
# How `cna-content build` compiles this folder. A source needs no rule: its extension says what it is.
# To use a suggestion, remove the # before each of its lines. Later rules override earlier ones.

# The runtime that loads the content: fna, xna or monogame.
";

const OPTIONS: &str = r#"
# Where the content goes, if not to bin.
#output = "../Game/Content"

# Smaller files, which load a little slower.
#compress = "lzx"
"#;

/// A kind of asset, what a rule does for it, and that rule's settings.
const SUGGESTIONS: [(&str, &str, &str); 6] = [
    (
        "texture",
        "For textures in 3D: far less graphics memory, and no shimmer in the distance.",
        "format = \"dxt\"\nmipmaps = true\n",
    ),
    ("sound-effect", "Sound effects at a quarter of the size.", "encoding = \"adpcm\"\n"),
    (
        "song",
        "These become songs, unless they are meant as sound effects.",
        "as = \"sound-effect\"\n",
    ),
    ("font", "Smoother text, at four times the memory.", "font-format = \"color\"\n"),
    ("model", "For models that were made in centimetres.", "scale = 0.01\n"),
    ("effect", "Macros for effects.", "defines = { QUALITY = \"2\" }\n"),
];

pub(super) fn text(survey: &Survey, target: Target) -> String {
    let mut text = [PREAMBLE, &line("target", target), OPTIONS].concat();
    for (kind, purpose, settings) in SUGGESTIONS {
        let assets = survey.assets.iter().filter(|asset| asset.kind == kind);
        if let Some(pattern) = commonest_pattern(assets.map(|asset| asset.source.as_str())) {
            text += &suggestion(purpose, &[pattern], settings);
        }
    }
    let unshipped = survey.files.iter().filter(|(_, kind)| kind.is_none());
    let unshipped: Vec<_> = unshipped.map(|(file, _)| file.as_str()).collect();
    if !unshipped.is_empty() {
        let patterns = Patterns::among(survey.files.keys().map(String::as_str)).only(&unshipped);
        let purpose = "These files are not shipped, unless they are copied.";
        text += &suggestion(purpose, &patterns, &line("as", "copy"));
    }
    text
}

/// The pattern for the top folder that holds most of `sources`.
fn commonest_pattern<'a>(sources: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    for source in sources {
        let pattern = match source.split_once('/') {
            Some((folder, _)) => format!("{}/**", Rule::pattern_for(folder)),
            None => format!("*.{}", paths::extension(source)),
        };
        *counts.entry(pattern).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(pattern, _)| pattern)
}

fn suggestion(purpose: &str, patterns: &[String], settings: &str) -> String {
    let rule = rule(patterns, settings);
    let lines: String = rule.trim_start().lines().map(|line| format!("#{line}\n")).collect();
    format!("\n# {purpose}\n{lines}")
}
