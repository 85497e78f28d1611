//! Direct3D 9 shaders as WGSL and GLSL.
