// Colour conversions.

fn srgb_from_linear(linear: vec3f) -> vec3f {
    let curved = 1.055 * pow(max(linear, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, linear * 12.92, linear <= vec3f(0.0031308));
}

fn linear_from_srgb(encoded: vec3f) -> vec3f {
    let curved = pow((max(encoded, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4));
    return select(curved, encoded / 12.92, encoded <= vec3f(0.04045));
}

fn luminance(linear: vec3f) -> f32 {
    return dot(linear, vec3f(0.2126, 0.7152, 0.0722));
}

fn largest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// As paints mix. A little white in linear light would turn any dark colour grey.
fn mix_by_eye(color: vec3f, other: vec3f, share: f32) -> vec3f {
    let root = mix(sqrt(color), sqrt(other), share);
    return root * root;
}

// Both premultiplied.
fn over(top: vec4f, bottom: vec4f) -> vec4f {
    return top + bottom * (1.0 - top.a);
}

fn premultiply(straight: vec4f) -> vec4f {
    return vec4f(straight.rgb * straight.a, straight.a);
}

fn unpremultiply(color: vec4f) -> vec4f {
    return vec4f(color.rgb / max(color.a, 1e-6), color.a);
}

// `fog` has its strength in alpha, and thickens over `range`.
fn fog_over(color: vec3f, fog: vec4f, range: vec2f, distance: f32) -> vec3f {
    return mix(color, fog.rgb, fog.a * saturate((distance - range.x) / (range.y - range.x)));
}

// A positive colour over its largest channel, to a power. A CPU has no instruction for that, so there the float's
// bits stand for its logarithm, with a cubic to mend each way. That errs by under 0.3% up to a power of 2.
fn raised_hue(color: vec3f, power: f32) -> vec3f {
    @if(!SOFTWARE) return pow(color / largest(color), vec3f(power));
    @if(SOFTWARE) {
        const OCTAVE = 8388608.0;
        let bits = bitcast<vec3i>(color);
        let m = vec3f(bits & vec3i(0x7fffff));
        let logarithm = vec3f(bits) + m * (0.4229 + m * (-0.5821 / OCTAVE + m * (0.1592 / (OCTAVE * OCTAVE))));
        let octaves = (logarithm - largest(logarithm)) * (power / OCTAVE) + 127.0;
        let f = fract(octaves);
        return bitcast<vec3f>(vec3i((octaves + f * (-0.3046 + f * (0.2264 + f * 0.0782))) * OCTAVE));
    }
}

// Rounds values from 0 to 65,535 into the low 16 bits. A conversion would also check their range.
fn rounded_bits(values: vec3f) -> vec3u {
    return bitcast<vec3u>(values + 8388608.0);
}
