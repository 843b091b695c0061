//! Event triggers: creating them, and running them around DDL statements.

use std::sync::Arc;

use emulator_syntax::ast::{CreateEventTrigger, FiringMode, ObjectKind, ObjectName};
use emulator_syntax::quote_identifier;
use emulator_types::{Result, Type, bail};

use super::trigger;
use crate::catalog::{Catalog, EventTrigger, Object, Oid, RelationKind};
use crate::ddl::Editor;
use crate::ddl::object::address::{self, Address};
use crate::ddl::object::permission;
use crate::execute::in_function;
use crate::plpgsql;

/// The statement that an event trigger is running for.
#[derive(Clone, Debug)]
pub(crate) struct DdlEvent {
    /// Such as `ddl_command_end`.
    pub event: &'static str,
    pub tag: String,
    /// The catalog before the statement and after it, which tell what it made and dropped.
    pub before: Arc<Catalog>,
    pub after: Arc<Catalog>,
}

/// Runs `CREATE EVENT TRIGGER`.
pub fn create(session: &mut dyn Editor, statement: &CreateEventTrigger) -> Result<()> {
    let CreateEventTrigger {
        name,
        event,
        tags,
        function,
    } = statement;
    if !permission::is_administrator(session) {
        bail!(
            INSUFFICIENT_PRIVILEGE,
            "permission denied to create event trigger \"{name}\""
        );
    }
    match event.as_str() {
        "ddl_command_start" | "ddl_command_end" | "sql_drop" => {}
        "table_rewrite" | "login" => {
            return Err(emulator_types::Error::unsupported(format!(
                "an event trigger on {event}"
            )));
        }
        _ => bail!(SYNTAX_ERROR, "unrecognized event name \"{event}\""),
    }
    tags.iter().try_for_each(|tag| require_firing(tag))?;
    if session.catalog().event_trigger_named(name).is_some() {
        bail!(DUPLICATE_OBJECT, "event trigger \"{name}\" already exists");
    }
    let trigger = EventTrigger {
        function: trigger::function(session, function, Type::EVENT_TRIGGER)?,
        oid: session.catalog_mut().allocate_oid(),
        name: name.clone(),
        owner: session.current_role(),
        event: event.clone(),
        tags: tags.iter().map(|tag| tag.to_uppercase()).collect(),
        ..EventTrigger::default()
    };
    session.catalog_mut().put(trigger);
    Ok(())
}

/// Fails for a text that is no command's tag, or that of one which fires no event trigger.
fn require_firing(written: &str) -> Result<()> {
    const KINDS: &str = "ACCESS METHOD,AGGREGATE,CAST,COLLATION,CONSTRAINT,CONVERSION,DOMAIN,EXTENSION,\
        FOREIGN DATA WRAPPER,FOREIGN TABLE,FUNCTION,INDEX,LANGUAGE,MATERIALIZED VIEW,OPERATOR,\
        OPERATOR CLASS,OPERATOR FAMILY,POLICY,PROCEDURE,PUBLICATION,ROUTINE,RULE,SCHEMA,SEQUENCE,SERVER,\
        STATISTICS,SUBSCRIPTION,TABLE,TEXT SEARCH CONFIGURATION,TEXT SEARCH DICTIONARY,\
        TEXT SEARCH PARSER,TEXT SEARCH TEMPLATE,TRANSFORM,TRIGGER,TYPE,USER MAPPING,VIEW";
    const OTHERS: &str = "ALTER DEFAULT PRIVILEGES,ALTER LARGE OBJECT,COMMENT,CREATE TABLE AS,DROP OWNED,\
        GRANT,IMPORT FOREIGN SCHEMA,LOGIN,REFRESH MATERIALIZED VIEW,REINDEX,REVOKE,SECURITY LABEL,SELECT INTO";
    const SHARED_KINDS: &str = "DATABASE,EVENT TRIGGER,ROLE,TABLESPACE";
    const UNSEEN: &str = "ALTER SYSTEM,ANALYZE,CALL,CLUSTER,COPY,DELETE,DO,GRANT ROLE,INSERT,LOCK TABLE,\
        MERGE,REASSIGN OWNED,REVOKE ROLE,SELECT,SET,TRUNCATE TABLE,UPDATE,VACUUM";
    let tag = written.to_uppercase();
    let kind = (["CREATE ", "ALTER ", "DROP "].iter()).find_map(|verb| tag.strip_prefix(verb));
    let is_among = |kinds: &str, whole: &str| {
        kinds.split(',').any(|it| Some(it) == kind) || whole.split(',').any(|it| it == tag)
    };
    if is_among(SHARED_KINDS, UNSEEN) {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "event triggers are not supported for {written}"
        );
    }
    if !is_among(KINDS, OTHERS) {
        bail!(
            SYNTAX_ERROR,
            "filter value \"{written}\" not recognized for filter variable \"tag\""
        );
    }
    Ok(())
}

/// Runs `ALTER EVENT TRIGGER ... ENABLE` or `DISABLE`.
pub fn alter(session: &mut dyn Editor, name: &str, mode: FiringMode) -> Result<()> {
    let target = address::find(
        session,
        ObjectKind::EventTrigger,
        &ObjectName::Global(name.into()),
    )?;
    target.require_owner(session)?;
    if let Some(oid) = target.whole(session.catalog()).map(Object::oid) {
        session
            .catalog_mut()
            .update(oid, |found: &mut EventTrigger| {
                found.firing = trigger::firing(mode)
            });
    }
    Ok(())
}

/// Runs a statement between the event triggers of its command tag.
pub fn around<T>(
    session: &mut dyn Editor,
    tag: &str,
    statement: impl FnOnce(&mut dyn Editor) -> Result<T>,
) -> Result<T> {
    let is_ddl = [
        "CREATE", "ALTER", "DROP", "COMMENT", "GRANT", "REVOKE", "REFRESH",
    ]
    .iter()
    .any(|verb| tag.starts_with(verb))
        && !["ROLE", "DATABASE", "EVENT TRIGGER"]
            .iter()
            .any(|kind| tag.ends_with(kind));
    if !is_ddl
        || session.catalog().event_triggers().next().is_none()
        || session.setting_text("event_triggers").as_deref() == Some("off")
    {
        return statement(session);
    }
    let before = session.catalog().clone();
    let mut event = DdlEvent {
        event: "ddl_command_start",
        tag: tag.into(),
        after: before.clone(),
        before,
    };
    fire(session, &event)?;
    let result = statement(session)?;
    event.after = session.catalog().clone();
    if event.dropped().next().is_some() {
        fire(
            session,
            &DdlEvent {
                event: "sql_drop",
                ..event.clone()
            },
        )?;
    }
    fire(
        session,
        &DdlEvent {
            event: "ddl_command_end",
            ..event
        },
    )?;
    Ok(result)
}

fn fire(session: &mut dyn Editor, event: &DdlEvent) -> Result<()> {
    let catalog = session.catalog().clone();
    let replica = session.setting_text("session_replication_role").as_deref() == Some("replica");
    let applies = |trigger: &&Arc<EventTrigger>| {
        trigger.event == event.event
            && trigger.firing.fires(replica)
            && (trigger.tags.is_empty() || trigger.tags.contains(&event.tag))
    };
    let mut triggers: Vec<_> = catalog.event_triggers().filter(applies).collect();
    triggers.sort_by_key(|trigger| &trigger.name);
    for function in triggers
        .iter()
        .filter_map(|trigger| catalog.function(trigger.function))
    {
        let outer = session.ddl_event().replace(Arc::new(event.clone()));
        let owner = function.security_definer.then_some(function.owner);
        let ran = in_function(session, owner, &function.settings, |session| {
            plpgsql::call_event_trigger(session, function, event.event, &event.tag)
        });
        *session.ddl_event() = outer;
        ran?;
    }
    Ok(())
}

/// One object that a statement made, changed or dropped.
pub(crate) struct Affected {
    pub oid: Oid,
    pub address: Address,
    /// Such as `table` or `index`.
    pub kind: &'static str,
    pub schema: Option<String>,
    pub name: String,
    /// Its name in full, quoted where needed.
    pub identity: String,
    /// For a part that is named within its table, that table.
    pub table: Option<String>,
    /// The types of a function's arguments.
    pub arguments: Vec<String>,
}

impl Affected {
    /// The parts of its name, as `pg_get_object_address` takes them.
    pub(crate) fn names(&self) -> Vec<String> {
        match self.kind {
            "type" => vec![self.identity.clone()],
            _ => self
                .schema
                .iter()
                .chain(&self.table)
                .chain([&self.name])
                .cloned()
                .collect(),
        }
    }
}

impl DdlEvent {
    /// What the statement made or changed. A new index, trigger or policy stands for its table.
    pub(crate) fn touched(&self) -> Vec<Affected> {
        let changed = self
            .after
            .changes_since(&self.before)
            .into_iter()
            .filter_map(|(_, object)| object);
        let changed = changed.filter(|object| !matches!(object, Object::Database(_)));
        let is_about_part = ["INDEX", "TRIGGER", "POLICY"]
            .iter()
            .any(|kind| self.tag.ends_with(kind));
        let affected = |object: Object| match is_about_part {
            true => parts_missing_from(&self.after, &object, &self.before),
            false => vec![whole(&self.after, &object)],
        };
        if self.tag.starts_with("DROP") {
            Vec::new()
        } else {
            changed.flat_map(affected).collect()
        }
    }

    /// What the statement dropped.
    pub(crate) fn dropped(&self) -> impl Iterator<Item = Affected> {
        let changed = self.after.changes_since(&self.before).into_iter();
        changed
            .filter_map(|(oid, new)| Some((self.before.object(oid)?, new)))
            .flat_map(|(old, new)| {
                let gone = new.is_none().then(|| whole(&self.before, old));
                gone.into_iter()
                    .chain(parts_missing_from(&self.before, old, &self.after))
                    .chain(lesser_parts_missing_from(&self.before, old, &self.after))
            })
    }
}

/// The types, columns, defaults and constraints of an object that the `other` catalog lacks.
fn lesser_parts_missing_from(catalog: &Catalog, object: &Object, other: &Catalog) -> Vec<Affected> {
    let (own, mut found) = (whole(catalog, object), Vec::new());
    let part = |address, oid, kind, name: &str, identity| Affected {
        oid,
        address,
        kind,
        identity,
        schema: own.schema.clone(),
        name: name.into(),
        table: Some(own.name.clone()),
        arguments: Vec::new(),
    };
    let types = match object {
        Object::Relation(it) if it.kind == RelationKind::Composite => [0, it.array_type_oid],
        Object::Relation(it) => [it.row_type_oid, it.array_type_oid],
        Object::Type(it) => [0, it.array.0],
        _ => return found,
    };
    for (oid, brackets) in types.into_iter().zip(["", "[]"]) {
        if let (Some(ty), None) = (catalog.user_type(Type(oid)), other.object(own.oid)) {
            found.push(part(
                Address::Object(oid),
                oid,
                "type",
                &ty.name,
                format!("{}{brackets}", own.identity),
            ));
        }
    }
    let Object::Relation(table) = object else {
        return found;
    };
    let after = other.relation(table.oid);
    for (at, column) in table.live_columns() {
        let now = after.and_then(|it| it.columns.get(at));
        let identity = format!("{}.{}", own.identity, quote_identifier(&column.name));
        if column.default.is_some() && now.is_none_or(|it| it.default.is_none()) {
            found.push(part(
                Address::Default(table.oid, at),
                table.oid,
                "default value",
                &column.name,
                format!("for {identity}"),
            ));
        }
        if now.is_some_and(|it| it.dropped) {
            found.push(part(
                Address::Column(table.oid, at),
                table.oid,
                "table column",
                &column.name,
                identity,
            ));
        }
    }
    for it in table
        .constraints
        .iter()
        .filter(|it| other.parent(it.oid).is_none())
    {
        let identity = format!("{} on {}", quote_identifier(&it.name), own.identity);
        found.push(part(
            Address::Constraint(it.oid),
            it.oid,
            "table constraint",
            &it.name,
            identity,
        ));
    }
    found
}

fn whole(catalog: &Catalog, object: &Object) -> Affected {
    let schema = address::placement(object).0;
    let identity = match (object, schema) {
        (Object::Function(function), _) => {
            catalog.function_signature(&Default::default(), function)
        }
        (Object::Extension(_), _) | (_, None) => quote_identifier(object.name()).into_owned(),
        (_, Some(schema)) => catalog.qualified(schema, object.name()),
    };
    let schema = schema.map(|schema| catalog.schema_name(schema).to_owned());
    Affected {
        oid: object.oid(),
        address: Address::Object(object.oid()),
        kind: match object {
            Object::Function(it) if it.aggregate.is_some() => "aggregate",
            _ => address::noun(object),
        },
        schema,
        name: object.name().into(),
        identity,
        table: None,
        arguments: match object {
            Object::Function(it) => (it
                .inputs()
                .map(|it| catalog.type_name(&Default::default(), it.ty, -1)))
            .collect(),
            _ => Vec::new(),
        },
    }
}

/// The indexes, triggers and policies of an object that the `other` catalog lacks.
fn parts_missing_from(catalog: &Catalog, object: &Object, other: &Catalog) -> Vec<Affected> {
    let Object::Relation(table) = object else {
        return Vec::new();
    };
    let indexes = table
        .indexes
        .iter()
        .map(|index| (index.oid, "index", &index.name));
    let triggers = table
        .triggers
        .iter()
        .map(|trigger| (trigger.oid, "trigger", &trigger.name));
    let policies = table
        .policies
        .iter()
        .map(|policy| (policy.oid, "policy", &policy.name));
    let missing = indexes
        .chain(triggers)
        .chain(policies)
        .filter(|(oid, ..)| other.parent(*oid).is_none());
    let affected = |(oid, kind, name): (Oid, &'static str, &String)| {
        let identity = match kind {
            "index" => catalog.qualified(table.schema, name),
            _ => format!(
                "{} on {}",
                quote_identifier(name),
                catalog.qualified(table.schema, &table.name)
            ),
        };
        let address = match kind {
            "index" => Address::Index(oid),
            "trigger" => Address::Trigger(oid),
            _ => Address::Policy(oid),
        };
        Affected {
            oid,
            address,
            kind,
            schema: Some(catalog.schema_name(table.schema).into()),
            name: name.clone(),
            identity,
            table: (kind != "index").then(|| table.name.clone()),
            arguments: Vec::new(),
        }
    };
    missing.map(affected).collect()
}
