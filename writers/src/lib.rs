//! Writers of compiled XNA content: the inverse of `cna-formats`, file for file.

pub mod effect;
pub mod export;
pub mod lzx;
pub mod mgfx;
pub mod xact;
pub mod xnb;
