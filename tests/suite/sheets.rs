//! Sprite sheets.

use std::collections::HashSet;

use crate::support::*;

fn sheet(model: &Model, style: &str, options: &SheetOptions) -> Sheet {
    with_headless(|headless| headless.render_sheet(&mut scene_of(model, style).into(), options, |_, _| ())).unwrap()
}

fn cell(sheet: &Image, side: u32, column: u32, row: u32) -> Image {
    Image::from_fn(side, side, |x, y| sheet.pixel(column * side + x, row * side + y))
}

fn spider_options(spider: &Model) -> SheetOptions {
    let clips = ["Walk", "Hop"].map(|name| spider.clip(name).unwrap()).into();
    SheetOptions { cell: UVec2::splat(48), clips, directions: 4, frames: 3, ..SheetOptions::default() }
}

#[test]
fn cells_fill_a_grid_with_an_empty_border_in_every_style() {
    let spider = demo::spider();
    for style in ["", "preset = 'pixel'", "line.width = 6"] {
        let image = &sheet(&spider, style, &spider_options(&spider)).images[0];
        assert_eq!(image.size(), uvec2(3 * 48, 8 * 48));
        let covered = (0..144 * 384)
            .map(|i| uvec2(i % 144, i / 144))
            .filter(|at| image.pixel(at.x, at.y)[3] > 0)
            .map(|at| at % 48);
        let (low, high) = covered.fold((UVec2::MAX, UVec2::ZERO), |(low, high), at| (low.min(at), high.max(at)));
        assert!(
            low.min_element() >= 1 && high.max_element() <= 46 && (high - low).max_element() >= 39,
            "{style}: {low} {high}"
        );
        assert_ne!(cell(image, 48, 0, 0), cell(image, 48, 2, 0));
    }
}

#[test]
fn pixel_sheets_share_a_palette_and_other_passes_match() {
    let spider = demo::spider();
    let options = SheetOptions { passes: vec![Pass::Final, Pass::Normal, Pass::Albedo], ..spider_options(&spider) };
    let images = sheet(&spider, "preset = 'pixel'\npixel.colors = 12", &options).images;
    let colors: HashSet<[u8; 4]> = images[0].pixels().iter().copied().filter(|pixel| pixel[3] > 0).collect();
    assert!((8..=12).contains(&colors.len()) && colors.iter().all(|color| color[3] == 255));
    assert!(images[1].pixels().iter().zip(images[2].pixels()).all(|(normal, albedo)| normal[3] == albedo[3]));
}

#[test]
fn in_place_takes_out_root_motion() {
    let mut glb = Glb::showing(&sphere(1.0, 12), json!({}));
    glb.animate(json!({ "node": 0, "path": "translation" }), &[[0.0; 3], [6.0, 0.0, 0.0]]);
    let model = glb.load();
    for in_place in [false, true] {
        let options = SheetOptions {
            cell: UVec2::splat(48),
            clips: model.clips().into(),
            directions: 1,
            frames: 2,
            in_place,
            ..SheetOptions::default()
        };
        let image = &sheet(&model, "", &options).images[0];
        assert_eq!(cell(image, 48, 0, 0) == cell(image, 48, 1, 0), in_place);
    }
}

#[test]
fn the_json_has_the_shared_form_and_plays_in_our_overlay() {
    let (spider, folder) = (demo::spider(), tempfile::tempdir().unwrap());
    let sheet = sheet(&spider, "", &spider_options(&spider));
    sheet.images[0]
        .save(folder.path().join("s.png"))
        .and(sheet.save_index(folder.path().join("s.json"), "s.png"))
        .unwrap();
    let index: Value = serde_json::from_slice(&std::fs::read(folder.path().join("s.json")).unwrap()).unwrap();
    let (whole, pivot) = (json!({ "x": 0, "y": 0, "w": 48, "h": 48 }), &index["frames"][0]["pivot"]);
    let frame = json!({
        "filename": "4", "frame": { "x": 48, "y": 48, "w": 48, "h": 48 }, "rotated": false, "trimmed": false,
        "spriteSourceSize": whole, "sourceSize": { "w": 48, "h": 48 }, "duration": 334, "pivot": pivot,
    });
    assert_eq!(index["frames"][4], frame);
    assert_eq!(index["meta"]["frameTags"][5], json!({ "name": "Hop_1", "from": 15, "to": 17, "direction": "forward" }));
    assert_eq!((&index["meta"]["image"], &index["meta"]["size"]), (&json!("s.png"), &json!({ "w": 144, "h": 384 })));

    let mut stage =
        Stage::from_toml("time = 0.5\n[[sprite]]\nimage = 's.json'\ntag = 'Hop_1'\npivot = [0, 0]", folder.path())
            .unwrap();
    assert_alike(&cell(&draw(&mut stage.scene, Pass::Overlay), 48, 0, 0), &cell(&sheet.images[0], 48, 1, 5));
}
