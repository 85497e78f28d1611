//! Asks the build for the textures and effects that a model refers to.
//!
//! A texture's name follows from its image and its treatment alone, so every model that wants the
//! same texture asks for the same asset, and no two treatments want one name.

use cna_formats::ExternalReference;
use cna_pipeline::{Context, NO_SOURCE, Result, paths};
use cna_processors::texture::TextureSettings;
use serde_json::json;

use super::{ModelSettings, PBR_KIND};
use crate::TEXTURE_KIND;
use crate::scene::{Image, ImageData};

/// What is done to an image's pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Treatment {
    /// Colour-keyed and premultiplied, as XNA does.
    Keyed,
    /// Premultiplied.
    Blended,
    /// Left with straight alpha, for an alpha test.
    Masked,
    /// Stripped of its alpha.
    Opaque,
    /// Left alone.
    Data,
    /// Stripped of its alpha, and stored in the format of normal maps.
    Normals,
}

impl Treatment {
    pub fn premultiplies(self, settings: &ModelSettings) -> bool {
        settings.texture_premultiply && matches!(self, Self::Keyed | Self::Blended)
    }
}

pub(super) fn texture(
    image: &Image,
    treatment: Treatment,
    settings: &ModelSettings,
    context: &mut Context,
) -> Result<ExternalReference> {
    let defaults = ModelSettings::default();
    let (format, usual_format) = match treatment {
        Treatment::Normals => (settings.normal_map_format, defaults.normal_map_format),
        _ => (settings.texture_format, defaults.texture_format),
    };
    let key = settings.color_key()?;
    let mut name = match image.data {
        ImageData::Whole => {
            asset_of_file(&image.file, context) + &distinction(&image.file, context)
        }
        _ => format!("{}_{}", context.asset_name(), image.label),
    };
    let number = format!("_{}", settings.texture_number.unwrap_or(0));
    name += match treatment {
        Treatment::Keyed => &number,
        Treatment::Blended => "_blend",
        Treatment::Masked => "_mask",
        Treatment::Opaque => "_opaque",
        Treatment::Data => "_data",
        Treatment::Normals => "_normals",
    };
    if treatment != Treatment::Keyed && settings.texture_number > Some(0) {
        name += &number;
    }
    let key_word = key.map_or("nokey".into(), |it| format!("key{:08x}", u32::from_be_bytes(it)));
    for (is_unusual, word) in [
        (format != usual_format, json!(format).as_str().unwrap_or_default()),
        (!settings.texture_mipmaps, "nomips"),
        (settings.texture_power_of_two, "pot"),
        (treatment.premultiplies(settings) != treatment.premultiplies(&defaults), "straight"),
        (treatment == Treatment::Keyed && key != TextureSettings::default().color_key, &key_word),
    ] {
        if is_unusual && settings.texture_number.is_none() {
            name.extend(["_", word]);
        }
    }
    let own = [
        ("image-data", json!(image.data)),
        ("drop-alpha", json!(matches!(treatment, Treatment::Opaque | Treatment::Normals))),
        ("format", json!(format)),
        ("mipmaps", json!(settings.texture_mipmaps)),
        ("color-key", json!(key.filter(|_| treatment == Treatment::Keyed))),
        ("premultiply", json!(treatment.premultiplies(settings))),
        ("alpha-is-data", json!(treatment == Treatment::Data)),
        ("power-of-two", json!(settings.texture_power_of_two)),
        ("square", json!(false)),
    ];
    context.request_asset(&name, &image.file, TEXTURE_KIND, own);
    Ok(reference(context.asset_name(), &name))
}

/// The effect in `file`, which is a source or is compiled.
pub(super) fn effect(file: &str, context: &mut Context) -> ExternalReference {
    let mut name = asset_of_file(file, context);
    let extension = paths::extension(file);
    if extension != "xnb" {
        name += "_0";
        let kind = if extension == "fx" { "effect" } else { "effect-binary" };
        context.request_asset(&name, file, kind, [] as [(String, _); 0]);
    }
    reference(context.asset_name(), &name)
}

/// The PBR effect, of which a project has one.
pub(super) fn pbr_effect(context: &mut Context) -> ExternalReference {
    const NAME: &str = "CnaPbr";
    context.request_asset(NAME, NO_SOURCE, PBR_KIND, [] as [(String, _); 0]);
    reference(context.asset_name(), NAME)
}

/// What tells `a.tga` from an `a.png` beside it: the extension, for all but the first in this order.
fn distinction(file: &str, context: &mut Context) -> String {
    const USUAL: [&str; 5] = ["png", "jpg", "bmp", "tga", "dds"];
    let (stem, own) = paths::split_extension(file);
    let mut earlier = USUAL.iter().take_while(|it| !it.eq_ignore_ascii_case(own));
    match earlier.any(|extension| context.find("", &format!("{stem}.{extension}")) != Ok(None)) {
        true => format!("_{}", own.to_ascii_lowercase()),
        false => String::new(),
    }
}

/// The name of a file's asset. One from outside the project goes beside the model.
fn asset_of_file(file: &str, context: &Context) -> String {
    let sibling = if paths::leaves_root(file) { context.asset_name() } else { file };
    paths::child(paths::parent(sibling), paths::split_extension(paths::file_name(file)).0)
}

/// The path to the asset `to` from the folder of the asset `from`, with the slashes that XNA needs.
fn reference(from: &str, to: &str) -> ExternalReference {
    let (from, to): (Vec<_>, Vec<_>) = (from.split('/').collect(), to.split('/').collect());
    let folders = from.len().min(to.len()) - 1;
    let common = (0..folders).take_while(|&at| from[at] == to[at]).count();
    let climb = vec![".."; from.len() - 1 - common];
    ExternalReference([&climb[..], &to[common..]].concat().join("\\"))
}
