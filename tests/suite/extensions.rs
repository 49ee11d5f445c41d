//! glTF extensions. Draco and KTX2 need outside encoders, so the corpus has their good files.

use meshoptimizer_rs::{Workspace, codec};

use crate::{loading::albedo, support::*};

fn card() -> Glb {
    Glb::showing(&square(10.0, 0.0), json!({}))
}

#[test]
fn meshopt_views_are_expanded() {
    for name in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        let mut glb = card();
        let packed =
            codec::encode_vertex_buffer(&glb.binary[..48], 4, 12, Default::default(), &mut Workspace::default())
                .unwrap();
        glb.binary[..48].fill(0);
        let view = glb.view(&packed);
        let mut packing = glb.json["bufferViews"][view].clone();
        (packing["mode"], packing["count"], packing["byteStride"]) = ("ATTRIBUTES".into(), 4.into(), 12.into());
        (glb.json["bufferViews"][0]["extensions"][name], glb.json["extensionsRequired"]) = (packing, json!([name]));
        assert!(albedo(&glb) == albedo(&card()));
    }
}

#[test]
fn bad_draco_is_an_error_and_a_lying_ktx2_is_left_out() {
    let mut glb = card();
    glb.first()["extensions"]["KHR_draco_mesh_compression"] =
        json!({ "bufferView": 0, "attributes": { "POSITION": 0 } });
    assert_says(Model::from_bytes("a.glb", &glb.bytes()).unwrap_err(), &["meshes[0]", "Draco"]);
    let header = [0_u32, 1, 4, 4, 0, 0, 1, 1, 2].map(u32::to_le_bytes).concat();
    assert_says(
        Image::decode(&[b"\xabKTX 20\xbb\r\n\x1a\n", &header[..], &[0x7f; 200]].concat()).unwrap_err(),
        &["KTX2"],
    );
}

#[test]
fn webp_textures_and_specular_glossiness_give_the_base_colour() {
    let mut glb = card();
    let texture = glb.texture(&solid(Color::rgb(255, 255, 0)), "webp");
    glb.json["textures"][0] = json!({ "extensions": { "EXT_texture_webp": { "source": 0 } } });
    glb.json["materials"][0]["extensions"]["KHR_materials_pbrSpecularGlossiness"] =
        json!({ "diffuseTexture": texture, "diffuseFactor": [0, 1, 1, 1] });
    assert_eq!(at(&albedo(&glb), 0, 0), GREEN.0);
}

#[test]
fn gpu_instances_are_each_drawn() {
    let mut glb = card();
    let places = glb.accessor(&[[-30.0_f32, 0.0, 0.0], [30.0, 0.0, 0.0]]);
    glb.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] = places.into();
    assert_eq!([-30, 0, 30].map(|x| at(&albedo(&glb), x, 0)[3]), [255, 0, 255]);
}

#[test]
fn a_variant_swaps_materials() {
    let mut glb = card();
    let red = glb.add("materials", json!({ "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1] } }));
    glb.json["extensions"]["KHR_materials_variants"]["variants"] = json!([{ "name": "day" }, { "name": "dusk" }]);
    glb.first()["extensions"]["KHR_materials_variants"]["mappings"] = json!([{ "material": red, "variants": [1] }]);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, glb.bytes()).unwrap();
    let load =
        |name: &str| Model::load_with(&file, &LoadOptions { variant: Some(name.into()), ..LoadOptions::default() });
    assert_eq!(
        ["day", "dusk"].map(|name| at(&draw(&mut scene_of(&load(name).unwrap(), ""), Pass::Albedo), 0, 0)),
        [WHITE.0, RED.0]
    );
    assert_says(load("night").unwrap_err(), &["night", "day, dusk"]);
}

#[test]
fn pointers_animate_colour_and_visibility_for_each_instance_apart() {
    let pointer =
        |pointer: &str| json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } });
    let mut glb = card();
    glb.animate(
        pointer("/materials/0/pbrMetallicRoughness/baseColorFactor"),
        &[[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]],
    );
    glb.animate(pointer("/nodes/0/extensions/KHR_node_visibility/visible"), &[[1.0], [0.0], [0.0]]);
    let model = glb.load();
    let mut scene = played(&model, "", 0.5);
    let other = scene.place(&model);
    other.transform = Transform::at(Vec3::X * 30.0);
    other.play_named("1").unwrap();
    let early = draw(&mut scene, Pass::Albedo);
    assert_color(at(&early, 0, 0), srgb(vec3(0.5, 0.0, 0.5)), 1);
    scene.time = 1.0;
    let late = draw(&mut scene, Pass::Albedo);
    assert_eq!([at(&early, 30, 0), at(&late, 30, 0), at(&late, 0, 0)], [WHITE.0, [0; 4], BLUE.0]);
}

#[test]
fn required_transmission_is_see_through() {
    let mut glb = Glb::showing(
        &square(10.0, 0.0),
        json!({ "extensions": { "KHR_materials_transmission": { "transmissionFactor": 1 } } }),
    );
    glb.json["extensionsRequired"] = json!(["KHR_materials_transmission", "KHR_materials_volume"]);
    assert!((40..160).contains(&at(&draw(&mut scene_of(&glb.load(), ""), Pass::Final), 0, 0)[3]));
}
