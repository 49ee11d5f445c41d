//! The `inkpass` command.

mod bench;
mod diff;
mod generate;
mod info;
mod options;
mod outputs;
mod render;
mod report;
mod sheet;
#[cfg(feature = "viewer")]
mod viewer;

use std::{process::ExitCode, time::Instant};

use clap::{Parser, Subcommand};

const EXAMPLES: &str = "Examples:
  inkpass                                          the demo, in a window
  inkpass model.glb                                a model, in a window
  inkpass render model.glb -o model.png            a still
  inkpass render model.glb -o turn.gif --turntable --style comic
  inkpass sheet model.glb -o walk.png --animation Walk --size 128x128
  inkpass diff before.png after.png -o heat.png";

/// A toon renderer for glTF: banded light, ink lines and 2D sprite effects.
#[derive(Parser)]
#[command(name = "inkpass", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: options::ViewArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Look at a model or scene in a window, and design its look
    View(options::ViewArgs),
    /// Make stills or clips
    Render(render::Args),
    /// Make a sprite sheet, with its JSON beside it
    Sheet(sheet::Args),
    /// List a model's nodes, materials, clips and cameras
    Info(info::Args),
    /// Compare two pictures: exit 0 if alike, 1 if not, 2 if either cannot be read
    Diff(diff::Args),
    /// Time frames, and print one line of JSON
    Bench(bench::Args),
    /// Print the JSON Schema of style files or of scene files
    Schema(generate::SchemaArgs),
    /// Print every style key as a Markdown table
    Keys,
    /// Print completions for a shell
    Completions(generate::CompletionArgs),
}

fn main() -> ExitCode {
    let began = Instant::now();
    let cli = Cli::parse();
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // Mesa's device-select layer looks for Wayland there, and prints `error:` lines if it is unset.
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    let outcome = match cli.command.unwrap_or(Command::View(cli.view)) {
        #[cfg(feature = "viewer")]
        Command::View(args) => viewer::run(args),
        #[cfg(not(feature = "viewer"))]
        Command::View(_) => Err("this inkpass was built without its `viewer` feature".into()),
        Command::Render(args) => return render::run(&args),
        Command::Diff(args) => return diff::run(&args),
        Command::Sheet(args) => sheet::run(&args),
        Command::Info(args) => info::run(&args),
        Command::Bench(args) => bench::run(&args, began),
        Command::Schema(args) => generate::schema(&args),
        Command::Keys => generate::keys(),
        Command::Completions(args) => generate::completions(&args),
    };
    outcome.map_or_else(|error| report::error(&*error, 1), |()| ExitCode::SUCCESS)
}
