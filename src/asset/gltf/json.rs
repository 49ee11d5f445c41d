//! Reading extension JSON, where a missing or ill-typed value takes its default.

use serde_json::Value;

use crate::asset::LoadCause;

pub(in crate::asset) trait Json {
    fn items(&self) -> &[Value];
    fn text(&self) -> &str;
    fn is_true(&self) -> bool;
    fn number(&self, default: f32) -> f32;
    fn numbers<const N: usize>(&self, default: [f32; N]) -> [f32; N];
    /// `None` for -1 too, which exporters write for "nothing".
    fn index(&self) -> Option<usize>;

    /// An index, which must be under `count` if it is there.
    fn index_in(&self, list: &str, count: usize) -> Result<Option<usize>, LoadCause> {
        self.index().map(|index| checked(list, index, count)).transpose()
    }
}

impl Json for Value {
    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn is_true(&self) -> bool {
        self.as_bool() == Some(true)
    }

    fn number(&self, default: f32) -> f32 {
        self.as_f64().map(|number| number as f32).filter(|number| number.is_finite()).unwrap_or(default)
    }

    fn numbers<const N: usize>(&self, default: [f32; N]) -> [f32; N] {
        std::array::from_fn(|i| self[i].number(default[i]))
    }

    fn index(&self) -> Option<usize> {
        self.as_f64().filter(|&number| number >= 0.0).map(|number| number as usize)
    }
}

pub(in crate::asset) fn checked(list: &str, index: usize, count: usize) -> Result<usize, LoadCause> {
    if index < count {
        Ok(index)
    } else {
        Err(LoadCause::invalid(format!("{list}[{index}] does not exist; the file has {count}")))
    }
}

pub(in crate::asset) fn item<'a, T>(name: &str, list: &'a [T], index: usize) -> Result<&'a T, LoadCause> {
    checked(name, index, list.len()).map(|index| &list[index])
}

/// Adds `list[index]` to an error as its place.
pub(in crate::asset) fn within(list: &str, index: usize) -> impl Fn(LoadCause) -> LoadCause {
    move |cause| cause.at(format_args!("{list}[{index}]"))
}
