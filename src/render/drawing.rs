//! Issues a span of runs as instanced draws, for whichever geometry pass asks.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::{Mat4, Vec4};
use wgpu::{
    CompareFunction, Face, FrontFace, PrimitiveTopology, VertexBufferLayout, VertexStepMode, vertex_attr_array,
};

use super::{
    Plan,
    draw_list::{DrawList, Span},
    passes::{Solids, compute::Canvas, occlusion::Gathered},
    resident::{Batch, Resident},
    runs::Run,
};
use crate::{
    Style,
    asset::Topology,
    gpu::{Context, Raster, Recorder, RenderError, TextureShape, gpu_struct},
    shader::{Features, Program},
};

pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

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
    pub solids: &'a mut Solids,
    pub draw_calls: AtomicU64,
    pub gathered: Gathered,
}

impl<'a> Geometry<'a> {
    pub fn new(
        recorder: &mut Recorder<'_>,
        solids: &'a mut Solids,
        resident: &'a Resident,
        plan: &'a Plan,
        style: &'a Style,
        mut list: DrawList,
    ) -> Result<Self, RenderError> {
        let limit = recorder.context.limits.max_texture_dimension_2d;
        RenderError::check_limit("offscreen pixels a side", plan.size().max_element().into(), limit.into())?;
        let gathered = solids.culling.gather(recorder, &mut list)?;
        solids.scanner.plan(recorder, &list)?;
        Ok(Self { resident, plan, style, list, solids, draw_calls: AtomicU64::new(0), gathered })
    }

    /// Offers a projection to kernels, and gives bind group 0 for render passes.
    pub fn view_group(&self, recorder: &mut Recorder<'_>, clip_from_view: Mat4, ground_color: Vec4) -> wgpu::BindGroup {
        let hull_width = self.style.line.width.unwrap_or(0.0) / self.plan.full_size.y as f32;
        let projection = Projection { clip_from_view, ground_color, hull_width, ..Projection::default() };
        recorder.offer_uniform("projection", &projection);
        let resources: Vec<_> = ["frame", "projection"].into_iter().filter_map(|name| recorder.offered(name)).collect();
        recorder.context.bind_group(&self.resident.layouts.view, &resources)
    }

    /// The depth attachment of the view.
    pub fn depth_target(&self, context: &Context) -> wgpu::TextureView {
        context.target("depth", TextureShape::attachment(self.plan.size(), DEPTH_FORMAT, self.plan.samples))
    }

    /// Draws a span with the compute rasteriser.
    pub fn scan(
        &mut self,
        recorder: &mut Recorder<'_>,
        label: &'static str,
        span: &Span,
        canvas: Canvas,
        features: &dyn Fn(&Batch) -> Features,
    ) -> Result<(), RenderError> {
        *self.draw_calls.get_mut() +=
            self.solids.scanner.scan(recorder, label, (self.resident, &self.list), span, canvas, features)?;
        Ok(())
    }

    /// Draws a span with the hardware's.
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
        let state = |place: usize| if by_depth { run_at(place).depth_state } else { run_at(place).state };
        let (mut first, mut bound, mut draw_calls) = (span.runs.start, None, 0);
        pass.set_vertex_buffer(1, self.gathered.placements.slice(..));
        let indices = |place: usize| {
            let draw = run_at(place).draw;
            u64::from(draw.index_count) * u64::from(draw.instance_count)
        };
        let mut legs = context.relay.as_ref().map(|relay| relay.legs(span.runs.clone().map(indices).sum()));
        while first < span.runs.end {
            legs.iter_mut().for_each(|legs| legs.hand_over_if_full(pass));
            let joins = |&place: &usize| {
                state(place) == state(first) && legs.as_mut().is_none_or(|legs| legs.take(indices(place)))
            };
            let alike = first..first + (first..span.runs.end).take_while(joins).count();
            let (batch, mirrored) = (batch_of(run_at(first)), run_at(first).mirrored);
            let raster = self.raster(stage, batch, mirrored);
            if bound.as_ref() != Some(&raster) {
                pass.set_pipeline(&context.raster(bound.insert(raster)).pipeline);
            }
            pass.set_bind_group(1, &batch.material.bind_group, &[]);
            if stage.groups > 2 {
                pass.set_bind_group(2, &self.resident.looks[batch.look].bind_group, &[]);
            }
            pass.set_vertex_buffer(0, batch.vertices.buffer.slice(..));
            pass.set_index_buffer(batch.piece.slice.page.buffer.slice(..), wgpu::IndexFormat::Uint16);
            let indirect = match counts {
                Counts::Unhidden => Some(alike.start),
                Counts::Seen => Some(span.runs.end + alike.start),
                Counts::All | Counts::NearFirst => None,
            };
            if let Some(first_draw) = indirect {
                let offset = (first_draw * size_of::<wgpu::util::DrawIndexedIndirectArgs>()) as u64;
                pass.multi_draw_indexed_indirect(&self.gathered.indirect_draws, offset, alike.len() as u32);
            } else {
                for draw in alike.clone().map(|place| run_at(place).draw) {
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
        let features = (stage.features)(batch) | Features::TWO_SIDED.when(stage.culls_faces && batch.double_sided);
        Raster {
            program: Program::raster(stage.module, features.with_varyings()),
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
