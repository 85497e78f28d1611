//! Decodes DXT1, DXT3 and DXT5. Values between a block's ends are rounded down.

/// A block's pixels, row by row, with red in the lowest byte.
type Pixels = [u32; 16];

const OPAQUE: u32 = 0xFF << 24;

/// The RGBA bytes of an image with `across` blocks in each row.
pub(super) fn decode<const LEN: usize>(
    bytes: &[u8],
    across: usize,
    decode_block: impl Fn(&[u8; LEN]) -> Pixels,
) -> Vec<u8> {
    let blocks = bytes.as_chunks().0;
    let mut rgba = vec![0; blocks.len() * 64];
    let bands = rgba.as_chunks_mut::<16>().0.chunks_exact_mut(4 * across);
    for (band, blocks) in bands.zip(blocks.chunks_exact(across)) {
        for (x, block) in blocks.iter().enumerate() {
            let rows: [[u8; 16]; 4] = bytemuck::cast(decode_block(block).map(u32::to_le));
            (0..4).for_each(|y| band[y * across + x] = rows[y]);
        }
    }
    rgba
}

#[inline]
pub(super) fn dxt1(block: &[u8; 8]) -> Pixels {
    let bits = u64::from_le_bytes(*block);
    let has_thirds = bits as u16 > (bits >> 16) as u16;
    let mut palette = palette(bits, has_thirds).map(|color| color | OPAQUE);
    palette[3] *= u32::from(has_thirds);
    std::array::from_fn(|at| palette[(bits >> (32 + 2 * at)) as usize & 3])
}

#[inline]
pub(super) fn dxt3(block: &[u8; 16]) -> Pixels {
    let bits = u128::from_le_bytes(*block);
    with_colors(bits, |at| ((bits as u64 >> (4 * at)) as u32 & 15) * 17)
}

#[inline]
pub(super) fn dxt5(block: &[u8; 16]) -> Pixels {
    let (bits, first, last) = (u128::from_le_bytes(*block), block[0].into(), block[1].into());
    let mix = |step: u32, steps: u32| ((steps - step) * first + step * last) / steps;
    let alphas = match first > last {
        true => [0, 7, 1, 2, 3, 4, 5, 6].map(|step| mix(step, 7)),
        false => [first, last, mix(1, 5), mix(2, 5), mix(3, 5), mix(4, 5), 0, 255],
    };
    with_colors(bits, |at| alphas[(bits as u64 >> (16 + 3 * at)) as usize & 7])
}

/// Joins each pixel's alpha to its colour from the second half of the block.
#[inline]
fn with_colors(block: u128, alpha: impl Fn(usize) -> u32) -> Pixels {
    let bits = (block >> 64) as u64;
    let palette = palette(bits, true);
    std::array::from_fn(|at| palette[(bits >> (32 + 2 * at)) as usize & 3] | alpha(at) << 24)
}

/// The two ends, and what lies a third from each or half-way.
#[inline]
fn palette(bits: u64, has_thirds: bool) -> [u32; 4] {
    let [first, last] = [bits as u32 & 0xFFFF, bits as u32 >> 16].map(|it| {
        let (red, green, blue) = (it >> 11, it >> 5 & 63, it & 31);
        [red << 3 | red >> 2, green << 2 | green >> 4, blue << 3 | blue >> 2]
    });
    // Sixths serve both kinds of block without a branch.
    [0, 6, 3 - u32::from(has_thirds), 4].map(|sixths| {
        let mix = |at: usize| ((6 - sixths) * first[at] + sixths * last[at]) / 6;
        mix(0) | mix(1) << 8 | mix(2) << 16
    })
}

#[cfg(test)]
mod tests {
    use texpresso::Format;

    use crate::SurfaceFormat::{Dxt1, Dxt3, Dxt5};

    #[test]
    fn any_blocks_decode_as_in_texpresso() {
        let mut random = fastrand::Rng::with_seed(1);
        for (ours, theirs) in [(Dxt1, Format::Bc1), (Dxt3, Format::Bc2), (Dxt5, Format::Bc3)] {
            // Few different bytes make equal ends common.
            for mask in [0xFF, 0x81] {
                let bytes =
                    Vec::from_iter((0..ours.level_len(96, 64)).map(|_| random.u8(..) & mask));
                let mut expected = vec![0; 96 * 64 * 4];
                theirs.decompress(&bytes, 96, 64, &mut expected);
                assert!(crate::pixels::decode(ours, 96, 64, &bytes) == Ok(expected), "{ours}");
            }
        }
    }
}
