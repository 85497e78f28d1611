//! Textures: their own bytes for readback, and decoded texels for sampling.

mod cube;
mod filter;
mod footprint;
pub mod format;
mod mipmaps;
pub mod sample;
pub mod surface;

use std::ops::Range;

use cna_formats::{SurfaceFormat, TextureLayout, TextureShape, level_side};
use cna_render::{DepthFormat, Region, Result, TextureDescription};
use format::Format;
use surface::{Grid, Surface};

use crate::memory::zeroed;
use crate::simd::Level;
use crate::threads::Threads;

/// About how many texels one thread converts at a time.
const BAND_TEXELS: usize = 1 << 16;

/// What a render target is drawn to until it is resolved.
pub struct Attachments {
    pub grid: Grid,
    pub faces: Vec<Surface>,
    /// Which faces have been drawn to since they were resolved.
    pub unresolved: [bool; 6],
    pub depth: Surface,
    pub stencil: Surface,
}

/// The bytes of one level of one face, in the texture's own format.
struct Original {
    bytes: Vec<u8>,
    /// Whether drawing has changed the texels since.
    is_stale: bool,
}

pub struct Texture {
    pub layout: TextureLayout,
    pub format: Format,
    /// The decoded texels, by level, slice or face, and row. Each face of a cube has a border of
    /// its neighbours' texels.
    words: Vec<u32>,
    /// The number of each level's first texel that is not in a border.
    starts: [i32; 16],
    /// By face and then level. `Color` needs none, as its texels are its bytes.
    originals: Vec<Original>,
    has_stale_borders: bool,
    pub attachments: Option<Attachments>,
    /// The last batch of queued work that reads it.
    pub last_use: u64,
}

impl Texture {
    pub fn new(
        threads: &Threads,
        &TextureDescription { layout, target, .. }: &TextureDescription,
    ) -> Result<Self> {
        let format = Format::new(layout.format);
        let blank = format.decode(1, 1, &vec![0; layout.format.level_len(1, 1)])?;
        let mut texture = Self {
            layout,
            format,
            words: Vec::new(),
            starts: [0; 16],
            originals: Vec::new(),
            has_stale_borders: false,
            attachments: None,
            last_use: 0,
        };
        let (faces, border) = (texture.face_count(), texture.border());
        let mut texels = 0;
        for level in 0..layout.level_count {
            let [width, height, depth] = texture.size(level);
            texture.starts[level] = (texels + border * (width + 3)) as i32;
            texels += (width + 2 * border) * (height + 2 * border) * depth * faces;
        }
        // A window may reach past the last texel.
        let spare = filter::WINDOW * (texture.size(0)[0] + 3);
        texture.words = zeroed((texels + spare) * blank.len())?;
        if blank.iter().any(|word| *word != 0) {
            let four: [u32; 4] = std::array::from_fn(|it| blank[it % blank.len()]);
            threads.for_each(texture.words.chunks_mut(BAND_TEXELS).collect(), |words| {
                let (whole, rest) = words.as_chunks_mut();
                whole.fill(four);
                rest.fill(four[0]);
            });
        }
        if layout.format != SurfaceFormat::Color {
            for image in 0..faces * layout.level_count {
                let bytes = zeroed(layout.level_len(image % layout.level_count))?;
                texture.originals.push(Original { bytes, is_stale: false });
            }
        }
        if let Some(target) = target {
            let grid =
                Grid { size: [layout.size[0], layout.size[1]], samples: target.samples as usize };
            let surface = |exists, word| {
                if exists { Surface::new(grid, &[word]) } else { Ok(Surface::default()) }
            };
            texture.attachments = Some(Attachments {
                grid,
                faces: (0..faces).map(|_| Surface::new(grid, &blank)).collect::<Result<_>>()?,
                unresolved: [false; 6],
                depth: surface(target.depth != DepthFormat::None, 1_f32.to_bits())?,
                stencil: surface(target.depth == DepthFormat::Depth24Stencil8, 0)?,
            });
        }
        Ok(texture)
    }

    fn face_count(&self) -> usize {
        if self.layout.shape == TextureShape::Cube { 6 } else { 1 }
    }

    fn border(&self) -> usize {
        usize::from(self.layout.shape == TextureShape::Cube)
    }

    fn size(&self, level: usize) -> [usize; 3] {
        self.layout.size.map(|side| level_side(side, level) as usize)
    }

    /// The words of `len` texels from one in a slice or a face. -1 is in the border.
    fn span(&self, level: usize, slice: usize, [x, y]: [isize; 2], len: usize) -> Range<usize> {
        let [pitch, rows, _] = self.size(level).map(|it| (it + 2 * self.border()) as isize);
        let texel =
            (self.starts[level] as isize + (slice as isize * rows + y) * pitch + x) as usize;
        texel * self.format.texel.words()..(texel + len) * self.format.texel.words()
    }

    /// The words of a whole row.
    pub fn row(&self, level: usize, slice: usize, y: usize) -> &[u32] {
        &self.words[self.span(level, slice, [0, y as isize], self.size(level)[0])]
    }

    /// The words of each row of a region.
    fn rows(&self, region: &Region) -> Vec<Range<usize>> {
        let ([left, top, front], [width, height, depth]) = (region.origin, region.size);
        let row = |z, y: u32| {
            self.span(
                region.level as usize,
                z as usize,
                [left as isize, y as isize],
                width as usize,
            )
        };
        let slices = region.face + front..region.face + front + depth;
        slices.flat_map(|z| (top..top + height).map(move |y| row(z, y))).collect()
    }

    /// The original bytes of a region's image, and the place in them of each row of its blocks.
    fn original_rows(&mut self, region: &Region) -> (&mut [u8], Vec<Range<usize>>) {
        let (face, level, format) = (region.face as usize, region.level as usize, self.format);
        let ([width, height, _], block) = (self.size(level), format.surface.block());
        let image = face * self.layout.level_count + level;
        if std::mem::take(&mut self.originals[image].is_stale) {
            let mut bytes = std::mem::take(&mut self.originals[image].bytes);
            let texels = (0..height)
                .flat_map(|y| self.row(level, face, y).chunks_exact(format.texel.words()));
            for (pixel, texel) in bytes.chunks_exact_mut(block.len).zip(texels) {
                pixel.copy_from_slice(&format.encode(format.texel.color(texel))[..block.len]);
            }
            self.originals[image].bytes = bytes;
        }
        let (pitch, slice_rows) = format.surface.block_counts(width as u32, height as u32);
        let (across, down) = format.surface.block_counts(region.size[0], region.size[1]);
        let [left, top] =
            [region.origin[0] / block.width, region.origin[1] / block.height].map(|it| it as usize);
        let row = |z: u32, y| {
            let start = (z as usize * slice_rows + y) * pitch + left;
            start * block.len..(start + across.min(pitch - left)) * block.len
        };
        let slices = region.origin[2]..region.origin[2] + region.size[2];
        let rows = slices
            .flat_map(|z| (top..slice_rows.min(top + down)).map(move |y| row(z, y)))
            .collect();
        (&mut self.originals[image].bytes, rows)
    }

    /// Fills the `rows` of a region from its bytes, in bands that stay in a thread's cache.
    fn decode(
        &mut self,
        threads: &Threads,
        [width, height, _]: [u32; 3],
        rows: &[Range<usize>],
        data: &[u8],
    ) -> Result<()> {
        let (format, band_height) = (self.format, self.format.band_height(width, height));
        let slices = data.chunks(format.surface.level_len(width, height));
        let (mut bands, mut rest, mut passed) = (Vec::new(), &mut self.words[..], 0);
        for (bytes, rows) in slices.zip(rows.chunks(height as usize)) {
            let bytes = bytes.chunks(format.surface.level_len(width, band_height));
            for (bytes, rows) in bytes.zip(rows.chunks(band_height as usize)) {
                let (words, end) = (std::mem::take(&mut rest), rows[rows.len() - 1].end);
                let own;
                (own, rest) = words.split_at_mut(end - passed);
                bands.push((bytes, rows, own, std::mem::replace(&mut passed, end), Ok(())));
            }
        }
        threads.for_each(bands.iter_mut().collect(), |(bytes, rows, words, start, result)| {
            *result = format.decode(width, rows.len() as u32, bytes).map(|texels| {
                for (row, texels) in rows.iter().zip(texels.chunks_exact(rows[0].len())) {
                    words[row.start - *start..][..row.len()].copy_from_slice(texels);
                }
            });
        });
        bands.into_iter().try_for_each(|(.., result)| result)
    }

    pub fn write(&mut self, threads: &Threads, region: &Region, data: &[u8]) -> Result<()> {
        let rows = self.rows(region);
        if self.originals.is_empty() {
            for (row, texels) in rows.iter().zip(data.chunks_exact(4 * rows[0].len())) {
                bytemuck::cast_slice_mut(&mut self.words[row.clone()]).copy_from_slice(texels);
            }
        } else {
            let (bytes, original_rows) = self.original_rows(region);
            for (row, data) in original_rows.iter().zip(data.chunks_exact(original_rows[0].len())) {
                bytes[row.clone()].copy_from_slice(data);
            }
            self.decode(threads, region.size, &rows, data)?;
        }
        if let Some(attachments) = self.attachments.as_mut().filter(|_| region.level == 0) {
            let ([left, top, _], face) =
                (region.origin, &mut attachments.faces[region.face as usize]);
            for (row, y) in rows.into_iter().zip(top as usize..) {
                face.write_row(left as usize, y, &self.words[row]);
            }
        }
        self.has_stale_borders = true;
        Ok(())
    }

    pub fn read(&mut self, region: &Region, data: &mut [u8]) {
        let (bytes, rows) = if self.originals.is_empty() {
            let rows = self.rows(region).into_iter().map(|it| 4 * it.start..4 * it.end).collect();
            (bytemuck::cast_slice_mut(&mut self.words), rows)
        } else {
            self.original_rows(region)
        };
        for (row, data) in rows.iter().zip(data.chunks_exact_mut(rows[0].len())) {
            data.copy_from_slice(&bytes[row.clone()]);
        }
    }

    /// Turns what was drawn to a face into its texels, at every level.
    pub fn resolve(&mut self, simd: Level, threads: &Threads, face: usize) {
        let [width, height, _] = self.size(0);
        let pitch = width + 2 * self.border();
        let span = self.span(0, face, [0, 0], pitch * (height - 1) + width);
        let Some(attachments) = &mut self.attachments else { return };
        let was_drawn = std::mem::take(&mut attachments.unresolved[face]);
        if was_drawn {
            attachments.faces[face].resolve(
                simd,
                threads,
                self.format.texel,
                &mut self.words[span],
                pitch,
            );
        }
        let levels = self.layout.level_count;
        (1..levels).for_each(|level| self.halve_into(level, face));
        let originals = self.originals.iter_mut().skip(face * levels).take(levels);
        originals.skip(usize::from(!was_drawn)).for_each(|it| it.is_stale = true);
        self.has_stale_borders = true;
    }

    /// Makes it ready to be sampled.
    pub fn prepare(&mut self) {
        if std::mem::take(&mut self.has_stale_borders) && self.border() > 0 {
            (0..self.layout.level_count).for_each(|level| self.fill_borders(level));
        }
    }
}
