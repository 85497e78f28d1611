//! Direct3D 9's states as MonoGame's state objects.
//!
//! A pass that sets any state of an object replaces all of it. The rest has the values that
//! MonoGame's own compiler would give it.

use cna_formats::mgfx::{BlendState, DepthStencilState, RasterizerState, SamplerState};

// MonoGame's numbers, by Direct3D's from 1.
const BLENDS: [u8; 15] = [1, 0, 2, 3, 4, 5, 8, 9, 6, 7, 12, 4, 5, 10, 11];
const FUNCTIONS: [u8; 5] = [0, 1, 2, 3, 4];
const COMPARISONS: [u8; 8] = [1, 2, 4, 3, 6, 7, 5, 0];
const STENCILS: [u8; 8] = [0, 1, 2, 5, 6, 7, 3, 4];
const CULLS: [u8; 3] = [0, 1, 2];
const FILLS: [u8; 3] = [1, 1, 0];
const ADDRESSES: [u8; 5] = [0, 2, 1, 3, 2];

const ONE: u8 = 0;
const ZERO: u8 = 1;
const INVERSE_SOURCE_ALPHA: u8 = 5;

/// The states of one group, by name and in order.
pub struct Settings(pub Vec<(&'static str, u32)>);

impl Settings {
    fn word(&self, name: &str) -> Option<u32> {
        self.0.iter().rfind(|it| it.0 == name).map(|it| it.1)
    }

    fn flag(&self, name: &str, default: u8) -> u8 {
        self.word(name).map_or(default, |it| (it != 0).into())
    }

    fn integer(&self, name: &str, default: i32) -> i32 {
        self.word(name).map_or(default, |it| it as i32)
    }

    fn float(&self, name: &str) -> f32 {
        self.word(name).map_or(0.0, f32::from_bits)
    }

    fn member(&self, name: &str, numbers: &[u8], default: u8) -> u8 {
        let number = self.word(name).and_then(|it| numbers.get((it as usize).wrapping_sub(1)));
        number.copied().unwrap_or(default)
    }

    /// White unless it is set.
    fn color(&self, name: &str) -> [u8; 4] {
        self.word(name).unwrap_or(u32::MAX).rotate_left(8).to_be_bytes()
    }
}

pub fn blend(it: &Settings) -> Option<BlendState> {
    it.0.first()?;
    let default = BlendState::default();
    let unblended = BlendState {
        blend_factor: it.color("BlendFactor"),
        color_write_channels: ["", "1", "2", "3"]
            .map(|target| it.integer(&format!("ColorWriteEnable{target}"), 15) as u8 & 15),
        multi_sample_mask: it.integer("MultiSampleMask", default.multi_sample_mask),
        ..default
    };
    let destination = match it.word("AlphaBlendEnable") {
        Some(0) => return Some(unblended),
        Some(_) => INVERSE_SOURCE_ALPHA,
        None => ZERO,
    };
    let color = [
        it.member("SrcBlend", &BLENDS, ONE),
        it.member("DestBlend", &BLENDS, destination),
        it.member("BlendOp", &FUNCTIONS, 0),
    ];
    // Each factor of colour lies two before the same factor of alpha.
    let of_alpha = |factor: u8| if matches!(factor, 2 | 3 | 6 | 7) { factor + 2 } else { factor };
    let alpha = match it.flag("SeparateAlphaBlendEnable", 0) {
        0 => color,
        _ => [
            it.member("SrcBlendAlpha", &BLENDS, ONE),
            it.member("DestBlendAlpha", &BLENDS, ZERO),
            it.member("BlendOpAlpha", &FUNCTIONS, 0),
        ],
    };
    Some(BlendState {
        color_source_blend: color[0],
        color_destination_blend: color[1],
        color_blend_function: color[2],
        alpha_source_blend: of_alpha(alpha[0]),
        alpha_destination_blend: of_alpha(alpha[1]),
        alpha_blend_function: alpha[2],
        ..unblended
    })
}

pub fn depth_stencil(it: &Settings) -> Option<DepthStencilState> {
    it.0.first()?;
    let default = DepthStencilState::default();
    let operation = |name| it.member(name, &STENCILS, 0);
    Some(DepthStencilState {
        depth_buffer_enable: it.flag("ZEnable", 1),
        depth_buffer_write_enable: it.flag("ZWriteEnable", 1),
        depth_buffer_function: it.member("ZFunc", &COMPARISONS, default.depth_buffer_function),
        stencil_enable: it.flag("StencilEnable", 0),
        stencil_function: it.member("StencilFunc", &COMPARISONS, 0),
        stencil_pass: operation("StencilPass"),
        stencil_fail: operation("StencilFail"),
        stencil_depth_buffer_fail: operation("StencilZFail"),
        two_sided_stencil_mode: it.flag("TwoSidedStencilMode", 0),
        counter_clockwise_stencil_function: it.member("CCW_StencilFunc", &COMPARISONS, 0),
        counter_clockwise_stencil_pass: operation("CCW_StencilPass"),
        counter_clockwise_stencil_fail: operation("CCW_StencilFail"),
        counter_clockwise_stencil_depth_buffer_fail: operation("CCW_StencilZFail"),
        reference_stencil: it.integer("StencilRef", 0),
        stencil_mask: it.integer("StencilMask", default.stencil_mask),
        stencil_write_mask: it.integer("StencilWriteMask", default.stencil_write_mask),
    })
}

pub fn rasterizer(it: &Settings) -> Option<RasterizerState> {
    it.0.first()?;
    Some(RasterizerState {
        cull_mode: it.member("CullMode", &CULLS, RasterizerState::default().cull_mode),
        fill_mode: it.member("FillMode", &FILLS, 0),
        depth_bias: it.float("DepthBias"),
        slope_scale_depth_bias: it.float("SlopeScaleDepthBias"),
        multi_sample_anti_alias: it.flag("MultiSampleAntialias", 1),
        scissor_test_enable: it.flag("ScissorTestEnable", 0),
    })
}

pub fn sampler(it: &Settings) -> Option<SamplerState> {
    /// By whether the minifying, magnifying and mipmap filters are linear.
    const FILTERS: [[[u8; 2]; 2]; 2] = [[[1, 4], [8, 7]], [[6, 5], [3, 0]]];
    const ANISOTROPIC: (u32, u8) = (3, 2);
    it.0.first()?;
    let [min, mag, mip] =
        ["MinFilter", "MagFilter", "MipFilter"].map(|name| it.word(name).unwrap_or(2));
    let is_linear = |filter: u32| usize::from(filter >= 2);
    let filter = FILTERS[is_linear(min)][is_linear(mag)][is_linear(mip)];
    Some(SamplerState {
        address_u: it.member("AddressU", &ADDRESSES, 0),
        address_v: it.member("AddressV", &ADDRESSES, 0),
        address_w: it.member("AddressW", &ADDRESSES, 0),
        border_color: it.color("BorderColor"),
        filter: if min == ANISOTROPIC.0 { ANISOTROPIC.1 } else { filter },
        max_anisotropy: it.integer("MaxAnisotropy", SamplerState::default().max_anisotropy),
        max_mip_level: it.integer("MaxMipLevel", 0),
        // MonoGame has no filter without mipmaps.
        mip_map_level_of_detail_bias: if mip == 0 { -16.0 } else { it.float("MipMapLodBias") },
    })
}
