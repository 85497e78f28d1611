//! The textures and samplers of a draw, as one bind group that is kept for the next time.

use cna_formats::effect::Stage;
use cna_render::{Binding, Filter, Result, SamplerState, Table, TextureAddressMode};
use cna_translate::wgsl::texture_binding;
use foldhash::HashMap;
use wgpu::{BindingResource, BindingType, SamplerBindingType, ShaderStages};

use crate::context::Context;
use crate::texture::{self, Texture};

/// Above this many, all groups are forgotten at the next submission.
const MAX_GROUPS: usize = 1 << 16;

/// The part of a sampler's state that the device holds. Shaders add the level bias.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Sampling {
    filters: [Filter; 2],
    mip_filter: Option<Filter>,
    address: [TextureAddressMode; 3],
    anisotropy: u8,
    first_level: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Slot {
    texture: u32,
    sampling: Sampling,
    binding: u8,
    stages: ShaderStages,
}

#[derive(Default)]
pub struct Bindings {
    groups: HashMap<Box<[Slot]>, wgpu::BindGroup>,
    samplers: HashMap<Sampling, wgpu::Sampler>,
    /// Those of the draw that is being noted.
    slots: Vec<Slot>,
    /// A bit for each of these whose texture cannot be filtered, which changes the layout.
    pub unfilterable: u32,
    last: Option<(Vec<Slot>, wgpu::BindGroup)>,
}

impl Bindings {
    pub fn begin(&mut self) {
        self.slots.clear();
        self.unfilterable = 0;
    }

    /// Adds what one Direct3D 9 stage reads, or else both stages of a native program.
    pub fn add(
        &mut self,
        stage: Option<Stage>,
        bindings: &[Binding],
        textures: &mut Table<Texture>,
        submission: u64,
    ) {
        for (position, it) in bindings.iter().enumerate() {
            let texture = &mut textures[it.texture.0];
            texture.used = submission;
            self.unfilterable |= u32::from(!texture.filterable) << (self.slots.len() % 32);
            self.slots.push(Slot {
                texture: it.texture.0,
                sampling: Sampling::new(&it.sampler),
                binding: texture_binding(stage.unwrap_or(Stage::Pixel), position) as u8,
                stages: match stage {
                    Some(Stage::Vertex) => ShaderStages::VERTEX,
                    Some(Stage::Pixel) => ShaderStages::FRAGMENT,
                    None => ShaderStages::VERTEX_FRAGMENT,
                },
            });
        }
    }

    pub fn layout(
        &self,
        context: &Context,
        textures: &Table<Texture>,
    ) -> Option<wgpu::BindGroupLayout> {
        let entries = self.slots.iter().flat_map(|slot| {
            let Texture { filterable, layout, .. } = textures[slot.texture];
            let texture = BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Float { filterable },
                view_dimension: texture::dimension(layout.shape),
                multisampled: false,
            };
            let sampler = BindingType::Sampler(match filterable {
                true => SamplerBindingType::Filtering,
                false => SamplerBindingType::NonFiltering,
            });
            (slot.binding.into()..).zip([texture, sampler]).map(|(binding, ty)| {
                wgpu::BindGroupLayoutEntry { binding, visibility: slot.stages, ty, count: None }
            })
        });
        (!self.slots.is_empty()).then(|| context.group_layout(&entries.collect::<Vec<_>>()))
    }

    pub fn group(
        &mut self,
        context: &Context,
        textures: &Table<Texture>,
    ) -> Result<Option<&wgpu::BindGroup>> {
        if self.slots.is_empty() {
            return Ok(None);
        }
        if self.last.as_ref().is_none_or(|it| it.0 != self.slots) {
            let group = match self.groups.get(&self.slots[..]) {
                Some(group) => group.clone(),
                None => self.create(context, textures)?,
            };
            let mut slots = self.last.take().map(|it| it.0).unwrap_or_default();
            slots.clone_from(&self.slots);
            self.last = Some((slots, group));
        }
        Ok(self.last.as_ref().map(|it| &it.1))
    }

    fn create(&mut self, context: &Context, textures: &Table<Texture>) -> Result<wgpu::BindGroup> {
        for Slot { sampling, .. } in &self.slots {
            if !self.samplers.contains_key(sampling) {
                let sampler = context.device.create_sampler(&sampling.descriptor());
                self.samplers.insert(*sampling, context.checked(sampler)?);
            }
        }
        let entries = self.slots.iter().flat_map(|slot| {
            let texture = BindingResource::TextureView(&textures[slot.texture].view);
            let sampler = BindingResource::Sampler(&self.samplers[&slot.sampling]);
            let resources = (slot.binding.into()..).zip([texture, sampler]);
            resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
        });
        let layout = self.layout(context, textures).expect("there is a texture");
        let group = context.group(&layout, &entries.collect::<Vec<_>>())?;
        self.groups.insert(self.slots[..].into(), group.clone());
        Ok(group)
    }

    pub fn is_crowded(&self) -> bool {
        self.groups.len() > MAX_GROUPS
    }

    /// Keeps only the groups whose textures all pass a test.
    pub fn retain(&mut self, keep: impl Fn(u32) -> bool) {
        self.groups.retain(|slots, _| slots.iter().all(|it| keep(it.texture)));
        self.last = None;
    }
}

impl Sampling {
    fn new(state: &SamplerState) -> Self {
        Self {
            filters: [state.mag_filter, state.min_filter],
            mip_filter: state.mip_filter,
            address: state.address,
            anisotropy: state.max_anisotropy.clamp(1, 16),
            first_level: state.max_mip_level.min(16),
        }
    }

    fn descriptor(&self) -> wgpu::SamplerDescriptor<'static> {
        let is_anisotropic = self.anisotropy > 1;
        let [mag_filter, min_filter] = self.filters.map(|it| match it {
            Filter::Point if !is_anisotropic => wgpu::FilterMode::Nearest,
            _ => wgpu::FilterMode::Linear,
        });
        let [address_mode_u, address_mode_v, address_mode_w] = self.address.map(|it| match it {
            TextureAddressMode::Wrap => wgpu::AddressMode::Repeat,
            TextureAddressMode::Clamp => wgpu::AddressMode::ClampToEdge,
            TextureAddressMode::Mirror => wgpu::AddressMode::MirrorRepeat,
        });
        let lod_min_clamp = f32::from(self.first_level);
        wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            address_mode_w,
            mag_filter,
            min_filter,
            mipmap_filter: match is_anisotropic || self.mip_filter == Some(Filter::Linear) {
                true => wgpu::MipmapFilterMode::Linear,
                false => wgpu::MipmapFilterMode::Nearest,
            },
            lod_min_clamp,
            lod_max_clamp: match self.mip_filter {
                Some(_) => 32.0,
                None if is_anisotropic => lod_min_clamp,
                // This rounds to the first level, yet still tells minifying from magnifying.
                None => lod_min_clamp + 0.25,
            },
            anisotropy_clamp: self.anisotropy.into(),
            ..Default::default()
        }
    }
}
