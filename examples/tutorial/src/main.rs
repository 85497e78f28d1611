//! The code of `docs/first-game.md`.
#![allow(dead_code, reason = "the reader calls the later functions")]

include!(concat!(env!("OUT_DIR"), "/tutorial.rs"));
