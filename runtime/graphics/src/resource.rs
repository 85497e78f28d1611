//! Ties what a renderer holds to the life of a Rust value.

use std::sync::{Arc, Weak};

use cna_render::Resource;

use crate::device::Shared;
use crate::{GraphicsDevice, GraphicsError, Result};

/// A device that may be gone. Resources hold it weakly, because the device holds those that are
/// bound to it.
#[derive(Debug, Clone)]
pub(crate) struct Owner(Weak<Shared>);

impl Owner {
    pub fn new(device: &GraphicsDevice) -> Self {
        Self(Arc::downgrade(&device.0))
    }

    pub fn device(&self) -> Result<GraphicsDevice> {
        self.0.upgrade().map(GraphicsDevice).ok_or(GraphicsError::DeviceDropped)
    }

    pub fn check(&self, device: &GraphicsDevice) -> Result<()> {
        if self.0.as_ptr() != Arc::as_ptr(&device.0) {
            return Err(GraphicsError::WrongDevice);
        }
        Ok(())
    }
}

/// A renderer's resource, which is freed when this is dropped.
#[derive(Debug)]
pub(crate) struct Owned<Id: Copy + Into<Resource>> {
    pub id: Id,
    pub owner: Owner,
}

impl<Id: Copy + Into<Resource>> Owned<Id> {
    pub fn new(device: &GraphicsDevice, id: Id) -> Self {
        Self { id, owner: Owner::new(device) }
    }
}

impl<Id: Copy + Into<Resource>> Drop for Owned<Id> {
    fn drop(&mut self) {
        if let Ok(device) = self.owner.device() {
            device.discard(self.id.into());
        }
    }
}
