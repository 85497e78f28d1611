//! Turns a project that lists its sources into rules for its folder.
//!
//! The promise is that the folder then builds the same files. It is kept by trying: the new text is
//! read as a project, and each asset that it plans otherwise than the old one did is a loss.

use std::collections::{BTreeMap, BTreeSet};

use cna_pipeline::{
    Asset, Compiler, Diagnostic, MANIFEST_NAME, Project, Result, Survey, Text, paths,
};
use serde_json::Value;

use super::patterns::Patterns;
use crate::manifest_text::{line, lines, rule};
use crate::report::printable;

pub(super) struct Conversion {
    pub text: String,
    /// How many assets it builds.
    pub assets: usize,
    /// What the project builds, or tries to, and the text does not.
    pub losses: Vec<Diagnostic>,
}

pub(super) fn convert(compiler: &Compiler, project: Project, name: &str) -> Result<Conversion> {
    let root = project.root.clone();
    let general: BTreeMap<_, _> =
        project.settings.iter().map(|it| (it.key.clone(), it.value.clone())).collect();
    let old = compiler.survey(project)?;
    let mut losses: Vec<_> = old.refused.iter().map(|(source, why)| refusal(source, why)).collect();
    let mut body = String::new();
    match old.output.as_str() {
        "" => losses.push(
            Diagnostic::warning("not-converted", "the output folder is the folder of the sources")
                .with_help("choose another; without one, output goes to `bin`"),
        ),
        "bin" => {}
        output => body += &line("output", output),
    }
    body += &(lines(&general) + &rules(&old, &general));

    let trial = Project::from_manifest_text(&root, Text::new(MANIFEST_NAME, &body))?;
    let new = compiler.survey(trial)?.assets;
    let built = new.iter().map(|asset| asset.source.as_str()).collect();
    let lost = difference(&old.assets, &new).map(|asset| loss(asset, &old, &built));
    let gained = difference(&new, &old.assets).map(|Asset { source, output, .. }| {
        let message = format!("{source} would become {output} otherwise than the project says");
        Diagnostic::warning("not-converted", message)
    });
    losses.extend(lost.chain(gained));

    let name = printable(name);
    let mut text = format!("# Converted from {name}. A new source in this folder needs no rule.\n");
    text.extend(losses.iter().map(|it| format!("# Not converted: {}\n", printable(it.message()))));
    Ok(Conversion { text: text + "\n" + &body, assets: new.len(), losses })
}

/// Files with equal needs share a rule. Each file is in one rule at most, so order is no concern.
fn rules(survey: &Survey, general: &BTreeMap<String, Value>) -> String {
    let mut groups = BTreeMap::<String, Vec<&str>>::new();
    let mut unlisted: BTreeMap<_, _> = survey.files.iter().collect();
    // Of a source that is both copied and compiled, the compiled asset matters more.
    let (copies, compiled): (Vec<_>, Vec<_>) =
        survey.assets.iter().partition(|it| it.kind == "copy");
    for asset in compiled.into_iter().chain(copies) {
        if let Some(usual_kind) = unlisted.remove(&asset.source) {
            let needs = needs(asset, usual_kind.as_deref(), general);
            groups.entry(needs).or_default().push(&asset.source);
        }
    }
    groups.remove("");
    let patterns = Patterns::among(survey.files.keys().map(String::as_str));
    let mut text: String =
        groups.iter().map(|(needs, sources)| rule(&patterns.only(sources), needs)).collect();

    unlisted.retain(|_, kind| kind.as_ref().is_some_and(|kind| kind != "ignore"));
    if !unlisted.is_empty() {
        let files: Vec<_> = unlisted.keys().map(|file| file.as_str()).collect();
        text += "\n# The project does not build these. Other assets may still read them.";
        text += &rule(&patterns.only(&files), &line("as", "ignore"));
    }
    text
}

/// The lines of a rule that an asset needs, if any.
fn needs(asset: &Asset, usual_kind: Option<&str>, general: &BTreeMap<String, Value>) -> String {
    let name = |path| if asset.kind == "copy" { path } else { paths::split_extension(path).0 };
    let kind = (usual_kind != Some(&asset.kind)).then_some(("as", &asset.kind));
    let renamed =
        (name(&asset.source) != name(&asset.output)).then_some(("output-name", &asset.output));
    let own = asset.settings.iter().filter(|(key, _)| !general.contains_key(*key));
    lines(kind.into_iter().chain(renamed)) + &lines(own)
}

/// Those of `assets` that are not among `others`.
fn difference<'a>(assets: &'a [Asset], others: &'a [Asset]) -> impl Iterator<Item = &'a Asset> {
    let by_output: BTreeMap<_, _> = others.iter().map(|asset| (&asset.output, asset)).collect();
    assets.iter().filter(move |asset| by_output.get(&asset.output) != Some(asset))
}

fn refusal(source: &str, why: &Diagnostic) -> Diagnostic {
    let message = format!("{source} cannot be built: {}", why.message());
    Diagnostic::warning("not-converted", message)
}

fn loss(asset: &Asset, old: &Survey, built: &BTreeSet<&str>) -> Diagnostic {
    let Asset { source, output, .. } = asset;
    let (reason, help) = if paths::leaves_root(source) {
        ("lies outside the folder", "move it into the folder, or put a link to it there")
    } else if !old.files.contains_key(source) {
        ("is hidden, or in a folder that is ignored", "move or rename it")
    } else if built.contains(source.as_str()) && asset.kind == "copy" {
        (
            "is both compiled and copied",
            "remove its `CopyToOutputDirectory` or its `/copy`, unless the game reads the copy",
        )
    } else if built.contains(source.as_str()) {
        ("is used twice, and a folder builds each file once", "make a copy of it, or a link to it")
    } else {
        ("cannot be told from another file by a rule", "rename one of them")
    };
    Diagnostic::warning("not-converted", format!("{source}, for {output}, {reason}"))
        .with_help(help)
}
