//! What a font file calls itself. A search may open hundreds of files of many megabytes, so only
//! the few small tables that say so are read.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use cna_pipeline::Utf8Path;
use skrifa::raw::tables::{
    fvar::Fvar, head::Head, head::MacStyle, name::Name, os2::Os2, os2::SelectionFlags,
};
use skrifa::raw::{FontData, FontRead};
use skrifa::string::{LocalizedStrings, StringId};

use super::Style;

const MAX_FACES: u32 = 256;
const MAX_TABLE_LEN: u32 = 1 << 20;

/// One font of a file. Each name is listed in every language that the file has it in.
#[derive(Debug, Clone)]
pub struct Face {
    /// Its place in a collection; otherwise zero.
    pub index: u32,
    /// The family as Windows lists it, which has at most four styles: "Roboto Light".
    pub families: Vec<String>,
    /// The family with all its weights and widths: "Roboto".
    pub wide_families: Vec<String>,
    /// The full and PostScript names: "Roboto Light Italic", "Roboto-LightItalic".
    pub own_names: Vec<String>,
    /// Its style within its Windows family.
    pub style: Style,
    /// From 100 to 900; 400 is regular and 700 bold.
    pub weight: u16,
    /// From 1 to 9; 5 is normal.
    pub width: u16,
    /// Whether it is a variable font whose weight can be chosen.
    pub has_weight_axis: bool,
    /// The maker's version number, in 65,536ths.
    pub revision: i32,
}

/// The faces in a TrueType or OpenType file or collection. Any other file has none.
pub fn faces(path: &Utf8Path) -> Vec<Face> {
    let read_all = || {
        let file = File::open(path).ok()?;
        let header = read(&file, 0, 12)?;
        let offsets = match header.starts_with(b"ttcf") {
            true => read(&file, 12, 4 * word(&header, 2).min(MAX_FACES))?,
            false => vec![0; 4],
        };
        let indices = 0..offsets.len() / 4;
        Some(indices.filter_map(|index| face(&file, word(&offsets, index), index as u32)).collect())
    };
    read_all().unwrap_or_default()
}

fn face(file: &File, offset: u32, index: u32) -> Option<Face> {
    let count = word(&read(file, offset, 12)?, 1) >> 16;
    let directory = read(file, offset.checked_add(12)?, 16 * count)?;
    let table = |tag: &[u8; 4]| {
        let record = directory.chunks_exact(16).find(|record| record.starts_with(tag))?;
        read(file, word(record, 2), word(record, 3).min(MAX_TABLE_LEN))
    };
    let [name, head, os2, fvar] =
        [b"name", b"head", b"OS/2", b"fvar"].map(|tag| table(tag).unwrap_or_default());
    let name = Name::read(FontData::new(&name)).ok()?;
    let head = Head::read(FontData::new(&head)).ok()?;
    let os2 = Os2::read(FontData::new(&os2)).ok();
    let axes = Fvar::read(FontData::new(&fvar)).and_then(|fvar| fvar.axes()).unwrap_or_default();

    let names = |ids: &[StringId]| {
        let strings =
            ids.iter().flat_map(|&id| LocalizedStrings::from_name_table(name.clone(), id));
        strings.map(|string| string.to_string()).collect()
    };
    let selection = os2.as_ref().map_or(SelectionFlags::empty(), Os2::fs_selection);
    let style = Style {
        bold: selection.contains(SelectionFlags::BOLD) || head.mac_style().contains(MacStyle::BOLD),
        italic: selection.contains(SelectionFlags::ITALIC)
            || head.mac_style().contains(MacStyle::ITALIC),
    };
    Some(Face {
        index,
        families: names(&[StringId::FAMILY_NAME]),
        wide_families: names(&[StringId::TYPOGRAPHIC_FAMILY_NAME]),
        own_names: names(&[StringId::FULL_NAME, StringId::POSTSCRIPT_NAME]),
        style,
        weight: os2.as_ref().map_or(if style.bold { 700 } else { 400 }, Os2::us_weight_class),
        width: os2.as_ref().map_or(5, Os2::us_width_class),
        has_weight_axis: axes.iter().any(|axis| axis.axis_tag() == *b"wght"),
        revision: head.font_revision().to_bits(),
    })
}

fn read(mut file: &File, offset: u32, len: u32) -> Option<Vec<u8>> {
    let mut bytes = vec![0; len as usize];
    file.seek(SeekFrom::Start(offset.into())).ok()?;
    file.read_exact(&mut bytes).ok()?;
    Some(bytes)
}

fn word(bytes: &[u8], index: usize) -> u32 {
    u32::from_be_bytes(bytes.as_chunks().0[index])
}
