// Reading what the geometry passes drew, one sample at a time. Pixels must be inside the targets.

import package::parts::{surface_part, unpack_ink};

@if(MSAA) @group(0) @binding(2) var depths: texture_depth_multisampled_2d;
@if(!MSAA) @group(0) @binding(2) var depths: texture_depth_2d;
@if(MSAA) @group(0) @binding(3) var surfaces: texture_multisampled_2d<u32>;
@if(!MSAA) @group(0) @binding(3) var surfaces: texture_2d<u32>;
@if(MSAA) @group(0) @binding(4) var inks: texture_multisampled_2d<u32>;
@if(!MSAA) @group(0) @binding(4) var inks: texture_2d<u32>;

fn load_depth(pixel: vec2i, index: i32) -> f32 {
    return textureLoad(depths, pixel, index);
}

fn load_surface(pixel: vec2i, index: i32) -> vec4u {
    return textureLoad(surfaces, pixel, index);
}

// One more than the part's index, or 0 for the background.
fn load_part(pixel: vec2i, index: i32) -> u32 {
    return surface_part(load_surface(pixel, index), load_depth(pixel, index));
}

fn load_ink(pixel: vec2i, index: i32) -> vec3f {
    return unpack_ink(textureLoad(inks, pixel, index).x);
}
