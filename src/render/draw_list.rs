//! What each geometry pass draws: candidates, grouped into runs that one instanced draw serves.

use std::ops::Range;

use glam::Mat4;
use rayon::prelude::*;

use super::{
    Plan,
    cull::{Frustum, Seen, cull},
    lights::Lights,
    passes::ground::Ground,
    resident::{Batch, Layer, Resident},
    shadow_fit::{self, ShadowView},
};
use crate::{
    LightKind, Style,
    gpu::{Context, gpu_struct},
    shader::Features,
};

/// Bounds the counting that finds a survivor's slot.
const LONGEST_RUN: usize = 256;
/// With fewer triangles in view, occlusion culling costs more than it saves.
const OCCLUSION_TRIANGLES: u64 = 120_000;
/// The shares of the triangles, nearest first, after which the pre-pass starts a new wave.
const WAVE_ENDS: [f32; 2] = [0.06, 0.3];

gpu_struct! {
    pub(super) struct Candidate {
        id: u32,
        run_start: u32,
        run_and_end: u32,
        depth: f32,
        corners: [u16; 4],
    }
}

#[derive(Clone, Copy)]
pub(super) struct Run {
    pub batch: u32,
    pub level: u8,
    pub mirrored: bool,
    /// Of its first candidate's far end, so that floors and rooms come after what stands in them.
    far_depth: f32,
    pub first: u32,
    pub count: u32,
}

/// Neighbouring runs, and their candidates.
#[derive(Clone, Default)]
pub(super) struct Span {
    pub runs: Range<usize>,
    pub candidates: Range<u32>,
    /// Whether the compute rasteriser draws it.
    pub computed: bool,
}

#[derive(Default)]
pub(super) struct DrawList {
    pub candidates: Vec<Candidate>,
    pub runs: Vec<Run>,
    /// Each span's runs again, by state and then from near to far, so that depth passes overdraw less.
    pub near_first: Vec<u32>,
    /// The solid surfaces, in one wave or in several from near to far. Each wave hides parts of the next.
    /// They are chosen afresh each frame, so a first frame or a cut is culled as well as any other.
    pub waves: Vec<Span>,
    pub tests_occlusion: bool,
    pub blended: Span,
    pub ground: Span,
    pub shadows: Vec<(ShadowView, Span)>,
    pub triangles: u64,
}

impl DrawList {
    pub fn new(
        context: &Context,
        resident: &Resident,
        plan: &Plan,
        style: &Style,
        lights: &Lights,
        ground: Option<&Ground>,
    ) -> Self {
        let rotation = Mat4::from_mat3(plan.view_from_world());
        let frustum = Frustum {
            clip_from_relative: plan.clip_from_view() * rotation,
            size: plan.size(),
            pixels_per_unit: plan.pixels_per_unit(),
        };
        let is_hull = |batch: &Batch| batch.features.contains(Features::HULL);
        let in_layer = |batch: &Batch, layer: Layer| batch.layer == layer && (plan.has_lines() || !is_hull(batch));
        let is_solid = |batch: &Batch| {
            in_layer(batch, Layer::Solid) || (plan.is_data_pass() && in_layer(batch, Layer::SolidInData))
        };
        let mut solid = cull(resident, plan, &frustum, is_solid);
        let mut blended = cull(resident, plan, &frustum, |batch| plan.has_light() && in_layer(batch, Layer::Blended));

        let mut list = Self {
            triangles: solid.iter().chain(&blended).map(|seen| u64::from(seen.triangles)).sum(),
            ..Self::default()
        };
        let has_indirect = context.device.features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE);
        list.tests_occlusion = plan.optimize && has_indirect && list.triangles > OCCLUSION_TRIANGLES;
        if list.tests_occlusion {
            assign_waves(&mut solid);
        }
        sort_within_batches(&mut solid);
        for wave in 0..=if list.tests_occlusion { WAVE_ENDS.len() as u8 } else { 0 } {
            let span = list.push(resident, solid.iter().filter(|seen| seen.wave == wave));
            list.waves.push(span);
        }

        let order = |seen: &Seen| {
            (resident.batches[seen.item.batch as usize].queue, !is_hull(&resident.batches[seen.item.batch as usize]))
        };
        // The pieces of one part share its distance, which keeps the order that its author gave them.
        let forward = plan.camera.rotation * glam::Vec3A::NEG_Z;
        for seen in &mut blended {
            let place = &resident.placed.places[seen.item.part()];
            seen.distance =
                (place.world.transform_point3a(place.bounds.middle()) - glam::Vec3A::from(plan.eye().0)).dot(forward);
        }
        blended.sort_by(|a, b| {
            order(a).0.cmp(&order(b).0).then(b.distance.total_cmp(&a.distance)).then(order(a).1.cmp(&order(b).1))
        });
        list.blended = list.push(resident, blended.iter());

        let shadow_of = |batch: &Batch| {
            (batch.layer == Layer::Solid && !is_hull(batch)).then(|| &resident.looks[batch.look].style.shadow)
        };
        if let Some(ground) = ground {
            let frustum = Frustum { clip_from_relative: ground.clip_from_view * rotation, ..frustum };
            list.ground = list.push_sorted(
                resident,
                cull(resident, plan, &frustum, |batch| shadow_of(batch).is_some_and(|shadow| shadow.ground)),
            );
        }
        if plan.has_light() && resident.looks.iter().any(|look| look.style.shadow.cast) {
            // Every tile must fit the same maps.
            let whole = Frustum { clip_from_relative: plan.camera.clip_from_relative(plan.aspect()), ..frustum };
            let receivers = if plan.is_tiled() {
                cull(resident, plan, &whole, |batch| is_solid(batch) || in_layer(batch, Layer::Blended))
            } else {
                [solid, blended].concat()
            };
            let (light, scene) = (lights.first(), resident.placed.bounds());
            for view in shadow_fit::fit(plan, light, scene, &receivers, style.shadow.resolution) {
                let mut casters =
                    cull(resident, plan, &view.casters, |batch| shadow_of(batch).is_some_and(|shadow| shadow.cast));
                if light.kind != LightKind::Directional {
                    casters.retain(|seen| {
                        let place = &resident.placed.places[seen.item.part()];
                        !shadow_fit::is_housing(light, place.bounds.transformed(&place.world), scene)
                    });
                }
                let span = list.push_sorted(resident, casters);
                list.shadows.push((view, span));
            }
        }
        list
    }

    /// All the waves together.
    pub fn solid(&self) -> Span {
        let last = &self.waves[self.waves.len() - 1];
        Span { runs: 0..last.runs.end, candidates: 0..last.candidates.end, computed: last.computed }
    }

    /// The same for runs that a depth pass can draw with no change of state.
    pub fn depth_state(&self, resident: &Resident, run: u32) -> (u32, bool) {
        let run = &self.runs[run as usize];
        (resident.batches[run.batch as usize].depth_state, run.mirrored)
    }

    fn push_sorted(&mut self, resident: &Resident, mut seen: Vec<Seen>) -> Span {
        sort_within_batches(&mut seen);
        self.push(resident, seen.iter())
    }

    fn push<'a>(&mut self, resident: &Resident, seen: impl Iterator<Item = &'a Seen>) -> Span {
        let (first_run, first) = (self.runs.len(), self.candidates.len() as u32);
        for &Seen { item, level, mirrored, depth, far_depth, corners, .. } in seen {
            let joins = |run: &&mut Run| {
                (run.batch, run.level, run.mirrored) == (item.batch, level, mirrored)
                    && (run.count as usize) < LONGEST_RUN
            };
            let run = match self.runs[first_run..].last_mut().filter(joins) {
                Some(run) => run,
                None => self.runs.push_mut(Run {
                    batch: item.batch,
                    level,
                    mirrored,
                    far_depth,
                    first: self.candidates.len() as u32,
                    count: 0,
                }),
            };
            run.count += 1;
            let (run_start, run_and_end) = (run.first, 2 * (self.runs.len() as u32 - 1));
            self.candidates.push(Candidate { id: item.id, run_start, run_and_end, depth, corners });
        }
        for run in &self.runs[first_run..] {
            self.candidates[(run.first + run.count) as usize - 1].run_and_end |= 1;
        }
        self.near_first.extend(first_run as u32..self.runs.len() as u32);
        self.near_first[first_run..].sort_by_cached_key(|&run| {
            let Run { batch, mirrored, far_depth, .. } = self.runs[run as usize];
            (resident.batches[batch as usize].depth_state, mirrored, !far_depth.max(0.0).to_bits())
        });
        Span { runs: first_run..self.runs.len(), candidates: first..self.candidates.len() as u32, computed: false }
    }
}

fn sort_within_batches(seen: &mut [Seen]) {
    // Runs are short anyway, so long batches are sorted a stretch at a time.
    seen.par_chunks_mut(4096).for_each(|stretch| {
        stretch
            .chunk_by_mut(|a, b| a.item.batch == b.item.batch)
            .for_each(|batch| batch.sort_by_key(|seen| (seen.mirrored, seen.level)));
    });
}

fn assign_waves(seen: &mut [Seen]) {
    // The leading bits of a positive float are a logarithm, with 32 steps to the octave.
    let step_of = |seen: &Seen| ((seen.distance - seen.half_depth).max(0.0).to_bits() >> 18) as usize & 0x1fff;
    let mut nearer = vec![0_u64; 0x2000];
    seen.iter().for_each(|seen| nearer[step_of(seen)] += u64::from(seen.triangles));
    let mut total = 0;
    for triangles in &mut nearer {
        total += std::mem::replace(triangles, total);
    }
    for seen in seen {
        seen.wave = WAVE_ENDS.iter().filter(|&&end| nearer[step_of(seen)] as f32 > end * total as f32).count() as u8;
    }
}
