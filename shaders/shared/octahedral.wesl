// Unit vectors as two numbers, folded onto an octahedron.

// Not of unit length.
fn unfold_normal(folded: vec2f) -> vec3f {
    let z = 1.0 - abs(folded.x) - abs(folded.y);
    return vec3f(folded + select(vec2f(-min(z, 0.0)), vec2f(min(z, 0.0)), folded >= vec2f(0.0)), z);
}

fn fold_normal(normal: vec3f) -> vec2f {
    let flat = normal.xy / max(dot(abs(normal), vec3f(1.0)), 1e-30);
    let back = (1.0 - abs(flat.yx)) * select(vec2f(-1.0), vec2f(1.0), flat >= vec2f(0.0));
    return select(flat, back, normal.z < 0.0);
}
