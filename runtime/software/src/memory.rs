//! Allocations that may be too large.

/// `len` zeros, which the system need not make until they are used, or an error if there is no room.
pub fn zeroed<T: bytemuck::Zeroable>(len: usize) -> cna_render::Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| cna_render::RenderError::OutOfMemory)
}
