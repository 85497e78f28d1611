//! Kinds of asset: typed parts joined together, then stripped of their types for the build graph.

use std::io::Write;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use crate::recipe::Table;
use crate::{Context, Diagnostic, Importer, Processor, Result, Settings, Source};

/// Builds one asset, with its settings already parsed.
pub(crate) type Action =
    Box<dyn Fn(Source, &mut Context, &mut dyn Write) -> Result<()> + Send + Sync>;

type Prepare = dyn Fn(&Table) -> Result<Action> + Send + Sync;
type Writer<T, S> = dyn Fn(T, &S, &mut dyn Write) -> Result<()> + Send + Sync;

/// From the project's root and a source's path there, the paths of the files that belong to it.
type Members = fn(&Utf8Path, &Utf8Path) -> Vec<Utf8PathBuf>;

/// One importer of a kind, with that kind's processor and writer.
#[derive(Clone)]
pub(crate) struct Route {
    pub extensions: Vec<&'static str>,
    /// Whether these extensions choose this kind when no rule does.
    pub by_default: bool,
    pub recognise: Option<fn(&str) -> bool>,
    pub streams: bool,
    /// Every key that the three parts read, with its default.
    pub defaults: Table,
    /// For each part: its settings as it reads these values, whatever the others are.
    pub parsers: [fn(&Table) -> Result<Table>; 3],
    pub prepare: Arc<Prepare>,
}

impl Route {
    /// Whether `value`, however it is spelt, is what each part takes `key` to be anyway.
    pub fn is_default(&self, key: &str, value: &Value) -> bool {
        let given = Table::from_iter([(key.to_owned(), value.clone())]);
        self.parsers.iter().all(|read| read(&given) == read(&Table::new()))
    }
}

/// A kind of asset, which rules name with `as`.
#[derive(Clone)]
pub struct Kind {
    pub(crate) name: &'static str,
    pub(crate) output_extension: &'static str,
    pub(crate) routes: Vec<Route>,
    pub(crate) companions: Vec<&'static str>,
    pub(crate) includable: bool,
    pub(crate) members: Option<Members>,
}

impl Kind {
    /// Starts a kind whose assets go through `processor`, then through `writer` into files that
    /// end in `output_extension`.
    #[expect(clippy::new_ret_no_self, reason = "importers are added while the types are known")]
    pub fn new<P: Processor, S: Settings>(
        name: &'static str,
        processor: P,
        output_extension: &'static str,
        writer: impl Fn(P::Output, &S, &mut dyn Write) -> Result<()> + Send + Sync + 'static,
    ) -> KindBuilder<P, S> {
        KindBuilder {
            kind: Self {
                name,
                output_extension,
                routes: Vec::new(),
                companions: Vec::new(),
                includable: false,
                members: None,
            },
            processor: Arc::new(processor),
            writer: Arc::new(writer),
        }
    }

    /// The route for files with this lower-case extension.
    pub(crate) fn route_for(&self, extension: &str) -> Option<usize> {
        self.routes.iter().position(|route| route.extensions.contains(&extension))
    }
}

/// A [`Kind`] that is being given its importers.
pub struct KindBuilder<P: Processor, S> {
    kind: Kind,
    processor: Arc<P>,
    writer: Arc<Writer<P::Output, S>>,
}

impl<P: Processor, S: Settings> KindBuilder<P, S> {
    /// Adds an importer, and makes this the kind of files with these lower-case extensions.
    #[must_use]
    pub fn importer(
        self,
        extensions: &[&'static str],
        importer: impl Importer<Output = P::Input>,
    ) -> Self {
        self.route(extensions, true, importer)
    }

    /// Adds an importer for files that are of this kind only when the project says so.
    #[must_use]
    pub fn importer_on_request(
        self,
        extensions: &[&'static str],
        importer: impl Importer<Output = P::Input>,
    ) -> Self {
        self.route(extensions, false, importer)
    }

    /// Lets a source of the named kind share a name with one of this kind, as a model's image
    /// does. That source is then only a dependency.
    #[must_use]
    pub fn companion(mut self, kind: &'static str) -> Self {
        self.kind.companions.push(kind);
        self
    }

    /// Says that a source of this kind is a project of its own. Its outputs are only its side files
    /// and the assets that it asks for. In a folder, the files that `members` lists, from the root
    /// and the source's path, are not assets unless a rule gives them a kind.
    #[must_use]
    pub fn bundle(mut self, members: Members) -> Self {
        self.kind.members = Some(members);
        self
    }

    /// Says that sources of this kind include one another. In a folder, one that cannot be built by
    /// itself but that another asset reads is then only a dependency.
    #[must_use]
    pub fn includable(mut self) -> Self {
        self.kind.includable = true;
        self
    }

    fn route<I: Importer<Output = P::Input>>(
        mut self,
        extensions: &[&'static str],
        by_default: bool,
        importer: I,
    ) -> Self {
        let parts = Arc::new((importer, self.processor.clone(), self.writer.clone()));
        let prepare = move |table: &Table| -> Result<Action> {
            let import = checked::<I::Settings>(table)?;
            let process = checked::<P::Settings>(table)?;
            let write = checked::<S>(table)?;
            let parts = parts.clone();
            Ok(Box::new(move |source, context, out| {
                let (importer, processor, writer) = &*parts;
                let imported = importer.import(source, &import, context)?;
                writer(processor.process(imported, &process, context)?, &write, out)
            }))
        };
        let defaults = [defaults::<I::Settings>(), defaults::<P::Settings>(), defaults::<S>()];
        self.kind.routes.push(Route {
            extensions: extensions.to_vec(),
            by_default,
            recognise: I::RECOGNISE,
            streams: I::STREAMS,
            defaults: defaults.into_iter().flatten().collect(),
            parsers: [read::<I::Settings>, read::<P::Settings>, read::<S>],
            prepare: Arc::new(prepare),
        });
        self
    }
}

impl<P: Processor, S> From<KindBuilder<P, S>> for Kind {
    fn from(builder: KindBuilder<P, S>) -> Self {
        assert!(!builder.kind.routes.is_empty(), "a kind needs an importer");
        builder.kind
    }
}

fn defaults<S: Settings>() -> Table {
    table_of(S::default())
}

fn table_of<S: Settings>(settings: S) -> Table {
    match serde_json::to_value(settings) {
        Ok(Value::Object(table)) => table,
        _ => panic!("{} must serialise as a struct", std::any::type_name::<S>()),
    }
}

fn parse<S: Settings>(table: &Table) -> Result<S> {
    let mut own = defaults::<S>();
    for (key, value) in &mut own {
        if let Some(given) = table.get(key) {
            value.clone_from(given);
        }
    }
    serde_json::from_value(Value::Object(own))
        .map_err(|error| Diagnostic::error("bad-setting", error))
}

fn read<S: Settings>(table: &Table) -> Result<Table> {
    parse::<S>(table).map(table_of)
}

fn checked<S: Settings>(table: &Table) -> Result<S> {
    let settings = parse::<S>(table)?;
    settings.check()?;
    Ok(settings)
}
