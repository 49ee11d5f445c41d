// Blends the lines over a cel pass that drew straight into the caller's target. Only tiles near an edge are drawn.

import package::frame::frame;
import package::strokes::{INK_TILE, ink_tile_columns, line_at};

@group(0) @binding(5) var<storage> inked_tiles: array<u32>;

// Each tile has two triangles, which shrink to nothing if it has no ink.
@vertex
fn vertex(@builtin(vertex_index) number: u32) -> @builtin(position) vec4f {
    let tile = i32(number / 6u);
    let corner = vec2i((vec2u(0x32u, 0x2cu) >> vec2u(number % 6u)) & vec2u(inked_tiles[tile]));
    let pixel = (vec2i(tile % ink_tile_columns(), tile / ink_tile_columns()) + corner) * INK_TILE;
    return vec4f((vec2f(pixel) / vec2f(frame.size) - 0.5) * vec2f(2.0, -2.0), 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let stroke = line_at(vec2i(position.xy));
    // Blending nothing could still change a pixel, by rounding.
    if stroke.coverage == 0.0 { discard; }
    return vec4f(stroke.ink, 1.0) * stroke.coverage;
}
