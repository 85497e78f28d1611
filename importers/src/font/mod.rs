//! Font descriptions, the names inside font files, and the text that a font has to cover.

mod description;
mod face;
mod text;

use cna_pipeline::{Diagnostic, Result, Text};

pub use description::{FontDescription, FontDescriptionImporter};
pub use face::{Face, faces};
pub use text::game_text;

/// Extensions of the font files that descriptions can use.
pub const FONT_FILE_EXTENSIONS: &[&str] = &["ttf", "otf", "ttc", "otc"];

/// XNA's `FontDescriptionStyle`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Style {
    /// Whether strokes are heavy.
    pub bold: bool,
    /// Whether letters lean.
    pub italic: bool,
}

impl Style {
    /// Reads one word of a style, in any letter case.
    pub fn from_word(word: &str) -> Option<Self> {
        let (bold, italic) = match word.to_ascii_lowercase().as_str() {
            "regular" => (false, false),
            "bold" => (true, false),
            "italic" => (false, true),
            "bolditalic" => (true, true),
            _ => return None,
        };
        Some(Self { bold, italic })
    }
}

impl std::ops::BitOr for Style {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { bold: self.bold || other.bold, italic: self.italic || other.italic }
    }
}

fn parse_xml(text: &Text) -> Result<roxmltree::Document<'_>> {
    roxmltree::Document::parse(text).map_err(|error| {
        Diagnostic::error("xml-syntax", format!("the file is not valid XML: {error}"))
            .at(&text.span_at(error.pos().row as usize, error.pos().col as usize))
    })
}
