//! Tests of the runtime through its public interface.

mod corpus;
mod data;
mod folder;
mod names;
mod references;
mod reload;
mod threads;
