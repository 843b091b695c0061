//! Operator classes: how an access method indexes a type. The engine's indexes do not use them, but
//! they decide which indexes Postgres accepts, and tools read them.

use emulator_types::Type;

use super::recorded::{OPERATOR_CLASSES, Record, Recorded};
use super::{Catalog, IndexKey, Oid};

/// In the form of the recorded list, which lacks this extension.
static OF_POSTGIS: Recorded = Recorded::new(include_str!("postgis_operator_classes.tsv"));

/// An extension's classes are numbered from here, by their place in the lists.
const FIRST_EXTENSION_CLASS: Oid = 11_000;

/// An operator class of Postgres or of an installed extension.
#[derive(Clone, Copy)]
pub(crate) struct OperatorClass {
    pub oid: Oid,
    pub schema: Oid,
    pub extension: Option<&'static str>,
    pub method: &'static str,
    pub name: &'static str,
    pub ty: Type,
    pub is_default: bool,
}

impl Catalog {
    fn installed_class(&self, place: Oid, record: Record) -> Option<OperatorClass> {
        let extension = record.get("extension");
        Some(OperatorClass {
            oid: extension.map_or(record.oid("oid"), |_| FIRST_EXTENSION_CLASS + place),
            schema: self.builtin_schema(extension)?,
            extension,
            method: record.text("method"),
            name: record.text("name"),
            ty: Type::by_name(record.text("type"))?,
            is_default: record.is("is_default"),
        })
    }

    /// Those of one access method, or of all.
    pub(crate) fn operator_classes(
        &self,
        method: Option<&str>,
    ) -> impl Iterator<Item = OperatorClass> {
        (0..)
            .zip(OPERATOR_CLASSES.records().chain(OF_POSTGIS.records()))
            .filter(move |(_, it)| method.is_none_or(|method| it.text("method") == method))
            .filter_map(|(place, record)| self.installed_class(place, record))
    }

    /// Whether a class of one type can index values of another.
    pub(crate) fn class_accepts(&self, class: &OperatorClass, ty: Type) -> bool {
        let ty = self.base_type(ty, -1).0;
        let declared = self.user_type(ty);
        match class.ty {
            _ if class.ty == ty => true,
            Type::ANYARRAY => self.element_type(ty).is_some(),
            Type::ANYENUM => declared.is_some_and(|it| it.labels().is_some()),
            Type::ANYRANGE => ty.range_subtype().is_some(),
            Type::ANYMULTIRANGE => ty.multirange_member().is_some(),
            Type::RECORD => self.type_relation(ty).is_some(),
            Type::TEXT => matches!(ty, Type::VARCHAR | Type::CITEXT),
            Type::BPCHAR => matches!(ty, Type::TEXT | Type::VARCHAR | Type::CITEXT),
            Type::INET => ty == Type::CIDR,
            Type::VARBIT => ty == Type::BIT,
            Type::BIT => ty == Type::VARBIT,
            Type::OID => ty.is_reg() || ty == Type::INT4,
            _ => false,
        }
    }

    /// The class that an index uses for a type unless it names one.
    pub(crate) fn default_class(&self, method: &str, ty: Type) -> Option<OperatorClass> {
        let base = self.base_type(ty, -1).0;
        (self.operator_classes(Some(method)))
            .filter(|class| class.is_default && self.class_accepts(class, ty))
            .min_by_key(|class| (class.ty != base, !class.ty.is_preferred()))
    }

    /// The class of an index's key.
    pub(crate) fn class_of_key(&self, method: &str, key: &IndexKey) -> Option<OperatorClass> {
        match &key.operator_class {
            Some(name) => (self.operator_classes(Some(method))).find(|class| class.name == name),
            None => self.default_class(method, key.ty),
        }
    }
}
