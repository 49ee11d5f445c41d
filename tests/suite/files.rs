//! Which files a model may open, and how outputs are written.

use std::fs;

use crate::support::*;

/// `pack/models/model.gltf`, with the given URIs. The buffer and a texture exist in each folder from there up.
fn pack(buffer: &str, image: &str) -> (tempfile::TempDir, std::path::PathBuf) {
    let (root, mut glb) =
        (tempfile::tempdir().unwrap(), Glb::showing(&square(9.0, 0.0), json!({ "emissiveTexture": { "index": 0 } })));
    let folder = root.path().join("pack/models");
    fs::create_dir_all(&folder).unwrap();
    for place in folder.ancestors().take(3) {
        fs::write(place.join("my data.bin"), &glb.binary).unwrap();
        solid(RED).save(place.join("paint.png")).unwrap();
    }
    let buffer = buffer.replace("ROOT", &root.path().to_string_lossy());
    glb.json["buffers"] = json!([{ "uri": buffer, "byteLength": glb.binary.len() }]);
    (glb.json["images"], glb.json["textures"]) = (json!([{ "uri": image }]), json!([{ "source": 0 }]));
    fs::write(folder.join("model.gltf"), format!("\u{feff}{}", glb.json)).unwrap();
    (root, folder.join("model.gltf"))
}

#[test]
fn buffers_stay_in_the_models_folder_and_images_in_its_parent() {
    let (_root, file) = pack("my%20data.bin", "..\\paint.png");
    assert_eq!(Model::load(&file).map(|model| (model.warnings().len(), model.sources().len())).unwrap(), (0, 3));
    for uri in
        ["../my data.bin", "ROOT/pack/models/my data.bin", "file://ROOT/pack/models/my data.bin", "%2e%2e/my data.bin"]
    {
        let (_root, file) = pack(uri, "paint.png");
        assert!(matches!(Model::load(file).unwrap_err().cause.root(), LoadCause::Forbidden(_)), "{uri}");
    }
    let (root, file) = pack("../../my data.bin", "../../paint.png");
    let options = LoadOptions { asset_root: Some(root.path().into()), ..LoadOptions::default() };
    assert!(Model::load_with(&file, &options).unwrap().warnings().is_empty());
    let (_root, file) = pack("my data.bin", "../../paint.png");
    assert_says(&Model::load(&file).unwrap().warnings()[0], &["paint.png", "outside"]);
    assert_says(Model::from_bytes("bytes", &fs::read(&file).unwrap()).unwrap_err(), &["cannot open files"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_before_the_check_and_kept_when_written_through() {
    let (root, file) = pack("link.bin", "paint.png");
    std::os::unix::fs::symlink(root.path().join("my data.bin"), file.with_file_name("link.bin")).unwrap();
    assert_says(Model::load(&file).unwrap_err(), &["link.bin", "outside"]);
    write_file(file.with_file_name("link.bin"), &b"new"[..]).unwrap();
    assert_eq!(fs::read(root.path().join("my data.bin")).unwrap(), b"new");
    assert!(matches!(
        check_output(file.with_file_name("link.bin"), &[root.path().join("my data.bin")]),
        Err(ExportError::IsInput(_))
    ));
}

#[test]
fn a_failed_write_leaves_the_earlier_file_and_nothing_else() {
    struct Failing;
    impl std::io::Read for Failing {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            Err(std::io::Error::other("the source failed"))
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("picture.png");
    fs::write(&file, "earlier").unwrap();
    assert_says(
        write_file(&file, std::io::Read::chain(&b"half"[..], Failing)).unwrap_err(),
        &["picture.png", "the source failed"],
    );
    assert_eq!((fs::read_to_string(&file).unwrap().as_str(), fs::read_dir(&folder).unwrap().count()), ("earlier", 1));
}
