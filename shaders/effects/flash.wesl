// Blends towards a flat colour. Alpha stays, and colours are straight, so soft edges get no fringe.

import package::nodes::Pixel;

fn flash(pixel: Pixel, color: vec3f, amount: f32) -> vec4f {
    return vec4f(mix(pixel.color.rgb, color, amount), pixel.color.a);
}
