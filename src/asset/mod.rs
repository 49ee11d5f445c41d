//! Bytes to a checked [`Model`]. Everything past this layer may index a model without checking.

mod clip;
mod error;
mod files;
mod gltf;
mod hierarchy;
mod image;
mod light;
pub mod limits;
mod material;
mod mesh;
mod model;
mod node;
mod texture;
mod vrm;

pub use self::image::Image;
pub use clip::Clip;
pub use error::{LoadCause, LoadError, UnknownName};
pub use light::{Light, LightKind};
pub use material::{AlphaMode, Material};
pub use mesh::Mesh;
pub use model::{LoadOptions, Model, NodeInfo};
pub use node::{Lens, NodeId, Transform};

pub(crate) use clip::{Channel, ClipData, Interpolation, Motion, Property, Span};
pub(crate) use error::find_named;
pub(crate) use files::{read_file, read_text};
pub(crate) use hierarchy::{BRANCH_NODES, Hierarchy, Parent, Step};
pub(crate) use material::{Map, MaterialProperty, Outline, Sampling, Slot, Wrap};
pub(crate) use mesh::{Morph, Primitive, Surface, Topology};
pub(crate) use model::ModelData;
pub(crate) use texture::Texture;
pub(crate) use vrm::{Avatar, Collider, Constraint, ConstraintKind, Override, SpringJoint};
