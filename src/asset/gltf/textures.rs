//! Textures: their images, decoded in parallel, and their samplers.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    sync::atomic::{AtomicU64, Ordering},
};

use gltf::json::{
    texture::{MagFilter, MinFilter, Sampler, WrappingMode},
    validation::Checked,
};
use rayon::prelude::*;

use super::{
    buffers::Buffers,
    document::{Document, in_order},
    json::{Json, checked, item, within},
};
use crate::asset::{
    Image, LoadCause, Sampling, Texture, Wrap,
    files::{Files, Use},
    limits,
};

pub(super) struct Textures {
    /// By texture index; one whose image is damaged is absent.
    pub usable: BTreeMap<usize, (Texture, Sampling)>,
    pub warnings: Vec<String>,
}

pub(super) fn load(
    document: &Document,
    buffers: &Buffers<'_>,
    files: &Files,
    wanted: BTreeSet<usize>,
    keeps_files: bool,
) -> Result<Textures, LoadCause> {
    let mut sources = Vec::new();
    for index in wanted {
        let texture = item("textures", &document.textures, index)?;
        let extensions = &texture["extensions"];
        // A plain image, where there is one, is the original that the others were made from.
        let source = [texture, &extensions["EXT_texture_webp"], &extensions["KHR_texture_basisu"]];
        let Some(image) = source.into_iter().find_map(|holder| holder["source"].index()) else { continue };
        let image = checked("images", image, document.images.len()).map_err(within("textures", index))?;
        let sampler =
            texture["sampler"].index_in("samplers", document.samplers.len()).map_err(within("textures", index))?;
        sources.push((index, image, sampler.map(|at| sampling(&document.samplers[at])).unwrap_or_default()));
    }

    let pixels = AtomicU64::new(0);
    let needed: BTreeSet<usize> = sources.iter().map(|&(_, image, _)| image).collect();
    let decoded = in_order(Vec::from_iter(needed).into_par_iter().map(|index| {
        match read_image(&document.images[index], buffers, files, &pixels, keeps_files).map_err(within("images", index))
        {
            Err(cause) if matches!(cause.root(), LoadCause::OverLimit { .. }) => Err(cause),
            outcome => Ok((index, outcome)),
        }
    }))?;
    let decoded: BTreeMap<usize, Result<Texture, LoadCause>> = decoded.into_iter().collect();
    let usable = |(index, image, sampling): (usize, usize, Sampling)| {
        Some((index, (decoded[&image].as_ref().ok()?.clone(), sampling)))
    };
    Ok(Textures {
        usable: sources.into_iter().filter_map(usable).collect(),
        warnings: decoded
            .values()
            .filter_map(|image| image.as_ref().err())
            .map(|cause| format!("left out {cause}"))
            .collect(),
    })
}

fn read_image(
    image: &gltf::json::Image,
    buffers: &Buffers<'_>,
    files: &Files,
    pixels: &AtomicU64,
    keeps_file: bool,
) -> Result<Texture, LoadCause> {
    let bytes: Cow<'_, [u8]> = match (image.buffer_view, &image.uri) {
        (Some(view), _) => buffers.view(view.value())?.into(),
        (None, Some(uri)) => files.read(uri, Use::Image)?.into(),
        (None, None) => return Err(LoadCause::invalid("it has neither a uri nor a bufferView")),
    };
    let admit = |more: u64| {
        LoadCause::check_limit(
            "pixels of images",
            pixels.fetch_add(more, Ordering::Relaxed) + more,
            limits::MODEL_PIXELS,
        )
    };
    let name = image.uri.as_ref().filter(|uri| !uri.starts_with("data:")).or(image.name.as_ref());
    let decoded = Image::decode_within(&bytes, admit).map_err(|cause| match name {
        Some(name) => cause.at(name),
        None => cause,
    })?;
    Ok(Texture::from_file(keeps_file.then(|| bytes.into_owned()), decoded))
}

fn sampling(sampler: &Sampler) -> Sampling {
    use MinFilter::*;
    let minifies_by =
        |filters: &[MinFilter]| filters.iter().any(|&filter| sampler.min_filter == Some(Checked::Valid(filter)));
    Sampling {
        wrap: [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
            Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        }),
        magnify_nearest: sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest)),
        minify_nearest: minifies_by(&[Nearest, NearestMipmapNearest, NearestMipmapLinear]),
        mipmap_nearest: minifies_by(&[NearestMipmapNearest, LinearMipmapNearest]),
        no_mipmaps: minifies_by(&[Nearest, Linear]),
    }
}
