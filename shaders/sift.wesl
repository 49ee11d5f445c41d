// Drops the triangles that the cel pass need not draw: those that face away, fall between samples
// or lie behind the pre-pass's depth. The rest keep their order in a new index list.

import package::frame::{SAMPLES, frame};
import package::gbuffer::load_depth;
import package::survivors::{IndirectDraw, Placement, batch, survivors_before};

// The work of one workgroup: up to 2048 triangles of one candidate.
struct Sieve {
    candidate: u32,
    // In 16-bit indices of the source page.
    first_index: u32,
    triangles: u32,
    base_vertex: u32,
    // Rows of 16 bytes in a vertex.
    rows: u32,
    // Where its indices go.
    first_kept: u32,
    // The sign of the area of triangles that face the viewer; 0 if both sides show.
    facing: f32,
}

struct Screen {
    pixel_from_view: mat4x4f,
}

@group(0) @binding(8) var<storage> placed: array<Placement>;
@group(0) @binding(9) var<storage, read_write> sifted_draws: array<IndirectDraw>;
@group(0) @binding(10) var<storage> sieves: array<Sieve>;
@group(0) @binding(11) var<storage> vertex_page: array<vec4f>;
@group(0) @binding(12) var<storage> index_page: array<u32>;
@group(0) @binding(13) var<storage, read_write> kept_indices: array<array<u32, 3>>;
@group(0) @binding(14) var<uniform> screen: Screen;

// In pixels: more than a rasteriser moves a vertex when it snaps it.
const SNAP = 1.0 / 128.0;
// Larger triangles are not worth testing against depth.
const MOST_TAPS = 6;

var<workgroup> counts: array<u32, 64>;

fn corners_of(sieve: Sieve, triangle: u32) -> vec3u {
    let at = sieve.first_index + 3u * triangle;
    let low = index_page[at / 2u];
    let high = index_page[at / 2u + 1u];
    return select(vec3u(low, low >> 16u, high), vec3u(low >> 16u, high, high >> 16u), (at & 1u) != 0u) & vec3u(0xffffu);
}

fn may_show(sieve: Sieve, pixel_from_vertices: mat4x4f, triangle: u32) -> bool {
    let rows = (sieve.base_vertex + corners_of(sieve, triangle)) * sieve.rows;
    let clip_a = pixel_from_vertices * vec4f(vertex_page[rows.x].xyz, 1.0);
    let clip_b = pixel_from_vertices * vec4f(vertex_page[rows.y].xyz, 1.0);
    let clip_c = pixel_from_vertices * vec4f(vertex_page[rows.z].xyz, 1.0);
    let a = clip_a.xyz * (1.0 / clip_a.w);
    let b = clip_b.xyz * (1.0 / clip_b.w);
    let c = clip_c.xyz * (1.0 / clip_c.w);
    let low = min(a, min(b, c));
    let high = max(a, max(b, c));

    // With 4x MSAA, samples lie on a grid four times as fine along each axis.
    let first = max(ceil((low.xy - SNAP) * f32(SAMPLES) - 0.5), vec2f(0.0));
    let last = min(floor((high.xy + SNAP) * f32(SAMPLES) - 0.5), vec2f(frame.size) * f32(SAMPLES) - 1.0);
    let area = (b.y - a.y) * (c.x - a.x) - (b.x - a.x) * (c.y - a.y);
    let reaches = all(first <= last) && area * sieve.facing >= -2.0 * SNAP * (high.x - low.x + high.y - low.y);
    let corner = vec2i(first) / SAMPLES;
    let end = vec2i(last) / SAMPLES;
    if !reaches || (end.x - corner.x + 1) * (end.y - corner.y + 1) > MOST_TAPS { return reaches; }

    // Depth is worked out from the snapped triangle, so it can stray outside the corners' range.
    let nearest = (2.0 * high.z - low.z) * 1.00001;
    var pixel = corner;
    var shows = false;
    loop {
        for (var index = 0; index < SAMPLES; index++) { shows |= load_depth(pixel, index) <= nearest; }
        pixel = select(pixel + vec2i(1, 0), vec2i(corner.x, pixel.y + 1), pixel.x >= end.x);
        if shows || pixel.y > end.y { break; }
    }
    return shows;
}

@compute @workgroup_size(64)
fn sift(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let number = batch.first + group.x;
    let sieve = sieves[number];
    let share = (sieve.triangles + 63u) / 64u;
    let first = min(thread * share, sieve.triangles);
    var pending = ~(0xfffffffeu << (min(share, sieve.triangles - first) - 1u)) * u32(first < sieve.triangles);
    pending *= survivors_before(sieve.candidate, sieve.candidate).y;

    let rows = placed[sieve.candidate].rows;
    let pixel_from_vertices = screen.pixel_from_view
        * transpose(mat4x4f(rows[0], rows[1], rows[2], vec4f(0.0, 0.0, 0.0, 1.0)));
    var kept = 0u;
    if pending != 0u {
        loop {
            let bit = firstTrailingBit(pending);
            kept |= u32(may_show(sieve, pixel_from_vertices, first + bit)) << bit;
            pending &= pending - 1u;
            if pending == 0u { break; }
        }
    }
    counts[thread] = countOneBits(kept);
    workgroupBarrier();

    var slot = 0u;
    for (var before = 0u; before < thread; before++) { slot += counts[before]; }
    if thread == 63u {
        sifted_draws[number] = IndirectDraw(3u * (slot + countOneBits(kept)), 1u, 3u * sieve.first_kept,
            i32(sieve.base_vertex), sieve.candidate);
    }
    if kept == 0u { return; }
    loop {
        let corners = corners_of(sieve, first + firstTrailingBit(kept));
        kept_indices[sieve.first_kept + slot] = array(corners.x, corners.y, corners.z);
        slot++;
        kept &= kept - 1u;
        if kept == 0u { break; }
    }
}
