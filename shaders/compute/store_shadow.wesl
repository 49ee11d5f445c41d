// Moves a scanned shadow map into its texture, and clears the buffer for the next.

import package::frame::blocked_index;

@group(0) @binding(5) var<storage, read_write> shadow_depths: array<f32>;
@group(0) @binding(6) var shadow_map_out: texture_storage_2d<r32float, write>;

@compute @workgroup_size(64)
fn store_shadow(@builtin(global_invocation_id) thread: vec3u) {
    let side = textureDimensions(shadow_map_out).x;
    if thread.x >= side { return; }
    for (var y = thread.y * 8u; y < min(thread.y * 8u + 8u, side); y++) {
        let at = blocked_index(vec2i(vec2u(thread.x, y)), i32(side));
        textureStore(shadow_map_out, vec2u(thread.x, y), vec4f(shadow_depths[at]));
        shadow_depths[at] = 0.0;
    }
}
