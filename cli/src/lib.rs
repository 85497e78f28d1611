//! A fast content compiler for XNA, FNA, MonoGame and CNA.
