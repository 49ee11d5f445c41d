//! A picture in ten lines: `cargo run --release --example picture -- model.glb`.

use inkpass::{Framing, Headless, Model, Scene, View};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = std::env::args_os().nth(1).map_or(Ok(inkpass::demo::spider()), Model::load)?;
    let mut scene = Scene::new();
    scene.add(&model);
    let view = View::new(scene.frame(&Framing::default(), [1280, 720]));
    Ok(Headless::new()?.save(&mut scene, &view, [1280, 720], "picture.png")?)
}
