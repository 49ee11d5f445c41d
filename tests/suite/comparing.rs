//! `compare`.

use crate::support::*;

/// A dark ring of a width, about a centre, on paper.
fn ring(centre: Vec2, width: f32) -> Image {
    Image::from_fn(200, 200, |x, y| {
        let ink = (width / 2.0 + 0.5 - (uvec2(x, y).as_vec2().distance(centre) - 60.0).abs()).clamp(0.0, 1.0);
        srgb(Vec3::splat(0.85 - 0.83 * ink))
    })
}

fn edited(image: &Image, edit: impl Fn(u32, u32, [u8; 4]) -> [u8; 4]) -> Image {
    Image::from_fn(image.size().x, image.size().y, |x, y| edit(x, y, image.pixel(x, y)))
}

#[test]
fn it_forgives_what_differs_between_gpus() {
    let base = ring(Vec2::splat(100.0), 3.0);
    assert_alike(&base, &ring(vec2(100.25, 99.9), 3.0));
    assert_alike(&base, &edited(&base, |x, y, [r, g, b, a]| [r + ((x * 7 + y) % 3) as u8, g, b - 1, a]));
    assert_alike(&solid(Color([255, 0, 0, 0])), &solid(Color([0, 255, 0, 0])));
}

#[test]
fn it_catches_a_thin_line_a_weight_a_shift_a_tint_and_alpha() {
    let base = ring(Vec2::splat(100.0), 3.0);
    let ruled =
        edited(&base, |x, y, pixel| if x == y && (90..104).contains(&x) { [190, 190, 190, 255] } else { pixel });
    let others = [
        ruled.clone(),
        ring(Vec2::splat(100.0), 5.0),
        ring(vec2(101.5, 100.0), 3.0),
        edited(&base, |_, _, [r, g, b, a]| [r, g - 10, b - 10, a]),
        edited(&base, |x, _, [r, g, b, _]| [r, g, b, if x < 20 { 200 } else { 255 }]),
        solid(WHITE),
    ];
    for (number, other) in others.iter().enumerate() {
        assert!(!compare(&base, other).is_alike() && !compare(other, &base).is_alike(), "{number}");
    }
    assert_eq!(count(&compare(&base, &ruled).heat_map, |pixel| pixel[1] == 0), 14);
}
