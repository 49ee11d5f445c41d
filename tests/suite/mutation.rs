//! Seeded damage to our own models and scene files must give a picture or an error, and nothing worse.

use fastrand::Rng;

use crate::{avatars, support::*};

fn mutate(value: &mut Value, random: &mut Rng) {
    match value {
        Value::Object(members) if !members.is_empty() && random.u8(..) > 12 => {
            let at = random.usize(..members.len());
            mutate(members.values_mut().nth(at).unwrap(), random);
        }
        Value::Array(items) if !items.is_empty() && random.u8(..) > 20 => {
            let at = random.usize(..items.len());
            mutate(&mut items[at], random);
        }
        _ => {
            let odd = json!([
                0,
                1,
                2,
                3,
                5,
                40,
                -1,
                -7,
                0.5,
                1e-30,
                1e30,
                1e300,
                4_294_967_296_u64,
                65_536,
                5121,
                5126,
                "",
                "MAT4",
                "weights",
                true,
                null,
                [],
                {},
                [0],
                [0, 0, 0]
            ]);
            *value = odd[random.usize(..odd.as_array().unwrap().len())].clone();
        }
    }
}

fn bundled(name: &str) -> Glb {
    let bytes = std::fs::read(format!("{}/models/{name}.glb", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    Glb { json: serde_json::from_slice(&bytes[20..end]).unwrap(), binary: bytes[end + 8..].into() }
}

/// An error is fine, unless it says that we sent the GPU something invalid.
fn try_to_draw(scene: &mut Scene, camera: Camera) {
    let outcome =
        with_headless(|headless| headless.render(scene, &View { aa: Aa::None, ..View::new(camera) }, [24, 24]));
    assert!(!matches!(outcome, Err(RenderError::Refused(_) | RenderError::DeviceLost)), "{outcome:?}");
}

#[test]
fn damaged_models_never_panic() {
    let originals = [
        bundled("spider"),
        bundled("set"),
        avatars::avatar(true, 1.0, Quat::IDENTITY),
        avatars::avatar(false, 1.0, Quat::IDENTITY),
        avatars::motion(),
    ];
    let (motion, mut outcomes) = (avatars::motion().load(), [0, 0]);
    for seed in 0..1500 {
        let (mut random, mut glb) = (Rng::with_seed(seed), originals[seed as usize % originals.len()].clone());
        (0..random.u32(1..4)).for_each(|_| mutate(&mut glb.json, &mut random));
        if !glb.json.is_object() {
            continue;
        }
        let mut bytes = glb.bytes();
        for _ in 0..random.u32(0..40) * u32::from(random.bool()) {
            let at = bytes.len() - 1 - random.usize(..glb.binary.len());
            bytes[at] = [0xff, 0x7f, 0, random.u8(..)][random.usize(..4)];
        }
        let loaded = Model::from_bytes("damaged", &bytes);
        outcomes[usize::from(loaded.is_ok())] += 1;
        let Ok(model) = loaded else { continue };
        let mut scene = Scene::new();
        let instance = scene.place(&model);
        _ = (
            instance.play_named("0"),
            instance.set_relaxed(true),
            model.retarget(&motion).map(|clip| instance.play(&clip)),
        );
        scene.time = 0.4;
        let camera = scene.frame(&Framing::default(), [24, 24]);
        if seed % 7 == 0 {
            try_to_draw(&mut scene, camera);
        }
    }
    assert!(outcomes[0] > 200 && outcomes[1] > 200, "{outcomes:?}");
}

#[test]
fn damaged_scene_files_never_panic() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/gallery");
    let originals = [include_str!("../../models/demo.toml"), include_str!("../../examples/gallery/gallery.toml")];
    let mut outcomes = [0, 0];
    for seed in 0..400 {
        let (mut random, mut scene) =
            (Rng::with_seed(seed), toml::from_str::<Value>(originals[seed as usize % 2]).unwrap());
        mutate(&mut scene, &mut random);
        let Ok(text) = toml::to_string(&scene) else { continue };
        let loaded = Stage::from_toml(&text, folder)
            .and_then(|mut stage| Ok((stage.set_time(1.7)?, stage.camera([24, 24])?, stage)));
        outcomes[usize::from(loaded.is_ok())] += 1;
        if let Ok(((), camera, mut stage)) = loaded {
            try_to_draw(&mut stage.scene, camera);
        }
    }
    assert!(outcomes[0] > 50 && outcomes[1] > 30, "{outcomes:?}");
}
