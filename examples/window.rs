//! inkpass inside your own winit loop. Any key cross-fades to the next clip.

mod winit_loop;

use inkpass::{Color, Extent, Framing, InstanceId, Model, Renderer, Scene, View, demo, wgpu};
use winit::event::WindowEvent;
use winit_loop::{Outcome, Program, Screen};

struct Game {
    renderer: Renderer,
    scene: Scene,
    model: Model,
    spider: InstanceId,
    /// Measured once, so that the camera holds still while the spider moves.
    extent: Extent,
    clip_index: usize,
}

impl Program for Game {
    fn new(screen: &Screen) -> Outcome<Self> {
        let (mut scene, model) = (Scene::new(), demo::spider());
        scene.background = Color::PAPER;
        let spider = scene.add(&model);
        scene.instance_mut(spider)?.play(&model.clips()[0])?;
        let renderer = Renderer::new(&screen.gpu.device, &screen.gpu.queue);
        Ok(Self { renderer, extent: scene.extent(&[0.0]), scene, model, spider, clip_index: 0 })
    }

    fn event(&mut self, _: &Screen, event: &WindowEvent) -> Outcome {
        if matches!(event, WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed()) {
            self.clip_index = (self.clip_index + 1) % self.model.clips().len();
            let now = self.scene.time;
            self.scene.instance_mut(self.spider)?.cross_fade(&self.model.clips()[self.clip_index], now, 0.3)?;
        }
        Ok(())
    }

    fn draw(&mut self, screen: &Screen, target: &wgpu::TextureView, seconds: f64) -> Outcome {
        self.scene.time = seconds;
        let framing = Framing { fill: 0.65, ..Framing::default() };
        let view = View::new(self.extent.frame(&framing, [screen.config.width, screen.config.height]));
        self.renderer.render(&mut self.scene, &view, target)?;
        Ok(())
    }
}

fn main() -> Outcome {
    winit_loop::run::<Game>()
}
