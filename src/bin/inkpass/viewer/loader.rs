//! Loads in the background, and loads again when a file is saved.

use std::{
    path::PathBuf,
    sync::mpsc::{Receiver, channel},
    time::{Duration, Instant, SystemTime},
};

use inkpass::{Color, Extent, Gpu, Headless, Stage, View};
use notify_debouncer_mini::{DebouncedEventBatch, Debouncer, new_debouncer, notify};

use super::fonts;
use crate::{options::Shared, report::Outcome};

#[derive(Clone)]
pub struct Request {
    pub file: Option<PathBuf>,
    pub options: Shared,
}

/// A scene that is on the GPU and ready to draw.
pub struct Loaded {
    pub stage: Stage,
    pub headless: Headless,
    pub extent: Extent,
}

enum Report {
    Step(f32, &'static str),
    Done(Box<Outcome<Loaded>>),
}

pub struct Job {
    pub request: Request,
    pub began: Instant,
    /// The share done, and what is being done.
    pub progress: (f32, &'static str),
    reports: Receiver<Report>,
}

/// The space that a stage takes up over its loop.
pub fn extent_of(stage: &mut Stage) -> Outcome<Extent> {
    let (duration, now) = (stage.duration(), stage.scene.time);
    let times: Vec<f64> =
        (0..if duration > 0.0 { 8 } else { 1 }).map(|step| now + duration * f64::from(step) / 8.0).collect();
    // Navigation needs it even where the camera does not.
    let camera = stage.shot.name.take();
    let extent = stage.extent(&times);
    stage.shot.name = camera;
    Ok(extent?)
}

impl Job {
    pub fn start(request: Request, gpu: &Gpu, context: &egui::Context) -> Self {
        let (sender, reports) = channel();
        let (asked, gpu, context) = (request.clone(), gpu.clone(), context.clone());
        std::thread::spawn(move || {
            let report = |report: Report| {
                _ = sender.send(report);
                context.request_repaint();
            };
            let load = || {
                let mut stage = asked.options.stage(asked.file.as_deref())?;
                if stage.scene.background == Color::TRANSPARENT {
                    stage.scene.background = Color::PAPER;
                }
                report(Report::Step(0.4, "Measuring"));
                let extent = extent_of(&mut stage)?;
                fonts::cover_names(&stage, &context);
                report(Report::Step(0.55, "Sending to the GPU"));
                // One small frame does the uploading and compiling here, off the window's thread.
                let (mut headless, view) =
                    (Headless::on(&gpu.device, &gpu.queue), View::new(stage.camera_for(&extent, [64, 64])?));
                headless.renderer().set_rasterizer(asked.options.rasterizer);
                headless.render(&mut stage.scene, &View { aa: asked.options.aa, ..view }, [64, 64])?;
                Ok(Loaded { stage, headless, extent })
            };
            report(Report::Done(Box::new(load())));
        });
        Self { request, began: Instant::now(), progress: (0.05, "Reading"), reports }
    }

    pub fn poll(&mut self) -> Option<Outcome<Loaded>> {
        loop {
            match self.reports.try_recv().ok()? {
                Report::Step(share, doing) => self.progress = (share, doing),
                Report::Done(outcome) => return Some(*outcome),
            }
        }
    }
}

/// Tells when any of some files has been saved.
pub struct Watch {
    files: Vec<(PathBuf, Option<(SystemTime, u64)>)>,
    events: Receiver<()>,
    _watcher: Debouncer<notify::RecommendedWatcher>,
}

fn stamp(path: &PathBuf) -> Option<(SystemTime, u64)> {
    std::fs::metadata(path).and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok()
}

impl Watch {
    pub fn new(files: Vec<PathBuf>, context: &egui::Context) -> Outcome<Self> {
        let files: Vec<PathBuf> = files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        let ((sender, events), context, watched) = (channel(), context.clone(), files.clone());
        let mut watcher = new_debouncer(
            Duration::from_millis(150),
            move |batch: notify_debouncer_mini::DebounceEventResult| {
                if !matches!(batch, Ok(DebouncedEventBatch::Events(events)) if !events.iter().any(|event| watched.contains(&event.path)))
                {
                    _ = sender.send(());
                    context.request_repaint();
                }
            },
        )?;
        // Folders are watched, since editors save by replacing the file.
        for folder in files.iter().filter_map(|file| file.parent()) {
            watcher.watcher().watch(folder, notify::RecursiveMode::NonRecursive)?;
        }
        Ok(Self {
            files: files.into_iter().map(|file| (file.clone(), stamp(&file))).collect(),
            events,
            _watcher: watcher,
        })
    }

    pub fn has_changed(&mut self) -> bool {
        // Reading a file raises events too, so they only prompt a look at its time and size.
        let mut differs =
            |(file, known): &mut (PathBuf, Option<(SystemTime, u64)>)| std::mem::replace(known, stamp(file)) != *known;
        self.events.try_iter().count() > 0
            && self.files.iter_mut().map(&mut differs).filter(|&differs| differs).count() > 0
    }
}
