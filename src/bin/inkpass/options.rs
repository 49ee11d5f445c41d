//! The options that mean the same in every subcommand.

use std::path::{Path, PathBuf};

use inkpass::{
    Aa, Clip, Color, Instance, LoadOptions, Model, Pass, Preset, Rasterizer, Shot, Stage, Style, UnknownName,
    glam::UVec2, limits,
};

use crate::report::{self, Outcome};

pub const USUAL_SIZE: UVec2 = UVec2::new(1280, 720);

#[derive(clap::Args, Clone)]
pub struct ViewArgs {
    /// A .gltf, .glb, .vrm or scene .toml file; by default the demo
    pub file: Option<PathBuf>,
    /// The pass to start with
    #[arg(long, default_value = "final", value_parser = named(&Pass::ALL))]
    pub pass: Pass,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(clap::Args, Clone)]
pub struct Shared {
    /// The output's size [default: the scene file's, or 1280x720], or one cell's for a sheet [default: 128x128]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<UVec2>,
    /// One sample a pixel; four; or thirty-six, for print
    #[arg(long, default_value = "standard", value_parser = named(&[Aa::None, Aa::Standard, Aa::High]))]
    pub aa: Aa,
    /// What draws solid triangles; `auto` takes the faster for each frame
    #[arg(long, default_value = "auto", value_parser = named(&Rasterizer::ALL))]
    pub rasterizer: Rasterizer,
    /// `transparent` or #rrggbb
    #[arg(long, value_name = "COLOR")]
    background: Option<Color>,
    /// The only folder whose files a model may refer to
    #[arg(long, value_name = "DIR")]
    asset_root: Option<PathBuf>,

    /// anime, classic, comic, manga, sketch, lineart, pixel, or a style file
    #[arg(long, value_name = "NAME|FILE", help_heading = "Style")]
    style: Option<String>,
    /// Sets one style key; see `inkpass keys`. Repeatable
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment, help_heading = "Style")]
    set: Vec<(String, String)>,

    /// A clip to play, or a .vrma file. Repeatable for a sheet
    #[arg(long, value_name = "NAME|INDEX|FILE", help_heading = "Pose")]
    pub animation: Vec<String>,
    /// The moment to show, in seconds
    #[arg(long, value_name = "S", value_parser = finite::<f64>, allow_hyphen_values = true, help_heading = "Pose")]
    time: Option<f64>,
    /// Takes the clip's horizontal travel out
    #[arg(long, help_heading = "Pose")]
    pub in_place: bool,
    /// Hides nodes and their children; takes * and ?. Repeatable
    #[arg(long, value_name = "NAME", help_heading = "Pose")]
    hide: Vec<String>,
    /// A material variant
    #[arg(long, value_name = "NAME|INDEX", help_heading = "Pose")]
    variant: Option<String>,
    /// `relaxed` lowers an avatar's arms
    #[arg(long, value_parser = ["rest", "relaxed"], help_heading = "Pose")]
    pose: Option<String>,
    /// Sets an avatar's face. Repeatable
    #[arg(long, value_name = "NAME[=WEIGHT]", value_parser = expression, help_heading = "Pose")]
    expression: Vec<(String, f32)>,

    #[command(flatten, next_help_heading = "Camera")]
    camera: CameraArgs,
}

#[derive(clap::Args, Clone)]
struct CameraArgs {
    /// A camera of the file
    #[arg(long, value_name = "NAME|INDEX", conflicts_with_all = ["eye", "target", "yaw", "pitch", "ortho"])]
    camera: Option<String>,
    /// Where an explicit camera is
    #[arg(long, value_name = "x,y,z", value_parser = point, allow_hyphen_values = true, conflicts_with_all = ["yaw", "pitch"])]
    eye: Option<[f32; 3]>,
    /// What it looks at
    #[arg(long, value_name = "x,y,z", value_parser = point, allow_hyphen_values = true)]
    target: Option<[f32; 3]>,
    /// The vertical field of view [default: 25]
    #[arg(long, value_name = "DEG", value_parser = finite::<f32>)]
    fov: Option<f32>,
    /// Nothing nearer is drawn
    #[arg(long, value_name = "N", value_parser = finite::<f32>, allow_hyphen_values = true)]
    near: Option<f32>,
    /// Nothing further is drawn
    #[arg(long, value_name = "F")]
    far: Option<f32>,
    /// Turns the automatic camera round from the front [default: 30; for a sheet, 0]
    #[arg(long, value_name = "DEG", value_parser = finite::<f32>, allow_hyphen_values = true)]
    yaw: Option<f32>,
    /// Raises the automatic camera [default: 12]
    #[arg(long, value_name = "DEG", value_parser = finite::<f32>, allow_hyphen_values = true)]
    pitch: Option<f32>,
    /// Looks without perspective
    #[arg(long)]
    ortho: bool,
}

impl Shared {
    /// Loads a file, or the demo, for one renderer, and applies the options.
    pub fn stage(&self, file: Option<&Path>) -> Outcome<Stage> {
        if self.animation.len() > 1 {
            return Err("only a sheet can take more than one --animation".into());
        }
        self.stage_for_sheet(file)
    }

    /// [`stage`](Self::stage), playing the first of any number of animations.
    pub fn stage_for_sheet(&self, file: Option<&Path>) -> Outcome<Stage> {
        let options =
            LoadOptions { asset_root: self.asset_root.clone(), variant: self.variant.clone(), one_renderer: true };
        let mut stage = file.map_or_else(|| Ok(Stage::demo()), |file| Stage::load_with(file, &options))?;
        stage.warnings().iter().for_each(report::warning);
        self.restyle(&mut stage)?;
        self.pose(&mut stage).map_err(|cause| format!("{}: {cause}", file.unwrap_or("demo".as_ref()).display()))?;
        stage.scene.background = self.background.unwrap_or(stage.scene.background);
        self.camera.apply(&mut stage.shot);
        stage.set_time(self.time.unwrap_or(stage.scene.time))?;
        Ok(stage)
    }

    pub fn size_for(&self, stage: &Stage) -> UVec2 {
        self.size.or(stage.size).unwrap_or(USUAL_SIZE)
    }

    /// Whether `--set KEY=VALUE` was given.
    pub fn sets(&self, key: &str, value: &str) -> bool {
        self.set.contains(&(key.into(), value.into()))
    }

    /// Every file that the picture is made from.
    pub fn inputs(&self, stage: &Stage) -> Vec<PathBuf> {
        let named = self.style.iter().chain(&self.animation).map(PathBuf::from).filter(|path| path.is_file());
        named.chain(stage.sources()).collect()
    }

    /// The same, without the choices that belong to one particular model.
    #[cfg(feature = "viewer")]
    pub fn for_any_file(&self) -> Self {
        let camera = CameraArgs { camera: None, eye: None, target: None, near: None, far: None, ..self.camera };
        Self {
            animation: Vec::new(),
            time: None,
            hide: Vec::new(),
            variant: None,
            pose: None,
            expression: Vec::new(),
            camera,
            ..self.clone()
        }
    }

    #[cfg(feature = "viewer")]
    pub fn use_style_file(&mut self, path: &Path) {
        (self.style, self.set) = (Some(path.to_string_lossy().into()), Vec::new());
    }

    fn restyle(&self, stage: &mut Stage) -> Outcome {
        if self.style.is_none() && self.set.is_empty() {
            return Ok(());
        }
        let mut style = match &self.style {
            Some(name) => match name.parse::<Preset>() {
                Ok(preset) => preset.style(),
                Err(unknown) if !name.contains(['.', '/']) && !Path::new(name).exists() => {
                    return Err(format!("--style {unknown}").into());
                }
                Err(_) => Style::load(name)?,
            },
            None => stage.scene.style().clone(),
        };
        // A preset replaces every key, so it goes first wherever it was written.
        let (presets, keys): (Vec<_>, Vec<_>) = self.set.iter().partition(|(key, _)| key == "preset");
        presets
            .into_iter()
            .chain(keys)
            .try_for_each(|(key, value)| style.set(key, value))
            .map_err(|error| format!("--set {error}"))?;
        Ok(stage.scene.set_style(style)?)
    }

    fn pose(&self, stage: &mut Stage) -> Outcome {
        if let Some(name) = self.animation.first() {
            on_any(stage, |instance| Ok(instance.play(&clip(instance.model(), name)?)?))?;
        }
        if let Some(pose) = &self.pose {
            on_any(stage, |instance| Ok(instance.set_relaxed(pose == "relaxed")?))?;
        }
        if self.in_place {
            stage.scene.instances_mut().for_each(|instance| instance.set_in_place(true));
        }
        for glob in &self.hide {
            // One list of things to hide often serves many files.
            on_any(stage, |instance| Ok(instance.hide(glob)?))
                .unwrap_or_else(|unknown| report::warning(format!("--hide: {unknown}")));
        }
        self.expression
            .iter()
            .try_for_each(|(name, weight)| on_any(stage, |instance| Ok(instance.set_expression(name, *weight)?)))
    }
}

/// Applies a change to every instance that can take it, and fails if none can.
fn on_any(stage: &mut Stage, change: impl Fn(&mut Instance) -> Outcome) -> Outcome {
    let none = || Err(UnknownName { kind: "model", name: "0".into(), known: Vec::new() }.into());
    stage
        .scene
        .instances_mut()
        .map(change)
        .reduce(|first, next| if next.is_ok() { next } else { first })
        .unwrap_or_else(none)
}

pub fn clip(model: &Model, name: &str) -> Outcome<Clip> {
    if !name.to_ascii_lowercase().ends_with(".vrma") {
        return Ok(model.clip(name)?);
    }
    Ok(model.retarget(&Model::load(name)?).map_err(|cause| format!("{name}: {cause}"))?)
}

impl CameraArgs {
    fn apply(&self, shot: &mut Shot) {
        let Self { ref camera, eye, target, fov, near, far, yaw, pitch, ortho } = *self;
        // A choice of another kind of camera replaces the file's.
        if camera.is_some() || eye.is_some() || (yaw.or(pitch).is_some() && !shot.is_automatic()) {
            *shot = Shot { name: camera.clone(), eye, ..Shot::default() };
        }
        let given =
            [("target", target.is_some()), ("fov", fov.is_some()), ("yaw", yaw.is_some()), ("pitch", pitch.is_some())];
        shot.keys.retain(|key, _| !given.contains(&(key, true)));
        (shot.target, shot.fov, shot.near, shot.far) =
            (target.or(shot.target), fov.or(shot.fov), near.or(shot.near), far.or(shot.far));
        (shot.yaw, shot.pitch, shot.ortho) = (yaw.or(shot.yaw), pitch.or(shot.pitch), ortho || shot.ortho);
    }
}

/// Parses a value by its name, and lists the names for help and completions.
pub fn named<T: Copy + ToString + Send + Sync + 'static>(
    all: &'static [T],
) -> impl clap::builder::TypedValueParser<Value = T> {
    use clap::builder::TypedValueParser;
    let names = all.iter().map(|value| &*value.to_string().leak());
    clap::builder::PossibleValuesParser::new(names)
        .map(|name| all[all.iter().position(|value| value.to_string() == name).unwrap_or(0)])
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.parse().ok().filter(|&side| (1..=limits::PICTURE_SIDE).contains(&u64::from(side)));
    let sides = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    side(sides.0)
        .zip(side(sides.1))
        .map(UVec2::from)
        .ok_or(format!("a size is WxH, with each from 1 to {}", limits::PICTURE_SIDE))
}

pub fn finite<T: std::str::FromStr + Into<f64> + Copy>(text: &str) -> Result<T, String> {
    text.trim().parse().ok().filter(|&number: &T| number.into().is_finite()).ok_or("expected a number".into())
}

fn point(text: &str) -> Result<[f32; 3], String> {
    let numbers: Vec<f32> = text.split(',').map(finite).collect::<Result<_, _>>()?;
    numbers.try_into().map_err(|_| "expected three numbers, as x,y,z".into())
}

fn assignment(text: &str) -> Result<(String, String), String> {
    text.split_once('=').map(|(key, value)| (key.trim().into(), value.trim().into())).ok_or("expected KEY=VALUE".into())
}

fn expression(text: &str) -> Result<(String, f32), String> {
    text.rsplit_once('=').map_or(Ok((text.into(), 1.0)), |(name, weight)| Ok((name.into(), finite(weight)?)))
}
