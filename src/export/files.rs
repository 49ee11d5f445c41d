//! Writes to a temporary name and renames, so that a failure leaves an earlier file whole.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use super::ExportError;

/// Fails now if `output` could not be written later, or is one of `inputs`. It changes nothing.
pub fn check_output(output: impl AsRef<Path>, inputs: &[PathBuf]) -> Result<(), ExportError> {
    let output = output.as_ref();
    if output
        .canonicalize()
        .is_ok_and(|real| inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real)))
    {
        return Err(ExportError::IsInput(output.into()));
    }
    beside(output).map(drop).map_err(ExportError::writing(output))
}

/// Replaces a file with `contents`, all at once.
pub fn write_file(output: impl AsRef<Path>, mut contents: impl Read) -> Result<(), ExportError> {
    let output = output.as_ref();
    let mut write = || {
        let (mut temporary, real) = beside(output)?;
        io::copy(&mut contents, &mut temporary)?;
        temporary.persist(real).map(drop).map_err(|error| error.error)
    };
    write().map_err(ExportError::writing(output))
}

/// A temporary file to take the place of the file that `output` leads to, and that file's path.
fn beside(output: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let real = output.canonicalize().or_else(|_| std::path::absolute(output))?;
    let earlier = fs::metadata(&real).ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return Err(io::Error::other("it is a folder or a device, not a file"));
    }
    let folder = real.parent().unwrap_or(&real);
    if !fs::metadata(folder)?.is_dir() {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    // Opened as any new file is, so that it gets the usual permissions.
    let create = |path: &Path| fs::File::create_new(path);
    let temporary = tempfile::Builder::new()
        .prefix(".inkpass-")
        .make_in(folder, create)
        .map_err(|error| io::Error::from(error.kind()))?;
    earlier.map_or(Ok(()), |earlier| temporary.as_file().set_permissions(earlier.permissions()))?;
    Ok((temporary, real))
}

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
