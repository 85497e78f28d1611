//! Why a scene could not be loaded, or something in it found.

use std::fmt::Display;

/// A model's tags contradict the model, or do not follow their schema.
#[derive(Debug, thiserror::Error)]
#[error("the model's tags are damaged: {0}; build it again")]
pub struct DamagedScene(pub(crate) String);

/// Returns a [`DamagedScene`] with a formatted message unless a condition holds.
macro_rules! intact {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::DamagedScene(format!($($message)*)).into());
        }
    };
}

pub(crate) use intact;

/// A scene has no clip, bone, morph target, variant or camera of this name or number.
#[derive(Debug, thiserror::Error)]
#[error("the model has no {kind} `{wanted}`; it has {}", listed(present))]
#[non_exhaustive]
pub struct NotInScene {
    /// What was looked for.
    pub kind: &'static str,
    /// Its name or number.
    pub wanted: String,
    /// The names that there are.
    pub present: Vec<String>,
}

fn listed(names: &[String]) -> String {
    let name = |(index, name): (usize, &String)| match name.is_empty() {
        true => index.to_string(),
        false => format!("`{name}`"),
    };
    let names: Vec<_> = names.iter().enumerate().map(name).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

/// A name, or a number from 0. A name that nothing has may spell a number.
pub trait NameOrIndex: Display + Copy {
    #[doc(hidden)]
    fn position<'a>(self, names: impl ExactSizeIterator<Item = &'a str>) -> Option<usize>;
}

impl NameOrIndex for usize {
    fn position<'a>(self, names: impl ExactSizeIterator<Item = &'a str>) -> Option<usize> {
        (self < names.len()).then_some(self)
    }
}

impl NameOrIndex for &str {
    fn position<'a>(self, mut names: impl ExactSizeIterator<Item = &'a str>) -> Option<usize> {
        let count = names.len();
        let named = Iterator::position(&mut names, |it| it == self);
        named.or_else(|| self.parse().ok().filter(|&it| it < count))
    }
}

pub(crate) fn find<'a>(
    kind: &'static str,
    wanted: impl NameOrIndex,
    names: impl ExactSizeIterator<Item = &'a str> + Clone,
) -> Result<usize, NotInScene> {
    NameOrIndex::position(wanted, names.clone()).ok_or_else(|| NotInScene {
        kind,
        wanted: wanted.to_string(),
        present: names.map(String::from).collect(),
    })
}
