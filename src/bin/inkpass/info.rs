//! `inkpass info`.

use std::{collections::HashMap, fmt::Write, path::PathBuf};

use inkpass::{LoadOptions, Model, NodeId, Stage};
use serde_json::{Value, json};

use crate::report::{self, Outcome, is_unprintable, printable};

/// Deeper nodes are not indented further.
const DEEPEST_INDENT: usize = 24;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  inkpass info model.glb --json")]
pub struct Args {
    /// A .gltf, .glb, .vrm or scene .toml file
    file: PathBuf,
    /// Prints JSON: one object for a model, and `models` with one each for a scene file
    #[arg(long)]
    json: bool,
    /// The only folder whose files a model may refer to
    #[arg(long, value_name = "DIR")]
    asset_root: Option<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    let stage =
        Stage::load_with(&args.file, &LoadOptions { asset_root: args.asset_root.clone(), ..LoadOptions::default() })?;
    stage.warnings().iter().for_each(report::warning);
    let models = stage.scene.instances().map(|instance| instance.model());
    if !args.json {
        return report::result(models.map(as_text).collect::<Vec<_>>().join("\n").trim_end());
    }
    let mut all: Vec<Value> = models.map(as_json).collect();
    let is_scene = args.file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    let json = if is_scene {
        json!({ "models": all, "sprites": stage.scene.overlay.sprites.len() })
    } else {
        all.swap_remove(0)
    };
    // JSON escapes only the lowest control characters by itself.
    let escaped = |letter: char| {
        if letter > ' ' && is_unprintable(letter) { format!("\\u{:04x}", u32::from(letter)) } else { letter.into() }
    };
    report::result(format!("{json:#}").chars().map(escaped).collect::<String>())
}

fn as_json(model: &Model) -> Value {
    let nodes = model.nodes().map(|node| {
        json!({ "index": node.id.index(), "name": node.name, "parent": node.parent.map(NodeId::index),
            "triangles": node.triangles })
    });
    let materials = model.materials().iter().map(|material| {
        json!({ "name": material.name, "alpha_mode": format!("{:?}", material.alpha_mode).to_lowercase(),
            "mtoon": material.is_mtoon() })
    });
    json!({
        "triangles": model.triangles(),
        "nodes": nodes.collect::<Value>(),
        "materials": materials.collect::<Value>(),
        "clips": model.clips().iter().map(|clip| json!({ "name": clip.name(),
            "seconds": clip.duration() })).collect::<Value>(),
        "cameras": model.cameras().map(|name| json!({ "name": name })).collect::<Value>(),
        "variants": model.variants(),
        "expressions": model.expressions().collect::<Value>(),
        "terms": model.terms().iter().cloned().collect::<Value>(),
        "warnings": model.warnings(),
    })
}

fn as_text(model: &Model) -> String {
    let mut depths: HashMap<NodeId, usize> = HashMap::new();
    let nodes = model.nodes().map(|node| {
        let depth = node.parent.and_then(|parent| depths.get(&parent)).map_or(0, |depth| depth + 1);
        depths.insert(node.id, depth);
        let triangles = if node.triangles > 0 { format!("  ({} triangles)", node.triangles) } else { String::new() };
        format!("{:>4}  {}{}{triangles}", node.id.index(), "  ".repeat(depth.min(DEEPEST_INDENT)), node.name)
    });
    let numbered =
        |items: Vec<String>| items.iter().enumerate().map(|(index, item)| format!("{index:>4}  {item}")).collect();
    let materials = model
        .materials()
        .iter()
        .map(|m| format!("{}  ({:?}{})", m.name, m.alpha_mode, if m.is_mtoon() { ", MToon" } else { "" }));
    let sections: [(&str, Vec<String>); 7] = [
        ("author and licence", model.terms().iter().map(|(key, value)| format!("  {key}: {value}")).collect()),
        ("nodes", nodes.collect()),
        ("materials", numbered(materials.collect())),
        (
            "clips",
            numbered(model.clips().iter().map(|clip| format!("{}  ({:.2} s)", clip.name(), clip.duration())).collect()),
        ),
        ("cameras", numbered(model.cameras().map(Into::into).collect())),
        ("variants", numbered(model.variants().into())),
        ("expressions", numbered(model.expressions().map(Into::into).collect())),
    ];
    let mut text = format!("{} triangles\n", model.triangles());
    for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        _ = writeln!(text, "{heading}:");
        lines.iter().for_each(|line| _ = writeln!(text, "{}", printable(line)));
    }
    text
}
