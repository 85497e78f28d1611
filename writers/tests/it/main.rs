//! The readers and writers, tested together and against what other tools made.

mod corpus;
mod fna;
