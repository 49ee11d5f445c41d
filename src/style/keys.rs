//! What the schema says about each key: its documentation, its kind and its range.

use std::sync::LazyLock;

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::Value;

use super::{Style, StyleError};

pub(super) static SCHEMA: LazyLock<Value> = LazyLock::new(schema_of::<Style>);

pub(crate) fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// One key of a [`Style`].
#[derive(Clone, Debug)]
pub struct StyleKey {
    /// Its dotted name, as `--set` takes it.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The values that it takes.
    pub kind: KeyKind,
    /// Whether it also takes `auto`.
    pub has_auto: bool,
    /// Whether an override may change it for a material or node.
    pub overridable: bool,
}

/// The values that a [`StyleKey`] takes.
#[derive(Clone, Debug)]
pub enum KeyKind {
    /// `true` or `false`.
    Switch,
    /// A number in a range.
    Number {
        /// The least.
        min: f64,
        /// The most.
        max: f64,
        /// Whether it must be whole.
        whole: bool,
    },
    /// A [`Color`](crate::Color).
    Color,
    /// One of some words.
    Choice(Vec<String>),
    /// A file's path.
    Path,
    /// A list of tables, each with these keys.
    List(Vec<StyleKey>),
}

impl Style {
    /// The JSON Schema of a style file.
    pub fn schema() -> Value {
        SCHEMA.clone()
    }

    /// Every key but `override`, in the order of the struct.
    pub fn keys() -> &'static [StyleKey] {
        static KEYS: LazyLock<Vec<StyleKey>> = LazyLock::new(|| keys_of(&SCHEMA, "", true));
        &KEYS
    }
}

pub(crate) fn keys_of(table: &Value, prefix: &str, overridable: bool) -> Vec<StyleKey> {
    let mut keys = Vec::new();
    for (name, schema) in table["properties"].as_object().into_iter().flatten().filter(|(name, _)| *name != "override")
    {
        let name = format!("{prefix}{name}");
        let overridable = overridable && schema["x-whole-picture"].is_null();
        if schema["properties"].is_object() {
            keys.extend(keys_of(schema, &format!("{name}."), overridable));
            continue;
        }
        let inner = schema["anyOf"].get(0).unwrap_or(schema);
        let bound = |key: &str| schema[key].as_f64().unwrap_or_default();
        let kind = match (inner["type"].as_str(), inner["format"].as_str()) {
            (Some("boolean"), _) => KeyKind::Switch,
            (Some(kind @ ("number" | "integer")), _) => {
                KeyKind::Number { min: bound("minimum"), max: bound("maximum"), whole: kind == "integer" }
            }
            (Some("array"), _) => KeyKind::List(keys_of(&inner["items"], "", overridable)),
            (_, Some("color")) => KeyKind::Color,
            (_, Some("path")) => KeyKind::Path,
            _ => {
                let choices = inner["oneOf"].as_array().or(inner["examples"].as_array()).into_iter().flatten();
                KeyKind::Choice(
                    choices.filter_map(|one| one.get("const").unwrap_or(one).as_str()).map(Into::into).collect(),
                )
            }
        };
        match &kind {
            KeyKind::Number { min, max, .. } if min >= max => continue,
            KeyKind::Choice(choices) if choices.is_empty() => continue,
            KeyKind::List(entries) if entries.is_empty() => continue,
            _ => {}
        }
        let mut description = schema["description"].as_str().unwrap_or_default().replace('\n', " ");
        if prefix.matches('.').count() > 1 {
            description = format!("{} {description}", table["description"].as_str().unwrap_or_default());
        }
        keys.push(StyleKey { name, description, kind, has_auto: schema["anyOf"].is_array(), overridable });
    }
    keys
}

/// Checks every number and list in `value` against the bounds in its schema.
pub(crate) fn check_ranges(schema: &Value, value: &Value, key: &str) -> Result<(), StyleError> {
    let child = |name: &dyn std::fmt::Display| if key.is_empty() { name.to_string() } else { format!("{key}.{name}") };
    match value {
        Value::Object(members) => {
            // An optional table is "this or null" in the schema.
            let schema = schema["anyOf"].get(0).unwrap_or(schema);
            members
                .iter()
                .try_for_each(|(name, member)| check_ranges(&schema["properties"][name], member, &child(name)))
        }
        Value::Array(items) => match schema["maxItems"].as_u64().filter(|&most| items.len() as u64 > most) {
            Some(most) => Err(StyleError::key(key, format!("{} entries is over the limit of {most}", items.len()))),
            None => items.iter().enumerate().try_for_each(|(i, item)| check_ranges(&schema["items"], item, &child(&i))),
        },
        Value::Number(number) => match (number.as_f64(), schema["minimum"].as_f64(), schema["maximum"].as_f64()) {
            // Compared as the f32 that the value is stored in.
            (Some(found), Some(min), Some(max)) if !(min as f32..=max as f32).contains(&(found as f32)) => {
                Err(StyleError::key(key, format!("{} is outside the range {min} to {max}", found as f32)))
            }
            _ => Ok(()),
        },
        _ => Ok(()),
    }
}
