//! Finds an assembly's metadata, and reads the cells of its tables (II.22 and II.24).

use object::read::pe::{ImageNtHeaders, PeFile, SectionTable};
use object::{FileKind, LittleEndian, pe};

use super::bytes::Bytes;
use super::{AssemblyError, Result};

/// The data directory that leads to the metadata.
const RUNTIME_DIRECTORY: usize = 14;
/// The most bytes in a name. C# compilers stop at 1,023.
const MAX_NAME_LEN: usize = 4096;

#[derive(Clone, Copy)]
enum Column {
    U16,
    U32,
    Text,
    Guid,
    Blob,
    /// A row of one of these tables, with the table's place in the list in the low bits.
    Of(&'static [Table]),
}

macro_rules! tables {
    ($($name:ident: $($column:expr),*;)*) => {
        /// In the order of their numbers.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub(super) enum Table { $($name),* }

        const TABLES: &[(Table, &[Column])] = {
            use {Column::*, Table::*};
            &[$(($name, &[$($column),*])),*]
        };
    };
}

pub(super) const ANY_TYPE: &[Table] = &[Table::TypeDef, Table::TypeRef, Table::TypeSpec];
const ANY_METHOD: &[Table] = &[Table::MethodDef, Table::MemberRef];
const IMPLEMENTATION: &[Table] = &[Table::File, Table::AssemblyRef, Table::ExportedType];

tables! {
    Module: U16, Text, Guid, Guid, Guid;
    TypeRef: Of(&[Module, ModuleRef, AssemblyRef, TypeRef]), Text, Text;
    TypeDef: U32, Text, Text, Of(ANY_TYPE), Of(&[Field]), Of(&[MethodDef]);
    FieldPtr: Of(&[Field]);
    Field: U16, Text, Blob;
    MethodPtr: Of(&[MethodDef]);
    MethodDef: U32, U16, U16, Text, Blob, Of(&[Param]);
    ParamPtr: Of(&[Param]);
    Param: U16, U16, Text;
    InterfaceImpl: Of(&[TypeDef]), Of(ANY_TYPE);
    MemberRef: Of(&[TypeDef, TypeRef, ModuleRef, MethodDef, TypeSpec]), Text, Blob;
    Constant: U16, Of(&[Field, Param, Property]), Blob;
    CustomAttribute:
        Of(&[MethodDef, Field, TypeRef, TypeDef, Param, InterfaceImpl, MemberRef, Module,
            DeclSecurity, Property, Event, StandAloneSig, ModuleRef, TypeSpec, Assembly,
            AssemblyRef, File, ExportedType, ManifestResource, GenericParam,
            GenericParamConstraint, MethodSpec]),
        // Only the third and fourth are used.
        Of(&[Module, Module, MethodDef, MemberRef, Module]), Blob;
    FieldMarshal: Of(&[Field, Param]), Blob;
    DeclSecurity: U16, Of(&[TypeDef, MethodDef, Assembly]), Blob;
    ClassLayout: U16, U32, Of(&[TypeDef]);
    FieldLayout: U32, Of(&[Field]);
    StandAloneSig: Blob;
    EventMap: Of(&[TypeDef]), Of(&[Event]);
    EventPtr: Of(&[Event]);
    Event: U16, Text, Of(ANY_TYPE);
    PropertyMap: Of(&[TypeDef]), Of(&[Property]);
    PropertyPtr: Of(&[Property]);
    Property: U16, Text, Blob;
    MethodSemantics: U16, Of(&[MethodDef]), Of(&[Event, Property]);
    MethodImpl: Of(&[TypeDef]), Of(ANY_METHOD), Of(ANY_METHOD);
    ModuleRef: Text;
    TypeSpec: Blob;
    ImplMap: U16, Of(&[Field, MethodDef]), Text, Of(&[ModuleRef]);
    FieldRva: U32, Of(&[Field]);
    EncLog: U32, U32;
    EncMap: U32;
    Assembly: U32, U16, U16, U16, U16, U32, Blob, Text, Text;
    AssemblyProcessor: U32;
    AssemblyOs: U32, U32, U32;
    AssemblyRef: U16, U16, U16, U16, U32, Blob, Text, Text, Blob;
    AssemblyRefProcessor: U32, Of(&[AssemblyRef]);
    AssemblyRefOs: U32, U32, U32, Of(&[AssemblyRef]);
    File: U32, Text, Blob;
    ExportedType: U32, U32, Text, Text, Of(IMPLEMENTATION);
    ManifestResource: U32, U32, Text, Of(IMPLEMENTATION);
    NestedClass: Of(&[TypeDef]), Of(&[TypeDef]);
    GenericParam: U16, U16, Of(&[TypeDef, MethodDef]), Text;
    MethodSpec: Of(ANY_METHOD), Blob;
    GenericParamConstraint: Of(&[GenericParam]), Of(ANY_TYPE);
}

/// A row, which need not exist. They are numbered from 1, and 0 is none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Row(pub Table, pub usize);

impl Row {
    /// Decodes an index into one of `tables`.
    pub fn coded(tables: &[Table], index: usize) -> Result<Self> {
        let bits = tag_bits(tables);
        let table = tables.get(index & ((1 << bits) - 1));
        let table = table.ok_or(AssemblyError::Damaged("an index names no table"))?;
        Ok(Self(*table, index >> bits))
    }

    /// Decodes an instruction's operand.
    pub fn token(token: usize) -> Option<Self> {
        Some(Self(TABLES.get(token >> 24)?.0, token & 0xFF_FFFF))
    }
}

fn tag_bits(tables: &[Table]) -> u32 {
    tables.len().next_power_of_two().ilog2()
}

struct Rows<'a> {
    bytes: Bytes<'a>,
    count: usize,
    /// Where each column starts, then the length of a row.
    offsets: Vec<usize>,
}

pub(super) struct Metadata<'a> {
    file: &'a [u8],
    sections: SectionTable<'a>,
    strings: Bytes<'a>,
    blobs: Bytes<'a>,
    literals: Bytes<'a>,
    tables: Vec<Rows<'a>>,
}

/// The sections, and the address of the runtime's header.
fn open<Headers: ImageNtHeaders>(file: &[u8]) -> Result<(SectionTable<'_>, u32)> {
    let image = PeFile::<Headers>::parse(file).map_err(|_| AssemblyError::NotPortableExecutable)?;
    let directory = image.data_directory(RUNTIME_DIRECTORY).ok_or(AssemblyError::Native)?;
    Ok((image.section_table(), directory.virtual_address.get(LittleEndian)))
}

impl<'a> Metadata<'a> {
    pub fn read(file: &'a [u8]) -> Result<Self> {
        let (sections, header) = match FileKind::parse(file) {
            Ok(FileKind::Pe32) => open::<pe::ImageNtHeaders32>(file)?,
            Ok(FileKind::Pe64) => open::<pe::ImageNtHeaders64>(file)?,
            _ => return Err(AssemblyError::NotPortableExecutable),
        };
        let mut metadata = Self {
            file,
            sections,
            strings: Bytes::default(),
            blobs: Bytes::default(),
            literals: Bytes::default(),
            tables: Vec::new(),
        };
        let [address, len] = metadata.at(header)?.from(8)?.plain::<[u32; 2]>()?;
        let root = metadata.at(address)?.take(len as usize)?;
        if !root.0.starts_with(b"BSJB") {
            return Err(AssemblyError::Damaged("its metadata has no signature"));
        }
        let mut headers = root.from(12)?;
        let version_len = headers.size()?;
        headers = headers.from(version_len)?.from(2)?;
        let mut tables = None;
        for _ in 0..headers.plain::<u16>()? {
            let (offset, len, name) = (headers.size()?, headers.size()?, headers.terminated(32)?);
            headers.take(4 - name.len() % 4)?;
            let stream = root.from(offset)?.take(len)?;
            match name {
                "#~" | "#-" => tables = Some(stream),
                "#Strings" => metadata.strings = stream,
                "#Blob" => metadata.blobs = stream,
                "#US" => metadata.literals = stream,
                _ => {}
            }
        }
        metadata.tables = split(tables.ok_or(AssemblyError::Damaged("it has no tables"))?)?;
        let indirect = [Table::FieldPtr, Table::MethodPtr, Table::PropertyPtr];
        if indirect.iter().any(|table| metadata.count(*table) > 0) {
            return Err(AssemblyError::Damaged("a debugger or an obfuscator has edited it"));
        }
        Ok(metadata)
    }

    /// The rest of the section from a virtual address.
    pub fn at(&self, address: u32) -> Result<Bytes<'a>> {
        let bytes = self.sections.pe_data_at(self.file, address);
        bytes.map(Bytes).ok_or(AssemblyError::Damaged("an address lies outside the file"))
    }

    fn count(&self, table: Table) -> usize {
        self.tables[table as usize].count
    }

    pub fn rows(&self, table: Table) -> impl Iterator<Item = Row> + use<> {
        (1..=self.count(table)).map(move |number| Row(table, number))
    }

    pub fn number(&self, Row(table, number): Row, column: usize) -> Result<usize> {
        let rows = &self.tables[table as usize];
        if !(1..=rows.count).contains(&number) {
            return Err(AssemblyError::Damaged("an index lies outside its table"));
        }
        let (start, end) = (rows.offsets[column], rows.offsets[column + 1]);
        let row_len = rows.offsets[rows.offsets.len() - 1];
        let mut cell = rows.bytes.from((number - 1) * row_len + start)?;
        match end - start {
            2 => cell.plain::<u16>().map(usize::from),
            _ => cell.size(),
        }
    }

    pub fn string(&self, row: Row, column: usize) -> Result<&'a str> {
        self.strings.from(self.number(row, column)?)?.terminated(MAX_NAME_LEN)
    }

    pub fn blob(&self, row: Row, column: usize) -> Result<Bytes<'a>> {
        self.blobs.from(self.number(row, column)?)?.counted()
    }

    /// The UTF-16 of a string in the code, and one byte more.
    pub fn literal(&self, token: usize) -> Result<Bytes<'a>> {
        self.literals.from(token & 0xFF_FFFF)?.counted()
    }

    /// The row that a cell points to.
    pub fn link(&self, row: Row, column: usize) -> Result<Row> {
        let Column::Of(tables) = TABLES[row.0 as usize].1[column] else {
            unreachable!("column {column} of {:?} is no index", row.0);
        };
        Row::coded(tables, self.number(row, column)?)
    }

    /// The rows from the one that a cell points to, up to the one that the next row's points to.
    pub fn run(&self, row: Row, column: usize) -> Result<impl Iterator<Item = Row> + use<>> {
        let Row(table, first) = self.link(row, column)?;
        let limit = self.count(table) + 1;
        let end = match row.1 < self.count(row.0) {
            true => self.number(Row(row.0, row.1 + 1), column)?,
            false => limit,
        };
        if first > end || end > limit {
            return Err(AssemblyError::Damaged("the members of two types overlap"));
        }
        Ok((first..end).map(move |number| Row(table, number)))
    }
}

/// Splits the stream of tables. An index takes four bytes where two might not reach.
fn split(stream: Bytes<'_>) -> Result<Vec<Rows<'_>>> {
    let wide_heaps = stream.from(6)?.byte()?;
    let present: u64 = stream.from(8)?.plain()?;
    let (mut rest, mut counts) = (stream.from(24)?, [0; 64]);
    for (number, count) in counts.iter_mut().enumerate() {
        if present >> number & 1 == 1 {
            *count = rest.size()?;
        }
    }
    // Obfuscators use this flag, which stands for four more bytes.
    if wide_heaps & 0x40 != 0 {
        rest.take(4)?;
    }
    let is_wide = |column: &Column| match column {
        Column::U16 => false,
        Column::U32 => true,
        Column::Text => wide_heaps & 1 != 0,
        Column::Guid => wide_heaps & 2 != 0,
        Column::Blob => wide_heaps & 4 != 0,
        Column::Of(tables) => {
            let reach = 1 << (16 - tag_bits(tables));
            tables.iter().any(|table| counts[*table as usize] >= reach)
        }
    };
    let rows = TABLES.iter().zip(counts).map(|((_, columns), count)| {
        let (mut offsets, mut row_len) = (vec![0], 0);
        for column in *columns {
            row_len += if is_wide(column) { 4 } else { 2 };
            offsets.push(row_len);
        }
        let bytes = rest.take(count.saturating_mul(row_len))?;
        Ok(Rows { bytes, count, offsets })
    });
    rows.collect()
}
