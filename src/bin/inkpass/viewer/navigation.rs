//! Moving the camera. It is always a scene file's camera, so what is saved is what is seen.

use inkpass::{
    Camera, Lens, Shot,
    glam::{Quat, Vec2, Vec3},
};

use super::{
    loader::extent_of,
    studio::{Open, Viewing},
};
use crate::report::Outcome;

const RADIANS_PER_POINT: f32 = 0.007;
const STEEPEST_RADIANS: f32 = 1.56;

/// Makes the camera an explicit one that shows the same, and gives it with its target.
pub fn take_over(open: &mut Open, viewing: &Viewing) -> Outcome<(Camera, Vec3)> {
    let camera = open.view(viewing)?.camera;
    let (bounds, shot) = (open.loaded.extent.bounds(), &mut open.loaded.stage.shot);
    open.has_moved = true;
    if let (Some(_), Some(target), true) = (shot.eye, shot.target, shot.keys.is_empty()) {
        return Ok((camera, target.into()));
    }
    let (eye, forward) = (camera.eye.as_vec3(), camera.rotation * Vec3::NEG_Z);
    let ahead = bounds.map_or(1.0, |bounds| (bounds.center() - eye).dot(forward).max(0.05 * bounds.radius()).max(1e-6));
    let (target, usual) = (eye + forward * ahead, shot.framing().fov_degrees);
    let (fov, distance) = match camera.lens {
        Lens::Perspective { fov_degrees, .. } => (fov_degrees, ahead),
        Lens::Orthographic { height, .. } => (usual, height / 2.0 / (usual.to_radians() / 2.0).tan()),
    };
    let (eye, ortho) = (target - forward * distance, matches!(camera.lens, Lens::Orthographic { .. }));
    *shot = Shot {
        eye: Some(eye.into()),
        target: Some(target.into()),
        fov: Some(fov),
        ortho,
        ground: camera.ground,
        ..Shot::default()
    };
    Ok((open.view(viewing)?.camera, target))
}

fn place(open: &mut Open, eye: Vec3, target: Vec3) {
    // Any closer, and f32 could no longer tell which way it looks.
    if eye.distance(target) > 1e-4 * target.length() && (eye - target).length_squared().is_normal() {
        (open.stage().shot.eye, open.stage().shot.target) = (Some(eye.into()), Some(target.into()));
    }
}

pub fn orbit(open: &mut Open, viewing: &Viewing, points: Vec2) -> Outcome {
    let (camera, target) = take_over(open, viewing)?;
    let pitch = (camera.rotation * Vec3::Z).y.clamp(-1.0, 1.0).asin();
    let raise = (pitch + points.y * RADIANS_PER_POINT).clamp(-STEEPEST_RADIANS, STEEPEST_RADIANS) - pitch;
    let turn =
        Quat::from_rotation_y(-points.x * RADIANS_PER_POINT) * Quat::from_axis_angle(camera.rotation * Vec3::X, -raise);
    place(open, camera.orbited(target, turn).eye.as_vec3(), target);
    Ok(())
}

pub fn pan(open: &mut Open, viewing: &Viewing, pixels: Vec2) -> Outcome {
    let (camera, target) = take_over(open, viewing)?;
    let (eye, size) = (camera.eye.as_vec3(), viewing.size.as_vec2());
    let shift =
        camera.rotation * Vec3::new(-pixels.x, pixels.y, 0.0) * camera.lens.height_at(eye.distance(target)) / size.y;
    place(open, eye + shift, target + shift);
    Ok(())
}

/// Keeps the point under `pixel` where it is.
pub fn zoom(open: &mut Open, viewing: &Viewing, pixel: Vec2, factor: f32) -> Outcome {
    let (camera, target) = take_over(open, viewing)?;
    let eye = camera.eye.as_vec3();
    let anchor = camera.unproject(pixel, eye.distance(target), viewing.size.as_vec2());
    place(open, anchor + (eye - anchor) / factor, anchor + (target - anchor) / factor);
    Ok(())
}

/// Centres a point, comes nearer to it, and orbits it from then on.
pub fn focus(open: &mut Open, viewing: &Viewing, point: Vec3) -> Outcome {
    let (camera, target) = take_over(open, viewing)?;
    place(open, point + (camera.eye.as_vec3() - target) * 0.6, point);
    Ok(())
}

pub fn frame_all(open: &mut Open, viewing: &Viewing) -> Outcome {
    let back = open.view(viewing)?.camera.rotation * Vec3::Z;
    open.loaded.extent = extent_of(open.stage())?;
    // Yaw counts from the model's front, which is wherever a yaw of zero looks from.
    let shot = &mut open.loaded.stage.shot;
    *shot = Shot {
        yaw: Some(0.0),
        pitch: Some(back.y.clamp(-1.0, 1.0).asin().to_degrees()),
        ortho: shot.ortho,
        fov: shot.fov,
        ..Shot::default()
    };
    let front = open.view(viewing)?.camera.rotation * Vec3::Z;
    open.stage().shot.yaw = Some((back.x.atan2(back.z) - front.x.atan2(front.z)).to_degrees());
    open.has_moved = true;
    Ok(())
}

pub fn toggle_orthographic(open: &mut Open, viewing: &Viewing) -> Outcome {
    if open.stage().shot.name.is_some() {
        take_over(open, viewing)?;
    }
    open.stage().shot.ortho ^= true;
    open.has_moved = true;
    Ok(())
}

/// The names of the cameras that `Shot::name` can choose by index.
pub fn file_cameras(open: &Open) -> Vec<String> {
    let models = open.loaded.stage.scene.instances().map(|instance| instance.model());
    let first = models.into_iter().find(|model| model.cameras().next().is_some());
    first
        .into_iter()
        .flat_map(|model| model.cameras().enumerate().map(|(index, name)| format!("{index} {name}")))
        .collect()
}

/// `None` goes back to the automatic camera.
pub fn use_file_camera(open: &mut Open, index: Option<usize>) {
    open.stage().shot = Shot { name: index.map(|index| index.to_string()), ..Shot::default() };
    open.has_moved = true;
}
