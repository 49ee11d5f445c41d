// Cuts a triangle down to the near plane and a guard band, as hardware does before it snaps corners.

import package::triangles::{Triangle, setup};

// Triangles are clipped this many pixels outside the target, where floats still hold 1/256 of one.
const GUARD_PIXELS = 2048.0;

// How far inside the guard band's four sides a point is.
fn inside_guard(clip: vec4f) -> vec4f {
    let reach = (1.0 + 2.0 * GUARD_PIXELS / setup.size) * clip.w;
    return vec4f(reach + clip.xy, reach - clip.xy);
}

fn crosses_near_plane(triangle: Triangle) -> bool {
    let clip = transpose(mat3x4f(triangle.a.pixel, triangle.b.pixel, triangle.c.pixel));
    return any(clip[2] > clip[3]);
}

fn needs_clipping(triangle: Triangle) -> bool {
    let least = min(inside_guard(triangle.a.pixel), inside_guard(triangle.b.pixel));
    return any(min(least, inside_guard(triangle.c.pixel)) < vec4f(0.0)) | crosses_near_plane(triangle);
}

fn is_out_of_view(triangle: Triangle) -> bool {
    let clip = transpose(mat3x4f(triangle.a.pixel, triangle.b.pixel, triangle.c.pixel));
    return all(clip[0] > clip[3]) | all(clip[0] < -clip[3]) | all(clip[1] > clip[3]) | all(clip[1] < -clip[3])
        | all(clip[2] > clip[3]);
}

// A triangle has at most eight corners once five planes have cut it.
var<private> polygon: array<vec4f, 8>;

// Fills `polygon`, and gives its corners. The near plane comes last, when rounding cannot put one behind the eye.
fn clip_triangle(triangle: Triangle) -> i32 {
    polygon[0] = triangle.a.pixel;
    polygon[1] = triangle.b.pixel;
    polygon[2] = triangle.c.pixel;
    var count = 3;
    let planes = select(0, 5, needs_clipping(triangle));
    for (var plane = 0; plane < planes; plane++) {
        var before = polygon;
        var kept = 0;
        for (var corner = 0; corner < count; corner++) {
            let start = before[corner];
            let stop = before[select(corner + 1, 0, corner + 1 == count)];
            let inside = select(vec2f(inside_guard(start)[plane & 3], inside_guard(stop)[plane & 3]),
                vec2f(start.w - start.z, stop.w - stop.z), plane == 4);
            let starts_inside = inside.x >= 0.0;
            if starts_inside {
                polygon[kept] = start;
                kept++;
            }
            // From the inner end, so that both triangles on an edge cut it at the same point.
            if starts_inside != (inside.y >= 0.0) {
                let inner = select(stop, start, starts_inside);
                let margins = select(inside.yx, inside, starts_inside);
                let outer = select(start, stop, starts_inside);
                polygon[kept] = inner + (outer - inner) * (margins.x / (margins.x - margins.y));
                kept++;
            }
        }
        count = min(kept, 8);
    }
    return count;
}
