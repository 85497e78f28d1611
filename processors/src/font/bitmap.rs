//! XNA's `FontTextureProcessor`: a font from a picture whose characters lie in cells on magenta.

use cna_formats::{Glyph, Profile, Rectangle, SpriteFont, Target, Vector3};
use cna_importers::image::Image;
use cna_pipeline::{Context, Diagnostic, Processor, Result, Settings};
use serde::{Deserialize, Serialize};

use super::atlas::{Atlas, AtlasFormat, Sprite};
use super::characters;

const MAGENTA: [u8; 4] = [255, 0, 255, 255];

/// The settings of [`BitmapFontProcessor`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
pub struct BitmapFontSettings {
    /// The runtime, which decides whether the profile's limits hold.
    pub target: Target,
    /// Limits the atlas.
    pub profile: Profile,
    /// How the atlas is stored. Color unless set.
    pub font_format: Option<AtlasFormat>,
    /// Whether the atlas's colour is multiplied by its alpha.
    pub premultiply: bool,
    /// The character in the first cell. The others follow in Unicode's order.
    pub first_character: char,
    /// The character in each cell, if they do not follow one another.
    pub sheet_characters: Option<String>,
    /// What the game draws for a character that the font lacks.
    pub default_character: Option<char>,
}

impl Default for BitmapFontSettings {
    fn default() -> Self {
        Self {
            target: Target::default(),
            profile: Profile::default(),
            font_format: None,
            premultiply: true,
            first_character: ' ',
            sheet_characters: None,
            default_character: None,
        }
    }
}

impl Settings for BitmapFontSettings {}

/// Cuts a sheet of characters into a font.
#[derive(Debug, Clone, Copy, Default)]
pub struct BitmapFontProcessor;

impl Processor for BitmapFontProcessor {
    type Settings = BitmapFontSettings;
    type Input = Image;
    type Output = SpriteFont;

    fn process(
        &self,
        image: Image,
        settings: &BitmapFontSettings,
        context: &mut Context,
    ) -> Result<SpriteFont> {
        let premultiply = settings.premultiply && !image.premultiplied;
        let (width, pixels) = image.into_rgba()?;
        context.reserve(8 * pixels.len() as u64);
        let cells = cells(&pixels, width)?;
        let characters = assign_characters(cells.len(), settings)?;
        let sprites: Vec<_> = cells
            .iter()
            .map(|cell| {
                Sprite::trimmed(cell.width, cell.height, |x, y| pixels[cell.start + y * width + x])
            })
            .collect();
        let atlas = Atlas {
            target: settings.target,
            profile: settings.profile,
            format: settings.font_format.unwrap_or(AtlasFormat::Color),
            premultiply,
            background: [0; 4],
        };
        let (texture, bounds) =
            atlas.build(&sprites.iter().map(Option::as_ref).collect::<Vec<_>>())?;

        let glyphs = characters.into_iter().enumerate().map(|(index, character)| {
            let (width, height) = (cells[index].width as i32, cells[index].height as i32);
            // XNA trims a blank cell down to its last pixel.
            let (x, y) =
                sprites[index].as_ref().map_or((width - 1, height - 1), |it| (it.left, it.top));
            let kerning = Vector3::new(0.0, width as f32, 0.0);
            Glyph {
                character,
                bounds: bounds[index],
                cropping: Rectangle::new(x, y, width, height),
                kerning,
            }
        });
        let mut glyphs: Vec<Glyph> = glyphs.collect();
        glyphs.sort_by_key(|glyph| glyph.character);
        Ok(SpriteFont {
            texture,
            glyphs,
            // As in XNA, this is the height of the tallest ink, not of the cells.
            line_spacing: bounds.iter().map(|bounds| bounds.height).max().unwrap_or(0),
            spacing: 0.0,
            default_character: settings.default_character,
        })
    }
}

struct Cell {
    /// The index of its top left pixel.
    start: usize,
    width: usize,
    height: usize,
}

/// The cells, in the order in which their top left corners are met row by row.
fn cells(pixels: &[[u8; 4]], width: usize) -> Result<Vec<Cell>> {
    let help =
        "put each character in its own rectangle, with opaque magenta (255, 0, 255) between them";
    if !pixels.contains(&MAGENTA) || pixels.iter().all(|&pixel| pixel == MAGENTA) {
        return Err(Diagnostic::error("font-sheet", "the picture has no cells").with_help(help));
    }
    let is_ink = |pixel: &&[u8; 4]| **pixel != MAGENTA;
    let (mut cells, mut area) = (Vec::new(), 0);
    for (y, row) in pixels.chunks(width).enumerate() {
        for x in 0..width {
            let start = y * width + x;
            if row[x] == MAGENTA
                || (x > 0 && row[x - 1] != MAGENTA)
                || (y > 0 && pixels[start - width] != MAGENTA)
            {
                continue;
            }
            let height = pixels[start..].iter().step_by(width).take_while(is_ink).count();
            let cell = Cell { start, width: row[x..].iter().take_while(is_ink).count(), height };
            area += cell.width * cell.height;
            if area > pixels.len() || cells.len() > characters::LAST as usize {
                let message = format!(
                    "by the one at ({x}, {y}), the cells overlap or outnumber a font's characters"
                );
                return Err(Diagnostic::error("font-sheet", message).with_help(help));
            }
            cells.push(cell);
        }
    }
    Ok(cells)
}

fn assign_characters(cells: usize, settings: &BitmapFontSettings) -> Result<Vec<char>> {
    let characters: Vec<char> = match &settings.sheet_characters {
        Some(listed) => listed.chars().collect(),
        None => (settings.first_character..=characters::LAST).take(cells).collect(),
    };
    let refuse = |message: String| {
        Err(Diagnostic::error("font-sheet", message)
            .with_help("check `first-character` or `sheet-characters`"))
    };
    let mut sorted = characters.clone();
    sorted.sort_unstable();
    if characters.len() != cells {
        return refuse(format!(
            "the picture has {cells} cells, for {} characters",
            characters.len()
        ));
    }
    if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        return refuse(format!("{} is given two cells", characters::list(&pair[..1])));
    }
    if let Some(&last) = sorted.last().filter(|&&last| last > characters::LAST) {
        return refuse(format!("a SpriteFont cannot hold {}", characters::list(&[last])));
    }
    if let Some(default) = settings.default_character.filter(|default| !sorted.contains(default)) {
        let message =
            format!("the sheet lacks the default character {}", characters::list(&[default]));
        return Err(Diagnostic::error("font-default-character", message)
            .with_help("choose one that it has"));
    }
    Ok(characters)
}
