//! Composes WESL modules into WGSL. It needs no GPU, so users' effects can be checked as they load.

mod effect;
mod features;
mod hoist;
#[cfg(test)]
pub(crate) mod tests;

use std::borrow::Cow;

use wesl::{CompileOptions, Feature, Mangler, ModulePath, ResolveError, Resolver, syntax::PathOrigin};
use wgpu::naga;

pub use effect::{Effect, EffectParameter};
pub(crate) use features::Features;
pub(crate) use hoist::hoist_uniforms;

macro_rules! modules {
    ($($folder:literal: $($name:ident)*;)*) => {
        &[$($((stringify!($name), include_str!(concat!("../../shaders/", $folder, stringify!($name), ".wesl")))),*),*]
    };
}

/// Each is imported as `package::NAME`, whatever its folder.
const MODULES: &[(&str, &str)] = modules! {
    "": deform gather shadow prepass occlusion ground cel overlay compose ink_over nodes;
    "compute/": triangles clipping scan fragments sort shade store_depth store_shadow;
    "edges/": inking find trace stroke flood;
    "effects/": dissolve flash outline rain water;
    "shared/": color frame gbuffer geometry lights look material mtoon noise octahedral parameters parts slopes
        sprite strokes survivors tally toon;
};

/// One variant of one shader.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Program {
    pub module: &'static str,
    /// A compute shader's entry point; `None` for `vertex` and `fragment`.
    pub kernel: Option<&'static str>,
    pub features: Features,
    /// The users' effects that `run_user_effects` chooses among, by their place here.
    pub effects: Vec<Effect>,
}

impl Program {
    pub fn raster(module: &'static str, features: Features) -> Self {
        Self { module, kernel: None, features, effects: Vec::new() }
    }

    pub fn kernel(module: &'static str, kernel: &'static str, features: Features) -> Self {
        Self { kernel: Some(kernel), ..Self::raster(module, features) }
    }

    /// The WGSL, with everything that its entry points do not use left out.
    pub fn compose(&self) -> Result<String, wesl::Error> {
        let flags = self.features.iter_names().map(|(name, _)| (name.to_owned(), Feature::Enable)).collect();
        let options = CompileOptions {
            keep: self.kernel.map(|kernel| vec![kernel.into()]),
            features: wesl::Features { default: Feature::Disable, flags },
            // naga validates the result, and users' effects were validated when they loaded.
            validate: false,
            ..CompileOptions::default()
        };
        let library = Library { effects: &self.effects };
        wesl::compile(&path_of(self.module), &library, &library, &options).map(|compiled| compiled.to_string())
    }
}

fn parse_and_validate(
    wgsl: &str,
    capabilities: naga::valid::Capabilities,
) -> Result<(naga::Module, naga::valid::ModuleInfo), (Option<naga::SourceLocation>, String)> {
    let module =
        naga::front::wgsl::parse_str(wgsl).map_err(|error| (error.location(wgsl), error.message().to_owned()))?;
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), capabilities);
    match validator.validate(&module) {
        Ok(info) => Ok((module, info)),
        Err(error) => {
            let causes =
                std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |cause| cause.source());
            let innermost = error.spans().last().map(|(span, _)| span.location(wgsl));
            Err((innermost, causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")))
        }
    }
}

fn path_of(module: &str) -> ModulePath {
    ModulePath { origin: PathOrigin::Absolute, components: vec![module.into()] }
}

/// Our modules, with users' effects as `effect0` and so on.
struct Library<'a> {
    effects: &'a [Effect],
}

fn module_name(path: &ModulePath) -> &str {
    match (&path.origin, &path.components[..]) {
        (PathOrigin::Absolute, [module]) => module,
        _ => "",
    }
}

impl Library<'_> {
    fn effect(&self, path: &ModulePath) -> Option<&Effect> {
        self.effects.get(module_name(path).strip_prefix("effect")?.parse::<usize>().ok()?)
    }
}

impl Resolver for Library<'_> {
    fn resolve_source<'a>(&'a self, path: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        let found = match module_name(path) {
            "users" => Some(effect::dispatcher(self.effects).into()),
            name => MODULES
                .iter()
                .find(|module| module.0 == name)
                .map(|module| module.1)
                .or(self.effect(path).map(Effect::source))
                .map(Cow::from),
        };
        found.ok_or_else(|| ResolveError::ModuleNotFound(path.clone(), "effects import from inkpass::nodes".into()))
    }
}

impl Mangler for Library<'_> {
    /// Our own names are unique, and kept so that resources can be bound by name.
    fn mangle(&self, path: &ModulePath, item: &str) -> String {
        self.effect(path).map_or(item.into(), |_| format!("{}_{item}", module_name(path)))
    }
}
