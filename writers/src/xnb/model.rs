//! Writes models, their buffers and their effects.

use cna_formats::{
    AlphaTestEffect, BasicEffect, DualTextureEffect, EffectMaterial, EnvironmentMapEffect,
    IndexBuffer, Model, ModelBone, ModelMeshPart, SkinnedEffect, Type, VertexBuffer,
    VertexDeclaration,
};

use super::WriteError;
use super::writer::{Writer, Written, number_of};

impl<'a> Writer<'a> {
    pub(super) fn model(&mut self, model: &'a Model) -> Written {
        self.bones(&model.bones)?;
        self.output.count(model.meshes.len());
        for mesh in &model.meshes {
            self.name(mesh.name.as_deref())?;
            self.bone_reference(mesh.parent_bone, model.bones.len())?;
            self.output.plain(mesh.bounds);
            self.object(&mesh.tag)?;
            self.output.count(mesh.parts.len());
            mesh.parts.iter().try_for_each(|part| self.mesh_part(part))?;
        }
        self.bone_reference(model.root, model.bones.len())?;
        self.object(&model.tag)
    }

    pub(super) fn bones(&mut self, bones: &[ModelBone]) -> Written {
        if !cna_formats::bones_form_trees(bones) {
            return Err(WriteError::Invalid("the model's bones do not form a tree"));
        }
        self.output.count(bones.len());
        for bone in bones {
            self.name(bone.name.as_deref())?;
            self.output.plain(bone.transform);
        }
        for bone in bones {
            self.bone_reference(bone.parent, bones.len())?;
            self.output.count(bone.children.len());
            bone.children
                .iter()
                .try_for_each(|&child| self.bone_reference(Some(child), bones.len()))?;
        }
        Ok(())
    }

    pub(super) fn name(&mut self, name: Option<&str>) -> Written {
        match name {
            Some(name) => {
                self.tag(&Type::String)?;
                self.output.string(name);
            }
            None => self.output.varint(0),
        }
        Ok(())
    }

    pub(super) fn bone_reference(&mut self, bone: Option<usize>, bone_count: usize) -> Written {
        let number = number_of("bone", bone, bone_count)?;
        if bone_count < 255 {
            self.output.plain(number as u8);
        } else {
            self.output.count(number);
        }
        Ok(())
    }

    fn mesh_part(&mut self, part: &'a ModelMeshPart) -> Written {
        self.output.plain([
            part.vertex_offset,
            part.vertex_count,
            part.start_index,
            part.primitive_count,
        ]);
        self.object(&part.tag)?;
        [part.vertex_buffer, part.index_buffer, part.effect]
            .into_iter()
            .try_for_each(|it| self.shared(it))
    }

    pub(super) fn vertex_declaration(&mut self, declaration: &VertexDeclaration) {
        self.output.plain(declaration.stride);
        self.output.count(declaration.elements.len());
        for element in &declaration.elements {
            self.output.plain(element.offset);
            self.output.member(element.format);
            self.output.member(element.usage);
            self.output.plain(element.usage_index);
        }
    }

    pub(super) fn vertex_buffer(&mut self, buffer: &'a VertexBuffer) -> Written {
        if buffer.data.len().checked_rem(buffer.declaration.stride as usize) != Some(0) {
            return Err(WriteError::Invalid(
                "a vertex buffer does not hold a whole number of vertices",
            ));
        }
        self.vertex_declaration(&buffer.declaration);
        self.output.count(buffer.vertex_count());
        self.output.bytes(&buffer.data);
        Ok(())
    }

    pub(super) fn index_buffer(&mut self, buffer: &'a IndexBuffer) {
        self.output.boolean(matches!(buffer, IndexBuffer::U16(_)));
        self.output.counted_bytes(buffer.as_bytes());
    }

    pub(super) fn effect_material(&mut self, material: &'a EffectMaterial) -> Written {
        self.output.string(&material.effect.0);
        self.tag(&Type::dictionary(Type::String, Type::Object))?;
        self.output.count(material.parameters.len());
        material.parameters.iter().try_for_each(|(name, value)| {
            self.name(Some(name))?;
            self.object(value)
        })
    }

    pub(super) fn basic_effect(&mut self, effect: &BasicEffect) {
        self.output.string(&effect.texture.0);
        self.output.plain([effect.diffuse_color, effect.emissive_color, effect.specular_color]);
        self.output.plain([effect.specular_power, effect.alpha]);
        self.output.boolean(effect.vertex_color_enabled);
    }

    pub(super) fn alpha_test_effect(&mut self, effect: &AlphaTestEffect) {
        self.output.string(&effect.texture.0);
        self.output.member(effect.alpha_function);
        self.output.plain(effect.reference_alpha);
        self.output.plain(effect.diffuse_color);
        self.output.plain(effect.alpha);
        self.output.boolean(effect.vertex_color_enabled);
    }

    pub(super) fn dual_texture_effect(&mut self, effect: &DualTextureEffect) {
        self.output.string(&effect.texture.0);
        self.output.string(&effect.texture2.0);
        self.output.plain(effect.diffuse_color);
        self.output.plain(effect.alpha);
        self.output.boolean(effect.vertex_color_enabled);
    }

    pub(super) fn environment_map_effect(&mut self, effect: &EnvironmentMapEffect) {
        self.output.string(&effect.texture.0);
        self.output.string(&effect.environment_map.0);
        self.output.plain(effect.environment_map_amount);
        self.output.plain(effect.environment_map_specular);
        self.output.plain(effect.fresnel_factor);
        self.output.plain([effect.diffuse_color, effect.emissive_color]);
        self.output.plain(effect.alpha);
    }

    pub(super) fn skinned_effect(&mut self, effect: &SkinnedEffect) {
        self.output.string(&effect.texture.0);
        self.output.plain(effect.weights_per_vertex);
        self.output.plain([effect.diffuse_color, effect.emissive_color, effect.specular_color]);
        self.output.plain([effect.specular_power, effect.alpha]);
    }
}
