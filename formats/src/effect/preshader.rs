//! Preshaders: arithmetic on parameters, done on the processor before a draw call.

use super::bind::Constants;
use super::{Constant, Parameter};

/// A program without branches over flat arrays of numbers.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Preshader {
    /// Which parameters go in which [`Bank::Input`] registers.
    pub inputs: Vec<Constant>,
    /// The contents of [`Bank::Literal`].
    pub literals: Vec<f64>,
    /// The code.
    pub steps: Vec<Step>,
}

numbered! {
    /// An array that a preshader reads or writes. The outputs are the shader's constant registers.
    Bank { Literal = 1, Input = 2, Output = 4, OutputBool = 5, OutputInt = 6, Temp = 7, }
}

numbered! {
    /// What a step computes. `Exp` and `Log` are to base 2.
    StepOp {
        Mov = 0x100, Neg = 0x101, Rcp = 0x103, Frc = 0x104, Exp = 0x105, Log = 0x106, Rsq = 0x107,
        Sin = 0x108, Cos = 0x109, Asin = 0x10A, Acos = 0x10B, Atan = 0x10C, Min = 0x200,
        Max = 0x201, Lt = 0x202, Ge = 0x203, Add = 0x204, Mul = 0x205, Atan2 = 0x206, Div = 0x208,
        Cmp = 0x300, Movc = 0x301, Dot = 0x500,
    }
}

impl StepOp {
    /// How many operands it has.
    pub fn source_count(self) -> usize {
        if self == Self::Dot { 2 } else { self as usize >> 8 }
    }

    fn apply(self, [a, b, c]: [f64; 3]) -> f64 {
        match self {
            Self::Mov => a,
            Self::Neg => -a,
            Self::Rcp => 1.0 / a,
            Self::Frc => a - a.floor(),
            Self::Exp => a.exp2(),
            Self::Log => a.abs().log2(),
            Self::Rsq => 1.0 / a.abs().sqrt(),
            Self::Sin => a.sin(),
            Self::Cos => a.cos(),
            Self::Asin => a.asin(),
            Self::Acos => a.acos(),
            Self::Atan => a.atan(),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Lt => f64::from(a < b),
            Self::Ge => f64::from(a >= b),
            Self::Add => a + b,
            Self::Mul | Self::Dot => a * b,
            Self::Atan2 => a.atan2(b),
            Self::Div => a / b,
            Self::Cmp => {
                if a >= 0.0 {
                    b
                } else {
                    c
                }
            }
            Self::Movc => {
                if a != 0.0 {
                    b
                } else {
                    c
                }
            }
        }
    }
}

/// The first of some consecutive numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place {
    /// The array.
    pub bank: Bank,
    /// The position in it: four times the register, plus the component.
    pub offset: u32,
    /// The number that says how many registers further on to look.
    pub relative: Option<(Bank, u32)>,
}

impl Bank {
    /// The place at this position.
    pub fn at(self, offset: u32) -> Place {
        Place { bank: self, offset, relative: None }
    }
}

/// One instruction of a preshader.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    /// What it computes.
    pub op: StepOp,
    /// How many components it works on, up to 4.
    pub width: u8,
    /// Whether the first operand is one number, used for every component.
    pub scalar_first: bool,
    /// The operands.
    pub sources: Vec<Place>,
    /// Where the result goes.
    pub destination: Place,
}

impl Preshader {
    /// The most numbers in a bank.
    pub const MAX_BANK_LEN: u32 = 1 << 18;

    /// The value of a preshader that stands alone, as a state's expression or an array's index.
    pub fn evaluate(&self, parameters: &[Parameter]) -> [f32; 4] {
        let mut outputs = Constants::default();
        self.run(parameters, &mut outputs);
        outputs.float(0)
    }

    /// Computes the registers that it writes. What lies outside a bank reads as 0.
    pub fn run(&self, parameters: &[Parameter], outputs: &mut Constants) {
        let mut inputs = Constants::default();
        inputs.load(&self.inputs, parameters);
        self.execute(&inputs, &mut Vec::new(), outputs);
    }

    /// Like [`run`](Self::run), with its inputs in their registers and `temps` to work in.
    pub fn execute(&self, inputs: &Constants, temps: &mut Vec<f64>, outputs: &mut Constants) {
        temps.clear();
        for step in &self.steps {
            let fetch = |bank, at: usize| match bank {
                Bank::Literal => self.literals.get(at).copied().unwrap_or(0.0),
                Bank::Temp => temps.get(at).copied().unwrap_or(0.0),
                Bank::Input => inputs.float(at / 4)[at % 4].into(),
                _ => outputs.float(at / 4)[at % 4].into(),
            };
            let mut results = [0.0; 4];
            for (lane, result) in results.iter_mut().enumerate().take(step.width.into()) {
                let mut operands = [0.0; 3];
                for (position, (operand, place)) in
                    operands.iter_mut().zip(&step.sources).enumerate()
                {
                    let lane = if position == 0 && step.scalar_first { 0 } else { lane };
                    let shift = place
                        .relative
                        .map_or(0, |(bank, at)| fetch(bank, at as usize).round() as u16);
                    *operand =
                        fetch(place.bank, place.offset as usize + 4 * usize::from(shift) + lane);
                }
                *result = step.op.apply(operands);
            }
            let results = match step.op {
                StepOp::Dot => &[results.iter().sum()][..],
                _ => &results[..step.width.min(4).into()],
            };
            for (at, &value) in (step.destination.offset as usize..).zip(results) {
                match step.destination.bank {
                    Bank::Temp => {
                        temps.resize(temps.len().max(at + 1), 0.0);
                        temps[at] = value;
                    }
                    Bank::OutputBool => outputs.set_bool(at / 4, value != 0.0),
                    Bank::OutputInt => outputs.set_int(at / 4, at % 4, value.round() as i32),
                    _ => outputs.set_float(at / 4, at % 4, value as f32),
                }
            }
        }
    }
}
