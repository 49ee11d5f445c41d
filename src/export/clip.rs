//! Renders a clip. The GPU draws one frame while the last is read back and an earlier one is encoded.

use std::{f32::consts::TAU, path::Path, sync::mpsc};

use glam::{Quat, UVec2, Vec3};

use super::{
    ClipOptions, ExportError, Headless,
    clip_sinks::{ClipFormat, gif_pixel},
    clip_timing::Timing,
    headless::Pending,
    palette::Palette,
};
use crate::{Extent, Image, Stage, View};

/// Poses that the automatic camera is fitted to.
const FITTED_POSES: u32 = 24;
/// Frames that a shared palette is chosen from.
const PALETTE_FRAMES: u32 = 8;

/// A stage, and how each frame of its clip is seen.
struct Filming<'a> {
    stage: &'a mut Stage,
    options: &'a ClipOptions,
    timing: &'a Timing,
    size: UVec2,
    extent: Extent,
    pivot: Vec3,
}

impl<'a> Filming<'a> {
    fn new(
        stage: &'a mut Stage,
        options: &'a ClipOptions,
        timing: &'a Timing,
        size: UVec2,
    ) -> Result<Self, ExportError> {
        let times: Vec<f64> = timing.spread(FITTED_POSES).map(|frame| timing.time(frame)).collect();
        let mut extent = if options.turntable {
            stage.extent_within(&times, crate::scene::VERTEX_BUDGET)?
        } else {
            stage.extent(&times)?
        };
        let pivot =
            stage.shot.target.map(Vec3::from).or(extent.bounds().map(|bounds| bounds.center())).unwrap_or_default();
        if options.turntable {
            extent = extent.swept(pivot);
        }
        Ok(Self { stage, options, timing, size, extent, pivot })
    }

    fn start(&mut self, headless: &mut Headless, frame: u32) -> Result<Pending, ExportError> {
        self.stage.set_time(self.timing.time(frame))?;
        let mut camera = self.stage.camera_for(&self.extent, self.size)?;
        if self.options.turntable {
            camera = camera.orbited(self.pivot, Quat::from_rotation_y(-TAU * frame as f32 / self.timing.frames as f32));
        }
        let view = View { pass: self.options.pass, aa: self.options.aa, ..View::new(camera) };
        Ok(headless.start(&mut self.stage.scene, &view, self.size, wgpu::TextureFormat::Rgba8Unorm)?)
    }

    /// From frames of the whole clip, so that a part of it gets the same palette.
    fn palette(
        &mut self,
        headless: &mut Headless,
        colors: u32,
        seen_as: fn([u8; 4]) -> [u8; 4],
    ) -> Result<Palette, ExportError> {
        let mut pixels: Vec<[u8; 4]> = Vec::new();
        for frame in self.timing.spread(PALETTE_FRAMES) {
            let pending = self.start(headless, frame)?;
            let image = headless.finish(pending)?;
            pixels.extend(
                image.pixels().iter().step_by(image.pixels().len() / 1_000_000 * 2 + 1).map(|&pixel| seen_as(pixel)),
            );
        }
        Ok(Palette::new([&pixels[..]], colors))
    }
}

impl Headless {
    /// Writes a clip that starts at the scene's time. The name decides the format: `.gif`; `.png` or
    /// `.apng`; numbered PNGs, as `frame%04d.png` or `frame####.png`; or, through ffmpeg, `.mp4` or `.webm`.
    /// `progress` is told the frames done and the frames in all.
    pub fn save_clip(
        &mut self,
        stage: &mut Stage,
        options: &ClipOptions,
        size: impl Into<UVec2>,
        path: impl AsRef<Path>,
        mut progress: impl FnMut(u32, u32),
    ) -> Result<(), ExportError> {
        let (path, size, began) = (path.as_ref(), size.into(), stage.scene.time);
        let timing = Timing::new(options, began, stage.duration())?;
        let format = ClipFormat::of(path, &timing, &stage.sources())?;
        let (colors, is_gif) = (Palette::size_for(&stage.scene, options.pass), format == ClipFormat::Gif);
        let mut filming = Filming::new(stage, options, &timing, size)?;
        let palette = match colors.or(is_gif.then_some(255)) {
            Some(colors) => Some(filming.palette(self, colors, if is_gif { gif_pixel } else { |pixel| pixel })?),
            None => None,
        };

        let outcome = std::thread::scope(|threads| {
            let (frames, queue) = mpsc::sync_channel::<Image>(2);
            let encoder = threads.spawn(|| format.write(path, size, &timing, palette, queue));
            let draw = || {
                let mut drawn = None;
                for frame in timing.range.clone().map(Some).chain([None]) {
                    let next = frame.map(|frame| filming.start(self, frame)).transpose()?;
                    if let Some(pending) = std::mem::replace(&mut drawn, next) {
                        // The encoder has failed, and will say why.
                        let Ok(()) = frames.send(self.finish(pending)?) else { break };
                    }
                    progress(frame.unwrap_or(timing.range.end) - timing.range.start, timing.range.len() as u32);
                }
                drop(frames);
                Ok::<(), ExportError>(())
            };
            draw().and(encoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        stage.set_time(began)?;
        outcome
    }
}
