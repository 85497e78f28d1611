//! Scalar functions that are made of the primitive operations. Truth is 1 and falsehood 0.

use super::{Graph, Op, Value};

const ZERO: Value = Value::ZERO;
const ONE: Value = Value::ONE;

impl Graph {
    pub fn sub(&mut self, a: Value, b: Value) -> Value {
        self.add(a, -b)
    }

    pub fn mad(&mut self, a: Value, b: Value, c: Value) -> Value {
        let product = self.mul(a, b);
        self.add(product, c)
    }

    pub fn scale(&mut self, a: Value, factor: f64) -> Value {
        let factor = self.constant(factor);
        self.mul(a, factor)
    }

    /// `a * factor + offset`
    pub fn linear(&mut self, a: Value, factor: f64, offset: f64) -> Value {
        let (product, offset) = (self.scale(a, factor), self.constant(offset));
        self.add(product, offset)
    }

    /// The coefficients start with that of the highest power.
    pub fn polynomial(&mut self, x: Value, coefficients: &[f64]) -> Value {
        let highest = self.constant(coefficients[0]);
        coefficients[1..].iter().fold(highest, |sum, &it| {
            let coefficient = self.constant(it);
            self.mad(x, sum, coefficient)
        })
    }

    pub fn div(&mut self, a: Value, b: Value) -> Value {
        if b != ZERO
            && let Some(quotient) = self.fold(a, b, |a, b| a / b)
        {
            return quotient;
        }
        let inverse = self.unary(Op::Rcp, b);
        self.mul(a, inverse)
    }

    pub fn abs(&mut self, a: Value) -> Value {
        self.unary(Op::Abs, a)
    }

    pub fn sqrt(&mut self, a: Value) -> Value {
        self.fold(a, a, |a, _| a.abs().sqrt()).unwrap_or_else(|| {
            let inverse = self.unary(Op::Rsq, a);
            self.unary(Op::Rcp, inverse)
        })
    }

    pub fn floor(&mut self, a: Value) -> Value {
        let fraction = self.unary(Op::Frac, a);
        self.sub(a, fraction)
    }

    pub fn trunc(&mut self, a: Value) -> Value {
        let magnitude = self.abs(a);
        let whole = self.floor(magnitude);
        self.cmp(a, whole, -whole)
    }

    /// The remainder with the sign of `a`.
    pub fn fmod(&mut self, a: Value, b: Value) -> Value {
        self.fold(a, b, libm::fmod).unwrap_or_else(|| {
            let size = self.abs(b);
            let divisor = self.cmp(a, size, -size);
            let quotient = match self[b].is_uniform {
                true => {
                    let inverse = self.unary(Op::Rcp, size);
                    // A preshader's reciprocal of 0 is infinite, where a shader's is not.
                    let largest = self.constant(f32::MAX.into());
                    let inverse = self.min(inverse, largest);
                    let inverse = self.cmp(a, inverse, -inverse);
                    self.mul(a, inverse)
                }
                false => self.div(a, divisor),
            };
            let fraction = self.unary(Op::Frac, quotient);
            self.mul(fraction, divisor)
        })
    }

    /// Divides whole numbers. Half is added first, lest a rounded reciprocal make 6 / 3 less than 2.
    pub fn quotient(&mut self, a: Value, b: Value) -> Value {
        let [dividend, divisor] = [a, b].map(|it| self.abs(it));
        let dividend = self.linear(dividend, 1.0, 0.5);
        let ratio = self.div(dividend, divisor);
        let whole = self.floor(ratio);
        let whole = self.cmp(b, whole, -whole);
        self.cmp(a, whole, -whole)
    }

    pub fn at_least(&mut self, a: Value, b: Value) -> Value {
        let difference = self.sub(a, b);
        self.cmp(difference, ONE, ZERO)
    }

    pub fn less(&mut self, a: Value, b: Value) -> Value {
        let difference = self.sub(a, b);
        self.cmp(difference, ZERO, ONE)
    }

    pub fn differ(&mut self, a: Value, b: Value) -> Value {
        let difference = self.sub(a, b);
        let distance = self.abs(difference);
        self.cmp(-distance, ZERO, ONE)
    }

    pub fn select(&mut self, truth: Value, then: Value, otherwise: Value) -> Value {
        self.cmp(-truth, otherwise, then)
    }

    pub fn not(&mut self, truth: Value) -> Value {
        self.select(truth, ZERO, ONE)
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        if b == ONE { a } else { self.select(a, b, ZERO) }
    }

    pub fn or(&mut self, a: Value, b: Value) -> Value {
        if b == ZERO { a } else { self.select(a, ONE, b) }
    }

    /// A power. With `is_lone` it is one instruction; in a vector, lanes can share the multiply.
    pub fn pow(&mut self, base: Value, exponent: Value, is_lone: bool) -> Value {
        match self.as_constant(exponent) {
            Some(0.0) => ONE,
            Some(1.0) => base,
            Some(0.5) => self.sqrt(base),
            Some(-0.5) => self.unary(Op::Rsq, base),
            Some(-1.0) => self.unary(Op::Rcp, base),
            Some(power @ (2.0 | 3.0 | 4.0 | 5.0 | 6.0 | 8.0)) => {
                let half = self.constant((power / 2.0).floor());
                let root = self.pow(base, half, is_lone);
                let square = self.mul(root, root);
                if power % 2.0 == 0.0 { square } else { self.mul(square, base) }
            }
            _ if is_lone && self.as_constant(base).is_none()
                || self[base].is_uniform && self[exponent].is_uniform =>
            {
                self.build(Op::Pow, &[base, exponent])
            }
            _ => {
                let logarithm = self.unary(Op::Log2, base);
                let product = self.mul(logarithm, exponent);
                self.unary(Op::Exp2, product)
            }
        }
    }
}
