// The table of placed primitives, and the ids that name them in the pre-pass.

import package::color::{largest, rounded_bits};
import package::frame::frame;

struct Part {
    // The rows of world_from_vertices.
    rows: array<vec4f, 3>,
    object: u32,
    // The material's index in the low half, and the look's in the high.
    material_and_look: u32,
    // About how wide the node is, in world units.
    size: f32,
    // How far the smooth surface that the normals describe stands above the triangles.
    bulge: f32,
}

@group(0) @binding(1) var<storage> parts: array<Part>;

// A candidate's id is one more than its part's index, under 11 bits of its piece's number.
const PART_BITS = 21u;
const PART_MASK = (1u << PART_BITS) - 1u;

// The pre-pass stores only the bits that the scene's parts need, and as much of the piece's number
// as fits above them. Pieces that come to share an id are merely drawn together.
fn stored_id(candidate: u32) -> u32 {
    return ((candidate & PART_MASK) + (candidate >> PART_BITS) * (frame.part_mask + 1u)) & frame.id_mask;
}

// Each of x and y has 16 bits: of the id, and of the normal. Wide surfaces add more of both in z and w.
// Normals are mapped to a disc by Lambert's equal-area projection, about the way to the eye. They may have any length.
fn pack_surface(id: u32, normal: vec3f) -> vec4u {
    let squared = dot(normal, normal);
    let on_disc = normal.xy * inverseSqrt(max(2.0 * (squared + sqrt(squared) * normal.z), 1e-4 * squared));
    @if(!WIDE_SURFACES) let bytes = vec2u(on_disc * 127.0 + 127.5);
    @if(!WIDE_SURFACES) return vec4u(id, bytes.x | (bytes.y << 8u), 0u, 0u);
    @if(WIDE_SURFACES) let words = vec2u((on_disc * 127.0 + 127.5) * 256.0);
    @if(WIDE_SURFACES) return vec4u(id & 0xffffu, (words.x >> 8u) | (words.y & 0xff00u), id >> 16u,
        (words.x & 0xffu) | ((words.y & 0xffu) << 8u));
}

// A surface as a target of 32-bit words holds it.
fn words_of(surface: vec4u) -> vec2u {
    return surface.xz | (surface.yw << vec2u(16u));
}

fn halves_of(words: vec2u) -> vec4u {
    return (words.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
}

fn surface_id(surface: vec4u) -> u32 {
    @if(!WIDE_SURFACES) return surface.x;
    @if(WIDE_SURFACES) return surface.x | (surface.z << 16u);
}

// One more than the part's index, or 0 for the background, whose surface is never written.
fn surface_part(surface: vec4u, depth: f32) -> u32 {
    return select(0u, surface_id(surface) & frame.part_mask, depth > 0.0);
}

fn surface_normal(surface: vec4u) -> vec3f {
    var on_disc = vec2f(vec2i(vec2u(surface.y & 0xffu, surface.y >> 8u)) - 127) / 127.0;
    @if(WIDE_SURFACES) on_disc += (vec2f(vec2u(surface.w & 0xffu, surface.w >> 8u)) - 127.5) / (256.0 * 127.0);
    let spread = min(dot(on_disc, on_disc), 1.0);
    return vec3f(on_disc * (2.0 * sqrt(1.0 - spread)), 1.0 - 2.0 * spread);
}

// A surface's own ink is base * hue * OWN_INK + DARKEST_INK. The square root of base * hue is kept in 5, 6 and 5 bits.
fn pack_ink(base: vec3f) -> u32 {
    let root = min(base * inverseSqrt(max(largest(base), 1e-9)), vec3f(1.0));
    return dot(rounded_bits(root * vec3f(31.0, 63.0, 31.0)), vec3u(1u, 32u, 2048u)) & 0xffffu;
}

fn unpack_ink(bits: u32) -> vec3f {
    let root = vec3f(vec3i((vec3u(bits) >> vec3u(0u, 5u, 11u)) & vec3u(31u, 63u, 31u))) / vec3f(31.0, 63.0, 31.0);
    return root * root * OWN_INK + DARKEST_INK;
}

const OWN_INK = vec3f(0.09, 0.07, 0.10);
const DARKEST_INK = vec3f(0.006, 0.004, 0.008);
