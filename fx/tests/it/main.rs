//! The compiler's tests. Those of `real` need the effects of the shared folder's `effects.tsv`.

mod bad_input;
mod builds;
mod effects;
mod language;
mod mgfx;
mod mojoshader;
mod monogame;
mod random;
mod real;
mod scene;
mod support;
