//! The states that passes and samplers set, and the names of their values.

use StateGroup::{Binding, Blend, DepthStencil, Obsolete, Rasterizer, Sampler, Shader};
use StateType::{Color, Float, Named, Object};

/// A state, by its number in effect files. These are not Direct3D's own numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StateId(pub u32);

impl StateId {
    /// `VertexShader`
    pub const VERTEX_SHADER: Self = Self(146);
    /// `PixelShader`
    pub const PIXEL_SHADER: Self = Self(147);
    /// `Texture`
    pub const TEXTURE: Self = Self(164);
    /// `Sampler`
    pub const SAMPLER: Self = Self(178);

    /// What is known of it. The fixed-function lights, transforms and stages are not listed.
    pub fn info(self) -> Option<&'static StateInfo> {
        STATES.iter().find(|it| it.id == self)
    }
}

type Names = &'static [(&'static str, u32)];

/// What a state holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StateType {
    /// An integer, with names for some of its values.
    Named(Names),
    /// An integer that packs alpha, red, green and blue, from the top.
    Color,
    /// A float.
    Float,
    /// A shader, texture or sampler.
    Object,
}

/// Which of XNA 4.0's state objects a state belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StateGroup {
    /// `BlendState`
    Blend,
    /// `DepthStencilState`
    DepthStencil,
    /// `RasterizerState`
    Rasterizer,
    /// `SamplerState`
    Sampler,
    /// It puts a texture or a sampler in a slot.
    Binding,
    /// It chooses a shader.
    Shader,
    /// Direct3D 9 has it and XNA 4.0 does not.
    Obsolete,
}

/// A state's name and type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct StateInfo {
    /// Its number.
    pub id: StateId,
    /// Its name in source, where letter case does not matter.
    pub name: &'static str,
    /// What it holds.
    pub ty: StateType,
    /// What it belongs to.
    pub group: StateGroup,
}

const fn state(id: u32, name: &'static str, ty: StateType, group: StateGroup) -> StateInfo {
    StateInfo { id: StateId(id), name, ty, group }
}

const BOOLEAN: Names = &[("False", 0), ("True", 1)];
const Z_BUFFER: Names = &[("False", 0), ("True", 1), ("UseW", 2)];
const FILL: Names = &[("Point", 1), ("Wireframe", 2), ("Solid", 3)];
const SHADE: Names = &[("Flat", 1), ("Gouraud", 2), ("Phong", 3)];
const BLEND: Names = &[
    ("Zero", 1),
    ("One", 2),
    ("SrcColor", 3),
    ("InvSrcColor", 4),
    ("SrcAlpha", 5),
    ("InvSrcAlpha", 6),
    ("DestAlpha", 7),
    ("InvDestAlpha", 8),
    ("DestColor", 9),
    ("InvDestColor", 10),
    ("SrcAlphaSat", 11),
    ("BothSrcAlpha", 12),
    ("BothInvSrcAlpha", 13),
    ("BlendFactor", 14),
    ("InvBlendFactor", 15),
];
const CULL: Names = &[("None", 1), ("CW", 2), ("CCW", 3)];
const COMPARE: Names = &[
    ("Never", 1),
    ("Less", 2),
    ("Equal", 3),
    ("LessEqual", 4),
    ("Greater", 5),
    ("NotEqual", 6),
    ("GreaterEqual", 7),
    ("Always", 8),
];
const FOG: Names = &[("None", 0), ("Exp", 1), ("Exp2", 2), ("Linear", 3)];
const STENCIL: Names = &[
    ("Keep", 1),
    ("Zero", 2),
    ("Replace", 3),
    ("IncrSat", 4),
    ("DecrSat", 5),
    ("Invert", 6),
    ("Incr", 7),
    ("Decr", 8),
];
const MATERIAL: Names = &[("Material", 0), ("Color1", 1), ("Color2", 2)];
const BLEND_OP: Names = &[("Add", 1), ("Subtract", 2), ("RevSubtract", 3), ("Min", 4), ("Max", 5)];
const ADDRESS: Names =
    &[("Wrap", 1), ("Mirror", 2), ("Clamp", 3), ("Border", 4), ("MirrorOnce", 5)];
const FILTER: Names = &[
    ("None", 0),
    ("Point", 1),
    ("Linear", 2),
    ("Anisotropic", 3),
    ("PyramidalQuad", 6),
    ("GaussianQuad", 7),
];
const CHANNELS: Names =
    &[("Red", 1), ("Green", 2), ("Blue", 4), ("Alpha", 8), ("None", 0), ("All", 15)];
const WRAP: Names =
    &[("U", 1), ("V", 2), ("W", 4), ("Coord_0", 1), ("Coord_1", 2), ("Coord_2", 4), ("Coord_3", 8)];

/// Every render state and sampler state.
pub const STATES: &[StateInfo] = &[
    state(0, "ZEnable", Named(Z_BUFFER), DepthStencil),
    state(1, "FillMode", Named(FILL), Rasterizer),
    state(2, "ShadeMode", Named(SHADE), Obsolete),
    state(3, "ZWriteEnable", Named(BOOLEAN), DepthStencil),
    state(4, "AlphaTestEnable", Named(BOOLEAN), Obsolete),
    state(5, "LastPixel", Named(BOOLEAN), Obsolete),
    state(6, "SrcBlend", Named(BLEND), Blend),
    state(7, "DestBlend", Named(BLEND), Blend),
    state(8, "CullMode", Named(CULL), Rasterizer),
    state(9, "ZFunc", Named(COMPARE), DepthStencil),
    state(10, "AlphaRef", Named(&[]), Obsolete),
    state(11, "AlphaFunc", Named(COMPARE), Obsolete),
    state(12, "DitherEnable", Named(BOOLEAN), Obsolete),
    state(13, "AlphaBlendEnable", Named(BOOLEAN), Blend),
    state(14, "FogEnable", Named(BOOLEAN), Obsolete),
    state(15, "SpecularEnable", Named(BOOLEAN), Obsolete),
    state(16, "FogColor", Color, Obsolete),
    state(17, "FogTableMode", Named(FOG), Obsolete),
    state(18, "FogStart", Float, Obsolete),
    state(19, "FogEnd", Float, Obsolete),
    state(20, "FogDensity", Float, Obsolete),
    state(21, "RangeFogEnable", Named(BOOLEAN), Obsolete),
    state(22, "StencilEnable", Named(BOOLEAN), DepthStencil),
    state(23, "StencilFail", Named(STENCIL), DepthStencil),
    state(24, "StencilZFail", Named(STENCIL), DepthStencil),
    state(25, "StencilPass", Named(STENCIL), DepthStencil),
    state(26, "StencilFunc", Named(COMPARE), DepthStencil),
    state(27, "StencilRef", Named(&[]), DepthStencil),
    state(28, "StencilMask", Named(&[]), DepthStencil),
    state(29, "StencilWriteMask", Named(&[]), DepthStencil),
    state(30, "TextureFactor", Color, Obsolete),
    state(31, "Wrap0", Named(WRAP), Obsolete),
    state(32, "Wrap1", Named(WRAP), Obsolete),
    state(33, "Wrap2", Named(WRAP), Obsolete),
    state(34, "Wrap3", Named(WRAP), Obsolete),
    state(35, "Wrap4", Named(WRAP), Obsolete),
    state(36, "Wrap5", Named(WRAP), Obsolete),
    state(37, "Wrap6", Named(WRAP), Obsolete),
    state(38, "Wrap7", Named(WRAP), Obsolete),
    state(39, "Wrap8", Named(WRAP), Obsolete),
    state(40, "Wrap9", Named(WRAP), Obsolete),
    state(41, "Wrap10", Named(WRAP), Obsolete),
    state(42, "Wrap11", Named(WRAP), Obsolete),
    state(43, "Wrap12", Named(WRAP), Obsolete),
    state(44, "Wrap13", Named(WRAP), Obsolete),
    state(45, "Wrap14", Named(WRAP), Obsolete),
    state(46, "Wrap15", Named(WRAP), Obsolete),
    state(47, "Clipping", Named(BOOLEAN), Obsolete),
    state(48, "Lighting", Named(BOOLEAN), Obsolete),
    state(49, "Ambient", Color, Obsolete),
    state(50, "FogVertexMode", Named(FOG), Obsolete),
    state(51, "ColorVertex", Named(BOOLEAN), Obsolete),
    state(52, "LocalViewer", Named(BOOLEAN), Obsolete),
    state(53, "NormalizeNormals", Named(BOOLEAN), Obsolete),
    state(54, "DiffuseMaterialSource", Named(MATERIAL), Obsolete),
    state(55, "SpecularMaterialSource", Named(MATERIAL), Obsolete),
    state(56, "AmbientMaterialSource", Named(MATERIAL), Obsolete),
    state(57, "EmissiveMaterialSource", Named(MATERIAL), Obsolete),
    state(58, "VertexBlend", Named(&[]), Obsolete),
    state(59, "ClipPlaneEnable", Named(&[]), Obsolete),
    state(60, "PointSize", Float, Obsolete),
    state(61, "PointSize_Min", Float, Obsolete),
    state(62, "PointSpriteEnable", Named(BOOLEAN), Obsolete),
    state(63, "PointScaleEnable", Named(BOOLEAN), Obsolete),
    state(64, "PointScale_A", Float, Obsolete),
    state(65, "PointScale_B", Float, Obsolete),
    state(66, "PointScale_C", Float, Obsolete),
    state(67, "MultiSampleAntialias", Named(BOOLEAN), Rasterizer),
    state(68, "MultiSampleMask", Named(&[]), Blend),
    state(69, "PatchEdgeStyle", Named(&[]), Obsolete),
    state(70, "DebugMonitorToken", Named(&[]), Obsolete),
    state(71, "PointSize_Max", Float, Obsolete),
    state(72, "IndexedVertexBlendEnable", Named(BOOLEAN), Obsolete),
    state(73, "ColorWriteEnable", Named(CHANNELS), Blend),
    state(74, "TweenFactor", Float, Obsolete),
    state(75, "BlendOp", Named(BLEND_OP), Blend),
    state(76, "PositionDegree", Named(&[]), Obsolete),
    state(77, "NormalDegree", Named(&[]), Obsolete),
    state(78, "ScissorTestEnable", Named(BOOLEAN), Rasterizer),
    state(79, "SlopeScaleDepthBias", Float, Rasterizer),
    state(80, "AntialiasedLineEnable", Named(BOOLEAN), Obsolete),
    state(81, "MinTessellationLevel", Float, Obsolete),
    state(82, "MaxTessellationLevel", Float, Obsolete),
    state(83, "AdaptiveTess_X", Float, Obsolete),
    state(84, "AdaptiveTess_Y", Float, Obsolete),
    state(85, "AdaptiveTess_Z", Float, Obsolete),
    state(86, "AdaptiveTess_W", Float, Obsolete),
    state(87, "EnableAdaptiveTessellation", Named(BOOLEAN), Obsolete),
    state(88, "TwoSidedStencilMode", Named(BOOLEAN), DepthStencil),
    state(89, "CCW_StencilFail", Named(STENCIL), DepthStencil),
    state(90, "CCW_StencilZFail", Named(STENCIL), DepthStencil),
    state(91, "CCW_StencilPass", Named(STENCIL), DepthStencil),
    state(92, "CCW_StencilFunc", Named(COMPARE), DepthStencil),
    state(93, "ColorWriteEnable1", Named(CHANNELS), Blend),
    state(94, "ColorWriteEnable2", Named(CHANNELS), Blend),
    state(95, "ColorWriteEnable3", Named(CHANNELS), Blend),
    state(96, "BlendFactor", Color, Blend),
    state(97, "SRGBWriteEnable", Named(BOOLEAN), Obsolete),
    state(98, "DepthBias", Float, Rasterizer),
    state(99, "SeparateAlphaBlendEnable", Named(BOOLEAN), Blend),
    state(100, "SrcBlendAlpha", Named(BLEND), Blend),
    state(101, "DestBlendAlpha", Named(BLEND), Blend),
    state(102, "BlendOpAlpha", Named(BLEND_OP), Blend),
    state(146, "VertexShader", Object, Shader),
    state(147, "PixelShader", Object, Shader),
    state(164, "Texture", Object, Binding),
    state(165, "AddressU", Named(ADDRESS), Sampler),
    state(166, "AddressV", Named(ADDRESS), Sampler),
    state(167, "AddressW", Named(ADDRESS), Sampler),
    state(168, "BorderColor", Color, Sampler),
    state(169, "MagFilter", Named(FILTER), Sampler),
    state(170, "MinFilter", Named(FILTER), Sampler),
    state(171, "MipFilter", Named(FILTER), Sampler),
    state(172, "MipMapLodBias", Float, Sampler),
    state(173, "MaxMipLevel", Named(&[]), Sampler),
    state(174, "MaxAnisotropy", Named(&[]), Sampler),
    state(175, "SRGBTexture", Named(BOOLEAN), Sampler),
    state(176, "ElementIndex", Named(&[]), Sampler),
    state(177, "DMapOffset", Named(&[]), Sampler),
    state(178, "Sampler", Object, Binding),
];
