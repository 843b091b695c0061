//! What one statement sets on an object that exists: its owner, comment, options and switches.

use std::collections::{BTreeSet, HashMap};

use emulator_engine::catalog::{
    Catalog, Firing, Oid, Persistence, Privileges, Relation, RelationKind, ReplicaIdentity, Role,
    SUPERUSER, Schema, TypeKind, split_identifiers,
};
use emulator_syntax::{quote_identifier, quote_literal};

use super::Statement;
use super::names::{keyword_of, name_of, relations, role_of, routine_of};

/// Settings whose value is a list of names.
const LISTS: [&str; 3] = [
    "search_path",
    "session_preload_libraries",
    "temp_tablespaces",
];

/// Roles' attributes, settings and memberships.
pub fn of_roles(from: &Catalog, to: &Catalog) -> Vec<Statement> {
    let statements = compare(from, to, |found| {
        found
            .catalog
            .all::<Role>()
            .for_each(|role| found.role(role));
    });
    statements.into_iter().map(Statement::of_role).collect()
}

/// The same without the end of any membership, since the other stages may need it.
pub fn given_to_roles(from: &Catalog, to: &Catalog) -> Vec<Statement> {
    let mut statements = of_roles(from, to);
    statements.retain(|it| !it.sql.starts_with("revoke"));
    statements
}

/// The properties of all else.
pub fn of_objects(from: &Catalog, to: &Catalog) -> Vec<Statement> {
    compare(from, to, |found| {
        found.database();
        found.types_and_functions();
        relations(found.catalog).for_each(|relation| found.relation(relation));
    })
}

/// What Postgres asks before it hands objects to a role: that the giver can become that role, and
/// that the role could have made them. Later stages take back what the target does not have.
pub fn for_new_owners(from: &Catalog, to: &Catalog) -> Vec<Statement> {
    let giver = from.role_named("postgres").map_or(SUPERUSER, |it| it.oid);
    let changes = of_objects(from, to);
    let mut statements = Vec::new();
    for role in from.all::<Role>() {
        let name = quote_identifier(&role.name);
        let ending = format!(" owner to {name}");
        let handed: Vec<_> = changes
            .iter()
            .filter(|it| it.sql.ends_with(&ending))
            .collect();
        if !handed.is_empty() && !from.can_set_role(giver, role.oid) {
            let sql = format!("grant {name} to postgres");
            statements.push(Statement::new(None, sql).of_role());
        }
        let within = handed
            .iter()
            .filter(|it| !it.sql.starts_with("alter schema "));
        let homes: BTreeSet<_> = within.filter_map(|it| it.schema.as_deref()).collect();
        for schema in homes.into_iter().filter_map(|it| from.schema_named(it)) {
            let will_own = to
                .schema_named(&schema.name)
                .is_some_and(|it| to.role_name(it.owner) == role.name);
            if !will_own && !from.has_schema_privilege(role.oid, schema, Privileges::CREATE) {
                let home = quote_identifier(&schema.name);
                let sql = format!("grant create on schema {home} to {name}");
                statements.push(Statement::new(Some(&schema.name), sql));
            }
        }
    }
    statements
}

/// An option of `WITH (...)`.
pub fn option((name, value): &(String, String)) -> String {
    format!("{name} = {}", quote_literal(value))
}

fn compare(from: &Catalog, to: &Catalog, list: fn(&mut Properties)) -> Vec<Statement> {
    let [old, new] = [from, to].map(|catalog| {
        let mut found = Properties {
            catalog,
            schema: None,
            list: Vec::new(),
        };
        list(&mut found);
        found.list
    });
    let [was, is] = [&old, &new].map(|list| {
        let pairs = list.iter().map(|it| (&it.key, &it.set.sql));
        pairs.collect::<HashMap<_, _>>()
    });
    let undone = old
        .iter()
        .filter(|it| it.is_optional && !is.contains_key(&it.key));
    let undone = undone.map(|it| Statement::new(it.set.schema.as_deref(), it.key.clone()));
    let set = new.iter().filter(|it| match was.get(&it.key) {
        Some(sql) => **sql != it.set.sql,
        // What a partition takes from its parent is listed only if it was there before attaching.
        None => it.set.sql != format!("{} is null", it.key),
    });
    undone.chain(set.map(|it| it.set.clone())).collect()
}

struct Property {
    /// The same in both databases. For an optional property, the statement that takes it away.
    key: String,
    is_optional: bool,
    set: Statement,
}

struct Properties<'a> {
    catalog: &'a Catalog,
    /// That of the object being listed.
    schema: Option<Oid>,
    list: Vec<Property>,
}

impl Properties<'_> {
    fn add(&mut self, key: String, is_optional: bool, sql: String) {
        let schema = self.schema.map(|oid| self.catalog.schema_name(oid));
        let set = Statement::new(schema, sql);
        self.list.push(Property {
            key,
            is_optional,
            set,
        });
    }

    /// A property that every such object has.
    fn always(&mut self, object: &str, property: &str, action: &str) {
        self.add(
            format!("{property} of {object}"),
            false,
            format!("alter {object} {action}"),
        );
    }

    fn owner(&mut self, object: &str, owner: Oid) {
        self.always(
            object,
            "owner",
            &format!("owner to {}", role_of(self.catalog, owner)),
        );
    }

    fn comment(&mut self, object: &str, comment: &Option<String>) {
        let text = comment.as_deref().map_or("null".to_owned(), quote_literal);
        self.add(
            format!("comment on {object}"),
            false,
            format!("comment on {object} is {text}"),
        );
    }

    fn settings(&mut self, object: &str, settings: &[(String, String)]) {
        for (name, value) in settings {
            let values = match LISTS.contains(&name.as_str()) {
                true => split_identifiers(value, ',').collect(),
                false => vec![value.clone()],
            };
            let values: Vec<_> = values.iter().map(|it| quote_literal(it)).collect();
            let name = name
                .split('.')
                .map(quote_identifier)
                .collect::<Vec<_>>()
                .join(".");
            let set = format!("alter {object} set {name} = {}", values.join(", "));
            self.add(format!("alter {object} reset {name}"), true, set);
        }
    }

    fn role(&mut self, role: &Role) {
        let name = quote_identifier(&role.name);
        let object = format!("role {name}");
        for (attribute, has) in [
            ("inherit", role.inherit),
            ("createrole", role.create_role),
            ("createdb", role.create_database),
            ("login", role.login),
            ("replication", role.replication),
            ("bypassrls", role.bypass_row_security),
        ] {
            self.always(
                &object,
                attribute,
                &format!("{}{attribute}", if has { "" } else { "no" }),
            );
        }
        let limit = role.connection_limit.unwrap_or(-1);
        self.always(&object, "limit", &format!("connection limit {limit}"));
        let expiry = quote_literal(role.valid_until.as_deref().unwrap_or("infinity"));
        self.always(&object, "expiry", &format!("valid until {expiry}"));
        self.comment(&object, &role.comment);
        self.settings(&object, &role.settings);
        // The superuser's grants are the platform's, or come with creating a role.
        for membership in role.member_of.iter().filter(|it| it.grantor != SUPERUSER) {
            let group = role_of(self.catalog, membership.role);
            // A role's creator has the admin option already, and cannot grant it to itself.
            let admin = membership.admin && membership.grantor != role.oid;
            let (inherit, set) = (membership.inherit, membership.set);
            let grant =
                format!("grant {group} to {name} with admin {admin}, inherit {inherit}, set {set}");
            self.add(format!("revoke {group} from {name}"), true, grant);
        }
    }

    fn database(&mut self) {
        let catalog = self.catalog;
        self.settings("database postgres", &catalog.database().settings);
        self.comment("database postgres", &catalog.database().comment);
        for publication in catalog.publications() {
            let object = format!("publication {}", quote_identifier(&publication.name));
            let actions = [
                (publication.insert, "insert"),
                (publication.update, "update"),
                (publication.delete, "delete"),
                (publication.truncate, "truncate"),
            ];
            let actions: Vec<_> = actions.iter().filter(|it| it.0).map(|it| it.1).collect();
            let (actions, via_root) = (actions.join(", "), publication.via_partition_root);
            let set =
                format!("set (publish = '{actions}', publish_via_partition_root = {via_root})");
            self.always(&object, "options", &set);
            self.owner(&object, publication.owner);
            self.comment(&object, &publication.comment);
        }
        for trigger in catalog.event_triggers() {
            let object = format!("event trigger {}", quote_identifier(&trigger.name));
            self.always(&object, "firing", firing(trigger.firing));
            self.comment(&object, &trigger.comment);
        }
        for schema in catalog.all::<Schema>().filter(|it| !it.is_temporary()) {
            self.schema = Some(schema.oid);
            let object = format!("schema {}", quote_identifier(&schema.name));
            self.owner(&object, schema.owner);
            self.comment(&object, &schema.comment);
        }
    }

    fn types_and_functions(&mut self) {
        let catalog = self.catalog;
        let types = catalog
            .user_types()
            .filter(|it| matches!(it.kind, TypeKind::Enum(_) | TypeKind::Domain(_)));
        let types = types.map(|it| {
            let object = format!("type {}", catalog.qualified(it.schema, &it.name));
            (it.schema, object, it.owner, &it.comment)
        });
        let functions = catalog.functions();
        let functions =
            functions.map(|it| (it.schema, routine_of(catalog, it), it.owner, &it.comment));
        for it in catalog.all::<emulator_engine::catalog::Auxiliary>() {
            let object = super::names::auxiliary_of(catalog, it);
            self.schema = Some(it.schema).filter(|it| *it != 0);
            if it.owner != 0 {
                self.owner(&object, it.owner);
            }
            self.comment(&object, &it.comment);
        }
        for (schema, object, owner, comment) in types.chain(functions) {
            if catalog.schema(schema).is_some_and(|it| !it.is_temporary()) {
                self.schema = Some(schema);
                self.owner(&object, owner);
                self.comment(&object, comment);
            }
        }
    }

    fn relation(&mut self, relation: &Relation) {
        self.schema = Some(relation.schema);
        let name = name_of(self.catalog, relation);
        let object = format!("{} {name}", keyword_of(relation));
        // A sequence that a column owns changes hands with its table.
        if relation
            .sequence
            .as_ref()
            .is_none_or(|it| it.owned_by.is_none())
        {
            self.owner(&object, relation.owner);
        }
        self.comment(&object, &relation.comment);
        for (_, column) in relation.live_columns() {
            let column_name = quote_identifier(&column.name);
            self.comment(&format!("column {name}.{column_name}"), &column.comment);
        }
        for index in &relation.indexes {
            let index_name = self.catalog.qualified(relation.schema, &index.name);
            self.comment(&format!("index {index_name}"), &index.comment);
        }
        let parts = (relation
            .constraints
            .iter()
            .map(|it| ("constraint", &it.name, &it.comment, None)))
        .chain(
            relation
                .policies
                .iter()
                .map(|it| ("policy", &it.name, &it.comment, None)),
        )
        .chain(
            relation
                .triggers
                .iter()
                .map(|it| ("trigger", &it.name, &it.comment, Some(it.firing))),
        )
        .chain(
            relation
                .rules
                .iter()
                .map(|it| ("rule", &it.name, &it.comment, Some(it.firing))),
        );
        for (kind, part, comment, fires) in parts {
            let part = format!("{kind} {}", quote_identifier(part));
            self.comment(&format!("{part} on {name}"), comment);
            if let Some(fires) = fires {
                self.always(&object, &part, &format!("{} {part}", firing(fires)));
            }
        }
        if relation.kind == RelationKind::Table {
            self.table(relation, &object);
        }
    }

    fn table(&mut self, table: &Relation, object: &str) {
        let choose = |is_so, yes, no| if is_so { yes } else { no };
        let security = choose(table.row_security, "enable", "disable");
        self.always(
            object,
            "security",
            &format!("{security} row level security"),
        );
        let force = choose(table.force_row_security, "force", "no force");
        self.always(object, "force", &format!("{force} row level security"));
        let is_unlogged = table.persistence == Persistence::Unlogged;
        self.always(
            object,
            "logging",
            choose(is_unlogged, "set unlogged", "set logged"),
        );
        let identity = match table.replica_identity {
            ReplicaIdentity::Default => "default".to_owned(),
            ReplicaIdentity::Full => "full".to_owned(),
            ReplicaIdentity::Nothing => "nothing".to_owned(),
            ReplicaIdentity::Index(oid) => (table.index(oid)).map_or("nothing".to_owned(), |it| {
                format!("using index {}", quote_identifier(&it.name))
            }),
        };
        self.always(object, "identity", &format!("replica identity {identity}"));
        for pair in &table.options {
            let set = format!("alter {object} set ({})", option(pair));
            self.add(format!("alter {object} reset ({})", pair.0), true, set);
        }
    }
}

fn firing(firing: Firing) -> &'static str {
    match firing {
        Firing::Origin => "enable",
        Firing::Replica => "enable replica",
        Firing::Always => "enable always",
        Firing::Disabled => "disable",
    }
}
