//! A small GLB writer.

use bytemuck::Pod;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Glb {
    pub json: Value,
    pub binary: Vec<u8>,
}

/// A number that an accessor can hold.
pub trait Component: Pod {
    const CODE: u32;
}

impl Component for f32 {
    const CODE: u32 = 5126;
}

impl Component for u16 {
    const CODE: u32 = 5123;
}

impl Component for u8 {
    const CODE: u32 = 5121;
}

impl Glb {
    pub fn new() -> Self {
        let asset = json!({ "version": "2.0", "generator": "inkpass", "copyright": "CC0-1.0" });
        Self { json: json!({ "asset": asset, "scene": 0, "scenes": [{ "nodes": [] }] }), binary: Vec::new() }
    }

    /// Appends to one of the file's lists, and gives the index.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        push(&mut self.json[list], item)
    }

    pub fn node(&mut self, parent: Option<usize>, node: Value) -> usize {
        let index = self.add("nodes", node);
        match parent {
            Some(parent) => push(&mut self.json["nodes"][parent]["children"], index.into()),
            None => push(&mut self.json["scenes"][0]["nodes"], index.into()),
        };
        index
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    pub fn accessor<T: Component, const N: usize>(&mut self, elements: &[[T; N]]) -> usize {
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let view = self.view(bytemuck::cast_slice(elements.as_flattened()));
        self.add(
            "accessors",
            json!({ "bufferView": view, "componentType": T::CODE, "count": elements.len(), "type": kind }),
        )
    }

    /// With the `min` and `max` that positions and key times need.
    pub fn bounded<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let index = self.accessor(elements);
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            self.json["accessors"][index][key] =
                (0..N).map(|axis| elements.iter().map(|e| e[axis]).reduce(pick)).collect();
        }
        index
    }

    /// Adds a linear channel to an animation that exists.
    pub fn channel(&mut self, animation: usize, target: Value, times: usize, values: usize) {
        let animation = &mut self.json["animations"][animation];
        let sampler = push(&mut animation["samplers"], json!({ "input": times, "output": values }));
        push(&mut animation["channels"], json!({ "sampler": sampler, "target": target }));
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let total = 28 + text.len() + self.binary.len();
        [
            b"glTF",
            &word(2),
            &word(total),
            &word(text.len()),
            b"JSON",
            &text[..],
            &word(self.binary.len()),
            b"BIN\0",
            &self.binary,
        ]
        .concat()
    }
}

fn push(list: &mut Value, item: Value) -> usize {
    if list.is_null() {
        *list = json!([]);
    }
    let list = list.as_array_mut().expect("it is a list");
    list.push(item);
    list.len() - 1
}
