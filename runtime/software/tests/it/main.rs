//! Tests of the renderer through its trait. The runtime's conformance suite covers the rest.

mod bad_input;
mod rasterizer;
mod real;
mod shaders;
mod support;
mod textures;
