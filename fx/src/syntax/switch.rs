//! Parses `switch` into `if` and `else`, since these shader models have no instruction for it.

use super::ast::*;
use super::lexer::Kind;
use super::parser::Parser;
use crate::diagnostic::{Code, Result, Span};
use crate::types::{Scalar, Shape, Type};

/// The variable that holds what is switched on. No program can have one of this name.
const SUBJECT: &str = "switch";

impl<'a> Parser<'a, '_> {
    /// What follows the keyword.
    pub fn switch(&mut self, span: Span, attribute: Option<Attribute>) -> Result<Stmt<'a>> {
        let subject = Variable {
            name: Name { text: SUBJECT, span },
            dimensions: &[],
            semantic: None,
            registers: &[],
            annotations: &[],
            initialiser: Some(self.test()?),
        };
        let declaration = Stmt::Declarations(self.arena.alloc(Declarations {
            modifiers: Modifiers::default(),
            ty: TypeName::BuiltIn(Type::Numeric(Scalar::Int, Shape::Scalar)),
            variables: self.arena.alloc([subject]),
        }));
        self.expect("{")?;
        let (mut cases, mut otherwise) = (Vec::new(), Stmt::Block(&[]));
        while !self.eat("}") {
            // Each case lies in the `else` of the one before.
            self.descend()?;
            match (self.labels()?, self.case()?) {
                (Some(test), body) => cases.push((test, body)),
                (None, body) => otherwise = body,
            }
        }
        let chain = cases.into_iter().rfold(otherwise, |rest, (test, body)| {
            Stmt::If(attribute, test, self.arena.alloc([body, rest]))
        });
        Ok(Stmt::Block(self.arena.alloc([declaration, chain])))
    }

    fn is_label(&self) -> bool {
        matches!(self.peek().text, "case" | "default")
    }

    /// The test for the labels of one case, or `None` if one is `default`.
    fn labels(&mut self) -> Result<Option<&'a Expr<'a>>> {
        if !self.is_label() {
            return self.expected("`case`, `default` or `}`");
        }
        let (span, mut tests, mut is_default) = (self.peek().span, Vec::new(), false);
        while self.is_label() {
            if self.next().text == "default" {
                is_default = true;
                self.expect(":")?;
                continue;
            }
            let equals = [(Binary::Equal, span, self.closed_by(":")?)];
            let subject = self.node(span, ExprKind::Name(SUBJECT))?;
            let test = self.node(span, ExprKind::Chain(subject, self.arena.alloc(equals)))?;
            tests.push((Binary::Or, span, test));
        }
        let never = self.node(span, ExprKind::Number(Scalar::Bool, 0.0))?;
        let any = self.node(span, ExprKind::Chain(never, self.arena.alloc_slice_copy(&tests)))?;
        Ok((!is_default).then_some(any))
    }

    /// The statements of one case, without the `break` that ends them.
    fn case(&mut self) -> Result<Stmt<'a>> {
        let (span, mut statements) = (self.peek().span, Vec::new());
        while !self.is_label() && self.peek().text != "}" && self.peek().kind != Kind::End {
            statements.push(self.nested(Self::statement)?);
        }
        let (body, ends) = self.without_last_break(&statements);
        if !ends && self.is_label() {
            let fault = span.fault(Code::Syntax, "this case falls through to the next");
            return Err(fault.help("end it with `break`"));
        }
        match first_break(&body) {
            Some(span) => Err(span
                .fault(Code::Unsupported, "a `break` must be the last statement of its case")
                .help("put what follows it in an `else`")),
            None => Ok(body),
        }
    }

    /// Also says whether the statements end by leaving the case.
    fn without_last_break(&self, statements: &[Stmt<'a>]) -> (Stmt<'a>, bool) {
        let mut all = statements.to_vec();
        while matches!(all.last(), Some(Stmt::Block([]))) {
            all.pop();
        }
        let (last, ends) = match all.pop() {
            Some(Stmt::Break(_)) => (None, true),
            Some(Stmt::Block(inner)) => {
                let (inner, ends) = self.without_last_break(inner);
                (Some(inner), ends)
            }
            last => (
                last,
                matches!(last, Some(Stmt::Return(..) | Stmt::Continue(_) | Stmt::Discard(_))),
            ),
        };
        all.extend(last);
        (Stmt::Block(self.arena.alloc_slice_copy(&all)), ends)
    }
}

/// A `break` that belongs to no loop inside the statement.
fn first_break(statement: &Stmt) -> Option<Span> {
    match statement {
        Stmt::Break(span) => Some(*span),
        Stmt::Block(inner) => inner.iter().find_map(first_break),
        Stmt::If(_, _, arms) => arms.iter().find_map(first_break),
        _ => None,
    }
}
