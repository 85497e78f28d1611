//! Seeded values of every built-in type. The tests of `cna-data` use these too.

use std::sync::Arc;

use cna_formats::*;
use fastrand::Rng;

/// How many shared resources the values may refer to.
pub const SHARED_COUNT: usize = 3;

const INTEGERS: [Type; 8] = [
    Type::Byte,
    Type::SByte,
    Type::Int16,
    Type::UInt16,
    Type::Int32,
    Type::UInt32,
    Type::Int64,
    Type::UInt64,
];

/// A game's enumeration for each integer type.
pub fn enumerations() -> impl Iterator<Item = Type> {
    INTEGERS.into_iter().map(|underlying| {
        let name = TypeName::new(format!("Game.Level+{underlying}Kind"), Some("Game"));
        Type::Enum(Arc::new(EnumType { name, underlying }))
    })
}

pub struct Arbitrary {
    pub rng: Rng,
    /// Whether textures, models and the like appear in place, or only as references.
    pub has_assets: bool,
}

impl Arbitrary {
    pub fn new(seed: u64, has_assets: bool) -> Self {
        Self { rng: Rng::with_seed(seed), has_assets }
    }

    fn several<T>(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.rng.usize(..=most)).map(|_| make(self)).collect()
    }

    fn bytes(&mut self, len: usize) -> Vec<u8> {
        (0..len).map(|_| self.rng.u8(..)).collect()
    }

    /// Any bits, with the floats that text finds hardest made likely.
    fn plain_bytes(&mut self, len: usize) -> Vec<u8> {
        const WORDS: [u32; 10] = [
            0,
            1,
            0x8000_0000,
            0x7F80_0000,
            0xFF80_0000,
            0xFFC0_0000,
            0x7FC0_0000,
            0x7FF0_0000,
            0x3DCC_CCCD,
            !0,
        ];
        let words = (0..len.div_ceil(4))
            .map(|_| WORDS.get(self.rng.usize(..30)).copied().unwrap_or(self.rng.u32(..)));
        words.flat_map(u32::to_le_bytes).take(len).collect()
    }

    fn plain<T: bytemuck::Pod>(&mut self) -> T {
        bytemuck::pod_read_unaligned(&self.plain_bytes(size_of::<T>()))
    }

    fn member<T: Numbered>(&mut self) -> T {
        *self.rng.choice(T::ALL).unwrap()
    }

    fn character(&mut self) -> char {
        let awkward = " \t\r\n\0\u{1}\u{7F}\u{85}\u{A0}\u{2028}\u{FEFF}\u{FFFF}<>&\"']#7é語";
        awkward.chars().nth(self.rng.usize(..40)).unwrap_or(self.rng.alphanumeric())
    }

    fn string(&mut self) -> String {
        let most = if self.rng.u8(..10) == 0 { 300 } else { 6 };
        let characters =
            self.several(most, |it| if it.rng.u8(..20) == 0 { '🎮' } else { it.character() });
        characters.into_iter().collect()
    }

    fn reference(&mut self) -> ExternalReference {
        ExternalReference(
            self.rng.choice(["", "grass", "..\\Art\\a.b_0", "x/é & <y>"]).unwrap().into(),
        )
    }

    fn index(&mut self, count: usize) -> Option<usize> {
        self.rng.usize(..=count).checked_sub(1)
    }

    pub fn ty(&mut self, depth: usize) -> Type {
        match self.rng.u8(if depth == 0 { 4 } else { 0 }..10) {
            0 => Type::list(self.ty(depth - 1)),
            1 => Type::array(self.ty(depth - 1)),
            2 => Type::dictionary(self.ty(0), self.ty(depth - 1)),
            3 => Type::nullable(self.ty(0)).unwrap_or(Type::Object),
            4 => enumerations().nth(self.rng.usize(..8)).unwrap(),
            _ => self
                .rng
                .choice(Type::SIMPLE)
                .filter(|it| **it != Type::ExternalReference)
                .unwrap_or(&Type::String)
                .clone(),
        }
    }

    /// Anything that a place of this type can hold.
    pub fn value(&mut self, ty: &Type, depth: usize) -> Value {
        match self.rng.u8(..10) {
            0 if !ty.is_value_type() => Value::Null,
            1 if !ty.is_value_type() => self.reference().into(),
            _ => self.exactly(ty, depth),
        }
    }

    pub fn exactly(&mut self, ty: &Type, depth: usize) -> Value {
        let inner = depth.saturating_sub(1);
        match ty {
            Type::Object if depth == 0 => Value::Null,
            Type::Object => {
                let ty = self.ty(inner);
                self.exactly(&ty, inner)
            }
            Type::Boolean => self.rng.bool().into(),
            Type::Char => self.character().into(),
            Type::String => self.string().into(),
            Type::DateTime => {
                DateTime::new(self.rng.u64(..3_155_378_976_000_000_000), self.rng.u8(..3)).into()
            }
            Type::Decimal => {
                let magnitude = self.rng.u128(..) >> self.rng.u32(32..128);
                Decimal::new(self.rng.bool(), magnitude, self.rng.u32(..=28)).unwrap().into()
            }
            Type::BoundingFrustum => self.plain::<BoundingFrustum>().into(),
            Type::Curve => self.curve().into(),
            Type::Enum(ty) => {
                let numbers = std::iter::repeat_with(|| self.rng.i64(..) >> self.rng.u32(..64));
                Enum { ty: ty.clone(), number: { numbers }.find(|it| ty.holds(*it)).unwrap() }
                    .into()
            }
            Type::Nullable(ty) => Nullable {
                inner: (**ty).clone(),
                value: self.rng.bool().then(|| self.exactly(ty, 0)),
            }
            .into(),
            Type::List(element) => Value::list(self.items(element, inner)),
            Type::Array(element) => Value::array(self.items(element, inner)),
            Type::Dictionary(pair) => {
                let mut entries =
                    self.several(3, |it| (it.exactly(&pair[0], 0), it.value(&pair[1], inner)));
                let mut seen = std::collections::HashSet::new();
                entries.retain(|(key, _)| *key != Value::Null && seen.insert(format!("{key:?}")));
                Dictionary { key: pair[0].clone(), value: pair[1].clone(), entries }.into()
            }
            _ => match ty.plain_len() {
                Some(len) => Value::from_plain_bytes(ty, &self.plain_bytes(len)).unwrap(),
                None if self.has_assets => self.asset(ty, inner),
                None => self.reference().into(),
            },
        }
    }

    fn items(&mut self, element: &Type, depth: usize) -> Items {
        let mut items = Items::new(element.clone());
        let most = if element.is_value_type() { 24 } else { 3 };
        self.several(most, |it| items.push(it.value(element, depth)).unwrap());
        items
    }

    fn curve(&mut self) -> Curve {
        let keys = self.several(3, |it| {
            let [position, value, tangent_in, tangent_out] = it.plain();
            CurveKey { position, value, tangent_in, tangent_out, continuity: it.member() }
        });
        Curve { pre_loop: self.member(), post_loop: self.member(), keys }
    }

    fn layout(&mut self, shape: TextureShape) -> TextureLayout {
        let [width, height, depth] = [20, 20, 4].map(|most| self.rng.u32(1..most));
        let size = match shape {
            TextureShape::Flat => [width, height, 1],
            TextureShape::Cube => [width, width, 1],
            TextureShape::Volume => [width, height, depth],
        };
        let layout = TextureLayout { shape, format: self.member(), size, level_count: 1 };
        TextureLayout { level_count: self.rng.usize(1..=layout.full_level_count()), ..layout }
    }

    fn levels(&mut self, layout: &TextureLayout) -> Vec<Vec<u8>> {
        (0..layout.level_count).map(|level| self.bytes(layout.level_len(level))).collect()
    }

    fn texture(&mut self) -> Texture2D {
        let layout = self.layout(TextureShape::Flat);
        Texture2D {
            format: layout.format,
            width: layout.size[0],
            height: layout.size[1],
            levels: self.levels(&layout),
        }
    }

    fn declaration(&mut self) -> VertexDeclaration {
        let element = |it: &mut Self| VertexElement {
            offset: it.plain(),
            format: it.member(),
            usage: it.member(),
            usage_index: it.plain(),
        };
        VertexDeclaration { stride: self.rng.u32(1..40), elements: self.several(4, element) }
    }

    fn model(&mut self, depth: usize) -> Model {
        // References to bones widen at 255.
        let count = self.rng.choice([0, 1, 2, 5, 5, 5, 254, 255]).unwrap();
        let mut bones: Vec<ModelBone> = Vec::new();
        for index in 0..count {
            let parent = self.index(index);
            parent.inspect(|&parent| bones[parent].children.push(index));
            let name = self.rng.bool().then(|| self.string());
            bones.push(ModelBone { name, transform: self.plain(), parent, children: Vec::new() });
        }
        let part = |it: &mut Self| ModelMeshPart {
            vertex_offset: it.plain(),
            vertex_count: it.plain(),
            start_index: it.plain(),
            primitive_count: it.plain(),
            tag: it.value(&Type::Object, depth),
            vertex_buffer: it.index(SHARED_COUNT),
            index_buffer: it.index(SHARED_COUNT),
            effect: it.index(SHARED_COUNT),
        };
        let meshes = self.several(2, |it| ModelMesh {
            name: it.rng.bool().then(|| it.string()),
            parent_bone: it.index(count),
            bounds: it.plain(),
            tag: it.value(&Type::Object, depth),
            parts: it.several(2, part),
        });
        Model { bones, meshes, root: self.index(count), tag: self.value(&Type::Object, depth) }
    }

    fn asset(&mut self, ty: &Type, depth: usize) -> Value {
        match ty {
            Type::ExternalReference => self.reference().into(),
            Type::Texture | Type::Texture2D => self.texture().into(),
            Type::Texture3D => {
                let layout = self.layout(TextureShape::Volume);
                let [width, height, depth] = layout.size;
                Texture3D {
                    format: layout.format,
                    width,
                    height,
                    depth,
                    levels: self.levels(&layout),
                }
                .into()
            }
            Type::TextureCube => {
                let layout = self.layout(TextureShape::Cube);
                TextureCube {
                    format: layout.format,
                    size: layout.size[0],
                    faces: [(); 6].map(|()| self.levels(&layout)),
                }
                .into()
            }
            Type::SpriteFont => SpriteFont {
                texture: self.texture(),
                glyphs: self.several(4, |it| Glyph {
                    character: it.character(),
                    bounds: it.plain(),
                    cropping: it.plain(),
                    kerning: it.plain(),
                }),
                line_spacing: self.plain(),
                spacing: self.plain(),
                default_character: self.rng.bool().then(|| self.character()),
            }
            .into(),
            Type::SoundEffect => SoundEffect {
                format: WaveFormat {
                    tag: self.plain(),
                    channels: self.plain(),
                    sample_rate: self.plain(),
                    bytes_per_second: self.plain(),
                    block_align: self.plain(),
                    bits_per_sample: self.plain(),
                    extension: self.several(34, Self::plain),
                },
                data: self.several(6000, |it| it.rng.u8(..)),
                loop_start: self.plain(),
                loop_length: self.plain(),
                duration_ms: self.plain(),
            }
            .into(),
            Type::Song => Song { file: self.string(), duration_ms: self.plain() }.into(),
            Type::Video => Video {
                file: self.string(),
                duration_ms: self.plain(),
                width: self.plain(),
                height: self.plain(),
                frames_per_second: self.plain(),
                soundtrack: self.member(),
            }
            .into(),
            Type::VertexDeclaration => self.declaration().into(),
            Type::VertexBuffer => {
                let (declaration, count) = (self.declaration(), self.rng.usize(..5));
                VertexBuffer { data: self.bytes(declaration.stride as usize * count), declaration }
                    .into()
            }
            Type::IndexBuffer if self.rng.bool() => {
                IndexBuffer::U16(self.several(9, Self::plain)).into()
            }
            Type::IndexBuffer => IndexBuffer::U32(self.several(9, Self::plain)).into(),
            Type::Model => self.model(depth).into(),
            _ => self.effect(ty, depth),
        }
    }

    fn effect(&mut self, ty: &Type, depth: usize) -> Value {
        let (texture, diffuse_color, alpha) = (self.reference(), self.plain(), self.plain());
        let (emissive_color, specular_color, specular_power) =
            (self.plain(), self.plain(), self.plain());
        let vertex_color_enabled = self.rng.bool();
        match ty {
            Type::Effect => Effect { bytecode: self.several(40, Self::plain) }.into(),
            Type::EffectMaterial => {
                let parameters =
                    self.several(3, |it| (it.string(), it.value(&Type::Object, depth)));
                EffectMaterial { effect: self.reference(), parameters }.into()
            }
            Type::BasicEffect => BasicEffect {
                texture,
                diffuse_color,
                emissive_color,
                specular_color,
                specular_power,
                alpha,
                vertex_color_enabled,
            }
            .into(),
            Type::AlphaTestEffect => AlphaTestEffect {
                texture,
                alpha_function: self.member(),
                reference_alpha: self.plain(),
                diffuse_color,
                alpha,
                vertex_color_enabled,
            }
            .into(),
            Type::DualTextureEffect => DualTextureEffect {
                texture,
                texture2: self.reference(),
                diffuse_color,
                alpha,
                vertex_color_enabled,
            }
            .into(),
            Type::EnvironmentMapEffect => EnvironmentMapEffect {
                texture,
                environment_map: self.reference(),
                environment_map_amount: self.plain(),
                environment_map_specular: specular_color,
                fresnel_factor: self.plain(),
                diffuse_color,
                emissive_color,
                alpha,
            }
            .into(),
            Type::SkinnedEffect => SkinnedEffect {
                texture,
                weights_per_vertex: self.plain(),
                diffuse_color,
                emissive_color,
                specular_color,
                specular_power,
                alpha,
            }
            .into(),
            _ => panic!("no values are made of {ty}"),
        }
    }
}
