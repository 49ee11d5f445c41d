// Edge pass, stage 1, over the full screen: lists the pixels where the Laplacian of depth along
// either axis is large, or the id or normal jumps. Raw depth is linear across any plane, so its
// Laplacian is zero there under both projections. A thread walks 4x8 pixels, to share its loads.

import package::frame::{SAMPLES, block_corner, clamp_pixel, frame};
import package::gbuffer::{load_depth, load_surface};
import package::inking::{crowding, crowding_index, inking, suspects};
import package::parts::surface_part;
import package::strokes::pack_pixel;
import package::tally::enlist;

const ROWS = 8;

struct Tap {
    depth: f32,
    part: u32,
    x: i32,
    y: i32,
}

// Four pixels side by side. Normals stay on their disc.
struct Row {
    depth: vec4f,
    part: vec4u,
    x: vec4i,
    y: vec4i,
}

fn tap(pixel: vec2i, index: i32) -> Tap {
    let surface = load_surface(clamp_pixel(pixel), index);
    let depth = load_depth(clamp_pixel(pixel), index);
    return Tap(depth, surface_part(surface, depth), i32(surface.y & 255u), i32(surface.y >> 8u));
}

fn row_at(first: vec2i, index: i32) -> Row {
    let a = tap(first, index);
    let b = tap(first + vec2i(1, 0), index);
    let c = tap(first + vec2i(2, 0), index);
    let d = tap(first + vec2i(3, 0), index);
    return Row(vec4f(a.depth, b.depth, c.depth, d.depth), vec4u(a.part, b.part, c.part, d.part),
        vec4i(a.x, b.x, c.x, d.x), vec4i(a.y, b.y, c.y, d.y));
}

fn shifted_right(first: Tap, row: Row) -> Row {
    return Row(vec4f(first.depth, row.depth.xyz), vec4u(first.part, row.part.xyz), vec4i(first.x, row.x.xyz),
        vec4i(first.y, row.y.xyz));
}

fn shifted_left(row: Row, last: Tap) -> Row {
    return Row(vec4f(row.depth.yzw, last.depth), vec4u(row.part.yzw, last.part), vec4i(row.x.yzw, last.x),
        vec4i(row.y.yzw, last.y));
}

fn differ(a: Row, b: Row) -> vec4<bool> {
    return (a.part != b.part) | (abs(a.x - b.x) + abs(a.y - b.y) > vec4i(inking.least_fold));
}

@compute @workgroup_size(64)
fn find(@builtin(global_invocation_id) thread: vec3u) {
    let corner = block_corner(thread, vec2i(4, ROWS));
    if any(corner >= frame.size) { return; }
    let columns = vec4u(corner.x + vec4i(0, 1, 2, 3) < vec4i(frame.size.x)) * vec4u(1u, 2u, 4u, 8u);
    var found = 0u;
    var covered = 0u;
    for (var index = 0; index < SAMPLES; index++) {
        var upper = row_at(corner - vec2i(0, 1), index);
        var middle = row_at(corner, index);
        var differs_above = differ(upper, middle);
        var y = 0;
        loop {
            let at = corner + vec2i(0, y);
            let lower = row_at(at + vec2i(0, 1), index);
            let left = shifted_right(tap(at - vec2i(1, 0), index), middle);
            let right = shifted_left(middle, tap(at + vec2i(4, 0), index));

            let laplacian = max(abs(upper.depth + lower.depth - 2.0 * middle.depth),
                abs(left.depth + right.depth - 2.0 * middle.depth));
            let differs_below = differ(middle, lower);
            let suspect = (laplacian > least_step(middle.depth)) | differs_above | differs_below | differ(left, middle)
                | differ(right, middle);
            let solid = select(vec4u(0u), columns, (middle.part != vec4u(0u)) & vec4<bool>(at.y < frame.size.y));
            found |= dot(select(vec4u(0u), solid, suspect), vec4u(1u)) << u32(4 * y);
            covered += countOneBits(dot(solid, vec4u(1u)));

            differs_above = differs_below;
            upper = middle;
            middle = lower;
            y++;
            if y == ROWS { break; }
        }
    }
    if covered == 0u { return; }
    @if(THINNING) atomicAdd(&crowding[crowding_index(corner)], covered);
    if found == 0u { return; }
    var slot = enlist(countOneBits(found), 64u);
    loop {
        let bit = i32(firstTrailingBit(found));
        suspects[slot] = pack_pixel(corner + vec2i(bit & 3, bit >> 2u));
        found &= found - 1u;
        slot++;
        if found == 0u { break; }
    }
}

fn least_step(depth: vec4f) -> vec4f {
    return (frame.depth_per_height.x * depth + frame.depth_per_height.y) * inking.depth_gap;
}
