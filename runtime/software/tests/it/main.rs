//! Tests of the renderer through its trait. The runtime's conformance suite covers the rest.

mod bad_input;
#[path = "../../../render/checks/mod.rs"]
mod checks;
mod queue;
mod rasterizer;
mod subject;
mod textures;
