// Blends the lines over a cel pass that drew straight into the caller's target. Only the boxes around ink are drawn.

import package::frame::frame;
import package::strokes::{INK_TILE, ink_tile_columns, line_at};

// For each tile, 16 bits of columns and then of rows. Its ink lies between the lowest and highest that are set.
@group(0) @binding(5) var<storage> inked_tiles: array<u32>;

// Each tile has two triangles, which shrink to nothing if it has no ink.
@vertex
fn vertex(@builtin(vertex_index) number: u32) -> @builtin(position) vec4f {
    let tile = i32(number / 6u);
    let marks = (vec2u(inked_tiles[tile]) >> vec2u(0u, 16u)) & vec2u(0xffffu);
    let is_far = ((vec2u(0x32u, 0x2cu) >> vec2u(number % 6u)) & vec2u(1u)) != vec2u(0u);
    let corner = select(firstTrailingBit(marks), firstLeadingBit(marks) + 1u, is_far) * u32(marks.x != 0u);
    let pixel = vec2i(tile % ink_tile_columns(), tile / ink_tile_columns()) * INK_TILE + vec2i(corner);
    return vec4f((vec2f(pixel) / vec2f(frame.size) - 0.5) * vec2f(2.0, -2.0), 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let stroke = line_at(vec2i(position.xy));
    // Blending nothing could still change a pixel, by rounding.
    if stroke.coverage == 0.0 { discard; }
    return vec4f(stroke.ink, 1.0) * stroke.coverage;
}
