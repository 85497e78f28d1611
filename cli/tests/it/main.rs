//! Tests that drive the real program.

mod build_systems;
mod cache;
mod command_line;
#[cfg(target_os = "linux")]
mod damaged;
mod effects;
mod example;
mod folders;
mod game_data;
mod image_formats;
mod incremental;
mod init;
mod manifest;
mod pairs;
#[cfg(feature = "runtime")]
mod pictures;
mod projects;
mod safety;
#[cfg(unix)]
mod stress;
mod studio;
mod textures;
mod unpack;
mod verify;
mod video;
mod watch;
mod xact;
