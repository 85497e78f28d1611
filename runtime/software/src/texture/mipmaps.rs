//! Makes the smaller levels of a render target.

use super::Texture;
use super::format::Texel;

impl Texture {
    /// Fills a level of a face from the one before it, by linear filtering.
    pub(super) fn halve_into(&mut self, level: usize, face: usize) {
        let ([width, height, _], [old_width, old_height, _]) =
            (self.size(level), self.size(level - 1));
        let texel = self.format.texel;
        let columns: Vec<_> = (0..width).map(|x| taps(x, width, old_width)).collect();
        let mut halved = Vec::new();
        for y in 0..height {
            let rows = taps(y, height, old_height)
                .map(|(y, weight)| (self.row(level - 1, face, y), weight));
            halved.clear();
            if texel == Texel::Bytes && [old_width, old_height] == [2 * width, 2 * height] {
                let [top, bottom] = rows.map(|it| it.0.as_chunks::<2>().0);
                halved.extend(
                    top.iter().zip(bottom).map(|(&[a, b], &[c, d])| mean_bytes([a, b, c, d])),
                );
            } else {
                for columns in &columns {
                    let mut sum = [0.0; 4];
                    for ((row, down), (x, across)) in
                        rows.into_iter().flat_map(|row| columns.map(|it| (row, it)))
                    {
                        let color = texel.color(&row[x * texel.words()..]);
                        sum = [0, 1, 2, 3].map(|it| sum[it] + color[it] * down * across);
                    }
                    match texel {
                        Texel::Bytes => {
                            halved.push(u32::from_le_bytes(sum.map(|it| (it * 255.0 + 0.5) as u8)))
                        }
                        _ => halved.extend(&sum.map(f32::to_bits)[..texel.words()]),
                    }
                }
            }
            let span = self.span(level, face, [0, y as isize], width);
            self.words[span].copy_from_slice(&halved);
        }
    }
}

/// The two old texels around the centre of a new one, with their weights.
fn taps(at: usize, len: usize, old_len: usize) -> [(usize, f32); 2] {
    let centre = (at as f32 + 0.5) * old_len as f32 / len as f32 - 0.5;
    [
        (centre as usize, 1.0 - centre.fract()),
        ((centre as usize + 1).min(old_len - 1), centre.fract()),
    ]
}

fn mean_bytes(texels: [u32; 4]) -> u32 {
    let alternate = |shift: u32| {
        let sum: u32 = texels.iter().map(|it| it >> shift & 0x00FF_00FF).sum();
        ((sum + 0x0002_0002) >> 2 & 0x00FF_00FF) << shift
    };
    alternate(0) | alternate(8)
}
