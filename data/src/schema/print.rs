//! Writes a schema's text.

use std::fmt::{self, Formatter};

use cna_formats::{Type, TypeName};

use super::definition::{Attributes, Definition, Form, Initial};
use super::spelling::{self, quoted, word};
use super::{Schema, VERSION};

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "schema {VERSION};")?;
        let mut definitions: Vec<_> = self.definitions.values().collect();
        definitions.sort_by_key(|it| &it.assembly);
        for group in definitions.chunk_by(|a, b| a.assembly == b.assembly) {
            writeln!(f, "\nassembly {};", quoted(&group[0].assembly))?;
            group.iter().try_for_each(|it| definition(it, f))?;
        }
        if !self.own_writers.is_empty() {
            writeln!(f)?;
        }
        let mut writers = self.own_writers.iter();
        writers.try_for_each(|name| writeln!(f, "writer {};", word(name)))
    }
}

fn definition(it: &Definition, f: &mut Formatter<'_>) -> fmt::Result {
    let keyword = Form::KEYWORDS.iter().find(|(_, form)| *form == it.form);
    let keyword = keyword.map_or("", |(keyword, _)| keyword);
    let bare = spelling::without_arity(&it.name, it.parameters.len());
    let name = spelling::declared(&it.name, bare);
    write!(f, "\n{}{keyword} {name}", attributes(&it.attributes, '\n'))?;
    if !it.parameters.is_empty() {
        let parameters: Vec<_> = it.parameters.iter().map(|it| word(it)).collect();
        write!(f, "<{}>", parameters.join(", "))?;
    }
    if let Some(base) = &it.base {
        write!(f, " : {}", type_name(base))?;
    }
    if it.constants.len() + it.overrides.len() + it.members.len() == 0 {
        return writeln!(f, " {{}}");
    }
    writeln!(f, " {{")?;
    let is_unsigned = it.base.as_ref().is_some_and(|it| it.same_type(&Type::UInt64.name()));
    for (name, number) in &it.constants {
        match is_unsigned {
            true => writeln!(f, "    {} = {},", word(name), number.cast_unsigned())?,
            false => writeln!(f, "    {} = {number},", word(name))?,
        }
    }
    for (name, value) in &it.overrides {
        writeln!(f, "    override {}{};", word(name), initial(value))?;
    }
    for member in &it.members {
        let (attributes, ty) = (attributes(&member.attributes, ' '), type_name(&member.ty));
        let value = member.initial.as_ref().map(initial).unwrap_or_default();
        writeln!(f, "    {attributes}{ty} {}{value};", word(&member.name))?;
    }
    writeln!(f, "}}")
}

fn attributes(attributes: &Attributes, after: char) -> String {
    let each = attributes.iter().map(|(key, value)| match key.takes_value() {
        true => format!("{} = {}", key.name(), quoted(value)),
        false => key.name().into(),
    });
    match each.collect::<Vec<_>>().join(", ") {
        all if all.is_empty() => all,
        all => format!("[{all}]{after}"),
    }
}

fn initial(initial: &Initial) -> String {
    let value = match initial {
        Initial::Zero => "default".into(),
        Initial::New => "new".into(),
        Initial::Unknown => "?".into(),
        Initial::Xml(text) if text.parse::<f64>().is_ok() || text == "true" => word(text),
        Initial::Xml(text) => quoted(text).into(),
    };
    format!(" = {value}")
}

/// A type as a schema spells it, which is also how messages do.
pub(super) fn type_name(name: &TypeName) -> String {
    let mut text = match &name.arguments[..] {
        [inner]
            if name.name == spelling::NULLABLE
                && inner.name != spelling::NULLABLE
                && inner.array_ranks.is_empty() =>
        {
            type_name(inner) + "?"
        }
        [] => spelling::shorten(&name.name, 0),
        arguments => {
            let short = spelling::shorten(&name.name, arguments.len());
            let arguments: Vec<_> = arguments.iter().map(type_name).collect();
            format!("{short}<{}>", arguments.join(", "))
        }
    };
    for rank in &name.array_ranks {
        text.extend(["[", &",".repeat(rank - 1), "]"]);
    }
    text
}
