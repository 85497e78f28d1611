//! Has the user's MGCB build the items that we cannot.

use std::fs;
use std::process::{Command, Stdio};

use cna_formats::Profile;
use cna_pipeline::paths::{self, absolute, follow};
use cna_pipeline::{Diagnostic, Item, Result, Sources, Utf8Path, Utf8PathBuf, find_file};

use crate::Imported;
use crate::listing::{Recipe, Word};
use crate::platform::{DESKTOP_GL, Platform};

/// MGCB's intermediate folders lie here, below the folder that holds our own state.
const STATE: &str = ".cna-content/mgcb";

/// What MGCB would need to know of a project.
#[derive(Debug, Clone)]
pub(crate) struct Foreign {
    pub platform: Option<&'static Platform>,
    pub profile: Profile,
    pub config: String,
    pub compress: bool,
    /// For each item of the project: its recipe, if it is one for MGCB.
    pub recipes: Vec<Option<Recipe>>,
}

/// What MGCB is to do with its items.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Build those that it finds stale.
    Build,
    /// Build them all.
    Rebuild,
    /// Delete what it built.
    Clean,
}

/// A run of MGCB that is ready to start.
#[derive(Debug, Clone)]
pub struct Handover {
    program: Utf8PathBuf,
    root: Utf8PathBuf,
    intermediate: Utf8PathBuf,
    global_switches: Vec<String>,
    /// The switches of each item.
    items: Vec<Vec<String>>,
}

impl Imported {
    /// Takes the items with custom or unsupported parts out of the project, for `program` to
    /// build into the project's output folder. Run the result after building the project.
    pub fn hand_over(&mut self, program: &Utf8Path) -> Result<Handover> {
        let (project, foreign) = (&mut self.project, &mut self.foreign);
        let (root, output) = (absolute(&project.root)?, absolute(&project.output)?);
        let state = absolute(project.state.as_ref().unwrap_or(&output))?;
        let intermediate = state.join(STATE).join(&project.name);
        let mut global_switches = vec![
            format!("/outputDir:{output}/"),
            format!("/intermediateDir:{intermediate}/"),
            // FNA reads DesktopGL's files too.
            format!("/platform:{}", foreign.platform.unwrap_or(&DESKTOP_GL).name),
            format!("/profile:{}", foreign.profile),
            format!("/config:{}", foreign.config),
            format!("/compress:{}", foreign.compress),
            format!("/incremental:{}", project.keep_orphans),
        ];
        for reference in &self.references {
            global_switches.push(format!("/reference:{}", respelt(&root, reference.as_str())?));
        }
        global_switches.iter().try_for_each(|it| check_line(it))?;

        let mut handed = Vec::new();
        if let Sources::Listed(items) = &mut project.sources {
            let mut recipes = std::mem::take(&mut foreign.recipes).into_iter();
            items.retain_mut(|item| {
                let Some(recipe) = recipes.next().flatten() else {
                    return true;
                };
                let switches = item_switches(item, &recipe, &root);
                let error = switches.map(|switches| handed.push(switches)).err();
                item.refusal = error.map(|error| error.maybe_at(item.span.as_ref()));
                item.refusal.is_some()
            });
        }
        Ok(Handover {
            program: program.to_owned(),
            root,
            intermediate,
            global_switches,
            items: handed,
        })
    }
}

impl Handover {
    /// How many items MGCB is to build.
    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    /// Runs MGCB, unless it has nothing to build and never had. Its messages go to standard error.
    pub fn run(&self, mode: Mode) -> Result<()> {
        // MGCB deletes the outputs of items that are no longer listed.
        let items = if mode == Mode::Clean { &[] } else { &self.items[..] };
        if items.is_empty() && !self.intermediate.exists() {
            return Ok(());
        }
        let lines: Vec<_> =
            self.global_switches.iter().chain(items.iter().flatten()).cloned().collect();
        let list = self.intermediate.join("items.mgcb");
        fs::create_dir_all(&self.intermediate)
            .and_then(|()| fs::write(&list, lines.join("\n")))
            .map_err(|error| Diagnostic::io("write", &list, &error))?;

        let status = Command::new(&self.program)
            .args(["/quiet", &format!("/@:{list}"), &format!("/workingDir:{}/", self.root)])
            .args((mode == Mode::Rebuild).then_some("/rebuild"))
            .stdin(Stdio::null())
            .stdout(std::io::stderr())
            .status()
            .map_err(|error| Diagnostic::io("run", &self.program, &error))?;
        if !status.success() {
            let message = format!("{} failed ({status})", self.program);
            return Err(Diagnostic::error("mgcb-failed", message)
                .with_note(format!("it was given {list}; its own messages are above")));
        }
        if items.is_empty() {
            let _ = fs::remove_dir_all(&self.intermediate);
            let _ = self.intermediate.parent().map(fs::remove_dir);
        }
        Ok(())
    }
}

fn item_switches(item: &Item, recipe: &Recipe, root: &Utf8Path) -> Result<Vec<String>> {
    let name = |part: &Option<Word>| part.clone().map(|it| it.text).unwrap_or_default();
    let source = respelt(root, &item.source)?;
    let destination = paths::join("", item.destination.as_deref().unwrap_or_default());
    paths::check_output(&destination)?;
    if source.as_str().contains(';') || destination.contains(';') {
        return Err(Diagnostic::error("bad-asset-name", "MGCB cannot take a name with `;`"));
    }
    let mut switches = vec![
        format!("/importer:{}", name(&recipe.importer)),
        format!("/processor:{}", name(&recipe.processor)),
    ];
    let parameter =
        |(name, value): &(String, Word)| format!("/processorParam:{name}={}", value.text);
    switches.extend(recipe.parameters.iter().map(parameter));
    switches.push(format!("/build:{source};{destination}"));
    switches.iter().try_for_each(|it| check_line(it))?;
    Ok(switches)
}

/// MGCB minds letter case wherever the host does.
fn respelt(root: &Utf8Path, path: &str) -> Result<Utf8PathBuf> {
    let found = find_file(root, path)?;
    Ok(follow(root, found.as_ref().map_or(path, |it| it.as_str())))
}

/// MGCB's files have no quoting, so refuse text that it would read as more switches or a file.
fn check_line(line: &str) -> Result<()> {
    if line.contains(['\n', '\r']) || line.ends_with(".mgcb") {
        let message = format!("MGCB would misread {line:?}");
        return Err(Diagnostic::error("bad-value", message));
    }
    Ok(())
}
