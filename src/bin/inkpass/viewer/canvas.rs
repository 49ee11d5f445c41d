//! The picture: one pass, or two with a wipe between them, drawn again only when it has changed.

use egui::{Color32, Rect, Sense, Stroke, pos2};
use inkpass::{Alpha, Gpu, Target, View, glam::UVec2};

use super::{
    blit::{Blitter, Picture},
    studio::{Open, Viewing},
};
use crate::report::Outcome;

pub struct Canvas {
    blitter: Blitter,
    sides: [Option<Side>; 2],
}

struct Side {
    picture: Picture,
    /// What it holds.
    shown: Option<(View, f64)>,
}

impl Canvas {
    pub fn new(blitter: Blitter) -> Self {
        Self { blitter, sides: [None, None] }
    }

    /// Takes the rest of the window, in whole physical pixels so that the picture is sharp.
    pub fn take_space(&self, ui: &mut egui::Ui, viewing: &mut Viewing) -> egui::Response {
        use egui::emath::GuiRounding;
        let rect = ui.available_rect_before_wrap().round_to_pixels(ui.pixels_per_point());
        let pixels = (rect.size() * ui.pixels_per_point()).round();
        viewing.size = UVec2::new(pixels.x as u32, pixels.y as u32).max(UVec2::ONE);
        ui.allocate_rect(rect, Sense::click_and_drag())
    }

    pub fn paint(
        &mut self,
        ui: &mut egui::Ui,
        rect: Rect,
        gpu: &Gpu,
        open: &mut Open,
        viewing: &mut Viewing,
    ) -> Outcome {
        let (view, is_stale) = (open.view(viewing)?, std::mem::take(&mut open.is_stale));
        // The main pass is drawn last, so that the times shown are its own.
        for (side, pass) in self.sides.iter_mut().zip([viewing.beside, Some(viewing.pass)]) {
            side.take_if(|side| pass.is_none() || side.picture.size() != viewing.size);
            let Some(pass) = pass else { continue };
            let side = side
                .get_or_insert_with(|| Side { picture: self.blitter.picture(&gpu.device, viewing.size), shown: None });
            let wanted = (View { pass, ..view }, open.stage().scene.time);
            if is_stale || side.shown != Some(wanted) {
                let target = Target { alpha: Alpha::Straight, ..Target::from(&side.picture.target) };
                open.loaded.headless.renderer().render(&mut open.loaded.stage.scene, &wanted.0, target)?;
                side.shown = Some(wanted);
            }
        }
        let split = if viewing.beside.is_some() { wipe_handle(ui, rect, &mut viewing.wipe) } else { rect.right() };
        for (side, area) in self.sides.iter().zip([rect.with_min_x(split), rect.with_max_x(split)]) {
            if let Some(side) = side {
                ui.painter_at(area).add(egui_wgpu::Callback::new_paint_callback(rect, side.picture.clone()));
            }
        }
        if viewing.beside.is_some() {
            ui.painter().vline(split, rect.y_range(), Stroke::new(2.0, Color32::WHITE));
            ui.painter().circle(
                pos2(split, rect.center().y),
                9.0,
                Color32::WHITE,
                Stroke::new(1.5, Color32::DARK_GRAY),
            );
        }
        Ok(())
    }
}

/// Lets the wipe be dragged, and gives its x.
fn wipe_handle(ui: &egui::Ui, rect: Rect, wipe: &mut f32) -> f32 {
    let x = egui::lerp(rect.x_range(), *wipe);
    let handle = ui.interact(
        Rect::from_x_y_ranges(x - 10.0..=x + 10.0, rect.y_range()),
        ui.scope_id().with("wipe"),
        Sense::drag(),
    );
    *wipe = (*wipe + handle.on_hover_cursor(egui::CursorIcon::ResizeHorizontal).drag_delta().x / rect.width())
        .clamp(0.0, 1.0);
    egui::lerp(rect.x_range(), *wipe)
}
