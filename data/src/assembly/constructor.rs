//! Finds what a type's members hold when it is new, by folding the constants in its constructor.
//!
//! XNA compiles an optional element that is left out as whatever the constructor put in its member,
//! and metadata does not record that. Straight-line code (ECMA-335, partition III) is followed
//! through base constructors and the instance's own methods. What any other call returns is unknown,
//! and a branch makes everything unknown: a default is never guessed.

use cna_formats::TypeName;
use foldhash::HashMap;

use super::bytes::Bytes;
use super::catalogue::Catalogue;
use super::constant::{Constant, FieldKey};
use super::members::VIRTUAL;
use super::tables::{Row, Table};
use crate::schema::definition::Initial;

/// The most instructions followed for one constructor or getter.
const MAX_STEPS: usize = 20_000;
const MAX_CALL_DEPTH: usize = 32;
/// The signature of an instance method that takes and returns nothing.
const NO_ARGUMENTS: &[u8] = &[0x20, 0, 0x01];

/// An instance, as its constructor leaves it.
pub(super) struct Instance<'a, 'b> {
    catalogue: &'b Catalogue<'a>,
    fields: HashMap<FieldKey<'a>, Constant<'a>>,
}

impl<'a, 'b> Instance<'a, 'b> {
    /// `None` if there is no constructor to follow, or it does too much.
    pub fn new(catalogue: &'b Catalogue<'a>, ty: Row, is_struct: bool) -> Option<Self> {
        let mut instance = Self { catalogue, fields: HashMap::default() };
        match catalogue.methods.get(&(ty, ".ctor", NO_ARGUMENTS)) {
            Some(constructor) => instance.fields = instance.follow(*constructor)?.1,
            None if is_struct => {}
            None => return None,
        }
        Some(instance)
    }

    /// What a field holds or a getter returns, as the default of a member of type `ty`.
    pub fn initial(&self, source: Row, ty: &TypeName) -> Initial {
        let value = match source.0 {
            Table::Field => self.field_key(source).map(|key| self.field(&key)),
            _ => self.follow(source).filter(|it| it.1.is_empty()).map(|it| it.0),
        };
        value.unwrap_or_default().initial(ty)
    }

    /// A method's result, and the fields that it set.
    fn follow(&self, method: Row) -> Option<(Constant<'a>, HashMap<FieldKey<'a>, Constant<'a>>)> {
        let mut trace = Trace { instance: self, stored: HashMap::default(), steps: 0 };
        let result = trace.run(method, &[Constant::This], 0)?;
        Some((result, trace.stored))
    }

    fn field(&self, key: &FieldKey<'a>) -> Constant<'a> {
        self.fields.get(key).cloned().unwrap_or(Constant::Zero)
    }

    /// `None` for a field of another assembly.
    fn field_key(&self, field: Row) -> Option<FieldKey<'a>> {
        let member = Target::of(self.catalogue, field)?;
        let class = self.catalogue.without_arguments(member.owner).ok()?;
        (class.0 == Table::TypeDef).then_some((class, member.name))
    }
}

/// The field or method that an instruction names.
struct Target<'a> {
    owner: Row,
    name: &'a str,
    signature: Bytes<'a>,
}

impl<'a> Target<'a> {
    fn of(catalogue: &Catalogue<'a>, mut row: Row) -> Option<Self> {
        let metadata = &catalogue.metadata;
        if row.0 == Table::MethodSpec {
            row = metadata.link(row, 0).ok()?;
        }
        let name = match row.0 {
            Table::MethodDef => 3,
            Table::Field | Table::MemberRef => 1,
            _ => return None,
        };
        Some(Self {
            owner: catalogue.owner(row).ok()?,
            name: metadata.string(row, name).ok()?,
            signature: metadata.blob(row, name + 1).ok()?,
        })
    }

    /// Whether a method has a `this`, how many arguments it takes, and whether it has a result.
    fn shape(&self) -> Option<(bool, usize, bool)> {
        let mut bytes = self.signature;
        let convention = bytes.byte().ok()?;
        if convention & 0x10 != 0 {
            bytes.compressed().ok()?;
        }
        let (count, mut result) = (bytes.compressed().ok()?, bytes.byte().ok()?);
        // An `init` setter's `void` has a modifier.
        if matches!(result, 0x1F | 0x20) {
            result = bytes.compressed().and_then(|_| bytes.byte()).ok()?;
        }
        Some((convention & 0x20 != 0, count, result != 0x01))
    }
}

struct Trace<'a, 'b> {
    instance: &'b Instance<'a, 'b>,
    stored: HashMap<FieldKey<'a>, Constant<'a>>,
    steps: usize,
}

#[derive(Default)]
struct Frame<'a> {
    stack: Vec<Constant<'a>>,
    locals: HashMap<usize, Constant<'a>>,
}

fn token(code: &mut Bytes<'_>) -> Option<Row> {
    Row::token(code.size().ok()?)
}

impl<'a> Trace<'a, '_> {
    /// The instructions of a method (II.25.4).
    fn body(&self, method: Row) -> Option<Bytes<'a>> {
        let metadata = &self.instance.catalogue.metadata;
        let body = metadata.at(metadata.number(method, 0).ok()? as u32).ok()?;
        let (start, len) = match *body.0.first()? {
            tiny if tiny & 3 == 2 => (1, usize::from(tiny >> 2)),
            _ => (12, body.from(4).and_then(|mut it| it.size()).ok()?),
        };
        body.from(start).and_then(|mut it| it.take(len)).ok()
    }

    fn run(
        &mut self,
        method: Row,
        arguments: &[Constant<'a>],
        depth: usize,
    ) -> Option<Constant<'a>> {
        use Constant::*;
        let (mut code, mut frame) = (self.body(method)?, Frame::default());
        while self.steps < MAX_STEPS {
            self.steps += 1;
            let operation = code.byte().ok()?;
            // The short forms of four instructions have their operand in the operation.
            let mut index = |short: u8| match operation < 0x0E {
                true => Some(usize::from(operation - short)),
                false => code.byte().ok().map(usize::from),
            };
            let result = match operation {
                0x00 => continue,
                0x02..=0x05 | 0x0E => arguments.get(index(0x02)?)?.clone(),
                0x06..=0x09 | 0x11 => frame.locals.get(&index(0x06)?).cloned().unwrap_or_default(),
                0x0A..=0x0D | 0x13 => {
                    frame.locals.insert(index(0x0A)?, frame.stack.pop()?);
                    continue;
                }
                // ldloca
                0x12 => {
                    let local = index(0)?;
                    frame.locals.remove(&local).unwrap_or_default().escape()?;
                    LocalAddress(local)
                }
                // dup, pop, ret
                0x25 => frame.stack.last()?.clone(),
                0x26 => {
                    frame.stack.pop()?;
                    continue;
                }
                0x2A => return Some(frame.stack.pop().unwrap_or_default()),
                // Debug builds return by a jump forward.
                0x2B | 0x38 => {
                    let len = match operation {
                        0x2B => code.plain::<i8>().ok()?.into(),
                        _ => code.plain::<i32>().ok()?,
                    };
                    code.take(len.try_into().ok()?).ok()?;
                    continue;
                }
                // call, callvirt, newobj
                0x28 | 0x6F | 0x73 => {
                    self.call(operation, token(&mut code)?, &mut frame, depth)?;
                    continue;
                }
                // ldfld, ldflda, stfld
                0x7B..=0x7D => {
                    self.access(operation, token(&mut code)?, &mut frame)?;
                    continue;
                }
                // initobj
                0xFE if code.byte().ok()? == 0x15 => {
                    token(&mut code)?;
                    self.store(frame.stack.pop()?, Zero, &mut frame)?;
                    continue;
                }
                // stelem
                0x9B..=0xA2 | 0xA4 => {
                    code.take(if operation == 0xA4 { 4 } else { 0 }).ok()?;
                    (0..3).try_for_each(|_| frame.stack.pop()?.escape())?;
                    continue;
                }
                _ => self.compute(operation, &mut code, &mut frame.stack, method)?,
            };
            frame.stack.push(result);
        }
        None
    }

    /// An instruction that only makes a value.
    fn compute(
        &self,
        operation: u8,
        code: &mut Bytes<'a>,
        stack: &mut Vec<Constant<'a>>,
        method: Row,
    ) -> Option<Constant<'a>> {
        use Constant::*;
        let catalogue = self.instance.catalogue;
        Some(match operation {
            0x14 => Zero,
            0x15..=0x1E => Int32(i32::from(operation) - 0x16),
            0x1F => Int32(code.plain::<i8>().ok()?.into()),
            0x20 => Int32(code.plain().ok()?),
            0x21 => Int64(code.plain().ok()?),
            0x22 => Float(code.plain::<f32>().ok()?.into()),
            0x23 => Float(code.plain().ok()?),
            // Arithmetic. The compiler has folded what was constant.
            0x58..=0x64 => stack.pop().and(stack.pop()).map(|_| Unknown)?,
            // neg, not and the conversions
            0x65..=0x6E => match (operation, stack.pop()?) {
                (0x6A, Int32(number)) => Int64(number.into()),
                (0x6E, Int32(number)) => Int64(number.cast_unsigned().into()),
                _ => Unknown,
            },
            // ldstr
            0x72 => {
                let bytes = catalogue.metadata.literal(code.size().ok()?).ok()?.0;
                let units: Vec<_> =
                    bytes.as_chunks().0.iter().map(|it| u16::from_le_bytes(*it)).collect();
                String::from_utf16(&units).map_or(Unknown, |it| Text(it.into()))
            }
            // ldsfld
            0x7E => {
                let field = Target::of(catalogue, token(code)?)?;
                let owner = catalogue.type_at(field.owner, field.owner).ok()?;
                Constant::of_framework(&owner, field.name, &[]).unwrap_or_default()
            }
            // box
            0x8C => token(code).and(stack.pop()?.escape()).map(|()| Unknown)?,
            // newarr
            0x8D => {
                let mut ty = catalogue.type_at(token(code)?, catalogue.owner(method).ok()?).ok()?;
                ty.array_ranks.push(1);
                match stack.pop()? {
                    Int32(0) => Constant::fresh(ty),
                    _ => Unknown,
                }
            }
            // ldtoken
            0xD0 => token(code).map(|_| Unknown)?,
            _ => return None,
        })
    }

    fn store(
        &mut self,
        address: Constant<'a>,
        value: Constant<'a>,
        frame: &mut Frame<'a>,
    ) -> Option<()> {
        match address {
            Constant::FieldAddress(key) => drop(self.stored.insert(key, value)),
            Constant::LocalAddress(local) => drop(frame.locals.insert(local, value)),
            other => other.escape()?,
        }
        Some(())
    }

    fn access(&mut self, operation: u8, field: Row, frame: &mut Frame<'a>) -> Option<()> {
        let value = if operation == 0x7D { Some(frame.stack.pop()?) } else { None };
        let object = frame.stack.pop()?;
        if !matches!(object, Constant::This) {
            object.escape()?;
            match value {
                Some(value) => value.escape()?,
                None => frame.stack.push(Constant::Unknown),
            }
            return Some(());
        }
        let key = self.instance.field_key(field)?;
        let held = self.stored.get(&key).cloned().unwrap_or_else(|| self.instance.field(&key));
        match value {
            Some(value) => drop(self.stored.insert(key, value)),
            None if operation == 0x7B => frame.stack.push(held),
            // Whoever has the address may write there.
            None => {
                held.escape()?;
                self.stored.insert(key, Constant::Unknown);
                frame.stack.push(Constant::FieldAddress(key));
            }
        }
        Some(())
    }

    fn call(
        &mut self,
        operation: u8,
        method: Row,
        frame: &mut Frame<'a>,
        depth: usize,
    ) -> Option<()> {
        let catalogue = self.instance.catalogue;
        let (target, is_new) = (Target::of(catalogue, method)?, operation == 0x73);
        let (has_this, count, has_result) = target.shape()?;
        let has_receiver = has_this && !is_new;
        let first = frame.stack.len().checked_sub(count + usize::from(has_receiver))?;
        let all = frame.stack.split_off(first);
        let (receiver, arguments) = all.split_at(has_receiver.into());
        let class = catalogue.without_arguments(target.owner).ok()?;
        if let [Constant::This] = receiver {
            let Some(&own) = catalogue.methods.get(&(class, target.name, target.signature.0))
            else {
                // The schema of a base class in another assembly has that class's defaults.
                return (target.name == ".ctor" && count == 0).then_some(());
            };
            let may_be_overridden =
                operation == 0x6F && catalogue.metadata.number(own, 2).ok()? & VIRTUAL != 0;
            if may_be_overridden || depth == MAX_CALL_DEPTH {
                return None;
            }
            let result = self.run(own, &all, depth + 1)?;
            frame.stack.extend(has_result.then_some(result));
            return Some(());
        }
        all.iter().try_for_each(Constant::escape)?;
        let owner = catalogue.type_at(target.owner, class).ok()?;
        let known = Constant::of_framework(&owner, target.name, arguments);
        let result = known.or_else(|| (is_new && count == 0).then(|| Constant::fresh(owner)));
        match receiver {
            [address] if target.name == ".ctor" => {
                self.store(address.clone(), result.unwrap_or_default(), frame)?
            }
            _ => frame.stack.extend((is_new || has_result).then(|| result.unwrap_or_default())),
        }
        Some(())
    }
}
