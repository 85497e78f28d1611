//! Parses types, variables, functions and techniques.

use cna_formats::effect::ParameterKind;

use super::ast::*;
use super::lexer::Kind;
use super::parser::Parser;
use crate::diagnostic::{Code, Result};
use crate::types::{Shape, Type};

const MODIFIERS: [&str; 17] = [
    "static",
    "const",
    "uniform",
    "shared",
    "typedef",
    "in",
    "out",
    "inout",
    "row_major",
    "column_major",
    "extern",
    "volatile",
    "inline",
    "precise",
    "linear",
    "unsigned",
    "nointerpolation",
];

/// What to write instead of a word from shader model 4.
fn model_4_remedy(word: &str) -> Option<&'static str> {
    Some(match word {
        "tbuffer" => "declare the members as global variables",
        "technique10" | "technique11" => "write `technique`",
        "BlendState" | "DepthStencilState" | "RasterizerState" => "set the states in the pass",
        "Texture1DArray"
        | "Texture2DArray"
        | "TextureCubeArray"
        | "Texture2DMS"
        | "Buffer"
        | "StructuredBuffer"
        | "RWStructuredBuffer"
        | "RWTexture2D"
        | "SamplerComparisonState" => "use a plain texture and sampler",
        "packoffset" | "GeometryShader" | "ComputeShader" | "groupshared" | "interface"
        | "class" | "nointerpolation" | "noperspective" => "remove it",
        _ => return None,
    })
}

impl<'a> Parser<'a, '_> {
    fn refuse_model_4(&self) -> Result<()> {
        let token = self.peek();
        model_4_remedy(token.text)
            .map_or(Ok(()), |remedy| token.span.model_4(&format!("`{}`", token.text), remedy))
    }

    /// The members of a `cbuffer`, which are plain globals here.
    pub fn constant_buffer(&mut self) -> Result<&'a [Declarations<'a>]> {
        self.name()?;
        if self.eat(":") {
            self.expect("register")?;
            self.binding()?;
        }
        self.expect("{")?;
        self.until("}", Self::declarations)
    }

    pub fn item(&mut self) -> Result<Option<Item<'a>>> {
        if self.eat(";") {
            return Ok(None);
        }
        if self.eat_any_case("technique") {
            return Ok(Some(Item::Technique(self.block(|it| match it.eat_any_case("pass") {
                true => it.block(Self::state),
                false => it.expected("`pass`"),
            })?)));
        }
        // A hint such as `[call]` changes nothing, since every function is inlined.
        while self.eat("[") {
            self.name()?;
            self.expect("]")?;
        }
        let (modifiers, ty) = (self.modifiers()?, self.type_name()?);
        if self.ahead(1).text != "(" {
            return Ok(Some(Item::Declarations(self.variables(modifiers, ty)?)));
        }
        let name = self.name()?;
        self.next();
        if self.ahead(1).text == ")" {
            self.eat("void");
        }
        let parameters = self.separated(")", |it| {
            let (modifiers, ty) = (it.modifiers()?, it.type_name()?);
            Ok(Declarations { modifiers, ty, variables: it.arena.alloc([it.variable()?]) })
        })?;
        let semantic = self.eat(":").then(|| self.name()).transpose()?;
        let body = match self.peek().text {
            ";" => None,
            "{" => Some(self.statement()?),
            _ => return self.expected("`{`"),
        };
        Ok(Some(Item::Function(self.arena.alloc(Function {
            name,
            result: ty,
            semantic,
            parameters,
            body,
        }))))
    }

    fn block<T: Copy>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Block<'a, T>> {
        let name = if self.peek().kind == Kind::Word { self.next().text } else { "" };
        let annotations = self.annotations()?;
        self.expect("{")?;
        Ok(Block { name, annotations, contents: self.until("}", item)? })
    }

    pub fn state(&mut self) -> Result<StateAssignment<'a>> {
        let name = self.name()?;
        if name.text.starts_with("Set") && self.peek().text == "(" {
            return name.span.model_4(
                &format!("`{}`", name.text),
                "assign states, as in `PixelShader = compile ps_2_0 Main();`",
            );
        }
        let index = self.eat("[").then(|| self.closed_by("]")).transpose()?;
        self.expect("=")?;
        let value = if self.eat("<") {
            let value = self.unary()?;
            self.expect(">")?;
            value
        } else {
            self.initialiser()?
        };
        self.expect(";")?;
        Ok(StateAssignment { name, index, value })
    }

    fn annotations(&mut self) -> Result<&'a [Declarations<'a>]> {
        if !self.eat("<") {
            return Ok(&[]);
        }
        let mut all = Vec::new();
        // A `>=` both closes these and starts an initialiser, so it is left for that.
        while !self.eat(">") && self.peek().text != ">=" {
            if !self.eat(";") {
                all.push(self.nested(Self::declarations)?);
            }
        }
        Ok(self.arena.alloc_slice_copy(&all))
    }

    pub fn is_type(&self, word: &str) -> bool {
        Type::built_in(word).is_some() || self.type_names.contains(word)
    }

    pub fn starts_declaration(&self) -> bool {
        let (first, second) = (self.peek(), self.ahead(1));
        let is_generic = matches!(first.text, "vector" | "matrix") && second.text == "<";
        first.text == "struct"
            || is_generic
            || first.kind == Kind::Word && second.kind == Kind::Word
    }

    pub fn declarations(&mut self) -> Result<Declarations<'a>> {
        let (modifiers, ty) = (self.modifiers()?, self.type_name()?);
        self.variables(modifiers, ty)
    }

    fn modifiers(&mut self) -> Result<Modifiers> {
        let mut it = Modifiers { row_major: self.row_major, ..Modifiers::default() };
        while MODIFIERS.contains(&self.peek().text) {
            self.refuse_model_4()?;
            match self.next().text {
                "static" => it.is_static = true,
                "const" => it.is_const = true,
                "uniform" => it.is_uniform = true,
                "shared" => it.is_shared = true,
                "typedef" => it.is_typedef = true,
                "in" => it.is_in = true,
                "out" => it.is_out = true,
                "inout" => (it.is_in, it.is_out) = (true, true),
                "row_major" => it.row_major = true,
                "column_major" => it.row_major = false,
                _ => {}
            }
        }
        it.is_in |= !it.is_out;
        Ok(it)
    }

    pub fn type_name(&mut self) -> Result<TypeName<'a>> {
        if self.eat("struct") {
            let anonymous = Name { text: "struct", span: self.peek().span };
            let name = if self.peek().text == "{" { anonymous } else { self.name()? };
            if !self.eat("{") {
                return Ok(TypeName::Named(name));
            }
            self.type_names.insert(name.text);
            return Ok(TypeName::Struct(name, self.until("}", Self::declarations)?));
        }
        if self.type_names.contains(self.peek().text) {
            return Ok(TypeName::Named(self.name()?));
        }
        self.refuse_model_4()?;
        if self.peek().kind != Kind::Word {
            return self.expected("a type");
        }
        let name = self.name()?;
        // The types that began in the effect framework may have any letter case.
        let Some(ty) =
            Type::built_in(name.text).or_else(|| Type::built_in(&name.text.to_lowercase()))
        else {
            let known = [
                "float",
                "float2",
                "float3",
                "float4",
                "float4x4",
                "sampler",
                "sampler2D",
                "texture",
                "technique",
            ];
            let fault = name.span.fault(Code::Name, format_args!("unknown type `{}`", name.text));
            return Err(fault.suggest(name.text, self.type_names.iter().copied().chain(known)));
        };
        let is_generic = matches!(name.text, "vector" | "matrix")
            || matches!(ty, Type::Object(kind) if ParameterKind::is_texture(kind));
        if !(is_generic && self.eat("<")) {
            return Ok(TypeName::BuiltIn(ty));
        }
        let arguments = self.separated(">", |it| Ok(it.next().text))?;
        let size = |text: &&str| text.parse().ok().filter(|it| (1..=4).contains(it));
        let sizes: Option<Vec<usize>> = arguments.iter().skip(1).map(size).collect();
        Ok(TypeName::BuiltIn(
            match (name.text, arguments.first().and_then(|it| Type::built_in(it)), sizes.as_deref())
            {
                ("vector", Some(Type::Numeric(scalar, _)), Some(&[len])) => {
                    Type::Numeric(scalar, Shape::Vector(len))
                }
                ("matrix", Some(Type::Numeric(scalar, _)), Some(&[rows, columns])) => {
                    Type::Numeric(scalar, Shape::Matrix(rows, columns))
                }
                _ if matches!(ty, Type::Object(_)) => ty,
                _ => {
                    return name
                        .span
                        .fail(Code::Type, "expected a scalar type and sizes from 1 to 4");
                }
            },
        ))
    }

    fn variables(&mut self, modifiers: Modifiers, ty: TypeName<'a>) -> Result<Declarations<'a>> {
        let mut variables = Vec::new();
        while self.peek().text != ";" && (variables.is_empty() || self.eat(",")) {
            variables.push(self.variable()?);
        }
        self.expect(";")?;
        if modifiers.is_typedef {
            self.type_names.extend(variables.iter().map(|it| it.name.text));
        }
        Ok(Declarations { modifiers, ty, variables: self.arena.alloc_slice_copy(&variables) })
    }

    pub fn dimensions(&mut self) -> Result<&'a [Option<&'a Expr<'a>>]> {
        let mut dimensions = Vec::new();
        while self.eat("[") {
            dimensions.push((!self.eat("]")).then(|| self.closed_by("]")).transpose()?);
        }
        Ok(self.arena.alloc_slice_copy(&dimensions))
    }

    fn variable(&mut self) -> Result<Variable<'a>> {
        let (name, dimensions) = (self.name()?, self.dimensions()?);
        let (mut semantic, mut registers) = (None, Vec::new());
        while self.eat(":") {
            self.refuse_model_4()?;
            if self.eat("register") {
                registers.push(self.binding()?);
            } else {
                semantic = Some(self.name()?);
            }
        }
        let annotations = self.annotations()?;
        let initialiser = match self.peek().text {
            "{" => Some(self.sampler_state()?),
            _ => (self.eat("=") || self.eat(">=")).then(|| self.initialiser()).transpose()?,
        };
        Ok(Variable {
            name,
            dimensions,
            semantic,
            registers: self.arena.alloc_slice_copy(&registers),
            annotations,
            initialiser,
        })
    }

    fn binding(&mut self) -> Result<Binding<'a>> {
        self.expect("(")?;
        let first = self.name()?;
        let (profile, register) =
            if self.eat(",") { (Some(first.text), self.name()?) } else { (None, first) };
        self.expect(")")?;
        match register.text[1..].parse() {
            Ok(index @ ..2048) => Ok(Binding {
                profile,
                letter: register.text.as_bytes()[0].to_ascii_lowercase(),
                index,
            }),
            _ => register.span.fail(Code::Syntax, "expected a register, such as `c4` or `s0`"),
        }
    }
}
