//! The syntax tree. Every node lives in one arena.

use foldhash::HashSet;

use crate::diagnostic::Span;
use crate::types::{Scalar, Type};

#[derive(Debug, Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub struct Unit<'a> {
    pub items: Vec<Item<'a>>,
    /// The names that anything is assigned to, in any scope.
    pub assigned: HashSet<&'a str>,
}

#[derive(Clone, Copy)]
pub enum Item<'a> {
    Declarations(Declarations<'a>),
    Function(&'a Function<'a>),
    Technique(Block<'a, Block<'a, StateAssignment<'a>>>),
}

/// A technique or a pass.
#[derive(Clone, Copy)]
pub struct Block<'a, T> {
    pub name: &'a str,
    pub annotations: &'a [Declarations<'a>],
    pub contents: &'a [T],
}

#[derive(Clone, Copy)]
pub struct StateAssignment<'a> {
    pub name: Name<'a>,
    pub index: Option<&'a Expr<'a>>,
    pub value: &'a Expr<'a>,
}

#[derive(Clone, Copy, Default)]
pub struct Modifiers {
    pub is_static: bool,
    pub is_const: bool,
    pub is_uniform: bool,
    pub is_shared: bool,
    pub is_typedef: bool,
    pub is_in: bool,
    pub is_out: bool,
    pub row_major: bool,
}

#[derive(Clone, Copy)]
pub enum TypeName<'a> {
    BuiltIn(Type<'a>),
    Named(Name<'a>),
    Struct(Name<'a>, &'a [Declarations<'a>]),
}

/// A type and the variables that share it.
#[derive(Clone, Copy)]
pub struct Declarations<'a> {
    pub modifiers: Modifiers,
    pub ty: TypeName<'a>,
    pub variables: &'a [Variable<'a>],
}

#[derive(Clone, Copy)]
pub struct Variable<'a> {
    pub name: Name<'a>,
    /// `None` takes its length from the initialiser.
    pub dimensions: &'a [Option<&'a Expr<'a>>],
    pub semantic: Option<Name<'a>>,
    pub registers: &'a [Binding<'a>],
    pub annotations: &'a [Declarations<'a>],
    pub initialiser: Option<&'a Expr<'a>>,
}

/// `register(ps, c4)`
#[derive(Clone, Copy)]
pub struct Binding<'a> {
    pub profile: Option<&'a str>,
    pub letter: u8,
    pub index: u16,
}

pub struct Function<'a> {
    pub name: Name<'a>,
    pub result: TypeName<'a>,
    pub semantic: Option<Name<'a>>,
    /// Each has one variable.
    pub parameters: &'a [Declarations<'a>],
    pub body: Option<Stmt<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attribute {
    Branch,
    Flatten,
    Loop,
    Unroll,
}

#[derive(Clone, Copy)]
pub enum Stmt<'a> {
    Block(&'a [Stmt<'a>]),
    Declarations(&'a Declarations<'a>),
    Expr(&'a Expr<'a>),
    If(Option<Attribute>, &'a Expr<'a>, &'a [Stmt<'a>; 2]),
    Loop(&'a Loop<'a>),
    Return(Span, Option<&'a Expr<'a>>),
    Break(Span),
    Continue(Span),
    Discard(Span),
}

pub struct Loop<'a> {
    pub span: Span,
    pub attribute: Option<Attribute>,
    /// The argument of `[unroll]`.
    pub at_most: Option<&'a Expr<'a>>,
    pub start: Stmt<'a>,
    pub test: Option<&'a Expr<'a>>,
    /// Whether it is a `do` loop.
    pub tests_last: bool,
    pub step: Option<&'a Expr<'a>>,
    pub body: Stmt<'a>,
}

pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
}

pub type Exprs<'a> = &'a [&'a Expr<'a>];

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    Number(Scalar, f64),
    String(&'a str),
    Name(&'a str),
    Unary(Unary, &'a Expr<'a>),
    /// Operators applied from left to right. A long sum is thus wide rather than deep.
    Chain(&'a Expr<'a>, &'a [(Binary, Span, &'a Expr<'a>)]),
    Assign(Option<Binary>, &'a Expr<'a>, &'a Expr<'a>),
    /// `++` or `--`.
    Step {
        target: &'a Expr<'a>,
        by: f64,
        gives_old: bool,
    },
    Conditional(&'a Expr<'a>, &'a Expr<'a>, &'a Expr<'a>),
    Sequence(Exprs<'a>),
    Member(&'a Expr<'a>, &'a str),
    Index(&'a Expr<'a>, &'a Expr<'a>),
    Call(&'a str, Exprs<'a>),
    Construct(TypeName<'a>, Exprs<'a>),
    Cast(TypeName<'a>, &'a [Option<&'a Expr<'a>>], &'a Expr<'a>),
    /// An initialiser in braces.
    List(Exprs<'a>),
    SamplerState(&'a [StateAssignment<'a>]),
    Compile(&'a Compile<'a>),
}

/// `compile ps_2_0 Main(arguments)`
pub struct Compile<'a> {
    pub profile: Name<'a>,
    pub function: Name<'a>,
    pub arguments: Exprs<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Binary {
    /// The operator and how tightly it binds.
    pub fn from_symbol(symbol: &str) -> Option<(Self, u8)> {
        Some(match symbol {
            "||" => (Self::Or, 1),
            "&&" => (Self::And, 2),
            "|" => (Self::BitOr, 3),
            "^" => (Self::BitXor, 4),
            "&" => (Self::BitAnd, 5),
            "==" => (Self::Equal, 6),
            "!=" => (Self::NotEqual, 6),
            "<" => (Self::Less, 7),
            ">" => (Self::Greater, 7),
            "<=" => (Self::LessEqual, 7),
            ">=" => (Self::GreaterEqual, 7),
            "<<" => (Self::ShiftLeft, 8),
            ">>" => (Self::ShiftRight, 8),
            "+" => (Self::Add, 9),
            "-" => (Self::Subtract, 9),
            "*" => (Self::Multiply, 10),
            "/" => (Self::Divide, 10),
            "%" => (Self::Remainder, 10),
            _ => return None,
        })
    }

    /// The result, if the left operand settles it.
    pub fn short_circuit(self, left: i64) -> Option<i64> {
        match (self, left != 0) {
            (Self::Or, true) => Some(1),
            (Self::And, false) => Some(0),
            _ => None,
        }
    }

    /// `None` for a division by zero.
    pub fn on_integers(self, a: i64, b: i64) -> Option<i64> {
        Some(match self {
            Self::Or => (a != 0 || b != 0).into(),
            Self::And => (a != 0 && b != 0).into(),
            Self::BitOr => a | b,
            Self::BitXor => a ^ b,
            Self::BitAnd => a & b,
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::Greater => (a > b).into(),
            Self::LessEqual => (a <= b).into(),
            Self::GreaterEqual => (a >= b).into(),
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => a.wrapping_shr(b as u32),
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a.checked_div(b)?,
            Self::Remainder => a.checked_rem(b)?,
        })
    }
}
