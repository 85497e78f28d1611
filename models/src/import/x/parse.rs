//! An X file as a tree of objects. Templates are skipped: the standard ones are known by name.

use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress};

use super::tokens::{Token, Tokens};

const HEADER_LEN: usize = 16;
/// How deep objects may nest. Skeletons reach a few dozen.
const MAX_DEPTH: usize = 256;
/// The most that a compressed file may expand to.
const MAX_EXPANDED_LEN: usize = 1 << 30;

/// What is wrong with an X file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct XError {
    /// Where, in the file as it is once expanded.
    pub offset: usize,
    /// What.
    pub reason: String,
}

/// An object of an X file, or a reference to one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct XObject {
    /// The name of its template in lower case; empty for a reference.
    pub template: String,
    /// Its name, or that of the object referred to; empty if it has none.
    pub name: String,
    /// Where it starts.
    pub offset: usize,
    /// Its numbers, in order.
    pub numbers: Vec<f64>,
    /// Its strings, in order.
    pub strings: Vec<String>,
    /// The objects and references inside it.
    pub children: Vec<XObject>,
}

/// Parses a text, binary or compressed X file into its top-level objects.
pub fn parse_x(file: &[u8]) -> Result<Vec<XObject>, XError> {
    let error = |offset, reason: &str| XError { offset, reason: reason.into() };
    let Some(header) = file.get(..HEADER_LEN).filter(|it| it.starts_with(b"xof ")) else {
        return Err(error(0, "it does not start with `xof `"));
    };
    let float_len = if &header[12..] == b"0064" { 8 } else { 4 };
    let expanded;
    let bytes = if &header[9..12] == b"zip" {
        expanded = expand(file)?;
        &expanded
    } else {
        file
    };
    let mut tokens = match &header[8..12] {
        b"txt " | b"tzip" => Tokens::new(bytes, HEADER_LEN, None),
        b"bin " | b"bzip" => Tokens::new(bytes, HEADER_LEN, Some(float_len)),
        _ => return Err(error(8, "its format is none of txt, bin, tzip and bzip")),
    };
    let mut top = XObject::default();
    read_body(&mut tokens, &mut top, 0)?;
    Ok(top.children)
}

/// Expands MSZIP: blocks of deflate that each continue the last one's window.
fn expand(file: &[u8]) -> Result<Vec<u8>, XError> {
    let mut expanded = file[..HEADER_LEN].to_vec();
    // The whole size comes first.
    let mut at = HEADER_LEN + 4;
    let mut state = Box::<DecompressorOxide>::default();
    while at < file.len() {
        let error = |reason: &str| XError { offset: at, reason: reason.into() };
        let damaged = || error("a compressed block is damaged or cut short");
        let &[a, b, c, d, b'C', b'K', ref rest @ ..] = &file[at..] else {
            return Err(damaged());
        };
        let [len, stored] = [[a, b], [c, d]].map(|it| usize::from(u16::from_le_bytes(it)));
        let block = stored.checked_sub(2).and_then(|it| rest.get(..it)).ok_or_else(damaged)?;
        let start = expanded.len();
        if start + len > MAX_EXPANDED_LEN {
            return Err(error("it expands to more than 1 GiB"));
        }
        expanded.resize(start + len, 0);
        state.init();
        match decompress(
            &mut state,
            block,
            &mut expanded,
            start,
            TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF,
        ) {
            (TINFLStatus::Done, _, written) if written == len => at += 4 + stored,
            _ => return Err(damaged()),
        }
    }
    Ok(expanded)
}

fn read_body(tokens: &mut Tokens, object: &mut XObject, depth: usize) -> Result<(), XError> {
    if depth > MAX_DEPTH {
        return Err(tokens.error(format!("objects are nested more than {MAX_DEPTH} deep")));
    }
    loop {
        let token = tokens.next(&mut object.numbers)?;
        let offset = tokens.start;
        match token {
            Token::Numbers | Token::Other => {}
            Token::String(text) => object.strings.push(text),
            // Some exporters close one brace too many at the end.
            Token::Close if depth == 0 => {}
            Token::Close => return Ok(()),
            Token::End if depth == 0 => return Ok(()),
            Token::End => return Err(ends_inside(object.offset)),
            Token::Open => {
                let name = read_name(tokens, &Token::Close, offset)?;
                object.children.push(XObject { name, offset, ..XObject::default() });
            }
            Token::Name(template) => {
                let template = template.to_ascii_lowercase();
                let name = read_name(tokens, &Token::Open, offset)?;
                if template == "template" {
                    skip_template(tokens, offset)?;
                    continue;
                }
                let mut child = XObject { template, name, offset, ..XObject::default() };
                read_body(tokens, &mut child, depth + 1)?;
                object.children.push(child);
            }
        }
    }
}

fn ends_inside(offset: usize) -> XError {
    XError { offset, reason: "the file ends inside this object".into() }
}

fn skip_template(tokens: &mut Tokens, offset: usize) -> Result<(), XError> {
    loop {
        match tokens.next(&mut Vec::new())? {
            Token::Close => return Ok(()),
            Token::End => return Err(ends_inside(offset)),
            _ => {}
        }
    }
}

/// Reads a name, which may be absent, a number or several words, and then the brace `end`.
fn read_name(tokens: &mut Tokens, end: &Token, offset: usize) -> Result<String, XError> {
    const MAX_WORDS: usize = 4;
    let mut words = Vec::new();
    while words.len() <= MAX_WORDS {
        match tokens.next(&mut Vec::new())? {
            token if token == *end => return Ok(words.join(" ")),
            Token::Name(word) => words.push(word),
            Token::Numbers => words.extend(tokens.last_word()),
            Token::Other => {}
            _ => break,
        }
    }
    Err(XError { offset, reason: "this is no number, and starts no object or reference".into() })
}

/// The numbers of an object, read in order.
pub(super) struct Fields<'a> {
    object: &'a XObject,
    rest: &'a [f64],
}

impl XObject {
    pub(super) fn fields(&self) -> Fields<'_> {
        Fields { object: self, rest: &self.numbers }
    }

    pub(super) fn children_of(&self, template: &'static str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |it| it.template == template)
    }

    pub(super) fn error(&self, fault: impl std::fmt::Display) -> XError {
        XError { offset: self.offset, reason: format!("this {} {fault}", self.template) }
    }
}

impl<'a> Fields<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [f64], XError> {
        let taken = self.rest.split_off(..count);
        taken.ok_or_else(|| self.object.error("has fewer numbers than it counts"))
    }

    pub fn floats(&mut self, count: usize) -> Result<Vec<f32>, XError> {
        let floats: Vec<_> = self.take(count)?.iter().map(|&it| it as f32).collect();
        match floats.iter().all(|it| it.is_finite()) {
            true => Ok(floats),
            false => Err(self.object.error("has NaN or infinity")),
        }
    }

    /// A whole number below `limit`.
    pub fn index(&mut self, limit: usize) -> Result<usize, XError> {
        match self.take(1)?[0] {
            number
                if number >= 0.0 && number < limit as f64 && number == (number as usize) as f64 =>
            {
                Ok(number as usize)
            }
            number => Err(self
                .object
                .error(format!("has {number} where a whole number below {limit} belongs"))),
        }
    }

    /// A count of things that follow, which take at least `width` numbers each.
    pub fn count(&mut self, width: usize) -> Result<usize, XError> {
        let count = self.index(u32::MAX as usize)?;
        match count.saturating_mul(width) <= self.rest.len() {
            true => Ok(count),
            false => Err(self.object.error("has fewer numbers than it counts")),
        }
    }

    /// A count, and then that many groups of `width` floats.
    pub fn list(&mut self, width: usize) -> Result<Vec<f32>, XError> {
        let count = self.count(width)?;
        self.floats(count * width)
    }

    /// Refuses numbers that are left, as they are after decimal commas.
    pub fn end(&self) -> Result<(), XError> {
        match self.rest {
            [] => Ok(()),
            _ => Err(self.object.error("has more numbers than it counts")),
        }
    }
}
