//! `inkpass bench`. It uses the public API alone, animates and draws every frame in full, and
//! measures wall time from an idle GPU to an idle GPU.

mod sprites;

use std::{
    collections::VecDeque,
    path::PathBuf,
    time::{Duration, Instant},
};

use inkpass::{Color, Extent, Gpu, Headless, Scene, Stage, Target, View, check_output, glam::UVec2, wgpu};
use serde_json::{Map, Value, json};

use crate::{
    options::Shared,
    report::{self, Outcome},
};
use sprites::Bouncing;

const SECONDS_PER_FRAME: f64 = 1.0 / 60.0;
/// As a swap chain would allow.
const IN_FLIGHT: usize = 3;
const PROFILED_FRAMES: u32 = 5;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  inkpass bench model.glb --animation 0 --size 1920x1080 --profile\n  inkpass bench --sprites 100000"
)]
pub struct Args {
    /// A .gltf, .glb, .vrm or scene .toml file; by default the demo, unless --sprites is given
    file: Option<PathBuf>,
    /// Frames to time
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Frames to draw first
    #[arg(long, default_value_t = 10)]
    warmup: u32,
    /// Adds this many bouncing 32x32 sprites
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=inkpass::limits::SPRITES as i64))]
    sprites: Option<u32>,
    /// Saves the last frame
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
    /// Adds the GPU's time in each pass
    #[arg(long)]
    profile: bool,
    /// Turns culling and levels of detail off
    #[arg(long)]
    no_optimize: bool,
    #[command(flatten)]
    shared: Shared,
}

struct Bench<'a> {
    args: &'a Args,
    gpu: Gpu,
    headless: Headless,
    target: wgpu::TextureView,
    size: UVec2,
    stage: Stage,
    extent: Extent,
    sprites: Bouncing,
    queued: VecDeque<wgpu::SubmissionIndex>,
    waited: Duration,
}

impl Bench<'_> {
    fn view(&mut self) -> Outcome<View> {
        let camera = self.stage.camera_for(&self.extent, self.size)?;
        Ok(View { aa: self.args.shared.aa, optimize: !self.args.no_optimize, ..View::new(camera) })
    }

    fn frame(&mut self) -> Outcome {
        if let Some(oldest) = (self.queued.len() == IN_FLIGHT).then(|| self.queued.pop_front()) {
            self.wait(oldest)?;
        }
        self.stage.set_time(self.stage.scene.time + SECONDS_PER_FRAME)?;
        self.sprites.advance(&mut self.stage.scene, SECONDS_PER_FRAME as f32);
        let view = self.view()?;
        self.queued.push_back(self.headless.renderer().render(&mut self.stage.scene, &view, &self.target)?);
        Ok(())
    }

    /// `None` waits for everything.
    fn wait(&mut self, submission_index: Option<wgpu::SubmissionIndex>) -> Outcome {
        let began = Instant::now();
        self.gpu.device.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
        self.waited += began.elapsed();
        Ok(())
    }

    fn pass_times(&mut self) -> Outcome<Value> {
        self.headless.renderer().set_timing(true);
        let mut means = Map::new();
        for _ in 0..PROFILED_FRAMES {
            self.frame()?;
            for pass in self.headless.renderer().pass_times()? {
                let mean = means.entry(pass.name).or_insert(0.0.into());
                *mean = rounded(mean.as_f64().unwrap_or(0.0) + pass.milliseconds / f64::from(PROFILED_FRAMES)).into();
            }
        }
        Ok(means.into())
    }
}

pub fn run(args: &Args, began: Instant) -> Outcome {
    let load = || {
        if args.file.is_none() && args.sprites.is_some() {
            Ok(Scene::new().into())
        } else {
            args.shared.stage(args.file.as_deref())
        }
    };
    let (gpu, stage) = rayon::join(Gpu::headless, load);
    let (mut stage, gpu): (Stage, Gpu) = (stage?, gpu?);
    args.screenshot.iter().try_for_each(|path| check_output(path, &args.shared.inputs(&stage)))?;
    if stage.scene.background == Color::TRANSPARENT {
        stage.scene.background = Color::PAPER;
    }
    let size = args.shared.size_for(&stage);
    let mut bench = Bench {
        args,
        headless: Headless::on(&gpu.device, &gpu.queue),
        target: target(&gpu.device, size)?,
        gpu,
        size,
        extent: stage.extent(&[stage.scene.time])?,
        sprites: Bouncing::add(&mut stage.scene, args.sprites.unwrap_or(0), size.as_vec2()),
        stage,
        queued: VecDeque::new(),
        waited: Duration::ZERO,
    };
    bench.headless.renderer().set_rasterizer(args.shared.rasterizer);
    bench.frame().and_then(|()| bench.wait(None))?;
    let load_time = began.elapsed();
    (0..args.warmup).try_for_each(|_| bench.frame()).and_then(|()| bench.wait(None))?;

    bench.waited = Duration::ZERO;
    let mut marks = vec![Instant::now()];
    (0..args.frames).try_for_each(|_| bench.frame().map(|()| marks.push(Instant::now())))?;
    bench.wait(None)?;
    let frame_time = marks[0].elapsed() / args.frames;
    let mut gaps: Vec<Duration> = marks.windows(2).map(|pair| pair[1] - pair[0]).collect();
    gaps.sort();

    let (stats, milliseconds) = (bench.headless.renderer().stats(), |time: Duration| rounded(time.as_secs_f64() * 1e3));
    let mut line = json!({
        "adapter": bench.gpu.adapter.get_info().name,
        "load_ms": milliseconds(load_time),
        "frame_ms": milliseconds(frame_time),
        "frame_ms_p99": milliseconds(gaps[gaps.len() * 99 / 100].max(frame_time)),
        "peak_rss_mb": peak_rss_mb(),
        "gpu_wait_ms": milliseconds(bench.waited / args.frames),
        "triangles": stats.triangles,
        "draw_calls": stats.draw_calls,
        "uploaded_bytes": stats.uploaded_bytes,
    });
    if let Some(path) = &args.screenshot {
        let view = bench.view()?;
        bench.headless.save(&mut bench.stage.scene, &view, size, path)?;
    }
    if args.profile {
        line["passes_ms"] = bench.pass_times()?;
    }
    report::result(line)
}

fn target(device: &wgpu::Device, size: UVec2) -> Outcome<wgpu::TextureView> {
    let largest = device.limits().max_texture_dimension_2d;
    if size.max_element() > largest {
        return Err(format!("--size: this GPU draws at most {largest} pixels a side at once").into());
    }
    Ok(Target::texture(device, size, wgpu::TextureFormat::Rgba8UnormSrgb))
}

fn rounded(milliseconds: f64) -> f64 {
    (milliseconds * 1e3).round() / 1e3
}

/// `None` where there is no procfs.
fn peak_rss_mb() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes: u64 =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes / 1024)
}
