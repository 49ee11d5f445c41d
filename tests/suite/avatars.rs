//! VRM: MToon against the specification's formulas, and posing.

use std::f32::consts::{FRAC_PI_2, PI};

use crate::support::*;

const BASE: Vec3 = vec3(0.6, 0.4, 0.2);

fn mtoon_ball(mtoon: Value) -> Glb {
    let material = json!({ "pbrMetallicRoughness": { "baseColorFactor": BASE.extend(1.0) },
        "extensions": { "VRMC_materials_mtoon": mtoon, "KHR_materials_unlit": {} } });
    Glb::showing(&sphere(50.0, 256), material)
}

#[test]
fn mtoon_matches_the_specification_within_one_level() {
    for (shift, toony, mix, equalization) in [(0.0, 0.0, 1.0, 0.9), (-0.3, 0.7, 0.0, 0.0), (0.2, 0.5, 0.4, 0.5)] {
        let (shade, rim_color, emission, matcap) =
            (vec3(0.2, 0.1, 0.3), vec3(0.1, 0.3, 0.2), vec3(0.02, 0.0, 0.05), vec3(0.1, 0.05, 0.0));
        let mut glb = mtoon_ball(json!({
            "shadeColorFactor": shade, "shadingShiftFactor": shift, "shadingToonyFactor": toony,
                "giEqualizationFactor": equalization,
            "parametricRimColorFactor": rim_color, "parametricRimFresnelPowerFactor": 2.5,
                "parametricRimLiftFactor": 0.1,
            "rimLightingMixFactor": mix, "matcapFactor": matcap,
        }));
        glb.json["materials"][0]["emissiveFactor"] = json!(emission);
        for (name, color) in [
            ("matcapTexture", WHITE),
            ("shadeMultiplyTexture", Color::rgb(255, 0, 255)),
            ("rimMultiplyTexture", Color::rgb(255, 255, 0)),
            ("shadingShiftTexture", RED),
        ] {
            let mut info = glb.texture(&solid(color), "png");
            info["scale"] = json!(0.1);
            glb.json["materials"][0]["extensions"]["VRMC_materials_mtoon"][name] = info;
        }
        let mut scene = scene_of(&glb.load(), "light.sky = '#606060'");
        let (light, color, sky) =
            (vec3(-0.6, 0.48, 0.64), vec3(0.9, 0.8, 0.7), Color::rgb(0x60, 0x60, 0x60).linear().x);
        scene.lights.push(Light { color, ..Light::directional(-light) });
        let image = draw_view(&mut scene, View { pass: Pass::Cel, optimize: false, ..View::new(flat()) }, [SIDE; 2]);
        for (normal, pixel) in pixels(&image).filter_map(|(point, pixel)| Some((sphere_normal(point, 50.0)?, pixel))) {
            let lit = ((normal.dot(light) + shift + 0.1 + 1.0 - toony) / (2.0 - 2.0 * toony)).clamp(0.0, 1.0);
            let indirect = sky * (0.5 + 0.5 * normal.y * (1.0 - equalization));
            let rim = (matcap + rim_color * (1.1 - normal.z).min(1.0).powf(2.5))
                * vec3(1.0, 1.0, 0.0)
                * Vec3::ONE.lerp(color + indirect, mix);
            assert_color(
                pixel,
                srgb((shade * vec3(1.0, 0.0, 1.0)).lerp(BASE, lit) * color + indirect * BASE + emission + rim),
                1,
            );
        }
    }
}

#[test]
fn the_hull_has_its_authors_width_and_colour_and_our_lines_are_off() {
    for (mode, factor, width_map, width) in [
        ("worldCoordinates", 6.0, 255, 6.0),
        ("screenCoordinates", 0.0625, 255, 8.0),
        ("worldCoordinates", 10.0, 102, 4.0),
        ("none", 6.0, 255, 0.0),
    ] {
        let mut glb = mtoon_ball(
            json!({ "outlineWidthMode": mode, "outlineWidthFactor": factor, "outlineColorFactor": [0, 1, 0],
                "outlineLightingMixFactor": 0 }),
        );
        glb.json["materials"][0]["extensions"]["VRMC_materials_mtoon"]["outlineWidthMultiplyTexture"] =
            glb.texture(&solid(Color::rgb(0, width_map, 0)), "png");
        let mut scene = scene_of(&glb.load(), "");
        assert_near(ink_across(&draw(&mut scene, Pass::Edges), 0..64, 0), width, 0.3);
        assert_eq!(at(&draw(&mut scene, Pass::Final), 52, 0), if width > 0.0 { GREEN.0 } else { [0; 4] });
        assert_eq!(at(&draw(&mut scene, Pass::Albedo), 52, 0), [0; 4]);
    }
    let asked =
        draw(&mut scene_of(&mtoon_ball(json!({})).load(), "line = { on_mtoon = true, width = 2 }"), Pass::Edges);
    assert_near(ink_across(&asked, 0..64, 0), 2.0, 0.2);
}

#[test]
fn mtoon_scrolls_its_textures() {
    let mut glb = Glb::showing(
        &square(20.0, 0.0),
        json!({ "extensions": { "VRMC_materials_mtoon": { "uvAnimationScrollXSpeedFactor": 0.25 } } }),
    );
    glb.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = glb.texture(&halves(RED, BLUE), "png");
    let mut scene = scene_of(&glb.load(), "");
    scene.time = 1.0;
    assert_eq!([-15, -5, 15].map(|x| at(&draw(&mut scene, Pass::Cel), x, 0)), [RED.0, BLUE.0, RED.0]);
}

#[test]
fn version_zero_converts_to_the_same_picture() {
    let mut old = mtoon_ball(Value::Null);
    old.json["extensions"]["VRM"]["materialProperties"] = json!([{
        "shader": "VRM/MToon",
        "floatProperties": { "_ShadeShift": -0.2, "_ShadeToony": 0.5, "_OutlineWidthMode": 2, "_OutlineWidth": 8,
            "_OutlineColorMode": 0 },
        "vectorProperties": { "_Color": [0.7977, 0.6652, 0.4845, 1], "_ShadeColor": [0.5, 0, 0, 1],
            "_OutlineColor": [0, 0, 1, 1] },
    }]);
    let new = mtoon_ball(json!({
        "shadeColorFactor": [0.214, 0, 0], "shadingToonyFactor": 0.7, "shadingShiftFactor": -0.1,
        "outlineWidthMode": "screenCoordinates", "outlineWidthFactor": 0.04, "outlineColorFactor": [0, 0, 1],
            "outlineLightingMixFactor": 0,
    }));
    let [old, new] = [old, new].map(|glb| draw(&mut scene_of(&glb.load(), "light.yaw = 70"), Pass::Final));
    assert!(old.pixels().iter().zip(new.pixels()).all(|(&a, &b)| gap(a, b) <= 1));
}

/// A stick figure with a face that morphs and a tail that swings. `twist` turns its bones' own axes.
pub fn avatar(legacy: bool, height: f32, twist: Quat) -> Glb {
    let mut glb = Glb::showing(&square(0.1, 0.0), json!({}));
    glb.first()["targets"] = json!([{ "POSITION": glb.bounded(&[[0.0, 1.0, 0.0]; 4]) }]);
    let left = twist.inverse() * if legacy { Vec3::NEG_X } else { Vec3::X };
    let hips = glb.node(None, json!({ "name": "hips", "translation": [0.0, height, 0.0], "rotation": twist }));
    let upper = glb.node(Some(hips), json!({ "name": "leftUpperArm", "translation": left * 0.2 }));
    let lower = glb.node(Some(upper), json!({ "name": "leftLowerArm", "translation": left * 0.3 }));
    let tail = glb.node(Some(hips), json!({ "name": "tail" }));
    let tip = glb.node(Some(tail), json!({ "name": "tip", "translation": twist.inverse() * Vec3::Z * 0.4 }));
    let bones = [("hips", hips), ("leftUpperArm", upper), ("leftLowerArm", lower)];
    glb.json["extensions"] = match legacy {
        true => json!({ "VRM": {
            "meta": { "author": "Ada", "licenseName": "CC0" },
            "humanoid": { "humanBones": bones.map(|(bone, node)| json!({ "bone": bone, "node": node })) },
            "blendShapeMaster": { "blendShapeGroups": [{ "presetName": "joy",
                "binds": [{ "mesh": 0, "index": 0, "weight": 50 }] }] },
            "secondaryAnimation": { "boneGroups": [{ "bones": [tail], "stiffiness": 1, "dragForce": 0.5,
                "gravityPower": 1, "gravityDir": { "y": -1 }, "center": -1 }] },
        }}),
        false => json!({
            "VRMC_vrm": {
                "meta": { "authors": ["Ada"], "commercialUsage": "corporation" },
                "humanoid": { "humanBones": bones.into_iter().map(|(bone, node)| (bone,
                    json!({ "node": node }))).collect::<Value>() },
                "expressions": { "preset": { "happy": { "morphTargetBinds": [{ "node": 0, "index": 0,
                    "weight": 0.5 }] } } },
            },
            "VRMC_springBone": { "springs": [{ "joints": [{ "node": tail, "stiffness": 1, "gravityPower": 1 },
                { "node": tip }] }] },
        }),
    };
    glb
}

/// Raises the left arm straight up, lifts the hips by half their height and smiles, over one second.
pub fn motion() -> Glb {
    let mut glb = avatar(false, 2.0, Quat::IDENTITY);
    let humanoid = glb.json["extensions"]["VRMC_vrm"]["humanoid"].take();
    glb.json["extensions"] = json!({ "VRMC_vrm_animation": { "humanoid": humanoid,
        "expressions": { "preset": { "happy": { "node": 0 } } } } });
    glb.animate(
        json!({ "node": 2, "path": "rotation" }),
        &[Quat::IDENTITY, Quat::from_rotation_z(FRAC_PI_2)].map(|turn| turn.to_array()),
    );
    let times = glb.json["animations"][0]["samplers"][0]["input"].as_u64().unwrap() as usize;
    for (node, values) in [(1, [[0.0_f32, 2.0, 0.0], [0.0, 3.0, 0.0]]), (0, [[0.0; 3], [1.0, 0.0, 0.0]])] {
        let values = glb.accessor(&values);
        glb.channel(0, json!({ "node": node, "path": "translation" }), times, values);
    }
    glb
}

fn place_of(scene: &mut Scene, name: &str, time: f64) -> Vec3 {
    let instance = scene.instances_mut().next().unwrap();
    instance.world_from_node(instance.model().node(name).unwrap(), time).unwrap().translation.into()
}

#[test]
fn both_versions_face_the_camera_relax_smile_and_name_their_author() {
    for legacy in [false, true] {
        let model = avatar(legacy, 1.0, Quat::from_rotation_x(0.7)).load();
        let mut scene = scene_of(&model, "");
        let camera = scene.frame(&Framing::default(), [64, 64]);
        assert_eq!((camera.rotation * Vec3::Z).z < 0.0, legacy);
        let instance = scene.instances_mut().next().unwrap();
        instance.set_relaxed(true).unwrap();
        instance.set_expression("happy", 0.5).unwrap();
        assert_near(place_of(&mut scene, "leftLowerArm", 0.0).y, 1.0 - 0.3 * 68_f32.to_radians().sin(), 1e-4);
        assert_near(scene.bounds().unwrap().center().y, 0.25, 1e-5);
        assert_eq!(model.terms()[0].1, "Ada");
    }
    assert_eq!(Scene::new().place(&demo::spider()).set_relaxed(true), Err(SceneError::NotAnAvatar));
}

fn dancing(glb: &Glb) -> Scene {
    let (model, mut scene) = (glb.load(), Scene::new());
    scene.place(&model).play(&model.retarget(&motion().load()).unwrap()).unwrap();
    scene
}

#[test]
fn a_vrm_animation_plays_on_any_proportions_and_bone_axes() {
    for (legacy, height, twist) in [
        (false, 1.0, Quat::IDENTITY),
        (true, 0.5, Quat::IDENTITY),
        (false, 1.4, Quat::from_euler(EulerRot::XYZ, 1.0, 2.0, 0.5)),
    ] {
        let mut scene = dancing(&avatar(legacy, height, twist));
        let side = if legacy { -0.2 } else { 0.2 };
        assert!(place_of(&mut scene, "leftLowerArm", 1.0).abs_diff_eq(vec3(side, 1.5 * height + 0.3, 0.0), 1e-3));
        scene.time = 1.0;
        assert_near(scene.bounds().unwrap().center().y, 0.5, 1e-4);
    }
}

#[test]
fn springs_sag_avoid_colliders_and_depend_only_on_the_time() {
    for legacy in [false, true] {
        let glb = avatar(legacy, 1.0, Quat::IDENTITY);
        let (mut stepped, mut jumped) = (dancing(&glb), dancing(&glb));
        (0..200).for_each(|frame| _ = place_of(&mut stepped, "tip", f64::from(frame * 7 % 200) / 37.0));
        let tip = place_of(&mut jumped, "tip", 4.71) - place_of(&mut jumped, "tail", 4.71);
        assert_eq!(place_of(&mut stepped, "tip", 4.71), place_of(&mut jumped, "tip", 4.71));
        assert!((tip.length() - 0.4).abs() < 1e-4 && tip.y < -0.25);
    }
    let mut glb = avatar(false, 1.0, Quat::IDENTITY);
    let springs = &mut glb.json["extensions"]["VRMC_springBone"];
    springs["colliders"] = json!([{ "node": 1, "shape": { "sphere": { "offset": [0, -0.4, 0.3], "radius": 0.3 } } }]);
    (springs["colliderGroups"], springs["springs"][0]["colliderGroups"]) = (json!([{ "colliders": [0] }]), json!([0]));
    let mut scene = dancing(&glb);
    assert!(
        (place_of(&mut scene, "tip", 0.9) - place_of(&mut scene, "hips", 0.9)).distance(vec3(0.0, -0.4, 0.3)) > 0.29
    );
}

#[test]
fn constraints_copy_roll_and_aim() {
    let turn = Quat::from_rotation_y(0.8) * Quat::from_rotation_x(1.0);
    for (constraint, wanted) in [
        (json!({ "rotation": { "source": 0 } }), turn),
        (json!({ "roll": { "source": 0, "rollAxis": "X", "weight": 0.5 } }), Quat::from_rotation_x(0.5)),
        (json!({ "aim": { "source": 0, "aimAxis": "NegativeX" } }), Quat::from_rotation_z(-PI / 2.0)),
    ] {
        let mut glb = Glb::showing(&square(1.0, 0.0), json!({}));
        (glb.json["nodes"][0]["rotation"], glb.json["nodes"][0]["translation"]) =
            (json!([0, 0, 0, 1]), json!([0, 5, 0]));
        glb.node(None, json!({ "extensions": { "VRMC_node_constraint": { "constraint": constraint } } }));
        glb.animate(json!({ "node": 0, "path": "rotation" }), &[turn.to_array()]);
        let (model, mut scene) = (glb.load(), Scene::new());
        let instance = scene.place(&model);
        instance.play_named("0").unwrap();
        let placed = instance.world_from_node(model.node("1").unwrap(), 0.0).unwrap();
        assert!(placed.matrix3.abs_diff_eq(Mat3A::from_quat(wanted), 1e-4), "{constraint}");
    }
}
