//! Which moments a clip shows.

use std::ops::Range;

use super::ExportError;
use crate::{Aa, Pass};

const USUAL_FPS: f64 = 30.0;
const TURN_SECONDS: f64 = 4.0;
const MOST_FRAMES: u32 = 10_000_000;

/// What a clip shows. Unless both `frames` and `fps` are given, it spans a whole number of the
/// scene's loops, and so loops without a seam.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClipOptions {
    /// By default one loop, or one turn of about four seconds.
    pub frames: Option<u32>,
    /// Frames a second; by default about 30.
    pub fps: Option<f64>,
    /// Takes the camera once round the scene.
    pub turntable: bool,
    /// Holds each pose for this many frames; 2 animates on twos. The turntable still moves every frame.
    pub step: Option<u32>,
    /// Renders only these frames, with the pixels and numbers that they have in the whole clip.
    pub range: Option<Range<u32>>,
    /// The pass to show.
    pub pass: Pass,
    /// How edges are smoothed.
    pub aa: Aa,
}

pub(super) struct Timing {
    pub frames: u32,
    /// For playing it back.
    pub fps: f64,
    pub range: Range<u32>,
    start: f64,
    seconds: f64,
    step: u32,
}

impl Timing {
    pub fn new(options: &ClipOptions, start: f64, loop_seconds: f64) -> Result<Self, ExportError> {
        let rate = options.fps.unwrap_or(USUAL_FPS);
        let wanted = match options.frames {
            Some(frames) => f64::from(frames) / rate,
            None if options.turntable => TURN_SECONDS,
            None => loop_seconds,
        };
        let is_exact = loop_seconds <= 0.0 || (options.frames.is_some() && options.fps.is_some());
        let seconds = if is_exact { wanted } else { (wanted / loop_seconds).round().max(1.0) * loop_seconds };
        let frames = options.frames.unwrap_or(((seconds * rate).round() as u32).max(1));
        let range = options.range.clone().map_or(0..frames, |range| range.start..range.end.min(frames));
        if !(0.01..=1000.0).contains(&rate) || !(1..=MOST_FRAMES).contains(&frames) {
            return Err(ExportError::Options(format!(
                "a clip needs 1 to {MOST_FRAMES} frames, at 0.01 to 1000 a second"
            )));
        }
        if range.is_empty() {
            return Err(ExportError::Options(format!(
                "the frame range has none of the clip's frames, which are 0..{frames}"
            )));
        }
        let fps = if options.fps.is_none() && seconds > 0.0 { f64::from(frames) / seconds } else { rate };
        Ok(Self { frames, fps, range, start, seconds, step: options.step.unwrap_or(1).max(1) })
    }

    pub fn time(&self, frame: u32) -> f64 {
        self.start + self.seconds * f64::from(frame / self.step * self.step) / f64::from(self.frames)
    }

    /// At most `count` frames, spread over the whole clip.
    pub fn spread(&self, count: u32) -> impl Iterator<Item = u32> {
        let count = count.min(self.frames);
        (0..count).map(move |at| at * self.frames / count)
    }

    /// How long a frame shows in whole ticks, such that rounding does not add up.
    pub fn ticks(&self, frame: u32, per_second: f64) -> u16 {
        let end = |frames: u32| (f64::from(frames) * per_second / self.fps).round();
        (end(frame + 1) - end(frame)) as u16
    }
}
