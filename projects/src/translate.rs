//! Turns a listing into a project.

use std::collections::{BTreeMap, HashMap, HashSet};

use cna_formats::{Compression, Target};
use cna_pipeline::paths::{has_extension, relative};
use cna_pipeline::{Diagnostic, Item, Project, Result, Setting, Sources, Utf8Path, paths};
use serde_json::json;

use crate::Imported;
use crate::handover::Foreign;
use crate::listing::{Entry, Listing, Recipe};
use crate::parameters::{Circumstances, Translator};
use crate::parts::{self, CUSTOM, Processor, UNSUPPORTED};
use crate::platform::{Family, Platform};

/// `target` takes the place of the listing's platform.
pub(crate) fn translate(listing: Listing, target: Option<Target>) -> Result<Imported> {
    let platform = usable_platform(&listing, target)?;
    let target = target.or(platform.and(Some(Target::MonoGame)));
    let compression = listing.compress.then_some(match target {
        Some(Target::MonoGame) => Compression::Lz4,
        _ => Compression::Lzx,
    });
    let assemblies = listing.references.iter().chain(&listing.built_references);
    let assemblies: Vec<_> = assemblies.map(|it| relative(it, &listing.root)).collect();
    let settings = [
        ("schema", json!(Some(assemblies).filter(|it| !it.is_empty()))),
        ("target", json!(target)),
        ("platform", json!(platform.map(|it| it.header))),
        ("profile", json!(listing.profile)),
        ("compress", json!(compression)),
        // XNA and MGCB take a photograph's pixels as they are stored.
        ("exif-orientation", json!(false)),
    ];
    let settings = settings.into_iter().filter(|(_, value)| !value.is_null());

    let root = &listing.root;
    let mut project = Project {
        name: listing.name,
        files: listing.files.iter().map(|it| relative(it, root).into()).collect(),
        settings: settings.map(|(key, value)| Setting::new(key, value)).collect(),
        overrides: listing.overrides,
        keep_orphans: listing.keep_orphans,
        state: listing.state,
        ..Project::folder(root)
    };
    project.output = listing.output.unwrap_or(project.output);
    let mut foreign = Foreign {
        platform,
        profile: listing.profile.unwrap_or_default(),
        config: listing.config,
        compress: compression == Some(Compression::Lz4),
        recipes: Vec::new(),
    };

    let surroundings = Surroundings {
        root,
        without_opengl: platform.filter(|it| !it.header.uses_opengl()),
        is_mgcb: listing.platform.is_some(),
        is_mobile: platform.is_some_and(|it| it.family == Family::Mobile),
        has_references: !listing.references.is_empty(),
    };
    let (mut items, mut remarks) = (Vec::new(), Vec::new());
    let mut entries = listing.entries;
    if surroundings.is_mgcb {
        drop_overwritten(&mut entries, root, &mut remarks);
    }
    for entry in entries {
        let item = item(&entry, &surroundings, &mut remarks);
        let code = item.refusal.as_ref().map(Diagnostic::code);
        let mgcb_might = matches!(code, Some(CUSTOM | UNSUPPORTED));
        foreign.recipes.push(entry.recipe.filter(|_| mgcb_might));
        items.push(item);
    }
    number_texture_settings(&mut items);
    let mut said = HashSet::new();
    remarks.retain(|remark| said.insert(remark.message().to_owned()));
    project.diagnostics = remarks;
    project.sources = Sources::Listed(items);
    Ok(Imported { project, switches: listing.switches, references: listing.references, foreign })
}

/// Where two items have one asset name, MGCB writes the later over the earlier.
fn drop_overwritten(entries: &mut Vec<Entry>, root: &Utf8Path, remarks: &mut Vec<Diagnostic>) {
    let name_of = |entry: &Entry| {
        let path = entry.destination.clone().unwrap_or_else(|| relative(&entry.source, root));
        entry
            .recipe
            .is_some()
            .then(|| paths::fold(paths::split_extension(&paths::join("", &path)).0))
    };
    let last: HashMap<_, _> =
        entries.iter().filter_map(|it| Some((name_of(it)?, it.source.clone()))).collect();
    entries.retain(|entry| {
        let winner = name_of(entry)
            .map(|name| &last[&name])
            .filter(|it| paths::fold(it.as_str()) != paths::fold(entry.source.as_str()));
        remarks.extend(winner.map(|winner| {
            let [source, winner] = [&entry.source, winner].map(|it| relative(it, root));
            let message =
                format!("{source} is not built, because {winner} has the same asset name");
            let warning = Diagnostic::warning("name-clash", message).maybe_at(entry.span.as_ref());
            warning.with_help("remove the item, or rename one of the files")
        }));
        winner.is_none()
    });
}

/// XNA and MGCB call a model's texture `ground_0` whatever its settings, and count up only when an
/// image is wanted in two ways. So the project's commonest settings are number 0.
fn number_texture_settings(items: &mut [Item]) {
    let choices = |item: &Item| {
        let settings = item.settings.iter().filter(|it| it.key.starts_with("texture-"));
        settings.map(|it| (it.key.clone(), it.value.to_string())).collect::<BTreeMap<_, _>>()
    };
    let is_model = |item: &Item| item.kind.as_deref() == Processor::Model.kind();
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    items
        .iter()
        .filter(|it| is_model(it))
        .for_each(|item| *counts.entry(choices(item)).or_default() += 1);
    let mut ranked: Vec<_> = counts.into_iter().collect();
    ranked.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    for item in items.iter_mut().filter(|it| is_model(it)) {
        let own = choices(item);
        let number = ranked.iter().position(|(choices, _)| *choices == own);
        item.settings.push(Setting::new("texture-number", number));
    }
}

fn usable_platform(listing: &Listing, target: Option<Target>) -> Result<Option<&'static Platform>> {
    match &listing.platform {
        _ if target.is_some() => Ok(None),
        Some((platform, span)) if platform.family == Family::Console => {
            let message = format!("content for {} cannot be built", platform.name);
            Err(Diagnostic::error("unsupported-platform", message)
                .maybe_at(span.as_ref())
                .with_note("consoles need their makers' own tools")
                .with_help("choose a desktop platform, with `/platform:` or `--target`"))
        }
        platform => Ok(platform.as_ref().map(|it| it.0)),
    }
}

/// What the whole project means for each item.
struct Surroundings<'a> {
    root: &'a Utf8Path,
    is_mgcb: bool,
    /// The platform, if its effects need bytecode that only MonoGame's own tools make.
    without_opengl: Option<&'static Platform>,
    is_mobile: bool,
    has_references: bool,
}

fn item(entry: &Entry, surroundings: &Surroundings<'_>, remarks: &mut Vec<Diagnostic>) -> Item {
    let mut item = Item {
        source: relative(&entry.source, surroundings.root),
        destination: entry.destination.clone(),
        span: entry.span.clone(),
        ..Item::default()
    };
    let Some(recipe) = &entry.recipe else {
        item.kind = Some("copy".to_owned());
        return item;
    };
    match kind_and_settings(recipe, &entry.source, surroundings) {
        Ok((kind, translated)) => {
            item.kind = kind.map(str::to_owned);
            item.settings = translated.settings;
            remarks.extend(translated.remarks);
        }
        Err(error) => {
            // Under its real output's name, the asset keeps its last good file and its claim.
            let asset = Utf8Path::new(&item.source).with_extension("xnb");
            item.destination.get_or_insert(asset.into_string());
            item.kind = Some("copy".to_owned());
            item.refusal = Some(match error.file() {
                Some(_) => error,
                None => error.maybe_at(entry.span.as_ref()),
            });
        }
    }
    item
}

fn kind_and_settings(
    recipe: &Recipe,
    source: &Utf8Path,
    surroundings: &Surroundings<'_>,
) -> Result<(Option<&'static str>, Translator)> {
    let chosen = parts::choose(recipe, source, surroundings.has_references)?;
    if let Some(platform) =
        surroundings.without_opengl.filter(|_| chosen == Some(Processor::Effect))
    {
        let message = format!(
            "effects for {} cannot be built, only those for OpenGL platforms",
            platform.name
        );
        let error = Diagnostic::error(UNSUPPORTED, message);
        return Err(parts::with_handover_help(error));
    }
    let processor = chosen.unwrap_or(Processor::Texture);
    let circumstances = Circumstances {
        is_mgcb: surroundings.is_mgcb,
        is_mobile: surroundings.is_mobile,
        is_dds: has_extension(source, "dds"),
    };
    let translated = Translator::run(processor, &recipe.parameters, circumstances)?;
    Ok((chosen.and_then(Processor::kind), translated))
}
