//! How a frame divides into blocks, and the order in which they are coded.

use super::Headers;

/// The Hilbert curve through the blocks of a super block, and through its macro blocks.
#[rustfmt::skip]
const BLOCK_CURVE: [[usize; 2]; 16] = [
    [0, 0], [1, 0], [1, 1], [0, 1], [0, 2], [0, 3], [1, 3], [1, 2],
    [2, 2], [2, 3], [3, 3], [3, 2], [3, 1], [2, 1], [2, 0], [3, 0],
];
const MACRO_BLOCK_CURVE: [[usize; 2]; 4] = [[0, 0], [0, 1], [1, 1], [1, 0]];

/// The blocks of one plane. All blocks are numbered plane by plane, in rows from the bottom.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub first: usize,
    pub columns: usize,
    pub rows: usize,
    /// 1 for each axis along which the plane is halved.
    pub shift: [usize; 2],
}

impl Grid {
    pub fn block(&self, [x, y]: [usize; 2]) -> usize {
        self.first + y * self.columns + x
    }

    /// The column and row of a block.
    pub fn place(&self, block: usize) -> [usize; 2] {
        let (within, columns) = ((block - self.first) as u32, self.columns as u32);
        [(within % columns) as usize, (within / columns) as usize]
    }

    pub fn len(&self) -> usize {
        self.columns * self.rows
    }
}

pub(super) struct Layout {
    pub grids: [Grid; 3],
    /// The blocks of each super block.
    pub super_blocks: Vec<Vec<usize>>,
    /// The column and row of each macro block.
    pub macro_blocks: Vec<[usize; 2]>,
}

impl Layout {
    pub fn new(headers: &Headers) -> Self {
        let mut first = 0;
        let grids = [[0, 0], headers.chroma_shift, headers.chroma_shift].map(|shift| {
            let [columns, rows] = [0, 1].map(|it| (headers.macro_blocks[it] * 2) >> shift[it]);
            let grid = Grid { first, columns, rows, shift };
            first += grid.len();
            grid
        });
        let super_blocks = grids.iter().flat_map(|grid| {
            let squares = squares([grid.columns, grid.rows], &BLOCK_CURVE);
            squares.map(|square| square.map(|it| grid.block(it)).collect())
        });
        let macro_blocks = squares(headers.macro_blocks, &MACRO_BLOCK_CURVE).flatten().collect();
        Self { grids, super_blocks: super_blocks.collect(), macro_blocks }
    }
}

/// Covers an area with squares, and follows `curve` through the part of each that lies inside it.
fn squares(
    [columns, rows]: [usize; 2],
    curve: &'static [[usize; 2]],
) -> impl Iterator<Item = impl Iterator<Item = [usize; 2]>> {
    let side = curve.len().isqrt();
    (0..rows).step_by(side).flat_map(move |bottom| {
        (0..columns).step_by(side).map(move |left| {
            let places = curve.iter().map(move |[x, y]| [left + x, bottom + y]);
            places.filter(move |&[x, y]| x < columns && y < rows)
        })
    })
}
