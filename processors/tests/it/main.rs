//! Importers and processors together, driven through real builds.

mod audio_tools;
mod fonts;
mod songs;
mod sound_effects;
mod workspace;
