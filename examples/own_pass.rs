//! Your own wgpu pass against inkpass's depth: a glowing ring that passes round the spider and between its legs.

mod winit_loop;

use inkpass::{Color, Extent, Framing, Renderer, Scene, Target, View, demo, wgpu};
use winit::event::WindowEvent;
use winit_loop::{Outcome, Program, Screen};

const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const RING_SEGMENTS: u32 = 96;
const RING: &str = "
    override segments: f32;
    @group(0) @binding(0) var<uniform> clip_from_world: mat4x4f;

    @vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
        let angle = f32(index / 2u) / segments * 6.2831853;
        return clip_from_world * vec4f(1.2 * cos(angle), 0.45 + 0.15 * f32(index % 2u), 1.2 * sin(angle), 1.0);
    }

    @fragment fn fragment() -> @location(0) vec4f {
        return vec4f(0.0, 0.6, 0.7, 0.75);
    }";

struct Game {
    renderer: Renderer,
    scene: Scene,
    extent: Extent,
    depth: wgpu::TextureView,
    ring: wgpu::RenderPipeline,
    matrix: wgpu::Buffer,
    bindings: wgpu::BindGroup,
}

fn depth_texture(screen: &Screen) -> wgpu::TextureView {
    Target::texture(&screen.gpu.device, [screen.config.width, screen.config.height], DEPTH_FORMAT)
}

fn ring_pipeline(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(RING.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("ring"), source });
    let compilation_options =
        wgpu::PipelineCompilationOptions { constants: &[("segments", RING_SEGMENTS.into())], ..Default::default() };
    let targets = &[Some(wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..format.into() })];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("ring"),
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options, buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(false),
            // inkpass uses reversed Z, so nearer is greater.
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

impl Program for Game {
    fn new(screen: &Screen) -> Outcome<Self> {
        let device = &screen.gpu.device;
        let ring = ring_pipeline(device, screen.config.format);
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let matrix =
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 64, usage, mapped_at_creation: false });
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &ring.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: matrix.as_entire_binding() }],
        });
        let mut scene = Scene::new();
        scene.background = Color::PAPER;
        scene.place(&demo::spider()).play_named("Walk")?;
        let (renderer, extent) = (Renderer::new(device, &screen.gpu.queue), scene.extent(&[0.0]));
        Ok(Self { renderer, scene, extent, depth: depth_texture(screen), ring, matrix, bindings })
    }

    fn event(&mut self, screen: &Screen, event: &WindowEvent) -> Outcome {
        if let WindowEvent::Resized(_) = event {
            self.depth = depth_texture(screen);
        }
        Ok(())
    }

    fn draw(&mut self, screen: &Screen, target: &wgpu::TextureView, seconds: f64) -> Outcome {
        let size = [screen.config.width, screen.config.height];
        let camera = self.extent.frame(&Framing::default(), size);
        self.scene.time = seconds;
        self.renderer.render(
            &mut self.scene,
            &View::new(camera),
            Target { depth: Some(&self.depth), ..target.into() },
        )?;

        let clip_from_world = camera.clip_from_world(size[0] as f32 / size[1] as f32);
        screen.gpu.queue.write_buffer(&self.matrix, 0, bytemuck::bytes_of(&clip_from_world));
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let mut encoder = screen.gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: target,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: None,
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.ring);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.draw(0..2 * (RING_SEGMENTS + 1), 0..1);
        drop(pass);
        screen.gpu.queue.submit([encoder.finish()]);
        Ok(())
    }
}

fn main() -> Outcome {
    winit_loop::run::<Game>()
}
