//! Curves of one value over time.

numbered! {
    /// What a curve does beyond its first or last key.
    CurveLoopType {
        Constant = 0,
        Cycle = 1,
        CycleOffset = 2,
        Oscillate = 3,
        Linear = 4,
    }
}

numbered! {
    /// How a curve goes from one key to the next.
    CurveContinuity {
        Smooth = 0,
        Step = 1,
    }
}

/// A Hermite spline.
#[derive(Debug, Clone, PartialEq)]
pub struct Curve {
    /// What it does before the first key.
    pub pre_loop: CurveLoopType,
    /// What it does after the last key.
    pub post_loop: CurveLoopType,
    /// The keys.
    pub keys: Vec<CurveKey>,
}

/// A point on a [`Curve`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CurveKey {
    /// Where it lies along the curve.
    pub position: f32,
    /// The curve's value there.
    pub value: f32,
    /// The slope on arrival.
    pub tangent_in: f32,
    /// The slope on leaving.
    pub tangent_out: f32,
    /// How the curve goes on to the next key.
    pub continuity: CurveContinuity,
}

/// How [`Curve::compute_tangents`] chooses a slope.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CurveTangent {
    /// Level.
    Flat,
    /// Straight towards the neighbouring key.
    Linear,
    /// Along the line between the two neighbouring keys.
    Smooth,
}

impl CurveKey {
    /// A smooth key with level tangents.
    pub fn new(position: f32, value: f32) -> Self {
        let continuity = CurveContinuity::Smooth;
        Self { position, value, tangent_in: 0.0, tangent_out: 0.0, continuity }
    }
}

impl Default for Curve {
    fn default() -> Self {
        let constant = CurveLoopType::Constant;
        Self { pre_loop: constant, post_loop: constant, keys: Vec::new() }
    }
}

impl Curve {
    /// Adds a key in order of position, after any others at the same place.
    pub fn add(&mut self, key: CurveKey) {
        self.keys.insert(self.keys.partition_point(|it| it.position <= key.position), key);
    }

    /// Whether it has too few keys to vary.
    pub fn is_constant(&self) -> bool {
        self.keys.len() < 2
    }

    /// Its value at a position; 0 if it has no keys.
    pub fn evaluate(&self, position: f32) -> f32 {
        let [first, .., last] = self.keys[..] else {
            return self.keys.first().map_or(0.0, |it| it.value);
        };
        let (beyond, end, slope) = if position < first.position {
            (self.pre_loop, first, first.tangent_in)
        } else if position > last.position {
            (self.post_loop, last, last.tangent_out)
        } else {
            return self.between_keys(position);
        };
        let (length, from_first) = (last.position - first.position, position - first.position);
        let cycles = (from_first / length).floor();
        let into_cycle = from_first - cycles * length;
        match beyond {
            CurveLoopType::Linear => end.value + slope * (position - end.position),
            CurveLoopType::Constant => end.value,
            _ if length == 0.0 => end.value,
            CurveLoopType::Oscillate if cycles % 2.0 != 0.0 => {
                self.between_keys(last.position - into_cycle)
            }
            CurveLoopType::CycleOffset => {
                self.between_keys(first.position + into_cycle) + cycles * (last.value - first.value)
            }
            _ => self.between_keys(first.position + into_cycle),
        }
    }

    fn between_keys(&self, position: f32) -> f32 {
        let next = self.keys.partition_point(|it| it.position < position);
        let next = next.clamp(1, self.keys.len() - 1);
        let (from, to) = (self.keys[next - 1], self.keys[next]);
        let length = to.position - from.position;
        let amount = if length > 0.0 { (position - from.position) / length } else { 0.0 };
        match from.continuity {
            CurveContinuity::Step if amount < 1.0 => from.value,
            CurveContinuity::Step => to.value,
            CurveContinuity::Smooth => {
                hermite(from.value, from.tangent_out, to.value, to.tangent_in, amount)
            }
        }
    }

    /// Sets the tangents of the key at `index` from its neighbours.
    ///
    /// # Panics
    /// If there is no such key.
    pub fn compute_tangent(&mut self, index: usize, into: CurveTangent, out_of: CurveTangent) {
        let key = self.keys[index];
        let before = self.keys[index.saturating_sub(1)];
        let after = self.keys.get(index + 1).copied().unwrap_or(key);
        let span = after.position - before.position;
        let tangent = |kind, from: CurveKey, to: CurveKey| match kind {
            CurveTangent::Linear => to.value - from.value,
            CurveTangent::Smooth if span != 0.0 => {
                (after.value - before.value) * (to.position - from.position) / span
            }
            _ => 0.0,
        };
        self.keys[index].tangent_in = tangent(into, before, key);
        self.keys[index].tangent_out = tangent(out_of, key, after);
    }

    /// Sets the tangents of every key.
    pub fn compute_tangents(&mut self, into: CurveTangent, out_of: CurveTangent) {
        (0..self.keys.len()).for_each(|index| self.compute_tangent(index, into, out_of));
    }
}

/// The cubic that leaves `from` and reaches `to` with these tangents, for an `amount` of 0 to 1.
pub fn hermite<T>(from: T, from_tangent: T, to: T, to_tangent: T, amount: f32) -> T
where
    T: std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>,
{
    let (t, rest) = (amount, 1.0 - amount);
    let arrival = t * t * (3.0 - 2.0 * t);
    from * (1.0 - arrival)
        + to * arrival
        + from_tangent * (t * rest * rest)
        + to_tangent * (-t * t * rest)
}
