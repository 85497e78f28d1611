//! Shaders, preshaders and states as text, in the syntax of Direct3D's assembler.

use std::fmt::{Display, Formatter, Result};

use super::*;
use crate::Numbered;

const LETTERS: [char; 4] = ['x', 'y', 'z', 'w'];

impl Display for Model {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let stage = if self.is_pixel() { "ps" } else { "vs" };
        match (self.major, self.minor) {
            (2, 1) => write!(f, "{stage}_2_x"),
            (major, minor) => write!(f, "{stage}_{major}_{minor}"),
        }
    }
}

impl Display for Semantic {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self.usage {
            Usage::PixelPosition => f.write_str("VPOS"),
            Usage::Face => f.write_str("VFACE"),
            usage => write!(f, "{}{}", usage.name().to_uppercase(), self.index),
        }
    }
}

/// The type, as in `float4x3[72]`.
impl Display for Declaration {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let (initial, rest) = self.kind.name().split_at(1);
        let kind = initial.to_lowercase() + rest;
        match self.class {
            ParameterClass::Struct => f.write_str("struct")?,
            ParameterClass::Scalar | ParameterClass::Object => f.write_str(&kind)?,
            ParameterClass::Vector => write!(f, "{kind}{}", self.columns)?,
            _ => write!(f, "{kind}{}x{}", self.rows, self.columns)?,
        }
        if self.elements > 0 { write!(f, "[{}]", self.elements) } else { Ok(()) }
    }
}

impl Display for Constant {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let set = ['b', 'i', 'c', 's'][self.set as usize];
        write!(f, "{set}{}", self.first)?;
        if self.count > 1 {
            write!(f, "-{set}{}", u32::from(self.first) + u32::from(self.count) - 1)?;
        }
        write!(f, ": {} {}", self.declaration, self.declaration.name)
    }
}

impl Model {
    fn register(self, register: Register, relative: Option<(RegisterFile, u8)>) -> String {
        use RegisterFile::*;
        let prefix = match (register.file, register.index) {
            (RasterizerOut, index @ 0..3) => {
                return ["oPos", "oFog", "oPts"][usize::from(index)].into();
            }
            (Misc, index @ 0..2) => return ["vPos", "vFace"][usize::from(index)].into(),
            (DepthOut, _) => return "oDepth".into(),
            (Loop, _) => return "aL".into(),
            (Temp, _) => "r",
            (Input | Misc, _) => "v",
            (Const, _) => "c",
            (AddressOrTexture, _) => {
                if self.is_pixel() {
                    "t"
                } else {
                    "a"
                }
            }
            (ColorVarying, _) => "oD",
            (Output | RasterizerOut, _) => {
                if self.major < 3 {
                    "oT"
                } else {
                    "o"
                }
            }
            (ConstInt, _) => "i",
            (ColorOut, _) => "oC",
            (Sampler, _) => "s",
            (ConstBool, _) => "b",
            (Label, _) => "l",
            (Predicate, _) => "p",
        };
        match relative {
            None => format!("{prefix}{}", register.index),
            Some((Loop, _)) => format!("{prefix}{}[aL]", register.index),
            Some((_, lane)) => {
                format!("{prefix}{}[a0.{}]", register.index, LETTERS[usize::from(lane & 3)])
            }
        }
    }

    fn destination(self, it: &Destination) -> String {
        let mut text = self.register(it.register, it.relative);
        if it.mask != 15 {
            text.push('.');
            text.extend(lanes(it.mask).map(|lane| LETTERS[lane]));
        }
        text
    }

    fn source(self, it: &Source) -> String {
        let is_bool = matches!(it.register.file, RegisterFile::ConstBool | RegisterFile::Predicate);
        let mut text = String::from(match (it.negate, is_bool) {
            (false, _) => "",
            (true, false) => "-",
            (true, true) => "!",
        });
        text += &self.register(it.register, it.relative);
        if it.absolute {
            text += "_abs";
        }
        if it.swizzle != Swizzle::IDENTITY {
            let shown = if it.swizzle == Swizzle::splat(it.swizzle.0 & 3) { 1 } else { 4 };
            text.push('.');
            text.extend((0..shown).map(|lane| LETTERS[it.swizzle.component(lane)]));
        }
        text
    }

    /// One instruction of a shader of this model, as text.
    pub fn disassemble(self, it: &Instruction) -> String {
        let mut name = it.opcode.name().to_lowercase();
        match (it.opcode, it.control) {
            (Opcode::TexLd, Instruction::PROJECT) => name.push('p'),
            (Opcode::TexLd, Instruction::BIAS) => name.push('b'),
            (Opcode::IfC | Opcode::BreakC | Opcode::SetP, control) => {
                let test = Comparison::from_code(control.into()).map_or("?", Numbered::name);
                name = format!("{}_{}", name.trim_end_matches('c'), test.to_lowercase());
            }
            _ => {}
        }
        if it.destination.is_some_and(|it| it.saturate) {
            name += "_sat";
        }
        if let Some(predicate) = &it.predicate {
            name = format!("({}) {name}", self.source(predicate));
        }
        let destination = it.destination.iter().map(|it| self.destination(it));
        let operands: Vec<_> =
            destination.chain(it.sources.iter().map(|it| self.source(it))).collect();
        format!("{name} {}", operands.join(", ")).trim_end().into()
    }
}

impl Display for Shader {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let model = self.model;
        if let Some(preshader) = &self.preshader {
            write!(f, "{preshader}")?;
        }
        writeln!(f, "{model}")?;
        self.constants.iter().try_for_each(|it| writeln!(f, "// {it}"))?;
        for (register, words) in &self.definitions {
            let name = model.register(*register, None);
            match register.file {
                RegisterFile::ConstBool => writeln!(f, "defb {name}, {}", words[0] != 0)?,
                RegisterFile::ConstInt => writeln!(
                    f,
                    "defi {name}, {}",
                    words.map(|it| (it as i32).to_string()).join(", ")
                )?,
                _ => writeln!(
                    f,
                    "def {name}, {}",
                    words.map(|it| f32::from_bits(it).to_string()).join(", ")
                )?,
            }
        }
        for port in &self.interface {
            let role = match port.role {
                _ if port.register.register.fixed_semantic(model).is_some() => String::new(),
                Role::Varying(semantic) => format!("_{semantic}").to_lowercase(),
                Role::Sampler(TextureShape::Flat) => "_2d".into(),
                Role::Sampler(shape) => format!("_{shape}").to_lowercase(),
            };
            let centroid = if port.register.centroid { "_centroid" } else { "" };
            writeln!(f, "dcl{role}{centroid} {}", model.destination(&port.register))?;
        }
        self.instructions.iter().try_for_each(|it| writeln!(f, "{}", model.disassemble(it)))
    }
}

impl Preshader {
    fn operand(&self, place: &Place, width: u8) -> String {
        let offsets = (place.offset..).take(width.into());
        let prefix = match place.bank {
            Bank::Literal => {
                let values = offsets.map(|at| {
                    self.literals.get(at as usize).map_or("?".into(), |&it| (it as f32).to_string())
                });
                return format!("({})", values.collect::<Vec<_>>().join(", "));
            }
            Bank::Input => "in",
            Bank::Output => "c",
            Bank::OutputBool => "b",
            Bank::OutputInt => "i",
            Bank::Temp => "r",
        };
        let index = place.relative.map(|(bank, at)| format!("[{}]", self.operand(&bank.at(at), 1)));
        let letters: String = offsets.map(|at| LETTERS[at as usize % 4]).collect();
        format!("{prefix}{}{}.{letters}", place.offset / 4, index.unwrap_or_default())
    }
}

impl Display for Preshader {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        writeln!(f, "preshader")?;
        for input in &self.inputs {
            writeln!(f, "// in{}: {} {}", input.first, input.declaration, input.declaration.name)?;
        }
        for step in &self.steps {
            let width = if step.op == StepOp::Dot { 1 } else { step.width };
            write!(
                f,
                "{} {}",
                step.op.name().to_lowercase(),
                self.operand(&step.destination, width)
            )?;
            for (position, place) in step.sources.iter().enumerate() {
                let width = if position == 0 && step.scalar_first { 1 } else { step.width };
                write!(f, ", {}", self.operand(place, width))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

/// The assignment on one line, without the code of a shader or preshader.
impl Display for State {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let info = self.id.info();
        match info {
            Some(info) => f.write_str(info.name)?,
            None => write!(f, "State{}", self.id.0)?,
        }
        if self.index != 0 {
            write!(f, "[{}]", self.index)?;
        }
        let number = |&word: &u32| match info.map(|it| it.ty) {
            Some(StateType::Float) => f32::from_bits(word).to_string(),
            Some(StateType::Named(names)) => {
                names.iter().find(|it| it.1 == word).map_or(word.to_string(), |it| it.0.into())
            }
            _ => format!("{word:#010x}"),
        };
        match &self.value {
            StateValue::Numbers(words) => {
                write!(f, " = {}", words.iter().map(number).collect::<Vec<_>>().join(", "))
            }
            StateValue::Null => write!(f, " = NULL"),
            StateValue::Shader(shader) => write!(f, " = {}", shader.model),
            StateValue::Parameter(name) => write!(f, " = <{name}>"),
            StateValue::Expression(_) => write!(f, " = (preshader)"),
            StateValue::Element { array, .. } => write!(f, " = ({array}[preshader])"),
        }
    }
}
