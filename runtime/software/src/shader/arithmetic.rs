//! Splits the instructions that have a result into scalar operations.

use cna_formats::Numbered;
use cna_formats::effect::*;
use cna_render::Result;

use super::graph::{Detail, Fetch, Op, Value};
use super::lower::{DISCARDED, Lowering, fault};

type Vector = [Value; 4];

const EACH: [usize; 4] = [0, 1, 2, 3];

impl Lowering<'_> {
    pub fn instruction(&mut self, it: &Instruction) -> Result<()> {
        use Opcode::*;
        let to = it.destination.ok_or_else(|| fault("an instruction has no destination"))?;
        let enabled = it.predicate.map_or([Value::ONE; 4], |it| self.read(&it));
        let operands =
            EACH.map(|at| it.sources.get(at).map_or([Value::ZERO; 4], |it| self.read(it)));
        let result = match it.opcode {
            TexKill => {
                let tested = self.read(&to.register.into());
                for lane in lanes(to.mask) {
                    let is_negative = self.graph.binary(Op::Lt, tested[lane], Value::ZERO);
                    let discards = self.graph.binary(Op::Mul, is_negative, enabled[lane]);
                    let discarded = self.graph.binary(Op::Add, self.get(DISCARDED), discards);
                    self.registers.insert(DISCARDED, discarded);
                }
                return Ok(());
            }
            TexLd | TexLdl | TexLdd => self.sample(it, operands)?,
            M4x4 | M4x3 | M3x4 | M3x3 | M3x2 => EACH.map(|row| {
                let mut source = it.sources[1];
                source.register.index = source.register.index.wrapping_add(row as u16);
                let row = self.read(&source);
                self.dot(operands[0], row, if matches!(it.opcode, M4x4 | M4x3) { 4 } else { 3 })
            }),
            // vs_1_1 sets its address register with `mov`, which rounds down.
            Mov if to.register.file == RegisterFile::AddressOrTexture => {
                operands[0].map(|it| self.graph.unary(Op::Floor, it))
            }
            _ => EACH.map(|lane| match to.mask >> lane & 1 {
                0 => Value::ZERO,
                _ => self.component(it, operands, lane),
            }),
        };
        self.write(to, result, enabled);
        Ok(())
    }

    fn sample(
        &mut self,
        it: &Instruction,
        [mut at, _, across, down]: [Vector; 4],
    ) -> Result<Vector> {
        let (sampler, stage, w) = (it.sources[1], self.shader.model.stage, at[3]);
        let (place, (_, shape)) = super::samplers(self.shader)
            .enumerate()
            .find(|(_, (register, _))| *register == sampler.register)
            .ok_or_else(|| fault("it reads a sampler that it does not declare"))?;
        if (it.opcode, it.control) == (Opcode::TexLd, Instruction::PROJECT) {
            let scale = self.graph.unary(Op::Rcp, w);
            at = at.map(|it| self.graph.binary(Op::Mul, it, scale));
        }
        let axes = if shape == TextureShape::Flat { 2 } else { 3 };
        let (detail, more) = match (it.opcode, it.control, stage) {
            (Opcode::TexLdl, ..) => (Detail::Level, vec![w]),
            (Opcode::TexLdd, ..) => (Detail::Gradients, [&across[..axes], &down[..axes]].concat()),
            (.., Stage::Vertex) => (Detail::Level, vec![Value::ZERO]),
            (_, Instruction::BIAS, _) => (Detail::Biased, vec![w]),
            _ => (Detail::Implicit, Vec::new()),
        };
        let texel = self.graph.fetch(
            stage,
            Fetch::Texture(place, shape, detail),
            [&at[..axes], &more].concat(),
        );
        Ok(EACH.map(|lane| texel[sampler.swizzle.component(lane)]))
    }

    /// Sums from the last product to the first, so that the `w` of 1 of a position costs nothing.
    fn dot(&mut self, a: Vector, b: Vector, width: usize) -> Value {
        (0..width).rfold(Value::ZERO, |sum, lane| self.graph.math(Op::Mad, [a[lane], b[lane], sum]))
    }

    fn power(&mut self, base: Value, exponent: Value) -> Value {
        let logarithm = self.graph.unary(Op::Log, base);
        let product = self.graph.binary(Op::Mul, logarithm, exponent);
        self.graph.unary(Op::Exp, product)
    }

    pub fn compare(&mut self, control: u8, a: Value, b: Value) -> Value {
        match Comparison::from_code(control.into()) {
            Some(Comparison::Gt) => self.graph.binary(Op::Lt, b, a),
            Some(Comparison::Eq) => self.graph.binary(Op::Eq, a, b),
            Some(Comparison::Ge) => self.graph.binary(Op::Ge, a, b),
            Some(Comparison::Lt) => self.graph.binary(Op::Lt, a, b),
            Some(Comparison::Le) => self.graph.binary(Op::Ge, b, a),
            Some(Comparison::Ne) | None => {
                let equal = self.graph.binary(Op::Eq, a, b);
                self.graph.not(equal)
            }
        }
    }

    fn component(&mut self, it: &Instruction, [a, b, c, _]: [Vector; 4], lane: usize) -> Value {
        use Opcode::*;
        let graph = &mut *self.graph;
        match (it.opcode, lane) {
            (Add, _) => graph.binary(Op::Add, a[lane], b[lane]),
            (Sub, _) => graph.binary(Op::Sub, a[lane], b[lane]),
            (Mul, _) | (Dst, 1) => graph.binary(Op::Mul, a[lane], b[lane]),
            (Min, _) => graph.binary(Op::Min, a[lane], b[lane]),
            (Max, _) => graph.binary(Op::Max, a[lane], b[lane]),
            (Slt, _) => graph.binary(Op::Lt, a[lane], b[lane]),
            (Sge, _) => graph.binary(Op::Ge, a[lane], b[lane]),
            (Mad, _) => graph.math(Op::Mad, [a[lane], b[lane], c[lane]]),
            (Cmp, _) => graph.math(Op::Cmp, [a[lane], b[lane], c[lane]]),
            (SetP, _) => self.compare(it.control, a[lane], b[lane]),
            (Frc, _) => graph.unary(Op::Fract, a[lane]),
            (Abs, _) => graph.unary(Op::Abs, a[lane]),
            (MovA, _) => graph.unary(Op::Round, a[lane]),
            (Dsx | Dsy, _) if !self.shader.model.is_pixel() => Value::ZERO,
            (Dsx, _) => graph.unary(Op::Ddx, a[lane]),
            (Dsy, _) => graph.unary(Op::Ddy, a[lane]),
            (Rcp, _) => graph.unary(Op::Rcp, a[3]),
            (Rsq, _) => graph.unary(Op::Rsq, a[3]),
            (Exp | ExpP, _) => graph.unary(Op::Exp, a[3]),
            (Log | LogP, _) => graph.unary(Op::Log, a[3]),
            (Pow, _) => self.power(a[3], b[3]),
            (SinCos, 0) => graph.unary(Op::Cos, a[3]),
            (SinCos, 1) => graph.unary(Op::Sin, a[3]),
            (SinCos, _) => Value::ZERO,
            (Dp3, _) => self.dot(a, b, 3),
            (Dp4, _) => self.dot(a, b, 4),
            (Dp2Add, _) => {
                self.dot([a[0], a[1], c[3], c[3]], [b[0], b[1], Value::ONE, Value::ONE], 3)
            }
            (Dst, 0) | (Lit, 0 | 3) => Value::ONE,
            (Dst, 3) => b[3],
            (Lit, 1) => graph.binary(Op::Max, a[0], Value::ZERO),
            (Lit, _) => {
                let [least, most] = [-127.9961, 127.9961].map(|it| graph.literal(it));
                let exponent = graph.binary(Op::Max, a[3], least);
                let exponent = graph.binary(Op::Min, exponent, most);
                let lesser = graph.binary(Op::Min, a[0], a[1]);
                let is_lit = graph.binary(Op::Lt, Value::ZERO, lesser);
                let specular = self.power(a[1], exponent);
                self.graph.math(Op::Select, [is_lit, specular, Value::ZERO])
            }
            (Lrp, _) => {
                let span = graph.binary(Op::Sub, b[lane], c[lane]);
                graph.math(Op::Mad, [a[lane], span, c[lane]])
            }
            (Sgn, _) => {
                let is_positive = graph.binary(Op::Lt, Value::ZERO, a[lane]);
                let is_negative = graph.binary(Op::Lt, a[lane], Value::ZERO);
                graph.binary(Op::Sub, is_positive, is_negative)
            }
            (Nrm, _) => {
                let square = self.dot(a, a, 3);
                let scale = self.graph.unary(Op::Rsq, square);
                self.graph.binary(Op::Mul, a[lane], scale)
            }
            (Crs, _) => {
                let (next, last) = ((lane + 1) % 3, (lane + 2) % 3);
                let forward = graph.binary(Op::Mul, a[next], b[last]);
                let backward = graph.binary(Op::Mul, a[last], b[next]);
                graph.binary(Op::Sub, forward, backward)
            }
            _ => a[lane],
        }
    }
}
