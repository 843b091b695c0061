//! A dump's `INSERT` of very many rows, run a piece at a time so that it takes little memory.

use emulator_syntax::ast::Statement;
use emulator_syntax::{Piece, parse_statements, split_insert};
use emulator_types::Result;

use super::Session;
use crate::catalog::{Column, Definition, RelationKind, Use};
use crate::ddl::object::resolve;
use crate::execute::Prepared;
use crate::outcome::syntax_error;

/// About how many bytes are parsed at once.
const PIECE_SIZE: usize = 256 << 10;

impl Session {
    /// The pieces of a long `INSERT`, if nothing could tell them from the whole.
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
        let is_given = |column: &Column| insert.columns.iter().any(|it| it.name == column.name);
        let mut defaults =
            (table.columns.iter().filter(|it| !is_given(it))).filter_map(|it| it.default.as_ref());
        let is_plain = table.kind == RelationKind::Table
            && table.rules.is_empty()
            && !defaults.any(depends_on_statement);
        let checks_at_end = !table.triggers.is_empty()
            || table.partition_key.is_some()
            || table.partition.is_some()
            || (table.foreign_keys()).any(|(_, it)| it.referenced_table == table.oid);
        (is_plain && (self.settings.current.replica || !checks_at_end)).then_some(pieces)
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

fn depends_on_statement(default: &Definition) -> bool {
    default
        .uses()
        .iter()
        .any(|it| matches!(it, Use::Function(_)))
        || default.sql().to_lowercase().contains("statement_timestamp")
}

#[cfg(test)]
mod tests {
    use crate::Database;

    #[test]
    fn only_what_cannot_tell_is_cut() {
        let mut session = Database::memory().unwrap().session("postgres").unwrap();
        session
            .run_batch(
                "create function one() returns int language sql stable return 1;
                create table plain (a int, at timestamptz default now());
                create table counted (a int, n int default one());
                create table timed (a int, at timestamptz default statement_timestamp());
                create table tree (a int primary key, parent int references tree);
                create table parted (a int) partition by range (a);
                create view seen as select a from tree",
            )
            .unwrap();
        let rows = vec!["(1)"; 200_000].join(",");
        let cut = |session: &crate::Session| {
            let names = ["plain", "counted", "timed", "tree", "parted", "seen"].into_iter();
            let is_cut = |it: &&str| {
                (session.pieces_of(&format!("insert into {it} (a) values {rows}"))).is_some()
            };
            names.filter(is_cut).collect::<Vec<_>>()
        };
        assert_eq!(cut(&session), ["plain"]);
        session
            .run_batch("set session_replication_role = replica")
            .unwrap();
        assert_eq!(cut(&session), ["plain", "tree", "parted"]);
    }
}
