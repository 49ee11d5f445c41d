// The overlay. Sprites are listed for each tile of the screen, front to back, and a pixel stops
// at the first that leaves it opaque. Only the effects that a frame uses are compiled in.

import package::color::{linear_from_srgb, premultiply, unpremultiply};
import package::dissolve::dissolve;
import package::flash::flash;
import package::nodes::Pixel;
import package::outline::outline;
import package::parameters::{next_parameter, cursor};
import package::rain::rain;
import package::sprite::{
    NEAREST, Sprite, current, effect_image, halves, overlay, patch_of, rectangle_coverage, sprite_texel,
};
import package::users::run_user_effects;
import package::water::{water, water_shift};

// A layer's virtual pixels, within the output's.
struct Grid {
    corner: vec2f,
    size: vec2f,
    scale: f32,
    unused: f32,
}

@group(0) @binding(5) var<storage> sprite_table: array<Sprite>;
// For each tile and one more, where its entries begin; then the entries.
// An entry is a sprite's index over its first and last column and row in the tile, in pairs of pixels.
@group(0) @binding(6) var<storage> tiles: array<u32>;
@group(0) @binding(7) var<storage> grids: array<Grid>;
@group(0) @binding(8) var sprites_out: texture_storage_2d<rgba16float, write>;
@group(0) @binding(9) var ripples_out: texture_storage_2d<rgba16float, write>;

const ADDITIVE = 8u;
const HAS_WATER = 0x10u;
const RIPPLES_BEHIND = 0x20u;
const HAS_RAIN = 0x40u;
const HAS_USER_EFFECTS = 0x80u;
const HAS_FLASH = 0x100u;
const HAS_OUTLINE = 0x200u;
const HAS_DISSOLVE = 0x400u;
// The copy of a sprite that draws its share of a group's outline.
const OUTLINE_ONLY = 0x800u;

// What shows through less than this changes no 8-bit result by more than a level.
const OPAQUE_ENOUGH = 0.0006;

var<private> ripple: vec4f = vec4f(1.0, 1.0, 1.0, 0.0);

fn has(flag: u32) -> bool {
    return (current.flags & flag) != 0u;
}

// The current sprite at an output pixel's centre, premultiplied.
fn shade_sprite(output: vec2f) -> vec4f {
    var position = output;
    var shown = 1.0;
    var output_scale = 1.0;
    @if(GRIDS) {
        let grid = grids[current.flags >> 16u];
        position = floor((output - grid.corner) / grid.scale) + 0.5;
        shown = f32(all((position > vec2f(0.0)) & (position < grid.size)));
        output_scale = grid.scale;
    }
    // The nudge decides texel borders that fall exactly on a pixel's centre.
    let nudge = select(0.0, 0.0004, (current.flags & NEAREST) != 0u);
    let texel = current.texel_from_pixel.xy * position.x + current.texel_from_pixel.zw * position.y
        + current.texel_offset + nudge;
    shown *= unpack4x8unorm(current.tint).a;
    var tint = vec4f(1.0);
    @if(TINT) tint = vec4f(linear_from_srgb(unpack4x8unorm(current.tint).rgb), 1.0);
    @if(!EFFECTS) return sprite_texel(texel) * tint * (rectangle_coverage(texel) * shown);
    @if(EFFECTS) return with_effects(position, texel, tint, output_scale) * shown;
}

// Each effect takes its parameters in turn, in the order that `render/overlay/effects.rs` writes them.
@if(EFFECTS)
fn with_effects(position: vec2f, still: vec2f, tint: vec4f, output_scale: f32) -> vec4f {
    cursor = current.parameters;
    let size = halves(current.size);
    var pixel = Pixel(tint, still / size, position, size, overlay.time);
    var texel = still;
    @if(WATER) if has(HAS_WATER) {
        let waves = next_parameter();
        texel.y += size.y * water_shift(pixel, waves.x, waves.y, waves.z);
        let shallow = next_parameter();
        pixel.color = water(pixel, shallow, next_parameter());
    }
    @if(RIPPLES) if has(RIPPLES_BEHIND) {
        let pixels_down = (texel.y - still.y) / length(current.texel_from_pixel.yw) * output_scale;
        let share = sprite_texel(still).a * rectangle_coverage(still) * unpack4x8unorm(current.tint).a;
        ripple = vec4f(ripple.rgb * mix(vec3f(1.0), pixel.color.rgb, share * pixel.color.a),
            ripple.w + share * pixels_down);
        return vec4f(0.0);
    }
    pixel.color *= unpremultiply(sprite_texel(texel));
    @if(RAIN) if has(HAS_RAIN) {
        effect_image = patch_of(next_parameter());
        let fall = next_parameter();
        let color = next_parameter();
        pixel.color = rain(pixel, fall.x, fall.y, fall.z, fall.w, color.rgb, color.w);
    }
    @if(USER_EFFECTS) if has(HAS_USER_EFFECTS) { pixel.color = run_user_effects(pixel); }
    @if(FLASH) if has(HAS_FLASH) {
        let color = next_parameter();
        pixel.color = flash(pixel, color.rgb, color.a);
    }
    pixel.color.a = saturate(pixel.color.a) * rectangle_coverage(still) * f32(!has(OUTLINE_ONLY));
    @if(OUTLINE) if has(HAS_OUTLINE) {
        let field = patch_of(next_parameter());
        let form = next_parameter();
        let color = next_parameter();
        // It fills only what the sprite lacks of its own peak alpha, so a ghost is not tinted from under.
        let outlined = outline(field, texel + (field.size - size) / 2.0, form.xy, form.z) * form.w;
        let lacking = max(outlined - pixel.color.a, 0.0);
        pixel.color = unpremultiply(premultiply(pixel.color) + premultiply(color) * lacking);
    }
    @if(DISSOLVE) if has(HAS_DISSOLVE) {
        effect_image = patch_of(next_parameter());
        let form = next_parameter();
        pixel.uv = select(still, floor(still) + 0.5, has(NEAREST)) / size;
        pixel.color = dissolve(pixel, form.x, form.y, form.z, form.w, next_parameter());
    }
    return premultiply(pixel.color);
}

@compute @workgroup_size(8, 8)
fn draw_sprites(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= overlay.size) { return; }
    let tile = thread.y / 16u * overlay.tile_columns + thread.x / 16u;
    let pair = (thread.xy % 16u) / 2u;
    let output = vec2f(vec2i(thread.xy) + overlay.origin) + 0.5;
    let end = tiles[tile + 1u];
    var at = tiles[tile];
    var color = vec3f(0.0);
    var clear = 1.0;
    @if(GROUPS) var group = 0u;
    // What showed through before the group, and the most of its outline so far.
    @if(GROUPS) var merged = vec2f(0.0);
    while clear > OPAQUE_ENOUGH {
        var entry = 0u;
        for (; at < end; at++) {
            entry = tiles[at];
            let box = (vec4u(entry) >> vec4u(0u, 3u, 6u, 9u)) & vec4u(7u);
            if all((pair >= box.xy) & (pair <= box.zw)) { break; }
        }
        if at == end { break; }
        at++;
        current = sprite_table[entry >> 12u];
        var layer = shade_sprite(output) * clear;
        // The outlines of a group join by their maximum, so overlaps leave no seam.
        @if(GROUPS) if has(OUTLINE_ONLY) {
            merged = select(vec2f(clear, 0.0), merged, current.group == group);
            group = current.group;
            let alpha = layer.a / clear;
            layer *= max(alpha - merged.y, 0.0) * merged.x / max(layer.a, 1e-9);
            merged.y = max(merged.y, alpha);
        }
        color += layer.rgb;
        clear -= select(layer.a, 0.0, has(ADDITIVE));
    }
    // A pixel that stopped early is scaled up to be whole.
    textureStore(sprites_out, thread.xy, vec4f(color, 1.0 - clear) / select(1.0, 1.0 - clear, clear <= OPAQUE_ENOUGH));
    @if(RIPPLES) textureStore(ripples_out, thread.xy, ripple);
}
