//! The syntax of `.xap` files: `Key = value;` lines, and named sections in braces.

use std::cell::Cell;
use std::ops::RangeInclusive;

use cna_formats::xact::Coded;
use cna_pipeline::{Diagnostic, Result, Span, Text};

use crate::project::invalid;

/// Real projects reach eight.
const MAX_DEPTH: usize = 32;

/// A section, or a key with its value. It remembers whether it was looked at.
pub struct Node<'a> {
    text: &'a Text,
    pub name: &'a str,
    /// `None` for a section.
    value: Option<&'a str>,
    children: Vec<Node<'a>>,
    is_used: Cell<bool>,
}

pub fn parse(text: &Text) -> Result<Node<'_>> {
    let node =
        |name, value| Node { text, name, value, children: Vec::new(), is_used: Cell::new(false) };
    let error = |part: &str, message: &str| {
        Diagnostic::error("xap-syntax", message).at(&text.span_of(part))
    };
    let (mut open, mut section) = (Vec::new(), node(&text[..0], None));
    let mut lines = text
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("//"));
    while let Some(line) = lines.next() {
        if let Some((name, value)) = line.split_once('=') {
            let name = name.trim_end();
            // The editor writes a note's line breaks as they are.
            let is_note = name.eq_ignore_ascii_case("Comment");
            let value = match value.strip_suffix(';') {
                Some(value) => value.trim(),
                None if is_note && lines.any(|line| line.ends_with(';')) => value,
                None => {
                    return Err(error(
                        &line[line.len()..],
                        "a `;` is missing at the end of the line",
                    ));
                }
            };
            section.children.push(node(name, Some(value)));
        } else if line == "}" {
            let outer = open.pop().ok_or_else(|| error(line, "this `}` closes nothing"))?;
            let inner = std::mem::replace(&mut section, outer);
            section.children.push(inner);
        } else {
            let name = line
                .strip_suffix('{')
                .map(str::trim_end)
                .or_else(|| (lines.next()? == "{").then_some(line));
            let name = name.ok_or_else(|| {
                error(line, "this is neither `Key = value;` nor a section's name before `{`")
            })?;
            if open.len() == MAX_DEPTH {
                return Err(error(
                    line,
                    &format!("sections are nested more than {MAX_DEPTH} deep"),
                ));
            }
            open.push(std::mem::replace(&mut section, node(name, None)));
        }
    }
    match open.is_empty() {
        true => Ok(section),
        false => Err(error(section.name, "the file ends before this section's `}`")
            .with_help("restore the rest of the file")),
    }
}

impl<'a> Node<'a> {
    pub fn span(&self) -> Span {
        self.text.span_of(self.value.unwrap_or(self.name))
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        invalid(message).at(&self.span())
    }

    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// The children that `wanted` picks, in the file's order.
    pub fn picked(&self, wanted: impl Fn(&Self) -> bool) -> impl Iterator<Item = &Self> {
        self.children
            .iter()
            .filter(move |child| wanted(child))
            .inspect(|child| child.is_used.set(true))
    }

    pub fn sections(&self, name: &'static str) -> impl Iterator<Item = &Self> {
        self.picked(move |child| child.value.is_none() && child.is(name))
    }

    pub fn section(&self, name: &'static str) -> Option<&Self> {
        self.sections(name).next()
    }

    pub fn required(&self, name: &'static str) -> Result<&Self> {
        self.section(name).ok_or_else(|| self.error(format!("this section has no `{name}`")))
    }

    pub fn key(&self, name: &str) -> Option<&Self> {
        self.picked(|child| child.value.is_some() && child.is(name)).next()
    }

    pub fn value(&self) -> &'a str {
        self.value.unwrap_or_default()
    }

    /// A key that is there and is not empty.
    pub fn word(&self, name: &str) -> Result<&Self> {
        let key = self.key(name).filter(|key| !key.value().is_empty());
        key.ok_or_else(|| self.error(format!("this section has no `{name}`")))
    }

    pub fn number_or(&self, name: &str, default: f64) -> Result<f64> {
        let Some(key) = self.key(name) else { return Ok(default) };
        let number = key.value().parse().ok().filter(|number| (*number as f32).is_finite());
        number.ok_or_else(|| key.error(format!("`{name}` should be a number")))
    }

    /// Zero if it is absent, as all the numbers below are.
    pub fn float(&self, name: &str) -> Result<f32> {
        self.number_or(name, 0.0).map(|number| number as f32)
    }

    pub fn clamped(&self, name: &str, range: RangeInclusive<f64>) -> Result<f64> {
        Ok(self.number_or(name, 0.0)?.clamp(*range.start(), *range.end()))
    }

    pub fn whole<T: TryFrom<i64>>(&self, name: &str) -> Result<T> {
        self.whole_or(name, 0)
    }

    pub fn whole_or<T: TryFrom<i64>>(&self, name: &str, default: i32) -> Result<T> {
        let number = self.number_or(name, default.into())?;
        T::try_from(number.round() as i64).map_err(|_| {
            self.key(name).unwrap_or(self).error(format!("`{name}` cannot be {number}"))
        })
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.float(name)? != 0.0)
    }

    pub fn coded<T: Coded + Default>(&self, name: &str) -> Result<T> {
        let Some(key) = self.key(name) else { return Ok(T::default()) };
        T::from_code(self.whole(name)?)
            .ok_or_else(|| key.error(format!("`{name}` is from 0 to {}", T::ALL.len() - 1)))
    }

    /// What nothing has looked at, in the sections that something has.
    pub fn unused<'s>(&'s self, found: &mut Vec<(&'s Self, bool)>) {
        for child in &self.children {
            match child.is_used.get() {
                true => child.unused(found),
                false => found.push((child, child.value.is_none())),
            }
        }
    }
}
