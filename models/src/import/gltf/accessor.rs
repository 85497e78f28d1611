//! Reads accessors: interleaved, sparse, normalised, or replaced by Draco.

use cna_pipeline::Result;
use gltf::json::accessor::{Accessor, ComponentType};
use gltf::json::validation::Checked::Valid;

use super::{Document, invalid, item};

/// The elements of an accessor, as their file stores them, but side by side.
pub(crate) struct Elements<'a> {
    pub component: ComponentType,
    pub normalized: bool,
    /// Components in an element.
    pub width: usize,
    pub bytes: std::borrow::Cow<'a, [u8]>,
}

impl Elements<'_> {
    pub fn count(&self) -> usize {
        self.bytes.len() / (self.width * self.component.size())
    }

    pub fn floats(&self) -> Vec<f32> {
        fn convert<const N: usize>(
            bytes: &[u8],
            most: Option<f32>,
            read: impl Fn([u8; N]) -> f32,
        ) -> Vec<f32> {
            let values = bytes.as_chunks().0.iter().map(|it| read(*it));
            match most {
                Some(most) => values.map(|it| (it / most).max(-1.0)).collect(),
                None => values.collect(),
            }
        }
        let (bytes, most) = (&*self.bytes, |most| self.normalized.then_some(most));
        match self.component {
            ComponentType::I8 => convert(bytes, most(127.0), |it| i8::from_le_bytes(it).into()),
            ComponentType::U8 => convert(bytes, most(255.0), |it| u8::from_le_bytes(it).into()),
            ComponentType::I16 => convert(bytes, most(32767.0), |it| i16::from_le_bytes(it).into()),
            ComponentType::U16 => convert(bytes, most(65535.0), |it| u16::from_le_bytes(it).into()),
            ComponentType::U32 => convert(bytes, None, |it| u32::from_le_bytes(it) as f32),
            ComponentType::F32 => convert(bytes, None, f32::from_le_bytes),
        }
    }

    /// The components, if they are unsigned integers.
    pub fn integers(&self) -> Option<Vec<u32>> {
        let bytes = &*self.bytes;
        Some(match self.component {
            ComponentType::U8 => bytes.iter().map(|&it| it.into()).collect(),
            ComponentType::U16 => {
                bytes.as_chunks().0.iter().map(|it| u16::from_le_bytes(*it).into()).collect()
            }
            ComponentType::U32 => {
                bytes.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)).collect()
            }
            _ => return None,
        })
    }
}

impl Document<'_> {
    /// An accessor's elements. `decoded` stands for its buffer view.
    pub fn elements(
        &self,
        index: usize,
        place: &str,
        decoded: Option<Vec<u8>>,
    ) -> Result<Elements<'_>> {
        let accessor = item(&self.root.accessors, index, place, "accessors")?;
        let place = &format!("accessors[{index}]");
        let (Valid(component), Valid(kind)) = (accessor.component_type, accessor.type_) else {
            return Err(invalid(place, "has an unknown type or componentType"));
        };
        let (component, width) = (component.0, kind.multiplicity());
        let count = usize::try_from(accessor.count.0).unwrap_or(usize::MAX);
        let bytes = match (decoded, accessor.buffer_view) {
            (Some(bytes), _) => bytes.into(),
            (None, Some(view)) => {
                let offset = accessor.byte_offset.map_or(0, |it| it.0);
                self.packed(view.value(), offset, count, component, width, place)?
            }
            (None, None) => self.zeros(count, width * component.size(), place)?.into(),
        };
        let mut elements = Elements { component, normalized: accessor.normalized, width, bytes };
        self.substitute(accessor, &mut elements, place)?;
        Ok(elements)
    }

    /// The finite numbers of an accessor whose elements have one of these widths, and that width.
    pub fn floats(
        &self,
        index: usize,
        widths: &[usize],
        place: &str,
        decoded: Option<Vec<u8>>,
    ) -> Result<(Vec<f32>, usize)> {
        let elements = self.elements(index, place, decoded)?;
        if !widths.contains(&elements.width) {
            let found = elements.width;
            let fault =
                format!("needs {} components, but accessors[{index}] has {found}", widths[0]);
            return Err(invalid(place, fault));
        }
        let values = elements.floats();
        // Without an early exit, the first scan is vectorised.
        if values.iter().fold(false, |found, it| found | !it.is_finite()) {
            let element = values.iter().take_while(|it| it.is_finite()).count() / elements.width;
            return Err(invalid(
                format!("accessors[{index}]"),
                format!("has NaN or infinity in element {element}"),
            ));
        }
        Ok((values, elements.width))
    }

    fn packed(
        &self,
        view: usize,
        offset: u64,
        count: usize,
        component: ComponentType,
        width: usize,
        place: &str,
    ) -> Result<std::borrow::Cow<'_, [u8]>> {
        let bytes = self.view(view, place)?;
        let (json, size) = (&self.root.buffer_views[view], width * component.size());
        let stride = json.byte_stride.map_or(size, |it| it.0);
        if json.byte_stride.is_some() && (stride % 4 != 0 || !(size..=252).contains(&stride)) {
            let fault = format!(
                "has the byteStride {stride}; {place} needs a multiple of 4 from {size} to 252"
            );
            return Err(invalid(format!("bufferViews[{view}]"), fault));
        }
        let alignment = component.size() as u64;
        if !offset.is_multiple_of(alignment)
            || json.byte_offset.is_some_and(|it| it.0 % alignment != 0)
        {
            return Err(invalid(
                place,
                format!("is not aligned to its components of {alignment} bytes"),
            ));
        }
        let len = count
            .checked_sub(1)
            .map_or(Some(0), |last| last.checked_mul(stride)?.checked_add(size));
        let span = usize::try_from(offset).ok().and_then(|it| bytes.get(it..)?.get(..len?));
        let span = span.ok_or_else(|| {
            let room = bytes.len();
            invalid(place, format!("has {count} elements at offset {offset}, past the {room} bytes of bufferViews[{view}]"))
        })?;
        self.allowance.spend(count, width, place)?;
        if stride == size {
            return Ok(span.into());
        }
        let mut packed = Vec::with_capacity(count * size);
        span.chunks(stride).for_each(|it| packed.extend_from_slice(&it[..size]));
        Ok(packed.into())
    }

    fn substitute(&self, accessor: &Accessor, elements: &mut Elements, place: &str) -> Result<()> {
        let Some(sparse) = &accessor.sparse else {
            return Ok(());
        };
        let place = &format!("{place}.sparse");
        let count = usize::try_from(sparse.count.0).unwrap_or(usize::MAX);
        let not_unsigned = || invalid(place, "has indices that are not unsigned integers");
        let Valid(component) = sparse.indices.component_type else {
            return Err(not_unsigned());
        };
        let (view, offset) = (sparse.indices.buffer_view.value(), sparse.indices.byte_offset.0);
        let bytes = self.packed(view, offset, count, component.0, 1, place)?;
        let indices = Elements { component: component.0, normalized: false, width: 1, bytes };
        let (view, offset) = (sparse.values.buffer_view.value(), sparse.values.byte_offset.0);
        let values = self.packed(view, offset, count, elements.component, elements.width, place)?;
        let (size, total) = (elements.width * elements.component.size(), elements.count());
        for (index, value) in
            indices.integers().ok_or_else(not_unsigned)?.into_iter().zip(values.chunks(size))
        {
            let slot = elements.bytes.to_mut().chunks_exact_mut(size).nth(index as usize);
            slot.ok_or_else(|| {
                invalid(place, format!("has the index {index}, but there are {total} elements"))
            })?
            .copy_from_slice(value);
        }
        Ok(())
    }
}
