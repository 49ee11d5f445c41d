//! Loads and poses whatever it is given. An input that starts with `{` is JSON, then a zero byte,
//! then a binary chunk; it is wrapped as a GLB, so that mutations need not keep its lengths right.

#![no_main]

use inkpass::{Framing, Model, Scene};

fn as_glb(input: &[u8]) -> Vec<u8> {
    let (json, rest) = input.split_at(input.iter().position(|&byte| byte == 0).unwrap_or(input.len()));
    let binary = rest.get(1..).unwrap_or_default();
    let [version, total, json_length, binary_length] =
        [2, 28 + json.len() + binary.len(), json.len(), binary.len()].map(|number| (number as u32).to_le_bytes());
    [b"glTF", &version, &total, &json_length, b"JSON", json, &binary_length, b"BIN\0", binary].concat()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let bytes = if input.starts_with(b"{") { as_glb(input) } else { input.to_vec() };
    let Ok(model) = Model::from_bytes("fuzz", &bytes) else { return };
    let mut scene = Scene::new();
    let instance = scene.place(&model);
    let id = instance.id();
    _ = (instance.play_named("0"), instance.set_relaxed(true), instance.set_expression("0", 1.0));
    scene.time = 0.3;
    _ = (scene.frame(&Framing::default(), [64, 64]), scene.camera(id, "0"));
});
