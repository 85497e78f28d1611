//! A model, framed and lit.

use cna::graphics::*;

use crate::{BACKDROP, Orbit};

/// Clears the target and draws a model with XNA's default lights.
pub fn draw_model(device: &GraphicsDevice, model: &Model, orbit: &Orbit) -> Result<()> {
    let bounds = model.bounding_sphere().unwrap_or_default();
    let camera = orbit.matrices(bounds, device.viewport().aspect_ratio());
    device.clear(BACKDROP)?;
    device.set_blend_state(BlendState::ALPHA_BLEND);
    device.set_depth_stencil_state(DepthStencilState::DEFAULT);
    device.set_rasterizer_state(RasterizerState::CULL_COUNTER_CLOCKWISE);
    device.set_sampler_state(0, SamplerState::LINEAR_WRAP)?;
    for (mesh, world) in model.placed_meshes() {
        for part in &mesh.mesh_parts {
            let Some(effect) = &part.effect else { continue };
            let mut elements = part.vertex_buffer.declaration().elements.iter();
            let (mut material, matrices) = (effect.lock(), Matrices { world, ..camera });
            if elements.any(|it| it.usage == VertexElementUsage::Normal) {
                material.set_lights(Lights::DEFAULT_RIG);
            }
            match &mut *material {
                Material::Custom(effect) => crate::effect::guess_matrices(effect, &matrices)?,
                stock => stock.set_matrices(matrices)?,
            }
        }
        mesh.draw(device)?;
    }
    Ok(())
}
