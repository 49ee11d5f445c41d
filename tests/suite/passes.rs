//! Each pass against what geometry says it should be.

use crate::support::*;

#[test]
fn distance_is_analytic_under_both_projections() {
    for camera in [flat(), deep(Vec3::Z * 200.0)] {
        let mut scene = scene([("ball", sphere(50.0, 180), WHITE)], "");
        let view = View { pass: Pass::Distance, ..View::new(camera) };
        let distances = with_headless(|headless| headless.render_floats(&mut scene, &view, [SIDE; 2])).unwrap();
        let mut hits = 0;
        for (index, distance) in (0..).zip(distances).filter(|&(_, distance)| distance > 0.0) {
            let point =
                camera.unproject(uvec2(index % SIDE, index / SIDE).as_vec2() + 0.5, distance, Vec2::splat(SIDE as f32));
            assert_near(point.length(), 50.0, 0.03);
            hits += 1;
        }
        assert!(hits > 6000);
    }
}

#[test]
fn depth_is_white_when_near_and_black_for_nothing() {
    let depth =
        draw(&mut scene([("near", square(10.0, 20.0), WHITE), ("far", square(30.0, -20.0), WHITE)], ""), Pass::Depth);
    assert_eq!([0, 20, 50].map(|x| at(&depth, x, 0)[0]), [255, 26, 0]);
}

#[test]
fn normals_are_in_camera_space() {
    let mut scene = scene([("ball", sphere(50.0, 128), WHITE)], "");
    let camera = flat().orbited(Vec3::ZERO, Quat::from_rotation_y(1.0));
    let normals = draw_view(&mut scene, View { pass: Pass::Normal, ..View::new(camera) }, [SIDE; 2]);
    for (normal, pixel) in pixels(&normals)
        .filter_map(|(point, pixel)| Some((sphere_normal(point, 46.0).and(sphere_normal(point, 50.0))?, pixel)))
    {
        assert_color(pixel, (normal * 127.5 + 128.0).extend(255.0).to_array().map(|level| level as u8), 2);
    }
}

#[test]
fn ids_differ_between_instances_and_outlast_others() {
    let (tile, mut scene) = (model([("tile", square(8.0, 0.0), WHITE)]), Scene::new());
    let ids = [-30.0, 0.0, 30.0].map(|x| {
        let instance = scene.place(&tile);
        instance.transform = Transform::at(Vec3::X * x);
        instance.id()
    });
    let before = draw(&mut scene, Pass::Id);
    assert!(at(&before, -30, 0) != at(&before, 0, 0) && at(&before, 0, 0) != at(&before, 30, 0));
    scene.remove(ids[0]).unwrap();
    let after = draw(&mut scene, Pass::Id);
    assert_eq!([at(&after, -30, 0), at(&after, 30, 0)], [[0; 4], at(&before, 30, 0)]);
}

#[test]
fn parts_beyond_sixteen_bits_keep_their_own_lines_and_ids() {
    let (speck, mut scene) = (
        model([("speck", square(0.1, -500.0), WHITE)]),
        scene([("first", quad([-40.0, -20.0, 0.0, 20.0], 0.0), WHITE)], "line.width = 2"),
    );
    (0..65_535).for_each(|_| _ = scene.add(&speck));
    let last = scene.add(&model([("last", quad([0.0, -20.0, 40.0, 20.0], 0.0), WHITE)]));
    assert_near(ink_across(&draw(&mut scene, Pass::Edges), -5..5, 0), 2.0, 0.1);
    let pick = with_headless(|headless| headless.renderer().pick(&mut scene, &View::new(flat()), [SIDE; 2], [80, 64]))
        .unwrap();
    assert_eq!(pick.unwrap().instance, last);
}

#[test]
fn albedo_and_lit_surfaces_show_the_authored_colour() {
    let color = Color::rgb(200, 120, 40);
    let mut scene = scene([("card", square(20.0, 0.0), color)], "");
    scene.background = BLUE;
    for pass in [Pass::Albedo, Pass::Cel, Pass::Final] {
        let image = draw(&mut scene, pass);
        assert_color(at(&image, 0, 0), color.0, 1);
        assert_eq!(at(&image, 40, 0), BLUE.0);
    }
}

#[test]
fn the_band_border_falls_at_its_angle() {
    let color = Color::rgb(230, 160, 90);
    let mut scene = scene([("ball", sphere(60.0, 128), color)], "");
    scene.set_style(Style::default()).unwrap();
    let (cel, base) = (draw(&mut scene, Pass::Cel), color.linear().truncate());
    let light = Quat::from_euler(EulerRot::YXZ, -40_f32.to_radians(), -25_f32.to_radians(), 0.0) * Vec3::Z;
    let shade = srgb(base * vec3(0.52, 0.47, 0.62) * (base / base.max_element()).powf(0.2));
    for (normal, pixel) in pixels(&cel).filter_map(|(point, pixel)| Some((sphere_normal(point, 60.0)?, pixel))) {
        if (normal.dot(light) - 0.2).abs() > 0.012 / normal.z {
            assert_color(pixel, if normal.dot(light) > 0.2 { color.0 } else { shade }, 1);
        }
    }
    assert!(
        count(&cel, |pixel| pixel[3] == 255 && gap(pixel, color.0) > 8 && gap(pixel, shade) > 8) > 40,
        "the border is smoothed"
    );
}

#[test]
fn shade_follows_its_formula_for_any_colour_and_hue() {
    let mut random = fastrand::Rng::with_seed(5);
    for hue in [0.0, 0.2, 0.7, 1.3, 2.0] {
        for _ in 0..6 {
            let color = Color::rgb(random.u8(1..), random.u8(1..), random.u8(1..));
            let mut scene = scene([("card", square(30.0, 0.0), color)], "");
            scene.set_style(Style::from_toml(&format!("shade.hue = {hue:?}\nlight.yaw = 180.0")).unwrap()).unwrap();
            let base = color.linear().truncate();
            let shade = srgb(base * vec3(0.52, 0.47, 0.62) * (base / base.max_element()).powf(hue));
            assert_color(at(&draw(&mut scene, Pass::Cel), 0, 0), shade, 1);
        }
    }
}

#[test]
fn a_ball_has_one_ring_of_ink_at_every_anti_aliasing() {
    for (aa, tolerance) in [(Aa::None, 0.6), (Aa::Standard, 0.25), (Aa::High, 0.2)] {
        let mut scene = scene([("ball", sphere(40.0, 128), WHITE)], "line.width = 3");
        let edges = draw_view(&mut scene, View { pass: Pass::Edges, aa, ..View::new(flat()) }, [SIDE; 2]);
        for (point, pixel) in pixels(&edges) {
            assert_near(f32::from(pixel[0]) / 255.0, (2.0 - (point.length() - 40.0).abs()).clamp(0.0, 1.0), tolerance);
        }
    }
}

#[test]
fn a_floor_to_the_horizon_has_no_false_ink() {
    let mut scene = scene([("floor", square(400.0, 0.0), WHITE)], "line.width = 2");
    scene.instances_mut().next().unwrap().transform.rotation = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    let edges = draw_view(&mut scene, View { pass: Pass::Edges, ..View::new(deep(vec3(0.0, 1.0, 20.0))) }, [SIDE; 2]);
    let inked: Vec<f32> = pixels(&edges).filter(|(_, pixel)| pixel[0] > 0).map(|(point, _)| point.y).collect();
    assert!(inked.len() >= 256 && inked.iter().all(|y| (6.0..11.0).contains(y)));
}

#[test]
fn the_picture_is_the_same_far_from_the_origin() {
    let pictures = [0.0, 1e5].map(|away| {
        let mut scene = scene_of(&demo::spider(), "");
        scene.instances_mut().next().unwrap().transform = Transform::at(Vec3::splat(away).with_y(0.0));
        let mut camera = deep(vec3(2.0, 3.0, 6.0));
        camera.eye += Vec3::splat(away).with_y(0.0).as_dvec3();
        draw_view(&mut scene, View::new(camera), [SIDE; 2])
    });
    assert_alike(&pictures[0], &pictures[1]);
}

#[test]
fn tiles_join_without_seams() {
    for (preset, aa) in [
        (Preset::Anime, Aa::None),
        (Preset::Comic, Aa::Standard),
        (Preset::Sketch, Aa::High),
        (Preset::Pixel, Aa::Standard),
    ] {
        let (mut stage, size) = (Stage::demo(), uvec2(330, 290));
        let mut style = preset.style();
        style.shadow.cast = true;
        stage.scene.set_style(style).unwrap();
        stage
            .scene
            .overlay
            .sprites
            .push(Sprite::full_frame(Effects { rain: Some(Rain::default()), ..Effects::default() }));
        let view = View { aa, ..View::new(stage.camera(size).unwrap()) };
        let whole = draw_view(&mut stage.scene, view, size);
        let origin = uvec2(131, 77);
        let tile =
            draw_view(&mut stage.scene, View { tile: Some(Tile { full_size: size, origin }), ..view }, [90, 100]);
        let differing = (0..9000)
            .filter(|i| gap(tile.pixel(i % 90, i / 90), whole.pixel(origin.x + i % 90, origin.y + i / 90)) > 12)
            .count();
        assert!(differing < 45, "{preset}: {differing}");
    }
}

#[test]
fn a_still_larger_than_the_device_allows_is_tiled() {
    let (device, queue) = plain_device(wgpu::Limits { max_texture_dimension_2d: 512, ..Default::default() });
    let mut scene = scene_of(&demo::spider(), "");
    let view = View::new(scene.frame(&Framing::default(), [700, 600]));
    assert_alike(
        &Headless::on(&device, &queue).render(&mut scene, &view, [700, 600]).unwrap(),
        &draw_view(&mut scene, view, [700, 600]),
    );
}
