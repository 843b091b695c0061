//! The statements that PREPARE keeps under a name, and EXECUTE runs.

use std::sync::Arc;

use emulator_syntax::ast::{self, Statement};
use emulator_types::{Result, Type, bail, error};

use super::Session;
use crate::bind;
use crate::execute::{self, Prepared, PreparedExpression};
use crate::outcome::{Column, Outcome};
use crate::plan::{Description, Parameters};

/// A statement kept by PREPARE.
#[derive(Clone)]
pub(super) struct Named {
    statement: Arc<Prepared>,
    types: Vec<Type>,
    /// They may not change.
    columns: Arc<[Column]>,
}

impl Session {
    pub(super) fn prepare(
        &mut self,
        name: &str,
        types: &[ast::TypeName],
        statement: &Statement,
    ) -> Result<()> {
        if self.prepared.contains_key(name) {
            bail!(
                DUPLICATE_PREPARED_STATEMENT,
                "prepared statement \"{name}\" already exists"
            );
        }
        let types = types
            .iter()
            .map(|name| Ok(bind::resolve_type(self, name)?.0));
        let types = types.collect::<Result<Vec<_>>>()?;
        let statement = Arc::new(Prepared::new(statement.clone()));
        let Description {
            parameters: types,
            columns,
        } = statement.describe(self, declared(&types))?;
        self.prepared.insert(
            name.to_owned(),
            Named {
                statement,
                types,
                columns,
            },
        );
        Ok(())
    }

    fn named(&self, name: &str) -> Result<Named> {
        let named = self.prepared.get(name).cloned();
        named.ok_or_else(|| {
            error!(
                INVALID_SQL_STATEMENT_NAME,
                "prepared statement \"{name}\" does not exist"
            )
        })
    }

    /// Calls `work` with the statement that an `EXECUTE` stands for, and its arguments.
    pub(super) fn with_named(
        &mut self,
        name: &str,
        args: &[ast::Expr],
        into: Option<&ast::CreateTableAs>,
        outer: Parameters,
        work: impl FnOnce(&mut Self, &Prepared, Parameters) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let Named {
            mut statement,
            types,
            columns,
        } = self.named(name)?;
        if statement.describe(self, declared(&types))?.columns != columns {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "cached plan must not change result type"
            );
        }
        if let Some(table) = into {
            let Statement::Query(query) = statement.statement() else {
                bail!(WRONG_OBJECT_TYPE, "prepared statement is not a SELECT");
            };
            let mut table = Box::new(table.clone());
            table.query.node = (**query).clone();
            statement = Prepared::new(Statement::CreateTableAs(table)).into();
        }
        if args.len() != types.len() {
            let detail = format!(
                "Expected {} parameters but got {}.",
                types.len(),
                args.len()
            );
            return Err(error!(
                SYNTAX_ERROR,
                "wrong number of parameters for prepared statement \"{name}\""
            )
            .with_detail(detail));
        }
        let values = args.iter().zip(&types).map(|(arg, ty)| {
            let (value, from) = PreparedExpression::new(arg.clone()).evaluate(self, outer)?;
            execute::assign(self, value, from, *ty, -1)
        });
        let values = values.collect::<Result<Vec<_>>>()?;
        let outcome = work(
            self,
            &statement,
            Parameters {
                values: &values,
                types: &types,
                variables: None,
            },
        )?;
        // Even `WITH NO DATA`, the tag is the prepared statement's.
        let is_empty = into.is_some_and(|it| !it.with_data);
        Ok(if is_empty && outcome.tag == "CREATE TABLE AS" {
            Outcome::command("SELECT")
        } else {
            outcome
        })
    }

    /// The columns that an `EXECUTE` of this name gives.
    pub(super) fn named_columns(&mut self, name: &str) -> Result<Arc<[Column]>> {
        let Named {
            statement, types, ..
        } = self.named(name)?;
        Ok(self.describe(&statement, declared(&types))?.columns)
    }

    pub(super) fn deallocate(&mut self, name: &str) -> Result<()> {
        self.named(name)?;
        self.prepared.remove(name);
        Ok(())
    }
}

fn declared(types: &[Type]) -> Parameters<'_> {
    Parameters {
        types,
        ..Parameters::default()
    }
}
