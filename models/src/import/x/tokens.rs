//! The tokens of text and binary X files. Commas and semicolons are skipped, because exporters
//! place them as they please and the counts in the data say all that they do.

use super::XError;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Token {
    Name(String),
    String(String),
    /// Numbers, which have been added to the caller's list.
    Numbers,
    Open,
    Close,
    /// A GUID, or a part of a template's declaration.
    Other,
    End,
}

pub(super) struct Tokens<'a> {
    bytes: &'a [u8],
    /// Where the next token starts.
    at: usize,
    /// Where the last token started.
    pub start: usize,
    /// The size of a float in a binary file; none in text.
    float_len: Option<usize>,
}

impl<'a> Tokens<'a> {
    pub fn new(bytes: &'a [u8], at: usize, float_len: Option<usize>) -> Self {
        Self { bytes, at, start: at, float_len }
    }

    pub fn next(&mut self, numbers: &mut Vec<f64>) -> Result<Token, XError> {
        match self.float_len {
            Some(float_len) => self.binary(float_len, numbers),
            None => self.text(numbers),
        }
    }

    pub fn error(&self, reason: impl Into<String>) -> XError {
        XError { offset: self.start, reason: reason.into() }
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.bytes[self.at..];
        let len = rest.iter().position(|&it| !wanted(it)).unwrap_or(rest.len());
        self.at += len;
        &rest[..len]
    }

    fn take(&mut self, len: usize) -> Result<&'a [u8], XError> {
        let taken =
            self.bytes[self.at..].get(..len).ok_or_else(|| self.error("the file is cut short"))?;
        self.at += len;
        Ok(taken)
    }

    fn text(&mut self, numbers: &mut Vec<f64>) -> Result<Token, XError> {
        loop {
            self.take_while(|it| it <= b' ' || it == b',' || it == b';');
            self.start = self.at;
            let (token, end) = match self.bytes[self.at..] {
                [] => return Ok(Token::End),
                [b'#', ..] | [b'/', b'/', ..] => {
                    self.take_while(|it| it != b'\n' && it != b'\r');
                    continue;
                }
                [b'{', ..] => (Token::Open, None),
                [b'}', ..] => (Token::Close, None),
                [b'<', ..] => (Token::Other, Some(b'>')),
                [b'"', ..] => (Token::String(String::new()), Some(b'"')),
                _ => return Ok(self.word(numbers)),
            };
            self.at += 1;
            let Some(end) = end else { return Ok(token) };
            let inside = self.take_while(|it| it != end);
            self.take(1)?;
            return Ok(match token {
                Token::String(_) => Token::String(string(inside).replace("\\\\", "\\")),
                other => other,
            });
        }
    }

    fn word(&mut self, numbers: &mut Vec<f64>) -> Token {
        let word = self
            .take_while(|it| it > b' ' && !matches!(it, b',' | b';' | b'{' | b'}' | b'<' | b'"'));
        // Visual C++ prints NaN as `1.#QNAN0` or `-1.#IND00`.
        let number = match word {
            [b'-', b'1', b'.', b'#', ..] | [b'1', b'.', b'#', ..] => Some(0.0),
            [b'-' | b'+' | b'.' | b'0'..=b'9', ..] => {
                str::from_utf8(word).ok().and_then(|it| it.parse().ok())
            }
            _ => None,
        };
        numbers.extend(number);
        number.map_or_else(|| Token::Name(string(word)), |_| Token::Numbers)
    }

    /// The text of the last token, if the file is text.
    pub fn last_word(&self) -> Option<String> {
        self.float_len.is_none().then(|| string(&self.bytes[self.start..self.at]))
    }

    fn counted(&mut self, size: usize) -> Result<&'a [u8], XError> {
        let count = self.take(4)?.as_chunks().0[0];
        self.take((u32::from_le_bytes(count) as usize).saturating_mul(size))
    }

    fn binary(&mut self, float_len: usize, numbers: &mut Vec<f64>) -> Result<Token, XError> {
        let integers = |bytes: &'a [u8]| {
            bytes.as_chunks().0.iter().map(|it| f64::from(u32::from_le_bytes(*it)))
        };
        loop {
            self.start = self.at;
            if self.bytes.len() - self.at < 2 {
                return Ok(Token::End);
            }
            match u16::from_le_bytes(self.take(2)?.as_chunks().0[0]) {
                1 => return Ok(Token::Name(string(self.counted(1)?))),
                2 => return Ok(Token::String(string(self.counted(1)?))),
                3 => numbers.extend(integers(self.take(4)?)),
                5 => return self.take(16).map(|_| Token::Other),
                6 => numbers.extend(integers(self.counted(4)?)),
                7 if float_len == 8 => numbers.extend(
                    self.counted(8)?.as_chunks().0.iter().map(|it| f64::from_le_bytes(*it)),
                ),
                7 => numbers.extend(
                    self.counted(4)?
                        .as_chunks()
                        .0
                        .iter()
                        .map(|it| f64::from(f32::from_le_bytes(*it))),
                ),
                10 => return Ok(Token::Open),
                11 => return Ok(Token::Close),
                0 | 19 | 20 => continue,
                31 => return Ok(Token::Name("template".into())),
                12..=18 | 40..=53 => return Ok(Token::Other),
                other => return Err(self.error(format!("{other} is no token"))),
            }
            return Ok(Token::Numbers);
        }
    }
}

fn string(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\0').into()
}
