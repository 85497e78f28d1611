//! Decides which characters a font gets.

use std::collections::BTreeSet;

use cna_importers::font::{FontDescription, game_text};
use cna_pipeline::{Context, Diagnostic, Result};

use super::FontSettings;

/// A `SpriteFont` is indexed by .NET's 16-bit `char`.
pub const LAST: char = '\u{ffff}';

/// The characters of the description, of the settings and of the game's text, in order.
pub fn collect(
    description: &FontDescription,
    settings: &FontSettings,
    context: &mut Context,
) -> Result<Vec<char>> {
    let mut wanted = BTreeSet::new();
    // Merging as it goes keeps overlapping regions from being counted through many times.
    let mut regions = description.regions.clone();
    regions.sort_by_key(|region| *region.start());
    for region in regions {
        let start = wanted.last().map_or(*region.start(), |&last: &char| last.max(*region.start()));
        wanted.extend(start..=*region.end());
    }
    if let Some((character, span)) = &description.default_character {
        if *character > LAST {
            let message = format!("a SpriteFont cannot hold {}", list(&[*character]));
            return Err(Diagnostic::error("font-default-character", message)
                .at(span)
                .with_help("choose one up to U+FFFF"));
        }
        wanted.insert(*character);
    }
    wanted.extend(settings.characters.chars());

    let mut files = Vec::new();
    for (reference, span) in &description.resource_files {
        let found = match context.find(context.source_folder(), reference)? {
            None => context.find("", reference)?,
            beside => beside,
        };
        files.push(found.ok_or_else(|| {
            Diagnostic::error("font-text-missing", format!("cannot find {reference}"))
                .at(span)
                .with_help("give its path from this file, or from the content folder")
        })?);
    }
    for pattern in &settings.characters_from {
        let found = context.list("", pattern)?;
        if found.is_empty() {
            return Err(Diagnostic::error(
                "font-text-missing",
                format!("no file matches `{pattern}` in `characters-from`"),
            )
            .with_help("give patterns from the content folder, such as \"Text/**/*.json\""));
        }
        files.extend(found);
    }
    for file in files {
        wanted.extend(game_text(&context.read_text(file)?)?.chars().filter(|c| !c.is_control()));
    }

    let (characters, beyond): (Vec<char>, Vec<char>) = wanted.into_iter().partition(|&c| c <= LAST);
    if !beyond.is_empty() {
        let message =
            format!("a SpriteFont holds nothing above U+FFFF, so it leaves out {}", list(&beyond));
        context.report(
            Diagnostic::warning("font-character-range", message)
                .with_help("draw emoji and the like as sprites"),
        );
    }
    if characters.is_empty() {
        return Err(Diagnostic::error("font-description", "the font has no characters")
            .with_help("add a <CharacterRegion>, or the setting `characters-from`"));
    }
    Ok(characters)
}

/// Names the first few characters, for a message.
pub fn list(characters: &[char]) -> String {
    const SHOWN: usize = 8;
    let names = characters
        .iter()
        .take(SHOWN)
        .map(|&c| format!("'{}' (U+{:04X})", c.escape_debug(), u32::from(c)));
    let names = names.collect::<Vec<_>>().join(", ");
    match characters.len().saturating_sub(SHOWN) {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}
