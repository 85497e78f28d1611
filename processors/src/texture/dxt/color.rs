//! The colour half of a DXT block: two 5:6:5 ends, and for each pixel one of four colours between.
//!
//! Two steps alternate, as in k-means. Pixels go to the nearest colour; then, knowing only how many
//! went to each and their sum, each channel's ends are chosen among the 5- or 6-bit values around
//! the least-squares solution, by their true error after decoding. The second step touches no
//! pixels, and it is what nearly flat blocks need: their best ends lie well outside their range, and
//! rounding the solution would miss them.
//!
//! The search starts from several ways of cutting the block along its principal axis.

use fearless_simd::prelude::*;

use super::{Blocks, TextureQuality, to_float, to_integer};

type Rgb<S> = [<S as Simd>::f32s; 3];

/// The largest stored value of each channel.
const TOPS: [f32; 3] = [31.0, 63.0, 31.0];

/// A way to start: where the colours change along the axis, from 0 at one extreme pixel to 1 at the
/// other; and whether in DXT1's other mode, where the two middle colours are one.
struct Start {
    cuts: [f32; 3],
    three_colors: bool,
}

const fn four(cuts: [f32; 3]) -> Start {
    Start { cuts, three_colors: false }
}

const fn three(first: f32, second: f32) -> Start {
    Start { cuts: [first, first, second], three_colors: true }
}

const BEFORE: f32 = -1.0;
const BEYOND: f32 = 2.0;

/// A block of one colour needs only the first two, in which every pixel takes a middle colour.
const FLAT_STARTS: usize = 2;
const STARTS: [Start; 16] = [
    four([BEFORE, BEYOND, BEYOND]),
    three(BEFORE, BEYOND),
    four([0.2, 0.5, 0.8]),
    three(0.28, 0.72),
    four([0.28, 0.72, BEYOND]),
    four([BEFORE, 0.28, 0.72]),
    four([BEFORE, 0.5, BEYOND]),
    four([0.1, 0.35, 0.65]),
    four([0.35, 0.65, 0.9]),
    four([0.3, 0.5, 0.7]),
    four([0.1, 0.5, 0.9]),
    four([0.5, BEYOND, BEYOND]),
    four([BEFORE, BEFORE, 0.5]),
    three(0.15, 0.6),
    three(0.4, 0.85),
    three(0.5, BEYOND),
];

/// How widely to search.
struct Effort {
    starts: usize,
    /// How often the two steps alternate after each start, and at the end for the best one.
    rounds_each: usize,
    rounds_last: usize,
    /// The offsets of the second end that are tried with each first end.
    offsets: &'static [f32],
}

impl Effort {
    fn of(quality: TextureQuality, is_dxt1: bool) -> Self {
        match quality {
            TextureQuality::Default => Self {
                // Four either way, since only DXT1 can use those with three colours.
                starts: if is_dxt1 { 4 } else { 6 },
                rounds_each: 0,
                rounds_last: 2,
                offsets: &[0.0],
            },
            TextureQuality::Best => Self {
                starts: STARTS.len(),
                rounds_each: 2,
                rounds_last: 2,
                offsets: &[0.0, -1.0, 1.0],
            },
        }
    }
}

/// Encodes the colours. Only DXT1 has the three-colour mode, whose fourth code is clear.
#[inline(always)]
pub(super) fn encode<S: Simd>(
    simd: S,
    blocks: &Blocks<S>,
    quality: TextureQuality,
    is_dxt1: bool,
) -> [S::u32s; 2] {
    let effort = Effort::of(quality, is_dxt1);
    let pixels = Pixels::new(simd, blocks, is_dxt1);
    let (positions, is_flat) = pixels.positions();
    let has_clear = pixels.total.count.simd_lt(pixels.splat(16.0));
    let all_flat = is_flat.all_true();

    let zero = pixels.splat(0.0);
    let mut best =
        Fit::<S> { ends: [[zero; 3]; 2], three_colors: has_clear, error: pixels.splat(f32::MAX) };
    let starts = &STARTS[..if all_flat { FLAT_STARTS } else { effort.starts }];
    // The last turn has no start: it goes on from the best so far.
    for turn in 0..starts.len() + usize::from(!all_flat) {
        let start = starts.get(turn);
        let mut fit = best;
        let mut allowed = !is_flat | S::mask32s::splat(simd, turn < FLAT_STARTS);
        if let Some(start) = start {
            if start.three_colors && !is_dxt1 {
                continue;
            }
            fit.three_colors = S::mask32s::splat(simd, start.three_colors);
            allowed &= fit.three_colors | !has_clear;
        }
        let rounds = if start.is_some() { 1 + effort.rounds_each } else { effort.rounds_last };
        for round in 0..rounds {
            let groups = match start {
                Some(start) if round == 0 => pixels.cut(&positions, start.cuts),
                _ => pixels.group(&fit.palette()),
            };
            fit.refit(&groups, effort.offsets);
            best.keep_if(allowed & fit.error.simd_lt(best.error), &fit);
        }
    }
    best.block(&pixels)
}

/// How many pixels there are in a set, and their sum.
#[derive(Clone, Copy)]
struct Group<S: Simd> {
    count: S::f32s,
    sum: Rgb<S>,
}

impl<S: Simd> Group<S> {
    /// From the sum of several of [`Pixels::tallies`].
    #[inline(always)]
    fn new([first, blue]: [S::u32s; 2]) -> Self {
        Self {
            count: to_float::<S>(first >> 24),
            sum: [
                to_float::<S>(first & 0xFFF),
                to_float::<S>((first >> 12) & 0xFFF),
                to_float::<S>(blue),
            ],
        }
    }
}

/// A block's pixels. Clear ones count for nothing.
struct Pixels<S: Simd> {
    simd: S,
    colors: [Rgb<S>; 16],
    /// Red, green and a count of 1 in one word and blue in another, so that two additions add a
    /// pixel to a group.
    tallies: [[S::u32s; 2]; 16],
    total_tally: [S::u32s; 2],
    total: Group<S>,
}

#[inline(always)]
fn difference<S: Simd>(a: Rgb<S>, b: Rgb<S>) -> Rgb<S> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// For integers only, whose products are exact whether or not the addition is fused.
#[inline(always)]
fn exact_dot<S: Simd>(a: Rgb<S>, b: Rgb<S>) -> S::f32s {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

#[inline(always)]
fn dot<S: Simd>(a: Rgb<S>, b: Rgb<S>) -> S::f32s {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

impl<S: Simd> Pixels<S> {
    #[inline(always)]
    fn new(simd: S, blocks: &Blocks<S>, may_be_clear: bool) -> Self {
        let nothing = S::u32s::splat(simd, 0);
        let least_visible = S::u32s::splat(simd, if may_be_clear { 128 << 24 } else { 0 });
        let mut colors = [[S::f32s::splat(simd, 0.0); 3]; 16];
        let mut tallies = [[nothing; 2]; 16];
        let mut total = [nothing; 2];
        for pixel in 0..16 {
            let is_visible = blocks[pixel].simd_ge(least_visible);
            let counted = is_visible.select(blocks[pixel] & 0xFF_FFFF | 1 << 24, nothing);
            let (red, green, blue) =
                (counted & 0xFF, (counted >> 8) & 0xFF, (counted >> 16) & 0xFF);
            colors[pixel] = [to_float::<S>(red), to_float::<S>(green), to_float::<S>(blue)];
            tallies[pixel] = [counted & 0x0100_00FF | green << 12, blue];
            total = [total[0] + tallies[pixel][0], total[1] + blue];
        }
        Self { simd, colors, tallies, total_tally: total, total: Group::new(total) }
    }

    #[inline(always)]
    fn splat(&self, value: f32) -> S::f32s {
        S::f32s::splat(self.simd, value)
    }

    #[inline(always)]
    fn is_clear(&self, pixel: usize) -> S::mask32s {
        self.tallies[pixel][0].simd_eq(S::u32s::splat(self.simd, 0))
    }

    /// Each pixel's place along the principal axis, from 0 to 1, and whether all are one colour.
    #[inline(always)]
    fn positions(&self) -> ([S::f32s; 16], S::mask32s) {
        let Group { count, sum } = self.total;
        let mut covariance = [[self.splat(0.0); 3]; 3];
        for (row, column) in [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)] {
            let mut products = self.splat(0.0);
            for color in &self.colors {
                products = color[row].mul_add(color[column], products);
            }
            covariance[row][column] = products * count - sum[row] * sum[column];
            covariance[column][row] = covariance[row][column];
        }
        let [red, green, blue] = covariance;
        let trace = red[0] + green[1] + blue[2];
        // Power iteration, from the row of the channel that varies most.
        let (red_over_green, blue_over_both) =
            (red[0].simd_gt(green[1]), blue[2].simd_gt(red[0].max(green[1])));
        let scale = self.splat(1.0) / (trace + 1.0);
        let mut axis = green;
        for channel in 0..3 {
            axis[channel] = blue_over_both
                .select(blue[channel], red_over_green.select(red[channel], green[channel]));
        }
        for _ in 0..3 {
            axis = [
                dot::<S>(red, axis) * scale,
                dot::<S>(green, axis) * scale,
                dot::<S>(blue, axis) * scale,
            ];
        }
        let centre = dot::<S>(sum, axis) / count.max(self.splat(1.0));
        let mut positions = [centre; 16];
        let (mut least, mut most) = (centre, centre);
        for (pixel, position) in positions.iter_mut().enumerate() {
            *position = self.is_clear(pixel).select(centre, dot::<S>(self.colors[pixel], axis));
            (least, most) = (least.min(*position), most.max(*position));
        }
        let scale = self.splat(1.0) / (most - least + 1e-6);
        for position in &mut positions {
            *position = (*position - least) * scale;
        }
        (positions, trace.simd_eq(self.splat(0.0)))
    }

    /// The four groups that `cuts` divide the axis into.
    #[inline(always)]
    fn cut(&self, positions: &[S::f32s; 16], cuts: [f32; 3]) -> [Group<S>; 4] {
        let mut beyond = [[S::u32s::splat(self.simd, 0); 2]; 3];
        for (pixel, position) in positions.iter().enumerate() {
            for (tally, cut) in beyond.iter_mut().zip(cuts) {
                self.add(tally, pixel, position.simd_gt(self.splat(cut)));
            }
        }
        self.groups(beyond)
    }

    /// The pixels that are nearest to each colour of `palette`, whose colours lie almost on a line.
    #[inline(always)]
    fn group(&self, palette: &[Rgb<S>; 4]) -> [Group<S>; 4] {
        let mut steps = [(palette[0], self.splat(0.0)); 3];
        for (step, pair) in steps.iter_mut().zip(palette.windows(2)) {
            let halfway =
                (exact_dot::<S>(pair[1], pair[1]) - exact_dot::<S>(pair[0], pair[0])) * 0.5;
            *step = (difference::<S>(pair[1], pair[0]), halfway);
        }
        let mut beyond = [[S::u32s::splat(self.simd, 0); 2]; 3];
        for (pixel, &color) in self.colors.iter().enumerate() {
            let mut is_beyond = S::mask32s::splat(self.simd, true);
            for (tally, &(direction, halfway)) in beyond.iter_mut().zip(&steps) {
                is_beyond &= exact_dot::<S>(color, direction).simd_ge(halfway);
                self.add(tally, pixel, is_beyond);
            }
        }
        self.groups(beyond)
    }

    #[inline(always)]
    fn add(&self, tally: &mut [S::u32s; 2], pixel: usize, only: S::mask32s) {
        for (word, &addend) in tally.iter_mut().zip(&self.tallies[pixel]) {
            *word = only.select(*word + addend, *word);
        }
    }

    /// From the tallies of the pixels beyond each of three boundaries.
    #[inline(always)]
    fn groups(&self, [first, second, third]: [[S::u32s; 2]; 3]) -> [Group<S>; 4] {
        let all = self.total_tally;
        [
            Group::new([all[0] - first[0], all[1] - first[1]]),
            Group::new([first[0] - second[0], first[1] - second[1]]),
            Group::new([second[0] - third[0], second[1] - third[1]]),
            Group::new(third),
        ]
    }
}

/// A choice of ends.
#[derive(Clone, Copy)]
struct Fit<S: Simd> {
    /// As stored, in five or six bits.
    ends: [Rgb<S>; 2],
    three_colors: S::mask32s,
    /// The squared error, less the squares of the pixels themselves, which no choice changes.
    error: S::f32s,
}

/// The eight bits that a channel's stored value decodes to: itself, then its high bits again.
#[inline(always)]
fn widen<S: Simd>(stored: S::f32s, channel: usize) -> S::f32s {
    (stored * if channel == 1 { 4.0625 } else { 8.25 }).floor()
}

/// One channel of the four colours, with the middle ones `share` of the way from their nearer end.
#[inline(always)]
fn ramp<S: Simd>(first: S::f32s, last: S::f32s, share: S::f32s) -> [S::f32s; 4] {
    // Thirds round down, and the margin keeps a whole one from falling just short.
    let step = (last - first) * share;
    [first, (first + 0.1 + step).floor(), (last + 0.1 - step).floor(), last]
}

impl<S: Simd> Fit<S> {
    #[inline(always)]
    fn share(&self) -> S::f32s {
        let simd = self.error.token();
        self.three_colors.select(S::f32s::splat(simd, 0.5), S::f32s::splat(simd, 1.0 / 3.0))
    }

    #[inline(always)]
    fn palette(&self) -> [Rgb<S>; 4] {
        let mut palette = [self.ends[0]; 4];
        for channel in 0..3 {
            let (first, last) = (
                widen::<S>(self.ends[0][channel], channel),
                widen::<S>(self.ends[1][channel], channel),
            );
            for (color, value) in palette.iter_mut().zip(ramp::<S>(first, last, self.share())) {
                color[channel] = value;
            }
        }
        palette
    }

    #[inline(always)]
    fn keep_if(&mut self, better: S::mask32s, other: &Self) {
        for (own, &other) in self.ends.as_flattened_mut().iter_mut().zip(other.ends.as_flattened())
        {
            *own = better.select(other, *own);
        }
        self.three_colors = better.select(other.three_colors, self.three_colors);
        self.error = better.select(other.error, self.error);
    }

    /// Chooses the ends that suit these groups best.
    #[inline(always)]
    fn refit(&mut self, groups: &[Group<S>; 4], offsets: &[f32]) {
        /// A slight pull of the ends towards each other, which settles them when all pixels are in
        /// one group.
        const PULL: f32 = 1.0 / 256.0;
        let simd = self.error.token();
        let zero = S::f32s::splat(simd, 0.0);
        let (far, near) = (self.share(), zero + 1.0 - self.share());
        let counts = [groups[0].count, groups[1].count, groups[2].count, groups[3].count];
        // The normal equations' matrix.
        let first_first = counts[0] + counts[1] * near * near + counts[2] * far * far + PULL;
        let last_last = counts[3] + counts[2] * near * near + counts[1] * far * far + PULL;
        let first_last = (counts[1] + counts[2]) * near * far - PULL;
        let per_determinant =
            (zero + 1.0) / (first_first * last_last - first_last * first_last).max(zero + 1e-6);
        let per_last_last = (zero + 1.0) / last_last;

        self.error = zero;
        for (channel, top) in TOPS.into_iter().enumerate() {
            let sums = [
                groups[0].sum[channel],
                groups[1].sum[channel],
                groups[2].sum[channel],
                groups[3].sum[channel],
            ];
            // The middle colours are rounded down, so they are aimed a little high.
            let (second, third) = (sums[1] + counts[1] * 0.3, sums[2] + counts[2] * 0.3);
            let towards_first = sums[0] + second * near + third * far;
            let towards_last = sums[3] + third * near + second * far;
            let ideal_first =
                (towards_first * last_last - towards_last * first_last) * per_determinant;
            let nearest_first = (ideal_first * (top / 255.0)).round_ties_even();
            let minus_twice = [sums[0] * -2.0, sums[1] * -2.0, sums[2] * -2.0, sums[3] * -2.0];

            let (mut least_error, mut best) = (zero + f32::MAX, (zero, zero));
            for first_offset in [0.0, -1.0, 1.0] {
                let first = (nearest_first + first_offset).clamp(zero, zero + top);
                let wide_first = widen::<S>(first, channel);
                let ideal_last = (towards_last - wide_first * first_last) * per_last_last;
                let nearest_last = (ideal_last * (top / 255.0)).round_ties_even();
                for &last_offset in offsets {
                    let last = (nearest_last + last_offset).clamp(zero, zero + top);
                    let values = ramp::<S>(wide_first, widen::<S>(last, channel), far);
                    let mut error = zero;
                    for group in 0..4 {
                        error = values[group]
                            .mul_add(counts[group], minus_twice[group])
                            .mul_add(values[group], error);
                    }
                    let better = error.simd_lt(least_error);
                    least_error = least_error.min(error);
                    best = (better.select(first, best.0), better.select(last, best.1));
                }
            }
            (self.ends[0][channel], self.ends[1][channel]) = best;
            self.error += least_error;
        }
    }

    /// The block's two words: the ends, whose order tells a decoder the mode, and the codes.
    #[inline(always)]
    fn block(&self, pixels: &Pixels<S>) -> [S::u32s; 2] {
        let weights = [pixels.splat(2048.0), pixels.splat(32.0), pixels.splat(1.0)];
        let first = to_integer::<S>(exact_dot::<S>(self.ends[0], weights));
        let last = to_integer::<S>(exact_dot::<S>(self.ends[1], weights));
        let swapped = self.three_colors.select(first.simd_gt(last), first.simd_lt(last));
        // Equal ends mean three colours to a decoder, but then the first code is always chosen.
        let zero = S::u32s::splat(pixels.simd, 0);
        let flip = swapped.select(zero + 1, zero);
        let middle = |code: u32| self.three_colors.select(zero + 2, flip ^ code);
        let color_codes = [flip, middle(2), middle(3), flip ^ 1];

        let palette = self.palette();
        let mut halves = [pixels.splat(0.0); 4];
        for (half, &color) in halves.iter_mut().zip(&palette) {
            *half = exact_dot::<S>(color, color) * 0.5;
        }
        let mut codes = zero;
        for (pixel, &color) in pixels.colors.iter().enumerate() {
            let (mut code, mut best_score) =
                (color_codes[0], exact_dot::<S>(color, palette[0]) - halves[0]);
            for choice in 1..4 {
                let score = exact_dot::<S>(color, palette[choice]) - halves[choice];
                code = score.simd_gt(best_score).select(color_codes[choice], code);
                best_score = best_score.max(score);
            }
            codes |= pixels.is_clear(pixel).select(zero + 3, code) << (2 * pixel as u32);
        }
        [swapped.select(last | first << 16, first | last << 16), codes]
    }
}
