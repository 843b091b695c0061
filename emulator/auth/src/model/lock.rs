//! How requests that write keep out of each other's way.
//!
//! Each locks its user's row as it loads it, and only then reads or locks what belongs to that
//! user. So a code, a token or a challenge is judged after whoever used it first has committed, and
//! with one order of locks, two requests do not deadlock. What has no row yet, such as the address
//! of a sign-up, gets an advisory lock on its name instead: a "claim".

use emulator_types::Value;

use super::Record;
use crate::context::Transaction;
use crate::error::Result;

impl Transaction<'_> {
    /// As [`Transaction::find`], and a transaction that writes locks the row until it ends. The
    /// lock is that of an update, so a project's own rows can still refer to the row meanwhile.
    pub(crate) fn hold<R: Record>(
        &mut self,
        condition: &str,
        values: &[Value],
    ) -> Result<Option<R>> {
        match self.takes_locks {
            true => self.find(&format!("{condition} for no key update"), values),
            false => self.find(condition, values),
        }
    }

    /// Waits for any other request that has claimed this name, and keeps it to the end.
    pub(crate) fn claim(&mut self, name: &str) -> Result<()> {
        /// Keeps these advisory locks apart from a project's.
        const CLASS: i32 = i32::from_be_bytes(*b"auth");
        let sql = "select pg_catalog.pg_advisory_xact_lock($1::int, pg_catalog.hashtext($2))";
        self.execute(sql, &[CLASS.into(), name.into()])
    }

    /// Finds the user to whom a message is to go. An HTTP hook that sends it may change that user,
    /// so the row is then left unlocked, as upstream leaves it.
    pub(crate) fn find_recipient<T>(
        &mut self,
        find: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut hooks = ["send_email", "send_sms"]
            .iter()
            .filter_map(|it| self.settings().hook.get(*it));
        match hooks.any(|hook| hook.uri.starts_with("http")) {
            true => self.peek(find),
            false => find(self),
        }
    }

    /// Runs `work` without locks, to look at users other than the request's own.
    pub(crate) fn peek<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = std::mem::replace(&mut self.takes_locks, false);
        let result = work(self);
        self.takes_locks = before;
        result
    }
}
