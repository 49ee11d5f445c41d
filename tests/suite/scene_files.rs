//! Scene files: reading, keyframes, errors and saving.

use crate::support::*;

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("art")).unwrap();
    halves(RED, BLUE).save(folder.path().join("art/two.png")).unwrap();
    std::fs::write(folder.path().join("card.glb"), Glb::showing(&square(10.0, 0.0), json!({})).bytes()).unwrap();
    std::fs::write(folder.path().join("bad.wgsl"), "\n\nfn effect( {").unwrap();
    folder
}

#[test]
fn values_of_every_kind_can_be_keyframed() {
    let text = "loop = 4
        [camera]
        keys.yaw = [[0, 0], [2, 90]]
        [[model]]
        file = 'card.glb'
        keys.position = [[1, [0, 0, 0]], [3, [20, 0, 0]]]
        keys.'flash.amount' = [[0, 0, 'step'], [3, 1]]
        [[sprite]]
        image = 'art\\two.png'
        [sprite.keys]
        scale = [[0, 1, 'smooth'], [4, 33]]
        layer = [[0, 0], [4, 7]]
        outline.color = [[0, '#000000'], [2, '#ff0080']]";
    let folder = folder();
    let mut stage = Stage::from_toml(text, folder.path()).unwrap();
    for time in [1.0, 5.0] {
        stage.set_time(time).unwrap();
        let (sprite, instance) = (&stage.scene.overlay.sprites[0], stage.scene.instances().next().unwrap());
        assert_eq!((sprite.scale, sprite.layer, stage.shot.yaw), (Vec2::splat(6.0), 2, Some(45.0)));
        assert_eq!(sprite.effects.as_ref().unwrap().outline.as_ref().unwrap().color, Color::rgb(128, 0, 64));
        assert_eq!((instance.transform.translation, instance.flash.unwrap().amount), (Vec3::ZERO, 0.0));
    }
    stage.set_time(2.5).unwrap();
    assert_eq!((stage.scene.instances().next().unwrap().transform.translation.x, stage.duration()), (15.0, 4.0));
}

#[test]
fn entries_of_all_kinds_are_drawn_in_the_files_order() {
    let text = "\u{feff}[[panel]]\r\ncolor = '#00ff00'\r\n[[sprite]]\r\nimage = 'art/two.png'\r\nposition = [64, 64]\r\nscale = 20\r\nfilter = 'nearest'\r\n\
        [[panel]]\r\nrect = [64, 0, 64, 128]\r\n";
    let image = draw(&mut Stage::from_toml(text, folder().path()).unwrap().scene, Pass::Final);
    assert_eq!([at(&image, -50, 0), at(&image, -5, 0), at(&image, 5, 0)], [GREEN.0, RED.0, WHITE.0]);
}

#[test]
fn a_mistake_gets_the_file_and_line() {
    let folder = folder();
    let file = folder.path().join("my scene.toml");
    for (text, words) in [
        ("\n[[sprite]]\nscale = 2\nimage = 'gone.png'", &["line 4", "gone.png"][..]),
        ("[[sprite]]\nimage = 'art/two.png'\nposiiton = [1, 1]", &["line 3", "posiiton", "`position`"]),
        ("[[sprite]]\nimage = 'art/two.png'\n\nregion = [1, 0, 2, 1]", &["line 4", "region"]),
        ("[[text]]\n\n\nflash = { amount = 4 }", &["line 4", "flash.amount", "0 to 1"]),
        ("[[text]]\nkeys.sise = [[0, 1]]", &["line 2", "sise"]),
        ("[[text]]\nkeys.size = [[1, 9], [0, 9]]", &["line 2", "order of time"]),
        ("[[text]]\nopacity = nan", &["line 2", "finite"]),
        ("[[panel]]\neffects = [{ file = 'bad.wgsl' }]", &["line 2: bad.wgsl: line 3"]),
        ("[[model]]\nfile = 'card.glb'\nanimation = 'Run'", &["line 3", "Run"]),
        ("\n\n[[model]]\nposition = [1, 2, 3]", &["line 3", "file"]),
        ("[style]\n\nline.wobble = 100", &["line 3", "line.wobble"]),
        ("\nsize = [0, 4]", &["line 2", "size"]),
    ] {
        std::fs::write(&file, text).unwrap();
        assert_says(Stage::load(&file).err().unwrap(), &[&["my scene.toml"], words].concat());
    }
}

#[test]
fn a_scene_saved_elsewhere_gives_the_same_picture() {
    let mut stage = Stage::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/gallery/gallery.toml")).unwrap();
    stage.scene.set_style(Preset::Comic.style()).unwrap();
    stage.scene.instances_mut().next().unwrap().play_named("Hop").unwrap();
    stage
        .set_sprite_key(0, "outline", json!({ "width": 2 }))
        .and(stage.set_sprite_key(4, "outline", Value::Null))
        .unwrap();
    let folder = tempfile::tempdir().unwrap();
    let mut again = Stage::from_toml(&stage.to_toml(folder.path()), folder.path()).unwrap();
    let [a, b] = [&mut stage, &mut again].map(|stage| {
        let view = View::new(stage.camera([1280, 720]).unwrap());
        draw_view(&mut stage.scene, view, [1280, 720])
    });
    assert!(a.pixels().iter().zip(b.pixels()).all(|(a, b)| gap(*a, *b) <= 1));
}
