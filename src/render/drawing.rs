//! Issues a span of runs as instanced draws, for whichever geometry pass asks.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::{Mat4, Vec4};
use wgpu::{
    CompareFunction, Face, FrontFace, PrimitiveTopology, VertexBufferLayout, VertexStepMode, vertex_attr_array,
};

use super::{
    Plan,
    draw_list::{DrawList, Run, Span},
    passes::occlusion::{Culling, Gathered},
    resident::{Batch, Resident},
};
use crate::{
    Style,
    asset::Topology,
    gpu::{Context, Raster, Recorder, RenderError, gpu_struct},
    shader::{Features, Program},
};

pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// A software rasteriser is handed a span in this many legs, if they are long enough; see `gpu/relay.rs`.
const LEGS: u64 = 32;
const LEAST_LEG_INDICES: u64 = 6000;

gpu_struct! {
    struct Projection {
        clip_from_view: Mat4,
        ground_color: Vec4,
        hull_width: f32,
        _padding: [f32; 3],
    }
}

const PLACEMENTS: Option<VertexBufferLayout<'static>> = Some(VertexBufferLayout {
    array_stride: 64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Uint32x2, 9 => Float32x2],
});
const TWO_ROWS: &[Option<VertexBufferLayout<'static>>] = &[
    Some(VertexBufferLayout {
        array_stride: 32,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Float32x3, 1 => Snorm16x2, 2 => Float32x2, 3 => Unorm16x4],
    }),
    PLACEMENTS,
];
const THREE_ROWS: &[Option<VertexBufferLayout<'static>>] = &[
    Some(VertexBufferLayout {
        array_stride: 48,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Float32x3, 1 => Snorm16x2, 2 => Float32x2, 3 => Unorm16x4, 4 => Float32x4],
    }),
    PLACEMENTS,
];

/// Which of a span's candidates are drawn, and in what order.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Counts {
    /// All, by material.
    All,
    /// All, from near to far, for a pass that writes depth.
    NearFirst,
    /// Likewise, but only those that the depth pyramid left.
    Unhidden,
    /// Those that the pre-pass shows, by material.
    Seen,
}

/// What a geometry pass wants of a batch's pipeline.
pub(super) struct Stage<'a> {
    pub module: &'static str,
    /// Picks from the batch's features, and adds the pass's.
    pub features: &'a (dyn Fn(&Batch) -> Features + Sync),
    /// How many of the four bind groups it has.
    pub groups: usize,
    pub compare: CompareFunction,
    pub writes_depth: fn(&Batch) -> bool,
    pub culls_faces: bool,
    pub samples: u32,
    pub targets: [Option<wgpu::ColorTargetState>; 2],
}

/// The features that decide where a batch's surface is, without those that only colour it.
pub(super) fn shape_features(batch: &Batch, sampling: Features) -> Features {
    use Features as F;
    let lookups = F::UV_TRANSFORM | F::MORE_UVS;
    let cutting = F::CUT_OUT | F::DISSOLVE | F::BASE_MAP | F::COLORS | F::UV_ANIMATION | lookups;
    let kept =
        cutting.when(batch.features.contains(F::CUT_OUT)) | (F::HULL | lookups).when(batch.features.contains(F::HULL));
    (batch.features & kept) | sampling.when(batch.features.contains(F::CUT_OUT))
}

/// A frame's geometry, gathered and ready to draw.
pub(super) struct Geometry<'a> {
    pub resident: &'a Resident,
    pub plan: &'a Plan,
    pub style: &'a Style,
    pub list: DrawList,
    pub culling: &'a mut Culling,
    pub draw_calls: AtomicU64,
    pub gathered: Gathered,
}

impl<'a> Geometry<'a> {
    pub fn new(
        recorder: &mut Recorder<'_>,
        culling: &'a mut Culling,
        resident: &'a Resident,
        plan: &'a Plan,
        style: &'a Style,
        mut list: DrawList,
    ) -> Result<Self, RenderError> {
        let limit = recorder.context.limits.max_texture_dimension_2d;
        RenderError::check_limit("offscreen pixels a side", plan.size().max_element().into(), limit.into())?;
        let gathered = culling.gather(recorder, resident, &mut list)?;
        Ok(Self { resident, plan, style, list, culling, draw_calls: AtomicU64::new(0), gathered })
    }

    /// Bind group 0.
    pub fn view_group(&self, recorder: &mut Recorder<'_>, clip_from_view: Mat4, ground_color: Vec4) -> wgpu::BindGroup {
        let hull_width = self.style.line.width.unwrap_or(0.0) / self.plan.full_size.y as f32;
        let projection =
            recorder.uniform(&Projection { clip_from_view, ground_color, hull_width, ..Projection::default() });
        let resources: Vec<_> = recorder.offered("frame").into_iter().chain([projection]).collect();
        recorder.context.bind_group(&self.resident.layouts.view, &resources)
    }

    pub fn draw(
        &self,
        context: &Context,
        pass: &mut wgpu::RenderPass<'_>,
        stage: &Stage<'_>,
        span: &Span,
        counts: Counts,
    ) {
        let by_depth = matches!(counts, Counts::NearFirst | Counts::Unhidden);
        let run_at =
            |place: usize| &self.list.runs[if by_depth { self.list.near_first[place] as usize } else { place }];
        let batch_of = |run: &Run| &self.resident.batches[run.batch as usize];
        let state = |place: usize| {
            let (run, batch) = (run_at(place), batch_of(run_at(place)));
            (if by_depth { batch.depth_state } else { batch.state }, run.mirrored, run.sifted && counts == Counts::Seen)
        };
        let (mut first, mut bound, mut draw_calls) = (span.runs.start, None, 0);
        pass.set_vertex_buffer(1, self.gathered.placements.slice(..));
        let indices = |place: usize| {
            let draw = draw_of(self.resident, run_at(place));
            u64::from(draw.index_count) * u64::from(draw.instance_count)
        };
        let leg_indices =
            context.relay.as_ref().map(|_| (span.runs.clone().map(indices).sum::<u64>() / LEGS).max(LEAST_LEG_INDICES));
        let mut in_leg = 0;
        while first < span.runs.end {
            if let Some(relay) = context.relay.as_ref().filter(|_| Some(in_leg) >= leg_indices) {
                relay.hand_over(pass);
                in_leg = 0;
            }
            let mut alike = first..first;
            while alike.end < span.runs.end
                && state(alike.end) == state(first)
                && leg_indices.is_none_or(|most| in_leg < most)
            {
                in_leg += leg_indices.map_or(0, |_| indices(alike.end));
                alike.end += 1;
            }
            let (batch, (_, mirrored, sifted)) = (batch_of(run_at(first)), state(first));
            let raster = self.raster(stage, batch, mirrored);
            if bound.as_ref() != Some(&raster) {
                pass.set_pipeline(&context.raster(bound.insert(raster)).pipeline);
            }
            pass.set_bind_group(1, &batch.material.bind_group, &[]);
            if stage.groups > 2 {
                pass.set_bind_group(2, &self.resident.looks[batch.look].bind_group, &[]);
            }
            pass.set_vertex_buffer(0, batch.vertices.buffer.slice(..));
            let sifted = self.gathered.sifted.as_ref().filter(|_| sifted);
            match sifted {
                Some(sifted) => pass.set_index_buffer(sifted.indices.slice(..), wgpu::IndexFormat::Uint32),
                None => pass.set_index_buffer(batch.piece.slice.page.buffer.slice(..), wgpu::IndexFormat::Uint16),
            }
            let after = |before: usize| (before + alike.start) as u32..(before + alike.end) as u32;
            let indirect = match (sifted, counts) {
                (Some(sifted), _) => Some((&sifted.draws, sifted.draws_of(alike.clone()))),
                (_, Counts::Unhidden) => Some((&self.gathered.indirect_draws, after(0))),
                (_, Counts::Seen) => Some((&self.gathered.indirect_draws, after(span.runs.end))),
                _ => None,
            };
            if let Some((buffer, draws)) = &indirect {
                let offset = u64::from(draws.start) * size_of::<wgpu::util::DrawIndexedIndirectArgs>() as u64;
                pass.multi_draw_indexed_indirect(buffer, offset, draws.len() as u32);
            } else {
                for draw in alike.clone().map(|place| draw_of(self.resident, run_at(place))) {
                    let instances = draw.first_instance..draw.first_instance + draw.instance_count;
                    pass.draw_indexed(
                        draw.first_index..draw.first_index + draw.index_count,
                        draw.base_vertex,
                        instances,
                    );
                }
            }
            draw_calls += if indirect.is_some() { 1 } else { alike.len() as u64 };
            first = alike.end;
        }
        self.draw_calls.fetch_add(draw_calls, Relaxed);
    }

    fn raster(&self, stage: &Stage<'_>, batch: &Batch, mirrored: bool) -> Raster {
        let (shape, layouts) = (&batch.piece.shape, &self.resident.layouts);
        let hidden_side = if batch.features.contains(Features::HULL) {
            Some(Face::Front)
        } else {
            (!batch.double_sided).then_some(Face::Back)
        };
        Raster {
            program: Program::raster(stage.module, (stage.features)(batch).with_varyings()),
            layout: Some([&layouts.depth_only, &layouts.unlit, &layouts.lit][stage.groups - 2].clone()),
            vertex_buffers: if shape.rows == 2 { TWO_ROWS } else { THREE_ROWS },
            primitive: wgpu::PrimitiveState {
                topology: match shape.topology {
                    Topology::Points => PrimitiveTopology::PointList,
                    Topology::Lines => PrimitiveTopology::LineList,
                    Topology::Triangles => PrimitiveTopology::TriangleList,
                },
                front_face: if mirrored && stage.culls_faces { FrontFace::Cw } else { FrontFace::Ccw },
                cull_mode: hidden_side.filter(|_| stage.culls_faces && shape.topology == Topology::Triangles),
                ..Default::default()
            },
            depth: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some((stage.writes_depth)(batch)),
                depth_compare: Some(stage.compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            samples: stage.samples,
            targets: stage.targets.clone(),
        }
    }
}

pub(super) fn draw_of(resident: &Resident, run: &Run) -> wgpu::util::DrawIndexedIndirectArgs {
    let batch = &resident.batches[run.batch as usize];
    let level = batch.piece.shape.levels[usize::from(run.level)];
    wgpu::util::DrawIndexedIndirectArgs {
        index_count: level.index_count,
        instance_count: run.count,
        first_index: 8 * batch.piece.slice.rows.start + level.first_index,
        base_vertex: batch.base_vertex,
        first_instance: run.first,
    }
}
