//! Parses expressions and initialisers.

use super::ast::*;
use super::lexer::{Kind, integer};
use super::parser::Parser;
use crate::diagnostic::{Code, Result, Span};
use crate::types::Scalar;

type Parsed<'a> = Result<&'a Expr<'a>>;

impl<'a> Parser<'a, '_> {
    pub fn node(&self, span: Span, kind: ExprKind<'a>) -> Parsed<'a> {
        Ok(self.arena.alloc(Expr { kind, span }))
    }

    pub fn closed_by(&mut self, close: &str) -> Parsed<'a> {
        let expression = self.expression()?;
        self.expect(close).map(|()| expression)
    }

    pub fn initialiser(&mut self) -> Parsed<'a> {
        let span = self.peek().span;
        if self.eat("{") {
            let items = self.separated("}", |it| it.nested(Self::initialiser))?;
            return self.node(span, ExprKind::List(items));
        }
        if self.eat("sampler_state") { self.sampler_state() } else { self.assignment() }
    }

    pub fn sampler_state(&mut self) -> Parsed<'a> {
        let span = self.peek().span;
        self.expect("{")?;
        let states = self.until("}", Self::state)?;
        self.node(span, ExprKind::SamplerState(states))
    }

    pub fn expression(&mut self) -> Parsed<'a> {
        let first = self.assignment()?;
        if self.peek().text != "," {
            return Ok(first);
        }
        let mut all = vec![first];
        while self.eat(",") {
            all.push(self.assignment()?);
        }
        self.node(first.span, ExprKind::Sequence(self.arena.alloc_slice_copy(&all)))
    }

    fn assignment(&mut self) -> Parsed<'a> {
        let left = self.binary(1)?;
        let token = self.peek();
        if self.eat("?") {
            let (then, otherwise) = self.nested(|it| Ok((it.closed_by(":")?, it.assignment()?)))?;
            return self.node(token.span, ExprKind::Conditional(left, then, otherwise));
        }
        let Some(operator) = token.text.strip_suffix('=') else {
            return Ok(left);
        };
        self.next();
        self.note_assignment(left);
        let right = self.nested(Self::assignment)?;
        self.node(
            token.span,
            ExprKind::Assign(Binary::from_symbol(operator).map(|it| it.0), left, right),
        )
    }

    fn note_assignment(&mut self, mut target: &Expr<'a>) {
        while let ExprKind::Member(whole, _) | ExprKind::Index(whole, _) = target.kind {
            target = whole;
        }
        if let ExprKind::Name(name) = target.kind {
            self.assigned.insert(name);
        } else if let ExprKind::Construct(_, targets) = target.kind {
            targets.iter().for_each(|target| self.note_assignment(target));
        }
    }

    fn binary(&mut self, loosest: u8) -> Parsed<'a> {
        let first = self.unary()?;
        let mut rest = Vec::new();
        while let Some((operator, tightness)) =
            Binary::from_symbol(self.peek().text).filter(|it| it.1 >= loosest)
        {
            rest.push((operator, self.next().span, self.nested(|it| it.binary(tightness + 1))?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        self.node(first.span, ExprKind::Chain(first, self.arena.alloc_slice_copy(&rest)))
    }

    pub fn unary(&mut self) -> Parsed<'a> {
        self.nested(|it| {
            let token = it.peek();
            let operator = match token.text {
                "+" => Unary::Plus,
                "-" => Unary::Negate,
                "!" => Unary::Not,
                "~" => Unary::Complement,
                "++" | "--" => {
                    it.next();
                    let target = it.unary()?;
                    return it.step(token.text, target, false);
                }
                "(" if it.starts_cast() => {
                    it.next();
                    it.eat("const");
                    let (ty, dimensions) = (it.type_name()?, it.dimensions()?);
                    it.expect(")")?;
                    let operand = it.unary()?;
                    return it.node(token.span, ExprKind::Cast(ty, dimensions, operand));
                }
                _ => return it.postfix(),
            };
            it.next();
            let operand = it.unary()?;
            it.node(token.span, ExprKind::Unary(operator, operand))
        })
    }

    fn starts_cast(&self) -> bool {
        self.ahead(1).text == "const"
            || matches!(self.ahead(2).text, ")" | "[" | "<") && self.is_type(self.ahead(1).text)
    }

    fn step(&mut self, operator: &str, target: &'a Expr<'a>, gives_old: bool) -> Parsed<'a> {
        self.note_assignment(target);
        self.node(
            target.span,
            ExprKind::Step { target, by: if operator == "++" { 1.0 } else { -1.0 }, gives_old },
        )
    }

    fn postfix(&mut self) -> Parsed<'a> {
        let mut whole = self.primary()?;
        while matches!(self.peek().text, "." | "[" | "++" | "--") {
            self.descend()?;
            let token = self.next();
            whole = match token.text {
                "." => {
                    let name = self.name()?;
                    match self.peek().text {
                        "(" => self.method(whole, name)?,
                        _ => self.node(name.span, ExprKind::Member(whole, name.text))?,
                    }
                }
                "[" => {
                    let index = self.closed_by("]")?;
                    self.node(whole.span, ExprKind::Index(whole, index))?
                }
                operator => self.step(operator, whole, true)?,
            };
        }
        Ok(whole)
    }

    /// A call whose name starts with a dot, and whose first argument is the texture.
    fn method(&mut self, texture: &'a Expr<'a>, name: Name<'a>) -> Parsed<'a> {
        let known = [".Sample", ".SampleLevel", ".SampleBias", ".SampleGrad"];
        let Some(function) = known.into_iter().find(|it| it[1..] == *name.text) else {
            return name.span.model_4(
                &format!("the method `{}`", name.text),
                "use `Sample`, `SampleLevel`, `SampleBias` or `SampleGrad`, and pass sizes as parameters",
            );
        };
        let arguments = [&[texture], self.arguments()?].concat();
        self.node(name.span, ExprKind::Call(function, self.arena.alloc_slice_copy(&arguments)))
    }

    fn arguments(&mut self) -> Result<Exprs<'a>> {
        self.expect("(")?;
        self.separated(")", Self::assignment)
    }

    fn primary(&mut self) -> Parsed<'a> {
        let token = self.peek();
        let is_constructor = token.kind == Kind::Word
            && matches!(self.ahead(1).text, "(" | "<")
            && self.is_type(token.text);
        if is_constructor {
            let kind = ExprKind::Construct(self.type_name()?, self.arguments()?);
            return self.node(token.span, kind);
        }
        if !matches!(token.kind, Kind::Word | Kind::Number | Kind::String) && token.text != "(" {
            return self.expected("a value");
        }
        self.next();
        let kind = match (token.kind, token.text) {
            (Kind::Number, text) => {
                match (integer(text), text.trim_end_matches(['f', 'F', 'h', 'H', 'l', 'L']).parse())
                {
                    (Some(value), _) => ExprKind::Number(Scalar::Int, value as f64),
                    (None, Ok(value)) => ExprKind::Number(Scalar::Float, value),
                    _ => {
                        return token
                            .span
                            .fail(Code::Syntax, format_args!("`{text}` is not a number"));
                    }
                }
            }
            (Kind::String, first) => {
                let mut text = unescape(first);
                while self.peek().kind == Kind::String {
                    text += &unescape(self.next().text);
                }
                ExprKind::String(self.arena.alloc_str(&text))
            }
            (_, "(") => return self.closed_by(")"),
            (_, "true" | "TRUE") => ExprKind::Number(Scalar::Bool, 1.0),
            (_, "false" | "FALSE") => ExprKind::Number(Scalar::Bool, 0.0),
            (_, "asm") => {
                return Err(token
                    .span
                    .fault(Code::Unsupported, "shaders in assembly (`asm`) are not supported")
                    .help("write the shader in HLSL, as XNA 4.0 requires of model 1 code"));
            }
            (_, "compile") => ExprKind::Compile(self.arena.alloc(Compile {
                profile: self.name()?,
                function: self.name()?,
                arguments: self.arguments()?,
            })),
            (_, name) if self.peek().text == "(" => ExprKind::Call(name, self.arguments()?),
            (_, name) => ExprKind::Name(name),
        };
        self.node(token.span, kind)
    }
}

fn unescape(quoted: &str) -> String {
    let mut characters = quoted[1..quoted.len() - 1].chars();
    let next = || {
        Some(match characters.next()? {
            '\\' => match characters.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            },
            other => other,
        })
    };
    std::iter::from_fn(next).collect()
}
