//! Turns planes of brightness and colour into RGBA.
//!
//! Sums are in 64ths of a level, which is the most that 16 bits can hold.

use super::Headers;
use super::pixels::Plane;

/// In 16384ths, from samples of limited range: brightness; red from Cr; green from Cb and Cr; blue
/// from Cb.
const BT601: [u16; 5] = [19077, 26149, 6419, 13320, 33050];
const BT709: [u16; 5] = [19077, 29372, 3494, 8731, 34610];

/// Fills `rgba` with the part that is shown, from the top.
#[inline(always)]
pub(super) fn to_rgba(headers: &Headers, planes: &[Plane; 3], rgba: &mut [u8]) {
    let ([width, _], [left, bottom]) = (headers.size, headers.corner);
    let [across, upward] = headers.chroma_shift;
    let [gain, factors @ ..] = if headers.is_bt709 { BT709 } else { BT601 };
    // What colour adds to red, green and blue. Two rows may share it.
    let (mut tints, mut tinted_row) = ([(); 3].map(|()| vec![0; planes[0].width]), None);
    for (y, row) in (bottom..).zip(rgba.chunks_exact_mut(4 * width).rev()) {
        if tinted_row.replace(y >> upward) != Some(y >> upward) {
            let [cb, cr] = [1, 2].map(|plane| planes[plane].row(y >> upward));
            match across {
                0 => tint::<1>(cb, cr, factors, &mut tints),
                _ => tint::<2>(cb, cr, factors, &mut tints),
            }
        }
        let [red, green, blue] = tints.each_ref().map(|it| &it[left..]);
        let samples = planes[0].row(y)[left..].iter().zip(red).zip(green).zip(blue);
        for (pixel, (((&luma, &red), &green), &blue)) in
            row.as_chunks_mut().0.iter_mut().zip(samples)
        {
            let gray = scaled(luma, 16, gain) + 32;
            let byte = |tint: i16| (gray.saturating_add(tint) >> 6).clamp(0, 255) as u8;
            *pixel = [byte(red), byte(green), byte(blue), 255];
        }
    }
}

/// Each sample of colour serves `WIDTH` pixels.
#[inline(always)]
fn tint<const WIDTH: usize>(cb: &[u8], cr: &[u8], factors: [u16; 4], tints: &mut [Vec<i16>; 3]) {
    let [red_cr, green_cb, green_cr, blue_cb] = factors;
    let [red, green, blue] = tints.each_mut().map(|it| it.as_chunks_mut::<WIDTH>().0);
    for ((((&cb, &cr), red), green), blue) in cb.iter().zip(cr).zip(red).zip(green).zip(blue) {
        *red = [scaled(cr, 128, red_cr); WIDTH];
        *green = [-scaled(cb, 128, green_cb) - scaled(cr, 128, green_cr); WIDTH];
        *blue = [scaled(cb, 128, blue_cb); WIDTH];
    }
}

/// How far a sample is above `zero`, times a factor.
#[inline(always)]
fn scaled(sample: u8, zero: u8, factor: u16) -> i16 {
    let product = |it: u8| ((u32::from(u16::from(it) << 8) * u32::from(factor)) >> 16) as i16;
    product(sample).wrapping_sub(product(zero))
}
