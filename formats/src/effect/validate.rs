//! The limits of each shader model, and the rules that Direct3D 9 holds bytecode to.

use super::*;

/// What every device of a shader model has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// Instruction slots; in `ps_2_0`, those for arithmetic.
    pub slots: usize,
    /// Temporary registers.
    pub temps: usize,
    /// Float constant registers.
    pub constants: usize,
    /// Samplers.
    pub samplers: usize,
}

impl Model {
    /// Its limits.
    pub fn limits(self) -> Limits {
        let (slots, temps, constants, samplers) = match (self.stage, self.major, self.minor) {
            (Stage::Vertex, 3, _) => (512, 32, 256, 4),
            (Stage::Vertex, ..) => (256, 12, 256, 0),
            (Stage::Pixel, 3, _) => (512, 32, 224, 16),
            (Stage::Pixel, _, 0) => (64, 12, 32, 16),
            (Stage::Pixel, ..) => (512, 32, 32, 16),
        };
        Limits { slots, temps, constants, samplers }
    }
}

/// Why Direct3D 9 would refuse a shader.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Violation {
    /// It needs more of something than its model has.
    #[error("needs {used} {what}, but {model} has {limit}")]
    Limit {
        /// What it needs.
        what: &'static str,
        /// How many.
        used: usize,
        /// How many there are.
        limit: usize,
        /// The model.
        model: Model,
    },
    /// An instruction breaks a rule.
    #[error("`{instruction}` {fault}")]
    Rule {
        /// The instruction's text.
        instruction: String,
        /// The rule that it breaks.
        fault: &'static str,
    },
}

impl Violation {
    /// Whether a shader of model 3 is merely longer than the least that a device may allow. Real
    /// devices have far more slots.
    pub fn is_long_model_3(&self) -> bool {
        matches!(self, Self::Limit { what: "instruction slots", model: Model { major: 3, .. }, .. })
    }
}

impl Shader {
    /// Checks the rules, then the registers, then the length; so a shader that is refused for its
    /// instruction slots has no other fault.
    pub fn validate(&self) -> Result<(), Violation> {
        let model = self.model;
        let mut written = [0; 32];
        for instruction in &self.instructions {
            if let Some(fault) = fault(instruction, model, &mut written) {
                return Err(Violation::Rule { instruction: model.disassemble(instruction), fault });
            }
        }
        let check = |what, used, limit| {
            if used > limit { Err(Violation::Limit { what, used, limit, model }) } else { Ok(()) }
        };
        let limits = model.limits();
        check("temporary registers", self.register_count(RegisterFile::Temp), limits.temps)?;
        let tabled = self.constants.iter().filter(|it| it.set == RegisterSet::Float);
        let tabled = tabled.map(|it| usize::from(it.first) + usize::from(it.count));
        check(
            "constant registers",
            tabled.fold(self.register_count(RegisterFile::Const), usize::max),
            limits.constants,
        )?;
        check("integer registers", self.register_count(RegisterFile::ConstInt), 16)?;
        check("samplers", self.register_count(RegisterFile::Sampler), limits.samplers)?;
        check(
            "input registers",
            self.register_count(RegisterFile::Input),
            if model.is_pixel() { 10 } else { 16 },
        )?;
        check("output registers", self.register_count(RegisterFile::Output), 12)?;
        if model.is_ps_2_0() {
            let textures = self.instructions.iter().filter(|it| it.opcode.is_texture()).count();
            check("texture instruction slots", textures, 32)?;
            check("arithmetic instruction slots", self.slots() - textures, limits.slots)?;
            return check("levels of dependent texture reads", self.dependent_read_order(), 3);
        }
        check("instruction slots", self.slots(), limits.slots)
    }

    fn register_count(&self, file: RegisterFile) -> usize {
        let registers = self.instructions.iter().flat_map(|it| {
            it.sources.iter().map(|it| it.register).chain(it.destination.map(|it| it.register))
        });
        registers
            .filter(|it| it.file == file)
            .map(|it| usize::from(it.index) + 1)
            .max()
            .unwrap_or(0)
    }

    /// The highest order of any texture read. A read is of a higher order than whatever made the
    /// present contents of the temporary registers that it reads or overwrites.
    fn dependent_read_order(&self) -> usize {
        let mut orders: [[Option<usize>; 4]; 32] = [[None; 4]; 32];
        let mut highest = 0;
        for instruction in &self.instructions {
            let Some(destination) = instruction.destination else {
                continue;
            };
            let order_of = |register: Register, mask: u8| {
                let order = orders
                    .get(usize::from(register.index))
                    .filter(|_| register.file == RegisterFile::Temp)?;
                lanes(mask).filter_map(|lane| order[lane]).max()
            };
            let read = (0..instruction.sources.len()).map(|at| {
                order_of(instruction.sources[at].register, instruction.components_read(at))
            });
            let read = read.max().flatten();
            let order = match instruction.opcode.is_texture() {
                true => read.max(order_of(destination.register, 15)).map_or(0, |order| order + 1),
                false => read.unwrap_or(0),
            };
            highest = highest.max(order);
            if destination.register.file == RegisterFile::Temp
                && instruction.opcode != Opcode::TexKill
            {
                lanes(destination.mask).for_each(|lane| {
                    orders[usize::from(destination.register.index) % 32][lane] = Some(order)
                });
            }
        }
        highest
    }
}

impl Instruction {
    /// The components of the source at `position` that the result surely depends on.
    fn components_read(&self, position: usize) -> u8 {
        use Opcode::*;
        let mask = match self.opcode {
            Dp4 => 15,
            Dp3 | Nrm => 7,
            Dp2Add if position < 2 => 3,
            TexLd | TexLdl | TexLdd | Lit | Dst | Crs => 1,
            Sgn if position > 0 => 0,
            Rcp | Rsq | Exp | Log | ExpP | LogP | Pow | SinCos | Dp2Add => 8,
            _ => self.destination.map_or(8, |it| it.mask),
        };
        lanes(mask).fold(0, |read, lane| read | 1 << self.sources[position].swizzle.component(lane))
    }
}

/// The first rule that `it` breaks. `written` has the components of each temporary set so far.
fn fault(it: &Instruction, model: Model, written: &mut [u8; 32]) -> Option<&'static str> {
    use Opcode::*;
    use RegisterFile::{AddressOrTexture, ColorOut, Const, DepthOut, Input, Temp};
    let exists = match it.opcode {
        Cmp | Dp2Add | TexLd | TexKill => model.is_pixel(),
        Dsx | Dsy | TexLdd => model.is_pixel() && !model.is_ps_2_0(),
        Slt | Sge | MovA | Lit | Dst | Sgn => !model.is_pixel(),
        TexLdl => model.major == 3,
        IfC | BreakC | Break | SetP | BreakP => (model.major, model.minor) > (2, 0),
        opcode => !(opcode.is_flow() && opcode != Nop && model.is_ps_2_0()),
    };
    if !exists {
        return Some("is not in this shader model");
    }
    for (position, source) in it.sources.iter().enumerate() {
        let file = source.register.file;
        let rival = |other: &Source| {
            other.register.file == file
                && (other.register, other.relative) != (source.register, source.relative)
        };
        if matches!(file, Const | Input | AddressOrTexture)
            && it.opcode != SinCos
            && it.sources.iter().any(rival)
        {
            return Some("reads two registers of a kind that has one port");
        }
        if source.absolute && model.major < 3 {
            return Some("has a modifier of shader model 3");
        }
        if model.is_ps_2_0() && !Swizzle::PS_2_0.contains(&source.swizzle) {
            return Some("has a swizzle that ps_2_0 lacks");
        }
        if file == Temp
            && written
                .get(usize::from(source.register.index))
                .is_some_and(|set| it.components_read(position) & !set != 0)
        {
            return Some("reads a component that was never written");
        }
    }
    let destination = it.destination?;
    let register = destination.register;
    if it
        .opcode
        .unshared_sources()
        .iter()
        .any(|&at| it.sources.get(at).is_some_and(|it| it.register == register))
        && !(it.opcode == SinCos && model.major == 3)
    {
        return Some("writes a register that it must not also read");
    }
    if destination.saturate
        && (matches!(it.opcode, Frc | SinCos)
            || it.opcode.is_texture()
            || !model.is_pixel() && model.major < 3)
    {
        return Some("cannot saturate");
    }
    if model.is_ps_2_0() {
        let is_plain = |it: &Source| it.swizzle == Swizzle::IDENTITY && !it.negate;
        let first = it.sources.first();
        if it.opcode == TexLd
            && !(destination.mask == 15
                && first.is_some_and(|it| {
                    is_plain(it) && matches!(it.register.file, Temp | AddressOrTexture)
                }))
        {
            return Some("must read and write whole, plain registers");
        }
        if register.file == ColorOut && !(destination.mask == 15 && first.is_some_and(is_plain))
            || matches!(register.file, ColorOut | DepthOut) && it.opcode != Mov
        {
            return Some("must be a plain `mov` to write an output");
        }
    }
    if let Some(set) =
        written.get_mut(usize::from(register.index)).filter(|_| register.file == Temp)
    {
        *set |= destination.mask;
    }
    None
}
