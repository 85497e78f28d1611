//! The shaders, and the programs that have been linked from them.

use std::collections::HashMap;
use std::sync::Arc;

use cna_formats::effect::{Register, RegisterFile, Shader};
use cna_render::{Result, ShaderId, Stage, Table, VertexInput};

use crate::shader::{Program, static_registers};

/// How many programs are kept. One more empties the cache.
const MAX_PROGRAMS: usize = 2048;

/// All that a [`Program`] depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    shaders: [u32; 2],
    input: u32,
    targets: u8,
    /// Most shaders have none, and comparing empty lists is slow on some processors.
    statics: Option<Vec<[i32; 4]>>,
}

#[derive(Default)]
pub struct Programs {
    shaders: Table<(Arc<Shader>, Vec<Register>)>,
    linked: HashMap<Key, Result<Arc<Program>>>,
    last: Option<(Key, Arc<Program>)>,
}

impl Programs {
    pub fn add(&mut self, shader: Arc<Shader>) -> ShaderId {
        let registers = static_registers(&shader);
        ShaderId(self.shaders.insert((shader, registers)))
    }

    pub fn remove(&mut self, shader: ShaderId) {
        self.shaders.release(shader.0);
        self.linked.retain(|key, _| !key.shaders.contains(&shader.0));
        self.last = None;
    }

    /// The program for a draw. `targets` has a bit for each colour that is wanted.
    pub fn link(
        &mut self,
        stages: [&Stage; 2],
        input: &VertexInput,
        targets: u8,
    ) -> Result<Arc<Program>> {
        let mut statics = None;
        for Stage { shader, constants, .. } in stages {
            for register in &self.shaders[shader.0].1 {
                statics.get_or_insert_with(Vec::new).push(match register.file {
                    RegisterFile::ConstInt => constants.ints[usize::from(register.index)],
                    _ => [constants.bools[usize::from(register.index)].into(); 4],
                });
            }
        }
        let key = Key { shaders: stages.map(|it| it.shader.0), input: input.id, targets, statics };
        if let Some((_, program)) = self.last.as_ref().filter(|it| it.0 == key) {
            return Ok(program.clone());
        }
        if self.linked.len() > MAX_PROGRAMS {
            self.linked.clear();
        }
        let shaders = key.shaders.map(|it| &*self.shaders[it].0);
        let link =
            || Program::new(shaders, stages.map(|it| it.constants), input, targets).map(Arc::new);
        let program = self.linked.entry(key.clone()).or_insert_with(link).clone()?;
        self.last = Some((key, program.clone()));
        Ok(program)
    }
}
