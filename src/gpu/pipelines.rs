//! Pipelines, compiled when a frame first needs them.

use std::{
    borrow::Cow,
    hash::Hash,
    sync::{Arc, Mutex, OnceLock, atomic::Ordering::Relaxed},
};

use rustc_hash::FxHashMap;
use wgpu::naga;

use super::Context;
use crate::shader::{Program, hoist_uniforms};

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

impl Raster {
    /// For a shader that makes its own corners, and tests no depth.
    pub fn flat(program: Program, color: Option<wgpu::ColorTargetState>, depth: Option<wgpu::TextureFormat>) -> Self {
        Self {
            program,
            layout: None,
            vertex_buffers: &[],
            primitive: Default::default(),
            depth: depth.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            samples: 1,
            targets: [color, None],
        }
    }
}

/// A pipeline, with the names and numbers of the resources that its shader uses in bind group 0.
pub(crate) struct Compiled<P> {
    pub pipeline: P,
    pub layout: wgpu::BindGroupLayout,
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

    fn has(&self, key: &K) -> bool {
        self.0.lock().expect("no holder panics").contains_key(key)
    }
}

struct Shader {
    module: wgpu::ShaderModule,
    bindings: Vec<(String, u32)>,
    /// Of the buffers and storage textures among those.
    entries: Vec<wgpu::BindGroupLayoutEntry>,
    has_fragment: bool,
}

impl Context {
    pub fn raster(&self, raster: &Raster) -> Arc<Compiled<wgpu::RenderPipeline>> {
        self.pipelines.rasters.get(raster, || {
            let Shader { module, bindings, has_fragment, .. } = self.shader(&raster.program);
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
            Compiled { layout: pipeline.get_bind_group_layout(0), pipeline, bindings }
        })
    }

    /// `shared` are the layouts of its bind groups from 1 up, which must be the same each time.
    pub(super) fn kernel<'a>(
        &self,
        program: &Program,
        shared: impl Iterator<Item = &'a wgpu::BindGroupLayout>,
    ) -> Arc<Compiled<wgpu::ComputePipeline>> {
        self.pipelines.kernels.get(program, || {
            let Shader { module, bindings, entries, .. } = self.shader(program);
            let shared: Vec<_> = shared.map(Some).collect();
            // A layout that wgpu derives can share no bind group with another pipeline.
            let layout = (!shared.is_empty()).then(|| {
                let own = wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries };
                self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    label: None,
                    bind_group_layouts: &[&[Some(&self.device.create_bind_group_layout(&own))], &shared[..]].concat(),
                    immediate_size: 0,
                })
            });
            let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: program.kernel,
                layout: layout.as_ref(),
                module: &module,
                entry_point: program.kernel,
                compilation_options: Default::default(),
                cache: None,
            });
            Compiled { layout: pipeline.get_bind_group_layout(0), pipeline, bindings }
        })
    }

    /// Runs `work` on this thread, while others compile those of `kernels` that are new.
    pub fn while_compiling<T>(&self, kernels: &[Program], work: impl FnOnce() -> T) -> T {
        rayon::in_place_scope(|scope| {
            for program in kernels.iter().filter(|program| !self.pipelines.kernels.has(program)) {
                // Error scopes belong to a thread. A kernel that could not be made fails the frame that uses it.
                scope.spawn(|_| _ = self.guarded(|| Ok(self.kernel(program, std::iter::empty()))));
            }
            work()
        })
    }

    #[allow(unsafe_code)]
    fn module(&self, program: &Program, parsed: naga::Module) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Naga(Cow::Owned(parsed));
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(program.module), source };
        let is_ours = program.effects.is_empty();
        // The counter that wgpu adds to every loop keeps drivers from unrolling it.
        let checks =
            wgpu::ShaderRuntimeChecks { force_loop_bounding: !is_ours, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: all our own loops end, and a shader with a user's code in it keeps the counter.
        unsafe { self.device.create_shader_module_trusted(descriptor, checks) }
    }

    fn shader(&self, program: &Program) -> Shader {
        self.created.fetch_add(1, Relaxed);
        let wgsl = program.compose().unwrap_or_else(|error| panic!("tests compose every shader: {program:?}: {error}"));
        let mut parsed = naga::front::wgsl::parse_str(&wgsl).unwrap_or_else(|_| {
            // The device then fails the frame, with the parser's message.
            let source = wgpu::ShaderSource::Wgsl(wgsl.as_str().into());
            _ = self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            naga::Module::default()
        });
        if self.is_cpu && program.kernel.is_some() {
            hoist_uniforms(&mut parsed);
        }
        let own = || {
            let globals = parsed.global_variables.iter().map(|(_, global)| global);
            globals.filter_map(|global| Some((global, global.binding.as_ref().filter(|at| at.group == 0)?.binding)))
        };
        let entry = |(global, binding): (&naga::GlobalVariable, u32)| {
            let ty = binding_type(global.space, &parsed.types[global.ty].inner)?;
            Some(wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None })
        };
        Shader {
            bindings: own().filter_map(|(global, binding)| Some((global.name.clone()?, binding))).collect(),
            entries: own().filter_map(entry).collect(),
            has_fragment: parsed.entry_points.iter().any(|entry| entry.stage == naga::ShaderStage::Fragment),
            module: self.module(program, parsed),
        }
    }
}

fn binding_type(space: naga::AddressSpace, kind: &naga::TypeInner) -> Option<wgpu::BindingType> {
    let buffer = |ty: wgpu::BufferBindingType| wgpu::BindingType::Buffer {
        ty,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    Some(match (space, kind) {
        (naga::AddressSpace::Uniform, _) => buffer(wgpu::BufferBindingType::Uniform),
        (naga::AddressSpace::Storage { access }, _) => {
            buffer(wgpu::BufferBindingType::Storage { read_only: !access.contains(naga::StorageAccess::STORE) })
        }
        (_, naga::TypeInner::Image { class: naga::ImageClass::Storage { format, .. }, .. }) => {
            wgpu::BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: match format {
                    naga::StorageFormat::Rg32Uint => wgpu::TextureFormat::Rg32Uint,
                    naga::StorageFormat::Rgba32Uint => wgpu::TextureFormat::Rgba32Uint,
                    _ => return None,
                },
                view_dimension: wgpu::TextureViewDimension::D2,
            }
        }
        _ => return None,
    })
}
