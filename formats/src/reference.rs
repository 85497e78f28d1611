//! The other files that an asset needs.

use std::collections::HashSet;

use serde::Serialize;

use crate::{Value, Xnb};

/// What kind of file is referred to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ReferenceKind {
    /// Another asset; the path lacks its `.xnb`.
    Asset,
    /// A song's music.
    Song,
    /// A video's frames.
    Video,
}

/// A file that an asset needs.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Reference {
    /// What kind of file it is.
    pub kind: ReferenceKind,
    /// The path from the asset's folder, as the file spells it. It is not to be trusted: it may
    /// have either slash, be absolute, or climb out of the content folder.
    pub path: String,
}

impl Xnb {
    /// The files that the asset needs, each once, in the order of the file.
    pub fn references(&self) -> Vec<Reference> {
        let (mut seen, mut references) = (HashSet::new(), Vec::new());
        self.walk(&mut |value| {
            let (kind, paths) = match value {
                Value::Song(it) => (ReferenceKind::Song, [Some(&*it.file), None]),
                Value::Video(it) => (ReferenceKind::Video, [Some(&*it.file), None]),
                other => (ReferenceKind::Asset, asset_paths(other)),
            };
            let new = paths.into_iter().flatten().filter(|path| seen.insert((kind, *path)));
            references.extend(new.map(|path| Reference { kind, path: path.into() }));
        });
        references
    }
}

fn asset_paths(value: &Value) -> [Option<&str>; 2] {
    match value {
        Value::ExternalReference(it) => [it.path(), None],
        Value::EffectMaterial(it) => [it.effect.path(), None],
        Value::BasicEffect(it) => [it.texture.path(), None],
        Value::AlphaTestEffect(it) => [it.texture.path(), None],
        Value::SkinnedEffect(it) => [it.texture.path(), None],
        Value::DualTextureEffect(it) => [it.texture.path(), it.texture2.path()],
        Value::EnvironmentMapEffect(it) => [it.texture.path(), it.environment_map.path()],
        _ => [None; 2],
    }
}
