//! Stills, clips and sheets; comparing pictures; and writing files safely.

mod clip;
mod clip_sinks;
mod clip_timing;
mod compare;
mod encode;
mod error;
mod files;
mod headless;
mod palette;
mod sheet;

pub use clip_timing::ClipOptions;
pub use compare::{Comparison, compare};
pub use error::ExportError;
pub use files::{check_output, write_file};
pub use headless::Headless;
pub use sheet::{Sheet, SheetOptions};
