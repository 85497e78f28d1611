//! The inner loops of a voice. Each works in whole vectors, so its buffers have slack at the end.

use fearless_simd::prelude::*;

/// One source frame, in the fixed point of positions and steps.
pub const FRAME: u64 = 1 << 32;

/// Interpolates `frames` samples linearly from `input`, at `position` and each `step` after it.
#[inline(always)]
pub fn resample<S: Simd>(
    simd: S,
    input: &[f32],
    mut position: u64,
    step: u64,
    output: &mut [f32],
    frames: usize,
) {
    let lanes = S::f32s::LEN;
    let fraction = |position: u64| (position as u32 >> 8) as f32 / (1 << 24) as f32;
    if step == FRAME && position == 0 {
        return output[..frames].copy_from_slice(&input[..frames]);
    }
    if step > 2 * FRAME {
        for sample in &mut output[..frames] {
            let pair = &input[(position / FRAME) as usize..][..2];
            *sample = pair[0] + (pair[1] - pair[0]) * fraction(position);
            position += step;
        }
        return;
    }
    // The frames that a vector of output needs lie within two vectors of input, so a shuffle does
    // the work of a gather.
    let offsets = S::f32s::from_fn(simd, |lane| lane as f32 * (step as f32 / FRAME as f32));
    let last_lane = S::f32s::splat(simd, (lanes - 1) as f32);
    for output in output[..frames.next_multiple_of(lanes)].chunks_exact_mut(lanes) {
        let window = &input[(position / FRAME) as usize..][..2 * lanes + 1];
        let load = |start: usize| S::f32s::from_slice(simd, &window[start..start + lanes]);
        let places = offsets + fraction(position);
        let (before, after, whole);
        if step <= FRAME {
            // Rounding may carry the last place up to the next frame.
            whole = places.trunc().min(last_lane);
            let bytes = byte_indices::<S>(whole);
            (before, after) = (load(0).swizzle_dyn(bytes), load(1).swizzle_dyn(bytes));
        } else {
            whole = places.trunc();
            let bytes = byte_indices::<S>(whole);
            before = load(0).concat_swizzle_dyn(load(lanes), bytes);
            after = load(1).concat_swizzle_dyn(load(lanes + 1), bytes);
        }
        (after - before).mul_add(places - whole, before).store_slice(output);
        position += step * lanes as u64;
    }
}

/// The indices of the bytes of the lanes that `lanes` number.
#[inline(always)]
fn byte_indices<S: Simd>(lanes: S::f32s) -> S::u8s {
    (lanes.to_int::<S::i32s>() * 0x0404_0404 + 0x0302_0100).to_bytes()
}

/// Adds `input` to `sum` at `gain`, which changes by `slope` with each frame.
#[inline(always)]
pub fn accumulate<S: Simd>(simd: S, input: &[f32], gain: f32, slope: f32, sum: &mut [f32]) {
    let lanes = S::f32s::LEN;
    let mut gains = S::f32s::from_fn(simd, |lane| gain + slope * lane as f32);
    for (input, sum) in input.chunks_exact(lanes).zip(sum.chunks_exact_mut(lanes)) {
        let input = S::f32s::from_slice(simd, input);
        input.mul_add(gains, S::f32s::from_slice(simd, sum)).store_slice(sum);
        gains += slope * lanes as f32;
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn every_instruction_set_interpolates_a_line_exactly() {
        let input: Vec<f32> = (0..1000).map(|frame| frame as f32 / 1000.0).collect();
        let mut random = fastrand::Rng::with_seed(1);
        let steps = [FRAME, 2 * FRAME].into_iter().chain((1..60).map(|n| n * FRAME / 17));
        for (step, level) in
            steps.flat_map(|step| [(step, Level::new()), (step, Level::baseline())])
        {
            for position in [0, FRAME - 1, random.u64(..FRAME)] {
                let mut output = [0.0; 256];
                dispatch!(level, simd => resample(simd, &input, position, step, &mut output, 201));
                for (frame, sample) in (0..201).zip(output) {
                    let place = (position + frame * step) as f64 / FRAME as f64;
                    assert!((f64::from(sample) - place / 1000.0).abs() < 2e-7, "{step} {frame}");
                }
            }
        }
    }
}
