//! Two views of one scene inside an egui window. Each is a texture that inkpass draws and egui shows.

mod winit_loop;

use inkpass::{Color, Extent, Framing, Renderer, Scene, Target, View, demo, wgpu};
use winit::event::WindowEvent;
use winit_loop::{Outcome, Program, Screen};

const SIDE_PIXELS: u32 = 340;

struct Editor {
    input: egui_winit::State,
    painter: egui_wgpu::Renderer,
    renderer: Renderer,
    scene: Scene,
    extent: Extent,
    views: [(wgpu::TextureView, egui::TextureId); 2],
    yaw_degrees: f32,
}

fn panel_texture(device: &wgpu::Device, painter: &mut egui_wgpu::Renderer) -> (wgpu::TextureView, egui::TextureId) {
    // egui wants sRGB values in a plain format, and that is what inkpass writes to one.
    let view = Target::texture(device, [SIDE_PIXELS; 2], wgpu::TextureFormat::Rgba8Unorm);
    let id = painter.register_native_texture(device, &view, wgpu::FilterMode::Linear);
    (view, id)
}

impl Editor {
    /// The usual way to put egui on a wgpu surface.
    fn paint(&mut self, screen: &Screen, target: &wgpu::TextureView, mut output: egui::FullOutput) {
        let (device, queue) = (&screen.gpu.device, &screen.gpu.queue);
        self.input.handle_platform_output(&screen.window, output.platform_output);
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| self.painter.update_texture(device, queue, id, change));
        }
        let (size_in_pixels, pixels_per_point) = ([screen.config.width, screen.config.height], output.pixels_per_point);
        let area = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point };
        let shapes = self.input.egui_ctx().tessellate(output.shapes, pixels_per_point);
        let mut encoder = device.create_command_encoder(&Default::default());
        self.painter.update_buffers(device, queue, &mut encoder, &shapes, &area);
        let color = wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let pass = wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() };
        self.painter.render(&mut encoder.begin_render_pass(&pass).forget_lifetime(), &shapes, &area);
        queue.submit([encoder.finish()]);
        output.textures_delta.free.drain().for_each(|id| self.painter.free_texture(&id));
    }
}

impl Program for Editor {
    fn new(screen: &Screen) -> Outcome<Self> {
        let mut painter = egui_wgpu::Renderer::new(&screen.gpu.device, screen.config.format, Default::default());
        let mut scene = Scene::new();
        scene.background = Color::PAPER;
        scene.place(&demo::spider()).play_named("Walk")?;
        Ok(Self {
            input: egui_winit::State::new(Default::default(), egui::ViewportId::ROOT, &screen.window, None, None, None),
            views: [(); 2].map(|()| panel_texture(&screen.gpu.device, &mut painter)),
            renderer: Renderer::new(&screen.gpu.device, &screen.gpu.queue),
            extent: scene.extent(&[0.0]),
            yaw_degrees: 30.0,
            painter,
            scene,
        })
    }

    fn event(&mut self, screen: &Screen, event: &WindowEvent) -> Outcome {
        _ = self.input.on_window_event(&screen.window, event);
        Ok(())
    }

    fn draw(&mut self, screen: &Screen, target: &wgpu::TextureView, seconds: f64) -> Outcome {
        self.scene.time = seconds;
        for ((texture, _), pitch_degrees) in self.views.iter().zip([12.0, 75.0]) {
            let framing = Framing { yaw_degrees: self.yaw_degrees, pitch_degrees, ..Framing::default() };
            self.renderer.render(
                &mut self.scene,
                &View::new(self.extent.frame(&framing, [SIDE_PIXELS; 2])),
                texture,
            )?;
        }
        let input = self.input.take_egui_input(&screen.window);
        let output = self.input.egui_ctx().run_ui(input, |ui| {
            egui::Window::new("Spider").show(ui, |ui| {
                let size = egui::Vec2::splat(SIDE_PIXELS as f32 / ui.pixels_per_point());
                ui.horizontal(|ui| self.views.iter().for_each(|&(_, id)| _ = ui.image((id, size))));
                ui.add(egui::Slider::new(&mut self.yaw_degrees, -180.0..=180.0).text("yaw"));
            });
        });
        self.paint(screen, target, output);
        Ok(())
    }
}

fn main() -> Outcome {
    winit_loop::run::<Editor>()
}
