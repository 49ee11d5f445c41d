// How values change from one pixel to the next, in a fragment shader or a kernel.
// A kernel has no neighbours to ask. It runs its shading one pixel to the right, one pixel down and
// then in place, and the nth call of `slopes` in each run is of the same value. Compilers keep only
// as much of the first two runs as the slopes depend on. A value that itself depends on a slope
// needs a second round of the three, whose first two runs have the first round's slopes.

const RIGHT = 0u;
const BELOW = 1u;
const IN_PLACE = 2u;

struct Probed {
    values: mat3x3f,
    steps: mat2x3f,
    is_known: bool,
}

var<private> probe: u32;
var<private> probe_calls: u32;
var<private> probed: array<Probed, 16>;

fn begin_probe(which: u32) {
    probe = which;
    probe_calls = 0u;
}

// The change along x, and along y. It must be called in uniform control flow, and not in a loop.
fn slopes(value: vec3f) -> mat2x3f {
    @if(!COMPUTED) return mat2x3f(dpdx(value), dpdy(value));
    @if(COMPUTED) {
        let call = probe_calls;
        probe_calls++;
        probed[call].values[probe] = value;
        if probe == IN_PLACE {
            probed[call].steps = mat2x3f(probed[call].values[RIGHT] - value, probed[call].values[BELOW] - value);
            probed[call].is_known = true;
        }
        // Not zero, which would give a flat-shaded surface no normal.
        if !probed[call].is_known { return mat2x3f(1e-9, 0.0, 0.0, 0.0, -1e-9, 0.0); }
        return probed[call].steps;
    }
}

fn sampled(map: texture_2d<f32>, map_sampler: sampler, uv: vec2f) -> vec4f {
    @if(!COMPUTED) return textureSample(map, map_sampler, uv);
    @if(COMPUTED) let steps = slopes(vec3f(uv, 0.0));
    @if(COMPUTED) return textureSampleGrad(map, map_sampler, uv, steps[0].xy, steps[1].xy);
}
