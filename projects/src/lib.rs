//! Readers of MGCB and XNA content projects.
