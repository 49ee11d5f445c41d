// The parameters of sprites' effects, read one after another.

@group(0) @binding(4) var<storage> parameters: array<vec4f>;

var<private> cursor: u32;

fn next_parameter() -> vec4f {
    cursor++;
    return parameters[cursor - 1u];
}
