//! The dialog for opening and saving files.

use std::path::{Path, PathBuf};

use egui::{Key, ScrollArea, TextEdit, Ui, text::CCursor, text_selection::CCursorRange};

use crate::report::printable;

#[derive(Clone, Copy, PartialEq)]
pub enum Errand {
    Open,
    SaveStyle,
    SaveScene,
    Screenshot,
}

impl Errand {
    pub const ALL: [Self; 4] = [Self::Open, Self::SaveStyle, Self::SaveScene, Self::Screenshot];

    pub fn label(self) -> &'static str {
        ["Open", "Save style", "Save scene", "Screenshot"][self as usize]
    }

    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Open => &["glb", "gltf", "vrm", "vrma", "toml"],
            Self::SaveStyle | Self::SaveScene => &["toml"],
            Self::Screenshot => &["png", "jpg", "jpeg", "webp", "exr"],
        }
    }
}

pub struct Browser {
    errand: Errand,
    folder: PathBuf,
    /// Folders first, each with whether it is one.
    entries: Vec<(bool, String)>,
    name: String,
    is_new: bool,
    /// The file whose replacing the user has been asked about.
    asked_about: Option<PathBuf>,
}

impl Browser {
    pub fn new(errand: Errand, beside: Option<&Path>) -> Self {
        let name = ["", "style.toml", "scene.toml", "screenshot.png"][errand as usize].into();
        let mut browser =
            Self { errand, folder: PathBuf::new(), entries: Vec::new(), name, is_new: true, asked_about: None };
        browser.enter(&Path::new(".").join(beside.and_then(Path::parent).unwrap_or("".as_ref())));
        browser
    }

    /// Gives the file that was chosen, and closes the dialog.
    pub fn show(dialog: &mut Option<Self>, ui: &Ui) -> Option<(Errand, PathBuf)> {
        let browser = dialog.as_mut()?;
        let modal = egui::Modal::new(ui.scope_id().with("browser")).show(ui, |ui| browser.contents(ui));
        let chosen = modal.inner.clone().map(|path| (browser.errand, path));
        dialog.take_if(|_| chosen.is_some() || modal.should_close());
        chosen
    }

    fn enter(&mut self, folder: &Path) {
        self.folder = folder.canonicalize().unwrap_or(folder.into());
        let listed = |path: PathBuf| {
            let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?;
            (path.is_dir() || self.takes(&path)).then(|| (path.is_dir(), name.to_owned()))
        };
        let found = std::fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        self.entries = [(true, "..".into())].into_iter().chain(found.filter_map(listed)).collect();
        self.entries.sort_by_key(|(is_folder, name)| (!is_folder, name.to_lowercase()));
    }

    fn takes(&self, path: &Path) -> bool {
        path.extension()
            .is_some_and(|extension| self.errand.extensions().iter().any(|known| extension.eq_ignore_ascii_case(known)))
    }

    fn contents(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        ui.set_width(480.0);
        ui.heading(self.errand.label());
        ui.weak(printable(self.folder.display()));
        let (mut entered, mut confirmed) = (None, false);
        let list = ScrollArea::vertical().max_height(300.0).min_scrolled_height(300.0).auto_shrink(false);
        list.show_rows(ui, ui.spacing().interact_size.y, self.entries.len(), |ui, rows| {
            for (is_folder, name) in &self.entries[rows] {
                let row = ui.selectable_label(*name == self.name, printable(name) + if *is_folder { "/" } else { "" });
                if row.clicked() && *is_folder {
                    entered = Some(self.folder.join(name));
                } else if row.clicked() {
                    (self.name, confirmed) = (name.clone(), row.double_clicked());
                }
            }
        });
        let mut field =
            TextEdit::singleline(&mut self.name).desired_width(f32::INFINITY).hint_text("a name or a path").show(ui);
        confirmed |= field.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if std::mem::take(&mut self.is_new) {
            field
                .state
                .cursor
                .set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(self.name.chars().count()))));
            field.state.store(ui, field.response.id);
            field.response.request_focus();
        }

        let mut path = self.folder.join(&self.name);
        if self.errand != Errand::Open && !path.is_dir() && !self.takes(&path) {
            path.add_extension(self.errand.extensions()[0]);
        }
        let is_asking = self.asked_about.as_ref() == Some(&path);
        ui.horizontal(|ui| {
            confirmed |= ui.button(if is_asking { "Replace" } else { self.errand.label() }).clicked();
            ui.button("Cancel").clicked().then(|| ui.close());
            is_asking.then(|| ui.colored_label(egui::Color32::DARK_RED, "That file exists."));
        });
        if let Some(folder) = entered {
            self.enter(&folder);
        } else if confirmed && path.is_dir() {
            self.enter(&path);
            (self.name, self.is_new) = (String::new(), true);
        } else if confirmed && self.errand != Errand::Open && path.exists() && !is_asking {
            (self.asked_about, self.is_new) = (Some(path), true);
        } else if confirmed {
            return Some(path);
        }
        None
    }
}
