//! What each look and effect costs, through the public API: `cargo bench [-- WORD]`.
//! Every frame is animated and drawn in full, and timed from an idle GPU to an idle GPU.

use std::{
    error::Error,
    time::{Duration, Instant},
};

use inkpass::{
    glam::{UVec2, Vec2, Vec3},
    *,
};

type Outcome<T> = Result<T, Box<dyn Error>>;

const SIZE: UVec2 = UVec2::new(1920, 1080);
const SPRITES: usize = 2000;
const LEAST_TIME: Duration = Duration::from_millis(500);

fn spiders(side: usize, style: Style) -> Outcome<Scene> {
    let (mut scene, model) = (Scene::new(), demo::spider());
    for index in 0..side * side {
        let spider = scene.place(&model);
        spider.transform.translation = 4.0 * Vec3::new((index % side) as f32, 0.0, (index / side) as f32);
        spider.cross_fade(&model.clip("Walk")?, -0.37 * index as f64, 0.0)?;
    }
    scene.set_style(style)?;
    Ok(scene)
}

fn in_set(style: Style) -> Outcome<Scene> {
    let mut scene = spiders(1, style)?;
    scene.add(&demo::set());
    Ok(scene)
}

fn sprites(art: &Art, effects: Option<Effects>) -> Scene {
    let (mut scene, mut random) = (Scene::new(), fastrand::Rng::with_seed(0));
    let sprite = Sprite { scale: Vec2::splat(2.0), effects: effects.map(Box::new), ..Sprite::new(art.clone()) };
    let scatter = |_| sprite.clone().at(Vec2::new(random.f32(), random.f32()) * SIZE.as_vec2());
    scene.overlay.sprites = (0..SPRITES).map(scatter).collect();
    scene
}

fn cases() -> Outcome<Vec<(String, Scene)>> {
    let mut cases = Vec::new();
    for preset in Preset::ALL {
        cases.push((format!("spider and set, `{preset}`"), in_set(preset.style())?));
    }
    for keys in ["shadow.cast = true", "line.width = 16", "line.width = 64"] {
        cases.push((format!("spider and set, `{keys}`"), in_set(Style::from_toml(keys)?)?));
    }
    let mut lit = in_set(Style::default())?;
    lit.lights =
        (0..64).map(|i| Light::point(Vec3::new((i % 8) as f32 - 3.5, 3.0, (i / 8) as f32 - 3.5), 0.15)).collect();
    cases.push(("spider and set, 64 lights".into(), lit));
    cases.push(("400 spiders".into(), spiders(20, Style::default())?));

    let (heart, none) = (Art::region(&demo::icons(), [0, 0, 16, 16])?, Effects::default);
    let outline = |width: f32| Effects { outline: Some(Outline { width, ..Outline::default() }), ..none() };
    let dissolve = |noise: Noise| Effects { dissolve: Some(Dissolve { noise, ..Dissolve::default() }), ..none() };
    let glow = Effect::new("glow.wgsl", include_str!("../examples/gallery/glow.wgsl"))?;
    cases.push(("sprites, plain".into(), sprites(&heart, None)));
    for (name, effects) in [
        ("flash", Effects { flash: Some(Flash::default()), ..none() }),
        ("outline of 1 texel", outline(1.0)),
        ("outline of 8 texels", outline(8.0)),
        ("dissolve, Perlin", dissolve(Noise::Perlin)),
        ("dissolve, Voronoi", dissolve(Noise::Voronoi)),
        ("water", Effects { water: Some(Water::default()), ..none() }),
        ("the gallery's `glow.wgsl`", Effects { user: vec![UserEffect::new(&glow)], ..none() }),
    ] {
        cases.push((format!("sprites, {name}"), sprites(&heart, Some(effects))));
    }
    cases.push((
        "sprites, outlined text".into(),
        sprites(&Font::default().text("-42", 14.0).into(), Some(outline(1.0))),
    ));
    let mut rain = Scene::new();
    rain.overlay.sprites.push(Sprite::full_frame(Effects { rain: Some(Rain::default()), ..none() }));
    cases.push(("rain over the frame".into(), rain));
    Ok(cases)
}

fn frame_milliseconds(gpu: &Gpu, target: &wgpu::TextureView, scene: &mut Scene) -> Outcome<f64> {
    let (mut renderer, view) =
        (Renderer::new(&gpu.device, &gpu.queue), View::new(scene.frame(&Framing::default(), SIZE)));
    let mut time = |frames: u32| -> Outcome<Duration> {
        let began = Instant::now();
        for _ in 0..frames {
            scene.time += 1.0 / 60.0;
            renderer.render(scene, &view, target)?;
        }
        gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(began.elapsed() / frames)
    };
    time(2)?;
    let frames = (LEAST_TIME.div_duration_f64(time(1)?) as u32).clamp(3, 200);
    Ok(time(frames)?.as_secs_f64() * 1e3)
}

fn main() -> Outcome<()> {
    let word = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let gpu = Gpu::headless()?;
    let target = Target::texture(&gpu.device, SIZE, wgpu::TextureFormat::Rgba8UnormSrgb);
    println!("| scene | ms a frame on {} |\n|---|--:|", gpu.adapter.get_info().name);
    for (name, mut scene) in cases()?.into_iter().filter(|(name, _)| name.contains(&word)) {
        println!("| {name} | {:.2} |", frame_milliseconds(&gpu, &target, &mut scene)?);
    }
    Ok(())
}
