//! Builds the tables that drawing works from. A part is a node's primitive, an item is one piece
//! of a part, and a batch is the items that one instanced draw can serve.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use wildmatch::WildMatch;

use super::{
    Resident,
    bake::{Piece, is_deformable},
    looks::{GpuLook, LookKey},
    materials::{GpuMaterial, MaterialKey, may_blend, may_have_solid_core},
    order::{Rank, UNORDERED_BYTES, ordered_by_state},
    pages::{Page, ROW_BYTES, Slice},
    placed::Source,
};
use crate::{
    AlphaMode, InstanceId, Scene,
    asset::{ModelData, Primitive, Topology},
    gpu::{Context, RenderError},
    limits,
    shader::Features,
};

/// Matches `PART_BITS` in `parts.wesl`.
const PART_BITS: u32 = 21;
/// The most that skinned and morphed copies may take, over all instances.
const POSED_BYTES: u64 = 16 << 30;

/// The passes that draw a batch.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::render) enum Layer {
    Solid,
    /// A blended surface cut at half alpha, for the passes that do not blend.
    SolidInData,
    Blended,
}

#[derive(Clone, Copy)]
pub(in crate::render) struct Item {
    pub id: u32,
    pub batch: u32,
}

impl Item {
    pub fn part(self) -> usize {
        (self.id & ((1 << PART_BITS) - 1)) as usize - 1
    }
}

pub(in crate::render) struct Batch {
    pub piece: Arc<Piece>,
    pub material: Arc<GpuMaterial>,
    pub look: usize,
    pub layer: Layer,
    /// Of its geometry, material and look.
    pub features: Features,
    pub double_sided: bool,
    pub writes_depth: bool,
    /// Blended batches are drawn in the order of this, then back to front.
    pub queue: i32,
    /// Its place in `posed`, if it is skinned or morphed.
    pub posed: Option<usize>,
    pub vertices: Arc<Page>,
    pub base_vertex: i32,
    /// The same for batches that need no change of state between them.
    pub state: u32,
    /// Likewise for the passes that draw only depth, where most materials are alike.
    pub depth_state: u32,
    /// Those passes go by this, and then from near to far.
    pub depth_order: u32,
    pub(super) rank: Rank,
}

/// The skinned and morphed copy of one piece, for one part.
pub(in crate::render) struct Posed {
    pub piece: Arc<Piece>,
    pub slice: Slice,
    pub part: usize,
    /// The stamp of the pose that it holds, and for how many vertices.
    pub holds: (u64, u32),
    key: PosedKey,
}

type PosedKey = (InstanceId, usize, usize);

/// A node, one of its primitives and that primitive's look.
type Template = Vec<(usize, usize, usize)>;

impl Resident {
    pub(super) fn rebuild(&mut self, context: &Context, scene: &Scene) -> Result<(), RenderError> {
        let mut old_materials = std::mem::take(&mut self.materials);
        let mut old_posed: FxHashMap<PosedKey, Posed> = self.posed.drain(..).map(|posed| (posed.key, posed)).collect();
        let templates = self.choose_looks(context, scene)?;
        let parts: usize = scene.instances.iter().map(|instance| templates[&instance.model().0.id].len()).sum();
        RenderError::check_limit("placed primitives", parts as u64, limits::NODES)?;
        let all_posed_bytes = posed_bytes(scene, &templates);
        RenderError::check_limit("bytes of posed vertices", all_posed_bytes, POSED_BYTES)?;
        let mut posed_bytes_left = all_posed_bytes;

        let (mut sources, mut batches, mut items) = (Vec::with_capacity(parts), Vec::<Batch>::new(), Vec::new());
        let mut known_materials: FxHashMap<MaterialKey, (usize, Arc<GpuMaterial>)> = FxHashMap::default();
        let mut known_batches: FxHashMap<(usize, Option<usize>, usize, usize), std::ops::Range<usize>> =
            FxHashMap::default();
        for (at, instance) in scene.instances.iter().enumerate() {
            let model = &*instance.model().0;
            for &(node, index, look) in &templates[&model.id] {
                let primitive = &model.primitives(node)[index];
                let mesh = &self.models[&model.id].meshes[model.nodes[node].mesh.unwrap_or_default()];
                sources.push(Source::new(at, instance, node, index, look, mesh));

                let (key, count) = (MaterialKey::new(instance, primitive.material), known_materials.len());
                let (material_order, material) = known_materials.entry(key).or_insert_with(|| {
                    let make =
                        || Arc::new(GpuMaterial::new(context, &self.layouts, &mut self.textures, instance, &key));
                    (count, old_materials.remove(&key).unwrap_or_else(make))
                });
                for (piece, number) in mesh.primitives[index].pieces.iter().zip(0_u32..) {
                    let address = Arc::as_ptr(piece) as usize;
                    if is_deformable(primitive) {
                        let (key, part) = ((instance.id(), node, address), sources.len() - 1);
                        let rows = (piece.shape.levels[0].vertex_count * piece.shape.rows) as usize;
                        self.posed.push(match old_posed.remove(&key) {
                            Some(posed) => Posed { part, ..posed },
                            None => Posed {
                                piece: piece.clone(),
                                slice: self.posed_pages.allocate(context, rows, posed_bytes_left)?,
                                part,
                                holds: (0, 0),
                                key,
                            },
                        });
                        posed_bytes_left = posed_bytes_left.saturating_sub(rows as u64 * ROW_BYTES);
                    }
                    let posed = is_deformable(primitive).then(|| self.posed.len() - 1);
                    let serving = known_batches.entry((address, posed, *material_order, look)).or_insert_with(|| {
                        let (first, slice) =
                            (batches.len(), posed.map_or(&piece.slice, |posed| &self.posed[posed].slice));
                        let described = &model.materials[primitive.material];
                        let mtoon = described.mtoon.as_ref();
                        let is_large =
                            self.models[&model.id].bytes.max(posed.map_or(0, |_| all_posed_bytes)) > UNORDERED_BYTES;
                        batches.extend(layers(model, primitive, material.features, &self.looks[look]).into_iter().map(
                            |(layer, features)| Batch {
                                piece: piece.clone(),
                                material: material.clone(),
                                look,
                                layer,
                                features,
                                double_sided: described.double_sided,
                                writes_depth: mtoon.is_some_and(|mtoon| mtoon.writes_depth),
                                queue:
                                    mtoon.map_or(0, |mtoon| {
                                        mtoon.queue_offset - if mtoon.writes_depth { 100 } else { 0 }
                                    }),
                                posed,
                                vertices: slice.page.clone(),
                                base_vertex: (slice.rows.start / piece.shape.rows) as i32,
                                state: 0,
                                depth_state: 0,
                                depth_order: 0,
                                rank: Rank {
                                    material: *material_order,
                                    model: model.id,
                                    pages: is_large.then_some([slice.page.serial, piece.slice.page.serial]),
                                },
                            },
                        ));
                        first..batches.len()
                    });
                    items.extend(
                        serving
                            .clone()
                            .map(|batch| Item { id: sources.len() as u32 | number << PART_BITS, batch: batch as u32 }),
                    );
                }
            }
        }
        self.materials = known_materials.into_iter().map(|(key, (_, material))| (key, material)).collect();
        (self.batches, self.items) = ordered_by_state(batches, items);
        self.placed.reset(sources, scene);
        Ok(())
    }

    /// Makes the looks that the scene needs, and lists each model's parts with theirs.
    fn choose_looks(&mut self, context: &Context, scene: &Scene) -> Result<FxHashMap<u64, Template>, RenderError> {
        let mut old: FxHashMap<LookKey, GpuLook> = self
            .looks
            .drain(..)
            .filter(|look| look.style_stamp == scene.style_stamp)
            .map(|look| (look.key.clone(), look))
            .collect();
        let (mut known, mut templates) = (FxHashMap::<LookKey, usize>::default(), FxHashMap::default());
        let overrides = &scene.style().overrides;
        for model in scene.instances.iter().map(|instance| &*instance.model().0) {
            templates.entry(model.id).or_insert_with(|| {
                let subtrees = |glob: &String| {
                    let pattern = WildMatch::new(glob);
                    model.subtrees(|name| pattern.matches(name))
                };
                let nodes: Vec<Option<Vec<bool>>> =
                    overrides.iter().map(|each| each.node.as_ref().map(subtrees)).collect();
                let matching =
                    |name: &str| (0..overrides.len()).filter(|&each| overrides[each].matches_material(name)).collect();
                let materials: Vec<Vec<usize>> =
                    model.materials.iter().map(|material| matching(&material.name)).collect();
                let mut template = Template::new();
                for &node in model.order.iter().filter(|&&node| !model.nodes[node].off_stage) {
                    for (index, primitive) in model.primitives(node).iter().enumerate() {
                        let applying = materials[primitive.material]
                            .iter()
                            .filter(|&&each| nodes[each].as_ref().is_none_or(|inside| inside[node]));
                        let key = (applying.copied().collect(), model.materials[primitive.material].is_mtoon());
                        let look = *known.entry(key).or_insert_with_key(|key| {
                            let make = || GpuLook::new(context, &self.layouts, &mut self.textures, scene, key.clone());
                            self.looks.push(old.remove(key).unwrap_or_else(make));
                            self.looks.len() - 1
                        });
                        template.push((node, index, look));
                    }
                }
                template
            });
        }
        RenderError::check_limit("combinations of overrides", self.looks.len() as u64, 1 << 16).map(|()| templates)
    }
}

fn posed_bytes(scene: &Scene, templates: &FxHashMap<u64, Template>) -> u64 {
    let parts = scene.instances.iter().map(|instance| &instance.model().0);
    let parts = parts
        .flat_map(|model| templates[&model.id].iter().map(move |&(node, index, _)| &model.primitives(node)[index]));
    // A little over, for alignment and the vertices that pieces share.
    parts.filter(|p| is_deformable(p)).map(|p| (p.positions.len() * super::bake::vertex_rows(p) * 17 + 96) as u64).sum()
}

/// The layers that a primitive is drawn in, each with its shader features.
fn layers(model: &ModelData, primitive: &Primitive, of_material: Features, look: &GpuLook) -> Vec<(Layer, Features)> {
    let material = &model.materials[primitive.material];
    let has_normals = primitive.has_normals;
    let mut features = of_material
        | look.features
        | Features::NORMALS.when(has_normals)
        | Features::COLORS.when(primitive.has_colors)
        | Features::MORE_UVS.when(primitive.uv_sets > 1);
    if !has_normals {
        features |= if primitive.topology == Topology::Triangles { Features::FLAT } else { Features::UNLIT };
    }
    features.remove((Features::MTOON | Features::MTOON_MAPS).when(!look.is_mtoon));

    let blends = may_blend(model, primitive);
    let cut_out = Features::CUT_OUT
        .when(blends || material.alpha_mode == AlphaMode::Mask || features.contains(Features::DISSOLVE));
    // An avatar's author has ordered its blended layers, so they stay blended.
    let solid = if !blends || (may_have_solid_core(model, material) && !look.is_mtoon) {
        Layer::Solid
    } else {
        Layer::SolidInData
    };
    let mut layers = vec![(solid, features | cut_out)];
    let blended = features | Features::BLENDED | Features::IGNORE_ALPHA.when(material.alpha_mode == AlphaMode::Opaque);
    let outlined = material.mtoon.as_ref().is_some_and(|mtoon| mtoon.outline.is_some());
    if outlined && look.is_mtoon && look.allows_lines() && has_normals {
        layers.push(if blends {
            (Layer::Blended, blended | Features::HULL)
        } else {
            (Layer::Solid, features | cut_out | Features::HULL)
        });
    }
    layers.extend(blends.then_some((Layer::Blended, blended)));
    layers
}
