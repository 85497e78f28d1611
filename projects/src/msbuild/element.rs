//! An MSBuild file's XML, as elements that outlive their document.

use cna_pipeline::{Diagnostic, Result, Span, Text, Utf8Path};

/// Real projects nest four deep, and two more for each `Choose`.
const MAX_DEPTH: usize = 64;

#[derive(Debug)]
pub(super) struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub text: String,
    pub children: Vec<Element>,
    pub span: Span,
}

impl Element {
    /// The `Project` element of the file at the absolute `path`.
    pub fn read(path: &Utf8Path) -> Result<Self> {
        let text = Text::read(path, path)?;
        let document = roxmltree::Document::parse(&text).map_err(|error| {
            let place = text.span_at(error.pos().row as usize, error.pos().col as usize);
            Diagnostic::error("xml-syntax", error).at(&place)
        })?;
        let root = Self::new(document.root_element(), &text, 0)?;
        if root.name != "Project" {
            let message = format!("expected <Project> but found <{}>", root.name);
            return Err(Diagnostic::error("msbuild-syntax", message).at(&root.span));
        }
        Ok(root)
    }

    fn new(node: roxmltree::Node<'_, '_>, file: &Text, depth: usize) -> Result<Self> {
        let span = file.span(node.range());
        if depth > MAX_DEPTH {
            let message = format!("elements are nested over {MAX_DEPTH} deep");
            return Err(Diagnostic::error("limit", message).at(&span));
        }
        let attributes = node.attributes();
        let children = node.children().filter(roxmltree::Node::is_element);
        let texts = node.children().filter(roxmltree::Node::is_text);
        Ok(Self {
            name: node.tag_name().name().to_owned(),
            attributes: attributes.map(|it| (it.name().into(), it.value().into())).collect(),
            text: texts.filter_map(|it| it.text()).collect(),
            children: children.map(|it| Self::new(it, file, depth + 1)).collect::<Result<_>>()?,
            span,
        })
    }

    /// The attribute's value, or nothing.
    pub fn attribute(&self, name: &str) -> &str {
        let found = self.attributes.iter().find(|(own, _)| own == name);
        found.map_or("", |(_, value)| value)
    }

    /// Points an error here, unless it has a place already.
    pub fn blame(&self, error: Diagnostic) -> Diagnostic {
        match error.file() {
            Some(_) => error,
            None => error.at(&self.span),
        }
    }
}
