//! Tests that every renderer passes. Its test binary includes this module beside one named
//! `subject`, which says how to open it and in which variants.

mod real;
mod rules;
mod shaders;
pub mod support;
