//! Windows and their frames.

use crate::ast::{Frame, FrameBound, FrameExclusion, FrameUnits, Window};
use crate::error::{Result, SyntaxError};
use crate::parser::Parser;

impl Parser<'_> {
    pub(in crate::parser) fn window(&mut self) -> Result<Window> {
        let position = self.position();
        self.parenthesized(|p| {
            let named = p.peek().is_name() && !p.at_any(&["partition", "range", "rows", "groups"]);
            Ok(Window {
                base: named.then(|| p.take()),
                partition_by: p.list_after("partition by", Self::expr)?,
                order_by: p.order_by()?,
                frame: p.frame()?,
                position,
            })
        })
    }

    fn frame(&mut self) -> Result<Option<Frame>> {
        let Some(units) = self.choice(&[
            ("range", FrameUnits::Range),
            ("rows", FrameUnits::Rows),
            ("groups", FrameUnits::Groups),
        ]) else {
            return Ok(None);
        };
        let between = self.eat("between");
        let start_position = self.position();
        let start = self.frame_bound()?;
        if start == FrameBound::UnboundedFollowing {
            return Err(frame_error(
                "frame start cannot be UNBOUNDED FOLLOWING",
                start_position,
            ));
        }
        let (end_position, end) = if between {
            self.expect("and")?;
            (self.position(), self.frame_bound()?)
        } else {
            (start_position, FrameBound::CurrentRow)
        };
        if let Some(problem) = misordering(&start, &end, between) {
            return Err(frame_error(problem, end_position));
        }
        let exclusion = self.after("exclude", |p| {
            p.expect_choice(&[
                ("current row", FrameExclusion::CurrentRow),
                ("group", FrameExclusion::Group),
                ("ties", FrameExclusion::Ties),
                ("no others", FrameExclusion::NoOthers),
            ])
        })?;
        Ok(Some(Frame {
            units,
            start,
            end,
            exclusion: exclusion.unwrap_or_default(),
        }))
    }

    fn frame_bound(&mut self) -> Result<FrameBound> {
        if let Some(bound) = self.choice(&[
            ("unbounded preceding", FrameBound::UnboundedPreceding),
            ("unbounded following", FrameBound::UnboundedFollowing),
            ("current row", FrameBound::CurrentRow),
        ]) {
            return Ok(bound);
        }
        let offset = self.expr()?;
        Ok(
            match self.expect_choice(&[("preceding", true), ("following", false)])? {
                true => FrameBound::Preceding(offset),
                false => FrameBound::Following(offset),
            },
        )
    }
}

fn misordering(start: &FrameBound, end: &FrameBound, between: bool) -> Option<&'static str> {
    use FrameBound::{CurrentRow, Following, Preceding, UnboundedPreceding};
    Some(match (start, end) {
        (_, UnboundedPreceding) => "frame end cannot be UNBOUNDED PRECEDING",
        (CurrentRow, Preceding(_)) => "frame starting from current row cannot have preceding rows",
        (Following(_), _) if !between => {
            "frame starting from following row cannot end with current row"
        }
        (Following(_), Preceding(_) | CurrentRow) => {
            "frame starting from following row cannot have preceding rows"
        }
        _ => return None,
    })
}

fn frame_error(message: &str, position: u32) -> SyntaxError {
    SyntaxError::new(message, position).with_code("42P20")
}
