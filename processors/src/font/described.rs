//! XNA's `FontDescriptionProcessor`.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use cna_formats::{Glyph, Profile, Rectangle, SpriteFont, Target, Vector3};
use cna_importers::font::FontDescription;
use cna_pipeline::{Context, Diagnostic, Processor, Result, Settings};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use skrifa::GlyphId;

use super::atlas::{Atlas, AtlasFormat, Sprite};
use super::typeface::{Lines, Typeface};
use super::{characters, lookup};

const PIXELS_PER_POINT: f32 = 96.0 / 72.0;
const POINTS: std::ops::RangeInclusive<f32> = 1.0..=1500.0;

/// The settings of [`FontProcessor`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
pub struct FontSettings {
    /// The runtime, which decides whether the profile's limits hold.
    pub target: Target,
    /// Limits the atlas.
    pub profile: Profile,
    /// How the atlas is stored. Dxt3 unless set.
    pub font_format: Option<AtlasFormat>,
    /// Whether the atlas's colour is multiplied by its alpha.
    pub premultiply: bool,
    /// Whether edges have shades of grey. Unless set, the font decides for each size, as in XNA.
    pub smooth: Option<bool>,
    /// Characters to draw besides those of the description.
    pub characters: String,
    /// Globs, from the content folder, of text files whose characters are drawn too.
    pub characters_from: Vec<String>,
    /// For a font's name, the family or file to use in its place.
    pub substitute_fonts: BTreeMap<String, String>,
    /// Folders with font files, from the content folder, to search after the description's own.
    pub font_folders: Vec<String>,
    /// Whether installed fonts are searched too.
    pub system_fonts: bool,
}

impl Default for FontSettings {
    fn default() -> Self {
        Self {
            target: Target::default(),
            profile: Profile::default(),
            font_format: None,
            premultiply: true,
            smooth: None,
            characters: String::new(),
            characters_from: Vec::new(),
            substitute_fonts: BTreeMap::new(),
            font_folders: Vec::new(),
            system_fonts: true,
        }
    }
}

impl Settings for FontSettings {}

/// Draws the font that a `.spritefont` file describes.
#[derive(Debug, Clone, Copy, Default)]
pub struct FontProcessor;

impl Processor for FontProcessor {
    type Settings = FontSettings;
    type Input = FontDescription;
    type Output = SpriteFont;

    fn process(
        &self,
        description: FontDescription,
        settings: &FontSettings,
        context: &mut Context,
    ) -> Result<SpriteFont> {
        let (points, span) = &description.size;
        if !POINTS.contains(points) {
            let message =
                format!("<Size> must be from {} to {} points", POINTS.start(), POINTS.end());
            return Err(Diagnostic::error("font-description", message).at(span));
        }
        let characters = characters::collect(&description, settings, context)?;
        let choice = lookup::find(&description, settings, context)?;
        let data = context.read(&choice.path)?;
        let typeface = Typeface::new(&data, &choice, points * PIXELS_PER_POINT)?;
        let file_name = choice.path.file_name().unwrap_or_default();
        let ids = glyph_ids(&typeface, file_name, &characters, &description, context)?;

        let atlas = Atlas {
            target: settings.target,
            profile: settings.profile,
            format: settings.font_format.unwrap_or(AtlasFormat::Dxt3),
            premultiply: settings.premultiply,
            // Filtering mixes this in at the edges of glyphs when alpha is not premultiplied.
            background: [255, 255, 255, 0],
        };
        let mut distinct = ids.clone();
        distinct.sort_unstable();
        distinct.dedup();
        let pixels = distinct.len() as u64 * (points * PIXELS_PER_POINT).powi(2) as u64;
        context.reserve(8 * pixels.min(atlas.largest_area()));
        let painter = Painter {
            // MGCB smooths every size, and MonoGame's users expect that.
            smooth: settings
                .smooth
                .unwrap_or(typeface.asks_for_smoothing || settings.target == Target::MonoGame),
            typeface: &typeface,
            atlas: &atlas,
            area: AtomicU64::new(0),
        };
        let drawn: Vec<_> =
            distinct.par_iter().with_min_len(32).map(|&id| painter.paint(id)).collect();
        if painter.area.into_inner() > atlas.largest_area() {
            return Err(atlas.too_large(distinct.len()));
        }
        let slots: Vec<usize> =
            ids.iter().map(|id| distinct.partition_point(|other| other < id)).collect();
        let damaged: Vec<char> = characters
            .iter()
            .zip(&slots)
            .filter(|&(_, &slot)| drawn[slot].is_none())
            .map(|(&c, _)| c)
            .collect();
        if !damaged.is_empty() {
            let message =
                format!("{file_name} has damaged outlines for {}", characters::list(&damaged));
            return Err(Diagnostic::error("font-damaged", message)
                .with_help("get a fresh copy of the font"));
        }
        let drawn: Vec<Drawn> = drawn.into_iter().flatten().collect();

        let sprites: Vec<_> = drawn.iter().map(|glyph| glyph.sprite.as_ref()).collect();
        let (texture, bounds) = atlas.build(&sprites)?;
        let lines = typeface.lines();
        let glyphs = characters.iter().zip(slots).map(|(&character, slot)| {
            let (cropping, kerning) = drawn[slot].metrics(&lines, typeface.blank_width());
            let kerning = if description.use_kerning { kerning } else { [0, cropping.width, 0] };
            let [left, width, right] = kerning.map(|pixels| pixels as f32);
            Glyph {
                character,
                bounds: bounds[slot],
                cropping,
                kerning: Vector3::new(left, width, right),
            }
        });
        Ok(SpriteFont {
            texture,
            glyphs: glyphs.collect(),
            line_spacing: lines.spacing,
            spacing: description.spacing,
            default_character: description.default_character.map(|(character, _)| character),
        })
    }
}

/// What to draw for each character. `None` is nothing, for the control codes that regions such as
/// 32 to 255 take in. Any other character that the font lacks stays in the list, as in XNA, so
/// that drawing it does not throw.
fn glyph_ids(
    typeface: &Typeface,
    file_name: &str,
    characters: &[char],
    description: &FontDescription,
    context: &mut Context,
) -> Result<Vec<Option<GlyphId>>> {
    let fallback = match &description.default_character {
        None => GlyphId::NOTDEF,
        Some((character, span)) => typeface.glyphs(&[*character])[0].ok_or_else(|| {
            let message = format!(
                "{file_name} lacks the default character {}",
                characters::list(&[*character])
            );
            Diagnostic::error("font-default-character", message)
                .at(span)
                .with_help("choose one that it has")
        })?,
    };
    let mut ids = typeface.glyphs(characters);
    let mut missing = Vec::new();
    for (id, &character) in ids.iter_mut().zip(characters) {
        if id.is_none() && !character.is_control() {
            *id = Some(fallback);
            missing.push(character);
        }
    }
    if !missing.is_empty() {
        let shown = if fallback == GlyphId::NOTDEF {
            "its box for missing characters"
        } else {
            "the default character"
        };
        let message = format!("{file_name} lacks {}", characters::list(&missing));
        context.report(
            Diagnostic::warning("font-missing-glyphs", message)
                .with_note(format!("the game will draw {shown} in their place"))
                .with_help("choose a font that has them, or leave them out"),
        );
    }
    Ok(ids)
}

struct Painter<'a> {
    typeface: &'a Typeface<'a>,
    atlas: &'a Atlas,
    smooth: bool,
    /// Of all outlines so far. Drawing stops once they cannot fit.
    area: AtomicU64,
}

/// A glyph's pixels, whose place is measured from the pen on the baseline.
#[derive(Default)]
struct Drawn {
    sprite: Option<Sprite>,
    advance: i32,
}

impl Painter<'_> {
    /// `None` if the glyph is damaged or the atlas is full.
    fn paint(&self, id: Option<GlyphId>) -> Option<Drawn> {
        let Some(id) = id else {
            return Some(Drawn::default());
        };
        let (outline, advance) = self.typeface.outline(id)?;
        let (_, _, width, height) = outline.frame();
        let area = (width as u64).saturating_mul(height as u64).min(u32::MAX.into());
        if self.area.fetch_add(area, Ordering::Relaxed) + area > self.atlas.largest_area() {
            return None;
        }
        let mut coverage = outline.draw(self.smooth);
        if self.typeface.extra_weight > 0 {
            coverage.embolden(self.typeface.extra_weight);
        }
        if self.atlas.format == AtlasFormat::Dxt3 {
            // A block has four colours. With only these four levels, colour and alpha stay equal.
            coverage
                .pixels
                .iter_mut()
                .for_each(|level| *level = ((u16::from(*level) + 42) / 85 * 85) as u8);
        }
        let pixel = |x, y| [255, 255, 255, coverage.pixels[y * coverage.width + x]];
        let sprite = Sprite::trimmed(coverage.width, coverage.height, pixel).map(|sprite| Sprite {
            left: sprite.left + coverage.left,
            top: sprite.top + coverage.top,
            ..sprite
        });
        Some(Drawn { sprite, advance })
    }
}

impl Drawn {
    /// XNA's cropping rectangle, and the left bearing, width and right bearing.
    fn metrics(&self, lines: &Lines, blank_width: i32) -> (Rectangle, [i32; 3]) {
        let height = lines.cell_height;
        match &self.sprite {
            Some(Sprite { left, top, width, .. }) => {
                let width = *width as i32;
                (
                    Rectangle::new(0, lines.baseline + top, width, height),
                    [*left, width, self.advance - left - width],
                )
            }
            None if self.advance == 0 => (Rectangle::new(0, 0, 0, height), [0; 3]),
            // XNA trims a blank cell, half as tall again as the line, down to its last pixel.
            None => (
                Rectangle::new(blank_width - 1, height + (height - 1) / 2, blank_width, height),
                [0, 1, self.advance - 1],
            ),
        }
    }
}
