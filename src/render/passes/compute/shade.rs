//! Sorts the scanned samples by material, and shades each material's. See `sort.wesl` and `shade.wesl`.

use glam::UVec2;
use wgpu::{BufferUsages, TextureFormat};

use super::Canvas;
use crate::{
    gpu::{Groups, Mirror, Recorder, RenderError, Stretchy, TextureShape, Workspace, gpu_struct},
    render::{Plan, draw_list::DrawList, passes::over_blocks, resident::Resident, runs::Run},
    shader::{Features, Program},
};

/// Matches `sort.wesl`.
const SHARDS: usize = 16;

gpu_struct! {
    struct Bin {
        groups: [u32; 3],
        first: u32,
        count: u32,
    }
}

pub(in crate::render) struct Shader {
    bin_of_run: Mirror<u32>,
    bins: Stretchy,
}

/// A run from each bin, in the bins' order.
pub(super) fn bins_of(list: &DrawList) -> Vec<&Run> {
    let solid = &list.runs[list.solid().runs];
    let mut bins: Vec<&Run> = solid.chunk_by(|a, b| a.state == b.state).map(|alike| &alike[0]).collect();
    bins.sort_by_key(|run| run.state);
    bins.dedup_by_key(|run| run.state);
    bins
}

/// The size of the targets, which have a texel for each sample.
pub(super) fn target_size(plan: &Plan) -> UVec2 {
    plan.size() * plan.samples.isqrt()
}

impl Shader {
    pub fn new() -> Self {
        Self {
            bin_of_run: Mirror::new("draws", BufferUsages::empty()),
            bins: Stretchy::new("materials", BufferUsages::INDIRECT),
        }
    }

    /// Fills the targets that `gbuffer.wesl` reads, with each batch's features. Gives the number of dispatches.
    pub fn shade(
        &mut self,
        recorder: &mut Recorder<'_>,
        (resident, list): (&Resident, &DrawList),
        plan: &Plan,
        lighting: &wgpu::BindGroup,
        shading: &[Features],
    ) -> Result<u64, RenderError> {
        let (context, size, bins) = (recorder.context, target_size(plan), bins_of(list));
        let shapes = if plan.has_wide_surfaces() { TextureFormat::Rgba32Uint } else { TextureFormat::Rg32Uint };
        recorder.offer_layer("shapes_out", "shapes", TextureShape::storage(size, shapes));
        recorder.offer_layer("paints_out", "paints", TextureShape::storage(size, TextureFormat::Rg32Uint));

        let bin_of = |run: &Run| bins.partition_point(|bin| bin.state < run.state) as u32;
        let bin_of_run = list.runs[list.solid().runs].iter().map(bin_of).collect();
        let table = self.bins.reserve::<Bin>(context, bins.len())?;
        recorder.offer("bin_of_run", &self.bin_of_run.upload(context, bin_of_run)?);
        let fragments = recorder.workspace::<u32>(Workspace::List, size.element_product() as usize)?;
        recorder.offer("fragments", &fragments);
        recorder.offer_zeros("bin_cursors", SHARDS * (bins.len() + 32) + 1)?;
        recorder.offer_uniform("binning", &(bins.len() as u32));
        recorder.offer("bins_out", &table);
        recorder.offer("bins", &table);
        let over_bins = UVec2::new(bins.len().div_ceil(64) as u32, 1);
        let blocks = over_blocks(plan, UVec2::new(8, 4 / plan.samples));
        for (kernel, groups) in [("count_fragments", blocks), ("lay_out_bins", over_bins), ("place_fragments", blocks)]
        {
            recorder.dispatch("sort", &Program::kernel("sort", kernel, plan.gbuffer()), groups);
        }

        let layouts = &resident.layouts;
        for (run, bin) in bins.iter().zip(0..) {
            let batch = &resident.batches[run.batch as usize];
            let shape = Features::IDS | (batch.features & (Features::NORMALS | Features::FLAT | Features::MORE_UVS));
            let features = (shading[run.batch as usize] - Features::CENTROID_UV) | shape | plan.gbuffer();
            let shared = [
                (&layouts.material, &batch.material.bind_group),
                (&layouts.look, &resident.looks[batch.look].bind_group),
                (&layouts.lighting, lighting),
            ];
            Canvas::whole(plan.size()).offer(recorder, batch, run.mirrored, bin);
            let over_bin = Groups::Counted { buffer: table.clone(), offset: u64::from(bin) * size_of::<Bin>() as u64 };
            let program = Program::kernel("shade", "shade_bin", features.with_varyings());
            recorder.dispatch_with("cel", &program, &shared, over_bin);
        }
        Ok(bins.len() as u64)
    }
}
