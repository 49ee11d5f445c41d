// Morphs and skins vertices once a frame, into copies that every pass draws as plain geometry.

import package::octahedral::{fold_normal, unfold_normal};

// The work of one workgroup. Places in pages are counted in rows of 16 bytes.
struct Block {
    source: u32,
    destination: u32,
    // A vertex has 2 or 3 rows. In the source, its sets of influences follow them, a row each.
    rows: u32,
    sets: u32,
    count: u32,
    first_joint: u32,
    first_weight: u32,
    // A word for each vertex and one more: where its morph offsets begin, in rows from `morph_base`.
    // Counted in words, and 0 for none.
    morph_starts: u32,
    morph_base: u32,
}

struct Blocks {
    first: u32,
}

@group(0) @binding(0) var<uniform> range: Blocks;
@group(0) @binding(1) var<storage> blocks: array<Block>;
@group(0) @binding(2) var<storage> source: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> destination: array<vec4u>;
// Rows of each matrix.
@group(0) @binding(4) var<storage> joints: array<mat3x4f>;
@group(0) @binding(5) var<storage> weights: array<f32>;

fn source_word(at: u32) -> u32 {
    return source[at / 4u][at % 4u];
}

@compute @workgroup_size(64)
fn deform(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let block = blocks[range.first + group.x];
    var vertex = thread;
    if vertex >= block.count { return; }
    loop {
        deform_vertex(block, vertex);
        vertex += 64u;
        if vertex >= block.count { break; }
    }
}

fn deform_vertex(block: Block, vertex: u32) {
    let at = block.source + vertex * (block.rows + block.sets);
    let shape = source[at];
    var position = bitcast<vec3f>(shape.xyz);
    var normal = normalize(unfold_normal(unpack2x16snorm(shape.w)));
    var paint = source[at + 1u];
    var other_uvs = vec4f(0.0);
    @if(MORE_UVS) other_uvs = bitcast<vec4f>(source[at + 2u]);

    @if(MORPHS) if block.morph_starts != 0u {
        var uv = bitcast<vec2f>(paint.xy);
        var color = vec4f(unpack2x16unorm(paint.z), unpack2x16unorm(paint.w));
        let end = source_word(block.morph_starts + vertex + 1u);
        for (var entry = source_word(block.morph_starts + vertex); entry < end; entry++) {
            // An offset, then its target's index over three bits that say what it moves.
            let row = source[block.morph_base + entry];
            let offset = bitcast<vec3f>(row.xyz) * weights[block.first_weight + (row.w >> 3u)];
            switch row.w & 7u {
                case 0u: { position += offset; }
                case 1u: { normal += offset; }
                case 2u: { color += vec4f(offset, 0.0); }
                case 3u: { color.a += offset.x; }
                case 4u: { uv += offset.xy; }
                case 5u: { other_uvs += vec4f(offset.xy, 0.0, 0.0); }
                default: { other_uvs += vec4f(0.0, 0.0, offset.xy); }
            }
        }
        paint = vec4u(bitcast<vec2u>(uv), pack2x16unorm(color.xy), pack2x16unorm(color.zw));
    }

    if block.first_joint != 0xffffffffu {
        var blend = mat3x4f();
        var row = 0u;
        loop {
            // Each word has a joint in its low half and a weight in its high, heaviest first.
            var pulls = source[at + block.rows + row];
            loop {
                blend += joints[block.first_joint + (pulls.x & 0xffffu)] * (f32(pulls.x >> 16u) / 65535.0);
                pulls = vec4u(pulls.yzw, 0u);
                if pulls.x <= 0xffffu { break; }
            }
            row++;
            if row == block.sets { break; }
        }
        position = vec4f(position, 1.0) * blend;
        let cofactors = mat3x3f(cross(blend[1].xyz, blend[2].xyz), cross(blend[2].xyz, blend[0].xyz),
            cross(blend[0].xyz, blend[1].xyz));
        normal = normal * cofactors * select(1.0, -1.0, dot(blend[0].xyz, cofactors[0]) < 0.0);
    }

    let to = block.destination + vertex * block.rows;
    destination[to] = vec4u(bitcast<vec3u>(position), pack2x16snorm(fold_normal(normal)));
    destination[to + 1u] = paint;
    @if(MORE_UVS) destination[to + 2u] = bitcast<vec4u>(other_uvs);
}
