//! `.spritefont` files.

use std::ops::RangeInclusive;

use cna_pipeline::{Context, Diagnostic, Importer, NoSettings, Result, Source, Span, Text};
use roxmltree::Node;

use super::Style;

const ELEMENTS: [&str; 8] = [
    "FontName",
    "Size",
    "Spacing",
    "UseKerning",
    "Style",
    "DefaultCharacter",
    "CharacterRegions",
    "ResourceFiles",
];

/// Which font to draw, how large, and which characters. Values come with their place in the file.
#[derive(Debug, Clone)]
pub struct FontDescription {
    /// A family, or a font file.
    pub name: (String, Span),
    /// The em in points.
    pub size: (f32, Span),
    /// Pixels added between characters.
    pub spacing: f32,
    /// Whether characters keep their side bearings. XNA has no kerning of pairs.
    pub use_kerning: bool,
    /// Bold and italic.
    pub style: Style,
    /// What the game draws for a character that the font lacks.
    pub default_character: Option<(char, Span)>,
    /// The characters to draw.
    pub regions: Vec<RangeInclusive<char>>,
    /// The `.resx` files of a `LocalizedFontDescription`, whose characters are drawn too.
    pub resource_files: Vec<(String, Span)>,
}

/// Imports a `.spritefont` file.
#[derive(Debug, Clone, Copy, Default)]
pub struct FontDescriptionImporter;

impl Importer for FontDescriptionImporter {
    type Settings = NoSettings;
    type Output = FontDescription;

    fn import(&self, source: Source, _: &NoSettings, _: &mut Context) -> Result<FontDescription> {
        FontDescription::parse(&source.into_text()?)
    }
}

impl FontDescription {
    /// Reads a description. Unlike XNA, it takes the elements in any order.
    pub fn parse(text: &Text) -> Result<Self> {
        let document = super::parse_xml(text)?;
        let asset = Element { node: document.root_element(), text }.required("Asset")?;
        asset.allow_only(&ELEMENTS)?;
        let list = |name: &str, item: &'static str| match asset.child(name)? {
            Some(list) => list.allow_only(&[item]).map(|()| list.children().collect()),
            None => Ok(Vec::new()),
        };
        let (name, size) = (asset.required("FontName")?, asset.required("Size")?);
        if name.trimmed().0.is_empty() {
            return Err(name.error("<FontName> is empty"));
        }
        let default =
            asset.child("DefaultCharacter")?.filter(|element| !element.value().is_empty());
        Ok(Self {
            name: name.trimmed(),
            size: (size.number()?, size.span()),
            spacing: asset.child("Spacing")?.map_or(Ok(0.0), Element::number)?,
            use_kerning: asset.child("UseKerning")?.map_or(Ok(false), Element::boolean)?,
            style: asset.child("Style")?.map_or(Ok(Style::default()), Element::style)?,
            default_character: default
                .map(|element| element.character().map(|it| (it, element.span())))
                .transpose()?,
            regions: list("CharacterRegions", "CharacterRegion")?
                .into_iter()
                .map(Element::region)
                .collect::<Result<_>>()?,
            resource_files: list("ResourceFiles", "Resx")?
                .into_iter()
                .map(Element::trimmed)
                .collect(),
        })
    }
}

#[derive(Clone, Copy)]
struct Element<'a> {
    node: Node<'a, 'a>,
    text: &'a Text,
}

impl<'a> Element<'a> {
    fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    fn span(self) -> Span {
        self.text.span(self.node.range())
    }

    fn error(self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error("font-description", message).at(&self.span())
    }

    fn expected(self, what: &str) -> Diagnostic {
        let found: String = self.value().trim().escape_debug().take(40).collect();
        self.error(format!("<{}> should be {what}, not `{found}`", self.name()))
    }

    fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    fn allow_only(self, names: &[&str]) -> Result<()> {
        match self.children().find(|child| !names.contains(&child.name())) {
            Some(stray) => Err(stray
                .error(format!("<{}> does not belong in <{}>", stray.name(), self.name()))
                .with_help(format!("it may hold {}", names.join(", ")))),
            None => Ok(()),
        }
    }

    fn child(self, name: &str) -> Result<Option<Self>> {
        let mut named = self.children().filter(|child| child.name() == name);
        match (named.next(), named.next()) {
            (_, Some(second)) => Err(second.error(format!("<{name}> is given twice"))),
            (first, None) => Ok(first),
        }
    }

    fn required(self, name: &str) -> Result<Self> {
        self.child(name)?.ok_or_else(|| self.error(format!("<{}> has no <{name}>", self.name())))
    }

    fn value(self) -> String {
        self.node.children().filter(Node::is_text).filter_map(|part| part.text()).collect()
    }

    fn trimmed(self) -> (String, Span) {
        (self.value().trim().to_owned(), self.span())
    }

    fn number(self) -> Result<f32> {
        let number = self.value().trim().parse().ok().filter(|number: &f32| number.is_finite());
        number.ok_or_else(|| self.expected("a number such as 12 or 10.5"))
    }

    fn boolean(self) -> Result<bool> {
        match self.value().trim().to_ascii_lowercase().as_str() {
            "true" | "1" => Ok(true),
            "false" | "0" => Ok(false),
            _ => Err(self.expected("true or false")),
        }
    }

    fn style(self) -> Result<Style> {
        let value = self.value();
        let mut words =
            value.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
        let style =
            words.try_fold(Style::default(), |style, word| Some(style | Style::from_word(word)?));
        style.ok_or_else(|| self.expected("Regular, Bold, Italic or \"Bold, Italic\""))
    }

    /// One character, or as MonoGame also allows, its decimal code.
    fn character(self) -> Result<char> {
        let value = self.value();
        let trimmed = value.trim_ascii();
        // An editor that indents the file may put line breaks around a space.
        let space = (trimmed.is_empty() && value.contains(' ')).then_some(' ');
        let character = (value.parse().ok().or(trimmed.parse().ok()))
            .or_else(|| char::from_u32(trimmed.parse().ok()?))
            .or(space);
        character.ok_or_else(|| self.expected("one character, such as A or &#65;"))
    }

    fn region(self) -> Result<RangeInclusive<char>> {
        let (start, end) =
            (self.required("Start")?.character()?, self.required("End")?.character()?);
        if start > end {
            let [start, end] = [start, end].map(u32::from);
            return Err(self.error(format!(
                "the region starts at U+{start:04X}, after its end at U+{end:04X}"
            )));
        }
        Ok(start..=end)
    }
}
