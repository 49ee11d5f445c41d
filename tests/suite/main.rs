//! Every integration test, in one binary so that it links once. Nothing here skips: a missing
//! adapter, reference or display server is a failure.

mod avatars;
mod clips;
#[cfg(feature = "cli")]
mod command;
mod comparing;
#[cfg(feature = "cli")]
mod docs;
mod effects;
mod embedding;
mod extensions;
mod files;
#[path = "../../examples/make_models/glb.rs"]
mod glb;
mod lighting;
mod lines;
mod loading;
mod mutation;
mod one_renderer;
mod optimizing;
mod passes;
mod rasterizers;
mod references;
mod scene_files;
mod shading;
mod sheets;
mod sprites;
mod styles;
mod support;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod viewer;
