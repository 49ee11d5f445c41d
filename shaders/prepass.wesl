// The depth pre-pass: depth, with each sample's id and normal.

import package::geometry::{Point, Vertex, facing_way, place, solid_samples};
import package::parts::{pack_surface, words_of};

struct Surface {
    @location(0) packed: vec4u,
    @if(CUT_OUT && MSAA) @builtin(sample_mask) samples: u32,
}

@vertex
fn vertex(vertex: Vertex) -> Point {
    return place(vertex);
}

@fragment
fn fragment(point: Point, @if(TWO_SIDED) @builtin(front_facing) front: bool) -> Surface {
    @if(!TWO_SIDED) let front = true;
    var surface: Surface;
    surface.packed = pack_surface(point.id, facing_way(point, front));
    @if(LEVELLESS) surface.packed.x = words_of(surface.packed).x;
    @if(CUT_OUT && MSAA) surface.samples = solid_samples(point);
    @if(CUT_OUT && !MSAA) if solid_samples(point) == 0u { discard; }
    return surface;
}
