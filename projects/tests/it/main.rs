//! Tests of the project readers through their public interface.

mod command_line;
mod contentproj;
mod corpus;
mod folder;
mod handover;
mod mgcb;
mod parameters;
