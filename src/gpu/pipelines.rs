//! Pipelines, compiled when a frame first needs them.

use std::{
    hash::Hash,
    sync::{Arc, Mutex, OnceLock, atomic::Ordering::Relaxed},
};

use rustc_hash::FxHashMap;

use super::Context;
use crate::shader::Program;

/// Everything that decides a render pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Raster {
    pub program: Program,
    /// `None` takes the layout from the shader, whose resources are then bound by name.
    pub layout: Option<wgpu::PipelineLayout>,
    pub vertex_buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    pub primitive: wgpu::PrimitiveState,
    pub depth: Option<wgpu::DepthStencilState>,
    pub samples: u32,
    pub targets: [Option<wgpu::ColorTargetState>; 2],
}

/// A pipeline, with the names and numbers of the resources that its shader uses.
pub(crate) struct Compiled<P> {
    pub pipeline: P,
    pub bindings: Vec<(String, u32)>,
}

#[derive(Default)]
pub(super) struct Pipelines {
    rasters: Cache<Raster, Compiled<wgpu::RenderPipeline>>,
    kernels: Cache<Program, Compiled<wgpu::ComputePipeline>>,
}

/// Threads that ask for the same entry share one compilation.
struct Cache<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<Arc<V>>>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + Eq + Hash, V> Cache<K, V> {
    fn get(&self, key: &K, make: impl FnOnce() -> V) -> Arc<V> {
        let slot = self.0.lock().expect("no holder panics").entry(key.clone()).or_default().clone();
        slot.get_or_init(|| Arc::new(make())).clone()
    }
}

struct Shader {
    module: wgpu::ShaderModule,
    bindings: Vec<(String, u32)>,
    has_fragment: bool,
}

impl Context {
    pub fn raster(&self, raster: &Raster) -> Arc<Compiled<wgpu::RenderPipeline>> {
        self.pipelines.rasters.get(raster, || {
            let Shader { module, bindings, has_fragment } = self.shader(&raster.program);
            let targets = &raster.targets[..raster.targets.iter().flatten().count()];
            let (module, compilation_options) = (&module, wgpu::PipelineCompilationOptions::default);
            let pipeline = self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(raster.program.module),
                layout: raster.layout.as_ref(),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: compilation_options(),
                    buffers: raster.vertex_buffers,
                },
                primitive: raster.primitive,
                depth_stencil: raster.depth.clone(),
                multisample: wgpu::MultisampleState { count: raster.samples, ..Default::default() },
                fragment: has_fragment.then(|| wgpu::FragmentState {
                    module,
                    entry_point: None,
                    compilation_options: compilation_options(),
                    targets,
                }),
                multiview_mask: None,
                cache: None,
            });
            Compiled { pipeline, bindings }
        })
    }

    pub fn kernel(&self, program: &Program) -> Arc<Compiled<wgpu::ComputePipeline>> {
        self.pipelines.kernels.get(program, || {
            let Shader { module, bindings, .. } = self.shader(program);
            let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: program.kernel,
                layout: None,
                module: &module,
                entry_point: program.kernel,
                compilation_options: Default::default(),
                cache: None,
            });
            Compiled { pipeline, bindings }
        })
    }

    #[allow(unsafe_code)]
    fn module(&self, descriptor: wgpu::ShaderModuleDescriptor<'_>, is_ours: bool) -> wgpu::ShaderModule {
        // The counter that wgpu adds to every loop keeps drivers from unrolling it.
        let checks =
            wgpu::ShaderRuntimeChecks { force_loop_bounding: !is_ours, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: all our own loops end, and a shader with a user's code in it keeps the counter.
        unsafe { self.device.create_shader_module_trusted(descriptor, checks) }
    }

    fn shader(&self, program: &Program) -> Shader {
        self.created.fetch_add(1, Relaxed);
        let wgsl = program.compose().unwrap_or_else(|error| panic!("tests compose every shader: {program:?}: {error}"));
        let parsed = wgpu::naga::front::wgsl::parse_str(&wgsl).unwrap_or_default();
        let named = |(_, global): (_, &wgpu::naga::GlobalVariable)| {
            Some((global.name.clone()?, global.binding.as_ref()?.binding))
        };
        let descriptor =
            wgpu::ShaderModuleDescriptor { label: Some(program.module), source: wgpu::ShaderSource::Wgsl(wgsl.into()) };
        Shader {
            module: self.module(descriptor, program.effects.is_empty()),
            bindings: parsed.global_variables.iter().filter_map(named).collect(),
            has_fragment: parsed.entry_points.iter().any(|entry| entry.stage == wgpu::naga::ShaderStage::Fragment),
        }
    }
}
