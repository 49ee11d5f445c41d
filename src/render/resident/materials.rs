//! Materials on the GPU. Instances share them, unless a clip or an effect makes them differ.

use std::sync::{Arc, Mutex};

use glam::{Affine2, Mat4, Vec2, Vec3, Vec4};
use wgpu::BufferUsages;

use super::{
    EffectShape, Layouts,
    textures::{GpuTexture, Textures},
};
use crate::{
    AlphaMode, Bounds, Instance, InstanceId,
    asset::{self, ModelData, Outline, Primitive, Sampling, Slot, Wrap},
    gpu::{Context, Resource, gpu_struct},
    shader::Features,
};

/// A blended surface is drawn, and inked, as a solid one where its alpha is at least this.
const SOLID_ALPHA: f32 = 0.98;
/// How much of a fully transmissive surface still shows.
const GLASS_OPACITY: f32 = 0.35;

gpu_struct! {
    struct MapTransform {
        u: Vec4,
        v: Vec4,
    }
}

gpu_struct! {
    struct Material {
        base_color: Vec4,
        emissive: Vec3,
        normal_scale: f32,
        shade_color: Vec3,
        shading_shift: f32,
        matcap_color: Vec3,
        shading_shift_scale: f32,
        rim_color: Vec3,
        rim_power: f32,
        outline_color: Vec3,
        outline_lighting_mix: f32,
        outline_width: Vec2,
        scroll_per_second: Vec2,
        spin_per_second: f32,
        shading_toony: f32,
        gi_equalization: f32,
        rim_lift: f32,
        rim_lighting_mix: f32,
        alpha_cutoff: f32,
        data_cutoff: f32,
        opacity: f32,
        flash: Vec4,
        dissolve_color: Vec4,
        dissolve: Vec4,
        noise_from_world: Mat4,
        maps: [MapTransform; 9],
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MaterialKey {
    model: u64,
    pub index: usize,
    /// The one instance that uses it, if it is not shared.
    pub owner: Option<InstanceId>,
    effects: EffectShape,
}

impl MaterialKey {
    pub fn new(instance: &Instance, index: usize) -> Self {
        let (model, effects) = (&instance.model().0, EffectShape::of(instance));
        Self {
            model: model.id,
            index,
            owner: (model.drives_materials || !effects.0.is_empty()).then(|| instance.id()),
            effects,
        }
    }
}

pub(in crate::render) struct GpuMaterial {
    pub bind_group: wgpu::BindGroup,
    pub features: Features,
    uniform: wgpu::Buffer,
    sent: Mutex<Material>,
    /// What a dissolve's noise is stretched over.
    rest_bounds: Bounds,
    _textures: Vec<Arc<GpuTexture>>,
}

/// Whether any of a primitive can be see-through. Many files say BLEND of things that are opaque.
pub(super) fn may_blend(model: &ModelData, primitive: &Primitive) -> bool {
    let material = &model.materials[primitive.material];
    let has_alpha = model.drives_materials
        || material.base_color.w < 1.0
        || primitive.has_vertex_alpha
        || primitive.morphs.iter().any(|morph| !morph.colors.is_empty())
        || material.map(Slot::Base).is_some_and(|map| !map.image.is_opaque());
    material.transmission > 0.0 || (material.alpha_mode == AlphaMode::Blend && has_alpha)
}

/// Whether a primitive that may blend may also have parts that are drawn as solid.
pub(super) fn may_have_solid_core(model: &ModelData, material: &asset::Material) -> bool {
    material.transmission == 0.0 && (model.drives_materials || material.base_color.w >= SOLID_ALPHA)
}

impl GpuMaterial {
    pub(super) fn new(
        context: &Context,
        layouts: &Layouts,
        textures: &mut Textures,
        instance: &Instance,
        key: &MaterialKey,
    ) -> Self {
        let model = &instance.model().0;
        let material = &model.materials[key.index];
        let uniform =
            context.buffer("material", size_of::<Material>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let maps = Slot::ALL.map(|slot| match material.map(slot) {
            Some(map) => (textures.find(&map.image, slot.is_srgb()).expect("its model keeps it"), map.sampling),
            None => (textures.flat(context, slot != Slot::Matcap), Sampling::default()),
        });
        let noise = match instance.dissolve.as_ref().and_then(|dissolve| dissolve.noise.image()) {
            Some(image) => {
                (textures.get(context, image, false), Sampling { wrap: [Wrap::Clamp; 2], ..Sampling::default() })
            }
            None => (textures.flat(context, true), Sampling::default()),
        };

        let (mut resources, mut kept) = (vec![Resource::from(&uniform)], Vec::new());
        for (texture, sampling) in maps.into_iter().chain([noise]) {
            let sampler = textures.sampler(context, sampling);
            resources.extend([Resource::from(&texture.view), Resource::from(&sampler)]);
            kept.push(texture);
        }
        let made = Self {
            bind_group: context.bind_group(&layouts.material, &resources),
            features: features(material, model.drives_materials) | key.effects.0,
            uniform,
            sent: Mutex::default(),
            rest_bounds: if instance.dissolve.is_some() { instance.rest_bounds() } else { Bounds::EMPTY },
            _textures: kept,
        };
        made.refresh(context, instance, key.index);
        made
    }

    /// Sends the material's values as they stand for an instance, if they have changed.
    pub fn refresh(&self, context: &Context, instance: &Instance, index: usize) {
        let mut values =
            factors(instance.pose.values.materials.get(index).unwrap_or(&instance.model().0.materials[index]));
        values.flash = instance.flash.map_or(Vec4::ZERO, |flash| flash.form());
        if let Some(dissolve) = &instance.dissolve {
            let (low, high) = (self.rest_bounds.min(), self.rest_bounds.max());
            let height = if dissolve.noise.kind() >= 2.0 {
                (high - low).max(Vec3::splat(1e-20))
            } else {
                Vec3::splat((high - low).max_element())
            };
            let noise_from_model =
                Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0) / height) * Mat4::from_translation(-low.with_y(high.y));
            values.noise_from_world = noise_from_model * Mat4::from(instance.transform.affine().inverse());
            (values.dissolve, values.dissolve_color) = (dissolve.form(), dissolve.edge_color.linear());
        }
        let mut sent = self.sent.lock().expect("no holder panics");
        if bytemuck::bytes_of(&*sent) != bytemuck::bytes_of(&values) {
            context.write(&self.uniform, 0, bytemuck::bytes_of(&values));
            *sent = values;
        }
    }
}

fn features(material: &asset::Material, is_driven: bool) -> Features {
    let has = |slot: Slot| material.map(slot).is_some();
    let moved = material.maps.iter().flatten().any(|map| is_driven || map.texture_from_uv() != Affine2::IDENTITY);
    let mtoon = material.mtoon.as_ref();
    Features::BASE_MAP.when(has(Slot::Base))
        // Lavapipe fetches each word of a uniform for each pixel, so factors that change nothing are left out.
        | Features::WHITE_FACTOR.when(has(Slot::Base) && material.base_color == Vec4::ONE && !is_driven)
        | Features::EMITS.when(material.emissive != Vec3::ZERO || is_driven)
        | Features::EMISSIVE_MAP.when(has(Slot::Emissive))
        | Features::NORMAL_MAP.when(has(Slot::Normal) && !material.unlit)
        | Features::UV_TRANSFORM.when(moved)
        | Features::UNLIT.when(material.unlit)
        | Features::MTOON.when(mtoon.is_some())
        | Features::MTOON_MAPS.when(has(Slot::ShadingShift) || has(Slot::Matcap) || has(Slot::Rim))
        | Features::UV_ANIMATION
            .when(mtoon.is_some_and(|m| m.scroll_uv_per_second != Vec2::ZERO || m.spin_radians_per_second != 0.0))
}

fn factors(material: &asset::Material) -> Material {
    let (alpha_cutoff, data_cutoff) = match material.alpha_mode {
        AlphaMode::Opaque => (f32::MIN, f32::MIN),
        AlphaMode::Mask => (material.alpha_cutoff, material.alpha_cutoff),
        AlphaMode::Blend => (SOLID_ALPHA, 0.5),
    };
    let mut values = Material {
        base_color: material.base_color,
        emissive: material.emissive * material.emissive_strength,
        normal_scale: material.normal_scale,
        alpha_cutoff,
        data_cutoff,
        opacity: 1.0 + (GLASS_OPACITY - 1.0) * material.transmission,
        maps: Slot::ALL.map(|slot| {
            let (by, set) =
                material.map(slot).map_or((Affine2::IDENTITY, 0), |map| (map.texture_from_uv(), map.uv_set));
            MapTransform {
                u: by.matrix2.row(0).extend(by.translation.x).extend(set as f32),
                v: by.matrix2.row(1).extend(by.translation.y).extend(0.0),
            }
        }),
        ..Material::default()
    };
    if let Some(mtoon) = &material.mtoon {
        values = Material {
            shade_color: mtoon.shade_color,
            shading_shift: mtoon.shading_shift,
            matcap_color: mtoon.matcap_color,
            shading_shift_scale: material.map(Slot::ShadingShift).map_or(0.0, |_| mtoon.shading_shift_scale),
            rim_color: mtoon.rim_color,
            rim_power: mtoon.rim_power,
            outline_color: mtoon.outline_color,
            outline_lighting_mix: mtoon.outline_lighting_mix,
            outline_width: match mtoon.outline {
                Some(Outline::Metres(width)) => Vec2::X * width,
                Some(Outline::ShareOfHeight(width)) => Vec2::Y * width,
                None => Vec2::ZERO,
            },
            scroll_per_second: mtoon.scroll_uv_per_second,
            spin_per_second: mtoon.spin_radians_per_second,
            shading_toony: mtoon.shading_toony,
            gi_equalization: mtoon.gi_equalization,
            rim_lift: mtoon.rim_lift,
            rim_lighting_mix: mtoon.rim_lighting_mix,
            ..values
        };
    }
    values
}
