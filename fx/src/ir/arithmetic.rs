//! Builds the primitive operations, folding and simplifying each as it is made.
//!
//! Like Microsoft's compiler, this reassociates and takes `x * 0` to be 0.

use super::{Graph, Op, Value, Values};

impl Graph {
    /// Builds any operation through the function that simplifies it.
    pub fn build(&mut self, op: Op, arguments: &[Value]) -> Value {
        match (op, arguments) {
            (Op::Add, &[a, b]) => self.add(a, b),
            (Op::Mul, &[a, b]) => self.mul(a, b),
            (Op::Min, &[a, b]) => self.min(a, b),
            (Op::Max, &[a, b]) => self.max(a, b),
            (Op::Cmp, &[x, a, b]) => self.cmp(x, a, b),
            (Op::Lerp, &[t, b, a]) => self.lerp(a, b, t),
            (Op::Pow, &[a, b]) => self
                .fold(a, b, |a, b| libm::pow(a.abs(), b))
                .unwrap_or_else(|| self.node(op, arguments)),
            (Op::Atan2, &[a, b]) => {
                self.fold(a, b, libm::atan2).unwrap_or_else(|| self.node(op, arguments))
            }
            (
                Op::Abs
                | Op::Saturate
                | Op::Frac
                | Op::Rcp
                | Op::Rsq
                | Op::Exp2
                | Op::Log2
                | Op::Sin
                | Op::Cos
                | Op::Acos
                | Op::Ddx
                | Op::Ddy,
                &[a],
            ) => self.unary(op, a),
            _ => self.node(op, arguments),
        }
    }

    pub(super) fn fold(
        &mut self,
        a: Value,
        b: Value,
        f: impl Fn(f64, f64) -> f64,
    ) -> Option<Value> {
        Some(self.constant(f(self.as_constant(a)?, self.as_constant(b)?)))
    }

    /// The arguments of `value`, whatever its sign, if it is this operation.
    pub fn matches<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        let node = &self[value];
        (node.op == op).then(|| node.arguments[..].try_into().ok())?
    }

    /// Puts what changes least last: constants, then parameters.
    fn steadiest_last(&self, a: Value, b: Value) -> (Value, Value) {
        let steadiness =
            |it: Value| u8::from(self[it].is_uniform) + u8::from(self.as_constant(it).is_some());
        if steadiness(a) > steadiness(b) { (b, a) } else { (a, b) }
    }

    /// Whether `(x op inner) op outer` is cheaper as `x op (inner op outer)`.
    fn regroups(&self, x: Value, inner: Value, outer: Value) -> bool {
        let are_constant = self.as_constant(inner).is_some() && self.as_constant(outer).is_some();
        are_constant || !self[x].is_uniform && self[inner].is_uniform && self[outer].is_uniform
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        if let Some(sum) = self.fold(a, b, |a, b| a + b) {
            return sum;
        }
        if !self.optimize {
            return self.node(Op::Add, &[a, b]);
        }
        let (a, b) = self.steadiest_last(a, b);
        if b == Value::ZERO {
            return a;
        }
        if a == -b {
            return Value::ZERO;
        }
        if let Some([x, inner]) =
            self.matches(a, Op::Add).map(|it| it.map(|it| it.negated_if(a.is_negated())))
            && self.regroups(x, inner, b)
        {
            let steady = self.add(inner, b);
            return self.add(x, steady);
        }
        if let Some(choice) = self.push_into_choice(Op::Add, a, b) {
            return choice;
        }
        match self.known.get(&(Op::Add, Values::from_slice(&[-b, -a]))) {
            Some(&opposite) => -opposite,
            None => self.commutative(Op::Add, a, b),
        }
    }

    pub fn mul(&mut self, a: Value, b: Value) -> Value {
        if let Some(product) = self.fold(a, b, |a, b| a * b) {
            return product;
        }
        if !self.optimize {
            return self.node(Op::Mul, &[a, b]);
        }
        let (a, b) = self.steadiest_last(a, b);
        let (a, b) = (a.positive(), b.negated_if(a.is_negated()));
        match b.positive() {
            Value::ZERO => return b,
            Value::ONE => return a.negated_if(b.is_negated()),
            _ => {}
        }
        if let Some([x, inner]) = self.matches(a, Op::Mul)
            && self.regroups(x, inner, b)
        {
            let steady = self.mul(inner, b);
            return self.mul(x, steady);
        }
        if let Some(choice) = self.push_into_choice(Op::Mul, a, b) {
            return choice;
        }
        match self.as_constant(b) {
            Some(_) => self.node(Op::Mul, &[a, b]),
            None => self.commutative(Op::Mul, a, b.positive()).negated_if(b.is_negated()),
        }
    }

    /// Applies a constant to both sides of a choice between constants.
    fn push_into_choice(&mut self, op: Op, choice: Value, constant: Value) -> Option<Value> {
        self.as_constant(constant)?;
        let (x, a, b) = self.as_choice(choice)?;
        let [a, b] = [a, b].map(|it| self.build(op, &[it, constant]));
        Some(self.cmp(x, a, b))
    }

    /// The parts of a `Cmp` between two constants.
    pub fn as_choice(&self, value: Value) -> Option<(Value, Value, Value)> {
        let [x, a, b] = self.matches(value, Op::Cmp)?;
        self.as_constant(a).and(self.as_constant(b))?;
        Some((x, a.negated_if(value.is_negated()), b.negated_if(value.is_negated())))
    }

    pub fn min(&mut self, a: Value, b: Value) -> Value {
        self.extreme(Op::Min, a, b)
    }

    pub fn max(&mut self, a: Value, b: Value) -> Value {
        self.extreme(Op::Max, a, b)
    }

    fn extreme(&mut self, op: Op, a: Value, b: Value) -> Value {
        let is_min = op == Op::Min;
        if let Some(extreme) = self.fold(a, b, if is_min { f64::min } else { f64::max }) {
            return extreme;
        }
        if !self.optimize {
            return self.node(op, &[a, b]);
        }
        let (a, b) = self.steadiest_last(a, b);
        let (low, high) = self.range(a);
        if a == b || high <= self.range(b).0 {
            return if is_min { a } else { b };
        }
        if low >= self.range(b).1 {
            return if is_min { b } else { a };
        }
        if is_min && b == Value::ONE && low >= 0.0 || !is_min && b == Value::ZERO && high <= 1.0 {
            return self.unary(Op::Saturate, a);
        }
        self.commutative(op, a, b)
    }

    pub fn unary(&mut self, op: Op, a: Value) -> Value {
        if let Some(x) = self.as_constant(a) {
            return self.constant(match op {
                Op::Abs => x.abs(),
                Op::Saturate => x.clamp(0.0, 1.0),
                Op::Frac => x - x.floor(),
                Op::Rcp => (1.0 / x).min(f32::MAX.into()),
                Op::Rsq => (1.0 / x.abs().sqrt()).min(f32::MAX.into()),
                Op::Exp2 => libm::exp2(x),
                Op::Log2 => libm::log2(x.abs()).max(f32::MIN.into()),
                Op::Sin => libm::sin(x),
                Op::Cos => libm::cos(x),
                Op::Acos => libm::acos(x),
                _ => 0.0,
            });
        }
        let ((low, high), inner) = (self.range(a), &self[a]);
        let first = inner.arguments.first().copied().unwrap_or(a);
        match (op, inner.op) {
            _ if !self.optimize => self.node(op, &[a]),
            (Op::Ddx | Op::Ddy, _) if inner.is_uniform => Value::ZERO,
            (Op::Abs, _) if low >= 0.0 || high <= 0.0 => a.negated_if(low < 0.0),
            (Op::Abs | Op::Cos, _) => self.node(op, &[a.positive()]),
            (Op::Saturate, _) if low >= 0.0 && high <= 1.0 => a,
            (Op::Saturate, Op::Max | Op::Min)
                if !a.is_negated()
                    && inner.arguments[1]
                        == if inner.op == Op::Max { Value::ZERO } else { Value::ONE } =>
            {
                self.unary(op, first)
            }
            (Op::Rcp, Op::Rcp) => first.negated_if(a.is_negated()),
            (Op::Rsq | Op::Log2, Op::Abs) => self.node(op, &[first]),
            _ => self.node(op, &[a]),
        }
    }

    /// `x >= 0 ? a : b`
    pub fn cmp(&mut self, x: Value, a: Value, b: Value) -> Value {
        if let Some(x) = self.as_constant(x) {
            return if x >= 0.0 { a } else { b };
        }
        if a == b {
            return a;
        }
        if let Some((test, then, otherwise)) = self.as_choice(x) {
            let [then, otherwise] = [then, otherwise].map(|it| self.cmp(it, a, b));
            return self.cmp(test, then, otherwise);
        }
        if !self.optimize {
            return self.node(Op::Cmp, &[x, a, b]);
        }
        match self.range(x) {
            (low, _) if low >= 0.0 => return a,
            (_, high) if high < 0.0 => return b,
            _ => {}
        }
        if let Some(product) = self.switched_product(x, a, b) {
            return product;
        }
        let decided = |value: Value, side: usize| match self.matches::<3>(value, Op::Cmp) {
            Some(inner) if inner[0] == x => inner[side].negated_if(value.is_negated()),
            _ => value,
        };
        self.node(Op::Cmp, &[x, decided(a, 1), decided(b, 2)])
    }

    /// A product that a parameter switches off, as with a light, has its factor switched instead.
    fn switched_product(&mut self, x: Value, a: Value, b: Value) -> Option<Value> {
        let product = if a == Value::ZERO { b } else { a };
        let [varying, factor] =
            self.matches(product, Op::Mul).filter(|_| a == Value::ZERO || b == Value::ZERO)?;
        let (low, high) = self.range(varying);
        if !(self[x].is_uniform
            && self[factor].is_uniform
            && !self[varying].is_uniform
            && (high - low).is_finite())
        {
            return None;
        }
        let [a, b] =
            [a, b].map(|it| if it == product { factor.negated_if(it.is_negated()) } else { it });
        let factor = self.cmp(x, a, b);
        Some(self.mul(varying, factor))
    }

    pub fn lerp(&mut self, a: Value, b: Value, t: Value) -> Value {
        let are_uniform = self[a].is_uniform && self[b].is_uniform;
        match t {
            Value::ZERO => a,
            Value::ONE => b,
            _ if a == b => a,
            _ if b == Value::ZERO && self[t].is_uniform => {
                let weight = self.sub(Value::ONE, t);
                self.mul(a, weight)
            }
            _ if are_uniform || a == Value::ZERO || b == Value::ZERO => self.expanded_lerp(a, b, t),
            _ => self.node(Op::Lerp, &[t, b, a]),
        }
    }

    pub fn expanded_lerp(&mut self, a: Value, b: Value, t: Value) -> Value {
        let span = self.sub(b, a);
        self.mad(t, span, a)
    }

    pub fn dot(&mut self, a: &[Value], b: &[Value]) -> Value {
        let terms = a.iter().zip(b).filter(|(a, b)| **a != Value::ZERO && **b != Value::ZERO);
        let (a, b): (Values, Values) = terms.map(|(a, b)| (*a, *b)).unzip();
        let is_uniform = |it: &Value| self[*it].is_uniform;
        if a.len() < 2 || a.iter().chain(&b).all(is_uniform) {
            return self.sum_of_products(&a, &b);
        }
        let (a, b) = if a.iter().all(is_uniform) { (b, a) } else { (a, b) };
        self.node(Op::Dot, &[&a[..], &b].concat())
    }

    pub fn sum_of_products(&mut self, a: &[Value], b: &[Value]) -> Value {
        let products: Values = a.iter().zip(b).map(|(&a, &b)| self.mul(a, b)).collect();
        products.into_iter().reduce(|sum, it| self.add(it, sum)).unwrap_or(Value::ZERO)
    }
}
