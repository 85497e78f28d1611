//! Makes a function into a shader, by giving its parameters and result their semantics.

use cna_formats::Numbered;
use cna_formats::effect::{Model, Semantic, Stage, Usage};

use super::{Global, KILL_SLOTS, Lowerer, Module, Pair, Purpose, Typed};
use crate::diagnostic::{Code, Result, Span};
use crate::ir::{Op, Program, Value, Values, Varying};
use crate::limits;
use crate::syntax::ast::{Compile, Name};
use crate::types::{Scalar, Shape, Type};

/// The components of a variable that go in one register.
struct Row {
    name: Span,
    semantic: Semantic,
    centroid: bool,
    /// Whether the semantic starts with `SV_`.
    is_system_value: bool,
    components: Vec<usize>,
}

/// With whether it asks for the centroid, and whether it starts with `SV_`.
fn parse_semantic(name: Name) -> Result<(Semantic, bool, bool)> {
    let upper = name.text.to_uppercase();
    let text = upper.trim_end_matches("_CENTROID");
    let word = text.trim_end_matches(|it: char| it.is_ascii_digit());
    let usage = match word {
        "SV_POSITION" => Some(Usage::Position),
        "SV_TARGET" | "DIFFUSE" => Some(Usage::Color),
        "SV_DEPTH" => Some(Usage::Depth),
        "VPOS" => Some(Usage::PixelPosition),
        "VFACE" => Some(Usage::Face),
        _ if word.starts_with("SV_") => {
            return name
                .span
                .model_4(&format!("`{}`", name.text), "pass the value in a `TEXCOORD`");
        }
        _ => Usage::ALL
            .iter()
            .copied()
            .find(|it| it.code() < 16 && it.name().eq_ignore_ascii_case(word)),
    };
    match (usage, format!("0{}", &text[word.len()..]).parse()) {
        (Some(usage), Ok(index @ ..16)) => {
            Ok((Semantic { usage, index }, text.len() < upper.len(), word.starts_with("SV_")))
        }
        _ => Err(name
            .span
            .fault(Code::Semantic, format_args!("Direct3D 9 has no semantic `{}`", name.text))
            .help("use `TEXCOORD0` to `TEXCOORD7` for values of your own")),
    }
}

/// Splits a variable into registers. A semantic counts up through all that it covers.
fn rows(
    ty: Type,
    name: Name,
    semantic: &mut Option<(Semantic, bool, bool)>,
    row_major: bool,
    offset: usize,
    out: &mut Vec<Row>,
) -> Result<()> {
    match ty {
        Type::Void => {}
        Type::Array(element, count) => (0..count).try_for_each(|at| {
            rows(*element, name, semantic, row_major, offset + at * element.len(), out)
        })?,
        Type::Struct(definition) => {
            let mut offset = offset;
            for member in definition.members {
                let mut own = member
                    .semantic
                    .filter(|_| semantic.is_none())
                    .map(parse_semantic)
                    .transpose()?;
                let name = Name {
                    text: member.name,
                    span: member.semantic.map_or(name.span, |it| it.span),
                };
                rows(
                    member.ty,
                    name,
                    if semantic.is_some() { semantic } else { &mut own },
                    member.row_major,
                    offset,
                    out,
                )?;
                offset += member.ty.len();
            }
        }
        Type::Numeric(_, shape) => {
            let Some((next, centroid, is_system_value)) = semantic else {
                return Err(name
                    .span
                    .fault(Code::Semantic, format_args!("`{}` has no semantic", name.text))
                    .help(
                        "add one, such as `: TEXCOORD0`; a shader's arguments must be `uniform`",
                    ));
            };
            let (height, width) = shape.dimensions();
            let by_column = matches!(shape, Shape::Matrix(..)) && !row_major;
            let (count, len, step, stride) =
                if by_column { (width, height, 1, width) } else { (height, width, width, 1) };
            for at in 0..count {
                out.push(Row {
                    name: name.span,
                    semantic: *next,
                    centroid: *centroid,
                    is_system_value: *is_system_value,
                    components: (0..len).map(|lane| offset + at * step + lane * stride).collect(),
                });
                next.index = next.index.saturating_add(1);
            }
        }
        Type::Object(_) => {
            return name
                .span
                .fail(Code::Semantic, format_args!("`{}` must be `uniform`", name.text));
        }
    }
    Ok(())
}

fn rows_of(ty: Type, name: Name, semantic: Option<Name>, row_major: bool) -> Result<Vec<Row>> {
    let mut out = Vec::new();
    rows(ty, name, &mut semantic.map(parse_semantic).transpose()?, row_major, 0, &mut out)
        .map(|()| out)
}

/// Whether a shader of this model can read or write the semantic.
fn has(model: Model, is_input: bool, Semantic { usage, index }: Semantic) -> bool {
    use Usage::*;
    let count = match (model.stage, is_input, usage) {
        (Stage::Pixel, false, Color) => 4,
        (Stage::Pixel, false, usage) => u8::from(usage == Depth),
        (Stage::Pixel, true, PixelPosition | Face) => u8::from(model.major == 3),
        (_, _, PixelPosition | Face) => 0,
        (Stage::Pixel, true, Position) if index == 0 => 0,
        (Stage::Vertex, true, _) => 16,
        _ if model.major == 3 => 16,
        (_, _, Color) => 2,
        (_, _, TexCoord) => 8,
        (stage, _, usage) => {
            u8::from(stage == Stage::Vertex && matches!(usage, Position | Fog | PSize))
        }
    };
    index < count
}

fn require(model: Model, is_input: bool, row: &Row) -> Result<()> {
    if has(model, is_input, row.semantic) {
        return Ok(());
    }
    let code = if has(Model { major: 3, ..model }, is_input, row.semantic) {
        Code::Profile
    } else {
        Code::Semantic
    };
    let fault = row.name.fault(
        code,
        format_args!("{model} cannot {} {}", if is_input { "read" } else { "write" }, row.semantic),
    );
    Err(if model.is_pixel() && !is_input {
        fault
    } else {
        fault.help("pass the value in a `TEXCOORD`")
    })
}

impl<'a> Module<'a> {
    /// The shader that a `compile` expression asks for, and the samplers that it adds to the
    /// globals. `written` is the model that its source names, which may be lower.
    pub fn lower(
        &self,
        compile: &Compile<'a>,
        model: Model,
        written: Model,
    ) -> Result<(Program, Vec<(Pair, Global<'a>)>)> {
        let clamps_colors = !model.is_pixel() && written.major < model.major;
        let name = compile.function;
        let Some(signature) = self.functions.get(name.text).and_then(|it| it.last()) else {
            return Err(name
                .span
                .fault(Code::Name, format_args!("there is no function `{}`", name.text))
                .suggest(name.text, self.functions.keys().copied()));
        };
        let function = signature.function;
        let mut lowerer = Lowerer::new(self, Purpose::Shader(model));
        lowerer.start_statics()?;
        let mut given = compile.arguments.iter();
        let (mut arguments, mut inputs) = (Vec::new(), Vec::new());
        for (declared, &ty) in function.parameters.iter().zip(&signature.parameters) {
            let (variable, modifiers) = (&declared.variables[0], declared.modifiers);
            lowerer.spend(ty.len(), variable.name.span)?;
            let mut argument = Typed { ty, parts: Values::from_elem(Value::ZERO, ty.len()) };
            if modifiers.is_uniform || matches!(ty, Type::Object(_)) {
                let Some(expression) = given.next().copied().or(variable.initialiser) else {
                    return name.span.fail(
                        Code::Type,
                        format_args!("`{}` needs a value for `{}`", name.text, variable.name.text),
                    );
                };
                argument = lowerer.value_as(expression, ty)?;
            } else if modifiers.is_in {
                let scalars = ty.scalars();
                for mut row in rows_of(ty, variable.name, variable.semantic, modifiers.row_major)? {
                    if model.is_pixel()
                        && row.is_system_value
                        && row.semantic.usage == Usage::Position
                    {
                        row.semantic.usage = Usage::PixelPosition;
                    }
                    for (lane, &at) in row.components.iter().enumerate() {
                        argument.parts[at] =
                            lowerer.input(inputs.len(), lane, row.semantic, scalars[at]);
                    }
                    inputs.push(row);
                }
                if inputs.len() > limits::REGISTERS {
                    return variable.name.span.fail(
                        Code::TooComplex,
                        format_args!("the shader has over {} inputs", limits::REGISTERS),
                    );
                }
            }
            arguments.push(argument);
        }
        if let Some(extra) = given.next() {
            return extra.span.fail(
                Code::Type,
                format_args!("`{}` has no `uniform` parameter for this", name.text),
            );
        }
        let (result, finals) = lowerer.inline(signature, arguments, name.span)?;
        let written = function.parameters.iter().zip(finals).filter(|it| it.0.modifiers.is_out);
        let written = written.map(|(it, value)| {
            (value, it.variables[0].name, it.variables[0].semantic, it.modifiers.row_major)
        });
        let mut outputs: Vec<Varying> = Vec::new();
        for (value, name, semantic, row_major) in
            [(result, function.name, function.semantic, false)].into_iter().chain(written)
        {
            for row in rows_of(value.ty, name, semantic, row_major)? {
                require(model, false, &row)?;
                if outputs.iter().any(|it| it.semantic == row.semantic) {
                    return row
                        .name
                        .fail(Code::Semantic, format_args!("{} is written twice", row.semantic));
                }
                let output = outputs.push_mut(output(&row, &value, model)?);
                if clamps_colors && row.semantic.usage == Usage::Color {
                    output
                        .values
                        .iter_mut()
                        .for_each(|it| *it = lowerer.graph.unary(Op::Saturate, *it));
                }
            }
        }
        let needed = Semantic {
            usage: if model.is_pixel() { Usage::Color } else { Usage::Position },
            index: 0,
        };
        if !outputs.iter().any(|it| it.semantic == needed) {
            return function.name.span.fail(
                Code::Semantic,
                format_args!("`{}` must write {needed} to be a {model} shader", name.text),
            );
        }
        let paired = lowerer.paired_globals();
        Ok((lowerer.finish(&inputs, outputs, model)?, paired))
    }
}

fn output(row: &Row, value: &Typed, model: Model) -> Result<Varying> {
    let len = match row.semantic.usage {
        Usage::Position if row.semantic.index == 0 => 4,
        Usage::Color if model.is_pixel() => 4,
        Usage::Depth if model.is_pixel() => 1,
        Usage::Fog | Usage::PSize if model.major < 3 => 1,
        _ => row.components.len(),
    };
    if len != row.components.len() {
        return row.name.fail(
            Code::Semantic,
            format_args!(
                "{} must have {len} components, not {}",
                row.semantic,
                row.components.len()
            ),
        );
    }
    Ok(Varying {
        semantic: row.semantic,
        centroid: false,
        values: row.components.iter().map(|&at| value.parts[at]).collect(),
    })
}

impl Lowerer<'_, '_> {
    fn input(
        &mut self,
        index: usize,
        lane: usize,
        semantic: Semantic,
        scalar: Option<Scalar>,
    ) -> Value {
        let value = self.graph.node(Op::Input(index as u16, lane as u8), &[]);
        match (semantic.usage, scalar) {
            (Usage::PixelPosition, _) if lane > 1 => Value::ZERO,
            // Only its sign has meaning.
            (Usage::Face, Some(Scalar::Bool)) => self.graph.cmp(value, Value::ONE, Value::ZERO),
            (Usage::Face, _) => self.graph.cmp(value, Value::ONE, -Value::ONE),
            (_, Some(Scalar::Bool)) => self.graph.differ(value, Value::ZERO),
            _ => value,
        }
    }

    fn finish(mut self, rows: &[Row], outputs: Vec<Varying>, model: Model) -> Result<Program> {
        let may_kill = |it: &Value| self.graph.range(*it).0 < 0.0;
        let kills = self.state[..KILL_SLOTS].iter().copied().filter(may_kill).collect();
        let inputs = rows.iter().zip(0..).map(|(row, index)| {
            let values = (0..row.components.len())
                .map(|lane| self.graph.node(Op::Input(index, lane as u8), &[]))
                .collect();
            Varying { semantic: row.semantic, centroid: row.centroid, values }
        });
        let program = Program { inputs: inputs.collect(), graph: self.graph, outputs, kills };
        // A pixel shader may share the vertex shader's struct, and leave `POSITION` unread.
        let live = program.graph.live(program.roots(), |_| true);
        for (row, input) in rows.iter().zip(&program.inputs) {
            if input.values.iter().any(|it| live[it.node()]) {
                require(model, true, row)?;
            }
        }
        Ok(program)
    }
}
