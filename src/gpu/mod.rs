//! What every pass shares: the device, pipelines, targets, uploads, timing and readback.

mod bind_groups;
mod buffer;
mod device;
mod error;
mod layout;
mod pipelines;
mod readback;
mod recorder;
mod relay;
mod tally;
mod targets;
mod timer;

use std::sync::{
    Mutex, MutexGuard,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use glam::UVec2;
use rayon::prelude::*;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

pub use device::Gpu;
pub use error::RenderError;
pub use timer::PassTime;

pub(crate) use bind_groups::Resource;
pub(crate) use buffer::{Mirror, Stretchy};
pub(crate) use layout::{gpu_struct, snorm16, unorm16};
pub(crate) use pipelines::Raster;
pub(crate) use readback::Readback;
pub(crate) use recorder::{Groups, Recorder, Scratch, Workspace};
pub(crate) use targets::TextureShape;

/// NVIDIA's Hopper chips. No API reports how much raster hardware a GPU has.
const COMPUTE_CHIPS: [&str; 3] = ["H100", "H200", "H800"];

/// A write this large is copied by several threads.
const BYTES_WORTH_THREADS: usize = 8 << 20;
const BYTES_PER_TASK: usize = 256 << 10;

/// A device, with the caches that outlive a frame.
pub(crate) struct Context {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    pub is_cpu: bool,
    /// Whether it is built for compute, with only a few of its cores able to rasterise.
    pub rasterizes_weakly: bool,
    pub has_wide_atomics: bool,
    pub relay: Option<relay::Relay>,
    /// Reads the first level, unfiltered.
    pub nearest_texel: wgpu::Sampler,
    pipelines: pipelines::Pipelines,
    targets: Mutex<targets::Pool>,
    /// Buffers, textures and pipelines made so far.
    pub created: AtomicU64,
    pub uploaded_bytes: AtomicU64,
}

impl Context {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let adapter = device.adapter_info();
        let is_cpu = adapter.device_type == wgpu::DeviceType::Cpu;
        Self {
            device: device.clone(),
            queue: queue.clone(),
            limits: device.limits(),
            relay: is_cpu.then(|| relay::Relay::new(device)).flatten(),
            is_cpu,
            rasterizes_weakly: COMPUTE_CHIPS.iter().any(|chip| adapter.name.contains(chip)),
            has_wide_atomics: device.features().contains(device::WIDE_ATOMICS),
            nearest_texel: device.create_sampler(&wgpu::SamplerDescriptor { lod_max_clamp: 0.0, ..Default::default() }),
            pipelines: Default::default(),
            targets: Mutex::default(),
            created: AtomicU64::new(0),
            uploaded_bytes: AtomicU64::new(0),
        }
    }

    pub fn buffer(&self, label: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.created.fetch_add(1, Relaxed);
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn texture(&self, label: &str, shape: &TextureShape) -> wgpu::Texture {
        self.created.fetch_add(1, Relaxed);
        shape.create(&self.device, label)
    }

    /// A 1x1 texture of zeros, for a binding that a shader does not read.
    pub fn placeholder(&self, format: TextureFormat) -> wgpu::TextureView {
        self.texture("placeholder", &TextureShape::new(UVec2::ONE, format, TextureUsages::empty()))
            .create_view(&Default::default())
    }

    pub fn write(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) {
        let Some(size) = wgpu::BufferSize::new(bytes.len() as u64) else { return };
        self.uploaded_bytes.fetch_add(size.get(), Relaxed);
        if bytes.len() < BYTES_WORTH_THREADS {
            self.queue.write_buffer(buffer, offset, bytes);
        } else if let Some(mut staging) = self.queue.write_buffer_with(buffer, offset, size) {
            let ((blocks, mut rest), (from, from_rest)) =
                (staging.slice(..).into_chunks::<BYTES_PER_TASK>(), bytes.as_chunks::<BYTES_PER_TASK>());
            let tasks = Vec::from_iter(blocks).into_par_iter().zip(from);
            tasks.for_each(|(block, from)| wgpu::WriteOnly::<[u8]>::from(block).copy_from_slice(from));
            rest.copy_from_slice(from_rest);
        }
    }

    /// Writes a rectangle of 4-byte texels.
    pub fn write_texels(&self, texture: &wgpu::Texture, level: u32, origin: UVec2, size: UVec2, texels: &[[u8; 4]]) {
        self.uploaded_bytes.fetch_add(4 * texels.len() as u64, Relaxed);
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                mip_level: level,
                origin: wgpu::Origin3d { x: origin.x, y: origin.y, z: 0 },
                ..texture.as_image_copy()
            },
            texels.as_flattened(),
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * size.x), rows_per_image: None },
            wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        );
    }

    /// Sends the writes so far and waits, which frees their staging memory.
    pub fn flush(&self) -> Result<(), RenderError> {
        self.wait_for(Some(self.queue.submit([])))
    }

    /// `None` waits for everything submitted.
    pub fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), RenderError> {
        self.device
            .poll(wgpu::PollType::Wait { submission_index, timeout: None })
            .map(drop)
            .map_err(|_| RenderError::DeviceLost)
    }

    /// The most bytes that one storage buffer may hold.
    pub fn largest_storage(&self) -> u64 {
        self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size) & !0xff
    }

    /// Runs `work`, and turns what the device reports meanwhile into an error instead of a panic.
    pub fn guarded<T>(&self, work: impl FnOnce() -> Result<T, RenderError>) -> Result<T, RenderError> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let outcome = work();
        // Running out of memory comes first, since it makes the calls after it invalid.
        let errors: Vec<wgpu::Error> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.into_iter().next().map_or(outcome, |error| Err(error.into()))
    }

    fn pool(&self) -> MutexGuard<'_, targets::Pool> {
        self.targets.lock().expect("no holder panics")
    }
}
