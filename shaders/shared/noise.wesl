// Noise from integer hashes, so that it is the same on every GPU. All of it lies in 0..1.

fn scramble(seed: u32) -> u32 {
    var bits = (seed ^ (seed >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

fn random3(cell: vec3i) -> vec3f {
    let spread = bitcast<vec3u>(cell) * vec3u(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    let bits = scramble(spread.x + spread.y + spread.z + 0x27d4eb2fu);
    return (vec3f((vec3u(bits) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) + 0.5) / 1024.0;
}

// Three independent fields of smoothly blended random values.
fn value_noise3(at: vec2f, seed: i32) -> vec3f {
    let cell = vec3i(vec2i(floor(at)), seed);
    let t = smoothstep(vec2f(0.0), vec2f(1.0), fract(at));
    let top = mix(random3(cell), random3(cell + vec3i(1, 0, 0)), t.x);
    let bottom = mix(random3(cell + vec3i(0, 1, 0)), random3(cell + vec3i(1, 1, 0)), t.x);
    return mix(top, bottom, t.y);
}

// `layers` is 1 for a plane of whole z, and 2 for space.
fn perlin(at: vec3f, layers: i32) -> f32 {
    var sum = 0.0;
    for (var corner = 0; corner < 4 * layers; corner++) {
        let step = (vec3i(corner) >> vec3u(0u, 1u, 2u)) & vec3i(1);
        let offset = fract(at) - vec3f(step);
        let t = 1.0 - abs(offset);
        let fade = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
        sum += dot(random3(vec3i(floor(at)) + step) * 2.0 - 1.0, offset) * fade.x * fade.y * fade.z;
    }
    return sum;
}

// Two octaves, bent so that each value is about as likely as any other.
fn even_perlin(at: vec3f, layers: i32) -> f32 {
    let sum = perlin(at, layers) + 0.4 * perlin(at * 2.0 + vec3f(7.3, 3.1, 5.0), layers);
    return 1.0 / (1.0 + exp(-8.5 * sum));
}

// The distance to the nearest scattered point, and that point's own random value.
// `reach_z` is 0 for a plane, and 1 for space.
fn voronoi(at: vec3f, reach_z: i32) -> vec2f {
    var nearest = vec2f(9.0, 0.0);
    for (var neighbour = 0; neighbour < 9 + 18 * reach_z; neighbour++) {
        let step = vec3i(neighbour % 3 - 1, neighbour / 3 % 3 - 1, neighbour / 9 - reach_z);
        let point = random3(vec3i(floor(at)) + step);
        let away = length((vec3f(step) + point - fract(at)) * vec3f(1.0, 1.0, f32(reach_z)));
        nearest = select(nearest, vec2f(away, fract(point.z + point.x * 17.0)), away < nearest.x);
    }
    return vec2f(min(nearest.x, 1.0), nearest.y);
}

// Shards that go one by one, each from its rim inwards.
fn shards(at: vec3f, reach_z: i32) -> f32 {
    let cell = voronoi(at, reach_z);
    return mix(cell.y, 1.0 - cell.x, 0.2);
}

// How much of a dissolve's edge colour shows, or -1 where the pixel is gone.
fn dissolve_edge(noise: f32, amount: f32, edge_width: f32) -> f32 {
    let above = min(noise, 0.9999) - amount;
    // The edge grows in with the amount, so that nothing shows at 0.
    let width = min(edge_width, 4.0 * amount);
    return select(saturate(1.0 - above / max(width, 1e-9)) * f32(width > 0.0), -1.0, above < 0.0);
}
