//! Offscreen targets, kept from frame to frame by their name and shape.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use super::Context;

/// A target that this many frames have not used is freed.
const IDLE_FRAMES: u64 = 16;
/// Shapes kept under one name: enough for a few views, and a bound while a window is resized.
const SHAPES_PER_NAME: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct TextureShape {
    pub size: UVec2,
    pub format: TextureFormat,
    pub usage: TextureUsages,
    pub samples: u32,
    pub layers: u32,
    pub levels: u32,
}

impl TextureShape {
    /// A plain 2D texture that shaders can read, with other uses too.
    pub fn new(size: UVec2, format: TextureFormat, usage: TextureUsages) -> Self {
        Self { size, format, usage: usage | TextureUsages::TEXTURE_BINDING, samples: 1, layers: 1, levels: 1 }
    }

    pub fn attachment(size: UVec2, format: TextureFormat, samples: u32) -> Self {
        Self { samples, ..Self::new(size, format, TextureUsages::RENDER_ATTACHMENT) }
    }

    pub fn storage(size: UVec2, format: TextureFormat) -> Self {
        Self::new(size, format, TextureUsages::STORAGE_BINDING)
    }

    pub fn create(&self, device: &wgpu::Device, label: &str) -> wgpu::Texture {
        device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: self.size.x, height: self.size.y, depth_or_array_layers: self.layers },
            mip_level_count: self.levels,
            sample_count: self.samples,
            dimension: wgpu::TextureDimension::D2,
            format: self.format,
            usage: self.usage,
            view_formats: &[],
        })
    }
}

#[derive(Default)]
pub(super) struct Pool {
    /// Least recently used first.
    entries: Vec<Entry>,
    frame: u64,
}

struct Entry {
    name: &'static str,
    shape: TextureShape,
    view: wgpu::TextureView,
    used: u64,
}

impl Pool {
    pub fn end_frame(&mut self) {
        self.frame += 1;
        self.entries.retain(|entry| entry.used + IDLE_FRAMES > self.frame);
    }
}

impl Context {
    /// A target with undefined contents.
    pub fn target(&self, name: &'static str, shape: TextureShape) -> wgpu::TextureView {
        let mut pool = self.pool();
        let named: Vec<usize> = (0..pool.entries.len()).filter(|&at| pool.entries[at].name == name).collect();
        let view = match named.iter().find(|&&at| pool.entries[at].shape == shape) {
            Some(&at) => pool.entries.remove(at).view,
            None => {
                if named.len() >= SHAPES_PER_NAME {
                    pool.entries.remove(named[0]);
                }
                self.texture(name, &shape).create_view(&Default::default())
            }
        };
        let used = pool.frame;
        pool.entries.push(Entry { name, shape, view: view.clone(), used });
        view
    }

    pub fn forget_targets(&self) {
        self.pool().entries.clear();
    }
}
