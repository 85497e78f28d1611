//! What the tests share.

pub use cna::graphics::*;
pub use cna::*;
pub use cna_preview as preview;
pub use cna_testkit::Picture;

/// The side of the back buffer that tests start with.
pub const SIDE: i32 = 16;
pub const WHOLE: Rectangle = Rectangle::new(0, 0, SIDE, SIDE);
pub const KINDS: [RendererKind; 2] = [RendererKind::Software, RendererKind::Gpu];

pub type Outcome = std::result::Result<(), Box<dyn std::error::Error>>;

/// Makes two tests of each function, which gets a black device that culls nothing.
macro_rules! on_both {
    ($(fn $name:ident($device:ident) $body:block)*) => {$(
        mod $name {
            use super::*;

            fn run($device: &GraphicsDevice) -> Outcome {
                $body;
                Ok(())
            }

            #[test]
            fn software() -> Outcome {
                run(&device(RendererKind::Software))
            }

            #[test]
            fn gpu() -> Outcome {
                run(&device(RendererKind::Gpu))
            }
        }
    )*};
}

pub fn device(kind: RendererKind) -> GraphicsDevice {
    let device =
        GraphicsDevice::new(kind, PresentationParameters::new(SIDE as u32, SIDE as u32)).unwrap();
    device.set_rasterizer_state(RasterizerState::CULL_NONE);
    device.clear(Color::BLACK).unwrap();
    device
}

pub fn compile(source: &str) -> CompiledEffect {
    let source = cna_fx::SourceFile::new("test.fx", source);
    cna_fx::compile(&source, &Default::default(), &mut cna_fx::NoIncludes)
        .unwrap_or_else(|it| panic!("{it}"))
        .effect
}

/// An effect that passes positions, colours and coordinates on to the pixel shader `Main`.
pub fn shade(device: &GraphicsDevice, source: &str) -> Effect {
    let source = format!(
        "{source}
        void Pass(inout float4 p : POSITION, inout float4 c : COLOR, inout float2 uv : TEXCOORD) {{}}
        technique {{ pass {{ VertexShader = compile vs_3_0 Pass(); PixelShader = compile ps_3_0 Main(); }} }}"
    );
    let effect = Effect::from_compiled(device, compile(&source)).unwrap();
    effect.apply(device).unwrap();
    effect
}

/// Has draws show their vertices' colours.
pub fn flat(device: &GraphicsDevice) {
    BasicEffect { vertex_color_enabled: true, ..Default::default() }.apply(device).unwrap();
}

/// The place in clip space of a point in the viewport, whose pixels have whole centres.
pub fn at(device: &GraphicsDevice, x: f32, y: f32, depth: f32) -> Vector3 {
    let half = device.viewport().bounds.size().to_vector2() / 2.0;
    vec3(x / half.x - 1.0, 1.0 - y / half.y, depth)
}

/// A clockwise strip over just these pixels, with coordinates from 0 to 1.
pub fn quad(
    device: &GraphicsDevice,
    area: Rectangle,
    depth: f32,
    color: Color,
) -> [VertexPositionColorTexture; 4] {
    [Vector2::ZERO, Vector2::X, Vector2::Y, Vector2::ONE].map(|corner| {
        let place = area.location().to_vector2() + corner * area.size().to_vector2() - 0.5;
        VertexPositionColorTexture::new(at(device, place.x, place.y, depth), color, corner)
    })
}

/// Draws a [`quad`] with the effect that was last applied.
pub fn cover(
    device: &GraphicsDevice,
    area: Rectangle,
    depth: f32,
    color: Color,
) -> graphics::Result<()> {
    device.draw_user_primitives(PrimitiveType::TriangleStrip, &quad(device, area, depth, color))
}

/// Shades the whole viewport.
pub fn fill(device: &GraphicsDevice) -> graphics::Result<()> {
    let size = device.viewport().bounds.size();
    cover(device, Rectangle::new(0, 0, size.x, size.y), 0.0, Color::WHITE)
}

pub fn picture_of(texture: &Texture2D) -> Picture {
    let pixels = texture.to_colors().unwrap().into_iter().map(Color::to_array).collect();
    Picture { width: texture.width(), pixels }
}

pub fn picture(device: &GraphicsDevice) -> Picture {
    picture_of(&device.back_buffer())
}

pub fn pixel(device: &GraphicsDevice, x: i32, y: i32) -> Color {
    let mut color = [Color::TRANSPARENT];
    device.get_back_buffer_data(Some(Rectangle::new(x, y, 1, 1)), &mut color).unwrap();
    color[0]
}

/// The pixels of the back buffer that have this colour, row by row.
pub fn places(device: &GraphicsDevice, color: Color) -> Vec<(i32, i32)> {
    let Picture { width, pixels } = picture(device);
    let found = (0..).zip(pixels).filter(|it| it.1 == color.to_array());
    found.map(|(index, _)| (index % width as i32, index / width as i32)).collect()
}

pub fn inside(area: Rectangle) -> Vec<(i32, i32)> {
    (area.y..area.bottom()).flat_map(|y| (area.x..area.right()).map(move |x| (x, y))).collect()
}

/// Checks that no channel is further off than rounding takes it.
#[track_caller]
pub fn assert_near(found: Color, expected: impl Into<Color>, what: impl std::fmt::Debug) {
    let expected = expected.into();
    let mut channels = found.to_array().into_iter().zip(expected.to_array());
    assert!(channels.all(|(a, b)| a.abs_diff(b) <= 1), "{what:?}: {found:?} for {expected:?}");
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(result: graphics::Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "`{message}` lacks `{words}`");
}

/// Draws the whole of a new `Vector4` target, and gives its pixels.
pub fn floats(device: &GraphicsDevice, width: u32, height: u32) -> Vec<Vector4> {
    let options = RenderTargetOptions { format: SurfaceFormat::Vector4, ..Default::default() };
    let target = RenderTarget2D::new(device, width, height, options).unwrap();
    device.set_render_target(Some(&target)).unwrap();
    fill(device).unwrap();
    device.set_render_target(None).unwrap();
    let mut pixels = vec![Vector4::ZERO; (width * height) as usize];
    target.get_data(0, None, &mut pixels).unwrap();
    pixels
}

pub fn solid(device: &GraphicsDevice, color: Color) -> Texture2D {
    Texture2D::from_colors(device, 1, 1, &[color]).unwrap()
}

/// Red and green above blue and white.
pub const CORNERS: [Color; 4] = [Color::RED, Color::LIME, Color::BLUE, Color::WHITE];

pub fn corners(device: &GraphicsDevice) -> Texture2D {
    Texture2D::from_colors(device, 2, 2, &CORNERS).unwrap()
}
