//! Culling and levels of detail must not show.

use crate::support::*;

pub fn forest(seed: u64) -> Scene {
    let (mut random, mut scene) = (fastrand::Rng::with_seed(seed), scene([], ""));
    let (spider, wall) = (demo::spider(), model([("wall", square(2.0, 0.0), BLUE)]));
    for number in 0..50 {
        let instance = scene.place(if number % 3 == 0 { &wall } else { &spider });
        instance.transform =
            Transform::at((vec3(random.f32(), random.f32(), random.f32()) - 0.5) * vec3(16.0, 6.0, 24.0));
        instance.transform.scale.x = if random.bool() { 1.0 } else { -1.0 };
        _ = instance.play_named("Walk");
    }
    scene
}

#[test]
fn the_picture_is_alike_on_a_first_frame_and_after_a_cut() {
    for (seed, aa) in [(1, Aa::None), (2, Aa::Standard)] {
        let (mut scene, mut headless) = (forest(seed), Headless::on(&GPU.device, &GPU.queue));
        for eye in [vec3(0.0, 2.0, 26.0), vec3(-9.0, 1.0, 6.0)] {
            let view = View { aa, ..View::new(deep(eye)) };
            let fast = headless.render(&mut scene, &view, [320, 240]).unwrap();
            assert!(headless.renderer().stats().triangles < 1_000_000);
            assert_alike(&fast, &draw_view(&mut scene, View { optimize: false, ..view }, [320, 240]));
        }
    }
}

#[test]
fn occlusion_culling_is_exact_and_needs_no_optional_feature() {
    let (device, queue) = plain_device(Default::default());
    let (mut scene, view) = (forest(3), View::new(deep(vec3(3.0, 1.0, 15.0))));
    let mut culling = Headless::on(&GPU.device, &GPU.queue);
    culling.renderer().set_rasterizer(Rasterizer::Hardware);
    let [all, culled] = [Headless::on(&device, &queue), culling]
        .map(|mut headless| headless.render(&mut scene, &view, [320, 240]).unwrap());
    assert!(all == culled);
}

#[test]
fn a_level_of_detail_strays_under_half_a_pixel() {
    let mut bumpy = sphere(1.0, 330);
    bumpy.positions.iter_mut().for_each(|point| *point *= 1.0 + 0.05 * (9.0 * point.x).sin() * (7.0 * point.y).cos());
    let ball = model([("ball", bumpy, WHITE)]);
    for radius in [8.0, 25.0, 58.0] {
        let mut scene = scene_of(&ball, "");
        scene.instances_mut().next().unwrap().transform.scale = Vec3::splat(radius);
        let [(coarse, triangles), (full, all)] = [true, false].map(|optimize| {
            let view = View { pass: Pass::Distance, optimize, ..View::new(flat()) };
            with_headless(|headless| {
                (headless.render_floats(&mut scene, &view, [SIDE; 2]).unwrap(), headless.renderer().stats().triangles)
            })
        });
        assert!(triangles < all / 3, "{triangles} of {all}, at a radius of {radius}");
        // Here the surface leans less than 45 degrees, so depth differs by at most 1.4 times the distance.
        let inner = |i: &usize| (uvec2(*i as u32 % SIDE, *i as u32 / SIDE).as_vec2() - 63.5).length() < 0.6 * radius;
        (0..full.len()).filter(inner).for_each(|i| assert_near(coarse[i], full[i], 0.7));
    }
}
