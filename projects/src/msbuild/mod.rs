//! Evaluates the declarative part of MSBuild: properties first, then items. No target is run.

mod condition;
mod element;
mod properties;
mod wildcard;

use cna_pipeline::paths::{follow, relative};
use cna_pipeline::{Diagnostic, Result, Span, Utf8Path, Utf8PathBuf, find_file};

use crate::listing::Word;
use element::Element;
use properties::{Properties, escape, substitute, unescape};
use wildcard::FileSpec;

const MAX_FILES: usize = 100;
/// The attributes of an item that are not metadata.
const RESERVED: [&str; 6] = ["Include", "Exclude", "Remove", "Update", "Condition", "Label"];

/// One file of an item list.
pub(crate) struct Item {
    /// The list, as [`Project::items`] was asked for it.
    pub list: &'static str,
    pub path: Utf8PathBuf,
    /// Later ones override earlier ones.
    pub metadata: Vec<(String, Word)>,
    pub span: Span,
    /// The folders that `**` stood for.
    recursive_folder: String,
}

impl Item {
    /// The metadata of this name, unless it is empty.
    pub fn get(&self, name: &str) -> Option<Word> {
        let mut metadata = self.metadata.iter();
        let (_, value) = metadata.rfind(|(own, _)| own.eq_ignore_ascii_case(name))?;
        value.clone().unless_empty()
    }
}

/// A project whose properties are known.
pub(crate) struct Project {
    /// Its own file and those that it imports.
    pub files: Vec<Utf8PathBuf>,
    pub properties: Properties,
    folder: Utf8PathBuf,
    definition_groups: Vec<Element>,
    item_groups: Vec<Element>,
}

impl Project {
    /// Reads the file at the absolute `path`.
    pub fn read(path: &Utf8Path) -> Result<Self> {
        let folder = path.parent().unwrap_or(path);
        let mut project = Self {
            files: Vec::new(),
            properties: Properties::default(),
            folder: folder.to_owned(),
            definition_groups: Vec::new(),
            item_groups: Vec::new(),
        };
        let properties = &mut project.properties;
        properties.set("MSBuildProjectDirectory", Ok(escape(folder.as_str())));
        properties.set("ProjectDir", Ok(escape(&format!("{folder}/"))));
        project.file(path)?;
        Ok(project)
    }

    fn file(&mut self, path: &Utf8Path) -> Result<()> {
        self.files.push(path.to_owned());
        self.elements(Element::read(path)?.children, path.parent().unwrap_or(path))
    }

    fn elements(&mut self, elements: Vec<Element>, folder: &Utf8Path) -> Result<()> {
        for element in elements {
            match element.name.as_str() {
                "PropertyGroup" => self.property_group(&element),
                "ItemDefinitionGroup" => self.definition_groups.push(element),
                "ItemGroup" => self.item_groups.push(element),
                "Import" => self.import(&element, folder)?,
                "ImportGroup" if self.holds(&element) == Ok(true) => {
                    self.elements(element.children, folder)?;
                }
                "Choose" => {
                    for branch in element.children {
                        if self.holds(&branch)? {
                            self.elements(branch.children, folder)?;
                            break;
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn property_group(&mut self, group: &Element) {
        let applies = self.holds(group);
        for property in &group.children {
            let value = match applies.clone().and_then(|it| Ok(it && self.holds(property)?)) {
                Ok(false) => continue,
                Ok(true) => self.expand(property.text.trim(), property),
                Err(error) => Err(error),
            };
            self.properties.set(&property.name, value);
        }
    }

    /// Follows an import that is there. Those of XNA, Visual Studio and NuGet mostly are not, and
    /// list no content.
    fn import(&mut self, import: &Element, folder: &Utf8Path) -> Result<()> {
        let name = self.expand(import.attribute("Project"), import);
        let (Ok(true), Ok(name)) = (self.holds(import), name) else {
            return Ok(());
        };
        let Some(found) = find_file(folder, &unescape(&name))? else {
            return Ok(());
        };
        let path = follow(folder, found.as_str());
        if self.files.len() >= MAX_FILES {
            let message = format!("over {MAX_FILES} files are imported");
            return Err(Diagnostic::error("limit", message).at(&import.span));
        }
        if self.files.contains(&path) { Ok(()) } else { self.file(&path) }
    }

    fn holds(&self, element: &Element) -> Result<bool> {
        let expand = |text: &str| Ok(unescape(&self.expand(text, element)?));
        condition::evaluate(element.attribute("Condition"), &expand, &self.folder)
            .map_err(|error| element.blame(error))
    }

    /// Replaces each `$(Name)` in text that stands in `element`.
    fn expand(&self, text: &str, element: &Element) -> Result<String> {
        let folder = element.span.file().parent().unwrap_or(&self.folder);
        let here = escape(&format!("{folder}/"));
        let value_of = |name: &str| match name.eq_ignore_ascii_case("MSBuildThisFileDirectory") {
            true => Ok(here.as_str()),
            false => self.properties.get(name),
        };
        substitute(text, "$(", value_of).map_err(|error| element.blame(error))
    }

    /// The items of these lists, in order.
    pub fn items(&self, lists: &[&'static str]) -> Result<Vec<Item>> {
        let definitions = self.members(&self.definition_groups, lists)?;
        let mut items: Vec<Item> = Vec::new();
        for (list, element) in self.members(&self.item_groups, lists)? {
            let specs = |attribute| {
                let text = self.expand(element.attribute(attribute), element)?;
                FileSpec::list(&text, &self.folder).map_err(|error| element.blame(error))
            };
            let covers = |specs: &[FileSpec], item: &Item| {
                item.list == list && specs.iter().any(|spec| spec.matches(&item.path))
            };
            let (removed, updated) = (specs("Remove")?, specs("Update")?);
            if !removed.is_empty() || !updated.is_empty() {
                items.retain(|item| !covers(&removed, item));
                for item in items.iter_mut().filter(|item| covers(&updated, item)) {
                    self.add_metadata(element, item)?;
                }
            }
            let excluded = specs("Exclude")?;
            for spec in specs("Include")? {
                for (path, recursive_folder) in
                    spec.files(&self.folder).map_err(|it| element.blame(it))?
                {
                    let mut item = Item {
                        list,
                        path,
                        metadata: Vec::new(),
                        span: element.span.clone(),
                        recursive_folder,
                    };
                    if !covers(&excluded, &item) {
                        for (_, defaults) in definitions.iter().filter(|it| it.0 == list) {
                            self.add_metadata(defaults, &mut item)?;
                        }
                        self.add_metadata(element, &mut item)?;
                        items.push(item);
                    }
                }
            }
        }
        Ok(items)
    }

    /// The children of `groups` that belong to one of `lists`, and whose conditions hold.
    fn members<'a>(
        &self,
        groups: &'a [Element],
        lists: &[&'static str],
    ) -> Result<Vec<(&'static str, &'a Element)>> {
        let mut members = Vec::new();
        for group in groups {
            for element in &group.children {
                if let Some(list) = lists.iter().find(|it| it.eq_ignore_ascii_case(&element.name))
                    && self.holds(group)?
                    && self.holds(element)?
                {
                    members.push((*list, element));
                }
            }
        }
        Ok(members)
    }

    fn add_metadata(&self, element: &Element, item: &mut Item) -> Result<()> {
        let attributes = element.attributes.iter();
        let attributes = attributes.filter(|(name, _)| !RESERVED.contains(&name.as_str()));
        let attributes = attributes.map(|(name, text)| (name, text, element));
        let children = element.children.iter().map(|it| (&it.name, &it.text, it));
        for (name, text, place) in attributes.chain(children) {
            if self.holds(place)? {
                let text = self.expand(text.trim(), place)?;
                let text = self.own_metadata(&text, item).map_err(|it| place.blame(it))?;
                let span = Some(place.span.clone());
                item.metadata.push((name.clone(), Word { text, span }));
            }
        }
        Ok(())
    }

    /// Replaces `%(Filename)` and its like, and undoes escapes.
    fn own_metadata(&self, text: &str, item: &Item) -> Result<String> {
        if !text.contains("%(") {
            return Ok(unescape(text));
        }
        let identity = relative(&item.path, &self.folder);
        let file = item.path.file_name().unwrap_or_default();
        let stem = item.path.file_stem().unwrap_or_default();
        let known = [
            ("Identity", identity.as_str()),
            ("RelativeDir", identity.strip_suffix(file).unwrap_or_default()),
            ("RecursiveDir", &item.recursive_folder),
            ("Filename", stem),
            ("Extension", &file[stem.len()..]),
        ]
        .map(|(name, value)| (name, escape(value)));
        let value_of = |name: &str| {
            let found = known.iter().find(|it| it.0.eq_ignore_ascii_case(name));
            let message = || format!("`%({name})` is not supported");
            let unknown = || Diagnostic::error("msbuild-unsupported", message());
            found.map(|it| it.1.as_str()).ok_or_else(unknown)
        };
        Ok(unescape(&substitute(text, "%(", value_of)?))
    }
}
