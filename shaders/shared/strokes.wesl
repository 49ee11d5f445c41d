// The edge pass's result: for each pixel, the strongest line over it and the pen that drew it.

import package::frame::{frame, pixel_index};

// Square roots keep dark inks precise in 8 bits.
fn pack_pen_ink(ink: vec3f) -> u32 {
    return pack4x8unorm(vec4f(sqrt(ink), 0.0));
}

fn pen_ink(pen: vec4u) -> vec3f {
    let root = unpack4x8unorm(pen.x).rgb;
    return root * root;
}

// Ordered so that the greatest wins: by coverage, then by nearness. The low 10 bits lead to the
// pen's pixel, up to 15 away on each axis; 0 there means that the flood knows the way.
fn stroke_key(coverage: f32, depth: f32, to_pen: vec2i) -> u32 {
    let nearness = (max(bitcast<u32>(depth), 0x30000000u) - 0x30000000u) >> 14u;
    let way = vec2u(to_pen + 16);
    return (u32(coverage * 255.0 + 0.5) << 24u) | (min(nearness, 0x3fffu) << 10u) | (way.y << 5u) | way.x;
}

const BY_FLOOD = vec2i(-16);

// The side of the tiles that `ink_over.wesl` draws and the flood covers, in pixels.
const INK_TILE = 16;

fn ink_tile_columns() -> i32 {
    return ink_tile_of(frame.size - 1).x + 1;
}

fn ink_tile_of(pixel: vec2i) -> vec2i {
    return vec2i(vec2u(pixel) / u32(INK_TILE));
}

fn ink_tile_index(tile: vec2i) -> i32 {
    return tile.y * ink_tile_columns() + tile.x;
}

@if(BLENDED) @group(3) @binding(3) var<storage> strokes: array<u32>;
@if(BLENDED) @group(3) @binding(4) var pens: texture_2d<u32>;
@if(BLENDED) @group(3) @binding(5) var flooded: texture_2d<u32>;
@if(BLENDED) @group(3) @binding(6) var pen_depths: texture_2d<u32>;
@if(!BLENDED) @group(0) @binding(20) var<storage> strokes: array<u32>;
@if(!BLENDED) @group(0) @binding(21) var pens: texture_storage_2d<r32uint, read>;
@if(!BLENDED) @group(0) @binding(22) var flooded: texture_2d<u32>;

struct Stroke {
    ink: vec3f,
    coverage: f32,
    // The pixel that owns its edge.
    source: vec2i,
}

fn unpack_pixel(bits: u32) -> vec2i {
    return vec2i(vec2u(bits & 0xffffu, bits >> 16u));
}

fn pack_pixel(pixel: vec2i) -> u32 {
    return u32(pixel.x) | (u32(pixel.y) << 16u);
}

fn line_at(pixel: vec2i) -> Stroke {
    let key = strokes[pixel_index(pixel)];
    // With no line any pen will do, and the first is in the cache.
    var source = select(pixel + vec2i(vec2u(key, key >> 5u) & vec2u(31u)) - 16, vec2i(0), key == 0u);
    @if(FLOOD) if key != 0u && (key & 1023u) == 0u { source = unpack_pixel(textureLoad(flooded, pixel, 0).x); }
    @if(BLENDED) let pen = textureLoad(pens, source, 0);
    @if(!BLENDED) let pen = textureLoad(pens, source);
    return Stroke(pen_ink(pen), f32(i32(key >> 24u)) / 255.0, source);
}

@if(BLENDED)
fn stroke_depth(stroke: Stroke) -> f32 {
    return bitcast<f32>(textureLoad(pen_depths, stroke.source, 0).x);
}
