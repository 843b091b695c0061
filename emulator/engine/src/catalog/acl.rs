//! Access control lists, and the privilege checks that read them.

use std::borrow::Cow;
use std::ops::{BitAnd, BitOr, Sub};

use serde::{Deserialize, Serialize};

use super::role::{MAINTAIN_ALL, READ_ALL_DATA, WRITE_ALL_DATA};
use super::{Catalog, Function, Oid, PUBLIC, Relation, RelationKind, Schema};

/// A set of privileges. The bits are Postgres's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Privileges(u16);

impl Privileges {
    pub const NONE: Self = Self(0);
    pub const INSERT: Self = Self(1);
    pub const SELECT: Self = Self(1 << 1);
    pub const UPDATE: Self = Self(1 << 2);
    pub const DELETE: Self = Self(1 << 3);
    pub const TRUNCATE: Self = Self(1 << 4);
    pub const REFERENCES: Self = Self(1 << 5);
    pub const TRIGGER: Self = Self(1 << 6);
    pub const EXECUTE: Self = Self(1 << 7);
    pub const USAGE: Self = Self(1 << 8);
    pub const CREATE: Self = Self(1 << 9);
    pub const TEMPORARY: Self = Self(1 << 10);
    pub const CONNECT: Self = Self(1 << 11);
    pub const MAINTAIN: Self = Self(1 << 14);

    /// Each privilege with its keyword and its letter in an `aclitem`, in printing order.
    pub const EACH: [(Self, &'static str, char); 13] = [
        (Self::INSERT, "INSERT", 'a'),
        (Self::SELECT, "SELECT", 'r'),
        (Self::UPDATE, "UPDATE", 'w'),
        (Self::DELETE, "DELETE", 'd'),
        (Self::TRUNCATE, "TRUNCATE", 'D'),
        (Self::REFERENCES, "REFERENCES", 'x'),
        (Self::TRIGGER, "TRIGGER", 't'),
        (Self::EXECUTE, "EXECUTE", 'X'),
        (Self::USAGE, "USAGE", 'U'),
        (Self::CREATE, "CREATE", 'C'),
        (Self::TEMPORARY, "TEMPORARY", 'T'),
        (Self::CONNECT, "CONNECT", 'c'),
        (Self::MAINTAIN, "MAINTAIN", 'm'),
    ];

    /// The privilege with this keyword, in any case.
    pub fn named(keyword: &str) -> Option<Self> {
        let keyword = if keyword.eq_ignore_ascii_case("temp") {
            "temporary"
        } else {
            keyword
        };
        let found = Self::EACH
            .iter()
            .find(|(_, name, _)| name.eq_ignore_ascii_case(keyword));
        found.map(|(privilege, ..)| *privilege)
    }

    /// The members of the set, each with its keyword.
    pub fn each(self) -> impl Iterator<Item = (Self, &'static str)> {
        let each = Self::EACH
            .into_iter()
            .map(|(privilege, name, _)| (privilege, name));
        each.filter(move |(privilege, _)| self.contains(*privilege))
    }

    /// Whether every one of `other` is in the set.
    pub fn contains(self, other: Self) -> bool {
        self & other == other
    }

    /// Whether the set has no member.
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }
}

impl BitOr for Privileges {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Privileges {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Privileges {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// The kinds of object that have privileges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AclKind {
    Table,
    Column,
    Sequence,
    Function,
    Type,
    Schema,
    Database,
}

impl AclKind {
    /// What `ALL PRIVILEGES` means.
    pub fn all(self) -> Privileges {
        use Privileges as P;
        let column = P::INSERT | P::SELECT | P::UPDATE | P::REFERENCES;
        match self {
            AclKind::Table => column | P::DELETE | P::TRUNCATE | P::TRIGGER | P::MAINTAIN,
            AclKind::Column => column,
            AclKind::Sequence => P::SELECT | P::UPDATE | P::USAGE,
            AclKind::Function => P::EXECUTE,
            AclKind::Type => P::USAGE,
            AclKind::Schema => P::USAGE | P::CREATE,
            AclKind::Database => P::CREATE | P::TEMPORARY | P::CONNECT,
        }
    }

    /// The list of an object on which nothing has been granted or revoked.
    pub fn initial_items(self, owner: Oid) -> Vec<AclItem> {
        let (for_public, for_owner) = match self {
            AclKind::Column => (Privileges::NONE, Privileges::NONE),
            AclKind::Function | AclKind::Type => (self.all(), self.all()),
            AclKind::Database => (Privileges::TEMPORARY | Privileges::CONNECT, self.all()),
            AclKind::Table | AclKind::Sequence | AclKind::Schema => (Privileges::NONE, self.all()),
        };
        let grantable = Privileges::NONE;
        [(PUBLIC, for_public), (owner, for_owner)]
            .into_iter()
            .filter(|(_, privileges)| !privileges.is_empty())
            .map(|(grantee, privileges)| AclItem {
                grantor: None,
                grantee,
                privileges,
                grantable,
            })
            .collect()
    }
}

/// What one role has been granted by another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AclItem {
    pub grantee: Oid,
    /// `None` is the object's owner. Only the grantor can take a grant back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grantor: Option<Oid>,
    pub privileges: Privileges,
    /// Those held `WITH GRANT OPTION`.
    pub grantable: Privileges,
}

/// An object's grants. `None` stands for [`AclKind::initial_items`], as NULL does in Postgres.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Acl(pub Option<Vec<AclItem>>);

impl Acl {
    /// By grantee, as Postgres keeps default privileges and hands them on.
    pub(crate) fn sorted(mut self) -> Self {
        self.0
            .iter_mut()
            .for_each(|items| items.sort_by_key(|it| it.grantee));
        self
    }

    /// The grants in effect.
    pub fn items(&self, kind: AclKind, owner: Oid) -> Cow<'_, [AclItem]> {
        match &self.0 {
            Some(items) => Cow::Borrowed(items),
            None => Cow::Owned(kind.initial_items(owner)),
        }
    }

    /// Adds privileges for a grantee, as the owner.
    pub fn grant(
        &mut self,
        kind: AclKind,
        owner: Oid,
        grantee: Oid,
        privileges: Privileges,
        with_option: bool,
    ) {
        let grantable = if with_option {
            privileges
        } else {
            Privileges::NONE
        };
        self.merge(
            kind,
            owner,
            AclItem {
                grantee,
                grantor: None,
                privileges,
                grantable,
            },
        );
    }

    /// Adds an item to what its grantee already has.
    pub fn merge(&mut self, kind: AclKind, owner: Oid, new: AclItem) {
        let items = self.0.get_or_insert_with(|| kind.initial_items(owner));
        match items
            .iter_mut()
            .find(|item| (item.grantee, item.grantor) == (new.grantee, new.grantor))
        {
            Some(item) => {
                item.privileges = item.privileges | new.privileges;
                item.grantable = item.grantable | new.grantable;
            }
            None if new.privileges.is_empty() => {}
            None => items.push(new),
        }
    }

    /// Takes an item's privileges and grant options from what its grantor gave its grantee.
    pub fn revoke(&mut self, kind: AclKind, owner: Oid, taken: AclItem) {
        let items = self.0.get_or_insert_with(|| kind.initial_items(owner));
        for item in items
            .iter_mut()
            .filter(|item| (item.grantee, item.grantor) == (taken.grantee, taken.grantor))
        {
            item.grantable = item.grantable - taken.grantable;
            item.privileges = item.privileges - taken.privileges;
        }
        items.retain(|item| !item.privileges.is_empty());
        if kind == AclKind::Column && items.is_empty() {
            self.0 = None;
        }
    }

    /// Gives a new owner what the old one had.
    pub fn change_owner(&mut self, kind: AclKind, old: Oid, new: Oid) {
        let Some(items) = self.0.replace(Vec::new()) else {
            self.0 = None;
            return;
        };
        for item in items {
            let grantee = if item.grantee == old {
                new
            } else {
                item.grantee
            };
            self.merge(kind, new, AclItem { grantee, ..item });
        }
    }

    /// Whether the list names a role.
    pub fn mentions(&self, role: Oid) -> bool {
        self.0
            .iter()
            .flatten()
            .any(|item| item.grantee == role || item.grantor == Some(role))
    }
}

/// One entry made by `ALTER DEFAULT PRIVILEGES`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DefaultPrivileges {
    /// Whose new objects it applies to.
    pub role: Oid,
    /// With a schema, the grants add to those of the entry without one.
    pub schema: Option<Oid>,
    pub kind: AclKind,
    pub acl: Acl,
}

impl Relation {
    /// Which privileges apply to the relation.
    pub fn acl_kind(&self) -> AclKind {
        match self.kind {
            RelationKind::Sequence => AclKind::Sequence,
            RelationKind::Composite => AclKind::Type,
            _ => AclKind::Table,
        }
    }
}

impl Catalog {
    /// All that a role holds under a list, directly, through its memberships, or as anyone does.
    pub fn privileges(&self, role: Oid, kind: AclKind, owner: Oid, acl: &Acl) -> Privileges {
        if self.is_superuser(role) {
            return kind.all();
        }
        let items = acl.items(kind, owner);
        let held = items
            .iter()
            .filter(|item| self.has_privileges_of(role, item.grantee));
        held.fold(Privileges::NONE, |all, item| all | item.privileges)
    }

    /// All that a role may grant to others under a list.
    pub fn grantable(&self, role: Oid, kind: AclKind, owner: Oid, acl: &Acl) -> Privileges {
        if self.has_privileges_of(role, owner) {
            return kind.all();
        }
        let items = acl.items(kind, owner);
        let held = items
            .iter()
            .filter(|item| self.has_privileges_of(role, item.grantee));
        held.fold(Privileges::NONE, |all, item| all | item.grantable)
    }

    /// The role in whose name `role` grants: itself or one that it acts as, whichever has the option on
    /// the most of `wanted`. `None` is the owner.
    pub fn best_grantor(
        &self,
        role: Oid,
        owner: Oid,
        acl: &Acl,
        wanted: Privileges,
    ) -> Option<Oid> {
        let usable = (acl.0.iter().flatten())
            .filter(|it| !it.grantable.is_empty() && self.has_privileges_of(role, it.grantee));
        let best =
            usable.max_by_key(|it| ((it.grantable & wanted).0.count_ones(), it.grantee == role));
        (!self.has_privileges_of(role, owner)).then(|| best.map_or(role, |it| it.grantee))
    }

    /// Takes back what rests on grant options that `grantee` has lost. Gives whether there was any.
    pub fn revoke_passed_on(
        &self,
        kind: AclKind,
        owner: Oid,
        acl: &mut Acl,
        grantee: Oid,
        lost: Privileges,
    ) -> bool {
        let lost = lost - self.grantable(grantee, kind, owner, acl);
        let is_passed_on =
            |it: &&AclItem| it.grantor == Some(grantee) && !(it.privileges & lost).is_empty();
        let passed_on: Vec<AclItem> = acl
            .0
            .iter()
            .flatten()
            .filter(is_passed_on)
            .copied()
            .collect();
        for item in &passed_on {
            acl.revoke(
                kind,
                owner,
                AclItem {
                    privileges: lost,
                    grantable: lost,
                    ..*item
                },
            );
            self.revoke_passed_on(kind, owner, acl, item.grantee, item.grantable & lost);
        }
        !passed_on.is_empty()
    }

    /// The owner and the list that decide who may use a type. An array type goes by its element.
    pub fn type_acl(&self, ty: emulator_types::Type) -> Option<(Oid, &Acl)> {
        let found = self.user_type(ty)?;
        match (&found.kind, self.type_relation(ty)) {
            (super::TypeKind::Array { element }, _) => self.type_acl(*element),
            (_, Some(fields)) if fields.kind == RelationKind::Composite => {
                Some((fields.owner, &fields.acl))
            }
            _ => Some((found.owner, &found.acl)),
        }
    }

    /// All that a role holds on a table, view or sequence as a whole.
    pub fn table_privileges(&self, role: Oid, table: &Relation) -> Privileges {
        let mut held = self.privileges(role, table.acl_kind(), table.owner, &table.acl);
        if self.has_privileges_of(role, READ_ALL_DATA) {
            held = held | Privileges::SELECT;
        }
        if self.has_privileges_of(role, WRITE_ALL_DATA) {
            held = held | Privileges::INSERT | Privileges::UPDATE | Privileges::DELETE;
        }
        if self.maintains_all(role) {
            held = held | Privileges::MAINTAIN;
        }
        held
    }

    /// Whether a role holds any of `wanted` on a table, view or sequence as a whole.
    pub fn has_table_privilege(&self, role: Oid, table: &Relation, wanted: Privileges) -> bool {
        // Most grants name the role itself, which saves following its memberships.
        let items = table.acl.items(table.acl_kind(), table.owner);
        let has_any = |held: Privileges| !(held & wanted).is_empty();
        (items.iter()).any(|item| item.grantee == role && has_any(item.privileges))
            || has_any(self.table_privileges(role, table))
    }

    /// Whether a role holds any of `wanted` on the table or on the column at this position.
    pub fn has_column_privilege(
        &self,
        role: Oid,
        table: &Relation,
        column: usize,
        wanted: Privileges,
    ) -> bool {
        self.has_table_privilege(role, table, wanted)
            || table.columns.get(column).is_some_and(|column| {
                let held = self.privileges(role, AclKind::Column, table.owner, &column.acl);
                !(held & wanted).is_empty()
            })
    }

    /// Whether a role holds any of `wanted` on the table or on one of its columns.
    pub fn has_any_column_privilege(
        &self,
        role: Oid,
        table: &Relation,
        wanted: Privileges,
    ) -> bool {
        let mut positions = table.live_columns().map(|(position, _)| position);
        self.has_table_privilege(role, table, wanted)
            || positions.any(|position| self.has_column_privilege(role, table, position, wanted))
    }

    /// Whether a role holds any of `wanted` on a schema.
    pub fn has_schema_privilege(&self, role: Oid, schema: &Schema, wanted: Privileges) -> bool {
        let held = self.privileges(role, AclKind::Schema, schema.owner, &schema.acl);
        !(held & wanted).is_empty()
            || schema.is_temporary()
            || (wanted.contains(Privileges::USAGE)
                && [READ_ALL_DATA, WRITE_ALL_DATA]
                    .iter()
                    .any(|all| self.has_privileges_of(role, *all)))
    }

    /// Whether a role acts as `pg_maintain`.
    pub fn maintains_all(&self, role: Oid) -> bool {
        self.has_privileges_of(role, MAINTAIN_ALL)
    }

    /// Whether a role may call a function.
    pub fn can_execute(&self, role: Oid, function: &Function) -> bool {
        !self
            .privileges(role, AclKind::Function, function.owner, &function.acl)
            .is_empty()
    }

    /// The list that a new object gets under `ALTER DEFAULT PRIVILEGES`.
    pub fn default_acl(&self, kind: AclKind, owner: Oid, schema: Option<Oid>) -> Acl {
        let entry = |schema| {
            let mut entries = self.database.default_privileges.iter();
            entries.find(|entry| (entry.role, entry.schema, entry.kind) == (owner, schema, kind))
        };
        let mut acl = entry(None)
            .map(|entry| entry.acl.clone())
            .unwrap_or_default();
        if let Some(entry) = schema.and_then(|schema| entry(Some(schema))) {
            for item in entry.acl.0.iter().flatten() {
                acl.merge(kind, owner, *item);
            }
        }
        acl.sorted()
    }
}
