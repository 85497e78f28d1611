//! The traits that an asset type implements.

use std::marker::PhantomData;

use camino::Utf8PathBuf;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Context, Result, Text};

/// The settings that one part reads: a struct whose serialised field names are the keys.
///
/// All parts share one flat table of keys, and each takes only its own, so two parts may read the
/// same key. Every field must serialise, even when it is `None`: that is how the keys are found.
/// An asset is rebuilt when a key that one of its parts reads gets another value.
pub trait Settings: Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Refuses values that are each legal but cannot go together.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

/// The settings of a part that has none.
#[derive(Debug, Default, Clone, Copy, Serialize, Deserialize)]
pub struct NoSettings {}

impl Settings for NoSettings {}

/// An asset's source file.
#[derive(Debug)]
pub struct Source {
    /// Its path from the project's root, with forward slashes.
    pub path: Utf8PathBuf,
    /// Its contents, unless the importer [streams](Importer::STREAMS).
    pub bytes: Vec<u8>,
}

impl Source {
    /// Its extension in lower case, without the dot.
    pub fn extension(&self) -> String {
        crate::paths::extension(self.path.as_str())
    }

    /// Its contents as text.
    pub fn into_text(self) -> Result<Text> {
        Text::from_vec(self.path, self.bytes)
    }
}

/// Turns a source file into neutral data.
pub trait Importer: Send + Sync + 'static {
    /// The settings that it reads.
    type Settings: Settings;
    /// What it makes.
    type Output;

    /// For an extension that other formats share: whether a file that starts with this text is
    /// ours. A file that is not is treated as if this importer did not exist.
    const RECOGNISE: Option<fn(&str) -> bool> = None;

    /// Whether the importer opens the source itself, at the path that [`Context::depend_on`] gives,
    /// because it may be too large to hold. [`Source::bytes`] is then empty.
    const STREAMS: bool = false;

    /// Imports one file. Other files must be read through `context`.
    fn import(
        &self,
        source: Source,
        settings: &Self::Settings,
        context: &mut Context,
    ) -> Result<Self::Output>;
}

/// Turns neutral data into the value that a game loads.
///
/// It may use `rayon`, but its result must not depend on the number of threads.
pub trait Processor: Send + Sync + 'static {
    /// The settings that it reads.
    type Settings: Settings;
    /// What its importers make.
    type Input;
    /// What its writer takes.
    type Output;

    /// Processes one asset.
    fn process(
        &self,
        input: Self::Input,
        settings: &Self::Settings,
        context: &mut Context,
    ) -> Result<Self::Output>;
}

/// The processor that changes nothing.
#[derive(Debug)]
pub struct PassThrough<T>(PhantomData<fn(T) -> T>);

impl<T> PassThrough<T> {
    /// The processor.
    pub fn new() -> Self {
        Self(PhantomData)
    }
}

impl<T> Default for PassThrough<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: 'static> Processor for PassThrough<T> {
    type Settings = NoSettings;
    type Input = T;
    type Output = T;

    fn process(&self, input: T, _: &NoSettings, _: &mut Context) -> Result<T> {
        Ok(input)
    }
}
