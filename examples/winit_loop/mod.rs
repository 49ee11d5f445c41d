//! An ordinary winit loop with a wgpu surface, which the windowed examples share.

use std::{sync::Arc, time::Instant};

use inkpass::{Gpu, wgpu};
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub trait Program: Sized {
    fn new(screen: &Screen) -> Outcome<Self>;
    fn event(&mut self, screen: &Screen, event: &WindowEvent) -> Outcome;
    fn draw(&mut self, screen: &Screen, target: &wgpu::TextureView, seconds: f64) -> Outcome;
}

pub struct Screen {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    pub config: wgpu::SurfaceConfiguration,
    surface: wgpu::Surface<'static>,
}

pub fn run<P: Program>() -> Outcome {
    let mut app = App::<P> { running: None, began: Instant::now(), outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}

struct App<P> {
    running: Option<(Screen, P)>,
    began: Instant,
    outcome: Outcome,
}

impl<P: Program> App<P> {
    fn open(&mut self, events: &ActiveEventLoop) -> Outcome {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("inkpass example"))?);
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window.clone())?;
        // Any wgpu device will do; this one has the features that make inkpass faster.
        let gpu = Gpu::open(&instance, Some(&surface))?;
        let size = window.inner_size();
        let config = surface.get_default_config(&gpu.adapter, size.width, size.height).ok_or("no surface format")?;
        surface.configure(&gpu.device, &config);
        let screen = Screen { window, gpu, config, surface };
        self.running = Some(P::new(&screen).map(|program| (screen, program))?);
        Ok(())
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: &WindowEvent) -> Outcome {
        let Some((screen, program)) = &mut self.running else { return Ok(()) };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(size) => {
                (screen.config.width, screen.config.height) = (size.width.max(1), size.height.max(1));
                screen.surface.configure(&screen.gpu.device, &screen.config);
            }
            WindowEvent::RedrawRequested => {
                match screen.surface.get_current_texture() {
                    wgpu::CurrentSurfaceTexture::Success(frame) | wgpu::CurrentSurfaceTexture::Suboptimal(frame) => {
                        let target = frame.texture.create_view(&Default::default());
                        program.draw(screen, &target, self.began.elapsed().as_secs_f64())?;
                        screen.gpu.queue.present(frame);
                    }
                    _ => screen.surface.configure(&screen.gpu.device, &screen.config),
                }
                screen.window.request_redraw();
            }
            _ => {}
        }
        program.event(screen, event)
    }
}

impl<P: Program> ApplicationHandler for App<P> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.outcome = self.open(events).inspect_err(|_| events.exit());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if self.outcome.is_ok() {
            self.outcome = self.handle(events, &event).inspect_err(|_| events.exit());
        }
    }

    /// Some platforms crash if a surface outlives the event loop.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.running = None;
    }
}
