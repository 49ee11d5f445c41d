//! `inkpass schema`, `keys` and `completions`: what is generated from the source.

use std::fmt::Write;

use clap::CommandFactory;
use inkpass::{
    Stage, Style,
    style::{KeyKind, StyleKey},
};

use crate::report::{self, Outcome};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  inkpass schema scene > scene.schema.json")]
pub struct SchemaArgs {
    /// The kind of file
    #[arg(value_parser = ["style", "scene"])]
    kind: String,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  inkpass completions bash > ~/.local/share/bash-completion/completions/inkpass")]
pub struct CompletionArgs {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn schema(args: &SchemaArgs) -> Outcome {
    report::result(format_args!("{:#}", if args.kind == "style" { Style::schema() } else { Stage::schema() }))
}

pub fn completions(args: &CompletionArgs) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "inkpass", &mut script);
    report::result(String::from_utf8(script)?)
}

pub fn keys() -> Outcome {
    let mut table = String::from("| key | values | default | meaning |\n|---|---|---|---|\n");
    Style::keys().iter().for_each(|key| add_rows(&mut table, key, &key.name));
    report::result(table + "\n† It applies to the whole picture, so an override cannot set it.")
}

fn add_rows(table: &mut String, key: &StyleKey, name: &str) {
    let values = match &key.kind {
        KeyKind::Switch => "true, false".into(),
        KeyKind::Number { min, max, .. } => format!("{min} to {max}"),
        KeyKind::Color => "colour".into(),
        KeyKind::Choice(choices) => choices.join(", "),
        KeyKind::Path => "path".into(),
        KeyKind::List(_) => "list".into(),
    };
    let default = Style::default().get(name).map_or(String::new(), |value| match value.as_array() {
        Some(list) => format!("{} entry", list.len()),
        None => format!("`{value}`"),
    });
    let (auto, mark) = (if key.has_auto { ", auto" } else { "" }, if key.overridable { "" } else { " †" });
    _ = writeln!(table, "| `{name}`{mark} | {values}{auto} | {default} | {} |", key.description);
    if let KeyKind::List(entries) = &key.kind {
        entries.iter().for_each(|entry| add_rows(table, entry, &format!("{name}.0.{}", entry.name)));
    }
}
