//! A runtime for XNA content.
