// Reading what the geometry passes drew, one sample at a time. Pixels must be inside the targets.
// For each `textureLoad` of a level, lavapipe works out that level's layout in every lane. `LEVELLESS` avoids them.

import package::frame::{SAMPLES, frame};
import package::parts::{halves_of, surface_part, unpack_ink};

@if(!COMPUTED && MSAA) @group(0) @binding(2) var depths: texture_depth_multisampled_2d;
@if(!COMPUTED && !MSAA) @group(0) @binding(2) var depths: texture_depth_2d;
@if(!COMPUTED && MSAA) @group(0) @binding(3) var surfaces: texture_multisampled_2d<u32>;
@if(!COMPUTED && !MSAA && !LEVELLESS) @group(0) @binding(3) var surfaces: texture_2d<u32>;
@if(!COMPUTED && LEVELLESS) @group(0) @binding(3) var surfaces: texture_storage_2d<r32uint, read>;
@group(0) @binding(30) var nearest_texel: sampler;
@if(!COMPUTED && MSAA) @group(0) @binding(4) var inks: texture_multisampled_2d<u32>;
@if(!COMPUTED && !MSAA) @group(0) @binding(4) var inks: texture_2d<u32>;

// The compute rasteriser's targets, with a texel for each sample. A shape is a depth and a surface,
// and a paint is a colour and an ink.
@if(!LEVELLESS) alias Words = texture_2d<u32>;
@if(LEVELLESS) alias Words = texture_storage_2d<rg32uint, read>;
@group(0) @binding(2) var shapes: Words;
@group(0) @binding(4) var paints: Words;

fn sample_texel(pixel: vec2i, index: i32) -> vec2i {
    @if(MSAA) return 2 * pixel + vec2i(index & 1, index >> 1u);
    @if(!MSAA) return pixel;
}

fn load_words(words: Words, pixel: vec2i, index: i32) -> vec4u {
    @if(!LEVELLESS) return textureLoad(words, sample_texel(pixel, index), 0);
    @if(LEVELLESS) return textureLoad(words, sample_texel(pixel, index));
}

fn load_depth(pixel: vec2i, index: i32) -> f32 {
    @if(!COMPUTED && !LEVELLESS) return textureLoad(depths, pixel, index);
    @if(!COMPUTED && LEVELLESS) let uv = (vec2f(pixel) + 0.5) * (1.0 / vec2f(frame.size));
    @if(!COMPUTED && LEVELLESS) return textureSampleLevel(depths, nearest_texel, uv, 0);
    @if(COMPUTED) return bitcast<f32>(load_words(shapes, pixel, index).x);
}

fn load_surface(pixel: vec2i, index: i32) -> vec4u {
    @if(!COMPUTED && !LEVELLESS) return textureLoad(surfaces, pixel, index);
    @if(!COMPUTED && LEVELLESS) return halves_of(vec2u(textureLoad(surfaces, pixel).x, 0u));
    @if(COMPUTED) return halves_of(load_words(shapes, pixel, index).yz);
}

// One more than the part's index, or 0 for the background.
fn load_part(pixel: vec2i, index: i32) -> u32 {
    return surface_part(load_surface(pixel, index), load_depth(pixel, index));
}

fn load_ink(pixel: vec2i, index: i32) -> vec3f {
    @if(!COMPUTED) return unpack_ink(textureLoad(inks, pixel, index).x);
    @if(COMPUTED) return unpack_ink(load_words(paints, pixel, index).y);
}

// Square roots in 10 bits are finer than 8-bit sRGB. A solid surface's alpha is 0 or 1.
fn pack_paint(color: vec4f) -> u32 {
    let bits = vec4u(vec4i(sqrt(saturate(color)) * vec4f(1023.0, 1023.0, 1023.0, 1.0) + 0.5));
    return dot(bits << vec4u(0u, 10u, 20u, 30u), vec4u(1u));
}

// The mean colour of a pixel's samples.
fn load_paint(pixel: vec2i) -> vec4f {
    var sum = vec4f(0.0);
    for (var index = 0; index < SAMPLES; index++) {
        let bits = vec4u(load_words(paints, pixel, index).x) >> vec4u(0u, 10u, 20u, 30u);
        let root = vec4f(vec4i(bits & vec4u(1023u)));
        sum += root * root;
    }
    return sum * (vec4f(vec3f(1.0 / (1023.0 * 1023.0)), 1.0) / f32(SAMPLES));
}
