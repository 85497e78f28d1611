//! Answers questions about an assembly's types, which its tables spread over many rows.

use foldhash::HashMap;

use super::bytes::Bytes;
use super::tables::{Metadata, Row, Table};
use super::{AssemblyError, Result};

/// The deepest nesting of classes in classes.
const MAX_NESTING: usize = 32;

#[derive(Clone, Copy, Default)]
pub(super) struct Accessors {
    pub getter: Option<Row>,
    pub setter: Option<Row>,
}

pub(super) struct Catalogue<'a> {
    pub metadata: Metadata<'a>,
    /// The type of each field and method, and the outer type of each nested one.
    pub owners: HashMap<Row, Row>,
    /// The row of each type's entry in the property map.
    property_maps: HashMap<Row, Row>,
    pub accessors: HashMap<Row, Accessors>,
    /// The row of each field's constant.
    pub constants: HashMap<Row, Row>,
    parameters: HashMap<Row, Vec<&'a str>>,
    /// The class names and arguments of the attributes of types, fields and properties.
    attributes: HashMap<Row, Vec<(&'a str, Bytes<'a>)>>,
    /// Each method by its type, name and signature.
    pub methods: HashMap<(Row, &'a str, &'a [u8]), Row>,
}

impl<'a> Catalogue<'a> {
    pub fn new(metadata: Metadata<'a>) -> Result<Self> {
        let mut catalogue = Self {
            metadata,
            owners: HashMap::default(),
            property_maps: HashMap::default(),
            accessors: HashMap::default(),
            constants: HashMap::default(),
            parameters: HashMap::default(),
            attributes: HashMap::default(),
            methods: HashMap::default(),
        };
        catalogue.index_members()?;
        catalogue.index_attributes()?;
        Ok(catalogue)
    }

    fn index_members(&mut self) -> Result<()> {
        let metadata = &self.metadata;
        for ty in metadata.rows(Table::TypeDef) {
            let members = metadata.run(ty, 4)?.chain(metadata.run(ty, 5)?);
            self.owners.extend(members.map(|member| (member, ty)));
            for method in metadata.run(ty, 5)? {
                let key = (ty, metadata.string(method, 3)?, metadata.blob(method, 4)?.0);
                self.methods.insert(key, method);
            }
        }
        for row in metadata.rows(Table::NestedClass) {
            self.owners.insert(metadata.link(row, 0)?, metadata.link(row, 1)?);
        }
        for row in metadata.rows(Table::PropertyMap) {
            drop(metadata.run(row, 1)?);
            self.property_maps.insert(metadata.link(row, 0)?, row);
        }
        for row in metadata.rows(Table::MethodSemantics) {
            let accessors = self.accessors.entry(metadata.link(row, 2)?).or_default();
            match metadata.number(row, 0)? {
                1 => accessors.setter = Some(metadata.link(row, 1)?),
                2 => accessors.getter = Some(metadata.link(row, 1)?),
                _ => {}
            }
        }
        for row in metadata.rows(Table::Constant) {
            self.constants.insert(metadata.link(row, 1)?, row);
        }
        for row in metadata.rows(Table::GenericParam) {
            let parameters = self.parameters.entry(metadata.link(row, 2)?).or_default();
            parameters.push(metadata.string(row, 3)?);
        }
        Ok(())
    }

    /// Keeps only the content pipeline's.
    fn index_attributes(&mut self) -> Result<()> {
        for row in self.metadata.rows(Table::CustomAttribute) {
            let class = self.owner(self.metadata.link(row, 1)?)?;
            if matches!(class.0, Table::TypeDef | Table::TypeRef)
                && self.metadata.string(class, 2)?.starts_with("Microsoft.Xna.Framework.Content")
            {
                let attribute = (self.metadata.string(class, 1)?, self.metadata.blob(row, 2)?);
                let bearer = self.metadata.link(row, 0)?;
                self.attributes.entry(bearer).or_default().push(attribute);
            }
        }
        Ok(())
    }

    /// The type that has a field or method, of this assembly or another.
    pub fn owner(&self, member: Row) -> Result<Row> {
        match member.0 {
            Table::MemberRef => self.metadata.link(member, 0),
            _ => (self.owners.get(&member).copied())
                .ok_or(AssemblyError::Damaged("a member belongs to no type")),
        }
    }

    pub fn properties(&self, ty: Row) -> Result<Vec<Row>> {
        let map = self.property_maps.get(&ty);
        map.map_or(Ok(Vec::new()), |map| Ok(self.metadata.run(*map, 1)?.collect()))
    }

    pub fn parameters(&self, ty: Row) -> &[&'a str] {
        self.parameters.get(&ty).map_or(&[], Vec::as_slice)
    }

    /// The arguments of the attribute `{name}Attribute`, if `bearer` has it.
    pub fn attribute(&self, bearer: Row, name: &str) -> Result<Option<Bytes<'a>>> {
        let mut all = self.attributes.get(&bearer).into_iter().flatten();
        let found = all.find(|(class, _)| class.strip_suffix("Attribute") == Some(name));
        found.map(|(_, blob)| blob.from(2)).transpose()
    }

    /// The full name of a `TypeDef` or a `TypeRef`, which have their names in the same columns.
    pub fn full_name(&self, mut ty: Row) -> Result<String> {
        let mut name = self.metadata.string(ty, 1)?.to_owned();
        for _ in 0..MAX_NESTING {
            let outer = match ty.0 {
                Table::TypeDef => self.owners.get(&ty).copied(),
                _ => Some(self.metadata.link(ty, 0)?).filter(|it| it.0 == Table::TypeRef),
            };
            let Some(outer) = outer else {
                return Ok(match self.metadata.string(ty, 2)? {
                    "" => name,
                    namespace => format!("{namespace}.{name}"),
                });
            };
            (name, ty) = (format!("{}+{name}", self.metadata.string(outer, 1)?), outer);
        }
        Err(AssemblyError::Damaged("a class is nested in itself"))
    }

    /// The assembly's name as .NET displays it.
    pub fn assembly_name(&self) -> Result<String> {
        let (metadata, row) = (&self.metadata, Row(Table::Assembly, 1));
        let [major, minor, build, revision] = [1, 2, 3, 4].map(|it| metadata.number(row, it));
        let version = format!("{}.{}.{}.{}", major?, minor?, build?, revision?);
        let culture = Some(metadata.string(row, 8)?).filter(|it| !it.is_empty());
        let token = match metadata.blob(row, 6)?.0 {
            [] => "null".into(),
            key => {
                let digest = sha1_smol::Sha1::from(key).digest().bytes();
                let token = digest.iter().rev().take(8).map(|byte| format!("{byte:02x}"));
                token.collect::<String>()
            }
        };
        let (name, culture) = (metadata.string(row, 7)?, culture.unwrap_or("neutral"));
        if name.trim() != name || [name, culture].iter().any(|it| it.contains(['[', ']'])) {
            return Err(AssemblyError::Damaged("its name is not an assembly's"));
        }
        Ok(format!("{name}, Version={version}, Culture={culture}, PublicKeyToken={token}"))
    }
}
