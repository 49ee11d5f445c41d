//! Users' own sprite effects: checked as they load, so that a frame never meets a bad one.

use std::{
    fmt::{self, Write},
    hash::{Hash, Hasher},
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::Vec4;
use wesl::{
    CompileOptions, Diagnostic,
    syntax::{GlobalDeclaration, TranslationUnit},
};
use wgpu::naga::{self, Expression, Literal, TypeInner, valid::ShaderStages};

use super::{Library, parse_and_validate, path_of};
use crate::{
    asset::{LoadCause, LoadError, read_text},
    style::line_at,
};

/// A sprite effect written in WGSL: a function named `effect`, whose parameters after the pixel
/// are set by name. A constant named `default_NAME` gives a parameter's default.
///
/// ```
/// let source = "
///     import inkpass::nodes::Pixel;
///     const default_speed = 2.0;
///     fn effect(pixel: Pixel, speed: f32) -> vec4f {
///         return vec4f(pixel.color.rgb, pixel.color.a * abs(sin(pixel.time * speed)));
///     }";
/// let blink = inkpass::Effect::new("blink.wgsl", source)?;
/// assert_eq!(blink.parameters()[0].default.x, 2.0);
/// # Ok::<(), inkpass::LoadError>(())
/// ```
#[derive(Clone)]
pub struct Effect(Arc<Checked>);

struct Checked {
    file: PathBuf,
    source: String,
    parameters: Vec<EffectParameter>,
}

/// A named parameter of an [`Effect`].
#[derive(Clone, Debug, PartialEq)]
pub struct EffectParameter {
    /// Its name in the function.
    pub name: String,
    /// 1 for `f32`, up to 4 for `vec4f`.
    pub components: usize,
    /// Its value where none is set.
    pub default: Vec4,
}

impl Effect {
    /// Reads and checks an effect's file. An error gives the file and line.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        Self::new(path, &read_text(path).map_err(|cause| cause.in_file(path))?)
    }

    /// Checks an effect's source. Errors call it `file`.
    pub fn new(file: impl AsRef<Path>, source: &str) -> Result<Self, LoadError> {
        // The effect is compiled as one of our own modules, so that it shares their state.
        let source = source.trim_start_matches('\u{feff}').replace("inkpass::", "package::");
        let build =
            |parameters| Self(Arc::new(Checked { file: file.as_ref().into(), source: source.clone(), parameters }));
        check(&build(Vec::new())).map(build).map_err(|cause| cause.in_file(file.as_ref()))
    }

    /// The file that it came from.
    pub fn file(&self) -> &Path {
        &self.0.file
    }

    /// Its parameters, in order.
    pub fn parameters(&self) -> &[EffectParameter] {
        &self.0.parameters
    }

    pub(super) fn source(&self) -> &str {
        &self.0.source
    }
}

fn check(effect: &Effect) -> Result<Vec<EffectParameter>, LoadCause> {
    let source = effect.source();
    let at_line = |line: usize, problem: &dyn fmt::Display| LoadCause::invalid(problem).at(format_args!("line {line}"));
    let syntax =
        source.parse::<TranslationUnit>().map_err(|error| at_line(line_at(source, error.span.start), &error.error))?;
    if let Some(at) = ["@group", "@compute", "@vertex", "@fragment"].iter().find_map(|word| source.find(word)) {
        return Err(at_line(line_at(source, at), &"an effect may not have bindings or entry points of its own"));
    }

    let library = Library { effects: std::slice::from_ref(effect) };
    let compile = |root: &str| {
        let options = CompileOptions { keep_root: true, validate: false, ..CompileOptions::default() };
        wesl::compile(&path_of(root), &library, &library, &options).map(|compiled| compiled.to_string())
    };
    let composed = compile("effect0").map_err(|error| {
        let error = Diagnostic::from(error).error.to_string().replace("package::", "inkpass::");
        let named = error.rsplit('`').nth(1).and_then(|name| source.find(name.rsplit("::").next()?));
        at_line(line_at(source, named.or(source.find("import")).unwrap_or(0)), &error)
    })?;
    let (module, info) = parse_and_validate(&composed, Default::default()).map_err(|(_, problem)| {
        // Composing rewrites the text. The user's own, with the nodes pasted after it, keeps its lines.
        let mut pasted = source.to_owned();
        for _ in &syntax.imports {
            let start = pasted.find("import ").unwrap_or(0);
            let end = pasted[start..].find(';').map_or(start, |length| start + length + 1);
            pasted.replace_range(start..end, &"\n".repeat(pasted[start..end].matches('\n').count()));
        }
        match parse_and_validate(&format!("{pasted}\n{}", compile("nodes").unwrap_or_default()), Default::default()) {
            Err((Some(place), problem)) if place.line_number as usize <= source.lines().count() => {
                at_line(place.line_number as usize, &problem)
            }
            _ => LoadCause::invalid(problem),
        }
    })?;
    if module.functions.iter().any(|(handle, _)| !info[handle].available_stages.contains(ShaderStages::COMPUTE)) {
        let at = ["dpdx", "dpdy", "fwidth", "discard"].iter().find_map(|word| source.find(word)).unwrap_or(0);
        return Err(at_line(line_at(source, at), &"effects run in a compute pass, without derivatives or `discard`"));
    }
    let parameters = parameters(&module).ok_or_else(|| {
        let line = line_at(source, source.find("fn effect").unwrap_or(0));
        at_line(
            line,
            &"expected `fn effect(pixel: Pixel, ...) -> vec4f`, with parameters of f32, vec2f, vec3f or vec4f",
        )
    })?;
    let with_default = |parameter: EffectParameter| {
        let constant = format!("default_{}", parameter.name);
        let is_given = syntax.global_declarations.iter().any(
            |item| matches!(item.node(), GlobalDeclaration::Declaration(given) if *given.ident.name() == constant),
        );
        if !is_given {
            return Ok(parameter);
        }
        let default = evaluate(&composed, &constant, parameter.components).ok_or_else(|| {
            at_line(
                line_at(source, source.find(&constant).unwrap_or(0)),
                &format!("{constant} must be a constant of its parameter's type"),
            )
        })?;
        Ok(EffectParameter { default, ..parameter })
    };
    parameters.into_iter().map(with_default).collect()
}

/// A constant's value. naga drops constants that have no written type, so this declares one that has.
fn evaluate(wgsl: &str, constant: &str, components: usize) -> Option<Vec4> {
    let kind = ["f32", "vec2f", "vec3f", "vec4f"][components - 1];
    let module =
        naga::front::wgsl::parse_str(&format!("{wgsl}\nconst evaluated_default: {kind} = {kind}({constant});")).ok()?;
    let (_, typed) = module.constants.iter().find(|(_, typed)| typed.name.as_deref() == Some("evaluated_default"))?;
    let numbers = numbers(&module, typed.init);
    Some(Vec4::from_array(std::array::from_fn(|i| numbers.get(i).copied().unwrap_or(0.0))))
}

fn parameters(module: &naga::Module) -> Option<Vec<EffectParameter>> {
    let components = |kind: naga::Handle<naga::Type>| match module.types[kind].inner {
        TypeInner::Scalar(naga::Scalar::F32) => Some(1),
        TypeInner::Vector { size, scalar: naga::Scalar::F32 } => Some(size as usize),
        _ => None,
    };
    let (_, function) = module.functions.iter().find(|(_, function)| function.name.as_deref() == Some("effect"))?;
    let (pixel, rest) = function.arguments.split_first()?;
    if module.types[pixel.ty].name.as_deref() != Some("Pixel") || components(function.result.as_ref()?.ty)? != 4 {
        return None;
    }
    let parameter = |argument: &naga::FunctionArgument| {
        Some(EffectParameter {
            name: argument.name.clone()?,
            components: components(argument.ty)?,
            default: Vec4::ZERO,
        })
    };
    rest.iter().map(parameter).collect()
}

fn numbers(module: &naga::Module, expression: naga::Handle<Expression>) -> Vec<f32> {
    match &module.global_expressions[expression] {
        Expression::Literal(Literal::F32(number)) => vec![*number],
        Expression::Constant(constant) => numbers(module, module.constants[*constant].init),
        Expression::Splat { size, value } => numbers(module, *value).repeat(*size as usize),
        Expression::Compose { components, .. } => components.iter().flat_map(|&part| numbers(module, part)).collect(),
        _ => Vec::new(),
    }
}

/// The module that runs a sprite's effects. Each has a parameter with its number and whether
/// another follows, one for its image, and then its own.
pub(super) fn dispatcher(effects: &[Effect]) -> String {
    let (mut imports, mut cases) = (String::new(), String::new());
    for (index, effect) in effects.iter().enumerate() {
        _ = writeln!(imports, "import package::effect{index}::effect as effect_{index};");
        let arguments = effect
            .parameters()
            .iter()
            .map(|parameter| format!(", next_parameter().{}", &"xyzw"[..parameter.components]));
        _ = writeln!(
            cases,
            "case {index}: {{ pixel.color = effect_{index}(pixel{}); }}",
            arguments.collect::<String>()
        );
    }
    format!(
        "import package::{{nodes::Pixel, parameters::next_parameter, sprite::{{effect_image, patch_of}}}};
        {imports}
        fn run_user_effects(first: Pixel) -> vec4f {{
            var pixel = first;
            loop {{
                let header = next_parameter();
                effect_image = patch_of(next_parameter());
                switch i32(header.x) {{ {cases} default: {{}} }}
                if header.y == 0.0 {{ break; }}
            }}
            return pixel.color;
        }}"
    )
}

impl PartialEq for Effect {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.source() == other.source()
    }
}

impl Eq for Effect {}

impl Hash for Effect {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.source().len().hash(state);
    }
}

impl fmt::Debug for Effect {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Effect({})", self.file().display())
    }
}
