//! Finds the part of a parameter that a path names.

use super::program::Program;
use crate::{Declaration, GraphicsError, Parameter, ParameterClass, Result};

/// A parameter, or an element or member of one.
pub struct Place<'a> {
    pub(super) path: &'a str,
    pub(super) parameter: usize,
    pub(super) declaration: &'a Declaration,
    /// The length of the array that it is, or 0. One element of an array is none.
    pub(super) elements: usize,
    /// Where its components start among the parameter's.
    pub(super) offset: usize,
}

impl<'a> Place<'a> {
    pub(super) fn whole(parameters: &'a [Parameter], parameter: usize) -> Self {
        let declaration = &parameters[parameter].declaration;
        let elements = declaration.elements as usize;
        Self { path: &declaration.name, parameter, declaration, elements, offset: 0 }
    }

    /// The components of one element.
    pub(super) fn element_len(&self) -> usize {
        self.declaration.component_count() / self.declaration.elements.max(1) as usize
    }

    /// Follows what comes after the parameter's name.
    fn descend(mut self, mut rest: &str) -> Option<Self> {
        while !rest.is_empty() {
            if let Some(inside) = rest.strip_prefix('[') {
                let (index, after) = inside.split_once(']')?;
                let index = index.parse().ok().filter(|it: &usize| *it < self.elements)?;
                self.offset += index * self.element_len();
                (self.elements, rest) = (0, after);
            } else {
                let (name, after) =
                    split_name(rest.strip_prefix('.').filter(|_| self.elements == 0)?);
                let members = &self.declaration.members;
                let (before, from) =
                    members.split_at(members.iter().position(|it| it.name == name)?);
                self.offset += before.iter().map(Declaration::component_count).sum::<usize>();
                (self.declaration, self.elements, rest) =
                    (&from[0], from[0].elements as usize, after);
            }
        }
        Some(self)
    }

    pub(super) fn mismatch(&self, given: impl Into<String>) -> GraphicsError {
        let Declaration { class, kind, rows, columns, .. } = *self.declaration;
        let kind = kind.to_string().to_lowercase();
        let mut declared = match class {
            ParameterClass::Scalar | ParameterClass::Object => format!("a {kind}"),
            ParameterClass::Vector => format!("a {kind}{columns}"),
            ParameterClass::Struct => "a struct".into(),
            _ => format!("a {kind}{rows}x{columns}"),
        };
        if self.elements > 0 {
            declared += &format!("[{}]", self.elements);
        }
        GraphicsError::ParameterType { name: self.path.into(), declared, given: given.into() }
    }
}

fn split_name(path: &str) -> (&str, &str) {
    path.split_at(path.bytes().position(|it| matches!(it, b'[' | b'.')).unwrap_or(path.len()))
}

impl Program {
    pub(super) fn locate<'a>(&'a self, path: &'a str) -> Result<Place<'a>> {
        let (name, rest) = split_name(path);
        let whole = self.names.get(name).map(|&it| Place::whole(&self.compiled.parameters, it));
        let place = whole.and_then(|it| Place { path, ..it }.descend(rest));
        place.ok_or_else(|| GraphicsError::not_in_effect("parameter", path))
    }
}
