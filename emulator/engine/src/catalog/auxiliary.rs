//! Operators, casts, collations, and text search configurations and dictionaries, as SQL made them.

use std::collections::BTreeMap;
use std::sync::Arc;

use emulator_syntax::quote_identifier;
use emulator_types::{Collator, Dictionary, Result, Type, UNACCENT_DICTIONARY};
use serde::{Deserialize, Serialize};

use super::{BodyCache, Catalog, FIRST_USER_OID, Namespace, Oid, SearchPath, Support, Use};

/// An object that changes what expressions mean, and has neither rows nor privileges.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Auxiliary {
    pub oid: Oid,
    /// A cast has no schema and no owner, but zeros. Its name is empty.
    pub schema: Oid,
    pub name: String,
    pub owner: Oid,
    pub kind: AuxiliaryKind,
    pub comment: Option<String>,
    /// The extension whose script made it.
    pub extension: Option<Oid>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuxiliaryKind {
    Operator(Operator),
    Cast(Cast),
    Collation(CollationRules),
    /// The dictionaries of each type of token, by the type's number.
    Configuration(BTreeMap<u8, Vec<Oid>>),
    Dictionary(DictionaryOptions),
}

/// An [`AuxiliaryKind`] without its content. Each has names of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AuxiliaryClass {
    Operator,
    Cast,
    Collation,
    Configuration,
    Dictionary,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Operator {
    /// One for a prefix operator, and else two.
    pub operands: Vec<Type>,
    /// `None` for a shell: one that so far is only another's commutator or negator.
    pub function: Option<Support>,
    /// The rest only helps Postgres's planner. An identifier is zero for none.
    pub commutator: Oid,
    pub negator: Oid,
    pub restrict: Option<Support>,
    pub join: Option<Support>,
    pub hashes: bool,
    pub merges: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cast {
    pub source: Type,
    pub target: Type,
    /// With none, it goes through text.
    pub function: Option<Support>,
    /// As `pg_cast.castcontext`: `e`xplicit, `a`ssignment or `i`mplicit.
    pub context: char,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CollationRules {
    /// As `pg_collation.collprovider`: `i`cu, or lib`c` or `b`uiltin, which order by bytes here.
    pub provider: char,
    pub locale: String,
    pub is_deterministic: bool,
    #[serde(skip)]
    pub cache: BodyCache,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DictionaryOptions {
    pub template: String,
    pub options: Vec<(String, String)>,
}

/// What a `COLLATE` clause named.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Collation {
    BuiltIn(String),
    Declared(Oid),
}

impl Collation {
    pub fn declared(&self) -> Option<Oid> {
        match self {
            Self::Declared(oid) => Some(*oid),
            Self::BuiltIn(_) => None,
        }
    }
}

impl CollationRules {
    pub fn collator(&self) -> Result<Arc<Collator>> {
        let locale = (self.provider == 'i').then_some(&*self.locale);
        self.cache
            .get_or_make(|| Collator::new(locale, self.is_deterministic))
    }
}

impl DictionaryOptions {
    pub fn dictionary(&self) -> Result<Dictionary> {
        let options = self.options.iter().map(|(name, value)| (&**name, &**value));
        Dictionary::new(&self.template, options)
    }

    /// As `pg_ts_dict.dictinitoption` has them.
    pub fn list(&self) -> Vec<String> {
        let option = |(name, value): &(String, String)| {
            format!(
                "{} = {}",
                quote_identifier(name),
                emulator_syntax::quote_literal(value)
            )
        };
        self.options.iter().map(option).collect()
    }
}

impl AuxiliaryClass {
    /// As messages and statements name it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Operator => "operator",
            Self::Cast => "cast",
            Self::Collation => "collation",
            Self::Configuration => "text search configuration",
            Self::Dictionary => "text search dictionary",
        }
    }

    /// The system catalog that lists such objects, its identifier, and its column of names.
    pub(crate) fn listing(self) -> (&'static str, Oid, &'static str) {
        match self {
            Self::Operator => ("pg_operator", 2617, "oprname"),
            Self::Cast => ("pg_cast", 2605, ""),
            Self::Collation => ("pg_collation", 3456, "collname"),
            Self::Configuration => ("pg_ts_config", 3602, "cfgname"),
            Self::Dictionary => ("pg_ts_dict", 3600, "dictname"),
        }
    }
}

impl Auxiliary {
    pub fn class(&self) -> AuxiliaryClass {
        match self.kind {
            AuxiliaryKind::Operator(_) => AuxiliaryClass::Operator,
            AuxiliaryKind::Cast(_) => AuxiliaryClass::Cast,
            AuxiliaryKind::Collation(_) => AuxiliaryClass::Collation,
            AuxiliaryKind::Configuration(_) => AuxiliaryClass::Configuration,
            AuxiliaryKind::Dictionary(_) => AuxiliaryClass::Dictionary,
        }
    }

    pub fn operator(&self) -> Option<&Operator> {
        match &self.kind {
            AuxiliaryKind::Operator(operator) => Some(operator),
            _ => None,
        }
    }

    /// The types that, with its schema and name, identify it.
    pub fn types(&self) -> Vec<Type> {
        match &self.kind {
            AuxiliaryKind::Operator(operator) => operator.operands.clone(),
            AuxiliaryKind::Cast(cast) => vec![cast.source, cast.target],
            _ => Vec::new(),
        }
    }

    /// What it cannot outlive.
    pub fn needs(&self, catalog: &Catalog) -> Vec<Use> {
        let unaccent = catalog.extension_named("unaccent").map(|it| it.oid);
        let objects: Vec<Oid> = match &self.kind {
            AuxiliaryKind::Operator(it) => [&it.function, &it.restrict, &it.join]
                .into_iter()
                .flatten()
                .filter_map(Support::need)
                .collect(),
            AuxiliaryKind::Cast(it) => it.function.iter().filter_map(Support::need).collect(),
            AuxiliaryKind::Collation(_) => Vec::new(),
            AuxiliaryKind::Configuration(mapping) => (mapping.values().flatten())
                .filter_map(|oid| match *oid {
                    UNACCENT_DICTIONARY => unaccent,
                    oid => (oid >= FIRST_USER_OID).then_some(oid),
                })
                .collect(),
            AuxiliaryKind::Dictionary(it) => {
                Vec::from_iter(unaccent.filter(|_| it.template == "unaccent"))
            }
        };
        let types = self.types().into_iter().map(|ty| Use::Type(ty.0));
        let all: std::collections::BTreeSet<_> =
            types.chain(objects.into_iter().map(Use::Object)).collect();
        all.into_iter().collect()
    }
}

impl Catalog {
    /// Whether SQL has made any of this class.
    pub fn has_auxiliaries(&self, class: AuxiliaryClass) -> bool {
        (self.names.get(&Namespace::Auxiliaries(class))).is_some_and(|names| !names.is_empty())
    }

    /// Those of one name, in every schema.
    pub fn auxiliaries<'a>(
        &'a self,
        class: AuxiliaryClass,
        name: &str,
    ) -> impl Iterator<Item = &'a Arc<Auxiliary>> + use<'a> {
        let oids = self.named(Namespace::Auxiliaries(class), name);
        oids.iter().filter_map(|oid| self.get(*oid))
    }

    /// The first with this name and these types in any of the schemas.
    pub fn find_auxiliary(
        &self,
        class: AuxiliaryClass,
        schemas: &[Oid],
        name: &str,
        types: &[Type],
    ) -> Option<&Arc<Auxiliary>> {
        schemas.iter().find_map(|schema| {
            self.auxiliaries(class, name)
                .find(|it| it.schema == *schema && it.types() == types)
        })
    }

    /// The cast that SQL made between two types, with its identifier.
    pub fn cast(&self, source: Type, target: Type) -> Option<(Oid, &Cast)> {
        self.auxiliaries(AuxiliaryClass::Cast, "")
            .find_map(|it| match &it.kind {
                AuxiliaryKind::Cast(cast) if (cast.source, cast.target) == (source, target) => {
                    Some((it.oid, cast))
                }
                _ => None,
            })
    }

    pub fn collation_rules(&self, oid: Oid) -> Option<&CollationRules> {
        match &self.get::<Auxiliary>(oid)?.kind {
            AuxiliaryKind::Collation(rules) => Some(rules),
            _ => None,
        }
    }

    /// Whether its bare name finds it.
    pub fn is_auxiliary_visible(&self, path: &SearchPath, it: &Auxiliary) -> bool {
        let (relation, _, column) = it.class().listing();
        // Postgres's own come first, unless the path says otherwise.
        let is_hidden = it.operator().is_none()
            && path
                .schemas
                .iter()
                .find(|schema| [it.schema, super::PG_CATALOG].contains(schema))
                != Some(&it.schema)
            && super::recorded::rows_of(relation).any(|row| row.text(column) == it.name);
        let first = self.find_auxiliary(it.class(), &path.schemas, &it.name, &it.types());
        !is_hidden && first.is_some_and(|first| first.oid == it.oid)
    }

    /// Its name, with its schema unless the path finds it.
    pub fn auxiliary_name(&self, path: &SearchPath, it: &Auxiliary) -> String {
        let name = match it.kind {
            AuxiliaryKind::Operator(_) => it.name.as_str().into(),
            _ => quote_identifier(&it.name),
        };
        match self.is_auxiliary_visible(path, it) {
            true => name.into_owned(),
            false => format!("{}.{name}", quote_identifier(self.schema_name(it.schema))),
        }
    }

    /// As `DROP` names it after its noun: `===(text,integer)`, or `(text AS mood)`.
    pub fn auxiliary_signature(&self, path: &SearchPath, it: &Auxiliary) -> String {
        let types: Vec<_> = it
            .types()
            .iter()
            .map(|ty| self.type_name(path, *ty, -1))
            .collect();
        match (it.class(), &types[..]) {
            (AuxiliaryClass::Cast, _) => format!("({})", types.join(" AS ")),
            (_, []) => self.auxiliary_name(path, it),
            (_, [right]) => format!("{}(NONE,{right})", self.auxiliary_name(path, it)),
            _ => format!("{}({})", self.auxiliary_name(path, it), types.join(",")),
        }
    }

    /// As it stands after `COLLATE`.
    pub fn collation_name(&self, path: &SearchPath, collation: &Collation) -> String {
        match collation {
            Collation::BuiltIn(name) => quote_identifier(name).into_owned(),
            Collation::Declared(oid) => self
                .get::<Auxiliary>(*oid)
                .map(|it| self.auxiliary_name(path, it))
                .unwrap_or_default(),
        }
    }

    /// The schema and the bare name of a collation.
    pub fn collation_location<'a>(&'a self, collation: &'a Collation) -> (Oid, &'a str) {
        match collation {
            Collation::BuiltIn(name) => (super::PG_CATALOG, name),
            Collation::Declared(oid) => self
                .get::<Auxiliary>(*oid)
                .map_or((0, ""), |it| (it.schema, &it.name)),
        }
    }
}
