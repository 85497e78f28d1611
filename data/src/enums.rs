//! The members of the framework's enumerations, and enumerations' values as text.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use cna_formats::{
    CompareFunction, CurveContinuity, CurveLoopType, EnumType, Numbered, SurfaceFormat, Type,
    TypeName, VertexElementFormat, VertexElementUsage, VideoSoundtrackType,
};

type Members = Vec<(String, i64)>;

static FRAMEWORK: LazyLock<HashMap<String, Members>> = LazyLock::new(|| {
    fn defined<T: Numbered>(namespace: &str) -> (String, Members) {
        (
            [namespace, T::NAME].concat(),
            T::ALL.iter().map(|it| (it.name().into(), it.code().into())).collect(),
        )
    }
    let lines = include_str!("framework_enums.txt").lines().filter(|line| !line.starts_with('#'));
    let listed = lines.filter_map(|line| line.split_once(' ')).map(|(name, members)| {
        let members = members.split(' ').scan(-1, |number, member| {
            let (name, given) = member.split_once('=').unwrap_or((member, ""));
            *number = given.parse().unwrap_or(*number + 1);
            Some((name.to_owned(), *number))
        });
        (name.to_owned(), members.collect())
    });
    let defined = [
        defined::<CurveContinuity>(""),
        defined::<CurveLoopType>(""),
        defined::<CompareFunction>("Graphics."),
        defined::<SurfaceFormat>("Graphics."),
        defined::<VertexElementFormat>("Graphics."),
        defined::<VertexElementUsage>("Graphics."),
        defined::<VideoSoundtrackType>("Media."),
    ];
    listed.chain(defined).collect()
});

/// The members of the framework's enumeration of this name.
pub(crate) fn framework_members(name: &TypeName) -> Option<&'static [(String, i64)]> {
    FRAMEWORK.get(name.name.strip_prefix("Microsoft.Xna.Framework.")?).map(Vec::as_slice)
}

/// The framework's enumeration of this name, in XNA 4.0's assembly.
pub(crate) fn framework_type(name: &TypeName) -> Option<Type> {
    framework_members(name)?;
    let suffix = match name.name.rsplit('.').collect::<Vec<_>>()[..] {
        [_, "Graphics", ..] => ".Graphics",
        ["VideoSoundtrackType", ..] => ".Video",
        [_, "Touch", ..] => ".Input.Touch",
        ["AudioStopOptions", ..] => ".Xact",
        _ => "",
    };
    let assembly = Type::Vector2.name().assembly?.replacen(',', &format!("{suffix},"), 1);
    let name = TypeName::new(&name.name, Some(&assembly));
    Some(Type::Enum(Arc::new(EnumType { name, underlying: Type::Int32 })))
}

/// Reads names in any letter case, or numbers, joined by commas.
pub(crate) fn parse(ty: &EnumType, members: &[(String, i64)], text: &str) -> Option<i64> {
    let one = |word: &str| {
        let exact = members.iter().find(|(name, _)| name == word);
        match exact.or_else(|| members.iter().find(|(name, _)| name.eq_ignore_ascii_case(word))) {
            Some((_, number)) => Some(*number),
            None if ty.underlying == Type::UInt64 => word.parse().ok().map(u64::cast_signed),
            None => word.parse().ok(),
        }
    };
    let number = text.split(',').try_fold(0, |all, word| Some(all | one(word.trim_ascii())?))?;
    ty.holds(number).then_some(number)
}

/// The member's name; else the names of single flags that make up the number; else the number.
pub(crate) fn format(ty: &EnumType, members: &[(String, i64)], number: i64) -> String {
    if let Some((name, _)) = members.iter().find(|(_, own)| *own == number) {
        return name.clone();
    }
    let flags: Vec<_> =
        members.iter().filter(|(_, own)| own.count_ones() == 1 && own & number != 0).collect();
    if number != 0 && flags.iter().fold(0, |all, (_, own)| all | own) == number {
        flags.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ")
    } else if ty.underlying == Type::UInt64 {
        number.cast_unsigned().to_string()
    } else {
        number.to_string()
    }
}
