//! Why a file could not be loaded, or a name not found.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

/// A file that could not be loaded.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", file.display())]
pub struct LoadError {
    /// The file, or the name given to bytes in memory.
    pub file: PathBuf,
    /// What is wrong with it.
    pub cause: LoadCause,
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadCause {
    /// The operating system could not read it.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// It is not a whole file of the kind expected.
    #[error("{0}")]
    Format(String),
    /// It needs something that inkpass does not have.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// It refers to a file that it may not open.
    #[error("{0}")]
    Forbidden(String),
    /// A part of it breaks the format's rules.
    #[error("{0}")]
    Invalid(String),
    /// It is larger than one of the [`limits`](crate::limits).
    #[error("{found} {what} is over the limit of {limit}")]
    OverLimit {
        /// What was counted.
        what: &'static str,
        /// The count.
        found: u64,
        /// The most that is allowed.
        limit: u64,
    },
    /// A name that it was asked for is not in it.
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    /// The cause lies at one place in it.
    #[error("{place}: {cause}")]
    At {
        /// A path into the JSON, a line, or a file that it refers to.
        place: String,
        /// What is wrong there.
        cause: Box<LoadCause>,
    },
}

impl LoadCause {
    pub(crate) fn invalid(problem: impl Display) -> Self {
        Self::Invalid(problem.to_string())
    }

    pub(crate) fn at(self, place: impl Display) -> Self {
        Self::At { place: place.to_string(), cause: Box::new(self) }
    }

    pub(crate) fn in_file(self, file: &Path) -> LoadError {
        LoadError { file: file.into(), cause: self }
    }

    pub(crate) fn check_limit(what: &'static str, found: u64, limit: u64) -> Result<(), Self> {
        if found > limit { Err(Self::OverLimit { what, found, limit }) } else { Ok(()) }
    }

    /// The cause without its places.
    pub fn root(&self) -> &Self {
        match self {
            Self::At { cause, .. } => cause.root(),
            cause => cause,
        }
    }
}

/// A name or index that matches nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no {kind} {name:?}; {}", list(known))]
pub struct UnknownName {
    /// What was looked for, such as `animation`.
    pub kind: &'static str,
    /// The name that was asked for.
    pub name: String,
    /// The names that exist.
    pub known: Vec<String>,
}

fn list(known: &[String]) -> String {
    const SHOWN: usize = 40;
    let label = |(index, name): (usize, &String)| match name.as_str() {
        "" => index.to_string(),
        name => name.to_owned(),
    };
    let names: Vec<String> = known.iter().enumerate().take(SHOWN).map(label).collect();
    match known.len() {
        0 => "there are none".into(),
        1..=SHOWN => format!("the choices are {}", names.join(", ")),
        count => format!("the choices are {} and {} more", names.join(", "), count - SHOWN),
    }
}

/// The position of `wanted` among `names`: by exact name, then by index, then ignoring case.
pub(crate) fn find_named<'a>(
    kind: &'static str,
    wanted: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, UnknownName> {
    (names.clone().position(|name| name == wanted))
        .or_else(|| wanted.parse().ok().filter(|&index| index < names.clone().count()))
        .or_else(|| names.clone().position(|name| name.eq_ignore_ascii_case(wanted)))
        .ok_or_else(|| UnknownName { kind, name: wanted.into(), known: names.map(Into::into).collect() })
}
