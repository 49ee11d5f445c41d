// The table of placed primitives, and the ids that name them in the pre-pass.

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

// An id is one more than a part's index, under 11 bits of the piece's number. 0 is the background.
const PART_BITS = 21u;
const PART_MASK = (1u << PART_BITS) - 1u;

// An id's bit among those that record what the pre-pass shows. Two ids that share one only draw more.
fn seen_bit(id: u32) -> u32 {
    return ((id & PART_MASK) + (id >> PART_BITS) * 40503u) & PART_MASK;
}

fn pack_surface(id: u32, normal: vec3f) -> vec4u {
    let bits = pack4x8snorm(vec4f(normal, 0.0));
    return vec4u(id & 0xffffu, id >> 16u, bits & 0xffffu, bits >> 16u);
}

fn surface_id(surface: vec4u) -> u32 {
    return surface.x | (surface.y << 16u);
}

fn surface_normal(surface: vec4u) -> vec3f {
    return unpack4x8snorm(surface.z | (surface.w << 16u)).xyz;
}
