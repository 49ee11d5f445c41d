//! What a game does with the library.

use wgpu::TextureFormat;

use crate::support::*;

fn texture(device: &wgpu::Device, format: TextureFormat, side: u32) -> wgpu::TextureView {
    Target::texture(device, [side; 2], format)
}

/// The bytes of the middle texel.
fn middle(view: &wgpu::TextureView) -> Vec<u8> {
    let bytes = view.texture().format().block_copy_size(None).unwrap() as usize;
    rows(view)[64 * (2048 + bytes)..][..bytes].to_vec()
}

/// Rows 2048 bytes apart.
fn rows(view: &wgpu::TextureView) -> Vec<u8> {
    let (Gpu { device, queue, .. }, texture) = (&*GPU, view.texture());
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 1 << 18, usage, mapped_at_creation: false });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(2048), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    let (done, mapped) = std::sync::mpsc::channel();
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., move |outcome| done.send(outcome).unwrap());
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    mapped.recv().unwrap().unwrap();
    buffer.get_mapped_range(..).unwrap().to_vec()
}

#[test]
fn a_frame_drawn_in_place_matches_a_composed_one() {
    let styles = ["", "line.width = 0", "line.width = 13", "line.width = 6\nline.align = 'outside'", "line.wobble = 8"];
    for (style, (side, aa)) in styles.into_iter().zip([(125, Aa::Standard), (SIDE, Aa::None)].into_iter().cycle()) {
        let (mut scene, target) =
            (scene_of(&demo::spider(), style), texture(&GPU.device, TextureFormat::Rgba8UnormSrgb, side));
        scene.background = Color::PAPER;
        let view = View { aa, ..View::new(scene.frame(&Framing::default(), [side; 2])) };
        with_headless(|headless| headless.renderer().render(&mut scene, &view, &target)).unwrap();
        let (in_place, composed) = (rows(&target), draw_view(&mut scene, view, [side; 2]));
        for (x, y) in (0..side).flat_map(|y| (0..side).map(move |x| (x, y))) {
            assert_color(in_place[(2048 * y + 4 * x) as usize..][..4].try_into().unwrap(), composed.pixel(x, y), 3);
        }
    }
}

#[test]
fn thousands_of_nodes_in_any_order_follow_their_parents() {
    let (mut random, mut glb) = (fastrand::Rng::with_seed(5), Glb::new());
    let mut indices: Vec<usize> = (0..7000).collect();
    // Some families stay side by side, and others are strewn over the file.
    random.shuffle(&mut indices[..3000]);
    indices.chunks_mut(100).step_by(2).for_each(<[usize]>::reverse);
    let parents: Vec<usize> = (0..7000_usize).map(|at| random.usize(at.saturating_sub(40)..at.max(1))).collect();
    let mut nodes = vec![json!({ "translation": [1, 0, 0], "children": [] }); 7000];
    (1..7000).for_each(|at| nodes[indices[parents[at]]]["children"].as_array_mut().unwrap().push(indices[at].into()));
    (0..7000).for_each(|at| nodes[indices[at]]["name"] = at.to_string().into());
    (glb.json["nodes"], glb.json["scenes"][0]["nodes"]) = (nodes.into(), json!([indices[0]]));
    glb.animate(json!({ "node": indices[0], "path": "translation" }), &[[1.0, 0.0, 0.0], [1.0, 8.0, 0.0]]);

    let model = glb.load();
    let mut scene = played(&model, "", 0.0);
    let (instance, mut depths) = (scene.instances_mut().next().unwrap(), vec![1.0]);
    (1..7000).for_each(|at| depths.push(depths[parents[at]] + 1.0));
    for (time, node) in [0.0, 0.5].into_iter().flat_map(|time| model.nodes().map(move |node| (time, node))) {
        let wanted = vec3a(depths[node.name.parse::<usize>().unwrap()], 8.0 * time, 0.0);
        assert_eq!(instance.world_from_node(node.id, time.into()).unwrap().translation, wanted);
    }
}

#[test]
fn a_mesh_follows_its_one_moving_parent_among_thousands_of_still_nodes() {
    // The two share a thread's stretch of nodes, or do not.
    for (parent, child) in [(4500, 4501), (3, 4501), (4500, 3)] {
        let mut glb = Glb::showing(&square(5.0, 0.0), json!({}));
        let mut nodes = vec![json!({}); 5000];
        (nodes[parent], nodes[child]) = (json!({ "children": [child] }), json!({ "mesh": 0 }));
        glb.json["nodes"] = nodes.into();
        glb.json["scenes"][0]["nodes"] = (0..5000).filter(|&node| node != child).collect();
        glb.animate(json!({ "node": parent, "path": "translation" }), &[[0.0, 0.0, 0.0], [80.0, 0.0, 0.0]]);
        let (mut scene, mut headless) = (played(&glb.load(), "", 0.0), Headless::on(&GPU.device, &GPU.queue));
        for x in [0, 20, 40] {
            scene.time = f64::from(x) / 80.0;
            let image =
                headless.render(&mut scene, &View { pass: Pass::Albedo, ..View::new(flat()) }, [SIDE; 2]).unwrap();
            assert_eq!([at(&image, x - 20, 0)[3], at(&image, x, 0)[3]], [0, 255]);
        }
    }
}

#[test]
fn any_common_format_gets_the_same_colour_and_the_depth_on_request() {
    let color = Color::rgb(200, 120, 40);
    let (mut renderer, mut scene, view) =
        (Renderer::new(&GPU.device, &GPU.queue), scene([("card", square(30.0, 100.0), color)], ""), View::new(flat()));
    let mut drawn = |format: TextureFormat, depth: Option<&wgpu::TextureView>| {
        let target = texture(&GPU.device, format, SIDE);
        renderer.render(&mut scene, &view, Target { depth, ..Target::from(&target) }).unwrap();
        middle(&target)
    };
    for (format, wanted) in [
        (TextureFormat::Rgba8Unorm, color.0),
        (TextureFormat::Rgba8UnormSrgb, color.0),
        (TextureFormat::Bgra8Unorm, [40, 120, 200, 255]),
    ] {
        assert_color(drawn(format, None).try_into().unwrap(), wanted, 1);
    }
    let depth = texture(&GPU.device, TextureFormat::Depth32Float, SIDE);
    assert!(
        bytemuck::pod_read_unaligned::<Vec4>(&drawn(TextureFormat::Rgba32Float, Some(&depth)))
            .abs_diff_eq(color.linear(), 0.01)
    );
    assert_near(
        bytemuck::pod_read_unaligned(&middle(&depth)),
        flat().clip_from_world(1.0).project_point3(Vec3::Z * 100.0).z,
        1e-6,
    );
}

#[test]
fn the_overlay_can_be_blended_over_the_callers_own_picture() {
    let (mut renderer, target) =
        (Renderer::new(&GPU.device, &GPU.queue), texture(&GPU.device, TextureFormat::Rgba8UnormSrgb, SIDE));
    for (background, alpha) in [(RED, Alpha::Premultiplied), (Color([0, 0, 255, 128]), Alpha::Over)] {
        let mut scene = Scene::new();
        scene.overlay.sprites.push(Sprite { tint: background, ..Sprite::full_frame(Effects::default()) });
        renderer.render(&mut scene, &View::new(flat()), Target { alpha, ..Target::from(&target) }).unwrap();
    }
    assert_color(middle(&target).try_into().unwrap(), srgb(vec3(0.498, 0.0, 0.502)), 1);
}

#[test]
fn steady_frames_of_two_views_create_nothing_and_send_only_what_moved() {
    let (mut renderer, mut stage) = (Renderer::new(&GPU.device, &GPU.queue), Stage::demo());
    let tile = model([("tile", square(0.01, 0.0), WHITE)]);
    (0..5000).for_each(|_| _ = stage.scene.add(&tile));
    let views = [64, 40].map(|side| {
        (View::new(stage.camera([side; 2]).unwrap()), texture(&GPU.device, TextureFormat::Bgra8UnormSrgb, side))
    });
    for frame in 0..12 {
        stage.set_time(f64::from(frame) / 60.0).unwrap();
        for (view, target) in &views {
            renderer.render(&mut stage.scene, view, target).unwrap();
            assert!(
                frame < 2 || (renderer.stats().created == 0 && renderer.stats().draw_calls < 150),
                "{:?}",
                renderer.stats()
            );
        }
    }
    stage.scene.instances_mut().last().unwrap().transform.rotation = Quat::from_rotation_z(0.01);
    renderer.render(&mut stage.scene, &views[1].0, &views[1].1).unwrap();
    assert!(renderer.stats().uploaded_bytes < 12_000, "{:?}", renderer.stats());
}

#[test]
fn ten_thousand_cycles_of_adding_and_removing_leak_no_gpu_memory() {
    let (device, queue) = plain_device(Default::default());
    let (mut renderer, target) = (Renderer::new(&device, &queue), texture(&device, TextureFormat::Rgba8Unorm, 4));
    let (mut scene, view, mut allocated) = (
        scene([("floor", square(9.0, 0.0), WHITE)], "line.width = 0"),
        View { aa: Aa::None, ..View::new(flat()) },
        Vec::new(),
    );
    for cycle in 1..=10_000 {
        let textured = Material::default().with_texture(solid(Color::rgb(cycle as u8, 0, 0)));
        let instance = scene.place(&Model::from_meshes([("ball", sphere(9.0, 4 + cycle % 5), textured)]).unwrap());
        instance.flash = Some(Flash::default());
        let id = instance.id();
        let submission_index = Some(renderer.render(&mut scene, &view, &target).unwrap());
        scene.remove(id).unwrap();
        if cycle % 50 == 0 {
            device.poll(wgpu::PollType::Wait { submission_index, timeout: None }).unwrap();
            allocated.push(device.generate_allocator_report().unwrap().total_allocated_bytes);
        }
    }
    assert!(allocated[199] <= allocated[3] + 4096, "{} grew to {}", allocated[3], allocated[199]);
}

#[test]
fn nodes_move_clips_cross_fade_and_foreign_handles_are_errors() {
    let mut glb = Glb::showing(&square(5.0, 0.0), json!({}));
    glb.animate(json!({ "node": 0, "path": "translation" }), &[[40.0, 0.0, 0.0]; 2]);
    glb.animate(json!({ "node": 0, "path": "scale" }), &[[3.0; 3]; 2]);
    let (model, spider) = (glb.load(), demo::spider());
    let (node, mut scene) = (model.node("thing").unwrap(), played(&model, "", 0.0));
    let instance = scene.instances_mut().next().unwrap();
    instance.cross_fade(&model.clips()[1], 2.0, 1.0).unwrap();
    for (time, x, scale) in [(1.0, 40.0, 1.0), (2.25, 30.0, 1.5), (3.5, 0.0, 3.0), (2.75, 10.0, 2.5)] {
        let placed = instance.world_from_node(node, time).unwrap();
        assert_eq!((placed.translation.x, placed.matrix3.x_axis.x), (x, scale));
    }
    instance.set_node_transform(node, Some(Transform::at(Vec3::Y * 20.0))).unwrap();
    assert_eq!(instance.play(&spider.clips()[0]), Err(SceneError::OtherModel("clip")));
    assert_eq!(instance.set_visible(spider.node("head").unwrap(), false), Err(SceneError::OtherModel("node")));
    let id = instance.id();
    assert_eq!(at(&draw(&mut scene, Pass::Albedo), 0, 20), WHITE.0);
    scene.instance_mut(id).unwrap().hide("th*").unwrap();
    assert_eq!(count(&draw(&mut scene, Pass::Albedo), |pixel| pixel[3] > 0), 0);
    assert!(matches!(played(&model, "", 0.0).instance(id), Err(SceneError::StaleInstance)));
}

#[test]
fn picking_finds_the_node_material_and_point() {
    let model = model([("wall", square(40.0, 0.0), WHITE), ("sign", square(10.0, 25.0), RED)]);
    let mut scene = scene_of(&model, "");
    let mut pick = |pixel: [u32; 2]| {
        with_headless(|headless| headless.renderer().pick(&mut scene, &View::new(flat()), [SIDE; 2], pixel)).unwrap()
    };
    let sign = pick([66, 60]).unwrap();
    assert_eq!((sign.node, sign.material), (model.node("sign").unwrap(), 1));
    assert!(sign.position.abs_diff_eq(vec3(2.5, 3.5, 25.0), 1e-3));
    assert_eq!((pick([30, 64]).unwrap().material, pick([2, 2]), pick([999, 2])), (0, None, None));
}

#[test]
fn every_pass_has_a_time() {
    let (mut headless, mut stage) = (Headless::on(&GPU.device, &GPU.queue), Stage::demo());
    headless.renderer().set_timing(true);
    let view = View::new(stage.camera([64, 64]).unwrap());
    headless.render(&mut stage.scene, &view, [64, 64]).unwrap();
    let names: Vec<&str> = headless.renderer().pass_times().unwrap().iter().map(|time| time.name).collect();
    assert!(
        ["deform", "shadow", "pre-pass", "cel", "edges: find", "overlay", "compose"]
            .iter()
            .all(|name| names.contains(name)),
        "{names:?}"
    );
}

#[test]
fn a_bad_target_and_a_lost_device_are_errors() {
    let (device, queue) = plain_device(Default::default());
    let (mut headless, mut scene, view) =
        (Headless::on(&device, &queue), scene([("card", square(9.0, 0.0), RED)], ""), View::new(flat()));
    let integers = texture(&device, TextureFormat::Rgba8Uint, 8);
    assert!(matches!(headless.renderer().render(&mut scene, &view, &integers), Err(RenderError::Refused(_))));
    assert!(matches!(headless.render(&mut scene, &view, [0, 8]), Err(RenderError::BadSize)));
    assert_eq!(at(&headless.render(&mut scene, &view, [SIDE; 2]).unwrap(), 0, 0), RED.0, "it recovers");
    device.destroy();
    let outcome = headless.render(&mut scene, &view, [SIDE; 2]);
    assert!(matches!(outcome, Err(RenderError::DeviceLost)), "{outcome:?}");
}

#[test]
fn a_frame_does_not_depend_on_what_was_drawn_before() {
    let (mut fresh, mut used) = (Headless::on(&GPU.device, &GPU.queue), Headless::on(&GPU.device, &GPU.queue));
    let mut walker = scene_of(&demo::spider(), "");
    walker.instances_mut().next().unwrap().play_named("Walk").unwrap();
    let view = View::new(walker.frame(&Framing::default(), [SIDE; 2]));
    let expected = fresh.render(&mut walker, &view, [SIDE; 2]).unwrap();
    for (step, color) in [RED, GREEN, WHITE].into_iter().enumerate() {
        let mut other =
            scene([("wall", square(80.0, -60.0), color), ("ball", sphere(50.0, 8), color)], "line.width = 20");
        used.render(&mut other, &View::new(flat()), [SIDE; 2]).unwrap();
        for time in [0.2 * step as f64, 0.0] {
            walker.time = time;
            let found = used.render(&mut walker, &view, [SIDE; 2]).unwrap();
            assert_eq!(found == expected, time == 0.0);
        }
    }
}

#[test]
fn ties_in_depth_do_not_depend_on_the_models_held_before() {
    // A card with a ball behind it, which decides when the card is drawn and how much room it needs.
    let card = |ball_z: f32, sides: u32| {
        let (mut mesh, card) = (sphere(5.0, sides), square(30.0, 0.0));
        mesh.positions.iter_mut().for_each(|point| point.z += ball_z);
        mesh.indices.extend(card.indices.iter().map(|index| index + mesh.positions.len() as u32));
        mesh.positions.extend(card.positions);
        Mesh { positions: mesh.positions, indices: mesh.indices, ..Mesh::default() }
    };
    let mut parts = vec![("far", card(-40.0, 4), RED)];
    parts.extend((0..9).map(|at| ("near", card(at as f32 - 20.0, 100), BLUE)));
    let (mut cards, view) = (scene(parts, ""), View { pass: Pass::Id, ..View::new(flat()) });
    let [mut fresh, mut used] = [(); 2].map(|()| Headless::on(&GPU.device, &GPU.queue));
    used.render(&mut scene([("ball", sphere(9.0, 8), RED)], ""), &view, [SIDE; 2]).unwrap();
    let [a, b] = [&mut fresh, &mut used].map(|headless| {
        headless.renderer().set_rasterizer(Rasterizer::Hardware);
        headless.render(&mut cards, &view, [SIDE; 2]).unwrap()
    });
    assert!(a == b);
}

#[test]
fn wide_lines_need_only_default_limits_and_leave_nothing_for_the_next_frame() {
    let (device, queue) = plain_device(Default::default());
    let (mut used, mut random) = (Headless::on(&device, &queue), fastrand::Rng::with_seed(9));
    for width in [16.0, 60.0, 24.0, 40.0, 16.0] {
        let mut scene = scene([("ball", sphere(24.0, 64), WHITE)], &format!("line.width = {width:?}"));
        let centre = (vec2(random.f32(), random.f32()) - 0.5) * 70.0;
        scene.instances_mut().next().unwrap().transform.translation = centre.extend(0.0);
        let edges = used.render(&mut scene, &View { pass: Pass::Edges, ..View::new(flat()) }, [SIDE; 2]).unwrap();
        for (point, pixel) in pixels(&edges) {
            let outside = (point.distance(centre) - 24.0).abs() - width / 2.0;
            assert!(outside.abs() < 1.5 || pixel[0] == if outside < 0.0 { 255 } else { 0 }, "{point} at {width}");
        }
    }
}
