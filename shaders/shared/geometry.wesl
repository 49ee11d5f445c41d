// The vertex stage and the cut-out test that all geometry passes share, so that they agree exactly.

import package::frame::{SAMPLES, frame, sample_offset, view_height};
import package::material::{
    BASE, Uvs, WIDTH, animate_uvs, base_map, base_sampler, dissolved, map_uv, material, width_map, width_sampler,
};
import package::octahedral::unfold_normal;
import package::slopes::{sampled, slopes};

struct Projection {
    clip_from_view: mat4x4f,
    ground_color: vec4f,
    // Replaces hulls' own widths, as a share of the view's height; 0 leaves them.
    hull_width: f32,
}

@group(0) @binding(1) var<uniform> projection: Projection;

struct Vertex {
    @location(0) position: vec3f,
    @if(NORMALS || HULL) @location(1) normal: vec2f,
    @if(UVS || HULL) @location(2) uv: vec2f,
    @if(COLORS) @location(3) color: vec4f,
    @if(MORE_UVS) @location(4) other_uvs: vec4f,
    // The rest is the instance's, from `gather`. These are the rows of view_from_vertices.
    @location(5) row_x: vec4f,
    @location(6) row_y: vec4f,
    @location(7) row_z: vec4f,
    @if(IDS) @location(8) id: u32,
    // The sign of the transform's determinant, and the part's bulge.
    @if(NORMALS || HULL || SHADOWS) @location(9) shape: vec2f,
}

struct Point {
    @builtin(position) @invariant pixel: vec4f,
    @if(POSITIONS) @location(0) in_view: vec3f,
    @if(NORMALS && IDS) @location(1) @interpolate(perspective, centroid) normal: vec3f,
    @if(NORMALS && !IDS) @location(1) normal: vec3f,
    @if(UVS) @location(2) uv: vec2f,
    // Outside its triangle, a pixel's centre would read a palette texture's next colour.
    @if(UVS && CENTROID_UV) @location(3) @interpolate(perspective, centroid) uv_inside: vec2f,
    @if(COLORS) @location(4) color: vec4f,
    @if(UVS && MORE_UVS) @location(5) other_uvs: vec4f,
    @if(IDS) @location(6) @interpolate(flat) id: u32,
    @if(SHADOWS) @location(7) @interpolate(flat) bulge: f32,
}

fn place(vertex: Vertex) -> Point {
    var point: Point;
    var in_view = vec4f(vertex.position, 1.0) * mat3x4f(vertex.row_x, vertex.row_y, vertex.row_z);
    @if(NORMALS || HULL) let normal = turn_normal(vertex);
    @if(HULL) in_view += normal * hull_width(vertex, -in_view.z);
    point.pixel = projection.clip_from_view * vec4f(in_view, 1.0);
    @if(POSITIONS) point.in_view = in_view;
    @if(NORMALS) point.normal = normal;
    @if(UVS) point.uv = vertex.uv;
    @if(UVS && CENTROID_UV) point.uv_inside = vertex.uv;
    @if(COLORS) point.color = vertex.color;
    @if(UVS && MORE_UVS) point.other_uvs = vertex.other_uvs;
    @if(IDS) point.id = vertex.id;
    @if(SHADOWS) point.bulge = vertex.shape.y;
    return point;
}

// What hardware does between the two stages, but for `pixel`.
fn mix_points(a: Point, b: Point, c: Point, weights: vec3f) -> Point {
    var point = a;
    @if(POSITIONS) point.in_view = a.in_view + mat2x3f(b.in_view - a.in_view, c.in_view - a.in_view) * weights.yz;
    @if(NORMALS) point.normal = mat3x3f(a.normal, b.normal, c.normal) * weights;
    @if(UVS) point.uv = a.uv + mat2x2f(b.uv - a.uv, c.uv - a.uv) * weights.yz;
    @if(COLORS) point.color = a.color + mat2x4f(b.color - a.color, c.color - a.color) * weights.yz;
    @if(UVS && MORE_UVS) point.other_uvs = mat3x4f(a.other_uvs, b.other_uvs, c.other_uvs) * weights;
    return point;
}

// By the cofactor matrix, which is right under any scale and needs no inverse.
@if(NORMALS || HULL)
fn turn_normal(vertex: Vertex) -> vec3f {
    let x = vertex.row_x.xyz;
    let y = vertex.row_y.xyz;
    let z = vertex.row_z.xyz;
    return normalize(unfold_normal(vertex.normal) * vertex.shape.x * mat3x3f(cross(y, z), cross(z, x), cross(x, y)));
}

@if(HULL)
fn hull_width(vertex: Vertex, distance: f32) -> f32 {
    var uvs = Uvs(vertex.uv, vec4f(0.0), 0.0);
    @if(MORE_UVS) uvs.others = vertex.other_uvs;
    let share = textureSampleLevel(width_map, width_sampler, map_uv(WIDTH, uvs), 0.0).g;
    let width = select(share * material.outline_width, vec2f(0.0, projection.hull_width * sign(share)),
        projection.hull_width > 0.0);
    return dot(width, vec2f(1.0, view_height(distance)));
}

// In view space, on the side that is seen, and of any length.
fn facing_way(point: Point, front: bool) -> vec3f {
    @if(NORMALS && HULL) return point.normal;
    @if(NORMALS && !HULL) return select(-point.normal, point.normal, front);
    @if(FLAT) let steps = slopes(point.in_view);
    @if(FLAT) return cross(normalize(steps[1]), normalize(steps[0]));
    @if(!NORMALS && !FLAT) return vec3f(0.0, 0.0, 1.0);
}

fn facing_normal(point: Point, front: bool) -> vec3f {
    let way = facing_way(point, front);
    return way * inverseSqrt(dot(way, way));
}

// `offset` is from the pixel's centre.
fn uvs_at(point: Point, offset: vec2f) -> Uvs {
    var uvs: Uvs;
    @if(UVS) uvs.first = point.uv;
    @if(UVS && MORE_UVS) uvs.others = point.other_uvs;
    @if(CUT_OUT && MSAA && !COMPUTED) {
        uvs.first += dpdx(uvs.first) * offset.x + dpdy(uvs.first) * offset.y;
        uvs.others += dpdx(uvs.others) * offset.x + dpdy(uvs.others) * offset.y;
    }
    return animate_uvs(uvs);
}

fn base_color(point: Point, uvs: Uvs) -> vec4f {
    var color = vec4f(1.0);
    @if(!WHITE_FACTOR) color = material.base_color;
    @if(COLORS) color *= point.color;
    @if(BASE_MAP && !CENTROID_UV) color *= sampled(base_map, base_sampler, map_uv(BASE, uvs));
    @if(BASE_MAP && CENTROID_UV) {
        let uv = map_uv(BASE, uvs);
        let inside = map_uv(BASE, Uvs(point.uv_inside, uvs.others, uvs.seconds));
        color *= textureSampleGrad(base_map, base_sampler, inside, dpdx(uv), dpdy(uv));
    }
    return color;
}

// Whether alpha and dissolving leave a surface whole at an offset from a point, in pixels.
fn is_solid(point: Point, offset: vec2f) -> bool {
    @if(DATA_PASS) let cutoff = material.data_cutoff;
    @if(!DATA_PASS) let cutoff = material.alpha_cutoff;
    var kept = base_color(point, uvs_at(point, offset)).a >= cutoff;
    @if(DISSOLVE) kept &= dissolved(point.in_view + slopes(point.in_view) * offset) >= 0.0;
    return kept;
}

fn solid_samples(point: Point) -> u32 {
    var mask = 0u;
    for (var index = 0; index < SAMPLES; index++) { mask |= u32(is_solid(point, sample_offset(index))) << u32(index); }
    return mask;
}
