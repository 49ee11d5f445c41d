//! Placing, sampling and blending sprites.

use crate::support::*;

pub fn overlay(sprites: impl IntoIterator<Item = Sprite>, time: f64) -> Image {
    let mut scene = Scene::new();
    (scene.overlay.sprites, scene.time) = (sprites.into_iter().collect(), time);
    draw(&mut scene, Pass::Overlay)
}

/// Centred in the picture, with hard texels.
pub fn centred(art: impl Into<Art>, scale: f32) -> Sprite {
    Sprite { filter: Filter::Nearest, scale: Vec2::splat(scale), ..Sprite::new(art).at([64.0, 64.0]) }
}

fn corners() -> Image {
    Image::from_fn(2, 2, |x, y| [RED, GREEN, BLUE, WHITE][(2 * y + x) as usize].0)
}

#[test]
fn position_pivot_rotation_and_flip_place_the_texels() {
    let quarters = |sprite: Sprite| {
        let image = overlay([sprite], 0.0);
        assert_eq!(count(&image, |pixel| pixel[3] > 0), 400);
        [(-5, 5), (5, 5), (-5, -5), (5, -5)].map(|(x, y)| Color(at(&image, x, y)))
    };
    let plain = centred(corners(), 10.0);
    assert_eq!(quarters(plain.clone()), [RED, GREEN, BLUE, WHITE]);
    assert_eq!(quarters(Sprite { rotation_degrees: 90.0, ..plain.clone() }), [BLUE, RED, WHITE, GREEN]);
    assert_eq!(quarters(Sprite { flip: [true, false], ..plain.clone() }), [GREEN, RED, WHITE, BLUE]);
    assert_eq!(quarters(Sprite { pivot: Vec2::ZERO, ..plain })[3], RED);
}

#[test]
fn no_filter_reads_a_neighbouring_cell() {
    let atlas = Image::from_fn(12, 12, |x, y| if (4..8).contains(&x) && (4..8).contains(&y) { GREEN.0 } else { RED.0 });
    for (filter, scale) in [(Filter::Linear, 9.3), (Filter::Nearest, 9.3), (Filter::Sharp, 9.3), (Filter::Linear, 0.4)]
    {
        let image = overlay(
            [Sprite { filter, rotation_degrees: 20.0, ..centred(Art::region(&atlas, [4, 4, 4, 4]).unwrap(), scale) }],
            0.0,
        );
        assert_eq!(count(&image, |pixel| pixel[0] > 0), 0);
        assert_near(
            image.pixels().iter().map(|pixel| f32::from(pixel[3]) / 255.0).sum(),
            16.0 * scale * scale,
            1.0 + scale,
        );
    }
    assert_says(Art::region(&atlas, [8, 8, 5, 4]).unwrap_err(), &["outside", "12x12"]);
}

#[test]
fn small_drawings_are_averaged_and_sharp_texels_have_one_soft_pixel() {
    let checks = Image::from_fn(256, 256, |x, y| if (x + y) % 2 == 0 { WHITE.0 } else { Color::BLACK.0 });
    assert_color(
        at(&overlay([Sprite { filter: Filter::Linear, ..centred(checks, 0.13) }], 0.0), 3, 3),
        srgb(Vec3::splat(0.5)),
        1,
    );
    let sharp = overlay([Sprite { filter: Filter::Sharp, ..centred(halves(RED, BLUE), 20.0).at([64.5, 64.0]) }], 0.0);
    assert_eq!([at(&sharp, -1, 0), at(&sharp, 1, 0)], [RED.0, BLUE.0]);
    assert_color(at(&sharp, 0, 0), srgb(vec3(0.5, 0.0, 0.5)), 2);
}

#[test]
fn many_translucent_sprites_blend_as_a_painter_would() {
    let mut random = fastrand::Rng::with_seed(11);
    let sprites: Vec<Sprite> = (0..600)
        .map(|_| Sprite {
            tint: Color([random.u8(..), random.u8(..), random.u8(..), random.u8(60..)]),
            layer: random.i32(-1..2),
            blend: if random.u8(..) < 20 { Blend::Additive } else { Blend::Alpha },
            pivot: Vec2::ZERO,
            ..centred(solid(WHITE), random.u32(1..50) as f32)
                .at([random.i32(-20..128) as f32, random.i32(-20..128) as f32])
        })
        .collect();
    let mut scene = Scene::new();
    (scene.overlay.sprites, scene.background) = (sprites.clone(), Color::BLACK);
    let (image, mut ordered) = (draw(&mut scene, Pass::Final), sprites);
    ordered.sort_by_key(|sprite| sprite.layer);
    for (index, &pixel) in (0..).zip(image.pixels()) {
        let point = uvec2(index % SIDE, index / SIDE).as_vec2() + 0.5;
        let over = ordered
            .iter()
            .filter(|sprite| point.cmpgt(sprite.position).all() && point.cmplt(sprite.position + sprite.scale).all());
        let painted = over.fold(Vec3::ZERO, |under, sprite| {
            let tint = sprite.tint.linear();
            under * if sprite.blend == Blend::Alpha { 1.0 - tint.w } else { 1.0 } + tint.truncate() * tint.w
        });
        assert_color(pixel, srgb(painted), 2);
    }
}

#[test]
fn a_flip_book_loops_or_holds() {
    let frames = [([0, 0, 1, 1].into(), 0.1), ([1, 0, 1, 1].into(), 0.3)];
    for (looping, late) in [(true, RED), (false, BLUE)] {
        let sprite = centred(Art::flip_book(&halves(RED, BLUE), frames, looping).unwrap(), 8.0);
        assert_eq!(
            [0.05, 0.1, 0.39, 0.45].map(|time| Color(at(&overlay([sprite.clone()], time), 0, 0))),
            [RED, BLUE, BLUE, late]
        );
    }
}

#[test]
fn a_virtual_resolution_is_enlarged_by_a_whole_number_and_centred() {
    let mut scene = Scene::new();
    scene.overlay.resolutions.insert(0, uvec2(40, 20));
    scene.overlay.sprites.push(Sprite { rotation_degrees: 30.0, ..centred(corners(), 60.0).at([20.0, 10.0]) });
    let image = draw(&mut scene, Pass::Overlay);
    assert_eq!(count(&image, |pixel| pixel[3] == 255), 120 * 60);
    assert!(
        (0..120).all(|x| (0..60).all(|y| image.pixel(4 + x, 34 + y) == image.pixel(4 + x / 3 * 3, 34 + y / 3 * 3)))
    );
}

#[test]
fn a_sprite_follows_a_node_over_the_picture() {
    let mut glb = Glb::showing(&square(20.0, 0.0), json!({}));
    glb.animate(json!({ "node": 0, "path": "translation" }), &[[0.0; 3], [40.0, 20.0, 0.0]]);
    let model = glb.load();
    let mut scene = played(&model, "", 0.5);
    let anchor = Anchor {
        instance: scene.instances().next().unwrap().id(),
        node: model.node("thing").ok(),
        offset: Vec3::X * 4.0,
    };
    scene.overlay.sprites.push(Sprite { follow: Some(Box::new(anchor)), ..centred(solid(RED), 2.0).at([0.0, 2.0]) });
    let image = draw(&mut scene, Pass::Final);
    assert_eq!([at(&image, 24, 8), at(&image, 20, 8)], [RED.0, WHITE.0]);
    scene.remove(anchor.instance).unwrap();
    let outcome = with_headless(|headless| headless.render(&mut scene, &View::new(flat()), [8, 8]));
    assert!(matches!(outcome, Err(RenderError::Anchor(SceneError::StaleInstance))));
}

#[test]
fn text_is_shaped_and_takes_a_users_font() {
    let font = Font::default();
    assert_eq!(font.text("Vie\u{323}\u{302}t", 40.0), font.text("Việt", 40.0), "combining marks compose");
    assert_ne!(font.text("ệ", 40.0), font.text("ữ", 40.0));
    assert!(
        font.text("AV", 80.0).size().x < font.text("A\u{200c}H", 80.0).size().x
            && font.text("1\n2", 20.0).size().y >= 50
    );
    let mono = Font::from_bytes(dejavu::sans_mono::regular()).unwrap();
    assert!(mono.text("iiiiiiii", 40.0).size().x > font.text("iiiiiiii", 40.0).size().x + 50);
    assert!(Font::from_bytes(b"not a font").is_err());

    let mut label = Sprite { tint: RED, ..Sprite::new(font.text("-42", 40.0)).at([64.0, 64.0]) };
    label.effects_mut().outline = Some(Outline { width: 3.0, color: BLUE, ..Outline::default() });
    let image = overlay([label], 0.0);
    assert!(count(&image, |pixel| pixel == RED.0) > 400 && count(&image, |pixel| pixel == BLUE.0) > 400);
}

#[test]
fn the_atlas_makes_room_for_new_images_without_end() {
    for round in 0..40 {
        let big = |color: Color| centred(Image::from_fn(700, 600, |_, _| color.0), 0.02);
        let image = overlay([big(Color::rgb(round, 0, 255)), big(GREEN).at([10.0, 10.0])], 0.0);
        assert_color(at(&image, 0, 0), [round, 0, 255, 255], 1);
        assert_eq!(image.pixel(10, 10), GREEN.0);
    }
}

#[test]
fn the_last_of_very_many_sprites_is_on_top_in_each_frame() {
    let (mut random, mut scene) = (fastrand::Rng::with_seed(9), Scene::new());
    let dot = Art::from(solid(WHITE));
    let mut headless = Headless::on(&GPU.device, &GPU.queue);
    // The first is enough for a write by several threads. The others reuse longer and shorter lists.
    for count in [200_000, 70_000, 40_000, 90_000] {
        let mut wanted = vec![[0; 4]; (SIDE * SIDE) as usize];
        let mut sprite = || {
            let (pixel, tint) = (uvec2(random.u32(..SIDE), random.u32(..SIDE)), [RED, GREEN, BLUE][random.usize(..3)]);
            wanted[(pixel.y * SIDE + pixel.x) as usize] = tint.0;
            Sprite { tint, filter: Filter::Nearest, ..Sprite::new(dot.clone()).at(pixel.as_vec2() + 0.5) }
        };
        scene.overlay.sprites = (0..count).map(|_| sprite()).collect();
        let image = headless.render(&mut scene, &View::new(flat()), [SIDE; 2]).unwrap();
        assert!(image.pixels() == wanted, "with {count} sprites");
    }
}
