//! Each sprite effect against an exactly known picture or a small reference.

use crate::{
    sprites::{centred, overlay},
    support::*,
};

fn with(mut sprite: Sprite, effects: Effects) -> Sprite {
    *sprite.effects_mut() = effects;
    sprite
}

fn outlined(image: Image, scale: f32, outline: Outline) -> Sprite {
    with(centred(image, scale), Effects { outline: Some(outline), ..Effects::default() })
}

fn block(side: u32, color: Color) -> Image {
    Image::from_fn(side, side, |_, _| color.0)
}

#[test]
fn tint_multiplies_and_flash_leaves_alpha_alone() {
    let soft = Image::from_fn(64, 1, |x, _| [0, 0, 255, 4 * x as u8 + 3]);
    assert_color(
        at(&overlay([Sprite { tint: Color::rgb(255, 128, 0), ..centred(solid(WHITE), 8.0) }], 0.0), 0, 0),
        [255, 128, 0, 255],
        1,
    );
    let image = overlay(
        [with(centred(soft, 2.0), Effects { flash: Some(Flash { color: RED, amount: 0.25 }), ..Effects::default() })],
        0.0,
    );
    for x in 2..64 {
        let [red, green, blue, _] = srgb(vec3(0.25, 0.0, 0.75));
        assert_color(image.pixel(2 * x, 64), [red, green, blue, 4 * x as u8 + 3], 3);
    }
}

#[test]
fn an_opaque_eight_by_eight_with_a_square_outline_of_three_covers_fourteen_by_fourteen() {
    for filter in [Filter::Nearest, Filter::Linear] {
        let outline = Outline { width: 3.0, shape: OutlineShape::Square, ..Outline::default() };
        let image = overlay([Sprite { filter, ..outlined(block(8, RED), 1.0, outline) }], 0.0);
        assert_eq!(
            [count(&image, |p| p == RED.0), count(&image, |p| p == WHITE.0), count(&image, |p| p[3] > 0)],
            [64, 132, 196]
        );
    }
}

#[test]
fn outlines_match_a_brute_force_search_on_random_spikes() {
    let mut random = fastrand::Rng::with_seed(5);
    for shape in [OutlineShape::Round, OutlineShape::Cross, OutlineShape::Square] {
        for (width, scale, unit) in [
            (1.0, 1.0, OutlineUnit::Texel),
            (32.0, 1.0, OutlineUnit::Texel),
            (2.0, 3.0, OutlineUnit::Texel),
            (5.0, 3.0, OutlineUnit::Pixel),
        ] {
            let spikes = Image::from_fn(24, 24, |x, _| if x == 23 || random.u8(..) < 5 { RED.0 } else { [0; 4] });
            let image =
                overlay([outlined(spikes.clone(), scale, Outline { width, shape, unit, ..Outline::default() })], 0.0);
            let solids = (0..576).map(|i| uvec2(i % 24, i / 24)).filter(|at| spikes.pixel(at.x, at.y)[3] > 0);
            let centres: Vec<Vec2> = solids.map(|at| (at.as_vec2() - 11.5) * vec2(scale, -scale)).collect();
            let reach = if unit == OutlineUnit::Texel { width * scale } else { width };
            for (point, pixel) in pixels(&image) {
                let distance = |centre: &Vec2| match ((point - centre).abs() - scale / 2.0).max(Vec2::ZERO) {
                    gap if shape == OutlineShape::Round => gap.length(),
                    gap if shape == OutlineShape::Square || gap.min_element() == 0.0 => gap.max_element(),
                    _ => f32::MAX,
                };
                let away = centres.iter().map(distance).fold(f32::MAX, f32::min);
                if (away - reach).abs() > 0.3 {
                    let wanted = if away == 0.0 {
                        RED.0
                    } else if away < reach {
                        WHITE.0
                    } else {
                        [0; 4]
                    };
                    assert_eq!(pixel, wanted, "{shape:?} {width} x{scale} at {point}");
                }
            }
        }
    }
}

#[test]
fn an_outline_fills_in_under_soft_edges_but_not_under_a_ghost() {
    let soft = Image::from_fn(8, 8, |x, _| [255, 0, 0, if x == 7 { 128 } else { 255 }]);
    let outline = Outline { width: 2.0, color: BLUE, ..Outline::default() };
    assert_color(at(&overlay([outlined(soft, 1.0, outline.clone())], 0.0), 3, 0), srgb(vec3(0.502, 0.0, 0.498)), 2);
    let ghost = overlay([outlined(block(8, Color([255, 0, 0, 100])), 1.0, outline)], 0.0);
    assert_color(at(&ghost, 0, 0), [255, 0, 0, 100], 2);
    assert_color(at(&ghost, 5, 0), [0, 0, 255, 100], 2);
}

#[test]
fn a_group_has_one_outline_with_no_seams() {
    let outline = Outline {
        width: 3.0,
        color: Color([0, 0, 255, 128]),
        shape: OutlineShape::Square,
        group: "pair".into(),
        ..Outline::default()
    };
    let image = overlay([60.0, 68.0].map(|x| outlined(block(8, RED), 1.0, outline.clone()).at([x, 64.0])), 0.0);
    assert_eq!([count(&image, |p| p == RED.0), count(&image, |p| gap(p, [0, 0, 255, 128]) <= 1)], [128, 22 * 14 - 128]);
}

fn dissolved(noise: &Noise, amount: f32) -> Image {
    let mut sprite =
        outlined(block(100, BLUE), 1.0, Outline { width: 4.0, shape: OutlineShape::Square, ..Outline::default() });
    sprite.effects_mut().dissolve =
        Some(Dissolve { amount, noise: noise.clone(), edge_width: 0.1, edge_color: RED, ..Dissolve::default() });
    overlay([sprite], 0.0)
}

#[test]
fn every_noise_goes_from_untouched_to_gone_with_its_outline() {
    let ramp = Noise::Image(Image::from_fn(256, 1, |x, _| [x as u8, 0, 0, 255]));
    for noise in [Noise::Perlin, Noise::Voronoi, Noise::Gradient, ramp] {
        let images = [0.0, 0.25, 0.5, 0.75, 1.0].map(|amount| dissolved(&noise, amount));
        assert_eq!(
            [count(&images[0], |p| p == BLUE.0), count(&images[0], |p| p == WHITE.0)],
            [10_000, 108 * 108 - 10_000]
        );
        assert_eq!(count(&images[4], |pixel| pixel[3] > 0), 0);
        assert_near(count(&images[2], |pixel| pixel[3] > 0) as f32 / 11_664.0, 0.5, 0.15);
        assert!(count(&images[2], |pixel| pixel[0] > 200 && pixel[1] == 0) > 100, "{noise:?} has an edge");
        assert!(
            images.windows(2).all(|pair| pair[0]
                .pixels()
                .iter()
                .zip(pair[1].pixels())
                .all(|(before, after)| after[3] <= before[3]))
        );
    }
}

#[test]
fn a_wipe_fades_from_its_edge_colour() {
    let image = dissolved(&Noise::Gradient, 0.4);
    for row in 0..100 {
        let edge = 1.0 - ((row as f32 + 0.5) / 100.0 - 0.4) / 0.1;
        assert_color(
            image.pixel(64, 14 + row),
            if row < 40 { [0; 4] } else { srgb(Vec3::Z.lerp(Vec3::X, edge.max(0.0))) },
            1,
        );
    }
}

fn water_shift(water: &Water, u: f32, time: f32) -> f32 {
    water.amplitude
        * ((water.frequency * u + water.speed * time).sin()
            + 0.5 * (water.frequency * u / 2.0 + 1.3 * water.speed * time).sin())
}

#[test]
fn water_follows_its_formula_and_stays_in_its_cell() {
    let atlas =
        Image::from_fn(100, 140, |_, y| if (20..120).contains(&y) { [255, 2 * y as u8, 255, 255] } else { [0; 4] });
    let water = Water { amplitude: 0.06, shallow: WHITE, deep: Color::rgb(0, 255, 255), ..Water::default() };
    let sprite = centred(Art::region(&atlas, [0, 20, 100, 100]).unwrap(), 1.0);
    let image = overlay([with(sprite, Effects { water: Some(water), ..Effects::default() })], 0.7);
    assert_eq!([count(&image, |pixel| pixel[3] == 255), count(&image, |pixel| pixel[3] > 0)], [10_000; 2]);
    for (x, y) in (0..10_000).map(|i| (i % 100, i / 100)) {
        let uv = (uvec2(x, y).as_vec2() + 0.5) / 100.0;
        let row = (100.0 * (uv.y + water_shift(&water, uv.x, 0.7))).clamp(0.0, 99.0) as u8;
        assert_color(image.pixel(14 + x, 14 + y), [srgb(Vec3::splat(1.0 - uv.y))[0], 2 * (20 + row), 255, 255], 3);
    }
}

#[test]
fn water_ripples_the_picture_behind_it() {
    let water = Water { amplitude: 0.05, shallow: WHITE, deep: WHITE, behind: true, ..Water::default() };
    let mut scene = scene([("shore", quad([-90.0, -90.0, 90.0, 0.0], 0.0), WHITE)], "line.width = 0");
    scene.overlay.sprites.push(Sprite::full_frame(Effects { water: Some(water), ..Effects::default() }));
    let image = draw(&mut scene, Pass::Final);
    for x in 0..SIDE {
        let covered: f32 = (0..SIDE).map(|y| f32::from(image.pixel(x, y)[3]) / 255.0).sum();
        assert_near(covered, 64.0 + 128.0 * water_shift(&water, (x as f32 + 0.5) / 128.0, 0.0), 0.1);
    }
}

fn rain(rain: Rain, time: f64) -> Image {
    let mut scene = Scene::new();
    (scene.time, scene.background) = (time, Color::BLACK);
    scene.overlay.sprites.push(Sprite::full_frame(Effects { rain: Some(rain), ..Effects::default() }));
    draw(&mut scene, Pass::Overlay)
}

#[test]
fn rain_follows_its_formula() {
    let image = rain(Rain { color: WHITE, glyphs: Glyphs::from_strip(block(4, WHITE)), ..Rain::default() }, 1.3);
    for (x, y) in (0..SIDE * SIDE).map(|i| (i % SIDE, i / SIDE)) {
        let left = f64::from(x / 16 * 16);
        let fall = (1.0 - (f64::from(y) + 0.5) / 128.0 + 1.3 * (0.7 + 0.3 * (3.0 * left).cos()) + (15.0 * left).sin())
            .rem_euclid(1.0);
        if (0.001..0.999).contains(&fall) {
            let level = (255.0 / (20.0 * fall)).round() as u8;
            assert_color(image.pixel(x, y), [level, level, level, 255], 2);
        }
    }
}

#[test]
fn rain_changes_its_glyphs_and_can_give_each_column_a_gradient() {
    let still = Rain { speed: 0.0, ..Rain::default() };
    assert_ne!(rain(still.clone(), 0.0), rain(still.clone(), 1.0));
    assert_eq!(rain(Rain { changes: 0.0, ..still.clone() }, 0.0), rain(Rain { changes: 0.0, ..still.clone() }, 1.0));
    let not_green = |[red, green, blue, _]: [u8; 4]| red.max(blue) > green;
    assert_eq!(count(&rain(still.clone(), 0.0), not_green), 0);
    assert!(count(&rain(Rain { gradients: true, ..still }, 0.0), not_green) > 500);
}

#[test]
fn users_effects_take_each_sprites_own_values_and_combine() {
    let paint = "import inkpass::nodes::Pixel;\nconst default_color = vec3f(0.0, 0.0, 1.0);
        fn effect(pixel: Pixel, color: vec3f, split: f32) -> vec4f { return select(pixel.color, vec4f(color, 1.0), pixel.uv.x > split); }";
    let swap = "import inkpass::nodes::{Pixel, sample_image};\nfn effect(pixel: Pixel) -> vec4f { return pixel.color.bgra * sample_image(pixel.uv); }";
    let [paint, swap] = [paint, swap].map(|source| UserEffect::new(&Effect::new("test.wgsl", source).unwrap()));
    let (mut green, mut swap) = (paint.clone(), swap);
    green.set("color", &[0.0, 1.0, 0.0]).and(green.set("split", &[0.5])).unwrap();
    swap.image = Some(solid(WHITE));
    assert_says(green.set("colour", &[0.0]).unwrap_err(), &["colour", "color, split"]);
    let sprite = |y: f32, user: Vec<UserEffect>| {
        with(centred(solid(RED), 20.0).at([64.0, y]), Effects { user, ..Effects::default() })
    };
    let image = overlay([sprite(34.0, vec![paint]), sprite(94.0, vec![green, swap])], 0.0);
    assert_eq!([at(&image, -5, 30), at(&image, -5, -30), at(&image, 5, -30)], [BLUE.0, BLUE.0, GREEN.0]);
}

#[test]
fn the_noise_nodes_fill_their_range() {
    let source = "import inkpass::nodes::{Pixel, gradient_noise, simple_noise, voronoi_noise};
        fn effect(p: Pixel) -> vec4f { return vec4f(simple_noise(p.uv, 9.0), gradient_noise(p.uv, 9.0), voronoi_noise(p.uv, 9.0).x, 1.0); }";
    let user = vec![UserEffect::new(&Effect::new("noise.wgsl", source).unwrap())];
    let image = overlay([Sprite::full_frame(Effects { user, ..Effects::default() })], 0.0);
    let (low, high) = image
        .pixels()
        .iter()
        .map(|&p| Color(p).linear().truncate())
        .fold((Vec3::MAX, Vec3::MIN), |(l, h), v| (l.min(v), h.max(v)));
    assert!(low.max_element() < 0.25 && high.min_element() > 0.75);
}

#[test]
fn a_shader_error_names_the_users_file_and_line() {
    let head = "import inkpass::nodes::{\n  Pixel,\n};\n";
    for (body, line) in [
        ("fn effect(pixel: Pixel) -> vec4f {\n  return pixel.color\n}", "line 6"),
        ("fn effect(pixel: Pixel) -> vec4f {\n\n  return pixel.colour;\n}", "line 6"),
        ("fn effect(pixel: Pixel) -> vec4f {\n  let x: f32 = pixel.uv;\n  return pixel.color;\n}", "line 5"),
        ("fn effect(pixel: Pixel) -> vec4f {\n  return vec4f(shimmer(1.0));\n}", "line 5"),
        ("\nimport inkpass::nodes::shimmer;\nfn effect(pixel: Pixel) -> vec4f { return vec4f(shimmer()); }", "line 5"),
        ("\nfn effect(pixel: Pixel, count: i32) -> vec4f { return pixel.color; }", "line 5"),
        ("fn effect(pixel: Pixel) -> vec4f {\n  return dpdx(pixel.color);\n}", "line 5"),
    ] {
        assert_says(Effect::new("mine.wgsl", &format!("{head}{body}")).unwrap_err(), &["mine.wgsl", line]);
    }
}
