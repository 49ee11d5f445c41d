//! Borrows a system font for names, such as Japanese ones, that egui's own fonts cannot show.

use cosmic_text::{
    fontdb::Database,
    skrifa::{FontRef, MetadataProvider},
};
use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use inkpass::Stage;

/// The end of Cyrillic. egui's fonts cover most of what comes before it.
const LAST_BUILT_IN: char = '\u{52f}';

pub fn cover_names(stage: &Stage, context: &egui::Context) {
    let mut wanted: Vec<char> = Vec::new();
    for model in stage.scene.instances().map(|instance| instance.model()) {
        let names = model.nodes().map(|node| node.name).chain(model.materials().iter().map(|material| &*material.name));
        let names = names.chain(model.clips().iter().map(|clip| clip.name())).chain(model.expressions());
        wanted.extend(names.flat_map(str::chars).filter(|&letter| letter > LAST_BUILT_IN));
    }
    wanted.sort_unstable();
    wanted.dedup();
    if wanted.is_empty() {
        return;
    }
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    let covered = |bytes: &[u8], index: u32| {
        FontRef::from_index(bytes, index)
            .map_or(0, |font| wanted.iter().filter_map(|&letter| font.charmap().map(letter)).count())
    };
    let scored = fonts
        .faces()
        .filter_map(|face| Some((fonts.with_face_data(face.id, covered).filter(|&count| count > 0)?, face)));
    let Some((_, face)) = scored.max_by_key(|(count, face)| (*count, std::cmp::Reverse(face.weight.0.abs_diff(400))))
    else {
        return;
    };
    fonts.with_face_data(face.id, |bytes, index| {
        let family = InsertFontFamily { family: egui::FontFamily::Proportional, priority: FontPriority::Lowest };
        context.add_font(FontInsert::new(
            &face.post_script_name,
            egui::FontData { index, ..egui::FontData::from_owned(bytes.to_vec()) },
            vec![family],
        ));
    });
}
