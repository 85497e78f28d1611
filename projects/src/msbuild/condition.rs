//! MSBuild's `Condition` expressions: `==`, `!=`, `and`, `or`, `!`, parentheses and `Exists`.

use cna_pipeline::paths::follow;
use cna_pipeline::{Diagnostic, Result, Utf8Path};

const MAX_DEPTH: usize = 64;

/// `expand` replaces the properties in an operand, and `folder` is where `Exists` starts.
pub(super) fn evaluate(
    text: &str,
    expand: &dyn Fn(&str) -> Result<String>,
    folder: &Utf8Path,
) -> Result<bool> {
    let mut parser = Parser { rest: text.trim(), expand, folder };
    let value = parser.rest.is_empty() || parser.any(0)?;
    parser.rest.is_empty().then_some(value).ok_or_else(unsupported)
}

fn unsupported() -> Diagnostic {
    Diagnostic::error("msbuild-unsupported", "this condition cannot be evaluated")
        .with_help("use only ==, !=, and, or, !, parentheses and Exists")
}

struct Parser<'a> {
    rest: &'a str,
    expand: &'a dyn Fn(&str) -> Result<String>,
    folder: &'a Utf8Path,
}

impl Parser<'_> {
    fn take(&mut self, token: &str) -> bool {
        let split = self.rest.split_at_checked(token.len());
        let found = split.filter(|(start, _)| start.eq_ignore_ascii_case(token));
        self.rest = found.map_or(self.rest, |(_, rest)| rest.trim_start());
        found.is_some()
    }

    fn closed<T>(&mut self, inside: T) -> Result<T> {
        self.take(")").then_some(inside).ok_or_else(unsupported)
    }

    fn any(&mut self, depth: usize) -> Result<bool> {
        let mut value = self.all(depth)?;
        while self.take("or") {
            value |= self.all(depth)?;
        }
        Ok(value)
    }

    fn all(&mut self, depth: usize) -> Result<bool> {
        let mut value = self.one(depth)?;
        while self.take("and") {
            value &= self.one(depth)?;
        }
        Ok(value)
    }

    fn one(&mut self, depth: usize) -> Result<bool> {
        if depth > MAX_DEPTH {
            let message = format!("this condition is nested over {MAX_DEPTH} deep");
            return Err(Diagnostic::error("limit", message));
        }
        if self.take("!") {
            return Ok(!self.one(depth + 1)?);
        }
        if self.take("(") {
            let value = self.any(depth + 1)?;
            return self.closed(value);
        }
        let left = self.operand()?;
        if left == "exists" && self.take("(") {
            let path = self.operand_as_written()?;
            let exists = follow(self.folder, &path).exists()
                || cna_pipeline::find_file(self.folder, &path)?.is_some();
            return self.closed(exists && !path.is_empty());
        }
        if self.take("==") {
            Ok(left == self.operand()?)
        } else if self.take("!=") {
            Ok(left != self.operand()?)
        } else {
            left.parse().map_err(|_| unsupported())
        }
    }

    /// Comparisons ignore letter case.
    fn operand(&mut self) -> Result<String> {
        Ok(self.operand_as_written()?.to_lowercase())
    }

    fn operand_as_written(&mut self) -> Result<String> {
        let split = if let Some(quoted) = self.rest.strip_prefix('\'') {
            quoted.split_once('\'')
        } else if self.rest.starts_with("$(") {
            self.rest.find(')').map(|end| self.rest.split_at(end + 1))
        } else {
            let end = self.rest.find(|c: char| !c.is_alphanumeric() && !"._".contains(c));
            let split = self.rest.split_at(end.unwrap_or(self.rest.len()));
            Some(split).filter(|(word, _)| !word.is_empty())
        };
        let (operand, rest) = split.ok_or_else(unsupported)?;
        self.rest = rest.trim_start();
        (self.expand)(operand)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str) -> Option<bool> {
        let expand = |text: &str| Ok(text.replace("$(A)", "Debug").replace("$(B)", ""));
        evaluate(text, &expand, env!("CARGO_MANIFEST_DIR").into()).ok()
    }

    #[test]
    fn conditions_mean_what_they_do_in_msbuild() {
        for (text, expected) in [
            (" ", true),
            (" '$(A)|x86' == 'debug|X86' ", true),
            ("$(B) == '' Or $(B) == '*Undefined*'", true),
            ("true or false AND false", true),
            ("(true or false) and false", false),
            ("!('$(A)' != Debug)", true),
            (r"Exists('.\cargo.TOML') and Exists ('src')", true),
            ("Exists('$(B)') or Exists('absent')", false),
        ] {
            assert_eq!(check(text), Some(expected), "{text}");
        }
    }

    #[test]
    fn what_is_not_understood_is_an_error() {
        for text in ["1 < 2", "'a", "(true", "true true", "é(", "'a' ==", &"!".repeat(100_000)] {
            assert_eq!(check(text), None, "{text}");
        }
    }
}
