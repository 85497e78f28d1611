//! Defines and expands macros.

use bumpalo::Bump;
use foldhash::HashMap;

use super::lexer::{Kind, Token, lex, too_many_tokens};
use crate::diagnostic::{Code, Result, SourceFile, Span};
use crate::limits;

#[derive(Clone, Copy)]
struct Macro<'a> {
    parameters: Option<&'a [&'a str]>,
    body: &'a [Token<'a>],
}

pub struct Macros<'a, 'f> {
    pub arena: &'a Bump,
    pub files: &'f mut Vec<SourceFile>,
    defined: HashMap<&'a str, Macro<'a>>,
    /// The macros being expanded, outermost first.
    active: Vec<&'a str>,
    spent: usize,
}

/// What is left to scan: tokens that macros made, last first, and then those of the file.
struct Input<'t, 'a> {
    /// `None` marks the end of an expansion.
    pending: Vec<Option<Token<'a>>>,
    rest: std::slice::Iter<'t, Token<'a>>,
}

impl<'a> Input<'_, 'a> {
    fn next(&mut self, active: &mut Vec<&'a str>) -> Option<Token<'a>> {
        loop {
            match self.pending.pop() {
                Some(None) => drop(active.pop()),
                Some(token) => return token,
                None => return self.rest.next().copied(),
            }
        }
    }

    fn opens_arguments(&self) -> bool {
        self.pending
            .iter()
            .rev()
            .flatten()
            .chain(self.rest.clone())
            .next()
            .is_some_and(|it| it.text == "(")
    }
}

impl<'a, 'f> Macros<'a, 'f> {
    pub fn new(arena: &'a Bump, files: &'f mut Vec<SourceFile>) -> Self {
        Self { arena, files, defined: HashMap::default(), active: Vec::new(), spent: 0 }
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    pub fn spend(&mut self, tokens: usize, span: Span) -> Result<()> {
        self.spent += tokens;
        if self.spent > limits::TOKENS {
            return Err(
                too_many_tokens(span).help("look for macros or includes that multiply each other")
            );
        }
        Ok(())
    }

    /// `rest` is what follows the name in a `#define`.
    pub fn define(&mut self, name: Token<'a>, mut rest: &[Token<'a>]) -> Result<()> {
        let mut parameters = None;
        if rest.first().is_some_and(|it| it.text == "(" && !it.follows_space) {
            let end = rest.iter().position(|it| it.text == ")");
            let list = end.map(|end| &rest[1..end]).filter(|list| {
                list.len() <= 2 * limits::NESTING
                    && list.chunks(2).all(|it| {
                        it[0].kind == Kind::Word && it.get(1).is_none_or(|it| it.text == ",")
                    })
            });
            let Some(list) = list else {
                return name
                    .span
                    .fail(Code::Preprocessor, "expected names between commas, and then `)`");
            };
            parameters =
                Some(&*self.arena.alloc_slice_fill_iter(list.iter().step_by(2).map(|it| it.text)));
            rest = &rest[list.len() + 2..];
        }
        self.defined
            .insert(name.text, Macro { parameters, body: self.arena.alloc_slice_copy(rest) });
        Ok(())
    }

    pub fn expand(
        &mut self,
        tokens: &[Token<'a>],
        out: &mut Vec<Token<'a>>,
        depth: usize,
    ) -> Result<()> {
        let mut input = Input { pending: Vec::new(), rest: tokens.iter() };
        while let Some(mut token) = input.next(&mut self.active) {
            let is_name = token.kind == Kind::Word && !token.inert;
            match is_name.then(|| self.defined.get(token.text).copied()).flatten() {
                Some(_) if self.active.contains(&token.text) => token.inert = true,
                Some(definition) if definition.parameters.is_none() || input.opens_arguments() => {
                    if depth + self.active.len() > limits::NESTING {
                        return token.span.fail(
                            Code::TooComplex,
                            format_args!("macros nest more than {} deep", limits::NESTING),
                        );
                    }
                    let arguments = self.arguments(token, definition, &mut input)?;
                    let body = self.substitute(token, definition, &arguments, depth)?;
                    self.active.push(token.text);
                    input.pending.push(None);
                    input.pending.extend(body.into_iter().rev().map(Some));
                    continue;
                }
                None if is_name && token.text.starts_with("__") => token = self.built_in(token)?,
                _ => {}
            }
            out.push(token);
        }
        Ok(())
    }

    fn built_in(&mut self, token: Token<'a>) -> Result<Token<'a>> {
        let file = &self.files[token.span.file as usize];
        let (kind, text) = match token.text {
            "__LINE__" => (
                Kind::Number,
                (file.text[..token.span.start as usize].matches('\n').count() + 1).to_string(),
            ),
            "__FILE__" => (Kind::String, format!("{:?}", file.path)),
            _ => return Ok(token),
        };
        self.spend(token.span.start as usize / 64, token.span)?;
        Ok(Token { kind, text: self.arena.alloc_str(&text), ..token })
    }

    fn arguments(
        &mut self,
        name: Token<'a>,
        definition: Macro<'a>,
        input: &mut Input<'_, 'a>,
    ) -> Result<Vec<Vec<Token<'a>>>> {
        let Some(parameters) = definition.parameters else {
            return Ok(Vec::new());
        };
        input.next(&mut self.active);
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let Some(token) = input.next(&mut self.active) else {
                return name.span.fail(
                    Code::Preprocessor,
                    format_args!("the arguments of `{}` have no closing `)`", name.text),
                );
            };
            self.spend(1, name.span)?;
            match token.text {
                ")" if depth == 0 => break,
                "," if depth == 0 => arguments.push(std::mem::take(&mut current)),
                text => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    current.push(token);
                }
            }
        }
        if !(parameters.is_empty() && current.is_empty()) {
            arguments.push(current);
        }
        if arguments.len() != parameters.len() {
            return name.span.fail(
                Code::Preprocessor,
                format_args!(
                    "`{}` takes {} arguments, not {}",
                    name.text,
                    parameters.len(),
                    arguments.len()
                ),
            );
        }
        Ok(arguments)
    }

    /// The body with its parameters replaced. Its own tokens take the place of the macro's use.
    fn substitute(
        &mut self,
        name: Token<'a>,
        definition: Macro<'a>,
        arguments: &[Vec<Token<'a>>],
        depth: usize,
    ) -> Result<Vec<Token<'a>>> {
        let argument = |token: &Token| {
            Some(&arguments[definition.parameters?.iter().position(|it| *it == token.text)?])
        };
        let mut out: Vec<Token> = Vec::new();
        let mut body = definition.body.iter().peekable();
        // Where the left operand of a `##` starts in `out`.
        let (mut pastes, mut left) = (false, 0);
        while let Some(token) = body.next() {
            if token.text == "##" {
                pastes = true;
                continue;
            }
            let start = out.len();
            let quoted = body.peek().filter(|_| token.text == "#").and_then(|it| argument(it));
            match (quoted, argument(token)) {
                (Some(tokens), _) => {
                    body.next();
                    let text = format!("{:?}", spell(tokens));
                    self.spend(text.len(), name.span)?;
                    out.push(Token {
                        kind: Kind::String,
                        text: self.arena.alloc_str(&text),
                        ..name
                    });
                }
                (_, Some(tokens)) if pastes || body.peek().is_some_and(|it| it.text == "##") => {
                    out.extend(tokens)
                }
                (_, Some(tokens)) => self.expand(tokens, &mut out, depth + 1)?,
                (_, None) => out.push(Token { span: name.span, ..*token }),
            }
            self.spend(out.len() - start + 1, name.span)?;
            if !std::mem::take(&mut pastes) {
                left = start;
            } else if left < start && start < out.len() {
                let text = self.arena.alloc_str(&[out[start - 1].text, out[start].text].concat());
                self.spend(text.len(), name.span)?;
                let Ok(joined) = lex(text, name.span.file) else {
                    return name
                        .span
                        .fail(Code::Preprocessor, "`##` makes a comment that never ends");
                };
                out.splice(
                    start - 1..=start,
                    joined.into_iter().map(|it| Token { span: name.span, ..it }),
                );
            }
        }
        Ok(out)
    }
}

/// The tokens as text, with one space wherever there was any.
pub fn spell(tokens: &[Token]) -> String {
    let text: String =
        tokens.iter().flat_map(|it| [if it.follows_space { " " } else { "" }, it.text]).collect();
    text.trim_start().into()
}
