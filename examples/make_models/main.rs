//! Writes the bundled models and art: `cargo run --release --example make_models [FOLDER]`.

mod gait;
mod glb;
mod icons;
mod set;
mod shapes;
mod spider;

use std::path::PathBuf;

fn main() -> Result<(), inkpass::ExportError> {
    let folder = PathBuf::from(std::env::args_os().nth(1).unwrap_or("models".into()));
    inkpass::write_file(folder.join("spider.glb"), &spider::build().bytes()[..])?;
    inkpass::write_file(folder.join("set.glb"), &set::build().bytes()[..])?;
    icons::build().save(folder.join("icons.png"))
}
