//! `OPEN`, `FETCH` and `MOVE`.

use crate::ast::plpgsql::{CursorArgument, CursorSource, StepKind};
use crate::ast::{FetchDirection, Literal, Sourced};
use crate::error::Result;
use crate::parser::Parser;
use crate::parser::expression::constant;

impl Parser<'_> {
    pub(super) fn open_step(&mut self) -> Result<StepKind> {
        self.expect("open")?;
        let cursor = self.target()?;
        let scroll = self.choice(&[("scroll", true), ("no scroll", false)]);
        let source = if self.eat("for") {
            CursorSource::For(self.row_source(";")?, scroll)
        } else {
            CursorSource::Bound(self.cursor_arguments()?)
        };
        Ok(StepKind::Open { cursor, source })
    }

    pub(super) fn cursor_arguments(&mut self) -> Result<Vec<CursorArgument>> {
        self.optional_tuple(|p| {
            Ok(CursorArgument {
                name: p.argument_name(),
                value: p.expression_until(&[")", ","])?,
            })
        })
    }

    pub(super) fn fetch_step(&mut self) -> Result<StepKind> {
        let position = self.position();
        let fetch = self.take() == "fetch";
        let fixed = |count: i64| Sourced {
            node: constant(Literal::Integer(count), position),
            text: count.to_string(),
        };
        let direction = if self.at_cursor_name() {
            FetchDirection::Forward(fixed(1))
        } else {
            let at_count = |p: &Self| !p.at_any(&["from", "in"]) && !p.at_cursor_name();
            self.fetch_direction(fixed, at_count, |p| p.expression_until(&["from", "in"]))?
        };
        self.eat_any(&["from", "in"]);
        let cursor = self.target()?;
        if !fetch {
            return Ok(StepKind::Fetch {
                cursor,
                direction,
                targets: Vec::new(),
            });
        }
        self.expect("into")?;
        Ok(StepKind::Fetch {
            cursor,
            direction,
            targets: self.list(Self::target)?,
        })
    }

    fn at_cursor_name(&self) -> bool {
        matches!(self.peek_at(1).syntax(), "into" | ";")
    }
}
