//! Packs glyphs into one texture.

use std::cmp::Reverse;

use cna_formats::{Profile, Rectangle, SurfaceFormat, Target, Texture2D};
use cna_pipeline::{Diagnostic, Result};
use serde::{Deserialize, Serialize};

use crate::texture::{TextureQuality, dxt, premultiply};

/// The longest side where the profile is not enforced. Every graphics card of the last fifteen
/// years has it, and the `xna` target's limits are lower.
const MAX_SIDE: u32 = 8192;
/// Clear pixels on every side of a glyph, so that filtering does not pick up its neighbours.
const MARGIN: usize = 1;

/// How a font's atlas is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AtlasFormat {
    /// Four bytes a pixel, without loss.
    Color,
    /// One byte a pixel. Edges have four shades, as in XNA.
    Dxt3,
}

/// The visible pixels of a glyph, with straight alpha.
pub struct Sprite {
    pub left: i32,
    pub top: i32,
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[u8; 4]>,
}

impl Sprite {
    /// The part of a picture that is not clear, if there is any.
    pub fn trimmed(
        width: usize,
        height: usize,
        pixel: impl Fn(usize, usize) -> [u8; 4],
    ) -> Option<Self> {
        let row_shows = |&y: &usize| (0..width).any(|x| pixel(x, y)[3] != 0);
        let rows = (0..height).find(row_shows)?..(0..height).rfind(row_shows)? + 1;
        let column_shows = |&x: &usize| rows.clone().any(|y| pixel(x, y)[3] != 0);
        let columns = (0..width).find(column_shows)?..(0..width).rfind(column_shows)? + 1;
        let mut pixels = Vec::with_capacity(rows.len() * columns.len());
        for y in rows.clone() {
            pixels.extend(columns.clone().map(|x| pixel(x, y)));
        }
        Some(Self {
            left: columns.start as i32,
            top: rows.start as i32,
            width: columns.len(),
            height: rows.len(),
            pixels,
        })
    }
}

/// The texture to make.
pub struct Atlas {
    pub target: Target,
    pub profile: Profile,
    pub format: AtlasFormat,
    pub premultiply: bool,
    pub background: [u8; 4],
}

impl Atlas {
    fn longest_side(&self) -> usize {
        let side =
            if self.target.enforces_profile() { self.profile.max_texture_side() } else { MAX_SIDE };
        side as usize
    }

    pub fn largest_area(&self) -> u64 {
        (self.longest_side() as u64).pow(2)
    }

    pub fn too_large(&self, glyphs: usize) -> Diagnostic {
        let side = self.longest_side();
        let error = Diagnostic::error(
            "font-atlas-limit",
            format!(
                "{glyphs} glyphs of this size do not fit in a texture of {side} x {side} pixels"
            ),
        );
        let error = match self.target.enforces_profile() {
            true => error.with_note(format!("that is the limit of XNA's {} profile", self.profile)),
            false => error,
        };
        error.with_help("use a smaller size or fewer characters: `characters-from` takes just those in the game's text")
    }

    /// The texture, and where each sprite is on it. A blank glyph gets one clear pixel.
    pub fn build(&self, sprites: &[Option<&Sprite>]) -> Result<(Texture2D, Vec<Rectangle>)> {
        let sizes: Vec<[usize; 2]> = sprites
            .iter()
            .map(|sprite| sprite.map_or([1, 1], |it| [it.width, it.height]))
            .collect();
        let ([width, height], corners) =
            self.arrange(&sizes).ok_or_else(|| self.too_large(sprites.len()))?;
        let mut pixels = vec![self.background; width * height];
        for (sprite, [x, y]) in sprites.iter().zip(&corners) {
            let Some(sprite) = sprite else { continue };
            for (line, row) in
                pixels[y * width + x..].chunks_mut(width).zip(sprite.pixels.chunks(sprite.width))
            {
                line[..row.len()].copy_from_slice(row);
            }
        }
        let bounds = corners.iter().zip(&sizes).map(|(&[x, y], &[width, height])| {
            Rectangle::new(x as i32, y as i32, width as i32, height as i32)
        });
        Ok((self.encode(width as u32, height as u32, pixels), bounds.collect()))
    }

    /// The size of a nearly square texture and each sprite's corner on it.
    fn arrange(&self, sizes: &[[usize; 2]]) -> Option<([usize; 2], Vec<[usize; 2]>)> {
        let cells: Vec<[usize; 2]> =
            sizes.iter().map(|size| size.map(|side| side + 2 * MARGIN)).collect();
        let area: usize = cells.iter().map(|[width, height]| width * height).sum();
        let widest = cells.iter().map(|[width, _]| *width).max()?;
        let limit = self.longest_side();
        let width = (area.isqrt() * 3 / 4).min(limit).max(widest).max(4).next_power_of_two();
        let widths = std::iter::successors(Some(width), |width| Some(width * 2));
        widths.take_while(|&width| width <= limit).find_map(|width| {
            let (height, corners) = shelve(&cells, width);
            let height = match self.profile {
                Profile::Reach => height.max(4).next_power_of_two(),
                Profile::HiDef => height.next_multiple_of(4),
            };
            // A wider texture is better than a tall one that more devices would refuse.
            let tallest = if width >= 2048 { width } else { 2 * width };
            (height <= tallest).then_some(([width, height], corners))
        })
    }

    fn encode(&self, width: u32, height: u32, mut pixels: Vec<[u8; 4]>) -> Texture2D {
        if self.premultiply {
            premultiply(&mut pixels);
        }
        let (format, level) = match self.format {
            AtlasFormat::Color => (SurfaceFormat::Color, pixels.into_flattened()),
            AtlasFormat::Dxt3 => {
                // The default search often misses the four greys that edges are drawn in.
                let format = SurfaceFormat::Dxt3;
                (format, dxt::compress(format, TextureQuality::Best, width as usize, &pixels))
            }
        };
        Texture2D { format, width, height, levels: vec![level] }
    }
}

/// Puts cells in rows, tallest first. Returns the height and the corners inside the margins.
fn shelve(cells: &[[usize; 2]], width: usize) -> (usize, Vec<[usize; 2]>) {
    let mut order: Vec<usize> = (0..cells.len()).collect();
    order.sort_by_key(|&index| Reverse([cells[index][1], cells[index][0]]));
    let mut corners = vec![[0; 2]; cells.len()];
    let (mut x, mut y, mut bottom) = (0, 0, 0);
    for index in order {
        let [cell_width, cell_height] = cells[index];
        if x + cell_width > width {
            (x, y) = (0, bottom);
        }
        corners[index] = [x + MARGIN, y + MARGIN];
        x += cell_width;
        bottom = bottom.max(y + cell_height);
    }
    (bottom, corners)
}
