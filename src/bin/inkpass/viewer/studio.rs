//! The viewer's state, and one frame of it.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use inkpass::{Aa, Gpu, Pass, Stage, Style, View, check_output, glam::UVec2, write_file};

use super::{
    blit::Blitter,
    browser::{Browser, Errand},
    canvas::Canvas,
    controls,
    loader::{Job, Loaded, Request, Watch},
    navigation, panel,
    scene_panel::NodeRows,
    screen::Screen,
};
use crate::{
    options::ViewArgs,
    report::{self, Outcome, printable},
};

pub struct Studio {
    pub request: Request,
    pub open: Option<Open>,
    pub viewing: Viewing,
    pub browser: Option<Browser>,
    pub job: Option<Job>,
    /// The last thing that went wrong, or was saved.
    pub notice: Option<Result<String, String>>,
    canvas: Canvas,
    watch: Option<Watch>,
    gpu: Gpu,
    context: egui::Context,
}

/// The scene on show.
pub struct Open {
    pub loaded: Loaded,
    pub rows: NodeRows,
    /// The name of the material that was clicked.
    pub material: Option<String>,
    /// When the clock was last read, if it is running.
    pub playing: Option<Instant>,
    pub speed: f64,
    /// Set by anything that changes the picture but not the view or the time.
    pub is_stale: bool,
    pub has_moved: bool,
    style_as_loaded: Style,
}

/// Choices that outlast a scene.
pub struct Viewing {
    pub pass: Pass,
    /// A second pass, shown to the right of `wipe`.
    pub beside: Option<Pass>,
    pub wipe: f32,
    pub aa: Aa,
    pub shows_panel: bool,
    pub size: UVec2,
}

pub fn title(file: Option<&Path>) -> String {
    format!(
        "inkpass - {}",
        printable(file.and_then(Path::file_name).map_or("demo".into(), |name| name.to_string_lossy()))
    )
}

impl Open {
    fn new(loaded: Loaded) -> Self {
        let stage = &loaded.stage;
        let moves = stage.duration() > 0.0
            || stage
                .scene
                .overlay
                .sprites
                .iter()
                .filter_map(|sprite| sprite.effects.as_ref())
                .any(|effects| effects.rain.is_some() || effects.water.is_some() || !effects.user.is_empty());
        let (rows, style_as_loaded) = (NodeRows::new(&stage.scene), stage.scene.style().clone());
        Self {
            rows,
            material: None,
            playing: moves.then(Instant::now),
            speed: 1.0,
            is_stale: true,
            has_moved: false,
            style_as_loaded,
            loaded,
        }
    }

    /// Keeps the user's place across a reload, and their style unless a file has changed it.
    fn carry_on_from(&mut self, before: Self) -> Outcome {
        let (stage, old) = (&mut self.loaded.stage, before.loaded.stage);
        if self.style_as_loaded == before.style_as_loaded {
            stage.scene.set_style(old.scene.style().clone())?;
        }
        if before.has_moved {
            stage.shot = old.shot.clone();
        }
        for (instance, earlier) in
            stage.scene.instances_mut().zip(old.scene.instances()).filter(|(instance, _)| instance.clip().is_none())
        {
            _ = earlier.clip().map(|clip| instance.play_named(clip.name()));
        }
        (self.material, self.playing, self.speed, self.has_moved) =
            (before.material, before.playing, before.speed, before.has_moved);
        Ok(stage.set_time(old.scene.time)?)
    }

    pub fn stage(&mut self) -> &mut Stage {
        &mut self.loaded.stage
    }

    pub fn view(&mut self, viewing: &Viewing) -> Outcome<View> {
        let camera = self.loaded.stage.camera_for(&self.loaded.extent, viewing.size)?;
        Ok(View { pass: viewing.pass, aa: viewing.aa, ..View::new(camera) })
    }

    pub fn restyle(&mut self, change: impl FnOnce(&mut Style) -> Outcome) -> Outcome {
        let mut style = self.stage().scene.style().clone();
        change(&mut style)?;
        self.is_stale = true;
        Ok(self.stage().scene.set_style(style)?)
    }

    fn advance(&mut self, context: &egui::Context) -> Outcome {
        let Some(last) = &mut self.playing else { return Ok(()) };
        let seconds = std::mem::replace(last, Instant::now()).elapsed().min(Duration::from_millis(250)).as_secs_f64();
        context.request_repaint();
        let time = self.loaded.stage.scene.time + seconds * self.speed;
        Ok(self.stage().set_time(time)?)
    }
}

impl Studio {
    pub fn new(args: &ViewArgs, screen: &Screen) -> Self {
        let (gpu, context) = (&screen.gpu, screen.context());
        context.set_theme(egui::Theme::Light);
        let request = Request { file: args.file.clone(), options: args.shared.clone() };
        Self {
            job: Some(Job::start(request.clone(), gpu, context)),
            request,
            open: None,
            viewing: Viewing {
                pass: args.pass,
                beside: None,
                wipe: 0.5,
                aa: args.shared.aa,
                shows_panel: true,
                size: UVec2::ONE,
            },
            browser: None,
            notice: None,
            canvas: Canvas::new(Blitter::new(&gpu.device, screen.format())),
            watch: None,
            gpu: gpu.clone(),
            context: context.clone(),
        }
    }

    /// It fails only if the first file cannot be opened. Later trouble is shown, and the scene stays.
    pub fn show(&mut self, ui: &mut egui::Ui) -> Outcome {
        match self.job.as_mut().and_then(Job::poll) {
            Some(Err(error)) if self.open.is_none() => return Err(error),
            Some(outcome) => self.attempt(|studio| studio.finish_loading(outcome)),
            None => {}
        }
        if self.watch.as_mut().is_some_and(Watch::has_changed) {
            self.reload();
        }
        if let Some(file) = ui.input(|input| input.raw.dropped_files.last().map(|file| file.path().to_owned())) {
            self.open_file(file);
        }
        self.attempt(|studio| controls::keys(ui, studio));
        self.attempt(|studio| studio.open.as_mut().map_or(Ok(()), |open| open.advance(ui)));
        self.attempt(|studio| panel::show(ui, studio));
        self.attempt(|studio| {
            let Self { open: Some(open), viewing, canvas, gpu, .. } = studio else { return Ok(()) };
            let response = canvas.take_space(ui, viewing);
            controls::pointer(ui, &response, open, viewing)?;
            canvas.paint(ui, response.rect, gpu, open, viewing)
        });
        if let Some((errand, path)) = Browser::show(&mut self.browser, ui) {
            self.attempt(|studio| studio.run_errand(errand, path));
        }
        panel::notices(ui, self);
        Ok(())
    }

    pub fn reload(&mut self) {
        self.job = Some(Job::start(self.request.clone(), &self.gpu, &self.context));
    }

    pub fn browse(&mut self, errand: Errand) {
        self.browser = Some(Browser::new(errand, self.request.file.as_deref()));
    }

    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Outcome) {
        if let Some(message) =
            step(self).err().map(printable).filter(|message| self.notice != Some(Err(message.clone())))
        {
            report::error(&message, 1);
            self.notice = Some(Err(message));
            self.context.request_repaint();
        }
    }

    /// A style or a VRM Animation applies to the scene on show; anything else replaces it.
    fn open_file(&mut self, path: PathBuf) {
        let mut request = self.request.clone();
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("vrma") => request.options.animation = vec![path.to_string_lossy().into()],
            Some("toml") if Style::load(&path).is_ok() => request.options.use_style_file(&path),
            _ => request = Request { file: Some(path), options: request.options.for_any_file() },
        }
        self.job = Some(Job::start(request, &self.gpu, &self.context));
    }

    fn finish_loading(&mut self, outcome: Outcome<Loaded>) -> Outcome {
        let request = self.job.take().map_or(self.request.clone(), |job| job.request);
        let mut open = Open::new(outcome?);
        if let Some(before) = self.open.take().filter(|_| request.file == self.request.file) {
            open.carry_on_from(before).unwrap_or_else(report::warning);
        }
        let files = request.options.inputs(open.stage());
        self.notice = Some(open.stage().warnings().join("\n")).filter(|warnings| !warnings.is_empty()).map(Ok);
        (self.open, self.request) = (Some(open), request);
        self.watch = Some(
            Watch::new(files, &self.context).map_err(|cause| format!("files will not reload when saved: {cause}"))?,
        );
        Ok(())
    }

    fn run_errand(&mut self, errand: Errand, path: PathBuf) -> Outcome {
        let Some(open) = self.open.as_mut().filter(|_| errand != Errand::Open) else {
            self.open_file(path);
            return Ok(());
        };
        // A style or a scene may be saved over the file of its own kind that it came from.
        let mut inputs = self.request.options.inputs(open.stage());
        inputs.retain(|input| match errand {
            Errand::SaveStyle => Style::load(input).is_err(),
            Errand::SaveScene => {
                Some(input)
                    != self
                        .request
                        .file
                        .as_ref()
                        .filter(|file| file.extension().is_some_and(|e| e.eq_ignore_ascii_case("toml")))
            }
            _ => true,
        });
        check_output(&path, &inputs)?;
        let folder = path.parent().unwrap_or(&path);
        match errand {
            Errand::SaveStyle => write_file(&path, open.stage().scene.style().to_toml_in(folder).as_bytes())?,
            Errand::SaveScene => {
                if open.stage().shot.is_automatic() && open.stage().shot.keys.is_empty() {
                    navigation::take_over(open, &self.viewing)?;
                }
                open.stage().size = Some(self.viewing.size);
                write_file(&path, open.stage().to_toml(folder).as_bytes())?;
            }
            _ => {
                let view = open.view(&self.viewing)?;
                open.loaded.headless.save(&mut open.loaded.stage.scene, &view, self.viewing.size, &path)?;
            }
        }
        self.notice = Some(Ok(format!("Saved {}", printable(path.display()))));
        Ok(())
    }
}
