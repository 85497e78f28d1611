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
