// Moves the compute rasteriser's depths to where hardware passes expect them.

import package::frame::{blocked_index, cover_target};
import package::gbuffer::load_depth;

@group(0) @binding(5) var<storage, read_write> shadow_depths: array<f32>;
@group(0) @binding(6) var shadow_map_out: texture_storage_2d<r32float, write>;

// It also clears the depths for the next map.
@compute @workgroup_size(64, 1)
fn store_shadow_map(@builtin(global_invocation_id) thread: vec3u) {
    let side = textureDimensions(shadow_map_out).x;
    if thread.x >= side { return; }
    for (var y = thread.y * 8u; y < min(thread.y * 8u + 8u, side); y++) {
        let at = blocked_index(vec2i(vec2u(thread.x, y)), i32(side));
        textureStore(shadow_map_out, vec2u(thread.x, y), vec4f(shadow_depths[at]));
        shadow_depths[at] = 0.0;
    }
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return cover_target(corner);
}

// Fills a depth attachment, for blended surfaces.
@fragment
fn fragment(
    @builtin(position) position: vec4f,
    @if(MSAA) @builtin(sample_index) index: u32,
) -> @builtin(frag_depth) f32 {
    @if(!MSAA) let index = 0;
    return load_depth(vec2i(position.xy), i32(index));
}
