//! Running one statement: the transaction around it, and who carries it out.

use std::sync::{Arc, LazyLock};

use emulator_syntax::ast::{self, Statement};
use emulator_syntax::parse_statements;
use emulator_types::{Error, Result, Type, Value, bail, error};
use foldhash::HashMap;
use parking_lot::RwLock;

use super::Session;
use super::notify::Listening;
use super::transaction::{Block, aborted};
use crate::ddl;
use crate::execute::{self, Prepared, Returned, Runtime};
use crate::outcome::{Column, Outcome, syntax_error};
use crate::plan::{Description, Parameters};
use crate::plpgsql;
use emulator_types::memory::{self, Allowance};

const MAX_CACHED_STATEMENTS: usize = 2000;

/// What a statement needs before it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    /// The isolation level may still be chosen after it.
    Nothing,
    Snapshot,
}

/// The statement with this text. Every database shares it, and so the plans that it caches.
fn cached(sql: &str) -> Result<Arc<Prepared>> {
    static CACHE: LazyLock<RwLock<HashMap<Box<str>, Arc<Prepared>>>> =
        LazyLock::new(RwLock::default);
    if let Some(statement) = CACHE.read().get(sql) {
        return Ok(statement.clone());
    }
    let Ok([parsed]) = <[_; 1]>::try_from(parse_statements(sql).map_err(syntax_error)?) else {
        bail!(
            SYNTAX_ERROR,
            "cannot insert multiple commands into a prepared statement"
        );
    };
    let statement = Arc::new(Prepared::new(parsed.statement));
    let mut cache = CACHE.write();
    if cache.len() >= MAX_CACHED_STATEMENTS {
        cache.clear();
    }
    cache.insert(sql.into(), statement.clone());
    Ok(statement)
}

fn need_of(statement: &Statement) -> Need {
    use Statement as S;
    match statement {
        S::Set(_)
        | S::ResetAll
        | S::Show(_)
        | S::Deallocate(_)
        | S::Fetch { .. }
        | S::CloseCursor(_)
        | S::Listen(_)
        | S::Unlisten(_)
        | S::Notify { .. }
        | S::Lock { .. }
        | S::SetConstraints { .. }
        | S::Transaction(_) => Need::Nothing,
        _ => Need::Snapshot,
    }
}

/// The name of a command that Postgres refuses to run in a transaction block.
pub(super) fn needs_own_transaction(statement: &Statement) -> Option<&'static str> {
    match statement {
        Statement::CreateIndex(create) if create.concurrently => Some("CREATE INDEX CONCURRENTLY"),
        Statement::Drop(objects) if objects.concurrently => Some("DROP INDEX CONCURRENTLY"),
        Statement::Maintenance { tag: "VACUUM", .. } => Some("VACUUM"),
        Statement::Reindex(reindex) => match reindex.scope {
            _ if reindex.concurrently => Some("REINDEX CONCURRENTLY"),
            ast::ReindexScope::Schema(_) => Some("REINDEX SCHEMA"),
            ast::ReindexScope::Database(_) => Some("REINDEX DATABASE"),
            ast::ReindexScope::System(_) => Some("REINDEX SYSTEM"),
            ast::ReindexScope::Index(_) | ast::ReindexScope::Table(_) => None,
        },
        Statement::AlterTable(alter) => match alter.actions[..] {
            [ast::TableAction::DetachPartition(_, true)] => {
                Some("ALTER TABLE ... DETACH CONCURRENTLY")
            }
            _ => None,
        },
        Statement::CreateDatabase { .. } => Some("CREATE DATABASE"),
        Statement::DropDatabase { .. } => Some("DROP DATABASE"),
        _ => None,
    }
}

fn in_block(command: &str) -> emulator_types::Error {
    error!(
        ACTIVE_SQL_TRANSACTION,
        "{command} cannot run inside a transaction block"
    )
}

impl Prepared {
    /// Fails for a command that cannot be one of several in a message, as those share a transaction.
    pub fn require_may_share_transaction(&self) -> Result<()> {
        needs_own_transaction(self.statement()).map_or(Ok(()), |command| Err(in_block(command)))
    }
}

impl Session {
    /// Runs one statement, parsed once for each text. Meant for fixed SQL with parameters.
    pub fn query(&mut self, sql: &str, values: &[Value]) -> Result<Outcome> {
        let statement = cached(sql).inspect_err(|_| self.fail_unless_nested())?;
        self.run(&statement, values)
    }

    /// Runs a statement of any kind. After an error, an open transaction is failed.
    pub fn run(&mut self, statement: &Prepared, values: &[Value]) -> Result<Outcome> {
        self.run_with(statement, values.into())
    }

    /// As [`Self::run`], with declared types or a function's variables.
    pub fn run_with(&mut self, statement: &Prepared, parameters: Parameters) -> Result<Outcome> {
        if !self.is_nested()
            && let Statement::Transaction(control) = statement.statement()
        {
            return self
                .control_transaction(control)
                .inspect_err(|_| self.fail());
        }
        let need = need_of(statement.statement());
        self.statement(need, |session| session.dispatch(statement, parameters))
    }

    /// What a statement of any kind takes and gives.
    pub fn describe(
        &mut self,
        statement: &Prepared,
        parameters: Parameters,
    ) -> Result<Description> {
        let columns = match statement.statement() {
            Statement::Query(_)
            | Statement::Insert(_)
            | Statement::Update(_)
            | Statement::Delete(_)
            | Statement::Merge(_) => {
                return self.statement(Need::Snapshot, |session| {
                    statement.describe(session, parameters)
                });
            }
            Statement::Execute {
                name, into: None, ..
            } => self.named_columns(name)?,
            Statement::Show(name) => self.show(name)?.columns,
            Statement::Explain { options, statement } => {
                let explained = self.describe(&Prepared::new((**statement).clone()), parameters)?;
                let columns = super::explain::columns(options)?;
                return Ok(Description {
                    columns,
                    ..explained
                });
            }
            Statement::Fetch {
                cursor,
                discard: false,
                ..
            } => self.cursor_columns(cursor)?,
            _ => Arc::from([]),
        };
        Ok(Description {
            parameters: parameters.types.to_vec(),
            columns,
        })
    }

    /// A value that the server keeps beside the data, under the same transactions.
    pub fn meta(&mut self, key: &str) -> Result<Option<String>> {
        self.statement(Need::Nothing, |session| session.transaction.meta(key))
    }

    /// Sets what [`Self::meta`] gives.
    pub fn set_meta(&mut self, key: &str, value: &str) -> Result<()> {
        self.statement(Need::Nothing, |session| {
            session.transaction.set_meta(key, value);
            Ok(())
        })
    }

    pub(super) fn is_nested(&self) -> bool {
        self.running || self.state.depth > 0
    }

    pub(super) fn fail_unless_nested(&mut self) {
        if !self.is_nested() {
            self.fail();
        }
    }

    /// Runs `work` as a statement: in a transaction, and under the limits.
    pub(super) fn statement<T>(
        &mut self,
        need: Need,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.progress.failed {
            return Err(aborted());
        }
        let work = |session: &mut Self| {
            match need {
                Need::Nothing => session.transaction.refresh_catalog()?,
                Need::Snapshot => session.transaction_mut().begin_query()?,
            }
            work(session)
        };
        if self.is_nested() {
            return work(self);
        }
        if self.progress.block == Block::None {
            self.open(Block::Statement);
        } else {
            self.statement_time = self.database.now();
        }
        let result = self.guarded(work);
        match result {
            Err(_) => self.fail(),
            Ok(_) if self.progress.block == Block::Statement => self.commit()?,
            Ok(_) => {}
        }
        result
    }

    /// The memory limit that a statement would have, for parsing it or its parameters before it starts.
    pub fn allowance(&self) -> Allowance {
        Allowance::of(self.settings.current.modes.statement_memory)
    }

    /// Runs `work` under the statement's limits, which start now unless one is running.
    pub(super) fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.running {
            return work(self);
        }
        self.running = true;
        self.transaction_mut().begin_statement();
        let result = self.backend().check_alive().and_then(|()| work(self));
        let result = memory::require_whole().and(result);
        self.transaction.end_statement();
        self.running = false;
        self.calls.rights.procedure_depth = None;
        result
    }

    fn dispatch(&mut self, prepared: &Prepared, parameters: Parameters) -> Result<Outcome> {
        let done = |tag: &'static str| move |()| Outcome::command(tag);
        match prepared.statement() {
            Statement::Query(_)
            | Statement::Insert(_)
            | Statement::Update(_)
            | Statement::Delete(_)
            | Statement::Merge(_) => prepared.execute(self, parameters),
            Statement::Explain { options, statement } => {
                self.explain((options, statement), parameters)
            }
            Statement::CreateDatabase { name, options } => self
                .create_database(name, options)
                .map(done("CREATE DATABASE")),
            Statement::DropDatabase {
                name,
                if_exists,
                force,
            } => self
                .drop_database(name, *if_exists, *force)
                .map(done("DROP DATABASE")),
            Statement::Transaction(ast::Transaction::SetModes { modes, session }) => {
                self.set_modes(modes, *session).map(done("SET"))
            }
            Statement::Transaction(_) => bail!(
                FEATURE_NOT_SUPPORTED,
                "EXECUTE of transaction commands is not implemented"
            ),
            Statement::Set(set) => {
                self.set_variable(set)
                    .map(done(if set.reset { "RESET" } else { "SET" }))
            }
            Statement::ResetAll => {
                self.settings.reset_all();
                Ok(Outcome::command("RESET"))
            }
            Statement::Show(name) => self.show(name),
            Statement::SetConstraints { names, deferred } => {
                crate::execute::write::set_constraints(self, names, *deferred)
                    .map(done("SET CONSTRAINTS"))
            }
            Statement::Discard(what) => self.discard(what),
            Statement::Copy(copy) => Err(super::copy::needs_client(copy)),
            Statement::Do {
                language,
                body,
                position,
            } => {
                let ran = self.run_block(language.as_deref(), body);
                ran.map(done("DO")).map_err(|mut error| {
                    error.position = error.position.map(|offset| position + offset);
                    error
                })
            }
            Statement::Call(call) => self.call_procedure(call, parameters),
            Statement::Prepare {
                name,
                types,
                statement,
            } => self
                .prepare(name, types, &statement.node)
                .map(done("PREPARE")),
            Statement::Execute { name, args, into } => {
                self.with_named(name, args, into.as_deref(), parameters, Self::dispatch)
            }
            Statement::Deallocate(Some(name)) => self.deallocate(name).map(done("DEALLOCATE")),
            Statement::Deallocate(None) => {
                self.prepared.clear();
                Ok(Outcome::command("DEALLOCATE ALL"))
            }
            Statement::DeclareCursor {
                name,
                hold,
                scroll,
                query,
            } => self.declare_cursor(name, (*hold, *scroll), query, parameters),
            Statement::Fetch {
                cursor,
                direction,
                discard,
            } => {
                let fetched = self.fetch_cursor(cursor, *direction, *discard)?;
                Ok(if *discard {
                    Outcome::command("MOVE").with_count(fetched.count)
                } else {
                    fetched
                })
            }
            Statement::CloseCursor(Some(name)) => self.close_cursor(name).map(done("CLOSE CURSOR")),
            Statement::CloseCursor(None) => {
                self.cursors = Default::default();
                Ok(Outcome::command("CLOSE CURSOR ALL"))
            }
            Statement::Listen(channel) => {
                self.progress.listens.push(Listening::Join(channel.clone()));
                Ok(Outcome::command("LISTEN"))
            }
            Statement::Unlisten(channel) => {
                self.progress
                    .listens
                    .push(Listening::Leave(channel.clone()));
                Ok(Outcome::command("UNLISTEN"))
            }
            Statement::Notify { channel, payload } => self
                .notify(channel, payload.as_deref().unwrap_or_default())
                .map(done("NOTIFY")),
            lock @ Statement::Lock { .. } => {
                if self.state.depth == 0 && self.progress.block != Block::Batch {
                    self.require_block("LOCK TABLE")?;
                }
                ddl::execute(self, lock, parameters)
            }
            definition => {
                if let Some(command) = needs_own_transaction(definition) {
                    self.require_own_transaction(command)?;
                }
                execute::require_writable(self, &ddl::command_tag(definition), [])?;
                let outcome =
                    self.beside_cursors(definition, |it| ddl::execute(it, definition, parameters))?;
                self.note_fresh_tables(definition);
                Ok(outcome)
            }
        }
    }

    pub(super) fn require_own_transaction(&self, command: &str) -> Result<()> {
        if self.state.depth > 0 {
            return self.refuse(
                error!(
                    ACTIVE_SQL_TRANSACTION,
                    "{command} cannot be executed from a function"
                ),
                "Make it a statement of its own.",
            );
        }
        // A service's or a script's transaction is not one that the user began.
        if self.progress.block == Block::Explicit && self.backend().has_client() {
            return Err(in_block(command));
        }
        Ok(())
    }

    /// Runs the body of a CALL or DO, which may end transactions if nothing else encloses it.
    fn as_procedure<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.calls.rights.procedure_depth;
        let outermost = self.state.depth == 0 && self.progress.block == Block::Statement;
        self.calls.rights.procedure_depth =
            (outermost || outer == Some(self.state.depth)).then_some(self.state.depth + 1);
        let result = work(self);
        self.calls.rights.procedure_depth = outer;
        result
    }

    fn run_block(&mut self, language: Option<&str>, body: &str) -> Result<()> {
        match language.unwrap_or("plpgsql") {
            "plpgsql" => self.as_procedure(|session| {
                execute::in_function(session, None, &[], |session| {
                    plpgsql::run_block(session, body)
                })
            }),
            "sql" => bail!(
                FEATURE_NOT_SUPPORTED,
                "language \"sql\" does not support inline code execution"
            ),
            "plv8" => Err(Error::unsupported("the language plv8")),
            other => bail!(UNDEFINED_OBJECT, "language \"{other}\" does not exist"),
        }
    }

    fn call_procedure(
        &mut self,
        call: &ast::FunctionCall,
        parameters: Parameters,
    ) -> Result<Outcome> {
        let (procedure, signature, args) = execute::resolve_call(self, call, parameters)?;
        let returned = self.as_procedure(|session| {
            execute::call_function(session, &procedure, args, &signature)
        })?;
        let types = signature.shape.iter().flat_map(|shape| &shape.types);
        let columns: Arc<[Column]> = (procedure.outputs().zip(types))
            .map(|(output, ty)| Column::new(output.name.as_deref().unwrap_or("?column?"), *ty))
            .collect();
        let row = match returned {
            Returned::Value(Value::Record(record))
                if columns.len() > 1 || procedure.returns == Type::RECORD =>
            {
                record.values.clone()
            }
            Returned::Value(value) if columns.len() == 1 => vec![value],
            _ => return Ok(Outcome::command("CALL")),
        };
        Ok(Outcome::rows("CALL", columns, vec![row]))
    }

    fn discard(&mut self, what: &str) -> Result<Outcome> {
        let all = what == "all";
        if all {
            if self.progress.block == Block::Explicit {
                bail!(
                    ACTIVE_SQL_TRANSACTION,
                    "DISCARD ALL cannot run inside a transaction block"
                );
            }
            self.settings.discard();
            self.prepared.clear();
            self.cursors = Default::default();
            self.progress.listens.push(Listening::Leave(None));
            self.transaction.unlock_all();
        }
        if all || what == "sequences" {
            self.state.drawn = Default::default();
        }
        if all || what == "temp" {
            self.drop_temporary_tables()?;
        }
        Ok(Outcome::command(format!("DISCARD {}", what.to_uppercase())))
    }
}
