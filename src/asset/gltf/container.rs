//! Tells GLB from JSON from the things that downloads leave in a model's place.

use crate::asset::LoadCause;

/// A file's JSON text, and its binary chunk if it is a GLB.
pub(super) fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), LoadCause> {
    if bytes.starts_with(b"glTF") {
        return split_glb(bytes);
    }
    let text = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
    let what = match text {
        [b'{', ..] => return Ok((text, None)),
        [] => "the file is empty",
        [b'<', ..] => "it is an HTML or XML page, not a model; the download may have failed",
        [b'P', b'K', ..] => "it is a zip archive; unpack it first",
        _ if text.starts_with(b"version https://git-lfs") => "it is a Git LFS pointer; run `git lfs pull`",
        _ => "it is not a glTF, GLB or VRM file",
    };
    Err(LoadCause::Format(what.into()))
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), LoadCause> {
    let truncated = || LoadCause::Format(format!("the GLB is truncated: it ends after {} bytes", bytes.len()));
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(|rest| rest.first_chunk()).ok_or_else(truncated)?;
        Ok::<usize, LoadCause>(u32::from_le_bytes(*word) as usize)
    };
    let version = word(4)?;
    if version != 2 {
        return Err(LoadCause::Unsupported(format!("glTF {version}.0")));
    }
    let (mut json, mut binary, mut at) = (None, None, 12);
    while json.is_none() || (binary.is_none() && at + 8 <= word(8)?) {
        let end = at + 8 + word(at)?;
        let data = bytes.get(at + 8..end).ok_or_else(truncated)?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = Some(data),
            b"BIN\0" => binary = Some(data),
            _ => {}
        }
        at = end;
    }
    // Some exporters pad the text with zeros.
    let json = json.unwrap_or_default();
    Ok((&json[..json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)], binary))
}
