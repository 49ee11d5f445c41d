//! What the keyboard, mouse and trackpad do.

use egui::{Key, Modifiers, PointerButton};
use inkpass::{Pass, Preset, glam::Vec2};

use super::{
    browser::Errand,
    navigation, scene_panel,
    studio::{Open, Studio, Viewing},
};
use crate::report::Outcome;

/// Every pass that makes a picture, in the order of the number keys.
pub const PASSES: [Pass; 8] =
    [Pass::Final, Pass::Depth, Pass::Normal, Pass::Id, Pass::Albedo, Pass::Cel, Pass::Edges, Pass::Overlay];

pub const HELP: &[(&str, &str)] = &[
    ("Drag", "orbit"),
    ("Right, middle or Shift drag", "pan"),
    ("Wheel or pinch", "zoom to the cursor"),
    ("Shift and two fingers", "pan"),
    ("Ctrl drag", "move the light"),
    ("Click", "choose a material"),
    ("Double-click", "focus"),
    ("Space", "play or pause"),
    ("F", "frame all"),
    ("O", "orthographic"),
    ("C", "next camera"),
    ("P, Shift+P, 1 to 8", "passes"),
    ("[ and ]", "presets"),
    ("H", "hide the panel"),
    ("R", "reload"),
    ("Ctrl+O", "open"),
    ("Ctrl+S", "save the style"),
    ("Ctrl+Shift+S", "save the scene"),
    ("F12", "screenshot"),
];

fn stepped<T: Copy + PartialEq>(all: &[T], current: T, forward: bool) -> T {
    let at = all.iter().position(|&one| one == current).unwrap_or(0);
    all[(at + if forward { 1 } else { all.len() - 1 }) % all.len()]
}

pub fn keys(ui: &egui::Ui, studio: &mut Studio) -> Outcome {
    if ui.egui_wants_keyboard_input() || studio.browser.is_some() {
        return Ok(());
    }
    let pressed = |event: &egui::Event| match *event {
        egui::Event::Key { key, pressed: true, modifiers, .. } => Some((key, modifiers)),
        _ => None,
    };
    let presses: Vec<(Key, Modifiers)> = ui.input(|input| input.events.iter().filter_map(pressed).collect());
    presses.into_iter().try_for_each(|(key, modifiers)| press(studio, key, modifiers))
}

fn press(studio: &mut Studio, key: Key, modifiers: Modifiers) -> Outcome {
    let Studio { open: Some(open), viewing, .. } = studio else { return Ok(()) };
    match key {
        Key::O if modifiers.command => studio.browse(Errand::Open),
        Key::S if modifiers.command => {
            studio.browse(if modifiers.shift { Errand::SaveScene } else { Errand::SaveStyle })
        }
        Key::F12 => studio.browse(Errand::Screenshot),
        Key::R => studio.reload(),
        Key::Space => scene_panel::toggle_playing(open)?,
        Key::F => navigation::frame_all(open, viewing)?,
        Key::O => navigation::toggle_orthographic(open, viewing)?,
        Key::C => {
            let next = open
                .stage()
                .shot
                .name
                .as_ref()
                .and_then(|name| name.parse::<usize>().ok())
                .map_or(0, |index| index + 1);
            navigation::use_file_camera(open, Some(next).filter(|&next| next < navigation::file_cameras(open).len()));
        }
        Key::P => viewing.pass = stepped(&PASSES, viewing.pass, !modifiers.shift),
        Key::H => viewing.shows_panel ^= true,
        Key::OpenBracket | Key::CloseBracket => {
            open.restyle(|style| {
                Ok(style.set("preset", &stepped(&Preset::ALL, style.preset, key == Key::CloseBracket).to_string())?)
            })?;
        }
        digit => {
            viewing.pass = digit
                .name()
                .parse::<usize>()
                .ok()
                .and_then(|number| PASSES.get(number.checked_sub(1)?))
                .copied()
                .unwrap_or(viewing.pass)
        }
    }
    Ok(())
}

pub fn pointer(ui: &egui::Ui, canvas: &egui::Response, open: &mut Open, viewing: &Viewing) -> Outcome {
    let vector = |points: egui::Vec2| Vec2::new(points.x, points.y);
    let (modifiers, scroll, pinch) =
        ui.input(|input| (input.modifiers, vector(input.smooth_scroll_delta()), input.zoom_delta()));
    let (drag, scale) = (vector(canvas.drag_delta()), ui.pixels_per_point());
    if drag != Vec2::ZERO {
        match canvas.dragged_by(PointerButton::Primary) && !modifiers.shift {
            false => navigation::pan(open, viewing, drag * scale)?,
            true if modifiers.command => open.restyle(|style| {
                style.light.from_files = false;
                style.light.yaw = (style.light.yaw + 0.4 * drag.x + 180.0).rem_euclid(360.0) - 180.0;
                style.light.pitch = (style.light.pitch - 0.4 * drag.y).clamp(-90.0, 90.0);
                Ok(())
            })?,
            true => navigation::orbit(open, viewing, drag)?,
        }
    }
    let Some(pixel) = canvas.hover_pos().map(|at| vector(at - canvas.rect.min) * scale) else { return Ok(()) };
    let zoom = pinch * if modifiers.shift { 1.0 } else { (0.003 * scroll.y).exp() };
    if zoom != 1.0 {
        navigation::zoom(open, viewing, pixel, zoom)?;
    } else if scroll != Vec2::ZERO && modifiers.shift {
        navigation::pan(open, viewing, scroll * scale)?;
    }
    if canvas.clicked() {
        let view = open.view(viewing)?;
        let pick = open.loaded.headless.renderer().pick(
            &mut open.loaded.stage.scene,
            &view,
            viewing.size,
            pixel.as_uvec2(),
        )?;
        let material = |pick: inkpass::Pick| {
            Some(open.loaded.stage.scene.instance(pick.instance).ok()?.model().materials()[pick.material].name.clone())
        };
        open.material = pick.and_then(material);
        pick.filter(|_| canvas.double_clicked())
            .map_or(Ok(()), |pick| navigation::focus(open, viewing, pick.position))?;
    }
    Ok(())
}
