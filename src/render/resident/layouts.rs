//! The bind group layouts that all geometry pipelines share.

use wgpu::{BindingType, BufferBindingType, SamplerBindingType, ShaderStages, TextureSampleType, TextureViewDimension};

use crate::{asset::Slot, gpu::Context};

pub(in crate::render) struct Layouts {
    pub view: wgpu::BindGroupLayout,
    pub material: wgpu::BindGroupLayout,
    pub look: wgpu::BindGroupLayout,
    pub lighting: wgpu::BindGroupLayout,
    /// With the first two, three and four of those groups.
    pub depth_only: wgpu::PipelineLayout,
    pub unlit: wgpu::PipelineLayout,
    pub lit: wgpu::PipelineLayout,
}

impl Layouts {
    pub fn new(context: &Context) -> Self {
        let buffer =
            |ty: BufferBindingType| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let texture = |sample_type: TextureSampleType, view_dimension: TextureViewDimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let (uniform, storage) =
            (buffer(BufferBindingType::Uniform), buffer(BufferBindingType::Storage { read_only: true }));
        let image = texture(TextureSampleType::Float { filterable: true }, TextureViewDimension::D2);
        let integers = texture(TextureSampleType::Uint, TextureViewDimension::D2);
        let shadow_maps = texture(TextureSampleType::Float { filterable: false }, TextureViewDimension::D2Array);
        let sampler = BindingType::Sampler(SamplerBindingType::Filtering);

        let group = |types: &[BindingType], in_vertices: &[u32]| {
            let entry = |(binding, &ty): (u32, &BindingType)| {
                let visibility =
                    if in_vertices.contains(&binding) { ShaderStages::VERTEX_FRAGMENT } else { ShaderStages::FRAGMENT };
                wgpu::BindGroupLayoutEntry { binding, visibility: visibility | ShaderStages::COMPUTE, ty, count: None }
            };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            context.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        // One more map than there are slots: a dissolve's noise.
        let maps = [image, sampler].repeat(Slot::ALL.len() + 1);
        let width_map = 1 + 2 * Slot::OutlineWidth as u32;
        let view = group(&[uniform, uniform], &[0, 1]);
        let material = group(&[&[uniform], &maps[..]].concat(), &[0, width_map, width_map + 1]);
        let look = group(&[uniform, image, image, sampler], &[]);
        let lighting = group(&[uniform, shadow_maps, uniform, storage, integers, integers, integers], &[]);

        let all = [&view, &material, &look, &lighting].map(Some);
        let [depth_only, unlit, lit] = [2, 3, 4].map(|count| {
            let descriptor =
                wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &all[..count], immediate_size: 0 };
            context.device.create_pipeline_layout(&descriptor)
        });
        Self { view, material, look, lighting, depth_only, unlit, lit }
    }
}
