//! `CREATE VIEW`.

use crate::ast::{CreateView, NamedOption, Persistence, Query, Sourced, Statement};
use crate::error::Result;
use crate::parser::Parser;
use crate::{parse_query, quote_identifier};

impl Parser<'_> {
    pub(super) fn create_view(
        &mut self,
        or_replace: bool,
        persistence: Persistence,
    ) -> Result<Statement> {
        if persistence == Persistence::Unlogged {
            return Err(self.error("views cannot be unlogged because they do not have storage"));
        }
        let recursive = self.eat("recursive");
        self.expect("view")?;
        let name = self.qualified_name()?;
        let columns = if recursive {
            self.tuple(Self::name)?
        } else {
            self.optional_tuple(Self::name)?
        };
        let mut options = self.with_options()?;
        self.expect("as")?;
        let mut query = self.sourced(Self::query)?;
        if recursive {
            query = as_recursive_query(&name.name, &columns, &query.text)?;
        }
        if self.eat("with") {
            let level = self
                .choice(&[("local", "local"), ("cascaded", "cascaded")])
                .unwrap_or("cascaded");
            self.expect("check option")?;
            options.push(NamedOption {
                name: "check_option".into(),
                value: Some(level.into()),
            });
        }
        let temporary = persistence == Persistence::Temporary;
        Ok(Statement::CreateView(Box::new(CreateView {
            name,
            or_replace,
            temporary,
            columns,
            options,
            query,
        })))
    }
}

/// The query that SQL defines a recursive view to mean.
fn as_recursive_query(name: &str, columns: &[String], body: &str) -> Result<Sourced<Query>> {
    let name = quote_identifier(name);
    let columns = columns
        .iter()
        .map(|column| quote_identifier(column))
        .collect::<Vec<_>>()
        .join(", ");
    let text =
        format!("WITH RECURSIVE {name} ({columns}) AS ({body}) SELECT {columns} FROM {name}");
    Ok(Sourced {
        node: parse_query(&text)?,
        text,
    })
}
