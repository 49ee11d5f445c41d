// What the compute rasteriser's pre-pass leaves, and the lists that its cel pass works through.
// A fragment is the samples of one pixel that show one triangle; a bin holds those of one material.

import package::frame::{SAMPLES, pixel_index};
import package::gbuffer::sample_texel;
import package::parts::words_of;

struct Bin {
    // The size of its dispatch.
    groups: array<u32, 3>,
    first: u32,
    count: u32,
}

// Each sample's triangle, and the bits of its depth, which are 0 for the background.
@group(0) @binding(10) var<storage> scanned: array<vec2u>;
// A pixel's x and y in 15 bits each, and then the fragment's first sample.
@group(0) @binding(11) var<storage, read_write> fragments: array<u32>;
// See `gbuffer.wesl`.
@if(!WIDE_SURFACES) @group(0) @binding(12) var shapes_out: texture_storage_2d<rg32uint, write>;
@if(WIDE_SURFACES) @group(0) @binding(12) var shapes_out: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(13) var paints_out: texture_storage_2d<rg32uint, write>;

fn load_scanned(pixel: vec2i, index: i32) -> vec2u {
    return scanned[pixel_index(pixel) * SAMPLES + index];
}

fn store_sample(pixel: vec2i, index: i32, depth_bits: u32, surface: vec4u, paint: vec2u) {
    textureStore(shapes_out, sample_texel(pixel, index), vec4u(depth_bits, words_of(surface), 0u));
    textureStore(paints_out, sample_texel(pixel, index), vec4u(paint, 0u, 0u));
}
