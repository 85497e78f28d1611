//! What differs between the languages.

use cna_formats::effect::{Comparison, Register, lanes};

/// How a texture read chooses its level.
pub enum Level {
    /// From the neighbouring pixels, with what is added to that.
    Implicit(Option<String>),
    Explicit(String),
    Gradients(String, String),
}

/// A texture read.
pub struct Sample {
    /// The sampler's place among the declared ones.
    pub position: usize,
    pub coordinates: String,
    pub level: Level,
}

/// A language, and the place of what a shader reads. Every expression that goes in or comes out
/// binds as tightly as a call.
pub trait Dialect {
    /// The types of one to four floats.
    const FLOATS: [&str; 4];
    const INTEGER: &str;
    const INVERSE_SQRT: &str;
    /// What precedes the name of a function that returns nothing.
    const PROCEDURE: &str;

    /// A statement that declares a variable with a first value.
    fn local(kind: &str, name: &str, value: &str) -> String;
    /// Declares a register, or an array of them.
    fn global(name: &str, len: Option<usize>) -> String;
    /// Declares a register with a fixed value, unless the language cannot spell that.
    fn definition(name: &str, value: [f32; 4]) -> Option<String>;
    /// A statement that sets some components of a register.
    fn assign(register: &str, mask: u8, value: &str) -> String;
    fn compare(comparison: Comparison, a: &str, b: &str, width: usize) -> String;
    /// Chooses for each component, so that a NaN on the other side does no harm.
    fn select(&mut self, condition: &str, yes: &str, no: &str, width: usize) -> String;
    /// A constant register of any kind as four floats.
    fn constant(&mut self, register: Register) -> String;
    /// The float register that lies `shift`, an integer, after `base`.
    fn indexed_constant(&mut self, base: u16, shift: &str) -> String;
    fn sample(&mut self, sample: Sample) -> String;
    /// The change towards the next pixel to the right, or downwards.
    fn derivative(&mut self, value: &str, downwards: bool) -> String;
}

pub const COMPONENTS: [char; 4] = ['x', 'y', 'z', 'w'];

/// The letters of a write mask.
pub fn letters(mask: u8) -> String {
    lanes(mask).map(|lane| COMPONENTS[lane]).collect()
}

pub fn operator(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Gt => ">",
        Comparison::Eq => "==",
        Comparison::Ge => ">=",
        Comparison::Lt => "<",
        Comparison::Ne => "!=",
        Comparison::Le => "<=",
    }
}
