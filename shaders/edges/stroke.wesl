// Edge pass, stage 3, over the suspects: fits a short segment to each edge, and draws it at its width.
// Vectors of four are the directions left, right, up and down. For each, u runs along the edge and
// v across it. A crossing's u is exact and its v is not, so the fit is a regression of v on u.
// Directions are fitted apart, which keeps corners sharp and the two sides of a wire distinct.

import package::frame::{SAMPLES, frame, pixel_index, sample_offset};
import package::inking::{
    DIRECTION_BITS, LONGEST_SEED_OFFSET, Pen, crowding_index, inking, load_crossings, load_pen, load_radii, nib_of,
    scale_and_kept, store_ink, stroke_coverage, stroke_keys, suspects, unhidden,
};
import package::noise::value_noise3;
import package::parts::parts;
import package::strokes::{INK_TILE, ink_tile_index, ink_tile_of, pack_pixel, stroke_key, unpack_pixel};
import package::tally::{tallied, thread_number};

@group(0) @binding(12) var seeds_out: texture_storage_2d<rgba32uint, write>;
// `crowding`, now that it is finished.
@group(0) @binding(13) var<storage> crowded: array<vec2u>;
// See `ink_over.wesl`, or with wide lines `flood.wesl`.
@group(0) @binding(16) var<storage, read_write> inked_tiles_out: array<atomic<u32>>;

// The most of a crowded area that ink may take.
const INK_SHARE = 0.3;
// Thinning stops at this many pixels of a picture 720 high, and fades from there.
const THINNEST = 0.8;
const FAINTEST = 0.35;

// Relative to the pixel's centre. Each reaches half a pixel along u either way.
struct Segments {
    u: vec4f,
    v: vec4f,
    slope: vec4f,
    drawn: vec4<bool>,
}

fn bits_of(mask: u32, index: i32) -> vec4f {
    return vec4f((vec4u(mask >> u32(index)) >> DIRECTION_BITS) & vec4u(1u));
}

fn fit(pixel: vec2i, own: u32) -> Segments {
    var count = vec4f(0.0);
    var sum_u = vec4f(0.0);
    var sum_v = vec4f(0.0);
    var sum_uu = vec4f(0.0);
    var sum_uv = vec4f(0.0);
    for (var neighbour = 0; neighbour < 9; neighbour++) {
        let step = vec2i(neighbour % 3, neighbour / 3) - 1;
        var mask = 0u;
        if all(vec2u(pixel + step) < vec2u(frame.size)) { mask = load_crossings(pixel + step); }
        for (var index = 0; index < SAMPLES; index++) {
            let at = vec2f(step) + sample_offset(index);
            let present = bits_of(mask, index);
            let u = present * at.yyxx;
            count += present;
            sum_u += u;
            sum_v += present * at.xxyy;
            sum_uu += u * at.yyxx;
            sum_uv += u * at.xxyy;
        }
    }
    var own_count = vec4f(0.0);
    var own_u = vec4f(0.0);
    for (var index = 0; index < SAMPLES; index++) {
        own_count += bits_of(own, index);
        own_u += bits_of(own, index) * sample_offset(index).yyxx;
    }
    own_u /= max(own_count, vec4f(1.0));

    let share = 1.0 / max(count, vec4f(1.0));
    let mean_u = sum_u * share;
    let mean_v = sum_v * share;
    let variance = sum_uu * share - mean_u * mean_u + 0.01;
    let slope = clamp((sum_uv * share - mean_u * mean_v) / variance, vec4f(-1.5), vec4f(1.5));
    // An edge is drawn by the direction that crosses it most squarely; the other has too few points.
    let rival = vec2f(max(count.z, count.w), max(count.x, count.y)).xxyy;
    // A crossing all alone is a sliver of a triangle, and would be a speck.
    let has_company = dot(count, vec4f(1.0)) > max(0.5 * f32(SAMPLES), 1.0);
    let drawn = (own_count > vec4f(0.0)) & vec4<bool>(has_company)
        & (count >= min(0.7 * rival, vec4f(2.5 * f32(SAMPLES))));
    return Segments(own_u, mean_v + slope * (own_u - mean_u) + vec4f(-0.5, 0.5, -0.5, 0.5), slope, drawn);
}

fn distances(segments: Segments, to: vec2f) -> vec4f {
    let u = to.yyxx - segments.u;
    let v = to.xxyy - segments.v;
    let along = clamp((u + v * segments.slope) / (1.0 + segments.slope * segments.slope), vec4f(-0.5), vec4f(0.5));
    let across = v - along * segments.slope;
    return sqrt((u - along) * (u - along) + across * across);
}

// What widths must be multiplied by for ink to keep to its share of the surfaces around a pixel.
fn room(pixel: vec2i) -> f32 {
    // Blended between the four nearest cells, so that widths change smoothly.
    let shifted = pixel + inking.cell_size / 2;
    let t = fract((vec2f(shifted + frame.origin) + 0.5) / f32(inking.cell_size));
    let at = crowding_index(shifted) / 2;
    let upper = mix(vec2f(crowded[at - inking.cell_columns - 1]), vec2f(crowded[at - inking.cell_columns]), t.x);
    let sum = mix(upper, mix(vec2f(crowded[at - 1]), vec2f(crowded[at]), t.x), t.y);
    // A line at a random angle has 4/pi crossings for each pixel of its length.
    return min(INK_SHARE * 1.27 * 16.0 * sum.x / max(sum.y, 1e-3), 1.0);
}

fn stroke_pixel(pixel: vec2i, own: u32) {
    let pen = load_pen(pixel, own);
    let segments = fit(pixel, own);
    var radii = select(vec4f(0.0), load_radii(pixel), segments.drawn);
    let nib = nib_of(pen.part);
    store_ink(pixel, pen, nib);
    let full_opacity = abs(nib.ink.a);
    var opacity = full_opacity;
    var shift = vec2f(0.0);

    @if(THINNING) {
        let kept = scale_and_kept(nib, parts[pen.part - 1u].size, pen.depth).y;
        let wanted = radii * mix(1.0, room(pixel), nib.thinning) * kept;
        radii = max(wanted, min(radii, vec4f(0.5 * THINNEST * frame.pixels_per_scaled)));
        opacity *= max(dot(wanted, vec4f(1.0)) / max(dot(radii, vec4f(1.0)), 1e-9), FAINTEST);
    }
    @if(HAND_DRAWN) {
        let at = vec2f(pixel + frame.origin) / inking.wavelength;
        let hand = 1.5 * value_noise3(at, inking.drawing) + 0.5 * value_noise3(2.7 * at.yx, ~inking.drawing) - 1.0;
        radii *= 1.0 + nib.variation * clamp(1.4 * hand.z, -1.0, 1.0);
        shift = hand.xy * nib.wobble;
    }

    // Wide lines are scattered too, as far as the limit: that gives their cores the exact owner.
    @if(FLOOD) seed_flood(pixel, pen, segments, radii, shift, opacity);
    radii = min(radii, vec4f(inking.scatter_radius));
    // A line that thinning has faded cannot reach far enough into a nearer surface to be seen there.
    if opacity < full_opacity * 0.99 && greatest(radii) <= 0.75 {
        scatter(pixel, pen, segments, radii, shift, opacity, false);
    } else {
        scatter(pixel, pen, segments, radii, shift, opacity, true);
    }
}

fn scatter(pixel: vec2i, pen: Pen, segments: Segments, radii: vec4f, shift: vec2f, opacity: f32, hides: bool) {
    let drawn = radii > vec4f(0.0);
    let half_v = 0.5 * abs(segments.slope);
    let x = vec4f(segments.v.xy, segments.u.zw);
    let y = vec4f(segments.u.xy, segments.v.zw);
    let reach_x = select(vec4f(-99.0), vec4f(half_v.xy, 0.5, 0.5) + radii + 0.48, drawn);
    let reach_y = select(vec4f(-99.0), vec4f(0.5, 0.5, half_v.zw) + radii + 0.48, drawn);
    let low = vec2f(-greatest(reach_x - x), -greatest(reach_y - y)) + shift;
    let high = vec2f(greatest(reach_x + x), greatest(reach_y + y)) + shift;
    let first = max(vec2i(ceil(low)), max(-pixel, vec2i(-15)));
    let last = min(vec2i(floor(high)), min(frame.size - 1 - pixel, vec2i(15)));

    if any(first > last) { return; }
    @if(INK_TILES) mark_tiles(pixel + first, pixel + last);
    var step = first;
    loop {
        var coverage = opacity * greatest(stroke_coverage(radii, distances(segments, vec2f(step) - shift)));
        if hides && coverage > 0.002 { coverage *= unhidden(pixel + step, pen, length(vec2f(step))); }
        if coverage > 0.002 {
            atomicMax(&stroke_keys[pixel_index(pixel + step)], stroke_key(coverage, pen.depth, -step));
        }
        step = select(step + vec2i(1, 0), vec2i(first.x, step.y + 1), step.x == last.x);
        if step.y > last.y { break; }
    }
}

fn mark_tiles(first: vec2i, last: vec2i) {
    var tile = ink_tile_of(first);
    loop {
        let low = vec2u(max(first - tile * INK_TILE, vec2i(0)));
        let high = vec2u(min(last - tile * INK_TILE, vec2i(INK_TILE - 1)));
        let ends = (vec2u(1u) << low) | (vec2u(1u) << high);
        atomicOr(&inked_tiles_out[ink_tile_index(tile)], ends.x | (ends.y << 16u));
        tile = select(tile + vec2i(1, 0), vec2i(ink_tile_of(first).x, tile.y + 1), tile.x == ink_tile_of(last).x);
        if tile.y > ink_tile_of(last).y { break; }
    }
}

@if(FLOOD)
fn seed_flood(pixel: vec2i, pen: Pen, segments: Segments, radii: vec4f, shift: vec2f, opacity: f32) {
    let radius = greatest(radii);
    if radius <= inking.scatter_radius {
        textureStore(seeds_out, pixel, vec4u(0u));
        return;
    }
    atomicStore(&inked_tiles_out[ink_tile_index(ink_tile_of(pixel))], 1u);
    let widest = vec4f(radii == vec4f(radius));
    let centre = vec2f(dot(widest, vec4f(segments.v.xy, segments.u.zw)),
        dot(widest, vec4f(segments.u.xy, segments.v.zw)));
    let offset = pack2x16snorm((centre / dot(widest, vec4f(1.0)) + shift) / LONGEST_SEED_OFFSET);
    let weight = pack2x16unorm(vec2f(radius / (2.0 * inking.widest_radius), opacity));
    textureStore(seeds_out, pixel, vec4u(pack_pixel(pixel), offset, weight, bitcast<u32>(pen.depth)));
}

fn greatest(values: vec4f) -> f32 {
    return max(max(values.x, values.y), max(values.z, values.w));
}

@compute @workgroup_size(64)
fn stroke(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread_number(thread);
    if slot >= tallied[3] { return; }
    let pixel = unpack_pixel(suspects[slot]);
    let own = load_crossings(pixel);
    if own != 0u { stroke_pixel(pixel, own); }
}
