//! The intrinsic functions of shader models 2 and 3.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, LOG10_2, PI};

use super::conversions::numeric;
use super::places::Place;
use super::{Lowerer, Typed};
use crate::diagnostic::{Code, Result, Span};
use crate::ir::{Graph, Op, Value, Values};
use crate::types::{Scalar, Shape, Type};

/// For suggestions.
pub const NAMES: &str = "abs acos all any asin atan atan2 ceil clamp clip cos cosh cross D3DCOLORtoUBYTE4 ddx ddy degrees determinant distance dot dst exp exp2 faceforward floor fmod frac frexp fwidth isfinite isinf isnan ldexp length lerp lit log log10 log2 mad max min modf mul normalize pow radians rcp reflect refract round rsqrt saturate sign sin sincos sinh smoothstep sqrt step tan tanh transpose trunc tex1D tex2D tex3D texCUBE tex2Dbias tex2Dgrad tex2Dlod tex2Dproj texCUBElod";

const ZERO: Value = Value::ZERO;
const ONE: Value = Value::ONE;

fn exp(graph: &mut Graph, x: Value) -> Value {
    let power = graph.scale(x, LOG2_E);
    graph.unary(Op::Exp2, power)
}

fn is_finite(graph: &mut Graph, x: Value) -> Value {
    let (size, largest) = (graph.abs(x), graph.constant(f32::MAX.into()));
    graph.at_least(largest, size)
}

/// Only a NaN's magnitude fails to be at least 0. Simplification assumes that every magnitude is,
/// so a copy hides the test from whatever uses its result.
fn is_nan(graph: &mut Graph, x: Value) -> Value {
    if let Some(number) = graph.as_constant(x) {
        return graph.constant(number.is_nan().into());
    }
    let size = graph.node(Op::Abs, &[x]);
    let is_number = graph.node(Op::Cmp, &[size, ONE, ZERO]);
    let hidden = graph.node(Op::Copy, &[is_number]);
    graph.sub(ONE, hidden)
}

/// One lane of a function that treats all lanes alike.
fn lane(g: &mut Graph, name: &str, arguments: &[Value], is_lone: bool) -> Option<Value> {
    Some(match (name, arguments) {
        ("abs", &[x]) => g.abs(x),
        ("acos", &[x]) => g.unary(Op::Acos, x),
        ("asin", &[x]) => {
            let angle = g.unary(Op::Acos, x);
            g.linear(angle, -1.0, FRAC_PI_2)
        }
        ("atan", &[x]) => g.build(Op::Atan2, &[x, ONE]),
        ("atan2", &[y, x]) => g.build(Op::Atan2, &[y, x]),
        ("ceil", &[x]) => {
            let fraction = g.unary(Op::Frac, -x);
            g.add(x, fraction)
        }
        ("clamp", &[x, low, high]) => {
            let raised = g.max(x, low);
            g.min(raised, high)
        }
        ("cos", &[x]) => g.unary(Op::Cos, x),
        ("cosh" | "sinh", &[x]) => {
            let (up, down) = (exp(g, x), exp(g, -x));
            let both = g.add(up, if name == "cosh" { down } else { -down });
            g.scale(both, 0.5)
        }
        ("tanh", &[x]) => {
            // As a quotient of the two above it would be infinity over infinity from 89 on.
            let doubled = g.scale(x, 2.0);
            let power = exp(g, doubled);
            let sum = g.add(power, ONE);
            let part = g.div(ONE, sum);
            g.linear(part, -2.0, 1.0)
        }
        ("ddx", &[x]) => g.unary(Op::Ddx, x),
        ("ddy", &[x]) => g.unary(Op::Ddy, x),
        ("degrees", &[x]) => g.scale(x, 180.0 / PI),
        ("exp", &[x]) => exp(g, x),
        ("exp2", &[x]) => g.unary(Op::Exp2, x),
        ("floor", &[x]) => g.floor(x),
        ("fmod", &[x, y]) => g.fmod(x, y),
        ("frac", &[x]) => g.unary(Op::Frac, x),
        ("fwidth", &[x]) => {
            let [across, down] = [Op::Ddx, Op::Ddy].map(|op| {
                let change = g.unary(op, x);
                g.abs(change)
            });
            g.add(across, down)
        }
        ("isfinite", &[x]) => is_finite(g, x),
        ("isinf", &[x]) => {
            let (size, largest) = (g.abs(x), g.constant(f32::MAX.into()));
            let excess = g.sub(size, largest);
            g.cmp(excess, ONE, ZERO)
        }
        ("isnan", &[x]) => is_nan(g, x),
        ("ldexp", &[x, power]) => {
            let factor = g.unary(Op::Exp2, power);
            g.mul(x, factor)
        }
        ("lerp", &[a, b, t]) => g.lerp(a, b, t),
        ("log" | "log10", &[x]) => {
            let logarithm = g.unary(Op::Log2, x);
            g.scale(logarithm, if name == "log" { LN_2 } else { LOG10_2 })
        }
        ("log2", &[x]) => g.unary(Op::Log2, x),
        ("mad", &[a, b, c]) => g.mad(a, b, c),
        ("max", &[a, b]) => g.max(a, b),
        ("min", &[a, b]) => g.min(a, b),
        ("pow", &[x, y]) => g.pow(x, y, is_lone),
        ("radians", &[x]) => g.scale(x, PI / 180.0),
        ("rcp", &[x]) => g.unary(Op::Rcp, x),
        ("round", &[x]) => {
            let raised = g.linear(x, 1.0, 0.5);
            g.floor(raised)
        }
        ("rsqrt", &[x]) => g.unary(Op::Rsq, x),
        ("saturate", &[x]) => g.unary(Op::Saturate, x),
        ("sign", &[x]) => {
            let positive = g.cmp(-x, ZERO, ONE);
            g.cmp(x, positive, -ONE)
        }
        ("sin", &[x]) => g.unary(Op::Sin, x),
        ("smoothstep", &[low, high, x]) => {
            let (distance, width) = (g.sub(x, low), g.sub(high, low));
            let ratio = g.div(distance, width);
            let t = g.unary(Op::Saturate, ratio);
            let (slope, square) = (g.linear(t, -2.0, 3.0), g.mul(t, t));
            g.mul(slope, square)
        }
        ("sqrt", &[x]) => g.sqrt(x),
        ("step", &[edge, x]) => g.at_least(x, edge),
        ("tan", &[x]) => {
            let [sine, cosine] = [Op::Sin, Op::Cos].map(|op| g.unary(op, x));
            g.div(sine, cosine)
        }
        ("trunc", &[x]) => g.trunc(x),
        _ => return None,
    })
}

impl<'a> Lowerer<'a, '_> {
    /// `None` if there is no such intrinsic with so many arguments.
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        arguments: &mut [Typed<'a>],
        places: &[Place<'a>],
        span: Span,
    ) -> Result<Option<Typed<'a>>> {
        match (name, &*arguments) {
            (
                "asfloat" | "asint" | "asuint" | "countbits" | "reversebits" | "firstbithigh"
                | "firstbitlow" | "f16tof32" | "f32tof16" | "ddx_fine" | "ddy_fine" | "ddx_coarse"
                | "ddy_coarse",
                _,
            ) => {
                return span.model_4(&format!("`{name}`"), "compute it with arithmetic");
            }
            ("noise", _) => {
                return Err(span
                    .fault(Code::Unsupported, "`noise` exists only in texture shaders")
                    .help("sample a texture of noise"));
            }
            ("ddx" | "ddy" | "fwidth", _) => self.require_gradients(name, span)?,
            ("mul", [a, b]) => return self.multiply(a, b, span).map(Some),
            ("transpose" | "determinant", [matrix]) => return self.of_matrix(name, matrix, span),
            ("sincos", [x, _, _]) | ("modf" | "frexp", [x, _]) => {
                return self.split(name, x, &places[1..], span).map(Some);
            }
            (_, [Typed { ty: Type::Object(_), .. }, ..]) => {
                return self.sample(name, arguments, span);
            }
            _ => {}
        }
        if arguments.is_empty() || arguments.iter().any(|it| numeric(it, span).is_err()) {
            return Ok(None);
        }
        let keeps_integers =
            matches!(name, "abs" | "clamp" | "max" | "min" | "mad" | "sign" | "dot");
        let (scalar, shape) =
            self.unify(arguments, if keeps_integers { Scalar::Int } else { Scalar::Float }, span)?;
        self.graph.origin += 1;
        let lanes = (0..shape.len()).map(|at| {
            lane(
                &mut self.graph,
                name,
                &Values::from_iter(arguments.iter().map(|it| it.parts[at])),
                shape.len() == 1,
            )
        });
        if let Some(parts) = lanes.collect() {
            return Ok(Some(Typed::new(
                if name.starts_with("is") { Scalar::Bool } else { scalar },
                shape,
                parts,
            )));
        }
        if let ("clip", [value]) = (name, &*arguments) {
            return self.clip(&value.parts, span).map(|()| Some(Typed::void()));
        }
        let vectors: Vec<_> = arguments.iter().map(|it| &it.parts[..]).collect();
        Ok(self.geometric(name, &vectors).map(|parts| {
            let scalar = match name {
                "all" | "any" => Scalar::Bool,
                "D3DCOLORtoUBYTE4" => Scalar::Int,
                _ => scalar,
            };
            Typed::new(
                scalar,
                if parts.len() == 1 { Shape::Scalar } else { Shape::Vector(parts.len()) },
                parts,
            )
        }))
    }

    /// The functions that have `out` parameters.
    fn split(
        &mut self,
        name: &str,
        x: &Typed<'a>,
        outputs: &[Place<'a>],
        span: Span,
    ) -> Result<Typed<'a>> {
        let Typed { ty, parts: x } = self.with_scalar(x.clone(), Scalar::Float, span)?;
        let out = self.each(x.len(), |g, at| match name {
            "sincos" => g.unary(Op::Sin, x[at]),
            "modf" => g.trunc(x[at]),
            _ => {
                let logarithm = g.unary(Op::Log2, x[at]);
                let below = g.floor(logarithm);
                let (exponent, is_nonzero) = (g.add(below, ONE), g.differ(x[at], ZERO));
                g.select(is_nonzero, exponent, ZERO)
            }
        });
        let parts = self.each(x.len(), |g, at| match name {
            "sincos" => g.unary(Op::Cos, x[at]),
            "modf" => g.sub(x[at], out[at]),
            _ => {
                let factor = g.unary(Op::Exp2, -out[at]);
                g.mul(x[at], factor)
            }
        });
        self.store(&outputs[0], Typed { ty, parts: out }, span)?;
        match outputs.get(1) {
            Some(cosine) => self.store(cosine, Typed { ty, parts }, span).map(|_| Typed::void()),
            None => Ok(Typed { ty, parts }),
        }
    }

    /// The functions that mix lanes.
    fn geometric(&mut self, name: &str, vectors: &[&[Value]]) -> Option<Values> {
        let (g, len) = (&mut self.graph, vectors[0].len());
        let lone = |value| Values::from_slice(&[value]);
        Some(match (name, vectors) {
            ("all", [x]) => lone(x.iter().fold(ONE, |all, &it| {
                let is_set = g.differ(it, ZERO);
                g.and(is_set, all)
            })),
            ("any", [x]) if len <= 4 && x.iter().all(|it| g.as_choice(*it).is_none()) => {
                let square = g.dot(x, x);
                lone(g.differ(square, ZERO))
            }
            ("any", [x]) => lone(x.iter().fold(ZERO, |any, &it| {
                let is_set = g.differ(it, ZERO);
                g.or(is_set, any)
            })),
            _ if len > 4 => return None,
            ("dot", [a, b]) => lone(g.dot(a, b)),
            ("length", [[x]]) => lone(g.abs(*x)),
            ("length", [x]) => {
                let square = g.dot(x, x);
                lone(g.sqrt(square))
            }
            ("distance", [a, b]) => {
                let difference = self.each(len, |g, at| g.sub(a[at], b[at]));
                self.geometric("length", &[&difference])?
            }
            ("normalize", [x])
                if len == 3 && !x.contains(&ZERO) && x.iter().any(|it| !g[*it].is_uniform) =>
            {
                let whole = g.node(Op::Normalize, x);
                self.each(3, |g, at| g.node(Op::Result(at as u16), &[whole]))
            }
            ("normalize", [x]) => {
                let square = g.dot(x, x);
                let factor = g.unary(Op::Rsq, square);
                self.each(len, |g, at| g.mul(x[at], factor))
            }
            ("cross", [a, b]) if len >= 3 => self.each(3, |g, at| {
                let (next, last) = ((at + 1) % 3, (at + 2) % 3);
                let back = g.mul(a[last], b[next]);
                g.mad(a[next], b[last], -back)
            }),
            ("reflect", [ray, normal]) => {
                let along = g.dot(ray, normal);
                let twice = g.add(along, along);
                self.each(len, |g, at| g.mad(normal[at], -twice, ray[at]))
            }
            ("refract", [ray, normal, [ratio, ..]]) => {
                let cosine = g.dot(ray, normal);
                let (sine_squared, ratio_squared) =
                    (g.mad(cosine, -cosine, ONE), g.mul(*ratio, *ratio));
                let k = g.mad(sine_squared, -ratio_squared, ONE);
                let root = g.sqrt(k);
                let bend = g.mad(cosine, *ratio, root);
                self.each(len, |g, at| {
                    let back = g.mul(normal[at], bend);
                    let bent = g.mad(ray[at], *ratio, -back);
                    g.cmp(k, bent, ZERO)
                })
            }
            ("faceforward", [normal, ray, reference]) => {
                let along = g.dot(ray, reference);
                self.each(len, |g, at| g.cmp(along, -normal[at], normal[at]))
            }
            ("lit", [[diffuse], [highlight], [power]]) => {
                let (specular, weakest) =
                    (g.pow(*highlight, *power, true), g.min(*diffuse, *highlight));
                Values::from_slice(&[
                    ONE,
                    g.max(*diffuse, ZERO),
                    g.cmp(-weakest, ZERO, specular),
                    ONE,
                ])
            }
            ("dst", [a, b]) if len == 4 => {
                Values::from_slice(&[ONE, g.mul(a[1], b[1]), a[2], b[3]])
            }
            ("D3DCOLORtoUBYTE4", [x]) if len == 4 => self.each(4, |g, at| {
                let scaled = g.scale(x[[2, 1, 0, 3][at]], 255.001953);
                g.floor(scaled)
            }),
            _ => return None,
        })
    }
}
