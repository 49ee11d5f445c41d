//! Each preset against a picture that has been looked at. `UPDATE_REFERENCES=1` writes them anew.

use std::path::Path;

use crate::support::*;

#[test]
fn each_preset_looks_as_it_did() {
    for preset in Preset::ALL {
        let mut scene = played(&demo::spider(), "", 0.2);
        scene.set_style(preset.style()).unwrap();
        let view = View::new(scene.frame(&Framing { fill: 0.95, ..Framing::default() }, [400, 300]));
        let (image, name) = (draw_view(&mut scene, view, [400, 300]), format!("{preset}.png"));
        let reference = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/references").join(&name);
        if std::env::var_os("UPDATE_REFERENCES").is_some() {
            image.save(&reference).unwrap();
        }
        let reference = Image::load(reference).unwrap();
        let (comparison, heat) = (compare(&reference, &image), Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
        if !comparison.is_alike() {
            comparison.heat_map.save(&heat).unwrap();
            panic!("{preset}: {comparison}; see {}", heat.display());
        }
        let ruled = Image::from_fn(400, 300, |x, y| if y == 3 && x < 14 { [0, 0, 0, 255] } else { image.pixel(x, y) });
        assert!(!compare(&reference, &ruled).is_alike(), "one wrong line exceeds the tolerance");
    }
}
