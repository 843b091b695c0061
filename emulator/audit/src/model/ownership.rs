//! Whom a row belongs to: foreign keys, and the columns that act as one without being declared so.

use emulator_engine::catalog::{Catalog, Column, Relation};
use emulator_types::Type;

use super::{Model, Rule, Table, TableId};
use crate::words::{self, LOOKUPS, PEOPLE, TENANTS, USER_COLUMNS};

/// Columns that lead somewhere.
pub struct Link {
    pub columns: Vec<usize>,
    pub target: Target,
    pub is_required: bool,
    /// It names a person: a user, or a row that stands for one.
    pub is_user: bool,
    /// It only records who did something, as `reviewed_by` does.
    pub is_clerical: bool,
}

#[derive(PartialEq)]
pub enum Target {
    UserId,
    UserEmail,
    /// A table, and the columns there.
    Row(TableId, Vec<usize>),
    /// A tenant that has no table, by the name of the column.
    Tenant(String),
    /// A table of the platform's.
    Outside,
}

impl Link {
    pub fn parent(&self) -> Option<TableId> {
        match self.target {
            Target::Row(table, _) => Some(table),
            _ => None,
        }
    }
}

impl Table {
    /// The links to people who have a stake in the row.
    pub fn user_links(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|it| it.is_user && !it.is_clerical)
    }
}

impl Model {
    /// The links to what belongs to someone and is not a person: a team, a project, a post.
    pub fn parent_links<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = &'a Link> {
        table.links.iter().filter(move |link| match link.target {
            Target::Row(parent, _) => {
                !link.is_user && parent != table.id && self.tables[parent].is_owned
            }
            Target::Tenant(_) => true,
            _ => false,
        })
    }

    /// Whether its links lead to the ancestor, or it is the ancestor.
    pub fn descends(&self, table: TableId, ancestor: TableId) -> bool {
        let mut found = vec![table];
        let mut next = 0;
        while let Some(&table) = found.get(next) {
            for parent in self.tables[table].links.iter().filter_map(Link::parent) {
                if !found.contains(&parent) {
                    found.push(parent);
                }
            }
            next += 1;
        }
        found.contains(&ancestor)
    }

    /// Whether it is what the project divides its data by: a team, a school, a shop.
    pub fn is_workspace(&self, table: &Table) -> bool {
        let is_inside = |it: &&Table| it.links.iter().any(|it| it.parent() == Some(table.id));
        TENANTS.end(table.name())
            || table.is_tenant && self.tables.iter().filter(is_inside).count() >= 4
    }

    /// Whether a policy reads the table's rows to decide on others.
    pub fn is_trusted(&self, table: &Table) -> bool {
        self.policies.names(table.name())
    }
}

pub fn infer(model: &mut Model, catalog: &Catalog, users: &Relation) {
    let ids = 0..model.tables.len();
    for id in ids.clone() {
        model.tables[id].links = links_of(model, &model.tables[id], catalog, users);
    }
    // A person's row may lead to another, as `students` to `profiles`.
    for _ in 0..3 {
        for id in ids.clone() {
            let table = &model.tables[id];
            let is_person =
                |link: &Link| link.parent().is_some_and(|it| model.tables[it].is_person);
            let marks: Vec<_> = table.links.iter().map(is_person).collect();
            let table = &mut model.tables[id];
            for (link, is_user) in table.links.iter_mut().zip(marks) {
                link.is_user |= is_user;
            }
            table.is_person = stands_for_user(table);
        }
    }
    for table in &mut model.tables {
        for link in &mut table.links {
            let name = table.relation.column_name(link.columns[0]);
            let is_by = words::split(name).iter().any(|it| it == "by");
            link.is_clerical = link.is_user && is_by && !table.policies.names(name);
        }
    }
    for id in ids.clone() {
        let is_tenant = has_members(model, &model.tables[id]);
        let table = &mut model.tables[id];
        table.is_tenant = is_tenant;
        table.is_owned = is_tenant || table.user_links().next().is_some();
    }
    while let Some(id) = ids.clone().find(|&id| {
        let table = &model.tables[id];
        !table.is_owned && model.parent_links(table).next().is_some()
    }) {
        model.tables[id].is_owned = true;
    }
}

fn stands_for_user(table: &Table) -> bool {
    let is_primary = |link: &Link| table.key().is_some_and(|key| key == link.columns);
    let is_unique = |link: &Link| table.unique_keys().any(|key| key == link.columns);
    let is_plainly = ["users", "profiles"].contains(&table.name());
    let mut links = table
        .links
        .iter()
        .filter(|it| it.is_user && it.target != Target::UserEmail);
    links.any(|it| is_primary(it) || is_plainly || PEOPLE.end(table.name()) && is_unique(it))
}

/// Whether a table that policies read ties users to its rows.
fn has_members(model: &Model, table: &Table) -> bool {
    if table.is_person || LOOKUPS.end(table.name()) {
        return false;
    }
    let is_named_so = TENANTS.end(table.name());
    model.tables.iter().any(|members| {
        let leads_here = |link: &&Link| link.parent() == Some(table.id) && members.id != table.id;
        let Some(link) = members.links.iter().find(leads_here) else {
            return false;
        };
        let is_asked = model
            .policies
            .names(members.relation.column_name(link.columns[0]));
        let has_users = members.user_links().next().is_some();
        is_named_so && (is_asked || has_users) || is_asked && has_users && model.is_trusted(members)
    })
}

fn links_of(model: &Model, table: &Table, catalog: &Catalog, users: &Relation) -> Vec<Link> {
    let link = |columns: Vec<usize>, target: Target| Link {
        is_required: columns.iter().all(|at| table.column(*at).not_null),
        is_user: matches!(target, Target::UserId | Target::UserEmail),
        is_clerical: false,
        columns,
        target,
    };
    let root = catalog.partition_root(&table.relation);
    let mut links = Vec::new();
    for (constraint, key) in root.foreign_keys() {
        let target = match model.table(key.referenced_table) {
            Some(parent) => Target::Row(parent.id, key.referenced_columns.clone()),
            None if key.referenced_table == users.oid => Target::UserId,
            None => Target::Outside,
        };
        links.push(link(constraint.columns.clone(), target));
    }
    let root = model.table(root.oid).unwrap_or(table);
    for (at, column) in table.relation.live_columns() {
        if column.generated.is_none() && !links.iter().any(|it| it.columns.contains(&at)) {
            links.extend(implied_target(model, root, column).map(|it| link(vec![at], it)));
        }
    }
    links.sort_by_key(|it| it.columns[0]);
    links
}

fn implied_target(model: &Model, table: &Table, column: &Column) -> Option<Target> {
    let name = column.name.as_str();
    let is_text = [Type::TEXT, Type::VARCHAR, Type::CITEXT].contains(&column.ty);
    let holds_id = is_text || column.ty == Type::UUID;
    let at = table.relation.column_position(name)?;
    // A subquery's or a function's column of the same name is another table's.
    let is_compared =
        |it: &Rule| it.reads_column(&table.relation, at) && it.source.ties_to_caller(name);
    let is_tied = match name {
        "id" => (table.rules.iter())
            .any(|it| is_compared(it) && model.named_in(&it.source).next().is_none()),
        _ => {
            table.rules.iter().any(is_compared)
                || model.policies.ties_to_caller_in(table.name(), name)
        }
    };
    let words = words::split(name);
    if words.iter().any(|it| it == "email") {
        return (is_text && is_tied).then_some(Target::UserEmail);
    }
    let has_caller_as_default = column
        .default
        .as_ref()
        .is_some_and(|it| model.library.source(it.sql()).asks_who());
    let is_own_id = name == "id" && PEOPLE.end(table.name()) && model.sign_up.names(table.name());
    if holds_id && (is_tied || has_caller_as_default || is_own_id && column.default.is_none())
        || column.ty == Type::UUID_ARRAY && is_tied
    {
        return Some(Target::UserId);
    }
    let stem = words.strip_suffix(&["id".to_owned()]).unwrap_or_default();
    let is_named = |it: &&Table| {
        let words = words::split(it.name());
        it.id != table.id && (words == stem || stem == ["org"] && words == ["organization"])
    };
    let key_of = |parent: &Table| {
        let key = parent.key().filter(|it| it.len() == 1)?;
        (parent.column(key[0]).ty == column.ty).then_some(Target::Row(parent.id, key))
    };
    let is_user =
        USER_COLUMNS.contain(name) && (column.ty == Type::UUID || is_text && !stem.is_empty());
    match model.tables.iter().find(is_named).and_then(key_of) {
        _ if is_user && stem == ["user"] => Some(Target::UserId),
        Some(row) => Some(row),
        None if is_user => Some(Target::UserId),
        None => {
            let is_tenant =
                stem.len() == 1 && TENANTS.contain(&stem[0]) && model.policies.names(name);
            is_tenant.then(|| Target::Tenant(name.to_owned()))
        }
    }
}
