//! Allocations that may be too large.

/// `len` copies of a value, or an error if there is no room for them.
pub fn filled<T: Clone>(value: T, len: usize) -> cna_render::Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(len).map_err(|_| cna_render::RenderError::OutOfMemory)?;
    items.resize(len, value);
    Ok(items)
}

/// The same of zeros, which the system need not make until they are used.
pub fn zeroed<T: bytemuck::Zeroable>(len: usize) -> cna_render::Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| cna_render::RenderError::OutOfMemory)
}
