//! Type names as `Type` attributes spell them, such as `Generic:Dictionary[string,int[]]`.

use std::collections::HashMap;

use cna_formats::{Type, TypeName};

use crate::{Schema, XmlErrorKind, enums, shape};

/// C#'s keywords for types.
pub(crate) const KEYWORDS: [(&str, Type); 15] = [
    ("bool", Type::Boolean),
    ("byte", Type::Byte),
    ("sbyte", Type::SByte),
    ("char", Type::Char),
    ("decimal", Type::Decimal),
    ("double", Type::Double),
    ("float", Type::Single),
    ("int", Type::Int32),
    ("uint", Type::UInt32),
    ("long", Type::Int64),
    ("ulong", Type::UInt64),
    ("object", Type::Object),
    ("short", Type::Int16),
    ("ushort", Type::UInt16),
    ("string", Type::String),
];

pub(crate) const PIPELINE: &str = "Microsoft.Xna.Framework.Content.Pipeline";

pub(crate) const REFERENCE: &str = "Microsoft.Xna.Framework.Content.Pipeline.ExternalReference`1";

/// The most types and array suffixes in one name. With its reader around it, it must fit a compiled
/// file's limit.
pub(crate) const MAX_NAME_PARTS: usize = 60;

/// The pipeline's classes that references are declared with, and what each is loaded as.
pub(crate) const BUILT_AS: [(&str, Type); 12] = [
    ("Graphics.TextureContent", Type::Texture),
    ("Graphics.Texture2DContent", Type::Texture2D),
    ("Graphics.Texture3DContent", Type::Texture3D),
    ("Graphics.TextureCubeContent", Type::TextureCube),
    ("Processors.CompiledEffectContent", Type::Effect),
    ("Graphics.EffectContent", Type::Effect),
    ("Graphics.MaterialContent", Type::Effect),
    ("Processors.ModelContent", Type::Model),
    ("Processors.SpriteFontContent", Type::SpriteFont),
    ("Processors.SoundEffectContent", Type::SoundEffect),
    ("Processors.SongContent", Type::Song),
    ("VideoContent", Type::Video),
];

/// One of the framework's enumerations, or what one of the pipeline's classes is loaded as.
pub(crate) fn framework_type(name: &TypeName) -> Option<Type> {
    let in_pipeline = name.name.strip_prefix(PIPELINE).and_then(|rest| rest.strip_prefix('.'));
    let built = BUILT_AS.into_iter().find(|(class, _)| Some(*class) == in_pipeline);
    built.map(|(_, ty)| ty).or_else(|| enums::framework_type(name))
}

/// What the names in one document mean.
#[derive(Clone)]
pub(crate) struct Scope<'a> {
    /// The namespace of each prefix.
    pub prefixes: HashMap<String, String>,
    /// The enumerations that the document declares, by their IDs.
    pub declared: HashMap<String, Type>,
    pub schema: &'a Schema,
}

impl Scope<'_> {
    pub fn resolve(&self, text: &str) -> Result<Type, XmlErrorKind> {
        let unknown = || XmlErrorKind::UnknownType(text.into());
        let mut name: TypeName = text.parse().map_err(|_| unknown())?;
        if is_reference(&self.expand(&name.name)?) && name.array_ranks.is_empty() {
            return Ok(Type::ExternalReference);
        }
        self.spell_out(&mut name)?;
        let mut missing = None;
        let found = Type::from_name(&name, &mut |part| {
            let found = self.other(part);
            missing = found.is_none().then(|| part.to_string());
            found
        });
        found.ok_or_else(|| missing.map_or_else(unknown, XmlErrorKind::UnknownType))
    }

    fn other(&self, name: &TypeName) -> Option<Type> {
        let declared = self.declared.get(&name.name).cloned();
        declared.or_else(|| framework_type(name)).or_else(|| self.schema.game_type(name).ok())
    }

    fn expand(&self, name: &str) -> Result<String, XmlErrorKind> {
        if let Some((prefix, rest)) = name.split_once(':') {
            let namespace = self
                .prefixes
                .get(prefix)
                .ok_or_else(|| XmlErrorKind::UnknownPrefix(prefix.into()))?;
            return Ok(format!("{namespace}.{rest}"));
        }
        let keyword = KEYWORDS.into_iter().find(|(keyword, _)| *keyword == name);
        Ok(keyword.map_or_else(|| name.into(), |(_, ty)| ty.name().name))
    }

    /// Turns a name into .NET's own spelling, without assemblies.
    fn spell_out(&self, name: &mut TypeName) -> Result<(), XmlErrorKind> {
        name.name = self.expand(&name.name)?;
        name.assembly = None;
        name.arguments.iter_mut().try_for_each(|argument| self.spell_out(argument))?;
        if is_reference(&name.name) && name.arguments.len() == 1 {
            // A collection of references is loaded as a collection of what they refer to.
            let target = name.arguments.remove(0);
            if Type::from_name(&target, &mut |it| self.other(it))
                .is_some_and(|it| !shape::is_asset(&it) && !is_game_class(&it))
            {
                return Err(XmlErrorKind::UnknownType(format!("ExternalReference[{target}]")));
            }
            *name = TypeName { array_ranks: std::mem::take(&mut name.array_ranks), ..target };
        } else if !name.arguments.is_empty() && !name.name.contains('`') {
            name.name = format!("{}`{}", name.name, name.arguments.len());
        }
        Ok(())
    }
}

fn is_game_class(ty: &Type) -> bool {
    matches!(ty, Type::Custom(it) if !it.is_value_type)
}

fn is_reference(name: &str) -> bool {
    matches!(name.strip_prefix(PIPELINE), Some(".ExternalReference" | ".ExternalReference`1"))
}
