//! Reads the types in signatures (II.23.2).

use cna_formats::TypeName;

use super::bytes::Bytes;
use super::catalogue::Catalogue;
use super::tables::{ANY_TYPE, Row, Table};
use super::{AssemblyError, Result};
use crate::names::MAX_NAME_PARTS;

/// The types of `System` whose element codes run from 1.
const PRIMITIVES: [&str; 14] = [
    "Void", "Boolean", "Char", "SByte", "Byte", "Int16", "UInt16", "Int32", "UInt32", "Int64",
    "UInt64", "Single", "Double", "String",
];
const STRUCT: u8 = 0x11;
const CLASS: u8 = 0x12;
const GENERIC_INSTANCE: u8 = 0x15;
/// The most dimensions that .NET allows an array.
const MAX_RANK: usize = 32;
/// Stands for pointers, and for whatever else no data can hold.
const NOT_DATA: &str = "System.IntPtr";

pub(super) fn is_struct(signature: Bytes<'_>) -> bool {
    matches!(signature.0, [STRUCT, ..] | [GENERIC_INSTANCE, STRUCT, ..])
}

/// Reads one type.
struct Signature<'a, 'b> {
    catalogue: &'b Catalogue<'a>,
    /// The type whose generic parameters it may name.
    owner: Row,
    parts: usize,
}

impl Catalogue<'_> {
    /// The type at the start of `bytes`, in a member of `owner`.
    pub fn type_in(&self, mut bytes: Bytes<'_>, owner: Row) -> Result<TypeName> {
        let mut signature = Signature { catalogue: self, owner, parts: 0 };
        Ok(signature.next(&mut bytes)?.unwrap_or_else(|| TypeName::new(NOT_DATA, None)))
    }

    /// The name of a row of any of the three tables of types.
    pub fn type_at(&self, row: Row, owner: Row) -> Result<TypeName> {
        match row.0 {
            Table::TypeSpec => self.type_in(self.metadata.blob(row, 0)?, owner),
            Table::TypeDef | Table::TypeRef => Ok(TypeName::new(self.full_name(row)?, None)),
            _ => Ok(TypeName::new(NOT_DATA, None)),
        }
    }

    /// The type itself, or the generic type that it is an instance of.
    pub fn without_arguments(&self, row: Row) -> Result<Row> {
        if row.0 != Table::TypeSpec {
            return Ok(row);
        }
        let mut bytes = self.metadata.blob(row, 0)?;
        match bytes.byte()? {
            GENERIC_INSTANCE => Row::coded(ANY_TYPE, bytes.from(1)?.compressed()?),
            _ => Ok(row),
        }
    }
}

impl Signature<'_, '_> {
    /// `None` for a type that data cannot hold, after which the rest is not read.
    fn next(&mut self, bytes: &mut Bytes<'_>) -> Result<Option<TypeName>> {
        self.parts += 1;
        if self.parts > MAX_NAME_PARTS {
            return Ok(None);
        }
        let named = |name: &str| Some(TypeName::new(name, None));
        Ok(match bytes.byte()? {
            code @ 0x01..=0x0E => named(&format!("System.{}", PRIMITIVES[usize::from(code) - 1])),
            0x1C => named("System.Object"),
            STRUCT | CLASS => match Row::coded(ANY_TYPE, bytes.compressed()?)? {
                Row(Table::TypeSpec, _) => None,
                row => named(&self.catalogue.full_name(row)?),
            },
            // One of the owner's generic parameters.
            0x13 => {
                let parameter = self.catalogue.parameters(self.owner).get(bytes.compressed()?);
                parameter.and_then(|name| named(name))
            }
            GENERIC_INSTANCE => self.generic(bytes)?,
            // An array of several dimensions, or of one.
            code @ (0x14 | 0x1D) => {
                let Some(mut element) = self.next(bytes)? else {
                    return Ok(None);
                };
                element.array_ranks.push(if code == 0x14 { rank(bytes)? } else { 1 });
                Some(element)
            }
            // A modifier, such as `volatile`.
            0x1F | 0x20 => {
                bytes.compressed()?;
                self.next(bytes)?
            }
            _ => None,
        })
    }

    fn generic(&mut self, bytes: &mut Bytes<'_>) -> Result<Option<TypeName>> {
        let Some(mut generic) = self.next(bytes)?.filter(|it| it.name.contains('`')) else {
            return Ok(None);
        };
        for _ in 0..bytes.compressed()? {
            let Some(argument) = self.next(bytes)? else {
                return Ok(None);
            };
            generic.arguments.push(argument);
        }
        Ok(Some(generic))
    }
}

/// Reads an array's shape: its rank, its sizes and its lower bounds.
fn rank(bytes: &mut Bytes<'_>) -> Result<usize> {
    let rank = bytes.compressed()?;
    for _ in 0..2 {
        for _ in 0..bytes.compressed()?.min(MAX_RANK) {
            bytes.compressed()?;
        }
    }
    let is_legal = (1..=MAX_RANK).contains(&rank);
    is_legal.then_some(rank).ok_or(AssemblyError::Damaged("an array has no legal rank"))
}
