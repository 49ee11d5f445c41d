//! Primitives of every mode, as indexed lists.

use bytemuck::Pod;
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::{
    accessor::Accessor,
    buffers::Buffers,
    document::{self, Attributes, Document, in_order},
    draco::Draco,
    json::{Json, checked, item, within},
    materials,
};
use crate::asset::{
    LoadCause, Morph, Primitive, Surface, Topology, limits,
    mesh::{Influence, check_indices},
    model::non_finite_warning,
};

/// Sets of four joints that a vertex may have.
const INFLUENCE_SETS: usize = 16;

/// The material of each primitive of each mesh. One past the file's last is the default material.
pub(super) fn chosen_materials(document: &Document, variant: Option<usize>) -> Result<Vec<Vec<usize>>, LoadCause> {
    let count = document.materials.len();
    let choose = |primitive: &document::Primitive| {
        let mut mappings = primitive.extensions["KHR_materials_variants"]["mappings"].items().iter();
        let mapping =
            mappings.find(|m| variant.is_some() && m["variants"].items().iter().any(|v| v.index() == variant));
        let material = mapping.and_then(|mapping| mapping["material"].index()).or(primitive.material);
        material.map_or(Ok(count), |material| checked("materials", material, count))
    };
    let meshes = document.meshes.iter().enumerate();
    meshes
        .map(|(i, mesh)| mesh.primitives.iter().map(choose).collect::<Result<_, _>>().map_err(within("meshes", i)))
        .collect()
}

/// The meshes, and warnings about them.
pub(super) fn load(
    document: &Document,
    buffers: &Buffers<'_>,
    materials: &[Vec<usize>],
) -> Result<(Vec<Vec<Primitive>>, Vec<String>), LoadCause> {
    let loaded = in_order(document.meshes.par_iter().zip(materials).enumerate().map(|(index, (mesh, materials))| {
        let primitives = mesh.primitives.par_iter().zip(materials).enumerate().map(|(at, (described, &material))| {
            let read = || {
                let (mut primitive, surface) = read_primitive(buffers, described, material)?;
                primitive.finish(surface).map(|dropped| (primitive, dropped))
            };
            read().map_err(|cause: LoadCause| cause.at(format_args!("meshes[{index}].primitives[{at}]")))
        });
        let (mut primitives, dropped): (Vec<Primitive>, Vec<usize>) = in_order(primitives)?.into_iter().unzip();
        primitives.retain(|primitive| primitive.element_count > 0);
        Ok((primitives, non_finite_warning(&format!("meshes[{index}] {:?}", mesh.name), dropped.iter().sum())))
    }))?;
    let (meshes, warnings): (Vec<Vec<Primitive>>, Vec<Option<String>>) = loaded.into_iter().unzip();
    Ok((meshes, warnings.into_iter().flatten().collect()))
}

/// Reads attributes for the vertices that one primitive uses.
struct Vertices<'a> {
    buffers: &'a Buffers<'a>,
    count: usize,
    /// Set where the primitive uses a small part of accessors that it shares with others.
    subset: Option<Vec<u32>>,
}

impl Vertices<'_> {
    /// One `T` a vertex, starting from `fill`; none if the attribute is absent.
    fn read<T: Pod>(&self, accessor: Option<Accessor<'_>>, fill: T) -> Result<Vec<T>, LoadCause> {
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        if accessor.count < self.count {
            return Err(LoadCause::invalid(format!(
                "an accessor has {} values for {} vertices",
                accessor.count, self.count
            )));
        }
        let kept = self.subset.as_ref().map_or(self.count, Vec::len);
        self.buffers.spend(kept, size_of::<T>())?;
        let mut values = vec![fill; kept];
        let (out, width) = (bytemuck::cast_slice_mut(&mut values), size_of::<T>() / 4);
        match &self.subset {
            Some(rows) => accessor.read_into(rows.iter().map(|&row| row as usize), out, width),
            None => accessor.read_into(0..kept, out, width),
        }
        Ok(values)
    }
}

fn read_primitive(
    buffers: &Buffers<'_>,
    described: &document::Primitive,
    material: usize,
) -> Result<(Primitive, Surface), LoadCause> {
    let draco = &described.extensions["KHR_draco_mesh_compression"];
    let draco = draco.is_object().then(|| Draco::decode(buffers, draco)).transpose()?;
    let stored =
        |attributes: &Attributes, name: &str| attributes.get(name).map(|&index| buffers.accessor(index)).transpose();
    let attribute = |name: &str| {
        if let (Some(draco), Some(&index)) = (&draco, described.attributes.get(name))
            && let Some(decoded) =
                draco.attribute(name, item("accessors", &buffers.document.accessors, index)?.normalized)
        {
            return Ok(Some(decoded));
        }
        stored(&described.attributes, name)
    };
    let Some(positions) = attribute("POSITION")? else {
        return Ok(Default::default());
    };

    let count = positions.count;
    let (topology, mut indices) = match &draco {
        Some(draco) => (Topology::Triangles, draco.indices()),
        None => read_indices(buffers, described, count)?,
    };
    check_indices(&indices, count)?;
    let subset = (indices.len() < count).then(|| compact(&mut indices));
    let vertices = Vertices { buffers, count, subset };

    let uv_sets = buffers.document.materials.get(material).map(materials::uv_sets).unwrap_or_default();
    let uv_names: Vec<String> = uv_sets.iter().map(|set| format!("TEXCOORD_{set}")).collect();
    let mut primitive = Primitive::new(topology, material, vertices.read(Some(positions), Vec3::ZERO)?);
    let surface = Surface {
        indices,
        normals: vertices.read(attribute("NORMAL")?, Vec3::ZERO)?,
        colors: vertices.read(attribute("COLOR_0")?.map(Accessor::normalized), Vec4::ONE)?,
        uvs: uv_names.iter().map(|name| vertices.read(attribute(name)?, Vec2::ZERO)).collect::<Result<_, _>>()?,
    };

    for set in 0..INFLUENCE_SETS {
        let (Some(joints), Some(weights)) =
            (attribute(&format!("JOINTS_{set}"))?, attribute(&format!("WEIGHTS_{set}"))?)
        else {
            break;
        };
        let pairs =
            vertices.read(Some(joints), [0.0_f32; 4])?.into_iter().zip(vertices.read(Some(weights), [0.0_f32; 4])?);
        primitive
            .influences
            .push(pairs.map(|(joints, weights)| Influence { joints: joints.map(|j| j as u16), weights }).collect());
    }
    LoadCause::check_limit("morph targets", described.targets.len() as u64, limits::MORPH_TARGETS)?;
    for target in &described.targets {
        primitive.morphs.push(Morph {
            positions: vertices.read(stored(target, "POSITION")?, Vec3::ZERO)?,
            normals: vertices.read(stored(target, "NORMAL")?, Vec3::ZERO)?,
            colors: vertices.read(stored(target, "COLOR_0")?, Vec4::ZERO)?,
            uvs: uv_names
                .iter()
                .map(|name| vertices.read(stored(target, name)?, Vec2::ZERO))
                .collect::<Result<_, _>>()?,
            reach: 0.0,
        });
    }
    Ok((primitive, surface))
}

fn read_indices(
    buffers: &Buffers<'_>,
    described: &document::Primitive,
    vertex_count: usize,
) -> Result<(Topology, Vec<u32>), LoadCause> {
    let accessor =
        described.indices.map(|index| buffers.accessor(index)).transpose().map_err(|cause| cause.at("indices"))?;
    buffers.spend(accessor.as_ref().map_or(vertex_count, |accessor| accessor.count), 12)?;
    let list = accessor.map_or_else(|| (0..vertex_count as u32).collect(), |accessor| accessor.integers());
    let joined = |list: &[u32]| list.windows(2).flatten().copied().collect();
    Ok(match described.mode.unwrap_or(4) {
        0 => (Topology::Points, list),
        1 => (Topology::Lines, list),
        2 => (Topology::Lines, joined(&[&list[..], &list[..list.len().min(1)]].concat())),
        3 => (Topology::Lines, joined(&list)),
        4 => (Topology::Triangles, list),
        5 => (
            Topology::Triangles,
            list.windows(3).enumerate().flat_map(|(i, w)| [w[0], w[1 + i % 2], w[2 - i % 2]]).collect(),
        ),
        6 => (Topology::Triangles, list.windows(3).flat_map(|w| [w[1], w[2], list[0]]).collect()),
        mode => return Err(LoadCause::invalid(format!("{mode} is not a primitive mode"))),
    })
}

/// Renumbers `indices` from zero, and gives the vertex that each new number stands for.
fn compact(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    indices.iter_mut().for_each(|index| *index = used.partition_point(|vertex| vertex < index) as u32);
    used
}
