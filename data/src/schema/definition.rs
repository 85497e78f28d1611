//! A type as a schema declares it.

use std::collections::BTreeMap;

use cna_formats::TypeName;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Class,
    Struct,
    Interface,
    Enum,
}

impl Form {
    pub const KEYWORDS: [(&str, Self); 4] = [
        ("class", Self::Class),
        ("struct", Self::Struct),
        ("interface", Self::Interface),
        ("enum", Self::Enum),
    ];
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Definition {
    pub form: Form,
    /// As .NET spells it, with the `` `N `` of a generic type.
    pub name: String,
    pub parameters: Vec<String>,
    pub assembly: String,
    /// A class's base class, or an enumeration's integer type.
    pub base: Option<TypeName>,
    pub attributes: Attributes,
    pub members: Vec<Member>,
    /// Other defaults for inherited members, by their names.
    pub overrides: Vec<(String, Initial)>,
    /// An enumeration's members.
    pub constants: Vec<(String, i64)>,
    pub is_from_assembly: bool,
}

impl Definition {
    pub fn new(form: Form, name: String, parameters: Vec<String>, assembly: String) -> Self {
        Self {
            form,
            name,
            parameters,
            assembly,
            base: None,
            attributes: Attributes::new(),
            members: Vec::new(),
            overrides: Vec::new(),
            constants: Vec::new(),
            is_from_assembly: false,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Member {
    pub name: String,
    pub ty: TypeName,
    pub attributes: Attributes,
    /// `None` leaves it to the type: zero, unless that has [`Key::UnknownDefaults`].
    pub initial: Option<Initial>,
}

/// What a member holds once the game's constructor has run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Initial {
    /// Zero, false or null.
    Zero,
    /// An empty collection, or an instance with its own defaults.
    New,
    Unknown,
    /// What its element would hold.
    Xml(String),
}

/// Those that take no value have an empty one.
pub(crate) type Attributes = BTreeMap<Key, String>;

macro_rules! keys {
    ($($name:ident)*) => {
        /// The name of an attribute.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Key { $($name),* }

        impl Key {
            pub fn name(self) -> &'static str {
                match self { $(Self::$name => stringify!($name)),* }
            }
        }
    };
}

keys! {
    Abstract UnknownDefaults RuntimeType TypeVersion Reader
    Optional NotNull FlattenContent SharedResource GetOnly XmlOnly MonoGameOnly Raw Tagged ElementName
    CollectionItemName
}

impl Key {
    pub const OF_TYPES: &[Self] = &[
        Self::Abstract,
        Self::UnknownDefaults,
        Self::RuntimeType,
        Self::TypeVersion,
        Self::Reader,
        Self::CollectionItemName,
    ];
    pub const OF_MEMBERS: &[Self] = &[
        Self::Optional,
        Self::NotNull,
        Self::FlattenContent,
        Self::SharedResource,
        Self::GetOnly,
        Self::XmlOnly,
        Self::MonoGameOnly,
        Self::Raw,
        Self::Tagged,
        Self::ElementName,
        Self::CollectionItemName,
    ];

    pub fn takes_value(self) -> bool {
        use Key::*;
        matches!(self, RuntimeType | TypeVersion | Reader | ElementName | CollectionItemName)
    }
}
