//! Steps through elements and their text.
//!
//! Most of a data file is bare tags that the parser can name beforehand, around plain text. Those
//! are matched in place, and `quick_xml` reads everything else.

use std::borrow::Cow;
use std::io::BufRead;
use std::ops::Range;

use quick_xml::events::Event;
use quick_xml::events::attributes::Attributes;
use quick_xml::{Reader, XmlVersion};

use crate::shape::Format;
use crate::{XmlError, XmlErrorKind};

/// A start tag.
#[derive(Debug, Clone)]
pub(super) struct Element<'a> {
    /// The element's name.
    pub name: &'a str,
    /// Where the tag is.
    pub span: Range<usize>,
    attributes: &'a str,
}

impl<'a> Element<'a> {
    /// Each attribute's name and value.
    pub(super) fn attributes(
        &self,
    ) -> impl Iterator<Item = Result<(&'a str, Cow<'a, str>), XmlError>> + use<'a, '_> {
        let mut attributes = Attributes::new(self.attributes, 0);
        // Looking for repeats takes time in the square of their number.
        attributes.with_checks(false);
        attributes.map(|attribute| {
            let attribute = attribute.map_err(|error| malformed(self.span.clone(), error))?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            Ok((attribute.key.0, value.map_err(|error| malformed(self.span.clone(), error))?))
        })
    }

    pub(super) fn has_attributes(&self) -> bool {
        !self.attributes.is_empty()
    }

    pub(super) fn required(&self, name: &'static str) -> Result<Cow<'a, str>, XmlError> {
        let found = self.attributes().find(|it| it.as_ref().map_or(true, |(key, _)| *key == name));
        Ok(found.ok_or_else(|| self.error(XmlErrorKind::MissingAttribute(name)))??.1)
    }

    /// A fault at this tag.
    pub fn error(&self, kind: XmlErrorKind) -> XmlError {
        XmlError::new(self.span.clone(), kind)
    }
}

/// Character data, with references resolved, comments left out and line ends made `\n`.
pub(super) struct Text<'a> {
    pub text: Cow<'a, str>,
    pub span: Range<usize>,
}

/// The tag that ends a run of text.
#[derive(Clone)]
enum Tag<'a> {
    Start(Element<'a>),
    /// With its name, unless it is the end of an empty element.
    End(Range<usize>, Option<&'a str>),
    EndOfFile,
}

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    pub source: &'a str,
    reader: Reader<&'a [u8]>,
    /// The bytes of `source` before what the reader was given.
    skipped: usize,
    /// Where reading goes on. The reader catches up when it is needed.
    position: usize,
    /// The tag before `position`, if it has been read but not yet entered or left.
    next: Option<Tag<'a>>,
    /// Whether the last tag was an empty element's, whose end is still to come.
    is_in_empty: bool,
}

fn malformed(span: Range<usize>, problem: impl ToString) -> XmlError {
    XmlError::new(span, XmlErrorKind::Malformed(problem.to_string()))
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str) -> Self {
        Self::starting_at(source, source.len() - source.trim_start_matches('\u{FEFF}').len())
    }

    pub fn starting_at(source: &'a str, position: usize) -> Self {
        let mut reader = Reader::from_str(&source[position..]);
        // It does not see every tag, so `leave` matches them up.
        reader.config_mut().check_end_names = false;
        reader.config_mut().allow_unmatched_ends = true;
        Self { source, reader, skipped: position, position, next: None, is_in_empty: false }
    }

    /// How far the text has been read.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Where what has not been entered or left begins.
    pub fn unread(&self) -> usize {
        self.next.as_ref().map_or(self.position, |tag| self.span_of(tag).start)
    }

    /// Goes from just after one element to just after a later one.
    pub fn go_to(&mut self, position: usize) {
        self.position = position;
    }

    /// Whether the search for a child has run into the end of the text.
    pub fn is_at_end(&self) -> bool {
        matches!(self.next, Some(Tag::EndOfFile))
    }

    /// What is left to read, if it may be matched in place. The reader must have started, since it
    /// would take a character at the start for a byte-order mark.
    #[inline]
    fn plain(&self) -> Option<&'a [u8]> {
        let is_plain = self.next.is_none() && !self.is_in_empty && self.position > self.skipped;
        self.source.as_bytes().get(self.position..).filter(|_| is_plain)
    }

    /// The same, after any white space.
    #[inline]
    fn plain_tag(&self) -> Option<&'a [u8]> {
        self.plain().map(<[u8]>::trim_ascii_start)
    }

    /// Reads up to the next tag.
    #[inline]
    pub fn text(&mut self) -> Result<Text<'a>, XmlError> {
        if let Some(rest) = self.plain()
            && let Some(len) = rest.iter().position(|it| matches!(it, b'<' | b'&' | b'\r'))
            && rest[len..].starts_with(b"</")
        {
            let span = self.position..self.position + len;
            self.position = span.end;
            let text = self.source[span.clone()].into();
            return Ok(Text { text, span });
        }
        self.any_text()
    }

    /// Reads up to the next tag, and leaves that in `next`.
    fn any_text(&mut self) -> Result<Text<'a>, XmlError> {
        if self.next.is_none() && std::mem::take(&mut self.is_in_empty) {
            self.next = Some(Tag::End(self.position..self.position, None));
        }
        if let Some(tag) = &self.next {
            let start = self.span_of(tag).start;
            return Ok(Text { text: "".into(), span: start..start });
        }
        let behind = self.position - self.skipped - self.reader.buffer_position() as usize;
        self.reader.stream().consume(behind);
        let (first, mut text) = (self.position, Cow::Borrowed(""));
        loop {
            let start = self.position;
            let event = self.reader.read_event().map_err(|error| {
                let start = self
                    .source
                    .floor_char_boundary(self.skipped + self.reader.error_position() as usize);
                malformed(start..self.source.ceil_char_boundary(start + 1), error)
            })?;
            self.position = self.skipped + self.reader.buffer_position() as usize;
            let span = start..self.position;
            let piece = match event {
                Event::Text(piece) => piece.xml10_content(),
                Event::CData(piece) => piece.xml10_content(),
                Event::GeneralRef(name) => entity(&name)
                    .ok_or_else(|| malformed(span, format_args!("`&{};` is not known", &*name)))?,
                Event::Comment(_) | Event::Decl(_) | Event::PI(_) => continue,
                Event::DocType(_) => return Err(XmlError::new(span, XmlErrorKind::Doctype)),
                tag => {
                    self.is_in_empty = matches!(tag, Event::Empty(_));
                    self.next = Some(match tag {
                        Event::Start(tag) | Event::Empty(tag) => {
                            let (name, attributes) =
                                self.source[start + 1..][..tag.len()].split_at(tag.name().0.len());
                            Tag::Start(Element { name, attributes, span })
                        }
                        Event::End(_) => {
                            let name = self.source[start + 2..span.end - 1].trim_ascii_end();
                            Tag::End(span, Some(name))
                        }
                        _ => Tag::EndOfFile,
                    });
                    return Ok(Text { text, span: first..start });
                }
            };
            if text.is_empty() {
                text = piece;
            } else {
                text.to_mut().push_str(&piece);
            }
        }
    }

    fn span_of(&self, tag: &Tag<'_>) -> Range<usize> {
        match tag {
            Tag::Start(element) => element.span.clone(),
            Tag::End(span, _) => span.clone(),
            Tag::EndOfFile => self.source.len()..self.source.len(),
        }
    }

    /// The fault of the next tag not being what is `expected`.
    #[cold]
    pub fn unexpected(&self, expected: impl ToString) -> XmlError {
        let mut cursor = self.clone();
        if let Err(error) = cursor.skip_space() {
            return error;
        }
        let tag = cursor.next.as_ref().unwrap_or(&Tag::EndOfFile);
        let found = match tag {
            Tag::Start(element) => format!("<{}>", element.name),
            Tag::End(..) => "the end of the element".into(),
            Tag::EndOfFile => "the end of the file".into(),
        };
        XmlError::unexpected(self.span_of(tag), expected, found)
    }

    /// Whether the text just read ends at a child element.
    pub fn is_at_child(&self) -> bool {
        matches!(self.next, Some(Tag::Start(_)))
    }

    /// Whether another child follows, whose name starts with `start`.
    #[inline]
    pub fn is_before(&mut self, start: &str) -> Result<bool, XmlError> {
        match self.plain_tag() {
            Some([b'<', b'/', ..]) => return Ok(false),
            Some([b'<', tag @ ..])
                if tag.first().is_some_and(u8::is_ascii_alphabetic)
                    && !tag.starts_with(start.as_bytes()) =>
            {
                return Ok(false);
            }
            _ => self.skip_space()?,
        }
        Ok(matches!(&self.next, Some(Tag::Start(element)) if element.name.starts_with(start)))
    }

    /// Goes to the next tag, over white space only.
    fn skip_space(&mut self) -> Result<(), XmlError> {
        if self.next.is_some() {
            return Ok(());
        }
        let text = self.any_text()?;
        self.check_blank(&text)
    }

    pub fn check_blank(&self, text: &Text<'_>) -> Result<(), XmlError> {
        match text.text.split_ascii_whitespace().next() {
            None => Ok(()),
            Some(word) => Err(XmlError::unexpected(self.locate(text, word), "an element", "text")),
        }
    }

    /// Enters the next child if it has this name.
    #[inline]
    pub fn optional_child(&mut self, name: &str) -> Result<Option<Element<'a>>, XmlError> {
        match self.plain_tag() {
            Some([b'<', b'/', ..]) => return Ok(None),
            Some(rest @ [b'<', tag @ ..]) if is_bare(tag, name) => {
                let start = self.source.len() - rest.len();
                self.position = start + name.len() + 2;
                return Ok(Some(Element {
                    name: &self.source[start + 1..self.position - 1],
                    span: start..self.position,
                    attributes: "",
                }));
            }
            _ => {}
        }
        self.any_child(name)
    }

    fn any_child(&mut self, name: &str) -> Result<Option<Element<'a>>, XmlError> {
        self.skip_space()?;
        match self.next.take() {
            Some(Tag::Start(element)) if element.name == name => Ok(Some(element)),
            other => {
                self.next = other;
                Ok(None)
            }
        }
    }

    /// Enters the next child, which must have this name.
    #[inline]
    pub fn child(&mut self, name: &str) -> Result<Element<'a>, XmlError> {
        self.optional_child(name)?.ok_or_else(|| self.unexpected(format_args!("<{name}>")))
    }

    /// Enters the next child, which must have this name, unless the parent has no more.
    #[inline]
    pub fn item(&mut self, name: &str) -> Result<Option<Element<'a>>, XmlError> {
        match self.optional_child(name)? {
            None if self.is_at_child() => Err(self.unexpected(format_args!("<{name}>"))),
            found => Ok(found),
        }
    }

    /// Enters the next of a collection's children, if there is one.
    #[inline]
    pub fn item_in(&mut self, format: Format<'_>) -> Result<Option<Element<'a>>, XmlError> {
        match format.is_flat {
            true => self.optional_child(format.item()),
            false => self.item(format.item()),
        }
    }

    /// Leaves an element that has no more children.
    #[inline]
    pub fn leave(&mut self, element: &Element<'_>) -> Result<(), XmlError> {
        match self.plain_tag() {
            Some([b'<', b'/', tag @ ..]) if is_bare(tag, element.name) => {
                self.position = self.source.len() - tag.len() + element.name.len() + 1;
                Ok(())
            }
            _ => self.leave_any(element),
        }
    }

    fn leave_any(&mut self, element: &Element<'_>) -> Result<(), XmlError> {
        self.skip_space()?;
        match self.next.take_if(|tag| matches!(tag, Tag::End(..))) {
            Some(Tag::End(span, Some(name))) if name != element.name => {
                let problem = format_args!("expected `</{}>` but found `</{name}>`", element.name);
                Err(malformed(span, problem))
            }
            Some(_) => Ok(()),
            None => Err(self.unexpected(format_args!("</{}>", element.name))),
        }
    }

    /// Leaves the present element, whatever is left in it.
    pub fn skip_element(&mut self) -> Result<(), XmlError> {
        let mut depth = 1_usize;
        while depth > 0 {
            self.any_text()?;
            match self.next.take() {
                Some(Tag::Start(_)) => depth += 1,
                Some(Tag::End(..)) => depth -= 1,
                _ => return Err(self.unexpected("a closing tag")),
            }
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result<(), XmlError> {
        self.skip_space()?;
        match self.is_at_end() {
            true => Ok(()),
            false => Err(self.unexpected("the end of the file")),
        }
    }

    /// Where a part of `text` is in the source.
    #[cold]
    pub fn locate(&self, text: &Text<'_>, part: &str) -> Range<usize> {
        let raw = &self.source[text.span.clone()];
        let within = (part.as_ptr() as usize)
            .checked_sub(raw.as_ptr() as usize)
            .filter(|it| it + part.len() <= raw.len());
        // Text that was pieced together is no longer in the source.
        match within.or_else(|| raw.find(part)) {
            Some(start) => text.span.start + start..text.span.start + start + part.len(),
            None => text.span.clone(),
        }
    }
}

/// Whether `tag` starts with this name and a `>`.
#[inline]
fn is_bare(tag: &[u8], name: &str) -> bool {
    tag.get(name.len()) == Some(&b'>') && tag.iter().zip(name.as_bytes()).all(|(a, b)| a == b)
}

/// What `&name;` stands for. XML forbids most control characters, but .NET's strings hold them.
fn entity(name: &str) -> Option<Cow<'static, str>> {
    let number = match name.strip_prefix('#') {
        None => return quick_xml::escape::resolve_xml_entity(name).map(Cow::Borrowed),
        Some(digits) => digits
            .strip_prefix('x')
            .map_or_else(|| digits.parse(), |hex| u32::from_str_radix(hex, 16)),
    };
    Some(char::from_u32(number.ok()?)?.to_string().into())
}
