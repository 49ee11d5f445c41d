//! A look is the style as it stands for one surface, once overrides are applied.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use wgpu::BufferUsages;

use super::{
    Layouts,
    textures::{GpuTexture, Textures},
};
use crate::{
    Scene, Style,
    asset::{Sampling, Wrap},
    gpu::{Context, Resource, gpu_struct, unorm16},
    shader::Features,
    style::{Fill, MatcapBlend, PaintMode},
};

gpu_struct! {
    struct Band {
        tone: [u16; 4],
        softness: f32,
        fill: u32,
        coverage: f32,
        _padding: [f32; 3],
    }
}

gpu_struct! {
    struct Look {
        lit: Vec3,
        hue: f32,
        highlight: Vec4,
        rim: Vec4,
        fog: Vec4,
        paper: Vec3,
        wash: f32,
        fog_range: Vec2,
        pattern_turn: Vec2,
        pattern_spacing: f32,
        highlight_radians: f32,
        highlight_steps: f32,
        rim_width: f32,
        matcap: Vec2,
        saturation: f32,
        normal_maps: f32,
        emissive: f32,
        band_count: u32,
        _padding: Vec2,
        bands: [Band; 64],
    }
}

/// The overrides that apply, and whether the material is MToon.
pub(super) type LookKey = (Vec<usize>, bool);

pub(in crate::render) struct GpuLook {
    pub style: Style,
    pub features: Features,
    pub bind_group: wgpu::BindGroup,
    /// Whether its surfaces are shaded as MToon.
    pub is_mtoon: bool,
    pub(super) key: LookKey,
    pub(super) style_stamp: u64,
    _textures: [Arc<GpuTexture>; 2],
}

impl GpuLook {
    pub(super) fn new(
        context: &Context,
        layouts: &Layouts,
        textures: &mut Textures,
        scene: &Scene,
        key: LookKey,
    ) -> Self {
        let style = scene.style().overridden(key.0.iter().copied());
        let uniform = context.buffer("look", size_of::<Look>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        context.write(&uniform, 0, bytemuck::bytes_of(&values(&style)));
        let images = [&style.shade.ramp, &style.matcap.image].map(|path| scene.style_images.get(path));
        let kept = images.map(|image| match image {
            Some(image) => textures.get(context, image, true),
            None => textures.flat(context, true),
        });
        let sampler = textures.sampler(context, Sampling { wrap: [Wrap::Clamp; 2], ..Sampling::default() });
        let resources: [Resource; 4] =
            [(&uniform).into(), (&kept[0].view).into(), (&kept[1].view).into(), (&sampler).into()];
        Self {
            features: features(&style)
                | Features::RAMP.when(images[0].is_some())
                | Features::STYLE_MATCAP.when(images[1].is_some()),
            bind_group: context.bind_group(&layouts.look, &resources),
            is_mtoon: key.1 && style.shade.mtoon,
            style,
            key,
            style_stamp: scene.style_stamp,
            _textures: kept,
        }
    }

    /// Whether it has lines of any kind: ours, or an MToon hull.
    pub fn allows_lines(&self) -> bool {
        self.style.line.enabled && self.style.line.width != Some(0.0)
    }
}

fn features(style: &Style) -> Features {
    let patterned = style.shade.bands.iter().any(|band| band.fill != Fill::Solid);
    let plain = matches!(style.shade.bands[..], [band] if band.softness == 0.0) && !patterned;
    Features::BANDS.when(!plain)
        | Features::LIT_TINT.when(style.shade.lit.linear_rgb() != Vec3::ONE)
        | Features::CRISP.when(style.pixel.enabled)
        | Features::PATTERNS.when(patterned)
        | Features::HIGHLIGHT.when(style.highlight.strength > 0.0)
        | Features::RIM_LIGHT.when(style.rim.strength > 0.0)
        | Features::FOG.when(style.fog.strength > 0.0)
        | Features::REPAINT.when(style.paint.saturation != 1.0 || style.paint.wash > 0.0)
        | match style.paint.mode {
            PaintMode::Color => Features::empty(),
            PaintMode::Screentone => Features::SCREENTONE,
            PaintMode::Classic => Features::CLASSIC,
            PaintMode::None => Features::NO_PAINT,
        }
}

fn values(style: &Style) -> Look {
    let Style { shade, paint, pattern, highlight, rim, matcap, fog, .. } = style;
    let mut sorted = shade.bands.clone();
    sorted.sort_by(|a, b| b.threshold.total_cmp(&a.threshold));
    let mut bands = [Band::default(); 64];
    for (to, band) in bands.iter_mut().zip(sorted) {
        let tone = band.color.linear_rgb().extend(band.threshold.max(1e-4)).to_array().map(unorm16);
        *to =
            Band { tone, softness: band.softness, fill: band.fill as u32, coverage: band.coverage, ..Band::default() };
    }
    Look {
        lit: shade.lit.linear_rgb(),
        hue: shade.hue,
        highlight: highlight.color.linear_rgb().extend(highlight.strength),
        rim: rim.color.linear_rgb().extend(rim.strength),
        fog: fog.color_and_strength(),
        paper: paint.paper.linear_rgb(),
        wash: paint.wash,
        fog_range: fog.range(),
        pattern_turn: Vec2::from_angle(pattern.angle.to_radians()),
        pattern_spacing: pattern.spacing,
        highlight_radians: highlight.size.to_radians(),
        highlight_steps: highlight.steps as f32,
        rim_width: rim.width,
        matcap: matcap.strength * if matcap.blend == MatcapBlend::Add { Vec2::X } else { Vec2::Y },
        saturation: paint.saturation,
        normal_maps: shade.normal_maps,
        emissive: shade.emissive,
        band_count: shade.bands.len() as u32,
        _padding: Vec2::ZERO,
        bands,
    }
}
