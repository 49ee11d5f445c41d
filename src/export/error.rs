//! Why a file could not be made.

use std::path::{Path, PathBuf};

use crate::{LoadError, RenderError};

/// Why a still, clip or sheet could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// A frame could not be drawn.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// The stage could not be posed, or has no such camera.
    #[error(transparent)]
    Stage(#[from] LoadError),
    /// The file could not be written.
    #[error("{}: {cause}", file.display())]
    Write {
        /// The output.
        file: PathBuf,
        /// What went wrong.
        cause: std::io::Error,
    },
    /// The output is also one of the inputs.
    #[error("{}: it is one of the inputs, so it will not be overwritten", .0.display())]
    IsInput(PathBuf),
    /// The output's format is unknown, or cannot hold what was asked for.
    #[error("{}: {problem}", file.display())]
    Format {
        /// The output.
        file: PathBuf,
        /// What is wrong.
        problem: String,
    },
    /// The options contradict each other or the scene.
    #[error("{0}")]
    Options(String),
}

impl ExportError {
    pub(super) fn writing(file: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::Write { file: file.into(), cause }
    }

    pub(super) fn format(file: &Path, problem: impl ToString) -> Self {
        Self::Format { file: file.into(), problem: problem.to_string() }
    }
}
