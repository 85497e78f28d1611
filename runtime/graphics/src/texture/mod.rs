//! Textures of every shape.

mod shapes;
mod stream;
mod target;

use std::sync::Arc;

use arc_swap::{ArcSwap, Guard};
use bytemuck::Pod;
use cna_formats::{TextureLayout, TextureShape, level_side};
use cna_render::{Region, Target, TargetDescription, TextureDescription, TextureId};
use parking_lot::Mutex;
pub use shapes::{CubeMapFace, Texture2D, Texture3D, TextureCube, Volume};
pub use stream::Fit;
pub use target::{
    RenderTarget2D, RenderTargetBinding, RenderTargetCube, RenderTargetOptions, RenderTargetUsage,
};

use crate::error::require;
use crate::resource::Owned;
use crate::{GraphicsDevice, GraphicsError, Result, SurfaceFormat};

/// A texture of any shape. Clones share it.
#[derive(Debug, Clone)]
pub struct Texture(Arc<ArcSwap<Storage>>);

/// What a texture is now. Hot reload puts another in its place.
#[derive(Debug)]
pub(crate) struct Storage {
    pub texture: Owned<TextureId>,
    pub layout: TextureLayout,
    pub target: Option<RenderTargetOptions>,
    pub can_filter: bool,
    pub can_blend: bool,
    name: Mutex<String>,
}

/// Equal if they are one texture.
impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Texture {}

impl AsRef<Self> for Texture {
    fn as_ref(&self) -> &Self {
        self
    }
}

/// The layout of a texture with one level, or with all.
fn layout(shape: TextureShape, format: SurfaceFormat, size: [u32; 3], mips: bool) -> TextureLayout {
    let one = TextureLayout { shape, format, size, level_count: 1 };
    TextureLayout { level_count: if mips { one.full_level_count() } else { 1 }, ..one }
}

impl Texture {
    fn new(
        device: &GraphicsDevice,
        layout: TextureLayout,
        target: Option<RenderTargetOptions>,
    ) -> Result<Self> {
        layout.check()?;
        let (limits, format) = (device.capabilities(), layout.format);
        let most = match layout.shape {
            TextureShape::Volume => limits.max_volume_size,
            _ => limits.max_texture_size,
        };
        if let Some(side) = layout.size.into_iter().find(|&side| side > most) {
            let what = format!("a texture {side} pixels along a side (its limit is {most})");
            return Err(GraphicsError::unsupported(what));
        }
        let support = device.format_support(format);
        if !support.texture {
            return Err(GraphicsError::unsupported(format!("{format} textures")));
        }
        let description = target
            .map(|it| TargetDescription { depth: it.depth_format, samples: it.multi_sample_count });
        if let Some(TargetDescription { samples, .. }) = description
            && !support.sample_counts.contains(&samples)
        {
            return Err(GraphicsError::unsupported(format!(
                "{format} render targets of {samples} samples a pixel (it has {:?})",
                support.sample_counts
            )));
        }
        let description = TextureDescription { layout, target: description, name: "" };
        let id = device.lock().renderer.create_texture(&description)?;
        Ok(Self(Arc::new(ArcSwap::from_pointee(Storage {
            texture: Owned::new(device, id),
            layout,
            target,
            can_filter: support.filter,
            can_blend: support.blend,
            name: Mutex::default(),
        }))))
    }

    /// A texture with the levels of each face.
    fn filled(
        device: &GraphicsDevice,
        layout: TextureLayout,
        faces: &[Vec<Vec<u8>>],
    ) -> Result<Self> {
        layout.check()?;
        let levels = || {
            let faces = faces.iter().zip(0..);
            faces.flat_map(|(levels, face)| levels.iter().enumerate().map(move |it| (face, it)))
        };
        // The data is checked first, so that a damaged size cannot ask for a vast texture.
        levels().try_for_each(|(_, (level, data))| layout.check_level(level, data.len()))?;
        let texture = Self::new(device, layout, None)?;
        for (face, (level, data)) in levels() {
            texture.write(face, level, None, &data[..layout.level_len(level)])?;
        }
        Ok(texture)
    }

    pub(crate) fn storage(&self) -> Guard<Arc<Storage>> {
        self.0.load()
    }

    /// Tells textures apart for as long as they live.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// The device that it is on.
    pub fn graphics_device(&self) -> Result<GraphicsDevice> {
        self.storage().texture.owner.device()
    }

    /// How its pixels are stored.
    pub fn format(&self) -> SurfaceFormat {
        self.storage().layout.format
    }

    /// How many mipmap levels it has, the largest included.
    pub fn level_count(&self) -> usize {
        self.storage().layout.level_count
    }

    /// The name that errors and graphics debuggers call it by. An asset's is its own.
    pub fn name(&self) -> String {
        self.storage().name()
    }

    /// Changes its [`name`](Self::name).
    pub fn set_name(&self, name: &str) {
        let storage = self.storage();
        name.clone_into(&mut storage.name.lock());
        if let Ok(device) = storage.texture.owner.device() {
            device.lock().renderer.name_texture(storage.texture.id, name);
        }
    }

    /// Makes this and all its clones show `newer`, a texture of the same type. For hot reload.
    #[doc(hidden)]
    pub fn follow(&self, newer: &Self) {
        self.0.store(newer.0.load_full());
    }

    fn write<T: Pod>(
        &self,
        face: u32,
        level: usize,
        part: Option<Volume>,
        data: &[T],
    ) -> Result<()> {
        let (storage, data) = (self.storage(), bytemuck::cast_slice(data));
        let region = storage.region(face, level, part, data.len())?;
        let device = storage.texture.owner.device()?;
        let mut core = device.lock();
        core.settle_targets()?;
        Ok(core.renderer.write_texture(storage.texture.id, &region, data)?)
    }

    fn read<T: Pod>(
        &self,
        face: u32,
        level: usize,
        part: Option<Volume>,
        data: &mut [T],
    ) -> Result<()> {
        let (storage, data) = (self.storage(), bytemuck::cast_slice_mut(data));
        let region = storage.region(face, level, part, data.len())?;
        let device = storage.texture.owner.device()?;
        let mut core = device.lock();
        core.resolve_if_current(Target { texture: storage.texture.id, face })?;
        Ok(core.renderer.read_texture(storage.texture.id, &region, data)?)
    }
}

impl Storage {
    pub fn name(&self) -> String {
        self.name.lock().clone()
    }

    /// The part of a level that `len` bytes are copied to or from.
    fn region(&self, face: u32, level: usize, part: Option<Volume>, len: usize) -> Result<Region> {
        let TextureLayout { format, level_count, .. } = self.layout;
        require!(
            level < level_count,
            Argument,
            "the texture has {level_count} levels, so none is {level}"
        );
        let whole = self.layout.size.map(|side| level_side(side, level));
        let Volume { origin, size } = part.unwrap_or(Volume { origin: [0; 3], size: whole });
        let block = format.block();
        for (axis, unit) in [block.width, block.height, 1].into_iter().enumerate() {
            let (start, end) = (origin[axis], origin[axis].saturating_add(size[axis]));
            require!(
                start < end && end <= whole[axis],
                Argument,
                "the area is empty or lies outside level {level}, whose size is {whole:?}"
            );
            require!(
                start % unit == 0 && (end % unit == 0 || end == whole[axis]),
                Argument,
                "an area of a {format} texture must be whole blocks of {unit} pixels"
            );
        }
        let needed = format.level_len(size[0], size[1]) * size[2] as usize;
        require!(len == needed, Argument, "the area takes {needed} bytes of {format}, not {len}");
        Ok(Region { face, level: level as u32, origin, size })
    }
}
