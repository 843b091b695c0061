//! `OPEN` and `FETCH`. The session holds the cursors, so that a caller can fetch from them too.

use emulator_syntax::ast::FetchDirection;
use emulator_types::{Result, Type, bail, error};

use super::row_shape;
use super::sql::Wanted;
use crate::plpgsql::frame::Frame;
use crate::plpgsql::program::{Expression, Opening, Slot, Target};
use crate::plpgsql::{Host, Lifetime};

impl Frame<'_> {
    /// Opens the cursor, and gives its name.
    pub(super) fn open(
        &mut self,
        session: &mut dyn Host,
        opening: &Opening,
        lifetime: Lifetime,
    ) -> Result<String> {
        let variable = &self.program.variables[opening.cursor];
        if variable.constant && self.values[opening.cursor].is_null() {
            bail!(
                ERROR_IN_ASSIGNMENT,
                "variable \"{}\" is declared CONSTANT",
                variable.name
            );
        }
        for (slot, argument) in &opening.arguments {
            let (value, ty) = self.evaluate(session, argument)?;
            self.assign(session, &(*slot).into(), value, ty)?;
        }
        let rest = std::cell::Cell::default();
        let rows = self.rows(session, &opening.source, Wanted::ForCursor(&rest))?;
        let name = session
            .open_cursor(
                self.values[opening.cursor].as_text(),
                (rows, rest.take()),
                lifetime,
                opening.scroll,
            )
            .map_err(|mut error| {
                error.message = error.message.replace("already exists", "already in use");
                error
            })?;
        self.values[opening.cursor] = name.as_str().into();
        Ok(name)
    }

    pub(super) fn cursor_name(&self, cursor: Slot) -> Result<String> {
        let name = self.values[cursor].as_text().map(String::from);
        name.ok_or_else(|| {
            error!(
                NULL_VALUE_NOT_ALLOWED,
                "cursor variable \"{}\" is null", self.program.variables[cursor].name
            )
        })
    }

    pub(super) fn fetch(
        &mut self,
        session: &mut dyn Host,
        cursor: Slot,
        direction: &FetchDirection<Expression>,
        targets: &[Target],
    ) -> Result<()> {
        let name = self.cursor_name(cursor)?;
        let count = direction
            .count()
            .map(|count| self.evaluate_as(session, count, Type::INT4))
            .transpose()?;
        let Some(count) = count.map_or(Some(0), |count| count.as_int()) else {
            bail!(
                NULL_VALUE_NOT_ALLOWED,
                "relative or absolute cursor position is null"
            );
        };
        let mut fetched =
            session.fetch_cursor(&name, direction.map(|_| count), targets.is_empty())?;
        self.assign_row(
            session,
            targets,
            &row_shape(&fetched.columns),
            fetched.rows.pop(),
        )?;
        self.record_count(fetched.count);
        Ok(())
    }
}
