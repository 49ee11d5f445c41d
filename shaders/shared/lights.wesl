// The scene's lights, in view space, and the shadows of the first of them.

import package::frame::{frame, view_height};
import package::look::{above, blur_of};

struct Light {
    // The way to a directional light with w = 0, or another's position with w = 1.
    place: vec4f,
    color: vec3f,
    inverse_range: f32,
    // The cone's strength is dot(xyz, the way to the light) + w.
    cone: vec4f,
}

struct ShadowMap {
    // To texture coordinates and depth.
    map_from_view: mat4x4f,
    // A texel's world size is x + y * w.
    texel: vec2f,
    // It serves up to this distance from the eye.
    reach: f32,
    unused: f32,
}

struct Lighting {
    sky: vec3f,
    count: u32,
    ground: vec3f,
    shadow_count: u32,
    // A lone directional light. Each word has 16 bits of its hue, under 16 of the way to it.
    sun: vec3u,
    sun_strength: f32,
    shadows: array<ShadowMap, 6>,
}

@group(3) @binding(0) var<uniform> lighting: Lighting;
@group(3) @binding(1) var shadow_maps: texture_2d_array<f32>;
// Not in storage: some drivers skip storage reads for helper pixels, which would spoil derivatives.
@group(3) @binding(2) var<uniform> all_lights: array<Light, 1024>;

struct Ray {
    toward: vec3f,
    color: vec3f,
}

fn light_count() -> u32 {
    @if(MANY_LIGHTS) return lighting.count;
    @if(!MANY_LIGHTS) return 1u;
}

fn ray_from(index: u32, in_view: vec3f) -> Ray {
    @if(!MANY_LIGHTS) return Ray(vec3f(bitcast<vec3i>(lighting.sun) >> vec3u(16u)) * (1.0 / 32767.0),
        vec3f(vec3i(lighting.sun & vec3u(0xffffu))) * (lighting.sun_strength * (1.0 / 65535.0)));
    @if(MANY_LIGHTS) {
        let light = all_lights[index];
        let offset = light.place.xyz - in_view * light.place.w;
        let squared = max(dot(offset, offset), 1e-20);
        let toward = offset * inverseSqrt(squared);
        // The falloff that KHR_lights_punctual recommends.
        let spent = squared * light.inverse_range * light.inverse_range;
        let cone = saturate(dot(light.cone.xyz, toward) + light.cone.w);
        return Ray(toward, light.color * (saturate(1.0 - spent * spent) * cone * cone / squared));
    }
}

fn ambient(normal: vec3f) -> vec3f {
    return mix(lighting.ground, lighting.sky, dot(normal, frame.view_from_world[1]) * 0.5 + 0.5);
}

// Which of three texels in a row let the light through to a depth.
fn open_texels(middle: vec2i, layer: u32, depth: f32) -> vec3f {
    let left = textureLoad(shadow_maps, middle - vec2i(1, 0), layer, 0).x;
    let right = textureLoad(shadow_maps, middle + vec2i(1, 0), layer, 0).x;
    return vec3f(vec3f(depth) >= vec3f(left, textureLoad(shadow_maps, middle, layer, 0).x, right));
}

// A quadratic B-spline over 3x3 texels. Its half-way contour is a smooth curve.
fn filtered_shadow(at: vec3f, layer: u32) -> f32 {
    let size = vec2f(textureDimensions(shadow_maps));
    let texel = vec2i(clamp(at.xy * size, vec2f(1.0), size - 2.0));
    let t = fract(at.xy * size);
    let first = 0.5 * (1.0 - t) * (1.0 - t);
    let last = 0.5 * t * t;
    let weights = transpose(mat3x2f(first, 1.0 - first - last, last));
    let open = mat3x3f(open_texels(texel - vec2i(0, 1), layer, at.z), open_texels(texel, layer, at.z),
        open_texels(texel + vec2i(0, 1), layer, at.z));
    return dot(weights[0], open * weights[1]);
}

// How much of the pixel the first light reaches.
fn unshadowed(in_view: vec3f, normal: vec3f, bulge: f32) -> f32 {
    var layer = 0u;
    var at = vec4f(0.0);
    for (; layer < lighting.shadow_count; layer++) {
        at = lighting.shadows[layer].map_from_view * vec4f(in_view, 1.0);
        if -in_view.z <= lighting.shadows[layer].reach && all(abs(at.xy - 0.5 * at.w) < vec2f(0.495 * at.w)) { break; }
    }
    let chosen = min(layer, lighting.shadow_count - 1u);
    let texel = dot(lighting.shadows[chosen].texel, vec2f(1.0, at.w));
    let toward = ray_from(0u, in_view).toward;
    let facing = saturate(dot(normal, toward));
    // Lifted clear of the filter's reach, of levels of detail, and of the facets that a low-poly
    // surface would otherwise print along its terminator.
    let slack = 0.5 * (texel + view_height(-in_view.z) / frame.full_height);
    let lift = normal * (1.7 * texel * sqrt(1.0 - facing * facing) + slack + bulge * (1.0 - facing)) + toward * slack;
    at += lighting.shadows[chosen].map_from_view * vec4f(lift, 0.0);
    let soft = select(1.0, filtered_shadow(at.xyz / at.w, chosen), layer == chosen);
    return above(soft, 0.5, min(blur_of(soft), 1.0));
}
