// Copies the compute rasteriser's depths into an attachment, for blended surfaces.

import package::frame::cover_target;
import package::gbuffer::load_depth;

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return cover_target(corner);
}

@fragment
fn fragment(
    @builtin(position) position: vec4f,
    @if(MSAA) @builtin(sample_index) index: u32,
) -> @builtin(frag_depth) f32 {
    @if(!MSAA) let index = 0;
    return load_depth(vec2i(position.xy), i32(index));
}
