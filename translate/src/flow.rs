//! Branches, loops and subroutines.

use std::collections::HashMap;

use cna_formats::effect::{Instruction, Opcode, RegisterFile};

use crate::Result;
use crate::TranslateError::{self, Damaged};
use crate::code::Code;
use crate::dialect::Dialect;
use crate::operations::comparison;

/// The function that holds the shader's main code.
pub const RUN: &str = "run";

/// Direct3D 9 allows 24 branches and 4 loops around an instruction.
const MAX_DEPTH: usize = 40;
/// Drivers inline every call, so this bounds their work. Direct3D 9 allows 32,768 slots.
const MAX_INLINED_LEN: usize = 1 << 17;

const UNBALANCED: TranslateError = Damaged("its flow control is unbalanced");

enum Block {
    If,
    Else,
    /// With the statements that end a round, and those that follow the last.
    Loop(String),
}

impl<D: Dialect> Code<'_, D> {
    /// Writes a function for each label, and then [`RUN`].
    pub fn functions(&mut self) -> Result<()> {
        let model = self.shader.model;
        let instructions = &self.shader.instructions;
        if instructions.iter().any(|it| it.sources.len() != it.opcode.source_count(model)) {
            return Err(Damaged("an instruction lacks an operand"));
        }
        // Calls only go forwards, so from the end each function is written before its callers.
        let mut inlined_lens = HashMap::new();
        let mut rest = &instructions[..];
        while let Some(at) = rest.iter().rposition(|it| it.opcode == Opcode::Label) {
            let label = rest[at].sources[0].register.index;
            let len = self.function(&format!("label{label}"), &rest[at + 1..], &inlined_lens)?;
            if inlined_lens.insert(label, len).is_some() {
                return Err(Damaged("two subroutines have one label"));
            }
            rest = &rest[..at];
        }
        self.function(RUN, rest, &inlined_lens).map(drop)
    }

    /// Gives the function's length with its calls inlined.
    fn function(
        &mut self,
        name: &str,
        body: &[Instruction],
        callees: &HashMap<u16, usize>,
    ) -> Result<usize> {
        self.line(&format!("{} {name}() {{", D::PROCEDURE));
        let (mut blocks, mut len) = (Vec::new(), body.len());
        for it in body {
            match (it.opcode, &it.destination) {
                (_, Some(destination)) => self.operation(it, destination)?,
                (Opcode::Ret, _) if blocks.is_empty() => break,
                (Opcode::Call | Opcode::CallNz, _) => {
                    let label = it.sources[0].register.index;
                    len += callees.get(&label).ok_or(Damaged("a call has no label after it"))?;
                    self.conditional(it, &format!("label{label}();"));
                }
                _ => self.flow(it, &mut blocks)?,
            }
            if blocks.len() > MAX_DEPTH || len > MAX_INLINED_LEN {
                return Err(Damaged("it is far longer or deeper than Direct3D 9 allows"));
            }
        }
        self.line("}");
        if blocks.is_empty() { Ok(len) } else { Err(UNBALANCED) }
    }

    fn flow(&mut self, it: &Instruction, blocks: &mut Vec<Block>) -> Result<()> {
        use Opcode::*;
        match it.opcode {
            If | IfC => {
                let condition = self.condition(it);
                self.line(&format!("if {condition} {{"));
                blocks.push(Block::If);
            }
            Else => {
                let Some(Block::If) = blocks.pop() else { return Err(UNBALANCED) };
                self.line("} else {");
                blocks.push(Block::Else);
            }
            EndIf => {
                let Some(Block::If | Block::Else) = blocks.pop() else { return Err(UNBALANCED) };
                self.line("}");
            }
            Rep | Loop => {
                let end = self.begin_loop(it, blocks.len());
                blocks.push(Block::Loop(end));
            }
            EndRep | EndLoop => {
                let Some(Block::Loop(end)) = blocks.pop() else { return Err(UNBALANCED) };
                self.line(&end);
            }
            Break | BreakC | BreakP if blocks.iter().any(|it| matches!(it, Block::Loop(_))) => {
                self.conditional(it, "break;");
            }
            Break | BreakC | BreakP => return Err(UNBALANCED),
            Ret => self.line("return;"),
            _ => {}
        }
        Ok(())
    }

    /// Gives the text that ends the loop.
    fn begin_loop(&mut self, it: &Instruction, depth: usize) -> String {
        let is_counted = it.opcode == Opcode::Loop;
        let [count, start, step] =
            [1, 2, 4].map(|mask| self.read(&it.sources[usize::from(is_counted)], mask));
        let round = format!("round{depth}");
        let first = D::local(D::INTEGER, &round, "0");
        let head = format!("for ({first} {round} < {}({count}); {round}++) {{", D::INTEGER);
        if !is_counted {
            self.line(&head);
            return "}".into();
        }
        let (counter, outer) =
            (self.register(RegisterFile::Loop.at(0), None), format!("outer{depth}"));
        let keep = D::local(D::FLOATS[3], &outer, &counter);
        self.line(&format!("{{ {keep} {counter} = {};\n{head}", Self::splat(&start, 4)));
        format!("{counter} += {}; }}\n{counter} = {outer}; }}", Self::splat(&step, 4))
    }

    fn conditional(&mut self, it: &Instruction, statement: &str) {
        if matches!(it.opcode, Opcode::Call | Opcode::Break) {
            return self.line(statement);
        }
        let condition = self.condition(it);
        self.line(&format!("if {condition} {{ {statement} }}"));
    }

    /// In parentheses.
    fn condition(&mut self, it: &Instruction) -> String {
        let last = self.read(&it.sources[it.sources.len() - 1], 1);
        match it.opcode {
            Opcode::IfC | Opcode::BreakC => {
                D::compare(comparison(it), &self.read(&it.sources[0], 1), &last, 1)
            }
            _ => format!("({last} != 0.0)"),
        }
    }
}
