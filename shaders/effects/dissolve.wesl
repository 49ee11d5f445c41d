// Removes the pixels whose noise is under the amount, with a glowing edge beside them.

import package::color::srgb_from_linear;
import package::nodes::{Pixel, gradient_noise, sample_image};
import package::noise::{dissolve_edge, shards};

fn dissolve(pixel: Pixel, amount: f32, edge_width: f32, kind: f32, scale: f32, edge_color: vec4f) -> vec4f {
    let square = pixel.uv * pixel.size / max(pixel.size.x, pixel.size.y);
    var noise = saturate(pixel.uv.y);
    switch i32(kind) {
        case 0: { noise = gradient_noise(square, scale); }
        case 1: { noise = shards(vec3f(square * scale, 0.0), 0); }
        case 2: {}
        default: { noise = srgb_from_linear(sample_image(clamp(pixel.uv, vec2f(0.0), vec2f(0.9999))).rgb).r; }
    }
    let edge = dissolve_edge(noise, amount, edge_width);
    return vec4f(mix(pixel.color.rgb, edge_color.rgb, edge * edge_color.a), pixel.color.a) * f32(edge >= 0.0);
}
