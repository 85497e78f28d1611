//! Chooses a texture's format and size, and says what the choice loses.

use cna_formats::SurfaceFormat::{self, *};
use cna_formats::{ProfileViolation, Target, TextureLayout, TextureShape, pixels};
use cna_importers::image::Image;
use cna_pipeline::{Context, Diagnostic, Result};

use super::bitmap::Opacity;
use super::{TextureFormat, TextureSettings, pack};

/// The texture to make of `source`. A format that depends on alpha is given as for an opaque image.
pub(super) fn layout(
    source: &TextureLayout,
    settings: &TextureSettings,
    context: &mut Context,
) -> TextureLayout {
    let mut layout = *source;
    if settings.power_of_two {
        layout.size = layout.size.map(u32::next_power_of_two);
    }
    if settings.square {
        let side = layout.size[0].max(layout.size[1]);
        layout.size = [side, side, layout.size[2]];
    }
    if settings.mipmaps || (source.level_count > 1 && layout.size != source.size) {
        layout.level_count = layout.full_level_count();
    }
    let is_special = pack::is_float(source.format) || pack::is_signed(source.format);
    let keeps_format = match settings.format {
        TextureFormat::Source => true,
        TextureFormat::Auto => source.format.is_compressed() || is_special,
        TextureFormat::Dxt => source.format.is_compressed(),
        _ => false,
    };
    if keeps_format && can_keep(source, &layout, settings) {
        return layout;
    }
    layout.format = match settings.format {
        TextureFormat::Dxt if layout.shape != TextureShape::Volume => Dxt1,
        TextureFormat::SixteenBit => Bgr565,
        format => format.fixed().unwrap_or(Color),
    };
    if keeps_format && source.format.is_compressed() {
        let message =
            format!("the {} blocks cannot be kept here, so they are decoded", source.format);
        context.report(Diagnostic::note("texture-decoded", message));
    } else if settings.format == TextureFormat::Dxt && layout.format == Color {
        context.report(Diagnostic::note(
            "texture-uncompressed",
            "a volume texture cannot be compressed",
        ));
    }
    layout
}

fn can_keep(source: &TextureLayout, layout: &TextureLayout, settings: &TextureSettings) -> bool {
    let offered = settings.profile.check_texture(layout.shape, source.format, [4; 3], false);
    match source.format {
        format if format.is_compressed() && layout.shape == TextureShape::Volume => false,
        // Only FNA has it, and we have no encoder for new levels.
        Bc7Ext => settings.target == Target::Fna && layout == source,
        _ => {
            !settings.target.enforces_profile()
                || !matches!(offered, Err(ProfileViolation::Format(_)))
        }
    }
}

/// Settles a format that was chosen as for an opaque image, and warns of alpha that it cannot hold.
pub(super) fn format_for_opacity(
    format: SurfaceFormat,
    setting: TextureFormat,
    opacity: Opacity,
    context: &mut Context,
) -> SurfaceFormat {
    let format = match (setting.fixed(), format, opacity) {
        (Some(_), ..) | (.., Opacity::Opaque) => format,
        (_, Dxt1, _) => Dxt5,
        (_, Bgr565, Opacity::CutOut) => Bgra5551,
        (_, Bgr565, Opacity::Soft) => Bgra4444,
        _ => format,
    };
    let most = match format {
        Bgr565 => Opacity::Opaque,
        Dxt1 | Bgra5551 => Opacity::CutOut,
        _ => Opacity::Soft,
    };
    if opacity > most {
        let kept = if most == Opacity::Opaque {
            "no transparency"
        } else {
            "only full or no transparency"
        };
        let warning =
            Diagnostic::warning("texture-alpha-lost", format!("the format {format} has {kept}"));
        context.report(
            warning
                .with_help("use \"dxt\" or \"16-bit\", which choose a format that fits the image"),
        );
    }
    format
}

/// Whether pixels that are already in the right format and size stay as they are.
pub(super) fn keeps_pixels(
    image: &Image,
    settings: &TextureSettings,
    context: &mut Context,
) -> bool {
    let format = image.layout.format;
    let premultiply = settings.premultiply && !settings.alpha_is_data && !image.premultiplied;
    if !format.is_compressed() {
        return pack::is_signed(format) || (!premultiply && settings.color_key.is_none());
    }
    if premultiply && format != Dxt1 && has_straight_alpha(image) {
        let message = "the DDS blocks are kept as they are, so the colours are not premultiplied";
        context.report(Diagnostic::warning("texture-not-premultiplied", message).with_help(
            "export it premultiplied, or set `format = \"color\"`; or set `premultiply = false` and draw it with \
             `BlendState.NonPremultiplied`",
        ));
    }
    true
}

/// Whether some colour is brighter than its alpha by more than compression could explain.
fn has_straight_alpha(image: &Image) -> bool {
    let (format, width) = (image.layout.format, image.layout.size[0]);
    image.faces[0][0].chunks(format.level_len(width, 4)).any(|strip| {
        let rgba = pixels::decode(format, width, 4, strip).unwrap_or_default();
        !pixels::may_be_premultiplied(rgba.as_chunks().0, pixels::BLOCK_ERROR)
    })
}

/// Warns if a float image has values that `format` cannot reach.
pub(super) fn report_clipping(image: &Image, format: SurfaceFormat, context: &mut Context) {
    let TextureLayout { format: source, size: [width, ..], .. } = image.layout;
    if !pack::is_float(source) || pack::is_float(format) {
        return;
    }
    let mut rows =
        image.faces.iter().flat_map(|levels| levels[0].chunks(source.level_len(width, 1)));
    let clips = |row| {
        let row = pixels::decode_float(source, width, 1, row).unwrap_or_default();
        row.as_flattened().iter().any(|value| !(0.0..=1.0).contains(value))
    };
    if rows.any(clips) {
        let message = format!("the format {format} clips this image's values to the range 0 to 1");
        context.report(
            Diagnostic::warning("texture-clipped", message)
                .with_help("set `format = \"half-vector4\"`"),
        );
    }
}

/// Refuses what the target cannot load.
pub(super) fn check_limits(
    layout: &TextureLayout,
    settings: &TextureSettings,
    context: &mut Context,
) -> Result<()> {
    let TextureLayout { shape, format, size, level_count } = *layout;
    let [width, height, _] = size;
    let is_compressed_volume = shape == TextureShape::Volume && format.is_compressed();
    if settings.target.enforces_profile() || is_compressed_volume {
        let violation = match is_compressed_volume {
            true => Err(ProfileViolation::Format(format)),
            false => settings.profile.check_texture(shape, format, size, level_count > 1),
        };
        return violation.map_err(|violation| {
            let message =
                format!("a {width} x {height} {format} texture would not load: {violation}");
            Diagnostic::error("texture-profile", message).with_help(remedy(violation))
        });
    }
    if format.is_compressed() && (width % 4 != 0 || height % 4 != 0) {
        let message = format!(
            "Direct3D refuses a {width} x {height} texture: {}",
            ProfileViolation::PartialBlocks
        );
        let warning = Diagnostic::warning("texture-partial-blocks", message);
        context.report(warning.with_help(remedy(ProfileViolation::PartialBlocks)));
    }
    Ok(())
}

fn remedy(violation: ProfileViolation) -> &'static str {
    match violation {
        ProfileViolation::Volume => "set `profile = \"hidef\"`",
        ProfileViolation::TooLarge { .. } | ProfileViolation::AspectRatio => {
            "scale the image down, or cut it into tiles"
        }
        ProfileViolation::Format(_) => "set `format = \"color\"`",
        ProfileViolation::NotPowerOfTwo(_) => "set `power-of-two = true`, or `profile = \"hidef\"`",
        ProfileViolation::PartialBlocks => {
            "resize the image, or set `power-of-two = true` or `format = \"color\"`"
        }
    }
}
