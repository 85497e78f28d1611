//! Seeded scenes with perspective, clipping, mipmaps, blending, stencil and a render target.

use crate::rig::*;

pub const SIZE: u32 = 96;

/// Triangles that share their states. `Scenes.cs` has the same tables of states.
#[derive(Debug)]
pub struct Layer {
    /// Indices into the tables of textures, samplers, blends, depth states and culling.
    pub states: [usize; 5],
    pub vertices: Vec<VertexPositionColorTexture>,
}

/// The layers of a render target, and then those of the picture, which may show that target.
pub fn scene(seed: u64) -> [Vec<Layer>; 2] {
    let mut random = fastrand::Rng::with_seed(seed);
    [2, 3].map(|textures| {
        let layer = |_| {
            let states = [textures, 3, 3, 5, 2].map(|count| random.usize(..count));
            let vertex = |_| {
                let mut between = |low: f32, high: f32| low + random.f32() * (high - low);
                // Some lie behind the camera, and some beyond the far plane.
                let position = vec3(between(-5.0, 5.0), between(-5.0, 5.0), between(-12.0, 1.0));
                let uv = vec2(between(-1.0, 2.0), between(-1.0, 2.0));
                VertexPositionColorTexture::new(
                    position,
                    [(); 4].map(|()| random.u8(60..)).into(),
                    uv,
                )
            };
            Layer { states, vertices: (0..12).map(vertex).collect() }
        };
        (0..6).map(layer).collect()
    })
}

/// Smooth ramps, with a blue that tells the level.
pub fn texels(level: usize) -> Vec<Color> {
    let side = 64 >> level;
    let ramp = |at: usize| (255 - (2 * at + 1).abs_diff(side) * 255 / side) as u8;
    (0..side * side)
        .map(|it| Color::rgb(ramp(it % side), ramp(it / side), 255 - 40 * level as u8))
        .collect()
}

pub fn draw(device: &GraphicsDevice, scene: &[Vec<Layer>; 2]) -> graphics::Result<Picture> {
    device.reset(PresentationParameters::new(SIZE, SIZE))?;
    let options = RenderTargetOptions { mipmaps: true, ..device.back_buffer().options() };
    let target = RenderTarget2D::new(device, 64, 64, options)?;
    let ramps = Texture2D::new(device, 64, 64, true, SurfaceFormat::Color)?;
    (0..7).try_for_each(|level| ramps.set_data(level, None, &texels(level)))?;
    let textures = [None, Some(ramps), Some((*target).clone())];
    let samplers = [
        SamplerState::LINEAR_WRAP,
        SamplerState::LINEAR_CLAMP,
        SamplerState::new(Filter::Linear, TextureAddressMode::Mirror),
    ];
    let blends = [BlendState::OPAQUE, BlendState::NON_PREMULTIPLIED, BlendState::ADDITIVE];
    let stencil = |function, pass| DepthStencilState {
        stencil_enable: true,
        stencil: StencilFace { function, pass, ..StencilFace::KEEP },
        ..DepthStencilState::DEFAULT
    };
    let depths = [
        DepthStencilState::DEFAULT,
        DepthStencilState::DEPTH_READ,
        DepthStencilState::NONE,
        stencil(CompareFunction::Always, StencilOperation::Increment),
        stencil(CompareFunction::Equal, StencilOperation::Invert),
    ];
    let culls = [RasterizerState::CULL_NONE, RasterizerState::CULL_CLOCKWISE];
    let matrices = Matrices {
        projection: matrix::perspective_field_of_view(1.2, 1.0, 1.0, 10.0),
        ..Default::default()
    };
    for (layers, target) in scene.iter().zip([Some(&target), None]) {
        device.set_render_target(target)?;
        device.clear(Color::DARK_SLATE_GRAY)?;
        for Layer { states: [texture, sampler, blend, depth, cull], vertices } in layers {
            device.set_sampler_state(0, samplers[*sampler])?;
            device.set_blend_state(blends[*blend]);
            device.set_depth_stencil_state(depths[*depth]);
            device.set_rasterizer_state(culls[*cull]);
            BasicEffect {
                matrices,
                texture: textures[*texture].clone(),
                vertex_color_enabled: true,
                ..Default::default()
            }
            .apply(device)?;
            device.draw_user_primitives(PrimitiveType::TriangleList, vertices)?;
        }
    }
    Ok(picture(device))
}

/// Renderers may estimate the mipmap level differently, and round a clipped edge either way.
#[track_caller]
pub fn assert_alike(ours: &Picture, theirs: &Picture, seed: u64) {
    let (all, apart) = (ours.pixels.len(), ours.pixels_apart(theirs, 4));
    assert!(ours.drawn() > all / 4, "seed {seed} draws little");
    assert!(apart < all / 100, "with seed {seed}, {apart} pixels differ");
}

#[test]
fn the_renderers_agree() -> Outcome {
    let [software, gpu] = KINDS.map(device);
    for seed in 0..24 {
        assert_alike(&draw(&software, &scene(seed))?, &draw(&gpu, &scene(seed))?, seed);
    }
    Ok(())
}
