//! `cna-content` with one more kind of asset. A `.sheet` file holds a pattern such as `Hero/*.png`,
//! and compiles to one texture with a named rectangle for each picture.

use std::io::Write;

use cna_content::formats::{
    self, Custom, Dictionary, Field, Rectangle, SurfaceFormat, Type, Value,
};
use cna_content::importers::image::{Image, ImageSettings};
use cna_content::pipeline::*;
use cna_content::processors::texture::{TextureProcessor, TextureSettings};
use cna_content::{ContainerSettings, write_xnb};
use serde::{Deserialize, Serialize};

struct Sprite {
    name: String,
    width: usize,
    pixels: Vec<[u8; 4]>,
}

struct SheetImporter;

impl Importer for SheetImporter {
    type Settings = ImageSettings;
    type Output = Vec<Sprite>;

    fn import(
        &self,
        source: Source,
        settings: &ImageSettings,
        context: &mut Context,
    ) -> Result<Vec<Sprite>> {
        let (text, mut sprites) = (source.into_text()?, Vec::new());
        // Whatever is listed or read through the context is watched, and is part of the cache's key.
        for path in context.list(context.source_folder(), text.trim())? {
            let image = Image::decode(&context.read(&path)?, "", settings, context);
            let (width, pixels) =
                image.and_then(Image::into_rgba).map_err(|it| it.in_file(&path))?;
            let name = path.file_stem().unwrap_or_default().to_owned();
            if sprites.iter().any(|it: &Sprite| it.name == name) {
                return Err(
                    Diagnostic::error("sprite-name", "another sprite has this name").in_file(path)
                );
            }
            sprites.push(Sprite { name, width, pixels });
        }
        if sprites.is_empty() {
            return Err(
                Diagnostic::error("no-sprites", "nothing matches").at(&text.span(0..text.len()))
            );
        }
        Ok(sprites)
    }
}

/// Each field is a key of `content.toml`.
#[derive(Default, Serialize, Deserialize)]
struct PackSettings {
    padding: u8,
    #[serde(flatten)]
    texture: TextureSettings,
}

impl Settings for PackSettings {}

struct Packer;

impl Processor for Packer {
    type Settings = PackSettings;
    type Input = Vec<Sprite>;
    type Output = (Value, Vec<(String, Rectangle)>);

    /// Fills rows from the left, tallest sprites first.
    fn process(
        &self,
        mut sprites: Vec<Sprite>,
        settings: &PackSettings,
        context: &mut Context,
    ) -> Result<Self::Output> {
        sprites.sort_by_key(|it| std::cmp::Reverse(it.pixels.len() / it.width));
        let square = sprites.iter().map(|it| it.pixels.len()).sum::<usize>().isqrt();
        let side = sprites.iter().map(|it| it.width).fold(square, usize::max).next_power_of_two();
        let (padding, mut x, mut y) = (usize::from(settings.padding), 0, 0);
        let (mut sheet, mut places) = (Vec::new(), Vec::new());
        for Sprite { name, width, pixels } in sprites {
            if x + width > side {
                (x, y) = (0, sheet.len() / side + padding);
            }
            let height = pixels.len() / width;
            sheet.resize(sheet.len().max((y + height) * side), [0; 4]);
            for (row, line) in pixels.chunks(width).enumerate() {
                sheet[(y + row) * side + x..][..width].copy_from_slice(line);
            }
            let [left, top, width, height] = [x, y, width, height].map(|it| it as i32);
            places.push((name, Rectangle { x: left, y: top, width, height }));
            x += width as usize + padding;
        }
        let height = (sheet.len() / side) as u32;
        let image = Image::flat(SurfaceFormat::Color, side as u32, height, sheet.into_flattened());
        Ok((TextureProcessor.process(image, &settings.texture, context)?, places))
    }
}

/// Writes `class SpriteSheet { Texture2D Texture; Dictionary<string, Rectangle> Sprites; }`.
fn write(
    (texture, places): (Value, Vec<(String, Rectangle)>),
    settings: &ContainerSettings,
    out: &mut dyn Write,
) -> Result<()> {
    let entries = places.into_iter().map(|(name, place)| (name.into(), place.into())).collect();
    let sprites = Dictionary { key: Type::String, value: Type::Rectangle, entries };
    let sheet = Custom {
        ty: formats::CustomType::class("Game.SpriteSheet", "Game").into(),
        fields: vec![Field::Object(texture), Field::Object(sprites.into())],
    };
    write_xnb(sheet, settings, out)
}

fn main() -> std::process::ExitCode {
    let sheets =
        Kind::new("sprite-sheet", Packer, "xnb", write).importer(&["sheet"], SheetImporter);
    // A change to this file makes what it built stale.
    cna_content::run(&cna_content::compiler().kind(sheets).revision(include_str!("main.rs")))
}
