//! The names of array types, which give way to those that users choose.

use emulator_types::Type;

use super::{Catalog, Namespace, Object, Oid, Relation, TypeKind, UserType};

const LONGEST_NAME: usize = 63;

impl Catalog {
    /// The type of an object that is about to be stored, if its array type has yet to be named.
    pub(super) fn newly_named_type(&self, object: &Object) -> Option<Type> {
        let (oid, schema, array_name) = match object {
            Object::Type(it) => (it.oid, it.schema, &it.array_name),
            Object::Relation(it) => (it.row_type_oid, it.schema, &it.array_name),
            _ => return None,
        };
        let is_new = match self.types.get(&oid) {
            Some(old) => old.schema != schema || old.name != object.name(),
            None => array_name.is_none(),
        };
        is_new.then_some(Type(oid))
    }

    /// Moves aside the array type that has this type's name, and then names this type's own.
    pub(super) fn name_array_types(&mut self, ty: Type) {
        let Some(own) = self.types.get(&ty.0).cloned() else {
            return;
        };
        let namesakes = self.named(Namespace::Types(own.schema), &own.name);
        let displaced = namesakes
            .iter()
            .find_map(|oid| match self.types.get(oid)?.kind {
                TypeKind::Array { element } if element != ty => self.types.get(&element.0).cloned(),
                _ => None,
            });
        for element in displaced.iter().chain([&own]) {
            let name = self.free_array_name(own.schema, &own.name, [element.array.0, own.array.0]);
            let name = (name.strip_prefix('_') != Some(element.name.as_str())).then_some(name);
            if name == element.array_name {
                continue;
            }
            match element.kind {
                TypeKind::Composite { relation } => {
                    self.update(relation, |it: &mut Relation| it.array_name = name)
                }
                _ => self.update(element.oid, |it: &mut UserType| it.array_name = name),
            };
        }
    }

    /// The first of `_base`, `_base_1`, ... that no type has, but for those that are `unsettled`.
    fn free_array_name(&self, schema: Oid, base: &str, unsettled: [Oid; 2]) -> String {
        let (mut suffix, mut tries) = (String::new(), 0);
        loop {
            let mut name = format!("_{base}");
            while name.len() + suffix.len() > LONGEST_NAME {
                name.pop();
            }
            name += &suffix;
            if (self.named(Namespace::Types(schema), &name).iter()).all(|it| unsettled.contains(it))
            {
                return name;
            }
            tries += 1;
            suffix = format!("_{tries}");
        }
    }
}
