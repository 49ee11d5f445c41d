// What effects are written with. An effect takes a `Pixel` and its own parameters, and gives a colour.
// Colours are linear, with straight alpha. Noise lies in 0..1.

import package::color::unpremultiply;
import package::noise::{even_perlin, value_noise3, voronoi};
import package::sprite::{current, effect_image, halves, rectangle_coverage, sample_patch, sprite_texel};

struct Pixel {
    // The sprite's colour so far.
    color: vec4f,
    // From (0, 0) at the sprite's top left to (1, 1) at its bottom right.
    uv: vec2f,
    // In the layer's pixels from the top left.
    position: vec2f,
    // The sprite's size in texels.
    size: vec2f,
    // The scene's time in seconds.
    time: f32,
}

// The sprite's own image; transparent outside 0..1.
fn sample_sprite(uv: vec2f) -> vec4f {
    let texel = uv * halves(current.size);
    return unpremultiply(sprite_texel(texel) * rectangle_coverage(texel));
}

// The image given with the effect, repeated.
fn sample_image(uv: vec2f) -> vec4f {
    return unpremultiply(sample_patch(effect_image, fract(uv) * effect_image.size));
}

fn tiling_and_offset(uv: vec2f, tiling: vec2f, offset: vec2f) -> vec2f {
    return uv * tiling + offset;
}

// Three octaves of value noise, with `scale` cells to a unit.
fn simple_noise(uv: vec2f, scale: f32) -> f32 {
    let at = uv * scale;
    return (4.0 * value_noise3(at, 0).x + 2.0 * value_noise3(at * 2.0, 1).x + value_noise3(at * 4.0, 2).x) / 7.0;
}

// Perlin noise.
fn gradient_noise(uv: vec2f, scale: f32) -> f32 {
    return even_perlin(vec3f(uv * scale, 0.0), 1);
}

// The distance to the nearest cell's point, and that cell's own random value.
fn voronoi_noise(uv: vec2f, scale: f32) -> vec2f {
    return voronoi(vec3f(uv * scale, 0.0), 0);
}

// 1 on the edge of the sprite's shape, falling to 0 `width` texels inside it.
fn edge_glow(pixel: Pixel, width: f32) -> f32 {
    var solid = 0.0;
    // Taps on a sunflower spiral cover a disc evenly.
    for (var tap = 0.5; tap < 24.0; tap += 1.0) {
        let angle = tap * 2.39996;
        solid += sample_sprite(pixel.uv + vec2f(cos(angle), sin(angle)) * sqrt(tap / 24.0) * width / pixel.size).a;
    }
    return saturate(2.0 - solid / 12.0);
}
