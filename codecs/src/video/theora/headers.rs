//! The three packets that begin a stream (chapter 6 of the specification).

use super::bits::Bits;
use super::tokens::Codebook;
use crate::video::Rate;

/// The comment that marks samples as BT.709, for which Theora itself has no field.
pub const BT709_COMMENT: &str = "COLOR_MATRIX=bt709";

/// What the headers say.
pub struct Headers {
    /// Macro blocks across and up.
    pub(super) macro_blocks: [usize; 2],
    /// The size of the part that is shown, and its lower left corner.
    pub size: [usize; 2],
    pub(super) corner: [usize; 2],
    pub rate: Rate,
    /// 1 for each axis along which colour has half as many samples.
    pub(super) chroma_shift: [usize; 2],
    pub(super) is_bt709: bool,
    granule_shift: u32,
    /// Streams before version 3.2.1 count frames from zero.
    first_count: u64,
    pub(super) filter_limits: [u32; 64],
    /// By prediction (intra, inter) and plane, and then by quality.
    pub(super) quantizers: Vec<[[i16; 64]; 64]>,
    pub(super) codebooks: Vec<Codebook>,
}

impl Headers {
    /// `None` if they are damaged.
    pub fn read([identity, comments, setup]: [&[u8]; 3]) -> Option<Self> {
        let mut bits = Bits::new(identity.strip_prefix(b"\x80theora\x03\x02")?);
        let first_count = u64::from(bits.read(8) > 0);
        let [macro_blocks, size, corner, [frames, seconds], _aspect] =
            [16, 24, 8, 32, 24].map(|len| [bits.read(len) as usize, bits.read(len) as usize]);
        let [_space, _bit_rate, _quality, granule_shift, format] =
            [8, 24, 6, 5, 2].map(|len| bits.read(len));
        let chroma_shift = [Some([1, 1]), None, Some([1, 0]), Some([0, 0])][format as usize]?;
        // The corner lies within 256 pixels of the edge, and no encoder pads the far side more.
        let fits = |axis: usize| {
            let spare = (macro_blocks[axis] * 16).checked_sub(size[axis] + corner[axis]);
            size[axis] > 0 && spare.is_some_and(|it| it < 256)
        };
        if bits.has_overrun() || !fits(0) || !fits(1) || frames == 0 || seconds == 0 {
            return None;
        }
        let mut comments = comments.strip_prefix(b"\x81theora")?.windows(BT709_COMMENT.len());
        let mut bits = Bits::new(setup.strip_prefix(b"\x82theora")?);
        let limit_len = bits.read(3);
        let headers = Self {
            macro_blocks,
            size,
            corner,
            rate: Rate { frames: frames as u32, seconds: seconds as u32 },
            chroma_shift,
            is_bt709: comments.any(|it| it == BT709_COMMENT.as_bytes()),
            granule_shift,
            first_count,
            filter_limits: std::array::from_fn(|_| bits.read(limit_len)),
            quantizers: read_quantizers(&mut bits)?,
            codebooks: (0..80).map(|_| Codebook::read(&mut bits)).collect::<Option<_>>()?,
        };
        (!bits.has_overrun()).then_some(headers)
    }

    /// The frame that an Ogg granule position stands for.
    pub fn frame(&self, granule: u64) -> u64 {
        let since_key = granule & ((1 << self.granule_shift) - 1);
        ((granule >> self.granule_shift) + since_key).saturating_sub(self.first_count)
    }

    /// The last key frame up to that frame.
    pub fn key_frame(&self, granule: u64) -> u64 {
        (granule >> self.granule_shift).saturating_sub(self.first_count)
    }
}

fn read_quantizers(bits: &mut Bits) -> Option<Vec<[[i16; 64]; 64]>> {
    let width = |most: u32| u32::BITS - most.leading_zeros();
    let [ac_scales, dc_scales]: [[u32; 64]; 2] = std::array::from_fn(|_| {
        let len = bits.read(4) + 1;
        std::array::from_fn(|_| bits.read(len))
    });
    let last_base = bits.read(9);
    let bases: Vec<[u32; 64]> =
        (0..=last_base).map(|_| std::array::from_fn(|_| bits.read(8))).collect();
    let base = |bits: &mut Bits| bases.get(bits.read(width(last_base)) as usize);

    // Each set gives a base matrix for some qualities, and the others lie between those.
    let mut sets: Vec<Vec<(u32, &[u32; 64])>> = Vec::new();
    for index in 0..6 {
        if index > 0 && !bits.flag() {
            let back = if index >= 3 && bits.flag() { 3 } else { 1 };
            sets.push(sets[index - back].clone());
            continue;
        }
        let (mut quality, mut knots) = (0, vec![(0, base(bits)?)]);
        while quality < 63 {
            quality += bits.read(width(62 - quality)) + 1;
            knots.push((quality, base(bits)?));
        }
        sets.push((quality == 63).then_some(knots)?);
    }
    let matrix = |knots: &[(u32, &[u32; 64])], is_inter: bool, quality: u32| {
        let next = knots.partition_point(|knot| knot.0 < quality).max(1);
        let ((start, low), (end, high)) = (knots[next - 1], knots[next]);
        std::array::from_fn(|index| {
            let sum = (end - quality) * low[index] + (quality - start) * high[index];
            let base = (2 * sum + end - start) / (2 * (end - start));
            let (scales, least) = if index == 0 { (&dc_scales, 16) } else { (&ac_scales, 8) };
            (scales[quality as usize] * base / 100 * 4).clamp(least << u32::from(is_inter), 4096)
                as i16
        })
    };
    let sets = sets.iter().enumerate();
    Some(
        sets.map(|(index, knots)| std::array::from_fn(|it| matrix(knots, index >= 3, it as u32)))
            .collect(),
    )
}
