//! Writes a document: its sections, its tags, and the names of its types.

mod game;
mod values;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use cna_formats::{EnumType, ExternalReference, SharedReference, Type, TypeName, Value};

use crate::names::{BUILT_AS, KEYWORDS, PIPELINE};
use crate::shape::{self, Format};
use crate::{Schema, WriteError, enums};

type Written = Result<(), WriteError>;

const PREFIXES: [(&str, &str); 5] = [
    ("Framework", "Microsoft.Xna.Framework"),
    ("Generic", "System.Collections.Generic"),
    ("Graphics", "Microsoft.Xna.Framework.Graphics"),
    ("Input", "Microsoft.Xna.Framework.Input"),
    ("Pipeline", PIPELINE),
];

/// The document for an asset and its shared resources, which hold only built-in types.
pub fn write(root: &Value, shared: &[Value]) -> Result<String, WriteError> {
    write_with(root, shared, &Schema::default())
}

/// The document for an asset and its shared resources, which may hold a game's own types.
pub fn write_with(root: &Value, shared: &[Value], schema: &Schema) -> Result<String, WriteError> {
    Printer {
        text: String::new(),
        indent: 1,
        depth: 0,
        schema,
        prefixes: BTreeSet::new(),
        enums: HashMap::new(),
        external: HashMap::new(),
    }
    .document(root, shared)
}

/// The state of writing one document: XNA's `IntermediateWriter`.
struct Printer<'a> {
    text: String,
    indent: usize,
    depth: usize,
    schema: &'a Schema,
    prefixes: BTreeSet<(&'static str, &'static str)>,
    /// Enumerations that nothing but this document will describe, numbered from 1.
    enums: HashMap<Arc<EnumType>, usize>,
    /// The path and target type of each external reference, numbered from 1.
    external: HashMap<(String, String), usize>,
}

fn numbered<K: Eq + std::hash::Hash>(numbers: &mut HashMap<K, usize>, key: K) -> usize {
    let next = numbers.len() + 1;
    *numbers.entry(key).or_insert(next)
}

fn in_order<K>(numbers: HashMap<K, usize>) -> Vec<(K, usize)> {
    let mut entries: Vec<_> = numbers.into_iter().collect();
    entries.sort_unstable_by_key(|(_, number)| *number);
    entries
}

impl Printer<'_> {
    fn document(mut self, root: &Value, shared: &[Value]) -> Result<String, WriteError> {
        self.member("Asset", &Type::Object, root)?;
        self.section("Resources", shared.iter().zip(1..), |it, (value, number)| {
            it.value(
                "Resource",
                Some(&format!("#Resource{number}")),
                &Type::Object,
                value,
                Format::default(),
            )
        })?;
        let external = in_order(std::mem::take(&mut self.external));
        self.section("ExternalReferences", external, |it, ((path, target), number)| {
            let attributes = [("ID", &*format!("#External{number}")), ("TargetType", &target)];
            it.element("ExternalReference", &attributes, |it| it.path(&path))
        })?;

        // What comes first is known only now.
        let body = std::mem::take(&mut self.text);
        let declared = in_order(std::mem::take(&mut self.enums));
        self.section("Enums", declared, |it, (ty, number)| {
            let (id, name, underlying) =
                (format!("Enum{number}"), ty.name.to_string(), it.type_name(&ty.underlying));
            it.element("Enum", &[("ID", &id), ("Name", &name), ("Type", &underlying)], |_| Ok(()))
        })?;
        let prefixes: String = self
            .prefixes
            .iter()
            .map(|(prefix, space)| format!(" xmlns:{prefix}=\"{space}\""))
            .collect();
        Ok(format!(
            "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<XnaContent{prefixes}>{}{body}\n</XnaContent>\n",
            self.text
        ))
    }

    fn section<T>(
        &mut self,
        name: &str,
        entries: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Written,
    ) -> Written {
        let mut entries = entries.into_iter().peekable();
        if entries.peek().is_none() {
            return Ok(());
        }
        self.element(name, &[], |it| entries.try_for_each(|entry| write(it, entry)))
    }

    fn new_line(&mut self) {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("  ", self.indent));
    }

    /// Writes an element on a new line, around whatever `content` writes.
    fn element(
        &mut self,
        name: &str,
        attributes: &[(&str, &str)],
        content: impl FnOnce(&mut Self) -> Written,
    ) -> Written {
        self.new_line();
        self.text.extend(["<", name]);
        for (name, value) in attributes {
            self.text.extend([" ", name, "=\""]);
            self.escaped(value, true);
            self.text.push('"');
        }
        self.text.push('>');
        let start = self.text.len();
        self.indent += 1;
        content(self)?;
        self.indent -= 1;
        if self.text.len() == start {
            self.text.replace_range(start - 1.., " />");
            return Ok(());
        }
        // Text has its `>` escaped, so this ends a child.
        if self.text.ends_with('>') {
            self.new_line();
        }
        self.text.extend(["</", name, ">"]);
        Ok(())
    }

    fn escaped(&mut self, text: &str, is_attribute: bool) {
        for character in text.chars() {
            match character {
                '<' => self.text.push_str("&lt;"),
                '>' => self.text.push_str("&gt;"),
                '&' => self.text.push_str("&amp;"),
                '"' if is_attribute => self.text.push_str("&quot;"),
                '\n' | '\t' if !is_attribute => self.text.push(character),
                _ if character.is_control()
                    || matches!(character, '\u{2028}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}') =>
                {
                    self.text.push_str(&format!("&#x{:X};", u32::from(character)));
                }
                _ => self.text.push(character),
            }
        }
    }

    fn path(&mut self, asset: &str) -> Written {
        if asset.trim_ascii_start() != asset {
            return Err(WriteError::NotData("a path that begins with a space".into()));
        }
        self.escaped(asset, false);
        self.text.push_str(".xnb");
        Ok(())
    }

    /// Writes the ID of a shared resource, or nothing.
    fn shared(&mut self, reference: SharedReference) -> Written {
        self.text.extend(reference.map(|index| format!("#Resource{}", index + 1)));
        Ok(())
    }

    fn external(&mut self, reference: &ExternalReference, declared: &Type) -> Written {
        let Some(path) = reference.path() else {
            return Ok(());
        };
        let target = self.target_name(declared);
        let number = numbered(&mut self.external, (path.into(), target));
        self.element("Reference", &[], |it| {
            it.text.push_str(&format!("#External{number}"));
            Ok(())
        })
    }

    /// The class that a reference in a place of this type is declared with.
    fn target_name(&mut self, declared: &Type) -> String {
        match BUILT_AS.iter().find(|(_, ty)| ty == declared) {
            Some((class, _)) => self.prefixed(&format!("{PIPELINE}.{class}")),
            None if shape::is_asset(declared) => self.prefixed(&declared.name().name),
            None => "object".into(),
        }
    }

    fn type_name(&mut self, ty: &Type) -> String {
        if let Some((keyword, _)) = KEYWORDS.iter().find(|(_, own)| own == ty) {
            return (*keyword).into();
        }
        match ty {
            Type::Array(item) => self.type_name(item) + "[]",
            Type::List(_) | Type::Dictionary(_) | Type::Nullable(_) => {
                let arguments: Vec<_> =
                    ty.arguments().iter().map(|it| self.type_name(it)).collect();
                self.generic(&ty.name().name, &arguments)
            }
            Type::Enum(it) if self.members(it).is_none() => {
                format!("Enum{}", numbered(&mut self.enums, it.clone()))
            }
            _ if shape::is_asset(ty) => {
                let target = self.target_name(if *ty == Type::ExternalReference {
                    &Type::Object
                } else {
                    ty
                });
                self.generic(&format!("{PIPELINE}.ExternalReference"), &[target])
            }
            Type::Custom(it) => self.plain_name(&self.schema.declared_name(it)),
            _ => self.plain_name(&ty.name()),
        }
    }

    fn plain_name(&mut self, name: &TypeName) -> String {
        let arguments: Vec<_> = name.arguments.iter().map(|it| self.plain_name(it)).collect();
        self.generic(&name.name, &arguments) + &"[]".repeat(name.array_ranks.len())
    }

    fn generic(&mut self, name: &str, arguments: &[String]) -> String {
        if arguments.is_empty() {
            return self.prefixed(name);
        }
        let bare = name.strip_suffix(&format!("`{}", arguments.len())).unwrap_or(name);
        format!("{}[{}]", self.prefixed(bare), arguments.join(","))
    }

    /// Shortens a name by the longest namespace that has a prefix.
    fn prefixed(&mut self, name: &str) -> String {
        let shortened = PREFIXES
            .into_iter()
            .filter_map(|entry| Some((entry, name.strip_prefix(entry.1)?.strip_prefix('.')?)));
        let Some((entry, rest)) = shortened.min_by_key(|(_, rest)| rest.len()) else {
            return name.into();
        };
        self.prefixes.insert(entry);
        format!("{}:{rest}", entry.0)
    }

    fn members(&self, ty: &EnumType) -> Option<&[(String, i64)]> {
        enums::framework_members(&ty.name).or_else(|| self.schema.constants(ty))
    }
}
