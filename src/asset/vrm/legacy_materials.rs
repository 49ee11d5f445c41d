//! Rewrites VRM 0.x's MToon materials as 1.0's JSON, converting as UniVRM does.

use std::f32::consts::TAU;

use serde_json::{Value, json};

use crate::{
    asset::gltf::{Document, json::Json},
    color::linear_from_srgb,
};

pub(in crate::asset) fn upgrade_materials(document: &mut Document) {
    if document.extensions["VRMC_vrm"].is_object() {
        return;
    }
    let all = document.extensions["VRM"]["materialProperties"].items();
    let queue = |old: &Value| old["renderQueue"].number(3000.0) as i32;
    let queues = [false, true].map(|with_depth| {
        let mut queues: Vec<i32> =
            all.iter().filter(|old| is_blended(old) && writes_depth(old) == with_depth).map(queue).collect();
        queues.sort_unstable();
        queues.dedup();
        queues
    });
    for (material, old) in document.materials.iter_mut().zip(all).filter(|(_, old)| old["shader"] == "VRM/MToon") {
        // Ranks count up from 0 with depth writes, and up to 0 without.
        let peers = &queues[usize::from(writes_depth(old))];
        let rank = peers.partition_point(|&other| other < queue(old)) as i32;
        let offset = if writes_depth(old) { rank } else { rank + 1 - peers.len() as i32 };
        *material = upgrade(material, old, if is_blended(old) { offset } else { 0 });
    }
}

fn is_blended(old: &Value) -> bool {
    old["floatProperties"]["_BlendMode"].number(0.0) >= 2.0 || old["keywordMap"]["_ALPHABLEND_ON"].is_true()
}

fn writes_depth(old: &Value) -> bool {
    is_blended(old) && old["floatProperties"]["_ZWrite"].number(0.0) == 1.0
}

pub(super) fn linear_color(srgb: &Value, default: f32) -> [f32; 4] {
    let [red, green, blue, alpha] = srgb.numbers([default, default, default, 1.0]);
    [linear_from_srgb(red), linear_from_srgb(green), linear_from_srgb(blue), alpha]
}

/// Unity's V runs up, and glTF's down.
pub(super) fn uv_transform([offset_u, offset_v, scale_u, scale_v]: [f32; 4]) -> Value {
    json!({ "offset": [offset_u, 1.0 - scale_v - offset_v], "scale": [scale_u, scale_v] })
}

fn upgrade(core: &Value, old: &Value, queue_offset: i32) -> Value {
    let (vectors, textures) = (&old["vectorProperties"], &old["textureProperties"]);
    let float = |name: &str, default: f32| old["floatProperties"][name].number(default);
    let transform = uv_transform(vectors["_MainTex"].numbers([0.0, 0.0, 1.0, 1.0]));
    let texture = |name: &str| {
        textures[name]
            .index()
            .map(|index| json!({ "index": index, "extensions": { "KHR_texture_transform": transform } }))
    };
    let mut normal_texture = texture("_BumpMap");
    if let Some(normal) = &mut normal_texture {
        normal["scale"] = json!(float("_BumpScale", 1.0));
    }

    let shift = float("_ShadeShift", 0.0);
    let toony = 1.0 - (1.0 - float("_ShadeToony", 0.9)) * (1.0 - shift) / 2.0;
    let (width_mode, width_divisor) = match float("_OutlineWidthMode", 0.0) as i32 {
        1 => ("worldCoordinates", 100.0),
        2 => ("screenCoordinates", 200.0),
        _ => ("none", 1.0),
    };
    let mtoon = json!({
        "transparentWithZWrite": writes_depth(old),
        "renderQueueOffsetNumber": queue_offset,
        "shadeColorFactor": linear_color(&vectors["_ShadeColor"], 0.9),
        "shadeMultiplyTexture": texture("_ShadeTexture").or(texture("_MainTex")),
        "shadingShiftFactor": -shift - (1.0 - toony),
        "shadingToonyFactor": toony,
        "giEqualizationFactor": 1.0 - float("_IndirectLightIntensity", 0.1),
        "matcapTexture": textures["_SphereAdd"].index().map(|index| json!({ "index": index })),
        "parametricRimColorFactor": linear_color(&vectors["_RimColor"], 0.0),
        "parametricRimFresnelPowerFactor": float("_RimFresnelPower", 1.0),
        "parametricRimLiftFactor": float("_RimLift", 0.0),
        "rimMultiplyTexture": texture("_RimTexture"),
        "outlineWidthMode": width_mode,
        "outlineWidthFactor": float("_OutlineWidth", 0.0) / width_divisor,
        "outlineWidthMultiplyTexture": texture("_OutlineWidthTexture"),
        "outlineColorFactor": linear_color(&vectors["_OutlineColor"], 0.0),
        "outlineLightingMixFactor": float("_OutlineLightingMix", 1.0) * float("_OutlineColorMode", 0.0),
        "uvAnimationMaskTexture": texture("_UvAnimMaskTexture"),
        "uvAnimationScrollXSpeedFactor": float("_UvAnimScrollX", 0.0),
        "uvAnimationScrollYSpeedFactor": -float("_UvAnimScrollY", 0.0),
        "uvAnimationRotationSpeedFactor": float("_UvAnimRotation", 0.0) * TAU,
    });
    let masked = float("_BlendMode", 0.0) == 1.0 || old["keywordMap"]["_ALPHATEST_ON"].is_true();
    json!({
        "name": core["name"],
        "pbrMetallicRoughness": { "baseColorFactor": linear_color(&vectors["_Color"], 1.0),
            "baseColorTexture": texture("_MainTex") },
        "alphaMode": if is_blended(old) { "BLEND" } else if masked { "MASK" } else { "OPAQUE" },
        "alphaCutoff": float("_Cutoff", 0.5),
        "doubleSided": float("_CullMode", 2.0) != 2.0,
        "emissiveFactor": vectors["_EmissionColor"],
        "emissiveTexture": texture("_EmissionMap"),
        "normalTexture": normal_texture,
        "extensions": { "VRMC_materials_mtoon": mtoon },
    })
}
