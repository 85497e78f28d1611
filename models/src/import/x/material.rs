//! Materials, and the effects that they name.

use cna_formats::{Matrix, Value, Vector2, Vector3, Vector4};
use cna_pipeline::paths::file_name;
use glam::Vec3;

use super::{Fault, Reader, XObject};
use crate::scene::{CustomEffect, Loss, Material, Parameter, Phong, Slot, TextureUse};

impl Reader<'_, '_, '_> {
    /// The scene's number for a material.
    pub(super) fn material(&mut self, object: &XObject) -> Result<usize, Fault> {
        if let Some(&known) = self.materials.get(&object.offset) {
            return Ok(known);
        }
        let mut fields = object.fields();
        let floats = fields.floats(11)?;
        fields.end()?;
        let color = |at: usize| Vec3::from_slice(&floats[at..]);
        let phong = Phong {
            diffuse: color(0),
            alpha: floats[3],
            power: floats[4],
            specular: color(5),
            emissive: color(8),
        };
        let mut material = Material { name: object.name.clone(), ..Material::from_phong(phong) };
        let textures =
            [Slot::BaseColor, Slot::Second].into_iter().zip(object.children_of("texturefilename"));
        for (slot, child) in
            textures.chain([Slot::Normal].into_iter().zip(object.children_of("normalmapfilename")))
        {
            let image = self.image(child.strings.first())?;
            material.maps.extend(image.map(|it| (slot, TextureUse::of(it))));
        }
        if let Some(instance) = object.children_of("effectinstance").next() {
            material.effect = self.effect(instance)?;
        }
        self.scene.materials.push(material);
        Ok(*self.materials.entry(object.offset).or_insert(self.scene.materials.len() - 1))
    }

    fn image(&mut self, path: Option<&String>) -> Result<Option<usize>, Fault> {
        let Some(path) = path.filter(|it| !it.is_empty()) else {
            return Ok(None);
        };
        let folder = self.files.context.source_folder();
        Ok(self.files.image(&folder, path, &mut self.scene)?)
    }

    fn effect(&mut self, instance: &XObject) -> Result<Option<CustomEffect>, Fault> {
        let Some(path) = instance.strings.first().filter(|it| !it.is_empty()) else {
            return Ok(None);
        };
        let folder = self.files.context.source_folder();
        let Some(file) = self.files.search(&folder, path)? else {
            self.scene.losses.add(Loss::MissingFile, file_name(path));
            return Ok(None);
        };
        let mut parameters = Vec::new();
        for child in &instance.children {
            let Some(name) = child.strings.first() else {
                continue;
            };
            let value = match &*child.template {
                "effectparamfloats" => Some(Parameter::Value(numbers(child.fields().list(1)?))),
                "effectparamdword" => {
                    Some(Parameter::Value((child.fields().take(1)?[0] as u32 as i32).into()))
                }
                "effectparamstring" => self.image(child.strings.get(1))?.map(Parameter::Image),
                _ => None,
            };
            parameters.extend(value.map(|it| (name.clone(), it)));
        }
        Ok(Some(CustomEffect { file: file.into(), parameters }))
    }
}

fn numbers(floats: Vec<f32>) -> Value {
    match floats[..] {
        [x] => x.into(),
        [x, y] => Vector2::new(x, y).into(),
        [x, y, z] => Vector3::new(x, y, z).into(),
        [x, y, z, w] => Vector4::new(x, y, z, w).into(),
        _ if floats.len() == 16 => bytemuck::cast_slice::<_, Matrix>(&floats)[0].into(),
        _ => Value::array(floats),
    }
}
