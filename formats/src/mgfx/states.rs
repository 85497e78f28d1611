//! MonoGame's state objects, byte for byte as a file holds them.

/// The members of one of MonoGame's enumerations, by their numbers.
type Names = &'static [&'static str];

const BOOLEAN: Names = &["false", "true"];
#[rustfmt::skip]
const BLEND: Names = &[
    "One", "Zero", "SourceColor", "InverseSourceColor", "SourceAlpha", "InverseSourceAlpha",
    "DestinationColor", "InverseDestinationColor", "DestinationAlpha", "InverseDestinationAlpha",
    "BlendFactor", "InverseBlendFactor", "SourceAlphaSaturation",
];
const FUNCTION: Names = &["Add", "Subtract", "ReverseSubtract", "Min", "Max"];
const COMPARE: Names =
    &["Always", "Never", "Less", "LessEqual", "Equal", "GreaterEqual", "Greater", "NotEqual"];
#[rustfmt::skip]
const STENCIL: Names = &[
    "Keep", "Zero", "Replace", "Increment", "Decrement", "IncrementSaturation",
    "DecrementSaturation", "Invert",
];
const CULL: Names = &["None", "CullClockwiseFace", "CullCounterClockwiseFace"];
const FILL: Names = &["Solid", "WireFrame"];
const ADDRESS: Names = &["Wrap", "Clamp", "Mirror", "Border"];
#[rustfmt::skip]
const FILTER: Names = &[
    "Linear", "Point", "Anisotropic", "LinearMipPoint", "PointMipLinear",
    "MinLinearMagPointMipLinear", "MinLinearMagPointMipPoint", "MinPointMagLinearMipLinear",
    "MinPointMagLinearMipPoint",
];

macro_rules! states {
    ($($name:ident { $($field:ident: $kind:ty = $default:expr $(=> $names:ident)?,)* })*) => {$(
        #[doc = concat!("MonoGame's `", stringify!($name), "`. The default is its constructor's.")]
        #[derive(Debug, Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C, packed)]
        #[allow(missing_docs, reason = "the fields are MonoGame's properties, with its numbers")]
        pub struct $name {
            $(pub $field: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $name {
            /// Each field that differs from the default, as `name = value`.
            pub fn changes(self) -> Vec<String> {
                let mut changes = Vec::new();
                $(if { self.$field } != { Self::default().$field } {
                    let name: Option<&str> = None $(.or($names.get(usize::from(self.$field)).copied()))?;
                    let value = name.map_or_else(|| format!("{:?}", { self.$field }), String::from);
                    changes.push(format!("{} = {value}", stringify!($field)));
                })*
                changes
            }
        }
    )*};
}

states! {
    SamplerState {
        address_u: u8 = 0 => ADDRESS,
        address_v: u8 = 0 => ADDRESS,
        address_w: u8 = 0 => ADDRESS,
        border_color: [u8; 4] = [255; 4],
        filter: u8 = 0 => FILTER,
        max_anisotropy: i32 = 4,
        max_mip_level: i32 = 0,
        mip_map_level_of_detail_bias: f32 = 0.0,
    }
    BlendState {
        alpha_blend_function: u8 = 0 => FUNCTION,
        alpha_destination_blend: u8 = 1 => BLEND,
        alpha_source_blend: u8 = 0 => BLEND,
        blend_factor: [u8; 4] = [255; 4],
        color_blend_function: u8 = 0 => FUNCTION,
        color_destination_blend: u8 = 1 => BLEND,
        color_source_blend: u8 = 0 => BLEND,
        color_write_channels: [u8; 4] = [15; 4],
        multi_sample_mask: i32 = i32::MAX,
    }
    DepthStencilState {
        counter_clockwise_stencil_depth_buffer_fail: u8 = 0 => STENCIL,
        counter_clockwise_stencil_fail: u8 = 0 => STENCIL,
        counter_clockwise_stencil_function: u8 = 0 => COMPARE,
        counter_clockwise_stencil_pass: u8 = 0 => STENCIL,
        depth_buffer_enable: u8 = 1 => BOOLEAN,
        depth_buffer_function: u8 = 3 => COMPARE,
        depth_buffer_write_enable: u8 = 1 => BOOLEAN,
        reference_stencil: i32 = 0,
        stencil_depth_buffer_fail: u8 = 0 => STENCIL,
        stencil_enable: u8 = 0 => BOOLEAN,
        stencil_fail: u8 = 0 => STENCIL,
        stencil_function: u8 = 0 => COMPARE,
        stencil_mask: i32 = i32::MAX,
        stencil_pass: u8 = 0 => STENCIL,
        stencil_write_mask: i32 = i32::MAX,
        two_sided_stencil_mode: u8 = 0 => BOOLEAN,
    }
    RasterizerState {
        cull_mode: u8 = 2 => CULL,
        depth_bias: f32 = 0.0,
        fill_mode: u8 = 0 => FILL,
        multi_sample_anti_alias: u8 = 1 => BOOLEAN,
        scissor_test_enable: u8 = 0 => BOOLEAN,
        slope_scale_depth_bias: f32 = 0.0,
    }
}
