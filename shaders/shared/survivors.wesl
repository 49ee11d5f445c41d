// The pieces that the CPU found in view, and the bits that say which of them the GPU keeps.

struct Candidate {
    id: u32,
    run_start: u32,
    // Its run's index, over a bit that is set if it is the run's last.
    run_and_end: u32,
    // Of the nearest corner of its box.
    depth: f32,
    // The first and last pixels of its box, as x and y in the halves of a word.
    corners: vec2u,
}

struct Placement {
    // The rows of view_from_vertices.
    rows: array<vec4f, 3>,
    id: u32,
    run: u32,
    shape: vec2f,
}

struct IndirectDraw {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

// The candidates of one dispatch.
struct Batch {
    first: u32,
    end: u32,
    // Where their bits begin, in words.
    bits: u32,
}

@group(0) @binding(5) var<uniform> batch: Batch;
@group(0) @binding(6) var<storage> candidates: array<Candidate>;
@group(0) @binding(7) var<storage, read_write> survivors: array<atomic<u32>>;

fn survive(index: u32) {
    atomicOr(&survivors[batch.bits + index / 32u], 1u << (index % 32u));
}

// How many survived from `start` up to `index`, and whether `index` itself did.
fn survivors_before(start: u32, index: u32) -> vec2u {
    var count = 0u;
    var word = start / 32u;
    var bits = atomicLoad(&survivors[batch.bits + word]) & (0xffffffffu << (start % 32u));
    while word < index / 32u {
        count += countOneBits(bits);
        word++;
        bits = atomicLoad(&survivors[batch.bits + word]);
    }
    let own = 1u << (index % 32u);
    return vec2u(count + countOneBits(bits & (own - 1u)), u32((bits & own) != 0u));
}
