// The compute rasteriser's cel pass, over one bin. Each fragment is shaded once, at the middle of its samples.

import package::cel::{Shaded, shade_point};
import package::fragments::{Bin, fragments, load_scanned, store_sample};
import package::frame::{SAMPLES, frame, sample_offset};
import package::gbuffer::pack_paint;
import package::geometry::facing_normal;
import package::parts::pack_surface;
import package::slopes::{BELOW, IN_PLACE, RIGHT, begin_probe};
import package::tally::thread_number;
import package::triangles::{Around, Triangle, around, draws, placed, point_at, setup, triangle_of};

@group(0) @binding(7) var<storage> bins: array<Bin>;

struct Surfaced {
    normal: vec3f,
    shaded: Shaded,
}

fn run_probe(which: u32, triangle: Triangle, near: Around, pixel: vec2i) -> Surfaced {
    begin_probe(which);
    var point = point_at(triangle, near.weights[which]);
    point.pixel = vec4f(vec2f(pixel) + 0.5, 0.0, 0.0);
    let normal = facing_normal(point, near.front);
    return Surfaced(normal, shade_point(point, normal));
}

fn run_probes(triangle: Triangle, near: Around, pixel: vec2i) -> Surfaced {
    _ = run_probe(RIGHT, triangle, near, pixel);
    _ = run_probe(BELOW, triangle, near, pixel);
    return run_probe(IN_PLACE, triangle, near, pixel);
}

@compute @workgroup_size(64)
fn shade_bin(@builtin(global_invocation_id) thread: vec3u) {
    let bin = bins[setup.first];
    if thread_number(thread) >= bin.count { return; }
    let fragment = fragments[bin.first + thread_number(thread)];
    let pixel = vec2i(vec2u(fragment, fragment >> 15u) & vec2u(0x7fffu));
    let first = load_scanned(pixel, i32(fragment >> 30u));

    // 0 for the samples of other fragments.
    var depths = vec4u(first.y, 0u, 0u, 0u);
    var offset = vec3f(0.0, 0.0, f32(SAMPLES == 1));
    @if(MSAA) for (var index = 0; index < SAMPLES; index++) {
        let found = load_scanned(pixel, index);
        depths[index] = select(0u, found.y, found.x == first.x);
        offset += vec3f(sample_offset(index), 1.0) * f32(depths[index] != 0u);
    }

    let placement = placed[first.x >> frame.triangle_bits];
    let triangle = triangle_of(placement, draws[placement.run], first.x & ((1u << frame.triangle_bits) - 1u));
    let near = around(triangle, vec2f(pixel) + 0.5 + offset.xy / offset.z);
    @if(FLAT || NORMAL_MAP || UV_ANIMATION || SCREENTONE || CLASSIC) _ = run_probes(triangle, near, pixel);
    let found = run_probes(triangle, near, pixel);

    let surface = pack_surface(placement.id, found.normal);
    var paint = vec2u(pack_paint(found.shaded.color), 0u);
    @if(INK) paint.y = found.shaded.ink;
    for (var index = 0; index < SAMPLES; index++) {
        if depths[index] != 0u { store_sample(pixel, index, depths[index], surface, paint); }
    }
}
