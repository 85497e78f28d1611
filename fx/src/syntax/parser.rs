//! The parser's position in the tokens. The grammar is in the modules beside this.

use bumpalo::Bump;
use foldhash::HashSet;

use super::ast::{Item, Name, Unit};
use super::lexer::{Kind, Token};
use crate::diagnostic::{Code, Result};
use crate::limits;

pub fn parse<'a>(arena: &'a Bump, tokens: &[Token<'a>]) -> Result<Unit<'a>> {
    let mut parser = Parser::new(arena, tokens);
    let mut items = Vec::new();
    while parser.peek().kind != Kind::End {
        if parser.eat("cbuffer") {
            items.extend(parser.constant_buffer()?.iter().copied().map(Item::Declarations));
        } else {
            items.extend(parser.item()?);
        }
    }
    Ok(Unit { items, assigned: parser.assigned })
}

pub struct Parser<'a, 't> {
    pub arena: &'a Bump,
    /// The last is the end.
    tokens: &'t [Token<'a>],
    at: usize,
    pub depth: usize,
    /// The names of structs and typedefs, which tell declarations and casts from expressions.
    pub type_names: HashSet<&'a str>,
    pub assigned: HashSet<&'a str>,
    /// What `#pragma pack_matrix` last said.
    pub row_major: bool,
}

impl<'a, 't> Parser<'a, 't> {
    pub fn new(arena: &'a Bump, tokens: &'t [Token<'a>]) -> Self {
        let mut parser = Self {
            arena,
            tokens,
            at: 0,
            depth: 0,
            type_names: HashSet::default(),
            assigned: HashSet::default(),
            row_major: false,
        };
        parser.follow_pragmas();
        parser
    }

    fn follow_pragmas(&mut self) {
        while self.peek().kind == Kind::Packing {
            self.row_major = self.peek().text == "row_major";
            self.at += 1;
        }
    }

    pub fn peek(&self) -> &'t Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, distance: usize) -> &'t Token<'a> {
        &self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    pub fn next(&mut self) -> &'t Token<'a> {
        let token = self.peek();
        self.at += 1;
        self.follow_pragmas();
        token
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.peek().text == text && self.next().text == text
    }

    /// Takes a keyword of the effect framework, where letter case does not matter.
    pub fn eat_any_case(&mut self, text: &str) -> bool {
        self.peek().text.eq_ignore_ascii_case(text) && self.next().kind == Kind::Word
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        match self.eat(text) {
            true => Ok(()),
            false if text == ";" && self.at > 0 => {
                let last = &self.tokens[(self.at - 1).min(self.tokens.len() - 1)];
                last.span.fail(Code::Syntax, format_args!("expected `;` after `{}`", last.text))
            }
            false => self.expected(&format!("`{text}`")),
        }
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let token = self.peek();
        match token.kind {
            Kind::End => {
                token.span.fail(Code::Syntax, format_args!("expected {what}, but the text ends"))
            }
            _ => token.span.fail(
                Code::Syntax,
                format_args!("expected {what}, found `{}`", token.text.escape_debug()),
            ),
        }
    }

    pub fn name(&mut self) -> Result<Name<'a>> {
        if self.peek().kind != Kind::Word {
            return self.expected("a name");
        }
        let token = self.next();
        Ok(Name { text: token.text, span: token.span })
    }

    pub fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            let fault = self.peek().span.fault(
                Code::TooComplex,
                format_args!("the code nests more than {} deep", limits::NESTING),
            );
            return Err(fault.help("split it into several statements"));
        }
        Ok(())
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        self.descend()?;
        let result = parse(self);
        self.depth = depth;
        result
    }

    /// Parses items as far as `close`, skipping stray semicolons.
    pub fn until<T: Copy>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<&'a [T]> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if self.peek().kind == Kind::End {
                return self.expected(&format!("`{close}`"));
            }
            if !self.eat(";") {
                items.push(self.nested(&mut item)?);
            }
        }
        Ok(self.arena.alloc_slice_copy(&items))
    }

    /// Parses items between commas as far as `close`.
    pub fn separated<T: Copy>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<&'a [T]> {
        let mut items = smallvec::SmallVec::<[T; 4]>::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if self.peek().text != close && !self.eat(",") {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
        Ok(self.arena.alloc_slice_copy(&items))
    }
}
