//! Images as mipmapped textures, shared while anything uses them; and samplers.

use std::sync::{Arc, Weak};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use wgpu::{AddressMode, FilterMode, MipmapFilterMode, TextureFormat, TextureUsages};

use super::staging::in_batches;
use crate::{
    Image,
    asset::{Sampling, Texture, Wrap},
    gpu::{Context, RenderError, TextureShape},
    render::mipmaps::{halve, halved_size},
};

/// Texels that each thread sends before waiting for the GPU to take them.
const TEXELS_PER_THREAD: usize = 1 << 20;

pub(super) struct GpuTexture {
    pub view: wgpu::TextureView,
    /// Keeps the identity that the texture is found by.
    _image: Texture,
}

#[derive(Default)]
pub(super) struct Textures {
    by_image: FxHashMap<(usize, bool), Weak<GpuTexture>>,
    samplers: FxHashMap<Sampling, wgpu::Sampler>,
    flat: [Option<Arc<GpuTexture>>; 2],
}

impl Textures {
    /// The textures of images, each with whether it is sRGB. New ones get their mipmaps in parallel.
    pub fn upload<'a>(
        &mut self,
        context: &Context,
        images: impl Iterator<Item = (&'a Texture, bool)>,
    ) -> Result<Vec<Arc<GpuTexture>>, RenderError> {
        self.by_image.retain(|_, texture| texture.strong_count() > 0);
        // An image can be taken only once, and may serve as both colour and data.
        let mut unfilled: FxHashMap<usize, (&Texture, Vec<Arc<GpuTexture>>)> = FxHashMap::default();
        let find_or_create = |(image, srgb): (&'a Texture, bool)| {
            self.find(image, srgb).unwrap_or_else(|| {
                let texture = self.create(context, image, srgb);
                unfilled.entry(image.identity()).or_insert((image, Vec::new())).1.push(texture.clone());
                texture
            })
        };
        let textures = images.map(find_or_create).collect();
        let fill_all = |(image, textures): &(&Texture, Vec<Arc<GpuTexture>>)| {
            let image = image.take_image().ok_or(RenderError::ModelTaken)?;
            textures.iter().for_each(|texture| fill(context, &image, texture.view.texture()));
            Ok(())
        };
        in_batches(
            context,
            &Vec::from_iter(unfilled.into_values()),
            TEXELS_PER_THREAD,
            |(image, _)| image.size().element_product() as usize,
            |batch| batch.par_iter().try_for_each(fill_all),
        )?;
        Ok(textures)
    }

    /// One that [`upload`](Self::upload) has made, and that is still kept.
    pub fn find(&self, image: &Texture, srgb: bool) -> Option<Arc<GpuTexture>> {
        self.by_image.get(&(image.identity(), srgb))?.upgrade()
    }

    pub fn get(&mut self, context: &Context, image: &Image, srgb: bool) -> Arc<GpuTexture> {
        self.find(&image.into(), srgb).unwrap_or_else(|| {
            let texture = self.create(context, &image.into(), srgb);
            fill(context, image, texture.view.texture());
            texture
        })
    }

    /// With only what something else keeps.
    pub fn into_shared(self) -> Self {
        Self { by_image: self.by_image, ..Self::default() }
    }

    /// White or black, for a map that a material lacks.
    pub fn flat(&mut self, context: &Context, white: bool) -> Arc<GpuTexture> {
        let known = self.flat[usize::from(white)].clone();
        let texture =
            known.unwrap_or_else(|| self.get(context, &Image::from_fn(1, 1, |_, _| [255 * u8::from(white); 4]), false));
        self.flat[usize::from(white)].insert(texture).clone()
    }

    pub fn sampler(&mut self, context: &Context, sampling: Sampling) -> wgpu::Sampler {
        let make = || {
            let [address_mode_u, address_mode_v] = sampling.wrap.map(|wrap| match wrap {
                Wrap::Repeat => AddressMode::Repeat,
                Wrap::Mirror => AddressMode::MirrorRepeat,
                Wrap::Clamp => AddressMode::ClampToEdge,
            });
            let filter = |nearest: bool| if nearest { FilterMode::Nearest } else { FilterMode::Linear };
            // Blending two levels doubles what a software rasteriser spends on a texture.
            let one_level = sampling.mipmap_nearest || sampling.no_mipmaps || context.is_cpu;
            context.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u,
                address_mode_v,
                mag_filter: filter(sampling.magnify_nearest),
                min_filter: filter(sampling.minify_nearest),
                mipmap_filter: if one_level { MipmapFilterMode::Nearest } else { MipmapFilterMode::Linear },
                // Just over zero keeps the choice between the two filters.
                lod_max_clamp: if sampling.no_mipmaps { 0.25 } else { 32.0 },
                ..Default::default()
            })
        };
        self.samplers.entry(sampling).or_insert_with(make).clone()
    }

    /// An image that is too large for the device starts from a smaller level.
    fn create(&mut self, context: &Context, image: &Texture, srgb: bool) -> Arc<GpuTexture> {
        let mut size = image.size();
        while size.max_element() > context.limits.max_texture_dimension_2d
            || 4 * size.as_u64vec2().element_product() > context.limits.max_buffer_size
        {
            size = halved_size(size);
        }
        let format = if srgb { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
        let shape = TextureShape {
            levels: size.max_element().ilog2() + 1,
            ..TextureShape::new(size, format, TextureUsages::COPY_DST)
        };
        let texture = Arc::new(GpuTexture {
            view: context.texture("image", &shape).create_view(&Default::default()),
            _image: image.clone(),
        });
        self.by_image.insert((image.identity(), srgb), Arc::downgrade(&texture));
        texture
    }
}

fn fill(context: &Context, image: &Image, texture: &wgpu::Texture) {
    // Error scopes belong to a thread. A texture that could not be made was reported where it was asked for.
    _ = context.guarded(|| {
        let (mut size, mut smaller, mut level) = (image.size(), None, 0);
        while level < texture.mip_level_count() {
            let texels: &[[u8; 4]] = smaller.as_deref().unwrap_or(image.pixels());
            if size.x <= texture.width() && size.y <= texture.height() {
                context.write_texels(texture, level, glam::UVec2::ZERO, size, texels);
                level += 1;
            }
            (smaller, size) = (Some(halve(size, texels, texture.format().is_srgb())), halved_size(size));
        }
        Ok(())
    });
}
