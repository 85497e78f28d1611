//! The wgpu device, the errors that it reports, and what is made on it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cna_render::{RenderError, Result};
use wgpu::Features;

/// What is used where the adapter has it.
pub const OPTIONAL_FEATURES: Features = Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES
    .union(Features::TEXTURE_COMPONENT_SWIZZLE)
    .union(Features::TEXTURE_COMPRESSION_BC)
    .union(Features::TEXTURE_FORMAT_16BIT_NORM)
    .union(Features::FLOAT32_FILTERABLE)
    .union(Features::FLOAT32_BLENDABLE)
    .union(Features::POLYGON_MODE_LINE);

/// How much a renderer has asked of wgpu since it was made.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    /// Pipelines created.
    pub pipelines: u64,
    /// Buffers created, apart from those in which wgpu itself stages textures and large writes.
    pub buffers: u64,
    /// Bind groups created.
    pub bind_groups: u64,
    /// Render passes submitted.
    pub render_passes: u64,
}

/// Reads a renderer's [`Counts`], also after the renderer was handed to a device.
#[derive(Debug, Clone, Default)]
pub struct Counters(Arc<Mutex<Counts>>);

impl Counters {
    /// The counts so far.
    pub fn read(&self) -> Counts {
        *self.edit()
    }

    pub(crate) fn edit(&self) -> MutexGuard<'_, Counts> {
        lock(&self.0)
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn device_error(error: impl ToString) -> RenderError {
    RenderError::Device(error.to_string())
}

#[derive(Default)]
struct Faults {
    /// The first since the last check.
    reported: Option<RenderError>,
    lost: Option<RenderError>,
}

pub struct Context {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub features: Features,
    pub limits: wgpu::Limits,
    pub counters: Counters,
    faults: Arc<Mutex<Faults>>,
}

/// Whether the machine has a real GPU, and not only a driver that imitates one.
pub fn has_hardware() -> bool {
    let adapters = pollster::block_on(instance().enumerate_adapters(wgpu::Backends::all()));
    adapters.iter().any(|it| it.get_info().device_type != wgpu::DeviceType::Cpu)
}

pub fn instance() -> wgpu::Instance {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    // Labels stay, for graphics debuggers. `WGPU_VALIDATION=1` turns on the driver's own checks.
    descriptor.flags = wgpu::InstanceFlags::DEBUG;
    wgpu::Instance::new(descriptor.with_env())
}

impl Context {
    pub fn open(
        instance: wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
        wanted: Features,
    ) -> Result<Self> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| {
            device_error(
                "there is no Vulkan, Metal or Direct3D 12 adapter; install a graphics driver, \
                 or use the software renderer",
            )
        })?;
        let (features, limits) = (adapter.features() & wanted, adapter.limits());
        let descriptor = wgpu::DeviceDescriptor {
            required_features: features,
            required_limits: limits.clone(),
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(device_error)?;

        let faults = Arc::<Mutex<Faults>>::default();
        let shared = faults.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            lock(&shared).reported.get_or_insert(match error {
                wgpu::Error::OutOfMemory { .. } => RenderError::OutOfMemory,
                other => device_error(other),
            });
        }));
        let shared = faults.clone();
        device.set_device_lost_callback(move |_, message| {
            lock(&shared).lost = Some(device_error(format!("it was lost: {message}")));
        });
        let counters = Counters::default();
        Ok(Self { instance, adapter, device, queue, features, limits, counters, faults })
    }

    /// Returns what wgpu has reported. Every call into wgpu is followed by this.
    pub fn check(&self) -> Result<()> {
        let mut faults = lock(&self.faults);
        let reported = faults.reported.take();
        faults.lost.clone().or(reported).map_or(Ok(()), Err)
    }

    /// Passes on what was just made, unless making it failed.
    pub fn checked<T>(&self, made: T) -> Result<T> {
        self.check().map(|()| made)
    }

    /// Waits for a submission, or for all.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let outcome = self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        self.check()?;
        outcome.map(drop).map_err(device_error)
    }

    pub fn buffer(&self, len: usize, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        if len as u64 > self.limits.max_buffer_size {
            return Err(RenderError::OutOfMemory);
        }
        self.counters.edit().buffers += 1;
        let size = len as u64;
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.checked(self.device.create_buffer(&descriptor))
    }

    pub fn group_layout(&self, entries: &[wgpu::BindGroupLayoutEntry]) -> wgpu::BindGroupLayout {
        self.device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
    }

    pub fn group(
        &self,
        layout: &wgpu::BindGroupLayout,
        entries: &[wgpu::BindGroupEntry<'_>],
    ) -> Result<wgpu::BindGroup> {
        self.counters.edit().bind_groups += 1;
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries };
        self.checked(self.device.create_bind_group(&descriptor))
    }

    pub fn module(&self, source: wgpu::ShaderSource<'_>) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    pub fn pipeline(&self, parts: PipelineParts<'_>) -> Result<wgpu::RenderPipeline> {
        self.counters.edit().pipelines += 1;
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: parts.groups,
            ..Default::default()
        });
        let [(vertex, vertex_entry), (pixel, pixel_entry)] = parts.stages;
        self.checked(self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: vertex,
                entry_point: vertex_entry,
                compilation_options: Default::default(),
                buffers: parts.buffers,
            },
            primitive: parts.primitive,
            depth_stencil: parts.depth_stencil,
            multisample: parts.multisample,
            fragment: Some(wgpu::FragmentState {
                module: pixel,
                entry_point: pixel_entry,
                compilation_options: Default::default(),
                targets: parts.targets,
            }),
            multiview_mask: None,
            cache: None,
        }))
    }
}

/// What differs between pipelines.
pub struct PipelineParts<'a> {
    pub groups: &'a [Option<&'a wgpu::BindGroupLayout>],
    /// The vertex and pixel shaders, with their entry points where a module has several.
    pub stages: [(&'a wgpu::ShaderModule, Option<&'a str>); 2],
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub primitive: wgpu::PrimitiveState,
    pub depth_stencil: Option<wgpu::DepthStencilState>,
    pub multisample: wgpu::MultisampleState,
    pub targets: &'a [Option<wgpu::ColorTargetState>],
}
