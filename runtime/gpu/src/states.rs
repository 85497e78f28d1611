//! XNA's states in wgpu's terms.

use cna_formats::VertexElementFormat;
use cna_render::*;

/// A target without alpha blends as if that were 1, whatever the device holds there.
pub fn blend(state: &BlendState, has_alpha: bool) -> Option<wgpu::BlendState> {
    state.blends().then(|| wgpu::BlendState {
        color: equation(state.color, |it| factor(it, has_alpha)),
        alpha: equation(state.alpha, |it| match it {
            Blend::SourceAlphaSaturation => wgpu::BlendFactor::One,
            _ => factor(it, has_alpha),
        }),
    })
}

fn equation(
    it: BlendEquation,
    factor: impl Fn(Blend) -> wgpu::BlendFactor,
) -> wgpu::BlendComponent {
    use wgpu::BlendOperation::*;
    let (operation, factors) = match it.function {
        BlendFunction::Add => (Add, [it.source, it.destination]),
        BlendFunction::Subtract => (Subtract, [it.source, it.destination]),
        BlendFunction::ReverseSubtract => (ReverseSubtract, [it.source, it.destination]),
        BlendFunction::Min => (Min, [Blend::One; 2]),
        BlendFunction::Max => (Max, [Blend::One; 2]),
    };
    let [src_factor, dst_factor] = factors.map(factor);
    wgpu::BlendComponent { src_factor, dst_factor, operation }
}

fn factor(blend: Blend, has_alpha: bool) -> wgpu::BlendFactor {
    use wgpu::BlendFactor::*;
    match blend {
        Blend::DestinationAlpha if !has_alpha => One,
        Blend::InverseDestinationAlpha | Blend::SourceAlphaSaturation if !has_alpha => Zero,
        Blend::One => One,
        Blend::Zero => Zero,
        Blend::SourceColor => Src,
        Blend::InverseSourceColor => OneMinusSrc,
        Blend::SourceAlpha => SrcAlpha,
        Blend::InverseSourceAlpha => OneMinusSrcAlpha,
        Blend::DestinationColor => Dst,
        Blend::InverseDestinationColor => OneMinusDst,
        Blend::DestinationAlpha => DstAlpha,
        Blend::InverseDestinationAlpha => OneMinusDstAlpha,
        Blend::BlendFactor => Constant,
        Blend::InverseBlendFactor => OneMinusConstant,
        Blend::SourceAlphaSaturation => SrcAlphaSaturated,
    }
}

/// Clockwise is the front.
pub fn depth_stencil(
    state: &DepthStencilState,
    format: wgpu::TextureFormat,
    slope_scale: f32,
) -> wgpu::DepthStencilState {
    let tests_depth = state.depth_buffer_enable;
    let function = if tests_depth { state.depth_buffer_function } else { CompareFunction::Always };
    let stencil = state.stencil_enable.then(|| wgpu::StencilState {
        front: stencil_face(state.stencil_for(true)),
        back: stencil_face(state.stencil_for(false)),
        read_mask: state.stencil_mask.into(),
        write_mask: state.stencil_write_mask.into(),
    });
    wgpu::DepthStencilState {
        format,
        depth_write_enabled: Some(tests_depth && state.depth_buffer_write_enable),
        depth_compare: Some(compare(function)),
        stencil: stencil.unwrap_or_default(),
        bias: wgpu::DepthBiasState { slope_scale, ..Default::default() },
    }
}

fn stencil_face(face: &StencilFace) -> wgpu::StencilFaceState {
    use wgpu::StencilOperation::*;
    let [pass_op, fail_op, depth_fail_op] =
        [face.pass, face.fail, face.depth_buffer_fail].map(|it| match it {
            StencilOperation::Keep => Keep,
            StencilOperation::Zero => Zero,
            StencilOperation::Replace => Replace,
            StencilOperation::Increment => IncrementWrap,
            StencilOperation::Decrement => DecrementWrap,
            StencilOperation::IncrementSaturation => IncrementClamp,
            StencilOperation::DecrementSaturation => DecrementClamp,
            StencilOperation::Invert => Invert,
        });
    wgpu::StencilFaceState { compare: compare(face.function), fail_op, depth_fail_op, pass_op }
}

fn compare(function: CompareFunction) -> wgpu::CompareFunction {
    use wgpu::CompareFunction::*;
    match function {
        CompareFunction::Always => Always,
        CompareFunction::Never => Never,
        CompareFunction::Less => Less,
        CompareFunction::LessEqual => LessEqual,
        CompareFunction::Equal => Equal,
        CompareFunction::GreaterEqual => GreaterEqual,
        CompareFunction::Greater => Greater,
        CompareFunction::NotEqual => NotEqual,
    }
}

pub fn cull(mode: CullMode) -> Option<wgpu::Face> {
    match mode {
        CullMode::None => None,
        CullMode::CullClockwiseFace => Some(wgpu::Face::Front),
        CullMode::CullCounterClockwiseFace => Some(wgpu::Face::Back),
    }
}

pub fn topology(primitive: PrimitiveType) -> wgpu::PrimitiveTopology {
    use wgpu::PrimitiveTopology::*;
    match primitive {
        PrimitiveType::TriangleList => TriangleList,
        PrimitiveType::TriangleStrip => TriangleStrip,
        PrimitiveType::LineList => LineList,
        PrimitiveType::LineStrip => LineStrip,
        PrimitiveType::PointList => PointList,
    }
}

/// With the WGSL type that it arrives as.
pub fn vertex_format(format: VertexElementFormat) -> (wgpu::VertexFormat, &'static str) {
    use wgpu::VertexFormat::*;
    match format {
        VertexElementFormat::Single => (Float32, "vec4f"),
        VertexElementFormat::Vector2 => (Float32x2, "vec4f"),
        VertexElementFormat::Vector3 => (Float32x3, "vec4f"),
        VertexElementFormat::Vector4 => (Float32x4, "vec4f"),
        VertexElementFormat::Color => (Unorm8x4, "vec4f"),
        VertexElementFormat::Byte4 => (Uint8x4, "vec4u"),
        VertexElementFormat::Short2 => (Sint16x2, "vec4i"),
        VertexElementFormat::Short4 => (Sint16x4, "vec4i"),
        VertexElementFormat::NormalizedShort2 => (Snorm16x2, "vec4f"),
        VertexElementFormat::NormalizedShort4 => (Snorm16x4, "vec4f"),
        VertexElementFormat::HalfVector2 => (Float16x2, "vec4f"),
        VertexElementFormat::HalfVector4 => (Float16x4, "vec4f"),
    }
}
