//! The `cna` runtime's renderer that needs no window, driver or GPU.
//!
//! `docs/software-renderer.md` describes how it works.

mod geometry;
mod math;
mod memory;
mod programs;
mod queue;
mod raster;
mod renderer;
mod shader;
mod simd;
mod texture;
mod threads;
#[cfg(feature = "window")]
mod window;

pub use renderer::SoftwareRenderer;
