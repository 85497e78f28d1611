//! XNA's state objects, as plain values. Change one with `..`:
//!
//! ```
//! # use cna_render::*;
//! let outline = RasterizerState { fill_mode: FillMode::WireFrame, ..RasterizerState::CULL_NONE };
//! ```

pub use cna_formats::CompareFunction;

/// What a colour is multiplied by before it is blended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "XNA's names; an inverse is 1 minus the value")]
pub enum Blend {
    One,
    Zero,
    SourceColor,
    InverseSourceColor,
    SourceAlpha,
    InverseSourceAlpha,
    DestinationColor,
    InverseDestinationColor,
    DestinationAlpha,
    InverseDestinationAlpha,
    /// [`BlendState::blend_factor`].
    BlendFactor,
    InverseBlendFactor,
    /// The lesser of the source's alpha and the inverse of the destination's; 1 for alpha.
    SourceAlphaSaturation,
}

/// How the source and the destination are combined.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum BlendFunction {
    /// Their sum.
    Add,
    /// The source minus the destination.
    Subtract,
    /// The destination minus the source.
    ReverseSubtract,
    /// The lesser, without their factors.
    Min,
    /// The greater, without their factors.
    Max,
}

/// How the colour channels, or the alpha channel, are blended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct BlendEquation {
    /// The factor of the shader's result.
    pub source: Blend,
    /// The factor of what the target holds.
    pub destination: Blend,
    /// How the two are combined.
    pub function: BlendFunction,
}

impl BlendEquation {
    /// The sum of the two sides, with these factors.
    pub const fn add(source: Blend, destination: Blend) -> Self {
        Self { source, destination, function: BlendFunction::Add }
    }
}

/// Which channels of a target are written, as bits from red up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ColorWriteChannels(pub u8);

#[allow(missing_docs, reason = "each is named for its channels")]
impl ColorWriteChannels {
    pub const NONE: Self = Self(0);
    pub const RED: Self = Self(1);
    pub const GREEN: Self = Self(2);
    pub const BLUE: Self = Self(4);
    pub const ALPHA: Self = Self(8);
    pub const ALL: Self = Self(15);
}

impl std::ops::BitOr for ColorWriteChannels {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// How a shader's colours are combined with the render targets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct BlendState {
    /// For red, green and blue.
    pub color: BlendEquation,
    /// For alpha.
    pub alpha: BlendEquation,
    /// For each target, the channels that are written.
    pub color_write_channels: [ColorWriteChannels; 4],
    /// The red, green, blue and alpha of [`Blend::BlendFactor`].
    pub blend_factor: [u8; 4],
    /// A bit for each sample of a multisampled target that may change.
    pub multi_sample_mask: u32,
}

impl BlendState {
    /// Replaces the target.
    pub const OPAQUE: Self = Self::new(Blend::One, Blend::Zero);
    /// Lays premultiplied colours over the target.
    pub const ALPHA_BLEND: Self = Self::new(Blend::One, Blend::InverseSourceAlpha);
    /// Adds to the target.
    pub const ADDITIVE: Self = Self::new(Blend::SourceAlpha, Blend::One);
    /// Lays colours that are not premultiplied over the target.
    pub const NON_PREMULTIPLIED: Self = Self::new(Blend::SourceAlpha, Blend::InverseSourceAlpha);

    /// Adds the two sides with these factors, in every channel.
    pub const fn new(source: Blend, destination: Blend) -> Self {
        let equation = BlendEquation::add(source, destination);
        Self {
            color: equation,
            alpha: equation,
            color_write_channels: [ColorWriteChannels::ALL; 4],
            blend_factor: [255; 4],
            multi_sample_mask: u32::MAX,
        }
    }

    /// Whether the result depends on anything but the shader's colour.
    pub fn blends(&self) -> bool {
        (self.color, self.alpha) != (Self::OPAQUE.color, Self::OPAQUE.alpha)
    }
}

/// What becomes of a stored stencil value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum StencilOperation {
    /// It stays.
    Keep,
    /// It becomes 0.
    Zero,
    /// It becomes the reference value.
    Replace,
    /// It rises by 1, from 255 to 0.
    Increment,
    /// It falls by 1, from 0 to 255.
    Decrement,
    /// It rises by 1, as far as 255.
    IncrementSaturation,
    /// It falls by 1, as far as 0.
    DecrementSaturation,
    /// Its bits are flipped.
    Invert,
}

/// The stencil test of the triangles of one winding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StencilFace {
    /// Compares the reference value with the stored one.
    pub function: CompareFunction,
    /// When both this and the depth test pass.
    pub pass: StencilOperation,
    /// When this fails.
    pub fail: StencilOperation,
    /// When this passes and the depth test fails.
    pub depth_buffer_fail: StencilOperation,
}

impl StencilFace {
    /// Passes, and changes nothing.
    pub const KEEP: Self = Self {
        function: CompareFunction::Always,
        pass: StencilOperation::Keep,
        fail: StencilOperation::Keep,
        depth_buffer_fail: StencilOperation::Keep,
    };
}

/// The depth and stencil tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct DepthStencilState {
    /// Whether depth is tested. If not, it is not written either.
    pub depth_buffer_enable: bool,
    /// Whether the depth of a sample that passes is stored.
    pub depth_buffer_write_enable: bool,
    /// The depth test.
    pub depth_buffer_function: CompareFunction,
    /// Whether the stencil buffer is tested and changed.
    pub stencil_enable: bool,
    /// The stencil test.
    pub stencil: StencilFace,
    /// Whether triangles that run counter-clockwise have a test of their own.
    pub two_sided_stencil_mode: bool,
    /// That test.
    pub counter_clockwise_stencil: StencilFace,
    /// The bits that the stencil test compares.
    pub stencil_mask: u8,
    /// The stencil bits that may change.
    pub stencil_write_mask: u8,
    /// What the stencil buffer is compared with.
    pub reference_stencil: u8,
}

impl DepthStencilState {
    /// Tests and writes depth.
    pub const DEFAULT: Self = Self {
        depth_buffer_enable: true,
        depth_buffer_write_enable: true,
        depth_buffer_function: CompareFunction::LessEqual,
        stencil_enable: false,
        stencil: StencilFace::KEEP,
        two_sided_stencil_mode: false,
        counter_clockwise_stencil: StencilFace::KEEP,
        stencil_mask: u8::MAX,
        stencil_write_mask: u8::MAX,
        reference_stencil: 0,
    };
    /// Tests depth, and leaves it as it is.
    pub const DEPTH_READ: Self = Self { depth_buffer_write_enable: false, ..Self::DEFAULT };
    /// Ignores the depth buffer.
    pub const NONE: Self = Self { depth_buffer_enable: false, ..Self::DEPTH_READ };

    /// The stencil test of a primitive. Lines and points count as clockwise.
    pub fn stencil_for(&self, clockwise: bool) -> &StencilFace {
        if self.two_sided_stencil_mode && !clockwise {
            &self.counter_clockwise_stencil
        } else {
            &self.stencil
        }
    }
}

/// Which triangles are left out, by how their corners run on the screen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CullMode {
    /// None.
    None,
    /// Those that run clockwise, for which `VFACE` is positive.
    CullClockwiseFace,
    /// Those that run counter-clockwise.
    CullCounterClockwiseFace,
}

/// What is drawn of a triangle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FillMode {
    /// All of it.
    Solid,
    /// Its edges.
    WireFrame,
}

/// How triangles become pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RasterizerState {
    /// Which are left out.
    pub cull_mode: CullMode,
    /// What is drawn of them.
    pub fill_mode: FillMode,
    /// What is added to their depth, on its scale of 0 to 1.
    pub depth_bias: f32,
    /// What is added to their depth for each unit of its steepest slope along an axis.
    pub slope_scale_depth_bias: f32,
    /// Whether drawing keeps to the scissor rectangle.
    pub scissor_test_enable: bool,
    /// Whether a multisampled target smooths their edges. If not, a pixel's centre decides for all
    /// of its samples.
    pub multi_sample_anti_alias: bool,
}

impl RasterizerState {
    /// Draws both sides.
    pub const CULL_NONE: Self = Self {
        cull_mode: CullMode::None,
        fill_mode: FillMode::Solid,
        depth_bias: 0.0,
        slope_scale_depth_bias: 0.0,
        scissor_test_enable: false,
        multi_sample_anti_alias: true,
    };
    /// Leaves out triangles that run clockwise.
    pub const CULL_CLOCKWISE: Self =
        Self { cull_mode: CullMode::CullClockwiseFace, ..Self::CULL_NONE };
    /// Leaves out triangles that run counter-clockwise, which are the backs of XNA's models.
    pub const CULL_COUNTER_CLOCKWISE: Self =
        Self { cull_mode: CullMode::CullCounterClockwiseFace, ..Self::CULL_NONE };
}

/// How the texels, or the levels, around a place are combined.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The nearest is taken.
    Point,
    /// The nearest are weighted by distance.
    Linear,
}

/// What lies beyond a texture's edge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TextureAddressMode {
    /// The texture again.
    Wrap,
    /// The edge.
    Clamp,
    /// Its mirror image.
    Mirror,
}

/// How a texture is read. A cube's faces are filtered across their edges.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SamplerState {
    /// Where texels are larger than pixels.
    pub mag_filter: Filter,
    /// Where they are smaller.
    pub min_filter: Filter,
    /// Between mipmap levels. Without one, only the largest allowed level is read.
    pub mip_filter: Option<Filter>,
    /// Across, down and in depth.
    pub address: [TextureAddressMode; 3],
    /// The most samples taken along a slanted surface. Above 1, every filter is linear.
    pub max_anisotropy: u8,
    /// The largest level that is read: 0 for the whole texture. It may exceed the last level.
    pub max_mip_level: u8,
    /// What is added to the level that a pixel shader would read.
    pub mip_map_level_of_detail_bias: f32,
}

#[allow(missing_docs, reason = "each is named for its filter and address mode")]
impl SamplerState {
    pub const POINT_WRAP: Self = Self::new(Filter::Point, TextureAddressMode::Wrap);
    pub const POINT_CLAMP: Self = Self::new(Filter::Point, TextureAddressMode::Clamp);
    pub const LINEAR_WRAP: Self = Self::new(Filter::Linear, TextureAddressMode::Wrap);
    pub const LINEAR_CLAMP: Self = Self::new(Filter::Linear, TextureAddressMode::Clamp);
    pub const ANISOTROPIC_WRAP: Self = Self { max_anisotropy: 4, ..Self::LINEAR_WRAP };
    pub const ANISOTROPIC_CLAMP: Self = Self { max_anisotropy: 4, ..Self::LINEAR_CLAMP };

    /// One filter and one address mode for everything.
    pub const fn new(filter: Filter, address: TextureAddressMode) -> Self {
        Self {
            mag_filter: filter,
            min_filter: filter,
            mip_filter: Some(filter),
            address: [address; 3],
            max_anisotropy: 1,
            max_mip_level: 0,
            mip_map_level_of_detail_bias: 0.0,
        }
    }
}

macro_rules! defaults {
    ($($name:ident::$value:ident),*) => {$(
        #[doc = concat!("A new device's: [`", stringify!($value), "`](Self::", stringify!($value), ").")]
        impl Default for $name {
            fn default() -> Self {
                Self::$value
            }
        }
    )*};
}

defaults!(
    BlendState::OPAQUE,
    DepthStencilState::DEFAULT,
    RasterizerState::CULL_COUNTER_CLOCKWISE,
    SamplerState::LINEAR_WRAP
);
