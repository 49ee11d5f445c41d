//! Other values for some materials or nodes.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use wildmatch::WildMatch;

use super::{Fog, Highlight, Line, Matcap, Paint, Pattern, Rim, Shade, Shadow, Style, StyleError};

/// Keys that differ for some materials or nodes. Names are globs, with `*` and `?`.
///
/// ```
/// let mut style = inkpass::Style::default();
/// style.set_for(Some("Grass*"), None, "line.enabled", "false")?;
/// assert_eq!(style.overrides[0].material.as_deref(), Some("Grass*"));
/// # Ok::<(), inkpass::StyleError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub struct StyleOverride {
    /// The materials that it applies to; `None` for all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub material: Option<String>,
    /// The nodes that it applies to, with their children; `None` for all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    #[serde(flatten)]
    pub(super) keys: Map<String, Value>,
}

impl StyleOverride {
    pub(crate) fn matches_material(&self, name: &str) -> bool {
        self.material.as_ref().is_none_or(|glob| WildMatch::new(glob).matches(name))
    }

    /// Fails if it sets a key that is not one, or that only the whole picture has.
    pub(super) fn check(&self) -> Result<(), StyleError> {
        let keys = Value::Object(self.keys.clone());
        let is_set = |name: &str| name.split('.').try_fold(&keys, |table, part| table.get(part)).is_some();
        let mut fixed =
            Style::keys().iter().filter(|key| !key.overridable).map(|key| key.name.as_str()).chain(["override"]);
        match fixed.find(|name| is_set(name)) {
            Some(name) => Err(StyleError::key(name, "it applies to the whole picture, so an override cannot set it")),
            None => Style::default().merge(&keys),
        }
    }
}

impl TryFrom<Map<String, Value>> for StyleOverride {
    type Error = StyleError;

    fn try_from(mut keys: Map<String, Value>) -> Result<Self, StyleError> {
        let mut glob = |name: &str| {
            keys.shift_remove(name).map(serde_json::from_value).transpose().map_err(|e| StyleError::key(name, e))
        };
        let built = Self { material: glob("material")?, node: glob("node")?, keys };
        built.check().map(|()| built)
    }
}

impl Style {
    /// The style with some of its overrides applied, and none left.
    pub(crate) fn overridden(&self, chosen: impl Iterator<Item = usize>) -> Self {
        let mut style = Self { overrides: Vec::new(), ..self.clone() };
        for index in chosen {
            style
                .merge(&Value::Object(self.overrides[index].keys.clone()))
                .expect("an override is checked when it is made");
        }
        style
    }

    /// The keys as they stand for a material, apart from overrides by node.
    pub fn for_material(&self, name: &str) -> Self {
        let applies =
            |&index: &usize| self.overrides[index].node.is_none() && self.overrides[index].matches_material(name);
        self.overridden((0..self.overrides.len()).filter(applies))
    }
}

impl JsonSchema for StyleOverride {
    fn schema_name() -> Cow<'static, str> {
        "StyleOverride".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "additionalProperties": false,
            "properties": {
                "material": { "type": "string", "description": "A glob for material names." },
                "node": { "type": "string", "description": "A glob for node names; children follow." },
                "line": generator.subschema_for::<Line>(),
                "shade": generator.subschema_for::<Shade>(),
                "paint": generator.subschema_for::<Paint>(),
                "pattern": generator.subschema_for::<Pattern>(),
                "highlight": generator.subschema_for::<Highlight>(),
                "rim": generator.subschema_for::<Rim>(),
                "matcap": generator.subschema_for::<Matcap>(),
                "fog": generator.subschema_for::<Fog>(),
                "shadow": generator.subschema_for::<Shadow>(),
            },
        })
    }
}
