//! Skins and morphs on the GPU: only the vertices that this frame draws, and only if their pose changed.

use std::collections::BTreeMap;

use glam::UVec2;
use wgpu::BufferUsages;

use crate::{
    gpu::{Mirror, Recorder, RenderError, gpu_struct},
    render::{
        draw_list::DrawList,
        resident::{Page, Resident},
    },
    shader::{Features, Program},
};

const GROUP_VERTICES: u32 = 512;

gpu_struct! {
    struct Block {
        source: u32,
        destination: u32,
        rows: u32,
        sets: u32,
        count: u32,
        first_joint: u32,
        first_weight: u32,
        morph_starts: u32,
        morph_base: u32,
    }
}

pub(in crate::render) struct Deform {
    blocks: Mirror<Block>,
}

/// The blocks that one pair of pages and one vertex size share.
struct Job<'a> {
    pages: [&'a Page; 2],
    features: Features,
    blocks: Vec<Block>,
}

impl Deform {
    pub fn new() -> Self {
        Self { blocks: Mirror::new("blocks of posed vertices", BufferUsages::empty()) }
    }

    pub fn run(
        &mut self,
        recorder: &mut Recorder<'_>,
        resident: &mut Resident,
        list: &DrawList,
    ) -> Result<(), RenderError> {
        let mut needed = vec![0; resident.posed.len()];
        for run in &list.runs {
            let batch = &resident.batches[run.batch as usize];
            if let Some(posed) = batch.posed {
                needed[posed] = batch.piece.shape.levels[usize::from(run.level)].vertex_count.max(needed[posed]);
            }
        }
        let mut jobs: BTreeMap<[u32; 3], Job<'_>> = BTreeMap::new();
        for (posed, needed) in resident.posed.iter_mut().zip(needed) {
            let (source, stamp) = (&resident.placed.sources[posed.part], resident.placed.places[posed.part].stamp);
            if needed == 0 || (posed.holds.0 == stamp && posed.holds.1 >= needed) {
                continue;
            }
            posed.holds = (stamp, needed);
            let (shape, from, to) = (&posed.piece.shape, &posed.piece.slice, &posed.slice);
            let new = || Job {
                pages: [&from.page, &to.page],
                features: Features::MORE_UVS.when(shape.rows == 3),
                blocks: Vec::new(),
            };
            let job = jobs.entry([from.page.serial, to.page.serial, shape.rows]).or_insert_with(new);
            job.features |= Features::MORPHS.when(shape.morph_table.is_some());
            job.blocks.extend((0..needed).step_by(GROUP_VERTICES as usize).map(|first| Block {
                source: from.rows.start + first * (shape.rows + shape.sets),
                destination: to.rows.start + first * shape.rows,
                rows: shape.rows,
                sets: shape.sets,
                count: GROUP_VERTICES.min(needed - first),
                first_joint: source.first_joint,
                first_weight: source.first_weight,
                morph_starts: shape.morph_table.map_or(0, |table| 4 * (from.rows.start + table) + first),
                morph_base: from.rows.start,
            }));
        }
        if jobs.is_empty() {
            return Ok(());
        }
        recorder.offer(
            "blocks",
            &self.blocks.upload(recorder.context, jobs.values().flat_map(|job| &job.blocks).copied().collect())?,
        );
        let mut first = 0_u32;
        for job in jobs.values() {
            recorder.offer("source", &job.pages[0].buffer);
            recorder.offer("destination", &job.pages[1].buffer);
            for blocks in job.blocks.chunks(recorder.context.limits.max_compute_workgroups_per_dimension as usize) {
                recorder.offer_uniform("range", &first);
                recorder.dispatch(
                    "deform",
                    &Program::kernel("deform", "deform", job.features),
                    UVec2::new(blocks.len() as u32, 1),
                );
                first += blocks.len() as u32;
            }
        }
        Ok(())
    }
}
