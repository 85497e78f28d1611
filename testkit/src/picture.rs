//! Pictures to compare.

use std::path::Path;

/// Pixels of red, green, blue and alpha, row by row from the top.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Picture {
    /// Pixels across.
    pub width: u32,
    /// The pixels.
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// Reads a PNG file, and panics if it cannot.
    pub fn open(path: &Path) -> Self {
        Self::decode(
            &std::fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display())),
        )
    }

    /// Decodes the bytes of a PNG file, and panics if it cannot.
    pub fn decode(bytes: &[u8]) -> Self {
        let image = image::load_from_memory(bytes).expect("it is a PNG file").into_rgba8();
        Self { width: image.width(), pixels: image.pixels().map(|it| it.0).collect() }
    }

    /// A copy of another width and height, filtered linearly.
    pub fn resized(&self, [width, height]: [u32; 2]) -> Self {
        let image = image::RgbaImage::from_raw(
            self.width,
            self.pixels.len() as u32 / self.width,
            self.pixels.concat(),
        )
        .unwrap();
        let image = image::imageops::resize(&image, width, height, image::imageops::Triangle);
        Self { width, pixels: image.as_chunks().0.to_vec() }
    }

    /// Writes a PNG file, and panics if it cannot.
    pub fn save(&self, path: &Path) {
        let (bytes, height) = (self.pixels.as_flattened(), self.pixels.len() as u32 / self.width);
        image::save_buffer(path, bytes, self.width, height, image::ColorType::Rgba8)
            .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    }

    /// The pixel in this column and row.
    pub fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels[(y * self.width + x) as usize]
    }

    /// How many pixels have just this colour.
    pub fn count(&self, color: [u8; 4]) -> usize {
        self.pixels.iter().filter(|it| **it == color).count()
    }

    /// How many pixels have a channel more than `tolerance` from the other picture's. Panics if
    /// the sizes differ.
    pub fn pixels_apart(&self, other: &Self, tolerance: u8) -> usize {
        assert_eq!((self.width, self.pixels.len()), (other.width, other.pixels.len()));
        let is_apart = |(a, b): &(&[u8; 4], &[u8; 4])| {
            a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > tolerance)
        };
        self.pixels.iter().zip(&other.pixels).filter(is_apart).count()
    }

    /// How many pixels lack the commonest colour: 0 for a blank picture.
    pub fn drawn(&self) -> usize {
        let mut pixels = self.pixels.clone();
        pixels.sort_unstable();
        pixels.len() - pixels.chunk_by(PartialEq::eq).map(<[_]>::len).max().unwrap_or(0)
    }
}
