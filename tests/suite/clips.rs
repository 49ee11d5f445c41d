//! Clips in each format.

use std::{fs::File, io::BufReader, path::Path};

use crate::support::*;

fn walking() -> Stage {
    Stage::from_toml("[[model]]\nfile = 'builtin:spider'\nanimation = 'Walk'", ".").unwrap()
}

fn save(stage: &mut Stage, options: &ClipOptions, path: &Path) -> Result<(), ExportError> {
    Headless::on(&GPU.device, &GPU.queue).save_clip(stage, options, [64, 48], path, |done, all| assert!(done <= all))
}

fn frames(stage: &mut Stage, options: &ClipOptions) -> Vec<(String, Image)> {
    let folder = tempfile::tempdir().unwrap();
    save(stage, options, &folder.path().join("f###.png")).unwrap();
    let mut files: Vec<_> = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files.iter().map(|file| (file.file_name().unwrap().to_string_lossy().into(), Image::load(file).unwrap())).collect()
}

#[test]
fn a_loop_is_seamless_and_a_range_has_the_same_pixels_and_numbers() {
    let options = ClipOptions { frames: Some(6), ..ClipOptions::default() };
    let (once, twice) = (
        frames(&mut walking(), &options),
        frames(&mut walking(), &ClipOptions { frames: Some(12), fps: Some(6.0), ..options.clone() }),
    );
    assert!(once[0].1 != once[5].1);
    once.iter().zip(&twice).for_each(|(a, b)| assert_alike(&a.1, &b.1));
    assert_alike(&twice[7].1, &once[1].1);

    let mut stage = walking();
    stage.scene.set_style(Preset::Pixel.style()).unwrap();
    let turning = ClipOptions { turntable: true, ..options };
    let (whole, part) =
        (frames(&mut stage, &turning), frames(&mut stage, &ClipOptions { range: Some(3..5), ..turning }));
    assert!(part == whole[3..5] && part[0].0 == "f003.png");
    assert!(
        whole.iter().all(|(_, image)| (0..48).all(|y| image.pixel(0, y)[3] == 0 && image.pixel(63, y)[3] == 0)),
        "every turn fits"
    );
}

#[test]
fn a_step_holds_poses() {
    let held = frames(&mut walking(), &ClipOptions { frames: Some(6), step: Some(2), ..ClipOptions::default() });
    assert!(held[2].1 == held[3].1 && held[3].1 != held[4].1);
}

#[test]
fn a_gif_has_one_palette_clears_each_frame_and_keeps_time() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("walk.gif");
    save(&mut walking(), &ClipOptions::default(), &file).unwrap();
    let mut decoder = gif::Decoder::new(File::open(file).unwrap()).unwrap();
    assert!(decoder.global_palette().is_some() && decoder.repeat() == gif::Repeat::Infinite);
    let mut delays = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        assert!(
            frame.palette.is_none()
                && frame.dispose == gif::DisposalMethod::Background
                && frame.transparent == Some(frame.buffer[0])
        );
        delays.push(frame.delay);
    }
    assert_eq!((delays.len(), delays.iter().sum::<u16>()), (30, 100));
}

#[test]
fn an_apng_holds_the_frames_exactly() {
    let (folder, options) = (tempfile::tempdir().unwrap(), ClipOptions { frames: Some(3), ..ClipOptions::default() });
    save(&mut walking(), &options, &folder.path().join("walk.png")).unwrap();
    let mut reader =
        png::Decoder::new(BufReader::new(File::open(folder.path().join("walk.png")).unwrap())).read_info().unwrap();
    for (_, image) in frames(&mut walking(), &options) {
        let mut bytes = vec![0; 64 * 48 * 4];
        reader.next_frame(&mut bytes).unwrap();
        assert_eq!(
            bytes
                .as_chunks::<4>()
                .0
                .iter()
                .zip(image.pixels())
                .enumerate()
                .filter(|(_, (a, b))| a != b)
                .collect::<Vec<_>>(),
            []
        );
    }
}

#[test]
fn videos_go_through_ffmpeg() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["walk.mp4", "-walk.webm"] {
        let file = folder.path().join(name);
        save(&mut walking(), &ClipOptions { frames: Some(5), ..ClipOptions::default() }, &file).unwrap();
        let decode = ["-f", "rawvideo", "-pix_fmt", "gray", "-"];
        assert_eq!(
            std::process::Command::new("ffmpeg").arg("-i").arg(file).args(decode).output().unwrap().stdout.len(),
            5 * 64 * 48
        );
    }
}

#[test]
fn a_clip_that_fails_leaves_the_earlier_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("walk.apng");
    std::fs::write(&file, "earlier").unwrap();
    let mut stage = Stage::from_toml("[camera]\nfar = 5\nkeys.near = [[0, 1], [1, 9]]", ".").unwrap();
    assert!(matches!(
        save(&mut stage, &ClipOptions::default(), &file),
        Err(ExportError::Render(RenderError::BadCamera(_)))
    ));
    assert_eq!(std::fs::read_to_string(file).unwrap(), "earlier");
}
