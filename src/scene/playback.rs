//! Which clips play, and what they make of a model's values at a time.

use glam::Vec3;
use rayon::prelude::*;

use crate::{
    Clip, Lens, Light, Material, Transform,
    asset::{Channel, ModelData, Motion, Property, Span},
};

/// The fewest channels that are worth a parallel task.
const TASK_CHANNELS: usize = 1500;

/// Everything about a model that a clip can change.
#[derive(Clone, Default)]
pub(crate) struct Values {
    pub locals: Vec<Transform>,
    pub weights: Vec<f32>,
    pub invisible: Vec<bool>,
    /// Empty unless the model's clips or expressions change a material.
    pub materials: Vec<Material>,
    pub lenses: Vec<Lens>,
    pub lights: Vec<Light>,
    pub expressions: Vec<f32>,
}

impl Values {
    pub fn at_rest(model: &ModelData) -> Self {
        Self {
            locals: model.nodes.iter().map(|node| node.rest).collect(),
            weights: model.rest_weights.clone(),
            invisible: model.nodes.iter().map(|node| node.invisible).collect(),
            materials: if model.drives_materials { model.materials.clone() } else { Vec::new() },
            lenses: model.cameras.iter().map(|camera| camera.lens).collect(),
            lights: model.lights.clone(),
            expressions: vec![0.0; model.avatar.as_ref().map_or(0, |avatar| avatar.expressions.len())],
        }
    }

    /// Writes what a clip drives, and calls `touched` with each node that it may have changed.
    fn apply(&mut self, model: &ModelData, clip: &Clip, time: f32, mut touched: impl FnMut(usize)) {
        // Neighbouring channels nearly always share their key times.
        let motion = |last: &mut Option<(*const f32, Span)>, channel: &Channel| {
            let times = channel.times.as_ptr();
            let span = last.filter(|&(other, _)| other == times).map_or_else(|| channel.span(time), |(_, span)| span);
            *last = Some((times, span));
            channel.motion(span)
        };
        let channels = &clip.0.channels;
        let motions: Vec<Option<Motion>> =
            channels.par_iter().with_min_len(TASK_CHANNELS).map_init(|| None, motion).collect();
        for (channel, motion) in channels.iter().zip(motions) {
            if let Some(motion) = motion {
                touched(motion.apply(&mut self.locals));
                continue;
            }
            let span = channel.span(time);
            match channel.property {
                Property::Translation(_) | Property::Rotation(_) | Property::Scale(_) => {}
                Property::Weights(node) => {
                    channel.sample(span, &mut self.weights[model.nodes[node].weights.clone()]);
                    touched(node);
                }
                Property::Visible(node) => {
                    self.invisible[node] = channel.scalar(span) == 0.0;
                    touched(node);
                }
                Property::Material(material, property) => {
                    channel.sample(span, self.materials[material].property(property))
                }
                Property::FieldOfView(camera) => {
                    if let Lens::Perspective { fov_degrees, .. } = &mut self.lenses[camera] {
                        *fov_degrees = channel.scalar(span).to_degrees();
                    }
                }
                Property::OrthographicHalfHeight(camera) => {
                    if let Lens::Orthographic { height, .. } = &mut self.lenses[camera] {
                        *height = 2.0 * channel.scalar(span).abs();
                    }
                }
                Property::LightColor(light) => self.lights[light].color = channel.vector(span),
                Property::LightIntensity(light) => self.lights[light].intensity = channel.scalar(span),
                Property::LightRange(light) => self.lights[light].range = channel.scalar(span),
                Property::Expression(expression) => self.expressions[expression] = channel.scalar(span),
            }
        }
    }

    /// Moves `share` of the way to `other`. What is not a pose or a weight switches half way.
    fn blend(&mut self, mut other: Self, share: f32) {
        let mut share = share;
        if share > 0.5 {
            std::mem::swap(self, &mut other);
            share = 1.0 - share;
        }
        self.locals.iter_mut().zip(&other.locals).for_each(|(own, other)| *own = own.lerp(other, share));
        let numbers =
            self.weights.iter_mut().zip(&other.weights).chain(self.expressions.iter_mut().zip(&other.expressions));
        numbers.for_each(|(own, other)| *own += (other - *own) * share);
    }
}

struct Track {
    clip: Clip,
    start: f64,
    fade_seconds: f32,
    speed: f32,
}

impl Track {
    fn clip_time(&self, time: f64) -> f32 {
        let (elapsed, duration) = ((time - self.start) * f64::from(self.speed), f64::from(self.clip.duration()));
        // The very end is the last key, not the first again.
        if duration <= 0.0 || elapsed as f32 == duration as f32 {
            elapsed as f32
        } else {
            elapsed.rem_euclid(duration) as f32
        }
    }

    fn share(&self, time: f64) -> f32 {
        if self.fade_seconds > 0.0 { ((time - self.start) as f32 / self.fade_seconds).clamp(0.0, 1.0) } else { 1.0 }
    }
}

/// Clips in the order that they started; each fades in over those before it.
#[derive(Default)]
pub(super) struct Playback {
    tracks: Vec<Track>,
}

impl Playback {
    pub fn start(&mut self, clip: &Clip, start: f64, fade_seconds: f32) {
        self.tracks.push(Track { clip: clip.clone(), start, fade_seconds, speed: 1.0 });
        self.tracks.drain(..self.newest_whole(start).unwrap_or(0));
    }

    pub fn set_speed(&mut self, speed: f32) {
        if let Some(track) = self.tracks.last_mut() {
            track.speed = speed;
        }
    }

    pub fn clip(&self) -> Option<&Clip> {
        self.tracks.last().map(|track| &track.clip)
    }

    pub fn period(&self) -> f64 {
        self.tracks
            .last()
            .map(|track| f64::from(track.clip.duration() / track.speed.abs()))
            .filter(|p| p.is_finite())
            .unwrap_or(0.0)
    }

    /// Whether one clip alone decides the pose, so that it can be written over the last one.
    pub fn is_single(&self, time: f64) -> bool {
        self.newest_whole(time).is_some_and(|newest| newest + 1 == self.tracks.len())
    }

    /// Unless it `is_single`, `values` must be at rest.
    pub fn apply(&self, model: &ModelData, values: &mut Values, time: f64, mut touched: impl FnMut(usize)) {
        let rest = (!self.is_single(time) && !self.tracks.is_empty()).then(|| values.clone());
        for track in &self.tracks[self.newest_whole(time).unwrap_or(0)..] {
            match rest.as_ref().filter(|_| track.share(time) < 1.0) {
                Some(rest) => {
                    let mut incoming = rest.clone();
                    incoming.apply(model, &track.clip, track.clip_time(time), &mut touched);
                    values.blend(incoming, track.share(time));
                }
                None => values.apply(model, &track.clip, track.clip_time(time), &mut touched),
            }
        }
    }

    /// How far the newest clip has carried the model over the ground, taking its travel as even.
    /// Even travel is all that is removed, so that hips keep their sway.
    pub fn travel(&self, model: &ModelData, time: f64) -> Vec3 {
        let Some(track) = self.tracks.last().filter(|track| track.clip.duration() > 0.0) else { return Vec3::ZERO };
        let [first, last] = [0.0, track.clip.duration()].map(|at| {
            let mut values = Values::at_rest(model);
            values.apply(model, &track.clip, at, drop);
            model.model_from_nodes(|node| values.locals[node])
        });
        // Root motion moves nearly every node alike, so the median finds it whichever bone carries it.
        let moved = first.iter().zip(&last).map(|(from, to)| Vec3::from(to.translation - from.translation).with_y(0.0));
        let mut moves: Vec<Vec3> = moved.collect();
        let joints = model.skins.iter().flat_map(|skin| &skin.joints).map(|&joint| moves[joint]).collect::<Vec<_>>();
        moves = if joints.is_empty() { moves } else { joints };
        moves.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        moves.get(moves.len() / 2).map_or(Vec3::ZERO, |whole| whole * track.clip_time(time) / track.clip.duration())
    }

    fn newest_whole(&self, time: f64) -> Option<usize> {
        self.tracks.iter().rposition(|track| track.share(time) >= 1.0)
    }
}
