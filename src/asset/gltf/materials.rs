//! Materials: core glTF, the extensions that have a toon reading, and MToon 1.0.

use std::collections::BTreeSet;

use glam::Vec2;
use serde_json::Value;

use super::{
    buffers::Buffers,
    document::Document,
    json::Json,
    textures::{self, Textures},
};
use crate::asset::{
    AlphaMode, LoadCause, Map, Material, Outline, Slot,
    files::Files,
    material::{MToon, UV_SETS},
};

/// Where a slot's texture lies in a material's JSON.
pub(in crate::asset) fn pointer(slot: Slot) -> &'static str {
    match slot {
        Slot::Base => "/pbrMetallicRoughness/baseColorTexture",
        Slot::Emissive => "/emissiveTexture",
        Slot::Normal => "/normalTexture",
        Slot::Shade => "/extensions/VRMC_materials_mtoon/shadeMultiplyTexture",
        Slot::ShadingShift => "/extensions/VRMC_materials_mtoon/shadingShiftTexture",
        Slot::Matcap => "/extensions/VRMC_materials_mtoon/matcapTexture",
        Slot::Rim => "/extensions/VRMC_materials_mtoon/rimMultiplyTexture",
        Slot::OutlineWidth => "/extensions/VRMC_materials_mtoon/outlineWidthMultiplyTexture",
        Slot::UvMask => "/extensions/VRMC_materials_mtoon/uvAnimationMaskTexture",
    }
}

fn texture_info(material: &Value, slot: Slot) -> &Value {
    match &material["extensions"]["KHR_materials_pbrSpecularGlossiness"] {
        glossy if slot == Slot::Base && glossy.is_object() => &glossy["diffuseTexture"],
        _ => material.pointer(pointer(slot)).unwrap_or(&Value::Null),
    }
}

fn uv_set(info: &Value) -> usize {
    info["extensions"]["KHR_texture_transform"]["texCoord"].index().or(info["texCoord"].index()).unwrap_or(0)
}

/// The file's UV sets that a material reads, in the order that its vertices carry them.
pub(super) fn uv_sets(material: &Value) -> Vec<usize> {
    let mut sets = Vec::new();
    for info in Slot::ALL.map(|slot| texture_info(material, slot)).into_iter().filter(|info| info.is_object()) {
        if !sets.contains(&uv_set(info)) && sets.len() < UV_SETS {
            sets.push(uv_set(info));
        }
    }
    sets
}

/// The materials, and warnings about their textures. Only the images of those `in_use` are decoded.
pub(super) fn load(
    document: &Document,
    buffers: &Buffers<'_>,
    files: &Files,
    in_use: &[Vec<usize>],
    keeps_files: bool,
) -> Result<(Vec<Material>, Vec<String>), LoadCause> {
    let in_use: BTreeSet<usize> = in_use.iter().flatten().copied().collect();
    let infos = in_use
        .iter()
        .filter_map(|&at| document.materials.get(at))
        .flat_map(|m| Slot::ALL.map(|slot| texture_info(m, slot)));
    let wanted = infos.filter_map(|info| info["index"].index()).collect();
    let textures = textures::load(document, buffers, files, wanted, keeps_files)?;
    Ok((document.materials.iter().map(|json| material(json, &textures)).collect(), textures.warnings))
}

fn material(json: &Value, textures: &Textures) -> Material {
    let extensions = &json["extensions"];
    let (glossy, toon) = (&extensions["KHR_materials_pbrSpecularGlossiness"], &extensions["VRMC_materials_mtoon"]);
    let base_color =
        if glossy.is_object() { &glossy["diffuseFactor"] } else { &json["pbrMetallicRoughness"]["baseColorFactor"] };
    let sets = uv_sets(json);
    Material {
        name: json["name"].text().into(),
        base_color: base_color.numbers([1.0; 4]).into(),
        emissive: json["emissiveFactor"].numbers([0.0; 3]).into(),
        emissive_strength: extensions["KHR_materials_emissive_strength"]["emissiveStrength"]
            .number(extensions["VRMC_materials_hdr_emissiveMultiplier"]["emissiveMultiplier"].number(1.0)),
        alpha_mode: match json["alphaMode"].text() {
            "MASK" => AlphaMode::Mask,
            "BLEND" => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        alpha_cutoff: json["alphaCutoff"].number(0.5),
        double_sided: json["doubleSided"].is_true(),
        unlit: extensions["KHR_materials_unlit"].is_object() && !toon.is_object(),
        normal_scale: json["normalTexture"]["scale"].number(1.0),
        transmission: extensions["KHR_materials_transmission"]["transmissionFactor"].number(0.0).clamp(0.0, 1.0),
        maps: Slot::ALL.map(|slot| map(texture_info(json, slot), &sets, textures)),
        mtoon: toon.is_object().then(|| mtoon(toon)),
    }
}

fn map(info: &Value, uv_sets: &[usize], textures: &Textures) -> Option<Map> {
    let (image, sampling) = textures.usable.get(&info["index"].index()?)?.clone();
    let transform = &info["extensions"]["KHR_texture_transform"];
    Some(Map {
        image,
        sampling,
        uv_set: uv_sets.iter().position(|&set| set == uv_set(info)).unwrap_or(0),
        offset: transform["offset"].numbers([0.0; 2]).into(),
        rotation_radians: transform["rotation"].number(0.0),
        scale: transform["scale"].numbers([1.0; 2]).into(),
    })
}

fn mtoon(json: &Value) -> MToon {
    let width = json["outlineWidthFactor"].number(0.0);
    MToon {
        writes_depth: json["transparentWithZWrite"].is_true(),
        queue_offset: json["renderQueueOffsetNumber"].number(0.0).clamp(-9.0, 9.0) as i32,
        shade_color: json["shadeColorFactor"].numbers([0.0; 3]).into(),
        shading_shift: json["shadingShiftFactor"].number(0.0),
        shading_shift_scale: json["shadingShiftTexture"]["scale"].number(1.0),
        shading_toony: json["shadingToonyFactor"].number(0.9),
        gi_equalization: json["giEqualizationFactor"].number(0.9),
        matcap_color: json["matcapFactor"].numbers([1.0; 3]).into(),
        rim_color: json["parametricRimColorFactor"].numbers([0.0; 3]).into(),
        rim_power: json["parametricRimFresnelPowerFactor"].number(5.0),
        rim_lift: json["parametricRimLiftFactor"].number(0.0),
        rim_lighting_mix: json["rimLightingMixFactor"].number(1.0),
        outline: match json["outlineWidthMode"].text() {
            "worldCoordinates" if width > 0.0 => Some(Outline::Metres(width)),
            "screenCoordinates" if width > 0.0 => Some(Outline::ShareOfHeight(width)),
            _ => None,
        },
        outline_color: json["outlineColorFactor"].numbers([0.0; 3]).into(),
        outline_lighting_mix: json["outlineLightingMixFactor"].number(1.0),
        scroll_uv_per_second: Vec2::new(
            json["uvAnimationScrollXSpeedFactor"].number(0.0),
            json["uvAnimationScrollYSpeedFactor"].number(0.0),
        ),
        spin_radians_per_second: json["uvAnimationRotationSpeedFactor"].number(0.0),
    }
}
