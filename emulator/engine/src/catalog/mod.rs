//! The catalog: every schema, role, relation, function and type of one database.
//!
//! A [`Catalog`] is a value. Cloning it copies a few pointers, and a change copies only the maps
//! that it touches, so a transaction, a savepoint and a sandbox each hold their own. Objects refer
//! to each other by [`Oid`], never by name, so a rename changes one object.
//!
//! The serde form of [`Object`] is a stored format: add fields with defaults, and never rename one.

mod acl;
mod aggregate;
mod array_names;
mod auxiliary;
mod constraint;
mod database;
mod definition;
mod display;
mod function;
mod index;
mod inheritance;
mod lookup;
mod merge;
mod operator_class;
mod policy;
pub(crate) mod recorded;
mod relation;
mod role;
mod trigger;
pub(crate) mod units;
mod user_type;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

pub use acl::{Acl, AclItem, AclKind, DefaultPrivileges, Privileges};
pub use aggregate::{Aggregate, AggregateMode, Support};
pub use auxiliary::{
    Auxiliary, AuxiliaryClass, AuxiliaryKind, Cast, Collation, CollationRules, DictionaryOptions,
    Operator,
};
pub use constraint::{Constraint, ConstraintKind, ForeignKey, ReferentialAction};
pub use database::{
    DatabaseProperties, EventTrigger, Extension, Origin, Publication, PublishedTable, Schema,
};
pub use definition::Pins;
pub use definition::{Definition, DefinitionKind, Use};
pub use emulator_types::Volatility;
pub use function::{BodyCache, Function, FunctionKind, Language, Parameter, ParameterMode};
pub use index::{Index, IndexKey, KeySource};
pub use inheritance::Inheritance;
pub(crate) use lookup::SYSTEM_RELATIONS;
pub(crate) use lookup::SystemRelations;
pub use lookup::{SearchPath, split_identifiers};
pub(crate) use merge::concurrently;
pub(crate) use operator_class::OperatorClass;
pub use policy::{Policy, PolicyCommand};
pub use relation::{
    CheckOption, Column, Identity, OnCommit, Partition, PartitionKey, Persistence, Relation,
    RelationKind, ReplicaIdentity, Sequence, Tuning,
};
pub use role::{DATABASE_OWNER, Membership, Role};
pub use trigger::{Firing, Rule, Trigger, TriggerEvent, TriggerTiming};
pub use user_type::{Domain, DomainCheck, EnumValue, TypeKind, UserType};

/// Identifies an object. A [`emulator_types::Type`] wraps the same number.
pub type Oid = u32;

/// The grantee that stands for every role.
pub const PUBLIC: Oid = 0;
/// The one database.
pub const DATABASE: Oid = 5;
/// `supabase_admin`, the superuser that installs the platform.
pub const SUPERUSER: Oid = 10;
/// `postgres`, which runs migrations. As on Supabase, it is no superuser.
pub const POSTGRES: Oid = 16000;
/// The schema of built-in types, functions and system relations.
pub const PG_CATALOG: Oid = 11;
/// The schema `public` that a new database has.
pub const PUBLIC_SCHEMA: Oid = 2200;
/// The schema of the SQL standard's views.
pub const INFORMATION_SCHEMA: Oid = 13000;
/// Objects made by SQL are numbered from here.
pub const FIRST_USER_OID: Oid = 16384;

/// One stored entry of the catalog.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Object {
    Database(Arc<DatabaseProperties>),
    Schema(Arc<Schema>),
    Role(Arc<Role>),
    Relation(Arc<Relation>),
    Function(Arc<Function>),
    Type(Arc<UserType>),
    Publication(Arc<Publication>),
    Extension(Arc<Extension>),
    EventTrigger(Arc<EventTrigger>),
    Auxiliary(Arc<Auxiliary>),
}

/// What each kind of stored object has in common.
pub trait Stored: Clone + Sized {
    /// Wraps the object for the catalog.
    fn into_object(self) -> Object;
    /// Unwraps an object of this kind.
    fn of(object: &Object) -> Option<&Arc<Self>>;
}

macro_rules! stored {
    ($($variant:ident($kind:ty)),*) => {
        $(impl Stored for $kind {
            fn into_object(self) -> Object {
                Object::$variant(Arc::new(self))
            }
            fn of(object: &Object) -> Option<&Arc<Self>> {
                match object {
                    Object::$variant(inner) => Some(inner),
                    _ => None,
                }
            }
        })*

        impl Object {
            /// The object's identifier.
            pub fn oid(&self) -> Oid {
                match self { $(Object::$variant(inner) => inner.oid),* }
            }

            /// The object's unqualified name.
            pub fn name(&self) -> &str {
                match self { $(Object::$variant(inner) => &inner.name),* }
            }

            /// Whether they are one and the same value, not only equal.
            pub(crate) fn is_same(&self, other: &Object) -> bool {
                match (self, other) {
                    $((Object::$variant(a), Object::$variant(b)) => Arc::ptr_eq(a, b),)*
                    _ => false,
                }
            }
        }
    };
}

stored!(
    Database(DatabaseProperties),
    Schema(Schema),
    Role(Role),
    Relation(Relation),
    Function(Function),
    Type(UserType),
    Publication(Publication),
    Extension(Extension),
    EventTrigger(EventTrigger),
    Auxiliary(Auxiliary)
);

/// The sets of names within which a name must be unique.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Namespace {
    Schemas,
    Roles,
    Publications,
    Extensions,
    EventTriggers,
    /// Relations and indexes of one schema.
    Relations(Oid),
    Types(Oid),
    Functions(Oid),
    /// Of all schemas.
    Auxiliaries(AuxiliaryClass),
}

/// A name has several objects only where it is an overloaded function.
type Names = HashMap<Arc<str>, Arc<[Oid]>>;

/// An immutable view of a database's definitions. See the module's description.
#[derive(Clone, Debug)]
pub struct Catalog {
    version: u64,
    database: Arc<DatabaseProperties>,
    next_oid: Oid,
    /// While a transaction changes it: the counter that it shares with the others.
    oid_source: Option<Arc<AtomicU32>>,
    /// The objects that were put since [`Self::take_journal`], each as it was before.
    journal: Vec<(Oid, Option<Object>)>,
    objects: Arc<BTreeMap<Oid, Object>>,
    // The rest is derived from `objects`.
    names: Arc<HashMap<Namespace, Arc<Names>>>,
    /// Declared types, and the row and array types that other objects imply.
    types: Arc<BTreeMap<Oid, Arc<UserType>>>,
    /// The relation of each index, constraint, trigger and policy.
    parents: Arc<BTreeMap<Oid, Oid>>,
    /// For (referenced table, foreign key), the referencing table.
    references: Arc<BTreeMap<(Oid, Oid), Oid>>,
}

fn next_version() -> u64 {
    static VERSIONS: AtomicU64 = AtomicU64::new(1);
    VERSIONS.fetch_add(1, Ordering::Relaxed)
}

impl Catalog {
    /// The catalog of a new database: the system schemas, `public`, and the built-in roles.
    pub fn bootstrap() -> Catalog {
        Catalog::load(database::initial_objects())
    }

    /// Rebuilds a catalog from its stored objects, in any order. With none, it is empty.
    pub fn load(objects: impl IntoIterator<Item = Object>) -> Catalog {
        let mut catalog = Catalog {
            version: next_version(),
            database: Arc::default(),
            next_oid: FIRST_USER_OID,
            oid_source: None,
            journal: Vec::new(),
            objects: Arc::default(),
            names: Arc::default(),
            types: Arc::default(),
            parents: Arc::default(),
            references: Arc::default(),
        };
        for object in objects {
            catalog.put_object(object);
        }
        catalog
    }

    /// A number that no different catalog in this process has. Plans are cached by it.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Every stored object, oldest first.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.objects.values()
    }

    /// Every stored object of one kind, oldest first.
    pub fn all<T: Stored + 'static>(&self) -> impl Iterator<Item = &Arc<T>> {
        self.objects.values().filter_map(T::of)
    }

    /// The stored object with this identifier.
    pub fn object(&self, oid: Oid) -> Option<&Object> {
        self.objects.get(&oid)
    }

    /// The stored object with this identifier, if it is of kind `T`.
    pub fn get<T: Stored>(&self, oid: Oid) -> Option<&Arc<T>> {
        self.objects.get(&oid).and_then(T::of)
    }

    /// The settings, privileges and default privileges of the database itself.
    pub fn database(&self) -> &Arc<DatabaseProperties> {
        &self.database
    }

    /// What to write (`Some`) and delete (`None`) to turn the stored `old` into this catalog.
    pub fn changes_since(&self, old: &Catalog) -> Vec<(Oid, Option<Object>)> {
        if Arc::ptr_eq(&self.objects, &old.objects) {
            return Vec::new();
        }
        let written = self
            .objects
            .iter()
            .filter(|(oid, new)| !old.objects.get(oid).is_some_and(|old| old.is_same(new)))
            .map(|(oid, new)| (*oid, Some(new.clone())));
        let deleted = old
            .objects
            .keys()
            .filter(|oid| !self.objects.contains_key(oid));
        written.chain(deleted.map(|oid| (*oid, None))).collect()
    }

    /// Takes an identifier that no object of this database has had.
    pub(crate) fn allocate_oid(&mut self) -> Oid {
        let shared = self.oid_source.as_ref();
        let oid = shared.map_or(self.next_oid, |next| next.fetch_add(1, Ordering::SeqCst));
        self.next_oid = oid + 1;
        oid
    }

    /// Makes sure that no later object gets this identifier, or a lesser one.
    pub(crate) fn skip_oids_to(&mut self, oid: Oid) {
        while self.next_oid <= oid {
            self.allocate_oid();
        }
    }

    /// No object has this identifier, or a greater one.
    pub(crate) fn next_oid(&self) -> Oid {
        self.next_oid
    }

    /// Has [`Self::allocate_oid`] use a counter that other copies of the catalog use too.
    pub(crate) fn draw_oids_from(&mut self, counter: &Arc<AtomicU32>) {
        self.oid_source.get_or_insert_with(|| counter.clone());
    }

    /// The objects that were added or changed since the last call, each as it was before.
    pub(crate) fn take_journal(&mut self) -> Vec<(Oid, Option<Object>)> {
        std::mem::take(&mut self.journal)
    }

    /// Prepares the catalog for a commit. `next_oid` is the shared counter's value, and a block of
    /// identifiers beyond it is reserved in the stored form.
    pub(crate) fn seal(&mut self, next_oid: Oid) {
        const RESERVED_AT_ONCE: Oid = 64;
        if next_oid > self.database.oids_reserved.max(FIRST_USER_OID) {
            self.update(DATABASE, |database: &mut DatabaseProperties| {
                database.oids_reserved = next_oid + RESERVED_AT_ONCE
            });
        }
        (self.next_oid, self.oid_source, self.journal) = (next_oid, None, Vec::new());
    }

    /// Adds an object, or replaces the one with its identifier.
    pub fn put(&mut self, object: impl Stored) {
        let object = object.into_object();
        let oid = object.oid();
        if self.journal.iter().all(|(known, _)| *known != oid) {
            self.journal.push((oid, self.object(oid).cloned()));
        }
        let named = self.newly_named_type(&object);
        self.put_object(object);
        if let Some(ty) = named {
            self.name_array_types(ty);
        }
    }

    /// Changes a stored object. Gives `None`, and does nothing, if there is none of kind `T`.
    pub fn update<T: Stored, R>(
        &mut self,
        oid: Oid,
        change: impl FnOnce(&mut T) -> R,
    ) -> Option<R> {
        let mut object = T::clone(self.get::<T>(oid)?);
        let result = change(&mut object);
        self.put(object);
        Some(result)
    }

    /// Removes a stored object, without regard to what depends on it.
    pub fn remove(&mut self, oid: Oid) {
        self.version = next_version();
        if let Some(old) = Arc::make_mut(&mut self.objects).remove(&oid) {
            self.derive(&old, false);
        }
    }

    fn put_object(&mut self, object: Object) {
        self.remove(object.oid());
        self.derive(&object, true);
        Arc::make_mut(&mut self.objects).insert(object.oid(), object);
    }

    /// Adds or removes all that is derived from one object.
    fn derive(&mut self, object: &Object, present: bool) {
        let namespace = match object {
            Object::Database(database) => {
                self.database = database.clone();
                if self.next_oid == FIRST_USER_OID {
                    self.next_oid = database.oids_reserved.max(FIRST_USER_OID);
                }
                return;
            }
            Object::Type(declared) => return self.derive_type(declared.clone(), present),
            Object::Schema(_) => Namespace::Schemas,
            Object::Role(_) => Namespace::Roles,
            Object::Publication(_) => Namespace::Publications,
            Object::Extension(_) => Namespace::Extensions,
            Object::EventTrigger(_) => Namespace::EventTriggers,
            Object::Auxiliary(it) => Namespace::Auxiliaries(it.class()),
            Object::Function(function) => Namespace::Functions(function.schema),
            Object::Relation(relation) => {
                self.derive_parts(relation, present);
                Namespace::Relations(relation.schema)
            }
        };
        self.set_name(namespace, object.name(), object.oid(), present);
    }

    fn derive_parts(&mut self, relation: &Relation, present: bool) {
        if let Some(row_type) = UserType::row_type_of(relation) {
            self.derive_type(Arc::new(row_type), present);
        }
        for index in &relation.indexes {
            let namespace = Namespace::Relations(relation.schema);
            self.set_name(namespace, &index.name, index.oid, present);
        }
        for part in relation.parts() {
            set_entry(&mut self.parents, part, present.then_some(relation.oid));
        }
        for (constraint, key) in relation.foreign_keys() {
            let entry = (key.referenced_table, constraint.oid);
            set_entry(&mut self.references, entry, present.then_some(relation.oid));
        }
    }

    fn derive_type(&mut self, element: Arc<UserType>, present: bool) {
        for ty in [Arc::new(element.array_type()), element] {
            self.set_name(Namespace::Types(ty.schema), &ty.name, ty.oid, present);
            set_entry(&mut self.types, ty.oid, present.then_some(ty));
        }
    }

    fn set_name(&mut self, namespace: Namespace, name: &str, oid: Oid, present: bool) {
        let names = Arc::make_mut(Arc::make_mut(&mut self.names).entry(namespace).or_default());
        let mut oids = names
            .get(name)
            .map(|oids| oids.to_vec())
            .unwrap_or_default();
        oids.retain(|other| *other != oid);
        if present {
            oids.insert(oids.partition_point(|other| *other < oid), oid);
        }
        if oids.is_empty() {
            names.remove(name);
        } else {
            names.insert(name.into(), oids.into());
        }
    }

    fn named(&self, namespace: Namespace, name: &str) -> &[Oid] {
        let oids = self.names.get(&namespace).and_then(|names| names.get(name));
        oids.map_or(&[], |oids| oids)
    }
}

fn set_entry<K: Ord + Clone, V: Clone>(map: &mut Arc<BTreeMap<K, V>>, key: K, value: Option<V>) {
    match value {
        Some(value) => Arc::make_mut(map).insert(key, value),
        None => Arc::make_mut(map).remove(&key),
    };
}
