// A pulsing glow just inside the sprite's edge, broken up by drifting noise.

import inkpass::nodes::{Pixel, edge_glow, simple_noise, tiling_and_offset};

const default_color = vec3f(0.1, 0.9, 1.0);
const default_width = 3.0;
const default_speed = 3.0;

fn effect(pixel: Pixel, color: vec3f, width: f32, speed: f32) -> vec4f {
    let drift = tiling_and_offset(pixel.uv, vec2f(1.0), vec2f(0.0, 0.1 * speed * pixel.time));
    let pulse = 0.75 + 0.25 * sin(speed * pixel.time);
    let glow = saturate(edge_glow(pixel, width) * pulse * (1.0 + 2.0 * simple_noise(drift, 6.0)));
    return vec4f(mix(pixel.color.rgb, color, glow), pixel.color.a);
}
