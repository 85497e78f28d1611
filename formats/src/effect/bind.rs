//! Fills a shader's constant registers from an effect's parameters.

use super::{
    Constant, Declaration, Parameter, ParameterClass, ParameterValue, RegisterFile, RegisterSet,
    Shader,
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
        for (register, words) in &shader.definitions {
            let index = register.index.into();
            for (lane, &word) in words.iter().enumerate() {
                match register.file {
                    RegisterFile::ConstBool => constants.set_bool(index, words[0] != 0),
                    RegisterFile::ConstInt => constants.set_int(index, lane, word as i32),
                    _ => constants.set_float(index, lane, f32::from_bits(word)),
                }
            }
        }
        constants
    }

    /// A float register; zero if it was never set.
    pub fn float(&self, index: usize) -> [f32; 4] {
        self.floats.get(index).copied().unwrap_or_default()
    }

    pub(super) fn set_float(&mut self, index: usize, lane: usize, value: f32) {
        self.floats.resize(self.floats.len().max(index + 1), [0.0; 4]);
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
        for constant in table {
            let parameter = super::find(parameters, &constant.declaration.name);
            let Some(ParameterValue::Numbers(words)) = parameter.map(|it| &it.value) else {
                continue;
            };
            if constant.declaration.component_count() > words.len() {
                continue;
            }
            let mut words = words.iter();
            let first = usize::from(constant.first);
            constant.declaration.lay_out(constant.set, &mut 0, &mut |leaf, register, lane| {
                let value = leaf.kind.decode(words.next().copied().unwrap_or(0));
                match constant.set {
                    _ if register >= constant.count.into() => {}
                    RegisterSet::Float => self.set_float(first + register, lane, value),
                    RegisterSet::Bool => self.set_bool(first + register, value != 0.0),
                    RegisterSet::Int => {
                        // A lone count is a whole loop register: it starts at 0 and steps by 1.
                        if lane == 0 {
                            self.set_int(first + register, 2, 1);
                        }
                        self.set_int(first + register, lane, value as i32);
                    }
                    RegisterSet::Sampler => {}
                }
            });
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
