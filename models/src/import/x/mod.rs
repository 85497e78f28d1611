//! DirectX X files. They are left-handed, so Z is negated as they are read.

mod animation;
mod material;
mod mesh;
mod parse;
mod tokens;

use std::collections::hash_map::Entry;

use cna_pipeline::{Diagnostic, Result, Source, Text};
use foldhash::HashMap;
use glam::{Mat4, Vec3};

pub use self::parse::{XError, XObject, parse_x};
use super::files::Files;
use super::{Allowance, damaged, lenient_text, too_large};
use crate::scene::{MAX_NODES, Node, Scene, Transform};

pub(super) fn import(source: &Source, files: &mut Files) -> Result<Scene> {
    let is_text = !matches!(source.bytes.get(8..12), Some(b"bin " | b"bzip" | b"tzip"));
    let text = is_text.then(|| lenient_text(&source.path, &source.bytes)).transpose()?;
    let bytes = text.as_ref().map_or(&source.bytes[..], |it| it.trim_start().as_bytes());
    let explain = |error| explain(error, text.as_ref());
    let objects = parse_x(bytes).map_err(explain)?;
    let mut reader = Reader {
        scene: Scene::default(),
        files,
        named: HashMap::default(),
        frames: HashMap::default(),
        materials: HashMap::default(),
        allowance: Allowance::default(),
    };
    match reader.read(&objects) {
        Ok(()) => Ok(reader.scene),
        Err(Fault::Format(error)) => Err(explain(error)),
        Err(Fault::Other(diagnostic)) => Err(diagnostic),
    }
}

fn explain(error: XError, text: Option<&Text>) -> Diagnostic {
    match text {
        Some(text) => {
            let at = error.offset + text.len() - text.trim_start().len();
            damaged(error).at(&text.span(at..at))
        }
        None => damaged(format!("{error} (at offset {})", error.offset)),
    }
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Format(#[from] XError),
    #[error(transparent)]
    Other(#[from] Diagnostic),
}

struct Reader<'a, 'f, 'c> {
    scene: Scene,
    files: &'a mut Files<'f, 'c>,
    /// The meshes and materials that may be referred to, by template and name.
    named: HashMap<(&'a str, &'a str), &'a XObject>,
    /// The first node of each name.
    frames: HashMap<&'a str, usize>,
    /// The scene's number for the material at each offset.
    materials: HashMap<usize, usize>,
    allowance: Allowance,
}

impl<'a> Reader<'a, '_, '_> {
    fn read(&mut self, objects: &'a [XObject]) -> Result<(), Fault> {
        self.index(objects);
        let mut meshes = Vec::new();
        self.add_nodes(objects, None, &mut meshes)?;
        // A mesh at the top that frames refer to is drawn only in them.
        let placed: foldhash::HashSet<_> = meshes.iter().map(|it| it.1.offset).collect();
        for mesh in
            objects.iter().filter(|it| it.template == "mesh" && !placed.contains(&it.offset))
        {
            meshes.push((self.add_node(None, mesh, Transform::default())?, mesh));
        }
        // XNA makes a lone frame the root, and otherwise adds one without a name.
        if self.scene.roots.len() != 1 || meshes.iter().any(|it| it.0 == self.scene.roots[0]) {
            self.scene.add_root(None, Transform::default());
        }
        let mut built = HashMap::default();
        for (node, object) in meshes {
            if let Entry::Vacant(slot) = built.entry(object.offset) {
                self.add_mesh(object, node)?;
                slot.insert((Some(self.scene.meshes.len() - 1), self.scene.nodes[node].skin));
            }
            (self.scene.nodes[node].mesh, self.scene.nodes[node].skin) = built[&object.offset];
        }
        Ok(animation::read(objects, &self.frames, &mut self.scene)?)
    }

    fn index(&mut self, objects: &'a [XObject]) {
        for object in objects {
            if matches!(&*object.template, "mesh" | "material") && !object.name.is_empty() {
                self.named.entry((&object.template, &object.name)).or_insert(object);
            }
            self.index(&object.children);
        }
    }

    /// The object itself if it has this template, or the one of this template that it refers to.
    fn resolve(&self, object: &'a XObject, template: &'a str) -> Option<&'a XObject> {
        match &*object.template {
            "" => self.named.get(&(template, &object.name)).copied(),
            own => (own == template).then_some(object),
        }
    }

    fn add_nodes(
        &mut self,
        objects: &'a [XObject],
        parent: Option<usize>,
        meshes: &mut Vec<(usize, &'a XObject)>,
    ) -> Result<(), Fault> {
        for object in objects {
            if object.template == "frame" {
                let mut transform = Transform::default();
                if let Some(given) = object.children_of("frametransformmatrix").next() {
                    let mut fields = given.fields();
                    transform = Transform::from_matrix(matrix(&fields.floats(16)?));
                    fields.end()?;
                }
                let node = self.add_node(parent, object, transform)?;
                self.frames.entry(&object.name).or_insert(node);
                self.add_nodes(&object.children, Some(node), meshes)?;
            } else if let Some(mesh) = self.resolve(object, "mesh").filter(|_| parent.is_some()) {
                meshes.push((self.add_node(parent, mesh, Transform::default())?, mesh));
            } else if object.template.is_empty() {
                let subject = format!("a frame's reference to `{}`, which is no mesh", object.name);
                self.scene.losses.add(crate::scene::Loss::Ignored, &subject);
            }
        }
        Ok(())
    }

    fn add_node(
        &mut self,
        parent: Option<usize>,
        object: &XObject,
        transform: Transform,
    ) -> Result<usize> {
        if self.scene.nodes.len() >= MAX_NODES {
            return Err(too_large("its frames pass the limit"));
        }
        let name = Some(object.name.clone());
        Ok(self.scene.add_node(parent, Node { name, transform, ..Node::default() }))
    }
}

/// Sixteen floats as a right-handed matrix.
fn matrix(floats: &[f32]) -> Mat4 {
    let mirror = Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0));
    mirror * Mat4::from_cols_slice(floats) * mirror
}

/// Makes vectors of three floats right-handed, without making zeros negative.
fn mirrored(mut floats: Vec<f32>) -> Vec<f32> {
    floats.as_chunks_mut::<3>().0.iter_mut().for_each(|it| it[2] = 0.0 - it[2]);
    floats
}
