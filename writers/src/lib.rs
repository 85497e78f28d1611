//! Writers of compiled XNA content.
