//! The file's JSON as typed lists, with exporters' habits repaired.

use std::collections::{BTreeMap, HashMap};

use gltf::json;
use rayon::prelude::*;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};

use super::json::{Json, within};
use crate::asset::{LoadCause, limits};

/// Extensions that a file may require. Every `KHR_materials_*` is also taken, with a toon reading.
const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
    "VRM",
    "VRMC_materials_hdr_emissiveMultiplier",
    "VRMC_materials_mtoon",
    "VRMC_node_constraint",
    "VRMC_springBone",
    "VRMC_vrm",
    "VRMC_vrm_animation",
];

pub(in crate::asset) struct Document {
    pub accessors: Vec<json::Accessor>,
    pub animations: Vec<Animation>,
    pub buffers: Vec<json::Buffer>,
    pub views: Vec<json::buffer::View>,
    pub images: Vec<json::Image>,
    pub meshes: Vec<Mesh>,
    pub nodes: Vec<json::Node>,
    pub samplers: Vec<json::texture::Sampler>,
    pub skins: Vec<json::Skin>,
    // These are mostly extensions and optional values, so they stay untyped.
    pub asset: Value,
    pub cameras: Vec<Value>,
    pub extensions: Value,
    pub materials: Vec<Value>,
    pub scene: Value,
    pub scenes: Vec<Value>,
    pub textures: Vec<Value>,
}

// The schema crate drops colour and UV morph targets and rejects pointer channels, hence these.

#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::asset) struct Mesh {
    pub name: String,
    pub primitives: Vec<Primitive>,
    pub weights: Vec<f32>,
}

pub(super) type Attributes = BTreeMap<String, usize>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::asset) struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<usize>,
    pub material: Option<usize>,
    pub mode: Option<u32>,
    pub targets: Vec<Attributes>,
    pub extensions: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::asset) struct Animation {
    pub name: String,
    pub channels: Vec<Channel>,
    pub samplers: Vec<json::animation::Sampler>,
}

#[derive(Deserialize)]
pub(in crate::asset) struct Channel {
    pub sampler: usize,
    pub target: Target,
}

#[derive(Deserialize)]
pub(in crate::asset) struct Target {
    pub node: Option<usize>,
    pub path: String,
    #[serde(default)]
    pub extensions: Value,
}

struct Members<'a>(HashMap<String, &'a RawValue>);

impl Members<'_> {
    fn value(&self, key: &str) -> Result<Value, LoadCause> {
        self.0.get(key).map_or(Ok(Value::Null), |raw| parse(raw).map_err(|cause| cause.at(key)))
    }

    fn list<T: DeserializeOwned + Send>(&self, key: &str) -> Result<Vec<T>, LoadCause> {
        let text = self.0.get(key).map_or("null", |raw| raw.get());
        let items: Option<Vec<&RawValue>> =
            serde_json::from_str(text).map_err(|_| LoadCause::invalid("expected a list").at(key))?;
        let items = items.unwrap_or_default().into_par_iter().with_min_len(512).enumerate();
        in_order(items.map(|(index, raw)| parse(raw).map_err(within(key, index))))
    }
}

/// Collects parallel results so that the error reported is always the first.
pub(super) fn in_order<T: Send>(
    results: impl ParallelIterator<Item = Result<T, LoadCause>>,
) -> Result<Vec<T>, LoadCause> {
    results.collect::<Vec<_>>().into_iter().collect()
}

impl Document {
    pub(super) fn parse(text: &[u8]) -> Result<Self, LoadCause> {
        // Old exporters write names in the local code page.
        let text = String::from_utf8_lossy(text);
        let root = serde_json::from_str(&text).map_err(|error| LoadCause::Format(format!("bad JSON: {error}")));
        let root = Members(root?);
        let asset = root.value("asset")?;
        match asset["version"].to_string().trim_matches('"') {
            "null" => return Err(LoadCause::Format("it is JSON but not glTF: there is no asset.version".into())),
            version if !version.starts_with('2') => return Err(LoadCause::Unsupported(format!("glTF {version}"))),
            _ => {}
        }
        let required = root.value("extensionsRequired")?;
        let lacking = |name: &&str| !SUPPORTED.contains(name) && !name.starts_with("KHR_materials_");
        if let Some(name) = required.items().iter().map(Json::text).find(lacking) {
            return Err(LoadCause::Unsupported(format!("the required extension {name}")));
        }
        let document = Self {
            accessors: root.list("accessors")?,
            animations: root.list("animations")?,
            buffers: root.list("buffers")?,
            views: root.list("bufferViews")?,
            images: root.list("images")?,
            meshes: root.list("meshes")?,
            nodes: root.list("nodes")?,
            samplers: root.list("samplers")?,
            skins: root.list("skins")?,
            asset,
            cameras: root.list("cameras")?,
            extensions: root.value("extensions")?,
            materials: root.list("materials")?,
            scene: root.value("scene")?,
            scenes: root.list("scenes")?,
            textures: root.list("textures")?,
        };
        LoadCause::check_limit("nodes", document.nodes.len() as u64, limits::NODES)?;
        Ok(document)
    }

    pub fn node_extension(&self, node: usize, name: &str) -> &Value {
        self.nodes[node].extensions.as_ref().and_then(|all| all.others.get(name)).unwrap_or(&Value::Null)
    }
}

fn parse<T: DeserializeOwned>(raw: &RawValue) -> Result<T, LoadCause> {
    // Tidy items, which are nearly all, skip the tree that a repair needs.
    serde_json::from_str(raw.get()).or_else(|_| {
        let mut value = serde_json::from_str(raw.get()).map_err(LoadCause::invalid)?;
        repair(&mut value);
        serde_path_to_error::deserialize(value).map_err(LoadCause::invalid)
    })
}

/// Drops members that are null or -1, which mean "none", and makes 3.0 an integer.
fn repair(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null() && member.as_f64() != Some(-1.0));
            members.values_mut().for_each(repair);
        }
        Value::Array(items) => items.iter_mut().for_each(repair),
        Value::Number(number) => {
            if let Some(whole) = number.as_f64().filter(|n| n.fract() == 0.0 && n.abs() < 1e15) {
                *value = (whole as i64).into();
            }
        }
        _ => {}
    }
}
