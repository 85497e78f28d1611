//! Builds models through a real session, and looks at what comes out.

mod bad_input;
mod classic;
mod corpus;
mod drawn;
mod fna;
mod gltf_features;
mod limits;
mod poses;
mod scenes;
mod sketch;
mod textures;
mod unpack;
mod workspace;
