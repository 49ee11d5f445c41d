//! The largest inputs that inkpass takes. Anything larger is an error before it is allocated.

/// Bytes in one file.
pub const FILE_BYTES: u64 = 8 << 30;
/// Pixels along one side of an image.
pub const IMAGE_SIDE: u64 = 32_768;
/// Pixels in one image: 16,384 squared.
pub const IMAGE_PIXELS: u64 = 1 << 28;
/// Pixels in all of a model's images.
pub const MODEL_PIXELS: u64 = 1 << 31;
/// Elements in one accessor.
pub const ACCESSOR_COUNT: u64 = 1 << 29;
/// Nodes in one model, counting GPU instances; and placed primitives in one scene.
pub const NODES: u64 = 1 << 20;
/// Morph targets on one primitive.
pub const MORPH_TARGETS: u64 = 4096;
/// Lights that shine on a scene.
pub const LIGHTS: u64 = 1024;
/// Sprites on screen in one frame. One with a group outline counts twice.
pub const SPRITES: u64 = 1 << 20;
/// Pixels along one side of a still or sheet.
pub const PICTURE_SIDE: u64 = 32_768;
/// Bytes of geometry and keyframes that any model may decode to.
pub const DECODED_BYTES: u64 = 512 << 20;
/// Further decoded bytes allowed for each byte of a model's buffers.
pub const DECODED_BYTES_PER_BYTE: u64 = 512;
