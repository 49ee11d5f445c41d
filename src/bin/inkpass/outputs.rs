//! The names of the files that one call writes.

use std::path::{Path, PathBuf};

use inkpass::Pass;

/// The output for one input and pass. `{name}` and `{pass}` are filled in; where several would
/// otherwise share a name, it gains `-NAME` or `-PASS`. A folder takes `NAME.png`.
pub fn output_for(
    pattern: &Path,
    input: Option<&Path>,
    pass: Pass,
    several_inputs: bool,
    several_passes: bool,
) -> PathBuf {
    let is_folder = pattern.is_dir() || pattern.to_string_lossy().ends_with(std::path::is_separator);
    let mut path = if is_folder { pattern.join("{name}.png") } else { pattern.into() };
    for (mark, needed) in [("{name}", several_inputs), ("{pass}", several_passes)] {
        if needed && !path.to_string_lossy().contains(mark) {
            path = with_suffix(&path, mark);
        }
    }
    let name = input.and_then(Path::file_stem).map_or("demo".into(), |stem| stem.to_string_lossy());
    path.to_str().map_or(path.clone(), |text| text.replace("{pass}", &pass.to_string()).replace("{name}", &name).into())
}

/// `picture.png` becomes `picture-SUFFIX.png`.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{suffix}."));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}
