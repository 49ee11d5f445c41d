//! Each way of painting a surface, on a ball lit from the camera: the light level is the normal's Z.

use crate::support::*;

fn ball(color: Color, style: &str) -> Image {
    draw(&mut scene([("ball", sphere(60.0, 128), color)], style), Pass::Cel)
}

/// The pixel where the normal's Z is about `level`.
fn at_level(image: &Image, level: f32) -> [u8; 4] {
    at(image, (60.0 * (1.0 - level * level).sqrt()) as i32, 0)
}

fn image_file(image: &Image) -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("image.png");
    image.save(&path).unwrap();
    (folder, path.display().to_string())
}

#[test]
fn bands_have_their_own_thresholds_colours_and_softness() {
    let bands = "[{ threshold = 0.5, color = '#ff0000' }, { threshold = 0.9, color = '#0000ff' }, { threshold = 0.7, color = '#00ff00' }]";
    let image = ball(WHITE, &format!("shade.bands = {bands}"));
    assert_eq!([0.4, 0.6, 0.8, 0.95].map(|level| at_level(&image, level)), [RED.0, GREEN.0, BLUE.0, WHITE.0]);
    let soft = ball(WHITE, "shade.bands = [{ threshold = 0.7, softness = 0.4, color = '#000000' }]");
    for (normal, pixel) in
        pixels(&soft).filter_map(|(point, pixel)| Some((sphere_normal(point, 60.0).filter(|n| n.z > 0.55)?, pixel)))
    {
        assert_color(pixel, srgb(Vec3::splat((normal.z - 0.5) / 0.4)), 2);
    }
}

#[test]
fn a_ramp_replaces_the_bands() {
    let (_folder, path) = image_file(&Image::from_fn(256, 1, |x, _| if x < 180 { RED.0 } else { BLUE.0 }));
    let image = ball(WHITE, &format!("shade.ramp = '{path}'"));
    assert_eq!([0.6, 0.8].map(|level| at_level(&image, level)), [RED.0, BLUE.0]);
}

#[test]
fn the_highlight_is_stepped() {
    let image = ball(Color::BLACK, "highlight = { strength = 1, size = 30, steps = 2 }");
    let at_angle = |degrees: f32| at_level(&image, degrees.to_radians().cos());
    assert_eq!([at_angle(12.0), at_angle(33.0)], [WHITE.0, Color::BLACK.0]);
    assert!(at_angle(18.0) == at_angle(27.0) && (100..170).contains(&at_angle(18.0)[0]));
}

#[test]
fn the_rim_lies_along_the_lit_silhouette() {
    let image = ball(BLUE, "rim = { strength = 1, width = 0.5, color = '#ff0000' }\nlight = { yaw = 90, pitch = 0 }");
    assert_eq!([at_level(&image, 0.4), at_level(&image, 0.6)], [RED.0, BLUE.0]);
    assert_eq!(at(&image, -56, 0)[0], 0);
}

#[test]
fn a_matcap_is_looked_up_by_the_normal() {
    let (_folder, path) =
        image_file(&Image::from_fn(64, 64, |x, y| [255 * u8::from(x < 32), 255 * u8::from(y < 32), 0, 255]));
    for (base, blend) in [(Color::BLACK, "add"), (WHITE, "multiply")] {
        let image = ball(base, &format!("matcap = {{ image = '{path}', blend = '{blend}' }}"));
        assert_eq!([at(&image, -20, -20), at(&image, 20, 20)], [RED.0, GREEN.0]);
    }
}

#[test]
fn emission_is_added_and_unlit_ignores_light() {
    let material = json!({
        "pbrMetallicRoughness": { "baseColorFactor": [0.0, 0.0, 0.5, 1.0] },
        "emissiveFactor": [0.1, 0.0, 0.0],
        "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 3.0 }, "KHR_materials_unlit": {} },
    });
    let image = draw(&mut scene_of(&Glb::showing(&square(20.0, 0.0), material).load(), "light.yaw = 180"), Pass::Cel);
    assert_color(at(&image, 0, 0), srgb(vec3(0.3, 0.0, 0.5)), 1);
}

#[test]
fn a_normal_map_tilts_towards_plus_u_and_up() {
    for (bump, toward, away) in [
        ([250, 128, 150], "yaw = 88, pitch = 0", "yaw = -60, pitch = 0"),
        ([128, 250, 150], "pitch = 88", "pitch = -60"),
    ] {
        let mut glb = Glb::showing(&square(20.0, 0.0), json!({}));
        glb.json["materials"][0]["normalTexture"] = glb.texture(&solid(Color::rgb(bump[0], bump[1], bump[2])), "png");
        let color =
            |light: &str| at(&draw(&mut scene_of(&glb.load(), &format!("light = {{ {light} }}")), Pass::Cel), 0, 0);
        assert_eq!(color(toward), WHITE.0);
        assert_color(color(away), SHADE, 1);
    }
}

#[test]
fn fog_thickens_with_distance_and_takes_the_ink_with_it() {
    let style =
        "fog = { strength = 1, color = '#0000ff', start = 150, end = 350 }\nline = { width = 4, color = '#00ff00' }";
    let image = draw(&mut scene([("card", square(20.0, 0.0), RED)], style), Pass::Final);
    assert_color(at(&image, 0, 0), srgb(vec3(0.75, 0.0, 0.25)), 1);
    assert_color(at(&image, 20, 0), srgb(vec3(0.0, 0.75, 0.25)), 2);
}

#[test]
fn dots_and_strokes_cover_their_share_of_a_band() {
    for (fill, coverage, share) in
        [("halftone", 0.25, 0.25), ("halftone", 0.7, 0.7), ("hatch", 0.3, 0.3), ("crosshatch", 0.3, 0.51)]
    {
        let style = format!(
            "light.yaw = 180\npattern.spacing = 60\nshade.bands = [{{ color = '#000000', fill = '{fill}', coverage = {coverage} }}]"
        );
        let image = draw(&mut scene([("wall", square(80.0, 0.0), WHITE)], &style), Pass::Cel);
        assert_near(
            image.pixels().iter().map(|&pixel| 1.0 - Color(pixel).linear().x).sum::<f32>() / 16384.0,
            share,
            0.025,
        );
        assert!(count(&image, |pixel| pixel[0] == 0 || pixel[0] == 255) > 10_000, "{fill} is a pattern, not a tint");
    }
}

#[test]
fn classic_bands_the_lit_colour_by_its_largest_channel() {
    for (level, factor) in [(230, 1.0), (170, 0.8), (100, 0.3), (50, 0.1)] {
        let mut scene = scene(
            [("card", square(20.0, 0.0), Color::rgb(level, level / 2, 0))],
            "preset = 'classic'\nhighlight.strength = 0",
        );
        let scaled = |level: u8| (f32::from(level) * factor).round() as u8;
        assert_color(at(&draw(&mut scene, Pass::Cel), 0, 0), [scaled(level), scaled(level / 2), 0, 255], 1);
    }
}

#[test]
fn manga_is_grey_and_lineart_is_clear_between_its_lines() {
    let mut manga = scene_of(&demo::spider(), "preset = 'manga'");
    let view = View::new(manga.frame(&Framing::default(), [SIDE; 2]));
    assert_eq!(count(&draw_view(&mut manga, view, [SIDE; 2]), |[r, g, b, _]| r.abs_diff(g).max(g.abs_diff(b)) > 1), 0);
    let lineart =
        draw(&mut scene([("card", square(30.0, 0.0), RED)], "preset = 'lineart'\nline.width = 2"), Pass::Final);
    assert_eq!([at(&lineart, 0, 0)[3], at(&lineart, 30, 0)[3]], [0, 255]);
}

#[test]
fn instances_flash_and_dissolve_with_ink_on_the_edge() {
    let (card, mut scene) = (model([("card", square(20.0, 0.0), BLUE)]), scene([], "line.width = 2"));
    scene.place(&card).transform = Transform::at(Vec3::X * -30.0);
    let instance = scene.place(&card);
    instance.transform = Transform::at(Vec3::X * 30.0);
    instance.flash = Some(Flash { color: RED, amount: 0.25 });
    instance.dissolve = Some(Dissolve {
        amount: 0.5,
        noise: Noise::Gradient,
        edge_width: 0.2,
        edge_color: GREEN,
        ..Dissolve::default()
    });
    let (cel, edges) = (draw(&mut scene, Pass::Cel), draw(&mut scene, Pass::Edges));
    assert_eq!([at(&cel, -30, 10), at(&cel, 30, 10)], [BLUE.0, [0; 4]]);
    assert_color(at(&cel, 30, -15), srgb(vec3(0.25, 0.0, 0.75)), 1);
    assert!(at(&cel, 30, -1)[1] > 240);
    assert_eq!([at(&edges, 30, 0)[0], at(&edges, 30, 20)[0], at(&edges, -30, 20)[0]], [255, 0, 255]);
}
