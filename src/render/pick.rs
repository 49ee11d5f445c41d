//! What lies under a pixel.

use glam::{UVec2, Vec3};
use wgpu::{TextureFormat, TextureUsages};

use super::{Pass, Plan, Renderer, Target, Tile, View};
use crate::{
    InstanceId, NodeId, Scene,
    gpu::{Readback, RenderError, TextureShape},
};

/// The surface under a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    /// The instance that it belongs to.
    pub instance: InstanceId,
    /// Its node.
    pub node: NodeId,
    /// Its place in the model's [`materials`](crate::Model::materials).
    pub material: usize,
    /// The point that was hit.
    pub position: Vec3,
}

impl Renderer {
    /// The surface at `pixel` of a picture of `size`, with skins, morphs and cut-outs as they are
    /// drawn. It draws that pixel alone, and waits for the GPU.
    pub fn pick(
        &mut self,
        scene: &mut Scene,
        view: &View,
        size: impl Into<UVec2>,
        pixel: impl Into<UVec2>,
    ) -> Result<Option<Pick>, RenderError> {
        let tile = Tile { full_size: size.into(), origin: pixel.into() };
        if tile.origin.cmpge(tile.full_size).any() {
            return Ok(None);
        }
        let mut probe = |pass: Pass, format: TextureFormat| {
            let shape =
                TextureShape::new(UVec2::ONE, format, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC);
            let target = self.context.target("pick", shape);
            let plan = Plan::new(&View { pass, tile: Some(tile), ..*view }, UVec2::ONE, scene.style(), scene.time)?;
            self.render_plan(scene, Plan { picking: true, ..plan }, &Target::from(&target))?;
            let mut texel = [0; 4];
            self.context.guarded(|| {
                Readback::start(&self.context, target.texture(), None).rows(&self.context, |_, row| texel = row[0])
            })?;
            Ok::<[u8; 4], RenderError>(texel)
        };
        let Some(part) = u32::from_le_bytes(probe(Pass::Id, TextureFormat::Rgba8Unorm)?).checked_sub(1) else {
            return Ok(None);
        };
        let distance = f32::from_le_bytes(probe(Pass::Distance, TextureFormat::R32Float)?);
        let source = &self.resident.placed.sources[part as usize];
        let instance = &scene.instances[source.instance as usize];
        Ok(Some(Pick {
            instance: instance.id(),
            node: instance.model().node_id(source.node as usize),
            material: source.primitive(&instance.model().0).material,
            position: view.camera.unproject(tile.origin.as_vec2() + 0.5, distance, tile.full_size.as_vec2()),
        }))
    }
}
