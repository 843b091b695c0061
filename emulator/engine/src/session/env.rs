//! What values learn from the session: its clock, its time zone and its catalog's types.

use std::cell::RefCell;
use std::sync::Arc;

use emulator_types::{
    Dictionary, EnumLabel, Env, Mapping, RandomState, RecordShape, Result, Style, TOKEN_TYPES,
    Type, UserType, clock_reads,
};
use foldhash::HashMap;

use super::Session;
use crate::catalog::{Auxiliary, AuxiliaryKind, Catalog, TypeKind};

const MAX_CACHED_TYPES: usize = 1024;

/// A catalog version, and an object in it.
type Versioned = (u64, u32);

thread_local! {
    /// By catalog version. Reading a stored enum or composite value asks for its type.
    static TYPES: RefCell<HashMap<(u64, Type), Option<UserType>>> = RefCell::default();
    /// The text search configuration that was last used.
    static MAPPING: RefCell<Option<(Versioned, Arc<Mapping>)>> = const { RefCell::new(None) };
}

impl Env for Session {
    fn time_zone(&self) -> &str {
        &self.settings.current.time_zone
    }

    fn style(&self) -> Style {
        self.settings.current.style
    }

    fn transaction_time(&self) -> i64 {
        clock_reads::note();
        self.progress.time.unwrap_or_else(|| self.clock_time())
    }

    fn statement_time(&self) -> i64 {
        clock_reads::note();
        self.statement_time
    }

    fn clock_time(&self) -> i64 {
        clock_reads::note();
        self.database.now()
    }

    fn require_committed(&self, label: &emulator_types::EnumLabel) -> Result<()> {
        // Each file of a project would have had a transaction of its own.
        let settled = self.progress.settled_catalog.as_ref();
        let committed = settled
            .unwrap_or(self.transaction.committed_catalog())
            .user_type(label.ty);
        let labels = committed.and_then(|found| found.labels());
        if labels.is_none_or(|labels| labels.iter().any(|known| known.oid == label.oid)) {
            return Ok(());
        }
        let (label, ty) = (&label.label, crate::bind::type_name(self, label.ty));
        let error = emulator_types::error!(
            UNSAFE_NEW_ENUM_VALUE_USAGE,
            "unsafe use of new value \"{label}\" of enum type {ty}"
        );
        Err(error.with_hint("New enum values must be committed before they can be used."))
    }

    fn setting_text(&self, name: &str) -> Option<String> {
        self.setting(name).map(|text| text.to_string())
    }

    fn user_type(&self, ty: Type) -> Option<UserType> {
        TYPES.with_borrow_mut(|types| {
            if types.len() >= MAX_CACHED_TYPES {
                types.clear();
            }
            let entry = types.entry((self.catalog().version(), ty));
            entry
                .or_insert_with(|| describe(self.catalog(), ty))
                .clone()
        })
    }

    fn reg_name(&self, ty: Type, oid: u32) -> Option<String> {
        crate::system::reg_name(self, ty, oid)
    }

    fn reg_oid(&self, ty: Type, name: &str) -> Result<u32> {
        crate::system::reg_oid(self, ty, name)
    }

    fn search_object(&self, ty: Type, name: &str) -> Option<Result<u32>> {
        crate::system::search_object(self, ty, name)
    }

    fn search_mapping(&self, oid: u32) -> Result<Option<Arc<Mapping>>> {
        let Some(AuxiliaryKind::Configuration(stored)) =
            self.catalog().get::<Auxiliary>(oid).map(|it| &it.kind)
        else {
            return Ok(None);
        };
        let key = (self.catalog().version(), oid);
        if let Some((_, known)) = MAPPING.with_borrow(|last| last.clone().filter(|it| it.0 == key))
        {
            return Ok(Some(known));
        }
        let mut mapping = Mapping::new();
        for (token, oids) in stored {
            let dictionary = |oid: &u32| {
                self.search_dictionary(*oid)
                    .unwrap_or_else(|| Dictionary::built_in(*oid))
            };
            mapping.push((
                TOKEN_TYPES[usize::from(*token) - 1].0,
                oids.iter().map(dictionary).collect::<Result<_>>()?,
            ));
        }
        let mapping = Arc::new(mapping);
        MAPPING.set(Some((key, mapping.clone())));
        Ok(Some(mapping))
    }

    fn search_dictionary(&self, oid: u32) -> Option<Result<Dictionary>> {
        match &self.catalog().get::<Auxiliary>(oid)?.kind {
            AuxiliaryKind::Dictionary(options) => Some(options.dictionary()),
            _ => None,
        }
    }

    fn check_interrupt(&self) -> Result<()> {
        self.transaction.budget().check()
    }

    fn random_state(&self) -> Option<&RandomState> {
        Some(&self.random)
    }
}

fn describe(catalog: &Catalog, ty: Type) -> Option<UserType> {
    Some(match &catalog.user_type(ty)?.kind {
        TypeKind::Enum(values) => {
            let labels = values.iter().map(|value| {
                let (oid, order, label) = (value.oid, value.order as f32, value.label.clone());
                Arc::new(EnumLabel {
                    ty,
                    oid,
                    order,
                    label,
                })
            });
            UserType::Enum(labels.collect())
        }
        TypeKind::Domain(domain) => UserType::Domain {
            base: domain.base,
            typmod: domain.typmod,
        },
        TypeKind::Array { element } => UserType::Array { element: *element },
        TypeKind::Composite { relation } => {
            let relation = catalog.relation(*relation)?;
            let columns = || relation.live_columns().map(|(_, column)| column);
            UserType::Composite(Arc::new(RecordShape {
                ty,
                names: columns().map(|column| column.name.clone()).collect(),
                types: columns().map(|column| column.ty).collect(),
                typmods: columns().map(|column| column.typmod).collect(),
            }))
        }
    })
}
