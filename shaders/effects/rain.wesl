// Matrix rain: falling brightness, changing glyphs and colour, multiplied as display values.
// The effect's image is a row of square glyphs.

import package::color::{largest, linear_from_srgb, unpremultiply};
import package::nodes::Pixel;
import package::noise::random3;
import package::sprite::{Patch, effect_image, sample_patch};

const TAU = 6.2831853;

// The angle of x times a constant, given as 2^32 to a turn. Wrapping integers keep it exact at any x.
fn exact_angle(x: u32, turns: u32) -> f32 {
    return f32(bitcast<i32>(x * turns)) * (TAU / 4294967296.0);
}

fn rain(pixel: Pixel, cell: f32, speed: f32, changes: f32, glyph_count: f32, color: vec3f, gradients: f32) -> vec4f {
    let place = max(pixel.uv * pixel.size / cell, vec2f(0.0));
    let left = u32(floor(place.x) * cell);
    let phase = sin(exact_angle(left, 1663544542u));
    let heights_per_second = speed * (0.7 + 0.3 * cos(exact_angle(left, 2050695827u)));
    let brightness = 1.0 / (20.0 * max(fract(1.0 - pixel.uv.y + pixel.time * heights_per_second + phase), 1e-4));

    // Each cell has a clock of its own, so that the glyphs do not all change at once.
    let own = random3(vec3i(vec2i(place), -1));
    let era = i32(floor(pixel.time * changes * (0.5 + own.x) + own.y));
    let side = effect_image.size / vec2f(glyph_count, 1.0);
    let chosen = floor(random3(vec3i(vec2i(place), era)).x * glyph_count);
    let glyph = sample_patch(Patch(effect_image.corner + vec2f(chosen * side.x, 0.0), side), fract(place) * side);

    let column = random3(vec3i(i32(place.x), -1, -1));
    let hue = column.x + (0.15 + 0.25 * column.y) * pixel.uv.y;
    let tint = mix(color, 0.58 + 0.42 * cos(TAU * (hue - vec3f(0.0, 1.0, 2.0) / 3.0)), gradients);
    let light = linear_from_srgb(saturate(tint * brightness * largest(glyph.rgb)));
    return unpremultiply(vec4f(light, largest(light))) * pixel.color;
}
