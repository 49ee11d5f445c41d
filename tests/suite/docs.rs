//! Runs the manual's commands, and loads its TOML and WGSL. Its Rust runs as doctests.

use std::{fs, path::Path};

use crate::{avatars, command::inkpass, support::*};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The bodies of the fenced blocks in one language.
fn blocks(language: &str) -> Vec<String> {
    let pages = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> = pages.filter(|path| path.is_file()).chain([Path::new(ROOT).join("README.md")]).collect();
    pages.sort();
    let of_page = |text: String| {
        text.split(&format!("```{language}\n"))
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    pages.iter().map(|page| fs::read_to_string(page).unwrap()).flat_map(of_page).collect()
}

/// The files that the manual supposes its reader has.
fn readers_folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (from, to) in [
        ("models/spider.glb", "model.glb"),
        ("models/set.glb", "other.glb"),
        ("models/icons.png", "icons.png"),
        ("examples/gallery/glow.wgsl", "glow.wgsl"),
    ] {
        fs::copy(Path::new(ROOT).join(from), folder.path().join(to)).unwrap();
    }
    fs::write(folder.path().join("avatar.vrm"), avatars::avatar(false, 1.0, Quat::IDENTITY).bytes()).unwrap();
    fs::write(folder.path().join("dance.vrma"), avatars::motion().bytes()).unwrap();
    folder
}

#[test]
fn the_manuals_commands_and_files_work() {
    let folder = readers_folder();
    let is_headless = |arguments: &&str| !arguments.starts_with("view");
    let commands: Vec<String> = blocks("sh")
        .iter()
        .flat_map(|block| block.lines())
        .filter_map(|line| line.strip_prefix("inkpass "))
        .filter(is_headless)
        .map(Into::into)
        .collect();
    assert!(commands.len() > 12);
    for command in &commands {
        let arguments = command.split(" #").next().unwrap().split(" > ").next().unwrap();
        // Small, unless the size is the point.
        let small =
            if arguments.contains("--size") || !["render", "bench"].iter().any(|name| arguments.starts_with(name)) {
                ""
            } else {
                " --size 96x54"
            };
        let (status, _, errors) = inkpass(folder.path(), &format!("{arguments}{small}"));
        assert_eq!((status, errors.as_str()), (0, ""), "inkpass {command}");
    }
    assert!(blocks("toml").len() > 4 && !blocks("wgsl").is_empty());
    for text in blocks("toml").iter().filter(|text| !text.contains("[dependencies]")) {
        if let (Err(as_style), Err(as_scene)) = (Style::from_toml(text), Stage::from_toml(text, folder.path())) {
            panic!("{text}\nas a style: {as_style}\nas a scene: {as_scene}");
        }
    }
    blocks("wgsl").iter().for_each(|source| _ = Effect::new("manual.wgsl", source).unwrap());
}

#[test]
fn the_style_reference_is_current_and_the_schemas_describe_our_files() {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/style.md")).unwrap();
    assert!(page.contains(inkpass(ROOT.as_ref(), "keys").1.trim()), "run scripts/pictures");
    let schema: Value = serde_json::from_str(&inkpass(ROOT.as_ref(), "schema scene").1).unwrap();
    let gallery: Value = toml::from_str(include_str!("../../examples/gallery/gallery.toml")).unwrap();
    for table in ["model", "sprite", "text", "rain", "panel"] {
        let keys = gallery[table].as_array().unwrap().iter().flat_map(|entry| entry.as_object().unwrap().keys());
        keys.for_each(|key| {
            assert!(schema["properties"][table]["items"]["properties"][key]["description"].is_string(), "{table}.{key}")
        });
    }
}
