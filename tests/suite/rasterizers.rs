//! The compute rasteriser, against exact answers and against the hardware's.

use crate::{optimizing::forest, support::*};

fn drawn_by(rasterizer: Rasterizer, scene: &mut Scene, view: View, size: [u32; 2]) -> Image {
    with_rasterizer(rasterizer, |headless| headless.render(scene, &view, size).unwrap())
}

/// Fails unless the compute rasteriser ran just when it was asked to.
fn with_rasterizer<T>(rasterizer: Rasterizer, work: impl FnOnce(&mut Headless) -> T) -> T {
    with_headless(|headless| {
        headless.renderer().set_rasterizer(rasterizer);
        let (outcome, computed) = with_choice(headless, work);
        headless.renderer().set_rasterizer(Rasterizer::Auto);
        assert_eq!(computed, rasterizer == Rasterizer::Compute);
        outcome
    })
}

fn with_choice<T>(headless: &mut Headless, work: impl FnOnce(&mut Headless) -> T) -> (T, bool) {
    headless.renderer().set_timing(true);
    let outcome = work(headless);
    let computed = headless.renderer().pass_times().unwrap().iter().any(|time| time.name == "sort");
    headless.renderer().set_timing(false);
    (outcome, computed)
}

#[track_caller]
fn assert_both_alike(scene: &mut Scene, view: View, size: [u32; 2]) {
    let [hardware, compute] = [Rasterizer::Hardware, Rasterizer::Compute].map(|by| drawn_by(by, scene, view, size));
    assert!(hardware.pixels().iter().any(|&pixel| pixel != hardware.pixel(0, 0)));
    assert_alike(&hardware, &compute);
}

/// A floor that reaches far behind the eye, cut at random into triangles of every size and shape.
fn shattered_floor(random: &mut fastrand::Rng) -> Mesh {
    let mut mesh = quad([-300.0, -300.0, 300.0, 300.0], 0.0);
    for _ in 0..3000 {
        let (triangle, corner) = (3 * random.usize(..mesh.indices.len() / 3), mesh.positions.len() as u32);
        let [a, b, c] = [0, 1, 2].map(|at| mesh.indices[triangle + at]);
        let points = [a, b, c].map(|at| mesh.positions[at as usize]);
        // Nearer corners pull harder, which crowds triangles into the view.
        let weights = points.map(|point| (0.05 + random.f32()) / (1.0 + point.length()));
        mesh.positions.push((0..3).map(|at| points[at] * weights[at]).sum::<Vec3>() / weights.iter().sum::<f32>());
        mesh.indices[triangle + 2] = corner;
        mesh.indices.extend([b, c, corner, c, a, corner]);
    }
    Mesh { normals: vec![Vec3::Z; mesh.positions.len()], uvs: Vec::new(), ..mesh }
}

#[test]
fn a_plane_of_any_triangles_has_no_gaps_and_its_analytic_depth() {
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut scene = scene([("floor", shattered_floor(&mut random), WHITE)], "");
        let (size, eye) = ([random.u32(150..200), 131], vec3(3.0 * random.f32(), -6.0, 4.0 + 8.0 * random.f32()));
        let view = View { optimize: false, ..View::new(deep(eye)) };
        let distances = with_rasterizer(Rasterizer::Compute, |headless| {
            headless.render_floats(&mut scene, &View { pass: Pass::Distance, ..view }, size).unwrap()
        });
        for (distance, at) in distances.into_iter().zip(0..) {
            let pixel = uvec2(at % size[0], at / size[0]).as_vec2() + 0.5;
            let step = view.camera.unproject(pixel, 1.0, UVec2::from(size).as_vec2()) - eye;
            assert_near(distance * step.z / -eye.z, 1.0, 1e-3);
        }
        let [cel, edges] =
            [Pass::Cel, Pass::Edges].map(|pass| drawn_by(Rasterizer::Compute, &mut scene, View { pass, ..view }, size));
        assert_eq!((count(&cel, |pixel| pixel[3] < 255), count(&edges, |pixel| pixel[0] > 0)), (0, 0), "seed {seed}");
    }
}

#[test]
fn more_clipped_triangles_than_the_queue_has_spare_room_for_are_all_drawn() {
    let mut mesh = Mesh { positions: vec![vec3(0.0, -40.0, 0.0)], ..Mesh::default() };
    mesh.positions.extend((0..=6000).map(|step| vec3(300.0 - 0.1 * step as f32, 200.0, 0.0)));
    mesh.indices = (1..=6000).flat_map(|corner| [0, corner, corner + 1]).collect();
    let view = View { pass: Pass::Albedo, aa: Aa::None, optimize: false, ..View::new(deep(vec3(0.0, -6.0, 6.0))) };
    let image = drawn_by(Rasterizer::Compute, &mut scene([("fan", mesh, RED)], ""), view, [64, 64]);
    assert_eq!(count(&image, |pixel| pixel != RED.0), 0);
}

#[test]
fn samples_on_an_edge_belong_to_the_left_and_top() {
    let mut scene = scene([("card", quad([-10.5, -20.5, 30.5, 5.5], 0.0), RED)], "");
    let view = View { pass: Pass::Albedo, aa: Aa::None, ..View::new(flat()) };
    for (point, pixel) in pixels(&drawn_by(Rasterizer::Compute, &mut scene, view, [SIDE; 2])) {
        assert_eq!(pixel == RED.0, (-10.5..30.5).contains(&point.x) && (-5.5..20.5).contains(&-point.y), "{point}");
    }
}

#[test]
fn every_pass_of_the_demo_is_alike() {
    let mut stage = Stage::demo();
    let view = View::new(stage.camera([240, 150]).unwrap());
    for pass in [Pass::Final, Pass::Depth, Pass::Normal, Pass::Id, Pass::Albedo, Pass::Edges] {
        assert_both_alike(&mut stage.scene, View { pass, ..view }, [240, 150]);
    }
}

#[test]
fn looks_that_need_slopes_are_alike() {
    for preset in [Preset::Comic, Preset::Manga] {
        let mut scene = scene_of(&demo::spider(), "");
        scene.set_style(preset.style()).unwrap();
        let view = View { aa: Aa::None, ..View::new(scene.frame(&Framing::default(), [301, 203])) };
        assert_both_alike(&mut scene, view, [301, 203]);
    }
}

#[test]
fn cut_outs_hulls_mirrors_facets_and_glass_are_alike() {
    let mut leaf = Glb::showing(&square(40.0, 0.0), json!({ "alphaMode": "MASK", "doubleSided": true }));
    let holes = Image::from_fn(4, 4, |x, y| [40, 200, 60 * x as u8, 255 * u8::from((x + y) % 3 > 0)]);
    leaf.json["materials"][0]["pbrMetallicRoughness"] = json!({ "baseColorTexture": leaf.texture(&holes, "png") });
    let outline = json!({ "outlineWidthMode": "worldCoordinates", "outlineWidthFactor": 3.0 });
    let avatar = Glb::showing(&sphere(18.0, 24), json!({ "extensions": { "VRMC_materials_mtoon": outline } }));
    let gem = model([("gem", Mesh { normals: Vec::new(), ..sphere(16.0, 6) }, RED)]);
    let glass = model([("glass", square(25.0, 0.0), Color([0, 0, 255, 120]))]);

    let mut scene = scene([("wall", square(90.0, -40.0), WHITE)], "shadow.cast = true\nlight.yaw = 25");
    scene.place(&leaf.load()).transform.rotation = Quat::from_rotation_y(2.8);
    scene.place(&avatar.load()).transform = Transform::at(vec3(-35.0, 30.0, 30.0));
    scene.place(&gem).transform = Transform { scale: vec3(-1.0, 1.0, 1.0), ..Transform::at(vec3(35.0, 30.0, 30.0)) };
    scene.place(&glass).transform = Transform::at(vec3(20.0, 15.0, 30.0));
    for aa in [Aa::None, Aa::Standard] {
        assert_both_alike(&mut scene, View { aa, ..View::new(deep(vec3(10.0, 20.0, 200.0))) }, [SIDE; 2]);
    }
}

#[test]
fn band_borders_on_a_normal_map_are_alike() {
    let mut glb = Glb::showing(&square(55.0, 0.0), json!({}));
    let wave = |at: u32| (128.0 + 110.0 * (at as f32 * 0.4).sin()) as u8;
    let waves = glb.texture(&Image::from_fn(64, 64, |x, y| [wave(x), wave(y), 200, 255]), "png");
    glb.json["samplers"][0] = json!({});
    glb.json["materials"][0]["normalTexture"] = waves;
    let mut scene = scene_of(&glb.load(), "shade.normal_maps = 1\nlight.yaw = 60");
    assert_both_alike(&mut scene, View::new(flat()), [SIDE; 2]);
}

#[test]
fn its_culling_is_exact_whatever_the_last_frame_culled() {
    let atomics = wgpu::Features::SHADER_INT64 | wgpu::Features::SHADER_INT64_ATOMIC_MIN_MAX;
    let descriptor = wgpu::DeviceDescriptor { required_features: atomics, ..Default::default() };
    let (device, queue) = pollster::block_on(GPU.adapter.request_device(&descriptor)).unwrap();
    let [mut plain, mut culling] = [Headless::on(&device, &queue), Headless::on(&GPU.device, &GPU.queue)];
    let mut scene = forest(4);
    for eye in [vec3(3.0, 1.0, 25.0), vec3(-3.0, 1.0, -25.0), vec3(-9.0, 1.0, 6.0)] {
        let [all, culled] = [&mut plain, &mut culling].map(|headless| {
            headless.renderer().set_rasterizer(Rasterizer::Compute);
            headless.render(&mut scene, &View::new(deep(eye)), [320, 240]).unwrap()
        });
        assert!(all == culled);
    }
}

#[test]
fn it_is_chosen_for_many_small_triangles_and_not_for_a_few_large() {
    let view = View { aa: Aa::None, ..View::new(flat()) };
    // Each triangle of this dust stands apart, so no level of detail can merge them.
    let mote = |at: u32| Vec3::new((at % 200) as f32, (at / 200) as f32, 0.0) * 0.5 - 50.0;
    let positions = (0..39_000).flat_map(|at| [Vec3::ZERO, Vec3::X, Vec3::Y].map(|to| mote(at) + 0.4 * to)).collect();
    let dust = Mesh { positions, indices: (0..3 * 39_000).collect(), ..Mesh::default() };
    for (mesh, wanted) in [(dust, true), (square(9.0, 0.0), false)] {
        let mut scene = scene([("thing", mesh, RED)], "");
        let chosen = with_headless(|headless| with_choice(headless, |it| it.render(&mut scene, &view, [SIDE; 2])).1);
        assert_eq!(chosen, wanted);
    }
}

#[test]
fn each_of_many_cut_out_materials_is_drawn() {
    let (left_of, color_of) = (|card: i32| 2.0 * card as f32 - 50.0, |card: i32| Color::rgb(5 * card as u8, 90, 0));
    let cards = (0..50).map(|card| {
        let mut material = Material::from_color(color_of(card));
        material.alpha_mode = AlphaMode::Mask;
        ("card", quad([left_of(card), -50.0, left_of(card) + 2.0, 50.0], 0.0), material)
    });
    let mut scene = scene_of(&Model::from_meshes(cards).unwrap(), "");
    let image = drawn_by(Rasterizer::Compute, &mut scene, View { pass: Pass::Albedo, ..View::new(flat()) }, [SIDE; 2]);
    (0..50).for_each(|card| assert_color(at(&image, left_of(card) as i32, 0), color_of(card).0, 1));
}
