//! What each geometry pass draws.

use std::ops::Range;

use glam::{Mat4, U16Vec4, Vec3A, Vec4Swizzles};
use wgpu::util::DrawIndexedIndirectArgs;

use super::{
    Plan,
    cull::{Culler, Frustum, Seen},
    lights::Lights,
    passes::ground::Ground,
    resident::{Batch, Item, Layer, Place, Resident},
    runs::{Candidate, Run, Runs},
    shadow_fit::{self, Receivers, ShadowView},
};
use crate::{LightKind, Region, Style, gpu::Context, shader::Features};

/// With fewer triangles in view, occlusion culling costs more than it saves.
const OCCLUSION_TRIANGLES: u64 = 120_000;
/// The shares of the triangles, nearest first, after which the pre-pass starts a new wave.
const WAVE_ENDS: [f32; 2] = [0.06, 0.3];
/// At most so many items are looked at to find where the waves end.
const SAMPLED_ITEMS: usize = 256;

/// Neighbouring runs, and their candidates.
#[derive(Clone, Default)]
pub(super) struct Span {
    pub runs: Range<usize>,
    pub candidates: Range<u32>,
    pub triangles: u64,
    /// About how many pixels they cover, with overdraw.
    pub covered_pixels: f32,
    /// Whether the compute rasteriser draws it.
    pub computed: bool,
}

impl Span {
    /// From its start to the end of a later one.
    pub fn through(&self, last: &Self) -> Self {
        Self {
            runs: self.runs.start..last.runs.end,
            candidates: self.candidates.start..last.candidates.end,
            triangles: self.triangles + last.triangles,
            covered_pixels: self.covered_pixels + last.covered_pixels,
            computed: last.computed,
        }
    }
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
    /// The pixels that the blended surfaces may touch, if there are any.
    pub blended_region: Option<Region>,
    pub ground: Span,
    pub shadows: Vec<(ShadowView, Span)>,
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
        let in_layer = |batch: &Batch, layer: Layer| batch.layer == layer && (plan.has_lines() || !is_hull(batch));
        let is_solid = |batch: &Batch| {
            in_layer(batch, Layer::Solid) || (plan.is_data_pass() && in_layer(batch, Layer::SolidInData))
        };
        let mut list = Self::default();
        let may_test = plan.optimize && context.device.features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE);
        let mut receivers = list.add_solid(resident, &Culler::new(resident, plan, is_solid), &frustum, may_test);

        let culler = Culler::new(resident, plan, |batch| plan.has_light() && in_layer(batch, Layer::Blended));
        let blended = culler.in_chunks(|items| culler.see(&frustum, items)).concat();
        receivers = receivers.union(Receivers::of(&blended));
        list.blended_region = region_of(&blended);
        list.blended = list.add([&back_to_front(resident, plan, blended)]);

        let shadow_of = |batch: &Batch| {
            (batch.layer == Layer::Solid && !is_hull(batch)).then(|| &resident.looks[batch.look].style.shadow)
        };
        if let Some(ground) = ground {
            let frustum = Frustum { clip_from_relative: ground.clip_from_view * rotation, ..frustum };
            let culler = Culler::new(resident, plan, |batch| shadow_of(batch).is_some_and(|shadow| shadow.ground));
            let chunks = culler.in_chunks(|items| Runs::grouped::<1>(resident, &culler.see(&frustum, items), |_| 0));
            list.ground = list.add(chunks.as_flattened());
        }
        if plan.has_light() && resident.looks.iter().any(|look| look.style.shadow.cast) {
            // Every tile must fit the same maps.
            if plan.is_tiled() {
                let whole = Frustum { clip_from_relative: plan.camera.clip_from_relative(plan.aspect()), ..frustum };
                let culler = Culler::new(resident, plan, |batch| is_solid(batch) || in_layer(batch, Layer::Blended));
                let chunks = culler.in_chunks(|items| Receivers::of(&culler.see(&whole, items)));
                receivers = chunks.into_iter().fold(Receivers::NONE, Receivers::union);
            }
            let views =
                shadow_fit::fit(plan, lights.first(), resident.placed.bounds(), receivers, style.shadow.resolution);
            let culler = Culler::new(resident, plan, |batch| shadow_of(batch).is_some_and(|shadow| shadow.cast));
            list.add_shadows(resident, &culler, lights, views);
        }
        list
    }

    /// All the waves together.
    pub fn solid(&self) -> Span {
        self.waves.iter().fold(Span::default(), |all, wave| all.through(wave))
    }

    /// A span's runs from near to far, in stretches that a depth pass draws with no change of state.
    pub fn depth_groups(&self, span: &Span) -> impl Iterator<Item = &[u32]> {
        let state = |&run: &u32| self.runs[run as usize].depth_state;
        self.near_first[span.runs.clone()].chunk_by(move |a, b| state(a) == state(b))
    }

    fn add_solid(&mut self, resident: &Resident, culler: &Culler<'_>, frustum: &Frustum, may_test: bool) -> Receivers {
        let ends = may_test.then(|| wave_ends(&resident.items, culler, frustum)).flatten();
        let wave_of = |seen: &Seen| ends.iter().flatten().filter(|&&end| near_end(seen) > end).count();
        let chunks = culler.in_chunks(|items| {
            let seen = culler.see(frustum, items);
            (Runs::grouped::<{ WAVE_ENDS.len() + 1 }>(resident, &seen, wave_of), Receivers::of(&seen))
        });
        self.tests_occlusion = ends.is_some();
        for wave in 0..=ends.map_or(0, |ends| ends.len()) {
            let span = self.add(chunks.iter().map(|(waves, _)| &waves[wave]));
            self.waves.push(span);
        }
        chunks.iter().fold(Receivers::NONE, |all, &(_, receivers)| all.union(receivers))
    }

    fn add_shadows(&mut self, resident: &Resident, culler: &Culler<'_>, lights: &Lights, views: Vec<ShadowView>) {
        let (light, scene) = (lights.first(), resident.placed.bounds());
        let casts = |seen: &Seen| {
            let place = &resident.placed.places[seen.item.part()];
            !shadow_fit::is_housing(light, place.bounds.transformed(&place.world), scene)
        };
        let runs_for = |view: &ShadowView, items: &[(Item, Place)]| {
            let mut seen = culler.see(&view.casters, items);
            if light.kind != LightKind::Directional {
                seen.retain(casts);
            }
            Runs::grouped::<1>(resident, &seen, |_| 0)
        };
        let chunks: Vec<Vec<Runs>> =
            culler.in_chunks(|items| views.iter().flat_map(|view| runs_for(view, items)).collect());
        for (at, view) in views.into_iter().enumerate() {
            let span = self.add(chunks.iter().map(|maps| &maps[at]));
            self.shadows.push((view, span));
        }
    }

    fn add<'a>(&mut self, chunks: impl IntoIterator<Item = &'a Runs, IntoIter: Clone>) -> Span {
        let (chunks, first_run, first) = (chunks.into_iter(), self.runs.len(), self.candidates.len() as u32);
        self.candidates.reserve(chunks.clone().map(|chunk| chunk.candidates.len()).sum());
        for chunk in chunks.clone() {
            let (runs, candidates) = (self.runs.len() as u32, self.candidates.len() as u32);
            self.runs.extend(chunk.runs.iter().map(|run| Run {
                draw: DrawIndexedIndirectArgs { first_instance: run.draw.first_instance + candidates, ..run.draw },
                ..*run
            }));
            self.candidates.extend(chunk.candidates.iter().map(|candidate| Candidate {
                run_start: candidate.run_start + candidates,
                run_and_end: candidate.run_and_end + 2 * runs,
                ..*candidate
            }));
        }
        let order = |run: u32| {
            let Run { depth_order, far_depth, .. } = self.runs[run as usize];
            (u64::from(depth_order) << 32 | u64::from(!far_depth.max(0.0).to_bits()), run)
        };
        let mut ordered: Vec<(u64, u32)> = (first_run as u32..self.runs.len() as u32).map(order).collect();
        ordered.sort_unstable();
        self.near_first.extend(ordered.iter().map(|&(_, run)| run));
        Span {
            runs: first_run..self.runs.len(),
            candidates: first..self.candidates.len() as u32,
            triangles: chunks.clone().map(|chunk| chunk.triangles).sum(),
            covered_pixels: chunks.map(|chunk| chunk.covered_pixels).sum(),
            computed: false,
        }
    }
}

fn is_hull(batch: &Batch) -> bool {
    batch.features.contains(Features::HULL)
}

fn near_end(seen: &Seen) -> f32 {
    (seen.distance - seen.half_depth).max(0.0)
}

/// The distances at which the waves end, by a sample of the items; `None` if one wave will do.
fn wave_ends(items: &[Item], culler: &Culler<'_>, frustum: &Frustum) -> Option<[f32; WAVE_ENDS.len()]> {
    let stride = items.len().div_ceil(SAMPLED_ITEMS);
    let mut seen = culler.see(frustum, &culler.fetch(items.iter().step_by(stride)));
    let total: u64 = seen.iter().map(|seen| u64::from(seen.triangles)).sum();
    (total * stride as u64 > OCCLUSION_TRIANGLES).then(|| {
        seen.sort_unstable_by_key(|seen| near_end(seen).to_bits());
        WAVE_ENDS.map(|share| {
            let mut left = share * total as f32;
            let last = seen.iter().find(|seen| {
                left -= seen.triangles as f32;
                left <= 0.0
            });
            last.map_or(f32::MAX, near_end)
        })
    })
}

fn region_of(seen: &[Seen]) -> Option<Region> {
    let corners = seen.iter().map(|seen| U16Vec4::from(seen.corners).as_uvec4());
    let (first, last) = corners.map(|both| (both.xy(), both.zw())).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    Some(Region { origin: first, size: last.max(first) + 1 - first })
}

fn back_to_front(resident: &Resident, plan: &Plan, mut blended: Vec<Seen>) -> Runs {
    // The pieces of one part share its distance, which keeps the order that its author gave them.
    let forward = plan.camera.rotation * Vec3A::NEG_Z;
    for seen in &mut blended {
        let place = &resident.placed.places[seen.item.part()];
        seen.distance = (place.world.transform_point3a(place.bounds.middle()) - Vec3A::from(plan.eye().0)).dot(forward);
    }
    blended.sort_by(|a, b| {
        let [first, second] = [a, b].map(|seen| &resident.batches[seen.item.batch as usize]);
        first
            .queue
            .cmp(&second.queue)
            .then(b.distance.total_cmp(&a.distance))
            .then(is_hull(second).cmp(&is_hull(first)))
    });
    Runs::in_order(resident, blended.iter())
}
