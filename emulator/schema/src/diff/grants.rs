//! Privileges on objects, on columns, and on objects yet to be made.

use std::collections::{BTreeMap, HashMap, HashSet};

use emulator_engine::catalog::{
    Acl, AclItem, AclKind, Catalog, DefaultPrivileges, Oid, Privileges, RelationKind, Schema,
    TypeKind,
};
use emulator_syntax::quote_identifier;

use super::Statement;
use super::names::{name_of, relations, role_of, routine_of};

/// For each grantee, what it holds and what it may pass on, whoever granted it.
type Holders = BTreeMap<String, [Privileges; 2]>;

/// Something that privileges are granted on.
struct Target {
    /// What stands before `GRANT`: nothing, or `ALTER DEFAULT PRIVILEGES ...`.
    prefix: String,
    column: String,
    object: String,
    kind: AclKind,
    schema: Option<String>,
    holders: Holders,
    /// What is held where a database has no entry for it.
    unlisted: Option<Holders>,
    is_of_extension: bool,
}

pub fn between(from: &Catalog, to: &Catalog) -> Vec<Statement> {
    let (old, new) = (targets(from), targets(to));
    let [was, is] = [&old, &new].map(|all| {
        let pairs = all.iter().map(|it| (it.key(), &it.holders));
        pairs.collect::<HashMap<_, _>>()
    });
    let dropped = old.iter().filter(|it| !is.contains_key(&it.key()));
    let changes = new.iter().chain(dropped).filter_map(|target| {
        let [was, is] =
            [&was, &is].map(|all| all.get(&target.key()).copied().or(target.unlisted.as_ref()));
        Some((target, target.change(was?, is?)))
    });
    gathered(changes.collect())
}

/// Merges equal grants on all of a schema's functions into one statement, if they all belong to
/// extensions. Naming each could fail on Supabase, where some have other names.
fn gathered(changes: Vec<(&Target, Vec<Statement>)>) -> Vec<Statement> {
    fn home(target: &Target) -> Option<&str> {
        let is_function = target.kind == AclKind::Function && target.prefix.is_empty();
        target.schema.as_deref().filter(|_| is_function)
    }
    let for_all = |target: &Target, statement: &Statement| {
        let all = format!(
            "all functions in schema {}",
            quote_identifier(home(target).filter(|_| target.is_of_extension)?)
        );
        Some(statement.sql.replacen(&target.object, &all, 1))
    };
    let (mut functions, mut counts) = (HashMap::new(), HashMap::new());
    for (target, statements) in &changes {
        *functions.entry(home(target)).or_insert(0) += 1;
        for sql in statements.iter().filter_map(|it| for_all(target, it)) {
            *counts.entry(sql).or_insert(0) += 1;
        }
    }
    let (mut said, mut gathered) = (HashSet::new(), Vec::new());
    for (target, statements) in changes {
        for statement in statements {
            match for_all(target, &statement).filter(|it| counts[it] == functions[&home(target)]) {
                Some(sql) if said.insert(sql.clone()) => {
                    gathered.push(Statement { sql, ..statement })
                }
                Some(_) => {}
                None => gathered.push(statement),
            }
        }
    }
    gathered
}

/// Every grant on the objects that `from` lacks.
pub fn of_new_objects(from: &Catalog, to: &Catalog) -> Vec<Statement> {
    let old = targets(from);
    let old: HashSet<_> = old.iter().map(Target::key).collect();
    let all = targets(to);
    let new = all
        .iter()
        .filter(|it| it.unlisted.is_none() && !it.is_of_extension && !old.contains(&it.key()));
    new.flat_map(|it| it.change(&Holders::new(), &it.holders))
        .collect()
}

impl Target {
    fn key(&self) -> [&str; 3] {
        [&self.prefix, &self.column, &self.object]
    }

    fn change(&self, was: &Holders, is: &Holders) -> Vec<Statement> {
        if was == is {
            return Vec::new();
        }
        let forms = [
            ("revoke", "from", ""),
            ("revoke grant option for", "from", ""),
            ("grant", "to", ""),
            ("grant", "to", " with grant option"),
        ];
        let mut grantees: BTreeMap<(usize, String), Vec<&str>> = BTreeMap::new();
        for role in was
            .keys()
            .chain(is.keys().filter(|it| !was.contains_key(*it)))
        {
            let [[had, could_pass], [has, can_pass]] =
                [was, is].map(|it| it.get(role).copied().unwrap_or_default());
            let changes = [
                had - has,
                (could_pass - can_pass) & has,
                has - had - can_pass,
                can_pass - could_pass,
            ];
            for (form, privileges) in changes
                .into_iter()
                .enumerate()
                .filter(|it| !it.1.is_empty())
            {
                grantees
                    .entry((form, self.list(privileges)))
                    .or_default()
                    .push(role);
            }
        }
        let Self { prefix, object, .. } = self;
        let statements = grantees.into_iter().map(|((form, privileges), roles)| {
            let ((verb, preposition, suffix), roles) = (forms[form], roles.join(", "));
            let sql =
                format!("{prefix}{verb} {privileges} on {object} {preposition} {roles}{suffix}");
            Statement::new(self.schema.as_deref(), sql)
        });
        statements.collect()
    }

    fn list(&self, privileges: Privileges) -> String {
        if privileges == self.kind.all() && privileges.each().count() > 1 {
            return format!("all{}", self.column);
        }
        let each = privileges
            .each()
            .map(|(_, name)| name.to_lowercase() + &self.column);
        each.collect::<Vec<_>>().join(", ")
    }
}

fn holders(catalog: &Catalog, items: &[AclItem]) -> Holders {
    let mut holders = Holders::new();
    for item in items.iter().filter(|it| !it.privileges.is_empty()) {
        let [held, grantable] = holders.entry(role_of(catalog, item.grantee)).or_default();
        (*held, *grantable) = (*held | item.privileges, *grantable | item.grantable);
    }
    holders
}

fn targets(catalog: &Catalog) -> Vec<Target> {
    let target =
        |object: String, kind, schema: Option<Oid>, owner, acl: &Acl, extension: Option<Oid>| {
            Target {
                prefix: String::new(),
                column: String::new(),
                object,
                kind,
                schema: schema.map(|it| catalog.schema_name(it).to_owned()),
                holders: holders(catalog, &acl.items(kind, owner)),
                unlisted: None,
                is_of_extension: extension.is_some(),
            }
        };
    let database = catalog.database();
    let name = "database postgres".to_owned();
    let mut all = vec![target(
        name,
        AclKind::Database,
        None,
        database.owner,
        &database.acl,
        None,
    )];
    for it in catalog.all::<Schema>().filter(|it| !it.is_temporary()) {
        let name = format!("schema {}", quote_identifier(&it.name));
        let mut schema = target(
            name,
            AclKind::Schema,
            Some(it.oid),
            it.owner,
            &it.acl,
            it.extension,
        );
        schema.is_of_extension |= catalog.is_superuser(it.owner);
        all.push(schema);
    }
    for it in catalog
        .user_types()
        .filter(|it| matches!(it.kind, TypeKind::Enum(_) | TypeKind::Domain(_)))
    {
        let name = format!("type {}", catalog.qualified(it.schema, &it.name));
        all.push(target(
            name,
            AclKind::Type,
            Some(it.schema),
            it.owner,
            &it.acl,
            it.extension,
        ));
    }
    for it in catalog.functions() {
        // GRANT calls an aggregate a function.
        let name = match routine_of(catalog, it) {
            name if it.aggregate.is_some() => name
                .replacen("aggregate", "function", 1)
                .replace("(*)", "()"),
            name => name,
        };
        all.push(target(
            name,
            AclKind::Function,
            Some(it.schema),
            it.owner,
            &it.acl,
            it.extension,
        ));
    }
    for it in relations(catalog).filter(|it| it.kind != RelationKind::Composite) {
        let keyword = if it.sequence.is_some() {
            "sequence"
        } else {
            "table"
        };
        let name = format!("{keyword} {}", name_of(catalog, it));
        all.push(target(
            name.clone(),
            it.acl_kind(),
            Some(it.schema),
            it.owner,
            &it.acl,
            it.extension,
        ));
        all.extend(
            it.live_columns()
                .filter(|(_, column)| column.acl.0.is_some())
                .map(|(_, column)| Target {
                    column: format!(" ({})", quote_identifier(&column.name)),
                    unlisted: Some(Holders::new()),
                    ..target(
                        name.clone(),
                        AclKind::Column,
                        Some(it.schema),
                        it.owner,
                        &column.acl,
                        None,
                    )
                }),
        );
    }
    all.extend(
        database
            .default_privileges
            .iter()
            .map(|it| default_target(catalog, it)),
    );
    all
}

fn default_target(catalog: &Catalog, entry: &DefaultPrivileges) -> Target {
    let schema = entry.schema.map(|it| catalog.schema_name(it).to_owned());
    let scope = schema
        .iter()
        .map(|it| format!("in schema {} ", quote_identifier(it)));
    let role = role_of(catalog, entry.role);
    // An entry for a schema adds to the general one, and so starts empty.
    let initial = match entry.schema {
        Some(_) => Vec::new(),
        None => entry.kind.initial_items(entry.role),
    };
    let object = match entry.kind {
        AclKind::Sequence => "sequences",
        AclKind::Function => "functions",
        AclKind::Type => "types",
        AclKind::Schema => "schemas",
        AclKind::Table | AclKind::Column | AclKind::Database => "tables",
    };
    Target {
        prefix: format!(
            "alter default privileges for role {role} {}",
            scope.collect::<String>()
        ),
        column: String::new(),
        object: object.to_owned(),
        kind: entry.kind,
        schema,
        holders: holders(catalog, entry.acl.0.as_ref().unwrap_or(&initial)),
        unlisted: Some(holders(catalog, &initial)),
        is_of_extension: false,
    }
}
