//! Drives the real window under Xvfb with xdotool.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use crate::{command::inkpass, support::*};

struct Killed(Child);

impl Drop for Killed {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

struct Desktop {
    display: String,
    folder: PathBuf,
}

impl Desktop {
    fn xdotool(&self, arguments: &str) -> String {
        let output = Command::new("xdotool")
            .args(arguments.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .expect("the tests need xdotool");
        String::from_utf8(output.stdout).unwrap()
    }

    /// The screen, from the file that Xvfb keeps it in.
    fn screen(&self) -> Image {
        let dump = fs::read(self.folder.join("Xvfb_screen0")).unwrap();
        let pixels = dump[dump.len() - 900 * 600 * 4..].as_chunks::<4>().0;
        Image::from_fn(900, 600, |x, y| {
            let [blue, green, red, _] = pixels[(y * 900 + x) as usize];
            [red, green, blue, 255]
        })
    }

    /// The part of the window that only the picture is in.
    fn picture(&self) -> Image {
        let screen = self.screen();
        Image::from_fn(500, 400, |x, y| screen.pixel(380 + x, 60 + y))
    }

    /// Sends input, and waits until the screen has changed and settled.
    fn act(&self, arguments: &str) {
        let before = self.screen();
        self.xdotool(arguments);
        wait_for(arguments, || self.screen() != before);
        self.settle();
    }

    fn settle(&self) {
        wait_for("a still screen", || {
            let before = self.screen();
            std::thread::sleep(Duration::from_millis(400));
            // A text cursor blinks.
            self.screen().pixels().iter().zip(before.pixels()).filter(|(a, b)| a != b).count() < 60
        });
    }

    fn answer_dialog(&self, shortcut: &str, name: &str) {
        self.act(&format!("key {shortcut}"));
        self.act(&format!("type {name}"));
        self.act("key Return");
    }
}

fn wait_for(what: &str, mut is_done: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_done() {
        assert!(began.elapsed() < Duration::from_secs(90), "nothing came of {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn saved(file: &Path) -> &Path {
    wait_for(&file.to_string_lossy(), || file.exists());
    file
}

#[test]
fn a_user_orbits_restyles_saves_meets_a_broken_file_and_edits_a_scene() {
    let folder = tempfile::tempdir().unwrap();
    let (path, errors) = (|name: &str| folder.path().join(name), folder.path().join("errors.txt"));
    let scene_file = "[[model]]\nfile = 'builtin:spider'\n";
    fs::write(path("mine.toml"), scene_file).and(fs::write(path("broken.glb"), "<html>")).unwrap();
    let mut server = Command::new("Xvfb");
    server
        .args(["-displayfd", "1", "-screen", "0", "900x600x24", "-nolisten", "tcp", "-nocursor", "-fbdir"])
        .arg(folder.path());
    let mut server = Killed(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("the tests need Xvfb"));
    let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let desktop = Desktop { display: format!(":{number}"), folder: folder.path().into() };
    let mut viewer = Command::new(env!("CARGO_BIN_EXE_inkpass"));
    viewer
        .args(["mine.toml", "--size", "900x600"])
        .current_dir(&folder)
        .env("DISPLAY", &desktop.display)
        .env_remove("WAYLAND_DISPLAY");
    let _viewer =
        Killed(viewer.env("WINIT_X11_SCALE_FACTOR", "1").stderr(fs::File::create(&errors).unwrap()).spawn().unwrap());

    let is_purple = |[red, green, blue, _]: [u8; 4]| blue > red && red > green && blue - green > 60;
    wait_for("the spider", || count(&desktop.picture(), is_purple) > 5000);
    assert_says(desktop.xdotool("search --name inkpass windowfocus %1 getwindowname %1"), &["inkpass", "mine.toml"]);
    desktop.settle();

    let front = desktop.picture();
    desktop.act("mousemove 500 520 sleep 0.2 mousedown 1 sleep 0.2 mousemove 560 520 sleep 0.2 mousemove 640 530 sleep 0.2 mouseup 1");
    assert!(!compare(&front, &desktop.picture()).is_alike(), "dragging orbits");

    desktop.act("key 7");
    assert_eq!(count(&desktop.picture(), is_purple), 0, "7 shows the edges pass");
    desktop.act("key 1");
    // Open the `line` section, and untick its first key.
    desktop.act("mousemove 58 133 sleep 0.2 click 1");
    desktop.act("mousemove 52 157 sleep 0.2 click 1");
    desktop.answer_dialog("ctrl+s", "look");
    assert!(!Style::load(saved(&path("look.toml"))).unwrap().line.enabled);

    desktop.answer_dialog("ctrl+shift+s", "saved.toml");
    desktop.answer_dialog("F12", "shot.png");
    saved(&path("shot.png"));
    assert_eq!(inkpass(folder.path(), "render saved.toml -o again.png").0, 0);
    assert!(
        Image::load(path("shot.png")).unwrap() == Image::load(path("again.png")).unwrap(),
        "`render` gives the same picture"
    );

    let before = desktop.picture();
    desktop.answer_dialog("ctrl+o", "broken.glb");
    wait_for("the error", || fs::read_to_string(&errors).unwrap().contains("broken.glb"));
    desktop.settle();
    assert!(desktop.picture() == before, "the scene stays up");
    assert!(
        count(&desktop.screen(), |[red, green, blue, _]| red > 130 && red < 150 && green < 12 && blue < 12) > 10,
        "the error shows"
    );

    fs::write(path("mine.toml"), format!("background = '#00ff00'\n{scene_file}")).unwrap();
    wait_for("the reload", || count(&desktop.picture(), |pixel| pixel == GREEN.0) > 50_000);
}
