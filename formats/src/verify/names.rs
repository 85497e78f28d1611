//! Tells whether a runtime can find the readers that a file names.

use super::Checker;
use crate::xnb::ReaderEntry;
use crate::{READER_NAMESPACE, Target, Type, TypeName};

impl Checker {
    pub(super) fn reader_names(&mut self, readers: &[ReaderEntry]) {
        // One fault is usually shared by many readers, and has one remedy.
        let first = readers.iter().find_map(|entry| {
            let name: TypeName = entry.name.parse().ok()?;
            let mut fault = reader_fault(&name, self.target);
            name.walk(&mut |part| {
                fault = fault.take().or_else(|| assembly_fault(part, self.target))
            });
            Some(format!("the reader `{}`: {}", name.without_assemblies(), fault?))
        });
        if let Some(what) = first {
            self.refuse("reader-name", what);
        }
    }
}

fn reader_fault(reader: &TypeName, target: Target) -> Option<String> {
    let ty =
        Type::from_short_name(reader.name.strip_prefix(READER_NAMESPACE)?.strip_suffix("Reader")?)?;
    match target {
        Target::Xna if reader.assembly.is_none() && ty.reader_name().assembly.is_some() => {
            Some("it does not name its assembly".into())
        }
        Target::Fna | Target::MonoGame if ty == Type::Object => Some("only XNA has it".into()),
        _ => None,
    }
}

fn assembly_fault(name: &TypeName, target: Target) -> Option<String> {
    let full = name.assembly.as_deref()?;
    let assembly = full.split(',').next()?.trim();
    let is_monogame = assembly == "MonoGame.Framework";
    let is_modern_core = assembly == "System.Private.CoreLib";
    // FNA and MonoGame stand in for only three of XNA's assemblies.
    let is_unmapped = assembly
        .strip_prefix("Microsoft.Xna.Framework.")
        .is_some_and(|it| !matches!(it, "Graphics" | "Video"));
    let is_foreign = match target {
        Target::Xna => is_monogame || is_modern_core || assembly == "FNA",
        Target::Fna => is_unmapped || is_modern_core,
        Target::MonoGame => is_unmapped || assembly == "FNA",
    };
    // FNA puts its own name in place of a framework's only where that is given in full.
    let is_framework = is_monogame || assembly.starts_with("Microsoft.Xna.Framework");
    if is_foreign {
        Some(format!("it names the assembly {assembly}"))
    } else if target == Target::Fna && is_framework && !full.contains("PublicKeyToken=") {
        Some(format!("it names the assembly {assembly} without its version and key"))
    } else {
        None
    }
}
