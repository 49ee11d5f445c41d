// Sorts the scanned fragments into bins: counts them, gives each bin its stretch of the list, and fills that.

import package::fragments::{Bin, fragments, load_scanned, store_sample};
import package::frame::{SAMPLES, block_corner, frame};
import package::tally::dispatch_size;
import package::triangles::placed;

struct Binning {
    bin_count: u32,
}

@group(0) @binding(5) var<uniform> binning: Binning;
@group(0) @binding(6) var<storage> bin_of_run: array<u32>;
// For each shard of each bin, its count and then its next free place. The last word is the list's length.
@group(0) @binding(7) var<storage, read_write> bin_cursors: array<atomic<u32>>;
@group(0) @binding(8) var<storage, read_write> bins_out: array<Bin>;

// The pixels of one thread, which have 32 samples.
const BLOCK = vec2i(8, 4 / SAMPLES);
// Rows of blocks take turns among this many cursors, since atomics on one address wait for each other.
const SHARDS = 16u;
const NOTHING = 0xffffffffu;

fn pixel_of(corner: vec2i, bit: i32) -> vec2i {
    let pixel = u32(bit) / u32(SAMPLES);
    return corner + vec2i(vec2u(pixel & 7u, pixel >> 3u));
}

fn cursor_of(bin: u32, shard: u32) -> u32 {
    return shard * (binning.bin_count + 32u) + bin;
}

// Adds a block's samples to a bin with one atomic.
fn add_to_bin(corner: vec2i, bin: u32, samples: u32, places: bool) {
    if samples == 0u { return; }
    var slot = atomicAdd(&bin_cursors[cursor_of(bin, u32(corner.y / BLOCK.y) % SHARDS)], countOneBits(samples));
    if !places { return; }
    var left = samples;
    loop {
        let bit = i32(firstTrailingBit(left));
        let pixel = vec2u(pixel_of(corner, bit));
        fragments[slot] = pixel.x | (pixel.y << 15u) | (u32(bit & (SAMPLES - 1)) << 30u);
        slot++;
        left &= left - 1u;
        if left == 0u { break; }
    }
}

fn sort_block(corner: vec2i, places: bool) {
    if any(corner >= frame.size) { return; }
    var slot = NOTHING;
    var bin = NOTHING;
    var samples = 0u;
    var earlier = vec3u(NOTHING);
    var bit = 0;
    loop {
        let pixel = pixel_of(corner, bit);
        let index = bit & (SAMPLES - 1);
        let inside = all(pixel < frame.size);
        let found = load_scanned(min(pixel, frame.size - 1), index);
        let triangle = select(NOTHING, found.x, inside & (found.y != 0u));
        // The cel pass writes the other samples.
        if !places && inside && triangle == NOTHING { store_sample(pixel, index, 0u, vec4u(0u), vec2u(0u)); }
        let is_first = (triangle != NOTHING) & !any((earlier == vec3u(triangle)) & (vec3i(0, 1, 2) < vec3i(index)));
        if is_first && (triangle >> frame.triangle_bits) != slot {
            slot = triangle >> frame.triangle_bits;
            let next = bin_of_run[placed[slot].run];
            if next != bin {
                add_to_bin(corner, bin, samples, places);
                bin = next;
                samples = 0u;
            }
        }
        samples |= u32(is_first) << u32(bit);
        earlier = vec3u(triangle, earlier.xy);
        bit++;
        if bit == 32 { break; }
    }
    add_to_bin(corner, bin, samples, places);
}

@compute @workgroup_size(64)
fn count_fragments(@builtin(global_invocation_id) thread: vec3u) {
    sort_block(block_corner(thread, BLOCK), false);
}

@compute @workgroup_size(64)
fn lay_out_bins(@builtin(global_invocation_id) thread: vec3u) {
    let bin = thread.x;
    if bin >= binning.bin_count { return; }
    var count = 0u;
    for (var shard = 0u; shard < SHARDS; shard++) { count += atomicLoad(&bin_cursors[cursor_of(bin, shard)]); }
    var next = atomicAdd(&bin_cursors[cursor_of(0u, SHARDS)], count);
    let size = dispatch_size((count + 63u) / 64u);
    bins_out[bin] = Bin(array(size.x, size.y, 1u), next, count);
    for (var shard = 0u; shard < SHARDS; shard++) { next += atomicExchange(&bin_cursors[cursor_of(bin, shard)], next); }
}

@compute @workgroup_size(64)
fn place_fragments(@builtin(global_invocation_id) thread: vec3u) {
    sort_block(block_corner(thread, BLOCK), true);
}
