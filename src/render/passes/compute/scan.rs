//! Scans triangles into a buffer of samples. See `scan.wesl`.

use wgpu::BufferUsages;

use super::Canvas;
use crate::{
    gpu::{Mirror, Recorder, RenderError, Stretchy, Workspace, gpu_struct},
    render::{
        draw_list::{DrawList, Span},
        resident::{Batch, Resident},
    },
    shader::{Features, Program},
};

/// A thread takes up to this many triangles, once there are threads enough to fill a GPU.
const THREAD_TRIANGLES: u32 = 8;
const ENOUGH_THREADS: u64 = 1 << 16;
/// These two match `scan.wesl`.
const SPARE_STRIPS: usize = 1 << 19;
const JOB_THREADS: u32 = 64;

gpu_struct! {
    struct Job {
        run: u32,
        first_thread: u32,
        threads: u32,
    }
}

gpu_struct! {
    struct Strip {
        placement: u32,
        triangle_and_share: u32,
    }
}

pub(in crate::render) struct Scanner {
    jobs: Mirror<Job>,
    /// For each place in the list's `near_first` and one more, the jobs before it.
    starts: Vec<u32>,
    /// The texels of one shadow map, which are zero between maps.
    pub shadow_depths: Stretchy,
}

impl Scanner {
    pub fn new() -> Self {
        let shadow_depths = Stretchy::new("shadow texels", BufferUsages::empty());
        let jobs = Mirror::new("groups of triangles", BufferUsages::empty());
        Self { jobs, starts: Vec::new(), shadow_depths }
    }

    /// Shares out the triangles of every span that is scanned.
    pub fn plan(&mut self, recorder: &mut Recorder<'_>, list: &DrawList) -> Result<(), RenderError> {
        let mut jobs = Vec::new();
        self.starts.clear();
        self.starts.resize(list.runs.len() + 1, 0);
        for span in list.waves.iter().chain(list.shadows.iter().map(|(_, span)| span)).filter(|span| span.computed) {
            self.starts[span.runs.start] = jobs.len() as u32;
            let enough = if recorder.context.is_cpu { 1 } else { ENOUGH_THREADS };
            let share = (span.triangles / enough).clamp(1, THREAD_TRIANGLES.into()) as u32;
            for place in span.runs.clone() {
                let run = list.near_first[place];
                let draw = list.runs[run as usize].draw;
                let threads = (draw.index_count / 3).div_ceil(share);
                let firsts = (0..threads * draw.instance_count).step_by(JOB_THREADS as usize);
                jobs.extend(firsts.map(|first_thread| Job { run, first_thread, threads }));
                self.starts[place + 1] = jobs.len() as u32;
            }
        }
        if !jobs.is_empty() {
            recorder.offer("jobs", &self.jobs.upload(recorder.context, jobs)?);
        }
        Ok(())
    }

    /// Draws a span into what is offered as `nearest`. Gives the number of dispatches.
    pub fn scan(
        &mut self,
        recorder: &mut Recorder<'_>,
        label: &'static str,
        (resident, list): (&Resident, &DrawList),
        span: &Span,
        canvas: Canvas,
        features: &dyn Fn(&Batch) -> Features,
    ) -> Result<u64, RenderError> {
        // This bounds the queue. Its memory matters more to a software rasteriser than a dispatch does.
        let most_jobs: u32 = if recorder.context.is_cpu { 1 << 9 } else { 1 << 13 };
        let most_triangles =
            most_jobs.min(self.starts[span.runs.end] - self.starts[span.runs.start]).next_power_of_two()
                * (JOB_THREADS * THREAD_TRIANGLES);
        let queue = recorder.workspace::<Strip>(Workspace::List, most_triangles as usize + SPARE_STRIPS)?;
        recorder.offer("queue", &queue);

        let (mut place, mut dispatches) = (span.runs.start, 0);
        for alike in list.depth_groups(span) {
            let run = &list.runs[alike[0] as usize];
            let batch = &resident.batches[run.batch as usize];
            let kernel = |name: &'static str| {
                Program::kernel("scan", name, (features(batch) | Features::COMPUTED).with_varyings())
            };
            let material = [(&resident.layouts.material, &batch.material.bind_group)];
            let jobs = self.starts[place]..self.starts[place + alike.len()];
            for first in jobs.clone().step_by(most_jobs as usize) {
                canvas.offer(recorder, batch, run.mirrored, first);
                let over_queue = recorder.offer_tally()?;
                let over_jobs = glam::UVec2::new(most_jobs.min(jobs.end - first), 1);
                recorder.dispatch_with(label, &kernel("scan_small"), &material, over_jobs);
                recorder.dispatch_with(label, &kernel("scan_large"), &material, over_queue);
                dispatches += 1;
            }
            place += alike.len();
        }
        Ok(dispatches)
    }
}
