//! Tests of the runtime through its public interface.

#[cfg(feature = "audio")]
mod audio;
mod corpus;
mod data;
mod folder;
mod game;
mod names;
mod readers;
mod references;
mod reload;
mod sources;
mod threads;
