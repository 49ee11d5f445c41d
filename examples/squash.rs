//! A tiny game: click the spider, and it flashes and shows the damage. The third hit dissolves it.

mod winit_loop;

use inkpass::{
    Camera, Color, Dissolve, Extent, Flash, Font, Framing, InstanceId, Outline, Renderer, Scene, Sprite, View, demo,
    glam::{UVec2, Vec2},
    wgpu,
};
use winit::event::{ElementState, WindowEvent};
use winit_loop::{Outcome, Program, Screen};

const DAMAGE: [&str; 3] = ["-12", "-35", "-99!"];
const FLASH_SECONDS: f32 = 0.3;
const NUMBER_SECONDS: f32 = 1.2;
const DISSOLVE_SECONDS: f32 = 1.5;
const RETURN_SECONDS: f32 = 2.5;

struct Hit {
    time: f64,
    number: Sprite,
}

struct Game {
    renderer: Renderer,
    scene: Scene,
    extent: Extent,
    spider: InstanceId,
    cursor: Vec2,
    hits: Vec<Hit>,
}

impl Game {
    fn camera(&self, screen: &Screen) -> Camera {
        let camera = self.extent.frame(&Framing::default(), [screen.config.width, screen.config.height]);
        Camera { ground: None, ..camera }
    }

    fn click(&mut self, screen: &Screen) -> Outcome {
        let (view, size) = (View::new(self.camera(screen)), UVec2::new(screen.config.width, screen.config.height));
        let pick = self.renderer.pick(&mut self.scene, &view, size, self.cursor.as_uvec2())?;
        if let Some(damage) = DAMAGE.get(self.hits.len())
            && pick.is_some_and(|pick| pick.instance == self.spider)
        {
            let mut number = Sprite::new(Font::default().text(damage, 56.0)).at(self.cursor);
            number.tint = "#ffd23f".parse()?;
            number.effects_mut().outline = Some(Outline { width: 4.0, color: Color::BLACK, ..Outline::default() });
            self.hits.push(Hit { time: self.scene.time, number });
        }
        Ok(())
    }
}

impl Program for Game {
    fn new(screen: &Screen) -> Outcome<Self> {
        let mut scene = Scene::new();
        scene.background = Color::PAPER;
        scene.add(&demo::set());
        let spider = scene.add(&demo::spider());
        scene.instance_mut(spider)?.play_named("Walk")?;
        let renderer = Renderer::new(&screen.gpu.device, &screen.gpu.queue);
        Ok(Self { renderer, extent: scene.extent(&[0.0]), scene, spider, cursor: Vec2::ZERO, hits: Vec::new() })
    }

    fn event(&mut self, screen: &Screen, event: &WindowEvent) -> Outcome {
        match event {
            WindowEvent::CursorMoved { position, .. } => self.cursor = Vec2::new(position.x as f32, position.y as f32),
            WindowEvent::MouseInput { state: ElementState::Pressed, .. } => self.click(screen)?,
            _ => {}
        }
        Ok(())
    }

    fn draw(&mut self, screen: &Screen, target: &wgpu::TextureView, seconds: f64) -> Outcome {
        let age = |hit: &Hit| (seconds - hit.time) as f32;
        let rising = |hit: &Hit| Sprite {
            position: hit.number.position - Vec2::Y * 110.0 * age(hit).sqrt(),
            opacity: (3.0 * (NUMBER_SECONDS - age(hit))).min(1.0),
            ..hit.number.clone()
        };
        let (since_hit, since_death) = (self.hits.last().map(age), self.hits.get(DAMAGE.len() - 1).map(age));
        self.scene.time = seconds;
        self.scene.overlay.sprites = self.hits.iter().filter(|hit| age(hit) < NUMBER_SECONDS).map(rising).collect();
        let spider = self.scene.instance_mut(self.spider)?;
        spider.flash = since_hit
            .filter(|&age| age < FLASH_SECONDS)
            .map(|age| Flash { color: Color::WHITE, amount: 1.0 - age / FLASH_SECONDS });
        spider.dissolve =
            since_death.map(|age| Dissolve { amount: (age / DISSOLVE_SECONDS).min(1.0), ..Dissolve::default() });
        if since_death.is_some_and(|age| age > RETURN_SECONDS) {
            self.hits.clear();
        }
        let view = View::new(self.camera(screen));
        self.renderer.render(&mut self.scene, &view, target)?;
        Ok(())
    }
}

fn main() -> Outcome {
    winit_loop::run::<Game>()
}
