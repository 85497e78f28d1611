//! Visits the values inside a value.

use crate::{Field, Items, Value, Xnb};

impl Value {
    /// Calls `visit` with this value and every value inside it, in the order of the file. Packed
    /// [`Items`] are not visited one by one.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        visit(self);
        let mut inner = |value: &'a Self| value.walk(visit);
        match self {
            Self::Array(items) | Self::List(items) => {
                if let Items::Values(_, values) = &**items {
                    values.iter().for_each(inner);
                }
            }
            Self::Dictionary(it) => {
                it.entries.iter().flat_map(|(key, value)| [key, value]).for_each(inner)
            }
            Self::Nullable(it) => it.value.iter().for_each(inner),
            Self::EffectMaterial(it) => it.parameters.iter().for_each(|(_, value)| inner(value)),
            Self::Model(model) => {
                for mesh in &model.meshes {
                    inner(&mesh.tag);
                    mesh.parts.iter().for_each(|part| inner(&part.tag));
                }
                inner(&model.tag);
            }
            Self::Custom(custom) => {
                for field in &custom.fields {
                    if let Field::Raw(value) | Field::Object(value) = field {
                        inner(value);
                    }
                }
            }
            _ => {}
        }
    }
}

impl Xnb {
    /// [Walks](Value::walk) the root, then the shared resources.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Value)) {
        self.root.walk(visit);
        self.shared.iter().for_each(|value| value.walk(visit));
    }
}
