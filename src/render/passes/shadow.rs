//! Draws the shadow maps.

use glam::{UVec2, Vec4};

use super::{blocked_pixels, compute::Canvas};
use crate::{
    gpu::{Recorder, RenderError, TextureShape},
    render::{
        drawing::{Counts, DEPTH_FORMAT, Geometry, Stage, shape_features},
        resident::Batch,
    },
    shader::{Features, Program},
};

/// The texels that a workgroup of `store_shadow` takes.
const STORED_BLOCK: UVec2 = UVec2::new(64, 8);

pub(in crate::render) fn run(
    recorder: &mut Recorder<'_>,
    geometry: &mut Geometry<'_>,
) -> Result<Option<wgpu::TextureView>, RenderError> {
    let Some((_, first)) = geometry.list.shadows.first() else { return Ok(None) };
    let (layers, size) = (geometry.list.shadows.len() as u32, UVec2::splat(geometry.style.shadow.resolution));
    let shape = if first.computed {
        TextureShape::storage(size, wgpu::TextureFormat::R32Float)
    } else {
        TextureShape::attachment(size, DEPTH_FORMAT, 1)
    };
    let maps = recorder.context.target("shadow maps", TextureShape { layers, ..shape });
    let features = |batch: &Batch| shape_features(batch, Features::empty());
    // A single-sided leaf or wall casts a shadow whichever way it faces.
    let culls_faces = false;
    let stage = Stage {
        module: "shadow",
        features: &features,
        groups: 2,
        compare: wgpu::CompareFunction::Greater,
        writes_depth: |_| true,
        culls_faces,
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
        if span.computed {
            let texels = blocked_pixels(size);
            let depths = geometry.solids.scanner.shadow_depths.reserve_exact::<f32>(recorder.context, texels)?;
            recorder.offer("nearest", &depths);
            geometry.scan(recorder, "shadow", &span.clone(), Canvas { size, used, culls_faces }, &features)?;
            recorder.offer("shadow_depths", &depths);
            recorder.offer("shadow_map_out", &map);
            let store = Program::kernel("store_shadow", "store_shadow", Features::empty());
            recorder.dispatch("shadow", &store, (size + STORED_BLOCK - 1) / STORED_BLOCK);
        } else {
            let mut pass = recorder.render_pass("shadow", &[], Some((&map, Some(wgpu::LoadOp::Clear(0.0)))));
            pass.set_scissor_rect(used.origin.x, used.origin.y, used.size.x, used.size.y);
            pass.set_bind_group(0, &projection, &[]);
            geometry.draw(recorder.context, &mut pass, &stage, span, Counts::NearFirst);
        }
    }
    Ok(Some(maps))
}
