//! Direct3D 9 shader bytecode, decoded.

use super::{Declaration, Preshader};

/// A vertex or pixel shader.
#[derive(Debug, Clone, PartialEq)]
pub struct Shader {
    /// Its stage and shader model.
    pub model: Model,
    /// Which parameters go in which registers.
    pub constants: Vec<Constant>,
    /// What computes further constant registers from parameters.
    pub preshader: Option<Preshader>,
    /// The constant registers that have fixed values, with the bits of each component.
    pub definitions: Vec<(Register, [u32; 4])>,
    /// The declared inputs, outputs and samplers.
    pub interface: Vec<Port>,
    /// The code.
    pub instructions: Vec<Instruction>,
}

/// Which stage a shader runs in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stage {
    /// For each vertex.
    Vertex,
    /// For each pixel.
    Pixel,
}

/// A target such as `ps_2_0`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Model {
    /// The stage.
    pub stage: Stage,
    /// The shader model.
    pub major: u8,
    /// Its revision; 1 in model 2 is `2_x`.
    pub minor: u8,
}

impl Model {
    /// The token that starts a shader.
    pub fn token(self) -> u32 {
        let stage = match self.stage {
            Stage::Vertex => 0xFFFE_0000,
            Stage::Pixel => 0xFFFF_0000,
        };
        stage | u32::from(self.major) << 8 | u32::from(self.minor)
    }

    /// Whether it is a pixel shader.
    pub fn is_pixel(self) -> bool {
        self.stage == Stage::Pixel
    }

    /// Whether it has the restrictions of `ps_2_0`.
    pub fn is_ps_2_0(self) -> bool {
        self.is_pixel() && (self.major, self.minor) == (2, 0)
    }
}

/// A row of a constant table.
#[derive(Debug, Clone, PartialEq)]
pub struct Constant {
    /// The parameter's name, and its type as the shader packs it.
    pub declaration: Declaration,
    /// The registers that it goes in.
    pub set: RegisterSet,
    /// The first of them.
    pub first: u16,
    /// How many; the unused end of a parameter has none.
    pub count: u16,
}

numbered! {
    /// The registers that a parameter may go in.
    RegisterSet { Bool = 0, Int = 1, Float = 2, Sampler = 3, }
}

numbered! {
    /// A kind of register.
    RegisterFile {
        Temp = 0, Input = 1, Const = 2,
        /// `a0` in a vertex shader, and `t#` in a pixel shader.
        AddressOrTexture = 3,
        /// `oPos`, `oFog` and `oPts`.
        RasterizerOut = 4,
        /// `oD#`.
        ColorVarying = 5,
        /// `oT#` before model 3, and then `o#`.
        Output = 6,
        ConstInt = 7, ColorOut = 8, DepthOut = 9, Sampler = 10, ConstBool = 14, Loop = 15,
        /// `vPos` and `vFace`.
        Misc = 17,
        Label = 18, Predicate = 19,
    }
}

/// A register.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Register {
    /// Its kind.
    pub file: RegisterFile,
    /// Its number.
    pub index: u16,
}

impl RegisterFile {
    /// The register of this kind with this number.
    pub const fn at(self, index: u16) -> Register {
        Register { file: self, index }
    }
}

numbered! {
    /// What an input or output is for. `PixelPosition` and `Face` are never stored in a file.
    Usage {
        Position = 0, BlendWeight = 1, BlendIndices = 2, Normal = 3, PSize = 4, TexCoord = 5,
        Tangent = 6, Binormal = 7, TessFactor = 8, PositionT = 9, Color = 10, Fog = 11, Depth = 12,
        Sample = 13, PixelPosition = 32, Face = 33,
    }
}

/// A usage with its number, such as `TEXCOORD1`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Semantic {
    /// What it is for.
    pub usage: Usage,
    /// Which one of those.
    pub index: u8,
}

numbered! {
    /// The shape of texture that a sampler reads.
    TextureShape { Flat = 2, Cube = 3, Volume = 4, }
}

/// A `dcl`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Port {
    /// The register, its components, and whether it is sampled at the centroid.
    pub register: Destination,
    /// What it carries.
    pub role: Role,
}

/// What a declared register carries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// An input or output.
    Varying(Semantic),
    /// A texture.
    Sampler(TextureShape),
}

impl Register {
    /// The semantic that the register has by its kind, rather than by declaration.
    pub fn fixed_semantic(self, model: Model) -> Option<Semantic> {
        use RegisterFile::*;
        let index = self.index as u8;
        let (usage, index) = match (self.file, model.stage) {
            (Input, Stage::Pixel) if model.major < 3 => (Usage::Color, index),
            (Output, Stage::Vertex) if model.major < 3 => (Usage::TexCoord, index),
            (AddressOrTexture, Stage::Pixel) => (Usage::TexCoord, index),
            (ColorVarying | ColorOut, _) => (Usage::Color, index),
            (DepthOut, _) => (Usage::Depth, 0),
            (RasterizerOut, _) => {
                (*[Usage::Position, Usage::Fog, Usage::PSize].get(usize::from(index))?, 0)
            }
            (Misc, _) => (*[Usage::PixelPosition, Usage::Face].get(usize::from(index))?, 0),
            _ => return None,
        };
        Some(Semantic { usage, index })
    }
}

/// Which component each of four lanes reads, in two bits a lane.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Swizzle(pub u8);

impl Swizzle {
    /// `.xyzw`
    pub const IDENTITY: Self = Self::new([0, 1, 2, 3]);
    /// All that `ps_2_0` has.
    pub const PS_2_0: [Self; 8] = [
        Self::IDENTITY,
        Self::splat(0),
        Self::splat(1),
        Self::splat(2),
        Self::splat(3),
        Self::new([1, 2, 0, 3]),
        Self::new([2, 0, 1, 3]),
        Self::new([3, 2, 1, 0]),
    ];

    /// From the component of each lane.
    pub const fn new([x, y, z, w]: [u8; 4]) -> Self {
        Self(x | y << 2 | z << 4 | w << 6)
    }

    /// One component in every lane.
    pub const fn splat(component: u8) -> Self {
        Self::new([component; 4])
    }

    /// The component that `lane` reads.
    pub fn component(self, lane: usize) -> usize {
        usize::from(self.0 >> (2 * lane) & 3)
    }
}

/// The lanes that are set in a write mask.
pub fn lanes(mask: u8) -> impl Iterator<Item = usize> + Clone {
    (0..4).filter(move |lane| mask >> lane & 1 != 0)
}

/// Where a result goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Destination {
    /// The register.
    pub register: Register,
    /// A bit for each component written, from `x` up.
    pub mask: u8,
    /// Whether the result is clamped to 0..1.
    pub saturate: bool,
    /// Whether the input is sampled at the centroid.
    pub centroid: bool,
    /// The register and component whose value is added to the register's number.
    pub relative: Option<(RegisterFile, u8)>,
}

impl Destination {
    /// These components of a register.
    pub fn new(register: Register, mask: u8) -> Self {
        Self { register, mask, saturate: false, centroid: false, relative: None }
    }
}

/// An operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Source {
    /// The register.
    pub register: Register,
    /// Which components are read.
    pub swizzle: Swizzle,
    /// Whether the sign is dropped.
    pub absolute: bool,
    /// Whether it is then negated; a Boolean is inverted.
    pub negate: bool,
    /// The register and component whose value is added to the register's number.
    pub relative: Option<(RegisterFile, u8)>,
}

impl From<Register> for Source {
    fn from(register: Register) -> Self {
        Self {
            register,
            swizzle: Swizzle::IDENTITY,
            absolute: false,
            negate: false,
            relative: None,
        }
    }
}

numbered! {
    /// An operation of `vs_1_1` or of shader model 2 or 3.
    Opcode {
        Nop = 0, Mov = 1, Add = 2, Sub = 3, Mad = 4, Mul = 5, Rcp = 6, Rsq = 7, Dp3 = 8, Dp4 = 9,
        Min = 10, Max = 11, Slt = 12, Sge = 13, Exp = 14, Log = 15, Lit = 16, Dst = 17, Lrp = 18,
        Frc = 19, M4x4 = 20, M4x3 = 21, M3x4 = 22, M3x3 = 23, M3x2 = 24, Call = 25, CallNz = 26,
        Loop = 27, Ret = 28, EndLoop = 29, Label = 30, Dcl = 31, Pow = 32, Crs = 33, Sgn = 34,
        Abs = 35, Nrm = 36, SinCos = 37, Rep = 38, EndRep = 39, If = 40, IfC = 41, Else = 42,
        EndIf = 43, Break = 44, BreakC = 45, MovA = 46, DefB = 47, DefI = 48, TexKill = 65,
        TexLd = 66, ExpP = 78, LogP = 79, Def = 81, Cmp = 88, Dp2Add = 90, Dsx = 91, Dsy = 92,
        TexLdd = 93, SetP = 94, TexLdl = 95, BreakP = 96,
    }
}

impl Opcode {
    /// Whether it directs the flow of control, and so has no destination.
    pub fn is_flow(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            Nop | Call
                | CallNz
                | Loop
                | Ret
                | EndLoop
                | Label
                | Rep
                | EndRep
                | If
                | IfC
                | Else
                | EndIf
                | Break
                | BreakC
                | BreakP
        )
    }

    /// Whether it counts as a texture instruction.
    pub fn is_texture(self) -> bool {
        matches!(self, Self::TexLd | Self::TexLdl | Self::TexLdd | Self::TexKill)
    }

    /// How many sources it has.
    pub fn source_count(self, model: Model) -> usize {
        use Opcode::*;
        match self {
            Nop | Ret | EndLoop | EndRep | Else | EndIf | Break | TexKill | Dcl | Def | DefB
            | DefI => 0,
            SinCos if model.major < 3 => 3,
            Mov | Rcp | Rsq | Exp | Log | Lit | Frc | Call | Label | Abs | Nrm | SinCos | Rep
            | If | MovA | ExpP | LogP | Dsx | Dsy | BreakP => 1,
            Mad | Lrp | Sgn | Cmp | Dp2Add => 3,
            TexLdd => 4,
            _ => 2,
        }
    }

    /// The sources, by position, that must not be in the destination's register.
    pub fn unshared_sources(self) -> &'static [usize] {
        match self {
            Self::Nrm | Self::SinCos => &[0],
            Self::Pow => &[1],
            Self::Lrp => &[0, 2],
            Self::Crs => &[0, 1],
            _ => &[],
        }
    }
}

numbered! {
    /// The test of `ifc`, `breakc` and `setp`.
    Comparison { Gt = 1, Eq = 2, Ge = 3, Lt = 4, Ne = 5, Le = 6, }
}

/// One instruction.
#[derive(Debug, Clone, PartialEq)]
pub struct Instruction {
    /// What it does.
    pub opcode: Opcode,
    /// A [`Comparison`]'s code, or [`PROJECT`](Self::PROJECT) or [`BIAS`](Self::BIAS) on `texld`.
    pub control: u8,
    /// Where the result goes; for `texkill`, what is tested.
    pub destination: Option<Destination>,
    /// What enables each component of the result.
    pub predicate: Option<Source>,
    /// The operands.
    pub sources: Vec<Source>,
}

impl Instruction {
    /// Makes `texld` divide by the coordinate's `w`.
    pub const PROJECT: u8 = 1;
    /// Makes `texld` add the coordinate's `w` to the level of detail.
    pub const BIAS: u8 = 2;

    /// How many instruction slots it takes.
    pub fn slots(&self, model: Model) -> usize {
        use Opcode::*;
        match self.opcode {
            Label => 0,
            SinCos => 8,
            M4x4 | M3x4 => 4,
            Pow | Nrm | Lit | Sgn | M4x3 | M3x3 | Loop | Rep | If | IfC | BreakC | BreakP
            | CallNz | TexLdd => 3,
            Lrp if model.is_pixel() => 1,
            Lrp | Crs | Dp2Add | M3x2 | Call | EndLoop | EndRep | Dsx | Dsy | TexLdl => 2,
            _ => 1,
        }
    }
}

impl Shader {
    /// A shader with nothing in it.
    pub fn new(model: Model) -> Self {
        Self {
            model,
            constants: Vec::new(),
            preshader: None,
            definitions: Vec::new(),
            interface: Vec::new(),
            instructions: Vec::new(),
        }
    }

    /// How many instruction slots it takes.
    pub fn slots(&self) -> usize {
        self.instructions.iter().map(|it| it.slots(self.model)).sum()
    }
}

impl From<TextureShape> for crate::TextureShape {
    fn from(shape: TextureShape) -> Self {
        match shape {
            TextureShape::Flat => Self::Flat,
            TextureShape::Cube => Self::Cube,
            TextureShape::Volume => Self::Volume,
        }
    }
}
