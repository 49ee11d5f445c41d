//! The window, its surface, and egui's input and painting.

use std::sync::Arc;

use inkpass::{Gpu, RenderError, glam::UVec2, wgpu};
use winit::{dpi, event::WindowEvent, event_loop::ActiveEventLoop, window::Window};

use crate::report::Outcome;

/// In pixels; the panel is of little use in less.
const LEAST_HEIGHT: u32 = 480;

pub struct Screen {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    is_covered: bool,
    title: String,
    input: egui_winit::State,
    painter: egui_wgpu::Renderer,
}

impl Screen {
    pub fn new(events: &ActiveEventLoop, size: Option<UVec2>, title: &str) -> Outcome<Self> {
        let size = size.map_or(dpi::LogicalSize::new(1280, 800).into(), |size| {
            dpi::Size::from(dpi::PhysicalSize::new(size.x, size.y))
        });
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title(title).with_inner_size(size))?);
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(
            events.owned_display_handle(),
        )));
        let surface = instance.create_surface(window.clone()).map_err(|_| RenderError::NoAdapter)?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        let mut config = surface.get_default_config(&gpu.adapter, 1, 1).ok_or(RenderError::NoAdapter)?;
        config.present_mode = wgpu::PresentMode::Fifo;
        config.format = egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&gpu.adapter).formats)?;

        let (scale, largest) = (window.scale_factor() as f32, gpu.device.limits().max_texture_dimension_2d as usize);
        let input = egui_winit::State::new(
            egui::Context::default(),
            egui::ViewportId::ROOT,
            &window,
            Some(scale),
            None,
            Some(largest),
        );
        // Dithering would change the picture's colours.
        let painter = egui_wgpu::Renderer::new(
            &gpu.device,
            config.format,
            egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
        );
        Ok(Self {
            window,
            gpu,
            instance,
            surface,
            config,
            is_configured: false,
            is_covered: false,
            title: title.into(),
            input,
            painter,
        })
    }

    pub fn context(&self) -> &egui::Context {
        self.input.egui_ctx()
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.config.format
    }

    pub fn set_title(&mut self, title: &str) {
        if self.title != title {
            self.title = title.into();
            self.window.set_title(title);
        }
    }

    /// Resizes the window, as far as its monitor allows, so that a part of it has the `wanted` size.
    pub fn resize_part(&self, current: UVec2, wanted: UVec2) {
        let pixels = |size: dpi::PhysicalSize<u32>| UVec2::new(size.width, size.height);
        let most = self.window.current_monitor().map_or(UVec2::splat(4096), |monitor| pixels(monitor.size()));
        let size = pixels(self.window.inner_size()).saturating_sub(current).saturating_add(wanted).min(most);
        _ = self.window.request_inner_size(dpi::PhysicalSize::new(size.x, size.y.max(LEAST_HEIGHT)));
    }

    pub fn take(&mut self, event: &WindowEvent) {
        if let WindowEvent::Occluded(covered) = event {
            self.is_covered = *covered;
        }
        if self.input.on_window_event(&self.window, event).repaint {
            self.window.request_redraw();
        }
    }

    pub fn draw(&mut self, mut show: impl FnMut(&mut egui::Ui) -> Outcome) -> Outcome {
        let Some(frame) = self.next_frame()? else { return Ok(()) };
        let (context, mut outcome) = (self.context().clone(), Ok(()));
        let mut output = context.run_ui(self.input.take_egui_input(&self.window), |ui| {
            if outcome.is_ok() {
                outcome = show(ui);
            }
        });
        self.input.handle_platform_output(&self.window, output.platform_output);

        let Gpu { device, queue, .. } = &self.gpu;
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| self.painter.update_texture(device, queue, id, change));
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [self.config.width, self.config.height],
            pixels_per_point: output.pixels_per_point,
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = self.painter.update_buffers(device, queue, &mut encoder, &shapes, &screen);
        let view = frame.texture.create_view(&Default::default());
        let attachment = wgpu::RenderPassColorAttachment {
            view: &view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let pass = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        self.painter.render(&mut encoder.begin_render_pass(&pass).forget_lifetime(), &shapes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        self.window.pre_present_notify();
        queue.present(frame);
        output.textures_delta.free.drain().for_each(|id| self.painter.free_texture(&id));
        outcome
    }

    /// `None` while the window is minimised, or its surface is being replaced.
    fn next_frame(&mut self) -> Outcome<Option<wgpu::SurfaceTexture>> {
        let (size, largest) = (self.window.inner_size(), self.gpu.device.limits().max_texture_dimension_2d);
        let size = (size.width.min(largest), size.height.min(largest));
        if size.0 == 0 || size.1 == 0 || self.is_covered || self.window.is_minimized() == Some(true) {
            return Ok(None);
        }
        if !self.is_configured || size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            self.surface.configure(&self.gpu.device, &self.config);
        }
        let current = self.surface.get_current_texture();
        self.is_configured = matches!(current, wgpu::CurrentSurfaceTexture::Success(_));
        match current {
            wgpu::CurrentSurfaceTexture::Success(frame) | wgpu::CurrentSurfaceTexture::Suboptimal(frame) => {
                return Ok(Some(frame));
            }
            wgpu::CurrentSurfaceTexture::Occluded => return Ok(None),
            wgpu::CurrentSurfaceTexture::Lost => self.surface = self.instance.create_surface(self.window.clone())?,
            wgpu::CurrentSurfaceTexture::Validation => return Err(RenderError::DeviceLost.into()),
            wgpu::CurrentSurfaceTexture::Timeout | wgpu::CurrentSurfaceTexture::Outdated => {}
        }
        self.window.request_redraw();
        Ok(None)
    }
}
