//! `inkpass sheet`.

use std::path::PathBuf;

use inkpass::{Headless, Pass, SheetOptions, check_output};

use crate::{
    options::{self, Shared, named},
    outputs::with_suffix,
    report::{self, Outcome},
};

const EXAMPLES: &str = "Examples:
  inkpass sheet model.glb -o walk.png --animation Walk --directions 8 --frames 8
  inkpass sheet model.glb -o hero.png --animation Idle --animation Run --in-place --pass final,normal,albedo
  inkpass sheet model.glb -o tiny.png --animation Walk --style pixel --size 48x48 --pitch 30";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .gltf, .glb, .vrm or scene .toml file
    file: PathBuf,
    /// The sheet; its JSON goes beside it
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// Rows for each clip, evenly round; the first faces the viewer
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..))]
    directions: u32,
    /// Columns, evenly over one loop [default: 8, or 1 where nothing moves]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Draws the ground shadow
    #[arg(long)]
    ground_shadow: bool,
    /// The first goes to OUT.png, and others to matching sheets named OUT-PASS.png
    #[arg(long, default_value = "final", value_delimiter = ',', value_parser = named(&Pass::ALL))]
    pass: Vec<Pass>,
    #[command(flatten)]
    shared: Shared,
}

pub fn run(args: &Args) -> Outcome {
    let (stage, headless) = rayon::join(|| args.shared.stage_for_sheet(Some(&args.file)), Headless::new);
    let (mut stage, in_file) = (stage?, |cause: &dyn std::fmt::Display| format!("{}: {cause}", args.file.display()));
    if !args
        .output
        .extension()
        .is_some_and(|extension| ["png", "webp"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
    {
        return Err(format!("{}: a sheet must be named .png or .webp", args.output.display()).into());
    }
    let others = args.pass[1..].iter().map(|pass| with_suffix(&args.output, &pass.to_string()));
    let (images, index): (Vec<PathBuf>, _) =
        ([args.output.clone()].into_iter().chain(others).collect(), args.output.with_extension("json"));
    images.iter().chain([&index]).try_for_each(|path| check_output(path, &args.shared.inputs(&stage)))?;

    let model = stage.scene.instances().next().ok_or_else(|| in_file(&"it has no model"))?.model();
    let clips: Vec<_> = args
        .shared
        .animation
        .iter()
        .map(|name| options::clip(model, name))
        .collect::<Outcome<_>>()
        .map_err(|e| in_file(&e))?;
    let usual = SheetOptions::default();
    let options = SheetOptions {
        cell: args.shared.size.unwrap_or(usual.cell),
        directions: args.directions,
        frames: args.frames.unwrap_or(if clips.is_empty() && stage.duration() == 0.0 { 1 } else { usual.frames }),
        clips,
        in_place: args.shared.in_place,
        ground_shadow: args.ground_shadow || args.shared.sets("shadow.ground", "true"),
        passes: args.pass.clone(),
        aa: args.shared.aa,
    };
    let mut headless = headless?;
    headless.renderer().set_rasterizer(args.shared.rasterizer);
    let sheet =
        headless.render_sheet(&mut stage, &options, report::progress("cells")).map_err(|error| in_file(&error))?;
    sheet.images.iter().zip(&images).try_for_each(|(image, path)| image.save(path))?;
    Ok(sheet.save_index(index, &args.output.file_name().unwrap_or_default().to_string_lossy())?)
}
