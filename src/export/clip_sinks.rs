//! Encodes a clip's frames as they arrive, so memory does not grow with its length.
//! A single file is spooled elsewhere and put in place only when it is whole.

use std::{
    fs::File,
    io::{self, BufWriter, Seek, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::mpsc::Receiver,
};

use glam::UVec2;
use rayon::prelude::*;

use super::{
    ExportError, check_output,
    clip_timing::Timing,
    encode::{over_paper, png_encoder},
    files::extension,
    palette::Palette,
    write_file,
};
use crate::Image;

/// Browsers slow GIF frames that are shorter than two hundredths of a second.
const FASTEST_GIF_FPS: f64 = 50.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ClipFormat {
    Gif,
    Apng,
    Numbered,
    Mp4,
    WebM,
}

/// A path with its `%04d` or `####` replaced by a frame's number.
fn numbered(pattern: &Path, frame: u32) -> Option<PathBuf> {
    let name = pattern.file_name()?.to_str()?;
    let printf = || {
        let (before, rest) = name.split_once('%')?;
        let (digits, after) = rest.split_once('d')?;
        Some((before, if digits.is_empty() { 1 } else { digits.parse().ok()? }, after))
    };
    let hashes = || {
        let (before, rest) = name.split_at(name.find('#')?);
        Some((before, rest.len() - rest.trim_start_matches('#').len(), rest.trim_start_matches('#')))
    };
    let (before, width, after): (&str, usize, &str) = printf().or_else(hashes)?;
    Some(pattern.with_file_name(format!("{before}{frame:0width$}{after}", width = width.min(16))))
}

impl ClipFormat {
    /// Also checks that the files can be written.
    pub fn of(path: &Path, timing: &Timing, inputs: &[PathBuf]) -> Result<Self, ExportError> {
        let format = match extension(path).as_str() {
            "png" | "jpg" | "jpeg" | "webp" if numbered(path, 0).is_some() => Self::Numbered,
            "png" | "apng" => Self::Apng,
            "gif" if timing.fps > FASTEST_GIF_FPS + 0.5 => {
                return Err(ExportError::format(path, "a GIF cannot play over 50 frames a second"));
            }
            "gif" => Self::Gif,
            "mp4" => Self::Mp4,
            "webm" => Self::WebM,
            _ => {
                return Err(ExportError::format(
                    path,
                    "a clip must be named .gif, .png, .apng, .mp4 or .webm, or numbered as frame%04d.png",
                ));
            }
        };
        let files = timing.range.clone().filter_map(|frame| numbered(path, frame)).enumerate();
        match format {
            Self::Numbered => files
                .filter(|(at, file)| *at == 0 || file.exists())
                .try_for_each(|(_, file)| check_output(file, inputs))?,
            _ => check_output(path, inputs)?,
        }
        Ok(format)
    }

    /// If the frames stop early, a single file is not written.
    pub fn write(
        self,
        path: &Path,
        size: UVec2,
        timing: &Timing,
        mut palette: Option<Palette>,
        frames: Receiver<Image>,
    ) -> Result<(), ExportError> {
        let mut arrived = 0;
        let frames = timing.range.clone().zip(frames).inspect(|_| arrived += 1);
        let spool = match (self, &mut palette) {
            (Self::Gif, Some(palette)) => spooled(|out| gif(out, size, timing, palette, frames)),
            (_, palette) => {
                let frames = frames.map(|(frame, image)| {
                    (frame, palette.as_mut().map_or(image.clone(), |palette| palette.reduce(&image)))
                });
                match self {
                    Self::Numbered => return save_each(path, frames),
                    Self::Mp4 | Self::WebM => video(self, size, timing, frames),
                    _ => spooled(|out| apng(out, size, timing, frames)),
                }
            }
        };
        let spool = spool.map_err(ExportError::writing(path))?;
        if arrived == timing.range.len() { write_file(path, spool) } else { Ok(()) }
    }
}

fn save_each(pattern: &Path, mut frames: impl Iterator<Item = (u32, Image)>) -> Result<(), ExportError> {
    loop {
        let group: Vec<(u32, Image)> = frames.by_ref().take(rayon::current_num_threads().min(8)).collect();
        if group.is_empty() {
            return Ok(());
        }
        group
            .into_par_iter()
            .try_for_each(|(frame, image)| image.save(numbered(pattern, frame).unwrap_or_default()))?;
    }
}

fn spooled(write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> io::Result<File> {
    let mut out = BufWriter::new(tempfile::tempfile()?);
    write(&mut out)?;
    let mut file = out.into_inner()?;
    file.rewind().map(|()| file)
}

/// GIF has no partial alpha. What is kept is matted on paper, the ground shadow included.
pub(super) fn gif_pixel(pixel: [u8; 4]) -> [u8; 4] {
    let [red, green, blue] = over_paper(pixel);
    if pixel[3] < 96 { [0; 4] } else { [red, green, blue, 255] }
}

fn gif(
    out: impl Write,
    size: UVec2,
    timing: &Timing,
    palette: &mut Palette,
    frames: impl Iterator<Item = (u32, Image)>,
) -> io::Result<()> {
    let (width, height, clear) = (size.x as u16, size.y as u16, palette.colors.len() as u8);
    let mut encoder = gif::Encoder::new(out, width, height, [&palette.colors[..], &[[0; 3]]].concat().as_flattened())
        .map_err(io::Error::other)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
    for (frame, image) in frames {
        let mut indices = Vec::with_capacity(image.pixels().len());
        for run in image.pixels().chunk_by(PartialEq::eq) {
            let [red, green, blue, alpha] = gif_pixel(run[0]);
            indices
                .resize(indices.len() + run.len(), if alpha == 0 { clear } else { palette.index([red, green, blue]) });
        }
        // Each frame is cleared away, or it would show through the next one's clear pixels.
        let (dispose, delay) = (gif::DisposalMethod::Background, timing.ticks(frame, 100.0).max(2));
        let frame = gif::Frame {
            width,
            height,
            delay,
            dispose,
            transparent: Some(clear),
            buffer: indices.into(),
            ..Default::default()
        };
        encoder.write_frame(&frame).map_err(io::Error::other)?;
    }
    encoder.into_inner().map(drop).map_err(io::Error::other)
}

fn apng(out: impl Write, size: UVec2, timing: &Timing, frames: impl Iterator<Item = (u32, Image)>) -> io::Result<()> {
    let mut encoder = png_encoder(out, size, (png::ColorType::Rgba, png::BitDepth::Eight));
    encoder.set_animated(timing.range.len() as u32, 0)?;
    let parts_of_a_second = if timing.fps < 600.0 { 100.0 } else { 1.0 };
    encoder.set_frame_delay(parts_of_a_second as u16, (timing.fps * parts_of_a_second).round().max(1.0) as u16)?;
    let mut writer = encoder.write_header()?;
    for (_, image) in frames {
        writer.write_image_data(image.pixels().as_flattened())?;
    }
    Ok(writer.finish()?)
}

fn video(
    format: ClipFormat,
    size: UVec2,
    timing: &Timing,
    mut frames: impl Iterator<Item = (u32, Image)>,
) -> io::Result<File> {
    let (spool, mut complaints) = (tempfile::NamedTempFile::new()?, tempfile::tempfile()?);
    // MP4 has no alpha, and needs even sides.
    let (pixels, codec) = match format {
        ClipFormat::Mp4 => (
            "rgb24",
            "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2:color=0xefebe2,scale=out_color_matrix=bt709 -crf 16 -pix_fmt yuv420p -movflags +faststart -f mp4",
        ),
        _ => (
            "rgba",
            "-vf scale=out_color_matrix=bt709 -c:v libvpx-vp9 -crf 24 -b:v 0 -cpu-used 4 -row-mt 1 -pix_fmt yuva420p -f webm",
        ),
    };
    let input = format!(
        "-v error -y -f rawvideo -pix_fmt {pixels} -s {}x{} -r {} -i - -colorspace bt709",
        size.x, size.y, timing.fps
    );
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg
        .args(input.split(' ').chain(codec.split(' ')))
        .arg(spool.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(complaints.try_clone()?);
    let mut child = ffmpeg.spawn().map_err(|error| {
        io::Error::other(format!(
            "video needs ffmpeg, which did not start ({error}); install it, or write .gif or .png"
        ))
    })?;
    let mut pipe = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let sent = frames.try_for_each(|(_, image)| match format {
        ClipFormat::Mp4 => {
            pipe.write_all(image.pixels().iter().map(|&pixel| over_paper(pixel)).collect::<Vec<_>>().as_flattened())
        }
        _ => pipe.write_all(image.pixels().as_flattened()),
    });
    drop(pipe);
    if !child.wait()?.success() {
        complaints.rewind()?;
        return Err(io::Error::other(format!(
            "ffmpeg failed: {}",
            io::read_to_string(complaints)?.lines().next().unwrap_or_default()
        )));
    }
    sent.and_then(|()| spool.reopen())
}
