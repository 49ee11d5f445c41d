// The compute rasteriser's pre-pass. Each sample keeps the greatest of its triangles' keys: depth,
// and then the triangle's number. A thread draws a few small triangles, and queues large ones for
// many threads to share. Both walk columns of samples by the same sums, so shared edges have no gaps.

import package::clipping::{clip_triangle, crosses_near_plane, is_out_of_view, needs_clipping, polygon};
import package::frame::{SAMPLES, blocked_index, frame, sample_offset};
import package::geometry::is_solid;
import package::slopes::{BELOW, IN_PLACE, RIGHT, begin_probe};
import package::tally::{enlist, tallied, tally, thread_number};
import package::triangles::{Triangle, around, draws, placed, point_at, setup, triangle_of};

// The work of one workgroup.
struct Job {
    run: u32,
    // Among the run's threads, which take its instances in turn.
    first_thread: u32,
    // For each instance.
    threads: u32,
}

// A share of a large triangle's columns.
struct Strip {
    placement: u32,
    // The triangle in 14 bits, this share in 9, and the number of shares in 9.
    triangle_and_share: u32,
}

@group(0) @binding(7) var<storage> jobs: array<Job>;
@group(0) @binding(8) var<storage, read_write> queue: array<Strip>;
@if(IDS) @group(0) @binding(9) var<storage, read_write> nearest: array<atomic<u64>>;
@if(!IDS) @group(0) @binding(9) var<storage, read_write> nearest: array<atomic<u32>>;

// Matches `scan.rs`.
const SPARE_STRIPS = 1u << 19u;

// The most samples in the box of a triangle that one thread draws.
const SMALL_SAMPLES = 64.0 * f32(SAMPLES);
// Threads on a strip, about how many samples they are given, and the most strips of one triangle.
const LANES = 16u;
const STRIP_SAMPLES = 4096.0;
const MOST_STRIPS = 128.0;

// A triangle on the target, with its corners from left to right. X counts columns of samples, whose
// centres are whole numbers; with MSAA each of a pixel's samples has a column to itself.
struct Outline {
    a: vec3f,
    b: vec3f,
    c: vec3f,
    first_column: f32,
    // 0 if it covers nothing or faces the wrong way.
    columns: f32,
    rows: f32,
}

// Snapped as hardware snaps it.
fn on_target(clip: vec4f) -> vec3f {
    let projected = clip.xyz * (1.0 / clip.w);
    let steps = round(fma(projected.xy, setup.size * vec2f(128.0, -128.0), setup.size * 128.0));
    return vec3f(steps * (vec2f(f32(SAMPLES), 1.0) / 256.0) - 0.5, projected.z);
}

fn outline_of(clip_a: vec4f, clip_b: vec4f, clip_c: vec4f) -> Outline {
    let a = on_target(clip_a);
    let b = on_target(clip_b);
    let c = on_target(clip_c);
    let area = (b.y - a.y) * (c.x - a.x) - (b.x - a.x) * (c.y - a.y);
    let left = select(a, b, b.x < a.x);
    let right = select(b, a, b.x < a.x);
    let middle = select(select(c, right, c.x >= right.x), left, c.x < left.x);
    let scale = vec2f(f32(SAMPLES), 1.0);
    let slack = vec2f(0.0, sample_offset(SAMPLES - 1).y);
    let first = max(ceil(min(a, min(b, c)).xy - slack), setup.low * scale);
    let sides = min(ceil(max(a, max(b, c)).xy + slack), setup.high * scale) - first;
    let shows = all(sides > vec2f(0.0)) & (area * setup.winding * setup.sides >= 0.0);
    return Outline(select(left, c, c.x < left.x), middle, select(right, c, c.x >= right.x), first.x,
        select(0.0, sides.x, shows), sides.y);
}

@if(CUT_OUT)
fn is_solid_at(triangle: Triangle, pixel: vec2f) -> bool {
    let weights = around(triangle, pixel).weights;
    begin_probe(RIGHT);
    _ = is_solid(point_at(triangle, weights[RIGHT]), vec2f(0.0));
    begin_probe(BELOW);
    _ = is_solid(point_at(triangle, weights[BELOW]), vec2f(0.0));
    begin_probe(IN_PLACE);
    return is_solid(point_at(triangle, weights[IN_PLACE]), vec2f(0.0));
}

// Draws every `stride`th column, from the `skipped`th.
fn fill(triangle: Triangle, outline: Outline, number: u32, skipped: f32, stride: f32) {
    var x = outline.first_column + skipped;
    let end = outline.first_column + outline.columns;
    if x >= end { return; }
    loop {
        // The long edge, and whichever short one is over this column.
        let start = select(outline.a, outline.b, x >= outline.b.x);
        let stop = select(outline.b, outline.c, x >= outline.b.x);
        let starts = transpose(mat2x3f(outline.a, start));
        let spans = transpose(mat2x3f(outline.c - outline.a, stop - start));
        let along = (x - starts[0]) / spans[0];
        let depths = fma(along, spans[2], starts[2]);

        let column = i32(x);
        @if(MSAA) let index = (0x1302 >> u32(4 * (column & 3))) & 3;
        @if(!MSAA) let index = 0;
        let ys = fma(along, spans[1], starts[1]) - sample_offset(index).y;
        let depth_per_row = (depths.y - depths.x) / (ys.y - ys.x);
        var y = max(ceil(min(ys.x, ys.y)), setup.low.y);
        let below = min(ceil(max(ys.x, ys.y)), setup.high.y);
        if y < below { loop {
            let depth = fma(y - ys.x, depth_per_row, depths.x);
            var kept = depth > 0.0;
            @if(CUT_OUT) let pixel = vec2f((x + 0.5) / f32(SAMPLES), y + 0.5 + sample_offset(index).y);
            @if(CUT_OUT && UV_ANIMATION) _ = is_solid_at(triangle, pixel);
            @if(CUT_OUT) kept &= is_solid_at(triangle, pixel);
            let at = blocked_index(vec2i(i32(u32(column) / u32(SAMPLES)), i32(y)), i32(setup.size.x)) * SAMPLES + index;
            @if(IDS) if kept { atomicMax(&nearest[at], (u64(bitcast<u32>(depth)) << 32u) | u64(number)); }
            @if(!IDS) if kept { atomicMax(&nearest[at], bitcast<u32>(depth)); }
            y += 1.0;
            if y >= below { break; }
        } }
        x += stride;
        if x >= end { break; }
    }
}

// The queue has a place for each triangle, and spare ones that are shared out more thinly as they run low.
fn enqueue(slot: u32, number: u32, wanted: u32) {
    var count = 1u;
    if wanted > 1u {
        let spent = atomicLoad(&tally[4]);
        let extra = select((wanted - 1u) >> (spent / (SPARE_STRIPS / 4u)), 0u, spent >= SPARE_STRIPS);
        count += select(0u, extra, atomicAdd(&tally[4], extra) + extra <= SPARE_STRIPS);
    }
    let first = enlist(count, 64u / LANES);
    for (var share = 0u; share < count; share++) {
        queue[first + share] = Strip(slot, number | (share << 14u) | (count << 23u));
    }
}

@compute @workgroup_size(64)
fn scan_small(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let job = jobs[setup.first + group.x];
    let draw = draws[job.run];
    let triangles = draw.index_count / 3u;
    let threads = job.threads;
    let instance = (job.first_thread + lane) / threads;
    if instance >= draw.instance_count { return; }
    let slot = draw.first_instance + instance;
    let placement = placed[slot];
    // Neighbouring threads take neighbouring triangles, which are alike in size and facing.
    var number = job.first_thread + lane - instance * threads;
    loop {
        let triangle = triangle_of(placement, draw, number);
        var outline = outline_of(triangle.a.pixel, triangle.b.pixel, triangle.c.pixel);
        // Only clipping can give the outline of such a triangle.
        let is_unbounded = crosses_near_plane(triangle);
        let samples = outline.columns * outline.rows;
        let is_large = (samples > SMALL_SAMPLES) | needs_clipping(triangle);
        if is_large & select(outline.columns > 0.0, !is_out_of_view(triangle), is_unbounded) {
            let strips = min(ceil(outline.columns / f32(LANES)), ceil(samples / STRIP_SAMPLES));
            enqueue(slot, number, u32(select(min(strips, MOST_STRIPS), MOST_STRIPS, is_unbounded)));
        }
        outline.columns = select(outline.columns, 0.0, is_large);
        fill(triangle, outline, (slot << frame.triangle_bits) | number, 0.0, 1.0);
        number += threads;
        if number >= triangles { break; }
    }
}

@compute @workgroup_size(64)
fn scan_large(@builtin(global_invocation_id) thread: vec3u) {
    let at = thread_number(thread) / LANES;
    if at >= tallied[3] { return; }
    let strip = queue[at];
    let number = strip.triangle_and_share & 0x3fffu;
    let placement = placed[strip.placement];
    let triangle = triangle_of(placement, draws[placement.run], number);
    let corners = clip_triangle(triangle);

    let skipped = ((strip.triangle_and_share >> 14u) & 511u) * LANES + thread.x % LANES;
    for (var corner = 2; corner < corners; corner++) {
        fill(triangle, outline_of(polygon[0], polygon[corner - 1], polygon[corner]),
            (strip.placement << frame.triangle_bits) | number, f32(skipped),
            f32((strip.triangle_and_share >> 23u) * LANES));
    }
}
