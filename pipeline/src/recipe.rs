//! Recipes: a kind together with the settings that its parts read.

use std::borrow::Cow;
use std::sync::Arc;

use blake3::Hash;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::compiler::Handling;
use crate::diagnostic::suggest;
use crate::kind::{Action, Route};
use crate::manifest::OWN_KEYS;
use crate::{Compiler, Diagnostic, MANIFEST_NAME, Result, Setting};

pub(crate) type Table = serde_json::Map<String, Value>;

/// Everything but files that decides an asset's bytes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Description {
    pub version: String,
    pub kind: String,
    /// Each key that the parts read, with its value as JSON.
    pub settings: Vec<(String, String)>,
}

impl Description {
    pub fn hash(&self) -> Hash {
        blake3::hash(&postcard::to_stdvec(self).expect("strings serialise"))
    }
}

/// How to build an asset. Assets with equal settings share one.
pub(crate) struct Recipe {
    pub description: Description,
    pub hash: Hash,
    /// `None` copies the source.
    pub action: Option<Action>,
    /// Whether the action opens the source itself.
    pub streams: bool,
    /// Whether the action makes only side files and requests.
    pub is_bundle: bool,
}

impl Recipe {
    /// Resolves `settings`, of which later ones override earlier ones.
    pub fn new<'a>(
        compiler: &Compiler,
        handling: Handling,
        settings: impl Iterator<Item = &'a Setting>,
    ) -> Result<Arc<Self>> {
        let Handling::Compile { kind, route } = handling else {
            // A copy is the same whichever version made it.
            let copy =
                Description { version: String::new(), kind: "copy".into(), settings: vec![] };
            return Ok(Arc::new(Self {
                hash: copy.hash(),
                description: copy,
                action: None,
                streams: true,
                is_bundle: false,
            }));
        };
        let kind = &compiler.kinds[kind];
        let route = &kind.routes[route];
        let given: Vec<_> = settings
            .filter(|it| route.defaults.contains_key(&it.key))
            .map(|it| respelt(route, it))
            .collect();
        let mut table = Table::new();
        for setting in &given {
            merge(table.entry(&setting.key).or_insert(Value::Null), &setting.value);
        }
        let action = (route.prepare)(&table).map_err(|error| {
            let in_force =
                given.iter().filter(|it| it.value.is_object() || table[&it.key] == it.value);
            let blamed = in_force.rev().find_map(|setting| check_value(route, setting).err());
            blamed.unwrap_or(error).with_note(format!("for assets built as `{}`", kind.name))
        })?;
        let settings = route
            .defaults
            .iter()
            .map(|(key, default)| (key.clone(), table.get(key).unwrap_or(default).to_string()));
        let description = Description {
            version: compiler.version.clone(),
            kind: kind.name.to_owned(),
            settings: settings.collect(),
        };
        Ok(Arc::new(Self {
            hash: description.hash(),
            description,
            action: Some(action),
            streams: route.streams,
            is_bundle: kind.members.is_some(),
        }))
    }

    pub fn reads(&self, key: &str) -> bool {
        self.description.settings.iter().any(|(own, _)| own == key)
    }
}

fn merge(value: &mut Value, stronger: &Value) {
    match (value, stronger) {
        (Value::Object(table), Value::Object(stronger)) => table.extend(stronger.clone()),
        (value, _) => value.clone_from(stronger),
    }
}

/// `setting` with its word in lower case, if that is what it takes for `route` to know the word.
fn respelt<'a>(route: &Route, setting: &'a Setting) -> Cow<'a, Setting> {
    let word = setting.value.as_str().filter(|word| word.contains(char::is_uppercase));
    let Some(word) = word.filter(|_| check_value(route, setting).is_err()) else {
        return Cow::Borrowed(setting);
    };
    let lower = Setting { value: word.to_lowercase().into(), ..setting.clone() };
    if check_value(route, &lower).is_ok() { Cow::Owned(lower) } else { Cow::Borrowed(setting) }
}

fn check_value(route: &Route, setting: &Setting) -> Result<()> {
    let table = Table::from_iter([(setting.key.clone(), setting.value.clone())]);
    route.parsers.iter().try_for_each(|read| read(&table).map(drop)).map_err(|error| {
        let reason = error.message().replace("unknown variant", "unknown value");
        Diagnostic::error("bad-setting", format!("`{}`: {reason}", setting.key))
            .maybe_at(setting.span.as_ref())
    })
}

/// Refuses a key that no part reads, and a value that no part would take.
pub(crate) fn check_setting(compiler: &Compiler, setting: &Setting) -> Result<()> {
    let mut refusal = None;
    for (_, route) in compiler.routes() {
        if route.defaults.contains_key(&setting.key) {
            match check_value(route, &respelt(route, setting)) {
                Ok(()) => return Ok(()),
                // The last is the kind that was added first.
                Err(error) => refusal = Some(error),
            }
        }
    }
    Err(refusal.unwrap_or_else(|| {
        if OWN_KEYS.contains(&setting.key.as_str()) {
            let message = format!("`{}` is not a setting of assets", setting.key);
            return Diagnostic::error("unknown-setting", message)
                .with_help(format!("write it in {MANIFEST_NAME}"));
        }
        let keys = compiler.routes().flat_map(|(_, route)| route.defaults.keys());
        let help = suggest(&setting.key, keys.map(String::as_str).chain(OWN_KEYS));
        Diagnostic::error("unknown-setting", format!("there is no setting named `{}`", setting.key))
            .maybe_at(setting.span.as_ref())
            .with_help(help)
    }))
}
