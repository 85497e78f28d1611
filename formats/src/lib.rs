//! The data types and readers of compiled XNA content.
