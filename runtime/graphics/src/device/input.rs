//! Matches the elements of vertices with the inputs of a shader.

use cna_formats::effect::{Semantic, Usage};
use cna_render::{Attribute, StreamLayout, VertexInput};

use crate::{GraphicsError, Result, VertexDeclaration, VertexElementUsage};

/// A stream's declaration and instance frequency.
pub(super) type Layout<'a> = (&'a VertexDeclaration, u32);

/// What a vertex shader reads.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Wanted<'a> {
    Semantics(&'a [Semantic]),
    /// Elements by their place among those of all streams.
    Locations(&'a [u32]),
}

struct Entry {
    semantics: Vec<Semantic>,
    locations: Option<Vec<u32>>,
    layouts: Vec<(VertexDeclaration, u32)>,
    input: VertexInput,
}

/// The matches so far, with those in use near the front. A game has a few dozen.
#[derive(Default)]
pub(super) struct Inputs(Vec<Entry>);

impl Inputs {
    pub fn find(&mut self, wanted: Wanted<'_>, layouts: &[Layout<'_>]) -> Result<&VertexInput> {
        let fits = |entry: &Entry| {
            let own = entry.locations.as_deref().map(Wanted::Locations);
            own.unwrap_or(Wanted::Semantics(&entry.semantics)) == wanted
                && entry.layouts.iter().map(|(it, step)| (it, *step)).eq(layouts.iter().copied())
        };
        let found = match self.0.iter().position(fits) {
            Some(found) => found,
            None => self.add(wanted, layouts)?,
        };
        self.0.swap(found, found / 2);
        Ok(&self.0[found / 2].input)
    }

    fn add(&mut self, wanted: Wanted<'_>, layouts: &[Layout<'_>]) -> Result<usize> {
        layouts.iter().try_for_each(|(declaration, _)| declaration.check())?;
        let offered = offered(layouts);
        let missing = |input: String| {
            GraphicsError::State(format!(
                "the vertex shader reads {input}, which the vertices lack"
            ))
        };
        let by_semantic = |semantic: &Semantic| {
            let found = offered.iter().find(|it| it.semantic == *semantic).copied();
            found.ok_or_else(|| missing(format!("{}{}", semantic.usage, semantic.index)))
        };
        let by_location = |&location: &u32| {
            let found = offered.get(location as usize);
            let found = found.ok_or_else(|| missing(format!("location {location}")))?;
            Ok(Attribute {
                semantic: Semantic { index: location as u8, ..found.semantic },
                ..*found
            })
        };
        let (attributes, semantics, locations): (Result<_>, _, _) = match wanted {
            Wanted::Semantics(it) => (it.iter().map(by_semantic).collect(), it.to_vec(), None),
            Wanted::Locations(it) => {
                (it.iter().map(by_location).collect(), Vec::new(), Some(it.to_vec()))
            }
        };
        let stream = |&(declaration, instance_frequency): &Layout<'_>| StreamLayout {
            stride: declaration.stride,
            instance_frequency,
        };
        let (id, streams) = (self.0.len() as u32, layouts.iter().map(stream).collect());
        self.0.push(Entry {
            semantics,
            locations,
            layouts: layouts.iter().map(|&(it, step)| (it.clone(), step)).collect(),
            input: VertexInput { id, attributes: attributes?, streams },
        });
        Ok(id as usize)
    }
}

/// Every element of every stream, each under a semantic of its own.
fn offered(layouts: &[Layout<'_>]) -> Vec<Attribute> {
    let mut offered: Vec<Attribute> = Vec::new();
    for ((declaration, _), stream) in layouts.iter().zip(0..) {
        for element in declaration.elements.iter() {
            let usage = usage_of(element.usage);
            let own = u8::try_from(element.usage_index).unwrap_or(u8::MAX);
            let mut choices =
                [own].into_iter().chain(0..=u8::MAX).map(|index| Semantic { usage, index });
            let free = choices.find(|choice| offered.iter().all(|it| it.semantic != *choice));
            let (offset, format) = (element.offset, element.format);
            offered.extend(free.map(|semantic| Attribute { semantic, stream, offset, format }));
        }
    }
    offered
}

fn usage_of(usage: VertexElementUsage) -> Usage {
    use VertexElementUsage::*;
    match usage {
        Position => Usage::Position,
        Color => Usage::Color,
        TextureCoordinate => Usage::TexCoord,
        Normal => Usage::Normal,
        Binormal => Usage::Binormal,
        Tangent => Usage::Tangent,
        BlendIndices => Usage::BlendIndices,
        BlendWeight => Usage::BlendWeight,
        Depth => Usage::Depth,
        Fog => Usage::Fog,
        PointSize => Usage::PSize,
        Sample => Usage::Sample,
        TessellateFactor => Usage::TessFactor,
    }
}
