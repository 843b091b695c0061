//! Which of COPY's options go together, and what `FREEZE` asks of the table.

use emulator_syntax::ast::{CopySource, CopyStatement, Statement};
use emulator_types::{Result, bail};

use crate::catalog::Relation;
use crate::ddl::object::resolve;
use crate::session::Session;

/// The options that take columns, each with whether it is for `COPY FROM`.
const FORCED: [(&str, bool); 3] = [
    ("force_quote", false),
    ("force_not_null", true),
    ("force_null", true),
];

fn value<'c>(copy: &'c CopyStatement, name: &str) -> Option<&'c str> {
    let option = copy.options.iter().find(|it| it.name == name)?;
    Some(option.value.as_deref().unwrap_or("true"))
}

/// Whether the first line must name the columns.
pub(super) fn matches_header(copy: &CopyStatement) -> bool {
    value(copy, "header").is_some_and(|it| it.eq_ignore_ascii_case("match"))
}

fn truth(word: &str) -> Option<bool> {
    match &*word.to_ascii_lowercase() {
        "true" | "on" | "1" => Some(true),
        "false" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// Refuses options that contradict each other or the statement.
pub(super) fn check(copy: &CopyStatement) -> Result<()> {
    for (at, option) in copy.options.iter().enumerate() {
        if copy.options[..at].iter().any(|it| it.name == option.name) {
            bail!(SYNTAX_ERROR, "conflicting or redundant options");
        }
    }
    match value(copy, "header") {
        _ if matches_header(copy) && !copy.from => bail!(
            FEATURE_NOT_SUPPORTED,
            "cannot use \"match\" with HEADER in COPY TO"
        ),
        Some(word) if truth(word).is_none() && !matches_header(copy) => {
            bail!(SYNTAX_ERROR, "header requires a Boolean value or \"match\"")
        }
        _ => {}
    }
    let is_csv = value(copy, "format") == Some("csv");
    for name in ["quote", "escape"].into_iter().chain(FORCED.map(|it| it.0)) {
        if !is_csv && value(copy, name).is_some() {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "COPY {} requires CSV mode",
                name.to_uppercase()
            );
        }
    }
    for (name, from) in FORCED.into_iter().chain([("freeze", true)]) {
        let is_set =
            value(copy, name).is_some_and(|it| name != "freeze" || truth(it) != Some(false));
        match (is_set && from != copy.from, name.to_uppercase()) {
            (true, name) if copy.from => bail!(
                FEATURE_NOT_SUPPORTED,
                "COPY {name} cannot be used with COPY FROM"
            ),
            (true, name) => bail!(
                INVALID_PARAMETER_VALUE,
                "COPY {name} cannot be used with COPY TO"
            ),
            _ => {}
        }
    }
    if copy.filter.is_some() && !copy.from {
        bail!(SYNTAX_ERROR, "WHERE clause not allowed with COPY TO");
    }
    let returning = match &copy.source {
        CopySource::Statement(Statement::Insert(it)) => &it.returning,
        CopySource::Statement(Statement::Update(it)) => &it.returning,
        CopySource::Statement(Statement::Delete(it)) => &it.returning,
        CopySource::Statement(Statement::Merge(it)) => &it.returning,
        _ => return Ok(()),
    };
    if returning.is_empty() {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "COPY query must have a RETURNING clause"
        );
    }
    Ok(())
}

/// Refuses an option that names a column other than these.
pub(super) fn check_columns(copy: &CopyStatement, copied: &[&str]) -> Result<()> {
    for (option, _) in FORCED {
        let mut names = value(copy, option).into_iter().flat_map(|it| it.split(','));
        if let Some(name) = names.find(|name| *name != "*" && !copied.contains(name)) {
            bail!(
                INVALID_COLUMN_REFERENCE,
                "{} column \"{name}\" not referenced by COPY",
                option.to_uppercase()
            );
        }
    }
    Ok(())
}

/// Checks the first line under `HEADER MATCH`.
pub(super) fn check_header(found: &[Option<String>], copied: &[&str]) -> Result<()> {
    if found.len() != copied.len() {
        bail!(
            BAD_COPY_FILE_FORMAT,
            "wrong number of fields in header line: got {}, expected {}",
            found.len(),
            copied.len()
        );
    }
    for (number, (found, name)) in (1..).zip(found.iter().zip(copied)) {
        if found.as_deref() != Some(*name) {
            let found = found
                .as_ref()
                .map_or("null value".to_owned(), |it| format!("\"{it}\""));
            bail!(
                BAD_COPY_FILE_FORMAT,
                "column name mismatch in header line field {number}: got {found}, expected \"{name}\""
            );
        }
    }
    Ok(())
}

impl Session {
    /// Notes the tables that a statement has just made or emptied.
    pub(in crate::session) fn note_fresh_tables(&mut self, statement: &Statement) {
        let names = match statement {
            Statement::CreateTable(create) => std::slice::from_ref(&create.name),
            Statement::CreateTableAs(create) => std::slice::from_ref(&create.name),
            Statement::Truncate { tables, .. } => &tables[..],
            _ => return,
        };
        for name in names {
            let fresh =
                resolve::relation(self, name).map(|it| (it.oid, self.progress.savepoints.len()));
            self.progress.fresh_tables.extend(fresh);
        }
    }

    pub(super) fn check_freeze(&self, copy: &CopyStatement, table: &Relation) -> Result<()> {
        let fresh = (table.oid, self.progress.savepoints.len());
        if value(copy, "freeze").and_then(truth) == Some(true)
            && !self.progress.fresh_tables.contains(&fresh)
        {
            bail!(
                OBJECT_NOT_IN_PREREQUISITE_STATE,
                "cannot perform COPY FREEZE because the table was not created or truncated in the current subtransaction"
            );
        }
        Ok(())
    }
}
