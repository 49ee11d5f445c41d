//! `KHR_draco_mesh_compression`.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use serde_json::Value;

use super::{accessor::Accessor, buffers::Buffers, json::Json};
use crate::asset::LoadCause;

pub(super) struct Draco<'a> {
    mesh: Mesh,
    ids: &'a Value,
}

impl<'a> Draco<'a> {
    pub fn decode(buffers: &Buffers<'_>, extension: &'a Value) -> Result<Self, LoadCause> {
        let view = extension["bufferView"].index().ok_or_else(|| LoadCause::invalid("Draco data has no bufferView"))?;
        let bytes = buffers.unspent_bytes();
        let limits = DecodeLimits::default()
            .with_max_decoded_bytes(bytes)
            .with_max_points(bytes / 64)
            .with_max_faces(bytes / 64);
        let mut mesh = Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(buffers.view(view)?).with_limits(limits), &mut mesh)
            .map_err(|error| LoadCause::invalid(format!("bad Draco data: {error}")))?;
        buffers.spend(mesh.num_faces() + mesh.num_points(), 12)?;
        Ok(Self { mesh, ids: &extension["attributes"] })
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    pub fn attribute(&self, name: &str, normalized: bool) -> Option<Accessor<'static>> {
        let attribute = self.mesh.attribute_by_unique_id(self.ids[name].index()? as u32)?;
        let width = usize::from(attribute.num_components()).clamp(1, 4);
        let mut values = attribute.read_f32s(self.mesh.num_points(), width);
        let largest = match attribute.data_type() {
            DataType::Int8 => 127.0,
            DataType::Uint8 => 255.0,
            DataType::Int16 => 32767.0,
            DataType::Uint16 => 65535.0,
            _ => 1.0,
        };
        if normalized {
            values.iter_mut().for_each(|value| *value /= largest);
        }
        Some(Accessor::from_floats(values, width))
    }
}
