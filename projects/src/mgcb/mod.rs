//! Reads `.mgcb` files and MGCB's command line, which have the same switches.

mod preprocess;
mod switch;

use std::collections::HashSet;

use cna_formats::Profile;
use cna_pipeline::paths::{fold, follow, has_extension};
use cna_pipeline::{Diagnostic, Result, Utf8Path};

use crate::listing::{Entry, Listing, Recipe, Word};
use crate::platform::{Platform, WINDOWS};
use preprocess::Preprocessor;
use switch::Switch;

/// What `/help` prints.
pub const MGCB_HELP: &str = include_str!("help.txt");

/// Whether an argument is one of MGCB's switches, such as `/build:a.fx`.
pub fn is_mgcb_switch(argument: &str) -> bool {
    switch::parse(argument).is_some()
}

/// Whether these arguments, without the program's name, are meant for MGCB: the first is one of
/// its switches, or a `.mgcb` file. `-h` and `--help` alone are not taken to be.
pub fn is_mgcb_command_line(arguments: &[String]) -> bool {
    let is_mgcbs = |argument: &str| is_mgcb_switch(argument) || has_extension(argument, "mgcb");
    match arguments {
        [] => false,
        [only] if only == "-h" || only == "--help" => false,
        // Our own commands may begin with an option that MGCB has too, such as `-q`.
        [first, rest @ ..] if first.starts_with('-') && !first.contains([':', '@']) => {
            is_mgcbs(first) && !rest.iter().any(|it| it.chars().all(char::is_alphabetic))
        }
        [first, ..] => is_mgcbs(first) || first.starts_with('/'),
    }
}

pub(crate) fn read_file(path: &Utf8Path) -> Result<Listing> {
    let mut preprocessor = Preprocessor::default();
    preprocessor.file(path)?;
    // Taken at its word, a file that a failed save left empty would delete every output.
    if preprocessor.switches.is_empty() {
        return Err(Diagnostic::error("empty-project", "the file has no switches")
            .in_file(path)
            .with_help("restore it, or list a source with `/build:FILE`"));
    }
    let mut listing = interpret(preprocessor, Listing::of_file(path))?;
    listing.state = None;
    Ok(listing)
}

/// Here the intermediate folder holds our state, because MonoGame's MSBuild task ships every file
/// that it finds in the output folder.
pub(crate) fn read_arguments(arguments: &[String], folder: &Utf8Path) -> Result<Listing> {
    let mut preprocessor = Preprocessor::default();
    preprocessor.command_line(arguments, folder)?;
    let empty = Listing {
        root: folder.to_owned(),
        // MGCB's editor builds single items and cleans without naming the project's file.
        name: "mgcb".to_owned(),
        ..Listing::default()
    };
    let mut listing = interpret(preprocessor, empty)?;
    listing.output.get_or_insert_with(|| listing.root.clone());
    Ok(listing)
}

/// Applies the switches in order. `listing.root` serves as the working directory meanwhile.
fn interpret(preprocessor: Preprocessor, mut listing: Listing) -> Result<Listing> {
    let mut recipe = Recipe::default();
    let mut references = Vec::new();
    let mut platform = None;
    for (switch, value) in preprocessor.switches {
        let path = || follow(&listing.root, &value.text);
        match switch {
            Switch::WorkingDir => listing.root = path(),
            Switch::OutputDir => listing.output = Some(path()),
            Switch::IntermediateDir => listing.state = Some(path()),
            Switch::Platform => platform = Some((Platform::named(&value)?, value.span)),
            Switch::Profile => listing.profile = Some(value.profile()?),
            Switch::Config => listing.config = value.text,
            Switch::Reference => references.push(value.text),
            Switch::Importer => recipe.importer = value.unless_empty(),
            Switch::Processor => {
                recipe.processor = value.unless_empty();
                recipe.parameters.clear();
            }
            Switch::ProcessorParam => {
                let Some((name, text)) = value.text.split_once(['=', ':']) else {
                    return Err(value.invalid("a processor's parameter", "NAME=VALUE"));
                };
                let (text, span) = (text.to_owned(), value.span);
                recipe.set_parameter(name.trim(), Word { text, span });
            }
            Switch::Build | Switch::Copy => {
                let recipe = (switch == Switch::Build).then(|| recipe.clone());
                listing.entries.push(entry(value, recipe, &listing.root)?);
            }
            Switch::Compress => listing.compress = value.boolean("`/compress`")?,
            Switch::Incremental => listing.keep_orphans = value.boolean("`/incremental`")?,
            Switch::Rebuild => listing.switches.rebuild = value.boolean("`/rebuild`")?,
            Switch::Clean => listing.switches.clean = value.boolean("`/clean`")?,
            Switch::Quiet => listing.switches.quiet = value.boolean("`/quiet`")?,
            Switch::Help => listing.switches.help = true,
            Switch::Set => listing.overrides.push(value.text.parse()?),
            Switch::Mgcb => listing.switches.mgcb = Some(value.text.into()),
            Switch::Debugger | Switch::Include | Switch::Define => {}
        }
    }

    let (platform, span) = platform.unwrap_or((&WINDOWS, None));
    let profile = match listing.profile.unwrap_or_default() {
        Profile::Reach => "Reach",
        Profile::HiDef => "HiDef",
    };
    let expand = |path: &str| {
        let path = path
            .replace("$(Platform)", platform.name)
            .replace("$(Profile)", profile)
            .replace("$(Configuration)", &listing.config)
            .replace("$(Config)", &listing.config);
        follow(&listing.root, &path)
    };
    Ok(Listing {
        output: listing.output.map(|path| expand(path.as_str())),
        state: listing.state.map(|path| expand(path.as_str())),
        references: references.iter().map(|path| expand(path)).collect(),
        entries: without_replaced(listing.entries),
        platform: Some((platform, span)),
        files: preprocessor.files,
        ..listing
    })
}

/// Reads `source` or `source;destination`.
fn entry(value: Word, recipe: Option<Recipe>, folder: &Utf8Path) -> Result<Entry> {
    let (source, link) = value.text.split_once(';').unwrap_or((&value.text, ""));
    if source.is_empty() {
        return Err(value.invalid("an item", "FILE or FILE;NAME"));
    }
    let source = follow(folder, source);
    let destination = (!link.is_empty()).then(|| match recipe {
        Some(_) => asset_file(link, &source),
        None => link.to_owned(),
    });
    Ok(Entry { source, destination, recipe, span: value.span })
}

/// A link may end in the source's extension, in `.xnb`, or in neither.
fn asset_file(link: &str, source: &Utf8Path) -> String {
    let extensions = [source.extension().unwrap_or("xnb"), "xnb"];
    let stem = match link.rsplit_once('.') {
        Some((stem, _)) if extensions.iter().any(|it| has_extension(link, it)) => stem,
        _ => link,
    };
    format!("{stem}.xnb")
}

/// An entry replaces earlier ones of its source, unless it names another destination than theirs.
fn without_replaced(mut entries: Vec<Entry>) -> Vec<Entry> {
    let mut later = HashSet::new();
    entries.reverse();
    entries.retain(|entry| {
        let source = (entry.recipe.is_some(), fold(entry.source.as_str()));
        let destination = entry.destination.as_deref().map(fold);
        !later.contains(&(source.clone(), None)) && later.insert((source, destination))
    });
    entries.reverse();
    entries
}
