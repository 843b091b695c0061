//! The session as each layer below sees it.

use std::sync::{Arc, LazyLock};

use emulator_syntax::ast::{FetchDirection, Query};
use emulator_types::{Error, Result, Value, Volatility};

use super::Session;
use super::functions::FUNCTIONS;
use crate::bind::Context;
use crate::catalog::{Catalog, DatabaseProperties, Function, Oid, Origin, SearchPath};
use crate::ddl::Editor;
use crate::ddl::routine::event_trigger::DdlEvent;
use crate::execute::write::TriggerCall;
use crate::execute::{Opened, Prepared, Returned, Runtime, State};
use crate::outcome::{Outcome, Row, Severity};
use crate::plan::{Parameters, SessionBody, SessionFunction, SessionResult, Signature};
use crate::plpgsql::{self, CallStack, Host};
use crate::system::{self, Inspector};
use crate::transaction::Transaction;

impl Context for Session {
    fn catalog(&self) -> &Arc<Catalog> {
        self.transaction.catalog()
    }

    fn current_role(&self) -> Oid {
        Session::current_role(self)
    }

    fn refuse(&self, error: Error, fix: &'static str) -> Result<()> {
        Session::refuse(self, error, fix)
    }

    fn search_path(&self) -> Arc<SearchPath> {
        Session::search_path(self)
    }

    fn allows_row_security(&self) -> bool {
        self.settings.current.row_security
    }

    fn session_functions(&self, name: &str) -> &'static [&'static SessionFunction] {
        static BY_NAME: LazyLock<Vec<&SessionFunction>> = LazyLock::new(|| {
            let own = FUNCTIONS.iter().map(|it| it as &SessionFunction);
            let of_catalog = system::FUNCTIONS.iter().map(|it| it as &SessionFunction);
            let mut all: Vec<_> = own.chain(of_catalog).collect();
            all.sort_by_key(|it| it.name);
            all
        });
        let rest = &BY_NAME[BY_NAME.partition_point(|it| it.name < name)..];
        &rest[..rest.iter().take_while(|it| it.name == name).count()]
    }

    fn listed_functions(&self, name: &str) -> Vec<Arc<Function>> {
        crate::system::built_in_functions(self.catalog(), name)
    }

    fn transition_relation(&self, name: &str) -> Option<Oid> {
        Some(self.state.transition_table(name)?.table)
    }

    fn current_row_keys(&self, cursor: &str) -> Result<Value> {
        self.cursors.current_row_keys(cursor)
    }
}

impl Runtime for Session {
    fn transaction(&self) -> &Transaction {
        &self.transaction
    }

    fn transaction_mut(&mut self) -> &mut Transaction {
        self.transaction.modes = self.settings.current.modes;
        &mut self.transaction
    }

    fn state(&self) -> &State {
        &self.state
    }

    fn state_mut(&mut self) -> &mut State {
        &mut self.state
    }

    fn session_role(&self) -> Oid {
        Session::session_role(self)
    }

    fn is_replica(&self) -> bool {
        self.settings.current.replica
    }

    fn requires_where(&self) -> bool {
        self.safeupdate
    }

    fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    fn enter_function(&mut self, owner: Option<Oid>, settings: &[(String, String)]) -> Result<()> {
        self.push_call(owner, settings)
    }

    fn leave_function(&mut self, settings: &[(String, String)]) {
        self.pop_call(settings);
    }

    fn run_with(&mut self, statement: &Prepared, parameters: Parameters) -> Result<Outcome> {
        Session::run_with(self, statement, parameters)
    }

    fn call_plpgsql(
        &mut self,
        function: &Function,
        args: Row,
        signature: &Signature,
    ) -> Result<Returned> {
        plpgsql::call(self, function, args, signature)
    }

    fn call_plpgsql_trigger(
        &mut self,
        function: &Function,
        call: &TriggerCall,
    ) -> Result<Option<Row>> {
        plpgsql::call_trigger(self, function, call)
    }

    fn call_native(&mut self, function: &Function, args: &[Value]) -> Result<Value> {
        super::natives::call(self, function, args)
    }

    fn call_session_function(
        &mut self,
        function: &SessionFunction,
        args: &[Value],
    ) -> Result<SessionResult> {
        // A setting is undone with the rest. A sleep or an advisory lock is not.
        if function.volatility == Volatility::Volatile && function.name != "set_config" {
            self.state.require_not_aside()?;
        }
        if let Some(body) = function.body.downcast_ref::<SessionBody<Self>>() {
            body.call(self, args)
        } else if let Some(body) = function.body.downcast_ref::<SessionBody<dyn Inspector>>() {
            body.call(self, args)
        } else if let Some(body) = function.body.downcast_ref::<SessionBody<dyn Context>>() {
            body.call(self, args)
        } else {
            Err(Error::internal(format!(
                "{} takes an unknown view",
                function.name
            )))
        }
    }

    fn system_rows(&mut self, relation: Oid, wanted: &[bool]) -> Result<Arc<[Row]>> {
        self.note_system_read(relation, wanted);
        let (version, role) = (self.catalog().version(), self.current_role());
        let basis = system::RowCache::basis(version, role, |name| self.setting(name));
        if let Some(rows) =
            (self.system_rows.as_ref()).and_then(|it| it.get(&basis, relation, wanted))
        {
            return Ok(rows);
        }
        let rows = system::rows(self, relation, wanted)?.into();
        (self.system_rows.get_or_insert_default()).put(basis, relation, wanted, &rows);
        Ok(rows)
    }

    fn aside(&mut self, work: &mut dyn FnMut(&mut dyn Runtime) -> Result<()>) -> Result<()> {
        self.run_aside(work)
    }

    fn await_turn(&mut self, statement: String) -> Result<()> {
        self.stop_for_turn(statement)
    }
}

impl Host for Session {
    fn call_stack(&self) -> &CallStack {
        &self.call_stack
    }

    fn call_stack_mut(&mut self) -> &mut CallStack {
        &mut self.call_stack
    }

    fn origin(&self) -> Option<&Origin> {
        self.origin.as_ref()
    }

    fn notice(&mut self, severity: Severity, report: Error) {
        Session::notice(self, severity, report);
    }

    fn run_unread(&mut self, statement: &Prepared, parameters: Parameters) -> Result<Outcome> {
        Session::run_unread(self, statement, parameters)
    }

    fn cursor_rows(&mut self, query: &Query, parameters: Parameters) -> Result<Opened> {
        Session::cursor_rows(self, query, parameters)
    }

    fn open_cursor(
        &mut self,
        name: Option<&str>,
        result: Opened,
        lifetime: plpgsql::Lifetime,
        scroll: Option<bool>,
    ) -> Result<String> {
        Session::open_cursor(self, name, result, lifetime, scroll)
    }

    fn fetch_cursor(
        &mut self,
        name: &str,
        direction: FetchDirection<i64>,
        discards: bool,
    ) -> Result<Outcome> {
        Session::fetch_cursor(self, name, direction, discards)
    }

    fn close_cursor(&mut self, name: &str) -> Result<()> {
        Session::close_cursor(self, name)
    }

    fn end_and_chain(&mut self, commit: bool) -> Result<()> {
        Session::end_and_chain(self, commit)
    }

    fn begin_subtransaction(&mut self) -> usize {
        self.push_savepoint(None)
    }

    fn end_subtransaction(&mut self, level: usize, keep: bool) {
        if !keep {
            self.undo_savepoint(level);
        }
        self.release_savepoint(level);
    }
}

impl Editor for Session {
    fn catalog_mut(&mut self) -> &mut Catalog {
        self.temp_id.get_or_insert(self.transaction.pid());
        self.state.writes.forget_lookups();
        self.transaction.catalog_mut()
    }

    fn temp_schema_name(&self) -> String {
        format!("pg_temp_{}", self.temp_id.unwrap_or(self.id()))
    }

    fn run_extension_script(&mut self, script: &str) -> Result<()> {
        let origin = self.origin.take();
        // As a batch, it would commit one that it is part of.
        let ran = self.parse(script).and_then(|statements| {
            statements
                .iter()
                .try_for_each(|it| self.run(it, &[]).map(drop))
        });
        self.origin = origin;
        ran
    }

    fn check_may_store(&self, setting: &str, value: Option<&str>) -> Result<()> {
        self.check_storable(setting)?;
        value.map_or(Ok(()), |value| {
            super::parameters::check_stored(setting, value)
        })
    }

    fn require_own_transaction(&self, command: &str) -> Result<()> {
        Session::require_own_transaction(self, command)
    }

    fn ddl_event(&mut self) -> &mut Option<Arc<DdlEvent>> {
        &mut self.ddl_event
    }
}

impl Inspector for Session {
    fn all_settings(&self) -> Vec<(String, String)> {
        Session::all_settings(self)
    }

    fn databases(&self) -> Vec<Arc<DatabaseProperties>> {
        self.cluster
            .as_ref()
            .map_or(Vec::new(), |it| it.databases())
    }
}
