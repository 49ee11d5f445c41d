//! The node hierarchy, and the cameras and skins that hang on it.

use std::ops::Range;

use glam::{Affine3A, Mat3A, Quat, Vec3};

/// A node of one [`Model`](crate::Model).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId {
    pub(crate) model: u64,
    pub(crate) index: usize,
}

impl NodeId {
    /// The node's index in its file.
    pub fn index(self) -> usize {
        self.index
    }
}

/// Scale, then rotation, then translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In the parent's units.
    pub translation: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// Along each of the node's own axes.
    pub scale: Vec3,
}

impl Transform {
    /// No change.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// A translation alone.
    pub const fn at(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// The same as a matrix.
    pub fn affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    pub(crate) fn lerp(&self, other: &Self, share: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, share),
            rotation: self.rotation.slerp(other.rotation, share),
            scale: self.scale.lerp(other.scale, share),
        }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// How a camera projects. Distances are in scene units, along the line of sight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// Things shrink with distance.
    Perspective {
        /// The vertical field of view.
        fov_degrees: f32,
        /// Nothing nearer is drawn. Above zero.
        near: f32,
        /// Nothing further is drawn. May be infinite.
        far: f32,
    },
    /// Things keep their size.
    Orthographic {
        /// The height of the view.
        height: f32,
        /// Nothing nearer is drawn.
        near: f32,
        /// Nothing further is drawn.
        far: f32,
    },
}

impl Lens {
    /// Whether the lens encloses any space.
    pub fn is_valid(&self) -> bool {
        match *self {
            Self::Perspective { fov_degrees, near, far } => {
                fov_degrees > 0.0 && fov_degrees < 180.0 && near > 0.0 && far > near
            }
            Self::Orthographic { height, near, far } => height > 0.0 && far > near && (height + far - near).is_finite(),
        }
    }

    /// The height of the view at a distance.
    pub fn height_at(&self, distance: f32) -> f32 {
        match *self {
            Self::Perspective { fov_degrees, .. } => 2.0 * distance * (fov_degrees.to_radians() / 2.0).tan(),
            Self::Orthographic { height, .. } => height,
        }
    }

    pub(crate) fn planes(&self) -> (f32, f32) {
        let (Self::Perspective { near, far, .. } | Self::Orthographic { near, far, .. }) = *self;
        (near, far)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    pub name: String,
    pub parent: Option<usize>,
    pub rest: Transform,
    /// A matrix that no [`Transform`] can express; it applies first.
    pub shear: Option<Box<Mat3A>>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    /// This node's place in the model's morph weights.
    pub weights: Range<usize>,
    /// By `KHR_node_visibility`, which clips can change.
    pub invisible: bool,
    /// Outside the scene that the file shows.
    pub off_stage: bool,
}

impl Node {
    pub fn parent_from_node(&self, local: &Transform) -> Affine3A {
        let mut affine = local.affine();
        if let Some(shear) = &self.shear {
            affine.matrix3 *= **shear;
        }
        affine
    }
}

pub(crate) struct Skin {
    pub joints: Vec<usize>,
    pub joint_from_mesh: Vec<Affine3A>,
}

pub(crate) struct FileCamera {
    pub name: String,
    pub node: Option<usize>,
    pub lens: Lens,
}
