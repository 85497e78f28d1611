//! Compiles XACT projects to banks, and unpacks banks to projects.
//!
//! A project is an `.xap` file from Microsoft's editor, or an `.xact` file in TOML. Both are read
//! into one [`Project`]. Its settings and sound banks are then only written out. Each wave bank is
//! an asset of its own, so that a wave that changes or is missing concerns only its bank.

mod build;
mod form;
mod project;
mod unpack;
mod xap;

pub use build::{KIND, kinds};
pub use project::Project;
pub use unpack::{Unpacked, unpack};
