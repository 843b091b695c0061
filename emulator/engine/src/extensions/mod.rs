//! Extensions whose objects are made by a SQL script.

/// The script that `CREATE EXTENSION` runs, with the extension's schema first on the search path.
pub fn script(name: &str) -> Option<&'static str> {
    todo!()
}
