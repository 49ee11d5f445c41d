//! Models that keep their data for any renderer, and those that give it to one.

use crate::support::*;

/// A card of red and blue, whose one image serves as both colour and data.
fn card(one_renderer: bool) -> Model {
    let mut glb = Glb::showing(&square(40.0, 0.0), json!({}));
    let texture = glb.texture(&halves(RED, BLUE), "png");
    glb.json["materials"][0] =
        json!({ "pbrMetallicRoughness": { "baseColorTexture": texture }, "normalTexture": texture });
    load(&glb, one_renderer)
}

fn load(glb: &Glb, one_renderer: bool) -> Model {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, glb.bytes()).unwrap();
    Model::load_with(&file, &LoadOptions { one_renderer, ..LoadOptions::default() }).unwrap()
}

fn sides(headless: &mut Headless, scene: &mut Scene) -> Result<[[u8; 4]; 2], RenderError> {
    let image = headless.render(scene, &View { pass: Pass::Albedo, ..View::new(flat()) }, [SIDE; 2])?;
    Ok([at(&image, -20, 0), at(&image, 20, 0)])
}

fn new_renderer() -> Headless {
    Headless::on(&GPU.device, &GPU.queue)
}

#[test]
fn a_second_renderer_can_draw_a_model_unless_it_was_loaded_for_one() {
    let [mut kept, mut given] = [false, true].map(|one_renderer| scene_of(&card(one_renderer), ""));
    let mut first = new_renderer();
    let [a, b] = [&mut kept, &mut given].map(|scene| first.render(scene, &View::new(flat()), [SIDE; 2]).unwrap());
    assert!(a == b);
    assert_eq!(sides(&mut new_renderer(), &mut kept).unwrap(), [RED.0, BLUE.0]);
    assert!(matches!(sides(&mut new_renderer(), &mut given), Err(RenderError::ModelTaken)));
}

#[test]
fn a_taken_model_outlasts_its_instances_and_a_failed_frame_and_can_still_be_framed() {
    let (model, mut headless) = (card(true), new_renderer());
    let mut scene = scene_of(&model, "");
    let framed = scene.frame(&Framing::default(), [SIDE; 2]);
    let integers = Target::texture(&GPU.device, [8, 8], wgpu::TextureFormat::Rgba8Uint);
    let failed = headless.renderer().render(&mut scene, &View::new(flat()), &integers);
    assert!(matches!(failed, Err(RenderError::Refused(_))), "{failed:?}");
    assert_eq!(sides(&mut headless, &mut scene).unwrap(), [RED.0, BLUE.0]);
    assert_eq!(sides(&mut headless, &mut Scene::new()).unwrap(), [[0; 4]; 2]);
    assert_eq!(sides(&mut headless, &mut scene_of(&model, "")).unwrap(), [RED.0, BLUE.0]);
    assert_eq!(scene.frame(&Framing::default(), [SIDE; 2]), framed);
}

#[test]
fn a_taken_model_is_drawn_in_full_when_optimising_is_turned_off() {
    let model = load(&Glb::showing(&sphere(8.0, 330), json!({})), true);
    let (mut scene, mut headless) = (scene_of(&model, ""), new_renderer());
    let [fewer, all] = [true, false].map(|optimize| {
        headless.render(&mut scene, &View { optimize, ..View::new(flat()) }, [SIDE; 2]).unwrap();
        headless.renderer().stats().triangles as usize
    });
    assert!(fewer < all / 3 && all == model.triangles(), "{fewer} and {all}");
}

#[test]
fn a_taken_models_gpu_memory_goes_with_the_model() {
    let (device, queue) = plain_device(Default::default());
    let (model, mut headless) = (card(true), Headless::on(&device, &queue));
    sides(&mut headless, &mut scene_of(&model, "")).unwrap();
    let mut allocated = || {
        sides(&mut headless, &mut Scene::new()).unwrap();
        let allocations = device.generate_allocator_report().unwrap().allocations;
        allocations.iter().filter(|allocation| allocation.name == "geometry").count()
    };
    assert_eq!(allocated(), 1);
    drop(model);
    assert_eq!(allocated(), 0);
}
