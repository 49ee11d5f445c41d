// How values change from one pixel to the next, in a fragment shader or a kernel.
// A kernel has no neighbours to ask. It runs its shading one pixel to the right, one pixel down and
// then in place, and the nth call of `slopes` in each run is of the same value. Compilers keep only
// as much of the first two runs as the slopes depend on.

const RIGHT = 0u;
const BELOW = 1u;
const IN_PLACE = 2u;

var<private> probe: u32;
var<private> probe_calls: u32;
var<private> probed: array<array<vec3f, 16>, 3>;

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
        probed[probe][call] = value;
        let next = mat2x3f(probed[RIGHT][call] - value, probed[BELOW][call] - value);
        return next * f32(probe == IN_PLACE);
    }
}

fn sampled(map: texture_2d<f32>, map_sampler: sampler, uv: vec2f) -> vec4f {
    @if(!COMPUTED) return textureSample(map, map_sampler, uv);
    @if(COMPUTED) let steps = slopes(vec3f(uv, 0.0));
    @if(COMPUTED) return textureSampleGrad(map, map_sampler, uv, steps[0].xy, steps[1].xy);
}
