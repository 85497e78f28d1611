//! What an effect declares at its top level: types, variables and functions.

use std::cell::{Cell, RefCell};

use bumpalo::Bump;
use cna_formats::effect::{Declaration, RegisterSet};
use foldhash::HashMap;

use super::{Lowerer, Purpose, Typed};
use crate::diagnostic::{Code, Result, Span};
use crate::ir::{Value, Values};
use crate::syntax::ast::*;
use crate::types::{Member, Struct, Type};
use crate::{Options, limits};

pub struct Module<'a> {
    pub arena: &'a Bump,
    pub unit: &'a Unit<'a>,
    pub optimize: bool,
    /// Whether parameters reach shaders column by column, whatever they declare.
    packs_by_column: bool,
    pub globals: Vec<Global<'a>>,
    pub names: HashMap<&'a str, usize>,
    pub(super) functions: HashMap<&'a str, Vec<Signature<'a>>>,
    /// Structs and typedefs share one scope, wherever they are declared.
    types: RefCell<HashMap<&'a str, Type<'a>>>,
    work: Cell<usize>,
    components: usize,
}

#[derive(Clone)]
pub struct Global<'a> {
    pub variable: &'a Variable<'a>,
    pub modifiers: Modifiers,
    pub ty: Type<'a>,
    /// The value of each component, unless it holds objects.
    pub defaults: Vec<f64>,
    /// Whether `defaults` is its value in every shader.
    pub is_constant: bool,
    /// Its type as a constant table describes it.
    pub packed: Declaration,
    /// The register and lane of each component.
    pub cells: Vec<(u16, u8)>,
}

pub(super) struct Signature<'a> {
    pub function: &'a Function<'a>,
    pub result: Type<'a>,
    pub parameters: Vec<Type<'a>>,
}

impl<'a> Module<'a> {
    pub fn new(arena: &'a Bump, unit: &'a Unit<'a>, options: &Options) -> Result<Self> {
        let mut module = Self {
            arena,
            unit,
            optimize: options.optimize,
            packs_by_column: options.target == cna_formats::Target::MonoGame,
            globals: Vec::new(),
            names: HashMap::default(),
            functions: HashMap::default(),
            types: RefCell::default(),
            work: Cell::new(0),
            components: 0,
        };
        for item in &unit.items {
            match item {
                Item::Declarations(declarations) => module.add_variables(declarations)?,
                Item::Function(function) => module.add_function(function)?,
                Item::Technique(_) => {}
            }
        }
        Ok(module)
    }

    pub fn spend(&self, work: usize, span: Span) -> Result<()> {
        self.work.set(self.work.get() + work);
        if self.work.get() > limits::WORK {
            let fault =
                span.fault(Code::TooComplex, "the effect takes too long to inline and unroll");
            return Err(fault.help("look for loops or calls that multiply each other"));
        }
        Ok(())
    }

    fn add_variables(&mut self, declarations: &Declarations<'a>) -> Result<()> {
        for global in self.define(declarations)? {
            let name = global.variable.name;
            self.components += global.ty.len();
            if self.names.insert(name.text, self.globals.len()).is_some() {
                return Err(name
                    .span
                    .fault(Code::Name, format_args!("`{}` is declared twice", name.text))
                    .help("rename or remove one"));
            }
            self.globals.push(global);
        }
        Ok(())
    }

    /// Works out the types and defaults of global variables or annotations.
    pub fn define(&self, declarations: &Declarations<'a>) -> Result<Vec<Global<'a>>> {
        let mut lowerer = Lowerer::new(self, Purpose::Constant);
        let Some(base) = lowerer.base_type(declarations)? else {
            return Ok(Vec::new());
        };
        let modifiers = declarations.modifiers;
        let mut components = self.components;
        let define = |variable: &'a Variable<'a>| {
            require_components(base, variable.name.span)?;
            let (ty, defaults) = match (base.element(), variable.initialiser) {
                (Type::Object(_), initialiser) => {
                    let count = initialiser.map(|it| {
                        if let ExprKind::List(items) = it.kind { items.len() } else { 1 }
                    });
                    let ty =
                        lowerer.array_of(base, variable.dimensions, count, variable.name.span)?;
                    self.spend(ty.len(), variable.name.span)?;
                    (ty, Vec::new())
                }
                _ => {
                    let value = lowerer.initial_value(base, variable)?;
                    (value.ty, lowerer.numbers(&value, variable.name.span)?)
                }
            };
            // One statement may declare any number, so each is counted before it takes room.
            components += ty.len();
            if components > limits::GLOBAL_COMPONENTS {
                return variable.name.span.fail(
                    Code::TooComplex,
                    format_args!(
                        "the global variables hold more than {} numbers",
                        limits::GLOBAL_COMPONENTS
                    ),
                );
            }
            let row_major = modifiers.row_major && !self.packs_by_column;
            let packed = ty.declaration(variable.name.text, None, Some(row_major));
            let mut cells = Vec::with_capacity(ty.len());
            packed.lay_out(RegisterSet::Float, &mut 0, &mut |_, register, lane| {
                cells.push((register as u16, lane as u8))
            });
            let is_constant = modifiers.is_static
                && modifiers.is_const
                && !lowerer.read_a_default
                && !defaults.is_empty();
            Ok(Global { variable, modifiers, ty, defaults, is_constant, packed, cells })
        };
        declarations.variables.iter().map(define).collect()
    }

    fn add_function(&mut self, function: &'a Function<'a>) -> Result<()> {
        let mut lowerer = Lowerer::new(self, Purpose::Constant);
        let result = lowerer.resolve(function.result)?;
        let parameters = function.parameters.iter().map(|it| {
            let (base, variable) = (lowerer.resolve(it.ty)?, &it.variables[0]);
            lowerer.array_of(base, variable.dimensions, None, variable.name.span)
        });
        let signature =
            Signature { function, result, parameters: parameters.collect::<Result<_>>()? };
        self.spend(self.functions.get(function.name.text).map_or(0, Vec::len), function.name.span)?;
        let overloads = self.functions.entry(function.name.text).or_default();
        // `half` and `float` are one type here, so the first of two such overloads serves for both.
        match overloads.iter_mut().find(|it| it.parameters == signature.parameters) {
            Some(earlier) if earlier.function.body.is_none() => *earlier = signature,
            Some(_) => {}
            None => overloads.push(signature),
        }
        Ok(())
    }
}

impl<'a> Lowerer<'a, '_> {
    /// The type that the variables share; `None` if they are typedefs, which this defines.
    pub(super) fn base_type(
        &mut self,
        declarations: &Declarations<'a>,
    ) -> Result<Option<Type<'a>>> {
        let base = self.resolve(declarations.ty)?;
        if !declarations.modifiers.is_typedef {
            return Ok(Some(base));
        }
        for variable in declarations.variables {
            let ty = self.array_of(base, variable.dimensions, None, variable.name.span)?;
            self.module.types.borrow_mut().insert(variable.name.text, ty);
        }
        Ok(None)
    }

    pub(super) fn resolve(&mut self, name: TypeName<'a>) -> Result<Type<'a>> {
        let (name, declarations) = match name {
            TypeName::BuiltIn(ty) => return Ok(ty),
            TypeName::Named(name) => {
                let found = self.module.types.borrow().get(name.text).copied();
                return found.ok_or_else(|| {
                    name.span.fault(Code::Name, format_args!("`{}` is not defined here", name.text))
                });
            }
            TypeName::Struct(name, declarations) => (name, declarations),
        };
        let mut members = Vec::new();
        for it in declarations {
            let base = self.resolve(it.ty)?;
            for variable in it.variables {
                require_components(base, variable.name.span)?;
                let ty = self.array_of(base, variable.dimensions, None, variable.name.span)?;
                members.push(Member {
                    name: variable.name.text,
                    ty,
                    semantic: variable.semantic,
                    row_major: it.modifiers.row_major,
                });
            }
        }
        let arena = self.module.arena;
        let (len, depth) = members
            .iter()
            .fold((0, 1), |(len, depth), it| (len + it.ty.len(), depth.max(it.ty.depth() + 1)));
        let ty = checked(
            Type::Struct(arena.alloc(Struct {
                name: name.text,
                members: arena.alloc_slice_copy(&members),
                len,
                depth,
            })),
            name.span,
        )?;
        self.module.types.borrow_mut().insert(name.text, ty);
        Ok(ty)
    }

    /// `components` is the size of the initialiser, from which an empty `[]` is worked out.
    pub(super) fn array_of(
        &mut self,
        mut ty: Type<'a>,
        dimensions: &[Option<&Expr<'a>>],
        components: Option<usize>,
        span: Span,
    ) -> Result<Type<'a>> {
        for dimension in dimensions.iter().rev() {
            require_components(ty, span)?;
            let count = match dimension {
                Some(size) => self.whole_number(size)?,
                None => components.unwrap_or(0) / ty.len(),
            };
            if count == 0 {
                return span.fail(Code::Type, "an array needs a size of at least 1");
            }
            ty = checked(
                Type::Array(self.module.arena.alloc(ty), count.min(limits::COMPONENTS + 1)),
                span,
            )?;
        }
        Ok(ty)
    }

    pub fn whole_number(&mut self, expression: &Expr<'a>) -> Result<usize> {
        let purpose = std::mem::replace(&mut self.purpose, Purpose::Constant);
        let value = self.value_as(expression, Type::FLOAT);
        self.purpose = purpose;
        Ok(self.numbers(&value?, expression.span)?[0] as usize)
    }

    fn numbers(&self, value: &Typed, span: Span) -> Result<Vec<f64>> {
        let numbers: Option<_> = value.parts.iter().map(|it| self.graph.as_constant(*it)).collect();
        numbers
            .ok_or_else(|| span.fault(Code::Type, "this must be known when the effect is compiled"))
    }

    /// What a variable starts as: zero, unless it has an initialiser.
    pub(super) fn initial_value(
        &mut self,
        base: Type<'a>,
        variable: &Variable<'a>,
    ) -> Result<Typed<'a>> {
        let span = variable.name.span;
        let given = variable.initialiser.map(|it| self.value(it)).transpose()?;
        let ty = self.array_of(
            base,
            variable.dimensions,
            given.as_ref().map(|it| it.parts.len()),
            span,
        )?;
        self.spend(ty.len(), span)?;
        match (given, variable.initialiser.map(|it| it.kind)) {
            (Some(list), Some(ExprKind::List(_))) => self.construct(list, ty, span),
            (Some(value), _) => self.convert(value, ty, span),
            (None, _) => Ok(Typed { ty, parts: Values::from_elem(Value::ZERO, ty.len()) }),
        }
    }

    /// Gives slots to the globals that code may write, and runs their initialisers.
    pub fn start_statics(&mut self) -> Result<()> {
        let module = self.module;
        for (index, global) in module.globals.iter().enumerate() {
            let name = global.variable.name;
            self.spend(1, name.span)?;
            let parts = match global.variable.initialiser {
                _ if global.is_constant => continue,
                Some(_) if global.modifiers.is_static => {
                    self.initial_value(
                        global.ty,
                        &Variable { dimensions: &[], ..*global.variable },
                    )?
                    .parts
                }
                None if global.modifiers.is_static => {
                    Values::from_elem(Value::ZERO, global.ty.len())
                }
                // XNA's compiler lets a shader change its own copy of a parameter.
                _ if module.unit.assigned.contains(name.text) => {
                    self.value(&Expr { kind: ExprKind::Name(name.text), span: name.span })?.parts
                }
                _ => continue,
            };
            self.statics.insert(index, self.state.len());
            self.state.extend(parts);
        }
        Ok(())
    }
}

fn require_components(ty: Type, span: Span) -> Result<()> {
    if ty.len() == 0 {
        let message = format_args!("only a local or a function's parameter can be an empty `{ty}`");
        return span.fail(Code::Type, message);
    }
    Ok(())
}

fn checked(ty: Type, span: Span) -> Result<Type> {
    if ty.len() > limits::COMPONENTS || ty.depth() > limits::TYPE_DEPTH {
        return span.fail(
            Code::TooComplex,
            format_args!(
                "a type may hold {} numbers, {} levels deep",
                limits::COMPONENTS,
                limits::TYPE_DEPTH
            ),
        );
    }
    Ok(ty)
}
