//! The instructions that have a destination.

use cna_formats::Numbered;
use cna_formats::effect::{
    Comparison, Destination, Instruction, Opcode, RegisterFile, TextureShape, lanes,
};

use crate::Result;
use crate::TranslateError::Damaged;
use crate::code::{Code, is_constant, swizzle};
use crate::dialect::{COMPONENTS, Dialect, Level, Sample};

/// The largest float, which Direct3D 9 gives where IEEE 754 has an infinity.
const LARGEST: &str = "3.4028234e38";
/// The variable whose `x` is not 0 once the pixel is discarded. Acting on it at the end keeps the
/// derivatives of the neighbours defined.
const KILLED: &str = "killed";

const X: u8 = 1;
const Y: u8 = 2;
const Z: u8 = 4;
const W: u8 = 8;

pub fn comparison(it: &Instruction) -> Comparison {
    Comparison::from_code(it.control.into()).unwrap_or(Comparison::Ne)
}

impl<D: Dialect> Code<'_, D> {
    pub fn operation(&mut self, it: &Instruction, to: &Destination) -> Result<()> {
        use Opcode::*;
        if !self.shader.model.is_pixel() && matches!(it.opcode, TexKill | TexLd | Dsx | Dsy) {
            return Err(Damaged("a vertex shader has an instruction for pixels"));
        }
        if it.opcode == TexKill {
            let (value, killed) = (self.register(to.register, None), self.variable(KILLED.into()));
            for lane in lanes(to.mask) {
                self.line(&format!(
                    "if ({value}.{} < 0.0) {{ {killed}.x = 1.0; }}",
                    COMPONENTS[lane]
                ));
            }
        } else if is_constant(to.register.file) {
            return Err(Damaged("an instruction writes a constant"));
        } else if to.mask != 0 {
            let value = self.value(it, to)?;
            self.write(to, it.predicate.as_ref(), value);
        }
        Ok(())
    }

    /// Discards the pixel if an instruction asked for that.
    pub fn discard_if_killed(&mut self) {
        if self.shader.instructions.iter().any(|it| it.opcode == Opcode::TexKill) {
            self.line(&format!("if ({KILLED}.x != 0.0) {{ discard; }}"));
        }
    }

    /// The result in the lanes of the destination.
    fn value(&mut self, it: &Instruction, to: &Destination) -> Result<String> {
        use Opcode::*;
        let width = to.mask.count_ones() as usize;
        Ok(match it.opcode {
            TexLd | TexLdl | TexLdd => {
                let mut texel = self.sample(it)?;
                swizzle(&mut texel, it.sources[1].swizzle, to.mask);
                texel
            }
            Rcp | Rsq | Exp | ExpP | Log | LogP | Pow | Dp2Add | Dp3 | Dp4 => {
                Self::splat(&self.scalar(it), width)
            }
            SinCos | Crs | Dst | Lit | M4x4 | M4x3 | M3x4 | M3x3 | M3x2 => {
                let parts: Vec<_> = lanes(to.mask).map(|lane| self.component(it, lane)).collect();
                format!("{}({})", D::FLOATS[width - 1], parts.join(", "))
            }
            _ => self.lanewise(it, to, width),
        })
    }

    fn operand(&mut self, it: &Instruction, position: usize, mask: u8) -> String {
        self.read(&it.sources[position], mask)
    }

    /// An instruction whose lanes are alike.
    fn lanewise(&mut self, it: &Instruction, to: &Destination, width: usize) -> String {
        use Opcode::*;
        let [a, b, c] = [0, 1, 2]
            .map(|at| it.sources.get(at).map(|it| self.read(it, to.mask)).unwrap_or_default());
        let test = |how| format!("{}({})", D::FLOATS[width - 1], D::compare(how, &a, &b, width));
        match it.opcode {
            Add => format!("({a} + {b})"),
            Sub => format!("({a} - {b})"),
            Mul => format!("({a} * {b})"),
            Mad => format!("({a} * {b} + {c})"),
            Lrp => format!("({a} * ({b} - {c}) + {c})"),
            Min => format!("min({a}, {b})"),
            Max => format!("max({a}, {b})"),
            Slt => test(Comparison::Lt),
            Sge => test(Comparison::Ge),
            SetP => test(comparison(it)),
            Cmp => {
                let holds = D::compare(Comparison::Ge, &a, &Self::splat("0.0", width), width);
                self.dialect.select(&holds, &b, &c, width)
            }
            Frc => format!("fract({a})"),
            Abs => format!("abs({a})"),
            Sgn => format!("sign({a})"),
            MovA => format!("(sign({a}) * floor(abs({a}) + 0.5))"),
            // vs_1_1 sets its address register with `mov`, which rounds down.
            Mov if to.register.file == RegisterFile::AddressOrTexture => format!("floor({a})"),
            Nrm => {
                let direction = self.operand(it, 0, X | Y | Z);
                format!("({a} * {})", self.rsq(&format!("dot({direction}, {direction})")))
            }
            Dsx | Dsy => self.dialect.derivative(&a, it.opcode == Dsy),
            _ => a,
        }
    }

    /// An instruction with one result for all lanes.
    fn scalar(&mut self, it: &Instruction) -> String {
        use Opcode::*;
        let mask = match it.opcode {
            Dp2Add => X | Y,
            Dp3 => X | Y | Z,
            Dp4 => X | Y | Z | W,
            _ => W,
        };
        let [a, b] =
            [0, 1].map(|at| it.sources.get(at).map(|it| self.read(it, mask)).unwrap_or_default());
        match it.opcode {
            Rcp => self.unless_zero(&a, &format!("(1.0 / {a})"), LARGEST),
            Rsq => self.rsq(&a),
            Exp | ExpP => format!("exp2({a})"),
            Log | LogP => self.log(&a),
            Pow => self.pow(&a, &b),
            Dp2Add => format!("(dot({a}, {b}) + {})", self.operand(it, 2, W)),
            _ => format!("dot({a}, {b})"),
        }
    }

    /// One lane of an instruction whose lanes differ.
    fn component(&mut self, it: &Instruction, lane: usize) -> String {
        use Opcode::*;
        match (it.opcode, lane) {
            (SinCos, 0) => format!("cos({})", self.operand(it, 0, W)),
            (SinCos, 1) => format!("sin({})", self.operand(it, 0, W)),
            (SinCos, _) => "0.0".into(),
            (Crs, _) => {
                let (next, last) = (1 << ((lane + 1) % 3), 1 << ((lane + 2) % 3));
                let [a, b, c, d] = [(0, next), (1, last), (0, last), (1, next)]
                    .map(|(at, mask)| self.operand(it, at, mask));
                format!("{a} * {b} - {c} * {d}")
            }
            (Dst | Lit, 0) | (Lit, 3) => "1.0".into(),
            (Dst, 1) => format!("{} * {}", self.operand(it, 0, Y), self.operand(it, 1, Y)),
            (Dst, 2) => self.operand(it, 0, Z),
            (Dst, _) => self.operand(it, 1, W),
            (Lit, 1) => format!("max({}, 0.0)", self.operand(it, 0, X)),
            (Lit, _) => {
                let [x, y, w] = [X, Y, W].map(|mask| self.operand(it, 0, mask));
                let specular = self.pow(&y, &format!("clamp({w}, -127.9961, 127.9961)"));
                self.dialect.select(&format!("(min({x}, {y}) > 0.0)"), &specular, "0.0", 1)
            }
            _ => {
                let mask = if matches!(it.opcode, M4x4 | M4x3) { 15 } else { X | Y | Z };
                let mut row = it.sources[1];
                row.register.index = row.register.index.saturating_add(lane as u16);
                format!("dot({}, {})", self.operand(it, 0, mask), self.read(&row, mask))
            }
        }
    }

    fn unless_zero(&mut self, x: &str, value: &str, otherwise: &str) -> String {
        self.dialect.select(&format!("({x} == 0.0)"), otherwise, value, 1)
    }

    fn rsq(&mut self, x: &str) -> String {
        self.unless_zero(x, &format!("{}(abs({x}))", D::INVERSE_SQRT), LARGEST)
    }

    fn log(&mut self, x: &str) -> String {
        self.unless_zero(x, &format!("log2(abs({x}))"), &format!("(-{LARGEST})"))
    }

    /// Unlike the languages' own, this is defined for a base of 0.
    fn pow(&mut self, base: &str, exponent: &str) -> String {
        format!("exp2({exponent} * {})", self.log(base))
    }

    fn sample(&mut self, it: &Instruction) -> Result<String> {
        let register = it.sources[1].register.index;
        let samplers = &self.signature.samplers;
        let position = samplers.iter().position(|it| it.0 == register);
        let position = position.ok_or(Damaged("a sampler is not declared"))?;
        let shape = samplers[position].1;
        let mask = if shape == TextureShape::Flat { X | Y } else { X | Y | Z };
        let (mut coordinates, w) = (self.operand(it, 0, mask), self.operand(it, 0, W));
        let level = match (it.opcode, it.control) {
            (Opcode::TexLdl, _) => Level::Explicit(w),
            (Opcode::TexLdd, _) => {
                Level::Gradients(self.operand(it, 2, mask), self.operand(it, 3, mask))
            }
            (_, Instruction::BIAS) => Level::Implicit(Some(w)),
            (_, Instruction::PROJECT) => {
                coordinates = format!("({coordinates} / {w})");
                Level::Implicit(None)
            }
            _ => Level::Implicit(None),
        };
        Ok(self.dialect.sample(Sample { position, coordinates, level }))
    }
}
