// Edge pass, stage 4, for wide lines only: a jump flood, whose cost grows with the logarithm of the width.
// A seed is its pen's pixel, its offset from there, its radius and opacity, and its depth; 0 is none.

import package::frame::{clamp_pixel, frame, pixel_index};
import package::gbuffer::load_depth;
import package::inking::{LONGEST_SEED_OFFSET, in_front_of, inking, load_pen, stroke_coverage, stroke_keys, unhidden};
import package::strokes::{BY_FLOOD, flooded, stroke_key, unpack_pixel};

struct Jump {
    pixels: i32,
}

@group(0) @binding(12) var seeds_out: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(13) var<uniform> jump: Jump;

fn away_from(seed: vec4u, pixel: vec2i) -> f32 {
    return length(vec2f(unpack_pixel(seed.x) - pixel) + unpack2x16snorm(seed.y) * LONGEST_SEED_OFFSET);
}

fn radius_of(seed: vec4u) -> f32 {
    return unpack2x16unorm(seed.z).x * 2.0 * inking.widest_radius;
}

@compute @workgroup_size(8, 8)
fn drain(@builtin(global_invocation_id) thread: vec3u) {
    if all(vec2i(thread.xy) < frame.size) { textureStore(seeds_out, thread.xy, vec4u(0u)); }
}

@compute @workgroup_size(8, 8)
fn flood(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = vec2i(thread.xy);
    if any(pixel >= frame.size) { return; }
    let depth = load_depth(pixel, 0);
    var best = vec4u(0u);
    var best_gap = 1e9;
    for (var neighbour = 0; neighbour < 9; neighbour++) {
        let way = vec2i(neighbour % 3, neighbour / 3) - 1;
        let seed = textureLoad(flooded, clamp_pixel(pixel + way * jump.pixels), 0);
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

@compute @workgroup_size(8, 8)
fn settle(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = vec2i(thread.xy);
    if any(pixel >= frame.size) { return; }
    let seed = textureLoad(flooded, pixel, 0);
    if seed.w == 0u { return; }
    let pen = load_pen(unpack_pixel(seed.x));
    let away = away_from(seed, pixel);
    let reach = stroke_coverage(vec4f(radius_of(seed)), vec4f(away)).x;
    let coverage = reach * unpack2x16unorm(seed.z).y * unhidden(pixel, pen, away);
    if coverage > 0.002 { atomicMax(&stroke_keys[pixel_index(pixel)], stroke_key(coverage, pen.depth, BY_FLOOD)); }
}
