//! The SQL that takes one database's schema to another's.
//!
//! Nothing here predicts what a statement brings with it, such as default privileges or the work
//! of an event trigger. The diff is written in stages, and each is run on a copy of the first
//! database before the next one compares that copy with the target:
//!
//! | Stage | Writes |
//! |---|---|
//! | `foundations` | New roles, schemas, extensions and queues |
//! | `renames` | Tables and columns that only have a new name |
//! | `partitions` | Tables that are detached or attached |
//! | `objects`, `changes` | All that is created, altered and dropped, in order of dependency |
//! | `properties` | Owners, comments, options and switches |
//! | `grants` | Privileges |
//! | `foundations` | Dropped extensions, schemas and roles |
//!
//! So every diff has been run once, and each stage ends only when it finds nothing left to do.

mod auxiliaries;
mod changes;
mod foundations;
mod grants;
mod item;
mod names;
mod objects;
mod partitions;
mod parts;
mod properties;
mod renames;

use emulator_engine::Database;
use emulator_engine::catalog::{Catalog, RelationKind};
use emulator_types::{Error, Result};

use names::{name_of, relations};

/// A stage that still has statements after this many rounds never comes to an end.
const MOST_ROUNDS: usize = 2;

/// One statement of a diff.
#[derive(Clone, Debug)]
pub struct Statement {
    /// Without its semicolon.
    pub sql: String,
    /// The schema that it concerns, unless it concerns the whole database.
    pub schema: Option<String>,
    /// It concerns a role, and so the whole cluster.
    pub is_of_role: bool,
    pub loses_data: bool,
}

impl Statement {
    fn new(schema: Option<&str>, sql: String) -> Self {
        Self {
            sql,
            schema: schema.map(str::to_owned),
            is_of_role: false,
            loses_data: false,
        }
    }

    fn of_role(mut self) -> Self {
        self.is_of_role = true;
        self
    }

    fn losing_data(mut self, loses_data: bool) -> Self {
        self.loses_data = loses_data;
        self
    }
}

/// How to write a diff.
#[derive(Clone, Copy, Default)]
pub struct Options {
    /// The target grew out of the source, so a rename can be told from a drop and an addition.
    pub shares_history: bool,
    /// Also grants what default privileges would, for a database that has others.
    pub spells_out_grants: bool,
}

/// The statements that give `from` the schema of `to`. Neither is changed.
pub fn diff(from: &Database, to: &Database, options: Options) -> Result<Vec<Statement>> {
    let (source, target) = (from.catalog(), to.catalog());
    let extensions = target.all::<emulator_engine::catalog::Extension>();
    let is_new = |name: &str, version: &str| {
        source
            .extension_named(name)
            .is_none_or(|it| it.version != version)
    };
    if let Some(it) = extensions
        .filter(|it| !it.needs.is_empty())
        .find(|it| is_new(&it.name, &it.version))
    {
        return Err(Error::unsupported(format!(
            "a diff that installs the pg_tle extension {}",
            it.name
        )));
    }
    if relations(&source)
        .chain(relations(&target))
        .any(|it| !it.inheritance().parents.is_empty())
    {
        return Err(Error::unsupported(
            "a diff of a schema with table inheritance",
        ));
    }
    let wanted = objects::describe(to)?;
    let mut copy = Rehearsal::of(from)?;
    copy.stage(|now| foundations::roles(now, &target))?;
    copy.stage(|now| properties::given_to_roles(now, &target))?;
    copy.stage(|now| foundations::create(now, &target))?;
    if options.shares_history {
        copy.stage(|now| renames::tables(now, &target))?;
        copy.stage(|now| renames::columns(now, &target))?;
    }
    copy.stage(|now| partitions::detach(now, &target))?;
    copy.stage(|now| partitions::attach(now, &target))?;
    copy.repeat(|now| changes::between(now, &wanted))?;
    copy.stage(|now| properties::for_new_owners(now, &target))?;
    copy.stage(|now| properties::of_objects(now, &target))?;
    copy.stage(|now| grants::between(now, &target))?;
    if options.spells_out_grants {
        copy.run(grants::of_new_objects(&source, &target))?;
    }
    copy.stage(|now| foundations::drop(now, &target))?;
    copy.stage(|now| properties::of_roles(now, &target))?;
    Ok(copy.statements)
}

/// Statements as the text of a migration.
pub fn script(statements: &[Statement]) -> String {
    let statements = statements.iter().map(|it| format!("{};\n", it.sql));
    statements.collect::<Vec<_>>().join("\n")
}

/// A copy of a database, and the statements that have been run on it.
struct Rehearsal {
    database: Database,
    statements: Vec<Statement>,
}

impl Rehearsal {
    /// The copy has no rows: those that a new constraint refuses are not the schema's concern.
    fn of(source: &Database) -> Result<Self> {
        let database = Database::from_image(&source.image()?);
        let catalog = database.catalog();
        let tables = relations(&catalog)
            .filter(|it| it.kind == RelationKind::Table && it.extension.is_none());
        let tables: Vec<_> = tables.map(|it| name_of(&catalog, it)).collect();
        crate::inspect(&database)?.run_batch(&format!(
            "set session_replication_role = replica; truncate {} cascade",
            tables.join(", ")
        ))?;
        Ok(Self {
            database,
            statements: Vec::new(),
        })
    }

    fn stage(&mut self, write: impl Fn(&Catalog) -> Vec<Statement>) -> Result<()> {
        self.repeat(|database| Ok(write(&database.catalog())))
    }

    /// Runs what `write` gives until it gives nothing. A statement can undo more than it was meant
    /// to: revoking on a table also revokes on its columns.
    fn repeat(&mut self, write: impl Fn(&Database) -> Result<Vec<Statement>>) -> Result<()> {
        for round in 0.. {
            let statements = write(&self.database)?;
            if statements.is_empty() {
                break;
            } else if round == MOST_ROUNDS {
                let detail = format!(
                    "This would still be needed after it:\n{}",
                    script(&statements)
                );
                return Err(Error::unsupported("a diff of these schemas").with_detail(detail));
            }
            self.run(statements)?;
        }
        Ok(())
    }

    fn run(&mut self, statements: Vec<Statement>) -> Result<()> {
        let mut session = self.database.session("postgres")?;
        // The diff becomes a migration.
        session.tolerate_refusals();
        session.begin()?;
        for statement in &statements {
            // As a migration, which is what the diff will be.
            session
                .run_script("diff", &statement.sql)
                .map_err(|failed| {
                    failed.error.with_hint(format!(
                        "The diff would hold this statement, which fails:\n{}",
                        statement.sql
                    ))
                })?;
        }
        self.statements.extend(statements);
        session.commit()
    }
}
