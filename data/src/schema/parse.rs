//! Reads a schema's text.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::str::FromStr;

use cna_formats::{EnumType, Type, TypeName};

use super::definition::{Attributes, Definition, Form, Initial, Key, Member};
use super::{Schema, SchemaError, VERSION, spelling};
use crate::names::MAX_NAME_PARTS;

type Result<T> = std::result::Result<T, SchemaError>;

/// A word, or a string in quotes.
struct Name<'a> {
    text: Cow<'a, str>,
    is_quoted: bool,
    span: Range<usize>,
}

impl Name<'_> {
    fn error(&self, message: impl Into<String>) -> SchemaError {
        SchemaError { span: self.span.clone(), message: message.into() }
    }

    fn is(&self, keyword: &str) -> bool {
        !self.is_quoted && self.text == keyword
    }
}

struct Parser<'a> {
    text: &'a str,
    /// Starts at a token.
    rest: &'a str,
    /// Where the last token ended.
    end: usize,
    assembly: Option<String>,
}

impl FromStr for Schema {
    type Err = SchemaError;

    fn from_str(text: &str) -> Result<Self> {
        let mut parser =
            Parser { text, rest: text.trim_start_matches('\u{FEFF}'), end: 0, assembly: None };
        parser.advance(0);
        parser.schema()
    }
}

impl<'a> Parser<'a> {
    fn position(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    /// Steps over a token, and the spaces and comments after it.
    fn advance(&mut self, len: usize) {
        self.end = self.position() + len;
        self.rest = self.rest[len..].trim_start();
        while self.rest.starts_with("//") {
            let line = self.rest.find(['\r', '\n']).unwrap_or(self.rest.len());
            self.rest = self.rest[line..].trim_start();
        }
    }

    fn word_len(&self) -> usize {
        let end = self.rest.find(|it| !spelling::is_word_character(it));
        end.unwrap_or(self.rest.len())
    }

    fn unexpected(&self, expected: &str) -> SchemaError {
        let len = self.rest.ceil_char_boundary(self.word_len().clamp(1, 60));
        let message = match &self.rest[..len] {
            "" => format!("expected {expected} but found the end of the file"),
            found => format!("expected {expected} but found `{found}`"),
        };
        let span = self.position()..self.position() + len;
        SchemaError { span, message }
    }

    fn eat(&mut self, mark: char) -> bool {
        let is_there = self.rest.starts_with(mark);
        if is_there {
            self.advance(1);
        }
        is_there
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        let is_there = self.rest[..self.word_len()] == *keyword;
        if is_there {
            self.advance(keyword.len());
        }
        is_there
    }

    fn expect(&mut self, mark: char) -> Result<()> {
        let end = self.end;
        if self.eat(mark) {
            return Ok(());
        }
        let error = self.unexpected(&format!("`{mark}`"));
        // What is missing belongs on the line before.
        let span = if mark == ';' { end..end } else { error.span };
        Err(SchemaError { span, ..error })
    }

    fn name(&mut self, expected: &str) -> Result<Name<'a>> {
        let (start, is_quoted) = (self.position(), self.rest.starts_with('"'));
        let (text, len) = if is_quoted {
            let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
            let text = strings.next().and_then(|it| it.ok());
            let text = text.ok_or_else(|| SchemaError {
                span: start..start + 1,
                message: "this string is not closed on its line, or has a bad `\\` escape".into(),
            })?;
            (text.into(), strings.byte_offset())
        } else {
            (self.rest[..self.word_len()].into(), self.word_len())
        };
        if len == 0 {
            return Err(self.unexpected(expected));
        }
        self.advance(len);
        Ok(Name { text, is_quoted, span: start..start + len })
    }

    /// Things with commas between them, and perhaps after them, up to `close`.
    fn list<T>(
        &mut self,
        close: char,
        mut one: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut things = Vec::new();
        while !self.eat(close) {
            things.push(one(self)?);
            if !self.rest.starts_with(close) && !self.eat(',') {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(things)
    }

    fn schema(mut self) -> Result<Schema> {
        if !self.eat_keyword("schema") {
            return Err(self.unexpected(&format!("`schema {VERSION};`")));
        }
        let version = self.name("the format's version")?;
        if version.text != VERSION {
            return Err(version.error(format!(
                "this cna-content reads schemas of version {VERSION}; upgrade it"
            )));
        }
        self.expect(';')?;
        let (mut definitions, mut own_writers) = (BTreeMap::new(), BTreeSet::new());
        while !self.rest.is_empty() {
            if self.eat_keyword("assembly") {
                let name = self.name("an assembly's name")?;
                if name.text.trim().is_empty() || name.text.contains(['[', ']']) {
                    return Err(name.error("this is not an assembly's name"));
                }
                self.assembly = Some(name.text.trim().into());
                self.expect(';')?;
            } else if self.eat_keyword("writer") {
                own_writers.insert(self.name("a type's name")?.text.into());
                self.expect(';')?;
            } else {
                let (definition, name) = self.definition()?;
                if definitions.insert(definition.name.clone(), definition).is_some() {
                    return Err(name.error(format!("`{}` is declared twice", name.text)));
                }
            }
        }
        Ok(Schema::new(definitions.into_values(), own_writers))
    }

    fn definition(&mut self) -> Result<(Definition, Name<'a>)> {
        let attributes = self.attributes(Key::OF_TYPES)?;
        let form = Form::KEYWORDS.into_iter().find(|it| self.eat_keyword(it.0));
        let Some((_, form)) = form else {
            return Err(self.unexpected("`class`, `struct`, `enum`, `interface` or `assembly`"));
        };
        let name = self.name("the type's name")?;
        let parameters = match form != Form::Enum && self.eat('<') {
            true => self.list('>', |it| Ok(it.name("a parameter")?.text.into()))?,
            false => Vec::new(),
        };
        let full = spelling::with_arity(&name.text, parameters.len());
        if !name.is_quoted && spelling::expand(&full).is_some() {
            return Err(name.error(format!(
                "`{0}` is a built-in type; give yours its namespace, or write \"{0}\" everywhere",
                name.text
            )));
        }
        let Some(assembly) = self.assembly.clone() else {
            return Err(name.error("say which assembly has this type first: `assembly \"Game\";`"));
        };
        let mut definition = Definition::new(form, full, parameters, assembly);
        definition.attributes = attributes;
        if matches!(form, Form::Class | Form::Enum) && self.eat(':') {
            definition.base = Some(self.type_name(&mut 0)?);
        }
        self.expect('{')?;
        if form == Form::Enum {
            self.constants(&mut definition, &name)?;
        } else {
            while !self.eat('}') {
                self.member(&mut definition)?;
            }
        }
        Ok((definition, name))
    }

    fn constants(&mut self, definition: &mut Definition, name: &Name<'_>) -> Result<()> {
        let underlying = match &definition.base {
            Some(base) => Type::from_name(base, &mut |_| None).filter(Type::is_integer),
            None => Some(Type::Int32),
        };
        let ty = EnumType {
            name: TypeName::new("", None),
            underlying: underlying.ok_or_else(|| name.error("its base must be an integer type"))?,
        };
        let mut next = 0_i64;
        definition.constants = self.list('}', |it| {
            let name = it.name("a member's name")?;
            let number = match it.eat('=') {
                true => number(&it.name("a number")?, &ty),
                false => Some(next),
            };
            let number = number.filter(|it| ty.holds(*it)).ok_or_else(|| {
                name.error(format!("its value is not a number that fits {}", ty.underlying))
            })?;
            next = number.wrapping_add(1);
            Ok((name.text.into(), number))
        })?;
        Ok(())
    }

    fn member(&mut self, definition: &mut Definition) -> Result<()> {
        if self.eat_keyword("override") {
            let name = self.name("an inherited member's name")?.text.into();
            self.expect('=')?;
            definition.overrides.push((name, self.initial()?));
        } else {
            definition.members.push(Member {
                attributes: self.attributes(Key::OF_MEMBERS)?,
                ty: self.type_name(&mut 0)?,
                name: self.name("the member's name")?.text.into(),
                initial: self.eat('=').then(|| self.initial()).transpose()?,
            });
        }
        self.expect(';')
    }

    fn initial(&mut self) -> Result<Initial> {
        if self.eat('?') {
            return Ok(Initial::Unknown);
        }
        Ok(match self.name("a default")? {
            word if word.is("default") || word.is("null") => Initial::Zero,
            word if word.is("new") => Initial::New,
            other => Initial::Xml(other.text.into()),
        })
    }

    fn attributes(&mut self, allowed: &[Key]) -> Result<Attributes> {
        let mut attributes = Attributes::new();
        while self.eat('[') {
            attributes.extend(self.list(']', |it| it.attribute(allowed))?);
        }
        Ok(attributes)
    }

    fn attribute(&mut self, allowed: &[Key]) -> Result<(Key, String)> {
        let Some(&key) = allowed.iter().find(|key| self.eat_keyword(key.name())) else {
            let names: Vec<_> = allowed.iter().map(|key| key.name()).collect();
            return Err(self.unexpected(&format!("one of {}", names.join(", "))));
        };
        if !key.takes_value() {
            return Ok((key, String::new()));
        }
        self.expect('=')?;
        Ok((key, self.name("a value")?.text.into()))
    }

    fn type_name(&mut self, parts: &mut usize) -> Result<TypeName> {
        let name = self.name("a type")?;
        let count = |parts: &mut usize| {
            *parts += 1;
            let message = || format!("a name may have {MAX_NAME_PARTS} types in it");
            (*parts <= MAX_NAME_PARTS).then_some(()).ok_or_else(|| name.error(message()))
        };
        count(parts)?;
        let arguments = match self.eat('<') {
            true => self.list('>', |it| it.type_name(parts))?,
            false => Vec::new(),
        };
        let written = spelling::with_arity(&name.text, arguments.len());
        let full = spelling::expand(&written).filter(|_| !name.is_quoted);
        let mut ty = TypeName { arguments, ..TypeName::new(full.unwrap_or(written), None) };
        if self.eat('?') {
            count(parts)?;
            ty = TypeName { arguments: vec![ty], ..TypeName::new(spelling::NULLABLE, None) };
        }
        while self.eat('[') {
            count(parts)?;
            let commas = std::iter::from_fn(|| self.eat(',').then_some(())).count();
            ty.array_ranks.push(1 + commas);
            self.expect(']')?;
        }
        Ok(ty)
    }
}

fn number(word: &Name<'_>, ty: &EnumType) -> Option<i64> {
    let hex = word.text.strip_prefix("0x");
    let number = i128::from_str_radix(hex.unwrap_or(&word.text), hex.map_or(10, |_| 16)).ok()?;
    match ty.underlying {
        Type::UInt64 => u64::try_from(number).ok().map(u64::cast_signed),
        _ => number.try_into().ok(),
    }
}
