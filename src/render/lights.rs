//! Chooses the lights that shine, and sends them to the GPU in view space.

use glam::{EulerRot, Mat4, Quat, Vec2, Vec3, Vec4};
use wgpu::{BufferUsages, TextureFormat};

use super::{Plan, draw_list::Span, resident::Layouts, shadow_fit::ShadowView};
use crate::{
    LightKind, Scene, asset,
    gpu::{Context, Recorder, RenderError, Resource, gpu_struct, snorm16, unorm16},
    limits,
    shader::Features,
};

gpu_struct! {
    struct Light {
        place: Vec4,
        color: Vec3,
        inverse_range: f32,
        cone: Vec4,
    }
}

gpu_struct! {
    struct ShadowMap {
        map_from_view: Mat4,
        texel: Vec2,
        reach: f32,
        unused: f32,
    }
}

gpu_struct! {
    struct Lighting {
        sky: Vec3,
        count: u32,
        ground: Vec3,
        shadow_count: u32,
        sun: [[u16; 2]; 3],
        sun_strength: f32,
        shadows: [ShadowMap; 6],
    }
}

pub(super) struct Lights {
    /// In the world. The first is the one that casts shadows.
    all: Vec<asset::Light>,
    in_view: Vec<Light>,
    sky: Vec3,
    ground: Vec3,
}

impl Lights {
    pub fn new(scene: &Scene, plan: &Plan) -> Result<Self, RenderError> {
        let style = &scene.style().light;
        let mut all = scene.lights.clone();
        for instance in scene.instances.iter().filter(|_| style.from_files) {
            let (model, pose, scale) =
                (&instance.model().0, &instance.pose, instance.transform.scale.abs().max_element());
            all.extend(model.lit_nodes.iter().filter(|&&(node, _)| pose.shown[node]).map(|&(node, light)| {
                let light = pose.values.lights[light].transformed(&pose.world[node]);
                let spread = if light.kind == LightKind::Directional { 1.0 } else { scale * scale };
                asset::Light {
                    intensity: light.intensity * model.exposure * spread,
                    range: light.range * scale,
                    ..light
                }
            }));
        }
        RenderError::check_limit("lights", all.len() as u64, limits::LIGHTS)?;
        if all.is_empty() {
            let turn = Quat::from_euler(EulerRot::YXZ, style.yaw.to_radians(), -style.pitch.to_radians(), 0.0);
            all.push(asset::Light {
                color: style.color.linear_rgb(),
                ..asset::Light::directional(plan.camera.rotation * turn * Vec3::NEG_Z)
            });
        }
        let rank = |light: &asset::Light| {
            (light.kind == LightKind::Directional && light.intensity > 0.0, light.intensity * light.color.max_element())
        };
        all.sort_by(|a, b| rank(b).0.cmp(&rank(a).0).then(rank(b).1.total_cmp(&rank(a).1)));
        let in_view = all.iter().map(|light| in_view(light, plan, style.exposure)).collect();
        Ok(Self { all, in_view, sky: style.sky.linear_rgb(), ground: style.ground.linear_rgb() })
    }

    pub fn first(&self) -> &asset::Light {
        &self.all[0]
    }
}

fn in_view(light: &asset::Light, plan: &Plan, exposure: f32) -> Light {
    let back = -(plan.view_from_world() * light.direction).normalize_or(Vec3::NEG_Z);
    let position = plan.view_from_world() * (light.position.as_dvec3() - plan.camera.eye).as_vec3();
    let (place, inverse_range) = if light.kind == LightKind::Directional {
        (back.extend(0.0), 0.0)
    } else {
        (position.extend(1.0), light.range.recip())
    };
    let cone = match light.kind {
        LightKind::Spot { inner_degrees, outer_degrees } => {
            let [inner, outer] = [inner_degrees, outer_degrees].map(|angle| angle.to_radians().cos());
            back.extend(-outer) / (inner - outer).max(0.001)
        }
        _ => Vec4::W,
    };
    Light { place, color: (light.color * light.intensity * exposure).max(Vec3::ZERO), inverse_range, cone }
}

/// What lighting keeps between frames.
pub(super) struct LightBuffers {
    lights: wgpu::Buffer,
    no_shadows: wgpu::TextureView,
    no_pens: wgpu::TextureView,
}

/// A frame's lighting, ready to bind.
pub(super) struct Lit {
    pub features: Features,
    resources: [Resource; 3],
    no_pens: Resource,
}

impl LightBuffers {
    pub fn new(context: &Context) -> Self {
        // It also stands in for the strokes of a frame that has none.
        let usage = BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::COPY_DST;
        Self {
            lights: context.buffer("lights", limits::LIGHTS * size_of::<Light>() as u64, usage),
            no_shadows: context.placeholder(TextureFormat::R32Float),
            no_pens: context.placeholder(TextureFormat::Rgba32Uint),
        }
    }

    pub fn upload(
        &self,
        recorder: &mut Recorder<'_>,
        lights: &Lights,
        shadows: &[(ShadowView, Span)],
        maps: Option<wgpu::TextureView>,
    ) -> Lit {
        let (sky, ground, count) = (lights.sky, lights.ground, lights.all.len() as u32);
        let Light { place, color, .. } = lights.in_view[0];
        let mut lighting = Lighting {
            sky,
            ground,
            count,
            shadow_count: shadows.len() as u32,
            sun: [0, 1, 2].map(|axis| [unorm16(color[axis] / color.max_element()), snorm16(place[axis])]),
            sun_strength: color.max_element(),
            ..Lighting::default()
        };
        let map_from_clip =
            Mat4::from_translation(Vec3::new(0.5, 0.5, 0.0)) * Mat4::from_scale(Vec3::new(0.5, -0.5, 1.0));
        for (map, (view, _)) in lighting.shadows.iter_mut().zip(shadows) {
            *map = ShadowMap {
                map_from_view: map_from_clip * view.clip_from_view,
                texel: view.texel,
                reach: view.reach,
                unused: 0.0,
            };
        }
        let many = count > 1 || lights.first().kind != LightKind::Directional;
        if many {
            recorder.context.write(&self.lights, 0, bytemuck::cast_slice(&lights.in_view));
        }
        let as_layers =
            wgpu::TextureViewDescriptor { dimension: Some(wgpu::TextureViewDimension::D2Array), ..Default::default() };
        let layers = maps.as_ref().unwrap_or(&self.no_shadows).texture().create_view(&as_layers);
        Lit {
            features: Features::MANY_LIGHTS.when(many)
                | Features::AMBIENT.when(sky + ground != Vec3::ZERO)
                | Features::SOFTWARE.when(recorder.context.is_cpu)
                | Features::SHADOWS.when(maps.is_some()),
            resources: [recorder.uniform(&lighting), (&layers).into(), (&self.lights).into()],
            no_pens: (&self.no_pens).into(),
        }
    }
}

impl Lit {
    /// With the edge pass's results, if that has run.
    pub fn bind_group(&self, recorder: &Recorder<'_>, layouts: &Layouts) -> wgpu::BindGroup {
        let strokes = recorder.offered("strokes").unwrap_or_else(|| self.resources[2].clone());
        let layers = ["pens", "flooded", "pen_depths"]
            .map(|name| recorder.offered(name).unwrap_or_else(|| self.no_pens.clone()));
        recorder.context.bind_group(&layouts.lighting, &[&self.resources[..], &[strokes], &layers].concat())
    }
}
