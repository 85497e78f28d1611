//! Reads XNA's `.contentproj` files.

use cna_pipeline::paths::{follow, leaves_root, relative};
use cna_pipeline::{Result, Utf8Path, Utf8PathBuf, find_file};

use crate::listing::{Entry, Listing, Recipe, Word};
use crate::msbuild::{Item, Project};

const PARAMETER_PREFIX: &str = "ProcessorParameters_";
/// The assembly of the `MG*Processor`s, which are built in here and in MGCB.
const OLD_PROCESSORS: &str = "MonoGameContentProcessors";

pub(crate) fn read(path: &Utf8Path) -> Result<Listing> {
    let project = Project::read(path)?;
    let mut listing = Listing::of_file(path);
    let property = |name| {
        let text = project.properties.get(name)?.to_owned();
        Result::<_>::Ok(Word { text, span: None }.unless_empty())
    };
    let in_file = |error: cna_pipeline::Diagnostic| error.in_file(path);
    if let Some(profile) = property("XnaProfile")? {
        listing.profile = Some(profile.profile().map_err(in_file)?);
    }
    if let Some(compress) = property("XnaCompressContent")? {
        listing.compress = compress.boolean("XnaCompressContent").map_err(in_file)?;
    }

    let root = &listing.root;
    for item in project.items(&["Compile", "None", "Content"])? {
        if item.list == "Compile" {
            listing.entries.push(compiled(&item, root));
        }
        if is_copied(&item)? {
            listing.entries.push(copied(&item, root));
        }
    }
    let references = project.items(&["Reference"])?;
    let hints = references.iter().filter_map(|item| item.get("HintPath"));
    let assemblies = hints.map(|hint| follow(root, &hint.text));
    listing.references =
        assemblies.filter(|path| path.file_stem() != Some(OLD_PROCESSORS)).collect();
    for reference in project.items(&["ProjectReference"])? {
        // A project that cannot be read matters only to data that needs its types, which says so.
        if let Ok(Some(file)) = find_file(root, &relative(&reference.path, root)) {
            let file = follow(root, file.as_str());
            listing.built_references.extend(assembly_of(&file).ok());
            listing.files.push(file);
        }
    }
    listing.files.splice(..0, project.files);
    Ok(listing)
}

/// Where a code project's default configuration puts its assembly.
fn assembly_of(path: &Utf8Path) -> Result<Utf8PathBuf> {
    let properties = Project::read(path)?.properties;
    let property = |name, default: &str| {
        let value = properties.get(name)?.trim();
        Result::<_>::Ok(if value.is_empty() { default } else { value }.to_owned())
    };
    let is_program = property("OutputType", "")?.to_lowercase().ends_with("exe");
    let framework = property("TargetFramework", "")?;
    // Only .NET Framework's programs are assemblies themselves.
    let is_exe = is_program && (framework.is_empty() || framework.starts_with("net4"));
    let file = [
        property("OutputPath", "bin/Debug")?,
        framework,
        property("AssemblyName", path.file_stem().unwrap_or_default())?,
    ];
    let file = file.join("/") + if is_exe { ".exe" } else { ".dll" };
    Ok(follow(path.parent().unwrap_or(path), &file))
}

fn is_copied(item: &Item) -> Result<bool> {
    const NAME: &str = "CopyToOutputDirectory";
    let choices = [("Always", true), ("PreserveNewest", true), ("Never", false)];
    item.get(NAME).map_or(Ok(false), |it| it.choose(NAME, &choices))
}

/// Where the item appears in the project's tree. A file from outside with no link is at the top.
fn place(item: &Item, root: &Utf8Path) -> String {
    match (item.get("Link"), relative(&item.path, root)) {
        (Some(link), _) => link.text.replace('\\', "/"),
        (None, path) if leaves_root(&path) => item.path.file_name().unwrap_or_default().into(),
        (None, path) => path,
    }
}

fn copied(item: &Item, root: &Utf8Path) -> Entry {
    Entry {
        source: item.path.clone(),
        destination: Some(place(item, root)),
        recipe: None,
        span: Some(item.span.clone()),
    }
}

fn compiled(item: &Item, root: &Utf8Path) -> Entry {
    let mut recipe = Recipe {
        importer: item.get("Importer"),
        processor: item.get("Processor"),
        parameters: Vec::new(),
    };
    for (name, value) in &item.metadata {
        if let Some((prefix, name)) = name.split_at_checked(PARAMETER_PREFIX.len())
            && prefix.eq_ignore_ascii_case(PARAMETER_PREFIX)
        {
            recipe.set_parameter(name, value.clone());
        }
    }
    let place = place(item, root);
    let (folder, file) = place.split_at(place.rfind('/').map_or(0, |slash| slash + 1));
    let stem = Utf8Path::new(file).file_stem().unwrap_or_default();
    let name = item.get("Name").map_or(stem.to_owned(), |name| name.text);
    Entry {
        destination: Some(format!("{folder}{name}.xnb")),
        recipe: Some(recipe),
        ..copied(item, root)
    }
}
