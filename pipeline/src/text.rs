//! Text files, and places in them.

use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};

use crate::{Diagnostic, Location, Result};

/// How many bytes of a long line are shown on each side of a place.
const EXCERPT_REACH: usize = 120;

/// The decoded contents of a text file. Cheap to clone; dereferences to `str`.
#[derive(Debug, Clone)]
pub struct Text(Arc<Contents>);

#[derive(Debug)]
struct Contents {
    path: Utf8PathBuf,
    text: String,
    /// The offset of each line feed, once a diagnostic has needed one.
    line_ends: OnceLock<Vec<usize>>,
}

impl Text {
    /// Text that is already decoded. `path` names it in diagnostics.
    pub fn new(path: impl Into<Utf8PathBuf>, text: impl Into<String>) -> Self {
        Self(Arc::new(Contents {
            path: path.into(),
            text: text.into(),
            line_ends: OnceLock::new(),
        }))
    }

    /// Decodes UTF-8, or UTF-16 that has a byte-order mark.
    pub fn decode(path: impl Into<Utf8PathBuf>, bytes: &[u8]) -> Result<Self> {
        let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
        let text = Self::new(path, text);
        // A NUL is the sign of UTF-16 without its mark.
        let fault = match malformed {
            true => text.find(char::REPLACEMENT_CHARACTER),
            false => text.find('\0'),
        };
        let Some(offset) = fault else {
            return Ok(text);
        };
        let message = format!("the file is not {} text", encoding.name());
        Err(Diagnostic::error("text-encoding", message)
            .at(&text.span(offset..offset))
            .with_help("save it as UTF-8"))
    }

    /// Like [`decode`](Self::decode), but keeps the buffer of a plain UTF-8 file.
    pub(crate) fn from_vec(path: impl Into<Utf8PathBuf>, bytes: Vec<u8>) -> Result<Self> {
        match String::from_utf8(bytes) {
            Ok(text) if !text.starts_with('\u{feff}') && !text.contains('\0') => {
                Ok(Self::new(path, text))
            }
            Ok(text) => Self::decode(path, text.as_bytes()),
            Err(error) => Self::decode(path, error.as_bytes()),
        }
    }

    /// Reads and decodes `root/path`. Parts use [`Context::read_text`](crate::Context::read_text).
    pub fn read(root: &Utf8Path, path: &Utf8Path) -> Result<Self> {
        let file = root.join(path);
        let bytes = std::fs::read(&file).map_err(|error| Diagnostic::io("read", &file, &error))?;
        Self::decode(path, &bytes)
    }

    /// The file's path.
    pub fn path(&self) -> &Utf8Path {
        &self.0.path
    }

    /// The place that covers these bytes of the text.
    pub fn span(&self, range: Range<usize>) -> Span {
        Span { text: self.clone(), range }
    }

    /// The place of `part`, which is a slice of this text.
    pub fn span_of(&self, part: &str) -> Span {
        let start = part.as_ptr().addr() - self.as_ptr().addr();
        self.span(start..start + part.len())
    }

    /// The place before a character, by its line and column from 1, as parsers report them.
    pub fn span_at(&self, line: usize, column: usize) -> Span {
        let lines = self.split_inclusive('\n').take(line.saturating_sub(1));
        let start: usize = lines.map(str::len).sum();
        let before = self[start..].chars().take(column.saturating_sub(1));
        let offset = start + before.map(char::len_utf8).sum::<usize>();
        self.span(offset..offset)
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0.text
    }
}

/// A place in a [`Text`]. Lines are counted only when a diagnostic needs them.
#[derive(Clone)]
pub struct Span {
    text: Text,
    range: Range<usize>,
}

impl Span {
    /// The file's path.
    pub fn file(&self) -> &Utf8Path {
        self.text.path()
    }

    /// The line, the column and the text around them.
    pub fn location(&self) -> Location {
        let text = &*self.text;
        let start = text.floor_char_boundary(self.range.start);
        let find_ends = || text.match_indices('\n').map(|(end, _)| end).collect();
        let ends = self.text.0.line_ends.get_or_init(find_ends);
        let ends_before = &ends[..ends.partition_point(|&end| end < start)];
        let line_start = ends_before.last().map_or(0, |end| end + 1);
        let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |end| start + end);
        let first = text.ceil_char_boundary(line_start.max(start.saturating_sub(EXCERPT_REACH)));
        let last = text.floor_char_boundary(line_end.min(start + EXCERPT_REACH));
        let end = text.floor_char_boundary(self.range.end.clamp(start, last));
        Location {
            line: ends_before.len() + 1,
            column: text[line_start..start].chars().count() + 1,
            excerpt: text[first..last].to_owned(),
            highlight: start - first..end - first,
        }
    }
}

impl std::fmt::Debug for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{:?}", self.file(), self.range)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_and_utf16_decode_alike() {
        let utf16: Vec<u8> = "\u{feff}é\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["é\n".as_bytes(), "\u{feff}é\n".as_bytes(), &utf16] {
            assert_eq!(&*Text::decode("a", bytes).unwrap(), "é\n");
        }
    }

    #[test]
    fn other_encodings_are_refused_at_the_first_bad_byte() {
        let error = Text::decode("a", b"one\r\ncaf\xe9").unwrap_err();
        let at = error.location().unwrap();
        assert_eq!((error.code(), at.line, at.column), ("text-encoding", 2, 4));
        assert!(Text::decode("a", b"a\0b\0").is_err());
    }

    #[test]
    fn long_lines_are_shortened_around_the_place() {
        let text = Text::new("a", "é".repeat(500) + "bad" + &"é".repeat(500));
        let at = text.span(1000..1003).location();
        assert_eq!((at.column, &at.excerpt[at.highlight]), (501, "bad"));
        assert!(at.excerpt.len() <= 2 * EXCERPT_REACH);
    }
}
