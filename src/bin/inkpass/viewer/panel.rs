//! The side panel's frame: files, the view, timing and help. Its other sections have files of their own.

use egui::{Align2, CollapsingHeader, Color32, ComboBox, Grid, ProgressBar, ScrollArea, Ui};
use inkpass::{Aa, Pass};

use super::{
    browser::Errand,
    controls::{HELP, PASSES},
    navigation, scene_panel, sprite_panel,
    studio::{Open, Studio, Viewing},
    style_panel, widgets,
};
use crate::report::Outcome;

pub fn show(ui: &mut Ui, studio: &mut Studio) -> Outcome {
    if !studio.viewing.shows_panel {
        return Ok(());
    }
    let contents = |ui: &mut Ui| {
        ui.add_space(6.0);
        let errand = ui.horizontal_wrapped(|ui| {
            Errand::ALL.into_iter().filter(|errand| ui.button(errand.label()).clicked()).last()
        });
        errand.inner.into_iter().for_each(|errand| studio.browse(errand));
        let Studio { open: Some(open), viewing, .. } = studio else { return Ok(()) };
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| sections(ui, open, viewing)).inner
    };
    egui::Panel::left("panel").default_size(330.0).min_size(260.0).show(ui, contents).inner
}

fn sections(ui: &mut Ui, open: &mut Open, viewing: &mut Viewing) -> Outcome {
    let has_sprites = open.stage().sprite_entries().len() > 0;
    section(ui, "Style", true, |ui| style_panel::show(ui, open))?;
    section(ui, "View", true, |ui| view(ui, open, viewing))?;
    section(ui, "Animation", true, |ui| scene_panel::animation(ui, open))?;
    section(ui, "Nodes", false, |ui| scene_panel::nodes(ui, open))?;
    if has_sprites {
        section(ui, "Sprites", false, |ui| sprite_panel::show(ui, open))?;
    }
    let timed = CollapsingHeader::new("GPU time").show(ui, |ui| times(ui, open));
    open.is_stale |= timed.header_response.clicked();
    open.loaded.headless.renderer().set_timing(timed.body_returned.is_some());
    timed.body_returned.unwrap_or(Ok(()))?;
    section(ui, "Keys", false, |ui| {
        table(ui, HELP.iter().map(|&(input, action)| (input.into(), action.into())));
        Ok(())
    })
}

pub fn section(ui: &mut Ui, title: &str, open: bool, contents: impl FnOnce(&mut Ui) -> Outcome) -> Outcome {
    CollapsingHeader::new(title).default_open(open).show(ui, contents).body_returned.unwrap_or(Ok(()))
}

fn table(ui: &mut Ui, rows: impl Iterator<Item = (String, String)>) {
    Grid::new("table").striped(true).show(ui, |ui| {
        for (left, right) in rows {
            ui.label(left);
            ui.label(right);
            ui.end_row();
        }
    });
}

fn view(ui: &mut Ui, open: &mut Open, viewing: &mut Viewing) -> Outcome {
    widgets::choice(ui, "pass", &mut viewing.pass, PASSES.map(|pass| (pass, pass.to_string())));
    let others = [(None, "nothing".into())].into_iter().chain(PASSES.map(|pass: Pass| (Some(pass), pass.to_string())));
    widgets::choice(ui, "wipe to", &mut viewing.beside, others);
    widgets::choice(
        ui,
        "anti-aliasing",
        &mut viewing.aa,
        [Aa::None, Aa::Standard, Aa::High].map(|aa| (aa, aa.to_string())),
    );
    open.is_stale |= ui
        .horizontal(|ui| widgets::color(ui, &mut open.stage().scene.background) | ui.label("background").changed())
        .inner;

    let (cameras, chosen) = (navigation::file_cameras(open), open.stage().shot.name.clone());
    if !cameras.is_empty() {
        ComboBox::from_label("camera").selected_text(chosen.unwrap_or("free".into())).show_ui(ui, |ui| {
            for (index, name) in [(None, "free")]
                .into_iter()
                .chain(cameras.iter().enumerate().map(|(index, name)| (Some(index), &**name)))
            {
                if ui.button(name).clicked() {
                    navigation::use_file_camera(open, index);
                }
            }
        });
    }
    let mut ortho = open.stage().shot.ortho;
    match ui
        .horizontal(|ui| (ui.button("Frame all").clicked(), ui.checkbox(&mut ortho, "orthographic").changed()))
        .inner
    {
        (true, _) => navigation::frame_all(open, viewing),
        (_, true) => navigation::toggle_orthographic(open, viewing),
        _ => Ok(()),
    }
}

fn times(ui: &mut Ui, open: &mut Open) -> Outcome {
    let renderer = open.loaded.headless.renderer();
    let (passes, stats) = (renderer.pass_times()?, renderer.stats());
    let total = passes.iter().map(|pass| pass.milliseconds).sum();
    let rows = passes
        .iter()
        .map(|pass| (pass.name, pass.milliseconds))
        .chain([("all", total)])
        .map(|(name, time)| (name.into(), format!("{time:.2} ms")));
    table(
        ui,
        rows.chain([
            ("triangles".into(), stats.triangles.to_string()),
            ("draw calls".into(), stats.draw_calls.to_string()),
        ]),
    );
    Ok(())
}

/// Progress, and the last error or message, over the foot of the picture.
pub fn notices(ui: &Ui, studio: &mut Studio) {
    if studio.job.is_none() && studio.notice.is_none() {
        return;
    }
    egui::Area::new(ui.scope_id().with("notices")).anchor(Align2::RIGHT_BOTTOM, [-12.0, -12.0]).show(ui, |ui| {
        egui::Frame::popup(ui.style()).show(ui, |ui| {
            ui.set_max_width(520.0);
            if let Some(job) = &studio.job {
                let (share, doing) = job.progress;
                ui.add(ProgressBar::new(share).text(format!("{doing}, {:.1} s", job.began.elapsed().as_secs_f32())));
                ui.request_repaint_after_secs(0.1);
            }
            match &studio.notice {
                Some(Ok(message)) => ui.label(message),
                Some(Err(message)) => ui.colored_label(Color32::DARK_RED, message),
                None => return,
            };
            if ui.button("Close").clicked() {
                studio.notice = None;
            }
        });
    });
}
