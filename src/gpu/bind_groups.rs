//! Bind groups, kept for as long as each frame asks for the same resources.

use rustc_hash::FxHashMap;

use super::Context;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    Buffer { buffer: wgpu::Buffer, offset: u64, size: Option<wgpu::BufferSize> },
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Resource {
    fn binding(&self) -> wgpu::BindingResource<'_> {
        match self {
            Self::Buffer { buffer, offset, size } => {
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: *offset, size: *size })
            }
            Self::Texture(view) => wgpu::BindingResource::TextureView(view),
            Self::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        }
    }
}

impl From<&wgpu::Buffer> for Resource {
    fn from(buffer: &wgpu::Buffer) -> Self {
        Self::Buffer { buffer: buffer.clone(), offset: 0, size: None }
    }
}

impl From<&wgpu::TextureView> for Resource {
    fn from(view: &wgpu::TextureView) -> Self {
        Self::Texture(view.clone())
    }
}

impl From<&wgpu::Sampler> for Resource {
    fn from(sampler: &wgpu::Sampler) -> Self {
        Self::Sampler(sampler.clone())
    }
}

impl Context {
    /// Binds `resources` to the numbers from 0 up.
    pub fn bind_group(&self, layout: &wgpu::BindGroupLayout, resources: &[Resource]) -> wgpu::BindGroup {
        self.numbered_group(layout, (0..).zip(resources))
    }

    fn numbered_group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl Iterator<Item = (u32, &'a Resource)>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = resources
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource: resource.binding() })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

type Key = (wgpu::BindGroupLayout, Vec<(u32, Resource)>);

#[derive(Default)]
pub(super) struct BindGroups {
    /// Each with whether this frame has used it.
    kept: FxHashMap<Key, (wgpu::BindGroup, bool)>,
}

impl BindGroups {
    pub fn get(&mut self, context: &Context, key: Key) -> wgpu::BindGroup {
        let (group, used) = self.kept.entry(key).or_insert_with_key(|(layout, resources)| {
            (context.numbered_group(layout, resources.iter().map(|(binding, resource)| (*binding, resource))), true)
        });
        *used = true;
        group.clone()
    }

    /// Lets go of the rest, so that their resources can be freed.
    pub fn end_frame(&mut self) {
        self.kept.retain(|_, (_, used)| std::mem::take(used));
    }
}
