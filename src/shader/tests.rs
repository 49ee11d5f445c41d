//! Every shader goes through the real resolver and naga, with no GPU.

use super::*;

const RASTERS: [&str; 7] = ["prepass", "shadow", "ground", "cel", "compose", "ink_over", "store_depth"];
const KERNELS: [(&str, &str); 21] = [
    ("deform", "deform"),
    ("gather", "gather"),
    ("occlusion", "reduce"),
    ("occlusion", "test_depth"),
    ("occlusion", "mark_seen"),
    ("occlusion", "test_seen"),
    ("scan", "scan_small"),
    ("scan", "scan_large"),
    ("sort", "count_fragments"),
    ("sort", "lay_out_bins"),
    ("sort", "place_fragments"),
    ("shade", "shade_bin"),
    ("store_shadow", "store_shadow"),
    ("find", "find"),
    ("trace", "trace"),
    ("stroke", "stroke"),
    ("flood", "list_wet_tiles"),
    ("flood", "drain"),
    ("flood", "flood"),
    ("flood", "settle"),
    ("overlay", "draw_sprites"),
];

/// Mends what no frame asks for together.
fn consistent(module: &str, mut features: Features) -> Features {
    use Features as F;
    features -= F::FLAT.when(features.contains(F::NORMALS)) | F::ENLARGED.when(features.contains(F::SUPERSAMPLED));
    features -= F::BLENDED.when(module != "cel") | F::CENTROID_UV.when(module != "cel");
    features -= F::LINES.when(module == "cel" && !features.contains(F::BLENDED));
    features |= F::IDS.when(module == "prepass") | F::WATER.when(module == "overlay" && features.contains(F::RIPPLES));
    let is_kernel = matches!(module, "scan" | "shade");
    features -= F::COMPUTED.when(matches!(module, "prepass" | "shadow" | "ground" | "cel"));
    features |= F::COMPUTED.when(is_kernel) | F::IDS.when(module == "shade");
    features -= F::LEVELLESS.when(features.contains(F::MSAA) && !features.contains(F::COMPUTED));
    features.with_varyings()
}

#[test]
fn every_shader_is_valid_with_any_features() {
    let mut random = fastrand::Rng::with_seed(7);
    use naga::valid::Capabilities;
    let capabilities = Capabilities::default() | Capabilities::SHADER_INT64 | Capabilities::SHADER_INT64_ATOMIC_MIN_MAX;
    let rasters = RASTERS.map(|module| Program::raster(module, Features::empty()));
    let kernels = KERNELS.map(|(module, kernel)| Program::kernel(module, kernel, Features::empty()));
    for program in rasters.iter().chain(&kernels) {
        let mixes = (0..if matches!(program.module, "cel" | "shade") { 40 } else { 12 })
            .map(|_| Features::from_bits_truncate(random.u128(..)));
        for features in [Features::empty(), Features::all()].into_iter().chain(mixes) {
            let program = Program { features: consistent(program.module, features), ..program.clone() };
            let wgsl = program.compose().unwrap_or_else(|error| panic!("{program:?}: {error}"));
            if let Err((place, problem)) = parse_and_validate(&wgsl, capabilities) {
                let line = place.and_then(|place| wgsl.lines().nth(place.line_number as usize - 1));
                panic!("{problem}\nat {line:?}\nin {program:?}");
            }
        }
    }
}

#[test]
fn every_feature_is_tested_by_a_shader_and_every_condition_is_a_feature() {
    let conditions = MODULES.iter().flat_map(|(_, source)| source.split("@if(").skip(1)).flat_map(|rest| {
        let mut depth = 1;
        let end = rest.find(|letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            depth == 0
        });
        rest[..end.unwrap()]
            .split(|letter: char| !letter.is_ascii_uppercase() && letter != '_')
            .filter(|word| !word.is_empty())
    });
    let used =
        conditions.map(|name| Features::from_name(name).unwrap_or_else(|| panic!("{name} is not a feature"))).collect();
    assert_eq!(Features::all() - used, Features::empty());
}

/// Called by the test that `gpu_struct!` makes for each struct.
pub(crate) fn assert_layout(name: &str, size: usize, fields: &[(&str, usize)]) {
    let (module, _) =
        MODULES.iter().find(|(_, source)| source.contains(&format!("struct {name} {{"))).expect("a WGSL twin");
    let options = CompileOptions { keep: Some(vec![name.into()]), validate: false, ..CompileOptions::default() };
    let library = Library { effects: &[] };
    let wgsl = wesl::compile(&path_of(module), &library, &library, &options).unwrap().to_string();
    let parsed = naga::front::wgsl::parse_str(&wgsl).unwrap();
    let (_, twin) = parsed.types.iter().find(|(_, kind)| kind.name.as_deref() == Some(name)).unwrap();
    let naga::TypeInner::Struct { members, span } = &twin.inner else { panic!("{name} is not a struct") };
    let in_wgsl: Vec<_> =
        members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
    let in_rust: Vec<_> = fields.iter().copied().filter(|(field, _)| !field.starts_with('_')).collect();
    assert_eq!(in_rust, in_wgsl);
    let is_uniform = MODULES
        .iter()
        .flat_map(|(_, source)| source.lines())
        .any(|l| l.contains("var<uniform>") && l.ends_with(&format!(": {name};")));
    // Uniforms are bound in whole rows of 16 bytes; array elements must match exactly.
    let unit = if is_uniform { 16 } else { 1 };
    assert_eq!(size.next_multiple_of(unit), (*span as usize).next_multiple_of(unit));
}
