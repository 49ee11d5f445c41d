//! Draws the shadow maps.

use glam::{UVec2, Vec4};

use crate::{
    gpu::{Recorder, TextureShape},
    render::drawing::{Counts, DEPTH_FORMAT, Geometry, Stage, shape_features},
    shader::Features,
};

pub(in crate::render) fn run(recorder: &mut Recorder<'_>, geometry: &Geometry<'_>) -> Option<wgpu::TextureView> {
    let layers = Some(geometry.list.shadows.len() as u32).filter(|&layers| layers > 0)?;
    let shape = TextureShape {
        layers,
        ..TextureShape::attachment(UVec2::splat(geometry.style.shadow.resolution), DEPTH_FORMAT, 1)
    };
    let maps = recorder.context.target("shadow maps", shape);
    let stage = Stage {
        module: "shadow",
        features: &|batch| shape_features(batch, Features::empty()),
        groups: 2,
        compare: wgpu::CompareFunction::Greater,
        writes_depth: |_| true,
        // A single-sided leaf or wall casts a shadow whichever way it faces.
        culls_faces: false,
        samples: 1,
        targets: [None, None],
    };
    for layer in 0..layers {
        let (view, span) = &geometry.list.shadows[layer as usize];
        let (used, projection) = (view.used, geometry.view_group(recorder, view.clip_from_view, Vec4::ZERO));
        let map = maps.texture().create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        });
        let mut pass = recorder.render_pass("shadow", &[], Some((&map, Some(wgpu::LoadOp::Clear(0.0)))));
        pass.set_scissor_rect(used.origin.x, used.origin.y, used.size.x, used.size.y);
        pass.set_bind_group(0, &projection, &[]);
        geometry.draw(recorder.context, &mut pass, &stage, span, Counts::NearFirst);
    }
    Some(maps)
}
