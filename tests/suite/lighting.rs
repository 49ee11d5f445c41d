//! Lights, cast shadows and the ground shadow.

use crate::support::*;

fn lit_wall(lights: Vec<Light>) -> Image {
    let mut scene = scene([("wall", square(80.0, 0.0), WHITE)], "");
    scene.lights = lights;
    draw(&mut scene, Pass::Cel)
}

#[test]
fn sixty_four_lights_are_summed_into_two_bands() {
    let lights: Vec<Light> = (0..64)
        .map(|i| Light::point(vec3((i % 8) as f32 * 5.0 - 30.0, (i / 8) as f32 * 7.0 - 20.0, 15.0), 9.0))
        .collect();
    let (image, mut sides) = (lit_wall(lights.clone()), [0, 0]);
    for (point, pixel) in pixels(&image) {
        let level: f32 = lights
            .iter()
            .map(|light| light.intensity * 15.0 / light.position.distance(point.extend(0.0)).powi(3))
            .sum();
        if (level - 0.2).abs() > 0.02 {
            assert_color(pixel, if level > 0.2 { WHITE.0 } else { SHADE }, 1);
            sides[usize::from(level > 0.2)] += 1;
        }
    }
    assert!(sides[0] > 2000 && sides[1] > 2000);
}

#[test]
fn a_spot_light_ends_at_its_cone_and_a_point_light_at_its_range() {
    let kind = LightKind::Spot { inner_degrees: 29.0, outer_degrees: 30.0 };
    let spot = Light { kind, ..Light::point(Vec3::Z * 52.0, 1e6) };
    for light in [spot, Light { range: 50.0, ..Light::point(Vec3::Z * 40.0, 1e6) }] {
        let image = lit_wall(vec![light]);
        assert_eq!(at(&image, 28, 0), WHITE.0);
        assert_color(at(&image, 32, 0), SHADE, 1);
    }
}

#[test]
fn a_files_lights_work_in_any_units() {
    let pictures = [0.001, 50_000.0].map(|intensity| {
        let mut glb = Glb::showing(&sphere(50.0, 48), json!({}));
        glb.json["extensions"]["KHR_lights_punctual"]["lights"] = json!([{ "type": "point", "intensity": intensity }]);
        glb.node(None, json!({ "translation": [-300, 0, 0], "extensions": { "KHR_lights_punctual": { "light": 0 } } }));
        draw(&mut scene_of(&glb.load(), ""), Pass::Cel)
    });
    assert_eq!(at(&pictures[0], -30, 0), WHITE.0);
    assert_color(at(&pictures[0], 0, 0), SHADE, 1);
    assert_alike(&pictures[0], &pictures[1]);
}

fn card_over_wall(light: Light, style: &str) -> Scene {
    let mut scene = scene(
        [("wall", square(80.0, 0.0), WHITE), ("card", square(10.0, 30.0), RED)],
        &format!("shadow.cast = true\n{style}"),
    );
    scene.lights.push(light);
    scene
}

#[test]
fn a_cast_shadow_falls_where_geometry_says_for_each_kind_of_light() {
    let (lamp, sun) = (Light::point(vec3(-30.0, 0.0, 60.0), 1e6), Light::directional(vec3(1.0, 0.0, -1.0)));
    let spot = Light {
        kind: LightKind::Spot { inner_degrees: 57.0, outer_degrees: 58.0 },
        direction: vec3(0.5, 0.0, -1.0),
        ..lamp
    };
    for (light, half) in [(sun, 10.0), (lamp, 20.0), (spot, 20.0)] {
        let image = draw(&mut card_over_wall(light, ""), Pass::Cel);
        for (point, pixel) in pixels(&image).filter(|(point, _)| point.x > 11.0 && point.y.abs() < 40.0) {
            let outside = (point - vec2(30.0, 0.0)).abs().max_element() - half;
            if outside.abs() > 1.5 {
                assert_color(pixel, if outside > 0.0 { WHITE.0 } else { SHADE }, 1);
            }
        }
    }
    for opt_out in ["node = 'card'\nshadow.cast = false", "node = 'wall'\nshadow.receive = false"] {
        assert_eq!(at(&draw(&mut card_over_wall(sun, &format!("[[override]]\n{opt_out}")), Pass::Cel), 30, 0), WHITE.0);
    }
}

#[test]
fn a_low_poly_ball_does_not_shade_itself() {
    for (sides, yaw) in [(8, -70), (12, -40), (16, 75), (64, -85)] {
        let [plain, shadowed] = [false, true].map(|cast| {
            draw(
                &mut scene([("ball", sphere(60.0, sides), WHITE)], &format!("shadow.cast = {cast}\nlight.yaw = {yaw}")),
                Pass::Cel,
            )
        });
        assert_eq!(
            plain.pixels().iter().zip(shadowed.pixels()).filter(|(a, b)| gap(**a, **b) > 4).count(),
            0,
            "{sides} sides"
        );
    }
}

#[test]
fn a_lamp_shines_through_its_own_housing() {
    let lamp = Light::point(vec3(-30.0, 0.0, 60.0), 1e6);
    let mut scene = card_over_wall(lamp, "");
    let bare = draw(&mut scene, Pass::Cel);
    let mut housing = Material::from_color(WHITE);
    housing.double_sided = true;
    scene.place(&Model::from_meshes([("bulb", sphere(4.0, 16), housing)]).unwrap()).transform.translation =
        lamp.position;
    let housed = draw(&mut scene, Pass::Cel);
    assert_eq!([at(&housed, -50, 40), at(&housed, 30, 0)], [at(&bare, -50, 40), at(&bare, 30, 0)]);
    assert_eq!(at(&housed, -50, 40), WHITE.0);
}

#[test]
fn shadows_hold_still_while_the_camera_moves() {
    let mut scene = card_over_wall(Light::directional(vec3(1.0, 0.3, -1.0)), "shadow.resolution = 512");
    scene.add(&model([("land", square(5000.0, -1.0), WHITE)]));
    scene.instances_mut().next().unwrap().transform.rotation = Quat::from_rotation_z(0.4);
    let [still, moved] = [0.0, 6.0].map(|x| {
        let camera = Camera { eye: flat().eye + DVec3::X * x, ..flat() };
        draw_view(&mut scene, View { pass: Pass::Cel, ..View::new(camera) }, [SIDE; 2])
    });
    assert!(count(&still, |pixel| gap(pixel, SHADE) < 2) > 200);
    assert!((-50..50).all(|y| (18..55).all(|x| gap(at(&still, x, y), at(&moved, x - 6, y)) <= 4)));
}

#[test]
fn the_ground_shadow_is_only_in_the_final_pass_of_the_automatic_camera() {
    let mut scene = scene([("ball", sphere(1.0, 32), RED)], "");
    let camera = scene.frame(&Framing { pitch_degrees: 30.0, ..Framing::default() }, [SIDE; 2]);
    let spot = camera
        .project(Vec3::NEG_Y + (camera.rotation * Vec3::Z).with_y(0.0) * 0.9, Vec2::splat(SIDE as f32))
        .unwrap()
        .as_uvec2();
    let mut color = |background: Color, view: View| {
        scene.background = background;
        draw_view(&mut scene, view, [SIDE; 2]).pixel(spot.x, spot.y)
    };
    let on_paper = srgb(Color::PAPER.linear().truncate() * vec3(0.55, 0.53, 0.66));
    assert_color(color(Color::PAPER, View::new(camera)), on_paper, 1);
    assert_eq!(color(Color::PAPER, View { pass: Pass::Cel, ..View::new(camera) }), Color::PAPER.0);
    assert_eq!(color(Color::PAPER, View::new(Camera { ground: None, ..camera })), Color::PAPER.0);
    let clear = color(Color::TRANSPARENT, View::new(camera));
    let over_paper = |i: usize| {
        (f32::from(Color::PAPER.0[i])
            + (f32::from(clear[i]) - f32::from(Color::PAPER.0[i])) * f32::from(clear[3]) / 255.0) as u8
    };
    assert!(clear[3] < 200);
    assert_color([over_paper(0), over_paper(1), over_paper(2), 255], on_paper, 2);
}

#[test]
fn the_automatic_camera_centres_the_model_and_its_shadow() {
    for (size, orthographic) in [([300, 200], false), ([120, 300], false), ([300, 200], true)] {
        let mut scene = scene_of(&demo::spider(), "line.width = 0");
        let camera = scene.frame(&Framing { orthographic, ..Framing::default() }, size);
        let image = draw_view(&mut scene, View::new(camera), size);
        let covered =
            (0..size[0] * size[1]).map(|i| uvec2(i % size[0], i / size[0])).filter(|at| image.pixel(at.x, at.y)[3] > 0);
        let (low, high) = covered.fold((UVec2::MAX, UVec2::ZERO), |(low, high), at| (low.min(at), high.max(at + 1)));
        assert_near(((high - low).as_vec2() / image.size().as_vec2()).max_element(), 0.82, 0.02);
        assert!((low + high).as_vec2().abs_diff_eq(image.size().as_vec2(), 3.0));
    }
}
