//! Chooses and starts a renderer.

use std::fmt;
use std::sync::Arc;

use crate::{GraphicsError, RenderError, Renderer, Result, Window};

/// Which renderer draws. Each is a cargo feature of the same name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RendererKind {
    /// The processor. It needs no window, driver or GPU.
    Software,
    /// Vulkan, Metal or Direct3D 12.
    Gpu,
}

impl std::str::FromStr for RendererKind {
    type Err = GraphicsError;

    fn from_str(name: &str) -> Result<Self> {
        let kind = [Self::Software, Self::Gpu].into_iter().find(|it| it.to_string() == name);
        kind.ok_or_else(|| {
            GraphicsError::Argument(format!("`{name}` is neither `software` nor `gpu`"))
        })
    }
}

impl fmt::Display for RendererKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Software => "software",
            Self::Gpu => "gpu",
        })
    }
}

impl RendererKind {
    /// Whether [`Gpu`](Self::Gpu) would find real hardware, and not a driver that imitates it.
    pub fn has_gpu() -> bool {
        #[cfg(feature = "gpu")]
        return cna_gpu::has_hardware();
        #[cfg(not(feature = "gpu"))]
        false
    }

    pub(super) fn start(self, window: Option<Arc<dyn Window>>) -> Result<Box<dyn Renderer>> {
        match (self, window) {
            #[cfg(feature = "software")]
            (Self::Software, None) => Ok(Box::new(cna_software::SoftwareRenderer::new()?)),
            #[cfg(all(feature = "software", feature = "window"))]
            (Self::Software, Some(it)) => {
                Ok(Box::new(cna_software::SoftwareRenderer::for_window(it)?))
            }
            #[cfg(feature = "gpu")]
            (Self::Gpu, None) => Ok(Box::new(cna_gpu::GpuRenderer::new()?)),
            #[cfg(feature = "gpu")]
            (Self::Gpu, Some(it)) => Ok(Box::new(cna_gpu::GpuRenderer::for_window(it)?)),
            #[allow(unreachable_patterns, reason = "it depends on the features")]
            _ => Err(RenderError::Device(format!("the `{self}` feature of `cna` is off")).into()),
        }
    }
}
