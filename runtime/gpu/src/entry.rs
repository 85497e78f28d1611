//! The entry points that join two translated shaders to each other and to the fixed stages.

use std::fmt::Write;

use cna_formats::effect::{Semantic, Usage};
use cna_render::{Attribute, LEAN, RenderError, Result};
use cna_translate::Varying;
use cna_translate::wgsl::{CALLERS_UNIFORM, Function};

use crate::states;

const POSITION: Semantic = Semantic { usage: Usage::Position, index: 0 };

fn is_interpolated(input: &Varying) -> bool {
    !matches!(input.semantic.usage, Usage::PixelPosition | Usage::Face)
}

/// Whether a pixel shader reads coordinates, which [lean](LEAN).
fn leans(pixel: &Function) -> bool {
    pixel.signature.inputs.iter().any(|it| it.semantic.usage == Usage::TexCoord)
}

/// The struct that passes from one stage to the next: what the pixel shader reads.
fn link(pixel: &Function) -> String {
    let mut text = "struct Link {\n@builtin(position) @invariant position: vec4f,\n".to_owned();
    let inputs = pixel.signature.inputs.iter().enumerate().filter(|it| is_interpolated(it.1));
    for (location, (at, input)) in inputs.enumerate() {
        let place = if input.centroid { "centroid" } else { "center" };
        _ = writeln!(
            text,
            "@location({location}) @interpolate(perspective, {place}) in{at}: vec4f,"
        );
    }
    if leans(pixel) {
        let next = pixel.signature.inputs.iter().filter(|it| is_interpolated(it)).count();
        _ = writeln!(text, "@location({next}) @interpolate(flat) first_corner: vec2f,");
        _ = writeln!(text, "@location({}) @interpolate(linear) across: f32,", next + 1);
    }
    text + "}\n"
}

fn unwritten(semantic: Semantic) -> String {
    let [x, y, z, w] = Varying::unwritten(semantic);
    format!("vec4f({x:?}, {y:?}, {z:?}, {w:?})")
}

/// The module of a vertex shader. With several `corners`, an instance is a line or a triangle whose
/// vertices lie side by side, and each six vertices draw one of its edges.
pub fn vertex(
    vertex: &Function,
    pixel: &Function,
    attributes: &[Attribute],
    corners: usize,
) -> Result<String> {
    let position = vertex.signature.output(POSITION);
    let position = position
        .ok_or_else(|| RenderError::Shader("the vertex shader writes no position".into()))?;
    let mut text = vertex.text.clone() + &link(pixel);
    text += "@vertex fn main(\n";
    for (location, it) in attributes.iter().cycle().take(corners * attributes.len()).enumerate() {
        let kind = states::vertex_format(it.format).1;
        _ = writeln!(text, "@location({location}) element{location}: {kind},");
    }
    text += if corners > 1 {
        "@builtin(vertex_index) index: u32) -> Link {\n"
    } else {
        ") -> Link {\n"
    };
    for corner in 0..corners {
        _ = write!(text, "let corner{corner} = shade(Inputs(");
        for input in &vertex.signature.inputs {
            _ = match attributes.iter().position(|it| it.semantic == input.semantic) {
                Some(at) => write!(text, "vec4f(element{}), ", corner * attributes.len() + at),
                None => write!(text, "vec4f(0.0, 0.0, 0.0, 1.0), "),
            };
        }
        text += "vec4f()));\n";
    }
    _ = match corners {
        1 if leans(pixel) => write!(
            text,
            "let clip = corner0[{position}];
let place = round((clip.xy / clip.w * vec2f(1.0, -1.0) + 1.0) * 128.0 * {CALLERS_UNIFORM}) / 128.0;
return Link(clip"
        ),
        1 => write!(text, "return Link(corner0[{position}]"),
        2 => write!(text, "let a = corner0; let b = corner1; let clockwise = true;"),
        _ => write!(
            text,
            "var corners = array(corner0, corner1, corner2, corner0);
let a = corners[index / 6u]; let b = corners[index / 6u + 1u];
let clockwise = determinant(mat3x3f(
    corner0[{position}].xyw, corner1[{position}].xyw, corner2[{position}].xyw)) < 0.0;"
        ),
    };
    if corners > 1 {
        _ = write!(
            text,
            "let edge = edge_corner(a[{position}], b[{position}], index % 6u, clockwise, {CALLERS_UNIFORM});
return Link(edge.position"
        );
    }
    for input in pixel.signature.inputs.iter().filter(|it| is_interpolated(it)) {
        _ = match vertex.signature.output(input.semantic) {
            None => write!(text, ", {}", unwritten(input.semantic)),
            Some(at) if corners == 1 => write!(text, ", corner0[{at}]"),
            Some(at) => write!(text, ", a[{at}] + edge.along * (b[{at}] - a[{at}])"),
        };
    }
    if leans(pixel) {
        text += if corners == 1 { ", place, place.x" } else { ", vec2f(), 0.0" };
    }
    text += ");\n}\n";
    Ok(if corners > 1 { text + include_str!("edges.wgsl") } else { text })
}

/// The output that a pixel shader writes to a target, if any.
pub fn writes(pixel: &Function, target: usize) -> Option<usize> {
    pixel.signature.output(Semantic { usage: Usage::Color, index: target as u8 })
}

/// The module of a pixel shader.
pub fn pixel(pixel: &Function, targets: usize, has_depth: bool) -> String {
    let (mut members, mut values) = (String::new(), String::new());
    for (target, at) in (0..targets).filter_map(|it| Some((it, writes(pixel, it)?))) {
        _ = writeln!(members, "@location({target}) color{target}: vec4f,");
        _ = write!(values, "outputs[{at}], ");
    }
    let depth = pixel.signature.output(Semantic { usage: Usage::Depth, index: 0 });
    if let Some(at) = depth.filter(|_| has_depth) {
        members += "@builtin(frag_depth) depth: f32,\n";
        _ = write!(values, "saturate(outputs[{at}].x)");
    }
    let (mut inputs, mut face) = (String::new(), "");
    for (at, input) in pixel.signature.inputs.iter().enumerate() {
        match input.semantic.usage {
            Usage::PixelPosition => inputs += "vec4f(floor(link.position.xy), 0.0, 1.0), ",
            Usage::Face => {
                face = ", @builtin(front_facing) clockwise: bool";
                inputs += "vec4f(select(-1.0, 1.0, clockwise)), ";
            }
            Usage::TexCoord => {
                let value = format!("link.in{at}");
                let leaning = format!("{value} - lean.x * dpdx({value}) - lean.y * dpdy({value})");
                _ = write!(inputs, "select({value}, {leaning}, any(is_between)), ");
            }
            _ => _ = write!(inputs, "link.in{at}, "),
        }
    }
    let head = format!("{}{}@fragment fn main(link: Link{face})", pixel.text, link(pixel));
    let mut call = format!("let outputs = shade(Inputs({inputs}vec4f()));");
    if leans(pixel) {
        // The first corner is in half pixels.
        call = format!(
            "let is_between = fract(link.first_corner) > vec2f();
let lean = vec2f(is_between) * select(-{LEAN:?}, {LEAN:?}, link.across > link.first_corner.x);
{call}"
        );
    }
    if members.is_empty() {
        return format!("{head} {{ {call} }}");
    }
    format!("{head} -> Pixel {{ {call} return Pixel({values}); }}\nstruct Pixel {{\n{members}}}")
}
