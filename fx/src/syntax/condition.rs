//! Evaluates the expression of an `#if`.

use bumpalo::Bump;

use super::ast::{Expr, ExprKind, Unary};
use super::lexer::{Kind, Token};
use super::parser::Parser;
use crate::diagnostic::{Code, Result, Span};

pub fn evaluate(span: Span, tokens: &[Token]) -> Result<bool> {
    // A name that is no macro counts as 0.
    let number = |it: &Token<'_>| it.kind == Kind::Word && it.text != "true";
    let mut tokens: Vec<_> = tokens
        .iter()
        .map(|it| if number(it) { Token { kind: Kind::Number, text: "0", ..*it } } else { *it })
        .collect();
    tokens.push(Token {
        text: "",
        span,
        kind: Kind::End,
        starts_line: true,
        follows_space: true,
        inert: false,
    });
    let arena = Bump::new();
    let mut parser = Parser::new(&arena, &tokens);
    let expression = parser.expression()?;
    if parser.peek().kind != Kind::End {
        return parser.expected("the end of the line");
    }
    Ok(value(expression)? != 0)
}

fn value(expression: &Expr) -> Result<i64> {
    let result = match expression.kind {
        ExprKind::Number(_, number) => Some(number as i64),
        ExprKind::Unary(Unary::Plus, operand) => Some(value(operand)?),
        ExprKind::Unary(Unary::Negate, operand) => Some(value(operand)?.wrapping_neg()),
        ExprKind::Unary(Unary::Not, operand) => Some((value(operand)? == 0).into()),
        ExprKind::Unary(Unary::Complement, operand) => Some(!value(operand)?),
        ExprKind::Conditional(test, then, otherwise) => {
            Some(value(if value(test)? != 0 { then } else { otherwise })?)
        }
        ExprKind::Chain(first, rest) => {
            let mut result = Some(value(first)?);
            for (operator, _, operand) in rest {
                let Some(left) = result else { break };
                result = operator.short_circuit(left).map_or_else(
                    || value(operand).map(|right| operator.on_integers(left, right)),
                    |it| Ok(Some(it)),
                )?;
            }
            result
        }
        _ => None,
    };
    result.ok_or_else(|| expression.span.fault(Code::Preprocessor, "this has no integer value"))
}
