//! Splits text into tokens.

use crate::diagnostic::{Code, Fault, Result, Span};
use crate::limits;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// With its quotes.
    String,
    /// An operator, or any other character: those are errors only if they reach the parser.
    Symbol,
    /// `#pragma pack_matrix`, whose text is the packing.
    Packing,
    End,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub span: Span,
    pub kind: Kind,
    pub starts_line: bool,
    pub follows_space: bool,
    /// It named a macro inside that macro's own expansion, so it is never expanded.
    pub inert: bool,
}

pub fn lex(text: &str, file: u32) -> Result<Vec<Token<'_>>> {
    let bytes = text.as_bytes();
    let mut tokens = Vec::with_capacity(text.len() / 6);
    let (mut at, mut starts_line, mut follows_space) = (0, true, false);
    let span = |start: usize, end: usize| Span { file, start: start as u32, end: end as u32 };
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    while at < bytes.len() {
        let rest = &bytes[at..];
        let (kind, len) = match rest {
            [b'\n' | b'\r', ..] => {
                starts_line = true;
                (None, 1)
            }
            [b' ' | b'\t' | 0x0B | 0x0C | 0x1A | 0, ..] => (None, 1),
            // A byte-order mark, and a no-break space.
            [0xEF, 0xBB, 0xBF, ..] | [b'\\', b'\r', b'\n', ..] => (None, 3),
            [0xC2, 0xA0, ..] | [b'\\', b'\n', ..] => (None, 2),
            [b'/', b'/', ..] => (None, line_comment_len(rest)),
            [b'/', b'*', ..] => match text[at + 2..].find("*/") {
                Some(len) => (None, len + 4),
                None => {
                    return Err(span(at, at + 2)
                        .fault(Code::Syntax, "this comment never ends")
                        .help("close it with `*/`"));
                }
            },
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Some(Kind::Number), number_len(rest)),
            [first, ..] if is_word(first) => {
                (Some(Kind::Word), rest.iter().take_while(|it| is_word(it)).count())
            }
            [b'"', ..] => {
                string_len(rest).map_or((Some(Kind::Symbol), 1), |len| (Some(Kind::String), len))
            }
            [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'.', b'.', b'.', ..] => {
                (Some(Kind::Symbol), 3)
            }
            [
                b'+' | b'-' | b'*' | b'/' | b'%' | b'<' | b'>' | b'=' | b'!' | b'&' | b'|' | b'^',
                b'=',
                ..,
            ] => (Some(Kind::Symbol), 2),
            [first @ (b'+' | b'-' | b'<' | b'>' | b'&' | b'|' | b'#'), second, ..]
                if first == second =>
            {
                (Some(Kind::Symbol), 2)
            }
            _ => (Some(Kind::Symbol), text.ceil_char_boundary(at + 1) - at),
        };
        if let Some(kind) = kind {
            tokens.push(Token {
                text: &text[at..at + len],
                span: span(at, at + len),
                kind,
                starts_line,
                follows_space,
                inert: false,
            });
            starts_line = false;
            // The preprocessor counts too, but only once the whole file is in memory as tokens.
            if tokens.len() > limits::TOKENS {
                return Err(too_many_tokens(span(at, at + len)));
            }
        }
        follows_space = kind.is_none();
        at += len;
    }
    Ok(tokens)
}

pub fn too_many_tokens(span: Span) -> Fault {
    let message = format!("the effect grows to more than {} tokens", limits::TOKENS);
    span.fault(Code::TooComplex, message)
}

fn line_comment_len(rest: &[u8]) -> usize {
    rest.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(rest.len())
}

fn string_len(rest: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += match rest.get(at)? {
            b'"' => return Some(at + 1),
            b'\n' => return None,
            b'\\' => 2,
            _ => 1,
        };
    }
}

/// Stops before a swizzle, as in `1.xxx` and `0.5.xx`.
fn number_len(rest: &[u8]) -> usize {
    let run = |from: usize, test: fn(&u8) -> bool| {
        from + rest[from..].iter().take_while(|it| test(it)).count()
    };
    let mut at = run(0, u8::is_ascii_digit);
    if rest.get(at) == Some(&b'.') && !matches!(rest.get(at + 1), Some(b'x' | b'r')) {
        at = run(at + 1, u8::is_ascii_digit);
    }
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = rest[at..] {
        at += 2;
    }
    run(at, |it| it.is_ascii_alphanumeric() || *it == b'_')
}

/// The value of an integer literal.
pub fn integer(text: &str) -> Option<i64> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let parsed = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => i64::from_str_radix(&digits[2..], 16),
        [b'0', _, ..] => i64::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    parsed.ok()
}
