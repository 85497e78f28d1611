//! Reads models, their buffers and their effects.

use super::reader::{reference, wrong_type};
use super::{ReadError, ReadErrorKind, Reader};
use crate::{
    AlphaTestEffect, BasicEffect, Dictionary, DualTextureEffect, Effect, EffectMaterial,
    EnvironmentMapEffect, IndexBuffer, Model, ModelBone, ModelMesh, ModelMeshPart, SkinnedEffect,
    Value, VertexBuffer, VertexDeclaration, VertexElement,
};

impl Reader<'_> {
    #[inline(never)]
    pub(super) fn model(&mut self) -> Result<Value, ReadError> {
        let bones = self.bones()?;
        let meshes = self.counted(23, |it| it.mesh(bones.len()))?;
        let root = self.bone_reference(bones.len())?;
        Ok(Model { bones, meshes, root, tag: self.object()? }.into())
    }

    pub(super) fn bones(&mut self) -> Result<Vec<ModelBone>, ReadError> {
        let mut bones = self.counted(70, |it| {
            Ok(ModelBone {
                name: it.name()?,
                transform: it.input.plain()?,
                parent: None,
                children: Vec::new(),
            })
        })?;
        let (count, place) = (bones.len(), self.input.place());
        for bone in &mut bones {
            bone.parent = self.bone_reference(count)?;
            bone.children = self.counted(1, |it| {
                let child = it.bone_reference(count)?;
                child.ok_or_else(|| {
                    it.input.error(ReadErrorKind::Invalid("a bone has a null child"))
                })
            })?;
        }
        if !crate::bones_form_trees(&bones) {
            return Err(ReadError::new(
                place,
                ReadErrorKind::Invalid("the model's bones do not form a tree"),
            ));
        }
        Ok(bones)
    }

    pub(super) fn name(&mut self) -> Result<Option<String>, ReadError> {
        let place = self.input.place();
        match self.object()? {
            Value::Null => Ok(None),
            Value::String(name) => Ok(Some(name)),
            other => Err(wrong_type("String", &other, place)),
        }
    }

    pub(super) fn bone_reference(&mut self, bone_count: usize) -> Result<Option<usize>, ReadError> {
        let place = self.input.place();
        let number: u32 =
            if bone_count < 255 { self.input.plain::<u8>()?.into() } else { self.input.plain()? };
        reference("bone", number as usize, bone_count, place)
    }

    fn mesh(&mut self, bone_count: usize) -> Result<ModelMesh, ReadError> {
        Ok(ModelMesh {
            name: self.name()?,
            parent_bone: self.bone_reference(bone_count)?,
            bounds: self.input.plain()?,
            tag: self.object()?,
            parts: self.counted(20, Self::mesh_part)?,
        })
    }

    fn mesh_part(&mut self) -> Result<ModelMeshPart, ReadError> {
        Ok(ModelMeshPart {
            vertex_offset: self.input.plain()?,
            vertex_count: self.input.plain()?,
            start_index: self.input.plain()?,
            primitive_count: self.input.plain()?,
            tag: self.object()?,
            vertex_buffer: self.shared()?,
            index_buffer: self.shared()?,
            effect: self.shared()?,
        })
    }

    pub(super) fn vertex_declaration(&mut self) -> Result<VertexDeclaration, ReadError> {
        Ok(VertexDeclaration {
            stride: self.input.plain()?,
            elements: self.counted(16, |it| {
                Ok(VertexElement {
                    offset: it.input.plain()?,
                    format: it.input.member()?,
                    usage: it.input.member()?,
                    usage_index: it.input.plain()?,
                })
            })?,
        })
    }

    pub(super) fn vertex_buffer(&mut self) -> Result<VertexBuffer, ReadError> {
        let place = self.input.place();
        let declaration = self.vertex_declaration()?;
        let stride = declaration.stride as usize;
        if stride == 0 {
            return Err(ReadError::new(
                place,
                ReadErrorKind::Invalid("a vertex buffer's stride is zero"),
            ));
        }
        let count = self.input.count(stride)?;
        Ok(VertexBuffer { declaration, data: self.input.bytes(count * stride)?.to_vec() })
    }

    pub(super) fn index_buffer(&mut self) -> Result<IndexBuffer, ReadError> {
        let is_short = self.input.boolean()?;
        let place = self.input.place();
        let bytes = self.input.counted_bytes()?;
        match (is_short, bytes.len() % 4) {
            (true, 0 | 2) => Ok(IndexBuffer::U16(bytemuck::pod_collect_to_vec(bytes))),
            (false, 0) => Ok(IndexBuffer::U32(bytemuck::pod_collect_to_vec(bytes))),
            _ => Err(ReadError::new(
                place,
                ReadErrorKind::Invalid("an index buffer ends inside an index"),
            )),
        }
    }

    pub(super) fn effect(&mut self) -> Result<Effect, ReadError> {
        Ok(Effect { bytecode: self.input.counted_bytes()?.to_vec() })
    }

    #[inline(never)]
    pub(super) fn effect_material(&mut self) -> Result<EffectMaterial, ReadError> {
        let effect = self.external()?;
        let place = self.input.place();
        let parameters: Dictionary = self.object_as("Dictionary<String, Object>")?;
        let named = |(name, value): (Value, Value)| {
            Ok((name.try_into().map_err(|found| wrong_type("String", &found, place))?, value))
        };
        let parameters =
            parameters.entries.into_iter().map(named).collect::<Result<_, ReadError>>()?;
        Ok(EffectMaterial { effect, parameters })
    }

    pub(super) fn basic_effect(&mut self) -> Result<BasicEffect, ReadError> {
        Ok(BasicEffect {
            texture: self.external()?,
            diffuse_color: self.input.plain()?,
            emissive_color: self.input.plain()?,
            specular_color: self.input.plain()?,
            specular_power: self.input.plain()?,
            alpha: self.input.plain()?,
            vertex_color_enabled: self.input.boolean()?,
        })
    }

    pub(super) fn alpha_test_effect(&mut self) -> Result<AlphaTestEffect, ReadError> {
        Ok(AlphaTestEffect {
            texture: self.external()?,
            alpha_function: self.input.member()?,
            reference_alpha: self.input.plain()?,
            diffuse_color: self.input.plain()?,
            alpha: self.input.plain()?,
            vertex_color_enabled: self.input.boolean()?,
        })
    }

    pub(super) fn dual_texture_effect(&mut self) -> Result<DualTextureEffect, ReadError> {
        Ok(DualTextureEffect {
            texture: self.external()?,
            texture2: self.external()?,
            diffuse_color: self.input.plain()?,
            alpha: self.input.plain()?,
            vertex_color_enabled: self.input.boolean()?,
        })
    }

    pub(super) fn environment_map_effect(&mut self) -> Result<EnvironmentMapEffect, ReadError> {
        Ok(EnvironmentMapEffect {
            texture: self.external()?,
            environment_map: self.external()?,
            environment_map_amount: self.input.plain()?,
            environment_map_specular: self.input.plain()?,
            fresnel_factor: self.input.plain()?,
            diffuse_color: self.input.plain()?,
            emissive_color: self.input.plain()?,
            alpha: self.input.plain()?,
        })
    }

    pub(super) fn skinned_effect(&mut self) -> Result<SkinnedEffect, ReadError> {
        Ok(SkinnedEffect {
            texture: self.external()?,
            weights_per_vertex: self.input.plain()?,
            diffuse_color: self.input.plain()?,
            emissive_color: self.input.plain()?,
            specular_color: self.input.plain()?,
            specular_power: self.input.plain()?,
            alpha: self.input.plain()?,
        })
    }
}
