//! Styles as TOML text, and setting keys by name.

use std::{
    fmt::Display,
    path::{Component, Path, PathBuf},
};

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{KeyKind, Preset, Style, StyleOverride, check_ranges, keys::SCHEMA};
use crate::asset::{LoadCause, LoadError, read_text};

/// A wrong key or value in a style.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StyleError {
    /// The text is wrong at a line.
    #[error("line {line}: {problem}")]
    Text {
        /// Counted from 1.
        line: usize,
        /// What is wrong, with the valid choices.
        problem: String,
    },
    /// A key does not exist, or cannot take its value.
    #[error("{key}: {problem}")]
    Key {
        /// The dotted name.
        key: String,
        /// What is wrong, with the valid choices.
        problem: String,
    },
    /// A ramp or matcap image could not be read.
    #[error(transparent)]
    Image(#[from] LoadError),
}

impl StyleError {
    pub(crate) fn key(key: impl Display, problem: impl Display) -> Self {
        Self::Key { key: key.to_string(), problem: problem.to_string() }
    }
}

pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

pub(crate) fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T, StyleError> {
    let error_at = |offset: usize, problem: &str| {
        let line = line_at(text, offset);
        let shown: String = text.lines().nth(line - 1).unwrap_or_default().trim().chars().take(100).collect();
        StyleError::Text { line, problem: format!("{problem}, in `{shown}`") }
    };
    let located = |error: toml::de::Error| error_at(error.span().map_or(0, |span| span.start), error.message());
    let table = DeTable::parse(text).map_err(located)?;
    match table.get_ref().values().find_map(first_non_finite) {
        Some(offset) => Err(error_at(offset, "numbers must be finite")),
        None => T::deserialize(toml::de::Deserializer::from(table)).map_err(located),
    }
}

/// The offset of a number that no `f32` can hold.
fn first_non_finite(value: &Spanned<DeValue<'_>>) -> Option<usize> {
    match value.get_ref() {
        DeValue::Float(number) => (!number.as_str().parse().is_ok_and(f32::is_finite)).then_some(value.span().start),
        DeValue::Array(items) => items.iter().find_map(first_non_finite),
        DeValue::Table(members) => members.values().find_map(first_non_finite),
        _ => None,
    }
}

impl Style {
    /// Reads a style file. Paths in it are relative to it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let style = read_text(path).and_then(|text| Self::from_toml(&text).map_err(LoadCause::invalid));
        Ok(style.map_err(|cause| cause.in_file(path))?.found_in(path.parent().unwrap_or(path)))
    }

    /// Reads a style from TOML text.
    pub fn from_toml(text: &str) -> Result<Self, StyleError> {
        // The typed pass knows the line of a mistake; the untyped one, which keys are given.
        parse_toml::<Self>(text)?.preset.style().with(&parse_toml(text)?)
    }

    /// The style as TOML: its preset, and the keys that differ from it.
    pub fn to_toml(&self) -> String {
        toml::to_string(&self.changes()).expect("a style has no nulls")
    }

    /// [`to_toml`](Self::to_toml) for a file in `folder`, with paths made relative to that.
    pub fn to_toml_in(&self, folder: &Path) -> String {
        self.clone().map_paths(|path| relative_path(path, folder)).to_toml()
    }

    /// Sets one key, such as `line.outer.width` or `shade.bands.0.color`, to a TOML value or a bare word.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), StyleError> {
        if key == "preset" {
            *self = Self {
                overrides: std::mem::take(&mut self.overrides),
                ..value.trim_matches('"').parse::<Preset>()?.style()
            };
            return Ok(());
        }
        let mut all = self.value();
        set_key(&mut all, key, parse_value(key, value)?)?;
        *self = Self::from_value(all)?;
        Ok(())
    }

    /// [`set`](Self::set), for the materials and nodes that match the globs.
    pub fn set_for(
        &mut self,
        material: Option<&str>,
        node: Option<&str>,
        key: &str,
        value: &str,
    ) -> Result<(), StyleError> {
        let (material, node) = (material.map(String::from), node.map(String::from));
        let known = self.overrides.iter().position(|other| other.material == material && other.node == node);
        let mut changed =
            known.map_or(StyleOverride { material, node, keys: Map::new() }, |at| self.overrides[at].clone());
        let mut keys = Value::Object(changed.keys);
        // An override replaces a list whole, so it takes a copy before one entry is changed.
        if let Some(list) = Self::keys().iter().find(|k| matches!(k.kind, KeyKind::List(_)) && key.starts_with(&k.name))
        {
            set_key(&mut keys, &list.name, self.overridden(known.into_iter()).get(&list.name).unwrap_or_default())?;
        }
        set_key(&mut keys, key, parse_value(key, value)?)?;
        changed.keys = keys.as_object().cloned().unwrap_or_default();
        changed.check()?;
        match known {
            Some(at) => self.overrides[at] = changed,
            None => self.overrides.push(changed),
        }
        Ok(())
    }

    /// The value of one key.
    pub fn get(&self, key: &str) -> Option<Value> {
        self.value().pointer_mut(&format!("/{}", key.replace('.', "/"))).map(Value::take)
    }

    /// Fails if a key is out of its range.
    pub(crate) fn check(&self) -> Result<(), StyleError> {
        Self::from_value(self.value()).map(drop)
    }

    pub(crate) fn with(mut self, keys: &Value) -> Result<Self, StyleError> {
        self.merge(keys).map(|()| self)
    }

    pub(super) fn merge(&mut self, keys: &Value) -> Result<(), StyleError> {
        let mut all = self.value();
        overlay(&mut all, keys);
        *self = Self::from_value(all)?;
        Ok(())
    }

    /// The same style, read from a file in `folder`.
    pub(crate) fn found_in(self, folder: &Path) -> Self {
        self.map_paths(|path| folder.join(path.to_string_lossy().replace('\\', "/")))
    }

    pub(crate) fn changes(&self) -> Value {
        let mut changes = serde_json::json!({ "preset": self.preset });
        overlay(&mut changes, &difference(&self.value(), &self.preset.style().value()).unwrap_or_default());
        changes
    }

    pub(crate) fn map_paths(mut self, change: impl Fn(&Path) -> PathBuf) -> Self {
        let apply = |keys: &mut Map<String, Value>| {
            for (table, name) in Self::keys()
                .iter()
                .filter(|key| matches!(key.kind, KeyKind::Path))
                .filter_map(|key| key.name.split_once('.'))
            {
                if let Some(Value::String(path)) =
                    keys.get_mut(table).and_then(|table| table.get_mut(name)).filter(|path| *path != "")
                {
                    *path = change(path.as_ref()).to_string_lossy().into();
                }
            }
        };
        self.overrides.iter_mut().for_each(|each| apply(&mut each.keys));
        let mut all = self.value();
        all.as_object_mut().map(apply);
        serde_json::from_value(all).unwrap_or(self)
    }

    fn value(&self) -> Value {
        exact_value(self)
    }

    fn from_value(value: Value) -> Result<Self, StyleError> {
        check_ranges(&SCHEMA, &value, "")?;
        serde_path_to_error::deserialize(value).map_err(|error| StyleError::key(error.path(), error.inner()))
    }
}

/// Through text, so that the f32 0.2 stays 0.2 and does not become 0.20000000298.
pub(crate) fn exact_value(value: &impl serde::Serialize) -> Value {
    serde_json::to_string(value).and_then(|text| text.parse()).unwrap_or_default()
}

fn parse_value(key: &str, text: &str) -> Result<Value, StyleError> {
    match text.parse::<toml::Value>() {
        Ok(toml::Value::Float(number)) if !number.is_finite() => {
            Err(StyleError::key(key, "it must be a finite number"))
        }
        Ok(value) => serde_json::to_value(value).map_err(|error| StyleError::key(key, error)),
        Err(_) => Ok(text.into()),
    }
}

/// Writes at a dotted key, making tables on the way. One past a list's end adds an entry.
pub(crate) fn set_key(root: &mut Value, key: &str, value: Value) -> Result<(), StyleError> {
    let mut place = root;
    for part in key.split('.') {
        if place.is_null() {
            *place = Map::new().into();
        }
        place = match place {
            Value::Object(members) => members.entry(part).or_insert(Value::Null),
            Value::Array(items) => {
                let index = part.parse::<usize>().ok().filter(|&index| index <= items.len());
                let index = index.ok_or_else(|| {
                    StyleError::key(key, format!("`{part}` is not an index from 0 to {}", items.len()))
                })?;
                items.resize(items.len().max(index + 1), Value::Null);
                &mut items[index]
            }
            _ => return Err(StyleError::key(key, format!("there is no `{part}`: the key before it takes a value"))),
        };
    }
    overlay(place, &value);
    Ok(())
}

/// Tables merge; everything else is replaced.
fn overlay(base: &mut Value, top: &Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top)) => {
            top.iter().for_each(|(key, value)| overlay(base.entry(key).or_insert(Value::Null), value))
        }
        (Value::Object(_), Value::Null) => {}
        (base, top) => *base = top.clone(),
    }
}

pub(crate) fn difference(value: &Value, base: &Value) -> Option<Value> {
    match value {
        _ if value == base => None,
        Value::Object(members) => Some(
            members.iter().filter_map(|(key, member)| Some((key.clone(), difference(member, &base[key])?))).collect(),
        ),
        _ => Some(value.clone()),
    }
}

/// `path` as seen from `folder`.
pub(crate) fn relative_path(path: &Path, folder: &Path) -> PathBuf {
    let (Ok(path), Ok(folder)) = (path.canonicalize(), Path::new(".").join(folder).canonicalize()) else {
        return path.into();
    };
    match path.components().zip(folder.components()).take_while(|(a, b)| a == b).count() {
        0 => path,
        shared => folder
            .components()
            .skip(shared)
            .map(|_| Component::ParentDir)
            .chain(path.components().skip(shared))
            .collect(),
    }
}
