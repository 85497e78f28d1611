//! Chooses each shader's model, and holds it to the target's limits.

use std::borrow::Cow;

use cna_formats::effect::{Constant, Model, Opcode, RegisterFile, Shader, Stage, Violation};
use cna_formats::{Profile, Target};

use super::Assembler;
use crate::backend;
use crate::diagnostic::{Code, Fault, Result};
use crate::syntax::ast::{Compile, Name};

/// The most slots that a device of shader model 3 can have.
const MAX_SLOTS: usize = 32_768;

/// The model that a target such as `ps_2_0` asks for. Model 1 becomes model 2, as in XNA 4.0, and
/// the extended forms of model 2 become model 3.
fn model(profile: Name) -> Result<Model> {
    let text = profile.text.to_lowercase();
    let stage = if text.starts_with("vs") { Stage::Vertex } else { Stage::Pixel };
    match text.split_once('_') {
        Some(("vs" | "ps", "1_0" | "1_1" | "1_2" | "1_3" | "1_4" | "2_0" | "4_0_level_9_1")) => {
            Ok(Model { stage, major: 2, minor: 0 })
        }
        Some(("vs" | "ps", "2_a" | "2_b" | "2_x" | "2_sw" | "3_0" | "3_sw" | "4_0_level_9_3")) => {
            Ok(Model { stage, major: 3, minor: 0 })
        }
        Some((_, version)) if version.starts_with(['4', '5', '6']) => profile
            .span
            .model_4(&format!("`{}`", profile.text), "compile for `vs_3_0` and `ps_3_0`"),
        _ => Err(profile
            .span
            .fault(Code::Name, format_args!("unknown target `{}`", profile.text))
            .help("use `vs_2_0`, `ps_2_0`, `vs_3_0` or `ps_3_0`")),
    }
}

/// The names of two parameters that were bound to the same register.
fn overlap(table: &[Constant]) -> Option<[&str; 2]> {
    let mut rows: Vec<_> = table.iter().collect();
    rows.sort_by_key(|it| (it.set as u8, it.first));
    let pair = rows
        .windows(2)
        .find(|it| it[0].set == it[1].set && it[1].first - it[0].first < it[0].count)?;
    Some([pair[0], pair[1]].map(|it| it.declaration.name.as_str()))
}

fn has_gradients_in_uneven_loop(shader: &Shader) -> bool {
    // For each open loop: whether it has a `break`, and whether it has gradients.
    let mut open = vec![(false, false)];
    for it in &shader.instructions {
        let innermost = open.len() - 1;
        match it.opcode {
            Opcode::Rep => open.push((false, false)),
            Opcode::BreakC => open[innermost].0 = true,
            Opcode::TexLd | Opcode::Dsx | Opcode::Dsy
                if it.sources[0].register.file == RegisterFile::Temp =>
            {
                open.iter_mut().for_each(|it| it.1 = true)
            }
            Opcode::EndRep if open.pop() == Some((true, true)) => return true,
            _ => {}
        }
    }
    false
}

impl<'a> Assembler<'a, '_> {
    pub(super) fn shader(&mut self, compile: &Compile<'a>, is_pixel: bool) -> Result<Shader> {
        let (profile, mut model) = (compile.profile, model(compile.profile)?);
        if model.is_pixel() != is_pixel {
            return profile.span.fail(
                Code::Type,
                format_args!(
                    "expected a {} shader, found `{}`",
                    if is_pixel { "pixel" } else { "vertex" },
                    profile.text
                ),
            );
        }
        let key = compile.arguments.is_empty().then_some((compile.function.text, profile.text));
        if let Some(shader) = key.and_then(|key| self.compiled.get(&key)) {
            self.module.spend(shader.instructions.len(), profile.span)?;
            return Ok(shader.clone());
        }
        model.major = model.major.max(self.options.lowest_model.min(3));
        let is_xna = self.options.target == Target::Xna;
        if is_xna && self.options.profile == Profile::Reach && model.major == 3 {
            let fault = profile.span.fault(
                Code::Profile,
                format_args!("the reach profile has shader model 2 only, not `{}`", profile.text),
            );
            return Err(fault.help("use `vs_2_0` and `ps_2_0`, or build with `--profile hidef`"));
        }
        let shader = match self.fit(compile, model) {
            Err(fault) if fault.0.code == Code::Profile && model.major == 2 && !is_xna => {
                let promoted = self.fit(compile, Model { major: 3, ..model })?;
                let message = format!("{}, so it is built for {}", fault.0.message, promoted.model);
                self.remarks.push(
                    profile
                        .span
                        .fault(Code::Promoted, message)
                        .help(format_args!("write `{}` to say so", promoted.model)),
                );
                promoted
            }
            outcome => outcome?,
        };
        self.compiled.extend(key.map(|key| (key, shader.clone())));
        Ok(shader)
    }

    fn fit(&mut self, compile: &Compile<'a>, model: Model) -> Result<Shader> {
        let name = compile.function;
        let (program, paired) = self.module.lower(compile, model, self::model(compile.profile)?)?;
        self.module.spend(4 * program.graph.nodes.len(), name.span)?;
        let mut globals = Cow::from(&self.module.globals);
        if !paired.is_empty() {
            self.module.spend(globals.iter().map(|it| it.ty.len()).sum(), name.span)?;
        }
        for (pair, global) in paired {
            globals.to_mut().push(global.clone());
            self.paired.entry(pair).or_insert(global);
        }
        let (shader, verdict) = backend::generate(
            &globals,
            &program,
            model,
            self.options.preshaders && self.options.optimize,
        );
        if let Some([first, second]) = overlap(&shader.constants).filter(|_| verdict.is_ok()) {
            return Err(name
                .span
                .fault(
                    Code::Name,
                    format_args!(
                        "`{}` uses `{first}` and `{second}`, which share a register",
                        name.text
                    ),
                )
                .help("change the `register` of one"));
        }
        if self.options.target == Target::Xna && has_gradients_in_uneven_loop(&shader) {
            let fault = name.span.fault(
                Code::Profile,
                format_args!(
                    "`{}` takes gradients in a loop that may end early, which Direct3D 9 forbids",
                    name.text
                ),
            );
            return Err(fault.help("use `tex2Dlod` there, or mark the loop `[unroll(n)]`"));
        }
        let remark = |code, violation: &Violation| -> Fault {
            name.span.fault(code, format_args!("`{}` {violation}", name.text))
        };
        match verdict {
            Ok(()) => Ok(shader),
            // Model 3 promises 512 slots, but devices say how many they have, and have far more.
            Err(violation @ Violation::Limit { used: ..=MAX_SLOTS, .. })
                if violation.is_long_model_3() =>
            {
                if self.options.target == Target::Xna {
                    self.remarks.push(
                        remark(Code::Long, &violation).help("only the oldest devices have so few"),
                    );
                }
                Ok(shader)
            }
            Err(violation @ Violation::Limit { .. }) => Err(remark(Code::Profile, &violation)
                .help(match model.major {
                    2 => "simplify it, or compile for shader model 3 with the hidef profile",
                    _ => "simplify it, or split it into several passes",
                })),
            Err(violation) => Err(name
                .span
                .fault(Code::Internal, format_args!("the compiler made invalid code: {violation}"))
                .help("please report this effect")),
        }
    }
}
