//! The one session in which everything is tried, as each of the people in turn.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use emulator_engine::catalog::{Catalog, Definition, Oid, Privileges, Relation};
use emulator_engine::{Database, Identity, Session};
use emulator_syntax::quote_literal;
use emulator_types::{Error, Result, Type, Value, apply_typmod, parse_with_typmod, print};
use serde_json::{Value as Json, json};
use uuid::Uuid;

use crate::{Action, Project, Role};

const SUPERUSER: &str = "supabase_admin";
const STORAGE_PATH: &str = "storage, public, extensions";
const USUAL_PATH: &str = "public, extensions";

/// A value as Postgres prints it, or null.
pub type Text = Option<String>;

/// A value as SQL.
pub fn literal(value: &Text) -> String {
    value.as_deref().map_or("null".into(), quote_literal)
}

#[derive(Default)]
pub struct Answer {
    /// The rows returned or changed.
    pub count: u64,
    pub rows: Vec<Vec<Text>>,
}

/// Someone who sends requests.
#[derive(Clone)]
pub struct Actor {
    pub role: Role,
    pub id: Uuid,
    pub email: String,
    pub aal: &'static str,
    /// What they add to each request, as a JSON object.
    pub headers: String,
    claims: String,
    /// A hook may have given the token a role of the project's own.
    database_role: String,
}

impl Actor {
    pub fn visitor() -> Self {
        Self {
            role: Role::Visitor,
            id: Uuid::nil(),
            email: String::new(),
            aal: "aal1",
            headers: "{}".into(),
            claims: json!({"role": "anon"}).to_string(),
            database_role: "anon".into(),
        }
    }

    /// A user who has yet to sign up and in. The same name gives the same id.
    pub fn user(name: &str) -> Self {
        let email = format!("{name}@audit.example.com");
        Self {
            role: Role::User,
            id: Uuid::new_v5(&Uuid::NAMESPACE_URL, email.as_bytes()),
            email,
            ..Self::visitor()
        }
    }

    /// Sets the assurance level of the next sign-in.
    pub fn at_level(self, aal: &'static str) -> Self {
        Self { aal, ..self }
    }

    pub fn is_visitor(&self) -> bool {
        self.role == Role::Visitor
    }

    /// The subject of a finding's message.
    pub fn title(&self) -> &'static str {
        match self.role {
            Role::Visitor => "A visitor",
            Role::User => "Another user",
        }
    }
}

/// How a statement is run.
#[derive(Clone, Copy)]
enum Mode<'a> {
    /// Past every rule, trigger and foreign key.
    Bare,
    /// Past the access rules, with triggers that see this caller.
    OnBehalf(&'a Actor),
    /// Under the access rules, as a request to a schema.
    Request(&'a Actor, &'a str),
    Auth {
        has_triggers: bool,
    },
}

pub struct Stage<'a> {
    pub project: &'a Project<'a>,
    pub catalog: Arc<Catalog>,
    /// The requests that ran out of time or stack, by who sent what to which object.
    pub endless: RefCell<BTreeMap<(Role, Action, String), Error>>,
    session: RefCell<Session>,
    /// How many transactions and savepoints are open.
    depth: Cell<usize>,
    /// The changes that were arranged in them.
    arranged: RefCell<Vec<String>>,
    has_deferred_checks: bool,
}

impl<'a> Stage<'a> {
    pub fn new(database: &Database, project: &'a Project<'a>) -> Result<Self> {
        let identity = Identity::new(SUPERUSER)
            .with("search_path", "")
            .with("timezone", "UTC")
            .with("statement_timeout", "3s")
            .with("request.method", "POST")
            .with("request.cookies", "{}");
        let mut session = database.session_as(&identity)?;
        session.safeupdate = true;
        let catalog = database.catalog();
        let has_deferred_checks = catalog.relations().any(|table| {
            table.constraints.iter().any(|it| it.initially_deferred)
                || table.triggers.iter().any(|it| it.initially_deferred)
        });
        Ok(Self {
            project,
            catalog,
            has_deferred_checks,
            session: RefCell::new(session),
            depth: Cell::new(0),
            arranged: RefCell::default(),
            endless: RefCell::default(),
        })
    }

    /// Reads or arranges rows, with no rule, trigger or foreign key in the way.
    pub fn arrange(&self, sql: &str) -> Result<Answer> {
        let answer = self.statement(Mode::Bare, sql)?;
        if self.depth.get() > 0 && !sql.starts_with("select") {
            let change = sql.rsplit_once(" returning ").map_or(sql, |it| it.0);
            self.arranged.borrow_mut().push(change.replace('\n', " "));
        }
        Ok(answer)
    }

    /// What has been arranged in the open trials, as lines of comment for a finding's call.
    pub fn given(&self) -> String {
        let arranged = self.arranged.borrow();
        let lines: Vec<_> = arranged
            .iter()
            .map(|it| format!("// Given: {it}\n"))
            .collect();
        lines.concat()
    }

    /// Writes as a trusted server would for this user.
    pub fn on_behalf(&self, actor: &Actor, sql: &str) -> Result<Answer> {
        self.statement(Mode::OnBehalf(actor), sql)
    }

    /// Runs a statement as the API would run it for this actor.
    pub fn attempt(&self, actor: &Actor, schema: &str, sql: &str) -> Result<Answer> {
        self.statement(Mode::Request(actor, schema), sql)
    }

    /// Runs `work`, and undoes it.
    pub fn trial<T>(&self, work: impl FnOnce() -> T) -> T {
        let result = self.opening(work);
        self.undo();
        result
    }

    /// Runs `work`, and undoes it if it fails.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let result = self.opening(work).inspect_err(|_| self.undo())?;
        self.keep().map(|()| result)
    }

    pub fn sign_up(&self, actor: &Actor, data: &Json, has_triggers: bool) -> Result<()> {
        let accounts = self.project.accounts;
        self.within(Mode::Auth { has_triggers }, |session| {
            accounts.sign_up(session, actor.id, &actor.email, data.clone())
        })
    }

    /// The actor with a new token, which shows what has changed since the last.
    pub fn sign_in(&self, actor: &Actor) -> Result<Actor> {
        let claims = self.within(Mode::Auth { has_triggers: true }, |session| {
            self.project.accounts.sign_in(session, actor.id, actor.aal)
        })?;
        let role = claims.get("role").and_then(Json::as_str);
        Ok(Actor {
            database_role: role.unwrap_or("authenticated").to_owned(),
            claims: Json::from(claims).to_string(),
            ..actor.clone()
        })
    }

    pub fn exposes(&self, schema: Oid) -> bool {
        let name = self.catalog.schema_name(schema);
        name != "storage" && self.project.schemas.iter().any(|it| it.0 == name)
    }

    pub fn role_of(&self, actor: &Actor) -> Oid {
        let role = self.catalog.role_named(&actor.database_role);
        role.map_or(0, |role| role.oid)
    }

    /// Whether the grants let the actor, if there is one, do this to a column that exists.
    pub fn may(&self, actor: Option<&Actor>, of: &Relation, column: usize, action: Action) -> bool {
        let wanted = Privileges::named(action.name()).unwrap_or_default();
        let is_granted =
            |it| (self.catalog).has_column_privilege(self.role_of(it), of, column, wanted);
        !of.columns[column].dropped && actor.is_none_or(is_granted)
    }

    pub fn is_valid(&self, text: &str, ty: Type, typmod: i32) -> bool {
        let (base, base_typmod) = self.catalog.base_type(ty, typmod);
        let value = parse_with_typmod(text, base, base_typmod, &*self.session.borrow());
        if value
            .and_then(|it| apply_typmod(it, base, base_typmod, false))
            .is_err()
        {
            return false;
        }
        let name = || self.type_name(ty);
        base == ty || (self.arrange(&format!("select {}::{}", quote_literal(text), name()))).is_ok()
    }

    pub fn type_name(&self, ty: Type) -> String {
        let path = self.catalog.search_path("", 0, "");
        self.catalog.type_name(&path, ty, -1)
    }

    /// A stored expression with today's names, each with its schema.
    pub fn deparse(&self, expression: &Definition) -> String {
        let printed = self.within(Mode::Bare, |session| {
            session.set_config("search_path", "", true)?;
            session.deparse(expression)
        });
        printed.unwrap_or_else(|_| expression.sql().to_owned())
    }

    /// For each column of a view, the relation and column that it shows unchanged.
    pub fn column_origins(&self, query: &Definition) -> Vec<Option<(Oid, usize)>> {
        let columns = self.within(Mode::Bare, |session| session.view_columns(query));
        columns.iter().flatten().map(|it| it.origin).collect()
    }

    fn statement(&self, mode: Mode, sql: &str) -> Result<Answer> {
        self.within(mode, |session| {
            let outcome = session.query(sql, &[])?;
            if self.has_deferred_checks && self.depth.get() > 1 {
                // What a commit would refuse was not done.
                session.dry_run(|it| it.query("set constraints all immediate", &[]))?;
            }
            let text = |value: &Value| (!value.is_null()).then(|| print(value, session));
            let rows = outcome
                .rows
                .iter()
                .map(|row| row.iter().map(text).collect());
            Ok(Answer {
                count: outcome.count,
                rows: rows.collect(),
            })
        })
    }

    fn within<T>(&self, mode: Mode, work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        self.atomically(|| {
            let session = &mut *self.session.borrow_mut();
            session.notes.clear();
            session.take_notices();
            self.enter(session, mode)?;
            work(session)
        })
    }

    fn enter(&self, session: &mut Session, mode: Mode) -> Result<()> {
        let (actor, path, has_triggers) = match mode {
            Mode::Bare => (None, USUAL_PATH, false),
            Mode::OnBehalf(actor) => (Some(actor), USUAL_PATH, true),
            Mode::Request(actor, schema) => {
                let exposed = self.project.schemas.iter().find(|it| it.0 == schema);
                (Some(actor), exposed.map_or(STORAGE_PATH, |it| &it.1), true)
            }
            Mode::Auth { has_triggers } => (None, "auth", has_triggers),
        };
        let replication = if has_triggers { "origin" } else { "replica" };
        for (name, value) in [
            ("session_authorization", SUPERUSER),
            ("session_replication_role", replication),
            ("storage.allow_delete_query", "true"),
            ("search_path", path),
            ("request.headers", actor.map_or("{}", |it| &it.headers)),
            ("request.jwt.claims", actor.map_or("", |it| &it.claims)),
        ] {
            session.set_config(name, value, true)?;
        }
        match mode {
            Mode::Bare | Mode::OnBehalf(_) => Ok(()),
            Mode::Auth { .. } => {
                session.set_config("session_authorization", "supabase_auth_admin", true)
            }
            Mode::Request(actor, schema) => {
                session.set_config("session_authorization", "authenticator", true)?;
                session.set_role(&actor.database_role, true)?;
                match &self.project.pre_request {
                    Some(name) if schema != "storage" => {
                        session.query(&format!("select {name}()"), &[]).map(drop)
                    }
                    _ => Ok(()),
                }
            }
        }
    }

    /// Runs `work` in a new transaction or savepoint, which the caller then keeps or undoes.
    fn opening<T>(&self, work: impl FnOnce() -> T) -> T {
        let depth = self.depth.replace(self.depth.get() + 1);
        let _ = self.control(if depth == 0 { "begin" } else { "savepoint s" });
        let count = self.arranged.borrow().len();
        let result = work();
        self.arranged.borrow_mut().truncate(count);
        result
    }

    fn keep(&self) -> Result<()> {
        let depth = self.depth.replace(self.depth.get() - 1);
        self.control(if depth == 1 { "commit" } else { "release s" })
    }

    fn undo(&self) {
        if self.depth.get() == 1 {
            self.depth.set(0);
            return self.session.borrow_mut().rollback();
        }
        let _ = self.control("rollback to s");
        let _ = self.keep();
    }

    fn control(&self, sql: &str) -> Result<()> {
        self.session.borrow_mut().query(sql, &[]).map(drop)
    }
}
