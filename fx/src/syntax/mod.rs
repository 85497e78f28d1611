//! From text to a syntax tree.

pub mod ast;
mod condition;
mod declarations;
mod expressions;
mod lexer;
mod macros;
mod parser;
mod preprocessor;
mod statements;
mod switch;

pub use parser::parse;
pub use preprocessor::preprocess;
