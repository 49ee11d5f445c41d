// The cel pass, and the blended pass after the lines: a surface's colour, and its ink.

import package::color::{luminance, mix_by_eye};
import package::frame::height_in_depth;
import package::geometry::{Point, Vertex, base_color, facing_normal, place, uvs_at};
import package::lights::unshadowed;
import package::look::{fogged, look, screentone};
import package::material::{
    EMISSIVE, NORMAL, Uvs, dissolved, emissive_map, emissive_sampler, map_uv, material, normal_map, normal_sampler,
};
import package::mtoon::mtoon;
import package::parts::pack_ink;
import package::slopes::{sampled, slopes};
import package::strokes::line_at;
@if(BLENDED) import package::strokes::stroke_depth;
import package::toon::{Spot, classic, toon};

struct Shaded {
    @location(0) color: vec4f,
    @if(INK) @location(1) ink: u32,
}

@vertex
fn vertex(vertex: Vertex) -> Point {
    return place(vertex);
}

@fragment
fn fragment(point: Point, @if(TWO_SIDED) @builtin(front_facing) front: bool) -> Shaded {
    @if(!TWO_SIDED) let front = true;
    return shade_point(point, facing_normal(point, front));
}

fn shade_point(point: Point, normal: vec3f) -> Shaded {
    let uvs = uvs_at(point, vec2f(0.0));
    let base = base_color(point, uvs);
    var spot = Spot(point.pixel.xy, vec3f(0.0), normal, max(base.rgb, vec3f(0.0)), 1.0);
    @if(POSITIONS) spot.in_view = point.in_view;
    @if(SHADOWS) spot.unshadowed = unshadowed(spot.in_view, spot.normal, point.bulge);
    @if(NORMAL_MAP) spot.normal = bumped(spot, uvs);
    @if(REPAINT) spot.base = max(mix(vec3f(luminance(spot.base)), spot.base, look.saturation), vec3f(0.0));
    @if(INK) let ink = pack_ink(spot.base);
    @if(REPAINT) spot.base = mix_by_eye(spot.base, look.paper, look.wash);

    var color = vec4f(painted(spot, uvs), 1.0);
    @if(NO_PAINT) color = vec4f(0.0);
    @if(ALBEDO) color = vec4f(base.rgb, 1.0);
    // The edges pass wants only the hulls, which are ink too.
    @if(HULL_MASK && HULL) color = vec4f(1.0);
    @if(HULL_MASK && !HULL) color = vec4f(0.0);
    @if(BLENDED) color = blended(color, base.a, point);

    @if(INK) return Shaded(color, ink);
    @if(!INK) return Shaded(color);
}

fn painted(spot: Spot, uvs: Uvs) -> vec3f {
    var color = spot.base;
    @if(MTOON) color = mtoon(spot, uvs);
    @if(!MTOON && !UNLIT && CLASSIC) color = classic(spot);
    @if(!MTOON && !UNLIT && !CLASSIC) color = toon(spot);
    @if(EMITS) {
        var emitted = material.emissive * look.emissive;
        @if(EMISSIVE_MAP) emitted *= sampled(emissive_map, emissive_sampler, map_uv(EMISSIVE, uvs)).rgb;
        color += emitted;
    }
    color = min(color, vec3f(1.0));
    @if(HULL) color = material.outline_color * mix(vec3f(1.0), color, material.outline_lighting_mix);
    @if(FLASH && !HULL) color = mix(color, material.flash.rgb, material.flash.a);
    @if(DISSOLVE) color =
        mix(color, material.dissolve_color.rgb, abs(dissolved(spot.in_view)) * material.dissolve_color.a);
    @if(FOG) color = fogged(color, spot.in_view);
    @if(SCREENTONE) color = screentone(color, spot.pixel);
    return color;
}

// The tangent frame comes from screen derivatives, so meshes need no tangents and skins need no more work.
@if(NORMAL_MAP)
fn bumped(spot: Spot, uvs: Uvs) -> vec3f {
    let uv = map_uv(NORMAL, uvs);
    let bump = sampled(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    let steps = slopes(spot.in_view);
    let uv_steps = slopes(vec3f(uv, 0.0));
    let across = cross(spot.normal, steps[1]);
    let down = cross(steps[0], spot.normal);
    let along_u = across * uv_steps[0].x + down * uv_steps[1].x;
    let along_v = across * uv_steps[0].y + down * uv_steps[1].y;
    // Green is up, and V runs down.
    let tilt = bump.x * along_u / max(length(along_u), 1e-30) - bump.y * along_v / max(length(along_v), 1e-30);
    return normalize(tilt * (material.normal_scale * look.normal_maps) + spot.normal * max(bump.z, 0.01));
}

// The blended layer goes over the lines. Where a line is nearer, taking on its ink leaves it on top.
@if(BLENDED)
fn blended(color: vec4f, alpha: f32, point: Point) -> vec4f {
    var opacity = material.opacity * color.a;
    @if(!IGNORE_ALPHA) opacity *= saturate(alpha);
    @if(DISSOLVE) opacity *= f32(dissolved(point.in_view) >= 0.0);
    var shown = color.rgb;
    @if(LINES) {
        let stroke = line_at(vec2i(point.pixel.xy));
        let in_front = stroke_depth(stroke) > point.pixel.z - 0.002 * height_in_depth(point.pixel.z);
        shown = mix(shown, stroke.ink, select(0.0, stroke.coverage, in_front));
    }
    // One that writes depth must not do so where it is clear.
    if opacity <= 0.0 { discard; }
    return vec4f(shown, 1.0) * opacity;
}
