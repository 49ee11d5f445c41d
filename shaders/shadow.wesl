// Shadow maps: depth alone, from the light. Only cut-outs have a fragment stage.

import package::geometry::{Point, Vertex, place, solid_samples};

@vertex
fn vertex(vertex: Vertex) -> Point {
    return place(vertex);
}

@if(CUT_OUT)
@fragment
fn fragment(point: Point) {
    if solid_samples(point) == 0u { discard; }
}
