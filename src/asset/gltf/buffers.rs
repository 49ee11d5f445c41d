//! Buffers and their views, with meshopt compression undone.

use std::{
    borrow::Cow,
    sync::atomic::{AtomicU64, Ordering},
};

use meshoptimizer_rs::{Workspace, codec};
use rayon::prelude::*;
use serde_json::Value;

use super::{
    document::{Document, in_order},
    json::{Json, item, within},
};
use crate::asset::{
    LoadCause,
    files::{Files, Use},
    limits,
};

pub(super) struct Buffers<'a> {
    pub document: &'a Document,
    buffers: Vec<Cow<'a, [u8]>>,
    /// For each view, its bytes if it was compressed.
    expanded: Vec<Option<Vec<u8>>>,
    decoded_bytes: AtomicU64,
    decoded_bytes_limit: u64,
}

impl<'a> Buffers<'a> {
    pub fn load(document: &'a Document, binary: Option<&'a [u8]>, files: &Files) -> Result<Self, LoadCause> {
        let mut buffers: Vec<Cow<'a, [u8]>> = Vec::new();
        let mut total_bytes = 0;
        for (index, buffer) in document.buffers.iter().enumerate() {
            let fallback = meshopt(buffer.extensions.as_ref().map(|all| &all.others))["fallback"].is_true();
            buffers.push(match buffer.uri.as_deref().filter(|_| !fallback) {
                Some(uri) => files.read(uri, Use::Buffer).map_err(within("buffers", index))?.into(),
                None => binary.filter(|_| index == 0).unwrap_or_default().into(),
            });
            total_bytes += buffers[index].len() as u64;
            LoadCause::check_limit("bytes of buffers", total_bytes, limits::FILE_BYTES)?;
        }
        let mut loaded = Self {
            document,
            buffers,
            expanded: Vec::new(),
            decoded_bytes: AtomicU64::new(0),
            decoded_bytes_limit: limits::DECODED_BYTES + total_bytes * limits::DECODED_BYTES_PER_BYTE,
        };
        loaded.expanded = in_order(document.views.par_iter().enumerate().map(|(index, view)| {
            let packing = meshopt(view.extensions.as_ref().map(|all| &all.others));
            packing.is_object().then(|| loaded.expand(packing)).transpose().map_err(within("bufferViews", index))
        }))?;
        Ok(loaded)
    }

    pub fn view(&self, index: usize) -> Result<&[u8], LoadCause> {
        let view = item("bufferViews", &self.document.views, index)?;
        if let Some(bytes) = &self.expanded[index] {
            return Ok(bytes);
        }
        let offset = view.byte_offset.map_or(0, |offset| offset.0);
        self.range(view.buffer.value(), offset as usize, view.byte_length.0 as usize)
            .map_err(within("bufferViews", index))
    }

    /// Accounts for memory about to be allocated, so that a small file cannot ask for a lot.
    pub fn spend(&self, count: usize, bytes_each: usize) -> Result<(), LoadCause> {
        let bytes = (count as u64).saturating_mul(bytes_each as u64).min(1 << 44);
        let total = self.decoded_bytes.fetch_add(bytes, Ordering::Relaxed).saturating_add(bytes);
        LoadCause::check_limit("decoded bytes", total, self.decoded_bytes_limit)
    }

    pub fn unspent_bytes(&self) -> u64 {
        self.decoded_bytes_limit.saturating_sub(self.decoded_bytes.load(Ordering::Relaxed))
    }

    fn range(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8], LoadCause> {
        let bytes = item("buffers", &self.buffers, buffer)?;
        bytes.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
            let name = self.document.buffers[buffer].uri.as_deref().filter(|uri| !uri.starts_with("data:"));
            let name = name.map_or(format!("buffers[{buffer}]"), Into::into);
            let size = bytes.len();
            LoadCause::invalid(format!(
                "{name} is too short: it has {size} bytes, and {length} are wanted from {offset}"
            ))
        })
    }

    fn expand(&self, packing: &Value) -> Result<Vec<u8>, LoadCause> {
        let [buffer, offset, length, count, stride] =
            ["buffer", "byteOffset", "byteLength", "count", "byteStride"].map(|key| packing[key].index().unwrap_or(0));
        let source = self.range(buffer, offset, length)?;
        self.spend(count, stride)?;
        let space = &mut Workspace::default();
        let failed = |error: meshoptimizer_rs::Error| LoadCause::invalid(format!("bad meshopt data: {error}"));
        let mut bytes = match packing["mode"].text() {
            "ATTRIBUTES" => codec::decode_vertex_buffer(count, stride, source, space),
            "TRIANGLES" => codec::decode_index_buffer(count, stride, source, space),
            "INDICES" => codec::decode_index_sequence(count, stride, source, space),
            mode => return Err(LoadCause::Unsupported(format!("the meshopt mode {mode:?}"))),
        }
        .map_err(failed)?;
        match packing["filter"].text() {
            "" | "NONE" => Ok(()),
            "OCTAHEDRAL" => codec::decode_filter_oct(&mut bytes, count, stride, space),
            "QUATERNION" => codec::decode_filter_quat(&mut bytes, count, stride, space),
            "EXPONENTIAL" => codec::decode_filter_exp(&mut bytes, count, stride, space),
            "COLOR" => codec::decode_filter_color(&mut bytes, count, stride, space),
            filter => return Err(LoadCause::Unsupported(format!("the meshopt filter {filter:?}"))),
        }
        .map_err(failed)?;
        Ok(bytes)
    }
}

fn meshopt(extensions: Option<&serde_json::Map<String, Value>>) -> &Value {
    let either = extensions.and_then(|all| all.get("KHR_meshopt_compression").or(all.get("EXT_meshopt_compression")));
    either.unwrap_or(&Value::Null)
}
