//! Turns the Direct3D 9 states that passes and samplers set into XNA's state objects.

use cna_formats::effect::{StateId, StateType};

use crate::device::State;
use crate::*;

/// A state with the bits of its value.
#[derive(Clone, Copy)]
struct Assignment(StateId, u32);

impl Assignment {
    fn name(self) -> &'static str {
        self.0.info().map_or("", |it| it.name)
    }

    /// The member that the value stands for, where Direct3D's numbers start at 1.
    fn one_of<T: Copy>(self, members: &[Option<T>]) -> Result<T> {
        let member = members.get((self.1 as usize).wrapping_sub(1)).copied().flatten();
        member.ok_or_else(|| self.refusal())
    }

    fn refusal(self) -> GraphicsError {
        let Some(info) = self.0.info() else {
            return GraphicsError::unsupported(
                "an effect's fixed-function states, which XNA 4.0 lacks",
            );
        };
        let named = match info.ty {
            StateType::Named(names) => names.iter().find(|it| it.1 == self.1),
            _ => None,
        };
        let value = named.map_or_else(|| self.1.to_string(), |it| it.0.into());
        GraphicsError::unsupported(format!(
            "the effect state `{} = {value}`, which XNA 4.0 lacks",
            info.name
        ))
    }

    fn blend(self) -> Result<Blend> {
        use Blend::*;
        let plain = [
            Zero,
            One,
            SourceColor,
            InverseSourceColor,
            SourceAlpha,
            InverseSourceAlpha,
            DestinationAlpha,
            InverseDestinationAlpha,
            DestinationColor,
            InverseDestinationColor,
            SourceAlphaSaturation,
        ];
        match self.1 {
            14 => Ok(BlendFactor),
            15 => Ok(InverseBlendFactor),
            _ => self.one_of(&plain.map(Some)),
        }
    }

    fn blend_function(self) -> Result<BlendFunction> {
        use BlendFunction::*;
        self.one_of(&[Add, Subtract, ReverseSubtract, Min, Max].map(Some))
    }

    fn compare(self) -> Result<CompareFunction> {
        use CompareFunction::*;
        self.one_of(
            &[Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always].map(Some),
        )
    }

    fn stencil(self) -> Result<StencilOperation> {
        use StencilOperation::*;
        let all = [
            Keep,
            Zero,
            Replace,
            IncrementSaturation,
            DecrementSaturation,
            Invert,
            Increment,
            Decrement,
        ];
        self.one_of(&all.map(Some))
    }

    fn address(self) -> Result<TextureAddressMode> {
        use TextureAddressMode::*;
        self.one_of(&[Wrap, Mirror, Clamp].map(Some))
    }

    fn filter(self) -> Result<Option<Filter>> {
        let filters = [Filter::Point, Filter::Linear, Filter::Linear].map(Some);
        (self.1 != 0).then(|| self.one_of(&filters)).transpose()
    }
}

/// Changes the states that a pass names, and leaves the others as the game set them.
pub(super) fn set_render_states(state: &mut State, settings: &[(StateId, u32)]) -> Result<()> {
    let State { blend, depth_stencil: depth, rasterizer, .. } = state;
    let assignments = || settings.iter().map(|&(id, value)| Assignment(id, value));
    let switch = |name| assignments().rfind(|it| it.name() == name).map(|it| it.1 != 0);
    let has_own_alpha = switch("SeparateAlphaBlendEnable").unwrap_or(blend.color != blend.alpha);
    for it in assignments() {
        let (is_on, byte, float) = (it.1 != 0, it.1 as u8, f32::from_bits(it.1));
        match it.name() {
            "AlphaBlendEnable" | "SeparateAlphaBlendEnable" => {}
            "SrcBlend" => blend.color.source = it.blend()?,
            "DestBlend" => blend.color.destination = it.blend()?,
            "BlendOp" => blend.color.function = it.blend_function()?,
            "SrcBlendAlpha" => blend.alpha.source = it.blend()?,
            "DestBlendAlpha" => blend.alpha.destination = it.blend()?,
            "BlendOpAlpha" => blend.alpha.function = it.blend_function()?,
            "BlendFactor" => {
                let [alpha, red, green, blue] = it.1.to_be_bytes();
                blend.blend_factor = [red, green, blue, alpha];
            }
            "MultiSampleMask" => blend.multi_sample_mask = it.1,
            "ColorWriteEnable" => blend.color_write_channels[0].0 = byte & 15,
            "ColorWriteEnable1" => blend.color_write_channels[1].0 = byte & 15,
            "ColorWriteEnable2" => blend.color_write_channels[2].0 = byte & 15,
            "ColorWriteEnable3" => blend.color_write_channels[3].0 = byte & 15,

            "ZEnable" if it.1 < 2 => depth.depth_buffer_enable = is_on,
            "ZWriteEnable" => depth.depth_buffer_write_enable = is_on,
            "ZFunc" => depth.depth_buffer_function = it.compare()?,
            "StencilEnable" => depth.stencil_enable = is_on,
            "StencilFunc" => depth.stencil.function = it.compare()?,
            "StencilPass" => depth.stencil.pass = it.stencil()?,
            "StencilFail" => depth.stencil.fail = it.stencil()?,
            "StencilZFail" => depth.stencil.depth_buffer_fail = it.stencil()?,
            "TwoSidedStencilMode" => depth.two_sided_stencil_mode = is_on,
            "CCW_StencilFunc" => depth.counter_clockwise_stencil.function = it.compare()?,
            "CCW_StencilPass" => depth.counter_clockwise_stencil.pass = it.stencil()?,
            "CCW_StencilFail" => depth.counter_clockwise_stencil.fail = it.stencil()?,
            "CCW_StencilZFail" => {
                depth.counter_clockwise_stencil.depth_buffer_fail = it.stencil()?
            }
            "StencilRef" => depth.reference_stencil = byte,
            "StencilMask" => depth.stencil_mask = byte,
            "StencilWriteMask" => depth.stencil_write_mask = byte,

            "CullMode" => {
                use CullMode::*;
                rasterizer.cull_mode =
                    it.one_of(&[None, CullClockwiseFace, CullCounterClockwiseFace].map(Some))?;
            }
            "FillMode" => {
                rasterizer.fill_mode =
                    it.one_of(&[None, Some(FillMode::WireFrame), Some(FillMode::Solid)])?;
            }
            "DepthBias" => rasterizer.depth_bias = float,
            "SlopeScaleDepthBias" => rasterizer.slope_scale_depth_bias = float,
            "ScissorTestEnable" => rasterizer.scissor_test_enable = is_on,
            "MultiSampleAntialias" => rasterizer.multi_sample_anti_alias = is_on,

            // Switching off what XNA does not have asks for nothing, nor does tuning it.
            "AlphaTestEnable"
            | "FogEnable"
            | "SpecularEnable"
            | "DitherEnable"
            | "PointSpriteEnable"
            | "PointScaleEnable"
            | "SRGBWriteEnable"
            | "AntialiasedLineEnable"
            | "ClipPlaneEnable"
                if !is_on => {}
            "AlphaRef" | "AlphaFunc" | "Lighting" => {}
            _ => return Err(it.refusal()),
        }
    }
    if !has_own_alpha {
        blend.alpha = blend.color;
    }
    if switch("AlphaBlendEnable") == Some(false) {
        (blend.color, blend.alpha) = (BlendState::OPAQUE.color, BlendState::OPAQUE.alpha);
    }
    Ok(())
}

/// Changes the states that a sampler's declaration names, and leaves the others.
pub(super) fn set_sampler_states(
    sampler: &mut SamplerState,
    settings: &[(StateId, u32)],
) -> Result<()> {
    const ANISOTROPIC: u32 = 3;
    let (mut is_anisotropic, mut most) = (None, None);
    for it in settings.iter().map(|&(id, value)| Assignment(id, value)) {
        let byte = it.1.try_into().unwrap_or(u8::MAX);
        match it.name() {
            "AddressU" => sampler.address[0] = it.address()?,
            "AddressV" => sampler.address[1] = it.address()?,
            "AddressW" => sampler.address[2] = it.address()?,
            "MagFilter" => sampler.mag_filter = it.filter()?.unwrap_or(Filter::Point),
            "MinFilter" => {
                sampler.min_filter = it.filter()?.unwrap_or(Filter::Point);
                is_anisotropic = Some(it.1 == ANISOTROPIC);
            }
            "MipFilter" => sampler.mip_filter = it.filter()?,
            "MipMapLodBias" => sampler.mip_map_level_of_detail_bias = f32::from_bits(it.1),
            "MaxMipLevel" => sampler.max_mip_level = byte,
            "MaxAnisotropy" => most = Some(byte),
            "SRGBTexture" if it.1 == 0 => {}
            "BorderColor" => {}
            _ => return Err(it.refusal()),
        }
    }
    let current = Some(sampler.max_anisotropy).filter(|it| *it > 1);
    sampler.max_anisotropy = match is_anisotropic.unwrap_or(current.is_some()) {
        true => most.or(current).unwrap_or(SamplerState::ANISOTROPIC_WRAP.max_anisotropy),
        false => 1,
    };
    Ok(())
}
