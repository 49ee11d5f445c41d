//! Records one frame. Passes offer resources under the names that shaders declare them by, and
//! each kernel is bound to just the ones that its variant uses.

use bytemuck::Pod;
use glam::UVec2;
use rustc_hash::FxHashMap;
use wgpu::BufferUsages;

use super::{Context, Raster, RenderError, Resource, Stretchy, TextureShape, bind_groups::BindGroups, timer::Timer};
use crate::shader::Program;

const UNIFORM_PAGE_BYTES: usize = 32 << 10;
/// The most buffers of zeros that are kept under one name.
const ZEROS_PER_NAME: usize = 32;

/// The size of a dispatch.
#[derive(Clone)]
pub(crate) enum Groups {
    Fixed(UVec2),
    /// By an earlier kernel.
    Counted {
        buffer: wgpu::Buffer,
        offset: u64,
    },
}

impl From<UVec2> for Groups {
    fn from(groups: UVec2) -> Self {
        Self::Fixed(groups)
    }
}

/// A large buffer that passes use in turn, each without regard for what the last one left.
#[derive(Clone, Copy)]
pub(crate) enum Workspace {
    Pixels,
    List,
}

/// What a recorder keeps from frame to frame.
#[derive(Default)]
pub(crate) struct Scratch {
    uniform_pages: Vec<wgpu::Buffer>,
    bind_groups: BindGroups,
    workspaces: [Option<Stretchy>; 2],
    /// By their name, and how many of that name came before in the frame.
    zeros: FxHashMap<(&'static str, usize), Stretchy>,
    pub timer: Option<Timer>,
}

pub(crate) struct Recorder<'a> {
    pub context: &'a Context,
    scratch: &'a mut Scratch,
    /// Kernels that follow one another share a pass, since each pass costs the CPU more than a dispatch.
    computing: Option<(&'static str, wgpu::ComputePass<'static>)>,
    encoder: wgpu::CommandEncoder,
    /// Runs first. Clears go here if they can, since they would end the shared pass.
    prologue: wgpu::CommandEncoder,
    zeros_offered: FxHashMap<&'static str, usize>,
    offered: FxHashMap<&'static str, Resource>,
    uniforms: Vec<u8>,
}

impl Scratch {
    pub fn forget_resources(&mut self) {
        *self = Self { timer: self.timer.take(), ..Self::default() };
    }

    pub fn set_timing(&mut self, context: &Context, wanted: bool) {
        let possible = context.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        self.timer = (wanted && possible).then(|| self.timer.take().unwrap_or_else(|| Timer::new(context)));
    }
}

impl<'a> Recorder<'a> {
    pub fn new(context: &'a Context, scratch: &'a mut Scratch) -> Self {
        scratch.timer.iter_mut().for_each(Timer::restart);
        let [prologue, encoder] = [(); 2].map(|()| {
            context.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("inkpass") })
        });
        Self {
            context,
            scratch,
            computing: None,
            encoder,
            prologue,
            zeros_offered: FxHashMap::default(),
            offered: FxHashMap::default(),
            uniforms: Vec::new(),
        }
    }

    pub fn offer(&mut self, name: &'static str, resource: impl Into<Resource>) {
        self.offered.insert(name, resource.into());
    }

    pub fn offered(&self, name: &str) -> Option<Resource> {
        self.offered.get(name).cloned()
    }

    /// A uniform that lasts for this frame. All of them are sent in one write.
    pub fn uniform<T: Pod>(&mut self, value: &T) -> Resource {
        let mut start =
            self.uniforms.len().next_multiple_of(self.context.limits.min_uniform_buffer_offset_alignment as usize);
        let size = size_of::<T>().next_multiple_of(16);
        if start % UNIFORM_PAGE_BYTES + size > UNIFORM_PAGE_BYTES {
            start = start.next_multiple_of(UNIFORM_PAGE_BYTES);
        }
        self.uniforms.resize(start + size, 0);
        self.uniforms[start..][..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(value));
        let (pages, page) = (&mut self.scratch.uniform_pages, start / UNIFORM_PAGE_BYTES);
        if page == pages.len() {
            pages.push(self.context.buffer(
                "uniforms",
                UNIFORM_PAGE_BYTES as u64,
                BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            ));
        }
        Resource::Buffer {
            buffer: pages[page].clone(),
            offset: (start % UNIFORM_PAGE_BYTES) as u64,
            size: wgpu::BufferSize::new(size as u64),
        }
    }

    pub fn offer_uniform<T: Pod>(&mut self, name: &'static str, value: &T) {
        let uniform = self.uniform(value);
        self.offer(name, uniform);
    }

    /// Offers a target under the name that one kernel writes it by, and the one that later shaders read it by.
    pub fn offer_layer(&mut self, written: &'static str, read: &'static str, shape: TextureShape) {
        let layer = self.context.target(read, shape);
        self.offer(written, &layer);
        self.offer(read, &layer);
    }

    pub fn workspace<T>(&mut self, which: Workspace, count: usize) -> Result<wgpu::Buffer, RenderError> {
        let make = || Stretchy::new("offscreen pixels", BufferUsages::empty());
        self.scratch.workspaces[which as usize].get_or_insert_with(make).reserve_exact::<T>(self.context, count)
    }

    /// Offers a small buffer of zeros, and gives it.
    pub fn offer_zeros(&mut self, name: &'static str, words: usize) -> Result<wgpu::Buffer, RenderError> {
        let offered = self.zeros_offered.entry(name).or_default();
        let before = std::mem::replace(offered, *offered + 1);
        let make = || Stretchy::new(name, BufferUsages::INDIRECT);
        let kept = self.scratch.zeros.entry((name, before % ZEROS_PER_NAME)).or_insert_with(make);
        let buffer = kept.reserve::<u32>(self.context, words)?;
        if before < ZEROS_PER_NAME {
            self.prologue.clear_buffer(&buffer, 0, Some(4 * words as u64));
            self.offer(name, &buffer);
        } else {
            self.offer_zeroed(name, &buffer, words);
        }
        Ok(buffer)
    }

    /// Zeroes the first `words` of a buffer, and offers it.
    pub fn offer_zeroed(&mut self, name: &'static str, buffer: &wgpu::Buffer, words: usize) {
        self.computing = None;
        self.encoder.clear_buffer(buffer, 0, Some(4 * words as u64));
        self.offer(name, buffer);
    }

    /// Runs a kernel over `groups` workgroups. Its time counts towards `label`.
    pub fn dispatch(&mut self, label: &'static str, program: &Program, groups: impl Into<Groups>) {
        self.dispatch_with(label, program, &[], groups);
    }

    /// Likewise, with bind groups from 1 up.
    pub fn dispatch_with(
        &mut self,
        label: &'static str,
        program: &Program,
        shared: &[(&wgpu::BindGroupLayout, &wgpu::BindGroup)],
        groups: impl Into<Groups>,
    ) {
        let kernel = self.context.kernel(program, shared.iter().map(|&(layout, _)| layout));
        let resources = self.bind_by_name(&kernel.layout, &kernel.bindings);
        self.computing.take_if(|(open, _)| *open != label && self.scratch.timer.is_some());
        let (_, pass) = self.computing.get_or_insert_with(|| {
            let timestamp_writes =
                self.scratch.timer.as_mut().and_then(|timer| timer.next(label)).map(|(query_set, first)| {
                    wgpu::ComputePassTimestampWrites {
                        query_set,
                        beginning_of_pass_write_index: Some(first),
                        end_of_pass_write_index: Some(first + 1),
                    }
                });
            let descriptor = wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes };
            (label, self.encoder.begin_compute_pass(&descriptor).forget_lifetime())
        });
        pass.set_pipeline(&kernel.pipeline);
        pass.set_bind_group(0, &resources, &[]);
        shared.iter().zip(1..).for_each(|(&(_, group), index)| pass.set_bind_group(index, group, &[]));
        match groups.into() {
            Groups::Fixed(groups) => pass.dispatch_workgroups(groups.x, groups.y, 1),
            Groups::Counted { buffer, offset } => pass.dispatch_workgroups_indirect(&buffer, offset),
        }
    }

    /// Depth without a load operation is read-only.
    pub fn render_pass(
        &mut self,
        label: &'static str,
        colors: &[wgpu::RenderPassColorAttachment<'_>],
        depth: Option<(&wgpu::TextureView, Option<wgpu::LoadOp<f32>>)>,
    ) -> wgpu::RenderPass<'static> {
        self.computing = None;
        let timestamp_writes =
            self.scratch.timer.as_mut().and_then(|timer| timer.next(label)).map(|(query_set, first)| {
                wgpu::RenderPassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(first),
                    end_of_pass_write_index: Some(first + 1),
                }
            });
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: &colors.iter().cloned().map(Some).collect::<Vec<_>>(),
            depth_stencil_attachment: depth.map(|(view, load)| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: load.map(|load| wgpu::Operations { load, store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }),
            timestamp_writes,
            ..Default::default()
        };
        self.encoder.begin_render_pass(&descriptor).forget_lifetime()
    }

    /// A pass that is ready to draw with a [`Raster::flat`].
    pub fn flat_pass(
        &mut self,
        label: &'static str,
        raster: &Raster,
        colors: &[wgpu::RenderPassColorAttachment<'_>],
        depth: Option<&wgpu::TextureView>,
    ) -> wgpu::RenderPass<'static> {
        let compiled = self.context.raster(raster);
        let resources = self.bind_by_name(&compiled.layout, &compiled.bindings);
        let mut pass = self.render_pass(label, colors, depth.map(|depth| (depth, Some(wgpu::LoadOp::Load))));
        pass.set_pipeline(&compiled.pipeline);
        pass.set_bind_group(0, &resources, &[]);
        pass
    }

    pub fn submit(mut self) -> wgpu::SubmissionIndex {
        self.computing = None;
        for (page, bytes) in self.scratch.uniform_pages.iter().zip(self.uniforms.chunks(UNIFORM_PAGE_BYTES)) {
            self.context.write(page, 0, bytes);
        }
        if let Some(timer) = &self.scratch.timer {
            timer.resolve(&mut self.encoder);
        }
        self.scratch.bind_groups.end_frame();
        self.context.pool().end_frame();
        self.context.queue.submit([self.prologue.finish(), self.encoder.finish()])
    }

    fn bind_by_name(&mut self, layout: &wgpu::BindGroupLayout, bindings: &[(String, u32)]) -> wgpu::BindGroup {
        let find = |name: &str| self.offered.get(name).unwrap_or_else(|| panic!("no pass offered `{name}`"));
        let resources = bindings.iter().map(|(name, number)| (*number, find(name).clone())).collect();
        self.scratch.bind_groups.get(self.context, (layout.clone(), resources))
    }
}
