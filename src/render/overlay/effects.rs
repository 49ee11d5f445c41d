//! Writes a sprite's effect parameters, in the order that `overlay.wesl` reads them.

use glam::{Vec2, Vec4};

use super::{
    atlas::{Atlases, Key},
    pack::{Packed, Packer},
};
use crate::{Color, Effects, Image, OutlineUnit, Region, color::srgb_from_linear, shader::Features};

/// The widest outline in texels, which keeps a field's offsets within a signed byte.
const WIDEST_OUTLINE: f32 = 120.0;

/// As in `sprite.wesl` and `overlay.wesl`.
pub(super) mod flags {
    pub const NEAREST: u32 = 1;
    pub const SHARP: u32 = 2;
    pub const BLANK: u32 = 4;
    pub const ADDITIVE: u32 = 8;
    pub const HAS_WATER: u32 = 0x10;
    pub const RIPPLES_BEHIND: u32 = 0x20;
    pub const HAS_RAIN: u32 = 0x40;
    pub const HAS_USER_EFFECTS: u32 = 0x80;
    pub const HAS_FLASH: u32 = 0x100;
    pub const HAS_OUTLINE: u32 = 0x200;
    pub const HAS_DISSOLVE: u32 = 0x400;
    pub const OUTLINE_ONLY: u32 = 0x800;
}

/// What a sprite's effects need to know of it.
pub(super) struct Setting<'a> {
    pub packer: &'a Packer<'a>,
    pub atlases: &'a Atlases,
    pub source: Option<(&'a Image, Key)>,
    pub reach: Vec2,
    pub outline_only: bool,
}

/// An outline's width in the atlas's texels. `scale` is pixels for each of those,
/// and `kept` how many stand for one of the image's.
pub(super) fn outline_reach(effects: &Effects, scale: Vec2, kept: Vec2) -> Vec2 {
    let Some(outline) = effects.outline.as_ref().filter(|outline| outline.width > 0.0) else { return Vec2::ZERO };
    (outline.width * if outline.unit == OutlineUnit::Texel { kept } else { scale.abs().recip() })
        .min(Vec2::splat(WIDEST_OUTLINE))
}

/// Gives the sprite's flags for its effects.
pub(super) fn write(effects: &Effects, setting: &Setting<'_>, out: &mut Packed) -> u32 {
    let mut all_flags = 0;
    let mut add = |out: &mut Packed, flag: u32, feature: Features, parameters: &[Vec4]| {
        all_flags |= flag;
        out.features |= feature | Features::EFFECTS;
        out.parameters.extend(parameters);
    };
    let whole = |out: &mut Packed, image: Option<&Image>, scale: f32| {
        image.map_or(Vec4::new(0.0, 0.0, 1.0, 1.0), |image| {
            out.patch(setting.atlases, image, setting.packer.key(image, Region::whole(image.size()), scale)).parameter()
        })
    };

    if let Some(water) = &effects.water {
        let waves = Vec4::new(water.amplitude, water.frequency, water.speed, 0.0);
        add(out, flags::HAS_WATER, Features::WATER, &[waves, water.shallow.linear(), water.deep.linear()]);
        if water.behind {
            add(out, flags::RIPPLES_BEHIND, Features::RIPPLES, &[]);
        }
    }
    if setting.outline_only {
        add(out, flags::OUTLINE_ONLY, Features::GROUPS, &[]);
    } else {
        if let Some(rain) = &effects.rain {
            let cell = rain.cell.max(1.0);
            let glyphs = whole(out, Some(&rain.glyphs.0), cell / rain.glyphs.0.size().y as f32);
            let fall = Vec4::new(cell, rain.speed, rain.changes, rain.glyphs.count() as f32);
            add(
                out,
                flags::HAS_RAIN,
                Features::RAIN,
                &[glyphs, fall, display(rain.color).with_w(f32::from(rain.gradients))],
            );
        }
        for (at, user) in effects.user.iter().enumerate() {
            let number =
                setting.packer.user_effects.iter().position(|effect| effect == user.effect()).unwrap_or_default();
            let header = [
                Vec4::new(number as f32, f32::from(at + 1 < effects.user.len()), 0.0, 0.0),
                whole(out, user.image.as_ref(), 1.0),
            ];
            add(out, flags::HAS_USER_EFFECTS, Features::USER_EFFECTS, &[&header, user.values()].concat());
        }
        if let Some(flash) = &effects.flash {
            add(out, flags::HAS_FLASH, Features::FLASH, &[flash.form()]);
        }
    }
    let outline = effects
        .outline
        .as_ref()
        .filter(|outline| setting.reach != Vec2::ZERO && outline.group.is_empty() != setting.outline_only);
    if let (Some(outline), Some((image, key))) = (outline, setting.source) {
        // A few sizes of margin serve every width, so a width that is animated makes few fields.
        let margin = (setting.reach.max_element().ceil() as u32 + 2).next_power_of_two().min(126);
        let field = out.patch(setting.atlases, image, Key { field: Some((outline.shape, margin)), ..key });
        let form = setting.reach.extend(outline.shape as u32 as f32).extend(field.peak_alpha);
        add(out, flags::HAS_OUTLINE, Features::OUTLINE, &[field.parameter(), form, outline.color.linear()]);
    }
    if let Some(dissolve) = &effects.dissolve {
        let noise = whole(out, dissolve.noise.image(), 1.0);
        add(out, flags::HAS_DISSOLVE, Features::DISSOLVE, &[noise, dissolve.form(), dissolve.edge_color.linear()]);
    }
    all_flags
}

fn display(color: Color) -> Vec4 {
    color.linear().map(srgb_from_linear)
}
