//! The command, as a user runs it.

use std::{fs, path::Path, process::Command};

use crate::support::*;

/// The exit status, stdout and stderr.
pub fn inkpass(folder: &Path, arguments: &str) -> (i32, String, String) {
    let arguments = arguments.split_whitespace().map(|word| word.trim_matches('\''));
    let output = Command::new(env!("CARGO_BIN_EXE_inkpass"))
        .args(arguments)
        .current_dir(folder)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut glb = Glb::showing(&square(1.0, 0.0), json!({ "name": "\u{1b}[31mred\u{9b}\u{202e}" }));
    glb.json["nodes"][0]["name"] = "箱".into();
    fs::write(folder.path().join("card.glb"), glb.bytes()).unwrap();
    fs::write(folder.path().join("bad.glb"), "<html>").unwrap();
    folder
}

#[test]
fn the_demo_renders_from_an_empty_folder_in_silence() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(inkpass(folder.path(), "render -o demo.png --size 160x90"), (0, String::new(), String::new()));
    assert!(
        count(&Image::load(folder.path().join("demo.png")).unwrap(), |pixel| gap(pixel, Color::PAPER.0) > 30) > 3000
    );
}

#[test]
fn one_bad_file_does_not_stop_the_rest_and_each_pass_has_its_format() {
    let folder = folder();
    let (status, _, errors) =
        inkpass(folder.path(), "render bad.glb card.glb -o out.png --pass final,edges,depth --size 32x32");
    assert_eq!((status, errors.lines().count()), (1, 1));
    assert_says(errors, &["error: bad.glb", "HTML"]);
    // Bit depth and colour type, from the header.
    let kinds = ["final", "edges", "depth"]
        .map(|pass| fs::read(folder.path().join(format!("out-card-{pass}.png"))).unwrap()[24..26].to_vec());
    assert_eq!(kinds, [[8, 6], [8, 0], [16, 0]]);

    assert_eq!(
        inkpass(folder.path(), "render card.glb -o far.exr --pass depth --size 3x3 --eye=0,0,7 --target=0,0,0").0,
        0
    );
    let keep = |middle: &mut f32, at: exr::math::Vec2<usize>, (red, ..): (f32, f32, f32, f32)| {
        *middle = if (at.0, at.1) == (1, 1) { red } else { *middle }
    };
    let image = exr::prelude::read_first_rgba_layer_from_file(folder.path().join("far.exr"), |_, _| 0.0, keep).unwrap();
    assert_near(image.layer_data.channel_data.pixels, 7.0, 1e-4);
}

#[test]
fn bad_input_is_one_and_bad_usage_is_two() {
    let folder = folder();
    fs::write(folder.path().join("scene.toml"), "[[sprite]]\nimage = 'art.png'").unwrap();
    solid(RED).save(folder.path().join("art.png")).unwrap();
    for (arguments, status, words) in [
        ("render card.glb -o a.png --animation Run", 1, &["card.glb", "Run"][..]),
        ("render card.glb -o a.png --style noir", 1, &["noir", "manga"]),
        ("render card.glb -o a.png --set line.wdth=2", 1, &["wdth", "width"]),
        ("render card.glb -o a.png --camera 0", 1, &["card.glb", "camera"]),
        ("render card.glb -o a.png --near 5 --far 2", 1, &["card.glb", "near"]),
        ("render card.glb -o a.tiff", 1, &["a.tiff", ".png"]),
        ("render card.glb card.glb -o a.png", 1, &["more than one"]),
        ("render scene.toml -o ./art.png", 1, &["art.png", "inputs"]),
        ("view card.glb", 1, &["display", "render"]),
        ("render card.glb -o a.png --size 0x0", 2, &["--size"]),
        ("render card.glb", 2, &["--output"]),
        ("diff art.png gone.png", 2, &["gone.png"]),
    ] {
        let (found, _, errors) = inkpass(folder.path(), arguments);
        assert_eq!((found, errors.matches("error:").count()), (status, 1), "{arguments}: {errors}");
        assert_says(errors, words);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 4);
}

#[test]
fn with_no_adapter_the_error_says_what_to_install() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_inkpass"));
    let output = command.args(["render", "-o", "never.png"]).env("WGPU_BACKEND", "noop").output().unwrap();
    assert_says(String::from_utf8_lossy(&output.stderr), &["error:", "mesa-vulkan-drivers"]);
}

#[test]
fn info_escapes_control_characters_and_keeps_other_text() {
    let folder = folder();
    let [text, json] = ["info card.glb", "info card.glb --json"].map(|arguments| inkpass(folder.path(), arguments).1);
    assert!(
        [&text, &json].iter().all(|output| output.contains('箱') && !output.contains(['\u{1b}', '\u{9b}', '\u{202e}']))
    );
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["materials"][0]["name"], "\u{1b}[31mred\u{9b}\u{202e}");
}

#[test]
fn diff_tells_alike_from_different_and_bench_prints_one_line() {
    let folder = folder();
    solid(RED).save(folder.path().join("a.png")).and(solid(BLUE).save(folder.path().join("b.png"))).unwrap();
    assert_eq!(
        ["diff a.png a.png", "diff a.png b.png -o heat.png"].map(|arguments| inkpass(folder.path(), arguments).0),
        [0, 1]
    );
    assert!(folder.path().join("heat.png").exists());
    let line: Value = serde_json::from_str(
        &inkpass(folder.path(), "bench card.glb --sprites 50 --size 64x64 --frames 2 --warmup 1").1,
    )
    .unwrap();
    assert!(
        ["load_ms", "frame_ms", "frame_ms_p99"].iter().all(|key| line[key].is_f64()) && line["adapter"].is_string()
    );
}
