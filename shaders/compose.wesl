// Writes the caller's target: the layers over one another, or one pass's data as a picture.

import package::color::{linear_from_srgb, over, premultiply, srgb_from_linear, unpremultiply};
import package::frame::{SAMPLES, clamp_pixel, cover_target, distance_at, frame};
import package::gbuffer::{load_depth, load_paint, load_part, load_surface};
import package::noise::scramble;
import package::parts::{parts, surface_normal};
import package::strokes::line_at;

struct Composition {
    background: vec4f,
    // Where the target's first pixel lies in the full image, in output pixels.
    tile_origin: vec2i,
    // The distances that are white and darkest in the depth pass.
    grey_range: vec2f,
    // Output pixels in one offscreen pixel.
    enlargement: i32,
}

@group(0) @binding(5) var<uniform> composition: Composition;
@group(0) @binding(6) var shaded: texture_2d<f32>;
@group(0) @binding(7) var blended: texture_2d<f32>;
@group(0) @binding(8) var sprites: texture_2d<f32>;
// A tint for the picture behind water, and how many pixels down to look for it.
@group(0) @binding(9) var ripples: texture_2d<f32>;

const SUPERSAMPLING = 3;

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return cover_target(corner);
}

// One offscreen pixel, premultiplied. Data passes give the numbers to store, not linear light.
fn layers(pixel: vec2i) -> vec4f {
    var color = vec4f(0.0);
    @if(SHADED) color = textureLoad(shaded, pixel, 0);
    @if(UNCLEARED) color *= f32(load_depth(pixel, 0) > 0.0);
    @if(PAINTED) color = over(load_paint(pixel), color);
    @if(LINES) {
        let stroke = line_at(pixel);
        @if(!SHOW_EDGES) color = mix(color, vec4f(stroke.ink, 1.0), stroke.coverage);
        @if(SHOW_EDGES) color = mix(color, vec4f(1.0), stroke.coverage);
    }
    @if(BLEND_LAYER) color = over(textureLoad(blended, pixel, 0), color);
    @if(SHOW_NORMAL) for (var index = 0; index < SAMPLES; index++) {
        let normal = surface_normal(load_surface(pixel, index));
        color += vec4f(normal * 0.5 + 0.5, 1.0) * f32(load_depth(pixel, index) > 0.0) / f32(SAMPLES);
    }
    @if(SHOW_DEPTH || SHOW_DISTANCE) if load_depth(pixel, 0) > 0.0 {
        var value = distance_at(load_depth(pixel, 0));
        @if(SHOW_DEPTH) value = mix(1.0, 0.1, saturate((value - composition.grey_range.x)
            / (composition.grey_range.y - composition.grey_range.x)));
        color = vec4f(vec3f(value), 1.0);
    }
    @if(SHOW_ID) if load_part(pixel, 0) != 0u {
        let part = parts[load_part(pixel, 0) - 1u];
        // An odd multiplier gives each node of a model its own 24 bits.
        let bits = (part.object + 1u) * 0x9e3779b1u + scramble(part.material_and_look & 0xffffu);
        color = vec4f(unpack4x8unorm(bits).rgb, 1.0);
    }
    @if(SHOW_PART) color = unpack4x8unorm(load_part(pixel, 0));
    return color;
}

// The 3D picture at an output pixel of the full image.
fn picture(output: vec2i) -> vec4f {
    @if(!SUPERSAMPLED && !ENLARGED) return layers(clamp_pixel(output - frame.origin));
    @if(ENLARGED) return layers(clamp_pixel(output / composition.enlargement - frame.origin));
    // A tent filter moves a line's centre smoothly, where a box would move it in steps.
    @if(SUPERSAMPLED) {
        var sum = vec4f(0.0);
        for (var tap = 0; tap < 25; tap++) {
            let step = vec2i(tap % 5, tap / 5) - 2;
            let weight = SUPERSAMPLING - abs(step);
            sum += f32(weight.x * weight.y) * layers(clamp_pixel(output * SUPERSAMPLING + 1 + step - frame.origin));
        }
        return sum / 81.0;
    }
}

fn stored(color: vec4f) -> vec4f {
    @if(RAW_TARGET) return color;
    @if(!RAW_TARGET && LINEAR_TARGET && !STRAIGHT && !SHOW_DATA) return color;
    @if(!RAW_TARGET && !(LINEAR_TARGET && !STRAIGHT && !SHOW_DATA)) {
        // Added light can be brighter than its alpha, which straight alpha cannot hold.
        var straight = unpremultiply(vec4f(color.rgb, saturate(max(color.a, max(color.r, max(color.g, color.b))))));
        @if(SHOW_DATA && LINEAR_TARGET) straight = vec4f(linear_from_srgb(straight.rgb), straight.a);
        @if(!SHOW_DATA && !LINEAR_TARGET) straight = vec4f(srgb_from_linear(straight.rgb), straight.a);
        @if(STRAIGHT) return straight * f32(straight.a > 0.002);
        @if(!STRAIGHT) return premultiply(straight);
    }
}

struct Composed {
    @location(0) color: vec4f,
    @if(WRITE_DEPTH) @builtin(frag_depth) depth: f32,
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> Composed {
    let output = vec2i(position.xy) + composition.tile_origin;
    @if(!RIPPLES) var color = over(picture(output), composition.background);
    @if(RIPPLES) let ripple = textureLoad(ripples, vec2i(position.xy), 0);
    @if(RIPPLES) let rows = i32(floor(ripple.w));
    @if(RIPPLES) var color = vec4f(ripple.rgb, 1.0)
        * over(mix(picture(output + vec2i(0, rows)), picture(output + vec2i(0, rows + 1)), fract(ripple.w)),
            composition.background);
    @if(SPRITES) color = over(textureLoad(sprites, vec2i(position.xy), 0), color);
    @if(!WRITE_DEPTH) return Composed(stored(color));
    @if(WRITE_DEPTH) return Composed(stored(color),
        load_depth(clamp_pixel(vec2i((vec2f(output) + 0.5) * frame.pixels_per_output) - frame.origin), 0));
}
