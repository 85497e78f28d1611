//! Follows directives: includes, conditionals and definitions.

use bumpalo::Bump;
use foldhash::{HashMap, HashSet};

use super::condition::evaluate;
use super::lexer::{Kind, Token, lex};
use super::macros::{Macros, spell};
use crate::diagnostic::{Code, Result, SourceFile, Span};
use crate::{Includes, limits};

/// The tokens of `source` and all that it includes. Each file read is added to `files`.
pub fn preprocess<'a>(
    arena: &'a Bump,
    files: &mut Vec<SourceFile>,
    source: &SourceFile,
    defines: &[(String, String)],
    includes: &mut dyn Includes,
) -> Result<Vec<Token<'a>>> {
    let mut it = Preprocessor {
        macros: Macros::new(arena, files),
        includes,
        lexed: HashMap::default(),
        once: HashSet::default(),
        open: Vec::new(),
        out: Vec::new(),
    };
    let main = it.load(source.clone())?;
    for (name, value) in defines {
        let setting =
            it.load(SourceFile::new(&format!("<define {name}>"), &format!("{name} {value}")))?;
        match setting.1 {
            [name, rest @ ..] if name.kind == Kind::Word => it.macros.define(*name, rest)?,
            _ => {
                return Span::default()
                    .fail(Code::Preprocessor, format_args!("`{name}` in `defines` is not a name"));
            }
        }
    }
    it.file(main)?;
    let end = source.text.trim_end().len() as u32;
    it.out.push(Token {
        text: "",
        span: Span { file: 0, start: end, end },
        kind: Kind::End,
        starts_line: true,
        follows_space: true,
        inert: false,
    });
    Ok(it.out)
}

/// A file's number and tokens.
type Lexed<'a> = (u32, &'a [Token<'a>]);

struct Preprocessor<'a, 'f> {
    macros: Macros<'a, 'f>,
    includes: &'f mut dyn Includes,
    lexed: HashMap<std::sync::Arc<str>, Lexed<'a>>,
    /// Files that said `#pragma once`.
    once: HashSet<u32>,
    /// The files being read, outermost first.
    open: Vec<u32>,
    out: Vec<Token<'a>>,
}

struct Conditional {
    span: Span,
    is_active: bool,
    /// Whether no later branch may be taken.
    is_settled: bool,
}

impl<'a> Preprocessor<'a, '_> {
    fn load(&mut self, file: SourceFile) -> Result<Lexed<'a>> {
        if let Some(&lexed) = self.lexed.get(&file.path) {
            return Ok(lexed);
        }
        let (arena, number) = (self.macros.arena, self.macros.files.len() as u32);
        self.macros.files.push(file.clone());
        if file.text.len() > limits::FILE_BYTES {
            return Span { file: number, start: 0, end: 0 }
                .fail(Code::TooComplex, "the file is larger than 16 MiB");
        }
        let lexed = (number, &*arena.alloc_slice_copy(&lex(arena.alloc_str(&file.text), number)?));
        self.lexed.insert(file.path, lexed);
        Ok(lexed)
    }

    fn file(&mut self, (number, mut tokens): Lexed<'a>) -> Result<()> {
        self.open.push(number);
        let mut conditionals: Vec<Conditional> = Vec::new();
        let starts_directive = |it: &Token| it.starts_line && it.text == "#";
        while let Some(first) = tokens.first() {
            let is_directive = starts_directive(first);
            let len = tokens[1..]
                .iter()
                .position(|it| if is_directive { it.starts_line } else { starts_directive(it) });
            let run;
            (run, tokens) = tokens.split_at(len.map_or(tokens.len(), |len| len + 1));
            self.macros.spend(run.len(), first.span)?;
            let is_active = conditionals.last().is_none_or(|it| it.is_active);
            match run {
                [_, name, rest @ ..] if is_directive => {
                    let is_conditional = self.conditional(name, rest, &mut conditionals)?;
                    if is_active && !is_conditional {
                        self.directive(name, rest)?;
                    }
                }
                _ if is_active && !is_directive => self.macros.expand(run, &mut self.out, 0)?,
                _ => {}
            }
        }
        self.open.pop();
        conditionals.last().map_or(Ok(()), |it| {
            it.span.fail(Code::Preprocessor, "this conditional has no `#endif`")
        })
    }

    /// Follows the directive if it is a conditional one, and says whether it was.
    fn conditional(
        &mut self,
        name: &Token<'a>,
        rest: &[Token<'a>],
        stack: &mut Vec<Conditional>,
    ) -> Result<bool> {
        match name.text {
            "if" | "ifdef" | "ifndef" => {
                let is_settled = stack.last().is_some_and(|it| !it.is_active);
                stack.push(Conditional { span: name.span, is_active: false, is_settled });
            }
            "elif" | "else" | "endif" => {}
            _ => return Ok(false),
        }
        let Some(current) = stack.last_mut() else {
            return name
                .span
                .fail(Code::Preprocessor, format_args!("`#{}` has no `#if`", name.text));
        };
        current.is_active = !current.is_settled
            && match name.text {
                "if" | "elif" => self.holds(name.span, rest)?,
                "ifdef" | "ifndef" => {
                    self.macros.is_defined(macro_name(name, rest)?.text) == (name.text == "ifdef")
                }
                _ => true,
            };
        current.is_settled |= current.is_active;
        if name.text == "endif" {
            stack.pop();
        }
        Ok(true)
    }

    fn holds(&mut self, span: Span, mut rest: &[Token<'a>]) -> Result<bool> {
        let (mut tested, mut expanded) = (Vec::new(), Vec::new());
        while let [first, after @ ..] = rest {
            let (name, after) = match after {
                [open, name, close, after @ ..]
                    if (first.text, open.text, close.text) == ("defined", "(", ")") =>
                {
                    (Some(name), after)
                }
                [name, after @ ..] if first.text == "defined" => (Some(name), after),
                _ => (None, after),
            };
            let answer = name.map(|it| if self.macros.is_defined(it.text) { "1" } else { "0" });
            tested.push(answer.map_or(*first, |text| Token { kind: Kind::Number, text, ..*first }));
            rest = after;
        }
        self.macros.expand(&tested, &mut expanded, 0)?;
        evaluate(span, &expanded)
    }

    fn directive(&mut self, name: &Token<'a>, rest: &[Token<'a>]) -> Result<()> {
        match (name.text, rest) {
            ("define", _) => self.macros.define(macro_name(name, rest)?, &rest[1..])?,
            ("undef", _) => self.macros.undefine(macro_name(name, rest)?.text),
            ("include", _) => self.include(name.span, rest)?,
            ("error", _) => {
                return name.span.fail(Code::Preprocessor, format_args!("#error {}", spell(rest)));
            }
            ("pragma", [word]) if word.text == "once" => drop(self.once.insert(name.span.file)),
            ("pragma", [word, _, packing, _]) if word.text == "pack_matrix" => {
                self.out.push(Token { kind: Kind::Packing, ..*packing })
            }
            // Diagnostics give a file's real lines.
            ("pragma" | "line", _) => {}
            (other, _) => {
                let fault = name
                    .span
                    .fault(Code::Preprocessor, format_args!("unknown directive `#{other}`"));
                return Err(fault.suggest(
                    other,
                    [
                        "define", "undef", "include", "pragma", "ifdef", "ifndef", "elif", "else",
                        "endif",
                    ],
                ));
            }
        }
        Ok(())
    }

    fn include(&mut self, span: Span, rest: &[Token<'a>]) -> Result<()> {
        let mut tokens = rest.to_vec();
        if rest.first().is_some_and(|it| it.kind == Kind::Word) {
            tokens.clear();
            self.macros.expand(rest, &mut tokens, 0)?;
        }
        let (span, name) = match &tokens[..] {
            [name, ..] if name.kind == Kind::String => {
                (name.span, name.text[1..name.text.len() - 1].to_owned())
            }
            [open, name @ .., close] if (open.text, close.text) == ("<", ">") => {
                (span, spell(name))
            }
            _ => return span.fail(Code::Preprocessor, "expected a file's name in quotes"),
        };
        if self.open.len() > limits::INCLUDE_DEPTH {
            let fault = span.fault(
                Code::Include,
                format_args!("`{name}` is included more than {} files deep", limits::INCLUDE_DEPTH),
            );
            return Err(fault.help(
                "files probably include each other: add `#pragma once` or an `#ifndef` guard",
            ));
        }
        // Looking for a file costs far more than a token does.
        self.macros.spend(100, span)?;
        for at in (0..self.open.len()).rev() {
            let from = &self.macros.files[self.open[at] as usize].path;
            if let Some(file) = self
                .includes
                .open(&name, from)
                .map_err(|reason| span.fault(Code::Include, reason))?
            {
                let lexed = self.load(file)?;
                return if self.once.contains(&lexed.0) { Ok(()) } else { self.file(lexed) };
            }
        }
        Err(span
            .fault(Code::Include, format_args!("cannot find `{name}`"))
            .help("write its path from the folder of this file, or of one that includes this"))
    }
}

fn macro_name<'a>(directive: &Token, rest: &[Token<'a>]) -> Result<Token<'a>> {
    let name = rest.first().filter(|it| it.kind == Kind::Word).copied();
    name.ok_or_else(|| {
        directive
            .span
            .fault(Code::Preprocessor, format_args!("`#{}` needs a macro's name", directive.text))
    })
}
