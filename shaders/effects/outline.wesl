// Outlines, from a field that leads from each texel to the sprite's nearest solid one.
// The field is made once for each image and shape, so the cost does not depend on the width.

import package::sprite::{NEAREST, Patch, current, texels_per_pixel};

// Round and square: the offset to that texel, and its alpha. Cross: the distances left, right, up and down.
@group(0) @binding(3) var fields: texture_2d<i32>;

const ROUND = 0.0;
const CROSS = 1.0;

fn field_at(field: Patch, cell: vec2f) -> vec4f {
    let inside = all((cell >= vec2f(0.0)) & (cell < field.size));
    let in_atlas = vec2i(field.corner + clamp(cell, vec2f(0.0), field.size - 1.0));
    return select(vec4f(127.0), vec4f(textureLoad(fields, in_atlas, 0)), inside);
}

// The share of the pixel that lies within `reach` texels of the sprite. `at` is in the field's texels.
fn outline(field: Patch, at: vec2f, reach: vec2f, shape: f32) -> f32 {
    let hard = (current.flags & NEAREST) != 0u;
    // In reaches, so that the outline ends at 1.
    var away = 1e9;
    if shape == CROSS {
        let steps = field_at(field, floor(at)) + vec4f(fract(at) - 1.0, -fract(at)).xzyw;
        away = min(min(steps.x, steps.y) / reach.x, min(steps.z, steps.w) / reach.y);
    } else {
        var blended = 0.0;
        for (var corner = 0; corner < 4; corner++) {
            let cell = floor(at - 0.5) + vec2f(f32(corner & 1), f32(corner >> 1u));
            let solid = field_at(field, cell);
            let gap = max(abs(cell + 0.5 + solid.xy - at) - 0.5, vec2f(0.0)) / reach;
            away = min(away, select(max(gap.x, gap.y), length(gap), shape == ROUND));
            // A smooth image's edge passes through its texels, where their alpha says.
            let weight = 1.0 - abs(cell + 0.5 - at);
            blended += weight.x * weight.y * (length(solid.xy / reach) + (0.5 - solid.z / 127.0) / reach.x);
        }
        away = select(away, blended, shape == ROUND && !hard);
    }
    return select(saturate((1.0 - away) * reach.x / texels_per_pixel().x + 0.5), f32(away <= 1.0), hard);
}
