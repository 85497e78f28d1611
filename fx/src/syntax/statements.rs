//! Parses statements.

use super::ast::*;
use super::parser::Parser;
use crate::diagnostic::Result;

const NOTHING: Stmt = Stmt::Block(&[]);

impl<'a> Parser<'a, '_> {
    pub fn statement(&mut self) -> Result<Stmt<'a>> {
        let (mut attribute, mut at_most) = (None, None);
        while self.eat("[") {
            let name = self.name()?.text.to_lowercase();
            at_most = self.eat("(").then(|| self.closed_by(")")).transpose()?;
            self.expect("]")?;
            attribute = match &*name {
                "branch" => Some(Attribute::Branch),
                "flatten" => Some(Attribute::Flatten),
                "loop" | "fastopt" => Some(Attribute::Loop),
                "unroll" => Some(Attribute::Unroll),
                _ => attribute,
            };
        }
        let (keyword, span) = (self.peek().text, self.peek().span);
        if !matches!(
            keyword,
            "{" | "if"
                | "for"
                | "while"
                | "do"
                | "return"
                | "break"
                | "continue"
                | "discard"
                | "switch"
        ) {
            return self.simple_statement();
        }
        self.next();
        let mut repeated = Loop {
            span,
            attribute,
            at_most,
            start: NOTHING,
            test: None,
            tests_last: false,
            step: None,
            body: NOTHING,
        };
        match keyword {
            "{" => return Ok(Stmt::Block(self.until("}", Self::statement)?)),
            "switch" => return self.nested(|it| it.switch(span, attribute)),
            "return" => return Ok(Stmt::Return(span, self.optional_before(";")?)),
            "break" => return self.expect(";").map(|()| Stmt::Break(span)),
            "continue" => return self.expect(";").map(|()| Stmt::Continue(span)),
            "discard" => return self.expect(";").map(|()| Stmt::Discard(span)),
            "if" => {
                let (test, then) = (self.test()?, self.nested(Self::statement)?);
                let otherwise =
                    if self.eat("else") { self.nested(Self::statement)? } else { NOTHING };
                return Ok(Stmt::If(attribute, test, self.arena.alloc([then, otherwise])));
            }
            "for" => {
                self.expect("(")?;
                repeated.start = self.simple_statement()?;
                repeated.test = self.optional_before(";")?;
                repeated.step = self.optional_before(")")?;
            }
            "while" => repeated.test = Some(self.test()?),
            _ => repeated.tests_last = true,
        }
        repeated.body = self.nested(Self::statement)?;
        if repeated.tests_last {
            self.expect("while")?;
            repeated.test = Some(self.test()?);
            self.expect(";")?;
        }
        Ok(Stmt::Loop(self.arena.alloc(repeated)))
    }

    fn simple_statement(&mut self) -> Result<Stmt<'a>> {
        if self.starts_declaration() {
            return Ok(Stmt::Declarations(self.arena.alloc(self.declarations()?)));
        }
        Ok(self.optional_before(";")?.map_or(NOTHING, Stmt::Expr))
    }

    pub fn test(&mut self) -> Result<&'a Expr<'a>> {
        self.expect("(")?;
        self.closed_by(")")
    }

    fn optional_before(&mut self, close: &str) -> Result<Option<&'a Expr<'a>>> {
        (!self.eat(close)).then(|| self.closed_by(close)).transpose()
    }
}
