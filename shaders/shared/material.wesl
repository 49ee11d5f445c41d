// A material's factors and textures.

import package::frame::frame;
import package::noise::{dissolve_edge, even_perlin, shards};
import package::slopes::sampled;

// The rows of a texture transform; u.w is the UV set.
struct MapTransform {
    u: vec4f,
    v: vec4f,
}

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    normal_scale: f32,
    shade_color: vec3f,
    shading_shift: f32,
    matcap_color: vec3f,
    shading_shift_scale: f32,
    rim_color: vec3f,
    rim_power: f32,
    outline_color: vec3f,
    outline_lighting_mix: f32,
    // In metres, and as a share of the view's height; one is 0.
    outline_width: vec2f,
    scroll_per_second: vec2f,
    spin_per_second: f32,
    shading_toony: f32,
    gi_equalization: f32,
    rim_lift: f32,
    rim_lighting_mix: f32,
    alpha_cutoff: f32,
    // The cutoff in the passes that have no blending.
    data_cutoff: f32,
    opacity: f32,
    flash: vec4f,
    dissolve_color: vec4f,
    // The amount, the edge's width, the noise's kind and its scale.
    dissolve: vec4f,
    // To the instance's bounds, as 0..1 along the longest side with y down.
    noise_from_world: mat4x4f,
    maps: array<MapTransform, 9>,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var base_map: texture_2d<f32>;
@group(1) @binding(2) var base_sampler: sampler;
@group(1) @binding(3) var emissive_map: texture_2d<f32>;
@group(1) @binding(4) var emissive_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var shade_map: texture_2d<f32>;
@group(1) @binding(8) var shade_sampler: sampler;
@group(1) @binding(9) var shift_map: texture_2d<f32>;
@group(1) @binding(10) var shift_sampler: sampler;
@group(1) @binding(11) var matcap_map: texture_2d<f32>;
@group(1) @binding(12) var matcap_sampler: sampler;
@group(1) @binding(13) var rim_map: texture_2d<f32>;
@group(1) @binding(14) var rim_sampler: sampler;
@group(1) @binding(15) var width_map: texture_2d<f32>;
@group(1) @binding(16) var width_sampler: sampler;
@group(1) @binding(17) var mask_map: texture_2d<f32>;
@group(1) @binding(18) var mask_sampler: sampler;
@group(1) @binding(19) var noise_map: texture_2d<f32>;
@group(1) @binding(20) var noise_sampler: sampler;

const BASE = 0;
const EMISSIVE = 1;
const NORMAL = 2;
const SHADE = 3;
const SHIFT = 4;
const MATCAP = 5;
const RIM = 6;
const WIDTH = 7;
const MASK = 8;

// A point's three UV sets, and the seconds of MToon's UV animation that apply there.
struct Uvs {
    first: vec2f,
    others: vec4f,
    seconds: f32,
}

fn map_uv(slot: i32, uvs: Uvs) -> vec2f {
    var uv = uvs.first;
    @if(MORE_UVS) {
        let chosen = material.maps[slot].u.w;
        uv = select(uv, select(uvs.others.xy, uvs.others.zw, chosen > 1.5), chosen > 0.5);
    }
    @if(UV_ANIMATION) {
        let angle = uvs.seconds * material.spin_per_second;
        uv = mat2x2f(cos(angle), -sin(angle), sin(angle), cos(angle)) * (uv - 0.5) + 0.5;
        uv += uvs.seconds * material.scroll_per_second;
    }
    @if(UV_TRANSFORM) uv = vec3f(uv, 1.0) * mat2x3f(material.maps[slot].u.xyz, material.maps[slot].v.xyz);
    return uv;
}

fn animate_uvs(still: Uvs) -> Uvs {
    var uvs = still;
    @if(UV_ANIMATION) uvs.seconds = frame.time * sampled(mask_map, mask_sampler, map_uv(MASK, still)).b;
    return uvs;
}

// See `dissolve_edge`.
fn dissolved(in_view: vec3f) -> f32 {
    let in_world = in_view * frame.view_from_world + frame.eye_high;
    let at = (material.noise_from_world * vec4f(in_world, 1.0)).xyz;
    var noise = textureSampleLevel(noise_map, noise_sampler, at.xy, 0.0).r;
    switch i32(material.dissolve.z) {
        case 0: { noise = even_perlin(at * material.dissolve.w, 2); }
        case 1: { noise = shards(at * material.dissolve.w, 1); }
        case 2: { noise = saturate(at.y); }
        default: {}
    }
    return dissolve_edge(noise, material.dissolve.x, material.dissolve.y);
}
