//! The cna runtime's renderer on wgpu.
