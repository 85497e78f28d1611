//! Which blocks a frame codes, and what each is predicted from (sections 7.3 to 7.6 and 7.8).

use super::bits::Bits;
use super::layout::{Grid, Layout};

/// The frame that a block is predicted from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Reference {
    #[default]
    None,
    Previous,
    Golden,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Block {
    pub is_coded: bool,
    pub reference: Reference,
    /// In halves of a pixel of the picture.
    pub motion: [i8; 2],
    /// Which of the frame's qualities it has.
    pub quality: u8,
    /// Its first coefficient.
    pub mean: i16,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Still,
    Intra,
    Moved,
    Last,
    BeforeLast,
    Golden,
    GoldenMoved,
    Four,
}

const MODES: [Mode; 8] = {
    use Mode::*;
    [Still, Intra, Moved, Last, BeforeLast, Golden, GoldenMoved, Four]
};
/// The modes of schemes 1 to 7, from the shortest code to the longest.
const SCHEMES: [[usize; 8]; 7] = [
    [3, 4, 2, 0, 1, 5, 6, 7],
    [3, 4, 0, 2, 1, 5, 6, 7],
    [3, 2, 4, 0, 1, 5, 6, 7],
    [3, 2, 0, 4, 1, 5, 6, 7],
    [0, 3, 4, 2, 1, 5, 6, 7],
    [0, 5, 3, 4, 2, 1, 6, 7],
    [0, 1, 2, 3, 4, 5, 6, 7],
];
/// The blocks in a macro block.
const QUARTERS: [[usize; 2]; 4] = [[0, 0], [1, 0], [0, 1], [1, 1]];

/// The blocks that a frame other than a key frame codes, in their order.
pub(super) fn read_coded(bits: &mut Bits, layout: &Layout) -> Option<Vec<usize>> {
    let partial = bits.long_runs(layout.super_blocks.len())?;
    let all = || layout.super_blocks.iter().zip(&partial);
    let mut whole = bits.long_runs(all().filter(|it| !it.1).count())?.into_iter();
    let mut single =
        bits.short_runs(all().filter(|it| *it.1).map(|it| it.0.len()).sum())?.into_iter();
    let mut coded = Vec::new();
    for (blocks, &is_partial) in all() {
        if is_partial {
            coded.extend(blocks.iter().filter(|_| single.next() == Some(true)));
        } else if whole.next()? {
            coded.extend(blocks);
        }
    }
    Some(coded)
}

fn luma_blocks(layout: &Layout, [x, y]: [usize; 2]) -> [usize; 4] {
    QUARTERS.map(|[right, up]| layout.grids[0].block([2 * x + right, 2 * y + up]))
}

fn read_modes(bits: &mut Bits, layout: &Layout, blocks: &[Block]) -> Vec<Mode> {
    let scheme = bits.read(3) as usize;
    let mut alphabet = MODES;
    match scheme {
        0 => MODES.into_iter().for_each(|mode| alphabet[bits.read(3) as usize] = mode),
        _ => alphabet = SCHEMES[scheme - 1].map(|mode| MODES[mode]),
    }
    let mode = |place: &[usize; 2]| match luma_blocks(layout, *place) {
        luma if !luma.iter().any(|it| blocks[*it].is_coded) => Mode::Still,
        _ if scheme == 7 => alphabet[bits.read(3) as usize],
        _ => alphabet[bits.unary(7)],
    };
    layout.macro_blocks.iter().map(mode).collect()
}

fn read_motion(bits: &mut Bits, is_fixed_length: bool) -> [i8; 2] {
    std::array::from_fn(|_| {
        let magnitude = match (!is_fixed_length).then(|| bits.read(3)) {
            None => bits.read(5),
            Some(class @ ..3) => return [0, 1, -1][class as usize],
            Some(class @ ..5) => class - 1,
            Some(class) => (1 << (class - 3)) + bits.read(class - 3),
        } as i8;
        if bits.flag() { -magnitude } else { magnitude }
    })
}

/// Gives every block its reference and its motion.
pub(super) fn read_predictions(bits: &mut Bits, layout: &Layout, blocks: &mut [Block]) {
    let modes = read_modes(bits, layout, blocks);
    let is_fixed_length = bits.flag();
    let mut recent = [[0; 2]; 2];
    for (&[x, y], mode) in layout.macro_blocks.iter().zip(modes) {
        let mut motions = [[0; 2]; 4];
        match mode {
            Mode::Still | Mode::Intra | Mode::Golden => {}
            Mode::GoldenMoved => motions = [read_motion(bits, is_fixed_length); 4],
            Mode::Moved => recent = [read_motion(bits, is_fixed_length), recent[0]],
            Mode::Last => {}
            Mode::BeforeLast => recent.reverse(),
            Mode::Four => {
                recent[1] = recent[0];
                for (motion, block) in motions.iter_mut().zip(luma_blocks(layout, [x, y])) {
                    if blocks[block].is_coded {
                        *motion = read_motion(bits, is_fixed_length);
                        recent[0] = *motion;
                    }
                }
            }
        }
        if matches!(mode, Mode::Moved | Mode::Last | Mode::BeforeLast) {
            motions = [recent[0]; 4];
        }
        let reference = match mode {
            Mode::Intra => Reference::None,
            Mode::Golden | Mode::GoldenMoved => Reference::Golden,
            _ => Reference::Previous,
        };
        for grid in &layout.grids {
            let [across, upward] = grid.shift;
            for [right, up] in
                QUARTERS.into_iter().filter(|it| it[0] & across | it[1] & upward == 0)
            {
                let place = [((2 * x) >> across) + right, ((2 * y) >> upward) + up];
                let block = &mut blocks[grid.block(place)];
                block.reference = reference;
                block.motion = match mode {
                    // The mean of the brightness blocks that it covers, rounded away from zero.
                    Mode::Four => [0, 1].map(|axis| {
                        let covered =
                            QUARTERS.map(|[a, b]| 2 * (up + b * upward) + right + a * across);
                        let sum: i16 = covered.iter().map(|it| i16::from(motions[*it][axis])).sum();
                        ((sum + 2 * sum.signum()) / 4) as i8
                    }),
                    _ => motions[0],
                };
            }
        }
    }
}

/// Gives each of the `coded` blocks one of `count` qualities.
pub(super) fn read_qualities(
    bits: &mut Bits,
    count: usize,
    coded: &[usize],
    blocks: &mut [Block],
) -> Option<()> {
    let mut remaining = coded.to_vec();
    for _ in 1..count {
        let mut flags = bits.long_runs(remaining.len())?.into_iter();
        remaining.retain(|_| flags.next() == Some(true));
        remaining.iter().for_each(|block| blocks[*block].quality += 1);
    }
    Some(())
}

/// Adds to the first coefficient of each block what its neighbours predict.
pub(super) fn predict_means(grid: &Grid, blocks: &mut [Block]) {
    let mut latest = [0; 3];
    for y in 0..grid.rows {
        for x in 0..grid.columns {
            let index = grid.block([x, y]);
            let Block { is_coded: true, reference, mean, .. } = blocks[index] else { continue };
            let neighbour = |is_inside: bool, back: usize| {
                let block = is_inside.then(|| &blocks[index - back])?;
                (block.is_coded && block.reference == reference).then_some(i32::from(block.mean))
            };
            let prediction = match (
                neighbour(x > 0, 1),
                neighbour(x > 0 && y > 0, grid.columns + 1),
                neighbour(y > 0, grid.columns),
                neighbour(y > 0 && x + 1 < grid.columns, grid.columns - 1),
            ) {
                (Some(left), Some(corner), Some(below), _) => {
                    let mean = (29 * (left + below) - 26 * corner) / 32;
                    [below, left, corner]
                        .into_iter()
                        .find(|it| (mean - it).abs() > 128)
                        .unwrap_or(mean)
                }
                (Some(left), _, _, Some(ahead)) => (75 * left + 53 * ahead) / 128,
                (None, Some(corner), Some(below), Some(ahead)) => {
                    (3 * (corner + ahead) + 10 * below) / 16
                }
                (Some(a), None, Some(b), None) | (None, Some(a), None, Some(b)) => (a + b) / 2,
                (left, corner, below, ahead) => {
                    left.or(below).or(corner).or(ahead).unwrap_or(latest[reference as usize])
                }
            };
            let mean = mean.wrapping_add(prediction as i16);
            (blocks[index].mean, latest[reference as usize]) = (mean, mean.into());
        }
    }
}
