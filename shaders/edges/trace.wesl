// Edge pass, stage 2, over the suspects: finds the edges that each pixel owns, and its pen.
// Vectors of four are the directions left, right, up and down.

import package::frame::{SAMPLES, clamp_pixel, distance_at, frame, height_in_depth, pixel_index, view_height};
import package::gbuffer::{load_depth, load_surface};
import package::inking::{
    DIRECTION_BITS, Pen, crowding, crowding_index, inking, nib_of, scale_and_kept, store_crossings, store_ink,
    store_radii, stroke_keys, suspects,
};
import package::parts::{parts, surface_normal, surface_part};
import package::strokes::{stroke_key, unpack_pixel};
import package::tally::{tallied, thread_number};

// For blended surfaces, which cannot read the depth that they are tested against.
@group(0) @binding(13) var pen_depths_out: texture_storage_2d<r32uint, write>;

// The four samples at one distance around a sample.
struct Ring {
    depth: vec4f,
    part: vec4u,
    normals: mat3x4f,
}

fn direction(index: i32) -> vec2i {
    return select(vec2i(0, 2 * index - 5), vec2i(2 * index - 1, 0), index < 2);
}

fn ring(pixel: vec2i, index: i32, reach: i32) -> Ring {
    let low = clamp_pixel(pixel - reach);
    let high = clamp_pixel(pixel + reach);
    let at = array(vec2i(low.x, pixel.y), vec2i(high.x, pixel.y), vec2i(pixel.x, low.y), vec2i(pixel.x, high.y));
    let s = array(load_surface(at[0], index), load_surface(at[1], index), load_surface(at[2], index),
        load_surface(at[3], index));
    let depth = vec4f(load_depth(at[0], index), load_depth(at[1], index), load_depth(at[2], index),
        load_depth(at[3], index));
    return Ring(
        depth,
        vec4u(surface_part(s[0], depth.x), surface_part(s[1], depth.y), surface_part(s[2], depth.z),
            surface_part(s[3], depth.w)),
        transpose(mat4x3f(surface_normal(s[0]), surface_normal(s[1]), surface_normal(s[2]), surface_normal(s[3]))),
    );
}

// The Laplacian changes sign across a step, and keeps it across a fold. Positive where this side is nearer.
fn depth_steps(depth: f32, near: Ring, far: Ring) -> vec4f {
    let here = 2.0 * depth - near.depth - near.depth.yxwz;
    let there = depth + far.depth - 2.0 * near.depth;
    return max(min(here, there), vec4f(0.0)) + min(max(here, there), vec4f(0.0));
}

// A tight curve turns as much between each pair of samples, so a crease must stand out from its neighbours.
fn creases(part: u32, normal: vec3f, near: Ring, far: Ring) -> vec4<bool> {
    let n = near.normals;
    let f = far.normals;
    let cosine = n * normal;
    let beyond = n[0] * f[0] + n[1] * f[1] + n[2] * f[2];
    let calmest = max(select(vec4f(0.0), cosine.yxwz, near.part.yxwz == vec4u(part)),
        select(vec4f(0.0), beyond, far.part == near.part));
    return (cosine < vec4f(inking.crease_cosine)) & (1.0 - calmest < 0.3 * (1.0 - cosine));
}

struct Edges {
    // In pixels; 0 where the sample owns no edge.
    widths: vec4f,
    silhouette: vec4<bool>,
    // What thinning has left of the widths.
    kept: f32,
}

fn edges_of(part: u32, depth: f32, normal: vec3f, near: Ring, far: Ring) -> Edges {
    let object = parts[part - 1u].object;
    let material = parts[part - 1u].material_and_look;
    let size = parts[part - 1u].size;
    let nib = nib_of(part);

    let steps = depth_steps(depth, near, far) / (height_in_depth(depth) * inking.depth_gap);
    let empty = near.part == vec4u(0u);
    let silhouette = empty | (steps > vec4f(1.0));
    var widths = select(vec4f(0.0), vec4f(nib.widths.y), creases(part, normal, near, far));
    // Any fixed order of normals keeps a crease's owner on one side of it.
    let tie_break = vec3f(0.13, 0.31, 0.94);
    var owned = (near.normals * tie_break < vec4f(dot(normal, tie_break))) & (steps > vec4f(-1.0));
    var touching = (near.part != vec4u(part)) & !silhouette;
    if any(touching) { loop {
        let lane = select(select(select(3, 2, touching.z), 1, touching.y), 0, touching.x);
        let other = near.part[lane];
        let chosen = near.part == vec4u(other);
        let other_size = parts[other - 1u].size;
        let other_material = parts[other - 1u].material_and_look;
        let border = select(select(0.0, nib.widths.w, ((other_material ^ material) & 0xffffu) != 0u), nib.widths.z,
            parts[other - 1u].object != object);
        // With no step between them, the smaller thing is the one that sits on the other.
        let smaller = size < other_size || (size == other_size && part > other);
        owned = select(owned, select(vec4<bool>(smaller), steps > vec4f(0.0), abs(steps) > vec4f(0.15)), chosen);
        widths = select(widths, max(widths, vec4f(border)), chosen);
        touching &= !chosen;
        if !any(touching) { break; }
    } }

    let distance = distance_at(depth);
    let height = view_height(distance);
    let k = frame.distance_from_depth;
    let behind = (k.x + k.y * near.depth) / max(k.z + k.w * near.depth, vec4f(1e-30)) - distance;
    let outer = select(saturate(behind / clamp(size, 0.12 * height, 0.4 * height) - 1.0), vec4f(1.0), empty);
    widths = select(select(vec4f(0.0), widths, owned), mix(vec4f(nib.widths.x), vec4f(nib.outer_width), outer),
        silhouette);

    let scale = scale_and_kept(nib, size, depth);
    return Edges(widths * scale.x, silhouette, scale.y);
}

fn trace_pixel(pixel: vec2i) {
    var mask = 0u;
    var pen: Pen;
    var radii = vec4f(0.0);
    var ink_pixels = 0.0;
    for (var index = 0; index < SAMPLES; index++) {
        let surface = load_surface(pixel, index);
        let depth = load_depth(pixel, index);
        let part = surface_part(surface, depth);
        if part == 0u { continue; }
        let near = ring(pixel, index, 1);
        let edges = edges_of(part, depth, surface_normal(surface), near, ring(pixel, index, 2));
        let drawn = edges.widths > vec4f(0.0);
        if !any(drawn) { continue; }

        var sided = vec4<bool>();
        @if(SIDED) sided = drawn & edges.silhouette & (near.part != vec4u(part));
        mask |= dot(vec4u(drawn) << DIRECTION_BITS, vec4u(1u)) << u32(index);
        ink_pixels += dot(edges.widths, vec4f(edges.kept));
        radii = max(radii, edges.widths * select(vec4f(0.5), vec4f(1.0), sided));
        if depth > pen.depth {
            let others = select(vec4u(0xffffffffu), near.part, drawn);
            pen = Pen(index, depth, part, min(min(others.x, others.y), min(others.z, others.w)) & 1023u, any(sided));
        }
        // Pixel art has its outline in the pixel beside a silhouette, and other lines in their owner's.
        @if(CRISP) for (var lane = 0; lane < 4; lane++) {
            let step = direction(lane) * i32(edges.silhouette[lane]);
            if drawn[lane] { atomicMax(&stroke_keys[pixel_index(pixel + step)], stroke_key(1.0, depth, -step)); }
        }
    }
    if mask == 0u { return; }
    @if(CRISP) store_ink(pixel, pen, nib_of(pen.part));
    @if(!CRISP) store_radii(pixel, radii);
    @if(BLEND_LAYER) textureStore(pen_depths_out, pixel, vec4u(bitcast<u32>(pen.depth)));
    @if(!CRISP) store_crossings(pixel, mask, pen);
    @if(THINNING) atomicAdd(&crowding[crowding_index(pixel) + 1], u32(16.0 * ink_pixels));
}

@compute @workgroup_size(64)
fn trace(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread_number(thread);
    if slot < tallied[3] { trace_pixel(unpack_pixel(suspects[slot])); }
}
