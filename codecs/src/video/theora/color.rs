//! Turns planes of brightness and colour into RGBA.

use super::Headers;
use super::pixels::Plane;

/// In 65536ths, from samples of limited range: brightness; red from Cr; green from Cb and Cr; blue
/// from Cb.
const BT601: [i32; 5] = [76309, 104_597, 25675, 53279, 132_201];
const BT709: [i32; 5] = [76309, 117_489, 13975, 34925, 138_438];

/// Fills `rgba` with the part that is shown, from the top.
#[inline(always)]
pub(super) fn to_rgba(headers: &Headers, planes: &[Plane; 3], rgba: &mut [u8]) {
    let ([width, _], [left, bottom]) = (headers.size, headers.corner);
    let [across, upward] = headers.chroma_shift;
    let [gain, red_cr, green_cb, green_cr, blue_cb] = if headers.is_bt709 { BT709 } else { BT601 };
    let mut widened = [vec![0; planes[0].width], vec![0; planes[0].width]];
    for (y, row) in (bottom..).zip(rgba.chunks_exact_mut(4 * width).rev()) {
        for (wide, plane) in widened.iter_mut().zip(&planes[1..]) {
            let samples = &plane.samples[(y >> upward) * plane.width..][..plane.width];
            if across == 0 {
                wide.copy_from_slice(samples);
            } else {
                wide.as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(samples)
                    .for_each(|(pair, it)| *pair = [*it; 2]);
            }
        }
        let luma = &planes[0].samples[y * planes[0].width + left..];
        let samples = luma.iter().zip(&widened[0][left..]).zip(&widened[1][left..]);
        for (pixel, ((&luma, &cb), &cr)) in row.as_chunks_mut().0.iter_mut().zip(samples) {
            let gray = (i32::from(luma) - 16) * gain + 0x8000;
            let (cb, cr) = (i32::from(cb) - 128, i32::from(cr) - 128);
            let byte = |color: i32| ((gray + color) >> 16).clamp(0, 255) as u32;
            let (red, blue) = (byte(red_cr * cr), byte(blue_cb * cb));
            let green = byte(-green_cb * cb - green_cr * cr);
            *pixel = (red | green << 8 | blue << 16 | 255 << 24).to_le_bytes();
        }
    }
}
