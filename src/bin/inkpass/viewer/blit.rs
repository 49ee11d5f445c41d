//! Shows a picture in egui's pass. On a software rasteriser, egui's own shader would cost more than drawing it did.

use inkpass::{glam::UVec2, wgpu};

/// What shows through a transparent background.
const BACKDROP: u8 = 200;
/// With this format, a plain frame is drawn in place.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

pub struct Blitter {
    pipeline: wgpu::RenderPipeline,
    /// Pictures are read in the window's encoding.
    read_as: wgpu::TextureFormat,
}

/// A target, and what shows it.
#[derive(Clone)]
pub struct Picture {
    pub target: wgpu::TextureView,
    pipeline: wgpu::RenderPipeline,
    bind_group: wgpu::BindGroup,
}

impl Blitter {
    pub fn new(device: &wgpu::Device, window_format: wgpu::TextureFormat) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("blit.wgsl"));
        let (read_as, grey) = if window_format.is_srgb() {
            (FORMAT, egui::ecolor::linear_f32_from_gamma_u8(BACKDROP))
        } else {
            (FORMAT.remove_srgb_suffix(), f32::from(BACKDROP) / 255.0)
        };
        let constants = &[("grey", grey.into())];
        let options = || wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("blit"),
            layout: None,
            vertex: wgpu::VertexState { module, entry_point: None, compilation_options: options(), buffers: &[] },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: options(),
                targets: &[Some(window_format.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        Self { pipeline, read_as }
    }

    pub fn picture(&self, device: &wgpu::Device, size: UVec2) -> Picture {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("canvas"),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[self.read_as],
        });
        let read =
            texture.create_view(&wgpu::TextureViewDescriptor { format: Some(self.read_as), ..Default::default() });
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&read) }],
        });
        Picture { target: texture.create_view(&Default::default()), pipeline: self.pipeline.clone(), bind_group }
    }
}

impl Picture {
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.target.texture().width(), self.target.texture().height())
    }
}

impl egui_wgpu::CallbackTrait for Picture {
    fn paint(
        &self,
        _: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        _: &egui_wgpu::CallbackResources,
    ) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.draw(0..3, 0..1);
    }
}
