//! The glTF reader. The `gltf` crate is only its schema: that crate's validation and accessor
//! readers panic on some files, so every index and length is checked here.

mod accessor;
mod animations;
mod buffers;
mod container;
mod document;
mod draco;
pub(super) mod json;
mod lights;
pub(super) mod materials;
mod meshes;
mod nodes;
mod textures;

pub(super) use document::Document;

use super::{LoadCause, LoadOptions, Material, ModelData, Property, files::Files, find_named, vrm};
use buffers::Buffers;
use json::Json;

pub(super) fn load(bytes: &[u8], files: &Files, options: &LoadOptions) -> Result<ModelData, LoadCause> {
    let (text, binary) = container::split(bytes)?;
    let mut document = Document::parse(text)?;
    vrm::upgrade_materials(&mut document);
    let buffers = Buffers::load(&document, binary, files)?;

    let mut model = ModelData { one_renderer: options.one_renderer, ..ModelData::new() };
    let variants = document.extensions["KHR_materials_variants"]["variants"].items();
    model.variants = variants.iter().map(|variant| variant["name"].text().into()).collect();
    let variant =
        options.variant.as_ref().map(|name| find_named("variant", name, model.variants.iter().map(String::as_str)));
    let variant = variant.transpose()?;

    // Meshes need only the UV sets of their materials, so they do not wait for the images.
    let plans = meshes::chosen_materials(&document, variant)?;
    let (materials, meshes) = rayon::join(
        || materials::load(&document, &buffers, files, &plans, !options.one_renderer),
        || meshes::load(&document, &buffers, &plans),
    );
    let (mesh_warnings, texture_warnings);
    (model.materials, texture_warnings) = materials?;
    (model.meshes, mesh_warnings) = meshes?;
    model.warnings = [texture_warnings, mesh_warnings].concat();
    if plans.iter().flatten().any(|&material| material == document.materials.len()) {
        model.materials.push(Material::default());
    }

    nodes::load(&document, &buffers, &mut model)?;
    lights::load(&document, &mut model)?;
    model.clips = animations::load(&document, &buffers, &model)?;
    vrm::load(&document, &mut model)?;

    let mut channels = model.clips.iter().flat_map(|clip| &clip.0.channels);
    let mut expressions = model.avatar.iter().flat_map(|avatar| &avatar.expressions);
    model.drives_materials = channels.any(|channel| matches!(channel.property, Property::Material(..)))
        || expressions.any(|expression| !expression.materials.is_empty());
    if let Some(copyright) = document.asset["copyright"].as_str() {
        model.terms.push(("copyright".into(), copyright.into()));
    }
    model.sources = files.opened();
    Ok(model)
}
