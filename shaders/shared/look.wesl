// A surface's share of the style, and the bands and patterns that it describes.

import package::color::{fog_over, largest, luminance};
import package::frame::frame;
import package::slopes::slopes;

struct Band {
    // Its colour and threshold, in 16 bits each. Lavapipe fetches each word of a uniform for each pixel.
    tone: vec2u,
    softness: f32,
    // Solid, halftone, hatch or crosshatch.
    fill: u32,
    @size(16) coverage: f32,
}

struct Look {
    lit: vec3f,
    hue: f32,
    // With a strength in w, as the next two have.
    highlight: vec4f,
    rim: vec4f,
    fog: vec4f,
    paper: vec3f,
    wash: f32,
    fog_range: vec2f,
    // The cosine and sine of the pattern's turn.
    pattern_turn: vec2f,
    pattern_spacing: f32,
    highlight_radians: f32,
    highlight_steps: f32,
    rim_width: f32,
    // Strengths for adding and for multiplying.
    matcap: vec2f,
    saturation: f32,
    normal_maps: f32,
    emissive: f32,
    band_count: u32,
    // Lightest first.
    @align(16) bands: array<Band, 64>,
}

@group(2) @binding(0) var<uniform> look: Look;
@group(2) @binding(1) var ramp_image: texture_2d<f32>;
@group(2) @binding(2) var matcap_image: texture_2d<f32>;
@group(2) @binding(3) var look_sampler: sampler;

// Pixels over which borders are smoothed.
@if(CRISP) const SMOOTHING = 0.0;
@if(!CRISP) const SMOOTHING = 1.0;

fn unpack_tone(tone: vec2u) -> vec4f {
    return vec4f(unpack2x16unorm(tone.x), unpack2x16unorm(tone.y));
}

// How much a value changes across the pixels that borders are smoothed over.
fn blur_of(value: f32) -> f32 {
    let steps = slopes(vec3f(value, 0.0, 0.0));
    return max(length(vec2f(steps[0].x, steps[1].x)) * SMOOTHING, 1e-6);
}

fn above(value: f32, threshold: f32, blur: f32) -> f32 {
    return saturate((value - threshold) / blur + 0.5);
}

// A place in the pattern's cells, and a cell's size in pixels.
fn pattern_place(pixel: vec2f) -> vec3f {
    let spacing = max(look.pattern_spacing * frame.pixels_per_scaled, 3.0 * frame.pixels_per_output);
    let turn = look.pattern_turn;
    let turned = mat2x2f(turn.x, turn.y, -turn.y, turn.x) * (pixel + vec2f(frame.origin));
    return vec3f(turned / spacing, spacing / max(SMOOTHING, 1e-6));
}

// Past half coverage it is the gaps that are round, so that the area stays right.
fn halftone(place: vec3f, coverage: f32) -> f32 {
    let dark = coverage > 0.5;
    let radius = sqrt(select(coverage, 1.0 - coverage, dark) / 3.14159265);
    let away = length(fract(place.xy + select(0.0, 0.5, dark)) - 0.5);
    let spot = saturate((radius - away) * place.z + 0.5) * saturate(2.0 * radius * place.z);
    return select(spot, 1.0 - spot, dark);
}

fn hatch(across: f32, pixels: f32, coverage: f32) -> f32 {
    return clamp((coverage / 2.0 - abs(fract(across) - 0.5)) * pixels + 0.5, 0.0, min(coverage * pixels, 1.0));
}

// `share` is how far into the band the pixel is; dots and strokes grow with it.
fn band_fill(band: Band, share: f32, pixel: vec2f) -> f32 {
    let place = pattern_place(pixel);
    let coverage = band.coverage * share;
    let along = hatch(place.y, place.z, coverage);
    let crossed = max(along, hatch(place.x, place.z, coverage));
    return vec4f(share, halftone(place, coverage), along, crossed)[band.fill];
}

// The base colour over its largest channel.
fn hue_of(base: vec3f) -> vec3f {
    return (base + 1e-6) * (1.0 / (largest(base) + 1e-6));
}

// What multiplies the base colour at a light level. `lit` is the light's own tint.
fn band_tint(level: f32, lit: vec3f, deepen: vec3f, pixel: vec2f) -> vec3f {
    @if(RAMP) return lit * textureSampleLevel(ramp_image, look_sampler, vec2f(level, 0.5), 0.0).rgb;
    @if(!RAMP) {
        let blur = blur_of(level);
        @if(!BANDS) let tone = unpack_tone(look.bands[0].tone);
        @if(!BANDS) return mix(tone.rgb * deepen, lit, above(level, tone.w, blur));
        @if(BANDS) {
            var tint = lit;
            for (var index = 0u; index < look.band_count; index++) {
                let band = look.bands[index];
                let tone = unpack_tone(band.tone);
                var share = 1.0 - above(level, tone.w, max(blur, band.softness));
                @if(PATTERNS) share = band_fill(band, share, pixel);
                tint = mix(tint, tone.rgb * deepen, share);
            }
            return tint;
        }
    }
}

// Paper, three tones and solid black, as a printed page has.
fn screentone(color: vec3f, pixel: vec2f) -> vec3f {
    let lightness = sqrt(mix(luminance(color), largest(color), 0.5));
    let blur = vec4f(blur_of(lightness));
    let darker = 1.0 - saturate((lightness - vec4f(0.68, 0.46, 0.3, 0.17)) / blur + 0.5);
    return look.paper * (1.0 - halftone(pattern_place(pixel), dot(darker, vec4f(0.14, 0.2, 0.3, 0.36))));
}

fn fogged(color: vec3f, in_view: vec3f) -> vec3f {
    return fog_over(color, look.fog, look.fog_range, -in_view.z);
}
