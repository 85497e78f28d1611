//! Source files, places in them, and messages about those places.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// The text of an effect or of a file that it includes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceFile {
    /// What diagnostics call it. Two files with one path are the same file.
    pub path: Arc<str>,
    /// Its contents.
    pub text: Arc<str>,
}

impl SourceFile {
    /// A file with these contents.
    pub fn new(path: &str, text: &str) -> Self {
        Self { path: path.into(), text: text.into() }
    }
}

/// An error, or a remark about an effect that compiled.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    /// A stable name for this kind of problem.
    pub code: Code,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The file at fault.
    pub file: SourceFile,
    /// The bytes of its text that are at fault.
    pub range: Range<usize>,
}

impl Diagnostic {
    /// The line of the fault, counted from 1.
    pub fn line(&self) -> usize {
        self.file.text.bytes().take(self.range.start).filter(|&byte| byte == b'\n').count() + 1
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: [{}] {}", self.file.path, self.line(), self.code.name(), self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

impl std::error::Error for Diagnostic {}

/// The kinds of diagnostic.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Code {
    /// A directive or a macro is wrong.
    Preprocessor,
    /// An included file cannot be had.
    Include,
    /// The text is not HLSL.
    Syntax,
    /// A name is unknown or taken.
    Name,
    /// A value has the wrong type.
    Type,
    /// An input or output has no semantic, or one that the stage lacks.
    Semantic,
    /// A state or its value is unknown.
    State,
    /// The construct is from shader model 4, or is assembly.
    Unsupported,
    /// The source is too large or too deep for the compiler.
    TooComplex,
    /// A shader does not fit its shader model or the profile.
    Profile,
    /// MonoGame's OpenGL runtime has no way to do something.
    MonoGame,
    /// The compiler made invalid code.
    Internal,
    /// A remark: a shader was built for model 3.
    Promoted,
    /// A remark: a shader is longer than some devices take.
    Long,
    /// A remark: the runtime will not apply a state.
    IgnoredState,
    /// A remark: MonoGame will give a shader other values than XNA did.
    Approximated,
}

impl Code {
    /// Its name in messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::Preprocessor => "effect-preprocessor",
            Self::Include => "effect-include",
            Self::Syntax => "effect-syntax",
            Self::Name => "effect-name",
            Self::Type => "effect-type",
            Self::Semantic => "effect-semantic",
            Self::State => "effect-state",
            Self::Unsupported => "effect-unsupported",
            Self::TooComplex => "effect-too-complex",
            Self::Profile => "effect-profile",
            Self::MonoGame => "effect-monogame",
            Self::Approximated => "effect-approximated",
            Self::Internal => "effect-internal",
            Self::Promoted => "effect-promoted",
            Self::Long => "effect-long",
            Self::IgnoredState => "effect-ignored-state",
        }
    }
}

/// Some bytes of one of the files read so far.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn fault(self, code: Code, message: impl fmt::Display) -> Fault {
        Fault(Box::new(Details { code, message: message.to_string(), help: None, span: self }))
    }

    pub fn fail<T>(self, code: Code, message: impl fmt::Display) -> Result<T> {
        Err(self.fault(code, message))
    }

    /// Refuses a construct that Direct3D 9 lacks.
    pub fn model_4<T>(self, construct: &str, instead: &str) -> Result<T> {
        Err(self
            .fault(
                Code::Unsupported,
                format_args!("{construct} needs shader model 4; XNA has models 2 and 3"),
            )
            .help(instead))
    }
}

/// A [`Diagnostic`] whose file is still a number.
#[derive(Debug, Clone)]
pub(crate) struct Fault(pub Box<Details>);

#[derive(Debug, Clone)]
pub(crate) struct Details {
    pub code: Code,
    pub message: String,
    pub help: Option<String>,
    pub span: Span,
}

pub(crate) type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    pub fn help(mut self, help: impl fmt::Display) -> Self {
        self.0.help = Some(help.to_string());
        self
    }

    /// Offers the closest of `known` to `word`, if any is close.
    pub fn suggest<'a>(self, word: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let word = word.to_lowercase();
        let scored =
            known.into_iter().map(|it| (strsim::jaro_winkler(&word, &it.to_lowercase()), it));
        match scored.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1))) {
            Some((likeness, name)) if likeness > 0.85 => {
                self.help(format_args!("did you mean `{name}`?"))
            }
            _ => self,
        }
    }

    pub fn resolve(self, files: &[SourceFile]) -> Diagnostic {
        let Details { code, message, help, span } = *self.0;
        Diagnostic {
            code,
            message,
            help,
            file: files[span.file as usize].clone(),
            range: span.start as usize..span.end as usize,
        }
    }
}
