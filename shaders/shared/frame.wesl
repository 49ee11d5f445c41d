// What every pass knows about the view. "Pixels" are those of the offscreen targets, which are
// finer than the output's under supersampling. Depth is reversed: 1 is near, and 0 is empty.

struct Frame {
    view_from_world: mat3x3f,
    // The eye is the sum of these two.
    eye_high: vec3f,
    time: f32,
    eye_low: vec3f,
    // 1 with perspective, 0 without.
    perspective: f32,
    size: vec2i,
    // Where the targets' first pixel lies in the full image.
    origin: vec2i,
    // Distance is (x + y * depth) / (z + w * depth).
    distance_from_depth: vec4f,
    // A step of one view height changes depth by x * depth + y.
    depth_per_height: vec2f,
    // The view's height is x * distance + y.
    height_from_distance: vec2f,
    full_height: f32,
    pixels_per_output: f32,
    // Pixels in one pixel of a picture 720 high.
    pixels_per_scaled: f32,
    // The bits of a stored id that name the part, and all that it has.
    part_mask: u32,
    id_mask: u32,
    // The compute rasteriser numbers a triangle by its place in its draw, in so many bits, under its instance.
    triangle_bits: u32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

@if(MSAA) const SAMPLES = 4;
@if(!MSAA) const SAMPLES = 1;

// From the pixel's centre, in the standard 4x pattern.
fn sample_offset(index: i32) -> vec2f {
    @if(MSAA) return vec2f(vec4f(-1.0, 3.0, -3.0, 1.0)[index], f32(2 * index - 3)) / 8.0;
    @if(!MSAA) return vec2f(0.0);
}

fn distance_at(depth: f32) -> f32 {
    let k = frame.distance_from_depth;
    return (k.x + k.y * depth) / (k.z + k.w * depth);
}

fn view_height(distance: f32) -> f32 {
    return frame.height_from_distance.x * distance + frame.height_from_distance.y;
}

fn height_in_depth(depth: f32) -> f32 {
    return frame.depth_per_height.x * depth + frame.depth_per_height.y;
}

fn toward_eye(in_view: vec3f) -> vec3f {
    return normalize(mix(vec3f(0.0, 0.0, 1.0), -in_view, frame.perspective));
}

// The corners of one triangle over all of a target.
fn cover_target(corner: u32) -> vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

// Buffers of pixels are laid out in blocks of 4x4, so that neighbours on either axis share cache lines.
fn blocked_index(pixel: vec2i, width: i32) -> i32 {
    return (pixel.y & -4) * ((width + 3) & -4) + (pixel.x & -4) * 4 + (pixel.y & 3) * 4 + (pixel.x & 3);
}

fn pixel_index(pixel: vec2i) -> i32 {
    return blocked_index(pixel, frame.size.x);
}

// The first pixel of a thread's block, in a dispatch `over_blocks`. Neighbouring threads take blocks
// above one another, so that a software rasteriser waits for eight rows of memory at once.
fn block_corner(thread: vec3u, block: vec2i) -> vec2i {
    return vec2i(vec2u(thread.x / 8u, thread.y * 8u + thread.x % 8u)) * block;
}

fn clamp_pixel(pixel: vec2i) -> vec2i {
    return clamp(pixel, vec2i(0), frame.size - 1);
}
