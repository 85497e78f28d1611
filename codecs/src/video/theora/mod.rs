//! A Theora decoder, after Xiph.Org's Theora Specification.

mod bits;
mod blocks;
mod color;
mod filter;
mod headers;
mod layout;
mod pixels;
mod tokens;
mod transform;

use std::sync::Arc;

use bits::Bits;
use blocks::{Block, Reference};
use fearless_simd::{Level, Simd, dispatch};
pub use headers::{BT709_COMMENT, Headers};
use layout::Layout;
use pixels::Plane;
use tokens::Tokens;

pub struct Decoder {
    headers: Arc<Headers>,
    layout: Layout,
    blocks: Vec<Block>,
    /// The numbers of the coded blocks, in their order.
    coded: Vec<usize>,
    tokens: Tokens,
    current: [Plane; 3],
    previous: [Plane; 3],
    /// The last key frame.
    golden: [Plane; 3],
    has_key_frame: bool,
}

impl Decoder {
    pub fn new(headers: Arc<Headers>) -> Self {
        let layout = Layout::new(&headers);
        let planes = layout.grids.each_ref().map(Plane::new);
        Self {
            blocks: vec![Block::default(); layout.grids.iter().map(|it| it.len()).sum()],
            coded: Vec::new(),
            tokens: Tokens::NONE,
            current: planes.clone(),
            previous: planes.clone(),
            golden: planes,
            has_key_frame: false,
            headers,
            layout,
        }
    }

    /// Takes the next frame's packet, or gives `None` if that is damaged. An empty one repeats the
    /// last frame, and those before the first key frame are passed over.
    pub fn decode(&mut self, packet: &[u8]) -> Option<()> {
        let mut bits = Bits::new(packet);
        let (is_header, is_key) = (bits.flag(), !bits.flag());
        if packet.is_empty() || is_header || !(is_key || self.has_key_frame) {
            return Some(());
        }
        let mut qualities = vec![bits.read(6) as usize];
        while qualities.len() < 3 && bits.flag() {
            qualities.push(bits.read(6) as usize);
        }
        self.read_blocks(&mut bits, is_key, qualities.len()).filter(|()| !bits.has_overrun())?;

        std::mem::swap(&mut self.current, &mut self.previous);
        dispatch!(Level::new(), simd => self.draw(simd, &qualities));
        if is_key {
            copy(&self.current, &mut self.golden);
            self.has_key_frame = true;
        }
        Some(())
    }

    /// Fills `rgba` with the last frame.
    pub fn to_rgba(&self, rgba: &mut [u8]) {
        dispatch!(Level::new(), _simd => color::to_rgba(&self.headers, &self.current, rgba));
    }

    fn read_blocks(&mut self, bits: &mut Bits, is_key: bool, quality_count: usize) -> Option<()> {
        let Self { layout, blocks, coded, tokens, .. } = self;
        *coded = match is_key {
            true => (bits.read(3) == 0).then(|| layout.super_blocks.concat())?,
            false => blocks::read_coded(bits, layout)?,
        };
        blocks.fill(Block::default());
        coded.iter().for_each(|block| blocks[*block].is_coded = true);
        if !is_key {
            blocks::read_predictions(bits, layout, blocks);
        }
        blocks::read_qualities(bits, quality_count, coded, blocks)?;
        let luma_count = coded.partition_point(|block| *block < layout.grids[1].first);
        tokens.read(bits, &self.headers.codebooks, [luma_count, coded.len() - luma_count])?;
        coded.iter().zip(tokens.firsts()).for_each(|(block, mean)| blocks[*block].mean = mean);
        layout.grids.iter().for_each(|grid| blocks::predict_means(grid, blocks));
        Some(())
    }

    #[inline(always)]
    fn draw<S: Simd>(&mut self, simd: S, qualities: &[usize]) {
        if self.coded.len() < self.blocks.len() {
            copy(&self.previous, &mut self.current);
        }
        for (index, (grid, plane)) in self.layout.grids.iter().zip(&mut self.current).enumerate() {
            let [start, end] = [grid.first, grid.first + grid.len()]
                .map(|bound| self.coded.partition_point(|block| *block < bound));
            for &number in &self.coded[start..end] {
                let (block, corner) = (self.blocks[number], grid.place(number).map(|it| 8 * it));
                let reference = match block.reference {
                    Reference::None => None,
                    Reference::Previous => Some(&self.previous[index]),
                    Reference::Golden => Some(&self.golden[index]),
                };
                let prediction = match reference {
                    Some(plane) => plane.predict(corner, block.motion, grid.shift),
                    None => [[128; 8]; 8],
                };
                let scales = &self.headers.quantizers[3 * usize::from(reference.is_some()) + index];
                let mean = i32::from(block.mean) * i32::from(scales[qualities[0]][0]);
                let scales = &scales[qualities[usize::from(block.quality)]];
                let residue = match self.tokens.take(mean as i16, scales) {
                    Some(coefficients) => transform::inverse(simd, &coefficients),
                    None => [[((mean + 15) >> 5) as i16; 8]; 8],
                };
                plane.put(corner, prediction, &residue);
            }
            match self.headers.filter_limits[qualities[0]] {
                0 => {}
                limit => filter::smooth_edges(plane, grid, &self.blocks, limit as i16),
            }
        }
    }
}

fn copy(from: &[Plane; 3], to: &mut [Plane; 3]) {
    to.iter_mut().zip(from).for_each(|(to, from)| to.samples.copy_from_slice(&from.samples));
}
