//! Core glTF, tidy and not.

use crate::support::*;

fn card() -> Glb {
    Glb::showing(&square(20.0, 0.0), json!({}))
}

pub fn albedo(glb: &Glb) -> Image {
    draw(&mut scene_of(&glb.load(), ""), Pass::Albedo)
}

#[test]
fn every_form_of_the_same_square_gives_the_same_picture() {
    let wanted = albedo(&card());
    assert_eq!(count(&wanted, |pixel| pixel == WHITE.0), 1600);
    let edits: [fn(&mut Glb); 9] = [
        |glb| (glb.first()["mode"], glb.first()["indices"]) = (5.into(), glb.accessor(&[[0_u8], [1], [3], [2]]).into()),
        |glb| (glb.first()["mode"], glb.first()["indices"]) = (6.into(), Value::Null),
        |glb| glb.first()["attributes"]["NORMAL"] = glb.accessor(&[[0.0_f32; 3]; 4]).into(),
        |glb| glb.first()["material"] = (-1).into(),
        |glb| glb.json["nodes"][0]["scale"] = json!([-1, 1, 1]),
        |glb| glb.json["nodes"][0]["matrix"] = json!([0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]),
        |glb| (glb.json["scenes"], glb.json["scene"]) = (json!([{}, { "nodes": [0] }]), json!(1.0)),
        |glb| {
            // Quantised, and interleaved with padding.
            let view = glb.view(&[0, 0, 0, 9, 255, 0, 0, 9, 255, 255, 0, 9, 0, 255, 0, 9]);
            glb.json["bufferViews"][view]["byteStride"] = 4.into();
            glb.json["accessors"][0] =
                json!({ "bufferView": view, "componentType": 5121, "normalized": true, "count": 4, "type": "VEC3" });
            (glb.json["nodes"][0]["scale"], glb.json["nodes"][0]["translation"]) =
                (json!([40, 40, 40]), json!([-20, -20, 0]));
        },
        |glb| {
            let (indices, values) = (glb.view(&[0, 1, 2, 3]), glb.json["accessors"][0]["bufferView"].take());
            let sparse = json!({ "count": 4, "indices": { "bufferView": indices, "componentType": 5121 },
                "values": { "bufferView": values } });
            glb.json["accessors"][0]["sparse"] = sparse;
        },
    ];
    for (number, edit) in edits.into_iter().enumerate() {
        let mut glb = card();
        edit(&mut glb);
        assert!(albedo(&glb) == wanted, "edit {number}");
    }
}

#[test]
fn back_faces_show_only_on_double_sided_materials_and_are_lit_from_behind() {
    for (double_sided, wanted) in [(false, [0; 4]), (true, WHITE.0)] {
        let mut glb = Glb::showing(&square(20.0, 0.0), json!({ "doubleSided": double_sided }));
        glb.json["nodes"][0]["rotation"] = json!([0, 1, 0, 0]);
        assert_eq!(at(&draw(&mut scene_of(&glb.load(), ""), Pass::Cel), 0, 0), wanted);
    }
}

#[test]
fn points_and_lines_are_drawn() {
    for (mode, least, most) in [(0, 4, 16), (1, 70, 170), (2, 150, 330), (3, 110, 250)] {
        let mut glb = card();
        (glb.first()["mode"], glb.first()["indices"]) = (mode.into(), Value::Null);
        assert!((least..=most).contains(&count(&albedo(&glb), |pixel| pixel[3] > 0)), "mode {mode}");
    }
}

#[test]
fn textures_take_their_own_uv_set_and_transform_and_multiply_vertex_colours() {
    let mut glb = card();
    let (mut base, mut glow) =
        (glb.texture(&halves(WHITE, GREEN), "png"), glb.texture(&halves(Color::BLACK, BLUE), "png"));
    (base["extensions"]["KHR_texture_transform"]["offset"], glow["texCoord"]) = (json!([0.5, 0]), 3.into());
    glb.json["materials"][0] = json!({ "pbrMetallicRoughness": { "baseColorTexture": base }, "emissiveTexture": glow,
        "emissiveFactor": [1, 1, 1] });
    glb.first()["attributes"]["TEXCOORD_3"] = glb.accessor(&[[0.0_f32; 2], [0.0; 2], [1.0; 2], [1.0; 2]]).into();
    glb.first()["attributes"]["COLOR_0"] = glb.accessor(&[[255_u8, 255, 0, 255]; 4]).into();
    let image = draw(&mut scene_of(&glb.load(), ""), Pass::Cel);
    assert_eq!([at(&image, -10, -10), at(&image, 10, -10), at(&image, 10, 10)], [GREEN.0, [255, 255, 0, 255], WHITE.0]);
}

#[test]
fn the_three_interpolations_give_their_values() {
    for (interpolation, values, wanted) in [
        ("STEP", &[0.0, 8.0][..], 0.0),
        ("LINEAR", &[0.0, 8.0], 2.0),
        ("CUBICSPLINE", &[9.0, 0.0, 4.0, 2.0, 8.0, 9.0], 1.71875),
    ] {
        let mut glb = card();
        glb.animate(json!({ "node": 0, "path": "translation" }), &[[0.0; 3]; 2]);
        let output = glb.accessor(&values.iter().map(|&x| [x as f32, 0.0, 0.0]).collect::<Vec<_>>());
        let sampler = &mut glb.json["animations"][0]["samplers"][0];
        (sampler["interpolation"], sampler["output"]) = (interpolation.into(), output.into());
        assert_near(played(&glb.load(), "", 0.25).bounds().unwrap().center().x, wanted, 1e-4);
    }
}

#[test]
fn a_vertex_can_have_eight_weights_among_three_hundred_joints() {
    let mut glb = card();
    let joints: Vec<usize> = (0..300)
        .map(|joint| glb.node(None, json!({ "translation": [if joint >= 296 { 40 } else { 0 }, 0, 0] })))
        .collect();
    glb.json["nodes"][0]["skin"] = glb.add("skins", json!({ "joints": joints })).into();
    for (set, first) in [(0, 0_u16), (1, 296)] {
        glb.first()["attributes"][format!("JOINTS_{set}")] =
            glb.accessor(&[[first, first + 1, first + 2, first + 3]; 4]).into();
        glb.first()["attributes"][format!("WEIGHTS_{set}")] = glb.accessor(&[[0.5_f32; 4]; 4]).into();
    }
    let image = albedo(&glb);
    assert_eq!([-1, 0, 39, 40].map(|x| at(&image, x, 0)[3]), [0, 255, 255, 0]);
}

#[test]
fn morph_targets_move_colours_and_uvs() {
    let mut glb = card();
    glb.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = glb.texture(&halves(WHITE, GREEN), "png");
    glb.first()["attributes"]["COLOR_0"] = glb.accessor(&[[1.0_f32; 3]; 4]).into();
    glb.first()["targets"] = json!([{ "COLOR_0": glb.accessor(&[[0.0_f32, 0.0, -1.0]; 4]),
        "TEXCOORD_0": glb.accessor(&[[0.5_f32, 0.0]; 4]) }]);
    glb.json["meshes"][0]["weights"] = json!([1]);
    assert_eq!([at(&albedo(&glb), -10, 0), at(&albedo(&glb), 10, 0)], [GREEN.0, [255, 255, 0, 255]]);
}

#[test]
fn a_files_camera_follows_its_node() {
    let mut glb = card();
    glb.add(
        "cameras",
        json!({ "type": "orthographic", "orthographic": { "xmag": 1, "ymag": 64, "znear": 0, "zfar": 400 } }),
    );
    let node = glb.node(None, json!({ "camera": 0, "name": "Front" }));
    glb.animate(json!({ "node": node, "path": "translation" }), &[[0.0; 3], [0.0, 0.0, 400.0]]);
    let mut scene = played(&glb.load(), "", 0.5);
    let id = scene.instances().next().unwrap().id();
    assert_eq!(scene.camera(id, "Front"), Ok(flat()));
    assert_says(scene.camera(id, "Side").unwrap_err(), &["Side", "Front"]);
}

#[test]
fn damage_is_left_out_with_a_warning_that_names_it() {
    let mut torn = joined(square(20.0, 0.0), square(30.0, 5.0));
    torn.positions[4].x = f32::NAN;
    let mut glb = Glb::showing(&torn, json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }));
    glb.json["meshes"][0]["name"] = "Sail".into();
    (glb.json["images"], glb.json["textures"]) =
        (json!([{ "bufferView": 0, "name": "Canvas" }]), json!([{ "source": 0 }]));
    assert_says(glb.load().warnings().join("\n"), &["Canvas", "Sail", "non-finite"]);
    assert!(albedo(&glb) == albedo(&card()));
}

#[test]
fn a_broken_file_gets_an_error_with_the_place_and_cause() {
    type Damage = fn(&mut Glb);
    let edits: [(Damage, &[&str]); 8] = [
        (
            |glb| glb.first()["indices"] = glb.accessor(&[[0_u8], [1], [9]]).into(),
            &["meshes[0].primitives[0]", "index 9"],
        ),
        (|glb| glb.first()["attributes"]["POSITION"] = 77.into(), &["accessors[77]"]),
        (|glb| glb.json["accessors"][0]["count"] = 5000.into(), &["accessors[0]", "past the end"]),
        (
            |glb| glb.json["accessors"][0] = json!({ "componentType": 5126, "count": 500_000_000, "type": "VEC3" }),
            &["accessors[0]", "limit"],
        ),
        (|glb| glb.json["nodes"][0]["children"] = json!([0]), &["nodes[0]", "cycle"]),
        (|glb| glb.json["nodes"][0]["scale"] = json!("big"), &["nodes[0]", "scale"]),
        (|glb| glb.json["extensionsRequired"] = json!(["ACME_fur"]), &["ACME_fur"]),
        (|glb| glb.animate(json!({ "node": 8, "path": "scale" }), &[[1.0; 3]]), &["animations[0]", "nodes[8]"]),
    ];
    for (edit, words) in edits {
        let mut glb = card();
        edit(&mut glb);
        assert_says(Model::from_bytes("broken.glb", &glb.bytes()).unwrap_err(), &[&["broken.glb"], words].concat());
    }
    assert_says(Model::from_bytes("cut.glb", &card().bytes()[..90]).unwrap_err(), &["cut.glb", "truncated"]);
}

#[test]
fn a_texture_or_mesh_larger_than_the_device_allows_is_scaled_or_split() {
    let limits =
        wgpu::Limits { max_texture_dimension_2d: 256, max_storage_buffer_binding_size: 2 << 20, ..Default::default() };
    let (device, queue) = plain_device(limits);
    let wide = Material::default().with_texture(Image::from_fn(2000, 10, |x, _| if x < 1000 { RED.0 } else { BLUE.0 }));
    let model = Model::from_meshes([
        ("wall", square(60.0, -60.0), wide),
        ("ball", sphere(30.0, 500), Material::from_color(GREEN)),
    ])
    .unwrap();
    let image = Headless::on(&device, &queue)
        .render(&mut scene_of(&model, ""), &View { pass: Pass::Albedo, ..View::new(flat()) }, [SIDE; 2])
        .unwrap();
    assert_eq!([at(&image, -45, 0), at(&image, 45, 0)], [RED.0, BLUE.0]);
    assert!(pixels(&image).all(|(point, pixel)| point.length() > 29.0 || pixel == GREEN.0));
}
