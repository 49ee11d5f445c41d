//! The scene's copy on the GPU. Its tables are rebuilt when instances come and go or the style
//! changes; otherwise a frame sends only the parts that moved.

mod bake;
mod batches;
mod detail;
mod layouts;
mod looks;
mod materials;
mod models;
mod order;
mod pages;
mod placed;
mod split;
mod staging;
mod textures;

use std::sync::{Arc, atomic::Ordering::Relaxed};

use rustc_hash::FxHashMap;

pub(super) use batches::{Batch, Item, Layer, Posed};
pub(super) use layouts::Layouts;
pub(super) use looks::GpuLook;
pub(super) use pages::Page;
pub(super) use placed::Place;

use crate::{
    Instance, InstanceId, Scene,
    gpu::{Context, RenderError},
    shader::Features,
};
use materials::{GpuMaterial, MaterialKey};

/// A scene with more triangles than this gets levels of detail. Under it they cost more than they save.
const DETAIL_TRIANGLES: usize = 100_000;
/// A frame that sends more than this waits for the GPU to take it.
const LARGE_UPLOAD_BYTES: u64 = 8 << 20;

pub(super) struct Resident {
    pub layouts: Layouts,
    pub placed: placed::Placed,
    pub looks: Vec<GpuLook>,
    pub batches: Vec<Batch>,
    /// In the order of their batches.
    pub items: Vec<Item>,
    pub posed: Vec<Posed>,
    models: FxHashMap<u64, models::GpuModel>,
    materials: FxHashMap<MaterialKey, Arc<GpuMaterial>>,
    textures: textures::Textures,
    source_pages: pages::Pages,
    posed_pages: pages::Pages,
    built_for: Option<Structure>,
}

/// What the tables depend on.
#[derive(PartialEq)]
struct Structure {
    style_stamp: u64,
    optimize: bool,
    instances: Vec<(InstanceId, EffectShape)>,
}

/// Which effects an instance has, and the identity of its noise image.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct EffectShape(Features, usize);

impl EffectShape {
    fn of(instance: &Instance) -> Self {
        let features =
            Features::FLASH.when(instance.flash.is_some()) | Features::DISSOLVE.when(instance.dissolve.is_some());
        Self(
            features,
            instance.dissolve.as_ref().and_then(|dissolve| dissolve.noise.image()).map_or(0, |image| image.identity()),
        )
    }
}

impl Resident {
    pub fn new(context: &Context) -> Self {
        Self {
            layouts: Layouts::new(context),
            placed: placed::Placed::default(),
            looks: Vec::new(),
            batches: Vec::new(),
            items: Vec::new(),
            posed: Vec::new(),
            models: FxHashMap::default(),
            materials: FxHashMap::default(),
            textures: textures::Textures::default(),
            source_pages: pages::Pages::default(),
            posed_pages: pages::Pages::default(),
            built_for: None,
        }
    }

    /// Forgets all but the models that it has the one copy of.
    pub fn restart(&mut self, context: &Context) {
        let Self { mut models, textures, source_pages, .. } = std::mem::replace(self, Self::new(context));
        models.retain(|_, model| model.taken_from.is_some());
        (self.models, self.textures, self.source_pages) = (models, textures.into_shared(), source_pages);
    }

    /// Brings the copy up to date with a posed scene.
    pub fn sync(&mut self, context: &Context, scene: &Scene, optimize: bool) -> Result<(), RenderError> {
        let instances = scene.instances.iter().map(|instance| (instance.id(), EffectShape::of(instance))).collect();
        let structure = Some(Structure { style_stamp: scene.style_stamp, optimize, instances });
        self.models.retain(|_, model| model.taken_from.as_ref().is_none_or(|source| source.strong_count() > 0));
        if self.built_for != structure {
            self.upload_models(context, scene, optimize)?;
            self.rebuild(context, scene)?;
            self.built_for = structure;
        }
        for (key, material) in &self.materials {
            if let Some(owner) = key.owner.and_then(|owner| scene.instance(owner).ok()) {
                material.refresh(context, owner, key.index);
            }
        }
        self.placed.update(scene);
        Ok(())
    }

    fn upload_models(&mut self, context: &Context, scene: &Scene, optimize: bool) -> Result<(), RenderError> {
        let mut in_use: FxHashMap<u64, usize> = FxHashMap::default();
        let mut triangles = 0;
        for model in scene.instances.iter().map(Instance::model) {
            triangles += *in_use.entry(model.0.id).or_insert_with(|| model.triangles());
        }
        let detailed = optimize && triangles > DETAIL_TRIANGLES;
        self.models.retain(|id, model| {
            model.taken_from.is_some() || (in_use.contains_key(id) && model.has_detail == detailed)
        });
        for model in scene.instances.iter().map(Instance::model) {
            if !self.models.contains_key(&model.0.id) {
                // Checked on its own, so that it is known to be whole if the frame fails.
                let upload =
                    || models::GpuModel::new(context, model, detailed, &mut self.source_pages, &mut self.textures);
                self.models.insert(model.0.id, context.guarded(upload)?);
            }
        }
        if context.uploaded_bytes.load(Relaxed) > LARGE_UPLOAD_BYTES { staging::free(context) } else { Ok(()) }
    }
}
