// Our own shading: lights are summed, then cut into bands.

import package::color::{largest, linear_from_srgb, mix_by_eye, raised_hue, srgb_from_linear};
import package::frame::toward_eye;
import package::lights::{ambient, light_count, ray_from};
import package::look::{above, band_tint, blur_of, hue_of, look, look_sampler, matcap_image};
import package::slopes::sampled;

// What shading needs to know of a point on a surface.
struct Spot {
    pixel: vec2f,
    in_view: vec3f,
    normal: vec3f,
    base: vec3f,
    // How much of the first light reaches it.
    unshadowed: f32,
}

// The light that falls on a spot: from the first light, and from all the others.
struct Falling {
    first: vec3f,
    others: vec3f,
    // The cosine between the normal and the best light's half vector.
    gleam: f32,
}

fn gather_light(spot: Spot) -> Falling {
    var falling: Falling;
    for (var index = 0u; index < light_count(); index++) {
        let ray = ray_from(index, spot.in_view);
        let light = ray.color * max(dot(spot.normal, ray.toward), 0.0);
        falling.first = select(falling.first, light, index == 0u);
        falling.others += select(light, vec3f(0.0), index == 0u);
        @if(HIGHLIGHT || CLASSIC) {
            let gleam = dot(spot.normal, normalize(ray.toward + toward_eye(spot.in_view)));
            let reaches = largest(light) > 0.02 && (index > 0u || spot.unshadowed > 0.5);
            falling.gleam = max(falling.gleam, select(0.0, gleam, reaches));
        }
    }
    return falling;
}

// Where a normal falls on a matcap, upright to `up`.
fn matcap_uv(normal: vec3f, eye: vec3f, up: vec3f) -> vec2f {
    let right = normalize(cross(up, eye) + vec3f(1e-9, 0.0, 0.0));
    return vec2f(dot(right, normal), -dot(cross(eye, right), normal)) * 0.495 + 0.5;
}

fn banded(spot: Spot, light: vec3f, deepen: vec3f) -> vec3f {
    // Colour tints the lit band, and strength only decides the band.
    var lit = hue_of(light);
    @if(LIT_TINT) lit *= look.lit;
    return band_tint(largest(light), lit, deepen, spot.pixel);
}

fn toon(spot: Spot) -> vec3f {
    let falling = gather_light(spot);
    let light = falling.first + falling.others;
    let deepen = raised_hue(spot.base + 1e-6, look.hue);
    var tint = banded(spot, light, deepen);
    // Banding both sides of a shadow and blending keeps its border as smooth as a band's.
    @if(SHADOWS) tint = mix(banded(spot, falling.others, deepen), tint, spot.unshadowed);
    @if(AMBIENT) tint += ambient(spot.normal);
    var color = spot.base * tint;

    @if(HIGHLIGHT) {
        let rings = max(1.0 - acos(min(falling.gleam, 1.0)) / look.highlight_radians, -1.0) * look.highlight_steps;
        let nearest = clamp(round(rings), 0.0, look.highlight_steps - 1.0);
        let stepped = (nearest + above(rings, nearest, min(blur_of(rings), 1.0))) / look.highlight_steps;
        color = mix_by_eye(color, look.highlight.rgb, stepped * look.highlight.a);
    }
    @if(RIM_LIGHT) {
        let facing = dot(spot.normal, toward_eye(spot.in_view));
        // It narrows to nothing as the light does.
        let reaching = largest(falling.first * spot.unshadowed + falling.others);
        let inside = look.rim_width * sqrt(saturate(2.0 * reaching)) - max(facing, 0.02);
        color = mix_by_eye(color, look.rim.rgb, above(inside, 0.0, blur_of(inside)) * look.rim.a);
    }
    @if(STYLE_MATCAP) {
        let uv = matcap_uv(spot.normal, toward_eye(spot.in_view), vec3f(0.0, 1.0, 0.0));
        let ball = sampled(matcap_image, look_sampler, uv).rgb;
        color = color * mix(vec3f(1.0), ball, look.matcap.y) + ball * look.matcap.x;
    }
    return color;
}

// The tutorial recipe, which bands the lit colour's display values.
fn classic(spot: Spot) -> vec3f {
    let falling = gather_light(spot);
    let light = falling.first * spot.unshadowed + falling.others;
    // The exponent puts half strength at the highlight's size.
    let gleam = pow(max(falling.gleam, 1e-4), log(0.5) / log(cos(look.highlight_radians)));
    let gleam_step = select(select(0.1, 0.5, gleam > 0.3), 1.0, gleam > 0.6);
    let color = srgb_from_linear(spot.base * light) + look.highlight.rgb * (look.highlight.a * gleam * gleam_step);
    let peak = largest(color);
    let steps = saturate((peak - vec3f(0.25, 0.5, 0.8)) / blur_of(peak) + 0.5);
    return linear_from_srgb(color * (0.1 + dot(steps, vec3f(0.2, 0.5, 0.2))));
}
