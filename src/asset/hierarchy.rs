//! A model's nodes in an order that lets several threads place them at once.

use super::ModelData;

/// Nodes with neighbouring indices that one thread places.
pub(crate) const BRANCH_NODES: usize = 2048;

#[derive(Clone, Copy)]
pub(crate) enum Parent {
    None,
    /// By its place in the trunk.
    Trunk(u32),
    /// By its index, less that of the branch's first node.
    Branch(u16),
}

/// All that placing a node needs to know of it, in fewer bytes than the node.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub node: u32,
    pub parent: Parent,
    pub off_stage: bool,
    /// A parent that is off stage cannot hide its children.
    pub has_staged_parent: bool,
    pub has_shear: bool,
    pub has_mesh: bool,
}

/// Each list has parents before their children.
pub(crate) struct Hierarchy {
    /// The nodes with descendants in other branches, which are placed first.
    pub trunk: Vec<Step>,
    pub branches: Vec<Vec<Step>>,
}

impl Hierarchy {
    pub(super) fn new(model: &ModelData) -> Self {
        let mut in_trunk = vec![false; model.nodes.len()];
        for &index in model.order.iter().rev() {
            if let Some(parent) = model.nodes[index].parent {
                in_trunk[parent] |= in_trunk[index] || parent / BRANCH_NODES != index / BRANCH_NODES;
            }
        }
        let mut made = Self { trunk: Vec::new(), branches: vec![Vec::new(); model.nodes.len().div_ceil(BRANCH_NODES)] };
        let mut as_parent = vec![Parent::None; model.nodes.len()];
        for &index in &model.order {
            let node = &model.nodes[index];
            let step = Step {
                node: index as u32,
                parent: node.parent.map_or(Parent::None, |parent| as_parent[parent]),
                off_stage: node.off_stage,
                has_staged_parent: node.parent.is_some_and(|parent| !model.nodes[parent].off_stage),
                has_shear: node.shear.is_some(),
                has_mesh: node.mesh.is_some(),
            };
            if in_trunk[index] {
                as_parent[index] = Parent::Trunk(made.trunk.len() as u32);
                made.trunk.push(step);
            } else {
                as_parent[index] = Parent::Branch((index % BRANCH_NODES) as u16);
                made.branches[index / BRANCH_NODES].push(step);
            }
        }
        made
    }
}
