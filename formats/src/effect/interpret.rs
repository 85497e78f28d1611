//! A plain interpreter of shader bytecode: the reference that faster code is checked against.

use std::array::from_fn;
use std::collections::HashMap;

use super::*;
use crate::Numbered;

/// The value of a register.
pub type Vector = [f32; 4];

/// The most instructions that one invocation may execute.
const MAX_STEPS: usize = 1 << 22;

/// How a texture read chooses its level of detail.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Detail {
    /// From how the coordinates change towards the next pixel.
    Gradients {
        /// The change to the right.
        dx: Vector,
        /// The change downwards.
        dy: Vector,
        /// What is added to the level.
        bias: f32,
    },
    /// This level.
    Level(f32),
}

/// What a shader reads besides its constants.
pub trait Environment {
    /// An input of the invocation with this position in the group.
    fn input(&self, invocation: usize, semantic: Semantic) -> Vector;
    /// A filtered texel. Projection has been applied.
    fn sample(
        &self,
        sampler: u16,
        shape: TextureShape,
        coordinates: Vector,
        detail: Detail,
    ) -> Vector;
}

/// What one invocation made.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Outputs {
    /// Whether the pixel was discarded.
    pub discarded: bool,
    /// The outputs that were written; their other components are 0.
    pub values: HashMap<Semantic, Vector>,
}

/// Why a shader could not be run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum RunError {
    /// A block has no end, or a call no label.
    #[error("the shader's flow control is unbalanced")]
    Unbalanced,
    /// It ran for more than four million instructions.
    #[error("the shader runs for too long")]
    TooLong,
}

/// Runs `N` invocations together. Four are a 2x2 block of pixels, row by row, and have
/// derivatives; in any other group derivatives are 0.
pub fn run<const N: usize>(
    shader: &Shader,
    constants: &Constants,
    environment: &impl Environment,
) -> Result<[Outputs; N], RunError> {
    let mut machines: [Machine; N] = from_fn(|invocation| {
        Machine::new(shader, constants, |it| environment.input(invocation, it))
    });
    // Those that are furthest behind go first, so that the group meets again after a branch.
    while let Some(at) = machines.iter().map(|it| it.next).min() {
        let Some(instruction) = shader.instructions.get(at) else {
            break;
        };
        let needs_neighbours =
            N == 4 && matches!(instruction.opcode, Opcode::TexLd | Opcode::Dsx | Opcode::Dsy);
        let block: Option<[Vector; 4]> =
            needs_neighbours.then(|| from_fn(|it| machines[it].coordinates(instruction)));
        for (index, machine) in machines.iter_mut().enumerate().filter(|(_, it)| it.next == at) {
            let change = |bit: usize| {
                block.map_or([0.0; 4], |it| {
                    from_fn(|lane| it[index | bit][lane] - it[index & !bit][lane])
                })
            };
            machine.step(instruction, [change(1), change(2)], environment)?;
        }
    }
    Ok(machines.map(Machine::finish))
}

struct Repetition {
    body: usize,
    left: i32,
    /// What `loop` adds to `aL`, and the `aL` to go back to.
    counter: Option<(f32, Vector)>,
}

struct Machine<'a> {
    shader: &'a Shader,
    constants: &'a Constants,
    registers: HashMap<Register, Vector>,
    next: usize,
    steps: usize,
    loops: Vec<Repetition>,
    returns: Vec<usize>,
    discarded: bool,
}

const COUNTER: Register = RegisterFile::Loop.at(0);

impl<'a> Machine<'a> {
    fn new(
        shader: &'a Shader,
        constants: &'a Constants,
        input: impl Fn(Semantic) -> Vector,
    ) -> Self {
        let mut registers = HashMap::<_, Vector>::new();
        for port in
            shader.interface.iter().filter(|it| it.register.register.file != RegisterFile::Output)
        {
            if let Role::Varying(semantic) = port.role {
                let (value, register) =
                    (input(semantic), registers.entry(port.register.register).or_default());
                lanes(port.register.mask).for_each(|lane| register[lane] = value[lane]);
            }
        }
        Self {
            shader,
            constants,
            registers,
            next: 0,
            steps: 0,
            loops: Vec::new(),
            returns: Vec::new(),
            discarded: false,
        }
    }

    fn finish(self) -> Outputs {
        use RegisterFile::*;
        let mut values = HashMap::new();
        for (register, value) in &self.registers {
            if matches!(register.file, RasterizerOut | ColorVarying | Output | ColorOut | DepthOut)
            {
                values.extend(register.fixed_semantic(self.shader.model).map(|it| (it, *value)));
            }
        }
        for port in self.shader.interface.iter().filter(|it| it.register.register.file == Output) {
            if let (Role::Varying(semantic), Some(value)) =
                (port.role, self.registers.get(&port.register.register))
            {
                values.insert(
                    semantic,
                    from_fn(
                        |lane| {
                            if port.register.mask >> lane & 1 != 0 { value[lane] } else { 0.0 }
                        },
                    ),
                );
            }
        }
        Outputs { discarded: self.discarded, values }
    }

    fn get(&self, register: Register) -> Vector {
        let index = usize::from(register.index);
        match register.file {
            RegisterFile::Const => self.constants.float(index),
            RegisterFile::ConstInt => self.constants.ints[index % 16].map(|it| it as f32),
            RegisterFile::ConstBool => [self.constants.bools[index % 16].into(); 4],
            _ => self.registers.get(&register).copied().unwrap_or_default(),
        }
    }

    fn locate(&self, register: Register, relative: Option<(RegisterFile, u8)>) -> Register {
        let shift =
            relative.map_or(0.0, |(file, lane)| self.get(file.at(0))[usize::from(lane & 3)]);
        register.file.at(register.index.wrapping_add_signed(shift as i16))
    }

    fn read(&self, source: &Source) -> Vector {
        let value = self.get(self.locate(source.register, source.relative));
        let is_bool =
            matches!(source.register.file, RegisterFile::ConstBool | RegisterFile::Predicate);
        from_fn(|lane| {
            let value = value[source.swizzle.component(lane)];
            let value = if source.absolute { value.abs() } else { value };
            match (source.negate, is_bool) {
                (false, _) => value,
                (true, false) => -value,
                (true, true) => 1.0 - value,
            }
        })
    }

    fn operand(&self, instruction: &Instruction, position: usize) -> Vector {
        instruction.sources.get(position).map_or([0.0; 4], |it| self.read(it))
    }

    fn coordinates(&self, instruction: &Instruction) -> Vector {
        let value = self.operand(instruction, 0);
        match (instruction.opcode, instruction.control) {
            (Opcode::TexLd, Instruction::PROJECT) => value.map(|it| it / value[3]),
            _ => value,
        }
    }

    fn step(
        &mut self,
        it: &Instruction,
        [dx, dy]: [Vector; 2],
        environment: &impl Environment,
    ) -> Result<(), RunError> {
        self.next += 1;
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Err(RunError::TooLong);
        }
        let Some(destination) = it.destination else {
            return self.flow(it);
        };
        let operands: [Vector; 4] = from_fn(|position| self.operand(it, position));
        let w = operands[0][3];
        let result = match it.opcode {
            Opcode::TexKill => {
                let value = self.get(destination.register);
                self.discarded |= lanes(destination.mask).any(|lane| value[lane] < 0.0);
                return Ok(());
            }
            Opcode::TexLd => {
                let bias = if it.control == Instruction::BIAS { w } else { 0.0 };
                self.sample(it, Detail::Gradients { dx, dy, bias }, environment)
            }
            Opcode::TexLdl => self.sample(it, Detail::Level(w), environment),
            Opcode::TexLdd => self.sample(
                it,
                Detail::Gradients { dx: operands[2], dy: operands[3], bias: 0.0 },
                environment,
            ),
            Opcode::Dsx => dx,
            Opcode::Dsy => dy,
            Opcode::M4x4 | Opcode::M4x3 | Opcode::M3x4 | Opcode::M3x3 | Opcode::M3x2 => {
                let width = if matches!(it.opcode, Opcode::M4x4 | Opcode::M4x3) { 4 } else { 3 };
                from_fn(|row| {
                    let mut source = it.sources[1];
                    source.register.index += row as u16;
                    dot(operands[0], self.read(&source), width)
                })
            }
            // vs_1_1 sets its address register with `mov`, which rounds down.
            Opcode::Mov if destination.register.file == RegisterFile::AddressOrTexture => {
                operands[0].map(f32::floor)
            }
            _ => arithmetic(it, operands),
        };
        let enabled = it.predicate.map_or([1.0; 4], |it| self.read(&it));
        let register = self.locate(destination.register, destination.relative);
        let register = self.registers.entry(register).or_default();
        for lane in lanes(destination.mask).filter(|&lane| enabled[lane] != 0.0) {
            register[lane] = match result[lane] {
                value if !destination.saturate => value,
                value if value > 0.0 => value.min(1.0),
                _ => 0.0,
            };
        }
        Ok(())
    }

    fn sample(&self, it: &Instruction, detail: Detail, environment: &impl Environment) -> Vector {
        let sampler = it.sources[1];
        let shape = self.shader.interface.iter().find_map(|port| match port.role {
            Role::Sampler(shape) if port.register.register == sampler.register => Some(shape),
            _ => None,
        });
        let texel = environment.sample(
            sampler.register.index,
            shape.unwrap_or(TextureShape::Flat),
            self.coordinates(it),
            detail,
        );
        from_fn(|lane| texel[sampler.swizzle.component(lane)])
    }

    fn flow(&mut self, it: &Instruction) -> Result<(), RunError> {
        use Opcode::*;
        let (a, b) = (self.operand(it, 0), self.operand(it, 1));
        let holds = match it.opcode {
            IfC | BreakC => compare(it.control, a[0], b[0]),
            If | BreakP => a[0] != 0.0,
            CallNz => b[0] != 0.0,
            _ => true,
        };
        match it.opcode {
            If | IfC if !holds => self.skip(&[If, IfC], &[EndIf], Some(Else))?,
            Else => self.skip(&[If, IfC], &[EndIf], None)?,
            Rep | Loop => {
                let [count, start, step, _] = if it.opcode == Rep { a } else { b };
                let counter = (it.opcode == Loop).then(|| {
                    (step, self.registers.insert(COUNTER, [start; 4]).unwrap_or_default())
                });
                self.loops.push(Repetition { body: self.next, left: count as i32, counter });
                if count < 1.0 {
                    self.skip(&[Rep, Loop], &[EndRep, EndLoop], None)?;
                    self.leave_loop();
                }
            }
            EndRep | EndLoop => {
                let current = self.loops.last_mut().ok_or(RunError::Unbalanced)?;
                current.left -= 1;
                if let Some((step, _)) = current.counter {
                    self.registers.entry(COUNTER).and_modify(|it| *it = it.map(|it| it + step));
                }
                if current.left > 0 { self.next = current.body } else { self.leave_loop() }
            }
            Break | BreakC | BreakP if holds => {
                self.skip(&[Rep, Loop], &[EndRep, EndLoop], None)?;
                self.leave_loop();
            }
            Call | CallNz if holds => {
                let is_target = |other: &Instruction| {
                    other.opcode == Label && other.sources[0].register == it.sources[0].register
                };
                self.returns.push(self.next);
                self.next = self
                    .shader
                    .instructions
                    .iter()
                    .position(is_target)
                    .ok_or(RunError::Unbalanced)?;
            }
            Ret => self.next = self.returns.pop().unwrap_or(usize::MAX),
            _ => {}
        }
        Ok(())
    }

    fn leave_loop(&mut self) {
        if let Some((_, outer)) = self.loops.pop().and_then(|it| it.counter) {
            self.registers.insert(COUNTER, outer);
        }
    }

    /// Moves past the end of the current block, or past its `middle`.
    fn skip(
        &mut self,
        opens: &[Opcode],
        closes: &[Opcode],
        middle: Option<Opcode>,
    ) -> Result<(), RunError> {
        let mut depth = 0;
        loop {
            let opcode =
                self.shader.instructions.get(self.next).ok_or(RunError::Unbalanced)?.opcode;
            self.next += 1;
            self.steps += 1;
            if depth == 0 && (closes.contains(&opcode) || middle == Some(opcode)) {
                return Ok(());
            }
            depth += i32::from(opens.contains(&opcode)) - i32::from(closes.contains(&opcode));
        }
    }
}

fn dot(a: Vector, b: Vector, width: usize) -> f32 {
    (0..width).map(|lane| a[lane] * b[lane]).sum()
}

fn compare(control: u8, a: f32, b: f32) -> bool {
    match Comparison::from_code(control.into()) {
        Some(Comparison::Gt) => a > b,
        Some(Comparison::Eq) => a == b,
        Some(Comparison::Ge) => a >= b,
        Some(Comparison::Lt) => a < b,
        Some(Comparison::Le) => a <= b,
        Some(Comparison::Ne) | None => a != b,
    }
}

fn arithmetic(it: &Instruction, [a, b, c, _]: [Vector; 4]) -> Vector {
    use Opcode::*;
    let each = |f: &dyn Fn(f32, f32, f32) -> f32| from_fn(|lane| f(a[lane], b[lane], c[lane]));
    // Direct3D 9 gives the largest float where IEEE 754 has an infinity.
    let rsq = |x: f32| {
        if x == 0.0 { f32::MAX } else { 1.0 / x.abs().sqrt() }
    };
    let x = a[3];
    match it.opcode {
        Add => each(&|a, b, _| a + b),
        Sub => each(&|a, b, _| a - b),
        Mul => each(&|a, b, _| a * b),
        Mad => each(&|a, b, c| a * b + c),
        Min => each(&|a, b, _| a.min(b)),
        Max => each(&|a, b, _| a.max(b)),
        Slt => each(&|a, b, _| (a < b).into()),
        Sge => each(&|a, b, _| (a >= b).into()),
        SetP => each(&|a, b, _| compare(it.control, a, b).into()),
        Cmp => each(&|a, b, c| if a >= 0.0 { b } else { c }),
        Lrp => each(&|a, b, c| a * (b - c) + c),
        Frc => a.map(|a| a - a.floor()),
        Abs => a.map(f32::abs),
        Sgn => a.map(|a| f32::from(a > 0.0) - f32::from(a < 0.0)),
        MovA => a.map(f32::round),
        Rcp => [if x == 0.0 { f32::MAX } else { 1.0 / x }; 4],
        Rsq => [rsq(x); 4],
        Exp | ExpP => [x.exp2(); 4],
        Log | LogP => [if x == 0.0 { f32::MIN } else { x.abs().log2() }; 4],
        Pow => [x.abs().powf(b[3]); 4],
        SinCos => [x.cos(), x.sin(), 0.0, 0.0],
        Dp2Add => [dot(a, b, 2) + c[3]; 4],
        Dp3 => [dot(a, b, 3); 4],
        Dp4 => [dot(a, b, 4); 4],
        Nrm => a.map(|it| it * rsq(dot(a, a, 3))),
        Crs => from_fn(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]),
        Dst => [1.0, a[1] * b[1], a[2], b[3]],
        Lit => {
            let specular = if a[0] > 0.0 && a[1] > 0.0 {
                a[1].powf(x.clamp(-127.9961, 127.9961))
            } else {
                0.0
            };
            [1.0, a[0].max(0.0), specular, 1.0]
        }
        _ => a,
    }
}
