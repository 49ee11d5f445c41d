//! The edge pass's last stage, which widens the lines that are too wide to stroke. See `flood.wesl`.

use wgpu::{TextureFormat, TextureView};

use super::ink_tiles;
use crate::{
    gpu::{Recorder, RenderError, TextureShape, Workspace},
    render::Plan,
    shader::{Features, Program},
};

const LABEL: &str = "edges: flood";

/// Gives the two targets that jumps go between, and offers the first to the stroke kernel.
pub(super) fn offer_seeds(recorder: &mut Recorder<'_>, plan: &Plan) -> [TextureView; 2] {
    let shape = TextureShape::storage(plan.size(), TextureFormat::Rgba32Uint);
    let seeds = ["flood", "flood back"].map(|name| recorder.context.target(name, shape));
    recorder.offer("seeds_out", &seeds[0]);
    seeds
}

pub(super) fn run(
    recorder: &mut Recorder<'_>,
    plan: &Plan,
    mut seeds: [TextureView; 2],
    sided: Features,
    reach_pixels: u32,
) -> Result<(), RenderError> {
    let kernel = |name: &'static str, more: Features| Program::kernel("flood", name, plan.gbuffer() | more);
    let tiles = ink_tiles(plan).element_product() as usize;
    let wet_list = recorder.workspace::<u32>(Workspace::List, tiles)?;
    recorder.offer("wet_list", &wet_list);
    recorder.offer_zeros("wet_tiles", tiles)?;
    recorder.offer_uniform("jump", &reach_pixels);
    let over_wet = recorder.offer_tally()?;
    recorder.dispatch(LABEL, &kernel("list_wet_tiles", Features::empty()), (ink_tiles(plan) + 7) / 8);
    recorder.dispatch(LABEL, &kernel("drain", Features::empty()), over_wet.clone());
    // The last jump is made twice, which mends most of what the long ones missed.
    for jump in (0..=reach_pixels.ilog2()).rev().map(|power| 1_i32 << power).chain([1]) {
        recorder.offer_uniform("jump", &jump);
        recorder.offer("flooded", &seeds[0]);
        recorder.offer("seeds_out", &seeds[1]);
        recorder.dispatch(LABEL, &kernel("flood", Features::empty()), over_wet.clone());
        seeds.swap(0, 1);
    }
    recorder.offer("flooded", &seeds[0]);
    recorder.dispatch(LABEL, &kernel("settle", sided), over_wet);
    Ok(())
}
