//! The built-in kinds of asset.

use cna_data::{SCHEMA_EXTENSION, XmlImporter};
use cna_fx::pipeline::{self as fx, EffectImporter, EffectProcessor, PbrImporter};
use cna_importers::audio::{EFFECT_EXTENSIONS, SONG_EXTENSIONS, SoundImporter};
use cna_importers::font::{FONT_FILE_EXTENSIONS, FontDescriptionImporter};
use cna_importers::image::ImageImporter;
use cna_importers::unpacked::{EffectBinaryImporter, MediaLinkImporter, SIDECAR_EXTENSIONS};
use cna_importers::video::VideoImporter;
use cna_models::{
    ModelImageImporter, ModelImporter, ModelProcessor, ModelTextureProcessor, PBR_KIND,
    TAGS_EXTENSION, TEXTURE_KIND, UNPACKED_KIND, UnpackedImporter,
};
use cna_pipeline::{Compiler, Kind, PassThrough};
use cna_processors::audio::{SongProcessor, SoundEffectProcessor};
use cna_processors::font::{BitmapFontProcessor, FontProcessor, FontSheetProcessor};
use cna_processors::texture::TextureProcessor;
use cna_processors::video::VideoProcessor;

use crate::{write_asset, write_xnb};

/// Plain data that games read for themselves.
const DATA: &[&str] = &[
    "txt", "json", "csv", "tsv", "xml", "ini", "cfg", "yaml", "yml", "lua", "tmx", "tsx", "tmj",
    "tsj", "tx", "ldtk", "ldtkl", "ogmo", "oel", "map", "fnt", "atlas",
];
/// What another tool, or an earlier build, has already compiled.
const COMPILED: &[&str] = &["xnb", "xgs", "xsb", "xwb", "fxb", "mgfxo"];
/// Files that only other sources and projects refer to.
const INCLUDED: &[&str] = &["h", "bin", "mtl", "resx", "mgcb", "contentproj"];

/// The compiler with every built-in kind of asset.
pub fn compiler() -> Compiler {
    let texture = Kind::new("texture", TextureProcessor, "xnb", write_xnb)
        .importer(ImageImporter::EXTENSIONS, ImageImporter);
    let sound_effect = Kind::new("sound-effect", SoundEffectProcessor, "xnb", write_xnb)
        .importer(EFFECT_EXTENSIONS, SoundImporter)
        .importer_on_request(SONG_EXTENSIONS, SoundImporter);
    let song = Kind::new("song", SongProcessor, "xnb", write_xnb)
        .importer(SONG_EXTENSIONS, SoundImporter)
        .importer_on_request(EFFECT_EXTENSIONS, SoundImporter);
    let video = Kind::new("video", VideoProcessor, "xnb", write_xnb)
        .importer(VideoImporter::EXTENSIONS, VideoImporter)
        .importer_on_request(&["ogg"], VideoImporter);
    let font = Kind::new("font", FontProcessor, "xnb", write_xnb)
        .importer(&["spritefont"], FontDescriptionImporter);
    let bitmap_font = Kind::new("bitmap-font", BitmapFontProcessor, "xnb", write_xnb)
        .importer_on_request(ImageImporter::EXTENSIONS, ImageImporter);
    let font_sheet = Kind::new("font-sheet", FontSheetProcessor, "xnb", write_xnb)
        .importer_on_request(ImageImporter::EXTENSIONS, ImageImporter);
    let data = Kind::new("data", PassThrough::new(), "xnb", write_asset)
        .importer(&["xml"], XmlImporter::default());
    let effect_binary = Kind::new("effect-binary", PassThrough::new(), "xnb", write_xnb)
        .importer_on_request(&["fxb", "mgfxo"], EffectBinaryImporter);
    let media_link = Kind::new("media-link", PassThrough::new(), "xnb", write_xnb)
        .importer(&["media"], MediaLinkImporter);
    let model = Kind::new("model", ModelProcessor, "xnb", write_asset)
        .importer(ModelImporter::EXTENSIONS, ModelImporter)
        .importer_on_request(ModelImporter::OTHER_EXTENSIONS, ModelImporter)
        .companion("texture");
    let model_texture = Kind::new(TEXTURE_KIND, ModelTextureProcessor, "xnb", write_xnb)
        .importer_on_request(ImageImporter::EXTENSIONS, ModelImageImporter);
    let unpacked_model = Kind::new(UNPACKED_KIND, PassThrough::new(), "xnb", write_asset)
        .importer_on_request(&["gltf"], UnpackedImporter::default());
    let effect = Kind::new("effect", EffectProcessor, "xnb", write_xnb)
        .importer(fx::EXTENSIONS, EffectImporter)
        .includable();
    let pbr_effect = Kind::new(PBR_KIND, EffectProcessor, "xnb", write_xnb)
        .importer_on_request(&[], PbrImporter);
    let [xact, wave_bank] = cna_xact::kinds();

    Compiler::new(concat!(env!("CARGO_PKG_VERSION"), "+", env!("SOURCE_DIGEST")))
        .kind(texture)
        .kind(sound_effect)
        .kind(song)
        .kind(video)
        .kind(font)
        .kind(bitmap_font)
        .kind(font_sheet)
        .kind(model)
        .kind(model_texture)
        .kind(effect)
        .kind(pbr_effect)
        .kind(data)
        .kind(effect_binary)
        .kind(media_link)
        .kind(unpacked_model)
        .kind(xact)
        .kind(wave_bank)
        .copied(DATA)
        .copied(COMPILED)
        .dependencies(INCLUDED)
        .dependencies(fx::INCLUDE_EXTENSIONS)
        .dependencies(&[SCHEMA_EXTENSION, TAGS_EXTENSION])
        .dependencies(SIDECAR_EXTENSIONS)
        .dependencies(FONT_FILE_EXTENSIONS)
}
