// MToon, as VRMC_materials_mtoon 1.0 specifies it.

import package::frame::{frame, toward_eye};
import package::lights::{ambient, light_count, ray_from};
import package::look::{above, blur_of};
import package::material::{
    RIM, SHADE, SHIFT, Uvs, map_uv, matcap_map, matcap_sampler, material, rim_map, rim_sampler, shade_map,
    shade_sampler, shift_map, shift_sampler,
};
import package::slopes::sampled;
import package::toon::{Spot, matcap_uv};

fn mtoon(spot: Spot, uvs: Uvs) -> vec3f {
    let shade = material.shade_color * sampled(shade_map, shade_sampler, map_uv(SHADE, uvs)).rgb;
    var shift = material.shading_shift;
    @if(MTOON_MAPS) shift += material.shading_shift_scale
        * sampled(shift_map, shift_sampler, map_uv(SHIFT, uvs)).r;

    // A toony factor of 1 asks for a hard border, which still gets a pixel of smoothing.
    let border = max(2.0 - 2.0 * material.shading_toony, blur_of(dot(spot.normal, ray_from(0u, spot.in_view).toward)));
    var color = vec3f(0.0);
    var light = vec3f(0.0);
    for (var index = 0u; index < light_count(); index++) {
        let ray = ray_from(index, spot.in_view);
        let lit = above(dot(spot.normal, ray.toward) + shift, 0.0, border) * select(1.0, spot.unshadowed, index == 0u);
        color += mix(shade, spot.base, lit) * ray.color;
        light += ray.color;
    }
    @if(AMBIENT) {
        let indirect = mix(ambient(spot.normal), ambient(vec3f(0.0)), material.gi_equalization);
        color += indirect * spot.base;
        light += indirect;
    }

    let eye = toward_eye(spot.in_view);
    let fresnel = saturate(1.0 - dot(spot.normal, eye) + material.rim_lift);
    var rim = material.rim_color * pow(max(fresnel, 1e-9), max(material.rim_power, 1e-5));
    @if(MTOON_MAPS) {
        rim += material.matcap_color * sampled(matcap_map, matcap_sampler,
            matcap_uv(spot.normal, eye, frame.view_from_world[1])).rgb;
        rim *= sampled(rim_map, rim_sampler, map_uv(RIM, uvs)).rgb;
    }
    return color + rim * mix(vec3f(1.0), light, material.rim_lighting_mix);
}
