//! CREATE DATABASE and DROP DATABASE, which tools use for a scratch database.
//!
//! Such a database is a copy in memory, as a sandbox is. It starts with the roles of the database
//! that made it, and from then on has its own.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use emulator_syntax::ast::NamedOption;
use emulator_types::{Error, Result, bail, error};
use parking_lot::Mutex;

use super::statement::Need;
use super::{Access, Database, Identity, Session};
use crate::catalog::{Acl, DATABASE, DatabaseProperties, Oid, Role, SUPERUSER};
use crate::ddl::object::resolve;
use crate::outcome::Severity;
use crate::transaction::{Backend, Pid};

const MOST_DATABASES: usize = 200;
/// How long Postgres waits for the other sessions of a database to leave.
const PATIENCE: Duration = Duration::from_secs(5);
const TEMPLATES: [&str; 2] = ["template0", "template1"];

/// The databases of one server, beside its sandboxes.
pub struct Cluster {
    main: Database,
    created: Mutex<BTreeMap<String, Database>>,
}

impl Cluster {
    /// Starts with only the database `postgres`.
    pub fn new(main: Database) -> Self {
        let created = Mutex::default();
        Self { main, created }
    }

    /// A database that CREATE DATABASE has made.
    pub fn created(&self, name: &str) -> Option<Database> {
        self.created.lock().get(name).cloned()
    }

    pub(super) fn find(&self, name: &str) -> Option<Database> {
        (self.created(name)).or_else(|| (name == "postgres").then(|| self.main.clone()))
    }

    pub(super) fn databases(&self) -> Vec<Arc<DatabaseProperties>> {
        let created = self.created.lock();
        let all = [&self.main].into_iter().chain(created.values());
        all.map(|it| it.catalog().database().clone()).collect()
    }
}

/// The sessions that clients have open on a database, but for one.
fn clients(database: &Database, except: Pid) -> Vec<Arc<Backend>> {
    let mut backends = database.shared.backends();
    backends.retain(|it| it.has_client() && it.pid != except);
    backends
}

impl Session {
    /// Lets the session create, drop and list a server's other databases.
    pub fn join_cluster(&mut self, cluster: Arc<Cluster>) {
        self.cluster = Some(cluster);
    }

    fn cluster(&mut self, command: &str) -> Result<Arc<Cluster>> {
        let lacking = || Error::unsupported(format!("{command} outside the Postgres port"));
        let cluster = self.cluster.clone().ok_or_else(lacking)?;
        if self.state.depth > 0 {
            bail!(
                ACTIVE_SQL_TRANSACTION,
                "{command} cannot be executed from a function"
            );
        }
        self.require_own_transaction(command)?;
        crate::execute::require_writable(self, command, [])?;
        Ok(cluster)
    }

    fn await_no_clients(&self, database: &Database, subject: &str) -> Result<()> {
        let start = Instant::now();
        loop {
            let detail = match clients(database, self.id()).len() {
                0 => return Ok(()),
                1 => "There is 1 other session using the database.".to_owned(),
                count => format!("There are {count} other sessions using the database."),
            };
            if start.elapsed() >= PATIENCE {
                let error = error!(OBJECT_IN_USE, "{subject} is being accessed by other users");
                return Err(error.with_detail(detail));
            }
            self.backend().check_alive()?;
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    pub(super) fn create_database(&mut self, name: &str, options: &[NamedOption]) -> Result<()> {
        let (cluster, catalog) = (self.cluster("CREATE DATABASE")?, self.catalog().clone());
        let role = self.current_role();
        let (mut owner, mut template) = (role, "template1");
        for NamedOption { name, value } in options {
            match (name.as_str(), value.as_deref()) {
                (_, None) | ("strategy", _) => {}
                ("connection limit", Some("-1")) | ("tablespace", Some("pg_default")) => {}
                ("owner", Some(name)) => owner = resolve::role_named(self, name)?,
                ("template", Some(name)) => template = name,
                ("encoding", Some(it)) if it.replace('-', "").eq_ignore_ascii_case("utf8") => {}
                ("locale" | "lc_collate" | "lc_ctype", Some(it)) if it.starts_with("en_US") => {}
                ("is_template", Some("false")) | ("allow_connections", Some("true")) => {}
                (name, Some(value)) => {
                    return Err(Error::unsupported(format!(
                        "CREATE DATABASE with {name} {value}"
                    )));
                }
            }
        }
        if !(catalog.role(role)).is_some_and(|it| it.create_database || it.superuser) {
            bail!(
                INSUFFICIENT_PRIVILEGE,
                "permission denied to create database"
            );
        }
        if !catalog.can_set_role(role, owner) {
            let owner = catalog.role_name(owner);
            bail!(
                INSUFFICIENT_PRIVILEGE,
                "must be able to SET ROLE \"{owner}\""
            );
        }
        let exists = || error!(DUPLICATE_DATABASE, "database \"{name}\" already exists");
        if TEMPLATES.contains(&name) || cluster.find(name).is_some() {
            return Err(exists());
        }
        let database = self.copy_of(&cluster, template)?;
        self.adopt(&database, name, owner, TEMPLATES.contains(&template))?;
        let mut created = cluster.created.lock();
        if created.len() >= MOST_DATABASES {
            bail!(
                PROGRAM_LIMIT_EXCEEDED,
                "at most {MOST_DATABASES} databases can be created"
            );
        }
        if created.contains_key(name) {
            return Err(exists());
        }
        created.insert(name.to_owned(), database);
        let lifetime = "is kept in memory, until the emulator stops";
        self.notice(
            Severity::Notice,
            error!(SUCCESSFUL_COMPLETION, "database \"{name}\" {lifetime}"),
        );
        Ok(())
    }

    fn copy_of(&self, cluster: &Cluster, template: &str) -> Result<Database> {
        if TEMPLATES.contains(&template) {
            return Database::memory();
        }
        let source = match template == self.catalog().database().name {
            true => Some(self.database.clone()),
            false => cluster.find(template),
        };
        let Some(source) = source else {
            bail!(
                INVALID_CATALOG_NAME,
                "template database \"{template}\" does not exist"
            );
        };
        let owner = source.catalog().database().owner;
        if !self.catalog().has_privileges_of(self.current_role(), owner) {
            bail!(
                INSUFFICIENT_PRIVILEGE,
                "permission denied to copy database \"{template}\""
            );
        }
        self.await_no_clients(&source, &format!("source database \"{template}\""))?;
        let copy = Database::from_image(&source.image()?);
        copy.drop_temporary_schemas()?;
        Ok(copy)
    }

    /// Names a new database. A blank one also gets this database's roles.
    fn adopt(&self, database: &Database, name: &str, owner: Oid, is_blank: bool) -> Result<()> {
        let (roles, superuser) = (
            self.catalog(),
            database.catalog().role_name(SUPERUSER).to_owned(),
        );
        let change = |session: &mut Session| {
            let catalog = session.transaction.catalog_mut();
            for role in roles.all::<Role>().filter(|_| is_blank) {
                catalog.put(Role::clone(role));
                catalog.skip_oids_to(role.oid);
            }
            catalog.change_database_owner(owner);
            catalog.update(DATABASE, |it: &mut DatabaseProperties| {
                (it.name, it.acl, it.comment) = (name.to_owned(), Acl::default(), None);
                it.settings.clear();
            });
            Ok(())
        };
        database.transaction(Access::Write, &Identity::new(superuser), |session| {
            session.statement(Need::Nothing, change)
        })
    }

    pub(super) fn drop_database(&mut self, name: &str, if_exists: bool, force: bool) -> Result<()> {
        let cluster = self.cluster("DROP DATABASE")?;
        if name == self.catalog().database().name {
            bail!(OBJECT_IN_USE, "cannot drop the currently open database");
        }
        if TEMPLATES.contains(&name) {
            bail!(WRONG_OBJECT_TYPE, "cannot drop a template database");
        }
        if name == "postgres" {
            return Err(Error::unsupported("dropping the database postgres")
                .with_hint("Use `emulator db reset`."));
        }
        let Some(database) = cluster.created(name) else {
            let missing = format!("database \"{name}\" does not exist");
            if !if_exists {
                bail!(INVALID_CATALOG_NAME, "{missing}");
            }
            self.notice(
                Severity::Notice,
                error!(SUCCESSFUL_COMPLETION, "{missing}, skipping"),
            );
            return Ok(());
        };
        let owner = database.catalog().database().owner;
        if !self.catalog().has_privileges_of(self.current_role(), owner) {
            bail!(INSUFFICIENT_PRIVILEGE, "must be owner of database {name}");
        }
        if force {
            clients(&database, self.id())
                .iter()
                .for_each(|it| it.terminate());
        }
        self.await_no_clients(&database, &format!("database \"{name}\""))?;
        cluster.created.lock().remove(name);
        Ok(())
    }
}
