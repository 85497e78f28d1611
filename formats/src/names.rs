//! Paths as content spells them: with either slash, and in any letter case.

use unicode_normalization::UnicodeNormalization;

/// A path with its `.` and `..` worked out, without asking the disk.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Route<'a> {
    /// How many folders it first climbs above its start.
    pub climbs: usize,
    /// The names that it then goes down through.
    pub parts: Vec<&'a str>,
}

impl<'a> Route<'a> {
    /// Reads a path. A leading slash makes no difference.
    pub fn new(path: &'a str) -> Self {
        Self::default().join(path)
    }

    /// Follows another path from the end of this one.
    #[must_use]
    pub fn join(mut self, path: &'a str) -> Self {
        for part in path.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." => self.climbs += usize::from(self.parts.pop().is_none()),
                _ => self.parts.push(part),
            }
        }
        self
    }
}

/// Removes letter case, one character at a time so that a letter's place in a word cannot matter,
/// and the difference between `é` as one character and as two, which is how macOS may store it.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect()
}
