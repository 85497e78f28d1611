//! Builds projects, and measures what the engine and FAudio make of the banks.

mod bad_input;
mod corpus;
mod events;
mod faudio;
mod interactive;
mod limits;
mod projects;
mod streaming;
mod studio;
mod variations;
