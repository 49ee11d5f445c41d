//! Opening a device, for programs that do not have one yet.

use super::RenderError;

pub(super) const WIDE_ATOMICS: wgpu::Features =
    wgpu::Features::SHADER_INT64.union(wgpu::Features::SHADER_INT64_ATOMIC_MIN_MAX);

/// A device, opened with everything that speeds inkpass up. `WGPU_BACKEND` and
/// `WGPU_ADAPTER_NAME` choose among several.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The GPU.
    pub adapter: wgpu::Adapter,
    /// The device on it.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// What the renderer uses if a device has it: for occlusion culling, for the compute rasteriser, for
    /// pass times, and to keep a software rasteriser busy.
    pub const OPTIONAL_FEATURES: wgpu::Features = wgpu::Features::INDIRECT_FIRST_INSTANCE
        .union(WIDE_ATOMICS)
        .union(wgpu::Features::TIMESTAMP_QUERY)
        .union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES);

    /// Opens the fastest GPU, with no display.
    pub fn headless() -> Result<Self, RenderError> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        // Our indirect draws are in range by construction.
        descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
        Self::open(&wgpu::Instance::new(descriptor), None)
    }

    /// Opens the fastest GPU that can draw to `surface`.
    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self, RenderError> {
        let adapter = match std::env::var("WGPU_ADAPTER_NAME") {
            Ok(name) => pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()))
                .into_iter()
                .find(|adapter| adapter.get_info().name.to_lowercase().contains(&name.to_lowercase())),
            Err(_) => pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
                power_preference: wgpu::PowerPreference::HighPerformance,
                compatible_surface: surface,
                ..Default::default()
            }))
            .ok(),
        };
        let adapter = adapter.ok_or(RenderError::NoAdapter)?;
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            label: Some("inkpass"),
            required_features: adapter.features() & Self::OPTIONAL_FEATURES,
            required_limits: adapter.limits(),
            ..Default::default()
        }))?;
        Ok(Self { adapter, device, queue })
    }
}
