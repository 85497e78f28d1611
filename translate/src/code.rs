//! Names a shader's registers, and reads and writes them.

use std::collections::BTreeMap;

use cna_formats::effect::{
    Comparison, Destination, Register, RegisterFile, Shader, Source, Swizzle, Usage, lanes,
};

use crate::dialect::{COMPONENTS, Dialect, letters};
use crate::{Signature, Varying};

/// Registers in a file that is addressed by `aL`. One more takes what is out of range.
const ARRAY_LEN: usize = 16;

/// A shader on its way to text.
pub struct Code<'a, D> {
    pub shader: &'a Shader,
    pub signature: &'a Signature,
    pub dialect: D,
    /// The function that is being written.
    pub text: String,
    /// The declaration of each global, by its name.
    globals: BTreeMap<String, String>,
    /// The files that are addressed relatively.
    arrays: Vec<RegisterFile>,
}

impl<'a, D: Dialect> Code<'a, D> {
    pub fn new(shader: &'a Shader, signature: &'a Signature, dialect: D) -> Self {
        let mut arrays = Vec::new();
        for it in &shader.instructions {
            let read = it.sources.iter().map(|it| (it.register.file, it.relative));
            for (file, relative) in
                read.chain(it.destination.map(|it| (it.register.file, it.relative)))
            {
                if relative.is_some() && !arrays.contains(&file) {
                    arrays.push(file);
                }
            }
        }
        Self { shader, signature, dialect, text: String::new(), globals: BTreeMap::new(), arrays }
    }

    /// The declarations of all registers that were named.
    pub fn globals(&self) -> String {
        self.globals.values().flat_map(|it| [it, "\n"]).collect()
    }

    pub fn line(&mut self, line: &str) {
        self.text.push_str(line);
        self.text.push('\n');
    }

    /// A value in every one of `width` components.
    pub fn splat(value: &str, width: usize) -> String {
        if width == 1 { value.into() } else { format!("{}({value})", D::FLOATS[width - 1]) }
    }

    /// A global of four floats, which starts at 0.
    pub fn variable(&mut self, name: String) -> String {
        if !self.globals.contains_key(&name) {
            self.globals.insert(name.clone(), D::global(&name, None));
        }
        name
    }

    pub fn register(&mut self, register: Register, relative: Option<(RegisterFile, u8)>) -> String {
        let Register { file, index } = register;
        let shift = relative.map(|(file, lane)| {
            let address = self.register(file.at(0), None);
            format!("{}({address}.{})", D::INTEGER, COMPONENTS[usize::from(lane & 3)])
        });
        let prefix = prefix(file);
        match (file, shift) {
            (RegisterFile::Const, Some(shift)) => self.dialect.indexed_constant(index, &shift),
            _ if is_constant(file) => {
                self.definition(register).unwrap_or_else(|| self.dialect.constant(register))
            }
            (_, shift) if self.arrays.contains(&file) => {
                self.globals.insert(prefix.into(), D::global(prefix, Some(ARRAY_LEN + 1)));
                let Some(shift) = shift else {
                    return format!("{prefix}[{}]", usize::from(index).min(ARRAY_LEN));
                };
                let at = format!("{}({shift} + {index})", D::FLOATS[0]);
                let inside = D::compare(Comparison::Ge, &at, "0.0", 1);
                let (at, last) = (format!("min({at}, {ARRAY_LEN}.0)"), format!("{ARRAY_LEN}.0"));
                format!("{prefix}[{}({})]", D::INTEGER, self.dialect.select(&inside, &at, &last, 1))
            }
            _ => self.variable(format!("{prefix}{index}")),
        }
    }

    fn definition(&mut self, register: Register) -> Option<String> {
        let (_, words) = self.shader.definitions.iter().rfind(|it| it.0 == register)?;
        let name = format!("{}{}", prefix(register.file), register.index);
        if !self.globals.contains_key(&name) {
            let value = match register.file {
                RegisterFile::ConstInt => words.map(|it| it as i32 as f32),
                RegisterFile::ConstBool => [f32::from(words[0] != 0); 4],
                _ => words.map(f32::from_bits),
            };
            self.globals.insert(name.clone(), D::definition(&name, value)?);
        }
        Some(name)
    }

    /// The lanes of an operand that are in `mask`.
    pub fn read(&mut self, source: &Source, mask: u8) -> String {
        let mut value = self.register(source.register, source.relative);
        swizzle(&mut value, source.swizzle, mask);
        if source.absolute {
            value = format!("abs({value})");
        }
        match (source.negate, source.register.file) {
            (false, _) => value,
            (true, RegisterFile::ConstBool | RegisterFile::Predicate) => format!("(1.0 - {value})"),
            (true, _) => format!("(-{value})"),
        }
    }

    /// Stores a value that has a component for each lane of the destination.
    pub fn write(&mut self, to: &Destination, predicate: Option<&Source>, mut value: String) {
        let width = to.mask.count_ones() as usize;
        let register = self.register(to.register, to.relative);
        if to.saturate {
            value = Self::saturate(&value, width);
        }
        if let Some(predicate) = predicate {
            let flags = self.read(predicate, to.mask);
            let enabled = D::compare(Comparison::Ne, &flags, &Self::splat("0.0", width), width);
            let kept = format!("{register}.{}", letters(to.mask));
            value = self.dialect.select(&enabled, &value, &kept, width);
        }
        self.line(&D::assign(&register, to.mask, &value));
    }

    fn saturate(value: &str, width: usize) -> String {
        format!("clamp({value}, {}, {})", Self::splat("0.0", width), Self::splat("1.0", width))
    }

    /// Gives an input its four floats.
    pub fn load_input(&mut self, input: &Varying, value: &str) {
        if input.mask != 0 && !is_constant(input.register.file) {
            let mut value = value.to_owned();
            swizzle(&mut value, Swizzle::IDENTITY, input.mask);
            self.write(&Destination::new(input.register, input.mask), None, value);
        }
    }

    /// The four floats of an output, as the next stage sees them.
    pub fn output(&mut self, output: &Varying) -> String {
        let model = self.shader.model;
        let mut value = self.register(output.register, None);
        if model.is_pixel() {
            return value;
        }
        if output.mask != 15 {
            let unwritten = Varying::unwritten(output.semantic);
            let components = [0, 1, 2, 3].map(|lane| match output.mask >> lane & 1 {
                0 => format!("{:?}", unwritten[lane]),
                _ => format!("{value}.{}", COMPONENTS[lane]),
            });
            value = format!("{}({})", D::FLOATS[3], components.join(", "));
        }
        let is_clamped = output.semantic.usage == Usage::Color && model.major < 3;
        if is_clamped { Self::saturate(&value, 4) } else { value }
    }
}

/// Picks the lanes in `mask` from a value of four.
pub fn swizzle(value: &mut String, swizzle: Swizzle, mask: u8) {
    if (swizzle, mask) != (Swizzle::IDENTITY, 15) {
        value.push('.');
        value.extend(lanes(mask).map(|lane| COMPONENTS[swizzle.component(lane)]));
    }
}

pub fn is_constant(file: RegisterFile) -> bool {
    matches!(file, RegisterFile::Const | RegisterFile::ConstInt | RegisterFile::ConstBool)
}

fn prefix(file: RegisterFile) -> &'static str {
    use RegisterFile::*;
    match file {
        Temp => "r",
        Input => "v",
        Const => "c",
        AddressOrTexture => "a",
        RasterizerOut => "oR",
        ColorVarying => "oD",
        Output => "o",
        ConstInt => "n",
        ColorOut => "oC",
        DepthOut => "oZ",
        Sampler => "unusedSampler",
        ConstBool => "b",
        Loop => "aL",
        Misc => "vM",
        Label => "unusedLabel",
        Predicate => "p",
    }
}
