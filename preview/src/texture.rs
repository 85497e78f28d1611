//! Lays the images of a texture out flat.

use cna::formats::level_side;
use cna::graphics::*;
use cna::{Point, Rectangle};

/// One level of a texture as flat images in a grid: an image alone, the faces of a cube as a
/// cross, or the slices of a volume.
#[derive(Debug, Clone)]
pub struct Sheet {
    /// Each image with its column and row.
    cells: Vec<(Texture2D, Point)>,
}

impl Sheet {
    /// A level of a flat texture.
    pub fn of_2d(device: &GraphicsDevice, texture: &Texture2D, level: usize) -> Result<Self> {
        if texture.level_count() == 1 {
            return Ok(Self { cells: vec![(texture.clone(), Point::ZERO)] });
        }
        let size = [texture.width(), texture.height()];
        let image = copy(device, texture, size, level, |data| texture.get_data(level, None, data))?;
        Ok(Self { cells: vec![(image, Point::ZERO)] })
    }

    /// A level of a cube.
    pub fn of_cube(device: &GraphicsDevice, cube: &TextureCube, level: usize) -> Result<Self> {
        let places = [(2, 1), (0, 1), (1, 0), (1, 2), (1, 1), (3, 1)];
        let cells = CubeMapFace::ALL.into_iter().zip(places).map(|(face, (column, row))| {
            let read = |data: &mut [u8]| cube.get_data(face, level, None, data);
            Ok((copy(device, cube, [cube.size(); 2], level, read)?, Point::new(column, row)))
        });
        Ok(Self { cells: cells.collect::<Result<_>>()? })
    }

    /// A level of a volume.
    pub fn of_volume(device: &GraphicsDevice, volume: &Texture3D, level: usize) -> Result<Self> {
        let [full_width, full_height, _] = volume.size();
        let [width, height, depth] = volume.size().map(|side| level_side(side, level));
        let columns = (depth - 1).isqrt() + 1;
        let cells = (0..depth).map(|slice| {
            let part = Volume { origin: [0, 0, slice], size: [width, height, 1] };
            let read = |data: &mut [u8]| volume.get_data(level, Some(part), data);
            let image = copy(device, volume, [full_width, full_height], level, read)?;
            Ok((image, Point::new((slice % columns) as i32, (slice / columns) as i32)))
        });
        Ok(Self { cells: cells.collect::<Result<_>>()? })
    }

    fn areas(&self) -> impl Iterator<Item = (&Texture2D, Rectangle)> {
        self.cells.iter().map(|(image, cell)| {
            let bounds = image.bounds();
            (image, bounds.offset(cell.x * bounds.width, cell.y * bounds.height))
        })
    }

    /// All of it, in texels.
    pub fn bounds(&self) -> Rectangle {
        self.areas().map(|it| it.1).fold(Rectangle::EMPTY, Rectangle::union)
    }

    /// Draws it at its own size from the origin.
    pub fn draw(&self, sprites: &mut Sprites<'_>) {
        self.areas().for_each(|(image, area)| sprites.draw(image, area));
    }
}

/// The size and format of its images.
impl std::fmt::Display for Sheet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let image = &self.cells[0].0;
        write!(f, "{}x{} {}", image.width(), image.height(), image.format())
    }
}

/// A new texture with what `read` gives of a level of `source`, whose level 0 has this size.
fn copy(
    device: &GraphicsDevice,
    source: &Texture,
    size: [u32; 2],
    level: usize,
    read: impl FnOnce(&mut [u8]) -> Result<()>,
) -> Result<Texture2D> {
    let ([width, height], format) = (size.map(|side| level_side(side, level)), source.format());
    let mut data = vec![0; format.level_len(width, height)];
    read(&mut data)?;
    let image = Texture2D::new(device, width, height, false, format)?;
    image.set_data(0, None, &data)?;
    Ok(image)
}
