//! The short names that a schema's text has for .NET's.

use std::borrow::Cow;

use cna_formats::Type;

use crate::names::{KEYWORDS, REFERENCE};

pub(super) const NULLABLE: &str = "System.Nullable`1";

const GENERIC: [(&str, &str); 3] = [
    ("List`1", "System.Collections.Generic.List`1"),
    ("Dictionary`2", "System.Collections.Generic.Dictionary`2"),
    ("ExternalReference`1", REFERENCE),
];

/// The built-in types that go by their names alone. This list is part of the format: one more
/// would take the name from a game's type in schemas that already exist.
const BARE: [Type; 27] = {
    use Type::*;
    [
        TimeSpan,
        DateTime,
        Vector2,
        Vector3,
        Vector4,
        Matrix,
        Quaternion,
        Color,
        Plane,
        Point,
        Rectangle,
        BoundingBox,
        BoundingSphere,
        BoundingFrustum,
        Ray,
        Curve,
        Texture,
        Texture2D,
        Texture3D,
        TextureCube,
        Effect,
        BasicEffect,
        SpriteFont,
        Model,
        SoundEffect,
        Song,
        Video,
    ]
};

pub(super) fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.' | '+' | '-' | '`')
}

/// Adds the `` `N `` that a generic type's name ends in, unless it has one somewhere.
pub(super) fn with_arity(name: &str, arity: usize) -> String {
    match arity == 0 || name.contains('`') {
        true => name.into(),
        false => format!("{name}`{arity}"),
    }
}

/// The inverse of [`with_arity`].
pub(super) fn without_arity(name: &str, arity: usize) -> &str {
    let bare = name.strip_suffix(&format!("`{arity}"));
    bare.filter(|it| arity > 0 && !it.contains('`')).unwrap_or(name)
}

/// What a name without quotes stands for, if it is short for something.
pub(super) fn expand(name: &str) -> Option<String> {
    if let Some((_, full)) = GENERIC.iter().find(|(short, _)| *short == name) {
        return Some((*full).into());
    }
    let keyword = KEYWORDS.into_iter().find(|(keyword, _)| *keyword == name);
    let bare = || Type::from_short_name(name).filter(|ty| BARE.contains(ty));
    Some(keyword.map(|(_, ty)| ty).or_else(bare)?.name().name)
}

/// The shortest spelling of a type's name, when `arity` arguments follow it.
pub(super) fn shorten(full: &str, arity: usize) -> String {
    if let Some((short, _)) = GENERIC.iter().find(|(_, own)| *own == full) {
        return without_arity(short, arity).into();
    }
    if let Some(ty) = Type::from_full_name(full) {
        if let Some((keyword, _)) = KEYWORDS.iter().find(|(_, own)| *own == ty) {
            return (*keyword).into();
        }
        if BARE.contains(&ty) {
            return ty.to_string();
        }
    }
    declared(full, without_arity(full, arity))
}

/// A name that must not be taken for a short one or a keyword.
pub(super) fn declared(full: &str, text: &str) -> String {
    match expand(full).is_some() || full == "override" {
        true => quoted(text),
        false => word(text).into_owned(),
    }
}

/// The text itself if it is one word, else in quotes.
pub(super) fn word(text: &str) -> Cow<'_, str> {
    match !text.is_empty() && text.chars().all(is_word_character) {
        true => text.into(),
        false => quoted(text).into(),
    }
}

pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
