//! Fills a shader's constant registers from an effect's parameters.

use super::{
    Constant, Declaration, Parameter, ParameterClass, ParameterKind, ParameterValue, RegisterFile,
    RegisterSet, Shader,
};

/// The constant registers of one stage.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Constants {
    /// `c#`, as far as the last one that is set.
    pub floats: Vec<[f32; 4]>,
    /// `i#`.
    pub ints: [[i32; 4]; 16],
    /// `b#`.
    pub bools: [bool; 16],
}

impl Constants {
    /// The registers that `shader` sees: parameters, its preshader's results and its definitions.
    pub fn bind(shader: &Shader, parameters: &[Parameter]) -> Self {
        let mut constants = Self::default();
        constants.load(&shader.constants, parameters);
        if let Some(preshader) = &shader.preshader {
            preshader.run(parameters, &mut constants);
        }
        constants.define(shader);
        constants
    }

    /// Sets the registers that `shader` gives fixed values.
    pub fn define(&mut self, shader: &Shader) {
        for (register, words) in &shader.definitions {
            let index = register.index.into();
            for (lane, &word) in words.iter().enumerate() {
                match register.file {
                    RegisterFile::ConstBool => self.set_bool(index, words[0] != 0),
                    RegisterFile::ConstInt => self.set_int(index, lane, word as i32),
                    _ => self.set_float(index, lane, f32::from_bits(word)),
                }
            }
        }
    }

    /// A float register; zero if it was never set.
    pub fn float(&self, index: usize) -> [f32; 4] {
        self.floats.get(index).copied().unwrap_or_default()
    }

    pub(super) fn set_float(&mut self, index: usize, lane: usize, value: f32) {
        if index >= self.floats.len() {
            self.floats.resize(index + 1, [0.0; 4]);
        }
        self.floats[index][lane] = value;
    }

    pub(super) fn set_int(&mut self, index: usize, lane: usize, value: i32) {
        if let Some(register) = self.ints.get_mut(index) {
            register[lane] = value;
        }
    }

    pub(super) fn set_bool(&mut self, index: usize, value: bool) {
        if let Some(register) = self.bools.get_mut(index) {
            *register = value;
        }
    }

    pub(super) fn load(&mut self, table: &[Constant], parameters: &[Parameter]) {
        for placement in Placement::all(table, parameters) {
            if let ParameterValue::Numbers(words) = &parameters[placement.parameter].value {
                placement.store(words, self);
            }
        }
    }
}

/// Where the numbers of one parameter go among the registers, worked out once for many draws.
#[derive(Debug, Clone)]
pub struct Placement {
    /// The parameter's place in the effect.
    pub parameter: usize,
    set: RegisterSet,
    moves: Vec<Move>,
}

#[derive(Debug, Clone, Copy)]
struct Move {
    word: u32,
    register: u16,
    lane: u8,
    kind: ParameterKind,
}

impl Placement {
    /// One for each row of `table` that names a parameter with enough numbers.
    pub fn all(table: &[Constant], parameters: &[Parameter]) -> Vec<Self> {
        table.iter().filter_map(|constant| Self::new(constant, parameters)).collect()
    }

    fn new(constant: &Constant, parameters: &[Parameter]) -> Option<Self> {
        let declaration = &constant.declaration;
        let parameter = parameters.iter().position(|it| it.declaration.name == declaration.name)?;
        let ParameterValue::Numbers(words) = &parameters[parameter].value else {
            return None;
        };
        if declaration.component_count() > words.len() {
            return None;
        }
        let (mut moves, mut word) = (Vec::new(), 0);
        declaration.lay_out(constant.set, &mut 0, &mut |leaf, register, lane| {
            if register < constant.count.into() {
                let register = constant.first.saturating_add(register as u16);
                moves.push(Move { word, register, lane: lane as u8, kind: leaf.kind });
            }
            word += 1;
        });
        Some(Self { parameter, set: constant.set, moves })
    }

    /// Puts the parameter's present [numbers](ParameterValue::Numbers) in their registers.
    pub fn store(&self, words: &[u32], constants: &mut Constants) {
        let values = self.moves.iter().map(|it| {
            let value = it.kind.decode(words[it.word as usize]);
            (usize::from(it.register), usize::from(it.lane), value)
        });
        match self.set {
            RegisterSet::Float => {
                values.for_each(|(index, lane, value)| constants.set_float(index, lane, value));
            }
            RegisterSet::Bool => {
                values.for_each(|(index, _, value)| constants.set_bool(index, value != 0.0));
            }
            RegisterSet::Int => values.for_each(|(index, lane, value)| {
                // A lone count is a whole loop register: it starts at 0 and steps by 1.
                if lane == 0 {
                    constants.set_int(index, 2, 1);
                }
                constants.set_int(index, lane, value as i32);
            }),
            RegisterSet::Sampler => {}
        }
    }
}

impl Declaration {
    /// Tells `visit` the declaration, register and lane of each component, in the order of
    /// [`ParameterValue::Numbers`]. Registers are counted from `next`, which moves past them.
    pub fn lay_out(
        &self,
        set: RegisterSet,
        next: &mut usize,
        visit: &mut impl FnMut(&Self, usize, usize),
    ) {
        if self.component_count() == 0 {
            return;
        }
        let (rows, columns) = (self.rows as usize, self.columns as usize);
        for _ in 0..self.elements.max(1) {
            if self.class == ParameterClass::Struct {
                self.members.iter().for_each(|member| member.lay_out(set, next, visit));
                continue;
            }
            let by_column = self.class == ParameterClass::MatrixColumns;
            let (registers, width) = if by_column { (columns, rows) } else { (rows, columns) };
            for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |it| (row, it))) {
                let (register, lane) = if by_column { (column, row) } else { (row, column) };
                match set {
                    RegisterSet::Bool => visit(self, *next + register * width + lane, 0),
                    _ => visit(self, *next + register, lane),
                }
            }
            *next += if set == RegisterSet::Bool { registers * width } else { registers };
        }
    }
}
