//! The one bounds-checked decoder for every form of accessor.

use std::borrow::Cow;

use gltf::json::{
    self,
    accessor::{ComponentType, GenericComponentType, IndexComponentType},
    validation::Checked,
};

use super::{
    buffers::Buffers,
    json::{item, within},
};
use crate::asset::{LoadCause, limits};

/// Elements that are known to lie inside their bytes.
pub(super) struct Accessor<'a> {
    pub count: usize,
    pub width: usize,
    component: ComponentType,
    normalized: bool,
    stride: usize,
    bytes: Cow<'a, [u8]>,
}

impl Buffers<'_> {
    pub fn accessor(&self, index: usize) -> Result<Accessor<'_>, LoadCause> {
        let described = item("accessors", &self.document.accessors, index)?;
        self.locate(described).map_err(within("accessors", index))
    }

    /// All of an accessor's numbers, one after another, and how many make an element.
    pub fn floats(&self, index: usize) -> Result<(Vec<f32>, usize), LoadCause> {
        let accessor = self.accessor(index)?;
        self.spend(accessor.count, 4 * accessor.width)?;
        let mut values = vec![0.0; accessor.count * accessor.width];
        accessor.read_into(0..accessor.count, &mut values, accessor.width);
        Ok((values, accessor.width))
    }

    fn locate(&self, described: &json::Accessor) -> Result<Accessor<'_>, LoadCause> {
        let (Checked::Valid(GenericComponentType(component)), Checked::Valid(kind)) =
            (described.component_type, described.type_)
        else {
            return Err(LoadCause::invalid("its type or componentType is not one of glTF's"));
        };
        LoadCause::check_limit("elements", described.count.0, limits::ACCESSOR_COUNT)?;
        let (count, width) = (described.count.0 as usize, kind.multiplicity());
        let size = width * component.size();
        let mut accessor =
            Accessor { count, width, component, normalized: described.normalized, stride: size, bytes: Cow::default() };
        if let Some(view) = described.buffer_view {
            let bytes = self.view(view.value())?;
            accessor.stride = self.document.views[view.value()].byte_stride.map_or(0, |stride| stride.0).max(size);
            let offset = described.byte_offset.map_or(0, |offset| offset.0);
            accessor.bytes = elements(bytes, offset, count, accessor.stride, size)?.into();
        } else {
            self.spend(count, size)?;
            accessor.bytes = vec![0; count * size].into();
        }
        if let Some(sparse) = &described.sparse {
            self.apply_sparse(&mut accessor, sparse, size).map_err(|cause| cause.at("sparse"))?;
        }
        Ok(accessor)
    }

    fn apply_sparse(
        &self,
        accessor: &mut Accessor<'_>,
        sparse: &json::accessor::sparse::Sparse,
        size: usize,
    ) -> Result<(), LoadCause> {
        let Checked::Valid(IndexComponentType(component)) = sparse.indices.component_type else {
            return Err(LoadCause::invalid("its indices are not unsigned integers"));
        };
        let (count, stride) = (sparse.count.0 as usize, component.size());
        let indices = elements(
            self.view(sparse.indices.buffer_view.value())?,
            sparse.indices.byte_offset.0,
            count,
            stride,
            stride,
        )?;
        let values =
            elements(self.view(sparse.values.buffer_view.value())?, sparse.values.byte_offset.0, count, size, size)?;
        let indices = Accessor { count, width: 1, component, normalized: false, stride, bytes: indices.into() };
        if let Cow::Borrowed(shared) = accessor.bytes {
            self.spend(shared.len(), 1)?;
        }
        for (row, value) in indices.integers().into_iter().zip(values.chunks(size)) {
            if row as usize >= accessor.count {
                return Err(LoadCause::invalid(format!("index {row} is out of range for {} elements", accessor.count)));
            }
            accessor.bytes.to_mut()[row as usize * accessor.stride..][..size].copy_from_slice(value);
        }
        Ok(())
    }
}

fn elements(view: &[u8], offset: u64, count: usize, stride: usize, size: usize) -> Result<&[u8], LoadCause> {
    let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
    let found = view.get(offset as usize..).and_then(|rest| rest.get(..length));
    found.ok_or_else(|| {
        LoadCause::invalid(format!("its {count} elements run past the end of a {}-byte view", view.len()))
    })
}

impl Accessor<'_> {
    pub fn from_floats(values: Vec<f32>, width: usize) -> Self {
        let bytes = bytemuck::cast_slice(&values).to_vec().into();
        Self {
            count: values.len() / width,
            width,
            component: ComponentType::F32,
            normalized: false,
            stride: 4 * width,
            bytes,
        }
    }

    /// Integer colours are fractions even where the file forgets to say so.
    pub fn normalized(self) -> Self {
        Self { normalized: true, ..self }
    }

    /// Writes the leading numbers of each of `rows` to `out`, which has `out_width` for each.
    pub fn read_into(&self, rows: impl Iterator<Item = usize>, out: &mut [f32], out_width: usize) {
        let scale = |largest: f32| if self.normalized { largest.recip() } else { 1.0 };
        let lowest = if self.normalized { -1.0 } else { f32::MIN };
        match self.component {
            ComponentType::F32 => self.convert(rows, out, out_width, f32::from_le_bytes),
            ComponentType::U32 => self.convert(rows, out, out_width, |b| u32::from_le_bytes(b) as f32),
            ComponentType::U8 => self.convert(rows, out, out_width, |[b]| f32::from(b) * scale(255.0)),
            ComponentType::U16 => {
                self.convert(rows, out, out_width, |b| f32::from(u16::from_le_bytes(b)) * scale(65535.0))
            }
            ComponentType::I8 => {
                self.convert(rows, out, out_width, |b| (f32::from(i8::from_le_bytes(b)) * scale(127.0)).max(lowest))
            }
            ComponentType::I16 => {
                self.convert(rows, out, out_width, |b| (f32::from(i16::from_le_bytes(b)) * scale(32767.0)).max(lowest))
            }
        }
    }

    /// The first number of each element, as an index.
    pub fn integers(&self) -> Vec<u32> {
        let (rows, mut out) = (0..self.count, vec![0; self.count]);
        match self.component {
            ComponentType::U8 | ComponentType::I8 => self.convert(rows, &mut out, 1, |[b]| b.into()),
            ComponentType::U16 | ComponentType::I16 => {
                self.convert(rows, &mut out, 1, |b| u16::from_le_bytes(b).into())
            }
            ComponentType::U32 => self.convert(rows, &mut out, 1, u32::from_le_bytes),
            ComponentType::F32 => self.convert(rows, &mut out, 1, |b| f32::from_le_bytes(b) as u32),
        }
        out
    }

    fn convert<const BYTES: usize, T>(
        &self,
        rows: impl Iterator<Item = usize>,
        out: &mut [T],
        out_width: usize,
        number: impl Fn([u8; BYTES]) -> T,
    ) {
        for (row, out) in rows.zip(out.chunks_exact_mut(out_width)) {
            let element = self.bytes[row * self.stride..][..self.width * BYTES].as_chunks().0;
            out.iter_mut().zip(element).for_each(|(out, &bytes)| *out = number(bytes));
        }
    }
}
