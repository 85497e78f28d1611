//! Reads XNA 3.1's models into XNA 4.0's shape.
//!
//! There, a model lists its vertex declarations first, and each mesh holds its own two buffers.

use super::variants::{XNA31_ELEMENT_FORMATS, XNA31_ELEMENT_USAGES, swap_vertex_colors};
use super::{ReadError, ReadErrorKind, Reader};
use crate::{
    Model, ModelMesh, ModelMeshPart, Type, Value, VertexBuffer, VertexDeclaration, VertexElement,
};

impl Reader<'_> {
    #[inline(never)]
    pub(super) fn xna31_model(&mut self) -> Result<Value, ReadError> {
        let bones = self.bones()?;
        let declarations = self.counted(5, Self::xna31_declaration)?;
        let meshes = self.counted(34, |it| it.xna31_mesh(bones.len(), &declarations))?;
        let root = self.bone_reference(bones.len())?;
        Ok(Model { bones, meshes, root, tag: self.object()? }.into())
    }

    fn expect_tag(&mut self, expected: &Type) -> Result<(), ReadError> {
        let place = self.input.place();
        match self.tag()? {
            Some(found) if found == expected => Ok(()),
            found => {
                let found = found.map_or_else(|| "null".into(), Type::to_string);
                Err(ReadError::new(
                    place,
                    ReadErrorKind::WrongType { expected: expected.to_string(), found },
                ))
            }
        }
    }

    fn unsupported(&self, feature: &str) -> ReadError {
        self.input.error(ReadErrorKind::Unsupported(format!("an XNA 3.1 Model with {feature}")))
    }

    fn xna31_declaration(&mut self) -> Result<VertexDeclaration, ReadError> {
        self.expect_tag(&Type::VertexDeclaration)?;
        let elements = self.counted(8, |it| {
            let [stream, offset]: [u16; 2] = it.input.plain()?;
            let [format, method, usage, usage_index]: [u8; 4] = it.input.plain()?;
            let format = XNA31_ELEMENT_FORMATS.into_iter().find(|(code, _)| *code == format);
            let usage = XNA31_ELEMENT_USAGES.into_iter().find(|(code, _)| *code == usage);
            let (0, 0, Some((_, format)), Some((_, usage))) = (stream, method, format, usage)
            else {
                return Err(it.unsupported("a vertex element that XNA 4.0 lacks"));
            };
            Ok(VertexElement {
                offset: offset.into(),
                format,
                usage,
                usage_index: usage_index.into(),
            })
        })?;
        // Direct3D 9's limit. Each mesh gets a copy, so it also bounds the memory.
        if !(1..=64).contains(&elements.len()) {
            return Err(self
                .input
                .error(ReadErrorKind::Invalid("a vertex must have 1 to 64 elements")));
        }
        let declaration = VertexDeclaration { stride: 0, elements };
        Ok(VertexDeclaration { stride: declaration.used_len(), ..declaration })
    }

    fn xna31_mesh(
        &mut self,
        bone_count: usize,
        declarations: &[VertexDeclaration],
    ) -> Result<ModelMesh, ReadError> {
        let (name, parent_bone, bounds) =
            (self.name()?, self.bone_reference(bone_count)?, self.input.plain()?);
        self.expect_tag(&Type::VertexBuffer)?;
        let data = self.input.counted_bytes()?.to_vec();
        self.expect_tag(&Type::IndexBuffer)?;
        let indices = self.index_buffer()?;
        let tag = self.object()?;
        let mut layout = None;
        let mut parts = self.counted(26, |it| {
            let [
                stream_offset,
                vertex_offset,
                vertex_count,
                start_index,
                primitive_count,
                declaration,
            ]: [u32; 6] = it.input.plain()?;
            if stream_offset != 0 || *layout.get_or_insert(declaration) != declaration {
                return Err(it.unsupported("several vertex layouts in one mesh"));
            }
            let (tag, effect) = (it.object()?, it.shared()?);
            let (vertex_buffer, index_buffer) = (None, None);
            Ok(ModelMeshPart {
                vertex_offset,
                vertex_count,
                start_index,
                primitive_count,
                tag,
                vertex_buffer,
                index_buffer,
                effect,
            })
        })?;
        let declaration =
            declarations.get(layout.ok_or_else(|| self.unsupported("an empty mesh"))? as usize);
        let Some(declaration) =
            declaration.filter(|it| data.len() % it.stride as usize == 0).cloned()
        else {
            return Err(self
                .input
                .error(ReadErrorKind::Invalid("a mesh's vertices do not fit their declaration")));
        };
        let mut vertices = VertexBuffer { declaration, data };
        swap_vertex_colors(&mut vertices);
        let first = self.shared_count + self.inline_buffers.len();
        self.inline_buffers.extend([vertices.into(), indices.into()]);
        for part in &mut parts {
            (part.vertex_buffer, part.index_buffer) = (Some(first), Some(first + 1));
        }
        Ok(ModelMesh { name, parent_bone, bounds, tag, parts })
    }
}
