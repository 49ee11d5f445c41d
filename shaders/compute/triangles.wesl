// What the compute rasteriser's kernels share: a draw's triangles, put through the vertex stage
// that the hardware runs, and the points inside them.

import package::geometry::{Point, Vertex, mix_points, place};
import package::survivors::{IndirectDraw, Placement};

// What a render pipeline would hold.
struct Setup {
    // The target's size, and the corners of the part that may be drawn, in pixels.
    size: vec2f,
    low: vec2f,
    high: vec2f,
    // The dispatch's first job, or its bin.
    first: u32,
    // Rows of 16 bytes in a vertex.
    rows: u32,
    // 1 if front faces turn anticlockwise, and -1 if clockwise.
    winding: f32,
    // 1 to draw front faces, -1 for back faces and 0 for both.
    sides: f32,
}

@group(0) @binding(2) var<uniform> setup: Setup;
@group(0) @binding(3) var<storage> placed: array<Placement>;
@group(0) @binding(4) var<storage> draws: array<IndirectDraw>;
@if(NORMALS || HULL || UVS || COLORS || MORE_UVS)
@group(0) @binding(5) var<storage> vertex_page: array<vec4u>;
// A software rasteriser loads all of a row, used or not.
@if(!(NORMALS || HULL || UVS || COLORS || MORE_UVS))
@group(0) @binding(5) var<storage> vertex_page: array<vec3u>;
@group(0) @binding(6) var<storage> index_page: array<u32>;

// Each `pixel` is in clip space.
struct Triangle {
    a: Point,
    b: Point,
    c: Point,
}

fn corner_of(placement: Placement, number: u32) -> Point {
    let at = number * setup.rows;
    let shape = vertex_page[at];
    var vertex: Vertex;
    vertex.position = bitcast<vec3f>(shape.xyz);
    @if(NORMALS || HULL) vertex.normal = unpack2x16snorm(shape.w);
    @if(UVS || HULL || COLORS) let paint = vertex_page[at + 1u];
    @if(UVS || HULL) vertex.uv = bitcast<vec2f>(paint.xy);
    @if(COLORS) vertex.color = vec4f(unpack2x16unorm(paint.z), unpack2x16unorm(paint.w));
    @if(MORE_UVS) vertex.other_uvs = bitcast<vec4f>(vertex_page[at + 2u]);
    vertex.row_x = placement.rows[0];
    vertex.row_y = placement.rows[1];
    vertex.row_z = placement.rows[2];
    @if(IDS) vertex.id = placement.id;
    @if(NORMALS || HULL || SHADOWS) vertex.shape = placement.shape;
    return place(vertex);
}

fn triangle_of(placement: Placement, draw: IndirectDraw, number: u32) -> Triangle {
    // Indices have 16 bits.
    let at = draw.first_index + 3u * number;
    let low = index_page[at / 2u];
    let high = index_page[at / 2u + 1u];
    let halves = select(vec3u(low, low >> 16u, high), vec3u(low >> 16u, high, high >> 16u), (at & 1u) != 0u);
    let corners = (halves & vec3u(0xffffu)) + u32(draw.base_vertex);
    return Triangle(corner_of(placement, corners.x), corner_of(placement, corners.y), corner_of(placement, corners.z));
}

// A triangle around a place in the target that it covers.
struct Around {
    // The corners' weights, for each of the probes in `slopes.wesl`.
    weights: mat3x3f,
    front: bool,
}

// The weights are solved in clip space, so corners behind the eye need no clipping.
fn around(triangle: Triangle, pixel: vec2f) -> Around {
    let clip = transpose(mat3x4f(triangle.a.pixel, triangle.b.pixel, triangle.c.pixel));
    let step = vec2f(2.0, -2.0) / setup.size;
    let at = (pixel - 0.5 * setup.size) * step;
    let x = clip[0] - at.x * clip[3];
    let y = clip[1] - at.y * clip[3];
    let areas = cross(x, y);
    let whole = dot(areas, vec3f(1.0));
    let share = select(0.0, 1.0 / whole, abs(whole) > 1e-36);
    // Snapping lets a sliver cover a sample that lies far outside it, by the sliver's own measure.
    var weights = max(areas * share, vec3f(1e-20));
    weights /= dot(weights, vec3f(1.0));
    let across = cross(y, clip[3]) * (step.x * share);
    let down = cross(clip[3], x) * (step.y * share);
    return Around(
        mat3x3f(weights * (1.0 - dot(across, vec3f(1.0))) + across, weights * (1.0 - dot(down, vec3f(1.0))) + down,
            weights),
        select(setup.sides, whole * setup.winding, setup.sides == 0.0) > 0.0,
    );
}

fn point_at(triangle: Triangle, weights: vec3f) -> Point {
    return mix_points(triangle.a, triangle.b, triangle.c, weights);
}
