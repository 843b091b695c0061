//! What the services ask of the layers below, beside running statements.

use emulator_types::{Result, Type, Value};

use super::Session;
use super::statement::Need;
use crate::bind::{self, ViewColumn};
use crate::catalog::{Definition, Oid};
use crate::ddl::table::column::contains_type;
use crate::execute::{self, Prepared, RowVisibility, sequences};
use crate::plan::Parameters;

impl Session {
    /// Builds again the indexes whose keys may hold a built-in function under an earlier number.
    pub fn reindex_function_names(&mut self) -> Result<()> {
        self.statement(Need::Snapshot, |session| {
            let catalog = session.catalog().clone();
            let tables = catalog.relations().filter(|it| {
                [Type::REGPROC, Type::REGPROCEDURE]
                    .into_iter()
                    .any(|ty| contains_type(&catalog, it.row_type(), ty))
            });
            (tables.flat_map(|table| &table.indexes))
                .try_for_each(|index| execute::write::build_index(session, index.oid))
        })
    }

    /// Gives partitions the indexes of their parents, which the first release did not.
    pub fn inherit_indexes(&mut self) -> Result<()> {
        self.statement(Need::Snapshot, |session| {
            let catalog = session.catalog().clone();
            (catalog.relations().flat_map(|table| &table.indexes)).try_for_each(|index| {
                crate::ddl::table::partition_index::pass_down(session, index.oid)
            })
        })
    }

    /// Converts a value as storing it in a column of type `to` would.
    pub fn assign(&mut self, value: Value, from: Type, to: Type) -> Result<Value> {
        execute::assign(self, value, from, to, -1)
    }

    /// For each column of a relation, whether it can be written.
    pub fn writable_columns(&self, relation: Oid) -> Vec<bool> {
        bind::writable_columns(self, relation)
    }

    /// For each column of a view, the one that it shows unchanged in every row. Empty if none does.
    pub fn sure_origins(&self, view: &crate::catalog::Relation) -> Vec<Option<(Oid, usize)>> {
        bind::sure_origins(self, view)
    }

    /// The columns that a view's query gives.
    pub fn view_columns(&self, query: &Definition) -> Result<Vec<ViewColumn>> {
        query.view_columns(self)
    }

    /// A stored expression as Postgres prints it.
    pub fn deparse(&self, expression: &Definition) -> Result<String> {
        expression.deparse(self)
    }

    /// The value of a stored expression that reads no row, such as a default.
    pub fn evaluate(&mut self, expression: &Definition) -> Result<Value> {
        expression.evaluate(self, &[])
    }

    /// Advances a sequence, with no check of privileges.
    pub fn nextval(&mut self, sequence: Oid) -> Result<i64> {
        sequences::nextval(self, sequence)
    }

    /// Moves a sequence, with no check of privileges.
    pub fn setval(&mut self, sequence: Oid, value: i64, is_called: bool) -> Result<()> {
        sequences::setval(self, sequence, value, is_called)
    }

    /// A sequence's `last_value` and `is_called`.
    pub fn sequence_state(&self, sequence: Oid) -> Result<(i64, bool)> {
        sequences::sequence_state(self, sequence)
    }

    /// For each table whose rows row security filters in a statement: the command, the role and
    /// the policies that are tried, with their files and lines.
    pub fn explain_row_security(
        &mut self,
        statement: &Prepared,
        parameters: Parameters,
    ) -> Result<Vec<String>> {
        statement.explain_row_security(self, parameters)
    }

    /// For each row, whether the current role would see it in its table. A policy may fail on one
    /// row and not on others.
    pub fn sees(
        &mut self,
        policies: &RowVisibility,
        rows: &[&[Value]],
    ) -> Result<Vec<Result<bool>>> {
        policies.admits(self, rows)
    }
}
