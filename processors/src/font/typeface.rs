//! One face at one size, measured and drawn as XNA does through GDI+.
//!
//! The rules were inferred from fonts that XNA built. Line spacing and cell sizes scale with the
//! exact em; outlines, advances and the baseline are fitted to the em rounded to whole pixels.

use cna_pipeline::{Diagnostic, Result};
use skrifa::instance::{Location, Size};
use skrifa::outline::{DrawSettings, Engine, HintingInstance, HintingOptions, Target};
use skrifa::raw::tables::gasp::GaspRangeBehavior;
use skrifa::raw::{TableProvider, TableRecord};
use skrifa::{FontRef, GlyphId, MetadataProvider, OutlineGlyphCollection, Tag};

use super::lookup::Choice;
use super::raster::Outline;

/// How far Windows leans an upright face to imitate italic: about 19 degrees.
const SLANT: f32 = 0.34;

/// The vertical measures of a font, in pixels.
pub struct Lines {
    pub spacing: i32,
    /// The height that `MeasureString` gives one line.
    pub cell_height: i32,
    /// From the top of the cell.
    pub baseline: i32,
}

pub struct Typeface<'a> {
    font: FontRef<'a>,
    outlines: OutlineGlyphCollection<'a>,
    location: Location,
    hinter: Option<HintingInstance>,
    em: f32,
    slant: f32,
    /// Pixels by which strokes are thickened to imitate bold.
    pub extra_weight: usize,
    /// Whether the font asks to be smoothed at this size.
    pub asks_for_smoothing: bool,
}

impl<'a> Typeface<'a> {
    /// `em` is in pixels.
    pub fn new(data: &'a [u8], choice: &Choice, em: f32) -> Result<Self> {
        let Choice { path, face, style, weight } = choice;
        let font = FontRef::from_index(data, face.index).map_err(|error| {
            Diagnostic::error("font-damaged", format!("cannot read {path}: {error}"))
        })?;
        // A missing table would pass for one that the font never had. Signatures are often wrong.
        let is_cut = |table: &&TableRecord| {
            let end = u64::from(table.offset()) + u64::from(table.length());
            end > data.len() as u64 && table.tag() != *b"DSIG"
        };
        if let Some(table) = font.table_directory().table_records().iter().find(is_cut) {
            let tag = table.tag();
            let message = format!("{path} is cut short: it lacks some of its `{tag}` table");
            return Err(Diagnostic::error("font-damaged", message)
                .with_help("get a fresh copy of the font"));
        }
        let outlines = font.outline_glyphs();
        if outlines.format().is_none() || !font.head().is_ok_and(|head| head.units_per_em() > 0) {
            return Err(Diagnostic::error("font-damaged", format!("{path} has no outlines: it is damaged or holds only pictures"))
                .with_help("use an outline font, or draw the characters on a sheet and build it with `as = \"bitmap-font\"`"));
        }
        let location = font.axes().location([("wght", f32::from(*weight))]);
        let pixels = em.round();
        let ranges = font.gasp().map(|gasp| gasp.gasp_ranges()).unwrap_or_default();
        let range = ranges.iter().find(|range| f32::from(range.range_max_ppem()) >= pixels);
        let asks_for =
            |flags| range.is_none_or(|range| range.range_gasp_behavior().intersects(flags));
        // The monochrome target lets instructions move points along both axes, as before ClearType.
        let options = HintingOptions { engine: Engine::Interpreter, target: Target::Mono };
        let hinter =
            asks_for(GaspRangeBehavior::GASP_GRIDFIT | GaspRangeBehavior::GASP_SYMMETRIC_GRIDFIT)
                .then(|| {
                    HintingInstance::new(&outlines, Size::new(pixels), &location, options).ok()
                });
        let lacks_bold = style.bold && !face.style.bold && !face.has_weight_axis;
        Ok(Self {
            asks_for_smoothing: asks_for(GaspRangeBehavior::GASP_DOGRAY),
            slant: if style.italic && !face.style.italic { SLANT } else { 0.0 },
            extra_weight: if lacks_bold { 1 + pixels as usize / 50 } else { 0 },
            hinter: hinter.flatten(),
            font,
            outlines,
            location,
            em,
        })
    }

    /// The glyph of each character, if the font has one.
    pub fn glyphs(&self, characters: &[char]) -> Vec<Option<GlyphId>> {
        let map = self.font.charmap();
        characters
            .iter()
            .map(|&character| map.map(character).filter(|&glyph| glyph != GlyphId::NOTDEF))
            .collect()
    }

    pub fn lines(&self) -> Lines {
        let units = self.font.head().map_or(1.0, |head| f64::from(head.units_per_em()));
        let [top, bottom, gap] = self.font.hhea().map_or([0.0; 3], |hhea| {
            [hhea.ascender(), hhea.descender(), hhea.line_gap()]
                .map(|value| f64::from(value.to_i16()))
        });
        let windows =
            self.font.os2().map(|os2| [os2.us_win_ascent(), os2.us_win_descent()].map(f64::from));
        let [ascent, descent] =
            windows.ok().filter(|[ascent, _]| *ascent > 0.0).unwrap_or([top, -bottom]);
        // The allowance keeps a rounding error in the em from adding a pixel.
        let pixels = |length: f64, em: f32| (length / units * f64::from(em) - 1e-3).ceil() as i32;
        Lines {
            spacing: pixels((ascent + descent).max(top - bottom + gap), self.em),
            cell_height: pixels(ascent + descent + units / 8.0, self.em),
            baseline: self.stated_ascent().unwrap_or(pixels(ascent, self.em.round())),
        }
    }

    /// The hinted ascent at this size from the `VDMX` table, which Microsoft's fonts have.
    fn stated_ascent(&self) -> Option<i32> {
        let table = self.font.table_data(Tag::new(b"VDMX"))?;
        let ratios = usize::from(table.read_at::<u16>(4).ok()?);
        let square = (0..ratios).find(|ratio| {
            matches!(table.as_bytes().get(7 + 4 * ratio..10 + 4 * ratio), Some(&[x, low, high]) if (low..=high).contains(&x))
        })?;
        let group = usize::from(table.read_at::<u16>(6 + 4 * ratios + 2 * square).ok()?);
        let mut records =
            (0..usize::from(table.read_at::<u16>(group).ok()?)).map(|index| group + 4 + 6 * index);
        let record = records
            .find(|&record| table.read_at::<u16>(record).ok() == Some(self.em.round() as u16))?;
        table.read_at::<i16>(record + 2).ok().map(i32::from)
    }

    /// The cell that GDI+ gives a blank character: a margin of a sixth of the em on each side.
    pub fn blank_width(&self) -> i32 {
        (self.em / 3.0 - 1e-3).ceil() as i32
    }

    /// A glyph's outline and advance. `None` if it is damaged.
    pub fn outline(&self, id: GlyphId) -> Option<(Outline, i32)> {
        let glyph = self.outlines.get(id)?;
        let size = Size::new(self.em.round());
        let draw = |settings: DrawSettings| {
            let mut outline = Outline::slanted(self.slant);
            glyph.draw(settings, &mut outline).ok().map(|metrics| (outline, metrics.advance_width))
        };
        let hinted =
            self.hinter.as_ref().and_then(|hinter| draw(DrawSettings::hinted(hinter, false)));
        let (outline, advance) =
            hinted.or_else(|| draw(DrawSettings::unhinted(size, &self.location)))?;
        let advance =
            advance.or_else(|| self.font.glyph_metrics(size, &self.location).advance_width(id))?;
        Some((outline, advance.round() as i32 + self.extra_weight as i32))
    }
}
