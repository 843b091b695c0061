//! The Supabase CLI's commands on a database, each as the work of a task.

pub mod advice;
pub mod diff;
pub mod history;
pub mod query;
pub mod test;
