//! `inkpass render`.

use std::{
    collections::HashSet,
    ops::Range,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::mpsc,
};

use inkpass::{ClipOptions, ExportError, Headless, Pass, RenderError, Stage, View, check_output};

use crate::{
    options::{Shared, finite, named},
    outputs::output_for,
    report::{self, Outcome},
};

const EXAMPLES: &str = "Examples:
  inkpass render model.glb -o model.png --animation Idle --time 0.5
  inkpass render model.glb -o poster.png --size 8000x8000 --aa high --style manga
  inkpass render a.glb b.glb -o '{name}-{pass}.png' --pass final,edges
  inkpass render model.glb -o walk.gif --animation Walk --step 2
  inkpass render model.glb -o 'frame-%04d.png' --turntable --frames 240 --frame-range 0..120";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// .gltf, .glb, .vrm or scene .toml files; by default the demo
    files: Vec<PathBuf>,
    /// A still: .png, .jpg, .webp, or .exr for depth. A clip: .gif, .png, .apng, .mp4, .webm or %04d.png.
    /// It may hold {name} and {pass}, or be a folder
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// What to show; several, with commas, give a file each
    #[arg(long, default_value = "final", value_delimiter = ',', value_parser = named(&Pass::ALL))]
    pass: Vec<Pass>,
    /// Turns culling and levels of detail off, to check that they change nothing
    #[arg(long)]
    no_optimize: bool,
    #[command(flatten)]
    shared: Shared,

    /// Makes a clip of this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Clips")]
    frames: Option<u32>,
    /// Makes a clip that goes once round the scene
    #[arg(long, help_heading = "Clips")]
    turntable: bool,
    /// Frames a second. Without it, or without --frames, a clip spans whole loops of the animation
    #[arg(long, value_parser = finite::<f64>, help_heading = "Clips")]
    fps: Option<f64>,
    /// Holds each pose for N frames; 2 animates on twos
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Clips")]
    step: Option<u32>,
    /// Renders frames A up to but not including B, counting from 0
    #[arg(long, value_name = "A..B", value_parser = frame_range, help_heading = "Clips")]
    frame_range: Option<Range<u32>>,
}

fn frame_range(text: &str) -> Result<Range<u32>, String> {
    let end = |text: &str, absent: u32| if text.is_empty() { Some(absent) } else { text.parse().ok() };
    let range = text.split_once("..").and_then(|(first, after)| Some(end(first, 0)?..end(after, u32::MAX)?));
    range.filter(|range| !range.is_empty()).ok_or("expected A..B, with A under B".into())
}

pub fn run(args: &Args) -> ExitCode {
    let files: Vec<Option<&Path>> =
        if args.files.is_empty() { vec![None] } else { args.files.iter().map(|file| Some(&**file)).collect() };
    let mut taken = HashSet::new();
    if let Some(shared) =
        files.iter().flat_map(|&file| args.outputs(file)).map(|(_, path)| path).find(|path| !taken.insert(path.clone()))
    {
        return report::error(&format!("{}: more than one picture would be written to it", shared.display()), 1);
    }
    std::thread::scope(|threads| {
        // Each file loads while the device opens, or while the one before it draws.
        let (sender, stages) = mpsc::sync_channel(0);
        let files = &files;
        threads.spawn(move || files.iter().try_for_each(|&file| sender.send(args.shared.stage(file)).map_err(drop)));
        let (mut headless, mut status) = (Headless::new(), ExitCode::SUCCESS);
        for (&file, stage) in files.iter().zip(stages) {
            let outcome = match (stage, &mut headless) {
                (Ok(mut stage), Ok(headless)) => args.render(headless, &mut stage, file),
                (Ok(_), Err(error)) => return report::error(error, 1),
                (Err(error), _) => Err(error),
            };
            if let Err(error) = outcome {
                status = report::error(&*error, 1);
            }
        }
        status
    })
}

impl Args {
    fn outputs(&self, file: Option<&Path>) -> Vec<(Pass, PathBuf)> {
        self.pass
            .iter()
            .map(|&pass| (pass, output_for(&self.output, file, pass, self.files.len() > 1, self.pass.len() > 1)))
            .collect()
    }

    fn is_clip(&self) -> bool {
        let extension = self.output.extension().unwrap_or_default().to_ascii_lowercase();
        let asked = self.frames.is_some()
            || self.turntable
            || self.fps.is_some()
            || self.step.is_some()
            || self.frame_range.is_some();
        asked || ["gif", "apng", "mp4", "webm"].iter().any(|moving| extension == *moving)
    }

    fn render(&self, headless: &mut Headless, stage: &mut Stage, file: Option<&Path>) -> Outcome {
        headless.renderer().set_rasterizer(self.shared.rasterizer);
        let (size, aa, outputs) = (self.shared.size_for(stage), self.shared.aa, self.outputs(file));
        let inputs = [self.shared.inputs(stage), self.files.clone()].concat();
        outputs.iter().try_for_each(|(_, path)| check_output(path, &inputs))?;
        let named = |error: RenderError| format!("{}: {error}", file.unwrap_or("demo".as_ref()).display());
        for (pass, path) in outputs {
            let outcome = if self.is_clip() {
                let (frames, fps, turntable, step, range) =
                    (self.frames, self.fps, self.turntable, self.step, self.frame_range.clone());
                headless.save_clip(
                    stage,
                    &ClipOptions { frames, fps, turntable, step, range, pass, aa },
                    size,
                    path,
                    report::progress("frames"),
                )
            } else {
                let view = View { pass, aa, optimize: !self.no_optimize, ..View::new(stage.camera(size)?) };
                headless.save(&mut stage.scene, &view, size, path)
            };
            match outcome {
                Err(ExportError::Render(error)) => return Err(named(error).into()),
                other => other?,
            }
        }
        Ok(())
    }
}
