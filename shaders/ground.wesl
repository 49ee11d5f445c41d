// The ground shadow: geometry pressed flat by its projection, in one colour.

import package::geometry::{Point, Vertex, place, projection, solid_samples};
import package::look::{halftone, pattern_place};

struct Blot {
    @location(0) color: vec4f,
    @if(CUT_OUT) @builtin(sample_mask) samples: u32,
}

@vertex
fn vertex(vertex: Vertex) -> Point {
    return place(vertex);
}

@fragment
fn fragment(point: Point) -> Blot {
    var blot: Blot;
    blot.color = projection.ground_color;
    @if(SCREENTONE) blot.color = vec4f(0.0, 0.0, 0.0, halftone(pattern_place(point.pixel.xy), 0.3));
    @if(CUT_OUT) blot.samples = solid_samples(point);
    return blot;
}
