// Exact occlusion culling. Later waves of the pre-pass are tested against a pyramid of the depth
// drawn so far, and the cel pass draws only the ids that the pre-pass shows.

import package::fragments::load_scanned;
import package::frame::{SAMPLES, block_corner, clamp_pixel, frame};
import package::gbuffer::{load_depth, load_surface};
import package::parts::{stored_id, surface_id};
import package::survivors::{batch, candidates, survive};

// The furthest depth in cells of 4, 16 and 64 pixels, one level after another.
// Depths are positive, so their bits have the same order; they are inverted so that 0 is "nothing yet".
@group(0) @binding(8) var<storage, read_write> pyramid: array<atomic<u32>>;
@group(0) @binding(9) var<storage, read_write> seen: array<atomic<u32>>;

const LEVELS = 3u;

fn cell_index(level: u32, pixel: vec2u) -> u32 {
    let size = vec2u(frame.size);
    let finest = (size.x / 4u + 1u) * (size.y / 4u + 1u);
    let cell = pixel >> vec2u(2u + 2u * level);
    return level * finest + cell.y * ((size.x >> (2u + 2u * level)) + 1u) + cell.x;
}

@compute @workgroup_size(64)
fn reduce(@builtin(global_invocation_id) thread: vec3u) {
    let corner = vec2u(block_corner(thread, vec2i(4)));
    if any(corner >= vec2u(frame.size)) { return; }
    var furthest = 1.0;
    for (var tap = 0; tap < 16 * SAMPLES; tap++) {
        let pixel = clamp_pixel(vec2i(corner) + vec2i(tap & 3, (tap >> 2u) & 3));
        @if(!COMPUTED) furthest = min(furthest, load_depth(pixel, tap >> 4u));
        @if(COMPUTED) furthest = min(furthest, bitcast<f32>(load_scanned(pixel, tap >> 4u).y));
    }
    let inverted = ~bitcast<u32>(furthest);
    for (var level = 0u; level < LEVELS; level++) {
        if atomicMax(&pyramid[cell_index(level, corner)], inverted) >= inverted { break; }
    }
}

@compute @workgroup_size(64)
fn test_depth(@builtin(global_invocation_id) thread: vec3u) {
    let index = batch.first + thread.x;
    if index >= batch.end { return; }
    let candidate = candidates[index];
    let corners = (candidate.corners.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
    let area = (corners.z - corners.x + 8u) * (corners.w - corners.y + 8u);
    let level = u32(area > 1600u) + u32(area > 25600u);
    let step = 4u << (2u * level);
    let start = corners.xy & vec2u(~(step - 1u));
    var pixel = start;
    while pixel.y <= corners.w {
        if bitcast<f32>(~atomicLoad(&pyramid[cell_index(level, pixel)])) <= candidate.depth { break; }
        pixel = select(pixel + vec2u(step, 0u), vec2u(start.x, pixel.y + step), pixel.x + step > corners.z);
    }
    if pixel.y <= corners.w { survive(index); }
}

@compute @workgroup_size(64)
fn mark_seen(@builtin(global_invocation_id) thread: vec3u) {
    var last = vec2u(0u);
    for (var tap = 0; tap < 16 * SAMPLES; tap++) {
        let pixel = block_corner(thread, vec2i(4)) + vec2i(tap & 3, (tap >> 2u) & 3);
        let id = surface_id(load_surface(clamp_pixel(pixel), tap >> 4u));
        if all(vec2u(id) != last) && load_depth(clamp_pixel(pixel), tap >> 4u) > 0.0 {
            atomicOr(&seen[id / 32u], 1u << (id % 32u));
            last = vec2u(id, last.x);
        }
    }
}

@compute @workgroup_size(64)
fn test_seen(@builtin(global_invocation_id) thread: vec3u) {
    let index = batch.first + thread.x;
    if index >= batch.end { return; }
    let bit = stored_id(candidates[index].id);
    if ((atomicLoad(&seen[bit / 32u]) >> (bit % 32u)) & 1u) != 0u { survive(index); }
}
