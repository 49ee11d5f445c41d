// Edge pass, stage 4, for wide lines only: a jump flood, whose cost grows with the logarithm of the width.
// It covers only the tiles within reach of a seed, and the rest of its targets hold rubbish.
// A seed is its pen's pixel, its offset from there, its radius and opacity, and its depth; 0 is none.

import package::frame::{clamp_pixel, frame, pixel_index};
import package::gbuffer::load_depth;
import package::inking::{
    LONGEST_SEED_OFFSET, in_front_of, inking, load_crossings, load_pen, stroke_coverage, stroke_keys, unhidden,
};
import package::strokes::{
    BY_FLOOD, INK_TILE, flooded, ink_tile_index, ink_tile_of, pack_pixel, stroke_key, unpack_pixel,
};
import package::tally::{enlist, tallied, thread_number};

struct Jump {
    pixels: i32,
}

@group(0) @binding(12) var seeds_out: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(13) var<uniform> jump: Jump;
// For each tile, whether it holds a seed, and whether it is flooded; and a list of those that are.
@group(0) @binding(16) var<storage> inked_tiles: array<u32>;
@group(0) @binding(17) var<storage, read_write> wet_tiles: array<u32>;
@group(0) @binding(18) var<storage, read_write> wet_list: array<u32>;

const TILE_PIXELS = u32(INK_TILE * INK_TILE);
// In tiles. Lines that reach further flood everything.
const LONGEST_SEARCH = 16;

fn away_from(seed: vec4u, pixel: vec2i) -> f32 {
    return length(vec2f(unpack_pixel(seed.x) - pixel) + unpack2x16snorm(seed.y) * LONGEST_SEED_OFFSET);
}

fn radius_of(seed: vec4u) -> f32 {
    return unpack2x16unorm(seed.z).x * 2.0 * inking.widest_radius;
}

fn is_near_seed(tile: vec2i, reach: i32) -> bool {
    let first = max(tile - reach, vec2i(0));
    let last = min(tile + reach, ink_tile_of(frame.size - 1));
    var other = first;
    var found = reach > LONGEST_SEARCH;
    while !found && other.y <= last.y {
        found = inked_tiles[ink_tile_index(other)] != 0u;
        other = select(other + vec2i(1, 0), vec2i(first.x, other.y + 1), other.x == last.x);
    }
    return found;
}

// A seed's jumps to a pixel stay in the box between the two, so no other tile is needed. `jump` is the reach.
@compute @workgroup_size(8, 8)
fn list_wet_tiles(@builtin(global_invocation_id) thread: vec3u) {
    let tile = vec2i(thread.xy);
    if any(tile * INK_TILE >= frame.size) { return; }
    if !is_near_seed(tile, (jump.pixels + INK_TILE - 1) / INK_TILE) { return; }
    wet_tiles[ink_tile_index(tile)] = 1u;
    wet_list[enlist(TILE_PIXELS, 64u) / TILE_PIXELS] = pack_pixel(tile * INK_TILE);
}

// It lies outside the targets for a thread that has none.
fn wet_pixel(thread: vec3u) -> vec2i {
    let number = thread_number(thread);
    if number >= tallied[3] { return frame.size; }
    let within = vec2u(number, number / u32(INK_TILE)) % u32(INK_TILE);
    return unpack_pixel(wet_list[number / TILE_PIXELS]) + vec2i(within);
}

// The stroke kernel has written the pixels that own an edge.
@compute @workgroup_size(64)
fn drain(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = wet_pixel(thread);
    if all(pixel < frame.size) && load_crossings(pixel) == 0u { textureStore(seeds_out, pixel, vec4u(0u)); }
}

@compute @workgroup_size(64)
fn flood(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = wet_pixel(thread);
    if any(pixel >= frame.size) { return; }
    let depth = load_depth(pixel, 0);
    var best = vec4u(0u);
    var best_gap = 1e9;
    for (var neighbour = 0; neighbour < 9; neighbour++) {
        let way = vec2i(neighbour % 3, neighbour / 3) - 1;
        let far = clamp_pixel(pixel + way * jump.pixels);
        let seed = textureLoad(flooded, select(pixel, far, wet_tiles[ink_tile_index(ink_tile_of(far))] != 0u), 0);
        let away = away_from(seed, pixel);
        let seed_depth = bitcast<f32>(seed.w);
        // Seeds rank by how far inside their own radius the pixel is, so a thin line cannot bite a wide one.
        var gap = away - radius_of(seed);
        // One that the pixel's surface may hide yields to any other that reaches it.
        gap = select(gap, max(gap, 0.5 + 0.001 * (gap + 4000.0) / 4.0), in_front_of(depth, seed_depth, away));
        let both_cover = max(gap, best_gap) < -0.5;
        let nearer = both_cover && in_front_of(seed_depth, bitcast<f32>(best.w), inking.widest_radius);
        let further = both_cover && in_front_of(bitcast<f32>(best.w), seed_depth, inking.widest_radius);
        if seed.w != 0u && (nearer || (gap < best_gap && !further)) {
            best = seed;
            best_gap = gap;
        }
    }
    textureStore(seeds_out, pixel, best);
}

@compute @workgroup_size(64)
fn settle(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = wet_pixel(thread);
    if any(pixel >= frame.size) { return; }
    let seed = textureLoad(flooded, pixel, 0);
    if seed.w == 0u { return; }
    let source = unpack_pixel(seed.x);
    let pen = load_pen(source, load_crossings(source));
    let away = away_from(seed, pixel);
    let reach = stroke_coverage(vec4f(radius_of(seed)), vec4f(away)).x;
    let coverage = reach * unpack2x16unorm(seed.z).y * unhidden(pixel, pen, away);
    if coverage > 0.002 { atomicMax(&stroke_keys[pixel_index(pixel)], stroke_key(coverage, pen.depth, BY_FLOOD)); }
}
