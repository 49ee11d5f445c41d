//! The renderer. [`Renderer::draw`] is the frame; each step has a file under `passes/`.

mod cull;
mod draw_list;
mod drawing;
mod lights;
mod mipmaps;
mod overlay;
mod passes;
mod pick;
mod plan;
mod resident;
mod runs;
mod shadow_fit;
mod view;

use std::sync::atomic::Ordering::Relaxed;

pub use pick::Pick;
pub use view::{Aa, Alpha, Pass, Rasterizer, Target, Tile, View};

pub(crate) use plan::Plan;

use crate::{
    Scene,
    gpu::{Context, PassTime, Recorder, RenderError, Scratch},
    shader::Features,
};
use draw_list::DrawList;
use drawing::Geometry;
use passes::{Passes, blended, cel, compose, compute, edges::Inks, ground::Ground, in_place::InPlace, prepass, shadow};
use resident::Resident;

/// What the last frame cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStats {
    /// Draw calls of geometry, over all passes. A multi-draw counts once, as does a dispatch that stands for one.
    pub draw_calls: u64,
    /// Triangles in view at their levels of detail, before occlusion culling.
    pub triangles: u64,
    /// Bytes sent to the GPU.
    pub uploaded_bytes: u64,
    /// Buffers, textures and pipelines made; 0 in a steady frame.
    pub created: u64,
}

/// Draws a [`Scene`] on your device. It keeps a GPU copy of the scene that it last drew, so use one
/// renderer for each scene; any number of views can share it.
///
/// ```
/// # use inkpass::*;
/// # let Gpu { device, queue, .. } = Gpu::headless()?;
/// let texture = Target::texture(&device, [64, 64], wgpu::TextureFormat::Bgra8UnormSrgb);
/// let mut renderer = Renderer::new(&device, &queue);
/// let mut scene = Scene::new();
/// scene.add(&demo::spider());
/// let view = View::new(scene.frame(&Framing::default(), [64, 64]));
/// renderer.render(&mut scene, &view, &texture)?;
/// assert!(renderer.stats().triangles > 0);
/// # Ok::<(), RenderError>(())
/// ```
pub struct Renderer {
    pub(crate) context: Context,
    scratch: Scratch,
    resident: Resident,
    passes: Passes,
    stats: FrameStats,
    rasterizer: Rasterizer,
}

impl Renderer {
    /// A renderer on any device with wgpu's default limits.
    /// [`Gpu::OPTIONAL_FEATURES`](crate::Gpu::OPTIONAL_FEATURES) make it faster.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let context = Context::new(device, queue);
        Self {
            scratch: Scratch::default(),
            resident: Resident::new(&context),
            passes: Passes::new(&context),
            stats: FrameStats::default(),
            rasterizer: Rasterizer::Auto,
            context,
        }
    }

    /// Poses the scene at its time, draws it and submits the work to the queue.
    pub fn render<'a>(
        &mut self,
        scene: &mut Scene,
        view: &View,
        target: impl Into<Target<'a>>,
    ) -> Result<wgpu::SubmissionIndex, RenderError> {
        let target = target.into();
        let plan = Plan::new(view, target.size(), scene.style(), scene.time)?;
        self.render_plan(scene, plan, &target)
    }

    /// What the last frame cost.
    pub fn stats(&self) -> FrameStats {
        self.stats
    }

    /// Chooses what draws solid triangles, to compare the two on your GPU.
    pub fn set_rasterizer(&mut self, rasterizer: Rasterizer) {
        self.rasterizer = rasterizer;
    }

    /// Turns timing of each pass on or off. It needs a device with `TIMESTAMP_QUERY`.
    pub fn set_timing(&mut self, wanted: bool) {
        self.scratch.set_timing(&self.context, wanted);
    }

    /// Waits for the last frame, and gives the GPU's time in each of its passes; none if timing is off.
    pub fn pass_times(&self) -> Result<Vec<PassTime>, RenderError> {
        self.scratch.timer.as_ref().map_or(Ok(Vec::new()), |timer| self.context.guarded(|| timer.read(&self.context)))
    }

    fn render_plan(
        &mut self,
        scene: &mut Scene,
        plan: Plan,
        target: &Target<'_>,
    ) -> Result<wgpu::SubmissionIndex, RenderError> {
        let Self { context, scratch, resident, passes, stats, rasterizer } = self;
        let plan = Plan { rasterizer: *rasterizer, is_on_cpu: context.is_cpu, ..plan };
        let outcome = context.guarded(|| {
            let mut recorder = Recorder::new(context, scratch);
            *stats = Self::draw(&mut recorder, resident, passes, scene, plan, target)?;
            Ok(recorder.submit())
        });
        (stats.created, stats.uploaded_bytes) =
            (context.created.swap(0, Relaxed), context.uploaded_bytes.swap(0, Relaxed));
        if outcome.is_err() {
            // What the failed frame recorded never ran, and what it made may be invalid.
            context.forget_targets();
            scratch.forget_resources();
            resident.restart(context);
            *passes = Passes::new(context);
        }
        outcome
    }

    /// The frame.
    fn draw(
        recorder: &mut Recorder<'_>,
        resident: &mut Resident,
        passes: &mut Passes,
        scene: &mut Scene,
        mut plan: Plan,
        target: &Target<'_>,
    ) -> Result<FrameStats, RenderError> {
        scene.pose();
        resident.sync(recorder.context, scene, plan.optimize)?;
        plan.parts = resident.placed.sources.len() as u32;
        let inks = Inks::new(&plan, scene.style(), resident);
        plan.set_guard(inks.reach_pixels() + overlay::ripple_reach(scene, &plan));

        let (mut layers, mut stats, mut in_place) = (Features::empty(), FrameStats::default(), None);
        if plan.pass != Pass::Overlay && !resident.items.is_empty() {
            let lights = lights::Lights::new(scene, &plan)?;
            let ground = Ground::new(scene, &plan);
            let context = recorder.context;
            let make_list = || DrawList::new(context, resident, &plan, scene.style(), &lights, ground.as_ref());
            let mut list = passes.upload.run_beside(recorder, resident, scene, make_list)?;
            compute::choice::choose(context, resident, &mut plan, &mut list);
            recorder.offer_uniform("frame", &plan.frame());
            passes.deform.run(recorder, resident, &list)?;
            let mut geometry = Geometry::new(recorder, &mut passes.solids, resident, &plan, scene.style(), list)?;
            in_place = InPlace::new(scene, &geometry, &inks, target);
            let readers = Features::INK_TILES.when(in_place.is_some())
                | Features::BLEND_LAYER.when(geometry.list.blended_region.is_some());
            let line_kernels = inks.kernels(&plan, readers);

            let lit = context.while_compiling(&line_kernels, || {
                let shadow_maps = shadow::run(recorder, &mut geometry)?;
                prepass::run(recorder, &mut geometry)?;
                let lit = passes.lighting.upload(recorder, &lights, &geometry.list.shadows, shadow_maps);
                layers |=
                    cel::run(recorder, &mut geometry, &lit, ground.as_ref(), in_place.as_ref(), inks.are_drawn())?;
                Ok::<_, RenderError>(lit)
            })?;
            layers |= passes.edges.run(recorder, &plan, &inks, &line_kernels)?;
            layers |= blended::run(recorder, &geometry, &lit, layers);
            layers |= compose::data_layer(&plan, target);
            (stats.draw_calls, stats.triangles) =
                (geometry.draw_calls.into_inner(), geometry.list.solid().triangles + geometry.list.blended.triangles);
        } else {
            recorder.offer_uniform("frame", &plan.frame());
        }
        layers |= passes.overlay.run(recorder, scene, &plan)?;
        match in_place {
            Some(in_place) if inks.are_drawn() => in_place.ink_over(recorder, &plan),
            Some(_) => {}
            None => compose::run(recorder, scene, resident, &plan, layers, target),
        }
        Ok(stats)
    }
}
