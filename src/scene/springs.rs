//! Spring bones, stepped at a fixed rate so that a time always gives the same pose.

use glam::{Affine3A, Quat, Vec3};

use crate::{
    Transform,
    asset::{Avatar, Collider, ModelData, SpringJoint},
    bounds::largest_scale,
};

const STEPS_PER_SECOND: f64 = 60.0;
/// Time is cut into stretches, each simulated from one stretch earlier. By then drag has erased
/// the start, so they join up, and any time is reached in a bounded number of steps.
const STRETCH_STEPS: i64 = 240;

#[derive(Default)]
pub(super) struct Springs {
    /// The step that the simulation began at, and the one that it has reached.
    steps: Option<(i64, i64)>,
    joints: Vec<Swing>,
}

#[derive(Clone, Copy)]
struct Swing {
    /// In the space of the joint's centre.
    tail: Vec3,
    previous_tail: Vec3,
    /// Away from the unsprung pose, in the joint's own space.
    turn: Quat,
    previous_turn: Quat,
}

impl Springs {
    /// Turns the spring joints in `locals`. `unsprung` gives the pose without springs at any time.
    pub fn swing(
        &mut self,
        model: &ModelData,
        avatar: &Avatar,
        locals: &mut [Transform],
        time: f64,
        unsprung: impl Fn(f64) -> Vec<Transform>,
    ) {
        let steps = (time * STEPS_PER_SECOND).clamp(-1e15, 1e15);
        let last = steps.ceil() as i64;
        let first = (last.div_euclid(STRETCH_STEPS) - 1) * STRETCH_STEPS;
        let reached =
            self.steps.filter(|&(began, reached)| began == first && reached <= last).map(|(_, reached)| reached);
        if reached.is_none() {
            self.joints.clear();
        }
        for step in reached.map_or(first, |reached| reached + 1)..=last {
            self.step(model, avatar, &unsprung(step as f64 / STEPS_PER_SECOND));
        }
        self.steps = Some((first, last));
        for (joint, swing) in avatar.springs.iter().zip(&self.joints) {
            locals[joint.node].rotation *= swing.turn.slerp(swing.previous_turn, (last as f64 - steps) as f32);
        }
    }

    fn step(&mut self, model: &ModelData, avatar: &Avatar, locals: &[Transform]) {
        let mut placed = model.model_from_nodes(|node| locals[node]);
        let mut joints = avatar.springs.iter().enumerate().peekable();
        for &index in &model.order {
            let node = &model.nodes[index];
            placed[index] =
                node.parent.map_or(Affine3A::IDENTITY, |p| placed[p]) * node.parent_from_node(&locals[index]);
            let Some((at, joint)) = joints.next_if(|(_, joint)| joint.node == index) else { continue };
            let model_from_center = joint.center.map_or(Affine3A::IDENTITY, |center| placed[center]);
            if at == self.joints.len() {
                let tail = (model_from_center.inverse() * placed[index]).transform_point3(joint.tail);
                self.joints.push(Swing {
                    tail,
                    previous_tail: tail,
                    turn: Quat::IDENTITY,
                    previous_turn: Quat::IDENTITY,
                });
            }
            self.joints[at].advance(joint, &placed, model_from_center);
            placed[index] *= Affine3A::from_quat(self.joints[at].turn);
        }
    }
}

impl Swing {
    /// One Verlet step, as `VRMC_springBone` gives it.
    fn advance(&mut self, joint: &SpringJoint, placed: &[Affine3A], model_from_center: Affine3A) {
        let own = placed[joint.node];
        let (head, bone) = (Vec3::from(own.translation), own.transform_vector3(joint.tail));
        let at_length = |point: Vec3| head + (point - head).normalize_or(bone.normalize_or_zero()) * bone.length();
        let coasted =
            model_from_center.transform_point3(self.tail + (self.tail - self.previous_tail) * (1.0 - joint.drag));
        let pull = bone.normalize_or_zero() * joint.stiffness + joint.gravity;
        let mut tail = at_length(coasted + pull / STEPS_PER_SECOND as f32);
        for collider in joint.colliders.iter() {
            tail = pushed_out(collider, &placed[collider.node], tail, joint.radius).map_or(tail, at_length);
        }
        let along = joint.tail.normalize();
        let turn = Quat::from_rotation_arc(along, own.inverse().transform_point3(tail).normalize_or(along));
        *self = Self {
            tail: model_from_center.inverse().transform_point3(tail),
            previous_tail: self.tail,
            turn,
            previous_turn: self.turn,
        };
    }
}

fn pushed_out(collider: &Collider, placed: &Affine3A, point: Vec3, radius: f32) -> Option<Vec3> {
    let [from, to] = collider.ends.map(|end| placed.transform_point3(end));
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
    let nearest = from.lerp(to, along.clamp(0.0, 1.0));
    let clearance = collider.radius * largest_scale(placed) + radius;
    (point.distance(nearest) < clearance).then(|| nearest + (point - nearest).normalize_or(Vec3::Y) * clearance)
}
