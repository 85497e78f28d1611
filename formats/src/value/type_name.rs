//! .NET type names, as reader tables spell them.
//!
//! The grammar is that of `System.Type.GetType`: ``Name`2[[Argument, Assembly],[...]][], Assembly``.

use std::fmt;
use std::str::FromStr;

/// The most types and array suffixes in one name. This bounds nesting, and the cost of comparing.
const MAX_PARTS: usize = 64;
/// The most bytes in one name.
const MAX_LEN: usize = 16_384;

/// A parsed .NET type name.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TypeName {
    /// The namespace and name, with `+` before a nested type and the `` `N `` of a generic one.
    pub name: String,
    /// The generic arguments.
    pub arguments: Vec<TypeName>,
    /// The dimensions of each array suffix: `[1, 2]` for `T[][,]`.
    pub array_ranks: Vec<usize>,
    /// The assembly, with its version, culture and key if they were given.
    pub assembly: Option<String>,
}

/// Text that is not a .NET type name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{problem} at character {position} of a .NET type name")]
pub struct TypeNameError {
    /// What is wrong.
    pub problem: &'static str,
    /// Bytes from the start of the name.
    pub position: usize,
}

impl TypeName {
    /// A type that is neither generic nor an array.
    pub fn new(name: impl Into<String>, assembly: Option<&str>) -> Self {
        Self {
            name: name.into(),
            arguments: Vec::new(),
            array_ranks: Vec::new(),
            assembly: assembly.map(str::to_owned),
        }
    }

    /// Whether both name one type, whatever assemblies they say that it is in.
    pub fn same_type(&self, other: &Self) -> bool {
        self.name == other.name
            && self.array_ranks == other.array_ranks
            && self.arguments.len() == other.arguments.len()
            && self.arguments.iter().zip(&other.arguments).all(|(a, b)| a.same_type(b))
    }

    /// The name with no assembly, in it or in its arguments.
    pub fn without_assemblies(&self) -> Self {
        Self {
            name: self.name.clone(),
            arguments: self.arguments.iter().map(Self::without_assemblies).collect(),
            array_ranks: self.array_ranks.clone(),
            assembly: None,
        }
    }

    /// Calls `visit` with this name and each argument, however deep.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.arguments.iter().for_each(|argument| argument.walk(visit));
    }
}

impl fmt::Display for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        for (index, argument) in self.arguments.iter().enumerate() {
            write!(f, "{}[{argument}]", if index == 0 { '[' } else { ',' })?;
        }
        if !self.arguments.is_empty() {
            f.write_str("]")?;
        }
        for rank in &self.array_ranks {
            write!(f, "[{}]", ",".repeat(rank.saturating_sub(1)))?;
        }
        match &self.assembly {
            Some(assembly) => write!(f, ", {assembly}"),
            None => Ok(()),
        }
    }
}

impl FromStr for TypeName {
    type Err = TypeNameError;

    fn from_str(text: &str) -> Result<Self, TypeNameError> {
        let mut parser = Parser { text, position: 0, parts: 0 };
        if text.len() > MAX_LEN {
            return Err(parser.error("a length over 16384 bytes"));
        }
        let name = parser.qualified()?;
        if parser.position < text.len() {
            return Err(parser.error("unexpected text"));
        }
        Ok(name)
    }
}

struct Parser<'a> {
    text: &'a str,
    position: usize,
    parts: usize,
}

impl<'a> Parser<'a> {
    fn error(&self, problem: &'static str) -> TypeNameError {
        TypeNameError { problem, position: self.position }
    }

    fn rest(&self) -> &'a str {
        self.text[self.position..].trim_ascii_start()
    }

    fn eat(&mut self, mark: char) -> bool {
        let after = self.rest().strip_prefix(mark);
        after.inspect(|after| self.position = self.text.len() - after.len()).is_some()
    }

    fn count_part(&mut self) -> Result<(), TypeNameError> {
        self.parts += 1;
        (self.parts <= MAX_PARTS).then_some(()).ok_or_else(|| self.error("more than 64 types"))
    }

    fn close(&mut self) -> Result<(), TypeNameError> {
        self.eat(']').then_some(()).ok_or_else(|| self.error("a missing `]`"))
    }

    /// The text up to the first of `ends` that no backslash escapes.
    fn word(&mut self, ends: &[u8]) -> Result<&'a str, TypeNameError> {
        let (start, mut escaped) = (self.position, false);
        let len = self.text[start..].bytes().position(|byte| {
            let is_end = !escaped && ends.contains(&byte);
            escaped = !escaped && byte == b'\\';
            is_end
        });
        self.position = len.map_or(self.text.len(), |len| start + len);
        match self.text[start..self.position].trim_ascii() {
            "" => Err(self.error("a missing name")),
            // .NET's metadata ends a name there, and XML has no way to write it.
            word if word.contains('\0') => Err(self.error("a NUL character")),
            word => Ok(word),
        }
    }

    fn qualified(&mut self) -> Result<TypeName, TypeNameError> {
        let mut name = self.unqualified()?;
        if self.eat(',') {
            name.assembly = Some(self.word(b"]")?.to_owned());
        }
        Ok(name)
    }

    fn unqualified(&mut self) -> Result<TypeName, TypeNameError> {
        self.count_part()?;
        let mut name = TypeName::new(self.word(b"[],")?, None);
        while self.eat('[') {
            if self.rest().starts_with([']', ',']) {
                self.count_part()?;
                name.array_ranks
                    .push(1 + std::iter::from_fn(|| self.eat(',').then_some(())).count());
            } else if name.arguments.is_empty() && name.array_ranks.is_empty() {
                while name.arguments.is_empty() || self.eat(',') {
                    name.arguments.push(self.argument()?);
                }
            }
            self.close()?;
        }
        Ok(name)
    }

    fn argument(&mut self) -> Result<TypeName, TypeNameError> {
        if !self.eat('[') {
            return self.unqualified();
        }
        let argument = self.qualified()?;
        self.close()?;
        Ok(argument)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_nul_is_in_no_name() {
        for name in ["A\0B", "A.B, C\0", "List`1[[A\0]]"] {
            assert_eq!(name.parse::<super::TypeName>().unwrap_err().problem, "a NUL character");
        }
    }
}
