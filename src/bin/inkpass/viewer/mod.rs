//! `inkpass view`: the window and its event loop. It draws only when something asks it to.

mod blit;
mod browser;
mod canvas;
mod controls;
mod fonts;
mod loader;
mod navigation;
mod panel;
mod scene_panel;
mod screen;
mod sprite_panel;
mod studio;
mod style_panel;
mod widgets;

use std::time::Instant;

use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy},
    window::WindowId,
};

use crate::{
    options::ViewArgs,
    report::{Failure, Outcome},
};
use screen::Screen;
use studio::Studio;

struct App {
    args: ViewArgs,
    /// Carries the times at which egui wants to be drawn, from any thread.
    proxy: EventLoopProxy<Instant>,
    open: Option<(Screen, Studio)>,
    next_draw: Option<Instant>,
    failure: Option<Failure>,
    /// Whether the window has been sized, by `--size` or for the first scene.
    is_sized: bool,
}

pub fn run(args: ViewArgs) -> Outcome {
    let no_display = |_| "no display could be opened; `inkpass render` needs none";
    let events = EventLoop::with_user_event().build().map_err(no_display)?;
    let mut app = App {
        is_sized: args.shared.size.is_some(),
        args,
        proxy: events.create_proxy(),
        open: None,
        next_draw: None,
        failure: None,
    };
    events.run_app(&mut app)?;
    app.failure.map_or(Ok(()), Err)
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Outcome {
        let screen = Screen::new(events, self.args.shared.size, &studio::title(self.args.file.as_deref()))?;
        let proxy = self.proxy.clone();
        screen.context().set_request_repaint_callback(move |request| {
            if let Some(time) = Instant::now().checked_add(request.delay) {
                _ = proxy.send_event(time);
            }
        });
        let studio = Studio::new(&self.args, &screen);
        self.open = Some((screen, studio));
        Ok(())
    }

    fn stop_on(&mut self, events: &ActiveEventLoop, outcome: Outcome) {
        if let Err(failure) = outcome {
            self.failure = Some(failure);
            events.exit();
        }
    }
}

impl ApplicationHandler<Instant> for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none() {
            let outcome = self.open(events);
            self.stop_on(events, outcome);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, time: Instant) {
        self.next_draw = Some(self.next_draw.map_or(time, |next| next.min(time)));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some((screen, studio)) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => {
                let outcome = screen.draw(|ui| studio.show(ui));
                screen.set_title(&studio::title(studio.request.file.as_deref()));
                if let Some(open) = studio.open.as_mut().filter(|_| !self.is_sized) {
                    self.is_sized = true;
                    open.stage().size.inspect(|&wanted| screen.resize_part(studio.viewing.size, wanted));
                }
                self.stop_on(events, outcome);
            }
            event => screen.take(&event),
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if let (Some((screen, _)), Some(_)) = (&self.open, self.next_draw.take_if(|time| *time <= Instant::now())) {
            screen.window.request_redraw();
        }
        events.set_control_flow(self.next_draw.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the display does.
        self.open = None;
    }
}
