//! `inkpass diff`.

use std::{path::PathBuf, process::ExitCode};

use inkpass::{Image, check_output, compare};

use crate::report::{self, Outcome};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  inkpass diff expected.png actual.png -o heat.png")]
pub struct Args {
    /// A PNG, JPEG or WebP file
    a: PathBuf,
    /// Another
    b: PathBuf,
    /// Writes a heat map: red where they plainly differ, and yellow where they slightly do
    #[arg(short, long, value_name = "HEAT.png")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args) -> ExitCode {
    are_alike(args).map_or_else(|error| report::error(&*error, 2), |alike| u8::from(!alike).into())
}

fn are_alike(args: &Args) -> Outcome<bool> {
    let (a, b) = rayon::join(|| Image::load(&args.a), || Image::load(&args.b));
    let comparison = compare(&a?, &b?);
    if let Some(output) = &args.output {
        check_output(output, &[args.a.clone(), args.b.clone()])?;
        comparison.heat_map.save(output)?;
    }
    report::result(&comparison)?;
    Ok(comparison.is_alike())
}
