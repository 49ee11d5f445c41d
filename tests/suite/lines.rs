//! What lines are drawn, how wide, in what colour and over what.

use crate::support::*;

const EXACT: &str = "[line]\nunit = 'pixel'\nthinning = false\n";

/// From the left: an outer silhouette at -50, a material border at -35, a crease at -20, an object
/// border at 0, and inner silhouettes at 20 and 35.
fn every_kind() -> Model {
    let mut fold = quad([-35.0, -30.0, -20.0, 30.0], 0.0);
    fold.normals.fill(vec3(-0.94, 0.0, 0.34));
    let mut glb = Glb::showing(&quad([-50.0, -30.0, -35.0, 30.0], 0.0), json!({}));
    let folded = glb.primitive(&joined(fold.clone(), quad([-20.0, -30.0, 0.0, 30.0], 0.0)), json!({}));
    glb.first()["attributes"]["NORMAL"] = glb.accessor(&[fold.normals[0].to_array(); 4]).into();
    glb.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(folded);
    let stepped =
        glb.primitive(&joined(quad([0.0, -30.0, 55.0, 30.0], 0.0), quad([20.0, -20.0, 35.0, 20.0], 6.0)), json!({}));
    glb.add("meshes", json!({ "primitives": [stepped] }));
    glb.node(None, json!({ "mesh": 1 }));
    glb.load()
}

#[test]
fn each_kind_has_its_own_width_and_switch() {
    let kinds =
        [("outer", -50, 6.0), ("material", -35, 2.0), ("crease", -20, 3.0), ("object", 0, 4.0), ("inner", 20, 5.0)];
    let widths: String = kinds.map(|(kind, _, width)| format!("{kind}.width = {width}\n")).concat();
    for off in kinds.map(|(kind, ..)| kind) {
        let edges = draw(&mut scene_of(&every_kind(), &format!("{EXACT}{widths}{off}.enabled = false")), Pass::Edges);
        for (kind, x, width) in kinds {
            assert_near(ink_across(&edges, x - 6..x + 6, 0), if kind == off { 0.0 } else { width }, 0.1);
        }
    }
}

#[test]
fn widths_hold_from_a_third_of_a_pixel_to_sixty_four() {
    for width in [0.3, 0.7, 1.0, 2.5, 9.0, 15.0, 33.0, 64.0] {
        let mut scene =
            scene([("wall", quad([0.3, -200.0, 200.0, 200.0], 0.0), WHITE)], &format!("line.width = {width}"));
        scene.instances_mut().next().unwrap().transform.rotation = Quat::from_rotation_z(0.05);
        let edges = draw(&mut scene, Pass::Edges);
        (-25..25).for_each(|y| assert_near(ink_across(&edges, -64..64, y), width, 0.12 + 0.03 * width.min(8.0)));
    }
}

#[test]
fn units_follow_the_picture_or_the_world() {
    let width = |unit: &str, amount: f32, distance: f32| {
        let style = format!("[line]\nthinning = false\nunit = '{unit}'\nouter.width = {amount}");
        let mut scene = scene([("wall", quad([0.0, -900.0, 900.0, 900.0], 0.0), WHITE)], &style);
        ink_across(
            &draw_view(&mut scene, View { pass: Pass::Edges, ..View::new(deep(Vec3::Z * distance)) }, [SIDE; 2]),
            -30..30,
            0,
        )
    };
    assert_near(width("scaled", 22.5, 100.0), 4.0, 0.1);
    assert_near(width("height", 0.05, 100.0), 6.4, 0.1);
    let pixels_per_unit = 64.0 / 20_f32.to_radians().tan() / 100.0;
    assert_near(width("world", 4.0, 100.0), 4.0 * pixels_per_unit, 0.15);
    assert_near(width("world", 4.0, 200.0), 2.0 * pixels_per_unit, 0.15);
}

#[test]
fn ink_is_the_surfaces_own_or_flat() {
    let color = Color::rgb(240, 150, 60);
    let ink = |style: &str| {
        at(
            &draw(&mut scene([("card", square(30.0, 0.0), color)], &format!("line.width = 4\n{style}")), Pass::Final),
            30,
            0,
        )
    };
    let base = color.linear().truncate();
    assert_color(
        ink(""),
        srgb(base * base / base.max_element() * vec3(0.09, 0.07, 0.1) + vec3(0.006, 0.004, 0.008)),
        2,
    );
    assert_color(ink("line.color = '#2040ff'"), [0x20, 0x40, 0xff, 255], 1);
    assert_color(ink("[[override]]\nmaterial = 'card*'\nline.color = '#ff000080'"), [255, 0, 0, 128], 1);
}

#[test]
fn lines_can_lie_outside_or_inside() {
    for (align, inside, outside) in [("center", 2.0, 2.0), ("outside", 0.0, 4.0), ("inside", 4.0, 0.0)] {
        let edges = draw(
            &mut scene([("card", square(30.0, 0.0), WHITE)], &format!("line.width = 4\nline.align = '{align}'")),
            Pass::Edges,
        );
        assert_near(ink_across(&edges, 20..30, 0), inside, 0.1);
        assert_near(ink_across(&edges, 30..40, 0), outside, 0.1);
    }
}

fn near_and_far(style: &str) -> Scene {
    scene(
        [
            ("far", quad([-200.0, -20.0, 200.0, 20.0], -80.0), WHITE),
            ("near", quad([-20.0, -200.0, 20.0, 200.0], 80.0), GREEN),
        ],
        style,
    )
}

#[test]
fn a_far_wide_line_never_covers_a_near_object() {
    for width in [10, 40] {
        let overrides = format!("[[override]]\nnode = 'far'\nline = {{ width = {width}, color = '#ff0000' }}");
        let image =
            draw(&mut near_and_far(&format!("line = {{ width = 2, color = '#0000ff' }}\n{overrides}")), Pass::Final);
        assert_eq!(at(&image, 40, 22), RED.0);
        assert_eq!(at(&image, 20, 20), BLUE.0, "the nearer line is on top");
        assert!(pixels(&image).filter(|(point, _)| point.x.abs() < 19.0).all(|(_, pixel)| pixel == GREEN.0));
    }
}

#[test]
fn a_surface_with_lines_off_still_hides_those_behind_it() {
    let edges = draw(
        &mut near_and_far("line.width = 4\n[[override]]\nmaterial = 'near paint'\nline.enabled = false"),
        Pass::Edges,
    );
    assert_eq!([at(&edges, 20, 20)[0], at(&edges, 40, 20)[0]], [255, 255]);
    assert!(
        pixels(&edges)
            .filter(|(point, _)| point.x.abs() < 20.0 || (point.y.abs() - 20.0).abs() > 3.0)
            .all(|(_, pixel)| pixel[0] == 0)
    );
}

#[test]
fn small_things_keep_their_colours() {
    let inked_share = |style: &str| {
        let (ball, mut random) = (model([("ball", sphere(2.5, 12), RED)]), fastrand::Rng::with_seed(3));
        let mut scene = scene_of(&ball, &format!("line.unit = 'pixel'\n{style}"));
        (0..900).for_each(|_| {
            scene.place(&ball).transform = Transform::at((vec3(random.f32(), random.f32(), random.f32()) - 0.5) * 128.0)
        });
        let (edges, albedo) = (draw(&mut scene, Pass::Edges), draw(&mut scene, Pass::Albedo));
        edges.pixels().iter().map(|pixel| f32::from(pixel[0]) / 255.0).sum::<f32>()
            / count(&albedo, |pixel| pixel[3] > 127) as f32
    };
    assert!((0.02..0.33).contains(&inked_share("")), "{}", inked_share(""));
    assert!(inked_share("line.thinning = false") > 0.7);
}

#[test]
fn lines_follow_cut_outs_and_the_solid_part_of_blended_surfaces() {
    for mode in ["MASK", "BLEND"] {
        let mut glb = Glb::showing(&square(40.0, 0.0), json!({ "alphaMode": mode }));
        glb.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] =
            glb.texture(&halves(WHITE, Color::TRANSPARENT), "png");
        let edges = draw(&mut scene_of(&glb.load(), "line.width = 2"), Pass::Edges);
        assert_near(ink_across(&edges, -5..5, 0), 2.0, 0.1);
        assert_eq!(ink_across(&edges, 5..35, 0) + ink_across(&edges, 5..35, 40), 0.0);
    }
}

#[test]
fn each_instance_is_inked_in_its_own_skinned_and_morphed_pose() {
    let mut glb = Glb::showing(&square(10.0, 0.0), json!({}));
    glb.first()["attributes"]["JOINTS_0"] = glb.accessor(&[[0_u8; 4], [1; 4], [1; 4], [0; 4]]).into();
    glb.first()["attributes"]["WEIGHTS_0"] = glb.accessor(&[[1.0_f32, 0.0, 0.0, 0.0]; 4]).into();
    glb.first()["targets"] =
        json!([{ "POSITION": glb.bounded(&[[-40.0, 0.0, 0.0], [0.0; 3], [0.0; 3], [-40.0, 0.0, 0.0]]) }]);
    let joints = [(); 2].map(|()| glb.node(None, json!({})));
    glb.json["nodes"][0]["skin"] = glb.add("skins", json!({ "joints": joints })).into();
    glb.animate(json!({ "node": joints[1], "path": "translation" }), &[[0.0; 3], [40.0, 0.0, 0.0]]);
    glb.animate(json!({ "node": 0, "path": "weights" }), &[[0.0], [1.0]]);

    let (model, mut scene) = (glb.load(), scene([], "line.width = 2"));
    for (clip, y) in [("0", 30.0), ("1", -30.0)] {
        let instance = scene.place(&model);
        instance.transform = Transform::at(Vec3::Y * y);
        instance.play_named(clip).unwrap();
    }
    for (time, reach) in [(0.5, 30), (0.75, 40)] {
        scene.time = time;
        let edges = draw(&mut scene, Pass::Edges);
        let inked = |y: i32| (-64..64).filter(|&x| at(&edges, x, y)[0] > 200).collect::<Vec<_>>();
        assert_eq!([inked(30), inked(-30)], [[-11, -10, reach - 1, reach], [-reach - 1, -reach, 9, 10]]);
    }
}

#[test]
fn glass_lies_over_the_lines_behind_it_and_under_those_in_front() {
    let ink_at_edge = |z: f32| {
        let parts = [("card", square(20.0, 0.0), WHITE), ("glass", square(50.0, z), Color([0, 0, 255, 128]))];
        let image = draw(&mut scene(parts, "line = { width = 6, color = '#ff0000' }"), Pass::Final);
        assert_color(at(&image, 40, 0), [0, 0, 255, 128], 1);
        at(&image, 21, 0)
    };
    assert_color(ink_at_edge(-30.0), RED.0, 1);
    assert_color(ink_at_edge(30.0), srgb(vec3(0.498, 0.0, 0.502)), 2);
}

#[test]
fn the_hand_drawn_line_varies_and_is_redrawn_on_time() {
    let style = format!("{EXACT}outer.width = 4\nvariation = 0.6\nwobble = 8\nwavelength = 120\nredraws = 4");
    let mut scene = scene([("wall", quad([0.0, -200.0, 200.0, 200.0], 0.0), WHITE)], &style);
    let [first, held, next] = [0.0, 0.2, 0.3].map(|time| {
        scene.time = time;
        draw(&mut scene, Pass::Edges)
    });
    assert!(first == held && first != next);
    let spread = |measure: &dyn Fn(i32) -> f32| {
        (-60..60).map(measure).fold(f32::MIN, f32::max) - (-60..60).map(measure).fold(f32::MAX, f32::min)
    };
    assert!(spread(&|y| ink_across(&first, -9..9, y)) > 1.5, "the weight varies");
    assert!(spread(&|y| ink_across(&first, 0..9, y) - ink_across(&first, -9..0, y)) > 1.5, "the line strays");
    assert!((-60..60).all(|y| ink_across(&first, -9..9, y) > 1.4), "and never breaks");
}

#[test]
fn pixel_art_has_hard_pixels_and_an_outline_of_one() {
    let image =
        draw(&mut scene([("card", square(10.2, 0.0), WHITE)], "preset = 'pixel'\nline.color = '#ff0000'"), Pass::Final);
    assert_eq!(
        [count(&image, |p| p == WHITE.0), count(&image, |p| p == RED.0), count(&image, |p| p[3] > 0)],
        [400, 80, 480]
    );
}
