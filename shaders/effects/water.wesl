// Two waves along u that shift v, under a gradient from shallow to deep.

import package::nodes::Pixel;

fn water_shift(pixel: Pixel, amplitude: f32, frequency: f32, speed: f32) -> f32 {
    let along = frequency * pixel.uv.x;
    return amplitude * (sin(along + speed * pixel.time) + 0.5 * sin(0.5 * along + 1.3 * speed * pixel.time));
}

fn water(pixel: Pixel, shallow: vec4f, deep: vec4f) -> vec4f {
    return pixel.color * mix(shallow, deep, saturate(pixel.uv.y));
}
