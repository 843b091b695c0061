//! Questions about a type, whether it is built in or from the catalog.

use std::sync::Arc;

use emulator_types::{Category, RecordShape, Type, UserType};

use super::Context;
use crate::catalog::{Catalog, TypeKind};

impl Catalog {
    /// The type under any domains.
    pub(crate) fn base_of(&self, ty: Type) -> Type {
        if ty.info().is_some() {
            ty
        } else {
            self.base_type(ty, -1).0
        }
    }

    /// As [`Self::element_type`], but it looks through domains, as expressions do.
    pub(crate) fn element_of(&self, ty: Type) -> Option<Type> {
        self.element_type(self.base_of(ty))
    }

    /// Whether it is an array type itself. A domain over one can be the element of another.
    pub(crate) fn is_array(&self, ty: Type) -> bool {
        self.element_type(ty).is_some()
    }

    /// The type of arrays of a type that is not itself an array.
    pub(crate) fn array_of(&self, ty: Type) -> Option<Type> {
        ty.array().or_else(|| Some(self.user_type(ty)?.array))
    }

    pub(crate) fn category_of(&self, ty: Type) -> Category {
        if let Some(info) = ty.info() {
            return info.category;
        }
        match self.user_type(ty).map(|found| &found.kind) {
            Some(TypeKind::Enum(_)) => Category::Enum,
            Some(TypeKind::Domain(domain)) => self.category_of(domain.base),
            Some(TypeKind::Composite { .. }) => Category::Composite,
            Some(TypeKind::Array { .. }) => Category::Array,
            None => Category::User,
        }
    }

    /// How Postgres would store its values: `typalign` and `typstorage`.
    pub(crate) fn layout(&self, ty: Type) -> (&'static str, &'static str) {
        let base = self.base_type(ty, -1).0;
        if let Some(record) = crate::catalog::recorded::row_of("pg_type", base.0) {
            return (record.text("typalign"), record.text("typstorage"));
        }
        match (self.category_of(base), self.element_type(base)) {
            _ if matches!(base, Type::VECTOR | Type::HALFVEC | Type::SPARSEVEC) => ("i", "e"),
            (_, Some(element)) if self.layout(element).0 == "d" => ("d", "x"),
            (Category::Composite, _) => ("d", "x"),
            (Category::Enum, _) => ("i", "p"),
            _ => ("i", "x"),
        }
    }

    /// Whether its values are rows.
    pub(crate) fn is_row_type(&self, ty: Type) -> bool {
        ty == Type::RECORD || self.category_of(ty) == Category::Composite
    }
}

/// The name of a type, for a message.
pub(crate) fn type_name(session: &dyn Context, ty: Type) -> String {
    session.catalog().type_name(&session.search_path(), ty, -1)
}

/// The fields of a composite type, or of a domain over one.
pub(crate) fn shape_of(session: &dyn Context, ty: Type) -> Option<Arc<RecordShape>> {
    if ty.info().is_some() {
        return None;
    }
    match session.user_type(ty)? {
        UserType::Composite(shape) => Some(shape),
        UserType::Domain { base, .. } => shape_of(session, base),
        _ => None,
    }
}
