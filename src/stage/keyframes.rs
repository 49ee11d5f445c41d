//! Keyframes. They work on an entry's serialised form, so any of its values can have them.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{
    Color, LoadCause,
    style::{check_ranges, exact_value, set_key},
};

/// For each dotted key, a list of `[seconds, value]` or `[seconds, value, "linear" | "smooth" | "step"]`.
pub(super) type Keys = Map<String, Value>;

struct Key {
    time: f64,
    value: Value,
    /// Shapes the way from this key to the next.
    ease: fn(f64) -> f64,
}

/// An entry of a scene file, with its keyframes.
pub(super) struct Keyed<T> {
    pub base: T,
    tracks: Vec<(String, Vec<Key>)>,
}

impl<T: Clone + Serialize + DeserializeOwned> Keyed<T> {
    pub fn still(base: T) -> Self {
        Self { base, tracks: Vec::new() }
    }

    /// Checks the entry against its schema, as it is written and at each of its keys.
    pub fn new(base: T, schema: &Value) -> Result<Self, LoadCause> {
        let value = exact_value(&base);
        check_ranges(schema, &value, "").map_err(LoadCause::invalid)?;
        let mut keyed = Self::still(base);
        collect_tracks(&value["keys"], "", &mut keyed.tracks)?;
        for (name, keys) in &keyed.tracks {
            for key in keys {
                let mut changed = value.clone();
                set_key(&mut changed, name, key.value.clone())
                    .and_then(|()| check_ranges(schema, &changed, ""))
                    .map_err(LoadCause::invalid)?;
                typed::<T>(changed)?;
            }
        }
        Ok(keyed)
    }

    pub fn is_keyed(&self) -> bool {
        !self.tracks.is_empty()
    }

    pub fn last_time(&self) -> f64 {
        self.tracks.iter().filter_map(|(_, keys)| keys.last()).map(|key| key.time).fold(0.0, f64::max)
    }

    pub fn at(&self, time: f64) -> Result<T, LoadCause> {
        if !self.is_keyed() {
            return Ok(self.base.clone());
        }
        let mut value = serde_json::to_value(&self.base).map_err(LoadCause::invalid)?;
        for (name, keys) in &self.tracks {
            let next = keys.partition_point(|key| key.time <= time);
            let (from, to) = (&keys[next.saturating_sub(1)], &keys[next.min(keys.len() - 1)]);
            let share = if to.time > from.time { (from.ease)((time - from.time) / (to.time - from.time)) } else { 0.0 };
            let current = name.split('.').fold(&value, |table, part| &table[part]);
            let whole = current.get(0).unwrap_or(current).is_i64();
            set_key(&mut value, name, blend(&from.value, &to.value, share, whole)).map_err(LoadCause::invalid)?;
        }
        typed(value)
    }
}

pub(super) fn typed<T: DeserializeOwned>(value: Value) -> Result<T, LoadCause> {
    serde_path_to_error::deserialize(value).map_err(LoadCause::invalid)
}

fn collect_tracks(keys: &Value, prefix: &str, tracks: &mut Vec<(String, Vec<Key>)>) -> Result<(), LoadCause> {
    for (name, track) in keys.as_object().into_iter().flatten() {
        let name = format!("{prefix}{name}");
        if track.is_object() {
            collect_tracks(track, &format!("{name}."), tracks)?;
            continue;
        }
        let keys: Option<Vec<Key>> = track.as_array().and_then(|keys| keys.iter().map(key).collect());
        match keys.filter(|keys| !keys.is_empty() && keys.is_sorted_by(|a, b| a.time <= b.time)) {
            Some(keys) => tracks.push((name, keys)),
            None => {
                let form = "a list of [seconds, value] in order of time, each with an optional \"linear\", \"smooth\" or \"step\"";
                return Err(LoadCause::invalid(format!("keys.{name}: expected {form}")));
            }
        }
    }
    Ok(())
}

fn key(written: &Value) -> Option<Key> {
    let ease: fn(f64) -> f64 = match written.get(2).map_or(Some("linear"), Value::as_str)? {
        "linear" => |share| share,
        "smooth" => |share| share * share * (3.0 - 2.0 * share),
        "step" => |_| 0.0,
        _ => return None,
    };
    Some(Key { time: written.get(0)?.as_f64()?, value: written.get(1)?.clone(), ease })
}

/// Numbers, colours and lists of them blend. Anything else holds until the next key.
fn blend(from: &Value, to: &Value, share: f64, whole: bool) -> Value {
    let mix = |from: f64, to: f64| from + (to - from) * share;
    let color = |value: &Value| value.as_str().filter(|text| text.starts_with('#'))?.parse::<Color>().ok();
    match (from, to) {
        (Value::Array(from), Value::Array(to)) if from.len() == to.len() => {
            from.iter().zip(to).map(|(a, b)| blend(a, b, share, whole)).collect()
        }
        _ => match (from.as_f64().zip(to.as_f64()), color(from).zip(color(to))) {
            (Some((from, to)), _) if whole => (mix(from, to).round() as i64).into(),
            (Some((from, to)), _) => mix(from, to).into(),
            (_, Some((from, to))) => {
                Color(std::array::from_fn(|i| mix(from.0[i].into(), to.0[i].into()).round() as u8)).to_string().into()
            }
            _ => from.clone(),
        },
    }
}
