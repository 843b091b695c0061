//! A dump's `INSERT` of very many rows, run a piece at a time so that it takes little memory.

use emulator_syntax::ast::Statement;
use emulator_syntax::{Piece, parse_statements, split_insert};
use emulator_types::Result;

use super::Session;
use crate::ddl::object::resolve;
use crate::execute::Prepared;
use crate::outcome::syntax_error;

/// About how many bytes are parsed at once.
const PIECE_SIZE: usize = 256 << 10;

impl Session {
    /// The pieces of a long `INSERT`, if no trigger or foreign key could tell them from the whole.
    pub(super) fn pieces_of<'a>(
        &self,
        text: &'a str,
    ) -> Option<impl Iterator<Item = Piece> + use<'a>> {
        let mut pieces = split_insert(text, PIECE_SIZE)?.peekable();
        let first = parse_statements(&pieces.peek()?.sql).ok()?.pop()?;
        let Statement::Insert(insert) = first.statement else {
            return None;
        };
        let table = resolve::relation(self, &insert.table.name).ok()?;
        let refers_to_itself =
            (table.foreign_keys()).any(|(_, it)| it.referenced_table == table.oid);
        let is_plain = table.triggers.is_empty() && !refers_to_itself;
        (is_plain || self.settings.current.replica).then_some(pieces)
    }

    pub(super) fn insert_pieces(&mut self, pieces: impl Iterator<Item = Piece>) -> Result<()> {
        for piece in pieces {
            self.insert_piece(&piece.sql).map_err(|mut error| {
                error.position = error.position.map(|at| piece.position_in_whole(at));
                error
            })?;
        }
        Ok(())
    }

    fn insert_piece(&mut self, sql: &str) -> Result<()> {
        for parsed in parse_statements(sql).map_err(syntax_error)? {
            self.run_unread(&Prepared::new(parsed.statement), Default::default())?;
        }
        Ok(())
    }
}
