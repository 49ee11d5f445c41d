// What the edge pass's stages share.

import package::color::fog_over;
import package::frame::{SAMPLES, distance_at, frame, height_in_depth, pixel_index, view_height};
import package::gbuffer::{load_depth, load_ink, load_part};
import package::parts::parts;
import package::strokes::pack_pen_ink;

// A node this many line widths across, or more, has its lines at full width.
const FULL_WIDTH_SIZE = 12.0;

struct Inking {
    // The least step that is inked, as a share of the view's height.
    depth_gap: f32,
    crease_cosine: f32,
    // In pixels, as are the next two.
    widest_radius: f32,
    // Wider lines than this are left to the flood.
    scatter_radius: f32,
    wavelength: f32,
    // Which drawing of the hand-drawn line this is.
    drawing: i32,
    // 1 for outside, -1 for inside.
    side: f32,
    cell_size: i32,
    // The crowding cells that the targets cover, with a border of one.
    first_cell: vec2i,
    cell_columns: i32,
    // The least that a crease can move a normal on its disc, in steps of its 8 bits.
    least_fold: i32,
    // A lone look's, which costs less to read here than from `nibs`.
    only_nib: Nib,
}

// One look's lines.
struct Nib {
    // Inner silhouettes, creases, object borders and material borders; 0 for none.
    widths: vec4f,
    // Flat ink, or an alpha of -1 for the surface's own.
    ink: vec4f,
    fog: vec4f,
    fog_range: vec2f,
    // Widths are multiplied by x, plus y times the pixels in a world unit.
    unit: vec2f,
    outer_width: f32,
    thinning: f32,
    variation: f32,
    wobble: f32,
}

// What a pixel that owns an edge draws with.
struct Pen {
    // The nearest of its samples that own one, with that sample's depth and part.
    sample: i32,
    depth: f32,
    part: u32,
    // The low 10 bits of the part on the edge's other side.
    other: u32,
    // Whether the line keeps to one side of its edge.
    sided: bool,
}

@group(0) @binding(5) var<uniform> inking: Inking;
@group(0) @binding(6) var<storage> nibs: array<Nib>;
// The pixels that may hold an edge.
@group(0) @binding(7) var<storage, read_write> suspects: array<u32>;
// For each pixel, a mask of the edges that it owns, with a bit for each sample in each of left, right, up and down.
// Some of its pen follows. With one sample, two pixels share a word.
@group(0) @binding(8) var<storage, read_write> crossings_out: array<atomic<u32>>;
@group(0) @binding(11) var<storage> crossings: array<u32>;
// For each cell, its covered samples, and then the widths of its crossings in sixteenths of a pixel.
@group(0) @binding(9) var<storage, read_write> crowding: array<atomic<u32>>;
@group(0) @binding(10) var<storage, read_write> stroke_keys: array<atomic<u32>>;
// For a pixel that owns an edge: its lines' radii until they are stroked, and then their ink.
@group(0) @binding(19) var pens_out: texture_storage_2d<r32uint, read_write>;

// In pixels, for edges to the left, right, top and bottom. Square roots keep thin lines precise in 8 bits.
fn store_radii(pixel: vec2i, radii: vec4f) {
    textureStore(pens_out, pixel, vec4u(pack4x8unorm(sqrt(radii / inking.widest_radius))));
}

fn load_radii(pixel: vec2i) -> vec4f {
    let roots = unpack4x8unorm(textureLoad(pens_out, pixel).x);
    return roots * roots * inking.widest_radius;
}

fn nib_of(part: u32) -> Nib {
    @if(MANY_LOOKS) return nibs[parts[part - 1u].material_and_look >> 16u];
    @if(!MANY_LOOKS) return inking.only_nib;
}

fn store_ink(pixel: vec2i, pen: Pen, nib: Nib) {
    var ink = select(nib.ink.rgb, load_ink(pixel, pen.sample), nib.ink.a < 0.0);
    @if(FOG) ink = fog_over(ink, nib.fog, nib.fog_range, distance_at(pen.depth));
    textureStore(pens_out, pixel, vec4u(pack_pen_ink(ink)));
}

// At a depth: the pixels in one of a nib's units, and what thinning leaves of its widths on a node of that size.
fn scale_and_kept(nib: Nib, size: f32, depth: f32) -> vec2f {
    let pixels_per_unit = frame.full_height / view_height(distance_at(depth));
    let unit = nib.unit.x + nib.unit.y * pixels_per_unit;
    let widest = max(max(nib.outer_width, nib.widths.x), nib.widths.y) * unit;
    return vec2f(unit, mix(1.0, saturate(size * pixels_per_unit / max(FULL_WIDTH_SIZE * widest, 1e-9)), nib.thinning));
}

// Where each direction's bits begin in a mask.
const DIRECTION_BITS = vec4u(0u, 1u, 2u, 3u) * u32(SAMPLES);
const MASK_BITS = 4u * u32(SAMPLES);

fn store_crossings(pixel: vec2i, mask: u32, pen: Pen) {
    let bits = mask | ((pen.other | (u32(pen.sided) << 10u) | (u32(pen.sample) << 11u)) << MASK_BITS);
    let at = u32(pixel_index(pixel));
    @if(MSAA) atomicStore(&crossings_out[at], bits);
    @if(!MSAA) atomicOr(&crossings_out[at >> 1u], bits << (16u * (at & 1u)));
}

fn load_crossings(pixel: vec2i) -> u32 {
    let at = u32(pixel_index(pixel));
    @if(MSAA) return crossings[at];
    @if(!MSAA) return (crossings[at >> 1u] >> (16u * (at & 1u))) & 0xffffu;
}

// `own` is the pixel's crossings.
fn load_pen(pixel: vec2i, own: u32) -> Pen {
    let rest = own >> MASK_BITS;
    let sample = i32(rest >> 11u) % SAMPLES;
    return Pen(sample, load_depth(pixel, sample), load_part(pixel, sample), rest & 1023u, (rest & 1024u) != 0u);
}

// In pixels. Wobble can carry a flood's seed far from its pen.
const LONGEST_SEED_OFFSET = 512.0;

// Cells lie in the full image, so that tiles agree.
fn crowding_index(pixel: vec2i) -> i32 {
    // In floats, since a CPU divides integers one lane at a time.
    let cell = vec2i((vec2f(pixel + frame.origin) + 0.5) / f32(inking.cell_size)) - inking.first_cell;
    return 2 * (cell.y * inking.cell_columns + cell.x);
}

// Whether a sample is so much nearer than a pen, `away` pixels off, that no slope explains it.
fn in_front_of(depth: f32, pen_depth: f32, away: f32) -> bool {
    return depth - pen_depth > height_in_depth(pen_depth) * (inking.depth_gap + 1.5 * away / frame.full_height);
}

// The share of a pixel on which a pen's line may show. The two surfaces that meet at the line never hide it.
fn unhidden(pixel: vec2i, pen: Pen, away: f32) -> f32 {
    var open = 0.0;
    for (var index = 0; index < SAMPLES; index++) {
        let depth = load_depth(pixel, index);
        let part = load_part(pixel, index);
        var shows = part == pen.part || (part & 1023u) == pen.other || !in_front_of(depth, pen.depth, away);
        @if(SIDED) if pen.sided {
            shows = select(part == pen.part, part == 0u || (part != pen.part && in_front_of(pen.depth, depth, 0.0)),
                inking.side > 0.0);
        }
        open += f32(shows);
    }
    return open / f32(SAMPLES);
}

// A box filter across a stroke. Under a pixel wide it fades, and never breaks up.
fn stroke_coverage(radius: vec4f, away: vec4f) -> vec4f {
    return clamp(radius + 0.5 - away, vec4f(0.0), min(2.0 * radius, vec4f(1.0)));
}
