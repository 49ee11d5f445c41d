// The sprite that the overlay is drawing, and reading images from the atlas.

struct Sprite {
    // The columns of a 2x2 matrix from the layer's pixels to the sprite's texels, and its offset.
    texel_from_pixel: vec4f,
    texel_offset: vec2f,
    // See `Patch`.
    place: u32,
    size: u32,
    // An sRGB colour, and opacity.
    tint: u32,
    // The flags of `overlay.wesl`, under the index of the layer's grid.
    flags: u32,
    // Where its effects' parameters begin.
    parameters: u32,
    group: u32,
}

// An image in an atlas, in texels.
struct Patch {
    corner: vec2f,
    size: vec2f,
}

struct Overlay {
    size: vec2u,
    // Where the target's first pixel lies in the full image.
    origin: vec2i,
    time: f32,
    tile_columns: u32,
}

@group(0) @binding(0) var<uniform> overlay: Overlay;
// Premultiplied.
@group(0) @binding(1) var atlas: texture_2d<f32>;
@group(0) @binding(2) var atlas_sampler: sampler;

const NEAREST = 1u;
const SHARP = 2u;
// It has no image, and is white.
const BLANK = 4u;

var<private> current: Sprite;
// The image that came with the effect that is running.
var<private> effect_image: Patch;

fn halves(word: u32) -> vec2f {
    return vec2f(vec2u(word & 0xffffu, word >> 16u));
}

// Parameters are floats, so a patch is stored as four of them.
fn patch_of(parameter: vec4f) -> Patch {
    return Patch(parameter.xy, parameter.zw);
}

// Clamped to the patch, so that it never reads a neighbour.
fn sample_patch(area: Patch, texel: vec2f) -> vec4f {
    let inside = area.corner + clamp(texel, vec2f(0.5), area.size - 0.5);
    return textureSampleLevel(atlas, atlas_sampler, inside / vec2f(textureDimensions(atlas)), 0.0);
}

fn texels_per_pixel() -> vec2f {
    let m = current.texel_from_pixel;
    return sqrt(m.xy * m.xy + m.zw * m.zw);
}

// How much of a pixel the sprite's rectangle covers.
fn rectangle_coverage(texel: vec2f) -> f32 {
    let size = halves(current.size);
    let soft = saturate(min(texel, size - texel) / texels_per_pixel() + 0.5);
    let hard = all((texel >= vec2f(0.0)) & (texel < size));
    return select(soft.x * soft.y, f32(hard), (current.flags & NEAREST) != 0u);
}

// The sprite's own image by its filter, premultiplied; clamped at its border.
fn sprite_texel(texel: vec2f) -> vec4f {
    var at = select(texel, floor(texel) + 0.5, (current.flags & NEAREST) != 0u);
    @if(SHARP_FILTER) if (current.flags & SHARP) != 0u {
        at = round(texel) + clamp((texel - round(texel)) / texels_per_pixel(), vec2f(-0.5), vec2f(0.5));
    }
    return select(sample_patch(Patch(halves(current.place), halves(current.size)), at), vec4f(1.0),
        (current.flags & BLANK) != 0u);
}
