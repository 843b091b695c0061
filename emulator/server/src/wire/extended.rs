//! The extended query protocol: Parse, Bind, Describe, Execute and Close.

use std::sync::Arc;

use emulator_engine::Description;
use emulator_engine::{Outcome, Parameters, Prepared};
use emulator_syntax::ast::Statement;
use emulator_types::{Error, Type, Value, error, parse};
use pgwire::messages::data::{NoData, ParameterDescription};
use pgwire::messages::extendedquery::{
    Bind, BindComplete, Close, CloseComplete, Describe, Execute, Parse, ParseComplete,
    PortalSuspended, TARGET_TYPE_BYTE_STATEMENT,
};
use pgwire::messages::response::{CommandComplete, EmptyQueryResponse};

use super::binary;
use super::connection::{Connection, Stop};
use super::results::{self, Formats};

/// What Parse makes.
pub struct ParsedStatement {
    sql: Arc<str>,
    /// `None` for a text with no statement in it.
    statement: Option<Arc<Prepared>>,
    description: Description,
}

/// What Bind makes.
pub struct Portal {
    parsed: Arc<ParsedStatement>,
    values: Vec<Value>,
    formats: Formats,
    /// Once it has run: the result, and how many of its rows have been sent.
    progress: Option<(Outcome, usize)>,
}

fn no_portal(name: &str) -> Error {
    error!(INVALID_CURSOR_NAME, "portal \"{name}\" does not exist")
}

impl Connection {
    fn parsed(&self, name: Option<String>) -> Result<Arc<ParsedStatement>, Error> {
        let name = name.unwrap_or_default();
        let parsed = self.statements.get(&name).cloned();
        parsed.ok_or_else(|| {
            error!(
                INVALID_SQL_STATEMENT_NAME,
                "prepared statement \"{name}\" does not exist"
            )
        })
    }

    pub fn parse(&mut self, request: Parse) -> Result<(), Stop> {
        let name = request.name.unwrap_or_default();
        if !name.is_empty() && self.statements.contains_key(&name) {
            return Err(error!(
                DUPLICATE_PREPARED_STATEMENT,
                "prepared statement \"{name}\" already exists"
            )
            .into());
        }
        self.begin_query(request.query.into());
        let mut statements = self.session.parse_message(&self.sql)?;
        if statements.len() > 1 {
            return Err(error!(
                SYNTAX_ERROR,
                "cannot insert multiple commands into a prepared statement"
            )
            .into());
        }
        let types: Vec<_> = request
            .type_oids
            .iter()
            .map(|oid| if *oid == 0 { Type::UNKNOWN } else { Type(*oid) })
            .collect();
        let statement = statements.pop();
        // Binding takes locks, which last to the end of the exchange.
        if statement.as_deref().is_some_and(Prepared::is_bindable) {
            self.session.begin_batch();
        }
        let mut description = match &statement {
            Some(statement) => self.session.describe(
                statement,
                Parameters {
                    types: &types,
                    ..Parameters::default()
                },
            )?,
            None => Description {
                parameters: types,
                columns: Arc::default(),
            },
        };
        description
            .parameters
            .iter_mut()
            .filter(|ty| **ty == Type::UNKNOWN)
            .for_each(|ty| *ty = Type::TEXT);
        self.statements.insert(
            name,
            Arc::new(ParsedStatement {
                sql: self.sql.clone(),
                statement,
                description,
            }),
        );
        Ok(self.socket.send(ParseComplete::new())?)
    }

    pub fn bind(&mut self, request: Bind) -> Result<(), Stop> {
        let name = request.statement_name.clone().unwrap_or_default();
        let parsed = self.parsed(request.statement_name)?;
        let (given, types) = (request.parameters.len(), &parsed.description.parameters);
        if given != types.len() {
            let needed = types.len();
            let error = error!(
                PROTOCOL_VIOLATION,
                "bind message supplies {given} parameters, but prepared statement \"{name}\" requires {needed}"
            );
            return Err(error.into());
        }
        let formats = Formats(request.parameter_format_codes);
        let allowance = self.session.allowance();
        let values = request.parameters.iter().zip(types).enumerate();
        let values = values.map(|(index, (bytes, ty))| {
            self.parameter(bytes.as_deref(), *ty, formats.is_binary(index))
        });
        let values = allowance.during(|| values.collect::<Result<_, _>>())??;
        let portal = Portal {
            parsed,
            values,
            formats: Formats(request.result_column_format_codes),
            progress: None,
        };
        self.portals
            .insert(request.portal_name.unwrap_or_default(), portal);
        Ok(self.socket.send(BindComplete::new())?)
    }

    fn parameter(
        &mut self,
        bytes: Option<&[u8]>,
        ty: Type,
        is_binary: bool,
    ) -> Result<Value, Error> {
        let (base, _) = self.session.catalog().base_type(ty, -1);
        let value = match bytes {
            None => Value::Null,
            Some(bytes) if is_binary => binary::read(bytes, base, &self.session)?,
            Some(bytes) => parse(results::utf8(bytes)?, base, &self.session)?,
        };
        if base == ty {
            Ok(value)
        } else {
            self.session.assign(value, base, ty)
        }
    }

    pub fn describe(&mut self, request: Describe) -> Result<(), Stop> {
        let (parsed, formats) = if request.target_type == TARGET_TYPE_BYTE_STATEMENT {
            let parsed = self.parsed(request.name)?;
            self.socket.send(ParameterDescription::new(
                parsed
                    .description
                    .parameters
                    .iter()
                    .map(|ty| ty.0)
                    .collect(),
            ))?;
            (parsed, &Formats::default())
        } else {
            let name = request.name.unwrap_or_default();
            let Some(portal) = self.portals.get(&name) else {
                // A cursor made by DECLARE is a portal too.
                let columns = self
                    .session
                    .cursor_columns(&name)
                    .map_err(|_| no_portal(&name))?;
                let description =
                    results::description(&self.session, &columns, &Formats::default());
                return Ok(self.socket.send(description)?);
            };
            (portal.parsed.clone(), &portal.formats)
        };
        Ok(match &*parsed.description.columns {
            [] => self.socket.send(NoData::new()),
            columns => self
                .socket
                .send(results::description(&self.session, columns, formats)),
        }?)
    }

    pub fn execute(&mut self, request: Execute) -> Result<(), Stop> {
        let name = request.name.unwrap_or_default();
        let mut portal = self.portals.remove(&name).ok_or_else(|| no_portal(&name))?;
        let ParsedStatement {
            sql,
            statement: Some(statement),
            description,
        } = &*portal.parsed
        else {
            return Ok(self.socket.send(EmptyQueryResponse::new())?);
        };
        self.begin_query(sql.clone());
        let (outcome, sent) = match portal.progress.take() {
            Some(progress) => progress,
            None => (self.start(statement, &portal.values, description)?, 0),
        };
        let total = if description.columns.is_empty() {
            0
        } else {
            outcome.rows.len()
        };
        let end = if request.max_rows > 0 {
            total.min(sent + request.max_rows as usize)
        } else {
            total
        };
        self.send_rows(&outcome, sent..end, &portal.formats)?;
        if end < total {
            self.socket.send(PortalSuspended::new())?;
        } else {
            self.socket
                .send(CommandComplete::new(outcome.command_tag()))?;
        }
        portal.progress = Some((outcome, end));
        self.portals.insert(name, portal);
        Ok(())
    }

    fn start(
        &mut self,
        statement: &Prepared,
        values: &[Value],
        description: &Description,
    ) -> Result<Outcome, Stop> {
        // A procedure may commit, which it could not do inside a batch.
        if !matches!(
            statement.statement(),
            Statement::Call(_) | Statement::Do { .. }
        ) {
            self.session.begin_batch();
        }
        let outcome = self.run_statement(
            statement,
            Parameters {
                values,
                types: &description.parameters,
                variables: None,
            },
        )?;
        let types = |columns: &[emulator_engine::Column]| {
            columns.iter().map(|column| column.ty).collect::<Vec<_>>()
        };
        if !description.columns.is_empty() && types(&outcome.columns) != types(&description.columns)
        {
            return Err(error!(
                FEATURE_NOT_SUPPORTED,
                "cached plan must not change result type"
            )
            .into());
        }
        Ok(outcome)
    }

    pub fn close(&mut self, request: Close) -> Result<(), Stop> {
        let name = request.name.unwrap_or_default();
        if request.target_type == TARGET_TYPE_BYTE_STATEMENT {
            self.statements.remove(&name);
        } else {
            self.portals.remove(&name);
        }
        Ok(self.socket.send(CloseComplete::new())?)
    }
}
