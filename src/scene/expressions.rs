//! Turns an avatar's expression weights into morph weights and material changes.

use super::playback::Values;
use crate::asset::{Avatar, Override};

pub(super) fn apply(avatar: &Avatar, values: &mut Values) {
    let shaped = |binary: bool, weight: f32| if binary { f32::from(weight > 0.5) } else { weight.clamp(0.0, 1.0) };
    let asked: Vec<f32> =
        avatar.expressions.iter().zip(&values.expressions).map(|(e, &weight)| shaped(e.binary, weight)).collect();

    // What is left for blinking, looking and speaking once other expressions have claimed them.
    let mut room = [1.0_f32; 3];
    for (expression, &weight) in avatar.expressions.iter().zip(&asked).filter(|&(_, &weight)| weight > 0.0) {
        for (group, room) in room.iter_mut().enumerate().filter(|&(group, _)| Some(group) != expression.group) {
            *room -= match expression.overrides[group] {
                Override::None => 0.0,
                Override::Block => 1.0,
                Override::Blend => weight,
            };
        }
    }
    for (expression, weight) in avatar.expressions.iter().zip(asked) {
        let room = expression.group.map_or(1.0, |group| room[group].max(0.0));
        let weight = weight * if expression.binary { room.floor() } else { room };
        expression.morphs.iter().for_each(|&(place, full)| values.weights[place] += weight * full);
        for &(material, property, change) in &expression.materials {
            let numbers = values.materials[material].property(property);
            numbers.iter_mut().zip(change.to_array()).for_each(|(number, change)| *number += weight * change);
        }
    }
}
