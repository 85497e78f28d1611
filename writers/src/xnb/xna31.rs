//! Writes models in XNA 3.1's layout, where each mesh holds its own two buffers.

use std::collections::HashMap;

use cna_formats::xnb::variants::{XNA31_ELEMENT_FORMATS, XNA31_ELEMENT_USAGES, swap_vertex_colors};
use cna_formats::{IndexBuffer, Model, ModelMesh, Type, Value, VertexBuffer, VertexDeclaration};

use super::WriteError;
use super::writer::{Writer, Written};

impl<'a> Writer<'a> {
    pub(super) fn xna31_model(&mut self, model: &'a Model) -> Written {
        let buffers: Vec<_> = model
            .meshes
            .iter()
            .map(|mesh| self.buffers(mesh))
            .collect::<Option<_>>()
            .ok_or(WriteError::Invalid(
                "the parts of an XNA 3.1 mesh must share one vertex buffer and one index buffer",
            ))?;
        let (mut declarations, mut numbers) = (Vec::new(), HashMap::new());
        for (vertices, _) in &buffers {
            numbers.entry(&vertices.declaration).or_insert_with(|| {
                declarations.push(&vertices.declaration);
                declarations.len() as u32 - 1
            });
        }
        self.bones(&model.bones)?;
        self.output.count(declarations.len());
        declarations.into_iter().try_for_each(|it| self.xna31_declaration(it))?;
        self.output.count(model.meshes.len());
        for (mesh, &(vertices, indices)) in model.meshes.iter().zip(&buffers) {
            self.name(mesh.name.as_deref())?;
            self.bone_reference(mesh.parent_bone, model.bones.len())?;
            self.output.plain(mesh.bounds);
            let mut stored = vertices.clone();
            swap_vertex_colors(&mut stored);
            self.inline_tag(&Type::VertexBuffer);
            self.output.count(stored.data.len());
            self.output.copy(&stored.data);
            self.inline_tag(&Type::IndexBuffer);
            self.index_buffer(indices);
            self.object(&mesh.tag)?;
            self.output.count(mesh.parts.len());
            for part in &mesh.parts {
                self.output.plain([
                    0,
                    part.vertex_offset,
                    part.vertex_count,
                    part.start_index,
                    part.primitive_count,
                ]);
                self.output.plain(numbers[&vertices.declaration]);
                self.object(&part.tag)?;
                self.shared(part.effect)?;
            }
        }
        self.bone_reference(model.root, model.bones.len())?;
        self.object(&model.tag)
    }

    fn buffers(&self, mesh: &ModelMesh) -> Option<(&'a VertexBuffer, &'a IndexBuffer)> {
        let mut pairs = mesh.parts.iter().map(|part| (part.vertex_buffer, part.index_buffer));
        let (vertices, indices) = pairs.next().filter(|first| pairs.all(|pair| pair == *first))?;
        match (self.resources.get(vertices?)?, self.resources.get(indices?)?) {
            (Value::VertexBuffer(vertices), Value::IndexBuffer(indices)) => {
                Some((vertices, indices))
            }
            _ => None,
        }
    }

    /// The number of a reader that XNA 3.1 files may use only inside a model.
    fn inline_tag(&mut self, ty: &Type) {
        let number = self.table.number(ty);
        self.output.varint(number);
    }

    fn xna31_declaration(&mut self, declaration: &VertexDeclaration) -> Written {
        const UNFIT: WriteError =
            WriteError::Invalid("XNA 3.1 cannot store this vertex declaration");
        if declaration.stride != declaration.used_len() {
            return Err(UNFIT);
        }
        self.inline_tag(&Type::VertexDeclaration);
        self.output.count(declaration.elements.len());
        for element in &declaration.elements {
            let format = XNA31_ELEMENT_FORMATS.into_iter().find(|(_, it)| *it == element.format);
            let usage = XNA31_ELEMENT_USAGES.into_iter().find(|(_, it)| *it == element.usage);
            let (Some((format, _)), Some((usage, _)), Ok(offset), Ok(usage_index)) =
                (format, usage, u16::try_from(element.offset), u8::try_from(element.usage_index))
            else {
                return Err(UNFIT);
            };
            self.output.plain([0, offset]);
            self.output.plain([format, 0, usage, usage_index]);
        }
        Ok(())
    }
}
