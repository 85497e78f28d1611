//! The `tex` intrinsics, and what each stage and model can do.

use cna_formats::effect::TextureShape;

use super::{Lowerer, Typed};
use crate::diagnostic::{Code, Result, Span};
use crate::ir::{Lookup, Op, Values};
use crate::types::Type;

impl<'a> Lowerer<'a, '_> {
    pub(super) fn require_pixel(&self, what: &str, span: Span) -> Result<()> {
        if self.is_pixel() {
            Ok(())
        } else {
            span.fail(Code::Type, format_args!("{what} is possible only in a pixel shader"))
        }
    }

    fn require_model_3(&self, name: &str, span: Span) -> Result<()> {
        if self.is_model_3() {
            return Ok(());
        }
        Err(span
            .fault(Code::Profile, format_args!("`{name}` needs shader model 3"))
            .help("compile for `vs_3_0` and `ps_3_0`, with the hidef profile"))
    }

    pub(super) fn require_gradients(&mut self, name: &str, span: Span) -> Result<()> {
        self.gradients += 1;
        self.require_pixel(&format!("`{name}`"), span)?;
        self.require_model_3(name, span)
    }

    pub(super) fn sample(
        &mut self,
        name: &str,
        arguments: &[Typed<'a>],
        span: Span,
    ) -> Result<Option<Typed<'a>>> {
        let shapes = [
            ("tex1D", TextureShape::Flat, 1),
            ("tex2D", TextureShape::Flat, 2),
            ("tex3D", TextureShape::Volume, 3),
            ("texCUBE", TextureShape::Cube, 3),
        ];
        let Some((suffix, shape, len)) = shapes
            .iter()
            .find_map(|&(prefix, shape, len)| Some((name.strip_prefix(prefix)?, shape, len)))
        else {
            return Ok(None);
        };
        let lookup = match (suffix, arguments.len()) {
            ("", 2) => Lookup::Plain,
            ("proj", 2) => Lookup::Projected,
            ("bias", 2) => Lookup::Biased,
            ("lod", 2) => Lookup::Level,
            ("" | "grad", 4) => Lookup::Gradients,
            _ => return Ok(None),
        };
        match lookup {
            Lookup::Level => self.require_model_3(name, span)?,
            _ if !self.is_pixel() => {
                return Err(span
                    .fault(Code::Type, format_args!("`{name}` is possible only in a pixel shader"))
                    .help("in `vs_3_0`, use `tex2Dlod`"));
            }
            Lookup::Gradients => self.require_model_3(name, span)?,
            _ => self.gradients += 1,
        }
        let sampler = match (arguments[0].ty, self.graph[arguments[0].parts[0]].op) {
            (Type::Object(kind), Op::Object(object)) if kind.is_sampler() => object,
            (Type::Object(kind), _) if kind.is_sampler() => {
                return Err(span
                    .fault(Code::Type, "the sampler must be known when the effect is compiled")
                    .help("sample both, and choose between the colours"));
            }
            _ => return Ok(None),
        };
        if *self.shapes.entry(sampler).or_insert(shape) != shape {
            return Err(span
                .fault(Code::Type, "one shader reads this sampler as two shapes of texture")
                .help("declare a sampler for each"));
        }
        let has_w = matches!(lookup, Lookup::Projected | Lookup::Biased | Lookup::Level);
        let mut operands = Values::new();
        for argument in &arguments[1..] {
            let parts = self
                .convert(argument.clone(), Type::floats(if has_w { 4 } else { len }), span)?
                .parts;
            // Direct3D 9 has no 1D textures, only flat ones, which `tex1D` reads along the diagonal.
            operands
                .extend((0..len.max(2)).map(|at| parts[at % len]).chain(has_w.then(|| parts[3])));
        }
        let texel = self.graph.node(Op::Sample(sampler, shape, lookup), &operands);
        Ok(Some(Typed {
            ty: Type::floats(4),
            parts: self.each(4, |graph, at| graph.node(Op::Result(at as u16), &[texel])),
        }))
    }
}
