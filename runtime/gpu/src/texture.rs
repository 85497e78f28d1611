//! Textures, and the surfaces that render targets add to them.

use std::borrow::Cow;

use cna_formats::{TextureLayout, TextureShape};
use cna_render::{Region, RenderError, Result, TargetDescription, TextureDescription};
use wgpu::{TextureFormatFeatureFlags, TextureUsages as Usages, TextureViewDimension};

use crate::context::{Context, device_error};
use crate::formats::{self, Conversion, Storage};

pub struct Texture {
    pub layout: TextureLayout,
    pub storage: Storage,
    pub name: String,
    pub filterable: bool,
    /// What shaders read.
    pub view: wgpu::TextureView,
    pub target: Option<RenderTarget>,
    /// The last submission with a command that uses it.
    pub used: u64,
    texture: wgpu::Texture,
    /// The bytes of each level of each face, where the device holds them decoded.
    originals: Vec<Vec<u8>>,
}

pub struct RenderTarget {
    pub samples: u32,
    pub faces: Vec<Face>,
    pub depth: Option<wgpu::TextureView>,
    /// Whether the depth buffer has yet to get its first values.
    pub depth_is_new: bool,
}

pub struct Face {
    pub levels: Vec<Surface>,
    /// What is drawn to where level 0 cannot be: it has several samples, or more bits.
    pub canvas: Option<Surface>,
    pub is_resolved: bool,
}

/// One image that can be drawn to and copied from.
pub struct Surface {
    pub view: wgpu::TextureView,
    /// Binds it for copying, once that was needed.
    pub group: Option<wgpu::BindGroup>,
}

pub fn dimension(shape: TextureShape) -> TextureViewDimension {
    match shape {
        TextureShape::Flat => TextureViewDimension::D2,
        TextureShape::Cube => TextureViewDimension::Cube,
        TextureShape::Volume => TextureViewDimension::D3,
    }
}

fn face_count(layout: &TextureLayout) -> u32 {
    if layout.shape == TextureShape::Cube { 6 } else { 1 }
}

fn whole_level(layout: &TextureLayout, face: u32, level: u32) -> Region {
    let size = layout.size.map(|side| cna_formats::level_side(side, level as usize));
    Region { face, level, origin: [0; 3], size }
}

impl Texture {
    pub fn new(context: &Context, description: &TextureDescription<'_>) -> Result<Self> {
        let TextureDescription { layout, target, name } = *description;
        let storage = Storage::choose(&layout, context.features);
        let [width, height, depth] = layout.size;
        let drawing = if target.is_some() { Usages::RENDER_ATTACHMENT } else { Usages::empty() };
        let descriptor = wgpu::TextureDescriptor {
            label: Some(name),
            size: wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers: depth * face_count(&layout),
            },
            mip_level_count: layout.level_count as u32,
            sample_count: 1,
            dimension: dimension(layout.shape).compatible_texture_dimension(),
            format: storage.format,
            usage: Usages::TEXTURE_BINDING | Usages::COPY_SRC | Usages::COPY_DST | drawing,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        let texture = context.checked(context.device.create_texture(&descriptor))?;
        let target =
            target.map(|it| RenderTarget::new(context, &texture, &descriptor, storage, it));
        context.checked(Self {
            layout,
            storage,
            name: name.into(),
            filterable: storage.flags(context).contains(TextureFormatFeatureFlags::FILTERABLE),
            view: shader_view(&texture, &layout, storage, name),
            target,
            used: 0,
            texture,
            originals: Vec::new(),
        })
    }

    /// A device's texture starts as zeros, but these need not be what zero bytes convert to.
    /// Gives how many bytes were staged.
    pub fn convert_zeros(&mut self, context: &Context) -> Result<usize> {
        if self.storage.conversion == Conversion::None {
            return Ok(0);
        }
        let (layout, levels) = (self.layout, self.layout.level_count);
        let images = 0..face_count(&layout) as usize * levels;
        let zeros = |image: usize| vec![0; layout.level_len(image % levels)];
        if self.storage.conversion == Conversion::Decode {
            self.originals = images.clone().map(zeros).collect();
        }
        let pixel = vec![0; layout.format.level_len(1, 1)];
        let pixel = self.storage.convert(layout.format, [1, 1], &pixel)?;
        let mut staged_len = 0;
        for image in images.filter(|_| pixel.iter().any(|&it| it != 0)) {
            let region = whole_level(&layout, (image / levels) as u32, (image % levels) as u32);
            let count = region.size.iter().map(|&side| side as usize).product();
            staged_len += self.upload(context, &region, &pixel.repeat(count))?;
        }
        Ok(staged_len)
    }

    /// wgpu cannot rename, so debuggers show the name on the view that draws read.
    pub fn rename(&mut self, name: &str) {
        self.name = name.into();
        self.view = shader_view(&self.texture, &self.layout, self.storage, name);
    }

    /// Takes effect before all commands that are not yet submitted. Gives the bytes staged.
    pub fn write(&mut self, context: &Context, region: &Region, data: &[u8]) -> Result<usize> {
        let (format, [width, height, _]) = (self.layout.format, region.size);
        let mut converted = Cow::Borrowed(data);
        if self.storage.conversion != Conversion::None {
            let slices = data.chunks_exact(format.level_len(width, height));
            let slices = slices.map(|it| self.storage.convert(format, [width, height], it));
            converted = slices.collect::<Result<Vec<_>>>()?.concat().into();
        }
        if self.storage.conversion == Conversion::Decode {
            self.each_original_row(region, |row, at| {
                row.copy_from_slice(&data[at..at + row.len()]);
            })?;
        }
        // The next resolve makes the smaller levels anew, even if nothing was drawn.
        if let Some(target) = self.target.as_mut().filter(|_| self.layout.level_count > 1) {
            target.faces[region.face as usize].is_resolved = false;
        }
        self.upload(context, region, &converted)
    }

    fn upload(&self, context: &Context, region: &Region, data: &[u8]) -> Result<usize> {
        let (place, extent, row_len, rows) = self.locate(region);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(row_len),
            rows_per_image: Some(rows),
        };
        context.queue.write_texture(place, data, layout, extent);
        context.checked(data.len())
    }

    /// Gives what the commands submitted so far leave.
    pub fn read(&mut self, context: &Context, region: &Region, data: &mut [u8]) -> Result<()> {
        if self.storage.conversion == Conversion::Decode {
            return self.each_original_row(region, |row, at| {
                data[at..at + row.len()].copy_from_slice(row)
            });
        }
        let (place, extent, row_len, rows) = self.locate(region);
        let pitch = row_len.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let row_count = rows as usize * extent.depth_or_array_layers as usize;
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = context.buffer(pitch as usize * row_count, usage)?;
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(pitch),
            rows_per_image: Some(rows),
        };
        let mut encoder = context.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(place, destination, extent);
        context.queue.submit([encoder.finish()]);
        // If the mapping fails, so does asking for it.
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        context.wait(None)?;
        let mapped = buffer.get_mapped_range(..).map_err(device_error)?;
        let found = mapped.chunks(pitch as usize).map(|it| &it[..row_len as usize]);
        for (found, row) in found.zip(data.chunks_exact_mut(data.len() / row_count)) {
            match self.storage.conversion {
                Conversion::Unpack(fields) => formats::pack(fields, found, row),
                _ => row.copy_from_slice(found),
            }
        }
        Ok(())
    }

    /// A region on the device: where, how large, the bytes of a row, and the rows of a slice.
    fn locate(
        &self,
        region: &Region,
    ) -> (wgpu::TexelCopyTextureInfo<'_>, wgpu::Extent3d, u32, u32) {
        let ([x, y, z], [width, height, depth]) = (region.origin, region.size);
        let format = self.storage.format;
        let place = wgpu::TexelCopyTextureInfo {
            texture: &self.texture,
            mip_level: region.level,
            origin: wgpu::Origin3d { x, y, z: z + region.face },
            aspect: wgpu::TextureAspect::All,
        };
        let extent =
            wgpu::Extent3d { width, height, depth_or_array_layers: depth }.physical_size(format);
        let (across, down) = format.block_dimensions();
        let block_len = format.block_copy_size(None).unwrap_or_default();
        (place, extent, extent.width / across * block_len, extent.height / down)
    }

    /// Visits the kept bytes of each row of blocks in a region, with their place in packed data.
    fn each_original_row(
        &mut self,
        region: &Region,
        mut visit: impl FnMut(&mut [u8], usize),
    ) -> Result<()> {
        let (format, block) = (self.layout.format, self.layout.format.block());
        let level = whole_level(&self.layout, region.face, region.level);
        if format.block_counts(1, 1) != (1, 1) && region.size[..2] != level.size[..2] {
            let what = format!("part of a level in {format}, whose blocks do not lie in rows");
            return Err(RenderError::Unsupported(what));
        }
        let (level_across, level_down) = format.block_counts(level.size[0], level.size[1]);
        let (across, down) = format.block_counts(region.size[0], region.size[1]);
        let [x, y, z] = region.origin;
        let [x, y, z] = [x / block.width, y / block.height, z].map(|it| it as usize);
        let image = region.face as usize * self.layout.level_count + region.level as usize;
        for row in 0..down * region.size[2] as usize {
            let first = ((z + row / down) * level_down + y + row % down) * level_across + x;
            let bytes = &mut self.originals[image][first * block.len..][..across * block.len];
            visit(bytes, row * across * block.len);
        }
        Ok(())
    }
}

fn shader_view(
    texture: &wgpu::Texture,
    layout: &TextureLayout,
    storage: Storage,
    name: &str,
) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        label: Some(name),
        dimension: Some(dimension(layout.shape)),
        usage: Some(Usages::TEXTURE_BINDING),
        swizzle: storage.swizzle,
        ..Default::default()
    })
}

impl RenderTarget {
    fn new(
        context: &Context,
        texture: &wgpu::Texture,
        descriptor: &wgpu::TextureDescriptor<'_>,
        storage: Storage,
        TargetDescription { depth, samples }: TargetDescription,
    ) -> Self {
        let attachment = |format, usage| {
            let descriptor = wgpu::TextureDescriptor {
                size: wgpu::Extent3d { depth_or_array_layers: 1, ..descriptor.size },
                mip_level_count: 1,
                sample_count: samples,
                format,
                usage: Usages::RENDER_ATTACHMENT | usage,
                ..*descriptor
            };
            context.device.create_texture(&descriptor).create_view(&Default::default())
        };
        let surface = |view| Surface { view, group: None };
        let level = |face, level| {
            surface(texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(TextureViewDimension::D2),
                base_mip_level: level,
                mip_level_count: Some(1),
                base_array_layer: face,
                array_layer_count: Some(1),
                ..Default::default()
            }))
        };
        let has_canvas = samples > 1 || storage.conversion != Conversion::None;
        let faces = (0..descriptor.size.depth_or_array_layers).map(|face| Face {
            levels: (0..descriptor.mip_level_count).map(|it| level(face, it)).collect(),
            canvas: has_canvas
                .then(|| surface(attachment(storage.format, Usages::TEXTURE_BINDING))),
            is_resolved: true,
        });
        Self {
            samples,
            faces: faces.collect(),
            depth: formats::depth_format(depth).map(|it| attachment(it, Usages::empty())),
            depth_is_new: true,
        }
    }
}
